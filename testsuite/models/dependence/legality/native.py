"""Calls compiled code on the interpreter's states: the program itself, and its CUDA."""

import array
import ctypes
import dataclasses
import re
import struct
from typing import Any, Callable, Optional

from interpreter import PLACE_BITS, PLACE_MASK, Interpreter, State
from program import Array, Loop, Number, Program, loops_in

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
    origins: dict[str, int]  # the lines at which some of its parameters get their values
    arrays: str = ""  # if it runs on resident arrays: what the functions for those start with

    @property
    def leaves_exits(self) -> bool:
        """Whether the caller is to do what comes just before a `break`."""
        return any(name == "final_exit" for _, name in self.parameters)


def routines(cuda: str) -> list[Routine]:
    heading = " ".join(cuda[:cuda.index("#ifndef")].replace("//", " ").split())
    found = []
    for name, listed in re.findall(r'extern "C" int (\w+)\(([^)]*)\)', cuda):
        about = re.split(r"\bint \w+_gpu\(", heading.split(f"int {name}(")[1])[0]
        origins = (re.findall(r"(\w+_at_line_(\d+))", listed)
                   + re.findall(r"(\w+) is the value from line (\d+)", about))
        found.append(Routine(
            name, re.findall(r"\s*(?:const )?([^,]*?) ?(\w+)(?:,|$)", " ".join(listed.split())),
            [int(line) for line in re.findall(r"does the loop at \S+:(\d+)", about)],
            {parameter: int(line) for parameter, line in origins}))
    arrays, = re.findall(r"^int (\w+_gpu)_create\(", cuda, re.M)
    return found + [dataclasses.replace(one, name=f"{one.name}_run", arrays=arrays)
                    for one in found if f"int {one.name}_run(" in cuda]


class Memory:
    """The buffers of a state, as machine data."""

    def __init__(self, program: Program, state: State) -> None:
        self.state = state
        codes = {}
        self.tables = set()
        for owner in program.arrays:
            if owner.role != "pointer":
                number = state.variables[owner.name] >> PLACE_BITS
                codes[number - owner.rows] = owner.type.code
                self.tables |= {number} if owner.rows else set()
        self.buffers: list[array.array[Any]] = []
        for number, buffer in enumerate(state.buffers):
            values: list[Any] = buffer
            if number in self.tables:
                codes[number], values = "L", [self.address(row) for row in values]
            self.buffers.append(array.array(codes.get(number, "d"), values))

    def address(self, pointer: int) -> int:
        buffer = self.buffers[pointer >> PLACE_BITS]
        return buffer.buffer_info()[0] + (pointer & PLACE_MASK) * buffer.itemsize

    def pointer(self, address: Optional[int]) -> int:
        for number, buffer in enumerate(self.buffers):
            place = ((address or 0) - buffer.buffer_info()[0]) // buffer.itemsize
            if 0 <= place < len(buffer):
                return (number << PLACE_BITS) + place
        return -1

    def for_arrays(self, job: Callable[[ctypes.c_void_p, ctypes.c_size_t], int]) -> None:
        """Calls JOB with the address and the bytes of each buffer but the tables."""
        for number, buffer in enumerate(self.buffers):
            address, length = buffer.buffer_info()
            if number not in self.tables and job(ctypes.c_void_p(address),
                                                 ctypes.c_size_t(length * buffer.itemsize)):
                raise RuntimeError(f"{job} fails")

    def read(self) -> State:
        return State(dict(self.state.variables),
                     [self.state.buffers[number] if number in self.tables else list(buffer)
                      for number, buffer in enumerate(self.buffers)])

    def argument(self, passed: Array) -> object:
        """Returns the address of an array, or gfortran's descriptor of it."""
        variables = self.state.variables
        address = self.address(variables[passed.name])
        if not passed.has_descriptor:
            return ctypes.c_void_p(address)
        rank, size = len(passed.dimensions), struct.calcsize(passed.type.code)
        strides, extents = ([variables[f"{passed.name}_{what}{number + 1}"]
                             for number in range(rank)] for what in ("stride", "extent"))
        integer, real = 1, 3
        return struct.pack("PlNibbhl", address, -sum(strides), size, 0, rank,
                           integer if passed.type.bits else real, 0, size) + b"".join(
            struct.pack("lll", stride, 1, extent) for stride, extent in zip(strides, extents))


