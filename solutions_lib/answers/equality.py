"""Proving two expressions equal over their symbols' ranges."""

from collections.abc import Callable, Iterator

import sympy as sp

from ..formulas.functions import Phi
from ..formulas.points import narrowed, probe_points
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
    for piecewise in value.atoms(sp.Piecewise):
        points = probe_points(scope.symbols.values(), 60, scope.conditions, decades=4)
        first = piecewise.args[0]
        if not all(first.cond.xreplace(point) == sp.true for point in points):
            raise ValueError(f"the evidence holds only if {first.cond}; say so with where=")
        value = value.xreplace({piecewise: first.expr})
    return value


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
