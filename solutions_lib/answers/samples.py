"""Samples beyond the author's, so that a formula in the data cannot fit by accident."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.expressions import Array

_SIZES = (2, 7, 4, 9)


@dataclass(frozen=True)
class Stretch:
    """Samples that leave the author's values in one direction, which the model may not allow.

    ``feeler`` is an author's sample with a single value out there. If the evidence has no value for
    it, or drops to zero as a density does, such data are outside the model.
    """

    feeler: Array
    samples: list[Array]


def alike(samples: Sequence[Array]) -> list[Array]:
    """Samples of other sizes and totals, among the author's values: some low, and some high."""
    pooled, source = np.concatenate(samples), random.Random(0)
    low, high = pooled.min(), pooled.max()
    digits = 0 if _is_whole(pooled) else 2 - int(np.floor(np.log10(high - low or 1)))
    made = []
    for size, lean in zip(_SIZES, (1, 2.5, 0.4, 1), strict=True):
        # One value from each slice of the range, so that they are never all the same.
        shares = [((i + source.random()) / size) ** lean for i in source.sample(range(size), size)]
        made.append(np.clip(np.round(low + (high - low) * np.array(shares), digits), low, high))
    return made


def stretches(samples: Sequence[Array]) -> list[Stretch]:
    """Samples with the signs and sizes of value that the author's lack."""
    pooled = np.concatenate(samples)
    base, reach = max(samples, key=lambda sample: abs(sample.sum())), np.abs(pooled).max() or 1
    sign = -1.0 if pooled.max() <= 0 < -pooled.min() else 1.0
    unit = np.ceil(reach / 5) if _is_whole(pooled) else reach / 5

    def stretch(value: float, *rows: list[float], scale: float = 1.0) -> Stretch:
        feeler = np.append(np.delete(base, np.argmin(np.abs(base))), sign * value)
        return Stretch(feeler, [sign * np.round(scale * np.array(row), 12) for row in rows])

    # Both signs, with the largest in size on either side; and then one sign only, the other.
    found = [stretch(-unit, [-6, 1, 2], [4, -1, -2, 3, -3, 1], [-1, -4, -2, -2], scale=unit)]
    if reach <= 1:
        found.append(stretch(2, [2, 1, 5, 3]))
    if np.abs(pooled).mean() >= 1 or _is_whole(pooled):
        found.append(stretch(0.5, [0.3, 0.8, 0.15]))
    return found


def _is_whole(values: Array) -> bool:
    return bool((values == np.round(values)).all())
