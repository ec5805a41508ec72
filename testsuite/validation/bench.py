#!/usr/bin/env python3
"""Measures what the plugin adds to a compilation.  Run nothing else meanwhile.

Times are of the CPU, for the driver, compiler and assembler together: the least of several runs
with and without the plugin in turn.  Instruction counts are Cachegrind's, for the same three.
"""

import argparse
import dataclasses
import os
import pathlib
import re
import subprocess
import sys
import tempfile
from typing import Callable

import product
import sources

FLAG_SETS = (["-O2"], ["-O3", "-march=native", "-ffast-math"])
# The share of instructions that the plugin may add to a suite.
BARS = {"-O2": 0.02, "-O0": 0.05}
CACHEGRIND = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes",
              "--cachegrind-out-file=/dev/null"]


@dataclasses.dataclass
class Cost:
    milliseconds: float
    megabytes: float


def command(source: pathlib.Path, flags: list[str], plugin: bool) -> list[str]:
    return [product.GCC, *([product.PLUGIN] if plugin else []), *flags, "-c", str(source), "-o",
            "out.o"]


def start(words: list[str]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(words, stderr=subprocess.DEVNULL)


def finish(child: "subprocess.Popen[bytes]") -> Cost:
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status:
        raise SystemExit(f"failed: {child.args!r}")
    return Cost(1000 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024)


def paired(files: list[pathlib.Path], flags: list[str], rounds: int) -> tuple[float, float, float]:
    """Returns the mean milliseconds of a file, the mean added, and the most megabytes added."""
    base = added = memory = 0.0
    for file in files:
        pairs = [[finish(start(command(file, flags, plugin))) for plugin in (False, True)]
                 for _ in range(rounds)]
        without, with_it = (min(pair[side].milliseconds for pair in pairs) for side in (0, 1))
        base, added = base + without, added + with_it - without
        memory = max(memory, pairs[0][1].megabytes - pairs[0][0].megabytes)
    return base / len(files), added / len(files), memory


def instructions_in(log: str) -> int:
    return sum(int(count.replace(",", "")) for count in re.findall(r"I +refs: +([\d,]+)", log))


def instructions(file: pathlib.Path, level: str) -> tuple[int, int]:
    """Returns the instructions without the plugin, and those that it adds."""
    runs = [subprocess.Popen([*CACHEGRIND, *command(file, [level], plugin)[:-1], f"{plugin}.o"],
                             stderr=subprocess.PIPE, text=True) for plugin in (False, True)]
    without, with_it = (instructions_in(child.communicate()[1]) for child in runs)
    if any(child.returncode for child in runs):
        raise SystemExit(f"failed: {file} at {level}")
    return without, with_it - without


def counted(name: str, files: list[pathlib.Path], level: str) -> bool:
    counts = {file.name: instructions(file, level) for file in files}
    share = sum(added for _, added in counts.values()) / sum(base for base, _ in counts.values())
    most, worst = max((added / base, file) for file, (base, added) in counts.items())
    return product.verdict(f"{name} {level}", f"{share:.2%} more instructions" +
                           (f"; of {len(files)} files, {worst} has the most, {most:.2%}"
                            if len(files) > 1 else ""), share <= BARS[level])


def side_by_side(file: pathlib.Path, flags: list[str]) -> list[Cost]:
    """Compiles without and with the plugin at once on one core, so that both meet the same
    disturbances, which over a long compilation would otherwise hide the difference."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    children = [start([*command(file, flags, plugin)[:-1], f"{plugin}.o"])
                for plugin in (False, True)]
    os.sched_setaffinity(0, cores)
    return [finish(child) for child in children]


def written(name: str, text: str) -> pathlib.Path:
    pathlib.Path(name).write_text(text)
    return pathlib.Path(name)


def many_loops(count: int) -> str:
    return ("void f(int n, double *a, double *b) {\n" + "".join(
        f"for (int i = 0; i < n; i++) a[i] += {k + 2} * b[i + {k}];\n" for k in range(count)) + "}")


def many_references(count: int) -> str:
    return ("void f(long n, double *a, double *b) { for (long i = 0; i < n; i++) a[i] = "
            + " + ".join(f"b[i + {k // 10} * n + {k % 10}]" for k in range(count)) + "; }")


def growth(name: str, make: Callable[[int], str], count: int) -> bool:
    small, large = (instructions(written("grown.c", make(size)), "-O2")[1]
                    for size in (count, 10 * count))
    return product.verdict(f"{10 * count} {name} against {count}",
                           f"{large / small:.1f} times the instructions", large <= 11 * small)


def timed(suites: dict[str, list[pathlib.Path]]) -> list[bool]:
    base, added, _ = paired([written("plain.c", "int f(int x) { return x; }")], ["-O2"], 50)
    met = [product.verdict("no loops", f"{added:.1f} ms on {base:.0f}", added <= 3)]
    for name in ("BLAS", "TSVC"):
        for flags in FLAG_SETS:
            base, added, memory = paired(suites[name], flags, 5)
            met.append(product.verdict(
                f"{name} {flags[0]}", f"{added:.1f} ms on {base:.0f}, {memory:.1f} MB",
                added <= 3 + 0.1 * base and memory <= 30))
    without, with_it = side_by_side(suites["SQLite"][0], ["-O2"])
    share = with_it.milliseconds / without.milliseconds - 1
    memory = with_it.megabytes - without.megabytes
    return [*met, product.verdict(
        "SQLite -O2", f"{share:.1%} more time on {without.milliseconds / 1000:.0f} s, "
        f"{memory:.1f} MB", share <= 0.03 and memory <= 30)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="count no instructions on SQLite")
    parser.add_argument("--counts", action="store_true",
                        help="only count the suites' instructions, which no busy host disturbs")
    options = parser.parse_args()
    suites = {"BLAS": [source.path for source in sources.blas()][::8],
              "TSVC": [source.path for source in sources.tsvc()][::40],
              "SQLite": [source.path for source in sources.sqlite()]}
    met = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if not options.counts:
            met += timed(suites)
            met += [growth("loops", many_loops, 30), growth("references", many_references, 100)]
        met += [counted(name, files, level) for name, files in suites.items() for level in BARS
                if name != "SQLite" or not options.quick]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
