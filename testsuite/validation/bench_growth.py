#!/usr/bin/env python3
"""Checks that ten times the input costs at most 15 times the time and memory.

Each command runs on inputs of 1, N and 10 N items in turn, several times, under a cap on its
address space, and the least processor time and memory of each count.  What one item costs is
start-up and is taken off, since it would hide growth.  A compilation's memory is what the plugin
adds, and its time may grow as fast as that of GCC alone.
"""

import argparse
import dataclasses
import math
import os
import pathlib
import re
import subprocess
import sys
import tempfile
from typing import Callable

import bench
import product
from programs import generated

FACTOR, BAR = 10, 15
CAP_MEGABYTES = 512
# Smaller differences are noise: the first is in the units of the time, the second in megabytes.
LEAST_TIME, LEAST_MEMORY = 1, 2

GCC_ALONE = f"{product.GCC} -O2 -c in.c -o out.o"
COMMANDS = {
    "compiler": f"{GCC_ALONE} {product.PLUGIN}",
    "compiler, warn=all": f"{GCC_ALONE} {product.PLUGIN} {product.argument('warn', 'all')}",
    "show": "show in.o --cores 1",
    "show, JSON": "show in.o --format json",
    "show --sizes": "show in.o --sizes in.yaml",
    "explain": "explain in.o f",
    "report": "report in.o -o -",
    "report --sizes": "report in.o -o - --sizes in.yaml --thorough",
    "program": "program in.o -Dn=100 -Dsteps=50",
}


def stores(count: int) -> str:
    return ("void f(long n, double *restrict c, const double *restrict r, double dt) {\n"
            "for (long i = 0; i < n; i++) {\n"
            + "".join(f"c[{k} * n + i] = dt * r[{k} * n + i];\n" for k in range(count)) + "}}\n")


def time_loop(count: int, nest: Callable[[int], str]) -> str:
    return ("".join(f"double *a{k}; int n{k}, m{k};\n" for k in range(count + 1))
            + "void f(int t, int n, int m) { for (int s = 0; s < t; s++) {\n"
            + "".join(nest(k) for k in range(count)) + "}}\n")


def stencil(k: int, n: str = "n", m: str = "m") -> str:
    return (f"for (int j = 1; j < {m}; j++) for (int i = 1; i < {n}; i++) a{k}[j * {n} + i] = "
            f"a{k + 1}[(j - 1) * {n} + i] + a{k + 1}[(j + 1) * {n} + i] * .5;\n")


def stream(k: int) -> str:
    return f"for (int i = 1; i < n; i++) a{k}[i] = a{k + 1}[i - 1] + a{k + 1}[i + 1] * .5;\n"


def functions(count: int) -> str:
    return "".join(f"void f{k}(int n{k}, double *a) "
                   f"{{ for (int i = 0; i < n{k}; i++) a[i] *= {k}.5; }}\n" for k in range(count))


@dataclasses.dataclass
class Series:
    name: str
    source: Callable[[int], str]
    count: int
    commands: list[str]
    most_milliseconds: float = math.inf  # for COUNT items


FOR_STORES = ["compiler", "compiler, warn=all", "show, JSON"]
FOR_NESTS = [*FOR_STORES, "show", "explain", "report"]
# The larger nests are just within the plugin's cap of 200 loops.
ALL_SERIES = [
    Series("stores", stores, 15, FOR_STORES),
    Series("stores", stores, 48, [*FOR_STORES, "report"]),
    Series("nests", lambda count: time_loop(count, stencil), 9, FOR_NESTS),
    Series("nests of one loop", lambda count: time_loop(count, stream), 19, FOR_NESTS),
    Series("nests with their own sizes",
           lambda count: time_loop(count, lambda k: stencil(k, f"n{k}", f"m{k}")), 9,
           ["explain", "report"]),
    Series("sizes", functions, 400, ["show --sizes", "report --sizes"]),
    Series("functions of a program", generated.program, 1000, ["program"], 1000),
]


@dataclasses.dataclass
class Cost:
    time: float
    megabytes: float


