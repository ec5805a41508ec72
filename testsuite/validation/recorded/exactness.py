"""Figures: the counts of the last recorded run against gcov's at that size."""

from typing import Sequence

from programs import counts, gcov, predictions
from recorded import sizes_file, tables
from recorded.evidence import Evidence

LISTED, LISTED_VERBOSE = 3, 30
ENTRY = "MAIN__"


def as_prediction(recorded: list[sizes_file.Function],
                  counted: list[gcov.Function]) -> predictions.Prediction:
    """A name that gcov spells otherwise, such as that of a Fortran program, is found by place."""
    known = counts.source_names(counted, ENTRY)
    by_place = {counts.label(each.line): name for each, name in zip(counted, known)
                if not each.artificial and name != "main"}
    names = counts.source_names([gcov.Function(each.symbol, each.line, False) for each in recorded],
                                ENTRY)
    return {"entry": ENTRY,
            "functions": [
                {"name": name if name in known else by_place.get(counts.label(each.line), name),
                 "calls": each.calls, "assumed": False}
                for each, name in zip(recorded, names) if each.calls is not None],
            "loops": [{"file": line.file, "line": line.number, "iterations": iterations,
                       "assumed": False} for each in recorded for line, iterations in each.loops]}


def equal(compared: list[counts.Count]) -> str:
    return f"{sum(count.equal for count in compared)}/{len(compared)}"


class Counts(tables.Figure):
    SOURCE: str

    def __init__(self, evidence: Evidence, ours: predictions.Prediction, listed: set[str]):
        """Functions of which no code is left do not count, unless their places are LISTED."""
        super().__init__(evidence)
        counted = evidence.counted_small
        gone = {id(each) for each
                in counts.vanished(counted, evidence.subject.program.binary, evidence.tool)
                if counts.label(each.line) not in listed}
        self.calls = counts.compare_calls([each for each in counted if id(each) not in gone], ours)
        self.iterations = counts.compare_iterations(counted, ours)
        self.wrong = sorted((count for count in self.calls + self.iterations if not count.equal),
                            key=lambda count: -abs(count.predicted - count.counted))

    def cells(self) -> list[str]:
        return [equal(self.calls), equal(self.iterations)]

    def notes(self) -> list[str]:
        return [f"{self.SOURCE}: {count}" for count in self.wrong[:LISTED]]

    def details(self) -> list[str]:
        return [f"{self.SOURCE}: {count}" for count in self.wrong[LISTED:LISTED_VERBOSE]]

    @staticmethod
    def judge(figures: Sequence["Counts"]) -> tuple[str, bool]:
        every = [count for each in figures for count in each.calls + each.iterations]
        exact = sum(not each.wrong for each in figures)
        return (f"{equal(every)} equal gcov's, and {sum(not count.listed for count in every)} are "
                f"not listed; all are equal in {exact} of {len(figures)} programs",
                exact == len(figures))


class InFile(Counts):
    NAME, SOURCE, HEAD = "recorded counts", "file", ("file: calls", "loops")

    def __init__(self, evidence: Evidence):
        super().__init__(evidence, as_prediction(evidence.recorded, evidence.counted_small),
                         {counts.label(each.line) for each in evidence.recorded})


class Predicted(Counts):
    NAME, SOURCE, HEAD = "counts at a recorded size", "program", ("program: calls", "loops")

    def __init__(self, evidence: Evidence):
        super().__init__(evidence, evidence.predict(evidence.subject.small[-1]), set())
