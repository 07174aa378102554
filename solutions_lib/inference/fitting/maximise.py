"""Maximum likelihood: one batched path for every likelihood."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...numerics.expressions import Array
from .kinks import ALL_CORNERS
from .likelihood import Likelihood
from .search import Search
from .second_looks import with_doubts_settled, with_peaks_inside
from .verdict import Maxima, best_and_rival, judge

# Values in a batch of samples. More would leave the processor's cache; fewer, waste NumPy's calls.
BATCH_OF_DATA, BATCH_OF_STATISTICS, BATCH_WITH_KINKS = 30_000, 300_000, 4000


@np.errstate(all="ignore")
def maximise(
    likelihood: Likelihood, held: Mapping[int, float] | None = None, hints: Array | None = None
) -> Maxima:
    """The maximum for each sample, with the parameters in ``held`` at the given values.

    ``hints`` are points to start from as well, shaped (parameters, samples, points).
    """
    held = held or {}
    low, high = likelihood.coordinates.box(likelihood.groups)
    is_excluded: Any = (low > high).any(axis=0)
    if is_excluded.any() and not held:
        raise ValueError(
            f"The data {_extent(likelihood, is_excluded)}, which is outside the support "
            f"{likelihood.compiled.density.support} for every allowed value of the parameters."
        )
    for index, value in held.items():
        is_excluded |= (value < low[index]) | (value > high[index])
        low[index] = high[index] = value
    if likelihood.samples == 1:
        maxima = _maximise_batch(likelihood, low, high, bool(held), hints)
    else:
        batches: list[Any] = list(_batches(likelihood, low, high))
        parts = [
            _maximise_batch(
                likelihood.of_samples(rows),
                low[:, rows],
                high[:, rows],
                bool(held),
                None if hints is None else hints[:, rows],
            )
            for rows in batches
        ]
        maxima = Maxima(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))
        if not isinstance(batches[0], slice):
            maxima = maxima.of_samples(np.concatenate(batches).argsort())
    maxima.height[is_excluded] = -np.inf
    return maxima


def maximise_under_null(likelihood: Likelihood, held: Mapping[int, float], hints: Array) -> Maxima:
    """The maximum with some parameters held, for a likelihood that is regular at its peak."""
    maxima = maximise(likelihood.keeping(range(len(hints))), held, hints)
    if not likelihood.coordinates.are_parameters:
        # Every start may have left some datum outside the support, which in a box none can.
        for row in (~np.isfinite(maxima.height)).nonzero()[0].tolist():
            maxima.put([row], maximise(likelihood.of_samples(np.array([row])).keeping(held), held))
    return maxima


def _batches(likelihood: Likelihood, low: Array, high: Array) -> Iterator[slice | Array]:
    """The samples, in batches whose boxes have the same sides missing, and the same closed up."""
    size = BATCH_OF_DATA if likelihood.needs_data else BATCH_OF_STATISTICS
    if likelihood.landmarks.kinked:
        size = BATCH_WITH_KINKS if likelihood.length <= ALL_CORNERS else 1
    step = max(1, size // likelihood.length)
    shapes = np.vstack([np.isinf(low), np.isinf(high), low < high])
    if (shapes == shapes[:, :1]).all():
        yield from (slice(first, first + step) for first in range(0, likelihood.samples, step))
        return
    kinds = np.unique(shapes, axis=1, return_inverse=True)[1].ravel()
    for kind in range(kinds.max() + 1):
        rows = np.flatnonzero(kinds == kind)
        yield from (rows[first : first + step] for first in range(0, len(rows), step))


def _maximise_batch(
    likelihood: Likelihood, low: Array, high: Array, is_restricted: bool, hints: Array | None
) -> Maxima:
    search = Search(likelihood, low, high)
    climbs = search.run(hints)
    terrain = search.terrain
    best, rival = best_and_rival(terrain, climbs)
    if not is_restricted and (is_impossible := best.height[:, 0] == -np.inf).any():
        suspect = "a value or a covariate" if likelihood.groups[0].covariates else "a value"
        raise ValueError(
            f"The data {_extent(likelihood, is_impossible)}, and have likelihood zero wherever it "
            f"was tried. Look for {suspect} at which the density vanishes, such as an exact 0."
        )
    maxima = judge(terrain, best, rival)
    maxima.height[best.height[:, 0] == -np.inf] = -np.inf
    if likelihood.compiled.support_moves:
        with_peaks_inside(terrain, climbs, maxima)
    with_doubts_settled(terrain, best, maxima)
    return maxima


def _extent(likelihood: Likelihood, is_at_fault: Array) -> str:
    row = is_at_fault.argmax()
    values = np.concatenate([bound[row] for group in likelihood.groups for bound in group.values])
    return f"run from {values.min():g} to {values.max():g}"
