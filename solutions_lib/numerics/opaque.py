"""Numerical functions that stand in a formula, such as the log-likelihood of a large sample."""

import itertools
from collections.abc import Callable

import numpy as np
import sympy as sp

from .expressions import Array

_SERIAL = itertools.count(1)


class Opaque(sp.Function):
    """A real function of one variable that is known only by its values.

    Attributes:
        cost: about how many operations one value takes.
    """

    is_real = True
    cost = 1

    def _eval_evalf(self, precision: int) -> sp.Expr | None:
        return sp.Float(float(self._imp_(float(self.args[0])))) if self.args[0].is_number else None


def opaque(name: str, function: Callable[[Array], Array], cost: int = 1) -> type[Opaque]:
    """A new SymPy function. Its name ends in a serial number, since compiled code goes by names."""

    @np.errstate(all="ignore")
    def values(x: Array) -> Array:
        return function(np.asarray(x, dtype=float))

    members = {"_imp_": staticmethod(values), "cost": cost}
    return type(f"{name}{next(_SERIAL)}", (Opaque,), members)
