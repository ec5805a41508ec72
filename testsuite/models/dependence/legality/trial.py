"""Tries one program: as it was compiled, in each order that is called legal, and as CUDA."""

import collections
import ctypes
import dataclasses
import enum
from typing import Callable, Optional

import native
import orders
from inputs import Case, difference, same, valid_cases
from interpreter import MOST_ITERATIONS, PLACE_BITS, PLACE_MASK, Interpreter, Invalid, State
from program import (Assign, If, Jump, Loop, Program, Statement, assigned, flow, loops_in,
                     walk)

INVALID_VALUE, MEMORY_ALLOCATION = 1, 2  # of cudaError_t


@dataclasses.dataclass
class Subject:
    """A program, and what the product has made of it."""
    program: Program
    flags: list[str]
    places: dict[Statement, range]  # the lines in its file
    verdicts: list[orders.Verdict] = dataclasses.field(default_factory=list)
    options: list[str] = dataclasses.field(default_factory=list)  # of `perfmodel gpu`
    cuda: str = ""
    misplaced: bool = False  # a verdict has a line that is in none of the loops

    def loop_at(self, line: int, inner_loops: int) -> Optional[Loop]:
        """GCC may give a `do concurrent` the line of a statement in it, even that of a loop."""
        around = [loop for loop in loops_in(self.program.body) if line in self.places[loop]][::-1]
        for loop, outer in zip(around, around[1:]):
            if (len(loops_in(loop.body)) >= inner_loops or not outer.directive
                    or outer.directive.text or len(loops_in(outer.body)) > inner_loops):
                return loop
        return around[-1] if around else None


@dataclasses.dataclass
class Failure:
    kind: str
    text: str
    input: str = ""


# Is told what will have failed if the process ends now, and how many iterations are about to run.
Foretell = Callable[[Failure, int], None]


class Count(enum.Enum):
    FORTRAN = "of them in Fortran"
    INPUTS = "valid inputs"
    REORDERED = "runs in another order"
    NOT_MET = "more skipped, as a stated condition fails"
    CALLS = "calls of CUDA"
    REFUSALS = "of them return cudaErrorInvalidValue, with nothing changed"
    ORDINARY_REFUSALS = "of those on an input without odd sizes or overlaps"
    NO_MEMORY = "return cudaErrorMemoryAllocation, with nothing changed"


@dataclasses.dataclass
class Outcome:
    failures: list[Failure] = dataclasses.field(default_factory=list)
    accepted: set[str] = dataclasses.field(default_factory=set)  # and compared on some input
    counts: collections.Counter[Count] = dataclasses.field(default_factory=collections.Counter)
    remarks: set[str] = dataclasses.field(default_factory=set)

    def fail(self, kind: str, text: str, program: Program, case: Case) -> None:
        if all(failure.kind != kind for failure in self.failures):
            self.failures.append(Failure(kind, text, _input_text(program, case)))


def _input_text(program: Program, case: Case) -> str:
    start = case.start
    names = [one.variable.c for one in program.parameters]
    names += [name for name in start.variables if "_stride" in name]
    lines = [", ".join(f"{name} = {start.variables[name]}" for name in names)]
    first: dict[int, str] = {}
    for array in program.array_parameters:
        number, place = divmod(start.variables[array.name], 1 << PLACE_BITS)
        other = first.setdefault(number, array.name)
        shown = start.buffers[number][place:place + 24]
        values = " ".join(f"row@{int(one) & PLACE_MASK}" if array.rows else f"{one:g}"
                          for one in shown)
        distance = start.variables[array.name] - start.variables[other]
        lines.append(f"{array.name} = {values} ..." if other == array.name else
                     f"{array.name} = {other} + {distance}")
    return "\n".join(lines)


def _try_order(interpreter: Interpreter, verdict: orders.Verdict, cases: list[Case],
               outcome: Outcome) -> None:
    program = interpreter.program
    unreadable: set[str] = set()
    for name, variant in orders.variants(interpreter, verdict).items():
        for case in cases:
            try:
                got = orders.run(interpreter, verdict, variant, case, unreadable)
                wrong = difference(program.array_parameters, case.start, case.end, got)
            except orders.NotMet:
                outcome.counts[Count.NOT_MET] += 1
                continue
            except Invalid:
                wrong = "it is undefined, or has other iterations"
            outcome.counts[Count.REORDERED] += 1
            outcome.accepted.add(verdict.kind)
            if wrong:
                outcome.fail(verdict.kind, f"{verdict.text}; {name}, {wrong}", program, case)
                break
    outcome.remarks |= {"a condition names what the source does not have" for _ in unreadable}


def _with_earlier_values(subject: Subject, routine: native.Routine, case: Case,
                         start: State) -> State:
    """Adds the values that parameters name by the line where they are assigned."""
    earlier = {}
    body = subject.program.body
    for parameter, line in routine.origins.items():
        name = parameter.partition("_at_line_")[0]
        if name in start.variables and name not in assigned(body):
            earlier[parameter] = start.variables[name]
        for position, statement in enumerate(body):
            if line in subject.places[statement] and isinstance(statement, Assign) and (
                    name == statement.target.c or name not in start.variables):
                interpreter = Interpreter(subject.program)
                interpreter.restore(case.start)
                interpreter.run(body[:position + 1])
                earlier[parameter] = interpreter.function(statement.target)()
    return State({**start.variables, **earlier}, start.buffers)


