"""Runs the compiler with the plugin, and the tool, for the validation scripts."""

import functools
import json
import os
import pathlib
import re
import subprocess
from typing import Any, Sequence, Union

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("BUILD", ROOT / "build")).resolve()
GCC = os.environ.get("GCC", "gcc")
TOOL = BUILD / "perfmodel"
PLUGIN = f"-fplugin={BUILD / 'perfmodel.so'}"

Word = Union[str, pathlib.Path]
Loop = dict[str, Any]


def argument(key: str, value: object) -> str:
    return f"-fplugin-arg-perfmodel-{key}={value}"


def compile_object(source: Word, output: Word, flags: Sequence[Word]) -> None:
    subprocess.run([GCC, PLUGIN, "-w", *flags, "-c", source, "-o", output], check=True)


@functools.cache
def ask_compiler(option: str) -> str:
    return subprocess.run([GCC, option], capture_output=True, text=True, check=True).stdout.strip()


def show(*words: Word, tool: Word = TOOL) -> list[Loop]:
    """Returns the loops that `perfmodel show` lists; none for a binary without notes."""
    result = subprocess.run([tool, "show", "--format", "json", "--sort", "source", *words],
                            capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        raise RuntimeError(result.stderr)
    loops: list[Loop] = json.loads(result.stdout)["loops"]
    return loops


def figure_of(machine: Word, key: str) -> float:
    """A clock is in hertz."""
    shown = subprocess.run([TOOL, "machine", "show", machine],
                           capture_output=True, text=True, check=True).stdout
    number, unit = re.findall(rf"^ +{key}: (\S+) ?(\S*)", shown, re.M)[0]
    return float(number) * {"GHz": 1e9, "MHz": 1e6}.get(unit, 1)


def host_clock() -> float:
    """Returns its hertz at this moment.  A host with other guests varies them by a third."""
    return float(subprocess.run([BUILD / "timed/measure", "clock"], capture_output=True,
                                check=True).stdout)


def verdict(name: str, figure: str, met: bool) -> bool:
    print(f"{'ok    ' if met else 'MISSED'} {name}: {figure}", flush=True)
    return met
