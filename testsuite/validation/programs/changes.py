"""Programs before and after a change that was advised, and their times."""

import configparser
import dataclasses
import json
import pathlib
import re
import shlex
import shutil

import product
import timed.outputs
from programs import manifest, runs

KEYS = (manifest.KEYS - {"counting"}) | {
    "after", "after_environment", "advice", "text", "loop", "loops", "after_loops", "sizes",
    "output", "call_chains"}


@dataclasses.dataclass(frozen=True)
class Side:
    """A program, and the FILE:LINE of the loops whose own time counts; none for the whole run."""
    program: manifest.Program
    loops: tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class Change:
    name: str
    before: Side
    after: Side
    advice: tuple[str, ...]  # the ids of what was applied
    text: re.Pattern[str]  # what that must say
    loop: str  # where that was advised; empty for the whole program
    sizes: tuple[product.Word, ...]  # as options of the tool
    output: re.Pattern[str]  # the lines that must agree
    call_chains: bool


def from_section(keys: configparser.SectionProxy, here: pathlib.Path,
                 folder: pathlib.Path) -> Change:
    for key in "after", "advice":
        if not keys.get(key):
            raise ValueError(f"[{keys.name}] has no {key}")
    before = manifest.from_section(keys, here, folder)
    after = dataclasses.replace(
        before, binary=here / keys["after"], folder=before.folder / "after",
        environment=(*before.environment, *shlex.split(keys.get("after_environment", ""))))
    loop = keys.get("loop", "")
    loops = keys.get("loops", loop)
    sizes: list[product.Word] = [f"-D{each}"
                                 for each in manifest.words(before.values, before.cores)]
    if "sizes" in keys:
        sizes += ["--sizes", here / keys["sizes"]]
    return Change(
        keys.name,
        Side(dataclasses.replace(before, folder=before.folder / "before"), tuple(loops.split())),
        Side(after, tuple(keys.get("after_loops", loops).split())), tuple(keys["advice"].split()),
        re.compile(keys.get("text", ""), re.S), loop, tuple(sizes),
        re.compile(keys.get("output", "")), keys.getboolean("call_chains", False))


def read(path: pathlib.Path, folder: pathlib.Path) -> list[Change]:
    return [from_section(keys, path.resolve().parent, folder)
            for keys in manifest.sections(path, KEYS)]


def place(loop: product.Loop) -> str:
    return f"{pathlib.Path(loop['file']).name}:{loop['line']}"


def profile(program: manifest.Program, call_chains: bool) -> dict[str, float]:
    """Runs PROGRAM, and returns the own seconds of the loops at each place."""
    runs.profile(program, call_chains)
    seconds: dict[str, float] = {}
    for loop in product.show(program.binary, "--no-advice", "all", "--loops-alone", "--perf",
                             program.folder / "perf.data"):
        if found := loop["measured"]:
            own = found["seconds"] * found["own_samples"] / max(1, found["samples"])
            seconds[place(loop)] = seconds.get(place(loop), 0) + own
    (program.folder / "perf.data").unlink()
    return seconds


def time_in_turn(changes: list[Change], rounds: int) -> None:
    """Adds ROUNDS runs to the folder of each side.  Sides that run alike share them."""
    alike: dict[tuple[object, ...], list[Side]] = {}
    for change in changes:
        for side in change.before, change.after:
            command = dataclasses.replace(side.program, name="", folder=pathlib.Path())
            alike.setdefault((command, bool(side.loops), change.call_chains), []).append(side)
    for _ in range(rounds):
        for (_, profiled, call_chains), sides in alike.items():
            program = sides[0].program
            seconds = (profile(program, bool(call_chains)) if profiled else
                       {"": runs.run(program, program.binary, program.cores)})
            run = {"seconds": seconds,
                   "output": (program.folder / "output").read_text(errors="replace")}
            for side in sides:
                side.program.folder.mkdir(parents=True, exist_ok=True)
                with (side.program.folder / "runs").open("a") as kept:
                    print(json.dumps(run), file=kept)


def forget(change: Change) -> None:
    for side in change.before, change.after:
        shutil.rmtree(side.program.folder, ignore_errors=True)


def best_run(change: Change, side: Side) -> tuple[float, str]:
    """Returns the least seconds of SIDE, and the lines of that run's output that must agree."""
    found = []
    for run in map(json.loads, (side.program.folder / "runs").read_text().splitlines()):
        seconds = [run["seconds"].get(each) for each in side.loops or [""]]
        if None in seconds or not sum(seconds):
            raise ValueError(f"[{change.name}] {side.program.binary} has no time for "
                             + " ".join(side.loops))
        found.append((sum(seconds), "\n".join(filter(change.output.search,
                                                     run["output"].splitlines()))))
    return min(found)


def measured(change: Change) -> tuple[float, str]:
    """Returns the speedup, and how the outputs compare."""
    before, after = best_run(change, change.before), best_run(change, change.after)
    if not before[1]:
        raise ValueError(f"[{change.name}] has no output to compare")
    return before[0] / after[0], timed.outputs.of_texts(before[1], after[1])
