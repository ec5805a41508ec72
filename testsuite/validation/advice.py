#!/usr/bin/env python3
"""Checks the speedups that the advice promises against those measured on this host.

Each folder of examples/advice is named ID or ID.CASE.  Its before.c must draw that advice, and
its after.c is compiled with the figures that the advice gives.  The two must give the same output,
and are timed in turn.

A pair is one C function, or a whole program in C, C++ or Fortran, which `perfmodel program`
predicts.  The first comment ends with its "Flags:", libraries included; with -fopenmp it runs on
two cores.  A program's may also have a line "Environment: NAME=VALUE".
"""

import argparse
import dataclasses
import json
import os
import pathlib
import re
import subprocess
import sys
import time
from typing import Any, Union

import product
import timed.build
import timed.cases
import timed.kernels
import timed.outputs
import timed.runs

EXAMPLES = product.ROOT / "examples/advice"
TOLERANCE = 0.25
SHARE_WITHIN = 0.8
SCALAR_VALUE = 0.5
# Passes, and the seconds of each, for data in the caches and beyond them.
NEAR_SCHEDULE, FAR_SCHEDULE = (60, 0.008), (24, 0.001)
NEAR_BYTES = 32 * timed.cases.MIB
PROGRAM_RUNS = 7
TEAM = 2
COMPILERS = {".c": "gcc", ".cc": "g++", ".f90": "gfortran"}

FUNCTION = re.compile(r"^(?P<prototype>(?:void|double) (?P<name>\w+)\((?P<parameters>[^)]*)\)) \{",
                      re.M)
FLAGS = re.compile(r"Flags: (.*?)(?: \*/)?$", re.M)
ENVIRONMENT = re.compile(r"Environment: (\w+)=(\S+)")
MAIN = re.compile(r"^(int main\(|program )", re.M)
SIZES = re.compile(r"#pragma perfmodel size\((.*)\)")
MACRO = re.compile(r"^#define (\w+) (\d+)$", re.M)


@dataclasses.dataclass
class Program:
    path: pathlib.Path
    environment: dict[str, str]

    def run(self) -> tuple[float, str]:
        """Returns its seconds and what it prints."""
        start = time.perf_counter()
        result = subprocess.run([self.path], env=os.environ | self.environment, check=True,
                                stdout=subprocess.PIPE, text=True)
        return time.perf_counter() - start, result.stdout


Built = Union[timed.cases.Case, Program]


@dataclasses.dataclass
class Pair:
    name: str
    before: Built
    after: Built
    advice: dict[str, Any]
    figures: list[str]
    measured: float = 0
    output: str = ""

    @property
    def predicted(self) -> float:
        return float(self.advice.get("program_speedup") or self.advice["speedup"])

    @property
    def error(self) -> float:
        return self.measured / self.predicted - 1


def figures_in(text: str) -> list[str]:
    """Returns the flags that give after.c the figures in the TEXT of an advice."""
    flags = []
    if "in blocks of" in text:
        inner = re.search(r"this loop in blocks of (\d+)", text)
        outer = re.search(r"line \d+ in blocks of (\d+)", text)
        flags += [f"-DINNER_BLOCK={inner[1] if inner else 'n'}",
                  f"-DOUTER_BLOCK={outer[1] if outer else 'n'}"]
    if found := re.search(r"from (\d+) to (\d+) elements", text):
        flags.append(f"-DPADDING={int(found[2]) - int(found[1])}")
    if found := re.search(r"(\d+) bytes further", text):
        flags.append(f"-DSHIFT={int(found[1]) // 8}")
    if found := re.search(r"keep (\d+) partial", text):
        flags.append(f"-DPARTS={found[1]}")
    if found := re.search(r"on (\d+) cores", text):
        flags.append(f"-DCORES={found[1]}")
    if found := re.search(r"schedule\(\w+, (\d+)\)", text):
        flags.append(f"-DCHUNK={found[1]}")
    if found := re.search(r"^unroll .*? by (\d+)(?: and .*? by (\d+))?, and jam", text):
        flags += [f"-DJAM={found[1]}", f"-DSECOND_JAM={found[2] or 1}"]
    return flags + re.findall(r"-march=[\w-]+", text)


def sizes_in(text: str) -> dict[str, str]:
    found = SIZES.search(text)
    return dict(re.findall(r"(\w+) = (\d+)", found[1])) if found else {}


