"""The mean log-likelihood of a batch of samples, and its derivatives.

This is all that the search sees. Counts, censoring and covariates differ only in the observations
that a likelihood holds and in the term that each kind of them adds.
"""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import mpmath
import numpy as np

from ...numerics.expressions import Array
from ...numerics.newton import ROUNDING, Numbers, Surface, Vector
from .compiled import Arithmetic, CompiledDensity, compiled
from .observations import Kind, Observations, thinned
from .terms import PRECISE_DIGITS, Averages, Term, pairs

MAX_DIVISOR = 1e8  # With more, one observation in a table would count for less than a tolerance.
PRECISE_ROUNDING = 20 * 10.0**-PRECISE_DIGITS


class _Part(NamedTuple):
    observations: Observations
    term: Term
    statistics: list[Array]  # Each has an entry for each sample.

    def results(self, averages: Averages, point: Sequence[Numbers], rows: Any) -> list[Numbers]:
        means = []
        if averages.kernels:
            means = self.observations.means(averages.kernels, point, rows, self.term.cost)
        statistics = [s[0] if len(s) == 1 else s[rows] for s in self.statistics]
        return list(averages.combine(*point, *statistics, *means))


class Likelihood:
    """The likelihood of each sample in a batch. Heights are logs, divided by ``total``.

    Attributes:
        samples: how many samples there are.
        count: the number of observations in each.
        total: the same, up to a limit.
    """

    arithmetic = Arithmetic.FLOAT

    def __init__(self, compiled: CompiledDensity, groups: Iterable[Observations]):
        self.compiled, self.groups = compiled, list(groups)
        self.coordinates, self.landmarks = compiled.coordinates, compiled.landmarks
        self.samples = len(self.groups[0].values[0])
        self.count = sum(group.total for group in self.groups)
        self.total = min(self.count, MAX_DIVISOR)
        self._terms = [compiled.term(group.kind, self.arithmetic) for group in self.groups]
        self.needs_data = any(term.surface.kernels for term in self._terms)

    @functools.cached_property
    def _parts(self) -> list[_Part]:
        parts = []
        for group, term in zip(self.groups, self._terms, strict=True):
            if term.condense and self.samples == 1:
                group = term.condense(group)
            statistics = group.means(term.statistics, (), slice(None)) if term.statistics else []
            parts.append(_Part(group, term, [np.atleast_1d(s) for s in statistics]))
        return parts

    @property
    def length(self) -> int:
        """The number of values that are stored for each sample."""
        return sum(group.length for group in self.groups)

    @property
    def cost(self) -> int:
        """About how many values the height at one point takes."""
        costs = (g.length * term.cost for g, term in zip(self.groups, self._terms, strict=True))
        return sum(costs) if self.needs_data else 1

    @property
    def exact(self) -> Observations | None:
        """The observations that are not censored, if any."""
        return self.groups[0] if self.groups[0].kind is Kind.EXACT else None

    @property
    def is_censored(self) -> bool:
        return self.groups[-1].kind is not Kind.EXACT

    @property
    def is_a_probability(self) -> bool:
        return self.compiled.density.discrete or self.exact is None

    @property
    def has_one_maximum(self) -> bool:
        return self.landmarks.has_one_maximum and not (
            self.compiled.support_moves or self.is_censored
        )

    @functools.cached_property
    def has_finite_statistics(self) -> Array:
        """For each sample. If not, an observation lies where the density has a pole or a zero."""
        statistics = (s for part in self._parts for s in part.statistics)
        return np.isfinite(sum(statistics, np.zeros(self.samples)))

    def of_samples(self, rows: slice | Array) -> "Likelihood":
        return type(self)(self.compiled, (group.samples(rows) for group in self.groups))

    def thinned(self, count: int) -> "Likelihood":
        """A rough copy, with at most ``count`` observations of each kind."""
        if all(group.length <= count for group in self.groups):
            return self
        groups = (g if g.length <= count else g.quantiles(count) for g in self.groups)
        return Likelihood(self.compiled, groups)

    def subsampled(self, count: int) -> "Likelihood":
        """A rougher copy than ``thinned``, made without sorting."""
        if self.length <= count or any(group.counts is not None for group in self.groups):
            return self
        groups = (g.rebuilt([thinned(c, count) for c in g.columns], None) for g in self.groups)
        return Likelihood(self.compiled, groups)

    def with_exact(self, observations: Observations) -> "Likelihood":
        """A copy with a stand-in for the observations that are not censored."""
        return Likelihood(self.compiled, [observations, *self.groups[1:]])

    def smoothed(self, point: Array, share: float) -> "Likelihood":
        """A copy with the oblique kink rounded off over a share of its mean distance at a point."""
        exact, rows = self.groups[0], np.arange(self.samples)
        (distance,) = exact.means(self.compiled.oblique_kink_size, list(point), rows)
        width = np.broadcast_to(share * distance[:, None], exact.values[0].shape)
        widened = exact.rebuilt([*exact.columns, width], exact.counts)
        return SmoothedLikelihood(self.compiled, [widened, *self.groups[1:]])

    def keeping(self, parameters: Iterable[int]) -> "Likelihood":
        """The same likelihood, in coordinates that include these parameters."""
        if self.coordinates.are_parameters:
            return self
        width = len(self.compiled.columns) - 1  # A smoothed likelihood has one more.
        groups = (replace(group, covariates=group.covariates[:width]) for group in self.groups)
        return Likelihood(compiled(self.compiled.density, frozenset(parameters)), groups)

    def typical_columns(self, count: int) -> list[Array]:
        """Up to ``count`` typical values of x and each covariate, from each kind of observation."""
        tables = []
        for group in self.groups:
            if group.length > count or group.counts is not None:
                group = group.quantiles(count)
            x = sum(group.values[1:], group.values[0]) / 2 if group.values[1:] else group.values[0]
            tables.append([x, *(np.broadcast_to(z, x.shape) for z in group.covariates)])
        if len(tables) == 1:
            return tables[0]
        return [np.hstack(parts) for parts in zip(*tables, strict=True)]

    def _mean(self, results: list[list[Numbers]]) -> list[Numbers]:
        if len(results) == 1 and self.count == self.total:
            return results[0]
        shares = [group.total / self.total for group in self.groups]
        return [
            sum(share * result for share, result in zip(shares, each, strict=True))
            for each in zip(*results, strict=True)
        ]

    def heights(self, point: Sequence[Array], rows: Array, cautious: bool = True) -> Array:
        """The heights on a grid. ``rows`` numbers the samples, and broadcasts with the point.

        A ``cautious`` height is for choosing starts. It may be rough, and it is lowered by its
        error, which must not look like a peak.
        """
        size, height = self._mean(
            [
                part.results(part.term.rough_height if cautious else part.term.height, point, rows)
                for part in self._parts
            ]
        )
        if cautious and self.has_finite_statistics.all():
            height = height - ROUNDING / 4 * size
        return np.fmax(height, np.full(np.broadcast(*point).shape, -np.inf))

    def surface(self, point: Vector, rows: Numbers) -> Surface:
        """The height and its derivatives at one point for each of the samples in ``rows``."""
        size, height, gradient, hessian = self._derivatives(point, rows)
        return Surface(height, ROUNDING * (self.count / self.total + size), gradient, hessian)

    def _derivatives(self, point: Vector, rows: Numbers) -> tuple[Any, Any, Vector, list[Vector]]:
        size, height, *rest = self._mean(
            [p.results(p.term.surface, point, rows) for p in self._parts]
        )
        hessian = [[rest[place] for place in row] for row in _hessian_places(len(point))]
        return size, height, rest[: len(point)], hessian


