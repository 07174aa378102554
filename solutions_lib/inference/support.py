"""Where a typed density is really positive, when conditions such as x <= theta say so."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import sympy as sp
from sympy.core.relational import Relational

from ..formulas.points import Point, probe_points
from ..formulas.symbols import Ranged, symbol
from ..numerics.expressions import kinks
from ..numerics.pieces import (
    SWITCHES,
    between,
    cases,
    corners,
    cut,
    known_zeros,
    possible_signs,
    smooth_form,
    zeros,
)

WITNESSES = 4
MAX_TABLE = 200
BESIDE = sp.Rational(1, 10**40)  # How far from a corner its two limits are taken.
DIGITS = 60
CONTINUITY = 1e-8  # Limits closer than this share of the density nearby count as equal.


class Supported(NamedTuple):
    """A density's expression, and the two ends between which it holds."""

    expression: sp.Expr
    low: sp.Expr
    high: sp.Expr


def zero_elsewhere(density: sp.Expr) -> sp.Expr:
    """A density in pieces is 0 where none of its conditions holds."""
    return density.replace(
        lambda part: isinstance(part, sp.Piecewise) and part.args[-1].cond != sp.true,
        lambda part: sp.Piecewise(*part.args, (0, True)),
    )


def truncated(
    formula: sp.Expr, x: sp.Symbol, ends: tuple[sp.Expr, sp.Expr], parameter: Ranged
) -> tuple[sp.Expr, tuple[sp.Expr, sp.Expr]]:
    """A density and its support. Its own conditions keep it to ``ends``, even as a prior."""
    free, (low, high) = symbol("x", "-oo", "oo", integer=False), ends
    above = sp.true if low == parameter.low else free >= low
    below = sp.true if high == parameter.high else free <= high
    formula = sp.Piecewise((formula.xreplace({x: free}), above & below), (0, True))
    return formula, (sp.floor(parameter.low), sp.ceiling(parameter.high)) if x.is_integer else (
        parameter.low,
        parameter.high,
    )


def listed_points(density: sp.Expr, x: sp.Symbol) -> list[sp.Expr] | None:
    """The values that conditions such as x == 1/2 list, if the density is 0 at all others."""
    tests = [test for test in density.atoms(sp.Eq) if test.has(x)]
    points = known_zeros([test.lhs - test.rhs for test in tests], x)
    if not points or not all(point.is_number for point in points):
        return None
    return sorted(points) if density.xreplace(dict.fromkeys(tests, sp.false)) == 0 else None


def narrowed(typed: Supported, x: sp.Symbol, discrete: bool) -> Supported:
    """Without the stretches at either end on which the density is 0, and the conditions for them.

    If the ends would not be the same formulas for all parameter values, nothing changes.
    """
    density, low, high = typed
    places = corners(density, x)
    if not places or not _can_switch_off(density):
        return typed
    unknowns = sp.Tuple(*typed).free_symbols - {x}
    ends, inside = set(), []
    try:
        for order in cases(lambda is_at_most: cut(low, high, places, is_at_most), [low < high]):
            conditions = [low < high, *order.outcomes]
            witnesses = probe_points(unknowns, WITNESSES, conditions, decades=2)
            stretches = {
                pair: [point | {x: between(*pair).xreplace(point)} for point in witnesses]
                for pair in itertools.pairwise(order.result)
            }
            alive = [pair for pair, at in stretches.items() if smooth_form(density, x, at) != 0]
            if alive:  # Otherwise these values are no distribution, as with a > b in U(a, b).
                ends.add((alive[0][0], alive[-1][1]))
                pairs = list(stretches)
                for pair in pairs[pairs.index(alive[0]) : pairs.index(alive[-1]) + 1]:
                    inside += stretches[pair]
    except (ValueError, TypeError, NotImplementedError):
        return typed
    if len(ends) != 1:
        return typed
    start, stop = ends.pop()
    if not discrete:
        return Supported(smooth_form(density, x, inside), start, stop)
    if any(test.has(x) for test in density.atoms(sp.Eq, sp.Ne)):
        return typed
    return _on_integers(typed, x, start, stop, inside)


