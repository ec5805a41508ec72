#!/usr/bin/env python3
"""Checks the advice for real programs against their times before and after it was applied.

The programs are already built, with the plugin.  MANIFEST has a section for each change, with
the keys of make validate-programs, where `binary` is the program before, and these:

  after              the program with the change
  advice             the id of the first advice, or for a whole program those of the first pieces
  text               a regular expression for what that advice says, such as its flags
  loop               FILE:LINE of the loop that was advised; without it the whole run is timed
  loops              all loops whose own time counts, if the change reaches beyond that one
  after_loops        their places afterwards, if those differ
  after_environment  NAME=VALUE, if that is the change
  sizes              a sizes file
  output             a regular expression for the lines that must agree, to rounding
  call_chains        yes, if the loops' time in library routines is to count

Before and after run in turn, and the best time of each counts.  A loop's is that of the timer
samples in it.  Advice that needs more hardware is passed over.  If the advice is no longer the one
that was applied, the check fails and names the new one.
"""

import argparse
import configparser
import dataclasses
import functools
import json
import pathlib
import re
import subprocess
import sys
from typing import Any

import product
import timed.outputs
from programs import changes

MORE_HARDWARE = ("core-count", "offload")
PIECES = 3
LOOP_TOLERANCE, SHARE_WITHIN, MOST_FACTOR = 0.25, 0.7, 2
PROGRAM_TOLERANCE = 0.15

Advice = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Result:
    change: changes.Change
    advice: list[Advice]  # what is given now
    promised: float
    range: list[float]
    measured: float
    output: str

    @property
    def error(self) -> float:
        return self.measured / self.promised - 1

    @property
    def current(self) -> bool:
        return (tuple(each["id"] for each in self.advice) == self.change.advice
                and bool(self.change.text.search("\n".join(each["text"] for each in self.advice))))


@functools.cache
def ask(*words: product.Word) -> dict[str, Any]:
    return dict(json.loads(subprocess.run([product.TOOL, *words, "--format", "json"], check=True,
                                          stdout=subprocess.PIPE).stdout))


def usable(advice: list[Advice]) -> list[Advice]:
    return [each for each in advice
            if each["id"] not in MORE_HARDWARE and each.get("instead_of") is None]


def judge(change: changes.Change, machine: str) -> Result:
    program = change.before.program
    words = [program.binary, "--machine", machine, "--cores", str(program.cores), *change.sizes]
    if change.loop:
        # The listing has the copy with the most time first.
        copies = [loop for loop in ask("show", *words)["loops"]
                  if changes.place(loop) == change.loop]
        if not copies:
            raise ValueError(f"[{change.name}] {program.binary} has no loop at {change.loop}")
        first = usable([each for loop in copies for each in loop["advice"] or []])[:1]
        figure, ends = "speedup", "range"
    else:
        whole = ask("program", *words)
        first = usable(whole["advice"] + whole["followups"])[:PIECES]
        figure, ends = "together", "together_range"
    last = first[-1] if first else {figure: 1, ends: [1, 1]}
    return Result(change, first, last[figure], last[ends], *changes.measured(change))


def print_table(results: list[Result]) -> None:
    width = max(len(each.change.name) for each in results)
    print(f"{'':{width}} promised           range measured  error  output     advice")
    for each in results:
        ends = " to ".join(f"{end:.2f}" for end in each.range)
        print(f"{each.change.name:{width}} {each.promised:8.2f} {ends:>15} {each.measured:8.2f} "
              f"{each.error:+6.0%}  {each.output:10} {' '.join(each.change.advice)}")
        if not each.current:
            for now in [f"{piece['id']}: {piece['text']}" for piece in each.advice] or ["none"]:
                print(f"  NOW {now}")


def verdict(name: str, passed: list[bool], share: float = 1) -> bool:
    return not passed or product.verdict(name, f"{sum(passed)} of {len(passed)}",
                                         sum(passed) >= share * len(passed))


def print_verdicts(results: list[Result]) -> bool:
    current = [each for each in results if each.current]
    loops = [each for each in current if each.change.loop]
    programs = [each for each in current if not each.change.loop]
    inside = sum(each.range[0] <= each.measured <= each.range[1] for each in current)
    print(f"       inside their range: {inside} of {len(current)}")
    return all([
        verdict("the advice is the one that was applied", [each.current for each in results]),
        verdict("equal output", [each.output != timed.outputs.DIFFERENT for each in results]),
        verdict("loops not slower", [each.measured >= 1 for each in loops]),
        verdict(f"loops within {LOOP_TOLERANCE:.0%} of the promise",
                [abs(each.error) <= LOOP_TOLERANCE for each in loops], SHARE_WITHIN),
        verdict(f"loops within a factor of {MOST_FACTOR}",
                [1 / MOST_FACTOR <= 1 + each.error <= MOST_FACTOR for each in loops]),
        verdict(f"programs within {PROGRAM_TOLERANCE:.0%} of the promise",
                [abs(each.error) <= PROGRAM_TOLERANCE for each in programs])])


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("manifest", type=pathlib.Path, metavar="MANIFEST")
    add("pattern", nargs="?", default="",
        help="only the changes whose name has a match of this regular expression")
    add("--machine", metavar="FILE", default="host", help="predict for this machine")
    add("--folder", type=pathlib.Path, default=product.BUILD / "applied",
        help="where the programs run, and their times are kept")
    add("--rounds", type=int, default=7, help="the runs of each program")
    add("--keep", action="store_true",
        help="add to the times of earlier runs; with --rounds 0, only predict again")
    add("--times-only", action="store_true", help="neither predict nor judge")
    return parser.parse_intermixed_args()


def validate(options: argparse.Namespace) -> bool:
    chosen = [each for each in changes.read(options.manifest, options.folder.resolve())
              if re.search(options.pattern, each.name)]
    if not chosen:
        raise ValueError(f"{options.manifest} has no such change")
    if not options.keep:
        for change in chosen:
            changes.forget(change)
    changes.time_in_turn(chosen, options.rounds)
    if options.times_only:
        return True
    results = [judge(change, options.machine) for change in chosen]
    print_table(results)
    return print_verdicts(results)


def main() -> int:
    try:
        return 0 if validate(read_options()) else 1
    except (ValueError, RuntimeError, OSError, re.error, configparser.Error,
            subprocess.CalledProcessError) as fault:
        print(f"applied_advice.py: {fault}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
