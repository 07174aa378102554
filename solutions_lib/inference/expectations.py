"""Expectations in closed form, with a case for each way that the limits can meet the support."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp

from ..formulas.points import probe_points
from ..formulas.symbols import symbol
from ..numerics.closed_forms import MAX_LISTED_TERMS
from ..numerics.deadline import within_deadline
from ..numerics.expressions import readable, substituted
from ..numerics.opaque import Opaque
from ..numerics.pieces import Case, IsAtMost, cases, corners, cut
from .confirmation import NUMERICAL_ROUTE, Span, confirmed_integral, tidy
from .confirmation import NoClosedFormError as NoClosedFormError
from .density import Density
from .law import Law


@functools.lru_cache(maxsize=4096)
def expectation(
    density: Density,
    function: sp.Expr,
    low: sp.Expr,
    high: sp.Expr,
    given: tuple[sp.Basic, ...] = (),
) -> sp.Expr:
    """The part of E[function] from low ≤ X ≤ high, for any limits that meet ``given``."""
    symbols = function.free_symbols - {density.x} | sp.Tuple(low, high).free_symbols
    if density.is_numerical and not symbols:
        return sp.Float(Law(density, {}).expect(function, (low, high)))
    if density.expression.has(Opaque):
        raise NoClosedFormError(
            f"This density is known only numerically, so it gives no formulas. {NUMERICAL_ROUTE}"
        )
    if (listed := _listed_points(density, low, high)) is not None:
        return _listed_sum(density, function, listed, low, high)
    if density.discrete:
        low, high = sp.ceiling(low), sp.floor(high)
    start, stop = density.support
    facts = (start <= stop if density.discrete else start < stop,)
    inner = [] if density.discrete else corners(readable(function) * density.expression, density.x)

    def in_order(order: Case[list[sp.Expr]]) -> sp.Expr:
        known = (*facts, *order.outcomes)
        if not _can_hold(density, order.outcomes and known):
            return sp.nan
        place = functools.partial(_placed, order.result, low, high, density.discrete)
        placings = cases(place, (*known, *given))
        return _joined([(_part(density, function, order.result, c, known), c) for c in placings])

    try:
        orders = cases(functools.partial(cut, start, stop, inner or []), facts)
        return _joined([(in_order(order), order) for order in orders])
    except NotImplementedError as error:
        raise NoClosedFormError(f"No closed form: {error}. {NUMERICAL_ROUTE}") from None


def _can_hold(density: Density, conditions: Sequence[sp.Basic]) -> bool:
    """Whether there are test points at which a closed form could be confirmed."""
    try:
        return not conditions or bool(
            probe_points(sp.Tuple(*conditions, *density.unknowns).free_symbols, 12, conditions)
        )
    except ValueError:
        return False


def _joined(branches: list[tuple[sp.Expr, Case]]) -> sp.Expr:
    pieces = []
    for value, case in branches:
        own = value.args if isinstance(value, sp.Piecewise) else [(value, sp.true)]
        pieces += [(piece, case.condition & where) for piece, where in own]
    return sp.Piecewise(*pieces)


def _listed_points(density: Density, low: sp.Expr, high: sp.Expr) -> list[sp.Expr] | None:
    """The values of x, where it is best to take them one by one."""
    start, stop = density.support
    is_short = density.discrete and (stop - start).is_Integer and stop - start <= MAX_LISTED_TERMS
    if density.points is None and is_short and start.is_number and sp.Tuple(low, high).free_symbols:
        return [start + step for step in range(stop - start + 1)]
    return density.points


def _listed_sum(
    density: Density, function: sp.Expr, points: list[sp.Expr], low: sp.Expr, high: sp.Expr
) -> sp.Expr:
    terms: dict[sp.Basic, sp.Expr] = {}
    for point in points:
        is_within, chance = (
            (low <= point) & (point <= high),
            density.expression.subs(density.x, point),
        )
        if is_within != sp.false and chance != 0:
            term = readable(function).xreplace({density.x: point}) * chance
            terms[is_within] = terms.get(is_within, 0) + term
    if any(term.has(sp.zoo, sp.nan) for term in terms.values()):
        raise ValueError(f"{function} is undefined at one of the values of x.")
    return sp.Add(*(sp.Piecewise((tidy(term), where), (0, True)) for where, term in terms.items()))


class _Placed(NamedTuple):
    """Limits that are clipped to the support, each with the index of the stretch that it is in."""

    low: sp.Expr
    first: int
    high: sp.Expr
    last: int


def _placed(
    edges: list[sp.Expr], low: sp.Expr, high: sp.Expr, discrete: bool, is_at_most: IsAtMost
) -> _Placed | None:
    """None if nothing lies between the limits."""
    start, *inner, stop = edges
    gap = int(discrete)
    if is_at_most(high + gap, start) or is_at_most(stop + gap, low):
        return None
    low = start if is_at_most(low, start) else low
    high = stop if is_at_most(stop, high) else high
    if low != start and high != stop and is_at_most(high + gap, low):
        return None
    first = 0 if low == start else sum(is_at_most(edge, low) for edge in inner)
    last = len(inner) if high == stop else sum(not is_at_most(high, edge) for edge in inner)
    return _Placed(low, first, high, last) if first <= last else None


def _part(
    density: Density,
    function: sp.Expr,
    edges: list[sp.Expr],
    case: Case[_Placed | None],
    facts: tuple[sp.Basic, ...],
) -> sp.Expr:
    """The integral in one case. A limit with symbols of its own is put in only afterwards."""
    if case.result is None:
        return sp.S.Zero
    low, first, high, last = case.result
    if function == 1 and (low, high) == density.support:
        return sp.S.One
    conditions = [*facts]
    limits: dict[sp.Expr, sp.Expr] = {}
    ends = []
    can_stay = _can_stay(density, [end for end in (low, high) if end not in edges], case, facts)
    for name, limit, index in (("lower limit", low, first), ("upper limit", high, last)):
        if not (can_stay or limit in edges):
            left, right = edges[index : index + 2]
            stand_in = _stand_in(name, left, right, density.discrete)
            limits[stand_in], limit = limit, stand_in
            conditions += [left <= limit, limit <= right]
        ends.append(limit)
    if can_stay:
        conditions += case.outcomes
    elif first == last and len(limits) == 2:
        conditions.append(ends[0] < ends[1])
    span = Span([ends[0], *edges[first + 1 : last + 1], ends[1]], conditions)
    return substituted(confirmed_integral(density, function, span), limits)


def _can_stay(
    density: Density, limits: list[sp.Expr], case: Case, facts: tuple[sp.Basic, ...]
) -> bool:
    """Whether the limits are simple enough to integrate up to as they are."""
    symbols = sp.Tuple(*limits).free_symbols
    if not limits:
        return False
    if symbols:
        return not case.outcomes and symbols <= set(density.unknowns) and not density.discrete
    if density.discrete and density.unknowns and max(map(abs, limits)) > MAX_LISTED_TERMS:
        return False
    return not sp.Tuple(*case.outcomes).has(density.x) and _can_hold(
        density, case.outcomes and (*facts, *case.outcomes)
    )


def _stand_in(name: str, left: sp.Expr, right: sp.Expr, discrete: bool) -> sp.Symbol:
    low = left if left.is_number else 0 if left.is_nonnegative else -sp.oo
    return symbol(name, low, right if right.is_number else sp.oo, integer=discrete)


def variance(density: Density, function: sp.Expr) -> sp.Expr:
    """The variance of ``function``, infinite wherever its second moment is."""
    if density.is_numerical and function.free_symbols <= {density.x}:
        return sp.Float(Law(density, {}).variance(function))
    square = expectation(density, function**2, *density.support)
    if square.is_infinite:
        return square
    mean = _finite_branches(expectation(density, function, *density.support))
    branches = square.args if isinstance(square, sp.Piecewise) else [(square, sp.true)]
    return sp.Piecewise(
        *(
            (piece if _diverges(piece) else _tidied(sp.piecewise_fold(piece - mean**2)), where)
            for piece, where in branches
        )
    )


def _diverges(value: sp.Expr) -> bool:
    return value in (sp.oo, -sp.oo, sp.nan)


def _finite_branches(value: sp.Expr) -> sp.Expr:
    """``value``, for use only where it is known to be finite."""
    if not isinstance(value, sp.Piecewise):
        return value
    *others, (last, _) = (branch for branch in value.args if not _diverges(branch.expr))
    return sp.Piecewise(*others, (last, True))


def _tidied(value: sp.Expr) -> sp.Expr:
    try:
        return within_deadline(lambda: tidy(value))
    except TimeoutError:
        return value


def information(density: Density) -> sp.Matrix:
    """The Fisher information matrix of one observation."""
    score = sp.Matrix(density.regular_score())
    hessian = sp.Matrix([density.gradient(part) for part in score])
    # Second derivatives are easier to integrate, but they miss what happens at a kink.
    integrands = score * score.T if density.has_kink else -hessian
    return integrands.applyfunc(lambda entry: expectation(density, entry, *density.support))


def cramer_rao(density: Density, target: sp.Expr) -> sp.Expr:
    """The least variance of an unbiased estimator of ``target`` from one observation."""
    slope, matrix = sp.Matrix(density.target_gradient(target)), information(density)
    if _tidied(matrix.det(method="laplace")) == 0:
        raise ValueError(
            "The information is singular, so there is no bound. Check that different parameter "
            "values give different laws."
        )
    return _tidied((slope.T * matrix.LUsolve(slope))[0])
