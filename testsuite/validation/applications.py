#!/usr/bin/env python3
"""Checks the predictions for three simulation codes against a profiled run of each.

A loop's measured time is that of the profile's samples in it and in the functions that it calls.
Its predicted time is its cycles per iteration, with the sizes file in applications/, times the
iterations that gcov counts in another run.  The hottest loops are the innermost ones with the most
samples in their own code.
"""

import argparse
import collections
import pathlib
import random
import re
import subprocess
import sys

import application_builds as builds
import product

HOT_LOOPS = 5
TOLERANCE = 0.3
MOST_VALUES = 6
MODELLED_SHARE = 0.9
# What a user could have written, with the documented suffixes; GCC's own are like _12 or D.3456.
SOURCE_NAME = re.compile(
    r"trips@\S+:\d+|(?!_\d|__|_M_)[A-Za-z_]\w*(\[\d+\]|\.(?!_M_)[A-Za-z_]\w*)*")
WARNING = re.compile(r"^(\S+):(\d+):\d+:(?: warning:|\n(?:.*\n){1,4}?Warning:) (loop is .*)", re.M)


def place(loop: product.Loop) -> str:
    return f"{pathlib.Path(loop['file']).name}:{loop['line']}"


def total(copies: list[product.Loop], figure: str) -> float:
    return float(sum(loop["measured"][figure] for loop in copies))


def numeric_loops(loops: list[product.Loop]) -> list[product.Loop]:
    return [loop for loop in loops if loop["innermost"] and loop["flops_per_iteration"]]


def check_coverage(name: str, program: pathlib.Path) -> bool:
    loops = product.show(program)
    # A loop that gets the time of its callees has no count of flops.
    numeric = numeric_loops(product.show(program, "--loops-alone"))
    others = [loop for loop in numeric_loops(loops) if loop["status"] != "modelled"]
    calling = sum(" calls " in loop["reason"] for loop in others)
    share = 1 - len(others) / len(numeric)
    made_up = {size["name"] for loop in loops for size in loop["sizes"]
               if not SOURCE_NAME.fullmatch(size["name"])}
    met = product.verdict(f"{name} coverage", f"{share:.1%} of {len(numeric)} innermost "
                          f"floating-point loops modelled; {calling} of the other {len(others)} "
                          "call a function of unknown cost", share >= MODELLED_SHARE)
    return met & product.verdict(f"{name} names", f"{len(made_up)} made by the compiler "
                                 + " ".join(sorted(made_up)), not made_up)


def check_times(application: builds.Application, machine: product.Word, reuse: bool) -> bool:
    folder = application.folder / "modelled"
    if not reuse:
        builds.profile(application)
    copies = collections.defaultdict(list)
    for loop in product.show(folder / "program", "--machine", machine, "--sizes", application.sizes,
                             "--perf", folder / "perf.data"):
        if loop["innermost"] and loop["measured"] and loop["measured"]["samples"]:
            copies[place(loop)].append(loop)
    hot = sorted(copies, key=lambda key: -total(copies[key], "own_samples"))[:HOT_LOOPS]
    counts = builds.count_iterations(application, {key.split(":")[0] for key in hot})
    hertz = product.figure_of(machine, "clock")
    within = 0
    for key in hot:
        loop = max(copies[key], key=lambda each: total([each], "samples"))
        measured = total(copies[key], "seconds") * hertz / counts[key]
        error = loop["cycles_per_iteration"] / measured - 1
        within += abs(error) <= TOLERANCE and loop["status"] == "modelled"
        print(f"       {key:44} {total(copies[key], 'share'):6.1%} "
              f"predicted {loop['cycles_per_iteration']:7.2f} measured {measured:7.2f} "
              f"{error:+5.0%} {loop['status']}")
    values = len(re.findall(r"^ +\S+: ", application.sizes.read_text(), re.M))
    return product.verdict(f"{application.name} times", f"{within} of {len(hot)} loops within "
                           f"{TOLERANCE:.0%}, with {values} values",
                           within == HOT_LOOPS and values <= MOST_VALUES)


def show_warnings(applications: list[builds.Application], count: int, seed: int) -> None:
    """Prints warnings drawn at random, each with its source, to be read."""
    found = sorted({match.groups() for application in applications
                    for log in (application.folder / "modelled").glob("*.log")
                    for match in WARNING.finditer(log.read_text(errors="replace"))})
    print(f"{len(found)} warnings")
    for file, line, text in random.Random(seed).sample(found, min(count, len(found))):
        lines = pathlib.Path(file).read_text(errors="replace").splitlines()
        print(f"\n{pathlib.Path(file).name}:{line}: {text}", *lines[int(line) - 2:int(line) + 7],
              sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="the default is all: nec2c lammps xfoil")
    add("--machine", metavar="FILE", help="predict for this machine instead of calibrating")
    add("--built", action="store_true", help="keep the programs of the last run")
    add("--reuse", action="store_true", help="keep its profiles too")
    add("--warnings", type=int, metavar="N", help="only print N warnings, drawn at random")
    add("--seed", type=int, default=1)
    options = parser.parse_args()
    chosen = [each for each in builds.APPLICATIONS
              if each.name in options.names or not options.names]
    machine = options.machine or product.BUILD / "applications/host.yaml"
    if not (options.built or options.reuse):
        if not options.machine:
            machine.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run([product.BUILD / "perfmodel", "calibrate", "-o", machine], check=True)
        for application in chosen:
            builds.build(application, machine)
    if options.warnings is not None:
        show_warnings(chosen, options.warnings, options.seed)
        return 0
    met = True
    for application in chosen:
        met &= check_coverage(application.name, application.folder / "modelled/program")
        met &= check_times(application, machine, options.reuse)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
