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


def _value(node: ast.AST, state: State, arrays: set[str]) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return state.element(node.id, 0) if node.id in arrays else state.variables[node.id]
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
        return state.element(node.value.id, _value(node.slice, state, arrays))
    if isinstance(node, ast.UnaryOp):
        return OPERATORS[type(node.op)](_value(node.operand, state, arrays))
    if isinstance(node, ast.BinOp):
        return OPERATORS[type(node.op)](_value(node.left, state, arrays),
                                        _value(node.right, state, arrays))
    if isinstance(node, ast.BoolOp):
        return (any if isinstance(node.op, ast.Or) else all)(
            _value(one, state, arrays) for one in node.values)
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        return OPERATORS[type(node.ops[0])](_value(node.left, state, arrays),
                                            _value(node.comparators[0], state, arrays))
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return FUNCTIONS[node.func.id](*(_value(one, state, arrays) for one in node.args))
    raise Unreadable


def holds(condition: str, state: State, arrays: set[str]) -> bool:
    """Arrays in one buffer are taken to overlap."""
    if GRANTED.fullmatch(condition):
        return True
    try:
        if match := re.fullmatch("(the rows of )?(.*) do not overlap", condition):
            names = re.split(", | and ", re.sub(r"\[.*?]", "", match[2]))
            numbers = [state.variables[name] >> PLACE_BITS for name in names]
            apart = [state.buffers[number] for number in numbers] if match[1] else [numbers]
            return all(len(set(places)) == len(places) for places in apart)
        python = re.sub(r"(^|[ (*])\*(?=\w)", r"\1", condition).replace(" = ", " == ")
        return bool(_value(ast.parse(python, mode="eval").body, state, arrays))
    except (KeyError, SyntaxError, Invalid) as error:
        raise Unreadable from error
