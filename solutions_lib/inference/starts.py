"""Starting values, drawn from the data so that they change with its units and offset."""

import math

import numpy as np
import sympy as sp

from .chart import Chart
from .expressions import Array, kinks, numeric, readable, roots_in
from .likelihood import Likelihood, Samples

GRID_LIMIT = 30_000
CACHE_SIZE = 60_000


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
        basis = np.where(np.isfinite(basis), basis, 0)
        level = np.abs(basis).mean(axis=1)
        level = np.where(level > 0, level, 1)
        spread = basis.std(axis=1)
        spread = np.where(spread > 1e-15 * level, spread, level)
        ratio = level / spread
        scales = [level**0, spread, 1 / spread, level, 1 / level, ratio, spread**2, spread**-2]
        if not self.likelihood.needs_data:
            scales += [ratio**2, ratio / spread]
        k = len(low)
        most = max(3, int(GRID_LIMIT ** (1 / k)))
        grids, spreads = [], np.full(low.shape, np.nan)
        for index in range(k):
            start, stop = low[index, :, None], high[index, :, None]
            sizes = np.array(scales[:most]).T
            if np.isfinite(start).all() and np.isfinite(stop).all():
                grid = start + (stop - start) * np.array([0.03, 0.25, 0.5, 0.75, 0.97])
            elif np.isfinite(start).all() or np.isfinite(stop).all():
                grid = np.where(np.isfinite(start), start + sizes, stop - sizes)
            else:
                grid = np.hstack([-sizes[:, : most // 2], sizes[:, : most // 2]])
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
                grid = points
            grids.append(np.sort(grid, axis=1))
        return grids, spreads

    def choose(self, samples: Samples, grids: list[Array], count: int) -> Array:
        """``count`` starts for each sample, with shape (parameters, samples, count)."""
        k, m = len(grids), len(samples.values)
        shape = tuple(grid.shape[1] for grid in grids)
        axis = next(iter(self.locations), 0)
        work = math.prod(shape) * (samples.values.shape[1] if self.likelihood.needs_data else 1)
        profile, others = np.empty((m, shape[axis])), np.empty((m, shape[axis]), dtype=int)
        for first in range(0, m, batch := max(1, CACHE_SIZE // work)):
            rows = slice(first, first + batch)
            mesh = [
                np.expand_dims(grid[rows], tuple(j + 1 for j in range(k) if j != i))
                for i, grid in enumerate(grids)
            ]
            heights = np.moveaxis(self.likelihood.value(mesh, samples, rows), axis + 1, 1)
            heights = heights.reshape(*heights.shape[:2], -1)
            profile[rows], others[rows] = heights.max(axis=2), heights.argmax(axis=2)
        padded = np.pad(profile, ((0, 0), (1, 1)), constant_values=-np.inf)
        is_peak = (profile > padded[:, :-2]) & (profile >= padded[:, 2:])
        # The best two points go first, since two maxima can lie between neighbours on the grid.
        rank = np.argsort(np.argsort(-profile, axis=1), axis=1)
        order = np.where(rank < 2, rank, rank + np.where(is_peak, 0, shape[axis]))
        picks = np.argsort(order, axis=1)[:, :count]
        rest = np.take_along_axis(others, picks, axis=1)
        indices = list(np.unravel_index(rest, shape[:axis] + shape[axis + 1 :])) if k > 1 else []
        indices.insert(axis, picks)
        return np.array([np.take_along_axis(g, i, 1) for g, i in zip(grids, indices, strict=True)])
