"""Adaptive quadrature over many panels at once.

Each panel is halved until its halves agree with it, as in Gander and Gautschi, "Adaptive
quadrature — revisited", BIT 40 (2000), but a whole generation of panels is one NumPy call.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from .expressions import Array

RELATIVE_TOLERANCE = 1e-11  # Of one panel's integral.
NEGLIGIBLE_SHARE = 1e-13  # Of the whole integral.
ROUNDING_NOISE = 1e-7  # A relative error below this that halving does not shrink is rounding.
MAX_HALVINGS = 45  # A unit panel is then a few floats wide.
MAX_HALVED_AT_ONCE = 2000


class Rule(NamedTuple):
    """Nodes on (0, 1), and their weights."""

    nodes: Array
    weights: Array

    def integrate(self, function: Callable[[Array], Array], left: Array, right: Array) -> Array:
        """The integral over each panel."""
        width = right - left
        return self.weights @ function(left + width * self.nodes[:, None]) * width


def _lobatto(count: int) -> Rule:
    """Abramowitz and Stegun, 25.4.32."""
    polynomial = legendre.Legendre.basis(count - 1)
    nodes = np.r_[-1, polynomial.deriv().roots().real, 1]
    return Rule((nodes + 1) / 2, 1 / (count * (count - 1) * polynomial(nodes) ** 2))


def _gauss(count: int) -> Rule:
    nodes, weights = legendre.leggauss(count)
    return Rule((nodes + 1) / 2, weights / 2)


LOBATTO = _lobatto(11)  # It includes a panel's ends, so a jump cannot hide between two panels.
GAUSS = _gauss(4)  # Enough for a cell over which the function changes little.


class Panels(NamedTuple):
    """Adjacent panels in order, each with its integral and a bound on that integral's error."""

    left: Array
    right: Array
    values: Array
    errors: Array


def adaptive(
    function: Callable[[Array], Array], edges: Array, negligible: float = NEGLIGIBLE_SHARE
) -> Panels:
    """Halve the panels between ``edges`` until each is exact, or errs by a negligible share."""
    left, right = edges[:-1], edges[1:]
    whole = LOBATTO.integrate(function, left, right)
    floor = max(negligible * np.abs(whole[np.isfinite(whole)]).sum(), np.finfo(float).tiny)
    parent_error = np.full(len(left), np.inf)
    finished = []
    for halvings in range(1, MAX_HALVINGS + 1):
        middle = (left + right) / 2
        halves = LOBATTO.integrate(function, np.r_[left, middle], np.r_[middle, right])
        halves = halves.reshape(2, -1)
        values = halves.sum(axis=0)
        errors = np.abs(values - whole)
        is_noise = (errors < ROUNDING_NOISE * np.abs(values)) & (errors > parent_error / 8)
        rough = (errors > floor + RELATIVE_TOLERANCE * np.abs(values)) & ~is_noise
        rough &= halvings < MAX_HALVINGS
        if rough.sum() > MAX_HALVED_AT_ONCE:
            rough &= errors > np.sort(errors[rough])[-MAX_HALVED_AT_ONCE]
        finished.append(np.array([left, right, values, errors])[:, ~rough])
        if not rough.any():
            break
        left, right = np.r_[left[rough], middle[rough]], np.r_[middle[rough], right[rough]]
        whole, parent_error = halves[:, rough].ravel(), np.tile(errors[rough], 2)
    columns = np.concatenate(finished, axis=1)
    return Panels(*columns[:, np.argsort(columns[0])])
