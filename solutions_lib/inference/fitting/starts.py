"""Starting values, drawn from the data so that they change with its units and offset.

A grid of candidates is screened, and the best of its peaks are kept. A location's candidates are
the observations themselves, and a coefficient starts at 0. Any other coordinate gets sizes in its
own unit, or powers of the data's scale if it has none.
"""

import math
import statistics
from typing import NamedTuple

import numpy as np

from ...numerics.expressions import Array
from ...numerics.newton import ROUNDING
from .likelihood import Likelihood
from .observations import Observations, mean, thinned

GRID_LIMIT = 30_000  # Points of the grid, which keeps its screening to some milliseconds.
COVARIATE_GRID_LIMIT = 3000  # With covariates, each point is tried on more observations.
BATCH_VALUES = 60_000  # So many values are screened at a time, to stay in the processor's cache.
PILOT_SAMPLES = 20
LONE_LOCATIONS, JOINT_LOCATIONS = 64, 12  # Candidates for the only parameter, or one of several.
CROWD = 700  # Candidates of each sort, where every observation makes a peak of its own.
SHARES = np.array([0.03, 0.25, 0.5, 0.75, 0.97])  # Of a finite range.


class Candidates(NamedTuple):
    """For each coordinate, a row for each sample."""

    grids: list[Array]
    spreads: Array  # Of a location's observed values; NaN for any other coordinate.


def candidates(likelihood: Likelihood, columns: list[Array], low: Array, high: Array) -> Candidates:
    """Values to try within the box, from typical ``columns`` of the data."""
    landmarks, count = likelihood.landmarks, len(low)
    places = {index: np.sort(at(*columns), axis=1) for index, at in landmarks.locations.items()}
    symmetry = landmarks.symmetry
    basis = columns[0]
    if places and symmetry.dimensions is None:
        basis = next(np.where(np.isfinite(place), place, 0) for place in places.values())
    level, spread = _level_and_spread(basis)
    widths = [_level_and_spread(covariate)[1] for covariate in columns[1:]]
    limit = COVARIATE_GRID_LIMIT if widths else GRID_LIMIT
    most = max(1, int(limit ** (1 / max(1, count - len(landmarks.coefficients)))))
    grids, spreads = [], np.full(low.shape, np.nan)
    for index in range(count):
        start, stop = low[index, :, None], high[index, :, None]
        dimension = None if symmetry.dimensions is None else symmetry.dimensions[index]
        scales = _scales(dimension, None if symmetry.shifts else level, spread)
        scales[2:2] = [scales[0] * width**power for width in widths for power in (1, -1)]
        grid = _across(start, stop, np.array(scales[:most]).T, most)
        if index in places:
            points = thinned(
                places[index], min(most, JOINT_LOCATIONS if count > 1 else LONE_LOCATIONS)
            )
            spreads[index] = np.where(points[:, -1] > points[:, 0], points.std(axis=1), spread)
            spreads[index] = np.where(np.isfinite(spreads[index]), spreads[index], spread)
            points = _near(points, spreads[index], index in landmarks.kinked, most)
            if not (inside := (points > start) & (points < stop)).all():
                stand_ins = grid[:, np.arange(points.shape[1]) % grid.shape[1]]
                points = np.where(inside, points, stand_ins)
            grid = points
        grids.append(np.zeros(start.shape) if index in landmarks.coefficients else grid)
    return Candidates(grids, spreads)


def _scales(dimension: float | None, level: Array | None, spread: Array) -> list[Array]:
    """Likely sizes of a coordinate, the likeliest first. A model without an origin has no level."""
    one = np.ones(len(spread))
    if dimension is None:
        level = spread if level is None else level
        ratio = level / spread
        return [one, spread, 1 / spread, level, 1 / level, ratio, spread**2, spread**-2, ratio**2]
    if dimension == 0:
        shapes = [one, 3 * one, 0.2 * one]
        return (
            [*shapes, 10 * one]
            if level is None
            else [*shapes, level / spread, (level / spread) ** 2]
        )
    if level is None:
        lengths = [spread, spread / 2, 3 * spread, spread / 10]
    else:
        lengths = [
            spread,
            level,
            spread * (spread / level),
            level / 10,
            level * (level / spread) ** 2,
        ]
    return lengths if dimension == 1 else [length**dimension for length in lengths]


def _level_and_spread(values: Array) -> tuple[Array, Array]:
    """The mean size and the standard deviation of each row, or stand-ins where these are 0."""
    level = mean(np.abs(values))
    level = level + (level == 0)
    spread = np.sqrt(mean((values - mean(values)[:, None]) ** 2))
    return level, np.where(spread > ROUNDING / 4 * level, spread, level)


def _across(start: Array, stop: Array, sizes: Array, most: int) -> Array:
    """Candidates across a range: shares of a finite one, or else ``sizes`` from its end or 0."""
    has_start, has_stop = start[0, 0] > -math.inf, stop[0, 0] < math.inf
    if has_start and has_stop:
        return start + (stop - start) * (SHARES if most > 2 else SHARES[2])
    if has_start or has_stop:
        return start + sizes if has_start else stop - sizes
    return np.stack([sizes, -sizes], axis=2).reshape(len(sizes), -1)[:, :most]