def prepare(series: Series, count: int) -> None:
    folder = pathlib.Path(str(count))
    folder.mkdir(exist_ok=True)
    (folder / "in.c").write_text(series.source(count))
    (folder / "in.yaml").write_text(
        "format: 1\nsizes:\n" + "".join(f"  n{k}: 1000\n" for k in range(count)))
    product.compile_object(folder / "in.c", folder / "in.o", ["-O2"])


def run(words: list[str], count: int) -> Cost:
    """A child of Python starts with Python's memory, so GNU time measures that."""
    capped = ["prlimit", f"--as={CAP_MEGABYTES << 20}", "time", "-f%M", "-opeak", *words]
    child = subprocess.Popen(capped, cwd=str(count), stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL)
    milliseconds = bench.finish(child).milliseconds
    return Cost(milliseconds, int(pathlib.Path(f"{count}/peak").read_text()) / 1024)


def million_instructions(words: list[str], count: int) -> float:
    log = subprocess.run([*bench.CACHEGRIND, *words], cwd=str(count), stdout=subprocess.DEVNULL,
                         stderr=subprocess.PIPE, text=True, check=True).stderr
    return bench.instructions_in(log) / 1e6


def measure(command: str, counts: list[int], options: argparse.Namespace) -> list[Cost]:
    tool = [] if command.startswith(GCC_ALONE) else [str(product.BUILD / "perfmodel")]
    words = [*tool, *command.split()]
    rounds = [[run(words, count) for count in counts]
              for _ in range(1 if options.instructions else options.rounds)]
    return [Cost(million_instructions(words, count) if options.instructions
                 else min(cost.time for cost in costs), min(cost.megabytes for cost in costs))
            for count, costs in zip(counts, zip(*rounds))]


def growth(values: list[float], count: int, least: float) -> float:
    """Returns by how much the cost grows, going by that of each item after the first."""
    one, few, many = values
    each_of_few = max(few - one, least) / (count - 1)
    return FACTOR * max(many - one, 0) / (FACTOR * count - 1) / each_of_few


def judge(title: str, count: int, costs: list[Cost], alone: list[Cost], unit: str) -> bool:
    times = [cost.time for cost in costs]
    memory = [cost.megabytes for cost in costs]
    added = [ours - gcc.megabytes for ours, gcc in zip(memory, alone)] or memory
    slower, larger = growth(times, count, LEAST_TIME), growth(added, count, LEAST_MEMORY)
    theirs = growth([gcc.time for gcc in alone], count, LEAST_TIME) if alone else 0
    return product.verdict(
        title, f"time x{slower:.1f} ({times[1]:.0f} to {times[2]:.0f} {unit}"
        + (f"; GCC alone x{theirs:.1f}" if alone else "")
        + f"), memory x{larger:.1f} ({memory[1]:.0f} to {memory[2]:.0f} MB)",
        slower <= max(BAR, theirs * 1.1) and larger <= BAR)


def check(series: Series, options: argparse.Namespace) -> bool:
    counts = [1, series.count, FACTOR * series.count]
    for count in counts:
        prepare(series, count)
    alone = measure(GCC_ALONE, counts, options) if "compiler" in series.commands else []
    met = True
    for name in series.commands:
        title = f"{counts[1]} to {counts[2]} {series.name}, {name}"
        try:
            costs = measure(COMMANDS[name], counts, options)
            met &= judge(title, series.count, costs, alone if name.startswith("compiler") else [],
                         "M instructions" if options.instructions else "ms")
            if math.isfinite(series.most_milliseconds) and not options.instructions:
                met &= product.verdict(f"{counts[1]} {series.name}, {name}",
                                       f"{costs[1].time:.0f} ms",
                                       costs[1].time < series.most_milliseconds)
        except SystemExit:
            met = product.verdict(title, f"it failed in {CAP_MEGABYTES} MB", False)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="",
                        help="only the series with a match of this, such as stores or nests")
    parser.add_argument("--rounds", type=int, default=7, help="runs of each command and input")
    parser.add_argument("--instructions", action="store_true",
                        help="count instructions with Cachegrind in place of time, for a busy host")
    options = parser.parse_args()
    chosen = [series for series in ALL_SERIES if re.search(options.pattern, series.name)]
    if not chosen:
        parser.error("no series matches")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        return 0 if all([check(series, options) for series in chosen]) else 1


if __name__ == "__main__":
    sys.exit(main())