def read_kernel(source: pathlib.Path, figures: list[str]) -> timed.kernels.Kernel:
    text = source.read_text()
    match = FUNCTION.search(text)
    if not match:
        raise ValueError(f"{source}: cannot read its function")
    types = timed.kernels.TYPES | timed.kernels.struct_types(text)
    parameters = [timed.kernels.read_parameter(each, {}, types)
                  for each in match["parameters"].split(",")]
    scalars = {each.name: str(SCALAR_VALUE) for each in parameters if each.extents is None}
    scalars |= sizes_in(text) | dict(MACRO.findall(text))
    scalars |= dict(re.findall(r"-D(\w+)=(\d+)", " ".join(figures)))
    return timed.kernels.Kernel(
        name=match["name"], source=source, set_aside=False, digest="", prototype=match["prototype"],
        parameters=parameters, scalars=scalars, iterations="1", touches=None, conflicts=True)


def flags_of(source: pathlib.Path) -> list[str]:
    found = FLAGS.search(source.read_text())
    if not found:
        raise ValueError(f"{source}: its first comment has no flags")
    return found[1].split()


def build_kernel(source: pathlib.Path, figures: list[str]) -> timed.cases.Case:
    """Makes a library of SOURCE for the measuring program."""
    text = source.read_text()
    kernel = read_kernel(source, figures)
    folder = f"advice/{source.parent.name}/{source.stem}"
    library = timed.build.library_of(folder)
    library.parent.mkdir(parents=True, exist_ok=True)
    caller = library.with_name("caller.c")
    structs = [match[0] for match in timed.kernels.STRUCT.finditer(text)]
    macros = [f"#define {name} {kernel.scalars[name]}" for name, _ in MACRO.findall(text)]
    caller.write_text("\n".join(['#include "call.h"', *structs, *macros,
                                 timed.build.caller_of(kernel), ""]))
    flags = [*flags_of(source), *figures, "-fPIC"]
    product.compile_object(source, library.with_name("kernel.o"), flags)
    subprocess.run([product.GCC, "-w", "-shared", "-Wl,-Bsymbolic", "-I",
                    timed.kernels.FOLDER.parent, library.with_name("kernel.o"), caller, "-o",
                    library, *flags, "-lm"], check=True)
    return timed.cases.Case(kernel, folder, "", "heap", timed.cases.Shape(kernel, 1))


def build_program(source: pathlib.Path, figures: list[str]) -> Program:
    path = timed.build.FOLDER / "advice" / source.parent.name / source.stem
    path.parent.mkdir(parents=True, exist_ok=True)
    compiler = re.sub(r"gcc(?=[^/]*$)", COMPILERS[source.suffix], product.GCC)
    subprocess.run([compiler, product.PLUGIN, "-w", source.resolve(), "-o", path,
                    *flags_of(source), *figures], check=True, cwd=path.parent)
    return Program(path, dict(ENVIRONMENT.findall(source.read_text())))


def build(source: pathlib.Path, figures: list[str]) -> Built:
    if MAIN.search(source.read_text()):
        return build_program(source, figures)
    return build_kernel(source, figures)


def advice_for(before: Built, words: list[product.Word]) -> list[dict[str, Any]]:
    if isinstance(before, Program):
        result = subprocess.run([product.TOOL, "program", "--format", "json", before.path, *words],
                                check=True, stdout=subprocess.PIPE)
        return list(json.loads(result.stdout).get("advice") or [])
    sizes = [f"-D{name}={value}" for name, value in before.shape.sizes.items()]
    loops = product.show(timed.build.library_of(before.flags), "--placement", before.placement,
                         *sizes, *words)
    return [each for loop in loops for each in loop["advice"] or []]


def missing_libraries(source: pathlib.Path) -> list[str]:
    return [flag for flag in flags_of(source) if flag.startswith("-l")
            and "/" not in product.ask_compiler(f"-print-file-name=lib{flag[2:]}.so")]


def prepare(folder: pathlib.Path, machine: product.Word) -> Union[Pair, str]:
    """Returns the pair, or why it cannot be timed on this host."""
    sources = [path for path in folder.glob("before.*") if path.suffix in COMPILERS]
    if len(sources) != 1:
        raise ValueError(f"{folder}: it needs one source named before")
    source, = sources
    if missing := missing_libraries(source.with_stem("after")):
        return f"needs {' '.join(missing)}"
    before = build(source, [])
    cores = ["--cores", str(TEAM)] if "-fopenmp" in flags_of(source) else []
    for advice in advice_for(before, ["--machine", machine, *cores]):
        if advice["id"] == folder.stem:
            figures = figures_in(advice["text"])
            return Pair(folder.name, before, build(source.with_stem("after"), figures), advice,
                        figures)
    return "not advised on this host"


