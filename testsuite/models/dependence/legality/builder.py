"""The random parts of a program: sizes, loops, arrays, subscripts, values and tests."""

import random
from typing import Callable, Optional, Sequence, TypeVar

from expressions import (FLOAT, INT, LONG, REAL, SCHAR, SHORT, UCHAR, UINT, ULONG, USHORT, Expr,
                         Operand, Type, absolute, binary, cast, compare, expr, extreme, implicitly,
                         logical, modulo, negation, select, shift, unseen, variable)
from program import (Array, Assign, Dimension, Element, Loop, Number, Parameter, Program, Statement,
                     assigned, flow)

T = TypeVar("T")
Options = dict[str, Callable[[], T]]

PITCH = 14  # of rows with a constant length; more than any ordinary size
HALO = 2


class Builder:
    """Makes one program.  Each part is plain, or with the probability `wildness` is unusual."""

    def __init__(self, seed: int, fortran: bool) -> None:
        self.rng = random.Random(seed)
        self.program = Program(seed, fortran)
        self.fortran = fortran
        self.wildness = self.rng.choice((0, 0, 0.1, 0.1, 0.2, 0.35))
        self.rank = self.rng.choice((1, 1, 1, 2, 2, 2, 2, 3))
        self.layout = self.rng.choice(
            ("declared", "leading", "halo", "halo", "lying", "flat", "shape") if fortran else
            ("declared", "leading", "flat", "flat", "rows" if self.rank == 2 else "declared"))
        self.program.features.add(f"layout-{self.layout}")
        self.index_type = self.rng.choice(
            (INT, INT, INT, LONG) if fortran else (INT, INT, INT, INT, LONG, UINT, ULONG))
        self.restrict = self.chance(0.6)
        self.first = self.rng.choice((0, 1, 1, 2)) + fortran  # the usual start of a loop
        self.prelude: list[Statement] = []  # before the nest that is being made
        self.around: list[list[Statement]] = []  # before each of the loops that are being made
        self.counters: list[Expr] = []  # as integers, outermost first
        self.live: list[Expr] = []  # what the function reports at its end
        self.results: list[Expr] = []  # those of them that an earlier nest has computed
        self.reductions: dict[str, str] = {}  # variable -> its operator in a clause
        self.private_arrays: dict[str, str] = {}  # array -> its clause
        self._places: dict[str, tuple[list[int], list[int]]] = {}
        self._pitches: dict[str, list[Operand]] = {}
        self._names = 0

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def operand(self, *options: Operand) -> Expr:
        return expr(self.rng.choice(options))

    def wild(self) -> bool:
        return self.chance(self.wildness)

    def one_of(self, options: Options[T], only_c: Optional[Options[T]] = None) -> T:
        """Makes one of the options, and notes its name as a feature."""
        options = options if self.fortran or not only_c else {**options, **only_c}
        name = self.rng.choice(list(options))
        self.program.features.add(name)
        return options[name]()

    def drop_unused(self) -> None:
        """Removes the parameters that were made for an option that was not taken."""
        program = self.program
        used = flow(program.body)[0] | assigned(program.body)
        program.arrays = [array for array in program.arrays if array.name in used]
        used.update(*(bound.reads for array in program.arrays for one in array.dimensions
                      for bound in (one.lower, one.upper) if bound))
        program.parameters = [one for one in program.parameters if one.variable.c in used]

    # Variables

    def parameter(self, name: str, kind: Type, ordinary: Sequence[Number],
                  edges: Sequence[Number] = ()) -> Expr:
        for known in self.program.parameters:
            if known.variable.c == name:
                return known.variable
        self.program.parameters.append(Parameter(variable(name, kind), ordinary, edges))
        return self.program.parameters[-1].variable

    def size(self, axis: int) -> Expr:
        sizes = ((7, 10, 19), (5, 6, 9), (3, 4, 5))[self.rank - 1]
        edges = (0, 1, 2, 3, 3) + (-1, -3) * self.index_type.signed + (70, 300) * (self.rank == 1)
        return self.parameter("nml"[axis % 3], self.index_type, sizes, edges)

    def offset(self) -> Expr:
        kind = self.integer_type() if self.wild() else INT
        return self.parameter(self.rng.choice("sr"), kind, (0, 1, 2, 3), (-1, -2, -3, -5, 0, 4, 9))

    def stride(self) -> Expr:
        return self.parameter("inc", INT, (1, 2, 3), (-1, -2, 0))

    def flag(self) -> Expr:
        return compare("!=", self.parameter("flag", INT, (0, 1)), 0)

    def factor(self) -> Expr:
        return self.parameter("alpha", REAL, (2.0, -1.0, 3.0), (0.0, 0.5))

    def integer_type(self) -> Type:
        return self.rng.choice(
            (INT, LONG) if self.fortran else (INT, LONG, UINT, ULONG, UCHAR, SCHAR, SHORT, USHORT))

    def fresh(self, stem: str) -> str:
        self._names += 1
        return f"{stem}{self._names}"

    def local(self, stem: str, kind: Type, first: Operand, live: float = 0.5,
              inner: float = 0) -> Expr:
        """Returns a new variable.  With the probability INNER it starts anew in an outer loop."""
        earlier = [one for one in self.results if one.c.startswith(stem) and one.type == kind]
        if earlier and live and self.chance(0.6):
            self.program.features.add("variable-goes-on")
            self.reductions[earlier[0].c] = ""
            return earlier[0]
        made = variable(self.fresh(stem), kind)
        self.program.locals.append(made)
        self.prelude.append(Assign(made, first))
        if len(self.around) > 1 and self.chance(inner):
            self.rng.choice(self.around[1:]).append(Assign(made, first))
        if self.chance(live):
            self.live.append(made)
        return made

    def invariant(self, origin: Optional[Expr] = None) -> Expr:
        """Returns a small integer that no loop changes, often through a variable of its own."""
        s = origin or self.offset()
        value = self.one_of({
            "offset": lambda: s,
            "max": lambda: extreme("max", s, self.rng.choice((0, 1))),
            "min": lambda: extreme("min", s, self.operand(0, 2, self.offset())),
            "abs": lambda: absolute(s),
            "negated": lambda: -s,
            "shift": lambda: shift(">>", s, 1),
            "mask": lambda: s & self.rng.choice((1, 3, -2)),
            "or": lambda: binary("|", s, 1),
            "quotient": lambda: s // 2,
            "rounded": lambda: s // 2 * 2,
            "remainder": lambda: s % self.rng.choice((2, 3)),
            "chosen": lambda: select(self.flag(), s, self.rng.choice((0, 1))),
            "truncated": lambda: cast(INT, s * 0.5),
            "loaded": lambda: self.indices().at(1),
            "unseen": lambda: self._named(unseen(s)),
        }, {"narrowed": lambda: cast(self.rng.choice((UCHAR, SCHAR)), s + 126) - 126})
        return self._named(value) if self.chance(0.4) else value

    def _named(self, value: Expr) -> Expr:
        return self.local("o", value.type, value, live=0)

    # Loops

    def limits(self, axis: int) -> tuple[Expr, Expr]:
        """Returns the usual first and last value along AXIS."""
        if self.layout == "halo":
            low = self.parameter(f"lo{axis % 3}", INT, (1, 1, 0), (-4, -1, 3))
            return low, self.parameter(f"hi{axis % 3}", INT, (4, 5) if self.rank > 2 else (5, 7, 8),
                                       (0, 1, 2, -2))
        return expr(self.first), self.size(axis)

    def _bound(self, usual: Expr) -> Expr:
        options: Options[Expr] = {
            "bound-offset": lambda: usual + self.invariant(),
            "bound-less": lambda: usual - self.invariant(),
            "bound-min": lambda: extreme("min", usual, self.operand(4, self.size(1))),
            "bound-max": lambda: extreme("max", usual, self.invariant()),
            "bound-half": lambda: shift(">>", usual, 1) if self.chance(0.5) else usual // 2,
            "bound-in-memory": lambda: self.array("limit", INT, 0, "indices").at(),
            "bound-constant": lambda: expr(self.rng.choice((0, 1, 2, 4))),
        }
        if self.counters:
            outer = self.rng.choice(self.counters)
            options.update({
                "bound-band": lambda: extreme(self.rng.choice(("min", "max")), usual, outer + 1),
                "bound-falling": lambda: usual - outer,
                "bound-loaded": lambda: self.indices().at(outer + self.rng.choice((0, 1))),
                "bound-parity": lambda: usual + (outer & 1),
                "bound-double": lambda: outer * 2})
        return self.one_of(options)

    def loop(self, axis: int, usual: bool = False) -> Loop:
        """Returns a loop without a body."""
        kind = self.index_type
        low, high = self.limits(axis)
        step, down = expr(1), False
        if not usual:
            kind = self.integer_type() if self.wild() and self.chance(0.5) else kind
            low = self._bound(low) if self.wild() else low
            high = self._bound(high) if self.wild() else high
            if self.counters and self.chance(0.15):
                self.program.features.add("triangular")
                edge = self.counters[-1] + self.rng.choice((0, 0, 1, -1))
                low, high = (edge, high) if self.chance(0.5) else (low, edge)
            down = self.chance(0.1 + self.wildness / 2)
            if self.wild():
                step = self.one_of({"step": lambda: expr(self.rng.choice((2, 3))),
                                    "step-variable": self.stride})
        relation = "do" if self.fortran else self.rng.choice(("<", "<", "<", "<="))
        if down:
            self.program.features.add("downwards")
            low, high = high, low
            step = expr(-int(step.c)) if step.c.isdigit() else -step
            relation = relation.replace("<", ">")
        if not self.fortran and not usual and self.wild() and self.chance(0.3):
            relation = "!="
        if self.fortran:
            low, high, step = (part if part.c.strip("(-)").isdigit() else implicitly(kind, part)
                               for part in (low, high, step))
        made = Loop(self.counter(kind, len(self.counters)), low, relation, high, step)
        if not self.fortran and not usual and self.chance(0.05 + self.wildness / 3):
            self._reform(made, down)
        return made

    def _reform(self, loop: Loop, down: bool) -> None:
        """Gives LOOP a form that only C has."""
        def countdown() -> None:
            loop.start, loop.bound = (loop.start, loop.bound) if down else (loop.bound, loop.start)
            loop.form, loop.relation, loop.step = "countdown", ">", expr(-1)

        def tests_last() -> None:
            loop.form = "do-while"

        def wraps() -> None:
            kind = self.rng.choice((UCHAR, SCHAR))
            loop.counter = self.counter(kind, len(self.counters))
            loop.start = cast(kind, self.offset() + (kind.least + 252))
            loop.bound = cast(kind, loop.start + self.size(len(self.counters)))
            loop.relation, loop.step = "!=", expr(1)

        self.one_of({"countdown": countdown, "do-while": tests_last, "counter-wraps": wraps})

    def counter(self, kind: Type, depth: int) -> Expr:
        made = variable("ijkh"[depth] + ("" if kind == self.index_type else kind.code.lower() * (
            1 + kind.code.isupper())), kind)
        known = [local for local in self.program.locals if local.c == made.c]
        if not known and (self.fortran or self.chance(0.25)):
            self.program.locals.append(made)
            self.program.body.insert(0, Assign(made, 0))
            if self.chance(0.1 if self.fortran else 0.5):
                self.program.features.add("live-counter")
                self.live.append(made)
        return made

    # Arrays

    def _unbounded(self, lower_in_fortran: int) -> Dimension:
        return Dimension(expr(lower_in_fortran) if self.fortran else None)

    def _dimensions(self, name: str, rank: int) -> list[Dimension]:
        if self.layout == "halo" and rank == self.rank:
            return [Dimension(self.limits(axis)[0] - HALO, self.limits(axis)[1] + HALO)
                    for axis in range(rank)]
        if self.layout == "shape":
            lower = expr(self.rng.choice((1, 1, 0)))
            return [Dimension(lower, variable(f"{name}_extent{number}", LONG) + lower - 1,
                              stride=variable(f"{name}_stride{number}", LONG))
                    for number in range(rank, 0, -1)]
        if self.layout == "rows":
            return [Dimension(), Dimension(expr(0), expr(PITCH - 1))]
        if rank == 1:
            lies = self.layout == "lying"
            return [Dimension(expr(1), expr(1), True) if lies else
                    self._unbounded(self.rng.choice((1, 1, 0, -8)))]
        pitch = PITCH if rank == 2 else 7
        leading = self.parameter("ld", INT, (pitch,), (1, 2, 3, 5, 9) + (0, -pitch) * (
            self.layout == "flat")) if self.layout in ("leading", "flat") else expr(pitch)
        if self.layout == "flat":
            self._pitches[name] = [self.operand(leading, leading, pitch, self.size(axis))
                                   for axis in range(1, rank)]
            return [self._unbounded(-8)]
        lower = expr(int(self.fortran))
        upper = leading if self.fortran else expr(pitch - 1) if leading.c.isdigit() else leading - 1
        slowest = Dimension(lower, expr(1), True) if self.layout == "lying" else self._unbounded(1)
        return [slowest] + [Dimension(lower, upper)] * (rank - 1)

    def array(self, name: str, kind: Type, rank: int, data: str = "numbers") -> Array:
        for known in self.program.arrays:
            if known.name == name:
                return known
        restrict = self.restrict != self.wild()
        made = Array(name, kind, self._dimensions(name, rank) if rank else [], "parameter",
                     restrict, data, self.layout == "rows" and rank == 2)
        self.program.arrays.append(made)
        return made

    def share_layout(self, first: Array, second: Array) -> None:
        second.dimensions = second.dimensions if first.has_descriptor else first.dimensions
        self._pitches[second.name] = self._pitches.get(first.name, [])
        for array in (first, second):
            self._places[array.name] = list(range(self.rank)), [0] * self.rank

    def vector(self, name: str, kind: Type, data: str = "numbers") -> Array:
        """Returns an array that takes any one subscript."""
        made = self.array(name, kind, 0, data)
        made.dimensions = [self._unbounded(-8)]
        return made

    def indices(self) -> Array:
        return self.vector("idx", INT, "indices")

    def element_type(self) -> Type:
        return self.rng.choice((FLOAT, INT, self.integer_type())) if self.chance(0.15) else REAL

    def output(self) -> Array:
        return self.array(self.rng.choice("aab"), self.element_type(), self.rank)

    def source(self) -> Array:
        if self.chance(0.15 + self.wildness):
            return self.output()
        if self.chance(0.25):
            return self.vector("y", self.element_type())
        return self.array("x", self.element_type(), self.rank)

    def subscript(self, counter: Expr, axis: int) -> Expr:
        """Returns an unusual function of COUNTER."""
        other = self.rng.choice(self.counters or [counter])
        low, high = self.limits(axis)
        small = self.rng.choice((1, -1, 2, -2))
        near: Options[Expr] = {"neighbour": lambda: counter + small,
                               "shifted": lambda: counter + self.invariant()}
        return self.one_of(near) if self.chance(0.5) else self.one_of({
            "reversed": lambda: high - counter + int(self.fortran),
            "scaled": lambda: counter * 2 + self.rng.choice((0, 1, -1)),
            "strided": lambda: counter * self.stride(),
            "halved": lambda: (counter + small) // 2,
            "index-shift": lambda: shift(">>", counter + self.offset(), 1),
            "index-left": lambda: binary("|", shift("<<", counter, 1), self.rng.choice((1, 2))),
            "index-mask": lambda: counter & self.rng.choice((1, 3, 7, -2, 255)),
            "index-xor": lambda: counter ^ 1,
            "index-remainder": lambda: (counter + small) % self.operand(2, 3, high),
            "index-modulo": lambda: modulo(counter + small, 5),
            "clamped": lambda: extreme("max", counter - 1, low) if small < 0 else extreme(
                "min", counter + 1, high),
            "periodic": lambda: select(compare("==", counter, low), high, counter - 1),
            "index-abs": lambda: absolute(counter - 3),
            "diagonal": lambda: counter + other if small > 0 else counter - other + 4,
            "other-counter": lambda: other,
            "product": lambda: counter * other,
            "packed": lambda: counter * (counter + small) // 2,
            "fixed": lambda: self.rng.choice((low, high, expr(2))),
            "indirect": lambda: self.indices().at(counter),
            "through-real": lambda: cast(INT, counter * self.factor()),
        }, {
            "index-narrow": lambda: cast(self.rng.choice((UCHAR, SCHAR)), counter * self.rng.choice(
                (1, 64, 128)) + self.rng.choice((0, 124, 252))),
            "index-truncated": lambda: cast(INT, counter * self.parameter(
                "big", LONG, (1, (1 << 32) + 1), (1 << 32, (1 << 53) + 1)) + other),
            "index-wraps": lambda: cast(UINT, counter) * (1 << 30) * 2 + other,
            "index-unsigned": lambda: cast(UINT, counter) + self.offset()})

    def at(self, array: Array, moves: float = 0, shift_by: Operand = 0) -> Element:
        """Returns an element of ARRAY.  Its subscripts are always the same, unless they are wild;
        or with the probability MOVES, those of a neighbour.  SHIFT_BY is added to the first."""
        pitches = self._pitches.get(array.name, [])
        rank = len(array.dimensions) + len(pitches)
        if array.name not in self._places or self.wild() and self.chance(0.3):
            axes = list(range(self.rank))
            axes = self.rng.sample(axes, rank) if self.chance(0.3) or rank < self.rank else axes
            self._places[array.name] = axes, [self.rng.choice((0, 0, 0, 1)) for _ in axes]
        subscripts = []
        for axis, offset in zip(*self._places[array.name]):
            usual = self.counters[axis] if axis < len(self.counters) else self.limits(axis)[0]
            offset += self.rng.choice((-1, 1)) * self.chance(moves)
            subscripts.append(self.subscript(usual, axis) if self.wild() else usual + offset)
        subscripts[:1] = [first + shift_by for first in subscripts[:1]]
        for pitch in pitches:
            subscripts[:2] = [subscripts[0] * pitch + subscripts[1]]
        return array.at(*subscripts)

    def target(self) -> Element:
        return self.at(self.output())

    # Values

    def position(self) -> Expr:
        """Returns an integer that tells the iterations apart."""
        total, *others = [one if one.type == INT else cast(INT, one)
                          for one in self.counters] or [expr(1)]
        for counter in others:
            total = total * 16 + counter
        return total

    def load(self) -> Expr:
        array = self.source()
        return self.at(array, 0 if array.name in "ab" else 0.2)

    def value(self) -> Expr:
        if self.results and self.chance(0.2):
            self.program.features.add("earlier-result")
            return self.load() + self.rng.choice(self.results)
        makers: list[Callable[[], Expr]] = [
            self.load, self.load, self.load, lambda: self.load() + self.load(),
            lambda: self.load() * self.factor(), lambda: self.load() + self.position(),
            lambda: self.load() - 1, lambda: absolute(self.load())]
        return self.rng.choice(makers)()

    def integer(self) -> Expr:
        return self.at(self.array("z", self.integer_type() if self.chance(0.4) else INT, self.rank))

    def test(self) -> Expr:
        counter = self.rng.choice(self.counters or [self.offset()])
        relation = self.rng.choice(("<", ">", "<=", ">=", "!=", "=="))
        makers: list[Callable[[], Expr]] = [
            lambda: compare(relation, self.load(), self.rng.choice((0, 2))),
            lambda: compare(self.rng.choice("<>"), self.load(), self.load()),
            lambda: compare(relation, counter, self.rng.choice((self.offset(), *self.counters))),
            lambda: compare("==", counter % 2, self.rng.choice((0, 1))), self.flag]
        made = self.rng.choice(makers)()
        if self.chance(0.15):
            return logical(self.rng.choice("&|"), made, self.test())
        return negation(made) if self.chance(0.05) else made
