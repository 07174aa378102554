"""Symbolic expectations, returned only after quadrature has confirmed them."""

import functools
import math

import sympy as sp

from ..formulas.points import Point, probe_points
from ..formulas.symbols import Ranged
from ..numerics.closed_forms import Integrator
from ..numerics.deadline import within_deadline
from ..numerics.expressions import readable
from .density import Density
from .law import Law

_NUMERICAL_ROUTE = (
    "Use the numerical route, which always works: model.at({...}) has expect and information."
)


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


def total_mass(kernel: sp.Expr, variable: Ranged) -> sp.Expr:
    """The integral of prior times likelihood. The model made from it confirms the value."""
    integrator = Integrator()
    try:
        mass = within_deadline(
            lambda: tidy(integrator.integral(kernel, variable, variable.low, variable.high))
        )
    except TimeoutError as error:
        raise NoClosedFormError(f"No closed form for the integral of {kernel}: {error}.") from None
    if sp.And(*integrator.conditions) == sp.false or mass.has(sp.oo, sp.zoo, sp.nan):
        raise ValueError(f"The integral of {kernel} is infinite, so there is no posterior.")
    if mass.has(sp.Integral):
        raise NoClosedFormError(f"No closed form for the integral of {kernel} was found.")
    return mass


@functools.lru_cache(maxsize=4096)
def expectation(density: Density, function: sp.Expr, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The integral of ``function`` times the density from ``low`` to ``high``."""
    extra = (function.free_symbols | low.free_symbols | high.free_symbols) - {density.x}
    variables = extra | set(density.unknowns)
    inside = [density.support[0] <= low, low < high, high <= density.support[1]]

    def by_quadrature(point: Point, integrand: sp.Expr = function) -> float:
        law = Law(density, {s.name: float(value) for s, value in point.items()})
        return law.expect(integrand, (float(low.xreplace(point)), float(high.xreplace(point))))

    def search() -> tuple[sp.Expr, sp.Basic]:
        integrator = Integrator()
        route = integrator.sum if density.discrete else integrator.integral
        value = tidy(route(readable(function) * density.expression, density.x, low, high))
        return value, sp.And(*integrator.conditions)

    numbers = [by_quadrature(point) for point in probe_points(variables, 3, inside)]
    wide = probe_points(variables, 60, inside, decades=5)
    always_diverges = math.isinf(numbers[0]) and len(set(numbers)) == 1
    failure = f"No closed form for E[{readable(function)}]"
    try:
        value, condition = within_deadline(search)
    except (TimeoutError, NotImplementedError, TypeError, sp.PolynomialError) as error:
        raise NoClosedFormError(f"{failure}: {error}. {_NUMERICAL_ROUTE}") from None
    holds = [condition.xreplace(point) == sp.true for point in wide]
    if always_diverges and (not any(holds) or value.has(sp.oo, -sp.oo, sp.zoo, sp.nan)):
        return sp.oo if numbers[0] > 0 else -sp.oo
    if value.has(sp.Integral, sp.Sum, sp.meijerg, sp.hyper) or not any(holds):
        raise NoClosedFormError(f"{failure} was found. {_NUMERICAL_ROUTE}")
    points = probe_points(variables, 12, [*inside, condition])
    claims = ((point, complex(value.evalf(20, subs=point, chop=1e-30))) for point in points)
    # Quadrature cannot confirm a value that overflows, so such points go last.
    for point, claimed in sorted(claims, key=lambda claim: abs(claim[1]) > 1e200)[:3]:
        found = by_quadrature(point)
        scale = abs(found) if abs(found) > 1e-6 else by_quadrature(point, abs(function))
        if not (math.isfinite(found) and abs(claimed - found) <= 1e-6 * scale):
            raise NoClosedFormError(
                f"{failure}: SymPy's {value} disagrees with quadrature at {point}. "
                + _NUMERICAL_ROUTE
            )
    if all(holds):
        return value
    rest = sp.oo
    if not function.is_nonnegative:
        try:
            beyond = by_quadrature(probe_points(variables, 1, [*inside, ~condition])[0])
        except ValueError:
            beyond = math.nan
        rest = sp.oo * sp.sign(beyond) if math.isinf(beyond) else sp.nan
    return sp.Piecewise((value, condition), (rest, True))


def variance(density: Density, function: sp.Expr) -> sp.Expr:
    """The variance of ``function``, infinite wherever its second moment is."""
    square = expectation(density, function**2, *density.support)
    if square.is_infinite:
        return square
    value = sp.piecewise_fold(square - expectation(density, function, *density.support) ** 2)
    if isinstance(square, sp.Piecewise):
        return sp.Piecewise((tidy(value.args[0].expr), square.args[0].cond), square.args[1])
    return within_deadline(lambda: tidy(value))


def information(density: Density) -> sp.Matrix:
    """The Fisher information matrix of one observation."""
    score = sp.Matrix(density.regular_score())
    hessian = sp.Matrix([density.gradient(part) for part in score])
    # Second derivatives are easier to integrate, but they miss what happens at a kink.
    integrands = score * score.T if density.has_kink else -hessian
    return integrands.applyfunc(lambda entry: expectation(density, entry, *density.support))


def cramer_rao(density: Density, target: sp.Expr) -> sp.Expr:
    """The least variance of an unbiased estimator of ``target`` from one observation."""
    slope, matrix = sp.Matrix(density.gradient(target)), information(density)
    return within_deadline(lambda: tidy((slope.T * matrix.LUsolve(slope))[0]))
