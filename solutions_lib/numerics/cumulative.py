"""Tail probabilities and quantiles of a continuous density, from a table of its mass.

Mass is added up from the nearer end of the support, so a far tail keeps its relative accuracy.
A quantile starts from the table and is finished by Newton's method within one cell.
"""

import math
from typing import NamedTuple

import numpy as np

from .expressions import Array
from .panels import GAUSS, adaptive
from .rays import BLOCK_SLACK, REACH, Ray
from .tails import OutOfReachError, with_tail

BULK_MASS = 1e-12  # Panels with more mass get cells narrow enough to sample by interpolation.
BULK_CELLS = 256  # For a unit panel.
LOG_CHANGE_IN_CELL = 0.25  # Over this, the four-point Gauss rule errs by 1e-14.
MAX_LOG_CHANGE = 50
CONVERGED_STEP = 1e-6  # Of a cell's width. Newton's method squares the error.
MAX_NEWTON_STEPS = 60
CACHE_SIZE = 4096


class Beyond(NamedTuple):
    """The mass past an end of a table. Under a power law it falls as exp(-rate * distance in t)."""

    mass: float = 0.0
    rate: float | None = 1.0

    def mass_past(self, distance: Array) -> Array:
        if np.isinf(distance).all():
            return np.zeros(distance.shape)
        return self.mass * np.exp(-self._known_rate() * distance)

    def distance_to(self, mass: Array) -> Array:
        return np.log(self.mass / np.maximum(mass, 0)) / self._known_rate() if len(mass) else mass

    def _known_rate(self) -> float:
        if self.rate is None:
            raise OutOfReachError
        return self.rate


class Cells(NamedTuple):
    """A ray's grid of t, the log-weight there, the mass of each cell, and the mass outside."""

    grid: Array
    log_weight: Array
    masses: Array
    inner: Beyond
    outer: Beyond


def tabulate(ray: Ray) -> Cells:
    """Cells over each of which the weight is smooth and changes little."""
    left, right, mass, _ = adaptive(ray.weight, ray.edges, negligible=0)
    change = np.abs(np.diff(np.maximum(ray.log_weight(np.r_[left, right[-1]]), -1e3)))
    for_tails = np.where(mass > 0, np.minimum(change, MAX_LOG_CHANGE) / LOG_CHANGE_IN_CELL, 0)
    for_bulk = np.where(mass > BULK_MASS, np.sqrt(right - left) * BULK_CELLS, 1)
    pieces = np.ceil(np.maximum(for_bulk, for_tails)).astype(int)
    position = np.arange(pieces.sum()) - np.repeat(np.cumsum(pieces) - pieces, pieces)
    grid = np.repeat(left, pieces) + position * np.repeat((right - left) / pieces, pieces)
    grid = np.r_[grid, right[-1]]
    masses = GAUSS.integrate(ray.weight, grid[:-1], grid[1:])
    blocks = np.bincount(np.floor(left).astype(int) + REACH, mass)
    inner = _beyond(ray, -1, blocks[:REACH][::-1])
    outer = _beyond(ray, 1, blocks[REACH:]) if math.isinf(ray.length) else Beyond()
    return Cells(grid, ray.log_weight(grid), masses, inner, outer)


def _beyond(ray: Ray, side: int, blocks: Array) -> Beyond:
    if (weight := float(ray.weight(np.array([side * float(REACH)]))[0])) == 0:
        return Beyond()
    if (rate := ray.power_decay(side)) is not None:
        return Beyond(weight / rate, rate)
    return Beyond(max(with_tail(blocks, slack=BLOCK_SLACK) - blocks.sum(), 0), None)


