"""Figure: every loop with 2% of a program's time against its part of the quickest profiled run."""

import collections
from typing import Any, Sequence

import product
import promises
from programs import predictions
from recorded import measurements, tables
from recorded.evidence import Evidence
from timed.report import both_errors, quantile

HOT_SHARE = 0.02
MEDIAN_ERROR, TAIL_ERROR = 0.1, 0.3
HIGH_SHARE = 0.5
POOLED_RUNS = 3
MINOR_SHARE = 0.1  # of a loop's time, that may have less confidence than it


def carriers(prediction: predictions.Prediction, least_seconds: float) -> list[str]:
    """Returns for each loop the nearest at or around it that has code of its own, and that takes
    LEAST_SECONDS at each entry."""
    loops = prediction["loops"]
    keys = [measurements.loop_key(loop) for loop in loops]
    path: list[predictions.Prediction] = []
    for node in prediction["tree"]:
        path[int(node["depth"]):] = [node]
        around = [each["index"] for each in path
                  if each["kind"] == "loop" and loops[each["index"]]["machine_loop"]
                  and each["seconds"] >= least_seconds * each["runs"]]
        if node["kind"] == "loop" and around:
            keys[node["index"]] = measurements.loop_key(loops[around[-1]])
    return keys


def outcome(name: str, measured: float, parts: list[predictions.Prediction]) -> promises.Outcome:
    """A loop that was not predicted has no time, and no range."""
    seconds = sum(part["own_seconds"] for part in parts)
    levels = [promises.CONFIDENCES.index(part["confidence"]) for part in parts
              if part["own_seconds"] > MINOR_SHARE * seconds]
    least, most = (sum(part["own_range"][end] for part in parts) for end in (0, 1))
    return promises.Outcome(name, measured, seconds, least, most,
                            promises.CONFIDENCES[max(levels, default=-1)])


def joined(seconds: dict[str, float], homes: dict[str, str]) -> dict[str, float]:
    sums: dict[str, float] = collections.defaultdict(float)
    for key, own in seconds.items():
        sums[homes.get(key, key)] += own
    return sums


def at_clock(run: dict[str, Any], hertz: float, waiting: set[str]) -> dict[str, float]:
    """Returns the seconds of RUN had the core's clock been HERTZ.  Loops that are WAITING for
    memory do not follow it."""
    scale = run["hertz"] / hertz
    seconds = {key: own * (1 if key in waiting else scale) for key, own in run["seconds"].items()}
    seconds[""] -= (scale - 1) * sum(run["seconds"].get(key, 0) for key in waiting)
    return seconds


def least_run(rounds: list[dict[str, float]]) -> dict[str, float]:
    """Returns the quickest run, with the shares of the few quickest.  The least of each loop by
    itself would be that of the run which happened to sample it least."""
    quickest = sorted(rounds, key=lambda each: each[""])[:POOLED_RUNS]
    scale = quickest[0][""] / sum(each[""] for each in quickest)
    return {key: scale * sum(each.get(key, 0) for each in quickest)
            for key in {key for each in quickest for key in each}}


class HotLoops(tables.Figure):
    NAME, HEAD = "hot loops", (f"loops with {HOT_SHARE:.0%}", "errors", "in range", "high")
    LEAST_SECONDS = 0.0

    def __init__(self, evidence: Evidence):
        super().__init__(evidence)
        prediction = evidence.predict(evidence.subject.large)
        parts = collections.defaultdict(list)
        homes = {}
        for key, loop in zip(carriers(prediction, self.LEAST_SECONDS), prediction["loops"]):
            parts[key].append(loop)
            if loop["machine_loop"]:
                homes[measurements.loop_key(loop)] = key
        hertz = product.figure_of(evidence.machine[-1] if evidence.machine else "host", "clock")
        waiting = {measurements.loop_key(loop) for loop in prediction["loops"]
                   if loop["bound"] == "memory"}
        seconds = least_run([joined(at_clock(each, hertz, waiting), homes)
                             for each in measurements.load(evidence.subject, "loops")])
        self.loops = [outcome(key, seconds[key], parts[key]) for key in sorted(seconds)
                      if key and seconds[key] >= HOT_SHARE * seconds[""]]

    def cells(self) -> list[str]:
        return [str(len(self.loops)), both_errors([abs(each.error) for each in self.loops]),
                str(sum(each.inside for each in self.loops)),
                str(sum(each.confidence == "high" for each in self.loops))]

    def details(self) -> list[str]:
        return [f"{each.name}: measured {each.measured:.3g} s, predicted {each.predicted:.3g} s "
                f"({each.least:.3g} to {each.most:.3g}, {each.confidence}), {each.error:+.0%}"
                for each in self.loops]

    @staticmethod
    def judge(figures: Sequence["HotLoops"]) -> tuple[str, bool]:
        loops = [loop for each in figures for loop in each.loops]
        errors = [abs(each.error) for each in loops]
        high = sum(each.confidence == "high" for each in loops)
        return (f"median / 90th percentile error {both_errors(errors)} over {len(loops)} (goal "
                f"{MEDIAN_ERROR:.0%} / {TAIL_ERROR:.0%}); {promises.coverage(loops)}",
                quantile(errors, 0.5) <= MEDIAN_ERROR and quantile(errors, 0.9) <= TAIL_ERROR
                and high >= HIGH_SHARE * len(loops) and promises.kept(loops))


class HotNests(HotLoops):
    """The core runs a tiny inner loop together with the code around it, so samples cannot tell the
    two apart.  Here it counts with that."""
    NAME, HEAD = "hot loops, with their tiny inner loops", ("with tiny ones", *HotLoops.HEAD[1:])
    LEAST_SECONDS = 30e-9
