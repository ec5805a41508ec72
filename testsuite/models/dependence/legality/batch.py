"""Takes many programs through the plugin and the tool at once, and builds one library of them."""

import ctypes
import os
import pathlib
import pickle
import random
import re
import resource
import signal
import subprocess
import tempfile
import traceback
from typing import BinaryIO

import emitted
import grammar
from listing import Listing
from orders import Verdict
from product import BUILD, GCC, compile_object
from trial import Count, Failure, Outcome, Subject, try_program

SEEDS_A_LEVEL = 25  # so many seeds in a row share a level of optimisation
# CUDA that needs more has miscounted the iterations.  Each may launch a large block with barriers.
SECONDS_A_CALL, SECONDS_AN_ITERATION = 2, 0.1
MOST_BYTES = 1 << 30
END_OF_SUPPORT = "#endif // PERFMODEL_SUPPORT\n"
HELPERS = """
extern "C" int same_number(int number) { return number; }
extern "C" int same_number_(int *number) { return *number; }
extern "C" double *same_place(double *place) { return place; }
"""

Failures = dict[int, list[Failure]]  # by seed


def _flags(seed: int, fortran: bool) -> list[str]:
    return [f"-O{seed // SEEDS_A_LEVEL % 4}", "-fopenmp", "-foffload=disable", "-fPIC",
            "-ffp-contract=off", *["-ffree-line-length-none"] * fortran]


def _plan(seed: int) -> list[str]:
    """Returns options for `perfmodel gpu`; small blocks give a small input several of them."""
    return random.Random(seed).choice(("", "--plain", "--block 4", "--block 2x2", "--block 4x2",
                                       "--block 3x2x2", "--block 4x2 --cells 2x3",
                                       "--block 8x8 --depth 2", "--block 16 --depth 3")).split()


def _add_verdicts(binary: pathlib.Path, subjects: list[Subject]) -> None:
    done = subprocess.run([BUILD / "tests/verdicts", binary], capture_output=True, text=True,
                          check=True)
    named = {subject.program.name: subject for subject in subjects}
    for line in sorted(set(done.stdout.splitlines())):
        (symbol,), (kind,), first, second, stated, derived, *details = (
            [item.lstrip("*") for item in field.split(";") if item] for field in line.split("\t"))
        derived = [name.removesuffix("[0]") for name in derived]
        subject = named[re.split(r"[_.]", symbol)[0]]
        outer, inner = subject.loop_at(*map(int, first)), subject.loop_at(*map(int, second))
        if outer and inner:
            subject.verdicts.append(
                Verdict(kind, outer, inner, stated, derived, details, 1 + int(first[1])))
        else:
            subject.misplaced = True


def _emit(subject: Subject, binary: pathlib.Path, folder: pathlib.Path) -> list[Failure]:
    for options in dict.fromkeys((tuple(_plan(subject.program.seed)), ())):
        made = emitted.emit(binary, subject.program.name, list(options), folder)
        subject.options, subject.cuda = ["--quick", *options], made.text
        if made.status != emitted.REFUSED_PLAN:
            break
    if made.status in (0, 1) or "has no loop in a function" in made.error:  # GCC has removed it
        return []
    return [Failure("tool", f"status {made.status}", made.error)]


def _analyse(seeds: list[int], folder: pathlib.Path, failures: Failures) -> list[Subject]:
    files: dict[str, tuple[Listing, list[Subject]]] = {}
    for program in map(grammar.generate, seeds):
        flags = _flags(program.seed, program.fortran)
        name = f"nests{flags[0]}.{'f90' if program.fortran else 'c'}"
        listing, subjects = files.setdefault(name, (Listing(), []))
        listing.add(program)
        subjects.append(Subject(program, flags, listing.places))
    for name, (listing, subjects) in files.items():
        binary = folder / f"{name}.o"
        (folder / name).write_text(listing.text)
        compile_object(folder / name, binary, subjects[0].flags)
        _add_verdicts(binary, subjects)
        for subject in subjects:
            failures[subject.program.seed] = _emit(subject, binary, folder)
    return [subject for _, subjects in files.values() for subject in subjects]