def _near(points: Array, spread: Array, is_kinked: bool, most: int) -> Array:
    """A location's candidates: the observed values, or points between them, or both if few."""
    between = (points[:, 1:] + points[:, :-1]) / 2
    if is_kinked:  # No derivative exists at the observations.
        return np.hstack([between, points[:, :1] - spread[:, None] / 8])
    return np.hstack([points, between]) if 2 * points.shape[1] <= min(most, 16) else points


def crowded(likelihood: Likelihood, observations: Observations) -> Array:
    """Every observation as a candidate or, of very many, those with the closest neighbours."""
    places = np.sort(likelihood.landmarks.locations[0](*observations.columns), axis=1)
    if places.shape[1] <= 3 * CROWD:
        return places
    picks = [thinned(places, CROWD)]
    for reach in (2, 20):
        spans = places[:, 2 * reach :] - places[:, : -2 * reach]
        picks.append(np.take_along_axis(places, spans.argsort(axis=1)[:, :CROWD] + reach, 1))
    return np.sort(np.hstack(picks), axis=1)


def piloted(likelihood: Likelihood, grids: list[Array]) -> Array:
    """For all samples, the candidate that suits most of the first few: a fair start, for little."""
    first = [grid[:PILOT_SAMPLES] for grid in grids]
    winners = choose(likelihood, first, 1)
    places = [(tried == won).argmax(axis=1) for tried, won in zip(first, winners, strict=True)]
    commonest = statistics.mode(zip(*places, strict=True))
    return np.array([grid[:, [place]] for grid, place in zip(grids, commonest, strict=True)])


def choose(likelihood: Likelihood, grids: list[Array], count: int, on_edge: bool = False) -> Array:
    """Up to ``count`` starts a sample, as (coordinates, samples, starts), with NaN if unused.

    ``on_edge`` says that the support ends at an observation, where +inf is a true height.
    """
    locations = likelihood.landmarks.locations
    shape = [grid.shape[1] for grid in grids]
    axis = next(iter(locations), next((i for i, size in enumerate(shape) if size > 1), 0))
    if count > 1:
        grids = [np.sort(grid, axis=1) if i == axis else grid for i, grid in enumerate(grids)]
    profile, places = _profile(likelihood, grids, axis, on_edge)
    sample = np.arange(len(profile))[:, None]
    if count == 1:
        picks, wanted = profile.argmax(axis=1)[:, None], None
    else:
        picks, wanted = _peaks(profile, count, 3 if locations else 1)
    indices = list(np.unravel_index(places[sample, picks], [*shape[:axis], *shape[axis + 1 :], 1]))
    indices.insert(axis, picks)
    start = np.array([grid[sample, i] for grid, i in zip(grids, indices, strict=False)])
    return start if wanted is None else np.where(wanted, start, np.nan)


def _peaks(profile: Array, count: int, always: int) -> tuple[Array, Array]:
    """The places of each row's ``count`` highest peaks, and which of those places are filled.

    The ``always`` highest points count as peaks: two maxima can lie between neighbours on the grid.
    """
    sample = np.arange(len(profile))[:, None]
    is_peak = np.ones(profile.shape, dtype=bool)
    is_peak[:, 1:] = profile[:, 1:] > profile[:, :-1]
    is_peak[:, :-1] &= profile[:, :-1] >= profile[:, 1:]
    order = (-profile).argsort(axis=1)
    ranked = is_peak[sample, order]
    ranked[:, :always] = True
    chosen = (~ranked).argsort(axis=1, kind="stable")[:, : min(count, ranked.sum(axis=1).max())]
    return order[sample, chosen], ranked[sample, chosen]


def _profile(
    likelihood: Likelihood, grids: list[Array], axis: int, on_edge: bool
) -> tuple[Array, Array]:
    """For each candidate of one coordinate, the greatest height over the others', and its place."""
    order = [axis, *(i for i in range(len(grids)) if i != axis)]
    samples, shape = len(grids[0]), [grids[i].shape[1] for i in order]
    profile, places = np.empty((samples, shape[0])), np.empty((samples, shape[0]), dtype=int)
    work = math.prod(shape[1:]) * likelihood.cost
    batch, width = max(1, BATCH_VALUES // (work * shape[0])), max(1, 10 * BATCH_VALUES // work)
    for first in range(0, samples, batch):
        rows = slice(first, min(first + batch, samples))
        numbers = np.arange(rows.start, rows.stop).reshape(-1, *(1 for _ in order))
        for left in range(0, shape[0], width):
            own = slice(left, left + width)
            mesh = [
                grid[rows, own if i == axis else slice(None)].reshape(
                    len(numbers), *(-1 if j == i else 1 for j in order)
                )
                for i, grid in enumerate(grids)
            ]
            heights = likelihood.heights(mesh, numbers, cautious=not on_edge)
            heights = heights.reshape(*heights.shape[:2], -1)
            places[rows, own], profile[rows, own] = heights.argmax(axis=2), heights.max(axis=2)
    return profile, places
