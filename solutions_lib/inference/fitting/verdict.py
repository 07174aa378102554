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

    def put(self, row: int, single: "Maxima") -> None:
        """Replace one sample's results."""
        for field, other in zip(self, single, strict=True):
            field[..., row] = other[..., 0]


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
    likelihood, coordinates = terrain.likelihood, terrain.likelihood.coordinates
    last, height, settled = best.point[..., 0], best.height[:, 0], best.settled[:, 0]
    status, top = np.zeros(len(height), dtype=int), last
    if not (all_settled := bool(settled.all())):
        drift = best.drift[..., 0]
        top = np.where(drift > 0, terrain.high, np.where(drift < 0, terrain.low, last))
    elif best.drift.any():  # An integer parameter settles at a neighbour of where it drifted.
        top, all_settled = np.where(best.drift[..., 0] > 0, terrain.high, last), False
    if coordinates.moving:
        is_on_edge = ((top == terrain.low) | (top == terrain.high))[coordinates.moving].any(axis=0)
        status[is_on_edge] = Status.SUPPORT_EDGE
    theta = other = top
    if rival is not None:
        is_tied = ~np.isnan(rival[0])
        status[is_tied], other = Status.NOT_UNIQUE, np.where(is_tied, rival, top)
        if not likelihood.landmarks.integers:
            middle = (top + other) / 2
            between = likelihood.surface(list(middle), np.arange(len(height))).height
            is_flat = between >= height - TIE_MARGIN * best.noise[:, 0]
            theta = np.where(is_tied & is_flat, middle, top)
    if not coordinates.are_parameters:
        theta, other, top = map(coordinates.parameters, (theta, other, top))
    if (is_on_boundary := theta == coordinates.parameter_ranges).any():
        status[is_on_boundary.any(axis=(0, 1))] = Status.BOUNDARY
    if not (all_settled and height.max() < np.inf):
        is_lost = ~settled & ~best.drift[..., 0].any(axis=0)
        runs_off = is_lost & (np.abs(best.travel[..., 0]).max(axis=0) > FAR)
        is_rising = runs_off & ~(np.abs(best.gain[:, 0]) < MAX_NOISE)
        if likelihood.is_a_probability:  # It cannot rise for ever, so something blocked the way.
            runs_off &= ~is_rising | (best.noise[:, 0] > MAX_NOISE)
        else:
            height = np.where(is_rising, np.inf, height)
        status[is_lost] = Status.NOT_FOUND
        is_absent = ~np.isfinite(theta).all(axis=0) | (height == np.inf) | runs_off
        status[is_absent] = Status.DOES_NOT_EXIST
        height = np.where(status == Status.NOT_FOUND, np.nan, height)
        theta, other, top = np.where(status >= Status.NOT_FOUND, np.nan, [theta, other, top])
    is_local, is_precise = np.zeros((2, len(height)), dtype=bool)
    return Maxima(theta, other, top, height, best.hessian[..., 0], status, is_local, is_precise)
