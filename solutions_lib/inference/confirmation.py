"""A closed form for one integral, returned only after quadrature has confirmed it."""

import cmath
import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sympy as sp

from ..formulas.functions import Phi
from ..formulas.points import Point, probe_points
from ..numerics.closed_forms import Integrator
from ..numerics.deadline import within_deadline
from ..numerics.expressions import readable
from ..numerics.pieces import between, smooth_form
from .density import Density
from .law import Law

AGREEMENT = 1e-6  # With quadrature, relative to the size of the integrand.
CONFIRMING_POINTS = 3
OVERFLOW = 1e200
NUMERICAL_ROUTE = "Use the numerical route: model.at({...}) has expect, cdf and information."


class NoClosedFormError(ValueError):
    """No closed form was found in time, or quadrature did not confirm it."""


def _with_positive_base(factor: sp.Expr) -> sp.Expr:
    """SymPy's factors prefer p - 1, where a statistician writes 1 - p."""
    base, power = factor.as_base_exp()
    unit = {s: sp.S.Half for s in base.free_symbols if getattr(s, "high", None) == 1}
    if base.is_Add and power.is_Integer and base.xreplace(unit).is_negative:
        return sp.Mul((-1) ** power, (-base) ** power, evaluate=False)
    return factor


def tidy(value: sp.Expr) -> sp.Expr:
    """A short form, by rewriting that is much quicker than ``simplify``."""
    if isinstance(value, sp.Piecewise):
        return sp.Piecewise(*((tidy(piece), where) for piece, where in value.args))
    if value.has(sp.gamma, sp.factorial):
        value = sp.gammasimp(sp.expand_func(value))
    if value.has(sp.sinh, sp.cosh):
        value = value.rewrite(sp.exp)
    if value.has(sp.polygamma):
        value = sp.expand_func(value)
    expanded = sp.powsimp(sp.expand(value))
    factored = sp.Mul(*map(_with_positive_base, sp.Mul.make_args(sp.factor(expanded))))
    forms = [sp.powsimp(factored), expanded, sp.powsimp(sp.factor_terms(value))]
    return min(forms, key=sp.count_ops)


def integral_in_pieces(
    integrator: Integrator,
    integrand: sp.Expr,
    x: sp.Symbol,
    edges: Sequence[sp.Expr],
    witness: Point,
) -> sp.Expr:
    """The sum or integral over ``edges``. At the ``witness`` they lie as they do in general."""
    integrand, value = integrand.rewrite([Phi, sp.erfc], sp.erf), sp.S.Zero
    for low, high in itertools.pairwise(edges):
        if x.is_integer:
            value += integrator.sum(integrand, x, low, high)
        else:
            inside = witness | {x: between(low, high).xreplace(witness)}
            value += integrator.integral(smooth_form(integrand, x, [inside]), x, low, high)
    return tidy(value)


@dataclass(frozen=True)
class Span:
    """A range within the support, cut at the integrand's corners, and when it lies so."""

    edges: Sequence[sp.Expr]
    conditions: Sequence[sp.Basic]


def confirmed_integral(density: Density, function: sp.Expr, span: Span) -> sp.Expr:
    """The integral of ``function`` times the density over ``span``."""
    return _Confirmation(density, function, span).closed_form()


