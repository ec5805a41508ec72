"""Puts directives on loops.  Their clauses follow from the statements; whether the iterations are
independent in memory is checked on each input, by the interpreter."""

from typing import Optional

from builder import Builder
from expressions import bare
from program import (Assign, Directive, Element, Jump, Loop, assigned, flow, loops_in, walk)

UNBOUNDED = 1 << 30


def _canonical(loop: Loop) -> bool:
    """Whether LOOP has the form that OpenMP asks for, with nothing in it that may wrap around."""
    kinds = {part.type for part in (loop.counter, loop.start, loop.bound)}
    return (loop.relation != "!=" and loop.form == "for"
            and loop.counter.c not in assigned(loop.body)
            and not loop.header_reads & (assigned(loop.body) | {"idx", "limit"})
            and (loop.relation == "do" or not loop.step.reads)
            and all(kind.bits >= 32 for kind in kinds)
            and (all(kind.signed for kind in kinds) or loop.relation == "<" and loop.counter.type
                 == loop.bound.type and loop.step.c == "1")
            and not any(isinstance(one, Jump) and one.leaves for one in walk(loop.body)))


def _clauses(b: Builder, loop: Loop, arrays: list[str]) -> Optional[list[str]]:
    """Returns None if no clauses make the variables of LOOP independent."""
    exposed, always = flow(loop.body)
    live = {name for value in b.live for name in value.reads}
    declared = {local.c for local in b.program.locals} | {one.name for one in b.program.arrays}
    clauses = [f"{b.private_arrays[name]}({name})" for name in arrays]
    for name in sorted((assigned(loop.body) | {loop.counter.c}) & declared):
        if name == loop.counter.c or name not in exposed:
            if name in live and name not in always | {loop.counter.c}:
                return None
            if name in live or name != loop.counter.c:
                clauses.append(f"{'last' * (name in live)}private({name})")
        elif b.reductions.get(name):
            clauses.append(f"reduction({b.reductions[name]}:{name})")
        else:
            return None
    return clauses


def _protect(b: Builder, loop: Loop) -> list[str]:
    """May make one store of LOOP atomic, or keep it in order.  Returns the clauses for that."""
    stores = [one for one in loop.body if type(one) is Assign and isinstance(one.target, Element)]
    if not stores or b.chance(0.5):
        return []
    store = b.rng.choice(stores)
    counts = store.c == f"{bare(store.target.c)} = {store.target.c} + 1"
    store.construct = "atomic" if counts else "ordered"
    b.program.features.add(store.construct)
    return [] if counts else ["ordered"]


def add_directive(b: Builder, loop: Loop) -> None:
    """Leaves LOOP as it is if the directive that is drawn cannot be true of it."""
    written = {one.target.array for one in walk(loop.body)
               if isinstance(one, Assign) and isinstance(one.target, Element)}
    within_idiom = loop.counter.c.startswith("h")
    arrays = [] if within_idiom else sorted(written & set(b.private_arrays))
    clauses = _clauses(b, loop, arrays) if _canonical(loop) else None
    if clauses is None:
        return
    keeps = any(clause.startswith("last") for clause in clauses)
    kinds = ["parallel"] * 3
    if not loops_in(loop.body):
        kinds += ["simd", "safelen", "ivdep"]
    if b.fortran and not keeps and not arrays and not any("reduction" in one for one in clauses):
        kinds += ["concurrent"] * 2
    kind = b.rng.choice(kinds)
    if kind == "parallel":
        inner = loop.body[0]
        if (isinstance(inner, Loop) and len(loop.body) == 1 and _canonical(inner) and not keeps
                and loop.counter.c not in inner.header_reads and b.chance(0.5)
                and not inner.step.reads):
            inner.collapsed = True
            clauses.append("collapse(2)")
            b.program.features.add("collapse")
        if b.chance(0.15):
            clauses.append(f"schedule({b.rng.choice(('static, 2', 'dynamic'))})")
        offloads = not b.fortran and not keeps and b.chance(0.2)
        clauses += [] if offloads or "collapse(2)" in clauses else _protect(b, loop)
        words = ["omp", *["target teams distribute"] * offloads, "parallel",
                 "do" if b.fortran else "for", *clauses]
        loop.directive = Directive(" ".join(words), None, arrays, keeps)
    elif kind in ("simd", "safelen"):
        distance = b.rng.choice((2, 3, 4)) if kind == "safelen" else UNBOUNDED
        words = ["omp simd", *[f"safelen({distance})"] * (kind == "safelen"), *clauses]
        loop.directive = Directive(" ".join(words), distance, (), keeps)
    else:
        loop.directive = Directive("GCC ivdep", UNBOUNDED) if kind == "ivdep" else Directive("")
    b.program.features.add(f"directive-{kind}")
