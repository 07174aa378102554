"""Maxima at corners. Newton's method would zigzag towards one, so it is held at each in turn."""

from collections.abc import Callable

import numpy as np

from ...numerics.expressions import Array
from ...numerics.newton import Climbs, stacked
from .observations import Observations, evenly_spaced
from .terrain import Terrain, highest, joined

ALL_CORNERS = 300  # Up to this many, every corner is tried. Larger samples come one at a time.
BLOCKS = 300  # A large sample is condensed into this many means, and more near the corners tried.
SIDE = 32  # Corners tried on each side of the best so far, in the condensed sample.
NUDGE = 1e-9  # In spreads: beside a corner, yet short of the next.
SMOOTHING = 0.1 ** np.arange(10)  # The last width is what the estimate may be off by.
LEVEL_SLOPE = 1e-12  # A slope, over one spread, that may be rounding error.


def from_kinks(terrain: Terrain, start: Array, index: int) -> Climbs:
    """Try the corners first, and let go of the best only if the ground rises beside it."""
    held = along_kinks(terrain, start, index)
    best = highest(held)
    corner, onward = best.point[..., 0], np.full(start.shape[:2], np.nan)
    spread, low, high = terrain.spreads[index], terrain.low[index], terrain.high[index]
    nudge = spread * NUDGE + 2 * np.spacing(np.abs(corner[index]))
    for direction in (-1, 1):
        beside = corner.copy()
        beside[index] += direction * nudge
        surface = terrain.likelihood.surface(list(beside), np.arange(len(nudge)))
        rises = direction * stacked(surface.gradient[index], nudge.shape) * spread > LEVEL_SLOPE
        onward = np.where(rises & (beside[index] > low) & (beside[index] < high), beside, onward)
    onward = np.where(np.isfinite(best.height[:, 0]), onward, start[..., 0])
    return held if np.isnan(onward).all() else joined([held, terrain.climb(onward[..., None])])


def through_smoothing(terrain: Terrain, start: Array) -> tuple[Terrain, Climbs]:
    """Climb with an oblique kink rounded off ever less. Returns the last terrain and its climbs."""
    for share in SMOOTHING:
        smooth = terrain.with_likelihood(terrain.likelihood.smoothed(start[..., 0], share))
        climbs = smooth.climb(start)
        start = np.where(np.isfinite(climbs.height), climbs.point, start)
    return smooth, climbs


def along_kinks(terrain: Terrain, start: Array, index: int) -> Climbs:
    """Climbs with one coordinate held at the corners that the observations make."""
    sides = (-1, 1) if terrain.likelihood.compiled.density.has_moving_jump else (0,)
    return joined([_beside_corners(terrain, start, index, side) for side in sides])


def _beside_corners(terrain: Terrain, start: Array, index: int, side: int) -> Climbs:
    """At a jump either side may be the higher, so the pins can be a rounding to one ``side``."""

    def pinned(on: Terrain, start: Array, corners: Array) -> Climbs:
        return on.pinned(start, {index: corners + side * 2 * np.spacing(np.abs(corners))})

    likelihood, exact = terrain.likelihood, terrain.likelihood.exact
    assert exact is not None
    corners_of = likelihood.landmarks.locations[index]
    corners = corners_of(*exact.columns)
    if exact.length <= ALL_CORNERS:
        shape = likelihood.samples, exact.length
        return pinned(terrain, start, np.broadcast_to(np.sort(corners, axis=1), shape))
    ordered = exact.sorted_by(corners)
    corners = corners_of(*ordered.columns)[0]
    firsts = np.flatnonzero(np.r_[True, corners[1:] != corners[:-1]])  # Of each distinct corner.

    def on_condensed(picks: Array, start: Array) -> Climbs:
        rough = terrain.with_likelihood(likelihood.with_exact(_condensed(ordered, firsts, picks)))
        return pinned(rough, start, corners[None, firsts[picks]])

    def on_whole(picks: Array, start: Array) -> Climbs:
        return pinned(terrain, start, corners[None, firsts[picks]])

    count = len(firsts)
    stride = -(-count // (2 * SIDE))
    centre, rough = _close_in(on_condensed, start, count, count // 2, stride, SIDE)
    return _close_in(on_whole, _restart(rough, start), count, centre, 1, 1)[1]


def _close_in(
    climbs_at: Callable[[Array, Array], Climbs],
    start: Array,
    count: int,
    centre: int,
    stride: int,
    side: int,
) -> tuple[int, Climbs]:
    """The number of a corner that beats ``side`` neighbours on each side, and the climbs at them.

    The stride grows while the best is the outermost of those tried, and shrinks otherwise.
    """
    for _ in range(count):
        picks = np.unique((centre + stride * np.arange(-side, side + 1)).clip(0, count - 1))
        climbs = climbs_at(picks, start)
        heights, here = climbs.height[0], int(np.searchsorted(picks, centre))
        best = int(heights.argmax())
        best = here if heights[best] <= heights[here] + climbs.noise[0, here] else best
        centre, start = int(picks[best]), _restart(climbs, start)
        if best in (0, len(picks) - 1) and 0 < centre < count - 1:
            stride *= 2
        elif stride == 1:
            break
        else:
            stride = -(-stride // max(2, side // 2))
    return centre, climbs


def _restart(climbs: Climbs, start: Array) -> Array:
    best = highest(climbs)
    return best.point if best.settled.all() else start


def _condensed(ordered: Observations, firsts: Array, picks: Array) -> Observations:
    """Means of runs that hold none of the picked corners inside: exact for a linear log-density."""
    after = firsts[picks[picks + 1 < len(firsts)] + 1]
    return ordered.in_blocks(
        np.unique(np.r_[evenly_spaced(ordered.length, BLOCKS), firsts[picks], after])
    )
