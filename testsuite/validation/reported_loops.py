#!/usr/bin/env python3
"""Checks the loops in reported/, each of which stands for a mistake that models of this kind make.

Each is a program that times itself; reported/case.h describes them.
doc/accuracy.md has the method.
"""

import argparse
import concurrent.futures
import dataclasses
import json
import math
import os
import pathlib
import re
import statistics
import subprocess
import sys
from typing import Iterator, Sequence

import product
import promises
from programs import runs
from timed.report import number, table

SOURCES = product.ROOT / "testsuite/validation/reported"
FOLDER = product.BUILD / "reported"
STORE = FOLDER / "cycles.json"
COMPILERS = {".c": product.GCC, ".cc": product.GCC.replace("gcc", "g++"),
             ".f90": product.GCC.replace("gcc", "gfortran")}
CLOSE, CLOSE_SHARE = 0.25, 0.8


@dataclasses.dataclass(frozen=True)
class Case:
    name: str
    source: pathlib.Path
    flags: list[str]
    given: list[str]
    line: int
    whole: bool

    @property
    def binary(self) -> pathlib.Path:
        return FOLDER / re.sub(r"\W", "_", self.name)

    @property
    def second(self) -> bool:
        """It was written after the model of its kind."""
        return self.source.parent.name == "second"


def cases_in(source: pathlib.Path) -> Iterator[Case]:
    text = source.read_text()
    marks = {match[1]: line for line, words in enumerate(text.split("\n"), 1)
             if (match := re.search(r"(?://|!) ([A-Z]+)$", words))}
    places = {mark: f"{source.name}:{line}" for mark, line in marks.items()}
    flags, = re.findall(r"^!? +flags: (.*)", text, re.M)
    for more, given in re.findall(r"^!? +case((?: -\S+)*): (.*?)(?: \*/)?$", text, re.M):
        yield Case(f"{source.parent.name}/{source.name}{more}", source, (flags + more).split(),
                   given.format(**places).split(), marks["HOT"],
                   bool(re.search(r"^!? +whole\b", text, re.M)))


def build(case: Case) -> None:
    modules = ["-J", str(FOLDER)] * (case.source.suffix == ".f90")
    subprocess.run([COMPILERS[case.source.suffix], product.PLUGIN, "-w", *case.flags, *modules,
                    case.source, "-o", case.binary, "-lm"], check=True)


def run(case: Case) -> float:
    """Returns the cycles of an iteration."""
    environment = {**os.environ, "OMP_PROC_BIND": "true", "GLIBC_TUNABLES": ""}
    nanoseconds = float(subprocess.run([case.binary], env=environment, capture_output=True,
                                       check=True).stdout)
    return nanoseconds * 1e-9 * product.host_clock()


def summary(case: Case, cycles: Sequence[float]) -> float:
    """Threads are quickest if they do not meet, so they get the median.  The least figure of all
    may be that of a clock which fell after the run."""
    return statistics.median(cycles) if "--cores" in case.given else sorted(cycles)[len(cycles) > 2]


def outcome(case: Case, measured: float, machine: product.Word) -> promises.Outcome:
    """Its figures are cycles for an iteration."""
    hertz = product.figure_of(machine, "clock")
    if case.whole:
        program = json.loads(subprocess.run(
            [product.TOOL, "program", case.binary, "--machine", machine, "--format", "json",
             *case.given], capture_output=True, check=True).stdout)
        scale = hertz / max(loop["iterations"] for loop in program["loops"])
        least, most = program["range"]
        return promises.Outcome(case.name, measured, program["seconds"] * scale, least * scale,
                                most * scale, program["confidence"])
    loops = product.show(case.binary, "--machine", machine, "--start", "warm", *case.given)
    loop, *_ = [loop for loop in loops
                if loop["file"].endswith(case.source.name) and loop["line"] == case.line]
    least, most = loop["range"] or (0, None)
    return promises.Outcome(
        case.name, measured, loop["cycles_per_iteration"] or 0, least,
        math.inf if most is None else most, loop["confidence"],
        ", ".join(f"{each['name']} {number(each['cycles'])}"
                  for each in (loop["ecm"] or {}).get("penalties", [])))


def judge(title: str, outcomes: list[promises.Outcome]) -> bool:
    print(table([["CASE", "MEASURED", "PREDICTED", "ERROR", "RANGE ", "CONFIDENCE", "PENALTIES"],
                 *([each.name, number(each.measured), number(each.predicted), f"{each.error:+.0%}",
                    f"{number(each.least)}-{number(each.most)}{' *'[not each.inside]}",
                    each.confidence, each.remark] for each in outcomes)], range(1, 5)))
    far = [each for each in outcomes if abs(each.error) > CLOSE]
    inside = sum(each.inside for each in far)
    return product.verdict(
        title, f"{len(outcomes) - len(far)} of {len(outcomes)} are within {CLOSE:.0%} (goal "
        f"{CLOSE_SHARE:.0%}); {inside} of the other {len(far)} are inside their range; "
        + promises.coverage(outcomes),
        len(far) <= (1 - CLOSE_SHARE) * len(outcomes) and inside == len(far))


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pattern", nargs="?", default="", help="only the cases whose KIND/FILE has a match")
    add("--machine", metavar="FILE", help="predict for this machine instead of calibrating")
    add("--rounds", type=int, default=10, help="runs of each case; 0 scores the stored times")
    add("--built", action="store_true", help="do not compile them again")
    return parser.parse_args()


def validate(options: argparse.Namespace) -> bool:
    cases = [case for source in sorted(SOURCES.glob("*/*.*")) for case in cases_in(source)
             if re.search(options.pattern, case.name)]
    FOLDER.mkdir(parents=True, exist_ok=True)
    machine = options.machine or FOLDER / "host.yaml"
    if not options.machine and options.rounds:
        runs.calibrate(FOLDER / "host.yaml")
    for case in cases if not options.built else []:
        build(case)
    times = json.loads(STORE.read_text()) if STORE.exists() else {}
    rounds = [[run(case) for case in cases] for _ in range(options.rounds)]
    times |= {case.name: summary(case, own) for case, own in zip(cases, zip(*rounds))}
    STORE.write_text(json.dumps(times, indent=1) + "\n")
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda case: outcome(case, times[case.name], machine), cases))
    parts = {title: [each for case, each in zip(cases, outcomes) if case.second == second]
             for title, second in (("reported cases", False), ("second cases", True))}
    return all([judge(title, part) for title, part in parts.items() if part])


def main() -> int:
    try:
        return 0 if validate(read_options()) else 1
    except (ValueError, KeyError, RuntimeError, subprocess.CalledProcessError) as fault:
        print(f"reported_loops.py: {fault!r}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
