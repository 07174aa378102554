"""Reading a density's structure, and turning expressions into NumPy functions on the log scale."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from numpy.typing import NDArray
from scipy import special
from sympy.codegen.cfunctions import expm1

Array = NDArray[Any]


class LogAbs(sp.Function):
    """log|u|, for a factor whose sign SymPy cannot tell."""

    is_real = True

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return 1 / self.args[0]


class LogGamma(sp.Function):
    """SymPy's own loggamma turns into log(gamma(k)) for an integer k, and that overflows."""

    is_real = True

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.polygamma(0, self.args[0])


class LogSumExp(sp.Function):
    """log(exp(a) + exp(b) + ...), which stays finite where the sum would overflow or vanish."""

    is_real = True

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.exp(self.args[argindex - 1] - self)


class LogExpm1(sp.Function):
    """log|exp(u) - 1|, which neither cancels near 0 nor overflows far from it."""

    is_real = True

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return -1 / expm1(-self.args[0])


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
        if part.is_number:
            return sp.log(abs(part)) if part != 0 else -sp.oo
        if part.is_Add and part.has(sp.exp, sp.factorial) and all(map(is_positive, part.args)):
            return LogSumExp(*map(log, part.args))
        if part.is_Add and len(part.args) == 2 and part.has(sp.exp):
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


def readable(value: sp.Expr) -> sp.Expr:
    """The same expression in SymPy's own functions."""
    value = value.replace(LogAbs, lambda inner: sp.log(sp.Abs(inner)))
    value = value.replace(LogGamma, sp.loggamma).replace(expm1, lambda u: sp.exp(u) - 1)
    value = value.replace(LogExpm1, lambda u: sp.log(sp.Abs(sp.exp(u) - 1)))
    return value.replace(LogSumExp, lambda *terms: sp.log(sp.Add(*map(sp.exp, terms))))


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
    corners |= {part.args[0] - part.args[1] for part in value.atoms(sp.Min, sp.Max)}
    return {factor for corner in corners for factor in sp.Mul.make_args(sp.factor_terms(corner))}


def poles(value: sp.Expr) -> set[sp.Expr]:
    """Expressions at whose zeros ``value`` may be infinite."""
    denominators = {power.base for power in value.atoms(sp.Pow) if not power.exp.is_positive}
    return denominators | {logarithm.args[0] for logarithm in value.atoms(sp.log)}


def roots_in(parts: set[sp.Expr], variable: sp.Symbol) -> list[sp.Expr]:
    roots = {linear_root(part, variable) for part in parts}
    return sorted(roots - {None}, key=sp.default_sort_key)


def _polygamma(order: int, value: Array) -> Array:
    """Several times quicker than scipy.special.polygamma, which would take half of a gamma fit."""
    if order != 1:
        return special.polygamma(order, value) if order else special.psi(value)
    if np.size(value) < 200:
        return special.zeta(2, value)
    # Ten steps of the recurrence, then the asymptotic series in the Bernoulli numbers.
    far = 1 / (value + 10)
    series = np.polyval([-691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6, 1], far**2)
    return sum(1 / np.square(value + step) for step in range(10)) + far * (series + far / 2)


_NUMERIC = {
    "LogAbs": lambda value: np.log(np.abs(value)),
    "LogExpm1": lambda u: np.maximum(u, 0) + np.log(-np.expm1(-np.abs(u))),
    "_zeta_derivative": np.vectorize(lambda s, order: float(mpmath.zeta(s, 1, order))),
    "_binomial": special.binom,
    "LogGamma": special.gammaln,
    "LogSumExp": lambda *terms: functools.reduce(np.logaddexp, terms),
    "_polygamma": _polygamma,
}


def numeric(arguments: Sequence[sp.Symbol], value: sp.Expr | list[sp.Expr]) -> Callable[..., Any]:
    """A vectorised function of ``arguments``. The generated code holds none of the typed names."""
    stand_ins = {a: sp.Symbol(f"_a{i}", **a.assumptions0) for i, a in enumerate(arguments)}

    def prepare(part: sp.Expr) -> sp.Expr:
        # NumPy cannot take the logarithm or root of an integer past 64 bits.
        huge = {r for r in part.atoms(sp.Rational) if max(abs(r.p), r.q) > 2**62}
        part = part.xreplace({number: number.evalf(17) for number in huge})
        part = part.replace(
            lambda e: isinstance(e, sp.Derivative) and isinstance(e.expr, sp.zeta),
            lambda e: sp.Function("_zeta_derivative")(e.expr.args[0], e.derivative_count),
        ).replace(sp.Subs, lambda e, old, new: e.xreplace(dict(zip(old, new, strict=True))))
        part = part.replace(sp.binomial, sp.Function("_binomial"))
        return part.xreplace(stand_ins).replace(sp.polygamma, sp.Function("_polygamma"))

    body = [prepare(part) for part in value] if isinstance(value, list) else prepare(value)
    function: Callable[..., Any] = sp.lambdify(
        list(stand_ins.values()),
        body,
        [_NUMERIC, "scipy", "numpy"],
        cse=isinstance(value, list),
        docstring_limit=0,
    )
    return function
