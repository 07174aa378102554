"""How each parameter changes with the units and the origin of the data.

If the laws of c·X are again in the model, with each θ turned into cᵈθ, then differentiating at
c = 1 gives 1 + x ∂ℓ/∂x + Σ d θ ∂ℓ/∂θ = 0 for the log-density ℓ. That is linear in the powers d,
so a few points decide it. A shift of the data gives ∂ℓ/∂x + Σ e ∂ℓ/∂θ = 0 in the same way.
"""

from typing import NamedTuple

import numpy as np
import sympy as sp

from ...formulas.points import probe_points
from ...formulas.symbols import Ranged
from ...numerics.expressions import Array, derivative, numeric
from ...numerics.newton import stacked

RESIDUAL = 1e-8  # An identity that holds leaves rounding error; one that fails, whole digits.


class Symmetry(NamedTuple):
    """What leaves a model as it is.

    Attributes:
        dimensions: the power of the data's unit in each coordinate, such as 1 for a scale, -1 for
            a rate and 0 for a shape; None if the model fixes the unit.
        shifts: whether the model has no fixed origin.
    """

    dimensions: list[float] | None
    shifts: bool


@np.errstate(all="ignore")
def symmetry_of(log_density: sp.Expr, columns: list[Ranged], coordinates: list[Ranged]) -> Symmetry:
    """The first of the ``columns`` is the observation, and the others stay as they are."""
    if columns[0].is_integer:
        return Symmetry(None, False)
    moving = [columns[0], *coordinates]
    symbols, count = [*moving, *columns[1:]], 8 * len(moving)
    # The identities hold wherever the formula has a value, so x need not be within the support.
    points = probe_points(symbols, count, decades=1)
    values = np.array([[float(point[s]) for point in points] for s in symbols])
    formulas = [log_density, *(derivative(log_density, s) for s in moving)]
    results = stacked(list(numeric(symbols, formulas)(*values)), (count,))
    slopes = np.where(np.isfinite(results[0]), results[1:], np.nan)
    scaled = slopes * values[: len(moving)]
    dimensions = _solution(scaled[1:], -1 - scaled[0])
    return Symmetry(
        None if dimensions is None else dimensions.round(6).tolist(),
        _solution(slopes[1:], -slopes[0]) is not None and bool(slopes[0].any()),
    )


def _solution(columns: Array, right: Array) -> Array | None:
    """The weights with which the columns add up to ``right``, if there are any."""
    sizes = np.abs(columns).sum(axis=0) + np.abs(right)
    usable = (sizes > 0) & (sizes < np.inf)
    if usable.sum() < len(columns) + 2:
        return None
    matrix, right = (columns / sizes).T[usable], (right / sizes)[usable]
    weights = np.linalg.lstsq(matrix, right)[0]
    return weights if np.abs(matrix @ weights - right).max() < RESIDUAL else None
