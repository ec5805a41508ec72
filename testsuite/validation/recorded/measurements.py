"""Takes the measurements and keeps them, or why they failed, in a JSON file for each kind."""

import dataclasses
import hashlib
import json
import pathlib
import subprocess
import sys
from typing import Any, Callable

import product
from programs import manifest, predictions, runs
from recorded.subjects import Subject

FAULTS = (RuntimeError, OSError, ValueError, LookupError, TypeError, ArithmeticError,
          subprocess.SubprocessError)
SLOWDOWN_ROUNDS = 3


def describe(fault: Exception) -> str:
    text = str(fault) if isinstance(fault, (RuntimeError, OSError, ValueError)) else repr(fault)
    return text.strip().split("\n")[0]


def digest(binary: pathlib.Path) -> str:
    return hashlib.sha256(binary.read_bytes()).hexdigest()


def path(subject: Subject, kind: str) -> pathlib.Path:
    return subject.program.folder / f"{kind}.json"


def sizes(subject: Subject, kind: str) -> list[str]:
    """Returns those that KIND is measured at."""
    return {"record": [*subject.small],
            "gcov": sorted({subject.small[-1], subject.large})}.get(kind, [subject.large])


def take(kind: str, subjects: list[Subject], measure: Callable[[Subject], Any],
         rounds: int = 1) -> None:
    """The programs take turns, as other work on the host would spoil all runs of one."""
    taken: dict[str, list[Any]] = {subject.name: [] for subject in subjects}
    for subject in subjects:
        subject.program.folder.mkdir(parents=True, exist_ok=True)
    for _ in range(rounds):
        for subject in [each for each in subjects if each.name in taken]:
            print(f"{kind}: {subject.name}", file=sys.stderr, flush=True)
            path(subject, kind).unlink(missing_ok=True)
            kept: dict[str, Any] = {"sizes": sizes(subject, kind), "rounds": taken[subject.name]}
            try:
                taken[subject.name].append(measure(subject))
            except FAULTS as fault:
                kept["failure"] = describe(fault)
                del taken[subject.name]
                print(f"  {kept['failure']}", file=sys.stderr, flush=True)
            path(subject, kind).write_text(json.dumps(kept))


def failed(subject: Subject, kind: str) -> bool:
    return "failure" in json.loads(path(subject, kind).read_text())


def load(subject: Subject, kind: str) -> list[Any]:
    """Returns what each round gave."""
    if not path(subject, kind).exists():
        raise RuntimeError(f"needs --measure {kind}")
    kept = json.loads(path(subject, kind).read_text())
    if kept["sizes"] != sizes(subject, kind):
        raise RuntimeError(f"needs --measure {kind}, as the sizes have changed")
    if "failure" in kept:
        raise RuntimeError(f"{kind} failed: {kept['failure']}")
    return list(kept["rounds"])


def recording(subject: Subject) -> pathlib.Path:
    if not subject.recording or not subject.recording.exists():
        raise RuntimeError("there is no recording build")
    return subject.recording


def count(subject: Subject) -> None:
    """It has as many threads as the recorded runs, since counts may depend on them."""
    if not subject.program.counting:
        raise RuntimeError("there is no counting build")
    for size in sizes(subject, "gcov"):
        runs.count(subject.at(size), subject.program.cores)


def record(subject: Subject, tool: product.Word) -> list[float]:
    """Returns the seconds of each run."""
    subject.recorded.unlink(missing_ok=True)
    return [runs.run(program, recording(subject), program.cores, tool, "record", "-o",
                     subject.recorded, *(["--at", program.values] if program.values else []), "--")
            for program in map(subject.at, subject.small)]


def time(subject: Subject) -> float:
    return runs.run(subject.at(subject.large), subject.program.binary, subject.program.cores)


def profile_path(subject: Subject) -> pathlib.Path:
    return subject.at(subject.large).folder / "perf.data"


def profile(subject: Subject) -> str:
    """Returns what tells the build that the profile belongs to."""
    runs.profile(subject.at(subject.large))
    return digest(subject.program.binary)


def sampled_loops(prediction: predictions.Prediction) -> dict[str, float]:
    """Returns the seconds of each loop with the routines that it calls, and under "" of all."""
    seconds = {"": prediction["measured"]["seconds"]}
    for loop in prediction["loops"]:
        run = loop["measured"]
        seconds[loop_key(loop)] = (seconds.get(loop_key(loop), 0)
                                   + (run["share"] + run["library_share"]) * seconds[""])
    for piece in prediction["measured"]["rest"]:
        if piece["loop"]:
            seconds[f"{piece['loop']} in {piece['name']}"] = piece["seconds"]
    return seconds


def loop_key(loop: predictions.Prediction) -> str:
    return f"{pathlib.Path(loop['file']).name}:{loop['line']} in {loop['function']}"


def loops(subject: Subject, tool: product.Word) -> dict[str, Any]:
    program = subject.at(subject.large)
    program = dataclasses.replace(program, folder=program.folder / "loops")
    before = product.host_clock()
    runs.profile(program)
    return {"hertz": (before + product.host_clock()) / 2,
            "seconds": sampled_loops(predictions.predict(
                program, program.cores, "--sizes", subject.recorded, "--perf",
                program.folder / "perf.data", tool=tool))}


def usage(program: manifest.Program, binary: pathlib.Path) -> dict[str, float]:
    """GNU time gives the peak memory: a child of this process would start with ours."""
    peak = program.folder / "peak"
    seconds = runs.run(program, binary, program.cores, "time", "-f", "%M", "-o", peak)
    return {"seconds": seconds, "bytes": 1024 * int(peak.read_text().split()[-1])}


def slowdown(subject: Subject) -> dict[str, dict[str, float]]:
    program = subject.at(subject.large)
    return {"recording": usage(program, recording(subject)),
            "ordinary": usage(program, program.binary)}
