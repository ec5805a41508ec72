"""Figures: the total and the hottest loops at the large size against measured times."""

import math
import statistics
from typing import NamedTuple, Sequence

from programs import counts, gcov
from recorded import measurements, tables
from recorded.evidence import Evidence

MEDIAN_ERROR, WORST_ERROR = 0.15, 0.35
HOTTEST, LOOP_ERROR, GOOD_LOOPS = 5, 0.3, 0.8
LEAST_SHARE = 0.01  # a loop with less has too few samples to tell its time
UNKNOWNS = 5


class Total(tables.Figure):
    NAME, HEAD = "total", ("measured s", "predicted", "error", "range", "in it")

    def __init__(self, evidence: Evidence):
        super().__init__(evidence)
        self.measured: float = min(measurements.load(evidence.subject, "time"))
        self.prediction = evidence.predict(evidence.subject.large)
        self.has_total = self.prediction["seconds"] is not None
        self.seconds: float = self.prediction["seconds" if self.has_total else "assumed_seconds"]
        self.error = self.seconds / self.measured - 1
        low, high = self.prediction["range"] or (math.inf, None)
        self.low, self.high = low, math.inf if high is None else high
        self.in_range: bool = self.low <= self.measured <= self.high

    def cells(self) -> list[str]:
        return [f"{self.measured:.3g}", f"{self.seconds:.3g}", f"{self.error:+.0%}",
                f"{self.low:.3g}-{self.high:.3g}" if self.has_total else "no total",
                "yes" if self.in_range else "no"]

    def details(self) -> list[str]:
        return [f"confidence {self.prediction['confidence']}; "
                f"{self.prediction['system_seconds']:.3g} s in the system",
                *(f"unknown {each['name']} ({each['kind']}{', decisive' * each['decisive']}), "
                  f"{each['share'] or 0:.0%} of the time: {each['reason']}"
                  for each in self.prediction["unknown"][:UNKNOWNS])]

    @staticmethod
    def judge(figures: Sequence["Total"]) -> tuple[str, bool]:
        """To have no total is the worst error."""
        errors = {each.program: abs(each.error) if each.has_total else math.inf for each in figures}
        median, worst = statistics.median(errors.values()), max(errors, key=errors.__getitem__)
        return (f"median error {median:.1%} (goal {MEDIAN_ERROR:.0%}), worst {errors[worst]:.1%} "
                f"in {worst} (goal {WORST_ERROR:.0%}); of {len(figures)}, "
                f"{sum(each.has_total for each in figures)} have a total and "
                f"{sum(each.in_range for each in figures)} lie in their range",
                median <= MEDIAN_ERROR and errors[worst] <= WORST_ERROR)


class Loop(NamedTuple):
    measured: float
    predicted: float
    share: float
    name: str

    @property
    def error(self) -> float:
        return self.predicted / self.measured - 1


class HottestLoops(tables.Figure):
    NAME, HEAD = "hottest loops", (f"loops within {LOOP_ERROR:.0%}", "errors, hottest first")

    def __init__(self, evidence: Evidence):
        super().__init__(evidence)
        loops = [Loop(run["seconds"], run["predicted_seconds"], run["share"],
                      f"{counts.label(gcov.Line(each['file'], each['line']))} in "
                      f"{each['function']} ({each['bound']})")
                 for each in evidence.profiled["loops"] if (run := each["measured"])]
        loops += [Loop(piece["seconds"], 0, piece["share"], f"{piece['loop']} ({piece['part']})")
                  for piece in evidence.unpredicted() if piece["loop"]]
        self.loops = sorted((each for each in loops if each.share >= LEAST_SHARE),
                            reverse=True)[:HOTTEST]
        self.good = sum(abs(each.error) <= LOOP_ERROR for each in self.loops)
        self.parts = evidence.profiled["measured"]["parts"]

    def cells(self) -> list[str]:
        return [f"{self.good}/{len(self.loops)}",
                " ".join(f"{each.error:+.0%}" for each in self.loops)]

    def details(self) -> list[str]:
        return ["samples: " + ", ".join(f"{each['part']} {each['share']:.0%}"
                                        for each in self.parts if each["samples"]),
                *(f"{each.name}, {each.share:.0%} of the time: measured {each.measured:.3g} s, "
                  f"predicted {each.predicted:.3g} s, {each.error:+.0%}" for each in self.loops)]

    @staticmethod
    def judge(figures: Sequence["HottestLoops"]) -> tuple[str, bool]:
        good, hot = sum(each.good for each in figures), sum(len(each.loops) for each in figures)
        share = good / max(hot, 1)
        return (f"{good} of {hot} are within {LOOP_ERROR:.0%}, which is {share:.0%} "
                f"(goal {GOOD_LOOPS:.0%})", share >= GOOD_LOOPS)
