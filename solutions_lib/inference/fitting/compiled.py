"""All that can be prepared for fitting a density before any data are seen."""

import enum
import functools

import sympy as sp
from sympy.codegen.cfunctions import log1p

from ...numerics.expressions import LogAbs, log_abs, numeric
from ..density import Density
from .censoring import BOUNDS, bounds_of, log_probability
from .coordinates import Coordinates
from .integrated import integrated_term
from .landmarks import Landmarks
from .observations import Kind
from .smoothing import WIDTH, rounded_off
from .terms import Function, Term, formula_term, precise

TINY = sp.Float(1e-100)  # Far below any difference of data, and its square is still a float.


class Arithmetic(enum.Enum):
    """How the terms are evaluated."""

    FLOAT = enum.auto()
    PRECISE = enum.auto()  # Thousands of times slower, for when rounding hides the peak.
    SMOOTHED = enum.auto()  # With an oblique kink rounded off; its width is a last column.


class CompiledDensity:
    """A density in the coordinates of its fit. Each kind of term is compiled on first use."""

    def __init__(self, density: Density, kept: frozenset[int]):
        fixed = {*density.parameters.values(), *density.covariates}
        if general := [s.name for s in density.unknowns if s not in fixed]:
            raise ValueError(
                f'Give {general[0]} a value first: model.fix({{"{general[0]}": ...}}).'
            )
        if not density.parameters:
            raise ValueError("The model has no parameters to estimate.")
        self.density, self.coordinates = density, Coordinates(density, kept)
        self.support_moves = density.support_moves
        self.columns = [density.x, *density.covariates]
        log_density = self.coordinates.rewrite(density.log)
        self.landmarks = Landmarks(log_density, self.columns, self.coordinates.symbols)
        self.log_density = self._prepared(_log_density(density))
        self._terms: dict[tuple[Kind, Arithmetic], Term] = {}

    def term(self, kind: Kind, arithmetic: Arithmetic) -> Term:
        """What observations of this kind add to the log-likelihood."""
        if (kind, arithmetic) not in self._terms:
            self._terms[kind, arithmetic] = self._compile(kind, arithmetic)
        return self._terms[kind, arithmetic]

    @functools.cached_property
    def oblique_kink_size(self) -> Function:
        """From the columns and the point to the distance from the oblique kink."""
        arguments = [*self.columns, *self.coordinates.symbols]
        return numeric(arguments, [sp.Abs(self.landmarks.oblique_kink)])

    def _compile(self, kind: Kind, arithmetic: Arithmetic) -> Term:
        density, coordinates = self.density, self.coordinates
        if kind is Kind.EXACT:
            formula = self.log_density + coordinates.wall(density.x, density.x)
            if arithmetic is Arithmetic.SMOOTHED:
                formula = rounded_off(formula, self.landmarks.oblique_kink)
                return formula_term(formula, [*self.columns, WIDTH], coordinates.symbols)
            compiler = precise if arithmetic is Arithmetic.PRECISE else numeric
            return formula_term(formula, self.columns, coordinates.symbols, compiler)
        if (formula := log_probability(density, kind)) is None:
            return integrated_term(density, self.log_density, coordinates, kind)
        formula = self._prepared(formula) + coordinates.wall(*bounds_of(kind))
        return formula_term(formula, [*BOUNDS[kind], *density.covariates], coordinates.symbols)

    def _prepared(self, formula: sp.Expr) -> sp.Expr:
        formula = self.coordinates.rewrite(formula)
        # The derivative of |u|^b by b is 0 at the corner, but would be computed as 0 * log(0).
        formula = formula.replace(
            lambda part: part.is_Pow and part.base.has(sp.Abs) and not part.exp.is_number,
            lambda power: (power.base + TINY) ** power.exp,
        )
        return _with_small_parts_kept(formula, self.coordinates.symbols)


@functools.lru_cache(maxsize=256)
def compiled(density: Density, kept: frozenset[int] = frozenset()) -> CompiledDensity:
    """Compiling takes far longer than a small fit, so the result is kept."""
    return CompiledDensity(density, kept)


def _log_density(density: Density) -> sp.Expr:
    """A sum such as x*p + (1 - x)*(1 - p) is taken apart, for its logarithm would lose a tiny p."""
    if not (density.discrete and density.support == (0, 1) and density.expression.is_Add):
        return density.log
    no, yes = (
        log_abs(
            density.expression.xreplace({density.x: value}), lambda part: bool(part.is_positive)
        )
        for value in density.support
    )
    return sp.Piecewise((yes, density.x > 0), (no, True))


def _with_small_parts_kept(formula: sp.Expr, coordinates: list[sp.Symbol]) -> sp.Expr:
    """Powers of 1 + u by log1p, where the exponent may be so large that a tiny u matters.

    Otherwise (1 + c*x)^(-1/c) rounds to 1 for a small c, which looks like a peak.
    """

    def is_near_one(base: sp.Expr) -> bool:
        return bool(base.is_Add and sp.S.One in base.args)

    def rewritten(part: sp.Expr) -> sp.Expr:
        if part.is_Pow and is_near_one(part.base) and part.exp.has(*coordinates):
            return sp.exp(part.exp * log1p(part.base - 1))
        logs = [f for f in part.args if isinstance(f, sp.log | LogAbs) and is_near_one(f.args[0])]
        if part.is_Mul and logs and (part / logs[0]).has(*coordinates):
            return part / logs[0] * log1p(logs[0].args[0] - 1)
        return part

    return formula.replace(lambda part: part.is_Pow or part.is_Mul, rewritten)
