"""Reads the calls of each function and the iterations of each loop from gcov's counters.

gcov's reports give counts by line, which do not tell loops on one line apart, nor which branch
leads to the body, and an OpenMP loop has no line at all.  So this takes the flow graph and its
counters from gcov-dump, and finds the loops in the graph.  The code must be compiled with -O0.

A loop's iterations are the runs of its body: those of its header, less the times that a test before
the body leaves.  `for (i = 0; i < 3; i++)` has a header that runs 4 times and leaves once, so 3.
"""

import collections
import dataclasses
import functools
import os
import pathlib
import re
import subprocess
from typing import Iterator, Optional

import product

ENTRY, EXIT = 0, 1
FUNCTION = re.compile(r"FUNCTION ident=(\d+)(?:.*?`(.*?)' (.*):(\d+):\d+-\d+:\d+(, artificial)?)?")


@dataclasses.dataclass(frozen=True, order=True)
class Line:
    file: str
    number: int


@dataclasses.dataclass(eq=False)
class Arc:
    source: int
    target: int
    flags: list[str]
    count: Optional[int] = None  # of the spanning tree: unknown until the flow is solved


@dataclasses.dataclass
class Function:
    symbol: str
    line: Line
    artificial: bool
    arcs: list[Arc] = dataclasses.field(default_factory=list)
    lines: dict[int, list[Line]] = dataclasses.field(default_factory=dict)  # by block

    @property
    def calls(self) -> int:
        return sum(arc.count or 0 for arc in self.arcs if arc.source == ENTRY)


@dataclasses.dataclass(eq=False)
class Loop:
    function: Function
    blocks: set[int]
    lines: set[Line]
    tests: list[Line]  # that may end it, its own first
    tests_first: bool  # before its body, on a line
    iterations: int


def dump(path: pathlib.Path) -> tuple[str, list[str]]:
    """Returns the text of its head, and that for each function."""
    compiler = pathlib.Path(product.GCC)
    tool = compiler.with_name(compiler.name.replace("gcc", "gcov-dump"))
    text = subprocess.run([tool, "-l", path], capture_output=True, text=True, check=True,
                          errors="replace").stdout.replace(f"{path}:", "")
    head, *functions = re.split(r"(?=FUNCTION )", text)
    return head, functions


def read_graph(text: str, head: "re.Match[str]", folder: str) -> Function:
    def line(file: str, number: str) -> Line:
        return Line(os.path.normpath(os.path.join(folder, file)), int(number))

    function = Function(head[2], line(head[3], head[4]), bool(head[5]))
    for block, rest in re.findall(r"^\s*block (\d+):(.*)", text, re.M):
        if rest.startswith("`"):
            function.lines[int(block)] = [
                line(file, number) for file, numbers in re.findall(r"`(.*?)':([\d, ]*)", rest)
                for number in re.findall(r"\d+", numbers)]
        else:
            function.arcs += [Arc(int(block), int(target), flags.split(",")) for target, flags
                              in re.findall(r"(\d+):[\da-f]{4}(?:\((.*?)\))?", rest)]
    return function


def solve_flow(function: Function, counters: Iterator[int]) -> None:
    """Arcs off the spanning tree have counters.  What enters a block leaves it, which gives the
    others from the leaves inwards."""
    arcs_at = collections.defaultdict(list)
    for arc in function.arcs:
        if "tree" not in arc.flags:
            arc.count = next(counters, 0)
        arcs_at[arc.source].append(arc)
        arcs_at[arc.target].append(arc)
    waiting = list(arcs_at)
    while waiting:
        block = waiting.pop()
        unknown = [arc for arc in arcs_at[block] if arc.count is None]
        if len(unknown) == 1 and block not in (ENTRY, EXIT):
            unknown[0].count = abs(sum((arc.count or 0) * ((arc.target == block)
                                                           - (arc.source == block))
                                       for arc in arcs_at[block]))
            waiting += [unknown[0].source, unknown[0].target]


def read_unit(graphs: pathlib.Path, counters: pathlib.Path) -> Iterator[Function]:
    (top, described), (its_top, counted) = dump(graphs), dump(counters)
    if re.findall(r"stamp \d+", top) != re.findall(r"stamp \d+", its_top):
        raise ValueError(f"{graphs} was compiled again after the counts were measured")
    numbers = {head[1]: " ".join(re.findall(r"^\s+\d+: ([\d ]+)$", text, re.M)).split()
               for text in counted if (head := FUNCTION.match(text))}
    for text in described:
        if (head := FUNCTION.match(text)) and head[1] in numbers:
            function = read_graph(text, head, re.findall(r"cwd: (.*)", top)[0])
            solve_flow(function, map(int, numbers[head[1]]))
            yield function


