#!/usr/bin/env python3
"""Checks `perfmodel program` against runs: gcov's counts, run times and profiles.

It takes programs that are already built, from a manifest, or else builds examples/programs.  It
keeps what it measures, and scores all that it has kept.  doc/accuracy.md has the method.
"""

import argparse
import configparser
import dataclasses
import math
import pathlib
import re
import statistics
import subprocess
import sys
import time
from typing import Optional

import product
from programs import counts, gcov, manifest, runs
from programs.predictions import Prediction, predict

STAGES = ["counts", "profiles", "machine", "times"]
MOST_VALUES = 3
MEDIAN_ERROR = 0.2
HOT_SHARE, LEADERS = 0.1, 5
COSTED_SHARE = 0.95
MOST_SECONDS = 10


@dataclasses.dataclass
class Score:
    """A figure is None if it was not measured."""
    name: str
    values: int
    tool_seconds: float
    has_total: bool
    compared: Optional[list[counts.Count]] = None
    error: Optional[float] = None
    overlooked: Optional[list[str]] = None  # hot functions that are not among the leaders
    costed: Optional[float] = None


def show_counts(title: str, compared: list[counts.Count], most: int) -> None:
    wrong = sorted((count for count in compared if not count.equal),
                   key=lambda count: (count.assumed, -abs(count.predicted - count.counted)))
    print(f"  {title}: {len(compared) - len(wrong)} equal, "
          f"{sum(count.listed for count in wrong)} differ "
          f"({sum(count.assumed for count in wrong)} of them said to be assumed), "
          f"{sum(not count.listed for count in wrong)} not listed")
    for count in wrong[:most]:
        print(f"    {count}")


def score_counts(program: manifest.Program, most: int) -> list[counts.Count]:
    functions = gcov.read(program.folder / "counters")
    prediction = predict(program, 1)
    gone = counts.vanished(functions, program.binary)
    calls = counts.compare_calls([each for each in functions if each not in gone], prediction)
    if called := sum(each.calls > 0 for each in gone):
        print(f"  the compiler has left no code of {called} functions")
    iterations = counts.compare_iterations(functions, prediction)
    show_counts("calls", calls, most)
    show_counts("iterations", iterations, most)
    return calls + iterations


def score_time(prediction: Prediction, measured: float) -> float:
    """Without a total, the figure is that for what was assumed."""
    seconds = float(prediction["assumed_seconds"])
    bounds = "no total" if prediction["seconds"] is None else \
        "range {:.3g} to {:.3g} s".format(*prediction["range"])
    print(f"  time: measured {measured:.3g} s, predicted {seconds:.3g} s, "
          f"{seconds / measured - 1:+.0%}; {bounds}")
    return seconds / measured - 1


def score_profile(program: manifest.Program, profiled: Prediction, score: Score) -> None:
    run = profiled["measured"]
    ranks = {each["name"]: rank for rank, each in reversed(list(enumerate(profiled["functions"])))}
    shares = [*((each["name"], each["measured"]["share"]) for each in profiled["functions"]),
              *((each["name"], each["share"]) for each in run["rest"]
                if pathlib.Path(each["binary"] or "").name == program.binary.name)]
    hot = [(name, share) for name, share in shares if share >= HOT_SHARE]
    score.overlooked = [name for name, _ in hot if ranks.get(name, math.inf) >= LEADERS]
    score.costed = run["share_with_cost"]
    print(f"  profile: {score.costed:.1%} has a cost;", ", ".join(
        f"{name} {share:.0%} is " + (f"number {ranks[name] + 1}" if name in ranks else "not listed")
        for name, share in hot))


