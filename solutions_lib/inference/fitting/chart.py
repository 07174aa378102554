"""The coordinates in which a model is fitted: those that make the feasible set a box."""

from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp

from ...formulas.points import probe_points
from ...formulas.symbols import Ranged, symbol
from ...numerics.deadline import within_deadline
from ...numerics.expressions import Array, LogAbs, numeric
from ..density import Density


class Chart:
    """An end of the support that moves with one parameter bounds that parameter.

    An end that moves with several, such as a + b, becomes a coordinate in place of one of them.
    """

    def __init__(self, density: Density):
        originals = list(density.parameters.values())
        self.coordinates: list[Ranged] = list(originals)
        self._limits: list[tuple[int, int, bool, Callable[..., Any]]] = []
        formulas, point = list(originals), probe_points(originals, 1, [sp.Lt(*density.support)])[0]
        edge = sp.Dummy(real=True)
        for side, end in enumerate(density.support):
            end = end.xreplace(dict(zip(originals, formulas, strict=True)))
            moving = [c for c in self.coordinates if end.has(c)]
            if not moving:
                continue
            bound = {self.coordinates[index] for index, *_ in self._limits}
            chosen = next((c for c in moving if c not in bound), moving[0])
            index, inverse = self.coordinates.index(chosen), _inverse(end, chosen, edge, point)
            rising = bool(end.diff(chosen).xreplace(point) > 0)
            if len(moving) > 1:
                new = self.coordinates[index] = symbol(f"end{side}")
                point[new] = end.xreplace(point)
                formulas = [f.xreplace({chosen: inverse.xreplace({edge: new})}) for f in formulas]
                inverse, rising = edge, True
            self._limits.append((index, side, rising == (side == 0), numeric([edge], inverse)))
        self.log_density = density.log.xreplace(dict(zip(originals, formulas, strict=True)))
        for original, formula in zip(originals, formulas, strict=True):
            if original != formula:  # Its range is no side of the box, so wall it off.
                inside = (formula > original.low) & (formula < original.high)
                self.log_density += LogAbs(sp.Piecewise((1, inside), (0, True)))
        self._formulas = None if formulas == originals else numeric(self.coordinates, formulas)
        self.moving = sorted({index for index, *_ in self._limits})
        self.range = np.array([[[float(c.low)], [float(c.high)]] for c in self.coordinates])

    def bounds(self, values: Array) -> tuple[Array, Array]:
        """The box in which the support covers each row of ``values``."""
        low, high = (np.repeat(self.range[:, side], len(values), axis=1) for side in (0, 1))
        for index, side, is_upper, inverse in self._limits:
            limit = inverse(values.max(axis=1) if side else values.min(axis=1))
            if is_upper:
                high[index] = np.fmin(high[index], limit)
            else:
                low[index] = np.fmax(low[index], limit)
        return low, high

    def parameters(self, theta: Array) -> Array:
        return theta if self._formulas is None else np.array(self._formulas(*theta))


def _inverse(end: sp.Expr, variable: sp.Symbol, edge: sp.Symbol, point: dict[Any, Any]) -> sp.Expr:
    free = sp.Dummy(real=True)
    roots = within_deadline(lambda: sp.solve(end.xreplace({variable: free}) - edge, free))
    at_point = point | {edge: end.xreplace(point)}
    for root in roots:
        if abs(complex((root - variable).xreplace(at_point))) < 1e-9:
            return root
    raise ValueError(f"Cannot solve the support's end {end} for {variable}. Make it a parameter.")
