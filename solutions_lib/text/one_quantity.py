"""The mean of a function of one continuous quantity: an observation, a rank or a sum.

The quantity is written as a function of a normal score. On that scale the trapezoidal rule
converges exponentially for a smooth function (Trefethen and Weideman 2014), and its nodes serve
every function. An event's probability comes from the places where it starts and stops. Anything
else goes to the law's own adaptive quadrature, which is far slower.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from ..inference.law import Law
from ..inference.model import Model
from ..numerics.expressions import Array

Function: TypeAlias = Callable[[Array], Any]
SCORES = np.linspace(-8, 8, 513)
_WEIGHTS = np.exp(-(SCORES**2) / 2) * (SCORES[1] - SCORES[0]) / math.sqrt(2 * math.pi)
_BELOW, _ABOVE = special.ndtr(SCORES), special.ndtr(-SCORES)
_GOOD_ENOUGH = 1e-6  # The relative error up to which the fixed nodes are accepted.
_TABLE_ERROR = 1e-10  # The relative error of a law's quantiles.
_ADAPTIVE_ERROR = 1e-8
_ONE_POINT = 3e-11  # Only a tie, as in X = θ, holds on a stretch of this relative width.
_SUBDIVISIONS, _ROUNDS = 256, 5


@dataclass(frozen=True, eq=False)
class Distribution:
    """``tails`` gives the probabilities below and above some values; ``slowly`` any mean."""

    nodes: Array
    tails: Callable[[Array], tuple[Array, Array]]
    slowly: Callable[[Function], float]

    def mean(self, function: Function) -> tuple[float, float]:
        """The mean and its error."""
        values = function(self.nodes) + np.zeros(len(SCORES))
        if np.isin(values, (0, 1)).all() and np.ptp(values):
            return self._probability(function, values)
        terms = values * _WEIGHTS
        size = np.abs(terms).sum()
        error = abs(terms.sum() - 2 * terms[::2].sum()) + 50 * np.abs(terms[[0, -1]]).sum()
        if error < _GOOD_ENOUGH * size:
            return terms.sum(), error + _TABLE_ERROR * size
        value = self.slowly(lambda x: function(x) + np.zeros(x.shape))
        return value, _ADAPTIVE_ERROR * max(abs(value), size if size < math.inf else 0)

    def _probability(self, event: Function, values: Array) -> tuple[float, float]:
        changes = np.flatnonzero(np.diff(values))
        low, high, columns = self.nodes[changes], self.nodes[changes + 1], np.arange(len(changes))
        for _ in range(_ROUNDS):
            grid = np.linspace(low, high, _SUBDIVISIONS + 1)
            has_changed = event(grid.ravel()).reshape(grid.shape) != values[changes]
            first = has_changed.argmax(axis=0).clip(1)
            low, high = grid[first - 1, columns], grid[first, columns]
        below, above = self.tails(high)
        below, above = np.r_[0, below, 1], np.r_[1, above, 0]
        masses = np.where(below[1:] < 0.5, np.diff(below), -np.diff(above))
        edges = np.r_[self.nodes[0], high, self.nodes[-1]]
        masses[np.diff(edges) <= _ONE_POINT * np.abs(edges[1:])] = 0
        value = masses[int(1 - values[0]) :: 2].sum()
        return value, _ADAPTIVE_ERROR * value


def _quantiles(law: Law, below: Array, above: Array) -> Array:
    """Each from its nearer tail."""
    return np.concatenate([law.ppf(below[below <= 0.5]), law.isf(above[below > 0.5])])


@functools.lru_cache(maxsize=1024)
def of_an_observation(law: Law) -> Distribution:
    return Distribution(
        _quantiles(law, _BELOW, _ABOVE), lambda x: (law.cdf(x), law.sf(x)), law.expect
    )


@functools.lru_cache(maxsize=1024)
def of_a_rank(law: Law, size: int, rank: int) -> Distribution:
    """The law's distribution function at the rank's value has a beta law."""
    a, b = rank, size - rank + 1
    is_low = SCORES <= 0
    below = np.where(is_low, special.betaincinv(a, b, _BELOW), special.betainccinv(a, b, _ABOVE))
    above = np.where(is_low, special.betainccinv(b, a, _BELOW), special.betaincinv(b, a, _ABOVE))

    def tails(x: Array) -> tuple[Array, Array]:
        return special.betainc(a, b, law.cdf(x)), special.betainc(b, a, law.sf(x))

    def slowly(function: Function) -> float:
        def tilted(x: Array) -> Any:
            share = law.cdf(x)
            weight = np.exp(
                special.xlogy(a - 1, share) + special.xlog1py(b - 1, -share) - special.betaln(a, b)
            )
            return np.where(weight > 0, function(x) * weight, 0)

        return law.expect(tilted)

    return Distribution(_quantiles(law, below, above), tails, slowly)


@functools.cache
def _standard(kind: str) -> Model:
    if kind == "normal":
        return Model("exp(-x^2/2)/sqrt(2*pi)", ("-oo", "oo"))
    return Model("x^(a - 1)*exp(-x)/gamma(a)", (0, "oo"), {"a": (0, "oo")})


@functools.lru_cache(maxsize=256)
def _normal_total(centre: float, spread: float) -> Distribution:
    return Distribution(
        centre + spread * SCORES,
        lambda x: (special.ndtr((x - centre) / spread), special.ndtr((centre - x) / spread)),
        lambda function: _standard("normal").at().expect(lambda z: function(centre + spread * z)),
    )


@functools.lru_cache(maxsize=256)
def _gamma_total(shape: float, start: float, scale: float) -> Distribution:
    units = np.where(
        SCORES <= 0, special.gammaincinv(shape, _BELOW), special.gammainccinv(shape, _ABOVE)
    )
    return Distribution(
        start + scale * units,
        lambda x: (
            special.gammainc(shape, (x - start) / scale),
            special.gammaincc(shape, (x - start) / scale),
        ),
        lambda function: (
            _standard("gamma").at({"a": shape}).expect(lambda u: function(start + scale * u))
        ),
    )


def _mirrored(distribution: Distribution) -> Distribution:
    return Distribution(
        -distribution.nodes[::-1],
        lambda x: distribution.tails(-x)[::-1],
        lambda function: distribution.slowly(lambda x: function(-x)),
    )


def _tidied(value: float, unit: float) -> float:
    """The nearest multiple of ``unit``, if only rounding can have moved the value off it."""
    nearest = unit * round(value / unit)
    return nearest if abs(value - nearest) < _GOOD_ENOUGH * unit else value


@functools.lru_cache(maxsize=1024)
def _sums(law: Law, term: Function) -> Callable[[int], Distribution] | None:
    """If a term is normal or of the gamma kind, so is the sum. Its moments say which."""
    single = of_an_observation(law)
    try:
        mean = single.mean(term)[0]
        variance, third = (single.mean(lambda x, k=k: (term(x) - mean) ** k)[0] for k in (2, 3))  # type: ignore[misc]
    except ValueError:  # A moment does not exist.
        return None
    if not (math.isfinite(third) and variance > 0) or variance**1.5 < 1e-3 * abs(third):
        return None

    def total(size: int) -> Distribution:
        if abs(third) < _GOOD_ENOUGH * variance**1.5:
            return _normal_total(size * mean, math.sqrt(size * variance))
        shape = _tidied(4 * variance**3 / third**2, 0.5)
        scale, sign = math.sqrt(variance / shape), math.copysign(1, third)
        start = _tidied(sign * mean - shape * scale, 10 * scale)
        upright = _gamma_total(size * shape, size * start, scale)
        return upright if sign > 0 else _mirrored(upright)

    def bump(values: Array) -> Array:
        return np.exp(-((values - mean) ** 2) / (2 * variance))

    is_same = abs(total(1).mean(bump)[0] - single.mean(lambda x: bump(term(x)))[0]) < _GOOD_ENOUGH
    return total if is_same else None


def of_a_sum(law: Law, size: int, term: Function) -> Distribution | None:
    sums = _sums(law, term)
    return sums(size) if sums else None
