"""Edge inputs on which a program is valid, each with the results of the source's order."""

import dataclasses
import functools
import math
import random
from typing import Optional

from expressions import Type
from interpreter import MOST_ITERATIONS, PLACE_BITS, Interpreter, Invalid, State, wrapped
from program import Array, Loop, Number, Program

# An array starts in the middle of its buffer, as subscripts may be negative.
BUFFER_ELEMENTS = 640
ORIGIN = 128
LOCAL_ELEMENTS = 16
ROWS, ROW_ELEMENTS = 20, 16  # of a table
OVERLAPS = (0, 0, 1, -1, 2, 12, -13)  # elements between two arrays in one buffer
WANTED = 8
ATTEMPTS = 24


@dataclasses.dataclass
class Case:
    ordinary: bool  # no size is odd, and no arrays overlap
    start: State
    before: dict[int, State]  # each loop of the function's own body, by its position
    after: dict[int, State]
    end: State
    iterations: int  # of all loops


@functools.cache
def _pool(kind: Type, data: str) -> list[Number]:
    """Returns numbers to cut buffers from.  There are few different ones, so that ties occur."""
    rng = random.Random(f"{kind.c} {data}")
    count = 4 * BUFFER_ELEMENTS
    if data == "indices":
        return [rng.randrange(6) for _ in range(count)]
    if data == "permutation":
        return [*rng.sample(range(11), 11)] * (count // 11)
    numbers = [rng.randint(-4, 5) for _ in range(count)]
    if kind.bits:
        return [wrapped(number, kind.least, 1 << kind.bits) for number in numbers]
    return [math.nan if data == "nan" and rng.random() < 0.15 else float(number)
            for number in numbers]


def _buffer(rng: random.Random, program: Program, array: Array, ordinary: bool) -> list[Number]:
    data = array.data
    if data == "indices" and rng.random() < 0.3:
        data = "permutation"
    elif "nan" in program.features and not array.type.bits and not ordinary and rng.random() < 0.4:
        data = "nan"
    first = rng.randrange(2 * BUFFER_ELEMENTS)
    count = LOCAL_ELEMENTS if array.role == "local" else BUFFER_ELEMENTS
    return _pool(array.type, data)[first:first + count]


def _add_table(rng: random.Random, state: State, first: int, overlaps: bool) -> int:
    """Returns a table of rows in the buffer of FIRST, which is the buffer before the table's."""
    rows = rng.choices(range(4), k=ROWS) if overlaps else rng.sample(range(ROWS), ROWS)
    state.buffers.append([first + ROW_ELEMENTS * (row - 2) for row in rows])
    return (len(state.buffers) - 1 << PLACE_BITS) + 2


def _describe(rng: random.Random, state: State, array: Array, ordinary: bool) -> int:
    """Makes ARRAY a section of its buffer, maybe transposed or reversed.  Returns its offset."""
    rank = len(array.dimensions)
    extent = (40, 14, 7)[rank - 1]
    stride, offset = 1 if ordinary or rank == 3 else rng.choice((1, 2)), 0
    for number in range(1, rank + 1) if ordinary else rng.sample(range(1, rank + 1), rank):
        backwards = not ordinary and rng.random() < 0.2
        state.variables[f"{array.name}_extent{number}"] = extent
        state.variables[f"{array.name}_stride{number}"] = -stride if backwards else stride
        offset += backwards * stride * (extent - 1)
        stride *= extent
    return offset


def _start(rng: random.Random, program: Program, ordinary: bool) -> State:
    state = State({local.c: 0 for local in program.locals}, [])
    for parameter in program.parameters:
        kind = parameter.variable.type
        odd = parameter.edges and not ordinary and rng.random() < 0.4
        value = rng.choice(parameter.edges if odd else parameter.ordinary)
        state.variables[parameter.variable.c] = (
            wrapped(int(value), kind.least, 1 << kind.bits) if kind.bits else value)
    shareable: list[Array] = []
    overlaps = not ordinary and not program.fortran and rng.random() < 0.3
    for array in program.arrays:
        if array.role == "pointer":
            state.variables[array.name] = 0
            continue
        may_overlap = array.role == "parameter" and not array.restrict
        alike = [other for other in shareable
                 if (other.type, other.rows) == (array.type, array.rows)]
        if overlaps and may_overlap and alike and rng.random() < 0.6:
            pointer = state.variables[rng.choice(alike).name] + rng.choice(
                (0, 1) if array.rows else OVERLAPS)
        else:
            pointer = (len(state.buffers) << PLACE_BITS) + ORIGIN * (array.role == "parameter")
            state.buffers.append(_buffer(rng, program, array, ordinary))
            if array.rows:
                pointer = _add_table(rng, state, pointer, overlaps)
            if array.has_descriptor:
                pointer += _describe(rng, state, array, ordinary)
        state.variables[array.name] = pointer
        shareable += [array] * may_overlap
    return state


def _case(interpreter: Interpreter, start: State, ordinary: bool) -> Optional[Case]:
    before, after = {}, {}
    interpreter.restore(start)
    try:
        for position, statement in enumerate(interpreter.program.body):
            if isinstance(statement, Loop):
                before[position] = interpreter.state.copy()
            interpreter.run([statement])
            if isinstance(statement, Loop):
                after[position] = interpreter.state.copy()
    except Invalid:
        return None
    return Case(ordinary, start, before, after, interpreter.state.copy(),
                MOST_ITERATIONS - interpreter.fuel)


def valid_cases(interpreter: Interpreter) -> list[Case]:
    rng = random.Random(interpreter.program.seed)
    cases: list[Case] = []
    interpreter.checks_directives = True
    for attempt in range(ATTEMPTS):
        ordinary = len(cases) < 2 and attempt < 4
        case = _case(interpreter, _start(rng, interpreter.program, ordinary), ordinary)
        cases += [case] if case else []
        if len(cases) == WANTED:
            break
    interpreter.checks_directives = False
    return cases


def same(a: Number, b: Number) -> bool:
    return a == b or (a != a and b != b)


def difference(arrays: list[Array], start: State, expected: State, got: State) -> Optional[str]:
    """Returns an element in which the buffers of ARRAYS differ, in words."""
    for array in arrays:
        number, origin = divmod(start.variables[array.name], 1 << PLACE_BITS)
        number, origin = (number - 1, ORIGIN) if array.rows else (number, origin)
        if expected.buffers[number] != got.buffers[number]:
            for place, (a, b) in enumerate(zip(expected.buffers[number], got.buffers[number])):
                if not same(a, b):
                    return f"element {place - origin} of {array.name} is {b}, not {a}"
    return None
