"""Climbing to every likely maximum of each sample: smooth ones, kinks, and edges of the support."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from ...numerics.expressions import Array
from ...numerics.newton import Climbs, climb
from .likelihood import Likelihood, Samples
from .starts import Starts, thinned

ROUGH_SAMPLE = 300


@dataclass
class Search:
    """One batch of samples. Starts and results have shape (..., samples, starts)."""

    likelihood: Likelihood
    starts: Starts
    samples: Samples
    low: Array
    high: Array

    def __post_init__(self) -> None:
        values = self.samples.values
        self.rough = self.samples
        if values.shape[1] > ROUGH_SAMPLE:
            values = thinned(np.sort(values, axis=1), ROUGH_SAMPLE)
            if self.likelihood.needs_data:
                self.rough = self.likelihood.summarise(values)
        self.grids, self.spread = self.starts.candidates(values, self.low, self.high)

    def run(self, count: int, moving: list[int], integers: list[int]) -> Climbs:
        screening = self.rough
        if self.likelihood.needs_data and not self.starts.locations:
            screening = self.likelihood.summarise(thinned(np.sort(self.rough.values, axis=1), 6))
        if count > 1 and self._is_sparse():
            self.rough = screening = self.samples
            self.grids = [self.starts.crowded(self.samples.values)]
        start = self.starts.choose(screening, self.grids, count)
        free = np.broadcast_to((self.low < self.high)[..., None], start.shape)
        if len(self.starts.kinked) == 1 and not moving and not integers:
            return self._from_kinks(start[..., :1], free[..., :1], *self.starts.kinked)
        if self.rough is not self.samples:
            start = self._distinct(self._climb(start, free, self.rough), start)
            free = free[..., : start.shape[2]]
        found = [self._climb(start, free, self.samples)]
        # Inside the box, and with finite statistics, an infinite likelihood is an overflow.
        finite = np.isfinite(self.samples.statistics.sum(axis=0))[:, None]
        found[0].value[np.isposinf(found[0].value) & finite] = -np.inf
        best = start[..., :1], free[..., :1]
        for sides in itertools.product([None, self.low, self.high], repeat=len(moving)):
            pins = {i: s[i, :, None] for i, s in zip(moving, sides, strict=True) if s is not None}
            if pins and all(np.isfinite(pin).all() for pin in pins.values()):
                grids = [pins.get(i, grid) for i, grid in enumerate(self.grids)]
                edge = self.starts.choose(replace(self.rough, on_edge=True), grids, 1, pilot=False)
                found.append(self._pinned(edge, best[1], pins))
        found += [self._along_kinks(*best, index) for index in self.starts.kinked]
        climbs = _joined(found)
        return self._rounded(climbs, integers) if integers else climbs

    def _is_sparse(self) -> bool:
        """Whether a location's candidates lie further apart than one observation's peak is wide."""
        (grid, *others), n = self.grids, self.samples.values.shape[1]
        if others or not self.starts.locations or self.starts.kinked or n <= grid.shape[1]:
            return False
        if np.isfinite([self.low, self.high]).any():
            return False
        single = self.likelihood.summarise(self.samples.values[:, :1])
        peak = self.starts.locations[0](single.values).T
        curvature = -self.likelihood.derivatives(peak, single, np.arange(len(grid)))[-1]
        return bool((np.median(np.diff(grid), axis=1) ** 2 * curvature > 1).any())

    def _climb(self, start: Array, free: Array, samples: Samples) -> Climbs:
        """A start of NaN marks an unused place, and ends with the value -inf."""
        k, m, count = start.shape
        used = np.flatnonzero(start[0] == start[0])
        rows = used // count
        theta, loose = (a.reshape(k, -1).take(used, axis=1) for a in (start, free))
        box, spread = np.array([self.low, self.high]).take(rows, -1), self.spread.take(rows, -1)
        scale = np.where(np.isnan(spread), np.abs(theta), spread)
        unit = np.where(np.isinf(box).all(axis=0) & (scale > 0), scale, 1)

        def evaluate(point: Array, index: Array) -> Array:
            return self.likelihood.derivatives(point, samples, rows[index])

        ends = climb(evaluate, theta, loose, box, unit).arrays()
        if len(used) < m * count:
            slot = np.zeros(m * count, dtype=int)
            slot[used] = np.arange(len(used))
            ends = [a.take(slot, axis=-1) for a in ends]
        climbs = Climbs(*(a.reshape(*a.shape[:-1], m, count) for a in ends))
        climbs.value[np.isnan(start[0])] = -np.inf
        return climbs

    def _distinct(self, climbs: Climbs, start: Array) -> Array:
        """From a thinned sample's climbs, the starts worth repeating on the whole sample."""
        ends = np.where(climbs.settled & np.isfinite(climbs.value), climbs.theta, start)
        if not climbs.settled.any():
            return start[..., :2]
        keep: list[int] = []
        tolerance = 1e-6 * np.where(
            np.isnan(self.spread)[..., None], np.abs(ends), self.spread[..., None]
        )
        for i in range(ends.shape[2]):
            behind = climbs.value[:, i] < climbs.value.max(axis=1) - 0.2
            if not behind.all() and not any(
                (np.abs(ends[..., i] - ends[..., j]) <= tolerance[..., i]).all() for j in keep
            ):
                keep.append(i)
        return ends[..., keep]

    def _pinned(self, start: Array, free: Array, pins: dict[int, Array]) -> Climbs:
        count = next(iter(pins.values())).shape[1]
        start, free = (np.repeat(a, count, axis=2) for a in (start, free))
        for index, pin in pins.items():
            start[index] = np.clip(pin, self.low[index, :, None], self.high[index, :, None])
            free[index] = False
        return self._climb(start, free, self.samples)

    def _from_kinks(self, start: Array, free: Array, index: int) -> Climbs:
        """Try the kinks first, and let go of the best only if the ground rises beside it.

        A free climb towards a kink would zigzag for dozens of steps.
        """
        if not free[index].all():
            return self._climb(start, free, self.samples)
        held = self._along_kinks(start, free, index)
        rows, best = np.arange(len(held.value)), held.value.argmax(axis=1)
        theta, onward = held.theta[:, rows, best], np.full(start.shape[:2], np.nan)
        nudge = self.spread[index] * 1e-9 + 2 * np.spacing(np.abs(theta[index]))
        for direction in (-1, 1):
            beside = theta.copy()
            beside[index] += direction * nudge
            slope = self.likelihood.derivatives(beside, self.samples, rows)[2 + index]
            inside = (beside[index] > self.low[index]) & (beside[index] < self.high[index])
            onward = np.where(
                inside & (direction * slope * self.spread[index] > 1e-12), beside, onward
            )
        onward = np.where(np.isfinite(held.value[rows, best]), onward, start[..., 0])
        if np.isnan(onward).all():
            return held
        return _joined([held, self._climb(onward[..., None], free, self.samples)])

    def _along_kinks(self, start: Array, free: Array, index: int) -> Climbs:
        """Hold one parameter at each observation in turn; in a large sample, close in by stages."""
        corners = np.sort(self.starts.locations[index](self.samples.values), axis=1)
        m, n = corners.shape
        first, last = np.zeros(m, dtype=int), np.full(m, n - 1)
        count = n if n <= ROUGH_SAMPLE else 11
        while True:
            picks = np.linspace(first, last, count, axis=1).round().astype(int)
            climbs = self._pinned(start, free, {index: np.take_along_axis(corners, picks, 1)})
            if (last - first < count).all():
                return climbs
            best, rows = climbs.value.argmax(axis=1), np.arange(m)
            first, last = (
                picks[rows, np.maximum(best - 2, 0)],
                picks[rows, np.minimum(best + 2, count - 1)],
            )
            start = np.where(climbs.settled[rows, best], climbs.theta[:, rows, best], start[..., 0])
            start = start[..., None]

    def _rounded(self, climbs: Climbs, integers: list[int]) -> Climbs:
        """Replace the best real value of an integer parameter by the better of its neighbours."""
        best = climbs.value.argmax(axis=1)[None, :, None]
        theta, drift = (np.take_along_axis(a, best, 2) for a in (climbs.theta, climbs.drift))
        free = (self.low < self.high)[..., None]
        neighbours = itertools.product(*([np.floor(theta[i]), np.ceil(theta[i])] for i in integers))
        pins = [dict(zip(integers, values, strict=True)) for values in neighbours]
        found = _joined([self._pinned(theta, free, pin) for pin in pins])
        found.drift[integers] = np.maximum(drift[integers], 0) * np.isinf(
            self.high[integers, :, None]
        )
        return found


def _joined(parts: list[Climbs]) -> Climbs:
    if len(parts) == 1:
        return parts[0]
    columns = zip(*(part.arrays() for part in parts), strict=True)
    return Climbs(*(np.concatenate(column, axis=-1) for column in columns))
