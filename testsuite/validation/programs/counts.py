"""Sets the calls and iterations that `perfmodel program` gives beside gcov's.

Both sides are summed by a function's name, and by a loop's file name and line.
"""

import collections
import dataclasses
import functools
import pathlib
import re
import subprocess
from typing import Any, Callable, Iterable

import product
from programs import gcov

DIRECTIVE = re.compile(r"\s*(#\s*pragma\s+omp|[!c*]\$omp)\b", re.I)
SHARING = re.compile(DIRECTIVE.pattern + r"(?!\s*(end|declare)).*\b(for|do|simd|taskloop)\b", re.I)
FORTRAN = re.compile(r"\.f\w*$", re.I)
LOOP = re.compile(r"\s*(\w+\s*:\s*)?(for|do)\b", re.I)


@dataclasses.dataclass
class Count:
    name: str
    counted: int = 0
    predicted: float = 0
    listed: bool = False
    assumed: bool = False  # the prediction says that it rests on something unknown

    @property
    def equal(self) -> bool:
        return abs(self.predicted - self.counted) < 0.5

    def __str__(self) -> str:
        return (f"{self.name}: gcov {self.counted}, "
                + (f"predicted {self.predicted:.12g}" if self.listed else "not listed")
                + " (assumed)" * self.assumed)


@functools.cache
def source(file: str) -> list[str]:
    """Returns its lines, counted from 1."""
    return ["", *pathlib.Path(file).read_text(errors="replace").split("\n")]


def label(line: gcov.Line) -> str:
    return f"{pathlib.Path(line.file).name}:{line.number}"


def shared_loops(file: str, regions: set[gcov.Line]) -> Iterable[gcov.Line]:
    """Yields the loop after each OpenMP directive for one, or after one of the REGIONS, whose
    directive may be a macro."""
    awaited = False
    for number, text in enumerate(source(file)):
        if LOOP.match(text) and (awaited or gcov.Line(file, number - 1) in regions):
            yield gcov.Line(file, number)
        awaited = bool(SHARING.match(text) or (awaited and not LOOP.match(text)))


def collapsed_into(written: gcov.Line, body: gcov.Line) -> list[gcov.Line]:
    """Returns the lines of the loops between one that is WRITTEN and its BODY."""
    return [gcov.Line(written.file, number) for number in range(written.number + 1, body.number + 1)
            if LOOP.match(source(written.file)[number])]


def place_loops(loops: list[gcov.Loop]) -> list[tuple[list[gcov.Line], int]]:
    """Returns the iterations of each, with the lines that it may be reported at.

    OpenMP's loops have no line of their own, so each goes to the `for` or `do` above its body.
    Those that only fetch chunks, or retry an atomic update, are not in the source."""
    regions = {loop.function.line for loop in loops if "._omp_fn." in loop.function.symbol}
    starts = {loop: min((line for line in loop.lines - regions
                         if not DIRECTIVE.match(source(line.file)[line.number])), default=None)
              for loop in loops}
    first = {loop: line for loop, line in starts.items() if line}
    places = {loop: loop.tests or [line] for loop, line in first.items()}
    for file in {line.file for line in first.values()}:
        for written in shared_loops(file, regions):
            body = min((line for line in first.values() if line >= written), default=None)
            around = [loop for loop in places if first[loop] == body and not loop.tests_first]
            for loop in around:
                places[loop] = [written, *collapsed_into(written, first[loop])]
                if any(other.function is loop.function and other.blocks < loop.blocks
                       for other in around):
                    del places[loop]
    return [(lines, loop.iterations) for loop, lines in places.items()]


def source_names(functions: list[gcov.Function], entry: str) -> list[str]:
    """Undoes the mangling of C++ and of Fortran."""
    names = subprocess.run(["c++filt", "--no-params", "--no-verbose"], text=True, check=True,
                           input="".join(f"{function.symbol}\n" for function in functions),
                           capture_output=True).stdout.splitlines()
    return [entry if name == "MAIN__" else re.sub(r"^__\w+?_MOD_|_$|\.\d+$", "", name)
            if FORTRAN.search(function.line.file) else name
            for function, name in zip(functions, names)]


def predicted(items: list[dict[str, Any]], key: Callable[[dict[str, Any]], str],
              figure: str) -> dict[str, Count]:
    counts: dict[str, Count] = {}
    for item in items:
        count = counts.setdefault(key(item), Count(key(item), listed=True))
        count.predicted += item[figure] or 0
        count.assumed |= item["assumed"]
    return counts


def beside(ours: dict[str, Count], theirs: Iterable[tuple[str, int]]) -> list[Count]:
    """Returns what gcov knows, and one of the two says runs."""
    totals: dict[str, int] = collections.Counter()
    for name, number in theirs:
        totals[name] += number
    return [dataclasses.replace(ours.get(name, Count(name)), counted=total)
            for name, total in totals.items() if total or name in ours]


def any_variant(symbols: str) -> str:
    """A constructor or destructor has several symbols."""
    return re.sub(r"([CD])[0-5]([EI])", r"\1\2", symbols)


def vanished(functions: list[gcov.Function], binary: pathlib.Path,
             tool: product.Word = product.TOOL) -> list[gcov.Function]:
    """Returns those of C and C++ that were inlined and then folded away, statement by statement."""
    skeletons = subprocess.run([tool, "facts", "--skeleton", binary],
                               capture_output=True, text=True, errors="replace", check=True).stdout
    uses = re.sub(r'^(function| +scope 0) "[^"]*"', "", any_variant(skeletons), flags=re.M)
    known = {"main", *re.findall(r'"([^"]*)"', uses)}
    return [each for each in functions
            if any_variant(each.symbol) not in known and not FORTRAN.search(each.line.file)]


def compare_calls(functions: list[gcov.Function], prediction: dict[str, Any]) -> list[Count]:
    """A function that the compiler wrote does not count, such as the `main` of Fortran."""
    fortran = any(function.symbol == "MAIN__" for function in functions)
    written = [function for function in functions
               if not function.artificial and not (fortran and function.symbol == "main")]
    return beside(predicted(prediction["functions"], lambda item: str(item["name"]), "calls"),
                  zip(source_names(written, prediction["entry"]), (each.calls for each in written)))


def compare_iterations(functions: list[gcov.Function], prediction: dict[str, Any]) -> list[Count]:
    ours = predicted(prediction["loops"],
                     lambda item: label(gcov.Line(item["file"], item["line"])), "iterations")
    loops = place_loops([loop for function in functions for loop in gcov.loops(function)])
    return beside(ours, ((next((label(line) for line in lines if label(line) in ours),
                               label(lines[0])), iterations) for lines, iterations in loops))
