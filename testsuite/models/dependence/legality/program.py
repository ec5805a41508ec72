"""A generated function: its variables, arrays and statements."""

from __future__ import annotations

import dataclasses
import functools
from typing import Iterator, Optional, Sequence, Union

from expressions import Expr, Operand, Type, bare, expr, implicitly, variable

Number = Union[int, float]


@dataclasses.dataclass(frozen=True, eq=False)
class Element(Expr):
    """An expression that is an element of an array."""
    address: str = ""  # in Python: a pointer and an offset
    array: str = ""


@dataclasses.dataclass
class Dimension:
    lower: Optional[Expr] = None  # None for a pointer in C, which may be used backwards
    upper: Optional[Expr] = None  # None if it is not declared
    lies: bool = False  # subscripts go past it, as in Fortran's a(n,1)
    stride: Optional[Expr] = None  # from the descriptor of an assumed-shape array


@dataclasses.dataclass
class Array:
    name: str
    type: Type
    dimensions: list[Dimension]  # the slowest first; none for a scalar in memory
    role: str = "parameter"  # or "local", or "pointer" if it is derived from another
    restrict: bool = False
    data: str = "numbers"  # what inputs.py fills it with
    rows: bool = False  # it is a table of pointers to rows

    @property
    def has_descriptor(self) -> bool:
        return any(one.stride for one in self.dimensions)

    @property
    def pointer(self) -> Expr:
        return variable(self.name, self.type.pointer())

    def at(self, *operands: Operand) -> Element:
        subscripts = [expr(one) for one in operands]
        offset = "0"
        for subscript, dimension in list(zip(subscripts, self.dimensions))[self.rows:]:
            lower, upper = dimension.lower, dimension.upper
            own = f"{subscript.python} - {lower.python}" if lower else subscript.python
            if lower and upper and not dimension.lies:
                extent = f"{upper.python} - {lower.python} + 1"
                own = f"within({own}, {extent})"
                offset = (f"{offset} + {own} * {dimension.stride.python}" if dimension.stride else
                          f"({offset}) * ({extent}) + {own}")
            else:
                offset = f"natural({own})" if lower else own
        c = "".join(f"[{bare(one.c)}]" for one in subscripts)
        fortran = ", ".join(bare(one.fortran) for one in reversed(subscripts))
        base = self.pointer.python
        address = f"{f'load({base}, {subscripts[0].python})' if self.rows else base}, {offset}"
        return Element(self.type, self.name + c if c else f"(*{self.name})",
                       f"{self.name}({fortran})" if c else self.name, f"load({address})",
                       self.pointer.reads.union(*(one.reads for one in subscripts)), address,
                       self.name)


@dataclasses.dataclass(eq=False)
class Assign:
    target: Expr  # a variable or an Element
    value: Operand
    construct: str = ""  # of OpenMP, around it: "atomic" or "ordered"

    @property
    def c(self) -> str:
        return f"{bare(self.target.c)} = {bare(expr(self.value).c)}"

    @property
    def python(self) -> str:
        value = implicitly(self.target.type, self.value).python
        if isinstance(self.target, Element):
            return f"store({value}, {self.target.address})"
        return f"{self.target.python} = {value}"


class Move(Assign):
    """Moves as many elements as its value says, by memmove; or clears them, by memset."""

    def __init__(self, target: Element, source: Optional[Element], count: Expr) -> None:
        reads = count.reads | (source.reads if source else frozenset())
        super().__init__(target, dataclasses.replace(count, reads=reads))
        self.first, self.source, self.count = target, source, count

    @property
    def c(self) -> str:
        name, what = ("memmove", f"&{self.source.c}") if self.source else ("memset", "0")
        return f"__builtin_{name}(&{self.first.c}, {what}, {self.count.c} * sizeof(double))"

    @property
    def python(self) -> str:
        value = f"load({self.source.address} + at)" if self.source else "0.0"
        values = f"[{value} for at in range(within({self.count.python}, 100))]"
        return f"[store(value, {self.first.address} + at) for at, value in enumerate({values})]"


