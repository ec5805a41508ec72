#!/usr/bin/env python3
"""Builds Lua and SQLite with and without the plugin, strips them, and looks at what is left of it.

The sources are named by their full paths and there is no prefix map, which is the worst case.
"""

import argparse
import concurrent.futures
import json
import pathlib
import re
import subprocess
import sys
import tempfile
from typing import Any, Iterator

import product
import sources

MOST_GROWTH = 0.20
PROGRAMS = {"Lua": (sources.lua, ["-Wl,-E", "-lm"]), "SQLite": (sources.sqlite, ["-shared"])}
FIGURES = ("line", "column", "depth", "status", "bound", "confidence", "cycles_per_iteration",
           "range", "ecm", "flops_per_iteration")


def output_of(*words: product.Word) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def names_in(value: Any) -> Iterator[str]:
    """Yields the variables and functions that facts name."""
    if isinstance(value, list):
        for item in value:
            yield from names_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in ("name", "symbol", "function", "array", "callee") and isinstance(item, str):
                yield from re.findall(r"[A-Za-z_]\w*", item)
            yield from names_in(item)


def words_in(binary: pathlib.Path) -> set[str]:
    """Returns the words that `strings` finds, apart from the base names of sources."""
    return set(re.findall(r"\w{4,}", re.sub(r"\w+\.[ch]\b", "", output_of("strings", binary))))


def figures_of(binary: pathlib.Path) -> list[str]:
    return sorted(json.dumps([pathlib.Path(loop["file"]).name, *map(loop.get, FIGURES)])
                  for loop in product.show(binary))


def examine(name: str, folder: pathlib.Path) -> bool:
    find_sources, link_flags = PROGRAMS[name]
    files = find_sources()
    command: list[product.Word] = [product.GCC, "-O2", "-w", "-fPIC", *files[0].flags,
                                   *(file.path for file in files), *link_flags]
    plain, whole, stripped = (folder / f"{name}.{kind}" for kind in ("plain", "whole", "stripped"))
    with concurrent.futures.ThreadPoolExecutor() as pool:
        for job in [pool.submit(output_of, *command, "-o", plain),
                    pool.submit(output_of, *command, product.PLUGIN, "-o", whole)]:
            job.result()
    output_of("strip", plain)
    output_of("strip", whole, "-o", stripped)

    secrets = {*names_in(json.loads(output_of(product.BUILD / "perfmodel", "facts", whole))),
               *re.findall(r" [tdbr] (\w+)", output_of("nm", whole)),
               *re.findall(r"\w+", str(files[0].path.parent))}
    secrets &= words_in(whole) - words_in(plain)
    secrets.discard("perfmodel")  # a folder may be called so
    leaked = sorted(secrets & words_in(stripped))
    growth = stripped.stat().st_size / plain.stat().st_size - 1
    before, after = figures_of(whole), figures_of(stripped)
    same_loops = list(map(place_of, before)) == list(map(place_of, after))
    return all([
        product.verdict(f"{name}, stripped", f"{plain.stat().st_size:,} bytes grow by {growth:.1%}",
                        growth <= MOST_GROWTH),
        product.verdict(f"{name}, names", f"{len(leaked)} of {len(secrets):,} are left {leaked}",
                        bool(secrets) and not leaked),
        product.verdict(f"{name}, loops", f"{len(after):,} of {len(before):,} are left, "
                        f"{sum(map(str.__eq__, before, after)):,} with equal figures",
                        bool(before) and same_loops)])


def place_of(figures: str) -> Any:
    return json.loads(figures)[:3]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help=f"of {', '.join(PROGRAMS)}; the default is all")
    with tempfile.TemporaryDirectory() as folder:
        return not all([examine(name, pathlib.Path(folder))
                        for name in parser.parse_args().programs or PROGRAMS])


if __name__ == "__main__":
    sys.exit(main())
