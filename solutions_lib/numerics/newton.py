"""Newton's method within a box, run on many starts at once.

The method is Newton's with a trust region, and with the eigenvalues made positive where the
surface is not concave (Nocedal and Wright, Numerical Optimization, 2nd edition, sections 3.4 and
4.1). It stops on the Newton decrement, here called the gain, which does not depend on the units
(Boyd and Vandenberghe, Convex Optimization, section 9.5).

A bounded variable moves on a log or logit scale. It then never leaves its range, and a maximum on
the edge shows as steps that stay the same length while the gain dies away: a drift.

Vectors and matrices are lists of ``Numbers``, so the same lines serve one start and a million.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .expressions import Array

# An array with an entry for each start, or a scalar for all. NumPy takes ten times as long over an
# array of one number as over a scalar, and a small fit consists of little else.
Numbers: TypeAlias = Any
Vector: TypeAlias = list[Numbers]
Matrix: TypeAlias = list[Vector]

MAX_ITERATIONS = 200
FEW_STARTS = 4  # Up to here, one start after another is quicker than all at once.
FIRST_RADIUS = 2.0  # In units; for a positive variable, a factor of e².
LEAST_RADIUS = 1e-13  # A few hundred roundings of the variables: no shorter step is worth trying.
ROUNDING = 4e-15  # Some twenty roundings of a float, which is what a typical formula gathers.
PIVOT_MARGIN = 25  # A pivot below this many ROUNDINGs of its diagonal entry counts as zero.
LEAST_CURVATURE = 1e-9  # Of a matrix with unit diagonal; it keeps the step along a ridge finite.

# The distance to the peak, in standard deviations of one observation, is the root of the gain.
NEAR_GAIN = 1e-6  # Above this, no climb is over.
SETTLED_GAIN = 1e-8  # A climb that can go no further has found a peak if the gain is below this.
QUADRATIC_GAIN = 1e-11  # When gains are being squared, the step from here leaves 1e-22.
LINEAR_GAIN = 1e-14  # When they are not, go on until rounding takes over.
LEVEL_GAIN = 1e-17  # Less than a rounding of a height of 1, however long the step.
NO_STEP = 1e-10  # In units, and in those deviations. Such a step is not worth an evaluation.
SHORT_STEP = 1e-3  # In units. Steps that stay longer are a drift, and not convergence.
FAR = 15  # In units, so a factor of e¹⁵: a climb that gets this far without a peak has run off.
SQUARED = 1e-3  # A gain that falls by more than this factor is being squared.
DRIFT_BAND = 0.4  # In a drift each gain is 1/e of the last, so this near to a half of it,
SAME_STEP = 0.1  # and each step is the last one again, to within this share.
NOISE_MARGIN = 100  # Gains below this multiple of the height's rounding error mean nothing.
PLATEAU_NOISE = 1e-9  # With more, a slope that dies away far out can pass for level ground.
MAX_NOISE = 1e-4  # A height with a larger rounding error cannot show a peak.


class Surface(NamedTuple):
    """The height at a point, a bound on its rounding error, and its derivatives."""

    height: Numbers
    noise: Numbers
    gradient: Vector
    hessian: Matrix
    rounding: float = ROUNDING  # The relative error of the derivatives.


class Climbs(NamedTuple):
    """Where the starts ended. They are counted by the last axis of each field."""

    point: Array
    height: Array
    noise: Array
    hessian: Array
    gain: Array  # Twice the rise that the last step promised.
    settled: Array  # Whether a peak was reached.
    drift: Array  # For each variable, -1 or 1 if it was heading for that edge, else 0.
    travel: Array  # For each variable, the signed distance from the start, in units.
    held: Array  # For each variable, whether it was kept at its start.


# The surface at a point for each of the starts that are numbered by the second argument.
Evaluate: TypeAlias = Callable[[Vector, Numbers], Surface]


class Axis:
    """The range of one variable, and the scale on which that range is the whole line.

    Each end is finite for all starts or for none. ``unit`` is a natural length of step.
    """

    def __init__(self, low: Numbers, high: Numbers, unit: Numbers = 1.0):
        self.low, self.high, self.unit = low, high, unit
        self.has_low, self.has_high = _all(low > -math.inf), _all(high < math.inf)

    def stretch(self, value: Numbers) -> tuple[Numbers, Numbers]:
        """The derivative of the variable by its scale, and the derivative of the log of that."""
        if self.has_low and self.has_high:
            below, above = value - self.low, self.high - value
            return below * above / (below + above), (above - below) / (below + above)
        if self.has_low:
            return value - self.low, 1.0
        return (self.high - value, -1.0) if self.has_high else (np.float64(1), 0.0)

    def moved(self, value: Numbers, step: Numbers) -> Numbers:
        """The variable after a step on its scale."""
        if self.has_low and self.has_high:
            return value + np.expm1(step) / (
                1 / (value - self.low) + np.exp(step) / (self.high - value)
            )
        if self.has_low:
            return value + (value - self.low) * np.expm1(step)
        return value - (self.high - value) * np.expm1(-step) if self.has_high else value + step

    def of(self, starts: Numbers) -> "Axis":
        return Axis(*_taken([self.low, self.high, self.unit], starts))


def factorise(matrix: Matrix, rounding: float = ROUNDING) -> tuple[Matrix, Vector, Numbers]:
    """L and the diagonal of D in matrix = L D Lᵀ, and whether the matrix is positive definite.

    Row i of L is given up to its diagonal, which is 1. See Golub and Van Loan, Matrix
    Computations, section 4.1. Run across many small systems, this beats LAPACK's loop over them.
    """
    lower: Matrix = []
    pivots: Vector = []
    definite: Numbers = np.True_
    for i, row in enumerate(matrix):
        scaled: Vector = []
        multipliers, pivot = [], row[i]
        for j in range(i):
            entry = row[j]
            for column in range(j):
                entry = entry - scaled[column] * lower[j][column]
            scaled.append(entry)
            multipliers.append(entry / pivots[j])
            pivot = pivot - entry * multipliers[j]
        definite = definite & (pivot > PIVOT_MARGIN * rounding * abs(row[i]))
        lower.append(multipliers)
        pivots.append(pivot)
    return lower, pivots, definite


def substitute(lower: Matrix, pivots: Vector, right: Vector) -> Vector:
    """The solution of L D Lᵀ x = right."""
    solution, size = list(right), len(right)
    for i in range(size):
        for j in range(i):
            solution[i] = solution[i] - lower[i][j] * solution[j]
    for i in reversed(range(size)):
        solution[i] = solution[i] / pivots[i]
        for j in range(i + 1, size):
            solution[i] = solution[i] - lower[j][i] * solution[j]
    return solution


def on_scales(
    axes: Sequence[Axis], free: Sequence[int], point: Vector, surface: Surface
) -> tuple[Vector, Matrix]:
    """The gradient, and the lower triangle of minus the Hessian, on the free variables' scales."""
    slope, curvature, stretches = [], [], []
    for i in free:
        stretch, bend = axes[i].stretch(point[i])
        stretches.append(stretch)
        slope.append(surface.gradient[i] * stretch)
        row = [surface.hessian[i][j] * -stretch * other for j, other in _pairs(free, stretches)]
        row[-1] = row[-1] - slope[-1] * bend
        curvature.append(row)
    return slope, curvature


