"""Whatever a reader gives as a prior, read as a density in x that need not integrate to 1."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy as sp

from ..formulas.symbols import Ranged, symbol
from ..formulas.syntax import parse
from ..numerics.expressions import Array
from ..numerics.opaque import opaque
from .density import Density
from .distributions import Distribution
from .law import Law
from .support import listed_points, zero_elsewhere

MAX_POINTS = 20_000
MAX_TYPED_POINTS = 30  # SymPy takes quadratic time over a Piecewise, so a longer table is numbers.
_X = symbol("x", "-oo", "oo", integer=False)


class ListedDensity(Density):
    """Weights on a few values of the parameter ``theta``."""

    def __init__(self, weights: Mapping[sp.Expr, sp.Expr], theta: Ranged):
        self.weights = dict(sorted(weights.items(), key=lambda item: float(item[0])))
        if len(weights) > MAX_TYPED_POINTS and all(weight.is_number for weight in weights.values()):
            formula = sp.exp(opaque("logweight", self._log_weight)(_X))
        else:
            pieces = [(weight, sp.Eq(_X, point)) for point, weight in self.weights.items()]
            formula = sp.Piecewise(*pieces, (0, True))
        super().__init__(formula, (sp.floor(theta.low), sp.ceiling(theta.high)), discrete=True)

    def _points(self, *_: Any) -> list[sp.Expr]:
        return list(self.weights)

    @functools.cached_property
    def _logs(self) -> dict[float, float]:
        return {float(point): float(sp.log(w.evalf())) for point, w in self.weights.items()}

    def _log_weight(self, x: Array) -> Array:
        return np.reshape([self._logs.get(value, -np.inf) for value in x.ravel()], x.shape)


def read_prior(prior: Any, density: Density) -> Density:
    """The prior for the one parameter of ``density``, within that parameter's range."""
    (theta,) = density.parameters.values()
    if isinstance(prior, Law) and not prior.values:
        prior = prior.density
    if isinstance(prior, ListedDensity):
        return _from_table(theta, prior.weights)
    if isinstance(prior, Density):
        return _within(theta, prior.typed, prior.support, prior.discrete)
    if isinstance(prior, Law):
        values = {s: parse(prior.values[s.name], {}) for s in prior.density.unknowns}
        low, high = (end.xreplace(values) for end in prior.density.support)
        return _within(
            theta, prior.density.typed.xreplace(values), (low, high), prior.density.discrete
        )
    if hasattr(prior, "keys"):
        return _from_table(theta, dict(prior))
    if hasattr(prior, "cdf"):
        return _from_scipy(theta, Distribution(prior))
    if isinstance(prior, str | sp.Expr) or np.isscalar(prior) or hasattr(prior, "denominator"):
        return _from_formula(prior, density)
    raise ValueError(
        f"A {type(prior).__name__} is no prior. Give a formula in {theta}, a law, or a dictionary "
        "from values to their weights."
    )


def _from_formula(prior: Any, density: Density) -> Density:
    (theta,) = density.parameters.values()
    by_name = symbol(theta.name, "-oo", "oo", integer=False)
    names = {s.name: s for s in density.unknowns} | density.known
    formula = parse(prior, names | {theta.name: by_name, "x": _X})
    if formula.has(by_name) and formula.has(_X):
        raise ValueError(f"The prior has both {theta} and x. Write it in one of them.")
    formula = formula.xreplace({by_name: _X})
    # The density of an earlier posterior brings its range with it, in its own x.
    for own in getattr(prior, "free_symbols", ()):
        if own.name == "x" and isinstance(own, Ranged) and own != density.x:
            return _within(theta, formula, (own.low, own.high), bool(own.is_integer))
    return _within(theta, formula, (theta.low, theta.high), discrete=False)


def _from_table(theta: Ranged, table: Mapping[Any, Any]) -> Density:
    if not 0 < len(table) <= MAX_POINTS:
        raise ValueError(f"A prior needs from 1 to {MAX_POINTS:,} values; it has {len(table):,}.")
    weights: dict[sp.Expr, sp.Expr] = {}
    for value, typed in table.items():
        point, weight = parse(value, {}), parse(typed, {})
        is_allowed = point.is_number and point.is_real and theta.low <= point <= theta.high
        if not is_allowed or (theta.is_integer and not point.is_integer):
            raise ValueError(
                f"The prior's value {value} is outside the range of {theta}, which is "
                f"{'the integers ' * bool(theta.is_integer)}from {theta.low} to {theta.high}."
            )
        if weight.is_number and not (weight.is_nonnegative and weight.is_finite):
            raise ValueError(f"The prior's weight at {value} must be 0 or more; got {typed}.")
        if weight != 0:
            weights[point] = weights.get(point, 0) + weight
    if not weights:
        raise ValueError("Every weight of the prior is 0.")
    return ListedDensity(weights, theta)


def _from_scipy(theta: Ranged, law: Distribution) -> Density:
    if law.listed_points is not None:
        return _from_table(theta, dict(zip(*law.table(), strict=True)))
    low, high = (parse(end, {}) for end in (law.low, law.high))
    if not law.discrete:
        log_prior = opaque("logprior", law.logpdf)
    else:
        log_prior = opaque("logprior", lambda x: law.logpdf(np.round(x)))
    return _within(theta, sp.exp(log_prior(_X)), (low, high), law.discrete)


def _within(
    theta: Ranged, formula: sp.Expr, ends: tuple[sp.Expr, sp.Expr], discrete: bool
) -> Density:
    formula = zero_elsewhere(parse(formula, {"x": _X}))
    if (points := listed_points(formula, _X)) is not None:
        return _from_table(theta, {point: formula.xreplace({_X: point}) for point in points})
    low, high = sp.Max(ends[0], theta.low), sp.Min(ends[1], theta.high)
    if discrete := discrete or bool(theta.is_integer):
        low, high = sp.ceiling(low), sp.floor(high)
    if (low > high if discrete else low >= high) != sp.true:
        prior = Density(formula, (low, high), discrete=discrete)
        if prior.expression != 0:
            return prior
    raise ValueError(f"The prior is 0 for every {theta} from {theta.low} to {theta.high}.")
