"""The result of maximum likelihood, and the intervals and tests that follow from it."""

import contextlib
import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ...numerics.expressions import Array, numeric
from ...numerics.newton import move, solve_definite
from .. import expectations
from ..data import check_level
from ..density import Density, Formula
from ..law import Law
from ..tables import Table
from .maximise import NOTES, Maxima, Maximiser


class LikelihoodRatio(NamedTuple):
    """Wilks's statistic with its chi-squared p-value."""

    statistic: Any
    df: int
    pvalue: Any


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Table):
    """A maximum likelihood fit. After ``fit_many`` each number is an array, one entry a sample.

    ``searched`` is true where the result is the best of several starts and not known to be the
    only maximum.

    >>> from solutions_lib import families
    >>> families.exponential.fit([0.5, 1.5, 4.0])
    Maximum likelihood, n = 3, log-likelihood -5.07944
      parameter  estimate  standard error
      theta      0.5       0.2887
    >>> families.bernoulli.fit([0, 0, 0]).status
    'boundary'
    """

    _maximiser: Maximiser
    _data: Array
    _maxima: Maxima
    searched: bool

    @property
    def _density(self) -> Density:
        return self._maximiser.density

    def _shaped(self, values: Array) -> Any:
        return values[0].item() if self._data.ndim == 1 else values

    def _named(self, values: Array) -> dict[str, Any]:
        return dict(zip(self._density.parameters, map(self._shaped, values), strict=True))

    @property
    def estimate(self) -> dict[str, Any]:
        """Each parameter's estimate: the middle of a flat top, and NaN if there is no maximum."""
        return self._named(self._maxima.theta)

    @property
    def loglik(self) -> Any:
        """The maximised log-likelihood."""
        return self._shaped(self._maxima.loglik)

    @property
    def status(self) -> Any:
        """One of interior, support edge, not unique, boundary, does not exist and not found."""
        return self._shaped(self._maxima.status)

    @property
    def maximisers(self) -> dict[str, tuple[Any, Any]]:
        """Two maxima that tie, or the two ends of a flat top, in the first parameter's order."""
        ends = self._maxima.ends
        first, second = np.where(ends[0, 0] <= ends[1, 0], ends, ends[::-1])
        return {name: (a, self._named(second)[name]) for name, a in self._named(first).items()}

    @functools.cached_property
    def _covariance(self) -> Array:
        k, maxima = len(self._density.parameters), self._maxima
        information = maxima.observed_information.reshape(k, k, -1).copy()
        valid = (maxima.status == "interior") & (not self._density.support_moves)
        if self._density.has_kink and not self._density.support_moves:
            # Curvature says nothing at a kink, and a flat top between two kinks is harmless.
            valid |= (maxima.status == "not unique") & (maxima.theta != maxima.ends[0]).any(axis=0)
            expected = _expected_information(self._density, maxima.theta[:, valid])
            information[..., valid] = self._data.shape[-1] * expected
        identity = np.eye(k)[..., None] + np.zeros(len(valid))
        with np.errstate(all="ignore"):
            inverse, definite = solve_definite(information, identity)
        valid &= definite & np.isfinite(information).all(axis=(0, 1))
        return np.where(valid, inverse, np.nan).T

    @property
    def covariance(self) -> Array:
        """The inverse of the observed information (of the expected one, if there is a kink)."""
        return self._covariance[0] if self._data.ndim == 1 else self._covariance

    @property
    def se(self) -> dict[str, Any]:
        """Standard errors; NaN where the theory gives none."""
        return self._named(np.sqrt(np.einsum("mii->im", self._covariance)))

    def delta(self, target: Formula) -> tuple[Any, Any]:
        """The estimate of a function of the parameters, and its delta-method standard error."""
        parts = [self._density.parse(target), *self._density.gradient(target)]
        if parts[0].has(self._density.x):
            raise ValueError(f"The target {target} must be a function of the parameters alone.")
        theta = self._maxima.theta
        with np.errstate(all="ignore"):
            results = numeric(list(self._density.parameters.values()), parts)(*theta)
        value, *slope = (part + np.zeros(theta.shape[1]) for part in results)
        variance = np.einsum("im,mij,jm->m", slope, self._covariance, slope)
        return self._shaped(value), self._shaped(np.sqrt(variance))

    def wald_interval(self, target: Formula, level: float = 0.95) -> tuple[Any, Any]:
        """Estimate ± z standard errors, for a parameter or, by the delta method, a formula."""
        check_level(level)
        value, error = self.delta(target)
        if self._data.ndim == 1 and math.isnan(error):
            raise ValueError(f"A Wald interval needs a standard error. {' '.join(self.notes)}")
        half_width = float(special.ndtri((1 + level) / 2)) * error
        return value - half_width, value + half_width

    def lr_test(self, null: Mapping[str, float]) -> LikelihoodRatio:
        """The likelihood-ratio test that the named parameters have the given values."""
        if self._density.support_moves:
            raise ValueError("The support moves with a parameter, so Wilks's theorem fails.")
        names, given = list(self._density.parameters), self._density.checked_values(null)
        if not given:
            raise ValueError('The null hypothesis is empty. Give one like {"theta": 1}.')
        fixed = {names.index(name): value for name, value in given.items()}
        restricted = self._maximiser.maxima(np.atleast_2d(self._data), fixed).loglik
        statistic = np.maximum(2 * (self._maxima.loglik - restricted), 0)
        pvalue = special.chdtrc(len(fixed), statistic)
        return LikelihoodRatio(self._shaped(statistic), len(fixed), self._shaped(pvalue))

    def lr_interval(self, name: str, level: float = 0.95) -> tuple[float, float]:
        """The values around the estimate that the likelihood-ratio test does not reject."""
        from scipy.optimize import brentq

        check_level(level)
        if self._data.ndim != 1 or math.isnan(sum(self.estimate.values())):
            raise ValueError("A likelihood-ratio interval needs one sample that has a maximum.")
        if name not in self.estimate:
            raise ValueError(f"{name} is not one of the parameters {', '.join(self.estimate)}.")
        span, centre = self._density.parameters[name], self.estimate[name]
        low, high = np.float64(span.low), np.float64(span.high)
        cut = special.chdtri(1, 1 - level)

        def excess(value: float) -> float:
            return float(self.lr_test({name: value}).statistic - cut)

        def end(direction: int, edge: float) -> float:
            if centre == edge:
                return edge
            step = self.se[name] if self.se[name] > 0 else abs(centre) * 1e-3 or 1e-9
            inner = (
                centre if span.contains(centre) else np.nextafter(centre, edge) + direction * 1e-300
            )
            for _ in range(150):
                outer = inner + direction * step
                if not span.contains(outer):
                    with np.errstate(all="ignore"):
                        outer = float(move(np.array(inner), np.array(direction), low, high))
                if not span.contains(outer) or outer == inner:
                    break
                if excess(outer) > 0:
                    return float(brentq(excess, inner, outer, xtol=1e-12 * abs(outer - inner)))
                inner, step = outer, 2 * step
            return edge

        return end(-1, float(low)), end(1, float(high))

    @property
    def notes(self) -> list[str]:
        """What a reader should know before using the estimate."""
        statuses = self._maxima.status
        notes = [
            note if self._data.ndim == 1 else f"{(statuses == status).sum()} samples: {note}"
            for status, note in NOTES.items()
            if (statuses == status).any()
        ]
        if np.isnan(self._covariance).any():
            notes.append("Large-sample theory gives no standard error there.")
        if self.searched:
            notes.append("This is the best of a search from several starts.")
        return notes

    def table(self) -> tuple[str, list[list[str]], list[str]]:
        title = f"Maximum likelihood, n = {self._data.shape[-1]}"
        if self._data.ndim == 1:
            title += f", log-likelihood {self.loglik:.6g}"
            return title, estimate_rows(self.estimate, self.se), self.notes
        rows = [
            [name, *(f"{q:.5g}" for q in np.nanquantile(values, [0.25, 0.5, 0.75]))]
            for name, values in self.estimate.items()
        ]
        header = ["parameter", "lower quartile", "median", "upper quartile"]
        return f"{title}, {len(self._data):,} samples", [header, *rows], self.notes