class SmoothedLikelihood(Likelihood):
    """A likelihood whose uncensored observations have the width of a kink as a last column."""

    arithmetic = Arithmetic.SMOOTHED


class PreciseLikelihood(Likelihood):
    """One uncensored sample's likelihood in many digits. Use it within ``working_precision()``."""

    arithmetic = Arithmetic.PRECISE

    @staticmethod
    def working_precision() -> Any:
        return mpmath.workdps(PRECISE_DIGITS)

    def surface(self, point: Vector, rows: Numbers) -> Surface:
        size, height, gradient, hessian = self._derivatives(point, rows)
        # The point is still made of floats, so a ridge can be too narrow to stand on.
        grain = sum(abs(hessian[i][i]) * np.spacing(value) ** 2 for i, value in enumerate(point))
        noise = ROUNDING * (1 + abs(height)) + PRECISE_ROUNDING * size + grain
        return Surface(np.float64(height), np.float64(noise), gradient, hessian, PRECISE_ROUNDING)


@functools.cache
def _hessian_places(size: int) -> list[list[int]]:
    """Where each entry of the Hessian is, in a list that begins with the gradient."""
    places = {pair: size + place for place, pair in enumerate(pairs(size))}
    return [[places[min(i, j), max(i, j)] for j in range(size)] for i in range(size)]
