"""The statements of a loop's body: common forms, and those that only look like them."""

from expressions import (INT, LONG, REAL, SCHAR, UCHAR, UINT, Expr, absolute, binary, cast, compare,
                         expr, extreme, implicitly, logical, negation, select, unseen)
from builder import Builder
from program import Array, Assign, Dimension, If, Jump, Loop, Move, Statement

Body = list[Statement]
WORK_ELEMENTS = 4


def store(b: Builder) -> Body:
    return [Assign(b.target(), b.value())]


def update(b: Builder) -> Body:
    target = b.target()
    return [Assign(target, target * b.rng.choice((2, -1)) + b.value() if b.chance(0.5) else
                   target + b.value())]


def stencil(b: Builder) -> Body:
    array = b.output()
    return [Assign(b.at(array), b.at(array, 0.6) + b.value())]


def near_offsets(b: Builder) -> Body:
    """Returns an update between two offsets that are equal for some values, as max(s, 0) and s."""
    b.program.features.add("near-offsets")
    array, s = b.output(), b.offset()
    first, second = b.rng.sample((b.invariant(s), b.operand(s, s // 2, s % 2, b.invariant(s))), 2)
    return [Assign(b.at(array, 0, first), b.at(array, 0.2, second) + 1)]


def branch(b: Builder) -> Body:
    return [If(b.test(), any_idiom(b), store(b) if b.chance(0.4) else [])]


def temporary(b: Builder) -> Body:
    t = b.local("t", REAL, b.operand(0.0, b.factor()), live=0.4)
    sets: Body = [Assign(t, b.value())]
    uses: Body = [Assign(b.target(), t * 2 + 1)]
    return b.one_of({
        "private-scalar": lambda: sets + uses,
        "set-in-both-arms": lambda: [If(b.test(), sets, [Assign(t, b.position())]), *uses],
        "set-and-used-in-one-arm": lambda: [If(b.test(), sets + uses)],
        "conditional-scalar": lambda: [If(b.test(), sets), *uses],
        "previous-value": lambda: uses + sets})


def last_value(b: Builder) -> Body:
    kind = b.rng.choice((INT, REAL))
    last = b.local("last", kind, -1, live=1, inner=0.2)
    value = b.rng.choice((b.position, b.value, lambda: expr(1), b.offset))()
    return b.one_of({
        "last-value": lambda: [Assign(last, value)],
        "last-conditional": lambda: [If(b.test(), [Assign(last, value)])],
        "last-of-two": lambda: [If(b.test(), [Assign(last, value)]),
                                If(b.test(), [Assign(last, b.position() + 100)])],
        "first-found": lambda: [If(logical("&", compare("<", last, 0), b.test()),
                                   [Assign(last, value)])],
        "last-in-memory": lambda: [If(b.test(), [Assign(b.array("cell", kind, 0).at(), value)])],
        "always-in-memory": lambda: [Assign(b.array("cell", kind, 0).at(), value)]})


def running_index(b: Builder) -> Body:
    kind = b.integer_type() if b.wild() else INT
    if b.chance(0.2):
        k: Expr = b.array("next", INT, 0, "indices").at()
    else:
        k = b.local("at", kind, b.operand(0, 1, b.offset(), 250 * b.wild()), inner=0.2)
    vector = b.vector("c", REAL)
    uses: Body = [b.rng.choice((Assign(vector.at(k), b.value()), Assign(b.target(), k + 1),
                                Assign(vector.at(k), vector.at(k + 1) + 1),
                                Assign(vector.at(k), b.position())))]
    step: Body = [Assign(k, k + b.operand(1, 1, 1, 2, -1, b.stride()))]
    if len(b.around) > 1 and b.chance(0.3):
        b.program.features.add("steps-in-two-loops")
        b.around[-1] += [Assign(vector.at(k), 9), Assign(k, k + 1)]
    return uses + step if b.chance(0.4) else b.one_of({
        "running-index-first": lambda: step + uses,
        "running-index-twice": lambda: uses + step + [Assign(vector.at(k), 9), *step],
        "packing": lambda: [If(b.test(), uses + step)],
        "running-in-both-arms": lambda: [*uses, If(b.test(), step, [Assign(k, k + 1)])],
        "running-sum-of-counters": lambda: [*uses, Assign(k, k + b.counters[-1])],
        "running-wraps": lambda: [*uses, Assign(k, select(compare(">=", k, 4), 0, k + 1))],
        "running-flips": lambda: [*uses, Assign(k, expr(1) - k)],
        "previous-index": lambda: [*uses, Assign(k, b.counters[-1] + 1)]})


def running_pointer(b: Builder) -> Body:
    walker = Array(b.fresh("p"), REAL, [Dimension()], "pointer")
    b.program.arrays.append(walker)
    b.prelude.append(Assign(walker.pointer, b.vector("c", REAL).pointer + b.offset()))
    if b.chance(0.4):
        b.live.append(walker.at(0))
    value = b.value() + walker.at(b.rng.choice((0, 1, -1))) if b.chance(0.3) else b.value()
    return [Assign(walker.at(0), value),
            Assign(walker.pointer, walker.pointer + b.operand(1, 1, 2, -1, b.stride()))]


def derived_pointer(b: Builder) -> Body:
    first, second = b.vector("c", REAL), b.vector("d", REAL)
    derived = Array(b.fresh("p"), REAL, [Dimension()], "pointer")
    b.program.arrays.append(derived)
    p, moved = derived.pointer, first.pointer + b.offset()
    b.prelude += b.one_of({
        "pointer-offset": lambda: [Assign(p, moved)],
        "pointer-from-call": lambda: [Assign(p, unseen(moved))],
        "pointer-chosen": lambda: [Assign(p, select(b.flag(), moved, second.pointer))],
        "pointer-searched": lambda: [Assign(p, first.pointer), Loop(
            b.counter(INT, 0), expr(0), "<", expr(3), expr(1),
            [If(compare(">", derived.at(0), 3), [Jump(True)]), Assign(p, p + 1)])]})
    written, read = b.rng.sample((derived, b.rng.choice((first, first, second))), 2)
    place = b.position()
    return [Assign(written.at(place), read.at(place) + 1)]


def _accumulator(b: Builder, real: bool, first: int, operator: str = "") -> Expr:
    kind = REAL if real else b.rng.choice((INT, LONG, b.integer_type()))
    if b.chance(0.15):
        b.program.features.add("reduction-in-memory")
        return b.array("total" if real else "tally", kind, 0).at()
    made = b.local("sum", kind, b.operand(first, first, b.offset()), live=1, inner=0.15)
    if operator:
        b.reductions.setdefault(made.c, operator)
    return made


def reduction(b: Builder) -> Body:
    def combine(real: bool, operator: str, value: Expr, clause: str = "") -> Body:
        total = _accumulator(b, real, 1, clause or operator)
        operands = (value, total) if operator != "-" and b.chance(0.3) else (total, value)
        return [Assign(total, binary(operator, *operands))]

    def twice() -> Body:
        total = _accumulator(b, True, 0, "+")
        return [Assign(total, total + b.value()), If(b.test(), [Assign(total, total - b.value())])]

    bitwise = b.rng.choice("&|^")
    words = {"&": "iand", "|": "ior", "^": "ieor"}[bitwise] if b.fortran else bitwise
    return b.one_of({
        "sum": lambda: combine(True, "+", b.value()),
        "integer-sum": lambda: combine(False, "+", b.integer()),
        "difference": lambda: combine(True, "-", b.value(), "+"),
        "product": lambda: combine(b.chance(0.5), "*", select(b.test(), -1, 1)),
        "bitwise": lambda: combine(False, bitwise, b.integer(), words),
        "count": lambda: [If(b.test(), combine(False, "+", expr(1)))],
        "sum-twice": twice})


def extremum(b: Builder) -> Body:
    real = b.chance(0.6)
    name, relation = b.rng.choice((("max", ">"), ("min", "<")))
    relation, other_ties = b.rng.sample((relation, f"{relation}="), 2)
    best = _accumulator(b, real, 0)
    value = b.value() if real else b.integer()
    wins = compare(relation, value, best)
    takes: Body = [Assign(best, value)]
    if not b.fortran and real:
        b.program.features.add("nan")

    def place() -> Statement:
        return Assign(b.local("where", INT, -1, live=1), b.position())

    def intrinsic() -> Body:
        if best.type == value.type and best.c.startswith("sum") and not real:
            b.reductions.setdefault(best.c, name)
        return [Assign(best, extreme(name, best, value))]

    return b.one_of({
        "extreme": intrinsic,
        "extreme-by-test": lambda: [If(wins, takes)],
        "extreme-selected": lambda: [Assign(best, select(wins, value, best))],
        "extreme-kept": lambda: [Assign(best, select(compare(relation, best, value), best, value))],
        "extreme-negated": lambda: [If(negation(compare(relation, best, value)), takes)],
        "extreme-and-place": lambda: [If(wins, [*takes, place()])],
        "extreme-and-two-places": lambda: [If(wins, [place(), *takes, Assign(
            b.local("with", REAL, 0, live=1), b.value())])],
        "place-then-extreme": lambda: [If(wins, [place()]),
                                       Assign(best, extreme(name, best, value))],
        "place-with-other-ties": lambda: [If(compare(other_ties, value, best), [place()]),
                                          If(wins, takes)],
        "place-of-losers": lambda: [If(wins, takes, [place()])],
        "place-under-test": lambda: [If(wins, [*takes, If(b.test(), [place()])])],
        "extreme-under-test": lambda: [If(logical(b.rng.choice("&&|"), b.test(), wins),
                                          [*takes, place()])],
        "extreme-of-other": lambda: [If(wins, [Assign(best, value + b.rng.choice((1, -1)))])],
        "extreme-by-magnitude": lambda: [If(compare(relation, absolute(value), absolute(best)),
                                            takes)],
        "extreme-counted": lambda: [If(wins, takes + update(b))],
    }, {} if real else {"extreme-unsigned": lambda: [Assign(best, select(
        compare(relation, cast(UINT, value), cast(UINT, best)), value, best))]})


def false_reduction(b: Builder) -> Body:
    total = _accumulator(b, True, 1)
    value = b.value()
    adds: Body = [Assign(total, total + value)]

    def rounded() -> Body:
        whole = _accumulator(b, False, 0)
        return [Assign(whole, whole + value * 0.5)]

    def narrowed() -> Body:
        whole = _accumulator(b, False, 0)
        return [Assign(whole, cast(b.rng.choice((SCHAR, UCHAR)), whole) + b.integer() * 40)]

    def pair() -> Body:
        other = _accumulator(b, True, 0)
        return [*adds, Assign(other, other + total)]

    return b.one_of({
        "alternating": lambda: [Assign(total, value - total)],
        "prefix-sum": lambda: [*adds, Assign(b.target(), total)],
        "sum-that-restarts": lambda: [*adds, If(b.test(), [Assign(total, 0)])],
        "sum-or-product": lambda: [If(b.test(), adds, [Assign(total, total * -1)])],
        "saturating-sum": lambda: [Assign(total, extreme("min", total + value, 6.0))],
        "sum-while-small": lambda: [If(compare("<", total, 5), adds)],
        "minimum-and-maximum": lambda: [Assign(total, extreme("min", extreme("max", total, value),
                                                              b.value() + 3))],
        "sum-of-itself": lambda: [If(compare(">", value, 4), [Assign(total, total + total)], adds)],
        "sum-rounded": rounded,
        "sum-of-sums": pair,
    }, {"sum-narrowed": narrowed})


def indirect(b: Builder) -> Body:
    table = b.vector("bins", b.element_type())
    index = b.indices()
    here, there = (table.at(index.at(b.position() + shift)) for shift in (0, 1))

    def edge() -> Body:
        one, two = (b.local("t", table.type, 0, live=0) for _ in range(2))
        return [Assign(one, here), Assign(two, there),
                Assign(here, one + 1), Assign(there, two + 1)]

    def ranks() -> Body:
        old = b.local("t", table.type, 0, live=0)
        return [Assign(old, here), Assign(here, old + 1), Assign(b.target(), old)]

    return b.one_of({
        "histogram": lambda: [Assign(here, here + b.operand(1, b.value()))],
        "histogram-twice": lambda: [Assign(here, here + 1), Assign(there, there - 2)],
        "histogram-of-maxima": lambda: [Assign(here, extreme("max", here, b.value()))],
        "histogram-of-two-kinds": lambda: [Assign(here, here + 1), Assign(there, there * -1)],
        "histogram-from-other": lambda: [Assign(here, there + 1)],
        "histogram-read": lambda: [Assign(here, here + 1), Assign(b.target(), table.at(2))],
        "scatter": lambda: [Assign(here, b.value())],
        "gather": lambda: [Assign(b.target(), here + 1)],
        "indices-rewritten": lambda: [Assign(index.at(b.position() + b.rng.choice((0, 1))), 2),
                                      Assign(b.target(), here)],
        "edge": edge, "ranks": ranks})


def work_array(b: Builder) -> Body:
    first = int(b.fortran)
    work = Array(b.fresh("w"), REAL, [Dimension(expr(first), expr(first + WORK_ELEMENTS - 1))],
                 "local")
    b.program.arrays.append(work)
    b.prelude += [Assign(work.at(first + place), place + 2) for place in range(WORK_ELEMENTS)]
    live = b.chance(0.2)
    b.live += [work.at(first + b.rng.randrange(WORK_ELEMENTS))] * live
    q = b.counter(INT, 3)
    total = b.local("t", REAL, 0, live=0)

    def over(count: Expr, body: Body, step: int = 1) -> Loop:
        return Loop(q, expr(first), "do" if b.fortran else "<", count, expr(step), body)

    def fill(count: Expr, step: int = 1, clause: str = "firstprivate") -> Body:
        if not live:
            b.private_arrays[work.name] = clause
        return [over(count, [Assign(work.at(q), b.value() + q)], step)]

    whole = expr(WORK_ELEMENTS)
    some = b.parameter("count", INT, (2, 3, 4), (0, 1, -1))
    anywhere = work.at((implicitly(INT, b.counters[-1]) & 3) + first)
    writes: Body = b.one_of({
        "work-array": lambda: fill(whole, clause="private"),
        "work-array-part": lambda: fill(expr(WORK_ELEMENTS - 1)),
        "work-array-count": lambda: fill(some),
        "work-array-gaps": lambda: fill(whole, 2),
        "work-array-conditional": lambda: [
            If(b.test(), [over(whole, [Assign(work.at(q), b.value())])])],
        "work-array-one": lambda: [Assign(work.at(first + 1), b.value())],
        "work-array-moving": lambda: [Assign(anywhere, b.value())],
        "work-array-summed": lambda: [over(whole, [Assign(work.at(q), work.at(q) + b.value())])]})
    if b.chance(0.3):
        return [*writes, Assign(b.target(), b.rng.choice((anywhere, work.at(first + 3))))]
    return [*writes, Assign(total, 0),
            over(b.rng.choice((whole, whole, some)), [Assign(total, total + work.at(q))]),
            Assign(b.target(), total)]


def guarded(b: Builder) -> Body:
    """Returns statements that would be undefined without their test."""
    divisor, far = b.operand(b.integer(), b.stride()), b.indices().at(b.position())
    return b.one_of({
        "guarded-division": lambda: [If(compare("!=", divisor, 0), [Assign(
            b.target(), b.operand(b.position(), b.offset(), 12) // divisor)])],
        "guarded-remainder": lambda: [If(compare(">", divisor, 0), [Assign(
            b.target(), b.vector("y", REAL).at(expr(7) % divisor))])],
        "guarded-load": lambda: [If(compare("<", far, 1), [Assign(
            b.target(), b.vector("y", REAL).at(far * 100000000))])]})


def block_call(b: Builder) -> Body:
    count = b.operand(2, 4, b.parameter("count", INT, (2, 3, 4), (0, 1, -1)))
    first = b.position() * b.rng.choice((2, 4, 4))
    target = b.vector("c", REAL).at(first)
    source = b.vector(b.rng.choice("cdd"), REAL).at(first + b.rng.choice((0, 1, -1)))
    return b.one_of({"memset": lambda: [Move(target, None, count)],
                     "memmove": lambda: [Move(target, source, count)]})


def jump(b: Builder) -> Body:
    return b.one_of({
        "skips": lambda: [If(b.test(), [Jump(False)]), *any_idiom(b)],
        "exits-first": lambda: [If(b.test(), [Jump(True)]), *store(b)],
        "exits-last": lambda: [*store(b), If(b.test(), [Jump(True)])],
        "search": lambda: [If(b.test(), [Assign(b.local("found", INT, -1, live=1), b.position()),
                                         Jump(True)])]})


def any_idiom(b: Builder) -> Body:
    weights = {store: 8, update: 5, stencil: 2, branch: 2, temporary: 2, reduction: 3, extremum: 2,
               last_value: 1, running_index: 2, indirect: 1.5, work_array: 1.2, jump: 0.8,
               false_reduction: 0.8, guarded: 0.6, near_offsets: 1.2}
    if not b.fortran:
        weights.update({running_pointer: 0.7, derived_pointer: 1, block_call: 0.6})
    return b.rng.choices(list(weights), list(weights.values()))[0](b)
