"""Sets the product's predictions beside the measurements."""

import collections
import dataclasses
import json
import math
import operator
import subprocess
from typing import Optional, Sequence

import product
import promises
import timed.build
from timed.cases import Case
from timed.runs import Measurement, Measurements

DEPTH = operator.itemgetter("depth")


def error_of(predicted: Optional[float], measured: float) -> float:
    """Returns the relative error, which is infinite without a prediction."""
    return math.inf if predicted is None else abs(predicted - measured) / measured


@dataclasses.dataclass
class Prediction:
    cycles: Optional[float] = None
    range: Optional[tuple[float, float]] = None
    confidence: str = "low"
    kind: str = ""
    guessed: bool = False  # it rests on a branch or an index that nothing tells of
    bound: Optional[str] = None
    penalties: dict[str, float] = dataclasses.field(default_factory=dict)
    roofline: Optional[float] = None
    nest_seconds: Optional[float] = None
    trip_count: Optional[float] = None
    iterations_per_pass: Optional[float] = None
    remark: str = ""


@dataclasses.dataclass
class Score:
    case: Case
    measurement: Measurement
    calibrated: Prediction
    unlinked: Prediction  # from the object, in which the address of the loop is still open
    shipped: Prediction
    peer_cycles: Optional[float]

    @property
    def measured(self) -> float:
        return self.measurement.call_cycles / self.case.shape.iterations

    @property
    def error(self) -> float:
        return error_of(self.calibrated.cycles, self.measured)

    @property
    def outcome(self) -> promises.Outcome:
        ours = self.calibrated
        least, most = ours.range or (math.inf, None)
        return promises.Outcome(self.case.key, self.measured, ours.cycles or 0, least,
                                math.inf if most is None else most, ours.confidence)


def prediction_of(loops: list[product.Loop]) -> Prediction:
    """Reads the entries of one kernel."""
    inner = [loop for loop in loops if loop["innermost"]]
    if len(inner) != 1:
        return Prediction(remark=f"{len(inner)} innermost loops are listed")
    loop, = inner
    assumed = [size["name"] for size in loop["sizes"] if size["origin"] == "assumed"]
    remarks = [loop["reason"], assumed and f"assumed {', '.join(assumed)}"]
    remark = "; ".join(filter(None, remarks))
    if loop["cycles_per_iteration"] is None:
        return Prediction(remark=remark)
    return Prediction(
        cycles=loop["cycles_per_iteration"], range=loop["range"], bound=loop["bound"],
        confidence=loop["confidence"], kind=loop["kind"],
        guessed=bool({"guessed branch", "indirect access"} & set(loop["confidence_reasons"])),
        penalties={each["name"]: each["cycles"] for each in loop["ecm"]["penalties"]},
        roofline=loop["roofline"]["cycles_per_iteration"],
        nest_seconds=min(loops, key=DEPTH)["nest_seconds"],
        trip_count=loop["trip_count"], iterations_per_pass=loop["iterations_per_pass"],
        remark=remark)


def objects_of(cases: Sequence[Case]) -> list[product.Word]:
    return sorted({str(timed.build.object_of(case.kernel.source, case.flags)) for case in cases})


def predict(cases: Sequence[Case], machine: product.Word, linked: bool) -> dict[Case, Prediction]:
    batches = collections.defaultdict(list)
    for case in cases:
        batches[case.flags, case.level, case.placement].append(case)
    predictions: dict[Case, Prediction] = {}
    for (flags, _, placement), batch in batches.items():
        sizes = [f"-D{case.kernel.name}:{name}={value}" for case in batch
                 for name, value in case.shape.sizes.items()]
        files: list[product.Word] = [timed.build.library_of(flags)] if linked else objects_of(batch)
        loops = collections.defaultdict(list)
        for loop in product.show("--machine", machine, "--start", "warm", "--placement",
                                 "heap" if placement == "heap" else "staggered", *sizes, *files):
            loops[loop["function"]].append(loop)
        predictions |= {case: prediction_of(loops[case.kernel.name]) for case in batch}
    return predictions


def machine_loops(cases: Sequence[Case]) -> dict[tuple[str, str, int], list[float]]:
    """Returns the iterations in a pass of the versions of each kernel's innermost loop, by the
    flags, the kernel and the number of instructions."""
    versions = collections.defaultdict(list)
    for flags in {case.flags for case in cases}:
        objects = objects_of([case for case in cases if case.flags == flags])
        facts = subprocess.run([product.BUILD / "perfmodel", "facts", *objects],
                               capture_output=True, text=True, check=True).stdout
        for function in json.loads(facts)["functions"]:
            for nest in function["nests"]:
                for version in max(nest["loops"], key=DEPTH)["versions"]:
                    versions[flags, function["symbol"], len(version["insns"])].append(
                        version["iterations_per_pass"])
    return versions


def score(cases: Sequence[Case], measurements: Measurements, machine: product.Word) -> list[Score]:
    calibrated, unlinked = predict(cases, machine, True), predict(cases, machine, False)
    shipped = predict(cases, "native", True)
    versions = machine_loops(cases)

    def peer_cycles(case: Case) -> Optional[float]:
        """Uses the version that ran, so that llvm-mca does not pay if we expect another."""
        peer = measurements[case.key].peer
        if not peer:
            return None
        alike = sorted(versions.get((case.flags, case.kernel.name, peer.instructions), []))
        iterations = (alike[-1 if peer.vectorised else 0] if alike
                      else calibrated[case].iterations_per_pass)
        return peer.cycles_per_pass / iterations if iterations else None

    return [Score(case, measurements[case.key], calibrated[case], unlinked[case], shipped[case],
                  peer_cycles(case)) for case in cases]
