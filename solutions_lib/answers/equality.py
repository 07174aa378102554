"""Proving two expressions equal over their symbols' ranges."""

import math
import statistics
from collections.abc import Callable, Iterator

import sympy as sp

from ..formulas.evaluation import value_at
from ..formulas.functions import Phi
from ..formulas.points import Point, meets, narrowed, probe_points
from ..numerics.deadline import within_deadline
from .scope import Scope

_REWRITES: list[Callable[[sp.Expr], sp.Expr]] = [
    sp.expand,
    lambda value: sp.expand(sp.numer(sp.together(sp.expand_func(value)))),
    lambda value: (
        sp.gammasimp(value.rewrite(sp.gamma))
        if value.has(sp.gamma, sp.binomial, sp.factorial)
        else value
    ),
    sp.simplify,
]


def one_branch(value: sp.Expr, scope: Scope) -> sp.Expr:
    """Drop the cases of a ``Piecewise`` that the ranges and conditions rule out."""
    if not value.has(sp.Piecewise):
        return value
    points = probe_points(scope.symbols.values(), 60, scope.conditions, decades=4)
    return value.replace(
        lambda part: isinstance(part, sp.Piecewise), lambda part: _branch_at(part, points)
    )


def _branch_at(piecewise: sp.Piecewise, points: list[Point]) -> sp.Expr:
    """The case that gives the value at every point. On a border, two cases may both give it."""
    taken = [
        next((i for i, case in enumerate(piecewise.args) if meets([case.cond], point)), None)
        for point in points
    ]
    if (usual := statistics.mode(taken)) is not None:
        formula = piecewise.args[usual].expr
        others = (point for point, case in zip(points, taken, strict=True) if case != usual)
        if all(math.isclose(value_at(formula, p), value_at(piecewise, p)) for p in others):
            return formula
    # Name the case that a reader is likely to mean: a formula, not a 0, a 1 or a divergence.
    meant = next((i for i, case in enumerate(piecewise.args) if not case.expr.is_number), 0)
    condition = sp.And(*(~case.cond for case in piecewise.args[:meant]), piecewise.args[meant].cond)
    raise ValueError(f"the evidence holds only if {condition}; say so with where=")


def _unconstrained(scope: Scope) -> dict[sp.Symbol, sp.Expr]:
    """Each symbol written so that its range follows from assumptions that SymPy understands."""
    forms = {}
    for variable in scope.symbols.values():
        low, high = narrowed(variable, scope.conditions)
        if variable.is_integer:
            if low.is_finite and low > 1:
                forms[variable] = low + sp.Dummy(integer=True, nonnegative=True)
        elif low.is_finite or high.is_finite:
            u = sp.Dummy(positive=True)
            bounded = (low + high * u) / (1 + u)
            forms[variable] = (
                high - u if low.is_infinite else low + u if high.is_infinite else bounded
            )
    return forms


def _forms(difference: sp.Expr, scope: Scope) -> Iterator[sp.Expr]:
    difference = difference.rewrite(Phi, sp.erf)
    within_range = difference.xreplace(_unconstrained(scope))
    within_range = within_range.replace(sp.log, lambda inner: sp.log(sp.factor(inner)))
    within_range = within_range.replace(
        lambda part: part.is_Pow and not part.exp.is_Integer,
        lambda part: sp.factor(part.base) ** part.exp,
    )
    for rewrite in _REWRITES:
        yield rewrite(difference)
        yield rewrite(sp.expand_log(within_range))


def proves_equal(first: sp.Expr, second: sp.Expr, scope: Scope) -> bool:
    """False means undecided. A timeout raises, so load never changes the outcome quietly."""
    return first == second or within_deadline(
        lambda: any(form == 0 for form in _forms(first - second, scope))
    )