def _build(subjects: list[Subject], folder: pathlib.Path, failures: Failures) -> pathlib.Path:
    """Returns the library, without the CUDA that does not compile."""
    while True:
        parts = {one.program.seed: one.cuda.split(END_OF_SUPPORT) for one in subjects if one.cuda}
        support = next((shared + END_OF_SUPPORT for shared, _ in parts.values()), "")
        (folder / "all.cu").write_text(support + HELPERS + "".join(
            f'#line 1 "seed{seed}"\n{own}' for seed, (_, own) in parts.items()))
        done = subprocess.run(
            [GCC, "-w", "-shared", "-fPIC", "-ffp-contract=off", "-pipe", "-Wl,-Bsymbolic",
             "-foffload=disable", *sorted(folder.glob("*.o")), "-x", "c++", "all.cu",
             "-o", "nests.so", "-lstdc++", "-lgomp", "-lm"],
            cwd=folder, capture_output=True, text=True, check=False)
        if not done.returncode:
            return folder / "nests.so"
        errors = dict(re.findall(r"^seed(\d+):[\d:]+ +(error: .*|required from here)", done.stderr,
                                 re.M)[::-1])
        if not errors:
            raise RuntimeError(done.stderr)
        for subject in subjects:
            if error := errors.get(str(subject.program.seed)):
                failures[subject.program.seed].append(Failure("cuda-compile", error))
                subject.cuda = ""


def _try_each(library: pathlib.Path, subjects: list[Subject], pipe: BinaryIO) -> None:
    os.environ.update(OMP_NUM_THREADS="1", OMP_NUM_TEAMS="1")
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    loaded = ctypes.CDLL(str(library))

    def foretell(failure: Failure, iterations: int) -> None:
        pickle.dump(failure, pipe)
        signal.setitimer(signal.ITIMER_PROF, SECONDS_A_CALL + SECONDS_AN_ITERATION * iterations)

    for subject in subjects:
        try:
            outcome = try_program(loaded, subject, foretell)
        except Exception:
            outcome = Outcome([Failure("harness", "an exception", traceback.format_exc())])
        pickle.dump(outcome, pipe)
        if any(failure.kind == "cuda-array" for failure in outcome.failures):
            break  # it may have written anywhere


def _try_apart(library: pathlib.Path, subjects: list[Subject]) -> list[Outcome]:
    """Tries SUBJECTS in a child process, up to and with the first that ends it."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            _try_each(library, subjects, os.fdopen(writing, "wb", buffering=0))
        finally:
            os._exit(0)
    os.close(writing)
    messages = []
    with os.fdopen(reading, "rb") as results:
        while results.peek(1):
            messages.append(pickle.load(results))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if not messages:
        raise RuntimeError(f"cannot load {library}")
    if isinstance(messages[-1], Failure):
        messages[-1].text += f": {signal.Signals(-status).name if status < 0 else 'it exits'}"
        messages.append(Outcome([messages[-1]]))
    return [message for message in messages if isinstance(message, Outcome)]


def _case_file(subject: Subject, failures: list[Failure]) -> str:
    program, listing = subject.program, Listing()
    listing.add(program)
    lines = [f"Seed {program.seed}, compiled with {' '.join(subject.flags)}."]
    for failure in failures:
        lines.append(f"{failure.kind}: {failure.text}")
        lines += [f"  {line}" for line in failure.input.splitlines()]
    lines.append(f"Features: {' '.join(sorted(program.features))}")
    return "".join(f"{'!' if program.fortran else '//'} {line}\n" for line in lines) + listing.text


def run(seeds: list[int], keep: pathlib.Path) -> list[Outcome]:
    """Returns the outcome of each seed, and writes a file into KEEP for each that fails."""
    failures: Failures = {}
    with tempfile.TemporaryDirectory() as name:
        subjects = _analyse(seeds, pathlib.Path(name), failures)
        library = _build(subjects, pathlib.Path(name), failures)
        outcomes: list[Outcome] = []
        while len(outcomes) < len(subjects):
            outcomes += _try_apart(library, subjects[len(outcomes):])
    for subject, outcome in zip(subjects, outcomes):
        program = subject.program
        outcome.failures += failures[program.seed]
        outcome.counts[Count.FORTRAN] = program.fortran
        if outcome.failures:
            stem = f"{outcome.failures[0].kind}-{program.seed}"
            keep.mkdir(parents=True, exist_ok=True)
            (keep / f"{stem}.{'f90' if program.fortran else 'c'}").write_text(
                _case_file(subject, outcome.failures))
    return outcomes
