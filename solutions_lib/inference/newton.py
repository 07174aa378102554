"""Newton's method within a box, run on many starts at once. The last axis counts the starts.

A bounded parameter moves on a log or logit scale. It then never leaves its range, and a maximum
on the edge shows as steps that stay the same length while the gain dies away.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields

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
        return [getattr(self, field.name) for field in fields(self)]


def move(theta: Array, step: Array, low: Array, high: Array) -> Array:
    """``theta`` after a step on the scale on which its range is the whole line."""
    from_low, from_high, growth = 1 / (theta - low), 1 / (high - theta), np.exp(step)
    change = np.expm1(step) / (from_low + from_high * growth)
    return theta + np.where((from_low + from_high == 0) | (step == 0), step, change)


def _solve_definite(matrix: Array, vector: Array) -> tuple[Array, Array]:
    """Gaussian elimination across all starts, which for small systems beats LAPACK's loop."""
    a, b = matrix.copy(), vector.copy()
    definite = np.ones(b.shape[1], dtype=bool)
    for i in range(len(b)):
        definite &= a[i, i] > 1e-14 * np.abs(matrix[i, i])
        for j in range(i + 1, len(b)):
            ratio = a[j, i] / a[i, i]
            a[j, i:] -= ratio * a[i, i:]
            b[j] -= ratio * b[i]
    for i in reversed(range(len(b))):
        b[i] = (b[i] - (a[i, i + 1 :] * b[i + 1 :]).sum(axis=0)) / a[i, i]
    return b, definite


def _uphill(curvature: Array, gradient: Array, reach: Array) -> Array:
    """Newton's step with every curvature made positive, for where the surface is not concave."""
    diagonal = np.abs(np.einsum("iim->im", curvature))
    scale = np.sqrt(np.maximum(diagonal, np.abs(gradient) / reach))
    scale = np.where(scale > 0, scale, 1 / reach)
    scaled = np.nan_to_num(curvature / scale / scale[:, None], posinf=0, neginf=0)
    slope = gradient / scale
    if len(gradient) == 1:
        return slope / scale
    values, vectors = np.linalg.eigh(scaled.T)
    along = np.einsum("mij,im->mj", vectors, slope)
    longest = np.abs(vectors / (scale * reach).T[:, :, None]).max(axis=1)
    floor = np.maximum(np.abs(along) * longest, 1e-9)
    return np.einsum("mij,mj->im", vectors, along / np.maximum(np.abs(values), floor)) / scale


def _direction(
    state: Array, theta: Array, free: Array, low: Array, high: Array, unit: Array, radius: Array
) -> tuple[Array, Array]:
    """The next step, and twice the gain that it promises."""
    k = len(theta)
    from_low, from_high = 1 / (theta - low), 1 / (high - theta)
    nearness = from_low + from_high
    stretch = np.where(nearness > 0, 1 / nearness, 1)
    gradient = state[2 : 2 + k] * stretch
    curvature = -state[2 + k :].reshape(k, k, -1) * stretch * stretch[:, None]
    curvature[range(k), range(k)] -= gradient * (from_low - from_high) * stretch
    if not free.all():
        gradient = np.where(free, gradient, 0)
        curvature = np.where(free & free[:, None], curvature, np.eye(k)[:, :, None])
    step, definite = _solve_definite(curvature, gradient)
    gain = (step * gradient).sum(axis=0)
    if not definite.all():
        other = ~definite
        surface = curvature[..., other], gradient[:, other]
        step[:, other] = _uphill(*surface, (unit * radius)[:, other])
        # A step kept short by the radius must not pass for a level surface.
        gain[other] = ((step * gradient).sum(axis=0) / np.minimum(radius, 1))[other]
    return step * free, gain


def climb(
    evaluate: Callable[[Array, Array], Array],
    start: Array,
    free: Array,
    low: Array,
    high: Array,
    unit: Array,
) -> Climbs:
    """Maximise from each start. ``unit`` is a natural length of step for each parameter."""
    k, count = start.shape
    theta, index = start.copy(), np.arange(count)
    state = evaluate(theta, index)
    state[0] = np.fmax(state[0], -np.inf)
    ends = Climbs(
        theta.copy(), free, state[0].copy(), state[1].copy(), state[2 + k :].copy(),
        ~free.any(axis=0), np.zeros((k, count)), np.zeros((k, count)),
    )  # fmt: skip
    radius, last_gain = np.full(count, 2.0), np.full(count, np.inf)
    last_step, travel = np.full((k, count), np.inf), np.zeros((k, count))
    going = np.isfinite(state[0]) & free.any(axis=0)
    for _ in range(MAX_ITERATIONS):
        if not going.any():
            break
        if not going.all():
            arrays = index, theta, state, free, low, high, unit, radius
            index, theta, state, free, low, high, unit, radius = (a[..., going] for a in arrays)
            last_step, last_gain, travel = (a[..., going] for a in (last_step, last_gain, travel))
        step, gain = _direction(state, theta, free, low, high, unit, radius)
        length = np.abs(step / unit).max(axis=0)
        taken = step * np.minimum(1, radius / length)
        taken[:, length == 0] = 0
        trial = move(theta, taken, low, high)
        found = evaluate(trial, index)
        usable = np.isfinite(found[2 : 2 + k] * 0 + found[2 + k :: k + 1]) | ~free
        better = (found[0] >= state[0] - state[1]) & usable.all(axis=0)
        stuck = (trial == theta).all(axis=0) | (radius < 1e-13) | ~np.isfinite(gain)

        steady = (np.abs(step / last_step - 1) < 0.1) & (np.abs(step) > 1e-3 * unit)
        steady &= (gain > 0.1 * last_gain) & (gain < 0.9 * last_gain)
        endless = np.isinf(np.where(step > 0, high, low))
        # Far out, rounding swamps the gain, so a drift to infinity must be seen sooner.
        drifting = steady & (gain < np.where(endless, 1e-6, 1e-11))
        drifts = drifting.any(axis=0)
        going = ~(drifts | stuck | (gain < 1e-14))

        theta, state = np.where(better, trial, theta), np.where(better, found, state)
        travel = travel + np.where(better, taken / unit, 0)
        radius = np.where(
            better, np.clip(2 * length, radius, 2 * radius), np.fmin(radius, length) / 4
        )
        last_step, last_gain = np.where(better, step, np.inf), gain
        going &= np.abs(travel).max(axis=0) < np.where(
            np.isinf(low) & np.isinf(high), 1e60, 300
        ).min(axis=0)
        done = ~going if _ < MAX_ITERATIONS - 1 else np.ones_like(going)
        if done.any():
            at = index[done]
            ends.theta[:, at], ends.travel[:, at] = theta[:, done], travel[:, done]
            # Near an edge the gains form a geometric series with ratio 1/e.
            ends.value[at] = (state[0] + np.where(drifts, gain / np.e, 0))[done]
            ends.noise[at], ends.hessian[:, at] = state[1, done], state[2 + k :, done]
            ends.settled[at] = ((gain < 1e-8 + 100 * state[1]) & (state[1] < 1e-4) & ~drifts)[done]
            ends.drift[:, at] = (np.sign(step) * (steady & drifts))[:, done]
    return ends
