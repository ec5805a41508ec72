#!/usr/bin/env python3
"""Compiles code that Debian ships with and without the plugin, and compares the objects.

Also reports how much of it is modelled, how often it draws warnings, and the size of the notes.
With --record, makes counting builds of it instead, and runs those that are programs.
"""

import argparse
import collections
import concurrent.futures
import dataclasses
import os
import pathlib
import re
import struct
import subprocess
import sys
import tempfile
from typing import Optional

import objects
import product
import sources

FLAG_SETS = (["-O2", "-g"], ["-O3", "-march=native", "-ffast-math"])
# The files take turns at these.
COUNTING_FLAGS = ("-O0", "-Og -g", "-O2", "-O3 -march=native", "-Os", "-O2 -flto", "-O1 -fPIC",
                  "-O3 -g -fcompare-debug", "-O2 -fexceptions -fnon-call-exceptions",
                  "-O2 -fsanitize=address", "-O2 -fprofile-generate", "-O3 -fno-strict-aliasing",
                  "-O3 -flto -fPIC -g")
RUN_SECONDS = 5
FUNCTION_NOTE = 0x706d0003


@dataclasses.dataclass
class Outcome:
    compiles: bool = False  # without the plugin
    fault: Optional[str] = None
    loops: list[product.Loop] = dataclasses.field(default_factory=list)
    warnings: int = 0
    note_bytes: int = 0
    summary_bytes: int = 0


def function_note_bytes(path: pathlib.Path, loops: list[product.Loop]) -> int:
    """Returns the size of the notes of the functions, less the names of files and functions."""
    names = {str(name).encode() for loop in loops
             for name in (loop["file"], loop["function"], *loop["inlined_into"])}
    total = 0
    for notes in objects.note_sections(path):
        while notes:
            _, size, kind = struct.unpack_from("<III", notes)
            length = 24 + (size + 3) // 4 * 4
            if kind == FUNCTION_NOTE:
                total += length - sum(len(name) for name in names if name in notes[:length])
            notes = notes[length:]
    return total


def skeleton_fault(path: pathlib.Path) -> Optional[str]:
    """Returns what is wrong, unless each function in the object has a skeleton that can be read."""
    shown = subprocess.run([product.BUILD / "perfmodel", "facts", "--skeleton", path],
                           capture_output=True, text=True, errors="replace", check=False)
    if shown.returncode not in (0, 1):
        return shown.stderr.strip()
    heads = "\n".join(re.findall(r"^function .*", shown.stdout, re.M))
    if skipped := re.search(r'^function (\S+).* skipped "(?!it )(.*)"', heads, re.M):
        return f"{skipped[1]} has no skeleton: {skipped[2]}"
    known = set(re.findall(r'(?:^function| alias) "(.*?)"', heads, re.M))
    symbols = subprocess.run(["nm", "--format=sysv", "--defined-only", path], capture_output=True,
                             text=True, errors="replace", check=True).stdout
    # Private aliases are not listed, since no call goes by them.
    places = collections.defaultdict(set)
    for name, address, section in re.findall(r"^(\S+?) *\|(\w+)\|.*\| +FUNC\|.*\|(.*)$", symbols,
                                             re.M):
        if not name.endswith(".cold"):
            places[address, section].add(name)
    missing = [min(names) for names in places.values() if not names & known]
    return f"{missing[0]} has no note" if missing else None


