"""Prints a row of figures for each program, and judges each figure over all of them."""

import abc
import dataclasses
from typing import Any, Sequence

import product
from recorded import measurements
from recorded.evidence import Evidence


class Figure(abc.ABC):
    """Some columns of one program's row."""
    NAME: str
    HEAD: tuple[str, ...]

    def __init__(self, evidence: Evidence):
        self.program = evidence.subject.name

    @abc.abstractmethod
    def cells(self) -> list[str]:
        """Returns one for each of HEAD."""

    def notes(self) -> list[str]:
        """Returns the lines that follow the table."""
        return []

    def details(self) -> list[str]:
        """Returns those that --verbose adds."""
        return []

    @staticmethod
    @abc.abstractmethod
    def judge(figures: Sequence[Any]) -> tuple[str, bool]:
        """Returns the summary of at least one figure, and whether it meets the goal."""


@dataclasses.dataclass
class Column:
    kind: type[Figure]
    figures: dict[str, Figure] = dataclasses.field(default_factory=dict)  # by program
    failures: dict[str, str] = dataclasses.field(default_factory=dict)

    def cells(self, name: str) -> list[str]:
        return self.figures[name].cells() if name in self.figures else ["-"] * len(self.kind.HEAD)

    def judge(self) -> bool:
        """A goal is not met while a program has no figure."""
        text, met = self.kind.judge(list(self.figures.values())) if self.figures else ("", False)
        if self.failures:
            text = f"{text}; no figure for {' '.join(self.failures)}" if text else "no figures"
        return product.verdict(self.kind.NAME, text, met and not self.failures)


def fill(kind: type[Figure], programs: list[Evidence]) -> Column:
    column = Column(kind)
    for evidence in programs:
        try:
            column.figures[evidence.subject.name] = kind(evidence)
        except measurements.FAULTS as fault:
            column.failures[evidence.subject.name] = measurements.describe(fault)
    return column


def show(title: str, columns: list[Column], names: list[str], verbose: bool) -> None:
    rows = [[title, *(word for column in columns for word in column.kind.HEAD)],
            *([name, *(cell for column in columns for cell in column.cells(name))]
              for name in names)]
    widths = [max(map(len, cells)) for cells in zip(*rows)]
    for name, *cells in rows:
        failures = dict.fromkeys(each.failures[name] for each in columns if name in each.failures)
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), *failures, sep="  ")
    for name in names:
        figures = [column.figures[name] for column in columns if name in column.figures]
        if lines := [line for each in figures for line in each.notes() + each.details() * verbose]:
            print(f"  {name}", *lines, sep="\n    ")
    print(flush=True)