def maximum_likelihood(maximiser: Maximiser, data: Array) -> Fit:
    """The fit of one sample, or of each row of a table."""
    maxima = maximiser.maxima(np.atleast_2d(data))
    return Fit(maximiser, data, maxima, searched=not maximiser.has_one_maximum)


def _expected_information(density: Density, theta: Array) -> Array:
    """For each column of ``theta``. A closed form, if there is one, spares an integral for each."""
    k, count = theta.shape
    if count > 20:
        with contextlib.suppress(expectations.NoClosedFormError):
            entries = numeric(
                list(density.parameters.values()), list(expectations.information(density))
            )(*theta)
            return np.reshape([entry + np.zeros(count) for entry in entries], (k, k, count))
    laws = (Law(density, dict(zip(density.parameters, point, strict=True))) for point in theta.T)
    return np.reshape([law.information() for law in laws], (count, k, k)).T


def estimate_rows(estimate: dict[str, float], se: dict[str, float]) -> list[list[str]]:
    def shown(value: float, digits: int) -> str:
        return "none" if math.isnan(value) else f"{value:.{digits}g}"

    rows = [["parameter", "estimate", "standard error"]]
    for name, value in estimate.items():
        precise = se[name] > 0 and abs(value) > 1e3 * se[name]
        digits = int(math.log10(abs(value) / se[name])) + 4 if precise else 6
        rows.append([name, shown(value, digits), shown(se[name], 4)])
    return rows
