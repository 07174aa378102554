"""The law of the total of n continuous observations, by convolution on a fine grid.

Each observation is moved to its two neighbours on the grid in a way that keeps its mean, as in
Gerber, "On the numerical evaluation of the distribution of aggregate claims…", Insurance:
Mathematics and Economics 1 (1982). Two grids must agree before the result is used.
"""

import numpy as np
from scipy import signal, stats

from ..numerics.expressions import Array
from ..numerics.panels import GAUSS
from .distributions import Distribution
from .totals import convolution_power

LOST_MASS = 1e-14  # From each tail of one observation.
CELLS = 2**15
MAX_CELLS = 4_000_000
TRANSFORM_NOISE = 1e-15  # Of the largest probability.
SMALLEST_TAIL = 1e-8
AGREEMENT = 1e-4  # Of a tail probability, between the two grids. The finer errs by a third of it.
FEWEST_CELLS_IN_BULK = 100


def law_of_total(single: Distribution, n: int, smallest_tail: float = 1e-3) -> Distribution:
    """The total's law, with tails as small as ``smallest_tail`` right to about five digits."""
    if n == 1:
        return single
    refusal = ValueError(
        f"The law of the total of {n:,} cannot be found accurately: the tails are too heavy, n too "
        "large or the level too small. Give the statistic's own law with n = 1, or use simulate."
    )
    coarse, fine = (_on_grid(single, n, cells) for cells in (CELLS // 2, CELLS))
    if coarse is None or fine is None or smallest_tail < SMALLEST_TAIL:
        raise refusal
    levels = np.array([smallest_tail, 0.3])
    found = np.r_[coarse.cdf(fine.ppf(levels)), coarse.sf(fine.isf(levels))]
    if not np.allclose(found, np.tile(levels, 2), rtol=AGREEMENT, atol=0):
        raise refusal
    return fine


def _on_grid(single: Distribution, n: int, cells: int) -> Distribution | None:
    low, high = float(single.ppf(LOST_MASS)), float(single.isf(LOST_MASS))
    edges, width = np.linspace(low, high, cells + 1, retstep=True)
    if not FEWEST_CELLS_IN_BULK * width < single.ppf(0.9) - single.ppf(0.1):
        return None
    mean_cdf = GAUSS.integrate(single.cdf, edges[:-1], edges[1:]) / np.diff(edges)
    one = np.diff(np.r_[0, mean_cdf, 1])
    found = convolution_power(
        one, n, signal.fftconvolve, lambda sums: sums > TRANSFORM_NOISE * sums.max(), MAX_CELLS
    )
    if found is None:
        return None
    first, weights = found
    bins: Array = n * low + width * (first - 0.5 + np.arange(len(weights) + 1))
    return Distribution(stats.rv_histogram((np.maximum(weights, 0), bins), density=False))
