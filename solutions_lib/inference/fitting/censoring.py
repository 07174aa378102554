"""The log-probability of a censored observation as a formula, where the density allows one.

SymPy's integrator would take seconds, and its 1 - (1 - u) cancels in a tail. But the usual
densities of lifetimes are plainly the derivative of one of their own factors.
"""

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import sympy as sp

from ...formulas.points import Point, probe_points
from ...numerics.deadline import within_deadline
from ...numerics.expressions import log_abs
from ...numerics.special import LogExpm1
from ..density import Density
from ..law import Law
from .observations import Kind

LOWER, UPPER = sp.Dummy("lower", real=True), sp.Dummy("upper", real=True)
BOUNDS = {Kind.LEFT: [UPPER], Kind.RIGHT: [LOWER], Kind.INTERVAL: [LOWER, UPPER]}
AGREEMENT = 1e-8  # Quadrature is good to 1e-11, and a wrong formula is off in the first digits.


class Tails(NamedTuple):
    """The logs of P(X < x) and P(X > x) within the support, and which of them came first."""

    below: sp.Expr
    above: sp.Expr
    from_below: bool


def bounds_of(kind: Kind) -> tuple[sp.Expr, sp.Expr]:
    """The symbols of a censored observation's two bounds, with an infinity for a missing one."""
    return (-sp.oo if kind is Kind.LEFT else LOWER), (sp.oo if kind is Kind.RIGHT else UPPER)


def log_probability(density: Density, kind: Kind) -> sp.Expr | None:
    """The log-probability of lying within the bounds, or None if it must be integrated."""
    if (tails := _tails(density)) is None:
        return None
    (low, high), (lower, upper) = density.support, bounds_of(kind)
    below, above = (
        tails.below.xreplace({density.x: UPPER}),
        tails.above.xreplace({density.x: LOWER}),
    )
    if kind is not Kind.INTERVAL:
        between = below if kind is Kind.LEFT else above
    elif tails.from_below:
        between = below + LogExpm1(tails.below.xreplace({density.x: LOWER}) - below)
    else:
        between = above + LogExpm1(tails.above.xreplace({density.x: UPPER}) - above)
    # Bounds beyond a fixed end are gone from the data, but a moving end can pass a bound.
    parameters = density.parameters.values()
    past_low = lower <= low if low.has(*parameters) else sp.sympify(kind is Kind.LEFT)
    past_high = upper >= high if high.has(*parameters) else sp.sympify(kind is Kind.RIGHT)
    cases = [(0, past_low & past_high), (below, past_low), (above, past_high), (between, True)]
    return sp.Piecewise(*cases)


@functools.lru_cache(maxsize=256)
def _tails(density: Density) -> Tails | None:
    if density.discrete:
        return None
    low, high = density.support
    # These cover a failed guess: the integral is the general route, and gives the same result.
    with contextlib.suppress(TimeoutError, ValueError, TypeError):
        points = _test_points(density)
        for guess in _guesses(density.expression, density.x):
            ratio = density.expression / guess.diff(density.x)
            if not all(_agree(ratio, *pair) for pair in points):
                continue
            factor = within_deadline(functools.partial(sp.simplify, ratio), seconds=2)
            if factor.has(density.x):
                continue
            primitive = factor * guess
            at_low, at_high = (primitive.xreplace({density.x: end}) for end in (low, high))
            for from_below, tail in [
                (True, primitive),
                (False, -primitive),
                (True, sp.factor(primitive - at_low)),
                (False, sp.factor(at_high - primitive)),
            ]:
                if all(_is_tail(density, tail, from_below, point) for point, _ in points):
                    log = log_abs(tail, functools.partial(_is_positive_at, points))
                    both = (log, LogExpm1(log)) if from_below else (LogExpm1(log), log)
                    return Tails(both[0], both[1], from_below)
    return None


def _guesses(density: sp.Expr, x: sp.Symbol) -> Iterator[sp.Expr]:
    """Functions whose derivative may be the density, up to a constant."""
    factors = [factor for factor in sp.Mul.make_args(density) if factor.has(x)]
    exponent = sp.Add(*(factor.args[0] for factor in factors if isinstance(factor, sp.exp)))
    terms = [term for term in sp.Add.make_args(exponent) if term.has(x)]
    for part in [*terms, exponent, *(exponent - term for term in terms)]:
        if part.has(x):
            yield sp.exp(part)
    for term in terms:
        weight, square = term.as_independent(x, as_Add=False)
        if square.is_Pow and square.exp == 2:
            yield sp.erfc(sp.sqrt(-weight) * square.base)
    for base, power in (factor.as_base_exp() for factor in factors):
        if power != -1 and not power.has(x):
            yield base ** (power + 1)
    yield x


def _test_points(density: Density) -> list[tuple[Point, Point]]:
    """Pairs of points that share the parameters, with x at two quantiles."""
    pairs = []
    for point in probe_points(density.unknowns, 3, [sp.Lt(*density.support)]):
        quantiles = _law(density, point).ppf([0.3, 0.8])
        first, second = (point | {density.x: sp.Float(x, 30)} for x in quantiles)
        pairs.append((first, second))
    return pairs


def _law(density: Density, point: Point) -> Law:
    return Law(density, {s.name: float(point[s]) for s in density.unknowns})


def _value(formula: sp.Expr, point: Point) -> float:
    value = formula.xreplace(point).evalf(20)
    return float(value) if value.is_real else math.nan


def _agree(formula: sp.Expr, first: Point, second: Point) -> bool:
    return math.isclose(_value(formula, first), _value(formula, second), rel_tol=AGREEMENT)


def _is_tail(density: Density, tail: sp.Expr, from_below: bool, point: Point) -> bool:
    below = _law(density, point).cdf(float(point[density.x]))
    return math.isclose(_value(tail, point), below if from_below else 1 - below, rel_tol=AGREEMENT)


def _is_positive_at(points: list[tuple[Point, Point]], part: sp.Expr) -> bool:
    return all(_value(part, point) > 0 for pair in points for point in pair)
