"""The coordinates in which a density is fitted: those that make the feasible set a box."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from ...formulas.points import Point, probe_points
from ...formulas.symbols import Ranged, symbol
from ...numerics.deadline import within_deadline
from ...numerics.expressions import Array, numeric
from ..density import Density
from .observations import Kind, Observations

LOWER_END = 0
_EDGE = sp.Dummy("edge", real=True)


class _Limit(NamedTuple):
    """The bound that the data put on a coordinate, because an end of the support must pass them."""

    coordinate: int
    end: int
    is_upper_bound: bool
    at: Callable[..., Any]  # The coordinate, from the end's position and the covariates.


class Coordinates:
    """An end of the support that moves with one parameter bounds that parameter.

    An end that moves with several, such as a + b, becomes a coordinate in place of one of them,
    though never of one in ``kept``. What is then no side of the box is enforced by ``wall``.

    Attributes:
        symbols: the coordinates, one for each parameter.
        moving: the positions of those that the data bound.
        ranges: the lower and the upper ends of their own ranges, as columns.
    """

    def __init__(self, density: Density, kept: frozenset[int]):
        self._originals = list(density.parameters.values())
        self._covariates = density.covariates
        self.symbols: list[Ranged] = list(self._originals)
        self._formulas: list[sp.Expr] = list(self._originals)
        self._limits: list[_Limit] = []
        self._walled_ends: dict[int, sp.Expr] = {}
        if density.support_moves:
            point = probe_points(density.unknowns, 1, [sp.Lt(*density.support)])[0]
            for side, end in enumerate(density.support):
                self._bound_by(side, end, point, kept)
        self.are_parameters = self._formulas == self._originals
        self._to_parameters = None if self.are_parameters else numeric(self.symbols, self._formulas)
        self.moving = sorted({limit.coordinate for limit in self._limits})
        self.ranges = np.array([[float(c.low), float(c.high)] for c in self.symbols]).T[..., None]
        self.parameter_ranges = np.array(
            [[float(p.low), float(p.high)] for p in self._originals]
        ).T[..., None]

    def _bound_by(
        self, side: int, original_end: sp.Expr, point: Point, kept: frozenset[int]
    ) -> None:
        end = self.rewrite(original_end)
        movers = [i for i, coordinate in enumerate(self.symbols) if end.has(coordinate)]
        if len(movers) > 1 and end.has(*self._covariates):
            raise ValueError(
                f"The support's end {original_end} has covariates and several parameters. "
                "A fit can follow such an end only if it has one parameter."
            )
        taken = kept | {limit.coordinate for limit in self._limits}
        choices = movers if len(movers) == 1 else [i for i in movers if i not in taken]
        if not choices:
            self._walled_ends |= {side: original_end} if movers else {}
            return
        index, chosen = choices[0], self.symbols[choices[0]]
        inverse = _inverse(end, chosen, point)
        rises = bool(end.diff(chosen).xreplace(point) > 0)
        if len(movers) > 1:
            new = self.symbols[index] = symbol(f"end{side}")
            point[new] = end.xreplace(point)
            swap = {chosen: inverse.xreplace({_EDGE: new})}
            self._formulas = [formula.xreplace(swap) for formula in self._formulas]
            inverse, rises = _EDGE, True
        at = numeric([_EDGE, *self._covariates], inverse)
        self._limits.append(_Limit(index, side, rises == (side == LOWER_END), at))

    def rewrite(self, formula: sp.Expr) -> sp.Expr:
        """A formula in the parameters, in these coordinates."""
        return formula.xreplace(dict(zip(self._originals, self._formulas, strict=True)))

    def wall(self, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
        """0 where an observation between these bounds is possible within the box, else -∞."""
        inside = [
            (formula > original.low) & (formula < original.high)
            for original, formula in zip(self._originals, self._formulas, strict=True)
            if original != formula
        ]
        for side, end in self._walled_ends.items():
            inside.append(self.rewrite(end < upper if side == LOWER_END else end > lower))
        return sp.Piecewise((0, sp.And(*inside)), (-sp.oo, True))

    def box(self, groups: Sequence[Observations]) -> tuple[Array, Array]:
        """For each sample, the bounds within which the support covers its observations."""
        low, high = self.ranges.repeat(len(groups[0].values[0]), axis=2)
        for index, end, is_upper_bound, at in self._limits:
            for group in groups:
                if group.kind is (Kind.RIGHT if end == LOWER_END else Kind.LEFT):
                    continue
                passed = group.values[-1 if end == LOWER_END else 0]
                if not group.covariates:
                    passed = (np.min if end == LOWER_END else np.max)(passed, axis=1, keepdims=True)
                limits = at(passed, *group.covariates)
                if is_upper_bound:
                    high[index] = np.fmin(high[index], np.fmin.reduce(limits, axis=1))
                else:
                    low[index] = np.fmax(low[index], np.fmax.reduce(limits, axis=1))
        return low, high

    def parameters(self, point: Array) -> Array:
        """The parameters at a point given in these coordinates."""
        return point if self._to_parameters is None else np.array(self._to_parameters(*point))


def _inverse(end: sp.Expr, variable: sp.Symbol, point: Point) -> sp.Expr:
    """The value of ``variable`` at which ``end`` lies at the edge: the branch through ``point``."""
    free = sp.Dummy(real=True)
    roots = within_deadline(lambda: sp.solve(end.xreplace({variable: free}) - _EDGE, free))
    at_point = point | {_EDGE: end.xreplace(point)}
    for root in roots:
        if abs(complex((root - variable).xreplace(at_point))) < 1e-9:
            return root
    raise ValueError(f"Cannot solve the support's end {end} for {variable}. Make it a parameter.")
