"""The method of moments, solved by Newton's method with a line search.

The standard errors are those of the delta method (van der Vaart, Asymptotic Statistics, section
4.1). The model's moments come from closed forms where those are found quickly, else by quadrature.
"""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import mpmath
import numpy as np
import sympy as sp

from ...formulas.symbols import Ranged
from ...numerics.deadline import within_deadline
from ...numerics.expressions import Array, numeric
from ...numerics.newton import ROUNDING, Axis
from ..density import Density, Formula
from ..expectations import expectation
from ..law import Law
from ..tables import Table
from .compiled import compiled
from .fit import estimate_rows
from .likelihood import Likelihood
from .maximise import maximise
from .reading import is_censored, read
from .search import ROUGH_SAMPLE
from .terms import PRECISE_DIGITS, Function, precise, separate

MAX_ITERATIONS, MAX_HALVINGS, MAX_STARTS = 60, 20, 4
DIFFERENCE = 1e-5  # In units. For a central difference this is the cube root of the rounding.
LAST_STEP = 1e-7  # In units. Newton's method squares it, and the slopes are good to 1e-10.
REMOTE = 1e3  # Up to this many deviations from 0, that difference moves a law by a hundredth.
SINGULAR = 1e-9  # A determinant this small is the error of the slopes.
MAX_CANCELLATION = 1e6  # Raw moments that cancel by more are taken in extended precision.
CLOSED_FORM_SECONDS = 1.0  # For each moment. Quadrature would solve several problems in this time.

_CENTRE, _SPREAD = sp.Dummy("centre", real=True), sp.Dummy("spread", positive=True)
Functions: TypeAlias = tuple[sp.Expr, ...]
Means: TypeAlias = Callable[[Array], Array]


@dataclass(frozen=True, repr=False)
class MomentEstimate(Table):
    """Moment estimates by name, with standard errors that are NaN if higher moments diverge."""

    estimate: dict[str, float]
    se: dict[str, float]

    def table(self) -> tuple[str, list[list[str]], list[str]]:
        """The title, the rows and the notes that are shown when the estimate is printed."""
        return "Method of moments", estimate_rows(self.estimate, self.se), []


@np.errstate(all="ignore")
def match_moments(
    density: Density, data: Any, moments: Iterable[Formula] | None, counts: Any = None
) -> MomentEstimate:
    """The parameters at which the model's means of ``moments`` are the sample's."""
    if is_censored(data) or density.covariates:
        raise ValueError("Moments need uncensored observations that all have one law. Use fit.")
    (sample,) = read(density, data, counts)
    likelihood = Likelihood(compiled(density), [sample])
    functions = _functions(density, moments)
    (centre,) = sample.means(lambda x: [x], (), 0)
    deviation = np.sqrt(sample.means(lambda x: [np.square(x - centre)], (), 0)[0])
    spread = deviation or abs(centre) or 1.0
    target = np.array(sample.means(_evaluator(density, functions), (centre, spread), 0))
    if not np.isfinite(target).all():
        culprit = functions[np.isfinite(target).argmin()]
        raise ValueError(f"The data's mean of {culprit} is not finite.")
    scale = np.ones(len(functions))
    if moments is not None:
        sizes = _evaluator(density, tuple(sp.Abs(f, evaluate=False) for f in functions))
        scale = np.array([size or 1 for size in sample.means(sizes, (centre, spread), 0)])

    means, remoteness = _model_means(density, functions, centre, spread), abs(centre) / spread
    axes = [_axis(parameter, spread, remoteness) for parameter in density.parameters.values()]
    grain = ROUNDING * (1 + remoteness)
    equations = _Equations(lambda theta: (means(theta) - target) / scale, axes, grain)
    theta, slopes = equations.solve_from(_starts(likelihood, axes))

    products = tuple(f * g for f in functions for g in functions)
    is_closed = _closed_means(density, functions) is not None
    second = _model_means(density, products, centre, spread, is_closed)(theta)
    covariance = (second.reshape(slopes.shape) - np.outer(target, target)) / np.outer(scale, scale)
    stretch = [axis.stretch(t)[0] * axis.unit for axis, t in zip(axes, theta, strict=True)]
    influence = np.diag(stretch) @ np.linalg.inv(slopes)
    errors = np.sqrt(np.diag(influence @ covariance @ influence.T) / sample.total)
    errors = np.where(np.isfinite(second).all(), errors, np.nan)
    estimate, se = (dict(zip(density.parameters, a.tolist(), strict=True)) for a in (theta, errors))
    return MomentEstimate(estimate, se)


def _axis(parameter: Ranged, spread: float, remoteness: float) -> Axis:
    """``remoteness`` is the data's distance from 0, in standard deviations."""
    axis = Axis(np.float64(parameter.low), np.float64(parameter.high), spread)
    if axis.has_low or axis.has_high:
        # Far from 0, a tiny relative change of a parameter already moves the law by its width.
        axis.unit = 1 / max(1, remoteness / REMOTE)
    return axis


def _functions(density: Density, moments: Iterable[Formula] | None) -> Functions:
    count = len(density.parameters)
    if moments is None:  # These match when the raw powers do, and are all of size 1.
        return tuple(((density.x - _CENTRE) / _SPREAD) ** (j + 1) for j in range(count))
    functions = tuple(map(density.parse, [moments] if isinstance(moments, str) else moments))
    if len(functions) != count or any(f.free_symbols != {density.x} for f in functions):
        raise ValueError(f"Give {count} function(s) of x alone, one for each parameter.")
    return functions


