"""A quick stand-in for a costly function, from Chebyshev polynomials on adaptive panels.

A panel is halved until its last coefficients are small, as in Pachón, Platte and Trefethen,
"Piecewise-smooth chebfuns", IMA Journal of Numerical Analysis 30 (2010).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from .expressions import Array

NODES = chebyshev.chebpts1(14)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(NODES, len(NODES) - 1)).T
HALVED_AT_ONCE = 8
NARROWEST = 1e-13  # Of a panel's distance from 0.


class _Panel(NamedTuple):
    left: float
    right: float
    coefficients: Array
    urgency: float  # The log of its error times its share of the mass; -inf once it is exact.


class LogInterpolant:
    """A log-likelihood on some intervals, and -inf off them.

    Args:
        log_share: from points and the function's values there to the log of their importance.
        budget: how many values of ``function`` may be used. The most important panels get them.
    """

    def __init__(
        self,
        function: Callable[[Array], Array],
        intervals: Array,
        log_share: Callable[[Array, Array], Array],
        tolerance: float,
        budget: int,
    ):
        self._function, self._log_share, self._tolerance = function, log_share, tolerance
        panels = self._fitted(intervals)
        for _ in range(budget // (2 * HALVED_AT_ONCE * len(NODES))):
            panels.sort(key=lambda panel: -panel.urgency)
            worst = [panel for panel in panels[:HALVED_AT_ONCE] if panel.urgency > -np.inf]
            if not worst:
                break
            halves = [np.linspace(panel.left, panel.right, 3)[[[0, 1], [1, 2]]] for panel in worst]
            panels[: len(worst)] = self._fitted(np.concatenate(halves))
        panels.sort(key=lambda panel: panel.left)
        self._left, self._right = np.array([panel[:2] for panel in panels]).T
        self._coefficients = np.array([panel.coefficients for panel in panels])

    def _fitted(self, intervals: Array) -> list[_Panel]:
        left, right = intervals.T
        x = left[:, None] + (right - left)[:, None] * (NODES + 1) / 2
        values = self._function(x)
        coefficients = values @ _TO_COEFFICIENTS
        errors = np.nan_to_num(np.abs(coefficients[:, -2:]).sum(axis=1), nan=np.inf)
        shares = self._log_share(x, values).max(axis=1) + np.log(right - left)
        is_final = (errors < self._tolerance) | (right - left < NARROWEST * np.abs(left))
        urgency = np.where(is_final, -np.inf, shares + np.log(np.minimum(errors, 1e3)))
        # A polynomial that is far from right could rise above every value that it was given.
        is_wild = errors > 1
        coefficients[is_wild] = 0
        coefficients[is_wild, 0] = np.median(values[is_wild], axis=1)
        return [_Panel(*row) for row in zip(left, right, coefficients, urgency, strict=True)]

    def __call__(self, x: Array) -> Array:
        panel = np.maximum(np.searchsorted(self._left, x, side="right") - 1, 0)
        inside = (x >= self._left[panel]) & (x <= self._right[panel])
        result, panel = np.full(x.shape, -np.inf), panel[inside]
        left, right = self._left[panel], self._right[panel]
        place = 2 * (x[inside] - left) / (right - left) - 1
        result[inside] = chebyshev.chebval(place, self._coefficients[panel].T, tensor=False)
        return result
