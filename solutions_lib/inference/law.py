"""One distribution: a model at given parameter values. Everything here is numeric."""

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.points import probe_points
from ..numerics.expressions import Array, kinks, poles, roots_in, without_cancellation
from ..numerics.pieces import corners, known_zeros
from ..numerics.quadrature import ContinuousMeasure
from ..numerics.rays import Integrand
from ..numerics.summation import FiniteMeasure, IntegerMeasure
from . import totals
from .data import MAX_OBSERVATIONS, as_array, as_numbers, refuse, whole_number
from .density import Density, Formula, pair

Function: TypeAlias = Formula | Callable[[Array], ArrayLike]
MASS_TOLERANCE = 1e-6
NARROW = 1e-9  # A spread this small beside the mean feels the mean's own rounding.
MAX_ROUNDING = 1e-4  # Of the density, where its logarithm is a difference of huge terms.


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
        low, high = self.support = self._limits(density.support)
        if low > high or (low == high and not density.discrete):
            raise ValueError(f"The support from {low:g} to {high:g} is empty{self._where}.")
        for constraint in density.constraints:
            if self.value_of(constraint.gts - constraint.lts) < 0:
                raise ValueError(f"The probability {constraint.gts} is negative{self._where}.")

    def __repr__(self) -> str:
        return f"Law({self.density.typed}{self._where})"

    @property
    def _where(self) -> str:
        point = ", ".join(f"{name} = {value:.12g}" for name, value in self.values.items())
        return f" at {point}" if point else ""

    def value_of(self, formula: Formula) -> float:
        """Return the value of a formula in the parameters, at this law's values."""
        expression = self.density.parse(formula)
        if unknown := {s.name for s in expression.free_symbols} - set(self.values):
            raise ValueError(f"{formula} needs a value for {', '.join(sorted(unknown))}.")
        floats = {s: sp.Float(self.values[s.name], 30) for s in expression.free_symbols}
        try:
            return float(without_cancellation(expression).xreplace(floats))
        except TypeError:
            raise ValueError(f"{formula} is not a real number{self._where}.") from None

    def _limits(self, ends: Any) -> tuple[float, float]:
        low, high = (
            float(end) if isinstance(end, float) else self.value_of(end)
            for end in pair(ends, "between")
        )
        if math.isnan(low) or math.isnan(high):
            raise ValueError("A limit is NaN. For no limit, use -math.inf or math.inf.")
        return low, high

    def _located(self, places: Iterable[sp.Expr]) -> dict[float, sp.Expr]:
        """Those places that are real and lie within the support, by their values."""
        found = {}
        for place in places:
            with contextlib.suppress(ValueError):
                found[self.value_of(place)] = place
        low, high = self.support
        return {at: place for at, place in found.items() if low <= at <= high and math.isfinite(at)}

    def _integrand(self, function: Function) -> Integrand:
        origin_value = functools.cache(self.value_of)
        formula = None if _is_python(function) else self.density.parse(function)

        def evaluate(origin: sp.Expr, offsets: Array) -> tuple[Array, Array]:
            if formula is None:
                value = _applied(function, origin_value(origin) + offsets).astype(float)
                log_size = np.log(np.abs(value))
            else:
                log_size, value = self.density.evaluate(formula, origin, offsets, self.values)
            zeros = np.zeros(offsets.shape)
            return log_size + zeros, np.sign(value) + zeros

        return evaluate

    def _log_density(self, origin: sp.Expr, offsets: Array) -> Array:
        return self.density.log_to_integrate(origin, offsets, self.values)

    def _continuous_measure(self, origins: Mapping[float, sp.Expr]) -> ContinuousMeasure:
        return ContinuousMeasure(
            self._log_density, dict(origins) or {0.0: sp.S.Zero}, *self.support
        )

    @functools.cached_property
    def _measure(self) -> ContinuousMeasure | FiniteMeasure:
        """The engine that integrates against this law, before its total mass is checked."""
        if self.density.points is not None:
            return FiniteMeasure(self._log_density, np.array(self.density.points, dtype=float))
        if self.density.discrete:
            return IntegerMeasure(self._log_density, *self.support)
        return self._continuous_measure(self._located(self.density.landmarks))

    def _typed_mass(self) -> tuple[float, float]:
        """The integral of the density as it was typed, and a bound on the error of that."""
        if self._measure.is_negative(self._signed_density):
            raise ValueError(
                f"The density is negative {self._place}. Check its formula and the ranges."
            )
        return self._measure.integrate(None, *self.support)

    def _signed_density(self, origin: sp.Expr, offsets: Array) -> Array:
        return self.density.sign_at(origin, offsets, self.values) + np.zeros(offsets.shape)

    @property
    def _place(self) -> str:
        return f"on ({self.support[0]:g}, {self.support[1]:g}){self._where}"

    @functools.cached_property
    def _mass(self) -> float:
        mass, error = self._typed_mass()
        if abs(mass - 1) < MASS_TOLERANCE + error:
            return mass
        rounding = self.density.rounding_error(*self._measure.heaviest(), self.values)
        if abs(mass - 1) < min(rounding, MAX_ROUNDING):
            return mass
        if abs(mass - 1) < rounding < math.inf:
            raise ValueError(
                f"The density cannot be computed to four digits{self._where}: its logarithm is a "
                "small difference of huge terms. Use smaller values, or a normal approximation."
            )
        is_extreme = any(not 1e-50 < abs(value) < 1e50 for value in self.values.values() if value)
        limit = " Mass is sought only from 1e-100 to 1e100." if is_extreme else ""
        raise ValueError(
            f"The density does not integrate to 1: its total is {mass:.7g} {self._place}. Check "
            f"its constant, its support, and whether discrete={self.density.discrete} is right."
            + limit
        )

    @property
    def _checked(self) -> ContinuousMeasure | FiniteMeasure:
        _ = self._mass
        return self._measure

    def expect(self, function: Function, between: tuple[Formula, Formula] | None = None) -> float:
        """Return E[g(X)], or with ``between=(a, b)`` its part from a ≤ X ≤ b.

        A divergent expectation is ±inf, and one that does not exist is an error.
        """
        measure, integrand = self._checked, self._integrand(function)
        low, high = self.support if between is None else self._limits(between)
        if low > high:
            return 0.0
        if isinstance(measure, FiniteMeasure):
            return measure.integrate(integrand, low, high)[0] / self._mass
        if _is_python(function):
            value = measure.integrate(integrand, low, high, cuts=measure.fine_cuts)[0]
            if value == 0:
                self._refuse_unseen_event(function, measure)
            return value / self._mass
        formula, x = self.density.parse(function), self.density.x
        centres = list(self._located(roots_in(formula.atoms(sp.Add), x)))
        cuts = measure.fine_cuts if corners(formula, x) is None or _has_steps(formula) else ()
        singular = self._located(known_zeros(poles(formula) | kinks(formula), x))
        if singular.keys() - measure.origins.keys():
            measure = self._continuous_measure(singular | measure.origins)
        return measure.integrate(integrand, low, high, centres, cuts)[0] / self._mass

    @np.errstate(all="ignore")
    def _refuse_unseen_event(self, event: Function, measure: ContinuousMeasure) -> None:
        """A probability of 0 is believed only if the event is seen where there is no mass."""
        far = np.geomspace(1e-30, 1e30, 30_000)
        places = np.r_[list(measure.origins), 0, far, -far]
        seen = _applied(event, places)
        is_null = np.isin(places, [0, *measure.origins]) | (self.pdf(places) == 0)
        if seen.dtype == bool and not (seen & is_null).any():
            raise ValueError(
                "The event is false wherever it was tried, so it may be too narrow to find. Use "
                "probability(low, high), or a formula such as 'Piecewise((1, x < 2), (0, True))'."
            )

    def probability(self, low: float = -math.inf, high: float = math.inf) -> float:
        """Return P(low ≤ X ≤ high), accurate far into the tails."""
        measure, (low, high) = self._checked, self._limits((low, high))
        return min(measure.mass_between(low, high) / self._mass, 1.0) if low <= high else 0.0

    def variance(self, function: Function = "x") -> float:
        """Return Var g(X), which is inf if it diverges."""
        mean = self.expect(function)
        if math.isinf(mean):
            return math.inf

        def moment(centre: float, power: int) -> float:
            if _is_python(function):
                return self.expect(lambda x: (_applied(function, x) - centre) ** power)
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
                f"The information is singular or infinite{self._where}, so there is no bound. "
                "Check that different parameter values give different laws."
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
        return _elementwise(self._checked.cdf, as_numbers(x, "values of x"))

    def sf(self, x: ArrayLike) -> Any:
        """Return P(X > x), accurate far into the upper tail."""
        return _elementwise(self._checked.sf, as_numbers(x, "values of x"))

    def ppf(self, level: ArrayLike) -> Any:
        """Return the quantile: the least x with P(X ≤ x) ≥ ``level``."""
        return _elementwise(lambda p: self._checked.quantile(p, 1 - p), _as_levels(level))

    def isf(self, level: ArrayLike) -> Any:
        """Return the upper quantile: the least x with P(X > x) ≤ ``level``."""
        return _elementwise(lambda p: self._checked.quantile(1 - p, p), _as_levels(level))

    def sample(
        self, size: int | tuple[int, ...], rng: np.random.Generator | int | None = None
    ) -> Array:
        """Return an array of independent draws. A generator or a seed makes them repeatable."""
        sizes = size if isinstance(size, tuple | list) else [size]
        shape = [whole_number(each, "size", least=0) for each in sizes]
        count = whole_number(math.prod(shape), "The number of draws", 0, MAX_OBSERVATIONS)
        return self._checked.sample(np.random.default_rng(rng), count).reshape(shape)

    def table(self) -> tuple[Array, Array]:
        """Return the values of a discrete law in order, and their probabilities."""
        measure = self._checked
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
        if not _is_python(function):
            raise ValueError("expect_total takes a Python function, such as lambda s: s / 10.")
        return totals.expect_total(*self.table(), function, n)


