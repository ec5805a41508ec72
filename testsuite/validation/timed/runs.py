"""Measures cases with the program in testsuite/validation/timed, and keeps the results."""

import dataclasses
import json
import subprocess
import sys
from typing import Optional, Sequence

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
L3_REPEATS = 2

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
    if not cases:
        return []
    words = schedule_words(schedule, effort)
    print(f"Timing {len(cases)} cases {title}, {words[0]} passes: ", end="", file=sys.stderr,
          flush=True)
    (hertz, nops, quiet), *rows = run_program(cases, *words)
    nop_rates.append(nops)
    print(f"{hertz / 1e9:.2f} GHz, {quiet:.0%} of samples quiet at {nops:.1f} NOPs a cycle",
          file=sys.stderr)
    return [Measurement(case.kernel.digest, case.shape.sizes, cycles, cycles / hertz, spread)
            for case, (cycles, spread) in zip(cases, rows)]


class LastCache:
    """Times cases in L3, which has a slow state that the stopwatch cannot see.  A reference stream
    runs among the cases, and those beside a slow reference are timed again."""

    def __init__(self, size: int, placement: str, effort: float):
        kernel, = timed.kernels.read_file(timed.kernels.REFERENCE)
        self.reference = Case(kernel, "O2", "L3", placement, timed.cases.fit(kernel, size))
        self.effort = effort
        self.seen: list[float] = []
        self.results: dict[Case, Measurement] = {}

    def time(self, cases: Sequence[Case]) -> None:
        mixed: list[Case] = []
        for start in range(0, len(cases), CASES_PER_REFERENCE):
            mixed += [self.reference, *cases[start:start + CASES_PER_REFERENCE]]
        for case, result in zip(mixed, time_cases("in L3", mixed, L3_SCHEDULE, self.effort)):
            if case is self.reference:
                self.seen.append(result.call_cycles)
                continue
            result.reference_cycles = self.seen[-1]
            earlier = self.results.get(case)
            if not earlier or self.seen[-1] < (earlier.reference_cycles or 0):
                self.results[case] = result

    def look(self) -> None:
        """Times the reference alone, in case the state is better now."""
        _, (cycles, _) = run_program([self.reference], *schedule_words(L3_SCHEDULE, self.effort))
        self.seen.append(cycles)

    def disturbed(self) -> list[Case]:
        return [case for case, result in self.results.items()
                if (result.reference_cycles or 0) > SLOW_REFERENCE * min(self.seen)]

    def settle(self) -> None:
        self.look()
        for _ in range(L3_REPEATS):
            self.time(self.disturbed())
        lines = self.reference.shape.iterations
        print(f"The reference stream took {min(self.seen) / lines:.2f} to "
              f"{max(self.seen) / lines:.2f} cycles a line; {len(self.disturbed())} cases stayed "
              "in the slow state of L3", file=sys.stderr)


def measure(cases: Sequence[Case], sizes: dict[str, int], effort: float) -> Measurements:
    """Times CASES, which have one placement, with the share EFFORT of the full schedules."""
    near, far, memory = ([case for case in cases if case.level in levels]
                         for levels in (["L1", "L2"], ["L3"], ["memory"]))
    last_cache = LastCache(sizes["L3"], far[0].placement, effort) if far else None
    if last_cache:
        last_cache.look()
    results = dict(zip(near, time_cases("in L1 and L2", near, NEAR_SCHEDULE, effort)))
    if last_cache:
        last_cache.time(far)
    share = min(1, max(0.5, MEMORY_SCHEDULE_BYTES / sizes["memory"]))
    results |= zip(memory, time_cases("in memory", memory, MEMORY_SCHEDULE, effort * share))
    if last_cache:
        last_cache.settle()
        results |= last_cache.results
    return {case.key: result for case, result in results.items()}
