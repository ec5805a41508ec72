"""Generates small nests in C and Fortran, and checks that nothing called legal changes a result.

Each nest is run on edge inputs in the source's order, in every order that the dependence tests
allow, and as CUDA on the emulator.  A seed always gives the same nest, flags, plan and inputs.
"""

import argparse
import collections
import concurrent.futures
import functools
import itertools
import os
import pathlib
import sys

import batch
import grammar
from product import BUILD
from trial import Count, Outcome

MOST_IN_A_BATCH = 200
MOST_DRAWS = 2000  # of seeds, for a nest with the features that are asked for
KINDS = ("parallel", "interchange", "block", "fuse", "distribute", "cuda")


def report(outcomes: list[Outcome]) -> int:
    """Prints the figures, and returns the number of nests that failed."""
    def share(count: int, what: str) -> None:
        print(f"{count:8} {100 * count / len(outcomes):5.1f}%  {what}")

    print(f"{len(outcomes):8} nests")
    for what in Count:
        print(f"{sum(one.counts[what] for one in outcomes):8} {what.value}")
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
    parser.add_argument("--feature", action="append", default=[], metavar="NAME",
                        help="skip the seeds without it; a nest's file lists its features")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--keep", type=pathlib.Path, default=BUILD / "legality",
                        help="the folder for the nests that fail")
    parser.add_argument("--least-accepted", type=float, default=0, metavar="PERCENT",
                        help="fail if a smaller share of the nests gets CUDA that runs")
    options = parser.parse_args()
    wanted = set(options.feature)
    seeds = list(itertools.islice(
        (seed for seed in range(options.first, options.first + MOST_DRAWS * options.count)
         if not wanted or wanted <= grammar.generate(seed).features), options.count))
    if not seeds:
        parser.error("there is no such nest")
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
