"""One distribution: a model at given parameter values. Everything here is numeric."""

import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ..numerics.expressions import Array
from ..numerics.summation import FiniteMeasure
from . import totals
from .data import MAX_OBSERVATIONS, as_array, as_numbers, refuse, whole_number
from .density import Density, Formula
from .integration import Function, applied, integration_at, is_python

NARROW = 1e-9  # A spread this small beside the mean feels the mean's own rounding.


class Law:
    """A model at one point of its parameter space, made by ``Model.at``.

    A function of the observation may be a formula in ``x`` or a vectorised Python function.
    Methods that take ``x`` or a level return a float for a number, and an array for an array.

    Attributes:
        model: the model that it came from.
        values: the value of each parameter, by name.
        support: the two ends of the support, as floats.

    >>> from solutions_lib import families
    >>> law = families.exponential.at({"theta": 2})
    >>> round(law.expect("x**2"), 6), round(law.cdf(1), 4)
    (0.5, 0.8647)
    """

    def __init__(self, density: Density, values: Mapping[str, float], model: Any = None):
        self.density, self.values = density, dict(values)
        self.model = model  # Kept for the reader; nothing here looks into it.
        self._integration = integration_at(density, tuple(self.values.items()))
        self.support = self._integration.support

    def __repr__(self) -> str:
        return f"Law({self.density.typed}{self._integration.where})"

    def value_of(self, formula: Formula) -> float:
        """Return the value of a formula in the parameters, at this law's values."""
        return self._integration.value_of(formula)

    def expect(self, function: Function, between: tuple[Formula, Formula] | None = None) -> float:
        """Return E[g(X)], or with ``between=(a, b)`` its part from a ≤ X ≤ b.

        A divergent expectation is ±inf, and one that does not exist is an error.
        """
        return self._integration.expect(function, between)

    def probability(self, low: float = -math.inf, high: float = math.inf) -> float:
        """Return P(low ≤ X ≤ high), accurate far into the tails."""
        measure, (low, high) = self._integration.checked, self._integration.limits((low, high))
        return (
            min(measure.mass_between(low, high) / self._integration.mass, 1.0)
            if low <= high
            else 0.0
        )

    def variance(self, function: Function = "x") -> float:
        """Return Var g(X), which is inf if it diverges."""
        mean = self.expect(function)
        if math.isinf(mean):
            return math.inf

        def moment(centre: float, power: int) -> float:
            if is_python(function):
                return self.expect(lambda x: (applied(function, x) - centre) ** power)
            return self.expect((self.density.parse(function) - sp.Rational(centre)) ** power)

        if (variance := moment(mean, 2)) > (NARROW * mean) ** 2:
            return variance
        centre = mean + moment(mean, 1)
        return max(moment(centre, 2) - moment(centre, 1) ** 2, 0.0)

    def information(self) -> Array:
        """Return the Fisher information matrix of one observation."""
        score = self.density.regular_score()
        result = np.empty((len(score), len(score)))
        for i, j in itertools.combinations_with_replacement(range(len(score)), 2):
            result[i, j] = result[j, i] = self.expect(score[i] * score[j])
        return result

    def cramer_rao(self, target: Formula, n: int = 1) -> float:
        """Return the least variance of an unbiased estimator of ``target`` from n observations."""
        n = whole_number(n, "n", most=2**53)
        slope = np.array([self.value_of(part) for part in self.density.target_gradient(target)])
        information = self.information()
        with np.errstate(all="ignore"):
            scale = np.sqrt(np.diag(information))
            correlation = information / np.outer(scale, scale)
        if not (np.isfinite(correlation).all() and np.linalg.eigvalsh(correlation)[0] > 1e-11):
            raise ValueError(
                f"The information is singular or infinite{self._integration.where}, so there is "
                "no bound. Check that different parameter values give different laws."
            )
        return float(slope / scale @ np.linalg.solve(correlation, slope / scale)) / n

    def logpdf(self, x: ArrayLike) -> Any:
        """Return the log of the density or probability at ``x``; -inf off the support."""
        points = as_numbers(x, "values of x")
        inside = (points >= self.support[0]) & (points <= self.support[1])
        if self.density.x.is_integer:
            inside &= points == np.round(points)
        with np.errstate(all="ignore"):
            log = self.density.log_at(sp.S.Zero, points, self.values)
        return np.where(inside, log, np.where(np.isnan(points), np.nan, -np.inf))[()]

    def pdf(self, x: ArrayLike) -> Any:
        """Return the density or, for a discrete law, the probability at ``x``."""
        return np.exp(self.logpdf(x))

    def loglik(self, data: ArrayLike) -> float:
        """Return the log-likelihood of an independent sample."""
        return float(self.logpdf(as_array(data)).sum())

    def likelihood(self, data: ArrayLike) -> float:
        """Return the joint density of an independent sample."""
        try:
            return math.exp(self.loglik(data))
        except OverflowError:
            raise ValueError("The likelihood is too large for a float. Use loglik.") from None

    def score(self, data: ArrayLike) -> Array:
        """Return the gradient of a sample's log-likelihood, in the order of the parameters."""
        return self._summed(self.density.score, data)

    def hessian(self, data: ArrayLike) -> Array:
        """Return the matrix of second derivatives of a sample's log-likelihood."""
        return np.array([self._summed(self.density.gradient(s), data) for s in self.density.score])

    @np.errstate(all="ignore")
    def _summed(self, terms: list[sp.Expr], data: ArrayLike) -> Array:
        x = self.density.checked_data(data)
        refuse(x, (x < self.support[0]) | (x > self.support[1]), "is outside the support.")
        values = (self.density.evaluate(term, sp.S.Zero, x, self.values)[1] for term in terms)
        return np.array([np.broadcast_to(value, x.shape).sum() for value in values])

    def cdf(self, x: ArrayLike) -> Any:
        """Return P(X ≤ x), accurate far into the lower tail."""
        return _elementwise(self._integration.checked.cdf, as_numbers(x, "values of x"))

    def sf(self, x: ArrayLike) -> Any:
        """Return P(X > x), accurate far into the upper tail."""
        return _elementwise(self._integration.checked.sf, as_numbers(x, "values of x"))

    def ppf(self, level: ArrayLike) -> Any:
        """Return the quantile: the least x with P(X ≤ x) ≥ ``level``."""
        return _elementwise(
            lambda p: self._integration.checked.quantile(p, 1 - p), _as_levels(level)
        )

    def isf(self, level: ArrayLike) -> Any:
        """Return the upper quantile: the least x with P(X > x) ≤ ``level``."""
        return _elementwise(
            lambda p: self._integration.checked.quantile(1 - p, p), _as_levels(level)
        )

    def sample(
        self, size: int | tuple[int, ...], rng: np.random.Generator | int | None = None
    ) -> Array:
        """Return an array of independent draws. A generator or a seed makes them repeatable."""
        sizes = size if isinstance(size, tuple | list) else [size]
        shape = [whole_number(each, "size", least=0) for each in sizes]
        count = whole_number(math.prod(shape), "The number of draws", 0, MAX_OBSERVATIONS)
        return self._integration.checked.sample(np.random.default_rng(rng), count).reshape(shape)

    def table(self) -> tuple[Array, Array]:
        """Return the values of a discrete law in order, and their probabilities."""
        measure = self._integration.checked
        if not isinstance(measure, FiniteMeasure):
            raise ValueError("Only a discrete law can be enumerated. Use expect or simulate.")
        if sum(measure.unlisted) > totals.RARE_VALUE:
            raise ValueError("The law takes too many values to list. Use expect or simulate.")
        return measure.table

    def outcomes(self, n: int) -> tuple[Array, Array]:
        """Return every sample of size n from a discrete law, one a row, and their probabilities.

        Values with a probability below 1e-18 are left out.
        """
        return totals.outcomes(*self.table(), n)

    def total(self, n: int) -> tuple[Array, Array]:
        """Return the values of X₁ + … + Xₙ for a discrete law, and their probabilities.

        Values with a probability below 1e-60 are left out.
        """
        return totals.total(*self.table(), n)

    def expect_total(self, function: Callable[[Array], ArrayLike], n: int) -> float:
        """Return E[g(X₁ + … + Xₙ)] for a discrete law, as a sum over the totals."""
        if not is_python(function):
            raise ValueError("expect_total takes a Python function, such as lambda s: s / 10.")
        return totals.expect_total(*self.table(), function, n)


def _as_levels(level: ArrayLike) -> Array:
    levels = as_numbers(level, "levels")
    if (wrong := levels[~((levels >= 0) & (levels <= 1))]).size:
        raise ValueError(f"A quantile's level must lie between 0 and 1; got {wrong[0]:g}.")
    return levels


def _elementwise(function: Callable[[Array], Array], points: Array) -> Any:
    if np.isnan(points).any():
        raise ValueError("The argument holds NaN.")
    result = function(points.ravel()).reshape(points.shape)
    return result if result.ndim else float(result)
