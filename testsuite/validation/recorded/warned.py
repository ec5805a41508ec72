"""Figure: whether the compiler, given the recorded file, warns of loops that matter."""

import collections
import random
import re
from typing import Sequence

import product
from programs import counts, gcov
from recorded import tables
from recorded.evidence import Evidence

WARNING = re.compile(r"^(.+?):(\d+):(?:\d+:)? warning: loop .*\[-Wdisabled-optimization\]$", re.M)
LEAST_SHARE = 0.01
SAMPLED, GOOD = 30, 27
SEED = 0


def loop_shares(evidence: Evidence) -> dict[str, float]:
    """Returns them with inner loops, for all inlined copies.  Of several loops on one line, the
    one with the most counts."""
    shares: dict[tuple[str, int], float] = collections.defaultdict(float)
    for loop in product.show(evidence.subject.program.binary, "--perf", evidence.profile,
                             "--loops-alone", "--no-advice", "all", tool=evidence.tool):
        place = counts.label(gcov.Line(loop["file"], loop["line"]))
        shares[place, loop["column"]] += loop["measured"]["share"] if loop["measured"] else 0
    if not shares:
        raise RuntimeError("perfmodel show lists no loops")
    return {place: share for (place, _), share in sorted(shares.items(), key=lambda item: item[1])}


class Warnings(tables.Figure):
    NAME, HEAD = "warnings", ("warnings", f"on loops with {LEAST_SHARE:.0%}")

    def __init__(self, evidence: Evidence):
        super().__init__(evidence)
        messages = evidence.subject.warnings
        if not messages or not messages.exists():
            raise RuntimeError("there is no file of warnings")
        shares = loop_shares(evidence)
        places = {counts.label(gcov.Line(file, int(line)))
                  for file, line in WARNING.findall(messages.read_text(errors="replace"))}
        self.shares = {place: shares.get(place, 0) for place in sorted(places)}

    def cells(self) -> list[str]:
        return [str(len(self.shares)),
                str(sum(share >= LEAST_SHARE for share in self.shares.values()))]

    def details(self) -> list[str]:
        return [f"{place}: {share:.1%} of the time" for place, share in self.shares.items()]

    @staticmethod
    def judge(figures: Sequence["Warnings"]) -> tuple[str, bool]:
        every = [share >= LEAST_SHARE for each in figures for share in each.shares.values()]
        sample = random.Random(SEED).sample(every, min(SAMPLED, len(every)))
        return (f"{sum(sample)} of {len(sample)} sampled are on loops with {LEAST_SHARE:.0%} of "
                f"the time (goal {GOOD} of {SAMPLED}); so are {sum(every)} of all {len(every)}",
                len(sample) == SAMPLED and sum(sample) >= GOOD)
