#!/usr/bin/env python3
"""Times the forms of an x86-64 instruction table on this host, and prints them as CSV.

usage: time_forms.py BUILD-FOLDER TABLE.yaml

The interval is that of independent copies; the latency, for a form that can feed itself, is that of
a chain.  Forms with fixed registers, flags that they pass on, or effects on control are left out.
"""

import pathlib
import re
import subprocess
import sys
import tempfile
from typing import Optional

import forms_x86

COPIES = 48
LEFT_OUT = re.compile(r"j|call|ret|leave|pause|.fence|f|c[lqwb]t|nop|vzero|push|pop[wq]|i?div|xchg"
                      r"|adc|sbb|bt|prefetch|v?movnt|movabs|.*gather|.*scatter|i?mul[bwlq] \w+$"
                      r"|.*\br(8|16)$")
GENERAL = ("r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15")
SAVED = ("r12", "r13", "r14", "r15")
SUFFIXES = {"r64": "", "r32": "d", "r16": "w", "r8": "b"}


def register(kind: str, number: int) -> str:
    number %= 8 if kind == "k" else 16
    return f"%{GENERAL[number % 8]}{SUFFIXES[kind]}" if kind in SUFFIXES else f"%{kind}{number}"


def operands_of(form: str, line: str, copy: int) -> list[str]:
    """Returns operands for COPY such that it depends on no copy near it."""
    kinds = form.split()[1].split(",")
    operands = line.split(" ", 1)[1].split(", ")
    for i, kind in enumerate(kinds):
        last = i + 1 == len(kinds)
        if kind == "mem":
            step = 64 if "zmm" in form else 96
            operands[i] = f"{(2048 if last else 0) + step * (copy % 16)}(%rdi)"
        elif kind in SUFFIXES:
            source = {"r64": "%rcx", "r32": "%ecx", "r16": "%cx", "r8": "%cl"}[kind]
            operands[i] = register(kind, copy) if last else source
        elif kind != "imm" and operands[i] != "%xmm0":
            operands[i] = register(kind, 1 + copy % 12 if last else 13 + i)
    return operands


def chain_of(form: str, line: str) -> Optional[list[str]]:
    """Returns copies that each read the register that the one before wrote."""
    kinds = form.split()[1].split(",")
    if "mem" in kinds or len(kinds) < 2 or re.match(r"v?u?comi|cmp[bwlq]|v?p?test|mulx", form):
        return None
    if kinds[-2] == "imm" or (kinds[-2] in SUFFIXES) != (kinds[-1] in SUFFIXES):
        return None
    copies = []
    for copy in range(COPIES):
        operands = operands_of(form, line, 0)
        operands[-2:] = register(kinds[-2], 1 + copy % 2), register(kinds[-1], 2 - copy % 2)
        copies.append(f"{line.split()[0]} {', '.join(operands)}")
    return copies


def loop_of(number: int, body: list[str]) -> str:
    """Denormal numbers are flushed, since the data drifts."""
    return "\n".join([
        f"loop{number}:", *(f"push %{name}" for name in SAVED), "vzeroupper",
        "stmxcsr -4(%rsp)", "movl $0x9fc0, -8(%rsp)", "ldmxcsr -8(%rsp)", "mov $3, %ecx",
        *(f"movaps (%rdi), %xmm{n}" for n in range(16)),
        *(f"mov %rcx, %{name}" for name in GENERAL), ".p2align 6", "1:", *body, "sub $1, %rsi",
        "jne 1b", "ldmxcsr -4(%rsp)", "vzeroupper",
        *(f"pop %{name}" for name in reversed(SAVED)), "ret"])


def time_loops(build: pathlib.Path, bodies: list[list[str]]) -> list[float]:
    root = pathlib.Path(__file__).resolve().parents[2]
    text = [".text", *(loop_of(number, body) for number, body in enumerate(bodies)), ".data",
            ".globl loops, loop_count", "loops:", *(f".quad loop{n}" for n in range(len(bodies))),
            f"loop_count: .long {len(bodies)}", '.section .note.GNU-stack,""', ""]
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "loops.s").write_text("\n".join(text))
        subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", f"-I{root}/models", f"-I{root}/plugin",
                        "loops.s", root / "machines/tools/time_forms.c",
                        root / "plugin/tool/timing/stopwatch.c",
                        build.resolve() / "libperfmodel.a", "-lm"], cwd=folder, check=True)
        output = subprocess.run(["./a.out"], cwd=folder, check=True, capture_output=True).stdout
    return [float(word) for word in output.split()]


def assembles(lines: list[str]) -> list[bool]:
    errors = subprocess.run(["as", "-o", "/dev/null"], input="\n".join(lines) + "\n", text=True,
                            capture_output=True, check=False).stderr
    rejected = {int(number) for number in re.findall(r":(\d+): Error", errors)}
    return [number + 1 not in rejected for number in range(len(lines))]


def main(build: str, table: str) -> None:
    listed = set(re.findall(r'"([^"]+ [^"]+)"', pathlib.Path(table).read_text()))
    samples = {form: line for form, line in forms_x86.samples()
               if form in listed and not LEFT_OUT.match(form)}
    spread = {form: [f"{line.split()[0]} {', '.join(operands_of(form, line, copy))}"
                     for copy in range(COPIES)] for form, line in sorted(samples.items())}
    chains = {form: chain for form, line in samples.items() if (chain := chain_of(form, line))}
    bodies = {(form, kind): copies[form]
              for kind, copies in (("interval", spread), ("latency", chains))
              for form, valid in zip(copies, assembles([body[0] for body in copies.values()]))
              if valid}
    cycles = dict(zip(bodies, time_loops(pathlib.Path(build), list(bodies.values()))))
    print("form;interval;latency")
    for form in spread:
        interval, latency = (cycles.get((form, kind)) for kind in ("interval", "latency"))
        if interval:
            print(form, f"{interval / COPIES:.2f}", round(latency / COPIES) if latency else "",
                  sep=";")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
