"""Runs a program in the source's order, and rejects an input on which it is not valid.

Valid means: nothing overflows or leaves its array, the directives are true, and every real is a
small multiple of a power of two, so that sums are exact in any order.  A pointer is an integer: the
number of its buffer, and below that its place in it.
"""

from __future__ import annotations

import dataclasses
import math
from typing import Any, Callable, Iterator, Optional, Sequence

from expressions import Expr, binary, compare, implicitly
from program import Assign, Directive, If, Jump, Loop, Number, Program, Statement, loops_in

PLACE_BITS = 32
PLACE_MASK = (1 << PLACE_BITS) - 1
MOST_ITERATIONS = 1500

Variables = dict[str, Any]
# An address or the number of an iteration, whether it writes, and the statement.
Access = tuple[int, bool, object]
# Returns a Jump that is still to be followed.
Code = Callable[[], Optional[Jump]]


class Invalid(Exception):
    """The program is undefined on this input, or takes too long."""


@dataclasses.dataclass
class State:
    variables: Variables
    buffers: list[list[Number]]

    def element(self, array: str, offset: int) -> Number:
        pointer: int = self.variables[array] + offset
        return self.buffers[pointer >> PLACE_BITS][pointer & PLACE_MASK]

    def copy(self) -> State:
        return State(dict(self.variables), [buffer[:] for buffer in self.buffers])


def _require(holds: bool) -> None:
    if not holds:
        raise Invalid


def fits(value: int, limit: int) -> int:
    if -limit <= value < limit:
        return value
    raise Invalid


def within(index: int, extent: int) -> int:
    if 0 <= index < extent:
        return index
    raise Invalid


def natural(value: int) -> int:
    _require(value >= 0)
    return value


def wrapped(value: int, least: int, count: int) -> int:
    return (value - least) % count + least


def truncated(value: float, least: int, count: int) -> int:
    _require(least <= value < least + count)
    return int(value)


def quotient(a: int, b: int) -> int:
    _require(b != 0)
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def remainder(a: int, b: int) -> int:
    return a - b * quotient(a, b)


def _exact(limit: int, parts: int) -> Callable[[float], float]:
    def checked(value: float) -> float:
        if -limit < value < limit and (value * parts).is_integer() or value != value:
            return value
        raise Invalid
    return checked


def _ignoring_nan(choose: Callable[[float, float], float]) -> Callable[[float, float], float]:
    return lambda a, b: b if math.isnan(a) else a if math.isnan(b) else choose(a, b)


# MOST_ITERATIONS of the largest reals still add up exactly.
FUNCTIONS = {"exact_d": _exact(1 << 32, 256), "exact_f": _exact(1 << 11, 4),
             "fmin": _ignoring_nan(min), "fmax": _ignoring_nan(max),
             **{function.__name__: function for function in
                (fits, within, natural, wrapped, truncated, quotient, remainder)}}


def _in_turn(first: object, second: object) -> bool:
    """Whether OpenMP keeps two statements from running at once."""
    return isinstance(first, Assign) and first is second and bool(first.construct)


