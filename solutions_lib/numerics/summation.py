"""Summation against a discrete density: on a list of points, or on a range of integers."""

import functools
import math
from collections.abc import Callable

import numpy as np
import sympy as sp

from .expressions import Array
from .panels import adaptive
from .rays import LOG_WEIGHT_HIDING_OVERFLOW, Integrand, LogDensity
from .tails import WANTED_ERROR, GeometricTail, OutOfReachError, total, with_tail

EXACT_BLOCKS = 22  # Four million terms on each side of the mode are added one by one.
MAX_BLOCKS = 53  # Past 2^53, a float no longer holds every integer.
FEWEST_BLOCKS = 7
BLOCKS_PAST_A_LIMIT = 5  # So many show the tail that follows a far limit of summation.
BLOCK_SLACK = 1e-4  # How exact the ratio of two late blocks is.
POWER_LAW_DRIFT = 1e-2  # A ratio that changes by more belongs to no power law.
ENDED = 1e-17  # A block below this share of the sum ends it.
SETTLED_ERROR = 1e-7  # Further out, rounding in ratios of gamma functions costs more than this.
LOG_UNDERFLOW = -745
MISSING_MASS = 1e-6
MASS_THAT_COUNTS = 1e-12
UNSAMPLED_MASS = 1e-5
FURTHEST_QUANTILE = 1e18
LEVEL_ROUNDING = 1e-13  # So that the quantile of cdf(k) is k.


class FiniteMeasure:
    """A density on a list of points."""

    def __init__(self, density: LogDensity, points: Array):
        self.density, self._points = density, np.sort(points)
        self.low, self.high = self._points[0], self._points[-1]

    def _log_weight(self, x: Array) -> Array:
        return self.density(sp.S.Zero, x)

    def _terms(self, integrand: Integrand | None, x: Array, log_weight: Array) -> Array:
        if integrand is None:
            return np.exp(log_weight)
        terms, alive = np.zeros(x.shape), log_weight > -np.inf
        log_size, sign = integrand(sp.S.Zero, x[alive])
        is_hidden = (log_weight[alive] < LOG_WEIGHT_HIDING_OVERFLOW) & ~np.isfinite(log_size + sign)
        terms[alive] = np.where(is_hidden, 0, sign * np.exp(log_weight[alive] + log_size))
        return terms

    def _parts(self, integrand: Integrand | None, low: float, high: float) -> list[float]:
        x = self._points[(self._points >= low) & (self._points <= high)]
        return list(self._terms(integrand, x, self._log_weight(x)))

    @np.errstate(all="ignore")
    def integrate(
        self, integrand: Integrand | None, low: float, high: float
    ) -> tuple[float, float]:
        """The sum of ``integrand`` times the density, and 0 for its error."""
        parts = self._parts(integrand, low, high)
        if any(map(math.isnan, parts)):
            raise ValueError("The summand is undefined on part of the support.")
        return total(parts), 0.0

    def mass_between(self, low: float, high: float) -> float:
        if math.isinf(mass := self.integrate(None, low, high)[0]):
            raise OutOfReachError  # Rounding has hidden how the tail falls.
        return mass

    def _listed(self) -> tuple[Array, Array]:
        return self._points, self._log_weight(self._points)

    @functools.cached_property
    @np.errstate(all="ignore")
    def table(self) -> tuple[Array, Array]:
        """The points that carry mass, in order, and their probabilities."""
        x, log_weight = self._listed()
        alive = log_weight > LOG_UNDERFLOW
        return x[alive], np.exp(log_weight[alive])

    @property
    def unlisted(self) -> tuple[float, float]:
        """The mass below the table, and above it."""
        return 0.0, 0.0

    @np.errstate(all="ignore")
    def is_negative(self, sign_of: Callable[[sp.Expr, Array], Array]) -> bool:
        x, weights = self.table
        return bool((sign_of(sp.S.Zero, x[weights > MASS_THAT_COUNTS]) < 0).any())

    def heaviest(self) -> tuple[sp.Expr, float]:
        """The mode, as an origin and an offset."""
        x, log_weight = self._listed()
        return sp.S.Zero, float(x[log_weight.argmax()])

    @functools.cached_property
    def _tails(self) -> tuple[Array, Array]:
        """The probability before each point of the table, and from it on; then past the last."""
        (before, after), weights = self.unlisted, self.table[1]
        below, above = np.cumsum(np.r_[before, weights]), np.cumsum(np.r_[after, weights[::-1]])
        return below / (below[-1] + after), above[::-1] / (above[-1] + before)

    def _is_unlisted(self, x: Array) -> Array:
        (before, after), points = self.unlisted, self.table[0]
        return ((x < points[0]) & (before > 0)) | ((x > points[-1]) & (after > 0))

    def cdf(self, x: Array) -> Array:
        result = self._tails[0][np.searchsorted(self.table[0], x, side="right")]
        far = self._is_unlisted(x)
        result[far] = [self._far_tails(point)[0] for point in x[far]]
        return result

    def sf(self, x: Array) -> Array:
        result = self._tails[1][np.searchsorted(self.table[0], x, side="right")]
        far = self._is_unlisted(x)
        result[far] = [self._far_tails(point)[1] for point in x[far]]
        return result

    def _far_tails(self, x: float) -> tuple[float, float]:
        if x < self.table[0][0]:
            return (below := self.mass_between(-math.inf, x)), 1 - below
        return 1 - (above := self.mass_between(np.floor(x) + 1, math.inf)), above

    def quantile(self, below: Array, above: Array) -> Array:
        """The least points with ``below`` up to them, and so at most ``above`` beyond."""
        points, (cdf, sf) = self.table[0], self._tails
        below = below * (1 - LEVEL_ROUNDING)
        above = above * (1 + LEVEL_ROUNDING)
        from_left = np.searchsorted(cdf, below)
        cell = np.where(below <= above, from_left, np.searchsorted(-sf, -above))
        result = points[np.clip(cell - 1, 0, len(points) - 1)]
        for index in np.flatnonzero((below > 0) & (below < cdf[0])):
            result[index] = self._far_quantile(points[0], -1, below[index])
        for index in np.flatnonzero((above > 0) & (above < sf[-1])):
            result[index] = self._far_quantile(points[-1], 1, above[index])
        return np.where(below <= 0, self.low, np.where(above <= 0, self.high, result))

    def _far_quantile(self, start: float, direction: int, tail: float) -> float:
        """The point past the table that leaves ``tail`` on the outer side, by bisection."""

        def is_reached(x: float) -> bool:
            below, above = self._far_tails(x)
            return above <= tail if direction > 0 else below >= tail

        distance = float(2**EXACT_BLOCKS)
        while is_reached(start + direction * distance) != (direction > 0):
            if (distance := 256 * distance) > FURTHEST_QUANTILE:
                raise ValueError(f"The quantile lies beyond the limit of {FURTHEST_QUANTILE:g}.")
        low, high = sorted([start, start + direction * distance])
        while low < (middle := np.floor((low + high) / 2)) < high:
            low, high = (low, middle) if is_reached(middle) else (middle, high)
        return high

    def sample(self, rng: np.random.Generator, size: int) -> Array:
        points, weights = self.table
        if sum(self.unlisted) > UNSAMPLED_MASS:
            raise ValueError("The tail is too heavy to sample: it reaches past four million terms.")
        # Multinomial counts, shuffled, are an independent sample and need no search.
        draws = np.repeat(as_integers(points), rng.multinomial(size, weights / weights.sum()))
        rng.shuffle(draws)
        return draws