def score_program(program: manifest.Program, machine: list[product.Word], most: int) -> Score:
    begun = time.perf_counter()
    prediction = predict(program, program.cores, *machine)
    score = Score(program.name, len(manifest.words(program.values, 1)),
                  time.perf_counter() - begun, prediction["seconds"] is not None)
    print(f"{program.name}: predicted in {score.tool_seconds:.2f} s from {score.values} values, "
          f"with {len(prediction['unknown'])} unknowns", flush=True)
    if (program.folder / "counters").exists():
        score.compared = score_counts(program, most)
    if measured := runs.least_seconds(program):
        score.error = score_time(prediction, measured)
    if (profile := program.folder / "perf.data").exists():
        score_profile(program, predict(program, program.cores, *machine, "--perf", profile), score)
    return score


def judge(title: str, figure: str, failing: list[str]) -> bool:
    return product.verdict(title, f"{figure}; but for {' '.join(failing)}" if failing else figure,
                           not failing)


def judge_all(scores: list[Score]) -> bool:
    met = judge("values", f"at most {MOST_VALUES}",
                [each.name for each in scores if each.values > MOST_VALUES])
    met &= judge("speed", f"at most {max(each.tool_seconds for each in scores):.2f} s",
                 [each.name for each in scores if each.tool_seconds > MOST_SECONDS])
    if every := [count for each in scores for count in each.compared or []]:
        met &= judge("counts", f"{sum(count.equal for count in every)} of {len(every)} equal, and "
                     f"{sum(count.assumed and not count.equal for count in every)} more assumed",
                     [each.name for each in scores
                      if not all(count.equal or count.assumed for count in each.compared or [])])
    if timed := [each for each in scores if each.error is not None]:
        errors = [abs(each.error or 0) for each in timed if each.has_total]
        median = statistics.median(errors or [math.inf])
        met &= product.verdict("times", f"median error {median:.1%} of the {len(errors)} with a "
                               f"total; {len(timed) - len(errors)} have none",
                               median <= MEDIAN_ERROR)
    if profiled := [each for each in scores if each.costed is not None]:
        met &= judge("ranking", f"functions with {HOT_SHARE:.0%} are among the first {LEADERS}",
                     [each.name for each in profiled if each.overlooked])
        met &= judge("coverage", f"{COSTED_SHARE:.0%} of the time has a cost",
                     [each.name for each in profiled if (each.costed or 0) < COSTED_SHARE])
    return met


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pattern", nargs="?", default="", help="only the programs whose names have a match of this")
    add("--manifest", metavar="FILE", type=pathlib.Path, help="the programs, and how to run them")
    add("--measure", metavar="STAGE", nargs="*", choices=STAGES, default=STAGES,
        help=f"take only these anew, or none: {' '.join(STAGES)}")
    add("--machine", metavar="FILE", help="predict for this machine instead of calibrating")
    add("--folder", type=pathlib.Path, default=product.BUILD / "programs",
        help="where the programs run, and the measurements are kept")
    add("--rounds", type=int, default=10, help="timed runs of each program")
    add("--list", type=int, default=10, metavar="N", help="list at most N differences of each kind")
    return parser.parse_args()


def validate(options: argparse.Namespace) -> bool:
    folder = options.folder.resolve()
    every = manifest.read(options.manifest, folder) if options.manifest else \
        manifest.examples(folder)
    programs = [program for program in every if re.search(options.pattern, program.name)]
    if not programs:
        raise ValueError("no program matches")
    for program in programs:
        if "counts" in options.measure:
            runs.count(program)
        if "profiles" in options.measure:
            runs.profile(program)
    host = folder / "host.yaml"
    if "machine" in options.measure and not options.machine:
        runs.calibrate(host)
    if "times" in options.measure:
        runs.time_in_turn(programs, options.rounds)
    machine = ["--machine", options.machine or host] if options.machine or host.exists() else []
    return judge_all([score_program(program, machine, options.list) for program in programs])


def main() -> int:
    try:
        return 0 if validate(read_options()) else 1
    except (ValueError, RuntimeError, OSError, re.error, configparser.Error,
            subprocess.CalledProcessError) as fault:
        print(f"whole_programs.py: {fault}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
