"""Functions that keep a log-density finite and exact: their SymPy forms, and their NumPy code."""

import functools
from types import SimpleNamespace
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from numpy.typing import NDArray
from scipy import special

Array = NDArray[Any]
SHORT_ARRAY = 200
RECURRENCE_STEPS = 10


class Grouped(sp.Function):
    """Its argument, in brackets that SymPy does not open: large terms cancel before more join."""

    is_real = True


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
        return -InverseExpm1(-self.args[0])


class InverseExpm1(sp.Function):
    """1 / (exp(u) - 1). Unlike the quotient's, its derivative stays finite for a large u."""

    is_real = True

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return -self * (1 + self)


class LogNormalMass(sp.Function):
    """log|Φ(b) - Φ(a)|, which is exact in either tail. ``a`` may be -oo."""

    is_real = True

    def _eval_derivative(self, variable: sp.Symbol) -> sp.Expr:
        a, b = self.args
        slopes = [
            sign * z.diff(variable) * sp.exp(-(z**2) / 2 - self) / sp.sqrt(2 * sp.pi)
            for sign, z in ((-1, a), (1, b))
            if not z.is_infinite
        ]
        return sp.Add(*slopes) * (1 if a.is_infinite else sp.sign(b - a))

    def _eval_mpmath(self) -> tuple[Any, tuple[sp.Expr, ...]]:
        def log_mass(a: Any, b: Any) -> Any:
            side = -1 if a + b > 0 else 1
            return mpmath.log(abs(mpmath.ncdf(side * b) - mpmath.ncdf(side * a)))

        return log_mass, self.args


def _log_normal_mass(a: Array, b: Array) -> Array:
    if np.ndim(a) == 0 and a == -np.inf:
        return special.log_ndtr(b)
    side = np.where(a + b > 0, -1, 1)  # By symmetry, work in the lower tail.
    first, second = special.log_ndtr(side * a), special.log_ndtr(side * b)
    return np.maximum(first, second) + np.log(-np.expm1(-np.abs(first - second)))


def _polygamma(order: int, value: Array) -> Array:
    """Several times quicker than scipy.special.polygamma, which would take half of a gamma fit."""
    if order != 1:
        return special.polygamma(order, value) if order else special.psi(value)
    if np.size(value) < SHORT_ARRAY or (value <= 0).any():
        return special.zeta(2, value)
    # The recurrence, then the asymptotic series, which needs positive values (DLMF 5.15.5, 5.15.8).
    far = 1 / (value + RECURRENCE_STEPS)
    series = np.polyval([-691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6, 1], far**2)
    near = sum(1 / np.square(value + step) for step in range(RECURRENCE_STEPS))
    return near + far * (series + far / 2)


NUMPY_CODE = {
    "Grouped": lambda value: value,
    "InverseExpm1": lambda u: 1 / np.expm1(u),
    "LogAbs": lambda value: np.log(np.abs(value)),
    "LogExpm1": lambda u: np.maximum(u, 0) - np.log1p(1 / np.expm1(np.abs(u))),
    "_zeta_derivative": np.vectorize(lambda s, order: float(mpmath.zeta(s, 1, order))),
    "_binomial": special.binom,
    "LogGamma": special.gammaln,
    "LogSumExp": lambda *terms: functools.reduce(np.logaddexp, terms),
    "LogNormalMass": _log_normal_mass,
    "_polygamma": _polygamma,
    # SymPy joins conditions with reduce, and NumPy's own needs them all to have one shape.
    "logical_and": SimpleNamespace(reduce=functools.partial(functools.reduce, np.logical_and)),
    "logical_or": SimpleNamespace(reduce=functools.partial(functools.reduce, np.logical_or)),
}
