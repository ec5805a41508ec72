#!/usr/bin/env python3
"""Checks predicted cycles against those measured on this host, for the loops in timed/kernels.

Calibrates, compiles, measures and scores.  The calibration, the measurements, a table of the cases
and a plot are left in the folder timed/ of the build.  A run of all the loops ends with the pairs
of advice.py.
"""

import argparse
import os
import pathlib
import re
import subprocess
import sys

import advice
import product
import timed.build
import timed.cases
import timed.kernels
import timed.mca
import timed.plot
import timed.report
import timed.runs
import timed.scores

QUICK_EFFORT = 1 / 3
HUGE_PAGES = pathlib.Path("/sys/kernel/mm/transparent_hugepage/enabled")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pattern", nargs="?", default="",
        help="only the kernels whose FAMILY/NAME has a match of this regular expression; "
        "the other measurements and the calibration are kept")
    add("--machine", metavar="FILE", help="predict for this machine instead of calibrating")
    add("--reuse", action="store_true", help="score the stored measurements and calibration")
    add("--tuning-only", action="store_true", help="neither measure nor show the loops set aside")
    add("--no-huge-pages", action="store_true", help="leave out the second part, on huge pages")
    add("--worst", type=int, metavar="N", help="list only the N worst cases")
    add("--quick", action="store_true", help="calibrate quickly, and make a third of the passes")
    add("--effort", type=float, metavar="SHARE", help="make this share of the passes")
    return parser.parse_args()


def find_machine(options: argparse.Namespace, huge: bool) -> product.Word:
    """Calibration measures the pages that malloc gives."""
    if options.machine and not huge:
        subprocess.run([product.BUILD / "perfmodel", "machine", "show", options.machine],
                       stdout=subprocess.DEVNULL, check=True)
        return str(options.machine)
    path = timed.build.FOLDER / ("huge.yaml" if huge else "host.yaml")
    if not path.exists() or not (options.reuse or options.pattern):
        effort = ["--quick"] * (options.quick or huge)
        subprocess.run([product.TOOL, "calibrate", *effort, "-o", path],
                       env={**os.environ, "GLIBC_TUNABLES": f"glibc.malloc.hugetlb={huge:d}"},
                       check=True)
    return path


def measure(cases: list[timed.cases.Case], sizes: dict[str, int], effort: float,
            machine: product.Word) -> timed.runs.Measurements:
    measurements = timed.runs.measure(cases, sizes, effort, machine)
    for key, peer in timed.mca.ask([case for case in cases if case.level == "L1"]).items():
        measurements[key].peer = peer
    return measurements


def score(options: argparse.Namespace, cases: list[timed.cases.Case], sizes: dict[str, int],
          machine: product.Word) -> list[timed.scores.Score]:
    measurements = timed.runs.load()
    if not options.reuse:
        measurements |= measure(cases, sizes, options.effort or
                                (QUICK_EFFORT if options.quick else 1), machine)
        timed.runs.save(measurements)
    absent = {case.kernel for case in cases if not timed.runs.is_measured(case, measurements)}
    if not (cases := [case for case in cases if case.kernel not in absent]):
        raise ValueError("there are no measurements to reuse")
    return timed.scores.score(cases, measurements, machine)


def validate(options: argparse.Namespace) -> bool:
    kernels = [kernel for kernel in timed.kernels.read_families()
               if re.search(options.pattern, f"{kernel.family}/{kernel.name}")
               and not (options.tuning_only and kernel.set_aside)]
    if not kernels:
        raise ValueError("no kernel matches")
    caches = timed.cases.host_caches()
    sizes = timed.cases.level_sizes(caches or timed.cases.FALLBACK_CACHES)
    print(f"{len(kernels)} loops, with data of",
          ", ".join(f"{size // timed.cases.KIB} KiB for {level}" for level, size in sizes.items())
          + ("" if caches else " (guessed: the system does not list its caches)"), flush=True)
    timed.build.compile_kernels(everything=not options.reuse and not options.pattern)
    timed.build.link_libraries()
    machine = find_machine(options, False)
    scores = score(options, timed.cases.plan(kernels, sizes, "heap"), sizes, machine)
    met = timed.report.report(scores, options.worst)
    if absent := set(kernels) - {each.case.kernel for each in scores}:
        met = product.verdict("measurements", f"none for {len(absent)} of the loops", False)
    offered = HUGE_PAGES.exists() and "[never]" not in HUGE_PAGES.read_text()
    if offered and not options.no_huge_pages:
        huge = score(options, timed.cases.plan(kernels, sizes, "huge"), sizes,
                     find_machine(options, True))
        timed.report.report_huge(huge)
        (timed.build.FOLDER / "huge.txt").write_text(timed.report.case_table(huge) + "\n")
    (timed.build.FOLDER / "cases.txt").write_text(timed.report.case_table(scores) + "\n")
    (timed.build.FOLDER / "plot.svg").write_text(timed.plot.draw(scores))
    print(f"The cases and their plot are cases.txt and plot.svg in {timed.build.FOLDER}")
    if not options.pattern and not options.reuse:
        met &= advice.validate(machine)
    return met


def main() -> int:
    try:
        return 0 if validate(read_options()) else 1
    except (ValueError, RuntimeError, re.error, subprocess.CalledProcessError) as fault:
        print(f"timing.py: {fault}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
