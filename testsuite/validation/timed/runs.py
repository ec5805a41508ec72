"""Measures cases with the program in testsuite/validation/timed, and keeps the results."""

import dataclasses
import json
import math
import subprocess
import sys
from typing import Optional, Sequence

import product
import timed.build
import timed.cases
import timed.kernels
from timed.cases import Case

STORE = timed.build.FOLDER / "measurements.json"

# Passes, and the seconds of each for a case.  A pass through memory is one call.
NEAR_SCHEDULE = (24, 0.002)
L3_SCHEDULE = (15, 0.006)
MEMORY_SCHEDULE = (8, 0.001)
MEMORY_SCHEDULE_BYTES = 256 * timed.cases.MIB  # more data gets fewer passes
CASES_PER_REFERENCE = 24
SLOW_REFERENCE = 1.15
QUIET, BUSY_SIBLING = 0.95, 0.8  # shares of the best rate of NOPs, and of the issue width
ROUNDS = 3

nop_rates = [0.0]  # of the undisturbed core, as each run of the program saw it


@dataclasses.dataclass
class Peer:
    """What llvm-mca says of the loop that ran most."""
    cycles_per_pass: float
    instructions: int
    branches: bool  # within the loop, which llvm-mca cannot follow
    vectorised: bool = True


@dataclasses.dataclass
class Measurement:
    digest: str
    sizes: dict[str, int]
    call_cycles: float
    call_seconds: float
    spread: float
    reference_cycles: Optional[float] = None  # of the reference stream, at about the same time
    peer: Optional[Peer] = None
    nops_per_cycle: float = 0  # in the passes that count; 0 if all were disturbed

    def badness(self) -> tuple[bool, float]:
        return (self.nops_per_cycle < QUIET * max(nop_rates),
                self.reference_cycles or self.call_cycles)


Measurements = dict[str, Measurement]


def load() -> Measurements:
    stored = json.loads(STORE.read_text()) if STORE.exists() else {}
    return {key: Measurement(**fields | {"peer": fields["peer"] and Peer(**fields["peer"])})
            for key, fields in stored.items()}


def save(measurements: Measurements) -> None:
    STORE.write_text(json.dumps(measurements, default=dataclasses.asdict, indent=1) + "\n")


def is_measured(case: Case, measurements: Measurements) -> bool:
    stored = measurements.get(case.key)
    return (stored is not None and stored.digest == case.kernel.digest
            and stored.sizes == case.shape.sizes)


def describe(case: Case) -> str:
    """Returns CASE as testsuite/validation/timed/cases.h has it."""
    arguments = [f"value {case.shape.values[each.name]}" if each.extents is None
                 else f"{each.contents} {case.shape.bytes[each.name]}"
                 for each in case.kernel.parameters]
    library = timed.build.library_of(case.flags).relative_to(timed.build.FOLDER)
    return f"{library} {case.kernel.name} {case.placement} {len(arguments)} {' '.join(arguments)}\n"


def run_program(cases: Sequence[Case], *words: str) -> list[list[float]]:
    result = subprocess.run([timed.build.FOLDER / "measure", *words], cwd=timed.build.FOLDER,
                            input="".join(map(describe, cases)), stdout=subprocess.PIPE, text=True,
                            check=True)
    return [[float(word) for word in line.split()] for line in result.stdout.splitlines()]


def schedule_words(schedule: tuple[int, float], effort: float) -> tuple[str, str, str]:
    return str(max(1, round(schedule[0] * effort))), str(schedule[1]), str(max(nop_rates))


def time_cases(title: str, cases: Sequence[Case], schedule: tuple[int, float],
               effort: float) -> list[Measurement]:
    words = schedule_words(schedule, effort)
    print(f"Timing {len(cases)} cases {title}, {words[0]} passes: ", end="", file=sys.stderr,
          flush=True)
    (hertz, nops, busy), *rows = run_program(cases, *words)
    nop_rates.append(nops)
    print(f"{hertz / 1e9:.2f} GHz, {nops:.1f} NOPs a cycle; a sibling thread was busy in "
          f"{busy:.0%} of the samples", file=sys.stderr)
    return [Measurement(case.kernel.digest, case.shape.sizes, cycles, cycles / hertz, spread,
                        nops_per_cycle=nops * alone)
            for case, (cycles, spread, alone) in zip(cases, rows)]


