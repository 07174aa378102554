"""What lies beyond the last computed block of an infinite sum or integral."""

import math

import numpy as np

from .expressions import Array


def with_tail(blocks: Array, *, slack: float) -> float:
    """The sum of ``blocks`` and of those that would follow; infinite if they do not shrink.

    Each block reaches a fixed multiple further out than the one before, so a tail that follows a
    power law is a geometric series. ``slack`` is how far the ratios may be from exact.
    """
    finite = np.isfinite(blocks)
    usable = blocks if finite.all() else blocks[: np.argmin(finite)]
    if finite[len(usable) :].any() or len(usable) < 4:
        if np.isinf(blocks).any() and not np.isnan(blocks[: len(usable) + 1]).any():
            return float(blocks[len(usable)])
        raise ValueError("The integrand is undefined on part of the support.")
    size = np.abs(usable).sum()
    if abs(usable[-1]) <= 1e-15 * size:
        return float(usable.sum())
    earlier = max(1, len(usable) - 1 - len(usable) // 8)
    with np.errstate(all="ignore"):
        ratio, before = usable[-1] / usable[-2], usable[earlier] / usable[earlier - 1]
        remainder = usable[-1] * ratio / (1 - ratio)
    if ratio >= 1 - slack and ratio >= 0.9 * before:
        return math.copysign(math.inf, usable[-1])
    steady = abs(ratio - before) <= 1e-2 * (1 - ratio)
    if 0 < ratio < 1 and (steady or abs(remainder) < 1e-9 * size):
        return float(usable.sum() + remainder)
    raise ValueError(
        "The tail falls too slowly to be summed: the expectation may diverge. Integrals reach "
        "from 1e-100 to 1e100, and sums take four million terms."
    )


def total(parts: list[float]) -> float:
    if math.inf in parts and -math.inf in parts:
        raise ValueError(
            "The expectation does not exist: its positive and negative parts both diverge."
        )
    return math.fsum(parts)