def _can_switch_off(density: sp.Expr) -> bool:
    """A quick test that spares a density such as exp(-|x - mu|) the search for zeros and jumps."""
    factors = (f for f in sp.Mul.make_args(density) if not isinstance(f, sp.exp))
    return bool(density.has(Relational, sp.sign) or any(f.has(*SWITCHES) for f in factors))


def _on_integers(
    typed: Supported, x: sp.Symbol, start: sp.Expr, stop: sp.Expr, inside: list[Point]
) -> Supported:
    """Here it matters whether an end itself carries mass."""
    density = typed.expression
    ends = []
    for end, typed_end, inwards in ((start, typed.low, 1), (stop, typed.high, -1)):
        is_moved = end != typed_end
        if is_moved and end.is_number and not end.is_integer:
            end = sp.ceiling(end) if inwards > 0 else sp.floor(end)
        elif is_moved and density.xreplace({x: end}).xreplace(inside[0]) == 0:
            end += inwards
        elif end.is_finite:
            inside = [*inside, inside[0] | {x: end.xreplace(inside[0])}]
        ends.append(end)
    # A single integer at a typed end, as in x <= 0, lies in no stretch and must not be lost.
    for end, typed_end in zip(ends, typed[1:], strict=True):
        if typed_end.is_finite and (end - typed_end).xreplace(inside[0]) != 0:
            at_typed_end = density.xreplace({x: typed_end}).xreplace(inside[0])
            if at_typed_end != 0:
                return typed
    return Supported(smooth_form(density, x, inside), *ends)


def table_constraints(
    supported: Supported,
    x: sp.Symbol,
    points: list[sp.Expr] | None,
    parameters: Iterable[sp.Symbol],
) -> list[sp.Basic]:
    """That no entry of a table is negative, unless the parameters' ranges already say so."""
    density, low, high = supported
    parameters = set(parameters)
    if not density.has(sp.Piecewise):
        return []
    if points is None and low.is_Integer and high.is_Integer and high - low <= MAX_TABLE:
        points = [sp.Integer(value) for value in range(low, high + 1)]
    entries = dict.fromkeys(density.xreplace({x: point}) for point in points or ())
    varying = (e for e in entries if e.free_symbols and e.free_symbols <= parameters)
    return [entry >= 0 for entry in varying if -1 in possible_signs(entry)]


def has_moving_jump(
    supported: Supported, x: sp.Symbol, parameters: Iterable[sp.Symbol], discrete: bool
) -> bool:
    """Whether the density jumps, or starts to be 0, at a place that depends on a parameter."""
    density, low, high = supported
    parameters = list(parameters)
    if any(s.has(x) and s.has(*parameters) for s in density.atoms(sp.floor, sp.ceiling)):
        return True
    moving = [kink for kink in kinks(density) if kink.has(x) and kink.has(*parameters)]
    if not moving or not _can_switch_off(density):
        return False
    if any(zeros(kink, x) is None for kink in moving):
        return bool(density.has(Relational, sp.sign))
    unknowns = sp.Tuple(*supported).free_symbols - {x}
    for point in probe_points(unknowns, 3 * WITNESSES, [low < high], decades=1):
        for corner in known_zeros(moving, x):
            place = corner.xreplace(point)
            if place.is_real and low.xreplace(point) < place < high.xreplace(point):
                if discrete and density.has(Relational, sp.sign):
                    return True
                left, right = (
                    density.xreplace(point | {x: (place + side).evalf(DIGITS)}).evalf(DIGITS)
                    for side in (-BESIDE, BESIDE)
                )
                if abs(left - right) > CONTINUITY * (abs(left) + abs(right)) and not (
                    left * right != 0 and abs(left) + abs(right) < sp.sqrt(BESIDE)
                ):
                    return True
    return False
