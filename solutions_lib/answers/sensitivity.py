"""Finding the places where a formula's numbers and symbols matter.

Where 1 - Phi(1.96 - 500*theta) is 1 to all digits, so is the same formula with 1.645. So each
number and symbol is nudged in turn, and each sum is watched for its sign.
"""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..formulas.evaluation import numeric_value
from ..formulas.vocabulary import FUNCTIONS
from ..numerics.expressions import Array
from .rounding import RELATIVE_TOLERANCE, noise

_NUDGE = 1e-3
# The effect of a nudge, in tolerances: one that is worth looking for, and one that will do.
PLAIN, VISIBLE = 100, 1
# These are flat by design, as max(theta, 0) is in its 0.
_FLAT = ("min", "max", "sign", "floor", "ceiling")
Values = Mapping[str, Array]


@dataclass(frozen=True)
class Leaf:
    """One occurrence of a number or a symbol, and the formula in which it is slightly larger."""

    text: str
    formula: ast.expr
    nudged: ast.expr

    def effect(self, values: Values, scale: float) -> Array:
        """How far the nudge moves the formula at each point, in tolerances."""
        before, after = numeric_value(self.formula, values), numeric_value(self.nudged, values)
        with np.errstate(all="ignore"):
            effect = abs(after - before) / (RELATIVE_TOLERANCE * abs(before) + noise(scale or 1))
        # A nudge that leaves no value, as of the exponent in (-1)^n, is as plain as can be.
        return np.where(np.isfinite(before), np.where(np.isnan(after), np.inf, effect), 0)


def _nudges(node: ast.expr, names: set[str]) -> Iterator[tuple[str, ast.expr]]:
    match node:
        case ast.Constant(value=number) if number:
            yield ast.unparse(node), ast.BinOp(node, ast.Mult(), ast.Constant(1 + _NUDGE))
        case ast.Name(id=name) if name in names:
            yield name, ast.BinOp(node, ast.Mult(), ast.Constant(1 + _NUDGE))
        case ast.UnaryOp(op=op, operand=operand):
            yield from ((text, ast.UnaryOp(op, new)) for text, new in _nudges(operand, names))
        case ast.BinOp(left=left, op=op, right=right):
            yield from ((text, ast.BinOp(new, op, right)) for text, new in _nudges(left, names))
            yield from ((text, ast.BinOp(left, op, new)) for text, new in _nudges(right, names))
        case ast.Call(func=ast.Name(id=name), args=args) if not _is_flat(name):
            for i, argument in enumerate(args):
                for text, new in _nudges(argument, names):
                    yield text, ast.Call(node.func, [*args[:i], new, *args[i + 1 :]], [])


def _is_flat(function: str) -> bool:
    return function not in FUNCTIONS or FUNCTIONS[function].name in _FLAT


def leaves(formula: ast.expr, names: set[str]) -> list[Leaf]:
    return [Leaf(text, formula, nudged) for text, nudged in _nudges(formula, names)]


def divides(formula: ast.expr) -> list[ast.expr]:
    """Expressions on whose sign it may depend whether the formula holds."""
    found = [formula]
    for node in ast.walk(formula):
        match node:
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                found.append(node)
            case ast.Compare(left=left, ops=[op, *_], comparators=[right, *_]):
                found += [] if isinstance(op, ast.In) else [ast.BinOp(left, ast.Sub(), right)]
            case ast.Call(func=ast.Name(id=name), args=[a, b, *_]) if name.lower() in _FLAT:
                found.append(ast.BinOp(a, ast.Sub(), b))
    return found
