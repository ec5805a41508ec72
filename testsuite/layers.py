#!/usr/bin/env python3
"""Checks the includes of the product against the order in testsuite/layers.txt.

usage: layers.py [ROOT]

The loader, the plugin and the tool are separate programs, so none includes another.  A file in a
folder called text/ is data.
"""

import collections
import os
import pathlib
import re
import sys
from typing import Iterator

MOST_SOURCES = 20
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')
TOPS = ("models", "plugin")


def program_of(folder: pathlib.Path) -> tuple[str, ...]:
    return folder.parts[:2] if folder.parts[0] == "plugin" else ()


def includes(path: pathlib.Path) -> Iterator[tuple[int, pathlib.Path]]:
    """Yields the line and the file of each include that the compiler finds in the project."""
    for line, text in enumerate(path.read_text().splitlines(), 1):
        if found := INCLUDE.match(text):
            places = [os.path.join(top, found[1]) for top in (str(path.parent), *TOPS)]
            if header := next(filter(os.path.isfile, places), None):
                yield line, pathlib.Path(os.path.relpath(header))


def faults() -> Iterator[str]:
    listed = re.findall(r"^\w\S*", pathlib.Path("testsuite/layers.txt").read_text(), re.M)
    rank = {pathlib.Path(folder): position for position, folder in enumerate(listed)}
    files = collections.defaultdict(list)
    for path in sorted(path for top in TOPS for path in pathlib.Path(top).rglob("*")):
        if path.suffix in (".c", ".cc", ".h", ".def") and path.parent.name != "text":
            files[path.parent].append(path)
    for folder in sorted(rank.keys() - files.keys()):
        yield f"testsuite/layers.txt: {folder} has no code"
    for folder, paths in files.items():
        if folder not in rank:
            yield f"{folder}: testsuite/layers.txt does not list this folder"
            continue
        if (count := sum(path.suffix in (".c", ".cc") for path in paths)) > MOST_SOURCES:
            yield f"{folder}: {count} sources; divide a folder of more than {MOST_SOURCES}"
        for path in paths:
            for line, header in includes(path):
                if (rank.get(header.parent, len(rank)) > rank[folder]
                        or program_of(header.parent) not in ((), program_of(folder))):
                    yield f"{path}:{line}: {folder} may not include {header}"


if __name__ == "__main__":
    os.chdir(sys.argv[1] if sys.argv[1:] else pathlib.Path(__file__).resolve().parents[1])
    sys.exit("\n".join(faults()) or None)
