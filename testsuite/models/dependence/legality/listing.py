"""Writes programs as C or Fortran."""

import dataclasses
from typing import Iterator, Sequence

from expressions import Expr, bare, expr
from program import Array, Assign, Dimension, If, Jump, Loop, Program, Statement


@dataclasses.dataclass
class Listing:
    """The text of one file, and the lines of its statements."""
    lines: list[str] = dataclasses.field(default_factory=list)
    places: dict[Statement, range] = dataclasses.field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def add(self, program: Program) -> None:
        (_write_fortran if program.fortran else _write_c)(self, program)

    def line(self, depth: int, text: str) -> None:
        self.lines.append("  " * depth + text)

    def each(self, statements: Sequence[Statement]) -> Iterator[Statement]:
        """Notes the lines that are written for each of STATEMENTS."""
        for statement in statements:
            first = len(self.lines) + 1
            yield statement
            self.places[statement] = range(first, len(self.lines) + 1)


def _c_declaration(array: Array) -> str:
    extents = [f"[{int(one.upper.c) + 1}]" if one.upper and one.upper.c.isdigit() else
               f"[{bare(one.upper.c).removesuffix(' - 1')}]" if one.upper else ""
               for one in array.dimensions]
    if array.role == "local":
        return f"{array.type.c} {array.name}{''.join(extents)}"
    pointer = f"*{'restrict ' * array.restrict}{array.name}"
    if array.rows:
        return f"{array.type.c} *{pointer}"
    return f"{array.type.c} " + (f"({pointer}){''.join(extents[1:])}" if extents[1:] else pointer)


def _c_statements(out: Listing, statements: Sequence[Statement], depth: int,
                  declared: set[str]) -> None:
    for one in out.each(statements):
        if isinstance(one, Assign):
            if one.construct:
                out.line(0, f"#pragma omp {one.construct}")
            out.line(depth, f"{one.c};")
        elif isinstance(one, Jump):
            out.line(depth, "break;" if one.leaves else "continue;")
        elif isinstance(one, If):
            out.line(depth, f"if ({bare(one.test.c)}) {{")
            _c_statements(out, one.then, depth + 1, declared)
            if one.otherwise:
                out.line(depth, "} else {")
                _c_statements(out, one.otherwise, depth + 1, declared)
            out.line(depth, "}")
        else:
            _c_loop(out, one, depth, declared)


def _c_loop(out: Listing, loop: Loop, depth: int, declared: set[str]) -> None:
    name = loop.counter.c
    start = f"{'' if name in declared else f'{loop.counter.type.c} '}{name} = {bare(loop.start.c)}"
    test = f"{name} {loop.relation} {loop.bound.c}"
    step = name + {"1": "++", "(-1)": "--"}.get(loop.step.c, f" += {bare(loop.step.c)}")
    opening, closing = {
        "for": (f"for ({start}; {test}; {step}) {{", "}"),
        "countdown": (f"for ({start}; {name}-- > {loop.bound.c};) {{", "}"),
        "do-while": (f"{{ {start}; do {{", f"}} while ({step}, {test}); }}")}[loop.form]
    if loop.directive:
        out.line(0, f"#pragma {loop.directive.text}")
    out.line(depth, opening)
    _c_statements(out, loop.body, depth + 1, declared)
    out.line(depth, closing)


def _write_c(out: Listing, program: Program) -> None:
    if not out.lines:
        out.line(0, "int same_number(int);")
        out.line(0, "double *same_place(double *);")
    parameters = [f"{one.variable.type.c} {one.variable.c}" for one in program.parameters]
    parameters += [_c_declaration(array) for array in program.array_parameters]
    out.line(0, f"void {program.name}({', '.join(parameters)}) {{")
    for local in program.locals:
        out.line(1, f"{local.type.c} {local.c};")
    for array in program.arrays:
        if array.role != "parameter":
            out.line(1, f"{_c_declaration(array)};")
    _c_statements(out, program.body, 1, {local.c for local in program.locals})
    out.line(0, "}")


def _fortran(value: Expr) -> str:
    return bare(value.fortran)


def _fortran_bounds(dimension: Dimension) -> str:
    lower = f"{_fortran(dimension.lower)}:" if dimension.lower and dimension.lower.c != "1" else ""
    if dimension.stride:
        return lower or ":"
    return lower + (_fortran(dimension.upper) if dimension.upper else "*")


def _fortran_statements(out: Listing, statements: Sequence[Statement], depth: int) -> None:
    for one in out.each(statements):
        if isinstance(one, Assign):
            if one.construct:
                out.line(0, f"!$omp {one.construct}")
            out.line(depth, f"{one.target.fortran} = {_fortran(expr(one.value))}")
            if one.construct:
                out.line(0, f"!$omp end {one.construct}")
        elif isinstance(one, Jump):
            out.line(depth, "exit" if one.leaves else "cycle")
        elif isinstance(one, If):
            out.line(depth, f"if ({_fortran(one.test)}) then")
            _fortran_statements(out, one.then, depth + 1)
            if one.otherwise:
                out.line(depth, "else")
                _fortran_statements(out, one.otherwise, depth + 1)
            out.line(depth, "end if")
        else:
            _fortran_loop(out, one, depth)


def _fortran_loop(out: Listing, loop: Loop, depth: int) -> None:
    limits = [_fortran(part) for part in (loop.start, loop.bound, loop.step)]
    limits = limits[:2] if limits[2] == "1" else limits
    if loop.directive and not loop.directive.text:
        out.line(depth, f"do concurrent ({loop.counter.c} = {':'.join(limits)})")
    else:
        if loop.directive:
            text = loop.directive.text
            out.line(0, f"!${text}" if text.startswith("omp") else "!GCC$ ivdep")
        out.line(depth, f"do {loop.counter.c} = {', '.join(limits)}")
    _fortran_statements(out, loop.body, depth + 1)
    out.line(depth, "end do")


def _write_fortran(out: Listing, program: Program) -> None:
    scalars = [one.variable for one in program.parameters]
    names = [one.c for one in scalars] + [array.name for array in program.array_parameters]
    out.line(0, f"subroutine {program.name}({', '.join(names)})")
    out.line(1, "implicit none")
    if "unseen" in program.features:
        out.line(1, "integer, external :: same_number")
    for scalar in scalars + program.locals:
        out.line(1, f"{scalar.type.fortran} :: {scalar.c}")
    for array in program.arrays:
        bounds = ", ".join(_fortran_bounds(one) for one in reversed(array.dimensions))
        out.line(1, f"{array.type.fortran} :: {array.name}{f'({bounds})' if bounds else ''}")
    _fortran_statements(out, program.body, 1)
    out.line(0, "end")