def check_total_mass(density: Density) -> None:
    """Refuse a density that is negative or does not integrate to 1, at a few parameter values."""
    low, high = density.support
    conditions = [low <= high if density.discrete else low < high, *density.constraints]
    try:
        points = probe_points(density.unknowns, 3 if density.unknowns else 1, conditions)
    except ValueError:
        fault = "a probability is negative" if density.constraints else "the support is empty"
        raise ValueError(f"At all parameter values that were tried, {fault}.") from None
    for point in points:
        _ = Law(density, {s.name: float(value) for s, value in point.items()})._mass


def total_mass(density: Density) -> float:
    """The integral of a density without unknowns that need not be normalised."""
    return Law(density, {})._typed_mass()[0]


def landmarks_of(law: Law) -> list[float]:
    """Where the law's density may have a narrow peak, a corner or a pole."""
    return list(law._located(law.density.landmarks))


def _is_python(function: Function) -> bool:
    return callable(function) and not isinstance(function, sp.Basic)


def _has_steps(formula: sp.Expr) -> bool:
    return bool(formula.has(sp.floor, sp.ceiling))


def _applied(function: Any, x: Array) -> Array:
    """A Python function's value at each x."""
    try:
        value = np.asarray(function(x.ravel()))
    except (TypeError, ValueError) as error:
        raise ValueError(
            "The function failed on an array of x. Write it with NumPy, as np.exp for math.exp "
            "and np.where for if, or wrap it in np.vectorize."
        ) from error
    if value.shape not in ((), (1,), (x.size,)):
        raise ValueError("The function must give one value for each x, as lambda x: x**2 does.")
    return np.broadcast_to(value, (x.size,)).reshape(x.shape)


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
