#!/usr/bin/env python3
"""Checks what `perfmodel record` learns from small runs against gcov and against large runs.

It takes programs that are already built, from a manifest.  It keeps what it measures, and scores
all that it has kept.  doc/accuracy.md has the method.
"""

import argparse
import configparser
import functools
import pathlib
import subprocess
import sys

import product
from programs import runs
from recorded import (exactness, extrapolation, hot_loops, measurements, overhead, subjects, tables,
                      times, warned)
from recorded.evidence import Evidence

KINDS = ["gcov", "record", "perf", "loops", "machine", "time", "slowdown"]
TABLES: dict[str, list[type[tables.Figure]]] = {
    "Equal counts": [exactness.InFile, exactness.Predicted],
    "Extrapolation": [extrapolation.Extrapolation],
    "Time": [times.Total, times.HottestLoops],
    "Hot loops": [hot_loops.HotLoops, hot_loops.HotNests],
    "Cost": [overhead.Slowdown, overhead.File],
    "Warnings": [warned.Warnings]}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=subjects.HELP,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--manifest", metavar="FILE", type=pathlib.Path, required=True,
        help="the programs, and how to run them")
    add("--only", metavar="NAME", nargs="+", help="only these programs")
    add("--aside", action="store_true", help="also those that are set aside")
    add("--measure", metavar="KIND", nargs="*", choices=KINDS, default=KINDS,
        help=f"take only these anew, or none: {' '.join(KINDS)}")
    add("--no-scores", action="store_true", help="only measure, and predict nothing")
    add("--machine", metavar="FILE", help="predict for this machine instead of calibrating")
    add("--perfmodel", metavar="PATH", type=pathlib.Path, default=product.TOOL, help="the tool")
    add("--folder", type=pathlib.Path, default=product.BUILD / "recorded",
        help="where the programs run, and the measurements are kept")
    add("--rounds", type=int, default=10, help="timed and profiled runs of each program")
    add("--verbose", action="store_true", help="list hot functions, loops and unknowns")
    options = parser.parse_args()
    options.folder, options.perfmodel = options.folder.resolve(), options.perfmodel.resolve()
    options.host = options.folder / "host.yaml"
    return options


def choose(options: argparse.Namespace) -> list[subjects.Subject]:
    every = subjects.read(options.manifest, options.folder)
    allowed = {each.name: each for each in every if options.aside or not each.aside}
    if odd := sorted(set(options.only or []) - allowed.keys()):
        raise ValueError(f"{odd[0]} is not in the manifest, or needs --aside")
    if not allowed:
        raise ValueError("there is no program to check")
    return [each for name, each in allowed.items() if not options.only or name in options.only]


def measure(kind: str, chosen: list[subjects.Subject], options: argparse.Namespace) -> None:
    if kind == "gcov":
        measurements.take(kind, chosen, measurements.count)
    elif kind == "record":
        measurements.take(kind, chosen,
                          functools.partial(measurements.record, tool=options.perfmodel))
    elif kind == "perf":
        measurements.take(kind, chosen, measurements.profile)
    elif kind == "loops":
        measurements.take(kind, chosen,
                          functools.partial(measurements.loops, tool=options.perfmodel),
                          options.rounds)
    elif kind == "time":
        measurements.take(kind, chosen, measurements.time, options.rounds)
    elif kind == "slowdown":
        measurements.take(kind, chosen, measurements.slowdown, measurements.SLOWDOWN_ROUNDS)
    elif not options.machine:
        runs.calibrate(options.host, options.perfmodel)


def score(chosen: list[subjects.Subject], options: argparse.Namespace) -> bool:
    machine = options.machine or (options.host if options.host.exists() else None)
    programs = [Evidence(each, options.perfmodel, ["--machine", machine] if machine else [])
                for each in chosen]
    every = []
    for title, kinds in TABLES.items():
        columns = [tables.fill(kind, programs) for kind in kinds]
        tables.show(title, columns, [each.name for each in chosen], options.verbose)
        every += columns
    met = [column.judge() for column in every]
    return product.verdict("machine", str(machine or "needs --measure machine, or --machine"),
                           bool(machine)) and all(met)


def validate(options: argparse.Namespace) -> bool:
    chosen = choose(options)
    for kind in KINDS:
        if kind in options.measure:
            measure(kind, chosen, options)
    if options.no_scores:
        return not any(measurements.failed(each, kind) for each in chosen
                       for kind in options.measure if kind != "machine")
    met = True
    if known := [each for each in chosen if not each.aside]:
        met &= score(known, options)
    if aside := [each for each in chosen if each.aside]:
        print("\nThe programs that were set aside\n")
        met &= score(aside, options)
    return met


def main() -> int:
    try:
        return 0 if validate(read_options()) else 1
    except (ValueError, OSError, configparser.Error, subprocess.CalledProcessError) as fault:
        print(f"recorded_programs.py: {fault}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
