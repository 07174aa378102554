"""Credible sets: the equal-tailed interval, and the set of highest density."""

import functools
from typing import Any

import numpy as np
import sympy as sp
from scipy import optimize

from ..numerics.expressions import Array
from .data import check_level
from .distributions import Distribution
from .integration import Integration
from .law import Law

# Working from quantiles makes the search free of the distribution's scale.
TAIL_LEVELS = np.r_[np.geomspace(1e-14, 1e-3, 60, endpoint=False), np.linspace(1e-3, 0.5, 500)]
POINTS_IN_CELL = 16  # Between two quantiles there may be a gap with no mass.
FLAT = 1e-10  # Log-densities closer than this are equal.
MASS_TOLERANCE = 1e-6
SECTIONS = 200  # Each round narrows a crossing by this factor.
ROUNDS = 6  # Enough to reach the last digit.


def equal_tailed(distribution: Any, mass: float = 0.95) -> tuple[float, float]:
    """Return the two ends of the interval that leaves the same probability on each side.

    ``distribution`` is a ``Law``, a posterior, or one of SciPy's.

    >>> from scipy import stats
    >>> [round(end, 3) for end in equal_tailed(stats.beta(9, 5))]
    [0.386, 0.861]
    """
    check_level(mass, "mass")
    law, tail = Distribution(distribution), (1 - mass) / 2
    return float(law.ppf(tail)), float(law.isf(tail))


@np.errstate(all="ignore")
def hpd(distribution: Any, mass: float = 0.95) -> list[tuple[float, float]]:
    """Return the highest-density set of a continuous law, as a list of intervals from the left.

    ``distribution`` is a ``Law``, a posterior, or one of SciPy's. For a uniform law, where many
    sets qualify, this is the central one. The method is to lower a cut through the density until
    the region above it has the mass: Hyndman, The American Statistician 50 (1996).

    >>> from scipy import stats
    >>> [(round(a, 3), round(b, 3)) for a, b in hpd(stats.beta(0.5, 0.5), 0.95)]
    [(0.0, 0.461), (0.539, 1.0)]
    """
    check_level(mass, "mass")
    law = Distribution(distribution)
    if law.discrete:
        raise ValueError("hpd needs a continuous law. For a discrete one, use equal_tailed.")
    profile = _Profile(law)
    positive = profile.heights[np.isfinite(profile.heights)]
    if np.ptp(positive) < FLAT:
        low, high = equal_tailed(law.source, mass)
        pieces = np.clip(profile.above(positive[0] - 1), low, high)
        return [(float(a), float(b)) for a, b in pieces if a < b]

    @functools.cache
    def surplus(cut: float) -> float:
        return float(law.mass_between(*profile.above(cut).T).sum()) - mass

    lowest, highest = profile.bracket(mass)
    if not surplus(lowest) > 0 > surplus(highest):
        lowest, highest = positive.min() - 1, positive.max() + 1
    if not surplus(lowest) > 0 > surplus(highest):
        raise ValueError(f"mass = {mass} is too close to 0 or 1 for the search.")
    cut = optimize.brentq(surplus, lowest, highest, xtol=1e-14)
    if abs(surplus(cut)) > MASS_TOLERANCE * mass:
        if (np.abs(positive - cut) < FLAT).sum() > POINTS_IN_CELL:
            raise ValueError(
                "The density is flat at the cut, so the highest-density set is not unique."
            )
        raise ValueError(f"mass = {mass} is too close to 0 or 1 for the search.")
    return [(float(a), float(b)) for a, b in profile.above(cut)]


class _Profile:
    """A log-density on a grid that follows its mass."""

    def __init__(self, law: Distribution):
        self.law = law
        landmarks: list[float] = []
        if isinstance(own := law.source, Law):
            landmarks += Integration(own.density, own.values).located(own.density.landmarks)
        knots = np.r_[law.ppf(TAIL_LEVELS), law.isf(TAIL_LEVELS[:-1]), law.low, law.high, landmarks]
        self.knots = np.unique(knots[np.isfinite(knots)])
        shares = (np.arange(POINTS_IN_CELL) + 0.5) / POINTS_IN_CELL
        cells = self.knots[:-1, None] + np.diff(self.knots)[:, None] * shares
        self._cell_heights = self._height(cells)
        x, first = np.unique(cells, return_index=True)
        inside = (x > law.low) & (x < law.high)
        self.x, self.heights = x[inside], self._cell_heights.ravel()[first][inside]

    def _height(self, x: Array) -> Array:
        if isinstance(source := self.law.source, Law):
            return source.density.log_to_integrate(sp.S.Zero, x, source.values)
        return np.fmax(self.law.logpdf(x), -np.inf)

    def bracket(self, mass: float) -> tuple[float, float]:
        """Two cuts between which the wanted one should lie."""
        order = np.argsort(-self._cell_heights.max(axis=1))
        reached = np.cumsum(self.law.mass_between(self.knots[:-1], self.knots[1:])[order])
        rank, spare = int(np.searchsorted(reached, mass)), 3
        near = self._cell_heights[order[max(rank - spare, 0) : rank + spare]]
        near = near[np.isfinite(near)] if np.isfinite(near).any() else np.zeros(1)
        return near.min() - FLAT, near.max() + FLAT

    def above(self, cut: float) -> Array:
        """The intervals on which the log-density is at least ``cut``, one a row."""
        inside = self.heights >= cut
        changes = np.flatnonzero(inside[1:] != inside[:-1])
        left, right, rows = self.x[changes], self.x[changes + 1], np.arange(len(changes))
        for _ in range(ROUNDS if len(changes) else 0):
            x = np.linspace(left, right, SECTIONS + 1, axis=1)
            has_changed = (self._height(x) >= cut) != inside[changes, None]
            has_changed[:, 0], has_changed[:, -1] = False, True
            section = has_changed.argmax(axis=1)
            left, right = x[rows, section - 1], x[rows, section]
        crossings = np.where(inside[changes], left, right)
        ends = np.r_[[self.law.low] * int(inside[0]), crossings, [self.law.high] * int(inside[-1])]
        return ends.reshape(-1, 2)