def _shows(program: Program, case: Case, position: int, state: State) -> bool:
    """Whether STATE, after the statement at POSITION, changes what the program gives."""
    interpreter = Interpreter(program)
    interpreter.restore(state)
    try:
        interpreter.run(program.body[position + 1:])
    except (Invalid, IndexError):
        return True
    return bool(difference(program.array_parameters, case.start, case.end, interpreter.state))


def _call_fault(library: ctypes.CDLL, subject: Subject, routine: native.Routine, span: list[int],
                case: Case, outcome: Outcome) -> Optional[tuple[str, str]]:
    """Returns the kind and the words of what ROUTINE, for the statements in SPAN, does wrong."""
    program, expected = subject.program, case.after[span[-1]]
    start = _with_earlier_values(subject, routine, case, case.before[span[0]])
    loops = [one for one in program.body[span[0]:span[-1] + 1] if isinstance(one, Loop)]
    status, got, returned = native.call_routine(library, program, routine, loops, start)
    live = flow(program.body[span[-1] + 1:])[0]
    arrays = [one for one in program.arrays if one.role == "parameter" or one.name in live
              and one.role == "local"]
    outcome.counts[Count.CALLS] += 1
    if status in (INVALID_VALUE, MEMORY_ALLOCATION):
        outcome.counts[Count.REFUSALS] += status == INVALID_VALUE
        outcome.counts[Count.ORDINARY_REFUSALS] += status == INVALID_VALUE and case.ordinary
        outcome.counts[Count.NO_MEMORY] += status == MEMORY_ALLOCATION
        wrong = difference(arrays, case.start, start, got) or next(
            (name for name in returned if not same(got.variables[name], start.variables[name])), "")
        return ("cuda-refusal", f"it refuses, but has changed {wrong}") if wrong else None
    if status:
        return "cuda-status", f"it returns {status}"
    outcome.accepted.add("cuda")
    wrong = difference(arrays, case.start, expected, got)
    if wrong and (difference(program.array_parameters, case.start, expected, got)
                  or _shows(program, case, span[-1], State(expected.variables, got.buffers))):
        return "cuda-array", wrong
    between = [one for one in program.body[span[0]:span[-1]] if one not in loops]
    got.variables.update({name: case.before[span[-1]].variables[name]
                          for name in assigned(between) - returned})
    on_exits = [one.then for one in walk(loops) if routine.leaves_exits and isinstance(one, If)
                and isinstance(one.then[-1], Jump) and one.then[-1].leaves]
    for name in sorted(live & assigned(loops) - set().union(*map(assigned, on_exits))):
        if not same(got.variables[name], expected.variables[name]) and _shows(
                program, case, span[-1],
                State({**expected.variables, name: got.variables[name]}, expected.buffers)):
            return (("cuda-final", f"final_{name} is {got.variables[name]}, not "
                     f"{expected.variables[name]}") if name in returned else
                    ("cuda-lost", f"{name} is live afterwards, but has no final_ parameter"))
    return None


def _names(subject: Subject, line: int, loop: Loop) -> bool:
    """Whether LINE stands for LOOP itself, and not for a loop within it."""
    return subject.loop_at(line, len(loops_in(loop.body))) is loop


def _try_cuda(library: ctypes.CDLL, subject: Subject, cases: list[Case], outcome: Outcome,
              foretell: Foretell) -> None:
    program = subject.program
    for routine in native.routines(subject.cuda):
        span = [position for position, statement in enumerate(program.body)
                if isinstance(statement, Loop)
                and any(_names(subject, line, statement) for line in routine.lines)]
        try:
            if len(span) != len(routine.lines):
                raise native.Uncallable("it is for an inner loop")
            about = f"{routine.name}, by `{' '.join(subject.options)}`"
            for case in cases:
                foretell(Failure("cuda-crash", about, _input_text(program, case)), case.iterations)
                fault = _call_fault(library, subject, routine, span, case, outcome)
                if fault:
                    outcome.fail(fault[0], f"{about}: {fault[1]}", program, case)
        except native.Uncallable as error:
            outcome.remarks.add(f"CUDA not called, as {error}")


def try_program(library: ctypes.CDLL, subject: Subject, foretell: Foretell) -> Outcome:
    program, outcome = subject.program, Outcome()
    interpreter = Interpreter(program)
    foretell(Failure("original", "compiled"), MOST_ITERATIONS)
    cases = []
    for case in valid_cases(interpreter):
        wrong = difference(program.array_parameters, case.start, case.end,
                           native.call_original(library, program, case.start))
        if not wrong:
            cases.append(case)
        elif {"-O2", "-O3"} & set(subject.flags) or "layout-lying" in program.features:
            # GCC may believe an extent that lies, and GCC 12 reorders a[j * ld + i] for any ld.
            outcome.remarks.add("an input is dropped, as the optimised nest gives another result")
        else:
            outcome.fail("original", f"compiled, {wrong}", program, case)
    outcome.counts[Count.INPUTS] = len(cases)
    if not cases:
        outcome.remarks.add("no valid input was found")
    if subject.misplaced:
        outcome.remarks.add("a verdict is not tried, as its line is in no loop of its function")
    for verdict in subject.verdicts:
        _try_order(interpreter, verdict, cases, outcome)
    if subject.cuda:
        _try_cuda(library, subject, cases, outcome, foretell)
    return outcome