def _uphill(curvature: Array, slope: Array, reach: Array) -> Array:
    """Newton's step with every curvature made positive, and large enough to stay within reach."""
    scale = np.sqrt(np.maximum(np.abs(np.einsum("iim->im", curvature)), np.abs(slope) / reach))
    scale = np.where(scale > 0, scale, 1 / reach)
    if len(slope) == 1:
        return slope / scale / scale
    scaled = curvature / scale / scale[:, None]
    values, vectors = np.linalg.eigh(np.where(np.isfinite(scaled), scaled, 0).T, "U")
    along = np.einsum("mij,im->mj", vectors, slope / scale)
    longest = np.abs(vectors / (scale * reach).T[:, :, None]).max(axis=1)
    floor = np.maximum(np.abs(along) * longest, LEAST_CURVATURE)
    return np.einsum("mij,mj->im", vectors, along / np.maximum(np.abs(values), floor)) / scale


@dataclass(slots=True)
class _Climbers:
    """The starts that are still going. ``step``, ``drift`` and ``travel`` cover free variables."""

    axes: Sequence[Axis]
    free: Sequence[int]
    surface: Surface
    numbers: Numbers
    point: Vector
    step: Vector
    drift: Vector
    travel: Vector
    radius: Numbers = FIRST_RADIUS
    gain: Numbers = math.inf

    def only(self, chosen: Array) -> "_Climbers":
        at = np.flatnonzero(chosen)
        names = ("numbers", "point", "step", "drift", "travel", "radius", "gain")
        own = {name: _taken(getattr(self, name), at) for name in names}
        surface = Surface(*_taken(list(self.surface), at))
        return _Climbers([axis.of(at) for axis in self.axes], self.free, surface, **own)

    def advance(self, evaluate: Evaluate) -> Numbers:
        """Try one step from each start. Returns which have come to an end."""
        step, gain = self._direction()
        length = _largest([abs(part / self.axes[i].unit) for i, part in _pairs(self.free, step)])
        if _all((length < NO_STEP) & (abs(gain) < NO_STEP**2)):
            self.gain = gain
            return np.True_
        share = self.radius / _largest([length, self.radius])
        trial = list(self.point)
        for i, part in _pairs(self.free, step):
            trial[i] = self.axes[i].moved(trial[i], part * share)
        found = evaluate(trial, self.numbers)
        better = found.height >= self.surface.height - self.surface.noise
        stuck: Numbers = np.True_
        for i in self.free:
            better = better & (abs(found.gradient[i] + found.hessian[i][i]) < math.inf)
            stuck = stuck & (trial[i] == self.point[i])
        done = stuck | self._has_arrived(step, gain, length) if _any(gain < NEAR_GAIN) else stuck
        # Where rounding hides both the peak and the next rise, the climb would only wander.
        done = done | ((found.noise > MAX_NOISE) & (abs(gain) < found.noise) & better)
        radius = _largest([self.radius, 2 * length * share])
        travel = [
            self.travel[j] + step[j] * share / self.axes[i].unit for j, i in enumerate(self.free)
        ]
        if not _all(better):  # Those stay where they were, and try a quarter of the step.
            stay = [self.point, self.travel, length * share / 4, [math.inf] * len(step)]
            trial, travel, radius, step = _choose(better, [trial, travel, radius, step], stay)
            found = Surface(*_choose(better, list(found), list(self.surface)))
            done = done | ~(radius > LEAST_RADIUS) | ~np.isfinite(gain)
        self.point, self.surface, self.travel = trial, found, travel
        self.step, self.gain, self.radius = step, gain, radius
        return done

    def _direction(self) -> tuple[Vector, Numbers]:
        """The next step, and twice the rise that it promises."""
        slope, curvature = on_scales(self.axes, self.free, self.point, self.surface)
        lower, pivots, concave = factorise(curvature, self.surface.rounding)
        step = substitute(lower, pivots, slope)
        if _all(concave):  # Only the solving needs the extra digits that a surface may have.
            return [np.float64(part) for part in step], np.float64(dot(step, slope))
        shape, size = np.shape(self.numbers), len(slope)
        square = [[curvature[max(i, j)][min(i, j)] for j in range(size)] for i in range(size)]
        reach = [self.axes[i].unit * self.radius for i in self.free]
        steps, bent = stacked(step, shape), np.flatnonzero(stacked(concave, shape) == 0)
        steps[:, bent] = _uphill(*(stacked(a, shape)[..., bent] for a in (square, slope, reach)))
        step = list(steps.reshape(size, *shape))
        # A step kept short by the radius must not pass for a level surface.
        shortening = _choose(concave | (self.radius > 1), 1.0, self.radius)
        return step, np.float64(dot(step, slope)) / shortening

    def _has_arrived(self, step: Vector, gain: Numbers, length: Numbers) -> Numbers:
        """Whether the step ends at a peak, or shows a drift, which is then noted."""
        enough = _choose(gain < SQUARED * self.gain, QUADRATIC_GAIN, LINEAR_GAIN)
        arrived = ((gain < enough) & (length < SHORT_STEP)) | (gain < LEVEL_GAIN)
        shrinks_slowly = abs(gain / self.gain - 1 / 2) < DRIFT_BAND
        if not _any(shrinks_slowly):
            return arrived
        # Far out, rounding swamps the gain, so a drift to infinity must be seen before that.
        far_gain = np.clip(NOISE_MARGIN**2 * self.surface.noise, QUADRATIC_GAIN, NEAR_GAIN)
        headings, drifts = [], np.False_
        for j, i in enumerate(self.free):
            axis, same_again = self.axes[i], abs(step[j] / self.step[j] - 1) < SAME_STEP
            steady = shrinks_slowly & same_again & (abs(step[j]) > SHORT_STEP * axis.unit)
            ends = _choose(step[j] > 0, axis.has_high, axis.has_low)
            drifts = drifts | (steady & (gain < _choose(ends, QUADRATIC_GAIN, far_gain)))
            headings.append(np.sign(step[j]) * steady)
        self.drift = [heading * drifts for heading in headings]
        return arrived | drifts

    def record(self, climbs: Climbs) -> None:
        """Write where these starts are into the results."""
        at, surface, drifts = self.numbers, self.surface, np.False_
        for i, row in enumerate(surface.hessian):
            climbs.point[i, at] = self.point[i]
            for j, entry in enumerate(row):
                climbs.hessian[i, j, at] = entry
        for j, i in enumerate(self.free):
            climbs.drift[i, at], climbs.travel[i, at] = self.drift[j], self.travel[j]
            drifts = drifts | (self.drift[j] != 0)
        # The rises still to come in a drift are a geometric series, whose sum is gain / e.
        climbs.height[at] = surface.height + _choose(drifts, self.gain / math.e, 0.0)
        climbs.noise[at], climbs.gain[at] = surface.noise, self.gain
        climbs.settled[at] = ~drifts & self._is_at_peak() if self.free else True

    def _is_at_peak(self) -> Numbers:
        noise = self.surface.noise
        is_level = (self.gain < SETTLED_GAIN + NOISE_MARGIN * noise) & (noise < MAX_NOISE)
        is_noisy, is_far = noise > PLATEAU_NOISE, _largest([abs(t) for t in self.travel]) > FAR
        if not _any(is_level & (is_noisy | is_far)):
            return is_level
        # This may be a plateau, so the ground must be seen to fall in every direction.
        _, curvature = on_scales(self.axes, self.free, self.point, self.surface)
        pivots = factorise(curvature, self.surface.rounding)[1]
        for i, pivot in _pairs(self.free, pivots):
            fall = pivot * self.axes[i].unit ** 2
            needed = _choose(is_noisy, NOISE_MARGIN * noise, _choose(is_far, LEVEL_GAIN, -math.inf))
            is_level = is_level & ((fall > needed) | (needed < 0))
        return is_level


