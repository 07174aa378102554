"""Reading a density's structure, and turning expressions into NumPy functions on the log scale."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import sympy as sp
from sympy.codegen.cfunctions import expm1, log1p

from ..formulas.functions import Phi
from .special import NUMPY_CODE, InverseExpm1, LogExpm1, LogGamma, LogNormalMass, LogSumExp
from .special import Array as Array
from .special import LogAbs as LogAbs

MAX_FACTORIAL = 100_000
MAX_BITS = 4_000_000
_GAMMAS = (sp.gamma, sp.factorial, sp.binomial, sp.beta, sp.loggamma, sp.polygamma)


def log_abs(value: sp.Expr, is_positive: Callable[[sp.Expr], bool]) -> sp.Expr:
    """log|value| as a sum, with products, powers and factorials taken apart."""

    def log(part: sp.Expr) -> sp.Expr:
        if isinstance(part, sp.exp):
            return part.args[0]
        if part.is_Mul:
            return sp.Add(*map(log, part.args))
        if part.is_Pow:
            return part.exp * log(part.base)
        if isinstance(part, sp.gamma | sp.factorial | sp.binomial | sp.beta):
            return _log_of_gammas(part)
        if isinstance(part, sp.cosh):
            return LogSumExp(part.args[0], -part.args[0]) - sp.log(2)
        if isinstance(part, sp.Piecewise):
            return sp.Piecewise(*((log(piece), where) for piece, where in part.args))
        if (mass := _as_normal_mass(part)) is not None:
            return log(mass.factor) + LogNormalMass(mass.low, mass.high)
        if part.is_number:
            return sp.log(abs(part)) if part != 0 else -sp.oo
        if part.is_Add and part.has(sp.exp, sp.factorial) and all(map(is_positive, part.args)):
            return LogSumExp(*map(log, part.args))
        if part.is_Add and len(part.args) == 2 and part.has(sp.exp):
            if sp.denom(fraction := sp.together(part)).is_Add:
                return log(fraction)  # As in 1 - 1/(1 + exp(-u)), which would cancel.
            first, second = part.args
            if (first * second).is_negative:
                return log(first) + LogExpm1(log(second) - log(first))
        return sp.log(part) if is_positive(part) else LogAbs(part)

    return log(value)


def _log_of_gammas(value: sp.Expr) -> sp.Expr:
    a, b = value.args[0], value.args[-1]
    if isinstance(value, sp.beta):
        return LogGamma(a) + LogGamma(b) - LogGamma(a + b)
    if isinstance(value, sp.binomial):
        return LogGamma(a + 1) - LogGamma(b + 1) - LogGamma(a - b + 1)
    return LogGamma(a + 1 if isinstance(value, sp.factorial) else a)


class _NormalMass(NamedTuple):
    """factor * (Φ(high) - Φ(low))"""

    factor: sp.Expr
    low: sp.Expr
    high: sp.Expr


def _as_normal_mass(value: sp.Expr) -> _NormalMass | None:
    """Read 1 - Φ(z), Φ(b) - Φ(a) and the like, however they are written."""
    constant, slopes = sp.S.Zero, defaultdict[sp.Expr, sp.Expr](int)
    for term in sp.Add.make_args(value):
        factor, rest = term.as_coeff_Mul()
        if rest == 1:
            constant += factor
        elif isinstance(rest, Phi):
            slopes[rest.args[0]] += factor
        elif isinstance(rest, sp.erf):  # erf(u) = 2 Φ(√2 u) - 1
            constant -= factor
            slopes[sp.sqrt(2) * rest.args[0]] += 2 * factor
        elif isinstance(rest, sp.erfc):  # erfc(u) = 2 Φ(-√2 u)
            slopes[-sp.sqrt(2) * rest.args[0]] += 2 * factor
        else:
            return None
    match list(slopes.items()):
        case [(z, slope)] if constant == 0:
            return _NormalMass(slope, -sp.oo, z)
        case [(z, slope)] if constant == -slope:
            return _NormalMass(constant, -sp.oo, -z)
        case [(a, other), (b, slope)] if constant == 0 and other == -slope:
            return _NormalMass(slope, a, b)
        case [(a, other), (b, slope)] if constant == -slope and other == slope:
            return _NormalMass(slope, -a, b)
    return None


def without_cancellation(value: sp.Expr) -> sp.Expr:
    """The same value, with each difference of normal probabilities found as one quantity."""

    def rewritten(part: sp.Expr) -> sp.Expr:
        if (mass := _as_normal_mass(part)) is None:
            return part
        sign = 1 if mass.low.is_infinite else sp.sign(mass.high - mass.low)
        return mass.factor * sign * sp.exp(LogNormalMass(mass.low, mass.high))

    return value.replace(lambda part: part.is_Add and part.has(Phi, sp.erf, sp.erfc), rewritten)


def with_log1p(value: sp.Expr) -> sp.Expr:
    """The same value, exact in log(1 + u) for a tiny u."""
    return value.replace(
        lambda part: isinstance(part, sp.log) and part.args[0].as_coeff_Add()[0] == 1,
        lambda part: log1p(part.args[0] - 1, evaluate=False),
    )


def readable(value: sp.Expr) -> sp.Expr:
    """The same expression in SymPy's own functions."""
    value = value.replace(LogAbs, lambda inner: sp.log(sp.Abs(inner)))
    value = value.replace(LogGamma, sp.loggamma).replace(expm1, lambda u: sp.exp(u) - 1)
    value = value.replace(InverseExpm1, lambda u: 1 / (sp.exp(u) - 1))
    value = value.replace(LogExpm1, lambda u: sp.log(sp.Abs(sp.exp(u) - 1)))
    value = value.replace(LogNormalMass, _readable_normal_mass)
    return value.replace(LogSumExp, lambda *terms: sp.log(sp.Add(*map(sp.exp, terms))))