@functools.lru_cache(maxsize=256)
def _evaluator(density: Density, functions: Functions) -> Function:
    return numeric([density.x, _CENTRE, _SPREAD], list(functions))


@dataclass
class _Equations:
    """The gap between the model's moments and the data's, with steps measured on the axes."""

    gap: Means
    axes: list[Axis]
    grain: float  # A gap that rounding the parameters can leave.

    def moved(self, theta: Array, step: Array) -> Array:
        parts = zip(self.axes, theta, step, strict=True)
        return np.array([axis.moved(value, length * axis.unit) for axis, value, length in parts])

    def solve_from(self, starts: Iterable[Array]) -> tuple[Array, Array]:
        """Where the gap closes, and its slopes there."""
        finite = (start for start in starts if np.isfinite(self.gap(start)).all())
        for start in itertools.islice(finite, MAX_STARTS):
            if (solution := self._solve(start)) is not None:
                return solution
        raise ValueError(
            "No parameter values within their ranges match the data's moments. The model's may "
            'be infinite or free of a parameter; choose others, as in moments=["x^2"].'
        )

    def _solve(self, theta: Array) -> tuple[Array, Array] | None:
        here, nudges = self.gap(theta), DIFFERENCE * np.eye(len(theta))
        log_units = np.array([axis.unit * (axis.has_low or axis.has_high) for axis in self.axes])
        for _ in range(MAX_ITERATIONS):
            rises = [
                self.gap(self.moved(theta, h)) - self.gap(self.moved(theta, -h)) for h in nudges
            ]
            slopes = np.transpose(rises) / (2 * DIFFERENCE)
            if not SINGULAR < abs(np.linalg.det(slopes)) < np.inf:
                return None
            step = -np.linalg.solve(slopes, here)
            if np.abs(step).max() < LAST_STEP or np.abs(here).max() < self.grain:
                return self.moved(theta, step), slopes
            step /= max(1, np.abs(step * log_units).max())  # At most a factor of e at a time.
            for _ in range(MAX_HALVINGS):
                there = self.gap(trial := self.moved(theta, step))
                if there @ there < here @ here:
                    break
                step /= 2
            else:
                return None
            theta, here = trial, there
        return None


def _starts(likelihood: Likelihood, axes: list[Axis]) -> Iterator[Array]:
    """The MLE, which has the data's units, and then points ever further from it.

    The moments may be infinite at the MLE and finite at the solution.
    """
    low, high = np.array([[axis.low, axis.high] for axis in axes]).T
    first = np.where(low > -np.inf, low + np.minimum(high - low, 5) / 2, np.minimum(high - 1, 0))
    with contextlib.suppress(ValueError):  # The data have likelihood zero, yet moments may match.
        mle = maximise(likelihood.subsampled(ROUGH_SAMPLE).thinned(ROUGH_SAMPLE)).theta[:, 0]
        first = np.where((mle > low) & (mle < high), mle, first)
    yield first
    directions = sorted(itertools.product([0, 1, -1], repeat=len(axes)), key=np.count_nonzero)
    for distance, direction in itertools.product([1, 2, 4, 8], directions[1:27]):
        moves = zip(axes, first, direction, strict=True)
        yield np.array(
            [
                a.moved(t, distance * sign * (1 if a.has_low or a.has_high else a.unit))
                for a, t, sign in moves
            ]
        )


def _model_means(
    density: Density, functions: Functions, centre: float, spread: float, may_be_closed: bool = True
) -> Means:
    """From the parameters to the means of the functions; not finite where they diverge."""
    is_delicate = (abs(centre) / spread) ** (2 * len(density.parameters)) > MAX_CANCELLATION
    closed = _compiled_means(density, functions, is_delicate) if may_be_closed else None

    def by_formula(theta: Array) -> Array:
        assert closed is not None
        with mpmath.workdps(2 * PRECISE_DIGITS) if is_delicate else contextlib.nullcontext():
            return np.array(closed(*theta, centre, spread), dtype=float)

    def by_quadrature(theta: Array) -> Array:
        numbers = {_CENTRE: sp.Rational(centre), _SPREAD: sp.Rational(spread)}
        try:
            point = density.checked_point(dict(zip(density.parameters, theta, strict=True)))
            law = Law(density, point)
            return np.array([law.expect(f.xreplace(numbers)) for f in functions])
        except ValueError:
            return np.full(len(functions), np.inf)

    return by_quadrature if closed is None else by_formula


@functools.lru_cache(maxsize=256)
def _compiled_means(density: Density, functions: Functions, is_delicate: bool) -> Function | None:
    if (formulas := _closed_means(density, functions)) is None:
        return None
    arguments = [*density.parameters.values(), _CENTRE, _SPREAD]
    return (precise if is_delicate else numeric)(arguments, formulas)


@functools.lru_cache(maxsize=256)
def _closed_means(density: Density, functions: Functions) -> list[sp.Expr] | None:
    # Only a closed form has values between integers, so there it is worth any wait.
    is_needed = any(p.is_integer for p in density.parameters.values())

    def kernel_mean(kernel: sp.Expr) -> sp.Expr:
        work = functools.partial(expectation, density, kernel, *density.support)
        return work() if is_needed else within_deadline(work, CLOSED_FORM_SECONDS)

    def mean(function: sp.Expr) -> sp.Expr:
        products = separate(sp.expand(function) if function.has(_CENTRE) else function, [density.x])
        return sp.Add(*(factor * (1 if k == 1 else kernel_mean(k)) for factor, k in products))

    try:
        return list(map(mean, functions))
    except (ValueError, TimeoutError):
        return None
