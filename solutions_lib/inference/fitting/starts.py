"""Starting values, drawn from the data so that they change with its units and offset."""

import math

import numpy as np
import sympy as sp

from ...numerics.expressions import Array, kinks, numeric, readable, roots_in
from .chart import Chart
from .likelihood import Likelihood, Samples

GRID_LIMIT = 30_000
CACHE_SIZE = 60_000
PILOT = 20
CROWD = 700


def thinned(values: Array, count: int) -> Array:
    """At most ``count`` evenly spaced columns, the first and last among them."""
    n = values.shape[1]
    return values if n <= count else values[:, np.linspace(0, n - 1, count).round().astype(int)]


class Starts:
    """Screens a grid of candidates and keeps the best of its peaks.

    A parameter that is subtracted from the data, as in x - theta or log(x) - mu, is a location:
    its candidates are the observations themselves. Any other gets powers of the data's scale.
    """

    def __init__(self, chart: Chart, likelihood: Likelihood, x: sp.Symbol):
        self.likelihood, self.locations, self.kinked = likelihood, {}, []
        density = readable(chart.log_density)
        for index, coordinate in enumerate(chart.coordinates):
            corners, sums = (
                [root for root in roots_in(parts, coordinate) if root.free_symbols == {x}]
                for parts in (kinks(density), density.atoms(sp.Add))
            )
            # The root of x + a is no location for a positive a and positive data.
            sums = [root for root in sums if (root > coordinate.low) != sp.false]
            if corners or sums:
                self.locations[index] = numeric([x], (corners + sums)[0])
            if corners:
                self.kinked.append(index)

    def candidates(self, values: Array, low: Array, high: Array) -> tuple[list[Array], Array]:
        """For each parameter its sorted candidates, and the spread of a location's (else NaN)."""
        places = {index: np.sort(at(values), axis=1) for index, at in self.locations.items()}
        basis = next(iter(places.values()), values)
        if places:
            basis = np.where(np.isfinite(basis), basis, 0)
        average = np.full(basis.shape[1], 1 / basis.shape[1])
        level = np.abs(basis) @ average
        level = np.where(level > 0, level, 1)
        spread = np.sqrt((basis - (basis @ average)[:, None]) ** 2 @ average)
        spread = np.where(spread > 1e-15 * level, spread, level)
        ratio = level / spread
        scales = [level**0, spread, 1 / spread, level, 1 / level, ratio, spread**2, spread**-2]
        if not self.likelihood.needs_data:
            scales += [ratio**2, ratio / spread]
        k = len(low)
        most = max(3, int(GRID_LIMIT ** (1 / k)))
        sizes = np.sort(np.array(scales[:most]).T, axis=1)
        grids, spreads = [], np.full(low.shape, np.nan)
        for index in range(k):
            start, stop = low[index, :, None], high[index, :, None]
            has_start, has_stop = np.isfinite(start[0, 0]), np.isfinite(stop[0, 0])
            if has_start and has_stop:
                grid = start + (stop - start) * np.array([0.03, 0.25, 0.5, 0.75, 0.97])
            elif has_start or has_stop:
                grid = start + sizes if has_start else stop - sizes[:, ::-1]
            else:
                grid = thinned(np.hstack([-sizes[:, ::-1], sizes]), most)
            if index in places:
                points = thinned(places[index], min(most, 64 if k == 1 else 12))
                spreads[index] = np.where(np.ptp(points, axis=1) > 0, points.std(axis=1), spread)
                between = (points[:, 1:] + points[:, :-1]) / 2
                if index in self.kinked:  # No derivative exists at the observations.
                    points = np.hstack([between, points[:, :1] - spreads[index, :, None] / 8])
                elif points.shape[1] <= 8 and 2 * points.shape[1] <= most:
                    points = np.hstack([points, between])
                inside = (points > start) & (points < stop)
                if not inside.all():
                    points = np.where(
                        inside, points, grid[:, np.arange(points.shape[1]) % grid.shape[1]]
                    )
                grid = np.sort(points, axis=1)
            grids.append(grid)
        return grids, spreads

    def crowded(self, values: Array) -> Array:
        """Every observation as a candidate or, of very many, those with the closest neighbours."""
        places = np.sort(self.locations[0](values), axis=1)
        if places.shape[1] <= 3 * CROWD:
            return places
        picks = [thinned(places, CROWD)]
        for reach in (2, 20):
            spans = places[:, 2 * reach :] - places[:, : -2 * reach]
            picks.append(np.take_along_axis(places, spans.argsort(axis=1)[:, :CROWD] + reach, 1))
        return np.sort(np.hstack(picks), axis=1)

    def choose(self, samples: Samples, grids: list[Array], count: int, pilot: bool = True) -> Array:
        """Up to ``count`` starts a sample, as (parameters, samples, starts); NaN if unused."""
        if pilot and count == 1 and len(samples.values) > PILOT:
            # With one maximum any fair start will do, so try only what suited the first samples.
            rows = slice(PILOT)
            first = Samples(samples.values[rows], samples.statistics[:, rows])
            winners = self.choose(first, [grid[rows] for grid in grids], 1)
            grids = [g[:, (g[rows] == w).any(axis=0)] for g, w in zip(grids, winners, strict=True)]
        axis, shape = next(iter(self.locations), 0), [grid.shape[1] for grid in grids]
        profile, others = self._profile(samples, grids, axis)
        sample = np.arange(len(profile))[:, None]
        if count == 1:
            picks, wanted = profile.argmax(axis=1)[:, None], np.ones((1, 1), dtype=bool)
        else:
            merit = np.ones(profile.shape, dtype=int)
            merit[:, 1:] *= profile[:, 1:] > profile[:, :-1]
            merit[:, :-1] *= profile[:, :-1] >= profile[:, 1:]
            order = np.argsort(-profile, axis=1)
            # Two maxima of a location can lie between neighbours on the grid.
            merit[sample, order[:, : 3 if self.locations else 1]] = 1
            picks = order[sample, np.argsort(-merit[sample, order], axis=1, stable=True)[:, :count]]
            wanted = merit[sample, picks] > 0
            picks, wanted = (a[:, : wanted.sum(axis=1).max()] for a in (picks, wanted))
        del shape[axis]
        indices = list(np.unravel_index(others[sample, picks], shape)) if shape else []
        indices.insert(axis, picks)
        start = np.array([grid[sample, i] for grid, i in zip(grids, indices, strict=True)])
        return np.where(wanted, start, np.nan)

    def _profile(self, samples: Samples, grids: list[Array], axis: int) -> tuple[Array, Array]:
        """For each candidate of one parameter, the greatest height over the others', and where."""
        k, (m, n) = len(grids), samples.values.shape
        shape = [grid.shape[1] for grid in grids]
        work = math.prod(shape) * (n if self.likelihood.needs_data else 1)
        profile, others = np.empty((m, shape[axis])), np.empty((m, shape[axis]), dtype=int)
        for first in range(0, m, batch := max(1, CACHE_SIZE // work)):
            rows = slice(first, first + batch)
            mesh = [
                grid[rows].reshape(-1, *(shape[i] if j == i else 1 for j in range(k)))
                for i, grid in enumerate(grids)
            ]
            heights = np.moveaxis(self.likelihood.value(mesh, samples, rows), axis + 1, 1)
            heights = heights.reshape(*heights.shape[:2], -1)
            others[rows] = best = heights.argmax(axis=2)
            profile[rows] = heights[np.arange(len(best))[:, None], np.arange(shape[axis]), best]
        return profile, others