@dataclasses.dataclass(eq=False)
class If:
    test: Expr
    then: list[Statement]
    otherwise: list[Statement] = dataclasses.field(default_factory=list)


@dataclasses.dataclass(eq=False)
class Jump:
    leaves: bool  # the loop; or else only the iteration


@dataclasses.dataclass
class Directive:
    """An input on which it is not true is not valid."""
    text: str  # empty for `do concurrent`
    safe_distance: Optional[int] = None  # if it is about vectors: iterations so far apart may meet
    privates: Sequence[str] = ()  # arrays
    needs_iteration: bool = False  # lastprivate is undefined after an empty loop


@dataclasses.dataclass(eq=False)
class Loop:
    """`for (counter = start; counter RELATION bound; counter += step)`.

    A Fortran `do` has the relation "do", and evaluates its bound and step once.  In C, the form
    "do-while" tests only after each iteration, and "countdown" is `for (...; counter-- > bound;)`.
    """
    counter: Expr
    start: Expr
    relation: str
    bound: Expr
    step: Expr
    body: list[Statement] = dataclasses.field(default_factory=list)
    directive: Optional[Directive] = None
    collapsed: bool = False  # into the directive of the loop around it
    form: str = "for"

    @property
    def header_reads(self) -> frozenset[str]:
        return self.start.reads | self.bound.reads | self.step.reads


Statement = Union[Assign, If, Jump, Loop]


@dataclasses.dataclass
class Parameter:
    variable: Expr
    ordinary: Sequence[Number]
    edges: Sequence[Number] = ()


@dataclasses.dataclass
class Program:
    seed: int
    fortran: bool
    parameters: list[Parameter] = dataclasses.field(default_factory=list)
    arrays: list[Array] = dataclasses.field(default_factory=list)
    locals: list[Expr] = dataclasses.field(default_factory=list)
    body: list[Statement] = dataclasses.field(default_factory=list)
    features: set[str] = dataclasses.field(default_factory=set)

    @property
    def name(self) -> str:
        return f"f{self.seed}"

    @functools.cached_property
    def cells(self) -> set[str]:
        """The scalars in memory."""
        return {array.name for array in self.arrays if not array.dimensions}

    @property
    def array_parameters(self) -> list[Array]:
        return [array for array in self.arrays if array.role == "parameter"]


def walk(statements: Sequence[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        if isinstance(statement, If):
            yield from walk(statement.then + statement.otherwise)
        elif isinstance(statement, Loop):
            yield from walk(statement.body)


def loops_in(statements: Sequence[Statement]) -> list[Loop]:
    return [one for one in walk(statements) if isinstance(one, Loop)]


def assigned(statements: Sequence[Statement]) -> set[str]:
    """Returns the variables that STATEMENTS may assign."""
    return {one.counter.c for one in loops_in(statements)} | {
        one.target.c for one in walk(statements)
        if isinstance(one, Assign) and not isinstance(one.target, Element)}


def flow(statements: Sequence[Statement]) -> tuple[set[str], set[str]]:
    """Returns the variables that may be read before they are set, and those that always are set."""
    exposed: set[str] = set()
    killed: set[str] = set()
    always: Optional[set[str]] = None
    for one in statements:
        if isinstance(one, Assign):
            stores = isinstance(one.target, Element)
            exposed |= (expr(one.value).reads | (one.target.reads if stores else set())) - killed
            killed |= set() if stores else {one.target.c}
        elif isinstance(one, If):
            then, otherwise = flow(one.then), flow(one.otherwise)
            exposed |= (one.test.reads | then[0] | otherwise[0]) - killed
            if always is None and any(isinstance(inner, Jump) for inner in walk([one])):
                always = set(killed)
            killed |= then[1] & otherwise[1]
        elif isinstance(one, Loop):
            exposed |= (one.header_reads | flow(one.body)[0] - {one.counter.c}) - killed
            killed.add(one.counter.c)
    return exposed, killed if always is None else always
