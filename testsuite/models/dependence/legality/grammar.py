"""The program of a seed: one nest, two that follow each other, or a time loop around sweeps."""

import dataclasses
from typing import Callable, Optional

import idioms
from builder import Builder
from directives import add_directive
from expressions import INT, LONG, REAL, Expr, absolute, compare, expr, extreme, implicitly, unseen
from idioms import Body
from program import Array, Assign, Element, If, Jump, Loop, Program, loops_in

FORTRAN_SHARE = 3  # one seed in so many


def _statements(b: Builder) -> Body:
    return [one for _ in range(b.rng.choice((1, 1, 1, 2, 2, 3))) for one in idioms.any_idiom(b)]


def _row_sum(b: Builder, inner: Callable[[Callable[[], Body]], Body]) -> Body:
    """Returns an inner loop that works on a value for each iteration of the loop around it."""
    result = b.vector("row", REAL).at(b.position())
    total = b.local("t", REAL, 0, live=0.2) if b.chance(0.6) else result

    def body() -> Body:
        if b.chance(0.7):
            return [Assign(total, total + b.value())]
        return [Assign(total, b.value() - total), Assign(b.target(), total)]

    after: Body = [] if total is result else [Assign(result, total)]
    if b.chance(0.25):
        after += inner(lambda: [Assign(b.target(), b.value() - total)])
    return [Assign(total, b.operand(0, 0, result + 1)), *inner(body), *after]


def _similar(b: Builder, loop: Loop) -> Loop:
    """Returns a loop with as many iterations, though maybe over other values."""
    made = dataclasses.replace(loop)
    if b.chance(0.1):
        b.program.features.add("range-shifted")
        made.start, made.bound = loop.start + 1, loop.bound + 1
    elif b.chance(0.1) and loop.step.c == "1" and loop.relation in ("do", "<="):
        b.program.features.add("range-reversed")
        made.start, made.bound, made.step = loop.bound, loop.start, expr(-1)
        made.relation = loop.relation.replace("<", ">")
    return made


def _nest(b: Builder, body: Callable[[], Body], like: Optional[list[Loop]] = None,
          perfect: bool = False) -> Body:
    """Returns the loops from the next axis inwards, with the headers of LIKE if that is given."""
    axis = len(b.counters)
    if axis == b.rank:
        return body()
    loop = _similar(b, like[axis]) if like else b.loop(axis, perfect)
    before: Body = []
    b.around.append(before)
    b.counters.append(loop.counter)
    if axis + 1 == b.rank or like or perfect or b.chance(0.7):
        loop.body = _nest(b, body, like, perfect)
    else:
        loop.body = b.one_of({
            "row-sum": lambda: _row_sum(b, lambda own: _nest(b, own)),
            "statement-before": lambda: idioms.any_idiom(b) + _nest(b, body),
            "statement-after": lambda: _nest(b, body) + idioms.any_idiom(b),
            "inner-loop-under-test": lambda: [If(b.test(), _nest(b, body))],
            "two-inner-loops": lambda: _nest(b, body) + _nest(b, body)})
    if b.wild() and b.chance(0.15):
        _disturb(b, loop)
    b.counters.pop()
    b.around.pop()
    return [*before, loop]


def _disturb(b: Builder, loop: Loop) -> None:
    """Makes the body of LOOP change its bound or its counter."""
    if b.fortran or b.chance(0.6):
        if not loop.bound.reads & {counter.c for counter in b.counters}:
            b.program.features.add("bound-changes")
            loop.bound = b.local("end", loop.bound.type, loop.bound)
            loop.body.append(Assign(loop.bound, loop.bound - 1))
    else:
        b.program.features.add("counter-changes")
        skip = Assign(loop.counter, loop.counter + loop.step)
        loop.body.append(If(b.test(), [skip]) if b.chance(0.5) else skip)


def _add(b: Builder, statements: Body) -> None:
    b.program.body += b.prelude + statements
    b.prelude = []
    b.results = [one for one in b.live if not isinstance(one, Element) and one.c[0] not in "ijkh"]


def _single(b: Builder) -> None:
    _add(b, _nest(b, lambda: _statements(b)))


