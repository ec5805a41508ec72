#!/usr/bin/env python3
"""Compares what two builds of perfmodel say, to the last digit.

Each build compiles the project's own loops and the corpus, and its tool answers questions about the
objects.  The other build's answers are kept in its folder, so that a second run takes half as long.
"""

import argparse
import concurrent.futures
import dataclasses
import difflib
import functools
import hashlib
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
from typing import Iterable, Iterator

import product
import sources

FLAG_SETS = (["-O2"], ["-O3", "-march=haswell", "-ffast-math", product.argument("gpu", "a100")],
             ["-O0"])
OWN = ("testsuite/kernels/*.c", "testsuite/plugin/gcc/*/*.[cf]*", "examples/stencils/*.c",
       "examples/advice/*/before.c", "testsuite/models/advice/pairs/*/before.c",
       "testsuite/models/gpu/stencil/forms/*.[cf]*", "testsuite/models/codegen/cuda/loops/*.[cf]*",
       "testsuite/models/dependence/legality/cases/*.[cf]*")
SHOW = "show x.o --format json --sort source"
ABOUT_ALL = ("show x.o", "sizes x.o", "show stripped.o --format json --sort source",
             f"{SHOW} --machine znver3 --cores 4 -D n=3000 -D N=200 --start cold",
             f"{SHOW} --machine sandybridge --traffic lc --ranks 2 --gpu v100")
ABOUT_ONE = ("explain x.o {}", "gpu x.o {} --gpu a100 --quick --emit /dev/stdout")
# A full search takes a hundred times as long as the other answers.
ABOUT_FIRST = "gpu x.o {} --gpu a100 --format json"

Answers = dict[str, str]


@dataclasses.dataclass(frozen=True)
class Case:
    source: sources.Source
    flags: list[str]
    loops: int  # that are asked about one by one


def run(folder: pathlib.Path, *words: product.Word) -> str:
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace",
                          check=False)
    try:
        output = json.dumps(json.loads(done.stdout, parse_int=float), indent=1)
    except ValueError:
        output = done.stdout
    return f"{output}\n{done.stderr}exit status {done.returncode}\n"


def compile_case(build: pathlib.Path, case: Case, folder: pathlib.Path) -> str:
    said = run(folder, product.GCC, f"-fplugin={build}/perfmodel.so", "-fopt-info-loop-note",
               "-fno-diagnostics-show-caret", *case.flags, *case.source.flags, "-c",
               case.source.path, "-o", "x.o")
    run(folder, "strip", "-g", "x.o", "-o", "stripped.o")
    return "".join(line for line in said.splitlines(True)
                   if ": note: " not in line or "perfmodel" in line)


def questions(case: Case, shown: str) -> list[str]:
    loops = json.JSONDecoder().raw_decode(shown)[0]["loops"] if shown.startswith("{") else []
    places = [f"{loop['file']}:{loop['line']:.0f}" for loop in loops if not loop["depth"]]
    places = places[::max(1, len(places) // case.loops)][:case.loops]
    return [*ABOUT_ALL, *(pattern.format(place) for place in places for pattern in ABOUT_ONE),
            *(ABOUT_FIRST.format(place) for place in places[:case.flags == FLAG_SETS[0]])]


def ask(build: pathlib.Path, asked: Iterable[str], folder: pathlib.Path) -> Answers:
    return {question: run(folder, build / "perfmodel", *question.split()) for question in asked}


@functools.cache
def identity(build: pathlib.Path) -> str:
    files = (build / "perfmodel", build / "perfmodel.so")
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def kept_answers(build: pathlib.Path, case: Case, pattern: str) -> tuple[pathlib.Path, Answers]:
    key = f"{identity(build)} {product.GCC} {case} {pattern}".encode()
    folder = build / "answers" / hashlib.sha256(key + case.source.path.read_bytes()).hexdigest()
    if not (folder / "answers.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        said = compile_case(build, case, folder)
        shown = ask(build, [SHOW], folder)
        asked = filter(re.compile(pattern).search, questions(case, shown[SHOW]))
        answers = {"gcc": said, **shown, **ask(build, asked, folder)}
        (folder / "answers.json").write_text(json.dumps(answers))
    return folder, json.loads((folder / "answers.json").read_text())


def compare(options: argparse.Namespace, case: Case) -> tuple[int, list[str]]:
    """Returns the loops of CASE, and the start of each answer's differences."""
    kept, theirs = kept_answers(options.other, case, options.questions)
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        if options.tool_only:
            shutil.copytree(kept, folder, dirs_exist_ok=True)
        said = theirs["gcc"] if options.tool_only else compile_case(product.BUILD, case, folder)
        ours = {"gcc": said, **ask(product.BUILD, list(theirs)[1:], folder)}
    differences = []
    for question, answer in ours.items():
        if theirs[question] != answer:
            lines = difflib.unified_diff(theirs[question].splitlines(), answer.splitlines(),
                                         lineterm="", n=1)
            differences.append("\n".join([f"{case.source.path} {case.flags[0]}: {question}",
                                          *list(lines)[2:2 + options.lines]]))
    return theirs[SHOW].count('"depth":'), differences


def suites(options: argparse.Namespace) -> Iterator[tuple[str, list[Case]]]:
    flags = ("-fopenmp", "-fopenacc", "-foffload=disable", "-I/usr/include/eigen3")
    own = [sources.Source(path, flags) for pattern in OWN
           for path in sorted(product.ROOT.glob(pattern)) if path.name[0] != "."]
    if not options.suites or "own" in options.suites:
        yield "own", [Case(source, flags, 6) for source in own[::options.every]
                      for flags in FLAG_SETS[:2]]
    for name, files in sources.suites().items() if options.suites != ["own"] else ():
        if not options.suites or name in options.suites:
            yield name, [Case(source, FLAG_SETS[number % len(FLAG_SETS)], 1)
                         for number, source in enumerate(files[::options.every])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=lambda name: pathlib.Path(name).resolve(),
                        help="the folder with the other perfmodel and perfmodel.so")
    parser.add_argument("suites", nargs="*", help="own, or those of the corpus; default: all")
    parser.add_argument("--every", type=int, default=1, metavar="N",
                        help="take one file in N")
    parser.add_argument("--tool-only", action="store_true",
                        help="compile nothing: ask this tool about the other build's objects")
    parser.add_argument("--questions", default="", metavar="PATTERN",
                        help="beyond show's JSON, ask only those whose command line matches")
    parser.add_argument("--lines", type=int, default=8, help="to show of each difference")
    options = parser.parse_args()
    same = True
    for name, cases in suites(options):
        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(functools.partial(compare, options), cases))
        differences = [text for _, texts in results for text in texts]
        print("".join(f"{text}\n" for text in differences), end="")
        same &= product.verdict(name, f"{len(differences)} answers differ, in {len(cases)} "
                                f"compilations with {sum(loops for loops, _ in results)} loops",
                                not differences)
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