class Batch:
    """Cases that are timed together, and again if the host was not in its best state: if a sibling
    thread was busy throughout, or if a reference stream that runs among them was slow.  Other
    guests slow L3 and memory in ways that the stopwatch cannot see."""

    def __init__(self, title: str, cases: Sequence[Case], schedule: tuple[int, float],
                 reference: Optional[Case] = None):
        self.title, self.cases, self.schedule, self.reference = title, cases, schedule, reference
        self.best = math.inf  # cycles of the reference
        self.results: dict[Case, Measurement] = {}

    def disturbed(self, issue_width: float) -> list[Case]:
        least_rate = max(QUIET * max(nop_rates), BUSY_SIBLING * issue_width)
        return [case for case in self.cases
                if not (result := self.results.get(case)) or result.nops_per_cycle < least_rate
                or (result.reference_cycles or 0) > SLOW_REFERENCE * self.best]

    def time(self, cases: Sequence[Case], effort: float) -> None:
        mixed: list[Case] = []
        for start in range(0, len(cases), CASES_PER_REFERENCE):
            mixed += [*filter(None, [self.reference]), *cases[start:start + CASES_PER_REFERENCE]]
        beside = None
        for case, result in zip(mixed, time_cases(self.title, mixed, self.schedule, effort)):
            if case is self.reference:
                beside = result.call_cycles
                self.best = min(self.best, beside)
                continue
            result.reference_cycles = beside
            earlier = self.results.get(case)
            if not earlier or result.badness() < earlier.badness():
                self.results[case] = result


def reference_for(level: str, size: int, placement: str) -> Case:
    kernel, = timed.kernels.read_file(timed.kernels.REFERENCE)
    return Case(kernel, "O2", level, placement, timed.cases.fit(kernel, size))


def calibrated_cycles(case: Case, machine: product.Word) -> float:
    """Returns those of the reference stream on the host as it was when it was calibrated."""
    loop, = product.show("--machine", machine, f"-Dreference:n={case.shape.iterations}",
                         timed.build.object_of(case.kernel.source, case.flags))
    return float(loop["cycles_per_iteration"]) * case.shape.iterations


def measure(cases: Sequence[Case], sizes: dict[str, int], effort: float,
            machine: product.Word) -> Measurements:
    """Times CASES, which have one placement, with the share EFFORT of the full schedules."""
    near, far, memory = ([case for case in cases if case.level in levels]
                         for levels in (["L1", "L2"], ["L3"], ["memory"]))
    share = min(1, max(0.5, MEMORY_SCHEDULE_BYTES / sizes["memory"]))
    stream = reference_for("memory", sizes["memory"], cases[0].placement)
    batches = [Batch("in L1 and L2", near, NEAR_SCHEDULE),
               Batch("in L3", far, L3_SCHEDULE,
                     reference_for("L3", sizes["L3"], cases[0].placement) if far else None),
               Batch("in memory", memory, (round(share * MEMORY_SCHEDULE[0]), MEMORY_SCHEDULE[1]),
                     stream)]
    batches[-1].best = calibrated_cycles(stream, machine)
    issue_width = product.figure_of("native", "issue_width")
    for _ in range(max(1, round(ROUNDS * effort))):
        for batch in batches:
            if left := batch.disturbed(issue_width):
                batch.time(left, effort)
    for batch in batches:
        if left := batch.disturbed(issue_width):
            print(f"{len(left)} of {len(batch.cases)} cases {batch.title} were always disturbed",
                  file=sys.stderr)
    return {case.key: result for batch in batches for case, result in batch.results.items()}
