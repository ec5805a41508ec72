"""Generates small nests in C and Fortran, and checks that nothing called legal changes a result.

Each nest is run on edge inputs in the source's order, in every order that the dependence tests
allow, and as CUDA on the emulator.  A seed always gives the same nest, flags, plan and inputs.
"""

import argparse
import collections
import concurrent.futures
import functools
import os
import pathlib
import sys

import batch
from product import BUILD
from trial import Outcome

MOST_IN_A_BATCH = 200
KINDS = ("parallel", "interchange", "block", "fuse", "cuda")


def report(outcomes: list[Outcome]) -> int:
    """Prints the figures, and returns the number of nests that failed."""
    def share(count: int, what: str) -> None:
        print(f"{count:8} {100 * count / len(outcomes):5.1f}%  {what}")

    print(f"{len(outcomes):8} nests")
    for what, count in sum((one.counts for one in outcomes), collections.Counter[str]()).items():
        print(f"{count:8} {what}")
    print("Accepted, and compared on some input:")
    for kind in KINDS:
        share(sum(kind in one.accepted for one in outcomes), kind)
    share(sum(bool(one.accepted) for one in outcomes), "any of these")
    print("Remarks:")
    for remark, count in collections.Counter(
            remark for one in outcomes for remark in one.remarks).most_common():
        share(count, remark)
    print("Changed results:")
    for kind, count in collections.Counter(
            failure.kind for one in outcomes for failure in one.failures).most_common():
        share(count, kind)
    failed = sum(bool(one.failures) for one in outcomes)
    share(failed, "in all")
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20000, help="of nests")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--keep", type=pathlib.Path, default=BUILD / "legality",
                        help="the folder for the nests that fail")
    parser.add_argument("--least-accepted", type=float, default=0, metavar="PERCENT",
                        help="fail if a smaller share of the nests gets CUDA that runs")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    size = min(MOST_IN_A_BATCH, -(-len(seeds) // options.jobs))
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        batches = pool.map(functools.partial(batch.run, keep=options.keep),
                           [seeds[start:start + size] for start in range(0, len(seeds), size)])
        outcomes = [outcome for one in batches for outcome in one]
    if report(outcomes):
        print(f"The nests that fail are in {options.keep}.")
        return 1
    accepted = 100 * sum("cuda" in one.accepted for one in outcomes) / len(outcomes)
    return 1 if accepted < options.least_accepted else 0


if __name__ == "__main__":
    sys.exit(main())