class IntegerMeasure(FiniteMeasure):
    """A density on the integers from ``low`` to ``high``, summed outwards from its mode.

    The blocks double in length. Far out, a block's sum is an integral, by the midpoint form of the
    Euler–Maclaurin formula; further still it is extrapolated.
    """

    def __init__(self, density: LogDensity, low: float, high: float):
        self.density, self.low, self.high = density, np.ceil(low), np.floor(high)

    @functools.cached_property
    def _mode(self) -> float:
        reach = np.round(np.geomspace(1, 1e15, 200)) - 1
        x = np.r_[self.low + reach, self.high - reach, reach, -reach]
        x = np.unique(x[np.isfinite(x) & (x >= self.low) & (x <= self.high)])
        while True:
            best = int(np.argmax(self._log_weight(x)))
            left, right = x[max(best - 1, 0)], x[min(best + 1, len(x) - 1)]
            if right - left <= 2:
                return float(x[best])
            x = np.unique(np.round(np.linspace(left, right, 65)))

    def _ends(self, direction: int, index: int, low: float, high: float) -> tuple[float, float]:
        """The least and greatest integers of a block that lie between ``low`` and ``high``."""
        near, far = 2**index if index else int(direction < 0), 2 ** (index + 1) - 1
        ends = self._mode + direction * near, self._mode + direction * far
        return max(min(ends), low), min(max(ends), high)

    @functools.cached_property
    @np.errstate(all="ignore")
    def _blocks(self) -> dict[int, list[tuple[Array, Array]]]:
        """On each side, blocks of integers with their log-weights, until no mass is left."""
        sides: dict[int, list[tuple[Array, Array]]] = {1: [], -1: []}
        mass = 0.0
        for index in range(EXACT_BLOCKS):
            highest = -math.inf
            for direction, side in sides.items():
                first, last = self._ends(direction, index, self.low, self.high)
                if first <= last:
                    x = np.arange(first, last + 1)
                    side.append((x, log_weight := self._log_weight(x)))
                    highest = max(highest, log_weight.max())
                    mass += np.exp(log_weight).sum()
            if highest < LOG_UNDERFLOW and mass > 1 - MISSING_MASS and index >= FEWEST_BLOCKS:
                break
        return sides

    def _listed(self) -> tuple[Array, Array]:
        x, log_weight = np.concatenate([*self._blocks[-1][::-1], *self._blocks[1]], axis=1)
        return x, log_weight

    @functools.cached_property
    def unlisted(self) -> tuple[float, float]:
        return self._unlisted(-1), self._unlisted(1)

    def _unlisted(self, direction: int) -> float:
        if len(self._blocks[direction]) < EXACT_BLOCKS:
            return 0.0
        listed = sum(np.exp(log_weight).sum() for _, log_weight in self._blocks[direction])
        with np.errstate(all="ignore"):
            rest = self._side(None, direction, self.low, self.high) - listed
        if rest > MISSING_MASS:
            return float(rest)
        return self.mass_between(
            *sorted([self._mode + direction * 2**EXACT_BLOCKS, direction * math.inf])
        )

    def _block_sum(
        self, integrand: Integrand | None, direction: int, index: int, low: float, high: float
    ) -> float:
        def terms(x: Array) -> Array:
            x = np.clip(np.round(x), first, last)
            return self._terms(integrand, x, self._log_weight(x))

        first, last = self._ends(direction, index, low, high)
        if first > last:
            return 0.0
        if index < len(self._blocks[direction]):
            x, log_weight = self._blocks[direction][index]
            kept = slice(int(first - x[0]), int(last - x[0]) + 1)
            return float(self._terms(integrand, x[kept], log_weight[kept]).sum())
        if last - first < 2 ** (EXACT_BLOCKS - 1):
            return float(terms(np.arange(first, last + 1)).sum())
        edges = np.linspace(first - 0.5, last + 0.5, 65)
        return float(adaptive(terms, edges, negligible=WANTED_ERROR).values.sum())

    @functools.cached_property
    def _spread(self) -> dict[int, int]:
        """On each side, how many blocks the density needs: until it ends, or is a power law."""
        counts = {side: len(blocks) for side, blocks in self._blocks.items()}
        for side, count in counts.items():
            if count == EXACT_BLOCKS:
                sums = [self._block_sum(None, side, i, self.low, self.high) for i in range(count)]
                while len(sums) < MAX_BLOCKS and not _is_settled(sums, may_grow=False):
                    sums.append(self._block_sum(None, side, len(sums), self.low, self.high))
                counts[side] = len(sums)
        return counts

    def _parts(self, integrand: Integrand | None, low: float, high: float) -> list[float]:
        low, high = max(np.ceil(low), self.low), min(np.floor(high), self.high)
        if low > high or low == math.inf or high == -math.inf:
            return []
        return [self._side(integrand, -1, low, high), self._side(integrand, 1, low, high)]

    def _side(self, integrand: Integrand | None, direction: int, low: float, high: float) -> float:
        def block_sum(index: int) -> float:
            return self._block_sum(integrand, direction, index, low, high)

        near, far = sorted(direction * (end - self._mode) for end in (low, high))
        skipped, fewest = int(math.log2(max(near, 1))), self._spread[direction]
        if fewest >= EXACT_BLOCKS:
            fewest = max(fewest, skipped + BLOCKS_PAST_A_LIMIT)
        sums: list[float] = []
        for index in range(skipped, max(MAX_BLOCKS, fewest)):
            if index and 2**index > far:
                return sum(sums)
            sums.append(block_sum(index))
            # An integrand can outlast the density, as exp(t*x) does.
            has_ended = not abs(sums[-1]) > ENDED * sum(map(abs, sums))
            is_endless = index >= EXACT_BLOCKS - 1 and math.isinf(far)
            if index >= fewest - 1 and has_ended:
                return sum(sums)
            if index >= fewest - 1 and is_endless and _is_settled(sums, may_grow=True):
                break
        rest = with_tail(np.array(sums), slack=BLOCK_SLACK)
        return rest if math.isinf(far) else rest - self._past(integrand, direction, far)

    def _past(self, integrand: Integrand | None, direction: int, distance: float) -> float:
        """The sum beyond a limit that is too far out to reach block by block."""
        low, high = sorted([self._mode + direction * distance, direction * math.inf])
        return self._side(integrand, direction, low, high)


def _is_settled(sums: list[float], may_grow: bool) -> bool:
    """Whether the blocks have ended, or follow a power law closely enough to extrapolate."""
    tail = GeometricTail.of(np.array(sums))
    if tail.last == 0 or not tail.drift < POWER_LAW_DRIFT:
        return bool(abs(tail.last) <= ENDED * sum(map(abs, sums)))
    # The ratio steadies as the blocks go on, until rounding takes over.
    drift_before = GeometricTail.of(np.array(sums[:-1])).drift
    is_noise = tail.ratio < 1 - BLOCK_SLACK and drift_before < min(tail.drift, BLOCK_SLACK)
    diverges = may_grow and tail.ratio >= 1 - BLOCK_SLACK and tail.drift <= BLOCK_SLACK
    return is_noise or diverges or tail.error <= SETTLED_ERROR * sum(map(abs, sums))


def as_integers(points: Array) -> Array:
    """Whole numbers as integers, so that they can index; any others as they are."""
    is_whole = (points == np.round(points)).all() and np.abs(points).max() < 2**53
    return points.astype(np.int64) if is_whole else points
