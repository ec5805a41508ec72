#!/usr/bin/env python3
"""Checks iterations_per_pass against executed counts, on the kernels of TSVC.

In a function with one innermost loop, the instruction that runs most often does so once a pass.
Callgrind counts it at -O0, where a pass is an iteration, and with each set of flags.  The ratio
agrees if it is within 20%, which allows for remainder loops and tells 3 from 4.
"""

import collections
import pathlib
import re
import subprocess
import sys
import tempfile

import product
import sources

WIDE = ["-march=haswell"] if product.ask_compiler("-dumpmachine").startswith("x86") else []
FLAG_SETS = (["-O2"], ["-O3"], ["-O3", *WIDE, "-ffast-math"], ["-O3", *WIDE, "-funroll-loops"])


def write_program(folder: pathlib.Path) -> pathlib.Path:
    """Joins the files of TSVC into one program that runs each kernel a few times."""
    files = [source.path for source in sources.tsvc()]
    header = (files[0].parent / "tsvc.h").read_text()
    header = re.sub(r"#define iterations \d+", "#define iterations 2", header)
    parts = [header, "__attribute__((noipa)) void call(test_function_t f, void *info) {",
             "  f(&(struct args_t){.arg_info = info}); }",
             "#define run(f, name, ...) call(f, __VA_ARGS__)"]
    for number, path in enumerate(files):
        text = path.read_text().replace('#include "tsvc.h"', "")
        text = re.sub(r"\(iterations */ *\w+\)|iterations */ *\w+", "1", text)
        text = re.sub(r"\b(main|f|test|s151s)( ?\()", rf"\1_{number}\2", text)
        parts += [f'#line 1 "{path.name}"', text]
    parts += ["int main(void) {", *(f"main_{n}(0, 0);" for n in range(len(files))), "}"]
    (folder / "tsvc.c").write_text("\n".join(parts))
    return folder / "tsvc.c"


def busiest(source: pathlib.Path, flags: list[str]) -> dict[str, int]:
    """Builds and runs the program; returns the top count of an instruction in each function."""
    program, profile = source.with_suffix(""), source.with_suffix(".out")
    subprocess.run([product.GCC, product.PLUGIN, "-w", *flags, source, "-lm", "-o", program],
                   check=True)
    subprocess.run(["valgrind", "--tool=callgrind", "--dump-instr=yes", "--dump-line=no",
                    "--compress-pos=no", "--compress-strings=no", "--skip-plt=no",
                    f"--callgrind-out-file={profile}", program], check=True, capture_output=True)
    counts: dict[str, int] = collections.defaultdict(int)
    function, previous = "", ""
    for line in profile.read_text().splitlines():
        if line.startswith("fn="):
            function = line[3:]
        elif line.startswith("0x") and not previous.startswith("calls="):
            counts[function] = max(counts[function], int(line.split()[1]))
        previous = line
    return counts


def main() -> int:
    agreed = total = 0
    with tempfile.TemporaryDirectory() as name:
        source = write_program(pathlib.Path(name))
        iterations = busiest(source, ["-O0"])
        for flags in FLAG_SETS:
            passes = busiest(source, flags)
            inner = collections.defaultdict(list)
            for loop in product.show(source.with_suffix("")):
                if loop["innermost"]:
                    inner[[loop["function"], *loop["inlined_into"]][-1]].append(loop)
            for function, (loop, *others) in inner.items():
                if (others or loop["inlined_into"] or not loop["file"].startswith("vect-")
                        or iterations[function] < 100 or not loop["iterations_per_pass"]):
                    continue
                measured = iterations[function] / max(passes[function], 1)
                agrees = abs(measured / loop["iterations_per_pass"] - 1) <= 0.2
                agreed, total = agreed + agrees, total + 1
                if not agrees:
                    print(f"differs: {function} {' '.join(flags)}: {loop['iterations_per_pass']} "
                          f"predicted, {measured:.2f} executed")
    return 0 if product.verdict("iterations per pass", f"{agreed} of {total} loops agree",
                                total >= 200 and agreed >= 0.98 * total) else 1


if __name__ == "__main__":
    sys.exit(main())
