"""The method of moments, solved numerically."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import sympy as sp

from ...numerics.expressions import Array, numeric
from ...numerics.newton import move
from ..density import Density, Formula
from ..expectations import expectation
from ..law import Law
from ..tables import Table
from .fit import estimate_rows, maximum_likelihood
from .maximise import maximiser_of


@dataclass(frozen=True, repr=False)
class MomentEstimate(Table):
    """Moment estimates, with delta-method standard errors (NaN if higher moments diverge)."""

    estimate: dict[str, float]
    se: dict[str, float]

    def table(self) -> tuple[str, list[list[str]], list[str]]:
        return "Method of moments", estimate_rows(self.estimate, self.se), []


@np.errstate(all="ignore")
def match_moments(
    density: Density, data: Array, moments: Iterable[Formula] | None
) -> MomentEstimate:
    names = list(density.parameters)
    # Powers of the standardised data match when the raw ones do, and lose no digits.
    spread = data.std() or abs(data[0]) or 1.0
    standardised = (density.x - sp.Rational(data.mean())) / sp.Rational(spread)
    functions = [standardised ** (j + 1) for j in range(len(names))]
    if moments is not None:
        functions = [density.parse(moment) for moment in moments]
    if len(functions) != len(names) or any(f.free_symbols != {density.x} for f in functions):
        raise ValueError(f"Give {len(names)} function(s) of x alone, one for each parameter.")
    observed = np.array(numeric([density.x], functions)(data))
    target, scale = observed.mean(axis=1), np.abs(observed).mean(axis=1)
    scale[scale == 0] = 1
    low, high = np.array([[float(p.low), float(p.high)] for p in density.parameters.values()]).T
    failure = ValueError(
        "No parameter values within their ranges match the data's moments. The model's may "
        'be infinite or free of a parameter; choose others, as in moments=["x^2"].'
    )

    def gap(theta: Array) -> Array:
        try:
            return (_means(density, functions, theta) - target) / scale
        except ValueError:
            return np.full(len(names), np.inf)

    theta = _start(density, data, low, high)
    room = np.minimum(theta - low, high - theta)
    unit = np.where(np.isinf(room), spread, np.minimum(1, 1e3 * spread / abs(data).mean()))
    for _ in range(60):
        here = gap(theta)
        nudges = [
            (move(theta, h, low, high), move(theta, -h, low, high)) for h in np.diag(unit * 1e-5)
        ]
        slopes = np.array([gap(up) - gap(down) for up, down in nudges]).T / 2e-5
        if not np.isfinite([*here, *slopes.ravel()]).all() or abs(np.linalg.det(slopes)) < 1e-9:
            raise failure
        step = -np.linalg.solve(slopes, here)
        if np.abs(step).max() < 1e-7:
            theta = move(theta, step * unit, low, high)
            break
        step /= max(1, np.abs(step * np.where(np.isinf(room), 0, unit)).max())
        for _ in range(20):
            if np.linalg.norm(gap(move(theta, step * unit, low, high))) < np.linalg.norm(here):
                break
            step /= 2
        theta = move(theta, step * unit, low, high)
    else:
        raise failure
    estimate = dict(zip(names, map(float, theta), strict=True))
    centred = [
        (f - sp.Rational(mean)) / sp.Rational(s)
        for f, mean, s in zip(functions, target, scale, strict=True)
    ]
    if np.isinf(_means(density, [f**2 for f in centred], theta)).any():
        return MomentEstimate(estimate, dict.fromkeys(names, math.nan))
    covariance = np.array([_means(density, [f * g for f in centred], theta) for g in centred])
    stretch = np.array([(up - down)[i] for i, (up, down) in enumerate(nudges)]) / 2e-5
    influence = stretch[:, None] * np.linalg.inv(slopes)
    errors = np.sqrt(np.diag(influence @ covariance @ influence.T) / len(data))
    return MomentEstimate(estimate, dict(zip(names, map(float, errors), strict=True)))


def _means(density: Density, functions: list[sp.Expr], theta: Array) -> Array:
    parameters = list(density.parameters.values())
    if any(p.is_integer for p in parameters):  # Only a closed form has values between integers.
        means = [expectation(density, f, *density.support) for f in functions]
        return np.array(numeric(parameters, means)(*theta), float)
    law = Law(density, density.checked_point(dict(zip(density.parameters, theta, strict=True))))
    return np.array([law.expect(f) for f in functions])


def _start(density: Density, data: Array, low: Array, high: Array) -> Array:
    """The MLE, which has the data's units, or else any point within the ranges."""
    inside = np.where(
        np.isfinite(low), low + np.minimum(high - low, 5) / 2, np.minimum(high - 1, 0)
    )
    try:
        mle = np.array(list(maximum_likelihood(maximiser_of(density), data).estimate.values()))
    except ValueError:
        return inside
    return np.where((mle > low) & (mle < high), mle, inside)
