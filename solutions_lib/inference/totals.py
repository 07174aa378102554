"""Samples of size n from a discrete law: all their outcomes, and the law of their total."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..numerics import tails
from ..numerics.expressions import Array
from ..numerics.summation import as_integers
from .data import whole_number

MAX_OUTCOMES = 2_000_000
MAX_ENTRIES = 50_000_000
MAX_CONVOLVED = 200_000
RARE_VALUE = 1e-18
RARE_TOTAL = 1e-60
RAREST_TOTAL = 1e-300
FRINGE = 1e25  # Totals within this factor of being left out have lost some of their probability.
FRINGE_SHARE = 1e-10


def outcomes(points: Array, weights: Array, n: int) -> tuple[Array, Array]:
    """Every sample of size n, one a row, and the probability of each."""
    n = whole_number(n, "n", most=MAX_OUTCOMES)
    points, weights = as_integers(points[weights > RARE_VALUE]), weights[weights > RARE_VALUE]
    count = len(points) ** min(n, 64)
    if count > MAX_OUTCOMES or count * n > MAX_ENTRIES:
        raise ValueError(
            f"{len(points)}^{n} samples are past the limit of {MAX_OUTCOMES:,}. Take a "
            "smaller n, or use total(n)."
        )
    index = np.arange(count)[:, None] // len(points) ** np.arange(n)[::-1] % len(points)
    return points[index], weights[index].prod(axis=1)


def total(points: Array, weights: Array, n: int, rare: float = RARE_TOTAL) -> tuple[Array, Array]:
    """The values of the total of n, and their probabilities, by repeated squaring."""
    n = whole_number(n, "n", most=MAX_OUTCOMES)
    points, weights = as_integers(points[weights > rare]), weights[weights > rare]
    if n == 1 and points.dtype.kind != "i":
        return points, weights
    if points.dtype.kind != "i":
        raise ValueError("A total can be listed only for whole numbers. Use outcomes or simulate.")
    found = None
    if np.ptp(points) <= (MAX_CONVOLVED if n > 1 else MAX_ENTRIES):
        single = np.bincount(points - points[0], weights)
        found = convolution_power(single, n, np.convolve, lambda sums: sums > rare, MAX_CONVOLVED)
    if found is None:
        raise ValueError(
            f"The total of {n:,} takes more values than the limit of {MAX_CONVOLVED:,}. "
            "Use simulate."
        )
    first, result = found
    return as_integers(float(n * int(points[0]) + first) + np.arange(len(result))), result


def convolution_power(
    single: Array,
    n: int,
    convolve: Callable[[Array, Array], Array],
    matters: Callable[[Array], Array],
    most: int,
) -> tuple[int, Array] | None:
    """The index of the first weight that matters, and the weights; None past ``most`` of them."""
    weights, first = np.ones(1), 0
    for bit in bin(n)[2:]:
        if 2 * len(weights) > most:
            return None
        weights, first = convolve(weights, weights), 2 * first
        if bit == "1":
            weights = convolve(weights, single)
        kept = np.flatnonzero(matters(weights))
        weights, first = weights[kept[0] : kept[-1] + 1], first + int(kept[0])
    return first, weights


def expect_total(
    points: Array, weights: Array, function: Callable[[Array], ArrayLike], n: int
) -> float:
    """The mean of ``function`` of the total. Rare totals are brought in if they might matter."""
    for rare in (RARE_TOTAL, RAREST_TOTAL):
        totals, probabilities = total(points, weights, n, rare)
        possible = probabilities > 0
        values = np.asarray(without_overflow(function, totals), dtype=float)
        if values.shape not in ((), totals.shape):
            raise ValueError("The function must give one value for each total, as s / 10 does.")
        terms = probabilities[possible] * np.broadcast_to(values, totals.shape)[possible]
        if np.isnan(terms).any():
            raise ValueError("The function is undefined for some of the totals.")
        is_cut = probabilities[[0, -1]] < rare * FRINGE
        is_cut &= totals[[0, -1]] != n * points[[0, -1]]
        is_fringe = probabilities[possible] < rare * FRINGE
        size = np.abs(terms).sum()
        if not is_cut.any() or np.abs(terms[is_fringe]).sum() < FRINGE_SHARE * size:
            return tails.total(terms.tolist())
        if np.isinf(terms[~is_fringe]).any():
            return tails.total(terms.tolist())
    if size > RAREST_TOTAL * FRINGE / FRINGE_SHARE:
        raise ValueError(
            "The function grows so fast that totals with a probability below 1e-300 matter, and "
            "that is the limit. The expectation may be infinite."
        )
    return tails.total(terms.tolist())


def without_overflow(function: Callable[..., Any], *arrays: Any) -> Any:
    """Call a reader's function on floats, since NumPy's integers wrap round in silence, as in 2**s.

    A function that needs integers, say to index with, is given them.
    """
    is_integer = [isinstance(array, np.ndarray) and array.dtype.kind in "iu" for array in arrays]
    if not any(is_integer):
        return function(*arrays)
    floats = [a.astype(float) if whole else a for a, whole in zip(arrays, is_integer, strict=True)]
    try:
        return function(*floats)
    except (TypeError, IndexError):
        return function(*arrays)