class _Confirmation:
    def __init__(self, density: Density, function: sp.Expr, span: Span):
        self.density, self.function, self.span = density, function, span
        symbols = sp.Tuple(function, *span.edges, *span.conditions).free_symbols
        self.variables = symbols - {density.x} | set(density.unknowns)

    def _points(self, count: int, *conditions: sp.Basic, decades: int = 0) -> list[Point]:
        required = [*self.span.conditions, *self.density.constraints, *conditions]
        try:
            return probe_points(self.variables, count, required, decades=decades)
        except ValueError:
            raise self._failure(": no values were found at which to confirm one") from None

    def _quadrature(self, point: Point, function: sp.Expr) -> float:
        law = Law(self.density, {s.name: float(value) for s, value in point.items()})
        low, *_, high = (float(edge.xreplace(point)) for edge in self.span.edges)
        return law.expect(function, (low, high))

    def _numbers(self, points: Iterable[Point]) -> list[float]:
        """By quadrature; NaN where the expectation does not exist."""
        numbers = []
        for point in points:
            try:
                numbers.append(self._quadrature(point, self.function))
            except ValueError:
                numbers.append(math.nan)
        return numbers

    def _failure(self, reason: str) -> NoClosedFormError:
        subject = f"No closed form for E[{readable(self.function)}]"
        return NoClosedFormError(f"{subject}{reason}. {NUMERICAL_ROUTE}")

    def _search(self, witness: Point) -> tuple[sp.Expr, sp.Basic]:
        """SymPy's value, and the condition under which it holds."""
        integrator, integrand = Integrator(), readable(self.function) * self.density.expression
        value = integral_in_pieces(integrator, integrand, self.density.x, self.span.edges, witness)
        return value, sp.And(*integrator.conditions)

    def closed_form(self) -> sp.Expr:
        everyday = self._points(CONFIRMING_POINTS if self.variables else 1)
        numbers = self._numbers(everyday)
        if all(map(math.isnan, numbers)):
            self._quadrature(everyday[0], self.function)  # Raises, and says why.
        try:
            value, condition = within_deadline(functools.partial(self._search, everyday[0]))
        except TimeoutError as error:
            raise self._failure(f": {error}") from None
        except (NotImplementedError, TypeError, sp.PolynomialError):
            raise self._failure(" was found") from None
        holds = [condition.xreplace(point) == sp.true for point in self._points(60, decades=5)]
        always_diverges = math.isinf(numbers[0]) and len(set(numbers)) == 1
        if always_diverges and (not any(holds) or value.has(sp.oo, -sp.oo, sp.zoo, sp.nan)):
            return sp.oo if numbers[0] > 0 else -sp.oo
        if value.has(sp.Integral, sp.Sum, sp.meijerg, sp.hyper) or not any(holds):
            raise self._failure(" was found")
        self._confirm(value, condition)
        if all(holds):
            return value
        return sp.Piecewise((value, condition), (self._value_elsewhere(condition), True))

    def _confirm(self, value: sp.Expr, condition: sp.Basic) -> None:
        points = self._points(4 * CONFIRMING_POINTS if self.variables else 1, condition)
        claims = [(point, complex(value.evalf(20, subs=point, chop=1e-30))) for point in points]
        # Quadrature cannot confirm a value that overflows, so such points go last.
        claims.sort(key=lambda claim: not abs(claim[1].real) < OVERFLOW)
        for point, claimed in claims[:CONFIRMING_POINTS]:
            found = self._quadrature(point, self.function)
            is_small = abs(found) < AGREEMENT  # Perhaps because its parts cancel.
            scale = self._quadrature(point, abs(self.function)) if is_small else abs(found)
            if not (
                math.isfinite(found)
                and cmath.isfinite(claimed)
                and abs(claimed - found) <= AGREEMENT * scale
            ):
                place = ", ".join(f"{name} = {number}" for name, number in point.items())
                where = f" at {place}" if place else ""
                raise self._failure(f": SymPy's {value} disagrees with quadrature{where}")

    def _value_elsewhere(self, condition: sp.Basic) -> sp.Expr:
        """The value where the condition fails. Unless it diverges there, the formula is partial."""
        try:
            numbers = self._numbers(self._points(CONFIRMING_POINTS, ~condition))
        except ValueError:
            numbers = [math.nan]
        if any(map(math.isfinite, numbers)):
            raise self._failure(f" was found, except where {condition}")
        if self.function.is_nonnegative:
            return sp.oo
        return sp.oo * sp.sign(numbers[0]) if len(set(numbers)) == 1 else sp.nan
