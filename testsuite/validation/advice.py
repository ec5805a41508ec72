#!/usr/bin/env python3
"""Checks the speedups that the advice promises against those measured on this host.

Each folder of examples/advice is named ID or ID.CASE.  Its before.c must draw that advice, and
its after.c is compiled with the figures that the advice gives.  The two are timed in turn.
"""

import argparse
import dataclasses
import os
import pathlib
import re
import subprocess
import sys
from typing import Optional

import product
import timed.build
import timed.cases
import timed.kernels
import timed.runs

EXAMPLES = product.ROOT / "examples/advice"
TOLERANCE = 0.25
SHARE_WITHIN = 0.8
SCALAR_VALUE = 0.5
# Passes, and the seconds of each, for data in the caches and beyond them.
NEAR_SCHEDULE, FAR_SCHEDULE = (60, 0.008), (24, 0.001)
NEAR_BYTES = 32 * timed.cases.MIB

FUNCTION = re.compile(r"^(?P<prototype>(?:void|double) (?P<name>\w+)\((?P<parameters>[^)]*)\)) \{",
                      re.M)
FLAGS = re.compile(r"Flags: (.*) \*/")
SIZES = re.compile(r"#pragma perfmodel size\((.*)\)")
MACRO = re.compile(r"^#define (\w+) (\d+)$", re.M)


@dataclasses.dataclass
class Pair:
    name: str
    before: timed.cases.Case
    after: timed.cases.Case
    predicted: float
    figures: list[str]
    measured: float = 0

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


def build(source: pathlib.Path, figures: list[str]) -> timed.cases.Case:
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
    flags = [*FLAGS.findall(text)[0].split(), *figures, "-fPIC"]
    product.compile_object(source, library.with_name("kernel.o"), flags)
    subprocess.run([product.GCC, *flags, "-w", "-shared", "-Wl,-Bsymbolic", "-I",
                    timed.kernels.FOLDER.parent, library.with_name("kernel.o"), caller, "-o",
                    library], check=True)
    return timed.cases.Case(kernel, folder, "", "heap", timed.cases.Shape(kernel, 1))


def prepare(folder: pathlib.Path, machine: product.Word) -> Optional[Pair]:
    """Returns None if the advice is not given for this host."""
    before = build(folder / "before.c", [])
    sizes = [f"-D{name}={value}" for name, value in before.shape.sizes.items()]
    loops = product.show(timed.build.library_of(before.flags), "--machine", machine,
                         "--placement", before.placement, *sizes)
    for advice in (each for loop in loops for each in loop["advice"] or []):
        if advice["id"] == folder.stem:
            figures = figures_in(advice["text"])
            return Pair(folder.name, before, build(folder / "after.c", figures), advice["speedup"],
                        figures)
    return None


def time_pairs(title: str, pairs: list[Pair], schedule: tuple[int, float]) -> None:
    cases = [case for pair in pairs for case in (pair.before, pair.after)]
    times = timed.runs.time_cases(title, cases, schedule, 1)
    for pair, before, after in zip(pairs, times[::2], times[1::2]):
        pair.measured = before.call_cycles / after.call_cycles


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
    made = [pair for pair in pairs.values() if pair]
    if not made:
        raise ValueError("no pair draws its advice")
    os.environ.setdefault("OMP_PLACES", "cores")
    os.environ.setdefault("OMP_PROC_BIND", "close")
    near = [pair for pair in made if pair.before.shape.span <= NEAR_BYTES]
    time_pairs("in the caches", near, NEAR_SCHEDULE)
    time_pairs("in memory", [pair for pair in made if pair not in near], FAR_SCHEDULE)

    print(f"{'advice':<32} {'predicted':>9} {'measured':>9} {'error':>6}  figures")
    for name, pair in pairs.items():
        print(f"{name:<32} {pair.predicted:9.2f} {pair.measured:9.2f} {pair.error:+6.0%}  "
              + " ".join(pair.figures) if pair else f"{name:<32} SKIP: not advised on this host")
    faster = sum(pair.measured > 1 for pair in made)
    close = sum(abs(pair.error) <= TOLERANCE for pair in made)
    return all([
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
