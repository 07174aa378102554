"""The data of a fit, as groups of observations of one kind, and smaller stand-ins for them."""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...numerics.expressions import Array
from ...numerics.newton import Numbers

BLOCK = 16_384  # So many values, and the results made from them, stay in the processor's cache.
_ONES = np.ones(300)  # A sum of up to this many is quickest as a product, and loses no digits.


class Kind(enum.Enum):
    """What is known of an observation. The values are the names in SciPy's ``CensoredData``."""

    EXACT = "uncensored"
    LEFT = "left"
    RIGHT = "right"
    INTERVAL = "interval"


def evenly_spaced(length: int, count: int) -> Array:
    """``count`` positions in a sequence, the first and last among them."""
    return (np.arange(count) * (length - 1) + (count - 1) // 2) // max(count - 1, 1)


def thinned(values: Array, count: int) -> Array:
    """At most ``count`` evenly spaced columns."""
    return values if values.shape[1] <= count else values[:, evenly_spaced(values.shape[1], count)]


@dataclass(frozen=True, slots=True)
class Observations:
    """Observations of one kind. Each array has one sample a row, or one row that all samples share.

    Attributes:
        values: the observations or their bounds; for intervals, the lower and the upper ones.
        counts: how often each was seen, if not once.
        total: how many observations these stand for.
    """

    kind: Kind
    values: tuple[Array, ...]
    covariates: tuple[Array, ...]
    counts: Array | None
    total: float

    @property
    def columns(self) -> tuple[Array, ...]:
        return self.values + self.covariates

    @property
    def length(self) -> int:
        return int(self.values[0].shape[1])

    @property
    def says_something(self) -> bool:
        """False for censored values whose bounds take in the whole support."""
        return bool(self.values)

    def rebuilt(self, columns: Sequence[Array], counts: Array | None) -> "Observations":
        """Other columns and counts that stand for the same observations."""
        split = len(self.values)
        values, covariates = tuple(columns[:split]), tuple(columns[split:])
        return Observations(self.kind, values, covariates, counts, self.total)

    def samples(self, rows: slice | Array) -> "Observations":
        return self.rebuilt([c if len(c) == 1 else c[rows] for c in self.columns], self.counts)

    def means(
        self, function: Callable[..., Any], point: Sequence[Numbers], rows: Any, cost: int = 1
    ) -> list[Numbers]:
        """The mean over the observations of each result of ``function(*columns, *point)``.

        ``rows`` picks the samples, in a shape that broadcasts with the point. ``cost`` is the
        number of values that the function works on for each observation.
        """
        columns = [column[0] if len(column) == 1 else column[rows] for column in self.columns]
        point = [part[..., None] if isinstance(part, np.ndarray) else part for part in point]
        length, counts = self.length, self.counts
        total = length if counts is None else counts.sum()
        block = max(1, BLOCK // cost)
        if length <= block:
            return [_sum(result, counts) / total for result in function(*columns, *point)]
        sums = []
        for first in range(0, length, block):
            part = slice(first, first + block)
            results = function(*(column[..., part] for column in columns), *point)
            sums.append([_sum(r, None if counts is None else counts[part]) for r in results])
        return [sum(blocks) / total for blocks in zip(*sums, strict=True)]

    def quantiles(self, count: int) -> "Observations":
        """At most ``count`` observations of equal weight that resemble these."""
        if self.counts is None and len(self.columns) == 1:
            return self.rebuilt([thinned(np.sort(self.values[0], axis=1), count)], None)
        if self.counts is None:
            return self.rebuilt([thinned(column, count) for column in self.columns], None)
        ordered = self if self.covariates else self.sorted_by(self.values[0])
        assert ordered.counts is not None
        reached = np.cumsum(ordered.counts)
        ranks = np.linspace(0, reached[-1] - 1, int(min(count, reached[-1]))).round()
        picks = np.searchsorted(reached, ranks, side="right")
        return self.rebuilt([column[:, picks] for column in ordered.columns], None)

    def sorted_by(self, key: Array) -> "Observations":
        """One sample's observations in the order of ``key``."""
        if key is self.values[0] and self.counts is None and len(self.columns) == 1:
            return self.rebuilt([np.sort(key, axis=1)], None)  # Far quicker than argsort.
        order = np.argsort(key[0])
        counts = None if self.counts is None else self.counts[order]
        return self.rebuilt([column[:, order] for column in self.columns], counts)

    def merged(self) -> "Observations":
        """One sample's observations, with equal ones as a single one and a count."""
        table = np.concatenate(self.columns)
        distinct, groups = np.unique(table, axis=1 if len(table) > 1 else None, return_inverse=True)
        counts = np.bincount(groups.ravel(), self.counts).astype(float)
        return self.rebuilt(list(distinct.reshape(len(table), 1, -1)), counts)

    def in_blocks(self, firsts: Array) -> "Observations":
        """Each run of observations, from one of ``firsts`` to the next, replaced by its mean."""
        if self.counts is None:
            counts = np.diff(firsts, append=self.length).astype(float)
            sums = [np.add.reduceat(column, firsts, axis=1) for column in self.columns]
        else:
            counts = np.add.reduceat(self.counts, firsts)
            sums = [np.add.reduceat(c * self.counts, firsts, axis=1) for c in self.columns]
        return self.rebuilt([total / counts for total in sums], counts)

    def one_by_one(self) -> "Observations":
        """Each of one sample's observations as a sample of its own."""
        return replace(self.rebuilt([column.T for column in self.columns], None), total=1)


def mean(values: Array) -> Array:
    """The mean over the last axis."""
    return np.asarray(_sum(values, None) / values.shape[-1])


def _sum(values: Array, counts: Array | None) -> Numbers:
    if counts is not None:
        return values @ counts
    length = values.shape[-1]
    return values @ _ONES[:length] if length <= len(_ONES) else values.sum(axis=-1)
