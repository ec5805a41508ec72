"""Evaluates the conditions of a verdict, from the words that a user would read."""

import ast
import operator
import re
from typing import Any, Callable

from interpreter import PLACE_BITS, Invalid, State, quotient, remainder

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: quotient,
    ast.Mod: remainder, ast.BitAnd: operator.and_, ast.BitOr: operator.or_,
    ast.BitXor: operator.xor, ast.LShift: operator.lshift, ast.RShift: operator.rshift,
    ast.USub: operator.neg, ast.Invert: operator.invert, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Eq: operator.eq, ast.NotEq: operator.ne}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": min, "max": max, "abs": abs, "select": lambda test, a, b: a if test else b}
# These hold on every input: sums are exact, and the orders give each iteration its own copies.
GRANTED = re.compile(r"other rounding is acceptable|each thread has its own .*")


class Unreadable(Exception):
    """The condition names something that the source does not have."""


def _value(node: ast.AST, state: State) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return state.variables[node.id]
    if isinstance(node, ast.UnaryOp):
        return OPERATORS[type(node.op)](_value(node.operand, state))
    if isinstance(node, ast.BinOp):
        return OPERATORS[type(node.op)](_value(node.left, state), _value(node.right, state))
    if isinstance(node, ast.BoolOp):
        return (any if isinstance(node.op, ast.Or) else all)(
            _value(one, state) for one in node.values)
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        return OPERATORS[type(node.ops[0])](_value(node.left, state),
                                            _value(node.comparators[0], state))
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return FUNCTIONS[node.func.id](*(_value(one, state) for one in node.args))
    raise Unreadable


def holds(condition: str, state: State) -> bool:
    """Arrays in one buffer are taken to overlap."""
    if GRANTED.fullmatch(condition):
        return True
    try:
        if condition.endswith(" do not overlap"):
            names = re.split(", | and ", condition.removesuffix(" do not overlap"))
            return len({state.variables[name] >> PLACE_BITS for name in names}) == len(names)
        return bool(_value(ast.parse(condition.replace(" = ", " == "), mode="eval").body, state))
    except (KeyError, SyntaxError, Invalid) as error:
        raise Unreadable from error
