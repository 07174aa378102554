"""Where the search's best climb is not the last word: a moving support, rounding, and ridges."""

from collections.abc import Sequence

import numpy as np

from ...numerics.expressions import Array
from ...numerics.newton import (
    FAR,
    MAX_NOISE,
    NEAR_GAIN,
    PLATEAU_NOISE,
    Axis,
    Climbs,
    Matrix,
    Vector,
    dot,
    factorise,
    on_scales,
    substitute,
)
from .kinks import from_kinks
from .likelihood import PRECISE_ROUNDING, Likelihood, PreciseLikelihood
from .search import Search
from .terrain import Terrain, highest, picked
from .verdict import DISTINCT, Maxima, Status, best_and_rival, judge

# The distinct observations that extended precision gets through in seconds.
PRECISE_DATA, PRECISE_STATISTICS = 300, 300_000
# With this for the rounding, a matrix passes as definite only if it leaves its inverse five digits.
WELL_CONDITIONED = 4e-12


def with_peaks_inside(terrain: Terrain, climbs: Climbs, maxima: Maxima) -> None:
    """Where the support moves, put in the highest peak that keeps its edges off the data.

    Many such likelihoods are unbounded at the edge, as the three-parameter Weibull's always is. The
    theory is then about that peak, and so is the result.
    """
    likelihood, edges = terrain.likelihood, terrain.likelihood.coordinates.moving
    is_inside = ~climbs.held[[i for i in edges if i in terrain.free]].any(axis=0)
    is_inside &= np.isfinite(climbs.height)
    is_wanted = (maxima.status >= Status.NOT_FOUND) & is_inside.any(axis=1)
    if not likelihood.coordinates.are_parameters:  # The Hessian is wanted in the parameters.
        is_wanted |= maxima.status == Status.INTERIOR
        maxima.hessian[:] = np.nan
    is_peak = is_inside & climbs.settled
    is_eligible = np.where(is_peak.any(axis=1, keepdims=True), is_peak, is_inside)
    best = picked(climbs, np.where(is_eligible, climbs.height, -np.inf).argmax(axis=1))
    if not is_wanted.any():
        return
    wanted = is_wanted.nonzero()[0]
    # Corners are searched one sample at a time.
    for rows in wanted[:, None] if likelihood.compiled.density.has_kink else [wanted]:
        own, inside = terrain.of_samples(rows), Climbs(*(field[..., rows, :] for field in best))
        if not likelihood.coordinates.are_parameters:
            own, inside = _in_parameters(own, inside.point)
        found = judge(own, inside, None)
        is_lower = (climbs.height[rows] > inside.height + MAX_NOISE).any(axis=1)
        found.is_local[:] = is_lower & (maxima.height[rows] == np.inf)
        is_maximum = np.isin(found.status, [Status.INTERIOR, Status.BOUNDARY])
        stands = is_maximum & (found.is_local | ~is_lower)
        maxima.put(rows[stands], found.of_samples(stands))


def _in_parameters(terrain: Terrain, point: Array) -> tuple[Terrain, Climbs]:
    """Climb on in the model's own parameters, whose ranges may end where the box has no side."""
    likelihood = terrain.likelihood.keeping(range(len(point)))
    start = terrain.likelihood.coordinates.parameters(point)
    low, high = likelihood.coordinates.box(likelihood.groups)
    for index in set(range(len(low))) - set(terrain.free):
        low[index] = high[index] = start[index, :, 0]
    search = Search(likelihood, low, high)
    own = search.terrain
    climbs = from_kinks(own, start, search.kinked[0]) if search.kinked else own.climb(start)
    return own, highest(climbs)


def with_doubts_settled(terrain: Terrain, best: Climbs, maxima: Maxima) -> None:
    """Look again where rounding may hide the peak, or where the peak may be a ridge."""
    is_doubtful = best.noise[:, 0] > PLATEAU_NOISE
    if is_doubtful.any():
        is_doubtful &= (best.noise[:, 0] > MAX_NOISE) | (maxima.status == Status.NOT_FOUND)
    if terrain.likelihood.groups[0].covariates and len(terrain.free) > 1:
        curvature = [[-best.hessian[i, j, :, 0] for j in terrain.free] for i in terrain.free]
        is_doubtful |= ~best.drift[..., 0].any(axis=0) & ~factorise(curvature, WELL_CONDITIONED)[2]
    for row in is_doubtful.nonzero()[0].tolist():
        if not np.isfinite([best.height[row, 0], *best.hessian[..., row, 0].flat]).all():
            continue
        own, start = terrain.of_samples([row]), best.point[:, [row]]
        try:
            found = _in_extended_precision(own, start)
        except ZeroDivisionError:  # mpmath's answer to a matrix that is exactly singular.
            found = None
        if found is None and maxima.status[row] == Status.INTERIOR:
            found = _along_ridge(own, start, best.hessian[..., row, 0])
        if found is not None:
            maxima.put([row], found)


def _in_extended_precision(terrain: Terrain, start: Array) -> Maxima | None:
    if (precise := precise_likelihood(terrain.likelihood)) is None:
        return None
    with precise.working_precision():
        best = terrain.with_likelihood(precise).climb(start)
        slope, curvature, _ = precise_derivatives(precise, best.point[:, 0, 0], terrain.free)
        # With half the digits to spare, a ridge cannot pass for a peak.
        lower, pivots, is_definite = factorise(curvature, PRECISE_ROUNDING**0.5)
        is_level = is_definite and dot(slope, substitute(lower, pivots, slope)) < NEAR_GAIN
    if not (best.settled.all() and is_level):
        best.settled[:] = False
        return judge(terrain, best, None) if np.abs(best.travel).max() > FAR else None
    found = judge(terrain, best, None)
    found.is_precise[:] = True
    return found


def precise_derivatives(
    precise: PreciseLikelihood, theta: Array, free: Sequence[int]
) -> tuple[Vector, Matrix, Vector]:
    """The slope and the curvature on the parameters' log scales, and the stretch of each scale.

    A point made of floats lies beside a narrow ridge, where any bend of the ridge would count as
    curvature. The usual ridges are straight on these scales.
    """
    axes, point = [Axis(*ends) for ends in precise.coordinates.ranges[..., 0].T], list(theta)
    slope, curvature = on_scales(axes, free, point, precise.surface(point, 0))
    return slope, curvature, [axes[i].stretch(point[i])[0] for i in free]


def precise_likelihood(likelihood: Likelihood) -> PreciseLikelihood | None:
    """One sample's likelihood in extended precision, if that is possible and affordable."""
    density = likelihood.compiled.density
    if likelihood.is_censored or density.support_moves or density.has_kink:
        return None
    merged = likelihood.groups[0].merged()
    limit = PRECISE_DATA if likelihood.needs_data else PRECISE_STATISTICS
    if merged.length > limit or likelihood.landmarks.integers:
        return None
    return PreciseLikelihood(likelihood.compiled, [merged])


def _along_ridge(terrain: Terrain, top: Array, hessian: Array) -> Maxima:
    """Climb again from a little way along the flattest direction. On a ridge, that is a rival."""
    free = list(terrain.free)
    scales = terrain.scales(top[..., 0])[free, 0]
    scaled = np.nan_to_num(hessian[np.ix_(free, free)] * np.outer(scales, scales))
    flattest = np.linalg.eigh(scaled)[1][:, -1]
    starts = top.repeat(2, axis=2)
    starts[free, 0, 1] += 4 * DISTINCT * scales * flattest / np.abs(flattest).max()
    return judge(terrain, *best_and_rival(terrain, terrain.climb(starts)))
