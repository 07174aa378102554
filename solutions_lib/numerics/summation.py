"""Summation against a discrete density, outward from its mode."""

import functools
import math

import numpy as np
import sympy as sp

from .expressions import Array
from .quadrature import Integrand
from .tails import total, with_tail

DOUBLINGS = 22


class Lattice:
    """A density on the integers from ``low`` to ``high``."""

    def __init__(self, density: Integrand, low: float, high: float):
        self.density, self.low, self.high = density, np.ceil(low), np.floor(high)

    def _log_weight(self, x: Array) -> Array:
        log_weight = self.density(sp.S.Zero, x)[0]
        return np.where(np.isnan(log_weight), -np.inf, log_weight)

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

    def _block(self, mode: float, direction: int, index: int) -> Array:
        first = 2**index if index else int(direction < 0)
        room = self.high - mode if direction > 0 else mode - self.low
        return mode + direction * np.arange(first, min(2 ** (index + 1), room + 1), dtype=float)

    @functools.cached_property
    @np.errstate(all="ignore")
    def _blocks(self) -> tuple[float, dict[int, list[tuple[Array, Array]]]]:
        """The mode, and on each side blocks of doubling length until no mass is left to find."""
        mode, mass = self._mode(), 0.0
        sides: dict[int, list[tuple[Array, Array]]] = {1: [], -1: []}
        for index in range(DOUBLINGS):
            highest = -math.inf
            for direction, side in sides.items():
                if len(x := self._block(mode, direction, index)):
                    side.append((x, log_weight := self._log_weight(x)))
                    highest = max(highest, log_weight.max())
                    mass += np.exp(log_weight).sum()
            if highest < -745 and mass > 1 - 1e-6 and index > 5:
                break
        return mode, sides

    @np.errstate(all="ignore")
    def integrate(self, integrand: Integrand | None, low: float, high: float) -> float:
        def block_sum(x: Array, log_weight: Array) -> float:
            keep = (x >= low) & (x <= high) & (log_weight > -np.inf)
            log_size, sign = integrand(sp.S.Zero, x[keep]) if integrand else (0.0, 1.0)
            terms = sign * np.exp(log_weight[keep] + log_size)
            ignored = (log_weight[keep] < -700) & ~np.isfinite(log_size + sign)
            return float(terms[~ignored].sum())

        mode, sides = self._blocks
        parts = []
        for direction, side in sides.items():
            sums = [block_sum(*block) for block in side]
            # A growing integrand can outlast the density, as exp(t*x) does.
            while 0 < len(sums) < DOUBLINGS and abs(sums[-1]) > 1e-17 * sum(map(abs, sums)):
                x = self._block(mode, direction, len(sums))
                sums.append(block_sum(x, self._log_weight(x)))
            endless = len(sums) == DOUBLINGS and len(self._block(mode, direction, DOUBLINGS)) > 0
            parts.append(with_tail(np.array(sums), slack=1e-4) if endless else sum(sums))
        if any(map(math.isnan, parts)):
            raise ValueError("The summand is undefined on part of the support.")
        return total(parts)

    @functools.cached_property
    def table(self) -> tuple[Array, Array]:
        """The integers that carry mass, in order, and their probabilities."""
        x, log_weight = np.concatenate(
            [block for side in self._blocks[1].values() for block in side], axis=1
        )
        order = np.argsort(x)
        order = order[log_weight[order] > -700]
        return x[order], np.exp(log_weight[order])

    @np.errstate(all="ignore")
    def is_negative(self) -> bool:
        x, weights = self.table
        return bool((self.density(sp.S.Zero, x[weights > 1e-12])[1] < 0).any())

    def cdf(self, x: Array) -> Array:
        points, weights = self.table
        return np.r_[0, np.cumsum(weights)][np.searchsorted(points, x, side="right")]

    def ppf(self, level: Array) -> Array:
        points, weights = self.table
        cell = np.searchsorted(np.cumsum(weights), level * (1 - 1e-13))
        return np.where(level >= 1, self.high, points[np.minimum(cell, len(points) - 1)])

    def sample(self, rng: np.random.Generator, size: int) -> Array:
        points, weights = self.table
        if weights.sum() < 1 - 1e-5:
            raise ValueError("The tail is too heavy to sample: it reaches past four million terms.")
        # Multinomial counts, shuffled, are an independent sample and need no search.
        counts = rng.multinomial(size, weights / weights.sum())
        draws = np.repeat(points.astype(np.int64), counts)
        rng.shuffle(draws)
        return draws
