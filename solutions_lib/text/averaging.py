"""The mean of a statistic of a sample, by the most exact route that serves.

A statistic of one observation, one rank or one sum is integrated against that quantity's law.
Other statistics of small discrete samples are enumerated. The rest are averaged over scrambled
Sobol points (Owen 1997), which are fixed, so that no verdict depends on ``SOLUTIONS_SEED``.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import numpy as np
from scipy import special

from ..inference.law import Law
from ..numerics.expressions import Array
from .one_quantity import Distribution, of_a_rank, of_a_sum, of_an_observation
from .samples import TOTAL, Drawn, Quantity, Sample, Single

Statistic: TypeAlias = Callable[[Sample], Any]
QUADRATURE_ERROR = 1e-8  # Relative to the mean absolute value.
NEGLIGIBLE = 1e-14  # The probability below which a discrete value is not enumerated.
MOST_OUTCOMES = 300_000
MOST_OBSERVATIONS = 200
SOBOL_POINTS = 2**13
# A law's quantiles are tabled at these normal scores, and Sobol points are read off between them.
_SCORES = np.linspace(-6, 6, 2049)


@dataclass(frozen=True)
class Mean:
    """``spread`` is the statistic's standard deviation if the mean was sampled, and else None."""

    value: float
    error: float
    spread: float | None = None


@functools.lru_cache(maxsize=1024)
def _table(law: Law, size: int = 1) -> tuple[Array, Array]:
    values, weights = law.total(size)
    return values.astype(float), weights


def _weighted(values: Any, weights: Array) -> Mean:
    terms = np.where(weights > 0, values * weights, 0)
    # The least likely outcomes that were kept show how much those that were dropped could matter.
    dropped = np.abs(terms[weights < 100 * max(weights.min(), NEGLIGIBLE / 100)]).sum()
    return Mean(terms.sum(), 1e-11 * np.abs(terms).sum() + 10 * dropped * (weights.min() < 1e-12))


def _of_one(law: Law, size: int, quantity: Quantity, statistic: Statistic) -> Mean | None:
    if quantity.kind == "sum":
        total = None if law.density.discrete else of_a_sum(law, size, cast(Any, quantity.which))
        return Mean(*total.mean(lambda x: statistic(Single(size, x, True)))) if total else None
    law, rank = quantity.law or law, int(str(quantity.which)) if quantity.kind == "rank" else 0
    count = size if quantity == TOTAL else 1
    if not law.density.discrete:
        distribution: Distribution | None = (
            of_a_rank(law, size, rank) if rank else of_an_observation(law)
        )
        distribution = of_a_sum(law, size, np.positive) if count > 1 else distribution
        if not distribution:
            return None
        return Mean(*distribution.mean(lambda x: statistic(Single(size, x))))
    values, weights = _table(law, count)
    if rank:
        below = special.betainc(rank, size - rank + 1, np.minimum(np.cumsum(weights), 1))
        weights = np.diff(below, prepend=0)
    mean = _weighted(statistic(Single(size, values)), weights)
    if quantity.kind in ("observation", "variable") and not mean.error < 1e-8 * abs(mean.value):
        value = law.expect(
            lambda x: statistic(Single(size, x)) + np.zeros(x.shape)
        )  # It may diverge.
        return Mean(value, min(mean.error, QUADRATURE_ERROR * max(abs(value), 1)))
    return mean


def _sources(size: int, read: Sequence[Quantity]) -> list[Quantity]:
    """The independent quantities from which those that are read follow."""
    if any(quantity.kind in ("rank", "total", "sum") for quantity in read):
        read = [*(Quantity("observation", i + 1) for i in range(size)), *read]
    return [q for q in dict.fromkeys(read) if q.kind in ("observation", "variable")]


def outcomes(law: Law, size: int, read: Sequence[Quantity]) -> tuple[Sample, Array] | None:
    """Every outcome of a discrete sample with its probability, unless there are too many."""
    if list(read) == [TOTAL] and law.density.discrete:
        values, weights = _table(law, size)
        return Single(size, values), weights
    columns, weights = dict[Quantity, Array](), np.ones(1)
    for source in _sources(size, read):
        if not (own := source.law or law).density.discrete:
            return None
        values, chances = _table(own)
        values, chances = values[chances > NEGLIGIBLE], chances[chances > NEGLIGIBLE]
        if len(weights) * len(values) > 4 * MOST_OUTCOMES:
            return None
        joint = np.outer(weights, chances)
        old, new = np.nonzero(joint > NEGLIGIBLE / 100)
        if len(old) > MOST_OUTCOMES:
            return None
        columns = {q: column[old] for q, column in columns.items()} | {source: values[new]}
        weights = joint[old, new]
    return Drawn(size, columns.__getitem__), weights


@functools.lru_cache(maxsize=32)
def _sobol_places(dimensions: int, replicate: int) -> tuple[Array, Array]:
    """Each point's cell among the tabled scores, and its place within the cell."""
    from scipy.stats import qmc  # It takes most of a second to load, and few claims need it.

    points = qmc.Sobol(dimensions, rng=replicate).random(SOBOL_POINTS).T
    places = (special.ndtri(points) - _SCORES[0]) / (_SCORES[1] - _SCORES[0])
    places = np.ascontiguousarray(places.clip(0, len(_SCORES) - 1.001))
    return places.astype(np.int32), (places % 1).astype(np.float32)


@functools.lru_cache(maxsize=256)
def _quantiles(law: Law) -> Array:
    return np.asarray(law.ppf(special.ndtr(_SCORES)), dtype=float)


def _from_scores(law: Law, cell: Array, within: Array) -> Array:
    if law.density.discrete:
        values, weights = _table(law)
        steps = special.ndtri(np.minimum(np.cumsum(weights), 1))
        scores = _SCORES[cell] + within * (_SCORES[1] - _SCORES[0])
        return values[np.searchsorted(steps, scores).clip(max=len(values) - 1)]
    table = _quantiles(law)
    return table[cell] + within * np.diff(table)[cell]


def _sampled(
    law: Law, size: int, read: Sequence[Quantity], statistic: Statistic, replicate: int
) -> Mean:
    sources = {source: row for row, source in enumerate(_sources(size, read))}
    if len(sources) > MOST_OBSERVATIONS:
        raise ValueError(f"samples of more than {MOST_OBSERVATIONS} are past the limit")
    cells, within = _sobol_places(max(32, 2 ** math.ceil(math.log2(len(sources)))), replicate)

    def column(source: Quantity) -> Array:
        return _from_scores(source.law or law, cells[sources[source]], within[sources[source]])

    values = statistic(Drawn(size, column)) + np.zeros(SOBOL_POINTS)
    mean = values.mean()
    # With a heavy tail, what the points miss is about as large as the largest term that they hit.
    # If all the terms are equal, the points may have missed a rare event altogether.
    largest = np.abs(values - mean).max() or max(abs(mean), 1)
    return Mean(mean, largest / SOBOL_POINTS, values.std())


def average(
    law: Law, size: int, read: Sequence[Quantity], statistic: Statistic, replicate: int
) -> Mean:
    """The mean of ``statistic``, which reads the quantities ``read`` of a sample from ``law``."""
    if len(read) == 1 and (mean := _of_one(law, size, read[0], statistic)):
        return mean
    if listed := outcomes(law, size, read):
        return _weighted(statistic(listed[0]), listed[1])
    return _sampled(law, size, read, statistic, replicate)
