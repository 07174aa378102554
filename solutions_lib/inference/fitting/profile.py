"""Where the likelihood-ratio statistic reaches its critical value, on one side of the estimate."""

import math
from collections.abc import Callable

import numpy as np

from ...formulas.symbols import Ranged
from ...numerics.newton import Axis

MAX_DOUBLINGS = 150  # Steps that double this often span any sensible range of floats.
TOLERANCE = 1e-12  # Of the bracket's width.


def interval_end(
    excess: Callable[[float], float], span: Ranged, centre: float, step: float
) -> float:
    """The furthest value, in the direction of ``step``, before ``excess`` turns positive."""
    from scipy.optimize import brentq  # It takes longer to import than most fits take.

    direction = math.copysign(1, step)
    axis = Axis(np.float64(span.low), np.float64(span.high))
    edge = float(axis.high if step > 0 else axis.low)
    if centre == edge:
        return edge
    if span.is_integer:
        return _whole_end(excess, centre, edge, direction * math.ceil(abs(step)))
    inner = centre if span.contains(centre) else np.nextafter(centre, edge) + direction * 1e-300
    for _ in range(MAX_DOUBLINGS):
        outer = inner + step
        if not span.contains(outer):
            outer = float(axis.moved(np.float64(inner), direction))
        if not span.contains(outer) or outer == inner:
            break
        if excess(outer) > 0:
            return float(brentq(excess, inner, outer, xtol=TOLERANCE * abs(outer - inner)))
        inner, step = outer, 2 * step
    return edge


def _whole_end(excess: Callable[[float], float], inner: float, edge: float, step: float) -> float:
    """The same among the integers, by doubling and then bisection."""
    while True:
        outer = min(inner + step, edge) if step > 0 else max(inner + step, edge)
        if excess(outer) > 0:
            break
        if outer == edge or abs(outer) > 2**40:  # Further out, rounding swamps the likelihood.
            return edge
        inner, step = outer, 2 * step
    while abs(outer - inner) > 1:
        middle = (inner + outer) // 2
        inner, outer = (inner, middle) if excess(middle) > 0 else (middle, outer)
    return inner