def call_original(library: ctypes.CDLL, program: Program, start: State) -> State:
    memory = Memory(program, start)
    scalars = [CTYPES[one.variable.type.code](start.variables[one.variable.c])
               for one in program.parameters]
    library[program.name + "_" * program.fortran](
        *(map(ctypes.byref, scalars) if program.fortran else scalars),
        *map(memory.argument, program.array_parameters))
    return memory.read()


def _converted(code: str, value: Any) -> Any:
    return CTYPES[code](value if code in "fd" else int(value))


def _number(program: Program, name: str, start: State, loops: list[Loop]) -> Number:
    """Returns the number that a user would pass for the parameter NAME."""
    stem, _, suffix = name.rpartition("_")
    arrays = {one.name for one in program.arrays}
    if name in arrays or stem in arrays and suffix.isdigit():  # an element
        return start.element(*((name, 0) if name in arrays else (stem, int(suffix))))
    stepped = [loop for loop in loops_in(loops) if loop.step.reads]
    if name == "trips_less_one" and len(stepped) == 1 and stepped[0] in loops[:1]:
        interpreter = Interpreter(program)
        interpreter.restore(start)
        return len(list(interpreter.iterations(stepped[0]))) - 1
    name = stem if stem in start.variables and suffix.isdigit() else name  # it is passed twice
    if name not in start.variables:
        raise Uncallable(f"the source has no {re.sub(r'[0-9]+', 'N', name)}")
    value: Number = start.variables[name]
    return value


def _spoil(address: ctypes.c_void_p, size: ctypes.c_size_t) -> int:
    ctypes.memset(address, 0x7b, size.value)
    return 0


def _call(library: ctypes.CDLL, routine: Routine, memory: Memory, arguments: list[object]) -> int:
    """While arrays are resident, the host has rubbish in their place."""
    if routine.arrays:
        for job in library[f"{routine.arrays}_create"], library[f"{routine.arrays}_upload"]:
            memory.for_arrays(job)
        memory.for_arrays(_spoil)
    status: int = library[routine.name](*arguments)
    if routine.arrays:
        for job in library[f"{routine.arrays}_download"], library[f"{routine.arrays}_destroy"]:
            memory.for_arrays(job)
    return status


def call_routine(library: ctypes.CDLL, program: Program, routine: Routine, loops: list[Loop],
                 start: State) -> tuple[int, State, set[str]]:
    """Returns the status, the state afterwards, and the variables that came back."""
    memory = Memory(program, start)
    arrays = {one.name for one in program.arrays}
    tables = {one.name for one in program.arrays if one.rows}
    types = {local.c: local.type for local in program.locals}
    arguments: list[object] = []
    results = {}
    for kind, parameter in routine.parameters:
        final = parameter.startswith("final_")
        name = parameter.removeprefix("final_").rstrip("_")
        stars = kind.count("*") - final
        array = name if name in arrays else name.rpartition("_")[0]
        if final and (name if stars else array) not in arrays and name not in types:
            arguments.append(None)
            continue
        if stars == 1 and array in tables:  # one of its rows
            value = ctypes.c_void_p(memory.address(int(_number(program, name, start, loops))))
            stars = 0
        elif stars and array in arrays:
            name = array
            value = ctypes.c_void_p(memory.address(start.variables[name]))
        else:
            value = _converted(CODES.get(kind.strip(" *"), "P"),
                               _number(program, name, start, loops))
        arguments.append(ctypes.byref(value) if final or stars and name not in arrays else value)
        if final:
            results[name] = value, stars
        elif stars and name in types:
            results.setdefault(name, (value, 0))
    status = _call(library, routine, memory, arguments)
    state = memory.read()
    for name, (value, stars) in results.items():
        got: Any = value.value
        array, _, element = (name, "", "0") if name in arrays else name.rpartition("_")
        if array in arrays and not stars:
            number, place = divmod(start.variables[array], 1 << PLACE_BITS)
            state.buffers[number][place + int(element)] = got
        elif stars:
            state.variables[name] = memory.pointer(got)
        else:
            state.variables[name] = CTYPES[types[name].code](got).value if isinstance(
                got, int) else got
    return status, state, set(results)