class Interpreter:
    """Holds the code of one program, and the state of one run."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.variables: Variables = {}
        self.buffers: list[list[Number]] = []
        self.fuel = 0
        # Another way to run a loop.
        self.overrides: dict[Loop, Code] = {}
        self.checks_directives = False
        self._accesses: Optional[list[Access]] = None
        self._statement: object = None
        self._names = {**FUNCTIONS, "v": self.variables, "load": self.load, "store": self.store,
                       "moved": self._moved}
        self._code: dict[Statement, Code] = {}
        self._headers = {loop: self._header(loop) for loop in loops_in(program.body)}

    def restore(self, state: State) -> None:
        self.variables.clear()
        self.variables.update(state.variables)
        self.buffers = [buffer[:] for buffer in state.buffers]
        self.fuel = MOST_ITERATIONS

    @property
    def state(self) -> State:
        return State(self.variables, self.buffers)

    def run(self, statements: Sequence[Statement]) -> Optional[Jump]:
        for statement in statements:
            jump = (self._code.get(statement) or self._translate(statement))()
            if jump:
                return jump
        return None

    def run_logged(self, statements: Sequence[Statement]) -> tuple[Optional[Jump], list[Access]]:
        accesses: list[Access] = []
        self._accesses = accesses
        try:
            return self.run(statements), accesses
        finally:
            self._accesses = None

    def iterations(self, loop: Loop) -> Iterator[int]:
        """Steps the counter of LOOP, and yields each value for which the body is to run."""
        start, bound, step, test, advance = self._headers[loop]
        name, variables = loop.counter.c, self.variables
        if loop.relation == "do":
            first, last, stride = start(), bound(), step()
            _require(stride != 0)
            trips = max(0, quotient(last - first + stride, stride))
            self._spend(trips)
            for variables[name] in range(first, first + trips * stride, stride):
                yield variables[name]
            variables[name] = first + trips * stride
            return
        variables[name] = start()
        goes_on = loop.form == "do-while" or test()
        while goes_on:
            self._spend(1)
            if loop.form == "countdown":
                variables[name] = advance()
            yield variables[name]
            if loop.form != "countdown":
                variables[name] = advance()
            goes_on = test()
        if loop.form == "countdown":
            variables[name] = advance()

    def run_in_order(self, loop: Loop) -> None:
        if loop.directive and self.checks_directives:
            self._run_checked(loop, loop.directive)
            return
        for _ in self.iterations(loop):
            jump = self.run(loop.body)
            if jump and jump.leaves:
                break

    def function(self, value: Expr) -> Callable[[], Any]:
        made: Callable[[], Any] = eval(f"lambda: {value.python}", self._names)
        return made

    def _header(self, loop: Loop) -> list[Callable[[], Any]]:
        kind = loop.counter.type
        parts = [implicitly(kind, loop.start), loop.bound, loop.step,
                 compare(loop.relation.replace("do", "<="), loop.counter, loop.bound),
                 implicitly(kind, binary("+", loop.counter, loop.step))]
        return [self.function(part) for part in parts]

    def _spend(self, iterations: int) -> None:
        self.fuel -= iterations
        _require(self.fuel >= 0)

    def _translate(self, statement: Statement) -> Code:
        code: Code
        if isinstance(statement, Assign):
            exec(f"def assign(): {statement.python}", self._names)
            assign: Any = self._names["assign"]

            def code() -> None:
                self._statement = statement
                assign()
        elif isinstance(statement, If):
            test = self.function(statement.test)
            then, otherwise = statement.then, statement.otherwise

            def code() -> Optional[Jump]:
                self._statement = statement
                return self.run(then if test() else otherwise)
        elif isinstance(statement, Jump):
            jump = statement

            def code() -> Jump:
                return jump
        else:
            loop = statement

            def code() -> None:
                override = self.overrides.get(loop)
                if override:
                    override()
                else:
                    self.run_in_order(loop)
        self._code[statement] = code
        return code

    def _moved(self, pointer: int, offset: int) -> int:
        within((pointer & PLACE_MASK) + offset, len(self.buffers[pointer >> PLACE_BITS]))
        return pointer + offset

    def load(self, pointer: int, offset: int) -> Number:
        buffer, place = self.buffers[pointer >> PLACE_BITS], (pointer & PLACE_MASK) + offset
        if not 0 <= place < len(buffer):
            raise Invalid
        if self._accesses is not None:
            self._accesses.append((pointer + offset, False, self._statement))
        return buffer[place]

    def store(self, value: Number, pointer: int, offset: int) -> None:
        buffer, place = self.buffers[pointer >> PLACE_BITS], (pointer & PLACE_MASK) + offset
        if not 0 <= place < len(buffer):
            raise Invalid
        if self._accesses is not None:
            self._accesses.append((pointer + offset, True, self._statement))
        buffer[place] = value

    def _bodies(self, loop: Loop) -> Iterator[Sequence[Statement]]:
        """Yields the body for each iteration of LOOP and the loops that are collapsed with it."""
        inner = loop.body[0]
        for _ in self.iterations(loop):
            if isinstance(inner, Loop) and inner.collapsed:
                yield from self._bodies(inner)
            else:
                yield loop.body

    def _run_checked(self, loop: Loop, directive: Directive) -> None:
        """Runs LOOP, and checks that its iterations meet only where DIRECTIVE allows."""
        own = {self.variables[name] >> PLACE_BITS for name in directive.privates}
        earlier: dict[int, list[Access]] = {}
        number = -1
        for number, body in enumerate(self._bodies(loop)):
            for address, writes, statement in self.run_logged(body)[1]:
                for other, wrote, where in earlier.get(address, ()):
                    if other != number and (writes or wrote) and not _in_turn(where, statement):
                        _require(directive.safe_distance is not None and (
                            number - other >= directive.safe_distance
                            or not wrote and where is statement))
                if address >> PLACE_BITS not in own:
                    earlier.setdefault(address, []).append((number, writes, statement))
        _require(number >= 0 or not directive.needs_iteration)
