"""Sizes each kernel for each level of the host's memory hierarchy."""

import bisect
import dataclasses
import functools
import math
import pathlib
import types
from typing import Any, Iterable

from timed.kernels import Kernel

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
FLAG_SETS = {"O2": ["-O2"], "O3": ["-O3", "-march=native"]}
FALLBACK_CACHES = {1: 32 * KIB, 2: MIB, 3: 32 * MIB}
CUBIC_ITERATIONS = 2_000_000  # beyond which a cubic nest shortens its outer loop
NEAR_BYTES = 128  # a pitch this close to a multiple of 4 KiB causes conflicts


def few(x: int, least: int) -> int:
    return min(x, max(least, CUBIC_ITERATIONS // (x * x)))


def pow2(x: int) -> int:
    return 1 << x.bit_length() - 1


@functools.cache
def compiled(expression: str) -> types.CodeType:
    code: types.CodeType = compile(f"({expression})", expression, "eval")
    return code


class Shape:
    """The arguments of a kernel at the scale X."""

    def __init__(self, kernel: Kernel, x: int):
        self.values: dict[str, Any] = {"x": x}
        for name, expression in kernel.scalars.items():
            self.values[name] = self.evaluate(expression)
        self.sizes: dict[str, int] = {
            each.name: self.values[each.name] for each in kernel.parameters
            if each.extents is None and each.type in ("int", "long")}
        self.bytes: dict[str, int] = {}
        self.pitches: list[int] = []
        for array in kernel.parameters:
            if array.extents is not None:
                extents = [self.evaluate(extent) for extent in array.extents]
                spans = [array.element_bytes * math.prod(extents[i:]) for i in range(len(extents))]
                self.bytes[array.name] = spans[0]
                self.pitches += spans[1:]
        self.span = sum(self.bytes.values())
        self.touched: int = self.evaluate(kernel.touches) if kernel.touches else self.span
        self.iterations: int = self.evaluate(kernel.iterations)

    def evaluate(self, expression: str) -> Any:
        return eval(compiled(expression), {"few": few, "pow2": pow2}, self.values)

    def conflicts(self) -> bool:
        return any(pitch >= KIB and (pitch % KIB == 0
                                     or (pitch + NEAR_BYTES) % (4 * KIB) < 2 * NEAR_BYTES)
                   for pitch in self.pitches)


@dataclasses.dataclass(frozen=True, eq=False)
class Case:
    kernel: Kernel
    flags: str
    level: str
    placement: str
    shape: Shape

    @property
    def key(self) -> str:
        return f"{self.kernel.name} {self.flags} {self.level} {self.placement}"


def host_caches() -> dict[int, int]:
    """Returns the bytes of the data caches by level; empty if the system does not say."""
    caches = {}
    for index in pathlib.Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"):
        try:
            kind, level, size = ((index / name).read_text().strip()
                                 for name in ("type", "level", "size"))
            if kind != "Instruction" and int(size[:-1]):
                caches[int(level)] = int(size[:-1]) * {"K": KIB, "M": MIB}[size[-1]]
        except (OSError, ValueError, KeyError):
            continue
    return caches if 1 in caches and 2 in caches else {}


def level_sizes(caches: dict[int, int]) -> dict[str, int]:
    """Returns the bytes of data that lie well inside each level."""
    sizes = {"L1": caches[1] * 5 // 8, "L2": math.isqrt(caches[1] * caches[2])}
    if 3 not in caches:  # there may still be a system cache that is not listed
        return sizes | {"memory": max(8 * caches[2], 256 * MIB)}
    return sizes | {"L3": min(math.isqrt(caches[2] * caches[3]), 8 * caches[2]),
                    "memory": min(8 * caches[3], max(GIB, 2 * caches[3]))}


def fit(kernel: Kernel, size: int) -> Shape:
    """Returns the largest shape that touches at most SIZE bytes and has no unwanted conflicts."""
    def too_large(x: int) -> bool:
        shape = Shape(kernel, x)
        return shape.touched > size or shape.span > max(GIB, 2 * size)

    largest = max(1, bisect.bisect(range(1, size), False, key=too_large))
    for x in range(largest, max(largest // 2, largest - KIB), -1):
        shape = Shape(kernel, x)
        if shape.iterations > 0 and (kernel.conflicts or not shape.conflicts()):
            return shape
    raise ValueError(f"{kernel.name} has no shape of {size} bytes")


def plan(kernels: Iterable[Kernel], sizes: dict[str, int], placement: str) -> list[Case]:
    """PLACEMENT is `heap`, or `huge`, which makes no difference to the nearer caches."""
    cases = []
    for kernel in kernels:
        for level, size in sizes.items():
            shape = fit(kernel, size)
            if placement == "heap" or level in ("L3", "memory"):
                cases += [Case(kernel, flags, level, placement, shape) for flags in FLAG_SETS]
    return cases
