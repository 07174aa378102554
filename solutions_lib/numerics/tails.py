"""What lies beyond the last computed block of an infinite sum or integral.

Each block reaches a fixed multiple further out than the one before. So a tail that follows a power
law is a geometric series, and logarithmic factors multiply its terms by powers of their index.
"""

import math
from typing import NamedTuple

import numpy as np

from .expressions import Array

NEGLIGIBLE = 1e-15  # A last block below this share of the sum ends it.
CANCELLED = 1e-14  # A sum below this share of its parts is nothing but their rounding.
WANTED_ERROR = 1e-9  # Of the extrapolated part, as a share of the sum.
ALLOWED_ERROR = 1e-6
CLEAR_GROWTH = 1.5  # No logarithmic factor makes a late block this much larger than the last.
FEWEST_BLOCKS = 4
FEWEST_BLOCKS_TO_FIT = 48
FIT_POINTS = 8
MAX_DEGREE = 4
EXACT_FIT = 1e-11


class OutOfReachError(ValueError):
    """The part of a sum or integral that floating point cannot reach matters."""

    def __init__(self) -> None:
        super().__init__(
            "The tail falls too slowly to be summed: the result may be infinite, or lie beyond "
            "the limit. Integrals reach from 1e-100 to 1e100."
        )


class GeometricTail(NamedTuple):
    """The last blocks read as a geometric series, with its ratio now and a little earlier."""

    last: float
    ratio: float
    earlier_ratio: float

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, blocks: Array) -> "GeometricTail":
        earlier = len(blocks) - 1 - max(1, len(blocks) // 8)
        return cls(blocks[-1], blocks[-1] / blocks[-2], blocks[earlier] / blocks[earlier - 1])

    @property
    def remainder(self) -> float:
        return self.last * self.ratio / (1 - self.ratio)

    @property
    def drift(self) -> float:
        return abs(self.ratio - self.earlier_ratio)

    @property
    def error(self) -> float:
        """How far the remainder would move with the earlier ratio; infinite if there is none."""
        if not 0 < self.ratio < 1:
            return math.inf
        return abs(self.remainder) * min(1, self.drift / (1 - self.ratio))


def with_tail(blocks: Array, *, slack: float, decay: float | None = None) -> float:
    """The sum of ``blocks`` and of those that would follow; infinite if it diverges.

    ``slack`` is how far the ratios of the blocks may be from exact. ``decay`` is the rate at
    which the density's own blocks fall, if it follows a power law.
    """
    finite = np.isfinite(blocks)
    usable = blocks if finite.all() else blocks[: np.argmin(finite)]
    if finite[len(usable) :].any() or len(usable) < min(FEWEST_BLOCKS, len(blocks)):
        if np.isinf(blocks[len(usable)]):
            return float(blocks[len(usable)])
        raise ValueError("The integrand is undefined on part of the support.")
    size, computed = np.abs(usable).sum(), float(usable.sum())
    if abs(usable[-1]) <= NEGLIGIBLE * size:
        return computed
    if len(usable) < FEWEST_BLOCKS:
        raise OutOfReachError
    if decay and (remainder := _polynomial_remainder(usable, decay)) is not None:
        return computed + remainder
    tail = GeometricTail.of(usable)
    never_shrinks = tail.ratio >= 1 - slack and tail.drift <= slack
    if never_shrinks or tail.ratio >= max(CLEAR_GROWTH, 0.9 * tail.earlier_ratio):
        return math.copysign(math.inf, tail.last)
    if tail.error > WANTED_ERROR * size and (limit := _with_logarithms(usable)) is not None:
        return limit
    if tail.error <= ALLOWED_ERROR * (size + abs(tail.remainder)) < math.inf:
        return computed + float(tail.remainder)
    raise OutOfReachError


@np.errstate(all="ignore")
def _polynomial_remainder(blocks: Array, decay: float) -> float | None:
    """What follows if block k is exp(-decay k) times a polynomial, as for a power of log(x).

    It is summed by Euler's transformation, which ends with the polynomial's last difference.
    """
    if len(blocks) < FEWEST_BLOCKS_TO_FIT:
        return None
    k = np.arange(-len(blocks) // 2, 0)  # The first block that is missing has k = 0.
    scaled = blocks[k] * np.exp(decay * k)
    for degree in range(MAX_DEGREE + 1):
        polynomial = np.polynomial.Polynomial.fit(k, scaled, degree)
        if np.abs(polynomial(k) - scaled).max() <= EXACT_FIT * np.abs(scaled).max():
            odds = 1 / math.expm1(decay)
            values = polynomial(np.arange(degree + 1))
            return (1 + odds) * sum(np.diff(values, j)[0] * odds**j for j in range(degree + 1))
    return None


@np.errstate(all="ignore")
def _with_logarithms(blocks: Array) -> float | None:
    """The sum if block k is like exp(rate k) k^power times a series in 1/k, and otherwise None.

    The limit is that of the d-transformation, from blocks at geometrically spaced places: Levin
    and Sidi, "Two new classes of nonlinear transformations…", Appl. Math. Comput. 9 (1981).
    """
    if len(blocks) < FEWEST_BLOCKS_TO_FIT:
        return None
    index = np.geomspace(len(blocks) / 6, len(blocks), FIT_POINTS).round().astype(int) - 1
    k, terms, sums = (index + 1) / len(blocks), blocks[index], np.cumsum(blocks)[index]
    if not (terms * terms[-1] > 0).all():
        return None
    series = k[:, None] ** -np.arange(FIT_POINTS - 1)

    def fit(first: int) -> tuple[float, float, float]:
        """From the points after ``first``, so that two fits show how far either can be trusted."""
        shape = np.c_[k, np.log(k), series[:, : FIT_POINTS - first - 2]]
        rate, power = np.linalg.solve(shape[first:], np.log(np.abs(terms))[first:])[:2]
        remainders = (k * terms / terms[-1])[:, None] * series[:, : FIT_POINTS - first - 1]
        limit = np.linalg.solve(np.c_[np.ones(FIT_POINTS), remainders][first:], sums[first:])[0]
        return float(rate), float(power), float(limit)

    (rate, power, limit), (other_rate, other_power, other_limit) = fit(0), fit(1)
    doubt = 10 * (abs(rate - other_rate) + abs(power - other_power)) + ALLOWED_ERROR
    if doubt > 0.1:
        return None
    if rate > doubt or (rate > -doubt and power > -1 - doubt):
        return math.copysign(math.inf, terms[-1])
    return limit if abs(limit - other_limit) <= ALLOWED_ERROR * abs(limit) else None


def total(parts: list[float]) -> float:
    """The sum of an integral's parts, any of which may be infinite; 0 if they cancel."""
    if math.inf in parts and -math.inf in parts:
        raise ValueError(
            "The expectation does not exist: its positive and negative parts both diverge."
        )
    result = math.fsum(parts)
    return 0.0 if abs(result) < CANCELLED * math.fsum(map(abs, parts)) else result
