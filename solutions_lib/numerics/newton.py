"""Newton's method within a box, run on many starts at once. The last axis counts the starts.

A bounded parameter moves on a log or logit scale. It then never leaves its range, and a maximum
on the edge shows as steps that stay the same length while the gain dies away.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .expressions import Array

MAX_ITERATIONS = 200


@dataclass
class Climbs:
    """Where each start ended. ``drift`` is ±1 for a parameter that was heading for an edge."""

    theta: Array
    free: Array
    value: Array
    noise: Array
    hessian: Array
    settled: Array
    drift: Array
    travel: Array

    def arrays(self) -> list[Array]:
        return list(vars(self).values())


def move(theta: Array, step: Array, low: Any, high: Any) -> Array:
    """``theta`` after a step on the scale on which its range is the whole line."""
    return _moved(theta, step, 1 / (theta - low), 1 / (high - theta))


def _moved(theta: Array, step: Array, from_low: Array, from_high: Array) -> Array:
    change = np.expm1(step) / (from_low + from_high * np.exp(step))
    return theta + np.where(np.isfinite(change), change, step)


def solve_definite(matrix: Array, right: Array) -> tuple[Array, Array]:
    """The solutions, and whether each matrix is positive definite.

    Gauss–Jordan elimination across all the systems, which for small ones beats LAPACK's loop.
    """
    a, b = list(matrix), list(right)
    definite: Any = True
    for i in range(len(b)):
        definite = definite & (a[i][i] > 1e-13 * abs(matrix[i, i]))
        a[i], b[i] = a[i] / a[i][i], b[i] / a[i][i]
        for j in range(len(b)):
            if j != i:
                a[j], b[j] = a[j] - a[j][i] * a[i], b[j] - a[j][i] * b[i]
    return np.array(b), definite


def _uphill(curvature: Array, gradient: Array, reach: Array) -> Array:
    """Newton's step with every curvature made positive, for where the surface is not concave."""
    diagonal = np.abs(np.einsum("iim->im", curvature))
    scale = np.sqrt(np.maximum(diagonal, np.abs(gradient) / reach))
    scale = np.where(scale > 0, scale, 1 / reach)
    slope = gradient / scale
    if len(gradient) == 1:
        return slope / scale
    scaled = curvature / scale / scale[:, None]
    values, vectors = np.linalg.eigh(np.where(np.isfinite(scaled), scaled, 0).T)
    along = np.einsum("mij,im->mj", vectors, slope)
    longest = np.abs(vectors / (scale * reach).T[:, :, None]).max(axis=1)
    floor = np.maximum(np.abs(along) * longest, 1e-9)
    return np.einsum("mij,mj->im", vectors, along / np.maximum(np.abs(values), floor)) / scale


