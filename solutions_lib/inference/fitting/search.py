"""Climbing to every likely maximum of each sample: smooth ones, kinks, and edges of the support."""

import itertools

import numpy as np

from ...numerics.expressions import Array
from ...numerics.newton import FAR, Climbs, stacked
from . import starts
from .kinks import along_kinks, from_kinks, through_smoothing
from .likelihood import Likelihood
from .terrain import Terrain, highest, joined

STARTS = 6
ROUGH_SAMPLE = 300  # Starts climb on so many quantiles of a large sample first.
SCREENING_SAMPLE = 6  # Without a location or a covariate, so many quantiles tell the scales apart.
SMALL_BATCH = 64  # With no more values than this, thinning costs more than it saves.
SAME_POINT = 1e-6  # In spreads: rough climbs that end this close have found the same peak.
FAR_BEHIND = 0.2  # In mean log-likelihood: several times the error of a rough sample.


class Search:
    """The search of one batch of samples, within the box from ``low`` to ``high``."""

    def __init__(self, likelihood: Likelihood, low: Array, high: Array):
        self.likelihood, self.landmarks = likelihood, likelihood.landmarks
        if likelihood.needs_data and not self.landmarks.kinked:
            self.rough = typical = likelihood.thinned(ROUGH_SAMPLE)
        else:  # No climb ends on the rough sample, so it is not worth sorting all the data.
            typical = likelihood.subsampled(10 * ROUGH_SAMPLE).thinned(ROUGH_SAMPLE)
            self.rough = typical if likelihood.needs_data else likelihood
        columns = typical.typical_columns(ROUGH_SAMPLE)
        self.grids, spreads = starts.candidates(likelihood, columns, low, high)
        free = (low[:, 0] < high[:, 0]).nonzero()[0].tolist()
        self.terrain = Terrain(likelihood, low, high, spreads, free)
        self.kinked = [i for i in self.landmarks.kinked if i in free] if likelihood.exact else []
        for index in range(len(low)):
            if index not in free:
                self.grids[index] = low[index, :, None]

    def run(self, hints: Array | None = None) -> Climbs:
        """All the climbs, as (..., samples, starts).

        ``hints`` are further starts, near a maximum that is known to be off the support's edges.
        """
        terrain, moving = self.terrain, self.likelihood.coordinates.moving
        is_unrestricted = len(terrain.free) == len(self.grids)
        start = self._starts(1 if self.likelihood.has_one_maximum and is_unrestricted else STARTS)
        first = start[..., :1]
        is_oblique = self.landmarks.oblique_kink is not None and self.likelihood.exact is not None
        if self.landmarks.coefficients:
            self._measure_coefficients(first, is_oblique)
        if is_oblique and not self.likelihood.compiled.density.has_moving_jump:
            self.terrain, climbs = through_smoothing(terrain, first)
            return joined([climbs, *self._on_edges(terrain)])
        if len(self.kinked) == 1 and not moving and not self.landmarks.integers:
            return from_kinks(terrain, first, *self.kinked)
        if self.rough is not self.likelihood:
            start = self._distinct(terrain.with_likelihood(self.rough).climb(start), start)
            first = start[..., :1]
        if hints is not None:
            start = np.concatenate([start, self._within_box(hints)], axis=2)
        smooth = terrain.climb(start)
        if (infinite := smooth.height == np.inf).any():
            # Inside the box, and with finite statistics, an infinite likelihood is an overflow.
            smooth.height[infinite & self.likelihood.has_finite_statistics[:, None]] = -np.inf
        found = [smooth, *(self._on_edges(terrain) if hints is None else ())]
        found += [along_kinks(terrain, first, index) for index in self.kinked]
        integers = [i for i in self.landmarks.integers if i in terrain.free]
        return self._rounded(joined(found), integers) if integers else joined(found)

    def _within_box(self, hints: Array) -> Array:
        """The hints with held coordinates at their values, and unused if outside the box."""
        low, high = self.terrain.low[..., None], self.terrain.high[..., None]
        is_inside = ((low == high) | ((hints > low) & (hints < high))).all(axis=0)
        return np.where(is_inside, np.where(low == high, low, hints), np.nan)

    def _starts(self, count: int) -> Array:
        if all(grid.shape[1] == 1 for grid in self.grids):
            return np.array(self.grids)
        screening = self.rough
        is_plain = not (self.landmarks.locations or screening.groups[0].covariates)
        if is_plain and screening.samples * screening.cost > SMALL_BATCH and screening.needs_data:
            screening = screening.thinned(SCREENING_SAMPLE)
        if count == 1 and screening.samples > starts.PILOT_SAMPLES:
            return starts.piloted(screening, self.grids)
        if count > 1 and (exact := self.likelihood.exact) and self._is_sparse():
            self.rough = screening = self.likelihood
            self.grids = [starts.crowded(self.likelihood, exact)]
        return starts.choose(screening, self.grids, count)

    def _is_sparse(self) -> bool:
        """Whether a location's candidates lie further apart than one observation's peak is wide."""
        (grid, *others), exact = self.grids, self.likelihood.groups[0]
        if others or not self.landmarks.locations or self.kinked or exact.length <= grid.shape[1]:
            return False
        if np.isfinite([self.terrain.low, self.terrain.high]).any():
            return False
        single = exact.rebuilt([column[:, :1] for column in exact.columns], None)
        peak = self.landmarks.locations[0](*single.columns)[:, 0] + np.zeros(len(grid))
        surface = Likelihood(self.likelihood.compiled, [single]).surface(
            [peak], np.arange(len(grid))
        )
        gaps = np.sort(np.diff(np.sort(grid, axis=1)), axis=1)
        return bool((gaps[:, gaps.shape[1] // 2] ** 2 * -surface.hessian[0][0] > 1).any())

    def _measure_coefficients(self, start: Array, is_oblique: bool) -> None:
        """A coefficient's natural scale is the change that one observation could detect."""
        rows = np.arange(self.likelihood.samples)
        for likelihood in (self.rough, self.likelihood):  # The first may miss a rare group.
            likelihood = likelihood.smoothed(start[..., 0], 1) if is_oblique else likelihood
            hessian = likelihood.surface(list(start[..., 0]), rows).hessian
            curvatures = [hessian[i][i] for i in self.landmarks.coefficients]
            scales = np.abs(stacked(curvatures, rows.shape)) ** -0.5
            if np.isfinite(scales).all():
                break
        self.terrain.spreads[self.landmarks.coefficients] = np.where(scales < np.inf, scales, 1)

    def _distinct(self, climbs: Climbs, start: Array) -> Array:
        """From a thinned sample's climbs, the starts worth repeating on the whole sample."""
        if not climbs.settled.any():
            return start[..., :2]
        ends = np.where(climbs.settled & np.isfinite(climbs.height), climbs.point, start)
        spreads = self.terrain.spreads[..., None]
        tolerance = SAME_POINT * np.where(np.isnan(spreads), np.abs(ends), spreads)
        tops = np.where(climbs.settled, climbs.height, -np.inf).max(axis=1)
        keep: list[int] = []
        for i in range(ends.shape[2]):
            is_new = all(
                (np.abs(ends[..., i] - ends[..., j]) > tolerance[..., i]).any() for j in keep
            )
            if is_new and not (climbs.height[:, i] < tops - FAR_BEHIND).all():
                keep.append(i)
        return ends[..., keep or [0]]

    def _on_edges(self, terrain: Terrain) -> list[Climbs]:
        """Climbs with each choice of the moving coordinates held at one of their bounds."""
        found = []
        moving = [i for i in self.likelihood.coordinates.moving if i in terrain.free]
        for sides in itertools.product([None, terrain.low, terrain.high], repeat=len(moving)):
            pins = {i: s[i, :, None] for i, s in zip(moving, sides, strict=True) if s is not None}
            if pins and all(np.isfinite(pin).all() for pin in pins.values()):
                grids = [pins.get(i, grid) for i, grid in enumerate(self.grids)]
                start = starts.choose(self.rough, grids, 1, on_edge=True)
                found.append(terrain.pinned(start, pins))
                found += [
                    along_kinks(terrain.holding(pins), start, i)
                    for i in self.kinked
                    if i not in pins
                ]
        return found

    def _rounded(self, climbs: Climbs, integers: list[int]) -> Climbs:
        """Replace the best real value of an integer parameter by the better of its neighbours."""
        best = highest(climbs)
        choices = ([np.floor(best.point[i]), np.floor(best.point[i]) + 1] for i in integers)
        pins = [dict(zip(integers, values, strict=True)) for values in itertools.product(*choices)]
        found = joined([self.terrain.pinned(best.point, pin) for pin in pins])
        has_no_top = np.isinf(self.terrain.high[integers, :, None])
        found.drift[integers] = np.maximum(best.drift[integers], 0) * has_no_top
        # Where the real value ran off, its neighbours are no peak either.
        has_run_off = ~best.settled & (has_no_top & (best.travel[integers] > FAR)).any(axis=0)
        found.settled[:] &= ~has_run_off
        found.travel[:], found.gain[:] = best.travel * has_run_off, best.gain
        return found
