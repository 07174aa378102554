"""Whether large-sample theory holds although the support moves.

It does if the density vanishes faster than linearly at each moving end, for the Fisher information
is then finite (Smith, Maximum likelihood estimation in a class of nonregular cases, Biometrika 72,
1985). That covers the GEV law, and a three-parameter Weibull or gamma law with a shape above 2.
"""

import functools
from typing import NamedTuple

import numpy as np
import sympy as sp

from ...numerics.expressions import Array, kinks, linear_root, numeric
from ...numerics.shift import shifted
from ..density import Density
from .likelihood import Likelihood
from .terms import Function

# The power is read off between two distances from the end, in units of the data's range.
NEAR, NEARER = 1e-9, 1e-10
ENOUGH = 10_000  # Values of the covariates to try.
MARGIN = 1e-3  # So that rounding cannot lift a power of exactly 1, as in a triangle, above 1.


class _Approach(NamedTuple):
    """One side of a place where the density may start or jump, and that moves with a parameter."""

    place: Function  # It also gives the support's ends, since the place may lie beyond them.
    log_density: Function  # At a distance from the place.


def is_regular(likelihood: Likelihood, theta: Array) -> Array:
    """For each sample, at its column of ``theta`` and at its values of the covariates."""
    density = likelihood.compiled.density
    approaches = None if density.discrete else _approaches(density)
    if approaches is None:
        return np.full(theta.shape[1], not density.support_moves)
    x, *covariates = likelihood.typical_columns(ENOUGH)
    point = *theta[..., None], *covariates[: len(density.covariates)]
    width = np.ptp(x, axis=1, keepdims=True)
    regular = width[:, 0] > 0
    for approach in approaches:
        with np.errstate(all="ignore"):
            near, nearer = (approach.log_density(d * width, *point) for d in (NEAR, NEARER))
            vanishes = ((near - nearer) / np.log(NEAR / NEARER) > 1 + MARGIN) | (nearer == -np.inf)
            place, low, high = approach.place(*point)
        regular &= np.atleast_2d(vanishes | (place < low) | (place > high)).all(axis=1)
    return regular


@functools.lru_cache(maxsize=256)
def _approaches(density: Density) -> list[_Approach] | None:
    """To the support's moving ends and to any moving jumps; None if one cannot be located."""
    parameters, x = list(density.parameters.values()), density.x
    sides = list(zip(density.support, (1, -1), strict=True))
    if density.has_moving_jump:
        cuts = [kink for kink in kinks(density.expression) if kink.has(x) and kink.has(*parameters)]
        roots = [linear_root(sp.expand_mul(cut), x) for cut in cuts]
        if not roots or None in roots:
            return None
        sides += [(root, side) for root in roots for side in (1, -1)]
    arguments, distance = [*parameters, *density.covariates], sp.Dummy(positive=True)
    return [
        _Approach(
            numeric(arguments, [place, *density.support]),
            numeric([distance, *arguments], shifted(density.log, x, place, side * distance)),
        )
        for place, side in sides
        if place.has(*parameters)
    ]
