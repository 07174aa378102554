"""Whether large-sample theory holds although the support moves.

It does if the density vanishes faster than linearly at each moving end, for the Fisher information
is then finite (Smith, Maximum likelihood estimation in a class of nonregular cases, Biometrika 72,
1985). That covers the GEV law, and a three-parameter Weibull or gamma law with a shape above 2.
"""

import functools

import numpy as np
import sympy as sp

from ...numerics.expressions import Array, numeric
from ...numerics.shift import shifted
from ..density import Density
from .likelihood import Likelihood
from .terms import Function

# The power is read off between two distances from the end, in units of the data's range.
NEAR, NEARER = 1e-9, 1e-10
ENOUGH = 10_000  # Values of the covariates to try.
MARGIN = 1e-3  # So that rounding cannot lift a power of exactly 1, as in a triangle, above 1.


def is_regular(likelihood: Likelihood, theta: Array) -> Array:
    """For each sample, at its column of ``theta`` and at its values of the covariates."""
    density = likelihood.compiled.density
    x, *covariates = likelihood.typical_columns(ENOUGH)
    covariates, width = covariates[: len(density.covariates)], np.ptp(x, axis=1, keepdims=True)
    regular = np.full(theta.shape[1], not density.has_moving_jump)
    if density.discrete:
        return regular & (not density.support_moves)
    for log_density in _near_moving_ends(density):
        with np.errstate(all="ignore"):
            near, nearer = (
                log_density(d * width, *theta[..., None], *covariates) for d in (NEAR, NEARER)
            )
            power = (near - nearer) / np.log(NEAR / NEARER)
        regular &= np.atleast_2d((power > 1 + MARGIN) | (nearer == -np.inf)).all(axis=1)
        regular &= width[:, 0] > 0
    return regular


@functools.lru_cache(maxsize=256)
def _near_moving_ends(density: Density) -> list[Function]:
    """The log-density as a function of the distance from each moving end."""
    parameters, distance = list(density.parameters.values()), sp.Dummy(positive=True)
    return [
        numeric(
            [distance, *parameters, *density.covariates],
            shifted(density.log, density.x, end, inwards * distance),
        )
        for end, inwards in zip(density.support, (1, -1), strict=True)
        if end.has(*parameters)
    ]
