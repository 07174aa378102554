"""A formula at x = origin + offset, written so that a tiny offset is not lost in rounding.

Where a part such as 1 - x^a vanishes at the origin, it is replaced by its change from there, found
by rules that subtract nothing: Reps and Rall, "Computational divided differencing", Higher-Order
and Symbolic Computation 16 (2003).
"""

import sympy as sp
from sympy.codegen.cfunctions import expm1, log1p
from sympy.core.relational import Relational

from .special import Grouped

MAX_EXPANDED_POWER = 8
MAX_OPERATIONS_TO_CANCEL = 20


def shifted(value: sp.Expr, x: sp.Symbol, origin: sp.Expr, offset: sp.Symbol) -> sp.Expr:
    """``value`` with origin + offset for x."""

    def at_origin(part: sp.Expr) -> sp.Expr:
        return part.xreplace({x: origin})

    def moved(part: sp.Basic) -> sp.Basic:
        if not part.has(x):
            return part
        if part == x:
            return origin + offset
        if isinstance(part, Relational):
            return part.func(moved(part.lhs - part.rhs), 0)
        if isinstance(part, sp.Add | sp.log | sp.sin | sp.cos) and _is_zero(at_origin(part)):
            exact = change(part)
            if not exact.has(sp.zoo, sp.nan, sp.oo, -sp.oo):
                return exact
        result = part.func(*map(moved, part.args))
        if not result.is_Add:
            return result
        constant, varying = result.as_independent(offset, as_Add=True)
        return Grouped(constant) + varying if constant.is_Add else result

    def change(part: sp.Expr) -> sp.Expr:
        """``part`` at origin + offset, less its value at the origin."""
        if not part.has(x):
            return sp.S.Zero
        if part == x:
            return offset
        before = at_origin(part)
        if part.is_Add:
            return sp.Add(*map(change, part.args))
        if before == 0 and not isinstance(part, sp.log | sp.sin | sp.cos):
            return moved(part)
        if part.is_Mul:
            first, rest = part.as_two_terms()
            return change(first) * moved(rest) + at_origin(first) * change(rest)
        if part.is_Pow:
            return power_change(*part.args)
        inner = part.args[0]
        if isinstance(part, sp.exp):
            return before * expm1(change(inner))
        if isinstance(part, sp.log):
            return log1p(change(inner) / at_origin(inner))
        if isinstance(part, sp.sin | sp.cos):
            half = change(inner) / 2
            middle = at_origin(inner) + half
            return 2 * sp.sin(half) * (sp.cos(middle) if part.func == sp.sin else -sp.sin(middle))
        return part.func(*map(moved, part.args)) - before

    def power_change(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        old, new = at_origin(base), moved(base)
        if exponent.is_Integer and abs(exponent) <= MAX_EXPANDED_POWER:  # The base may be negative.
            n = abs(exponent)
            rise = change(base) * sp.Add(*(new**i * old ** (n - 1 - i) for i in range(n)))
            return rise if exponent > 0 else -rise / (new * old) ** n
        if old == 0:
            return new ** moved(exponent) - at_origin(base**exponent)
        log_change = moved(exponent) * log1p(change(base) / old) + change(exponent) * sp.log(old)
        return at_origin(base**exponent) * expm1(log_change)

    try:
        return moved(value)
    except (TypeError, ValueError):  # A comparison with a part that is undefined at the origin.
        return value.xreplace({x: origin + offset})


def _is_zero(value: sp.Expr) -> bool:
    if value == 0 or not value.is_Add or value.is_number:
        return bool(value == 0)
    is_small = sp.count_ops(value) <= MAX_OPERATIONS_TO_CANCEL and all(
        abs(power.exp) <= MAX_EXPANDED_POWER for power in value.atoms(sp.Pow) if power.exp.is_number
    )
    return bool(is_small and not value.atoms(sp.Function) and sp.cancel(value) == 0)