class _Sweep:
    """The mass of one ray, added up along s = sign * t."""

    def __init__(self, ray: Ray, cells: Cells, sign: int):
        self.ray, self.sign = ray, sign
        self.grid, self.log_weight = sign * cells.grid[::sign], cells.log_weight[::sign]
        self.masses = cells.masses[::sign]
        self.before, self.after = (cells.inner, cells.outer)[::sign]
        self.cumulative = np.cumsum(np.r_[self.before.mass, self.masses])
        self.total = self.cumulative[-1] + self.after.mass

    def _weight(self, s: Array) -> Array:
        return self.ray.weight(self.sign * s)

    def mass_up_to(self, x: Array) -> Array:
        t = self.ray.place(x)
        s = self.sign * np.where(t >= math.log(self.ray.length), np.inf, t)
        early, late = s < self.grid[0], s >= self.grid[-1]
        within = ~(early | late)
        result = np.empty(len(s))
        result[early] = self.before.mass_past(self.grid[0] - s[early])
        result[late] = self.total - self.after.mass_past(s[late] - self.grid[-1])
        cell = np.searchsorted(self.grid, s[within], side="right") - 1
        part = GAUSS.integrate(self._weight, self.grid[cell], s[within])
        result[within] = self.cumulative[cell] + part
        return result

    def point_with(self, mass: Array) -> Array:
        early = mass < self.cumulative[0]
        late = (mass > self.cumulative[-1]) & (self.after.mass > 0)
        within = ~(early | late)
        s = np.empty(len(mass))
        s[early] = self.grid[0] - self.before.distance_to(mass[early])
        s[late] = self.grid[-1] + self.after.distance_to(self.total - mass[late])
        s[within] = self._solve(np.minimum(mass[within], self.cumulative[-1]))
        return self.ray.at(self.sign * s)

    def _solve(self, mass: Array) -> Array:
        cell = np.maximum(np.searchsorted(self.cumulative, mass) - 1, 0)
        start, stop, wanted = self.grid[cell], self.grid[cell + 1], mass - self.cumulative[cell]
        # The first guess is exact if the log-weight is linear over the cell.
        share = wanted / self.masses[cell]
        change = self.log_weight[cell + 1] - self.log_weight[cell]
        bent = np.log1p(share * np.expm1(change)) / change
        share = np.where(np.isfinite(bent), bent, np.nan_to_num(share))
        s = start + (stop - start) * np.clip(share, 0, 1)
        low, high, tolerance = start.copy(), stop.copy(), CONVERGED_STEP * (stop - start)
        active: Array | slice = slice(None)
        for _ in range(MAX_NEWTON_STEPS):
            here = s[active]
            lacking = wanted[active] - GAUSS.integrate(self._weight, start[active], here)
            low[active] = np.where(lacking > 0, here, low[active])
            high[active] = np.where(lacking > 0, high[active], here)
            step = lacking / self._weight(here)
            is_small = np.abs(step) <= tolerance[active]
            is_safe = is_small | ((here + step > low[active]) & (here + step < high[active]))
            s[active] = np.where(is_safe, here + step, (low[active] + high[active]) / 2)
            if not len(active := np.arange(len(s))[active][~is_small]):
                break
        return s


class Cumulative:
    """Probability added up from the left (``direction`` 1) or from the right (-1)."""

    def __init__(self, tables: list[tuple[Ray, Cells]], direction: int):
        self.sweeps = [
            _Sweep(ray, cells, ray.direction * direction) for ray, cells in tables[::direction]
        ]
        self.passed = np.cumsum([0, *(sweep.total for sweep in self.sweeps)])

    def probability(self, x: Array) -> Array:
        """The probability that is passed on the way to each x."""
        parts = [sum(sweep.mass_up_to(part) for sweep in self.sweeps) for part in _chunks(x)]
        return np.minimum(np.concatenate(parts) / self.passed[-1], 1)

    def quantile(self, level: Array) -> Array:
        """Where each probability, strictly between 0 and 1, has been passed."""
        mass = level * self.passed[-1]
        owner = np.clip(np.searchsorted(self.passed, mass) - 1, 0, len(self.sweeps) - 1)
        result = np.empty(len(level))
        for index in np.flatnonzero(np.bincount(owner)):
            mine = owner == index
            parts = _chunks(mass[mine] - self.passed[index])
            result[mine] = np.concatenate([self.sweeps[index].point_with(part) for part in parts])
        return result

    def table(self) -> tuple[Array, Array]:
        """Levels and their quantiles, close enough together to interpolate between."""
        pairs = zip(self.passed, self.sweeps, strict=False)
        levels = np.concatenate([passed + sweep.cumulative for passed, sweep in pairs])
        points = np.concatenate([sweep.ray.at(sweep.sign * sweep.grid) for sweep in self.sweeps])
        rises = np.diff(levels) > 0
        keep = np.r_[rises, False] | np.r_[False, rises]
        return levels[keep] / self.passed[-1], points[keep]


def _chunks(values: Array) -> list[Array]:
    return np.array_split(values, len(values) // CACHE_SIZE + 1)