def climb(evaluate: Evaluate, start: Array, axes: Sequence[Axis], free: Sequence[int]) -> Climbs:
    """Maximise over the variables numbered in ``free``, from each column of ``start``.

    A start of NaN marks an unused place, and ends at the height -inf.
    """
    size, count = start.shape
    climbs = Climbs(
        point=start.copy(),
        height=np.full(count, -np.inf),
        noise=np.zeros(count),
        hessian=np.zeros((size, size, count)),
        gain=np.zeros(count),
        settled=np.zeros(count, dtype=bool),
        drift=np.zeros((size, count)),
        travel=np.zeros((size, count)),
        held=np.ones((size, count), dtype=bool),
    )
    for i in free:
        climbs.held[i] = False
    (used,) = (start[0] == start[0]).nonzero()
    for numbers in used.tolist() if len(used) <= FEW_STARTS else [used]:
        point = list(start[:, numbers])
        surface = evaluate(point, numbers)
        surface = Surface(np.fmax(surface.height, -np.inf), *surface[1:])
        step, drift, travel = [math.inf] * len(free), [0.0] * len(free), [0.0] * len(free)
        own_axes = [axis.of(numbers) for axis in axes]
        climbers = _Climbers(own_axes, free, surface, numbers, point, step, drift, travel)
        _finish(climbers, evaluate, climbs)
    return climbs


