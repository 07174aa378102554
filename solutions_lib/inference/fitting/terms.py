"""What one kind of observation adds to the log-likelihood, compiled with its derivatives.

A term is written as a sum of (factor in the parameters) times (kernel in the data). Kernels free of
parameters are sufficient statistics and are averaged once, so for an exponential family an
iteration never touches the data.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import mpmath
import numpy as np
import sympy as sp

from ...numerics.expressions import derivative, linear_root, numeric, readable
from .observations import Observations

Function: TypeAlias = Callable[..., Any]
Compiler: TypeAlias = Callable[[Sequence[sp.Symbol], list[sp.Expr]], Function]
Products: TypeAlias = list[tuple[sp.Expr, sp.Expr]]

# Data that agree to all 16 digits give a shape of 1e32, and its height then needs 16 more.
PRECISE_DIGITS = 60


class Averages(NamedTuple):
    """Results that are made from means over the observations.

    Attributes:
        kernels: from the columns and the point to what must be averaged, if anything.
        combine: from the point, the statistics and those means to the results.
    """

    kernels: Function | None
    combine: Function


class Term(NamedTuple):
    """The mean log-likelihood of one kind of observation.

    Attributes:
        statistics: from the columns to the kernels that are free of parameters, if any.
        rough_height: like ``height``, and good enough to choose starts by.
        height: gives the sum of the sizes of the height's parts, and the height.
        surface: gives these, the gradient, and the Hessian's entries in the order of ``pairs``.
        cost: how many values are computed for each observation.
        condense: if that is many, from one sample's observations to fewer with the same means.
    """

    statistics: Function | None
    rough_height: Averages
    height: Averages
    surface: Averages
    cost: int = 1
    condense: Callable[[Observations], Observations] | None = None


def pairs(size: int) -> list[tuple[int, int]]:
    """The positions of a symmetric matrix's distinct entries."""
    return list(itertools.combinations_with_replacement(range(size), 2))


def with_derivatives(formula: sp.Expr, coordinates: Sequence[sp.Symbol]) -> list[sp.Expr]:
    """The formula, its gradient, and its Hessian's entries in the order of ``pairs``."""
    gradient = [derivative(formula, coordinate) for coordinate in coordinates]
    hessian = [derivative(gradient[i], coordinates[j]) for i, j in pairs(len(coordinates))]
    return [formula, *gradient, *hessian]


def formula_term(
    formula: sp.Expr,
    columns: Sequence[sp.Symbol],
    coordinates: Sequence[sp.Symbol],
    compiler: Compiler = numeric,
) -> Term:
    """The term in which each observation adds ``formula``."""
    outputs = [separate(part, columns) for part in with_derivatives(formula, coordinates)]
    kernels = {kernel for products in outputs for _, kernel in products} - {sp.S.One}
    statistics = sorted((k for k in kernels if not k.has(*coordinates)), key=sp.default_sort_key)

    def averages(outputs: list[Products]) -> Averages:
        used = {kernel for products in outputs for _, kernel in products}
        mixed = sorted(used - {sp.S.One, *statistics}, key=sp.default_sort_key)
        means = {kernel: sp.Dummy(real=True) for kernel in [*statistics, *mixed]}
        parts = [[factor * means.get(kernel, 1) for factor, kernel in each] for each in outputs]
        size = sp.Add(*(sp.Abs(part, evaluate=False) for part in parts[0]), evaluate=False)
        return Averages(
            compiler([*columns, *coordinates], mixed) if mixed else None,
            compiler([*coordinates, *means.values()], [size, *(sp.Add(*each) for each in parts)]),
        )

    summary = compiler(columns, statistics) if statistics else None
    height = averages(outputs[:1])
    return Term(summary, height, height, averages(outputs))


def separate(formula: sp.Expr, columns: Sequence[sp.Symbol]) -> Products:
    """Pairs (factor free of the data, kernel). It never splits x - mu, which would cancel."""
    products = []
    for term in sp.Add.make_args(formula) if formula != 0 else ():
        factor, kernel = term.as_independent(*columns, as_Add=False)
        has_parameter = bool(kernel.free_symbols - set(columns))
        if kernel.is_Add and not (has_parameter and linear_root(kernel, columns[0]) is not None):
            products += [(factor * inner, part) for inner, part in separate(kernel, columns)]
        else:
            products.append((factor, kernel))
    return products


def precise(arguments: Sequence[sp.Symbol], formulas: list[sp.Expr]) -> Function:
    """Like ``numeric``, in mpmath's numbers. Call it within ``mpmath.workdps(PRECISE_DIGITS)``."""
    body = [readable(formula) for formula in formulas]
    function = sp.lambdify(arguments, body, "mpmath", cse=True, dummify=True, docstring_limit=0)

    def at(*values: Any) -> tuple[Any, ...]:
        try:
            results = [mpmath.mpmathify(r) for r in function(*map(mpmath.mpf, values))]
        except (ArithmeticError, ValueError):  # Where NumPy would return NaN or an infinity.
            return (mpmath.nan,) * len(body)
        return tuple(r if isinstance(r, mpmath.mpf) else mpmath.nan for r in results)

    def elementwise(*values: Any) -> list[Any]:
        points = np.broadcast_arrays(*(np.asarray(value, dtype=object) for value in values))
        table = np.array([at(*point) for point in zip(*(p.flat for p in points), strict=True)])
        return list(table.T.reshape(len(body), *points[0].shape))

    return elementwise
