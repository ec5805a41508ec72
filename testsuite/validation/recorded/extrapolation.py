"""Figure: the counts of the hot functions at the large size against gcov's."""

import collections
import math
from typing import Sequence

from programs import counts, gcov
from recorded import tables
from recorded.evidence import Evidence

HOT_SHARE = 0.05
LOOP_SHARE = 0.01  # of the iterations of all loops of its function
MOST_ERROR = 0.05
LEAST_RATIO = 10


def work(functions: list[gcov.Function]) -> int:
    """Returns the runs of all basic blocks."""
    return sum(arc.count or 0 for function in functions for arc in function.arcs)


def error(count: counts.Count) -> float:
    if count.counted:
        return count.predicted / count.counted - 1
    return 0 if count.equal else math.inf


def hot_functions(evidence: Evidence) -> dict[str, float]:
    """Returns their shares, with their library routines.  A function that was inlined has no
    samples, but its loops have."""
    own: dict[str, float] = collections.defaultdict(float)
    in_loops: dict[str, float] = collections.defaultdict(float)
    for shares, items, key in (own, "functions", "name"), (in_loops, "loops", "function"):
        for item in evidence.profiled[items]:
            shares[item[key]] += item["measured"]["share"] + item["measured"]["library_share"]
    for piece in evidence.unpredicted():
        own[piece["name"] or "?"] += piece["share"]
    most = {name: max(own[name], in_loops[name]) for name in [*own, *in_loops]}
    return {name: most[name] for name in sorted(most, key=lambda name: -most[name])
            if most[name] >= HOT_SHARE}


class Extrapolation(tables.Figure):
    NAME, HEAD = "extrapolation", ("work", f"within {MOST_ERROR:.0%}", "worst", "at")

    def __init__(self, evidence: Evidence):
        super().__init__(evidence)
        self.extrapolated = bool(evidence.subject.parameter)
        counted, ours = evidence.counted(evidence.subject.large), evidence.profiled
        self.ratio = work(counted) / work(evidence.counted_small)
        self.shares = hot_functions(evidence)
        names = counts.source_names(
            [gcov.Function(each.symbol.partition("._omp_fn.")[0], each.line, each.artificial)
             for each in counted], ours["entry"])
        calls = counts.compare_calls(counted, ours)
        every = counts.compare_iterations(counted, ours)
        self.compared: dict[str, list[counts.Count]] = {}  # by hot function that gcov knows
        for hot in self.shares:
            loops = counts.compare_iterations(
                [each for each, name in zip(counted, names) if name == hot], ours)
            least = max(1, LOOP_SHARE * sum(loop.counted for loop in loops))
            places = {loop.name for loop in loops if loop.counted >= least}
            if compared := [count for count in calls + every if count.name in {hot, *places}]:
                self.compared[hot] = compared
        if not self.compared:
            raise RuntimeError(f"no function that gcov counts has {HOT_SHARE:.0%} of the time")
        self.good = sum(all(abs(error(count)) <= MOST_ERROR for count in compared)
                        for compared in self.compared.values())
        self.worst = max((count for compared in self.compared.values() for count in compared),
                         key=lambda count: abs(error(count)))

    def cells(self) -> list[str]:
        return [f"{self.ratio:.1f}x", f"{self.good}/{len(self.compared)}",
                f"{error(self.worst):+.1%}", "" if self.worst.equal else self.worst.name[-40:]]

    def notes(self) -> list[str]:
        return [f"{name} has {share:.0%} of the time, but gcov has no counts for it"
                for name, share in self.shares.items() if name not in self.compared]

    def details(self) -> list[str]:
        return [line for name, compared in self.compared.items()
                for line in (f"{name}, {self.shares[name]:.0%} of the time",
                             *(f"  {count}, {error(count):+.1%}" for count in compared))]

    @staticmethod
    def judge(figures: Sequence["Extrapolation"]) -> tuple[str, bool]:
        figures = [each for each in figures if each.extrapolated]
        if not figures:
            return "no program has a parameter", False
        good, hot = sum(each.good for each in figures), sum(len(each.compared) for each in figures)
        near = " ".join(each.program for each in figures if each.ratio < LEAST_RATIO)
        return (f"{good} of {hot} functions with {HOT_SHARE:.0%} of the time are within "
                f"{MOST_ERROR:.0%}, the worst {max(abs(error(each.worst)) for each in figures):.1%}"
                + f"; under {LEAST_RATIO} times the work in {near}" * bool(near),
                good == hot and not near)
