"""Tells whether a kernel or a program gives the same output before and after a change."""

import array
import concurrent.futures
import ctypes
import math
import random
import re
from typing import Any, Iterable

import timed.build
from timed.cases import Case

SAME, ROUNDED, DIFFERENT, OTHER_LAYOUT = "same", "rounded", "DIFFERENT", "other layout"
PATTERN_LENGTH = 10007
# What another order of the operations may do to a real of this many bytes.
ROUNDING = {4: 1e-3, 8: 1e-9}
CODES = {"double": "d", "float": "f", "long": "l", "int": "i", "short": "h", "bits": "B"}
SCALARS: dict[str, Any] = {"double": ctypes.c_double, "float": ctypes.c_float, "int": ctypes.c_int,
                           "short": ctypes.c_short}
REAL = re.compile(r"([-+]?\d*\.\d+(?:[eE][-+]?\d+)?)")


def close(before: Iterable[float], after: Iterable[float], tolerance: float) -> bool:
    return all(math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance) or (a != a and b != b)
               for a, b in zip(before, after))


def filled(contents: str, size: int, seed: int) -> "array.array[Any]":
    """Returns SIZE bytes with values in the ranges of data.c."""
    draw = random.Random(seed)
    code = CODES[contents]
    pattern = array.array(code, (1 + draw.random() if code in "df" else
                                 draw.randrange(256 if code == "B" else 1024)
                                 for _ in range(PATTERN_LENGTH)))
    length = size // pattern.itemsize
    return (pattern * (length // PATTERN_LENGTH + 1))[:length]


def call_once(case: Case) -> "list[array.array[Any]]":
    """Returns the arrays that one call leaves, and its result."""
    function = getattr(ctypes.CDLL(str(timed.build.library_of(case.flags))), case.kernel.name)
    function.restype = ctypes.c_double if case.kernel.prototype.startswith("double") else None
    arrays, arguments = [], []
    for seed, each in enumerate(case.kernel.parameters):
        if each.extents is None:
            value = case.shape.values[each.name]
            arguments.append(SCALARS.get(each.type, ctypes.c_long)(
                value if each.type in ("double", "float") else int(value)))
        else:
            arrays.append(filled(each.contents, case.shape.bytes[each.name], seed))
            arguments.append(ctypes.c_void_p(arrays[-1].buffer_info()[0]))
    return [*arrays, array.array("d", [function(*arguments) or 0])]


def compare_calls(before: Case, after: Case) -> str:
    differing = [(a, b) for a, b in zip(call_once(before), call_once(after))
                 if a.tobytes() != b.tobytes()]
    rounding = max((ROUNDING[each.element_bytes] for each in before.kernel.parameters
                    if each.type in ("double", "float")), default=0)
    return (SAME if not differing else
            ROUNDED if all(a.typecode in "df" and close(a, b, rounding) for a, b in differing) else
            DIFFERENT)


def of_kernels(before: Case, after: Case) -> str:
    """They run in another process, since OpenMP's library binds the one that loads it."""
    if before.shape.bytes != after.shape.bytes:
        return OTHER_LAYOUT
    with concurrent.futures.ProcessPoolExecutor(1) as pool:
        return pool.submit(compare_calls, before, after).result()


def of_texts(before: str, after: str) -> str:
    first, second = REAL.split(before), REAL.split(after)
    return (SAME if before == after else
            ROUNDED if first[::2] == second[::2]
            and close(map(float, first[1::2]), map(float, second[1::2]), ROUNDING[8]) else
            DIFFERENT)