def _consecutive(b: Builder) -> None:
    at = first_at = b.local("at", INT, b.offset(), live=0) if b.chance(0.3) else None
    if at and b.chance(0.4):
        b.program.features.add("two-values-of-one-name")
        b.prelude.append(Assign(at, unseen(at)))
        first_at = b.local("old", INT, at, live=0)
        b.prelude.append(Assign(at, unseen(b.offset() + 1)))
        b.program.features.add("unseen")
    shared = b.vector("c", REAL) if at else b.output()

    def body(writes: bool, offset: Optional[Expr]) -> Body:
        def element(moves: float) -> Element:
            return shared.at(b.position() + offset) if offset else b.at(shared, moves)

        own = Assign(element(0.1), b.value()) if writes else Assign(
            b.at(b.array("e", REAL, b.rank)), element(0.3) + 1)
        return [own, *(idioms.any_idiom(b) if b.chance(0.4) else [])]

    first = _nest(b, lambda: body(b.chance(0.8), first_at))
    _add(b, first)
    if at and at is first_at:
        following = at + 1
        value = b.one_of({"reassigned": lambda: following, "reassigned-anew": lambda: b.invariant(),
                          "unseen": lambda: unseen(b.offset())})
        b.prelude.append(Assign(at, value))
    headers = [loop for loop in loops_in(first) if loop.counter.c[0] != "h"]
    alike = [loop.counter.c[0] for loop in headers] == list("ijk"[:b.rank]) and b.chance(0.85)
    _add(b, _nest(b, lambda: body(b.chance(0.3), at), headers if alike else None))


def _time_loop(b: Builder) -> None:
    old, new = b.array("a", REAL, b.rank), b.array("b", REAL, b.rank)
    b.share_layout(old, new)
    steps = b.parameter("steps", INT, (2, 3), (0, 1, 4, 5, -1))
    step = b.local("step", INT, 0, live=0.3)
    perfect = b.chance(0.7)

    def sweep(to: Array, source: Array, more: Callable[[Expr], Body] = lambda _: []) -> Body:
        def body() -> Body:
            value = b.at(source, 0.6) - b.at(source, 0.6) + b.operand(
                1, step, b.at(b.array("x", REAL, b.rank)))
            return [Assign(b.at(to), value), *more(value)]
        return _nest(b, body, perfect=perfect)

    def copy() -> Body:
        return _nest(b, lambda: [Assign(b.at(old), b.at(new))], perfect=perfect)

    def converges() -> Body:
        change = b.local("change", REAL, 0, live=0.5)
        measure = sweep(new, old, lambda value: [Assign(change, b.rng.choice((
            change + absolute(value), extreme("max", change, value))))])
        return [Assign(change, 0), *measure, *copy(),
                If(compare(b.rng.choice("<>"), change, b.rng.choice((9, 60))), [Jump(True)])]

    def exchange() -> Body:
        spare = Array("spare", REAL, old.dimensions, "pointer", rows=old.rows)
        b.program.arrays.append(spare)
        old.restrict = new.restrict = False
        if b.chance(0.5):
            b.live.append(old.at(*[2] * len(old.dimensions)))
        return [*sweep(new, old), Assign(spare.pointer, old.pointer),
                Assign(old.pointer, new.pointer), Assign(new.pointer, spare.pointer)]

    def edges() -> Body:
        return [*sweep(new, old), Assign(b.at(new), step), *copy()]

    body = b.one_of({
        "copy-back": lambda: sweep(new, old) + copy(),
        "there-and-back": lambda: sweep(new, old) + sweep(old, new),
        "in-place": lambda: sweep(old, old),
        "repeated": lambda: _nest(b, lambda: _statements(b)),
        "edge-statement": edges, "converges": converges,
    }, {"exchange": exchange})
    _add(b, [Loop(step, expr(int(b.fortran)), "do" if b.fortran else "<", steps, expr(1), body)])


def _report(b: Builder) -> None:
    """Stores the values that are live after the loops."""
    for place, value in enumerate(b.live):
        name, kind = ("whole", LONG) if value.type.bits else ("out", REAL)
        array = b.vector(name, kind)
        array.restrict = True
        b.program.body.append(Assign(array.at(place), implicitly(kind, value)))


def generate(seed: int) -> Program:
    b = Builder(seed, seed % FORTRAN_SHARE == 0)
    b.rng.choices((_single, _consecutive, _time_loop), (13, 4, 3))[0](b)
    if b.chance(0.2):
        add_directive(b, b.rng.choice(loops_in(b.program.body)))
    _report(b)
    b.drop_unused()
    return b.program
