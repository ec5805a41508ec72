"""A prediction beside its measurement, and how often ranges hold."""

from typing import NamedTuple, Sequence

import product

CONFIDENCES = ("high", "medium", "low")
LEAST_INSIDE, MOST_INSIDE = 0.85, 0.95


class Outcome(NamedTuple):
    name: str
    measured: float
    predicted: float
    least: float
    most: float  # infinite for a range without an upper end
    confidence: str
    remark: str = ""

    @property
    def error(self) -> float:
        return self.predicted / self.measured - 1

    @property
    def inside(self) -> bool:
        return self.least <= self.measured <= self.most


def by_confidence(outcomes: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    groups = {level: [each for each in outcomes if each.confidence == level]
              for level in CONFIDENCES}
    return {level: group for level, group in groups.items() if group}


def share_inside(outcomes: Sequence[Outcome]) -> float:
    return sum(each.inside for each in outcomes) / len(outcomes)


def coverage(outcomes: Sequence[Outcome]) -> str:
    return "inside their range are " + ", ".join(
        f"{sum(each.inside for each in group)} of {len(group)} {level} ({share_inside(group):.0%})"
        for level, group in by_confidence(outcomes).items())


def kept(outcomes: Sequence[Outcome]) -> bool:
    return all(LEAST_INSIDE <= share_inside(group) <= MOST_INSIDE
               for group in by_confidence(outcomes).values())


def judge(title: str, outcomes: Sequence[Outcome]) -> bool:
    return product.verdict(title, coverage(outcomes), kept(outcomes))
