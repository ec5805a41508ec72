"""Writes programs as C or Fortran."""

import dataclasses
from typing import Optional, Sequence

from expressions import Expr, bare, expr
from program import Array, Assign, Dimension, If, Jump, Loop, Program, Statement, loops_in


@dataclasses.dataclass
class Listing:
    """The text of one file, and the loop that each line starts."""
    lines: list[str] = dataclasses.field(default_factory=list)
    loops: dict[int, Loop] = dataclasses.field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def add(self, program: Program) -> None:
        (_write_fortran if program.fortran else _write_c)(self, program)

    def loop_at(self, line: int, inner_loops: int) -> Loop:
        """GCC gives a `do concurrent` the line of a statement in it, which may be a loop."""
        before = [loop for own, loop in self.loops.items() if own <= line]
        return next(loop for loop in reversed(before) if len(loops_in(loop.body)) >= inner_loops)

    def line(self, depth: int, text: str, loop: Optional[Loop] = None) -> None:
        self.lines.append("  " * depth + text)
        if loop:
            self.loops[len(self.lines)] = loop


def _c_declaration(array: Array) -> str:
    extents = [f"[{int(one.upper.c) + 1}]" if one.upper and one.upper.c.isdigit() else
               f"[{bare(one.upper.c).removesuffix(' - 1')}]" if one.upper else ""
               for one in array.dimensions]
    if array.role == "local":
        return f"{array.type.c} {array.name}{''.join(extents)}"
    pointer = f"*{'restrict ' * array.restrict}{array.name}"
    return f"{array.type.c} " + (f"({pointer}){''.join(extents[1:])}" if extents[1:] else pointer)


def _c_statements(out: Listing, statements: Sequence[Statement], depth: int,
                  declared: set[str]) -> None:
    for one in statements:
        if isinstance(one, Assign):
            out.line(depth, f"{bare(one.target.c)} = {bare(expr(one.value).c)};")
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
            name = one.counter.c
            kind = "" if name in declared else f"{one.counter.type.c} "
            step = {"1": "++", "(-1)": "--"}.get(one.step.c, f" += {bare(one.step.c)}")
            if one.directive:
                out.line(0, f"#pragma {one.directive.text}", one)
            out.line(depth, f"for ({kind}{name} = {bare(one.start.c)}; {name} {one.relation} "
                     f"{one.bound.c}; {name}{step}) {{", one)
            _c_statements(out, one.body, depth + 1, declared)
            out.line(depth, "}")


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
    return lower + (_fortran(dimension.upper) if dimension.upper else "*")


def _fortran_statements(out: Listing, statements: Sequence[Statement], depth: int) -> None:
    for one in statements:
        if isinstance(one, Assign):
            out.line(depth, f"{one.target.fortran} = {_fortran(expr(one.value))}")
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
            limits = [_fortran(part) for part in (one.start, one.bound, one.step)]
            limits = limits[:2] if limits[2] == "1" else limits
            if one.directive and not one.directive.text:
                out.line(depth, f"do concurrent ({one.counter.c} = {':'.join(limits)})", one)
            else:
                if one.directive:
                    text = one.directive.text
                    out.line(0, f"!${text}" if text.startswith("omp") else "!GCC$ ivdep", one)
                out.line(depth, f"do {one.counter.c} = {', '.join(limits)}", one)
            _fortran_statements(out, one.body, depth + 1)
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
