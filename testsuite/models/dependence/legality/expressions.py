"""Typed expressions, each spelt in C, in Fortran, and in the Python that interpreter.py runs.

The Python has C's semantics, and raises Invalid where C or Fortran would be undefined.  In it, `v`
holds the variables.  Fortran nests use only signed integers, reals and truth values.
"""

from __future__ import annotations

import dataclasses
from typing import Optional, Union


@dataclasses.dataclass(frozen=True)
class Type:
    c: str
    fortran: str
    code: str  # as in the modules array and struct
    bits: int = 0  # of an integer
    signed: bool = True
    element: Optional[Type] = None  # of a pointer

    @property
    def least(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    def pointer(self) -> Type:
        return Type(f"{self.c} *", "", "P", element=self)


INT = Type("int", "integer", "i", 32)
LONG = Type("long", "integer(8)", "l", 64)
UINT = Type("unsigned", "", "I", 32, False)
ULONG = Type("unsigned long", "", "L", 64, False)
SCHAR = Type("signed char", "", "b", 8)
UCHAR = Type("unsigned char", "", "B", 8, False)
SHORT = Type("short", "", "h", 16)
USHORT = Type("unsigned short", "", "H", 16, False)
REAL = Type("double", "real(8)", "d")
FLOAT = Type("float", "real(4)", "f")
TRUTH = Type("_Bool", "logical", "?", 1, False)


@dataclasses.dataclass(frozen=True, eq=False)
class Expr:
    type: Type
    c: str
    fortran: str
    python: str
    reads: frozenset[str] = frozenset()  # variables, and the pointers to arrays

    def __add__(self, other: Operand) -> Expr:
        if isinstance(other, int) and other <= 0:
            return self - -other if other else self
        return binary("+", self, other)

    def __sub__(self, other: Operand) -> Expr:
        return binary("-", self, other)

    def __mul__(self, other: Operand) -> Expr:
        return binary("*", self, other)

    def __floordiv__(self, other: Operand) -> Expr:
        return binary("/", self, other)

    def __mod__(self, other: Operand) -> Expr:
        return binary("%", self, other)

    def __and__(self, other: Operand) -> Expr:
        return binary("&", self, other)

    def __xor__(self, other: Operand) -> Expr:
        return binary("^", self, other)

    def __neg__(self) -> Expr:
        kind = common(self.type, self.type)
        return _made(kind, "(-{0})", "(-{0})", _result(kind, "-{0}"), self)


Operand = Union[Expr, int, float]

# Each operator in Fortran and in Python.
ARITHMETIC = {"+": ("({0} + {1})", "{0} + {1}"), "-": ("({0} - {1})", "{0} - {1}"),
              "*": ("({0} * {1})", "{0} * {1}"), "/": ("({0} / {1})", "quotient({0}, {1})"),
              "%": ("mod({0}, {1})", "remainder({0}, {1})"), "&": ("iand({0}, {1})", "{0} & {1}"),
              "|": ("ior({0}, {1})", "{0} | {1}"), "^": ("ieor({0}, {1})", "{0} ^ {1}")}


def _made(kind: Type, c: str, fortran: str, python: str, *operands: Expr) -> Expr:
    return Expr(kind, c.format(*(one.c for one in operands)),
                fortran.format(*(one.fortran for one in operands)),
                python.format(*(one.python for one in operands)),
                frozenset().union(*(one.reads for one in operands)))


def _result(kind: Type, python: str) -> str:
    if not kind.bits:
        return f"exact_{kind.code}({python})"
    if kind.signed:
        return f"fits({python}, {1 << kind.bits - 1})"
    return f"(({python}) & {(1 << kind.bits) - 1})"


def expr(value: Operand) -> Expr:
    if isinstance(value, Expr):
        return value
    form = "({})" if value < 0 else "{}"
    text = form.format(value)
    if isinstance(value, float):
        return Expr(REAL, text, form.format(f"{value}d0"), text)
    return Expr(INT, text, text, text)


def variable(name: str, kind: Type) -> Expr:
    return Expr(kind, name, name, f"v['{name}']", frozenset([name]))


def common(a: Type, b: Type) -> Type:
    """Returns the type of C's usual arithmetic conversions."""
    return next((kind for kind in (REAL, FLOAT, ULONG, LONG, UINT) if kind in (a, b)), INT)


def implicitly(kind: Type, value: Operand) -> Expr:
    """Converts VALUE as C does unasked; in Fortran it is spelt out."""
    value = expr(value)
    if value.type == kind:
        return value
    if not kind.bits:
        return _made(kind, "{0}", f"real({{0}}, {8 if kind == REAL else 4})",
                     _result(kind, "float({0})"), value)
    function = "wrapped" if value.type.bits else "truncated"
    python = f"{function}({{0}}, {kind.least}, {1 << kind.bits})"
    return _made(kind, "{0}", f"int({{0}}, {kind.bits // 8})", python, value)


def cast(kind: Type, value: Operand) -> Expr:
    converted = implicitly(kind, value)
    return dataclasses.replace(converted, c=f"({kind.c}){converted.c}")


def _balanced(a: Operand, b: Operand) -> tuple[Expr, Expr]:
    if expr(a).type.element:
        return expr(a), expr(b)
    kind = common(expr(a).type, expr(b).type)
    return implicitly(kind, a), implicitly(kind, b)


def binary(operator: str, a: Operand, b: Operand) -> Expr:
    a, b = _balanced(a, b)
    fortran, python = ARITHMETIC[operator]
    python = f"moved({{0}}, {operator}{{1}})" if a.type.element else _result(a.type, python)
    return _made(a.type, f"({{0}} {operator} {{1}})", fortran, python, a, b)


def shift(operator: str, value: Expr, bits: int) -> Expr:
    value = implicitly(common(value.type, INT), value)
    fortran, python = ("shifta", "{0}") if operator == ">>" else ("shiftl", "natural({0})")
    return _made(value.type, f"({{0}} {operator} {bits})", f"{fortran}({{0}}, {bits})",
                 _result(value.type, f"{python} {operator} {bits}"), value)


def modulo(value: Expr, divisor: int) -> Expr:
    """Returns the remainder that is never negative."""
    value, by = _balanced(value, divisor)
    return _made(value.type, "(({0} % {1} + {1}) % {1})", "modulo({0}, {1})", "({0} % {1})",
                 value, by)


def compare(operator: str, a: Operand, b: Operand) -> Expr:
    text = f"({{0}} {operator} {{1}})"
    return _made(TRUTH, text, text.replace("!=", "/="), text, *_balanced(a, b))


def logical(operator: str, a: Expr, b: Expr) -> Expr:
    """Fortran may evaluate both operands, so the Python does too."""
    word = "and" if operator == "&" else "or"
    return _made(TRUTH, f"({{0}} {operator * 2} {{1}})", f"({{0}} .{word}. {{1}})",
                 f"({{0}} {operator} {{1}})", a, b)


def negation(test: Expr) -> Expr:
    return _made(TRUTH, "!{0}", "(.not. {0})", "(not {0})", test)


def select(test: Expr, a: Operand, b: Operand) -> Expr:
    a, b = _balanced(a, b)
    return _made(a.type, "({0} ? {1} : {2})", "merge({1}, {2}, {0})", "({2}, {1})[{0}]", test, a, b)


def extreme(name: str, a: Operand, b: Operand) -> Expr:
    """Returns the `min` or `max`, for reals as the library has it."""
    a, b = _balanced(a, b)
    c = f"({{0}} {'<' if name == 'min' else '>'} {{1}} ? {{0}} : {{1}})"
    if not a.type.bits:
        c = f"__builtin_f{name}{'f' * (a.type == FLOAT)}({{0}}, {{1}})"
    return _made(a.type, c, f"{name}({{0}}, {{1}})",
                 f"{'' if a.type.bits else 'f'}{name}({{0}}, {{1}})", a, b)


def absolute(value: Expr) -> Expr:
    value = implicitly(common(value.type, INT), value)
    if not value.type.signed:
        return value
    name = {INT: "abs", LONG: "labs", REAL: "fabs", FLOAT: "fabsf"}[value.type]
    return _made(value.type, f"__builtin_{name}({{0}})", "abs({0})",
                 _result(value.type, "abs({0})"), value)


def unseen(value: Expr) -> Expr:
    """Returns an int or a pointer to reals, passed through a function of another file."""
    name = "same_place" if value.type.element else "same_number"
    value = value if value.type.element else implicitly(INT, value)
    return _made(value.type, f"{name}({{0}})", f"{name}({{0}})", "{0}", value)


def bare(text: str) -> str:
    """Returns TEXT without parentheses around all of it."""
    depth = 0
    for character in text[:-1]:
        depth += (character == "(") - (character == ")")
        if not depth:
            return text
    return text[1:-1] if text.startswith("(") else text
