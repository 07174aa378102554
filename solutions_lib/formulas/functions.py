"""The values of the vocabulary's names: as SymPy expressions, and over NumPy arrays."""

import functools
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from scipy import special


class Phi(sp.Function):
    """The standard normal distribution function.

    SymPy writes both (1 + erf(u))/2 and erfc(-u)/2 as a difference, which cancels in the left
    tail. ``rewrite(sp.erf)`` gives that form, for integration and proofs.
    """

    _imp_ = staticmethod(special.ndtr)

    @classmethod
    def eval(cls, z: sp.Expr) -> sp.Expr | None:
        return {sp.S.Zero: sp.S.Half, sp.oo: sp.S.One, -sp.oo: sp.S.Zero}.get(z)

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.exp(-(self.args[0] ** 2) / 2) / sp.sqrt(2 * sp.pi)

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_real or None

    def _eval_mpmath(self) -> tuple[Callable[..., Any], tuple[sp.Expr, ...]]:
        return mpmath.ncdf, self.args

    def _eval_rewrite_as_erf(self, z: sp.Expr, **hints: Any) -> sp.Expr:
        return (1 + sp.erf(z / sp.sqrt(2))) / 2

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        return rf"\Phi{power}\left({printer._print(self.args[0])}\right)"


class _FromSciPy(sp.Function):
    """A real function that SymPy lacks. Its values are SciPy's, so they have double precision."""

    is_real = True

    def _eval_evalf(self, precision: int) -> sp.Expr | None:
        if not all(argument.is_number and argument.is_real for argument in self.args):
            return None
        return sp.Float(self._imp_(*map(float, self.args)), precision=precision)


class tcdf(_FromSciPy):
    _imp_ = staticmethod(lambda t, df: special.stdtr(df, t))

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        t, df = self.args
        density = (1 + t**2 / df) ** (-(df + 1) / 2) / (sp.sqrt(df) * sp.beta(df / 2, sp.S.Half))
        return density if argindex == 1 else super().fdiff(argindex)


class zquantile(_FromSciPy):
    _imp_ = staticmethod(special.ndtri)


class tquantile(_FromSciPy):
    _imp_ = staticmethod(lambda q, df: special.stdtrit(df, q))


class chi2quantile(_FromSciPy):
    _imp_ = staticmethod(lambda q, df: 2 * special.gammaincinv(df / 2, q))


def _folded(pairwise: np.ufunc) -> Callable[..., Any]:
    return lambda *values: functools.reduce(pairwise, values)


_ELEMENTARY = (
    *("exp", "log", "sqrt", "sign", "floor"),
    *("sin", "cos", "tan", "atan", "sinh", "cosh", "tanh"),
)
_CONSTANTS = {"pi": sp.pi, "e": sp.E, "oo": sp.oo, "EulerGamma": sp.EulerGamma}
_FUNCTIONS: dict[str, tuple[Callable[..., sp.Expr], Callable[..., Any]]] = {
    **{name: (getattr(sp, name), getattr(np, name)) for name in _ELEMENTARY},
    **{
        name: (getattr(sp, name), getattr(special, name))
        for name in ("gamma", "polygamma", "beta", "zeta", "erf", "erfc")
    },
    **{own.__name__: (own, own._imp_) for own in (Phi, tcdf, zquantile, tquantile, chi2quantile)},
    "abs": (sp.Abs, np.abs),
    "ceiling": (sp.ceiling, np.ceil),
    "min": (sp.Min, _folded(np.minimum)),
    "max": (sp.Max, _folded(np.maximum)),
    "logit": (lambda p: sp.log(p / (1 - p)), special.logit),
    "factorial": (sp.factorial, lambda n: special.gamma(n + 1)),
    "binomial": (sp.binomial, special.binom),
    "loggamma": (sp.loggamma, special.gammaln),
    "lowergamma": (sp.lowergamma, lambda a, x: special.gamma(a) * special.gammainc(a, x)),
    "uppergamma": (sp.uppergamma, lambda a, x: special.gamma(a) * special.gammaincc(a, x)),
    "digamma": (lambda value: sp.polygamma(0, value), special.psi),
    "trigamma": (lambda value: sp.polygamma(1, value), lambda value: special.polygamma(1, value)),
    "chi2cdf": (
        lambda q, df: 1 - sp.uppergamma(df / 2, q / 2) / sp.gamma(df / 2),
        lambda q, df: special.chdtr(df, q),
    ),
}

# By main name: a constant is a value, and a function takes and returns values.
SYMBOLIC: dict[str, Any] = _CONSTANTS | {name: pair[0] for name, pair in _FUNCTIONS.items()}
NUMERIC: dict[str, Any] = {name: float(value) for name, value in _CONSTANTS.items()} | {
    name: pair[1] for name, pair in _FUNCTIONS.items()
}