def time_kernels(title: str, pairs: list[Pair], schedule: tuple[int, float]) -> None:
    cases = [case for pair in pairs for case in (pair.before, pair.after)
             if not isinstance(case, Program)]
    times = timed.runs.time_cases(title, cases, schedule, 1) if cases else []
    for i, pair in enumerate(pairs):
        pair.measured = times[2 * i].call_cycles / times[2 * i + 1].call_cycles
        pair.output = timed.outputs.of_kernels(cases[2 * i], cases[2 * i + 1])


def time_pairs(pairs: list[Pair]) -> None:
    os.environ.setdefault("OMP_PLACES", "cores")
    os.environ.setdefault("OMP_PROC_BIND", "close")
    os.environ.setdefault("OMP_NUM_THREADS", str(TEAM))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if "avx512f" in pathlib.Path("/proc/cpuinfo").read_text():
        # It takes narrower kernels on a CPU that is newer than itself.
        os.environ.setdefault("OPENBLAS_CORETYPE", "SkylakeX")
    near, far = list[Pair](), list[Pair]()
    for pair in pairs:
        if not isinstance(pair.before, Program):
            (near if pair.before.shape.span <= NEAR_BYTES else far).append(pair)
        elif isinstance(pair.after, Program):
            runs = [(pair.before.run(), pair.after.run()) for _ in range(PROGRAM_RUNS)]
            before, after = (min(each) for each in zip(*runs))
            pair.measured = before[0] / after[0]
            pair.output = timed.outputs.of_texts(before[1], after[1])
    time_kernels("in the caches", near, NEAR_SCHEDULE)
    time_kernels("in memory", far, FAR_SCHEDULE)


def row_of(pair: Pair) -> str:
    ends = " to ".join(f"{end:.2f}" for end in pair.advice.get("range") or [])
    return (f"{pair.name:<32} {pair.predicted:9.2f} {ends:>16} {pair.measured:9.2f} "
            f"{pair.error:+6.0%}  {pair.output:<12} {' '.join(pair.figures)}")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="",
                        help="only the pairs whose name has a match of this regular expression")
    parser.add_argument("--machine", metavar="FILE", help="predict for this machine; by default "
                        "for the last calibration of make validate, or a new one")
    parser.add_argument("--examples", metavar="FOLDER", type=pathlib.Path, default=EXAMPLES,
                        help="take the pairs from this folder")
    return parser.parse_args()


def find_machine(options: argparse.Namespace) -> product.Word:
    path = timed.build.FOLDER / "host.yaml"
    if not options.machine and not path.exists():
        subprocess.run([product.BUILD / "perfmodel", "calibrate", "-o", path], check=True)
    return str(options.machine or path)


def validate(machine: product.Word, examples: pathlib.Path = EXAMPLES, pattern: str = "") -> bool:
    folders = [folder for folder in sorted(examples.iterdir())
               if folder.is_dir() and re.search(pattern, folder.name)]
    pairs = {folder.name: prepare(folder, machine) for folder in folders}
    made = [pair for pair in pairs.values() if isinstance(pair, Pair)]
    if not made:
        raise ValueError("no pair draws its advice")
    time_pairs(made)

    print(f"{'advice':<32} {'predicted':>9} {'range':>16} {'measured':>9} {'error':>6}  "
          f"{'output':<12} figures")
    for name, pair in pairs.items():
        print(row_of(pair) if isinstance(pair, Pair) else f"{name:<32} SKIP: {pair}")
    differing = sum(pair.output == timed.outputs.DIFFERENT for pair in made)
    faster = sum(pair.measured > 1 for pair in made)
    close = sum(abs(pair.error) <= TOLERANCE for pair in made)
    return all([
        product.verdict("other output", f"{differing} of {len(made)} pairs", not differing),
        product.verdict("really faster", f"{faster} of {len(made)} pairs", faster == len(made)),
        product.verdict(f"within {TOLERANCE:.0%} of the prediction",
                        f"{close} of {len(made)} pairs", close >= SHARE_WITHIN * len(made))])


def main() -> int:
    options = read_options()
    try:
        return 0 if validate(find_machine(options), options.examples, options.pattern) else 1
    except (ValueError, RuntimeError, OSError, re.error, subprocess.CalledProcessError) as fault:
        print(f"advice.py: {fault}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
