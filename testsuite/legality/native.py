"""Calls compiled code on the interpreter's states: the program itself, and its CUDA."""

import array
import ctypes
import dataclasses
import re
from typing import Any, Optional

from expressions import Type
from interpreter import PLACE_BITS, PLACE_MASK, State
from program import Program

CTYPES: dict[str, Any] = {
    "b": ctypes.c_byte, "B": ctypes.c_ubyte, "h": ctypes.c_short, "H": ctypes.c_ushort,
    "i": ctypes.c_int, "I": ctypes.c_uint, "l": ctypes.c_long, "L": ctypes.c_ulong,
    "f": ctypes.c_float, "d": ctypes.c_double, "P": ctypes.c_void_p}
CODES = {"signed char": "b", "char": "b", "unsigned char": "B", "bool": "B", "short": "h",
         "unsigned short": "H", "int": "i", "unsigned": "I", "long long": "l",
         "unsigned long long": "L", "float": "f", "double": "d"}


class Uncallable(Exception):
    """A parameter is no variable of the source."""


@dataclasses.dataclass
class Routine:
    """A public function of a CUDA file."""
    name: str
    parameters: list[tuple[str, str]]  # type and name
    lines: list[int]  # of the loops that it replaces


def routines(cuda: str) -> list[Routine]:
    heading = " ".join(cuda[:cuda.index("#ifndef")].replace("//", " ").split())
    found = []
    for name, listed in re.findall(r'extern "C" int (\w+)\(([^)]*)\)', cuda):
        about = re.split(r"\bint \w+_gpu\(", heading.split(f"int {name}(")[1])[0]
        found.append(Routine(
            name, re.findall(r"\s*(?:const )?([^,]*?) ?(\w+)(?:,|$)", " ".join(listed.split())),
            [int(line) for line in re.findall(r"does the loop at \S+:(\d+)", about)]))
    return found


class Memory:
    """The buffers of a state, as machine data."""

    def __init__(self, program: Program, state: State) -> None:
        self.state = state
        owners = [one for one in program.arrays if one.role != "pointer"]
        codes = {state.variables[one.name] >> PLACE_BITS: one.type.code for one in owners}
        self.buffers = [array.array(codes.get(number, "d"), buffer)
                        for number, buffer in enumerate(state.buffers)]

    def address(self, pointer: int) -> int:
        buffer = self.buffers[pointer >> PLACE_BITS]
        return buffer.buffer_info()[0] + (pointer & PLACE_MASK) * buffer.itemsize

    def pointer(self, address: Optional[int]) -> int:
        for number, buffer in enumerate(self.buffers):
            place = ((address or 0) - buffer.buffer_info()[0]) // buffer.itemsize
            if 0 <= place < len(buffer):
                return (number << PLACE_BITS) + place
        return -1

    def read(self) -> State:
        return State(dict(self.state.variables), [list(buffer) for buffer in self.buffers])


def call_original(library: ctypes.CDLL, program: Program, start: State) -> State:
    memory = Memory(program, start)
    scalars = [CTYPES[one.variable.type.code](start.variables[one.variable.c])
               for one in program.parameters]
    library[program.name + "_" * program.fortran](
        *(map(ctypes.byref, scalars) if program.fortran else scalars),
        *(ctypes.c_void_p(memory.address(start.variables[one.name]))
          for one in program.array_parameters))
    return memory.read()


def _converted(code: str, value: Any) -> Any:
    return CTYPES[code](value if code in "fd" else int(value))


def call_routine(library: ctypes.CDLL, program: Program, routine: Routine,
                 start: State) -> tuple[int, State, set[str]]:
    """Returns the status, the state afterwards, and the variables that came back."""
    memory = Memory(program, start)
    arrays = {one.name: one for one in program.arrays}
    types: dict[str, Type] = {local.c: local.type for local in program.locals}
    arguments, results = [], {}
    for kind, parameter in routine.parameters:
        final = parameter.startswith("final_")
        name = parameter.removeprefix("final_").rstrip("_")
        known = start.variables.get(name)
        if known is None and not final:
            raise Uncallable(re.sub(r"line_\d+", "line_N", parameter))
        stars = kind.count("*") - final
        if name in arrays and stars:
            value = ctypes.c_void_p(memory.address(start.variables[name]))
        else:
            if name in arrays:
                known = start.buffers[start.variables[name] >> PLACE_BITS][
                    start.variables[name] & PLACE_MASK]
            value = _converted(CODES.get(kind.strip(" *"), "P"), known or 0)
        by_reference = final or stars and name not in arrays
        arguments.append(ctypes.byref(value) if by_reference else value)
        if final and (name in arrays or name in types):
            results[name] = value, stars
    status = library[routine.name](*arguments)
    state = memory.read()
    for name, (value, stars) in results.items():
        got: Any = value.value
        if name in arrays and not stars:
            number, place = divmod(start.variables[name], 1 << PLACE_BITS)
            state.buffers[number][place] = got
        elif stars:
            state.variables[name] = memory.pointer(got)
        else:
            state.variables[name] = CTYPES[types[name].code](got).value if isinstance(
                got, int) else got
    return status, state, set(results)