def _readable_normal_mass(low: sp.Expr, high: sp.Expr) -> sp.Expr:
    return sp.log(Phi(high) if low.is_infinite else sp.Abs(Phi(high) - Phi(low)))


def derivative(value: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    """The derivative away from any kinks."""
    result = value.diff(variable).replace(sp.DiracDelta, lambda *_: sp.S.Zero)
    return result.replace(
        lambda part: isinstance(part, sp.Derivative) and isinstance(part.expr, sp.sign),
        lambda _: sp.S.Zero,
    )


def linear_root(value: sp.Expr, variable: sp.Symbol) -> sp.Expr | None:
    """Where ``value`` is zero, if it is linear in ``variable``."""
    constant, rest = value.as_independent(variable, as_Add=True)
    slope = sp.Add(*(term / variable for term in sp.Add.make_args(rest)))
    return None if rest == 0 or slope.has(variable) else -constant / slope


def kinks(value: sp.Expr) -> set[sp.Expr]:
    """Expressions at whose zeros ``value`` is not smooth."""
    corners = {part.args[0] for part in value.atoms(sp.Abs, sp.sign)}
    corners |= {part.lhs - part.rhs for part in value.atoms(sp.core.relational.Relational)}
    corners |= {
        a - b for part in value.atoms(sp.Min, sp.Max) for a, b in combinations(part.args, 2)
    }
    return {factor for corner in corners for factor in sp.Mul.make_args(sp.factor_terms(corner))}


def poles(value: sp.Expr) -> set[sp.Expr]:
    """Expressions at whose zeros ``value`` may be infinite."""
    denominators = {power.base for power in value.atoms(sp.Pow) if not power.exp.is_positive}
    return denominators | {logarithm.args[0] for logarithm in value.atoms(sp.log)}


def roots_in(parts: set[sp.Expr], variable: sp.Symbol) -> list[sp.Expr]:
    """The zeros of those ``parts`` that are linear in ``variable``."""
    roots = {linear_root(part, variable) for part in parts}
    return sorted(roots - {None}, key=sp.default_sort_key)


def substituted(value: sp.Expr, swaps: Mapping[sp.Expr, sp.Expr]) -> sp.Expr:
    """``value.xreplace(swaps)``, unless SymPy would set about writing out a huge exact number."""
    for part in sp.postorder_traversal(value):
        if not isinstance(part, (sp.Pow, *_GAMMAS)) or not part.has(*swaps):
            continue
        arguments = [argument.xreplace(swaps) for argument in part.args]
        if part.is_Pow:
            base, exponent = arguments
            bits = [max(abs(r.p), r.q).bit_length() - 1 for r in base.atoms(sp.Rational)]
            is_huge = exponent.is_Rational and abs(exponent) * max(bits, default=0) > MAX_BITS
            is_huge = is_huge and not (base.is_Add and base.free_symbols)
        else:
            is_huge = all(a.is_Rational and abs(a) > MAX_FACTORIAL for a in arguments)
        if is_huge:
            raise ValueError(
                f"The exact value of {part} would be too large: the limits are a factorial of "
                f"{MAX_FACTORIAL:,} and a number of {MAX_BITS:,} bits. Use at(...), which is "
                "numerical."
            )
    return value.xreplace(swaps)


def numeric(arguments: Sequence[sp.Symbol], value: sp.Expr | list[sp.Expr]) -> Callable[..., Any]:
    """A vectorised function of ``arguments``. The generated code holds none of the typed names."""
    return _compiled(tuple(arguments), tuple(value) if isinstance(value, list) else value)


@functools.lru_cache(maxsize=2048)
def _compiled(
    arguments: tuple[sp.Symbol, ...], value: sp.Expr | tuple[sp.Expr, ...]
) -> Callable[..., Any]:
    stand_ins = {a: sp.Symbol(f"_a{i}", **a.assumptions0) for i, a in enumerate(arguments)}

    def prepare(part: sp.Expr) -> sp.Expr:
        part = without_cancellation(part)
        # NumPy cannot take the logarithm or root of an integer past 64 bits.
        huge = {r for r in part.atoms(sp.Rational) if max(abs(r.p), r.q) > 2**62}
        part = part.xreplace({number: number.evalf(17) for number in huge})
        part = part.replace(
            lambda e: isinstance(e, sp.Derivative) and isinstance(e.expr, sp.zeta),
            lambda e: sp.Function("_zeta_derivative")(e.expr.args[0], e.derivative_count),
        ).replace(sp.Subs, lambda e, old, new: e.xreplace(dict(zip(old, new, strict=True))))
        part = part.replace(sp.binomial, sp.Function("_binomial"))
        return part.xreplace(stand_ins).replace(sp.polygamma, sp.Function("_polygamma"))

    body = [prepare(part) for part in value] if isinstance(value, tuple) else prepare(value)
    function: Callable[..., Any] = sp.lambdify(
        list(stand_ins.values()),
        body,
        [NUMPY_CODE, "scipy", "numpy"],
        cse=isinstance(value, tuple),
        docstring_limit=0,
    )
    return function
