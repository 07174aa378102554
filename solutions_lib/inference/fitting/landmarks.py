"""What the form of a log-density says about where to look for its maximum."""

import numpy as np
import sympy as sp

from ...formulas.points import probe_points
from ...formulas.symbols import Ranged
from ...numerics.expressions import derivative, kinks, numeric, poles, readable, roots_in
from .symmetry import symmetry_of
from .terms import Function, separate

# Expanding a longer formula or a higher power takes seconds, and hardly ever pays.
MAX_OPERATIONS, MAX_POWER = 100, 4


class Landmarks:
    """The roles of the coordinates, each named by its position.

    Attributes:
        locations: for each that is subtracted from the data, as in x - theta or log(x) - mu, the
            function from the columns to the values at which that difference vanishes.
        kinked: the locations at whose observed values the log-density has a corner.
        coefficients: those without bounds that multiply a covariate, as b does in a + b*z.
        oblique_kink: an expression in several coordinates at whose zeros it has a corner, if any.
        has_one_maximum: whether any peak is known to be the only one.
    """

    def __init__(self, log_density: sp.Expr, columns: list[Ranged], coordinates: list[Ranged]):
        formula, data = readable(log_density), set(columns)
        corners = _corners(log_density, columns)
        self.integers = [i for i, c in enumerate(coordinates) if c.is_integer]
        self.coefficients = [
            i for i, c in enumerate(coordinates) if _is_coefficient(c, formula, columns)
        ]
        self.locations: dict[int, Function] = {}
        self.kinked: list[int] = []
        # In z / (k + z), k is no location: the formula has a pole there, and no peak.
        differences = formula.atoms(sp.Add) - {p for p in poles(formula) if not p.has(columns[0])}
        at_rest = {coordinates[i]: sp.S.Zero for i in self.coefficients}
        for index, coordinate in enumerate(coordinates):
            roots = [r for r in roots_in(corners, coordinate) if set() < r.free_symbols <= data]
            if roots:
                self.kinked.append(index)
            elif index not in self.coefficients:
                sums = roots_in({part.xreplace(at_rest) for part in differences}, coordinate)
                roots = [
                    root
                    for root in sorted(sums, key=lambda root: not root.has(columns[0]))
                    # The root of x + a is no location for a positive a and positive data.
                    if set() < root.free_symbols <= data and (root > coordinate.low) != sp.false
                ]
            if roots:
                self.locations[index] = numeric(columns, roots[0])
        self.coefficients = [i for i in self.coefficients if i not in self.kinked]
        oblique = [c for c in corners if len(c.free_symbols & set(coordinates)) > 1]
        self.oblique_kink = oblique[0] if len(oblique) == 1 else None
        self.symmetry = symmetry_of(log_density, columns, coordinates)
        self.has_one_maximum = len(columns) == 1 and _is_full_exponential_family(
            log_density, columns[0], coordinates
        )


def _corners(formula: sp.Expr, columns: list[Ranged]) -> set[sp.Expr]:
    """The kinks in the data, in their simplest form: x/c - (1 - x)/(1 - c) becomes x - c."""
    corners = set()
    for kink in kinks(formula):
        if sp.count_ops(kink) <= MAX_OPERATIONS:
            kink = sp.factor(kink).as_numer_denom()[0]
        corners |= {factor for factor in sp.Mul.make_args(kink) if factor.has(*columns)}
    return corners


def _is_coefficient(coordinate: Ranged, formula: sp.Expr, columns: list[Ranged]) -> bool:
    products = (part / coordinate for part in formula.atoms(sp.Mul) if coordinate in part.args)
    return (coordinate.low, coordinate.high) == (-sp.oo, sp.oo) and any(
        rest.has(*columns[1:]) and rest.free_symbols <= set(columns) for rest in products
    )


def _is_full_exponential_family(log_density: sp.Expr, x: Ranged, parameters: list[Ranged]) -> bool:
    """Whether the log-likelihood is concave in natural parameters that identify the model's.

    It is concave in the natural parameters of any exponential family (Lehmann and Casella, Theory
    of Point Estimation, section 1.5). They identify the model's if their Jacobian keeps its sign.
    """
    if sp.count_ops(log_density) > MAX_OPERATIONS or any(
        power.exp.is_Integer and power.exp > MAX_POWER for power in log_density.atoms(sp.Pow)
    ):
        return False
    natural: dict[sp.Expr, sp.Expr] = {}
    for factor, kernel in separate(sp.expand(log_density), [x]):
        if kernel.has(*parameters):
            return False
        if kernel != 1 and factor.has(*parameters):
            natural[kernel] = natural.get(kernel, 0) + factor
    if len(natural) != len(parameters):
        return False
    jacobian = numeric(parameters, [derivative(e, p) for e in natural.values() for p in parameters])
    signs = set()
    for point in probe_points(parameters, 30, decades=2):
        with np.errstate(all="ignore"):
            entries = jacobian(*(np.float64(point[p]) for p in parameters))
            signs.add(np.sign(np.linalg.det(np.reshape(entries, (len(natural), -1)))))
    return signs in ({1.0}, {-1.0})
