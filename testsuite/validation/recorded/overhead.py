"""Figures: what recording costs in time, memory and disk."""

import statistics
from typing import Sequence

from recorded import measurements, tables
from recorded.evidence import Evidence

MEDIAN_SLOWDOWN, WORST_SLOWDOWN = 1.5, 3
BYTES_PER_FUNCTION = 200


class Slowdown(tables.Figure):
    NAME, HEAD = "slowdown", ("ordinary s", "slowdown", "extra MB")

    def __init__(self, evidence: Evidence):
        super().__init__(evidence)
        rounds = measurements.load(evidence.subject, "slowdown")

        def least(build: str, figure: str) -> float:
            return float(min(each[build][figure] for each in rounds))

        self.seconds = least("ordinary", "seconds")
        self.ratio = least("recording", "seconds") / self.seconds
        self.megabytes = (least("recording", "bytes") - least("ordinary", "bytes")) / 1e6

    def cells(self) -> list[str]:
        return [f"{self.seconds:.3g}", f"{self.ratio:.2f}x", f"{self.megabytes:.1f}"]

    @staticmethod
    def judge(figures: Sequence["Slowdown"]) -> tuple[str, bool]:
        median = statistics.median(each.ratio for each in figures)
        worst = max(figures, key=lambda each: each.ratio)
        return (f"median {median:.2f} (goal {MEDIAN_SLOWDOWN}), worst {worst.ratio:.2f} in "
                f"{worst.program} (goal {WORST_SLOWDOWN}); at most "
                f"{max(each.megabytes for each in figures):.1f} MB more",
                median <= MEDIAN_SLOWDOWN and worst.ratio <= WORST_SLOWDOWN)


class File(tables.Figure):
    NAME, HEAD = "file", ("record s", "kB", "functions")

    def __init__(self, evidence: Evidence):
        super().__init__(evidence)
        self.seconds: list[float] = measurements.load(evidence.subject, "record")[0]
        self.bytes = evidence.subject.recorded.stat().st_size
        self.functions = len(evidence.recorded)

    def cells(self) -> list[str]:
        return [" ".join(f"{each:.2f}" for each in self.seconds), f"{self.bytes / 1e3:.1f}",
                str(self.functions)]

    @staticmethod
    def judge(figures: Sequence["File"]) -> tuple[str, bool]:
        sizes = [each.bytes for each in figures]
        rate = sum(sizes) / max(1, sum(each.functions for each in figures))
        return (f"{rate:.0f} kB for 1,000 functions over all files (goal {BYTES_PER_FUNCTION}); "
                f"the largest has {max(sizes) / 1e3:.1f} kB", rate < BYTES_PER_FUNCTION)
