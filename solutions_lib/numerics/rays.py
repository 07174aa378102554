"""A stretch of a continuous support, measured by t = log(distance from the point it starts at).

In t every scale gets the same attention, and a density that is infinite at the start is a tail.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import sympy as sp

from .expressions import Array
from .panels import adaptive
from .tails import NEGLIGIBLE, OutOfReachError, with_tail

# Both take (origin, offsets) and work at x = origin + offset, so that no digits are lost in x.
LogDensity: TypeAlias = Callable[[sp.Expr, Array], Array]
Integrand: TypeAlias = Callable[[sp.Expr, Array], tuple[Array, Array]]  # log|value|, sign

REACH = 230  # The largest |t|: distances run from 1e-100 to 1e100, where cubes are still finite.
MAX_PEAKS = 8
BLOCK_SLACK = 1e-9  # How exact the ratio of two unit blocks is.
TAIL_BLOCKS = 60  # How many unit blocks a tail is given, to extrapolate from.
# Where the weight is below exp(these), an integrand that is NaN or overflows does not count.
LOG_WEIGHT_HIDING_NAN = -100
LOG_WEIGHT_HIDING_OVERFLOW = -700


class Integral(NamedTuple):
    """The parts of an integral, the sum of their sizes, and a bound on the quadrature's error."""

    parts: list[float]
    size: float
    error: float


@dataclass
class Ray:
    """From ``origin``, whose value is ``start``, for ``length`` in ``direction`` (1 or -1)."""

    density: LogDensity
    origin: sp.Expr
    start: float
    direction: int
    length: float

    def at(self, t: Array) -> Array:
        """The x of each t."""
        return self.start + self.direction * np.exp(t)

    def place(self, x: Array) -> Array:
        """The t of each x; -inf before the start."""
        return np.log(np.maximum(self.direction * (x - self.start), 0))

    def log_density(self, t: Array) -> Array:
        return self.density(self.origin, self.direction * np.exp(t))

    def log_weight(self, t: Array) -> Array:
        """The log of the density of t."""
        return self.log_density(t) + t

    def weight(self, t: Array) -> Array:
        return np.exp(self.log_weight(t))

    @functools.cached_property
    def edges(self) -> Array:
        """Unit panels, and ever narrower ones around each peak."""
        end = min(math.log(self.length), REACH)
        units = np.r_[np.arange(-REACH, end), end]
        around = _closing_in(self._peaks(end))
        return np.unique(np.r_[units, around[(around > -REACH) & (around < end)]])

    def _peaks(self, end: float) -> Array:
        """The highest peaks of the weight. Its logarithm shows even a narrow one from afar."""
        spacing = 0.25
        t = np.r_[np.arange(-REACH, end, spacing), end]
        height = np.r_[-np.inf, self.log_weight(t), -np.inf]
        tops = np.flatnonzero((height[1:-1] > height[:-2]) & (height[1:-1] >= height[2:]))
        peaks = t[tops[np.argsort(-height[tops + 1])[:MAX_PEAKS]]]
        for width in spacing / 8.0 ** np.arange(12):
            near = np.minimum(peaks[:, None] + width * np.linspace(-1, 1, 17), end)
            peaks = near[np.arange(len(near)), self.log_weight(near).argmax(axis=1)]
        return peaks

    def integrate(
        self,
        integrand: Integrand | None,
        low: float,
        high: float,
        centres: Sequence[float] = (),
        cuts: Array | Sequence[float] = (),
    ) -> Integral:
        """The integral from x = low to high, with panels that close in on ``centres``."""
        first, last = sorted(self.place(np.array([low, high])).tolist())
        last = min(last, math.log(self.length))
        if max(first, -REACH) >= min(last, REACH):
            return Integral([], 0.0, 0.0)
        extra = np.r_[_closing_in(self.place(np.array(centres))), self.place(np.array(cuts))]
        edges = np.clip(np.r_[self.edges, extra], max(first, -REACH), min(last, REACH))
        function = functools.partial(self._weighted, integrand) if integrand else self.weight
        panels = adaptive(function, np.unique(edges))
        units = np.floor(panels.left).astype(int)
        blocks = np.bincount(units - units[0], panels.values)
        middle = int(np.clip(self._split - units[0], 0, len(blocks)))
        # A side that runs on needs blocks of its own, wherever the limits cut the ray.
        if first < -REACH:
            middle = max(middle, min(TAIL_BLOCKS, len(blocks)))
        elif last > REACH:
            middle = min(middle, max(len(blocks) - TAIL_BLOCKS, 0))
        parts = [
            self._side(blocks[:middle][::-1], -1, -first),
            self._side(blocks[middle:], 1, last),
        ]
        usable = np.isfinite(panels.errors)
        return Integral(parts, np.abs(panels.values[usable]).sum(), panels.errors[usable].sum())

    def _side(self, blocks: Array, side: int, end: float) -> float:
        """The sum of unit blocks that run outwards, up to |t| = ``end``."""
        matters = len(blocks) and not abs(blocks[-1]) <= NEGLIGIBLE * np.abs(blocks).sum()
        if end == math.inf and len(blocks):
            decay = self.power_decay(side) if matters else None
            return with_tail(blocks, slack=BLOCK_SLACK, decay=decay)
        if np.isnan(blocks).any():
            raise ValueError("The integrand is undefined on part of the support.")
        if end > REACH and matters:
            raise OutOfReachError
        return float(blocks.sum())

    def power_decay(self, side: int) -> float | None:
        """How fast the log-weight falls past the inner (-1) or outer (1) reach, if steadily."""
        step = TAIL_BLOCKS / 2
        rate, rate_further_in = (
            np.diff(self.log_weight(side * (REACH - step * np.arange(3)))) / step
        )
        is_steady = rate > BLOCK_SLACK and abs(rate - rate_further_in) <= BLOCK_SLACK
        return float(rate) if is_steady else None

    @functools.cached_property
    def _split(self) -> float:
        """The t from which the two tails are followed outwards."""
        heaviest = float(self.edges[np.argmax(self.log_weight(self.edges))])
        return heaviest if abs(heaviest) < REACH - TAIL_BLOCKS else 0.0

    def _weighted(self, integrand: Integrand, t: Array) -> Array:
        log_density = self.log_density(t)
        log_size, sign = integrand(self.origin, self.direction * np.exp(t))
        overflow_floor = np.where(log_size < np.inf, -np.inf, LOG_WEIGHT_HIDING_OVERFLOW)
        floor = np.where(np.isnan(log_size + sign), LOG_WEIGHT_HIDING_NAN, overflow_floor)
        return np.where(log_density + t <= floor, 0, sign * np.exp(log_density + log_size + t))


def _closing_in(centres: Array) -> Array:
    steps = 0.5 ** np.arange(36)
    return (centres[:, None] + np.r_[-steps, steps]).ravel()
