"""Where a costly log-density has its mass: a scan of all scales, and then bisection."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .expressions import Array

DECADES = 100
FAR_DECADES = 4  # A tail is judged only from this far out, or this close to a finite end.
CLOSEST_TO_END = 1e-13  # Of the end's size.
MAX_PEAKS = 8
RESOLVED = 0.5  # A peak is resolved once its neighbours are no further below it than this.
MAX_ROUNDS = 64
NO_MASS = 750  # So far below the top, a log-density underflows.
MINOR_PEAK = 40  # A peak so far below the top has no mass that a float could add.


class Tail(NamedTuple):
    """The points of a scan that run towards one end, and their distances from their anchor."""

    indices: Array
    log_distances: Array
    first_far: int


class Scan(NamedTuple):
    """A log-density on an increasing grid.

    Attributes:
        peaks: where its highest inner peaks are.
        typical: the point that stands for the most mass.
        windows: intervals, one a row, outside which it has no mass.
    """

    x: Array
    heights: Array
    top: float
    typical: float
    peaks: Array
    windows: Array
    tails: list[Tail]


def scan(
    log_density: Callable[[Array], Array],
    low: float,
    high: float,
    hints: Array,
    is_cheap: bool,
    whole: bool,
) -> Scan:
    """Try every scale from each end and from 0, and the ``hints``; then close in on each peak.

    With ``whole``, only integers are tried.
    """

    def allowed(x: Array) -> Array:
        x = np.unique(np.round(x) if whole else x)
        return x[(x >= low) & (x <= high) if whole else (x > low) & (x < high)]

    def heights_at(x: Array) -> Array:
        return np.nan_to_num(log_density(x), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)

    anchors = [end for end in (low, high) if math.isfinite(end)] + [0.0] * (low < 0 < high)
    distances = 10.0 ** _decades(is_cheap)
    across = (
        np.linspace(low, high, 129 if is_cheap else 17) if high - low < math.inf else np.zeros(0)
    )
    rays = [a + np.r_[0, d := distances[distances > CLOSEST_TO_END * abs(a)], -d] for a in anchors]
    x = allowed(np.concatenate([*rays, across, hints[np.isfinite(hints)]]))
    heights = heights_at(x)
    shares = np.linspace(0, 1, 9 if is_cheap else 3)[1:-1]
    for _ in range(MAX_ROUNDS):
        tops = _highest_peaks(heights)
        cells = np.r_[
            tops[heights[tops] - heights[tops - 1] > RESOLVED] - 1,
            tops[heights[tops] - heights[tops + 1] > RESOLVED],
        ]
        between = x[cells, None] + (x[cells + 1] - x[cells])[:, None] * shares
        if not len(new := np.setdiff1d(allowed(between), x)):
            break
        places = np.searchsorted(x, new)
        x, heights = np.insert(x, places, new), np.insert(heights, places, heights_at(new))
    top, tops = float(heights.max()), _highest_peaks(heights)
    widths = np.gradient(x) if len(x) > 1 else np.ones(1)
    return Scan(
        x,
        heights,
        top,
        typical=float(x[np.argmax(heights + np.log(widths))]),
        peaks=x[tops[heights[tops] > top - MINOR_PEAK]],
        windows=_windows(x, heights > top - NO_MASS, low, high),
        tails=[
            t for side in (-1, 1) if (t := _tail(x, anchors, distances, low, high, side, whole))
        ],
    )


def _decades(is_cheap: bool) -> Array:
    """Everyday scales are tried more closely than the others."""
    if is_cheap:
        return np.arange(-DECADES, DECADES + 0.1, 0.125)
    outwards = np.r_[1:13, 14:20:2, 20 : DECADES + 1 : 10]
    return np.r_[-outwards[::-1], 0, outwards].astype(float)


def _highest_peaks(heights: Array) -> Array:
    """The indices of the highest inner points that stand above both neighbours, beyond rounding."""
    inner, before, after = heights[1:-1], heights[:-2], heights[2:]
    stands_out = inner - np.minimum(before, after) > 1e-6 * (1 + np.abs(inner) * 1e-6)
    tops = np.flatnonzero((inner > before) & (inner >= after) & stands_out) + 1
    return tops[np.argsort(-heights[tops])[:MAX_PEAKS]]


def _windows(x: Array, has_mass: Array, low: float, high: float) -> Array:
    """The cells beside a point with mass, joined while they span no more than a decade."""
    edges = np.r_[max(low, -(10.0**DECADES)), x, min(high, 10.0**DECADES)]
    is_kept = np.r_[has_mass, False] | np.r_[False, has_mass]
    windows: list[list[float]] = []
    for left, right in zip(edges[:-1][is_kept], edges[1:][is_kept], strict=True):
        if windows and windows[-1][1] == left and _is_narrow(windows[-1][0], right, low, high):
            windows[-1][1] = right
        elif left < right:
            windows.append([left, right])
    return np.reshape(windows, (-1, 2))


def _is_narrow(left: float, right: float, low: float, high: float) -> bool:
    room = min(left - low, high - right, 1 + min(abs(left), abs(right)))
    return right - left < 10 * room


def _tail(
    x: Array,
    anchors: list[float],
    distances: Array,
    low: float,
    high: float,
    side: int,
    whole: bool,
) -> Tail | None:
    end = high if side > 0 else low
    if whole and math.isfinite(end):
        return None
    if math.isfinite(end):
        anchor, steps = end, -side * distances[distances > CLOSEST_TO_END * abs(end)][::-1]
    else:
        anchor, steps = anchors[-1], side * distances[distances >= 1]
    points = np.round(anchor + steps) if whole else anchor + steps
    points = points[np.isin(points, x) & (points != anchor)]
    log_distances = np.log(np.abs(points - anchor))
    outwards = log_distances if math.isinf(end) else -log_distances
    first_far = int(np.searchsorted(outwards, FAR_DECADES * math.log(10)))
    return Tail(np.searchsorted(x, points), log_distances, first_far)