class _Climbers:
    """The starts that are still going. Every attribute has them on its last axis."""

    def __init__(self, theta: Array, state: Array, free: Array, box: Array, unit: Array):
        self.theta, self.state, self.free, self.box, self.unit = theta, state, free, box, unit
        self.index = np.arange(theta.shape[1])
        self.radius = np.full(theta.shape[1], 2.0)
        self.gain = np.full(theta.shape[1], np.inf)
        self.step, self.travel = np.full(theta.shape, np.inf), np.zeros(theta.shape)

    def keep(self, going: Array) -> None:
        columns = np.flatnonzero(going)
        self.__dict__ = {name: a.take(columns, axis=-1) for name, a in vars(self).items()}

    def _direction(self, from_low: Array, from_high: Array) -> tuple[Array, Array]:
        """The next step, and twice the gain that it promises."""
        k, nearness = len(self.theta), from_low + from_high
        stretch = 1 / (nearness + (nearness == 0))
        gradient = self.state[2 : 2 + k] * stretch
        curvature = self.state[2 + k :].reshape(k, k, -1) * (-stretch * stretch[:, None])
        bend = gradient * (from_low - from_high) * stretch
        for i in range(k):
            curvature[i, i] -= bend[i]
        if not (all_free := _all(self.free)):
            gradient = np.where(self.free, gradient, 0)
            curvature = np.where(self.free & self.free[:, None], curvature, np.eye(k)[..., None])
        step, definite = solve_definite(curvature, gradient)
        gain = np.add.reduce(step * gradient)
        if not _all(definite):
            other = ~definite
            surface = curvature[..., other], gradient[:, other]
            step[:, other] = _uphill(*surface, (self.unit * self.radius)[:, other])
            # A step kept short by the radius must not pass for a level surface.
            gain[other] = (np.add.reduce(step * gradient) / np.minimum(self.radius, 1))[other]
        return step if all_free else step * self.free, gain

    def advance(self, evaluate: Callable[[Array, Array], Array]) -> tuple[Array, Array | None]:
        """Try one step from each start. Returns which are done, and any drifts among them."""
        k, (low, high) = len(self.theta), self.box
        nearness = 1 / (self.theta - low), 1 / (high - self.theta)
        step, gain = self._direction(*nearness)
        length = np.maximum.reduce(abs(step / self.unit))
        taken = step * np.fmin(1, self.radius / length)
        trial = _moved(self.theta, taken, *nearness)
        found = evaluate(trial, self.index)
        usable = np.isfinite(found[2 : 2 + k] + found[2 + k :: k + 1]) >= self.free
        better = (found[0] >= self.state[0] - self.state[1]) & np.logical_and.reduce(usable)
        done, drift = np.logical_and.reduce(trial == self.theta), None
        if np.count_nonzero(gain < 1e-6):
            done |= gain < np.where(gain < 1e-3 * self.gain, 1e-11, 1e-14) * (length < 1e-3) + 1e-17
            if np.count_nonzero(slow := (gain > 0.1 * self.gain) & (gain < 0.9 * self.gain)):
                steady = slow & (abs(step / self.step - 1) < 0.1) & (abs(step) > 1e-3 * self.unit)
                # Far out, rounding swamps the gain, so a drift to infinity must be seen sooner.
                limit = np.where(np.isinf(np.where(step > 0, high, low)), 1e-6, 1e-11)
                drift = np.sign(step) * (steady & (steady & (gain < limit)).any(axis=0))
                done |= drift.any(axis=0)
        radius = np.fmin(np.fmax(2 * length, self.radius), 2 * self.radius)
        if not _all(better):
            trial, found = np.where(better, trial, self.theta), np.where(better, found, self.state)
            taken, step = np.where(better, taken, 0), np.where(better, step, np.inf)
            radius = np.where(better, radius, np.fmin(self.radius, length) / 4)
            done |= (radius < 1e-13) | ~np.isfinite(gain)
        self.theta, self.state, self.step, self.gain, self.radius = trial, found, step, gain, radius
        self.travel += taken / self.unit
        return done, drift


def _all(flags: Array) -> bool:
    return bool(np.count_nonzero(flags) == flags.size)  # On a few flags, far quicker than .all().


def climb(
    evaluate: Callable[[Array, Array], Array], start: Array, free: Array, box: Array, unit: Array
) -> Climbs:
    """Maximise from each start. ``unit`` is a natural length of step for each parameter."""
    k, count = start.shape
    state = evaluate(start, np.arange(count))
    state[0] = np.fmax(state[0], -np.inf)
    theta, (drifts, travel) = start.copy(), np.zeros((2, k, count))
    settled: Any = ~free.any(axis=0)
    climbers = _Climbers(start, state.copy(), free, box, unit)
    if not _all(going := np.isfinite(state[0]) & ~settled):
        climbers.keep(going)
    for remaining in reversed(range(MAX_ITERATIONS if len(climbers.index) else 0)):
        done, drift = climbers.advance(evaluate)
        done |= remaining == 0
        if not np.count_nonzero(done):
            continue
        columns = np.flatnonzero(done)
        at, gain, last = climbers.index[columns], climbers.gain[columns], climbers.state[:, columns]
        theta[:, at], travel[:, at] = climbers.theta[:, columns], climbers.travel[:, columns]
        settled[at] = (gain < 1e-8 + 100 * last[1]) & (last[1] < 1e-4)
        if drift is not None:
            drifts[:, at] = drift[:, columns]
            drifting = drifts[:, at].any(axis=0)
            settled[at] &= ~drifting
            # Near an edge the gains form a geometric series with ratio 1/e.
            last[0] += np.where(drifting, gain / np.e, 0)
        state[:, at] = last
        if len(columns) == len(done):
            break
        climbers.keep(~done)
    return Climbs(theta, free, state[0], state[1], state[2 + k :], settled, drifts, travel)
