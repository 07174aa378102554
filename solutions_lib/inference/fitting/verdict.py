"""What a search has found: the best climb of each sample, and what kind of maximum it is."""

import enum
from typing import NamedTuple

import numpy as np

from ...numerics.expressions import Array
from ...numerics.newton import FAR, MAX_NOISE, Climbs
from .terrain import Terrain, picked

TIE_MARGIN = 5  # Heights within this many of their rounding errors are equal.
# A climb towards a kink or an edge stops about this far below it (newton.QUADRATIC_GAIN).
HELD_BONUS = 1e-11
# In spreads. Where a peak is as flat as θ⁴, climbs to it end up to 1e-3 apart.
DISTINCT = 5e-3


class Status(enum.IntEnum):
    """The kinds of result. A later one overrides an earlier one."""

    INTERIOR = 0
    SUPPORT_EDGE = 1
    NOT_UNIQUE = 2
    BOUNDARY = 3
    NOT_FOUND = 4
    DOES_NOT_EXIST = 5

    @property
    def text(self) -> str:
        """The value of ``Fit.status``."""
        return self.name.lower().replace("_", " ")


class Maxima(NamedTuple):
    """The results in the model's own parameters. The last axis of each field counts the samples."""

    theta: Array
    rival: Array  # With ``top``, two maxima that tie or the ends of a flat top. Else ``theta``.
    top: Array
    height: Array  # The mean log-likelihood, or its supremum.
    hessian: Array  # Of the height. It is valid for an interior maximum without a kink.
    status: Array
    is_local: Array  # Whether the likelihood is higher still where the support's edge meets data.
    is_precise: Array  # Whether floats were not enough.

    def of_samples(self, rows: Array) -> "Maxima":
        return Maxima(*(field[..., rows] for field in self))

    def put(self, rows: Array | list[int], others: "Maxima") -> None:
        """Replace some samples' results."""
        for field, other in zip(self, others, strict=True):
            field[..., rows] = other


def best_and_rival(terrain: Terrain, climbs: Climbs) -> tuple[Climbs, Array | None]:
    """Each sample's highest climb, and the furthest other point as high: NaN, or None for all."""
    if climbs.height.shape[1] == 1:
        return climbs, None
    slack = TIE_MARGIN * np.where(np.isfinite(climbs.noise), climbs.noise, 0)
    pinned = climbs.held & (terrain.low < terrain.high)[..., None]
    is_sound = climbs.settled & np.isfinite(climbs.height)
    bonus = slack + pinned.any(axis=0) * HELD_BONUS * (1 + np.abs(climbs.height))
    choice = (climbs.height + np.where(is_sound, bonus, -slack)).argmax(axis=1)
    best, rows = picked(climbs, choice), np.arange(len(choice))

    distance = np.abs(climbs.point - best.point)
    scale = terrain.scales(best.point[..., 0])[..., None]
    held = pinned[:, rows, choice, None]
    is_apart = (distance > np.where(held, 0, DISTINCT * scale)).any(axis=0)
    is_as_high = climbs.height >= best.height - slack[rows, choice, None]
    rivals = is_sound & is_apart & is_as_high & (pinned >= held).all(axis=0) & best.settled
    if not rivals.any():
        return best, None
    furthest = np.where(rivals, distance.sum(axis=0), 0).argmax(axis=1)
    return best, np.where(rivals.any(axis=1), climbs.point[:, rows, furthest], np.nan)


def judge(terrain: Terrain, best: Climbs, rival: Array | None) -> Maxima:
    """The verdict on each sample's best climb."""
    coordinates, height, top = terrain.likelihood.coordinates, best.height[:, 0], best.point[..., 0]
    status = np.full(len(height), Status.INTERIOR.value)
    if drifts := bool(best.drift.any()):
        drift = best.drift[..., 0]
        top = np.where(drift > 0, terrain.high, np.where(drift < 0, terrain.low, top))
    if coordinates.moving:
        is_on_edge = ((top == terrain.low) | (top == terrain.high))[coordinates.moving].any(axis=0)
        status[is_on_edge] = Status.SUPPORT_EDGE
    theta = other = top
    if rival is not None:
        is_tied = ~np.isnan(rival[0])
        status[is_tied], other = Status.NOT_UNIQUE, np.where(is_tied, rival, top)
        theta = np.where(is_tied & _is_flat_between(terrain, best, other), (top + other) / 2, top)
    theta, other, top = map(coordinates.parameters, (theta, other, top))
    if (is_on_boundary := theta == coordinates.parameter_ranges).any():
        status[is_on_boundary.any(axis=(0, 1))] = Status.BOUNDARY
    if drifts or not best.settled.all() or height.max() == np.inf:
        is_lost, runs_off, height = _without_a_peak(terrain, best)
        is_absent = runs_off | ~np.isfinite(theta).all(axis=0) | (height == np.inf)
        status[is_lost], status[is_absent] = Status.NOT_FOUND, Status.DOES_NOT_EXIST
        height = np.where(status == Status.NOT_FOUND, np.nan, height)
        theta, other, top = np.where(is_lost | is_absent, np.nan, [theta, other, top])
    is_local, is_precise = np.zeros((2, len(height)), dtype=bool)
    return Maxima(theta, other, top, height, best.hessian[..., 0], status, is_local, is_precise)


def _is_flat_between(terrain: Terrain, best: Climbs, other: Array) -> Array:
    """Whether the point halfway to the other maximum is as high. Integers have no such point."""
    if terrain.likelihood.landmarks.integers:
        return np.array(False)
    middle = (best.point[..., 0] + other) / 2
    between = terrain.likelihood.surface(list(middle), np.arange(other.shape[1])).height
    return np.asarray(between >= best.height[:, 0] - TIE_MARGIN * best.noise[:, 0])


def _without_a_peak(terrain: Terrain, best: Climbs) -> tuple[Array, Array, Array]:
    """Which climbs found neither a peak nor an edge, which of those ran off, and the suprema."""
    is_lost = ~best.settled[:, 0] & ~best.drift[..., 0].any(axis=0)
    runs_off = is_lost & (np.abs(best.travel[..., 0]).max(axis=0) > FAR)
    is_rising = runs_off & ~(np.abs(best.gain[:, 0]) < MAX_NOISE)
    if not terrain.likelihood.is_a_probability:
        return is_lost, runs_off, np.where(is_rising, np.inf, best.height[:, 0])
    # A probability cannot rise for ever, so unless the rise is noise, an overflow blocked the way.
    return is_lost, runs_off & (~is_rising | (best.noise[:, 0] > MAX_NOISE)), best.height[:, 0]