def _finish(climbers: _Climbers, evaluate: Evaluate, climbs: Climbs) -> None:
    done = ~(abs(climbers.surface.height) < math.inf) | (not climbers.free)
    for _ in range(MAX_ITERATIONS):
        if _all(done):
            break
        if _any(done):
            climbers.only(done).record(climbs)
            climbers = climbers.only(~done)
        done = climbers.advance(evaluate)
    climbers.record(climbs)


def stacked(numbers: Numbers | list[Any], shape: tuple[int, ...]) -> Array:
    """A number, vector or matrix as one array, whose last axis counts the starts, even if one."""
    if isinstance(numbers, list):
        return np.array([stacked(part, shape) for part in numbers])
    return np.full(shape or 1, numbers, dtype=float)


def _taken(numbers: Numbers | list[Any], starts: Numbers) -> Any:
    if isinstance(numbers, list):
        return [_taken(part, starts) for part in numbers]
    return numbers.take(starts) if isinstance(numbers, np.ndarray) and numbers.ndim else numbers


def _choose(condition: Numbers, yes: Numbers | list[Any], no: Numbers | list[Any]) -> Any:
    if not isinstance(condition, np.ndarray):
        return yes if condition else no
    if yes is no:
        return yes
    if isinstance(yes, list):
        return [_choose(condition, *parts) for parts in zip(yes, no, strict=True)]
    return np.where(condition, yes, no)


def _largest(vector: Vector) -> Numbers:
    result = vector[0]
    for entry in vector[1:]:
        are_scalars = isinstance(result, float) and isinstance(entry, float)
        result = max(result, entry) if are_scalars else np.maximum(result, entry)
    return result


def dot(first: Vector, second: Vector) -> Numbers:
    """The inner product, for each start."""
    result = first[0] * second[0]
    for i in range(1, len(first)):
        result = result + first[i] * second[i]
    return result


def _pairs(indices: Sequence[int], vector: Vector) -> "zip[tuple[int, Numbers]]":
    return zip(indices, vector, strict=False)


def _all(flags: Numbers) -> bool:
    # On a few flags, counting is far quicker than .all().
    return bool(np.count_nonzero(flags) == flags.size if isinstance(flags, np.ndarray) else flags)


def _any(flags: Numbers) -> bool:
    return bool(np.count_nonzero(flags) if isinstance(flags, np.ndarray) else flags)