def examine(source: sources.Source, flags: list[str], summary: bool,
            gpu: Optional[str]) -> Outcome:
    plugin = [product.PLUGIN, *([product.argument("gpu", gpu)] if gpu else [])]
    with tempfile.TemporaryDirectory() as name:
        def build(output: str, *extra: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run(
                [product.GCC, *extra, *flags, *source.flags, "-gno-record-gcc-switches",
                 "-frandom-seed=1", "-c", source.path, "-o", output],
                cwd=name, capture_output=True, text=True, errors="replace", check=False)

        folder = pathlib.Path(name)
        if build("plain.o").returncode:
            return Outcome()
        first = build("first.o", *plugin)
        if first.returncode or "perfmodel: internal" in first.stderr:
            return Outcome(True, "the plugin failed")
        if objects.code_of(folder / "first.o") != objects.code_of(folder / "plain.o"):
            return Outcome(True, "the code differs")
        if fault := skeleton_fault(folder / "first.o"):
            return Outcome(True, fault)
        build("second.o", *plugin)
        if (folder / "first.o").read_bytes() != (folder / "second.o").read_bytes():
            return Outcome(True, "two runs differ")
        try:
            loops = product.show(folder / "first.o")
            if loops != product.show(folder / "first.o", "--traffic", "refined"):
                return Outcome(True, "the tool recomputes other figures")
        except RuntimeError as error:
            return Outcome(True, f"the tool failed: {error}")
        if summary:
            build("summary.o", product.PLUGIN, product.argument("note", "summary"))
        return Outcome(True, None, loops, first.stderr.count(": loop is memory-bound"),
                       function_note_bytes(folder / "first.o", loops),
                       function_note_bytes(folder / "summary.o", loops) if summary else 0)


def examine_counting(source: sources.Source, flags: list[str]) -> Outcome:
    """GCC's tests check themselves, so the build without the plugin is made only where needed."""
    language = {".c": "gcc", ".C": "g++", ".cc": "g++", ".cpp": "g++"}
    driver = re.sub(r"gcc(?=[^/]*$)", language.get(source.path.suffix, "gfortran"), product.GCC)
    with tempfile.TemporaryDirectory() as folder:
        def run(*words: object) -> subprocess.CompletedProcess[str]:
            return subprocess.run(list(map(str, words)), cwd=folder, stdin=subprocess.DEVNULL,
                                  capture_output=True, text=True, errors="replace", check=False)

        def attempt(*extra: str) -> tuple[int, str]:
            """Returns how many steps have gone well, and what the last one has said."""
            build = (driver, *extra, "-w", "-fchecking", *flags, *source.flags)
            recorder = (product.BUILD / "perfmodel", "record", "-o", "run.yaml", "--")
            steps = ((*build, "-c", source.path, "-o", "unit.o"), (*build, "unit.o", "-lm"),
                     (*(recorder if extra else ()), "timeout", RUN_SECONDS, "./a.out"))
            for done, words in enumerate(steps):
                step = run(*words)
                if step.returncode or "perfmodel: internal" in step.stderr:
                    return done, step.stderr
            return len(steps), step.stdout

        done, said = attempt(product.PLUGIN, "-fplugin-arg-perfmodel-record")
        if (done == 3 and not said) or (done == 1 and re.search(r"reference to .main'", said)):
            return Outcome(True)
        plain = attempt()
        if done < plain[0]:
            return Outcome(True, f"the counting build does not {('compile', 'link', 'run')[done]}")
        if done == 3 and said != plain[1] and plain == attempt():
            return Outcome(True, "the counting build prints something else")
        return Outcome(plain[0] > 0)


def check_counting(files: list[sources.Source]) -> bool:
    flags = [COUNTING_FLAGS[i % len(COUNTING_FLAGS)].split() for i in range(len(files))]
    compiled = faults = 0
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for file, own, outcome in zip(files, flags, pool.map(examine_counting, files, flags)):
            compiled += outcome.compiles
            if outcome.fault:
                faults += 1
                print("FAULT ", outcome.fault, *own, *file.flags, file.path, flush=True)
    return product.verdict("counting", f"{faults} faults in {compiled} files",
                           bool(compiled) and not faults)


def judge(suite: str, outcomes: list[Outcome], whole: bool) -> bool:
    """Checks the figures that are promised for a SUITE; those of a sample are only shown."""
    loops = [loop for outcome in outcomes for loop in outcome.loops]
    # The header that every TSVC file includes is the harness.
    inner = [loop for loop in loops if loop["innermost"] and not loop["file"].endswith("tsvc.h")]
    share = sum(loop["status"] == "modelled" for loop in inner) / max(len(inner), 1)
    modelled = max(sum(loop["status"] == "modelled" for loop in loops), 1)
    full = sum(outcome.note_bytes for outcome in outcomes) / modelled
    summary = sum(outcome.summary_bytes for outcome in outcomes) / modelled
    warned = sum(outcome.warnings for outcome in outcomes)
    written = max(len({(loop["file"], loop["line"], loop["column"]) for loop in loops}), 1)
    figures = [f"{sum(outcome.compiles for outcome in outcomes)} files",
               f"{share:.1%} of {len(inner)} innermost loops modelled",
               f"{warned / written:.1%} of loops warn", f"notes {full:.0f} B a loop"]
    met = True
    if summary:
        figures.append(f"summary {summary:.0f} B")
        met = share >= 0.95 and full <= 2048 and summary <= 200
    if suite.startswith("SQLite"):
        met = warned <= 0.02 * written
    return product.verdict(suite, ", ".join(figures), met or not whole)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take one file in this many")
    parser.add_argument("--gpu", help="also model offloading to this GPU")
    parser.add_argument("--record", action="store_true", help="check counting builds")
    parser.add_argument("suites", nargs="*", help="the default is all")
    options = parser.parse_args()
    if options.record:
        return int(not check_counting([file for suite, files in sources.suites().items()
                                       if suite in options.suites or not options.suites
                                       for file in files[options.every // 2::options.every]]))
    reasons: collections.Counter[str] = collections.Counter()
    compiled, faults, met = set(), 0, True
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [(suite, flags, {file: pool.submit(examine, file, flags, suite in ("BLAS", "TSVC"),
                                                  options.gpu)
                                for file in files[options.every // 2::options.every]})
                for suite, files in sources.suites().items() for flags in FLAG_SETS
                if suite in options.suites or not options.suites]
        for suite, flags, futures in jobs:
            outcomes = [future.result() for future in futures.values()]
            for file, outcome in zip(futures, outcomes):
                compiled.update([file] if outcome.compiles else [])
                reasons.update(f"{loop['status']}: {loop['reason']}".split(" calls ")[0]
                               for loop in outcome.loops if loop["status"] != "modelled")
                if outcome.fault:
                    faults += 1
                    print("FAULT ", outcome.fault, *flags, *file.flags, file.path, flush=True)
            met &= not outcomes or judge(f"{suite} {flags[0]}", outcomes,
                                         options.every == 1 and not options.gpu)
    for reason, count in reasons.most_common():
        print(f"{count:13} {reason}{' calls ...' if reason.endswith(' it') else ''}")
    met &= product.verdict("safety", f"{faults} faults in {len(compiled)} files",
                           bool(compiled) and not faults)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
