"""Integrals, series, derivatives, limits and maxima of a formula, each with its error."""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import integrate as scipy_integrate

from ..formulas.reading import Tree
from .matrices import Matrix
from .world import UndecidedError, UndefinedError, Value, World

ROUNDING = 4e-16
_NOISE = 1e-10  # The relative error of a value that is itself an integral or a derivative.
_SERIES_LENGTHS = (80, 160, 600)
# Steps towards a limit, as powers of 4. The last ones need a formula that is cheap at a large n.
_APPROACH = range(2, 10)


def at_nodes(world: World, variable: Tree, body: Tree, nodes: Any) -> Any:
    values = world.binding({variable: nodes}, depth=world.depth + 1).value(body)
    if isinstance(values, Matrix):
        raise UndecidedError("a list cannot be integrated or summed")
    return values + np.zeros(np.shape(nodes))


def _quadrature(world: World, variable: Tree, body: Tree, low: Value, high: Value) -> Any:
    probe = world.along_new_axis([0.5]) + np.zeros(np.broadcast(low, high).shape)
    zeros = np.zeros(at_nodes(world, variable, body, probe).shape[1:])

    def integrand(nodes: Any) -> Any:
        first = np.moveaxis(nodes.reshape(*zeros.shape, -1), -1, 0)
        return np.moveaxis(at_nodes(world, variable, body, first), 0, -1).reshape(nodes.shape)

    return scipy_integrate.tanhsinh(
        integrand,
        low + zeros,
        high + zeros,
        minlevel=5,
        maxlevel=8,
        preserve_shape=True,
        atol=1e-300,
        rtol=1e-11,
    )


def _beside_the_ends(world: World, variable: Tree, body: Tree, low: Value, high: Value) -> Any:
    """About how much of a pole lies nearer to an end than any double does."""
    ends = np.array(np.broadcast_arrays(low + np.zeros((1,) * world.depth), high))
    nodes = np.nextafter(ends, ends[::-1])
    return 10 * np.nansum(
        np.abs(
            at_nodes(world, variable, body, nodes)
            * np.where(np.isfinite(ends), nodes - ends, np.nan)
        ),
        axis=0,
    )


def integral(
    world: World, variable: Tree, body: Tree, low: Value, high: Value, *, is_tail: bool = False
) -> Value:
    """By tanh-sinh quadrature. If that fails, cutting off its ends shows whether it diverges."""
    if not np.ndim(low + high) and math.isfinite(low) and high == math.inf and not is_tail:
        # The rule maps an infinite range to a finite one, which would blur a pole at the low end.
        return integral(world, variable, body, low, low + 1) + integral(
            world, variable, body, low + 1, high, is_tail=True
        )
    result = _quadrature(world, variable, body, low, high)
    size = np.abs(result.integral)
    result.error = result.error + _beside_the_ends(world, variable, body, low, high)
    if (
        np.ndim(size)
        or (result.success and result.error < 0.1 * size)
        or result.error < 1e-6 * size + 1e-13
    ):
        # Without convergence, as across a jump, the rule's own estimate is too hopeful.
        rough = np.where(result.success, 0, np.sqrt(result.error * size).clip(1e-8 * size))
        return world.blur(
            result.integral[()], result.error + rough + 1e-11 * size + 1e-15 * ~result.success
        )

    def cut_off(gap: float) -> float:
        ends = [
            end + way * gap if math.isfinite(end) else -way / gap
            for end, way in ((low, 1), (high, -1))
        ]
        return float(_quadrature(world, variable, body, *ends).integral)

    if _diverges(values := [cut_off(gap) for gap in (1e-1, 1e-2, 1e-3, 1e-4, 1e-5)]):
        return math.copysign(math.inf, values[-1])
    return world.blur(result.integral[()], max(result.error, 1e-4 * size))


