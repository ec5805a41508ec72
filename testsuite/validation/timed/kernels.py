"""Reads the kernels in kernels/, whose kernel.h describes their annotations."""

import dataclasses
import hashlib
import pathlib
import re
from typing import Optional

import product

FOLDER = product.ROOT / "testsuite/validation/timed/kernels"
REFERENCE = FOLDER / "reference.c"
SET_ASIDE_EVERY = 3

# The bytes of each C type, and what the measuring program fills an array of it with.
TYPES = {"double": (8, "double"), "float": (4, "float"), "long": (8, "long"), "int": (4, "int"),
         "short": (2, "short"), "uint64_t": (8, "bits"), "uint32_t": (4, "bits"),
         "uint8_t": (1, "bits")}

DEFINITION = re.compile(r"^(?:/\*@(?P<clauses>(?:(?!\*/).)*)\*/\n)?"
                        r"KERNEL (?P<prototype>\w+ (?P<name>\w+)\((?P<parameters>[^)]*)\))"
                        r" \{.*?^\}", re.M | re.S)
PARAMETER = re.compile(r"(?:const )?(?P<type>(?:struct )?\w+) (?P<star>\*?)(?:restrict )?"
                       r"(?P<name>\w+)(?P<extents>.*)")
STRUCT = re.compile(r"^(struct \w+) \{(.*?)\};", re.M | re.S)


@dataclasses.dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    element_bytes: int
    contents: str
    extents: Optional[list[str]]  # None for a scalar


@dataclasses.dataclass(frozen=True, eq=False)
class Kernel:
    name: str
    source: pathlib.Path
    set_aside: bool
    digest: str  # changes when the kernel does
    prototype: str
    parameters: list[Parameter]
    scalars: dict[str, str]  # expressions, in the order of their evaluation
    iterations: str
    touches: Optional[str]
    conflicts: bool

    @property
    def family(self) -> str:
        return self.source.stem


def extents_in(text: str) -> list[str]:
    return re.findall(r"\[(?:restrict )?([^]]+)\]", text)


def struct_types(text: str) -> dict[str, tuple[int, str]]:
    types = {}
    for name, body in STRUCT.findall(text):
        members = [line.split(None, 1) for line in body.split(";")[:-1]]
        size = sum(TYPES[kind][0] * int((extents_in(member) or ["1"])[0])
                   for kind, names in members for member in names.split(","))
        types[name] = (size, TYPES[members[0][0]][1])
    return types


def read_parameter(text: str, shapes: dict[str, list[str]],
                   types: dict[str, tuple[int, str]]) -> Parameter:
    match = PARAMETER.fullmatch(" ".join(text.split()))
    if not match or match["type"] not in types:
        raise ValueError(f"cannot read the parameter '{text}'")
    extents = None
    if match["star"] or match["extents"]:
        extents = (shapes.get(match["name"]) or extents_in(match["extents"])
                   or shapes.get("all", ["n"]))
    return Parameter(match["name"], match["type"], *types[match["type"]], extents)


def read_kernel(source: pathlib.Path, position: int, match: re.Match[str],
                types: dict[str, tuple[int, str]]) -> Kernel:
    scalars, shapes, words = {}, {}, {}
    for clause in filter(None, map(str.strip, (match["clauses"] or "").split(";"))):
        name = re.split(r"\W", clause)[0]
        rest = clause[len(name):].strip()
        if name in ("iterations", "touches", "conflicts"):
            words[name] = rest
        elif rest.startswith("="):
            scalars[name] = rest[1:].strip()
        elif rest.startswith("["):
            shapes[name] = extents_in(rest)
        else:
            raise ValueError(f"{match['name']}: cannot read the clause '{clause}'")
    return Kernel(
        name=match["name"], source=source,
        set_aside=position % SET_ASIDE_EVERY == SET_ASIDE_EVERY - 1,
        digest=hashlib.sha256(match[0].encode()).hexdigest()[:16], prototype=match["prototype"],
        parameters=[read_parameter(text, shapes, types) for text in match["parameters"].split(",")],
        scalars=scalars if "n" in scalars else {"n": "x", **scalars},
        iterations=words.get("iterations", "n"), touches=words.get("touches"),
        conflicts="conflicts" in words)


def read_file(source: pathlib.Path) -> list[Kernel]:
    text = source.read_text()
    types = TYPES | struct_types(text)
    matches = list(DEFINITION.finditer(text))
    if (len(matches) != text.count("\nKERNEL ")
            or sum(bool(match["clauses"]) for match in matches) != text.count("/*@")):
        raise ValueError(f"{source}: cannot read every kernel and annotation")
    return [read_kernel(source, position, match, types) for position, match in enumerate(matches)]


def sources() -> list[pathlib.Path]:
    return sorted(FOLDER.glob("*.c"))


def read_families() -> list[Kernel]:
    return [kernel for source in sources() if source != REFERENCE for kernel in read_file(source)]