@functools.cache
def system_folders() -> tuple[str, ...]:
    listed = subprocess.run([product.GCC, "-xc++", "-E", "-v", os.devnull], capture_output=True,
                            text=True, check=True).stderr
    return tuple(os.path.normpath(path) + "/" for path in re.findall(r"^ (/\S+)$", listed, re.M))


def read(prefix: pathlib.Path) -> list[Function]:
    """Returns the functions of a run with GCOV_PREFIX=PREFIX, but those of system headers."""
    return [function for counters in sorted(prefix.rglob("*.gcda"))
            for function in read_unit("/" / counters.relative_to(prefix).with_suffix(".gcno"),
                                      counters)
            if not function.line.file.startswith(system_folders())]


class Graph:
    """A function's flow, without the ways of exceptions and of calls that do not return."""

    def __init__(self, function: Function):
        self.function = function
        calling = {arc.source for arc in function.arcs if "fake" in arc.flags}
        self.leaving: dict[int, list[Arc]] = collections.defaultdict(list)
        self.entering: dict[int, list[Arc]] = collections.defaultdict(list)
        for arc in function.arcs:
            if arc.source not in calling or "fall" in arc.flags:
                self.leaving[arc.source].append(arc)
                self.entering[arc.target].append(arc)

    def lines(self, blocks: set[int]) -> set[Line]:
        return {line for block in blocks for line in self.function.lines.get(block, [])}

    def latches(self) -> dict[int, list[int]]:
        """Returns, by header, the blocks that lead back to it."""
        found = collections.defaultdict(list)
        seen, path = {ENTRY}, {ENTRY: iter(self.leaving[ENTRY])}
        while path:
            arc = next(path[next(reversed(path))], None)
            if not arc:
                path.popitem()
            elif arc.target in path:
                found[arc.target].append(arc.source)
            elif arc.target not in seen:
                seen.add(arc.target)
                path[arc.target] = iter(self.leaving[arc.target])
        return found

    def blocks(self, header: int, latches: list[int]) -> set[int]:
        found, waiting = {header}, list(latches)
        while waiting:
            if (block := waiting.pop()) not in found:
                found.add(block)
                waiting += [arc.source for arc in self.entering[block]]
        return found

    def top_test(self, header: int, blocks: set[int]) -> set[int]:
        """Returns the blocks that run before the body.  C and C++ put them after it, except in an
        OpenMP region.  Elsewhere they are one line that leads straight to a branch."""
        if min(blocks) < header and not self.function.artificial:
            return {block for block in blocks if block >= header}
        test, block = {header}, header
        while len(self.leaving[block]) == 1 and self.leaving[block][0].target not in test:
            block = self.leaving[block][0].target
            if len(self.entering[block]) > 1:
                return set()
            test.add(block)
        leaves = any(arc.target not in blocks for arc in self.leaving[block])
        # An implied loop of Fortran's output has a test for errors before its own.
        for after in {arc.target for arc in self.leaving[block]} & blocks:
            if self.lines({after}) == self.lines(blocks) and \
                    any(arc.target not in blocks for arc in self.leaving[after]):
                test.add(after)
        alone = len(self.lines(test)) == 1 and self.lines(blocks - test)
        return test if leaves and alone else set()

    def loop(self, header: int, blocks: set[int]) -> Loop:
        test = self.top_test(header, blocks)
        exits = sorted((arc for block in blocks for arc in self.leaving[block]
                        if arc.target not in blocks),
                       key=lambda arc: (arc.source not in test, -arc.source))
        tests = [line for arc in exits for line in self.function.lines.get(arc.source, [])[-1:]]
        return Loop(self.function, blocks, self.lines(blocks), tests, bool(self.lines(test)),
                    sum(arc.count or 0 for arc in self.entering[header])
                    - sum(arc.count or 0 for arc in exits if arc.source in test))


def loops(function: Function) -> list[Loop]:
    """Leaves out what can be entered past its header, or has no line."""
    graph = Graph(function)
    found = {header: graph.blocks(header, latches) for header, latches in graph.latches().items()}
    return [graph.loop(header, blocks) for header, blocks in found.items()
            if ENTRY not in blocks and graph.lines(blocks)]
