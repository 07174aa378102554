"""One distribution: a model at given parameter values. Everything here is numeric."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.points import probe_points
from ..numerics.expressions import Array, kinks, poles, roots_in
from ..numerics.quadrature import Continuum, Integrand
from ..numerics.summation import Lattice
from .data import as_array, refuse
from .density import Density

Function: TypeAlias = str | sp.Expr | Callable[[Array], ArrayLike]
MAX_OUTCOMES = 2_000_000


class Law:
    """A model at one point of its parameter space, made by ``Model.at``.

    A function of the observation may be a formula in ``x`` or a vectorised Python function.

    >>> from solutions_lib import families
    >>> law = families.exponential.at({"theta": 2})
    >>> round(law.expect("x**2"), 6), round(law.cdf(1), 4)
    (0.5, 0.8647)
    """

    def __init__(self, density: Density, values: Mapping[str, float], model: Any = None):
        self.density, self.values = density, dict(values)
        self.model = model  # Kept for the reader; nothing here looks into it.
        self.support = (self.value_of(density.support[0]), self.value_of(density.support[1]))
        if self.support[0] > self.support[1] - (0 if density.discrete else 1e-300):
            raise ValueError(f"The support {self.support} is empty at {self.values}.")

    def __repr__(self) -> str:
        point = ", ".join(f"{name} = {value:.12g}" for name, value in self.values.items())
        return f"Law({self.density.expression}{' at ' if point else ''}{point})"

    def value_of(self, formula: str | float | sp.Expr) -> float:
        """A formula in the parameters, at this law's values."""
        expression = self.density.parse(formula)
        if unknown := {s.name for s in expression.free_symbols} - set(self.values):
            raise ValueError(f"{formula} needs a value for {', '.join(sorted(unknown))}.")
        exact = {s: sp.Rational(self.values[s.name]) for s in expression.free_symbols}
        return float(expression.xreplace({s: v.evalf(20) for s, v in exact.items()}))

    def _integrand(self, function: Function) -> Integrand:
        def evaluate(origin: sp.Expr, offsets: Array) -> tuple[Array, Array]:
            if isinstance(function, str | sp.Basic | int | float):
                log_size, value = self.density.evaluate(formula, origin, offsets, self.values)
            else:
                x = origins(origin) + offsets
                value = np.asarray(function(x.ravel()), dtype=float)
                value = np.broadcast_to(value, (x.size,)).reshape(x.shape)
                log_size = np.log(np.abs(value))
            zeros = np.zeros(offsets.shape)
            return log_size + zeros, np.sign(value) + zeros

        origins = functools.cache(self.value_of)
        if isinstance(function, str | sp.Basic | int | float):
            formula = self.density.parse(function)
        return evaluate

    def _continuum(self, trouble: set[sp.Expr]) -> Continuum:
        """Rays from the support's ends, the density's centres, and the zeros of ``trouble``."""
        density, (low, high) = self.density, self.support
        centres = roots_in(
            density.expression.atoms(sp.Add) | kinks(density.expression) | trouble, density.x
        )
        origins = {self.value_of(c): c for c in (*centres, *density.support)}
        origins = {v: c for v, c in origins.items() if low <= v <= high and math.isfinite(v)}
        return Continuum(
            self._integrand(density.expression), origins or {0.0: sp.S.Zero}, low, high
        )

    @functools.cached_property
    def _measure(self) -> tuple[Continuum | Lattice, float]:
        """The engine that integrates against this law, and the total mass that it finds."""
        density, (low, high) = self.density, self.support
        measure: Continuum | Lattice
        if density.discrete:
            measure = Lattice(self._integrand(density.expression), low, high)
        else:
            measure = self._continuum(set())
        place = f"on ({low:g}, {high:g})" + (f" at {self.values}" if self.values else "")
        if measure.is_negative():
            raise ValueError(f"The density is negative {place}. Check its formula and the ranges.")
        mass = measure.integrate(None, low, high)
        if not abs(mass - 1) < 1e-6:
            raise ValueError(
                f"The density does not integrate to 1: its total is {mass:.7g} {place}. Check its "
                f"constant, its support, and whether discrete={density.discrete} is right."
            )
        return measure, mass

    def expect(self, function: Function, between: tuple[float, float] | None = None) -> float:
        """E[g(X)], or with ``between=(a, b)`` its part from a ≤ X ≤ b. Divergence gives ±inf."""
        measure, mass = self._measure
        if isinstance(measure, Continuum) and isinstance(function, str | sp.Basic):
            trouble = poles(formula := self.density.parse(function)) | kinks(formula)
            if {*roots_in(trouble, self.density.x)} - {ray.origin for ray in measure.rays}:
                measure = self._continuum(trouble)
        return measure.integrate(self._integrand(function), *(between or self.support)) / mass

    def probability(self, low: float = -math.inf, high: float = math.inf) -> float:
        """P(low ≤ X ≤ high), accurate far into the tails."""
        measure, mass = self._measure
        return measure.integrate(None, low, high) / mass if low <= high else 0.0

    def variance(self, function: Function = "x") -> float:
        """Var g(X)."""
        mean = self.expect(function)
        if math.isinf(mean):
            return math.inf
        if isinstance(function, str | sp.Basic):
            return self.expect((self.density.parse(function) - sp.Rational(mean)) ** 2)
        return self.expect(lambda x: (np.asarray(function(x)) - mean) ** 2)

    def information(self) -> Array:
        """The Fisher information matrix of one observation."""
        score = self.density.regular_score()
        result = np.empty((len(score), len(score)))
        for i, j in itertools.combinations_with_replacement(range(len(score)), 2):
            result[i, j] = result[j, i] = self.expect(score[i] * score[j])
        return result

    def cramer_rao(self, target: str | sp.Expr, n: int = 1) -> float:
        """The least variance of an unbiased estimator of ``target`` from n observations."""
        slope = np.array([self.value_of(part) for part in self.density.gradient(target)])
        return float(slope @ np.linalg.solve(self.information(), slope)) / n

    def logpdf(self, x: ArrayLike) -> Any:
        """The log of the density or probability at ``x``; -inf off the support."""
        points = np.asarray(x, dtype=float)
        inside = (points >= self.support[0]) & (points <= self.support[1])
        if self.density.discrete:
            inside &= points == np.round(points)
        with np.errstate(all="ignore"):
            log, value = self.density.evaluate(
                self.density.expression, sp.S.Zero, points, self.values
            )
            # 0 * log(0) at an end of the support: the density itself has the value.
            log = np.where(np.isnan(log), np.log(np.nan_to_num(value)), log)
        return np.where(inside, log, np.where(np.isnan(points), np.nan, -np.inf))[()]

    def pdf(self, x: ArrayLike) -> Any:
        """The density or, for a discrete law, the probability at ``x``."""
        return np.exp(self.logpdf(x))

    def loglik(self, data: ArrayLike) -> float:
        """The log-likelihood of an independent sample."""
        return float(self.logpdf(as_array(data)).sum())

    def likelihood(self, data: ArrayLike) -> float:
        """The joint density of an independent sample."""
        return math.exp(self.loglik(data))

    def score(self, data: ArrayLike) -> Array:
        """The gradient of the log-likelihood of a sample, in the order of the parameters."""
        return self._summed(self.density.score, data)

    def hessian(self, data: ArrayLike) -> Array:
        """The second derivatives of the log-likelihood of a sample."""
        return np.array([self._summed(self.density.gradient(s), data) for s in self.density.score])

    @np.errstate(all="ignore")
    def _summed(self, terms: list[sp.Expr], data: ArrayLike) -> Array:
        x = self.density.checked_data(data)
        refuse(x, (x < self.support[0]) | (x > self.support[1]), "is outside the support.")
        values = (self.density.evaluate(term, sp.S.Zero, x, self.values)[1] for term in terms)
        return np.array([np.broadcast_to(value, x.shape).sum() for value in values])

    def cdf(self, x: ArrayLike) -> Any:
        """P(X ≤ x)."""
        return _elementwise(lambda points: np.minimum(self._measure[0].cdf(points), 1), x)

    def ppf(self, level: ArrayLike) -> Any:
        """The quantile function."""
        if not np.all((np.asarray(level) >= 0) & (np.asarray(level) <= 1)):
            raise ValueError(f"A quantile's level must lie between 0 and 1; got {level!r}.")
        return _elementwise(self._measure[0].ppf, level)

    def sample(
        self, size: int | tuple[int, ...], rng: np.random.Generator | int | None = None
    ) -> Array:
        """Independent draws. Give ``rng``, a generator or a seed, to make them repeatable."""
        count = int(np.prod(size))
        return self._measure[0].sample(np.random.default_rng(rng), count).reshape(size)

    def _table(self) -> tuple[Array, Array]:
        measure = self._measure[0]
        if not isinstance(measure, Lattice):
            raise ValueError("Only a discrete law can be enumerated. Use expect or simulate.")
        return measure.table

    def outcomes(self, n: int) -> tuple[Array, Array]:
        """Every sample of size n from a discrete law, one a row, and their probabilities.

        Values with a probability below 1e-18 are left out.
        """
        points, weights = self._table()
        points, weights = points[weights > 1e-18].astype(int), weights[weights > 1e-18]
        if len(points) ** n > MAX_OUTCOMES:
            raise ValueError(
                f"{len(points)}^{n} samples are past the limit of {MAX_OUTCOMES:,}. Take a "
                "smaller n, or use total(n)."
            )
        index = np.indices((len(points),) * n).reshape(n, -1).T
        return points[index], weights[index].prod(axis=1)

    def total(self, n: int) -> tuple[Array, Array]:
        """The values of X₁ + … + Xₙ for a discrete law, and their probabilities, by convolution.

        Values with a probability below 1e-60 are left out.
        """
        points, weights = self._table()
        points, weights = points[weights > 1e-60].astype(int), weights[weights > 1e-60]
        if (np.ptp(points) + 1) * n > MAX_OUTCOMES or np.ptp(points) > 50_000:
            raise ValueError(f"The total of {n} takes too many values to list. Use simulate.")
        single = np.bincount(points - points[0], weights)
        result, first = np.ones(1), 0
        for bit in bin(n)[2:]:
            result, first = np.convolve(result, result), 2 * first
            if bit == "1":
                result, first = np.convolve(result, single), first + points[0]
            alive = np.flatnonzero(result > 1e-60)
            result, first = result[alive[0] : alive[-1] + 1], first + alive[0]
        return first + np.arange(len(result)), result

    def expect_total(self, function: Callable[[Array], ArrayLike], n: int) -> float:
        """E[g(X₁ + … + Xₙ)] for a discrete law, as a sum over ``total(n)``."""
        totals, probabilities = self.total(n)
        return float(probabilities @ np.asarray(function(totals), dtype=float))


def check_total_mass(density: Density) -> None:
    """Refuse a density that is negative or does not integrate to 1, at a few parameter values."""
    low, high = density.support
    for point in probe_points(density.unknowns, 3, [low < high]):
        Law(density, {s.name: float(value) for s, value in point.items()}).probability()


def _elementwise(function: Callable[[Array], Array], x: ArrayLike) -> Any:
    points = np.asarray(x, dtype=float)
    if np.isnan(points).any():
        raise ValueError("The argument holds NaN.")
    result = function(points.ravel()).reshape(points.shape)
    return result if result.ndim else float(result)