def series(world: World, variable: Tree, body: Tree, first: float) -> Value:
    """The sum from ``first`` to infinity."""
    for length in _SERIES_LENGTHS:
        terms = at_nodes(world, variable, body, world.along_new_axis(first + np.arange(length)))
        if not np.isfinite(terms).all():
            if np.ndim(terms) == 1 and _grows(terms[np.isfinite(terms)]):
                return math.copysign(math.inf, terms[np.isfinite(terms)][-1])
            raise UndefinedError("the terms of a series overflow")
        size, tail = np.abs(terms).sum(axis=0), np.abs(terms[-length // 8 :]).sum(axis=0)
        if np.all(tail <= 1e-13 * size):
            break
    if np.ndim(terms) == 1 and _grows(terms):
        return math.copysign(math.inf, terms[-1])
    return world.blur(terms.sum(axis=0), 20 * tail + 1e-13 * size)


def _grows(terms: Any) -> bool:
    last = terms[-10:]
    return len(last) == 10 and bool(
        np.all(last * last[0] > 0) and np.all(np.diff(np.abs(last)) >= 0)
    )


def derivative(world: World, function: Callable[[Value], Value], at: Value, order: int) -> Value:
    """Central differences with Richardson's extrapolation; near an edge, with smaller steps."""
    weights = [(-1) ** k * math.comb(order, k) for k in range(order + 1)]

    def difference(step: Value) -> tuple[Value, Value]:
        """The difference quotient, and the size of the function's values."""
        values = [function(at + (order / 2 - k) * step) for k in range(order + 1)]
        if any(isinstance(value, Matrix) for value in values):
            raise UndecidedError("a list cannot be differentiated; take its entries in turn")
        height = np.abs(values[0])
        total = sum(w * value for w, value in zip(weights, values, strict=True))
        return world.blur(total, ROUNDING * height) / step**order, height

    best: Value = np.nan
    least: Value = np.inf
    for share in (2e-2, 2e-3, 2e-4):
        step = share * np.maximum(np.abs(at), 0.1)
        try:
            (coarse, _), (middle, _), (fine, height) = (difference(step / k) for k in (1, 2, 4))
        except UndefinedError:
            continue
        rough, better = (4 * middle - coarse) / 3, (4 * fine - middle) / 3
        error = np.abs(better - rough) / 15
        best = np.where(error < least, better + (better - rough) / 15, best)[()]
        least = np.fmin(error, least)
        noise = _NOISE * height / step**order  # A smaller step would only magnify it.
        if np.all(least <= 1e-7 * np.abs(best) + 1e-12 + noise):
            break
    return world.blur(best, least)


def approach(target: float, from_below: bool = False) -> list[float]:
    """Values that close in on ``target``."""
    if math.isinf(target):
        return [math.copysign(4.0**power, target) for power in _APPROACH]
    return [target + (-1 if from_below else 1) * 4.0**-power for power in _APPROACH]


def _diverges(values: list[float]) -> bool:
    steps = np.diff(values[-4:])
    if math.isinf(values[-1]):
        return True
    is_steady = np.all(steps * values[-1] > 0) and np.all(
        np.abs(steps[1:]) > 0.98 * np.abs(steps[:-1])
    )
    return bool(is_steady and abs(steps[-1]) > 1e-3 * abs(values[-1]))


def limit(world: World, values: Iterable[Callable[[], float]]) -> float:
    """The limit of a sequence by Aitken's extrapolation, from as many terms as can be found."""
    found: list[float] = []
    for term in values:
        try:
            value = term()
        except UndefinedError:
            value = math.nan
        if math.isnan(value):
            break
        found.append(value)
        if math.isinf(value):
            return value
        if len(found) >= 4 and world.trial.is_costly:
            break
    if len(found) < 4:
        raise UndefinedError("too few terms of the limit can be found")
    if _diverges(found):
        return math.copysign(math.inf, found[-1])

    def extrapolated(a: float, b: float, c: float) -> float:
        return c - (c - b) ** 2 / (c - 2 * b + a) if abs(c - b) < 0.9 * abs(b - a) else c

    guesses = [extrapolated(*found[i : i + 3]) for i in range(len(found) - 2)]
    # Rounding may spoil the last terms, so take the guess that moved least.
    error, value = min((abs(b - a), b) for a, b in itertools.pairwise(guesses))
    size = abs(found[0] - value)
    world.trial.reach = max(size, world.trial.reach)
    return float(world.blur(value, error / 4 + 1e-9 * size))


def extreme(world: World, variable: Tree, body: Tree, largest: bool) -> float:
    """The supremum or infimum over a variable's range, by ever finer grids."""
    span, sign = world.glossary.span(variable), 1 if largest else -1
    reach = np.geomspace(1e-7, 1e4, 220)
    grid = np.concatenate([span.low + reach, span.high - reach, reach, -reach])
    if span.integer:
        grid = np.concatenate([np.round(grid), [span.low, span.high], np.arange(-200, 200)])
    inside = (grid > span.low - span.integer) & (grid < span.high + span.integer)
    grid, best = np.unique(grid[inside & np.isfinite(grid)]), [math.nan]
    for _ in range(1 if span.integer else 5):
        values = np.nan_to_num(
            sign * at_nodes(world, variable, body, grid),
            nan=-np.inf,
            posinf=np.inf,
            neginf=-np.inf,
        )
        peak = int(values.argmax())
        best.append(values[peak])
        grid = np.linspace(grid[max(peak - 1, 0)], grid[min(peak + 1, len(grid) - 1)], 41)
    return float(world.blur(sign * best[-1], 1e-6 * abs(best[-1]) + 1e-7))
