"""The value of a formula: precisely at one point, or quickly at many."""

import ast
import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sympy as sp

from .functions import NUMERIC
from .points import Point
from .vocabulary import CONSTANTS, FUNCTIONS

_DIGITS = 25
_MOST_WORKING_DIGITS = 400  # Enough for 1 - Phi(z) wherever a double can hold the result.
_OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide},
    **{ast.Pow: np.float_power, ast.USub: np.negative, ast.UAdd: np.positive},
    **{ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal},
    **{ast.Eq: np.equal, ast.NotEq: np.not_equal, ast.In: np.isin},
    **{ast.And: np.logical_and, ast.Or: np.logical_or},
}


def value_at(expression: sp.Expr, point: Point) -> float:
    """A real value, right to double precision however much cancels; NaN where there is none."""
    return _value_at(expression, tuple(point.items()))


@functools.lru_cache(maxsize=4096)  # A check, its slips and its box ask for the same values.
def _value_at(expression: sp.Expr, point: tuple[tuple[sp.Symbol, sp.Expr], ...]) -> float:
    try:
        value = expression.xreplace(dict(point)).evalf(_DIGITS, maxn=_MOST_WORKING_DIGITS)
    except (ValueError, ZeroDivisionError):  # A pole, or a comparison with a complex number.
        return math.nan
    if value.is_Float and value._prec <= 1:  # Digits were lost without end: an unproved zero.
        return 0.0
    return float(value) if value.is_extended_real and value.is_number else math.nan


def numeric_value(tree: ast.expr, values: Mapping[str, Any]) -> Any:
    """The value of a tree from ``syntax_tree``, where names stand for numbers or arrays."""

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=bool(truth)):
                return truth
            case ast.Constant(value=int(number) | float(number)):
                return float(number)
            case ast.Name(id=name):
                return values[name] if name in values else NUMERIC[CONSTANTS[name].name]
            case ast.UnaryOp(op=op, operand=operand):
                return _OPERATORS[type(op)](value(operand))
            case ast.BinOp(ast.Constant(1), ast.Sub(), ast.Call(ast.Name("Phi"), [z])):
                return NUMERIC["Phi"](-value(z))  # The difference would cancel in the tail.
            case ast.BinOp(left=left, op=op, right=right):
                return _OPERATORS[type(op)](value(left), value(right))
            case ast.BoolOp(op=op, values=parts):
                return functools.reduce(_OPERATORS[type(op)], map(value, parts))
            case ast.Compare(left=left, ops=ops, comparators=others):
                sides = [value(side) for side in (left, *others)]
                links = (_OPERATORS[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops))
                return functools.reduce(np.logical_and, links)
            case ast.Call(func=ast.Name(id="Piecewise"), args=args):
                pieces, conditions = zip(*map(value, args), strict=True)
                return np.select(list(map(np.asarray, conditions)), pieces, math.nan)
            case ast.Call(func=ast.Name(id=name), args=args):
                return NUMERIC[FUNCTIONS[name].name](*map(value, args))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return [value(item) for item in items]
        raise ValueError(f"cannot evaluate {ast.unparse(node)}")

    with np.errstate(all="ignore"):
        return value(tree)
