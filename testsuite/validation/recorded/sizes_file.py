"""Reads the raw counts from a file that `perfmodel record` wrote."""

import dataclasses
import pathlib
import re
from typing import Any, Optional

import yaml  # type: ignore

from programs import gcov

FUNCTION = re.compile(r"(.+):(\d+) (.+) \S+")  # place, name and stamp
LOOP = re.compile(r"loop (\d+)(\.\d+)?")


@dataclasses.dataclass
class Function:
    symbol: str
    line: gcov.Line
    calls: Optional[float]
    loops: list[tuple[gcov.Line, float]]  # with their iterations


def last(counts: Any) -> Optional[float]:
    """COUNTS has an item for each run, or is one for all."""
    if isinstance(counts, dict):
        counts = counts.get("all")
    if isinstance(counts, list):
        counts = counts[-1]
    return None if counts is None else float(counts)


def read_function(title: str, keys: dict[str, Any]) -> Function:
    head = FUNCTION.fullmatch(title)
    if not head:
        raise ValueError(f"'{title}' is not a recorded function")
    return Function(head[3], gcov.Line(head[1], int(head[2])), last(keys.get("calls")), [
        (gcov.Line(head[1], int(loop[1])), iterations) for key, counts in keys.items()
        if (loop := LOOP.fullmatch(str(key)))
        and (iterations := last(dict(counts or {}).get("iterations"))) is not None])


def read_last_run(path: pathlib.Path) -> list[Function]:
    try:
        document = yaml.safe_load(path.read_text())
    except yaml.YAMLError as fault:
        raise ValueError(f"{path}: {' '.join(str(fault).split())}") from fault
    return [read_function(title, dict(keys or {}))
            for title, keys in dict(document["recorded"]).items()]
