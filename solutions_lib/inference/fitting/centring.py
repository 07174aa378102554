"""Covariates that lie far from 0, such as dates, are fitted as distances from their mean.

In a + b*z they would make the two parameters so nearly collinear that floats could not tell them
apart. Taking c from z changes only the intercept, to a + b*c.
"""

import functools
import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import sympy as sp

from ...numerics.expressions import Array
from ..density import Density
from .likelihood import Likelihood
from .observations import mean

FAR_FROM_ZERO = 100  # In standard deviations. Up to here, collinearity costs at most four digits.


class Centred(NamedTuple):
    """A likelihood, and the matrix that takes its parameters to the model's, if they differ."""

    likelihood: Likelihood
    shear: Array | None

    def to_model(self, theta: Array) -> Array:
        return theta if self.shear is None else self.shear @ theta

    def from_model(self, points: Array) -> Array:
        return points if self.shear is None else np.tensordot(np.linalg.inv(self.shear), points, 1)

    def moves(self, parameter: int) -> bool:
        """Whether this parameter differs from the model's."""
        return self.shear is not None and bool(np.count_nonzero(self.shear[parameter]) > 1)


def centred(likelihood: Likelihood) -> Centred:
    """The likelihood, with such covariates centred wherever an intercept can make up for it."""
    density = likelihood.compiled.density
    if not density.covariates:
        return Centred(likelihood, None)
    shear, centres = np.eye(len(density.parameters)), np.zeros(len(density.covariates))
    for place, values in enumerate(likelihood.groups[0].covariates):
        centre = mean(values[0])
        if centre**2 > FAR_FROM_ZERO**2 * mean((values[0] - centre) ** 2) and (
            pair := _absorbers(density, place)
        ):
            centres[place] = centre
            shear[pair] -= centre
    if not centres.any():
        return Centred(likelihood, None)
    groups = (
        replace(group, covariates=tuple(map(np.subtract, group.covariates, centres)))
        for group in likelihood.groups
    )
    return Centred(Likelihood(likelihood.compiled, groups), shear)


@functools.lru_cache(maxsize=256)
def _absorbers(density: Density, place: int) -> tuple[int, int] | None:
    """The positions of a and b, if these and the covariate z enter only as a + b*z."""
    z, parameters = density.covariates[place], list(density.parameters.values())
    if z.low.is_finite or any(end.has(z) for end in density.support):
        return None
    for (i, a), (j, b) in itertools.permutations(enumerate(parameters), 2):
        if a.low.is_infinite and a.high.is_infinite and not any(e.has(a) for e in density.support):
            rest = density.expression.xreplace({a: a - b * z})
            rest = rest.replace(lambda part: part.is_Add and part.has(z), sp.expand_mul)
            if not rest.has(z):
                return i, j
    return None
