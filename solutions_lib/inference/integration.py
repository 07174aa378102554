"""Sums and integrals against a density at given values of its unknowns."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.points import probe_points
from ..numerics.expressions import Array, kinks, poles, roots_in, without_cancellation
from ..numerics.pieces import corners, known_zeros
from ..numerics.quadrature import ContinuousMeasure
from ..numerics.rays import Integrand
from ..numerics.summation import FiniteMeasure, IntegerMeasure
from .density import Density, Formula, pair

Function: TypeAlias = Formula | Callable[[Array], ArrayLike]
MASS_TOLERANCE = 1e-6
MAX_ROUNDING = 1e-4  # Of the density, where its logarithm is a difference of huge terms.


class Integration:
    """Chooses the engine for a density, tells it where to look, and checks the total mass."""

    def __init__(self, density: Density, values: Mapping[str, float]):
        self.density, self.values = density, values
        low, high = self.support = self.limits(density.support)
        if low > high or (low == high and not density.discrete):
            raise ValueError(f"The support from {low:g} to {high:g} is empty{self.where}.")
        for constraint in density.constraints:
            if self.value_of(constraint.gts - constraint.lts) < 0:
                raise ValueError(f"The probability {constraint.gts} is negative{self.where}.")

    @property
    def where(self) -> str:
        """The values, for the end of a message."""
        point = ", ".join(f"{name} = {value:.12g}" for name, value in self.values.items())
        return f" at {point}" if point else ""

    def value_of(self, formula: Formula) -> float:
        """The value of a formula in the unknowns."""
        expression = self.density.parse(formula)
        if unknown := {s.name for s in expression.free_symbols} - set(self.values):
            raise ValueError(f"{formula} needs a value for {', '.join(sorted(unknown))}.")
        floats = {s: sp.Float(self.values[s.name], 30) for s in expression.free_symbols}
        try:
            return float(without_cancellation(expression).xreplace(floats))
        except TypeError:
            raise ValueError(f"{formula} is not a real number{self.where}.") from None

    def limits(self, ends: Any) -> tuple[float, float]:
        low, high = (
            float(end) if isinstance(end, float) else self.value_of(end)
            for end in pair(ends, "between")
        )
        if math.isnan(low) or math.isnan(high):
            raise ValueError("A limit is NaN. For no limit, use -math.inf or math.inf.")
        return low, high

    def located(self, places: Iterable[sp.Expr]) -> dict[float, sp.Expr]:
        """Those places that are real and lie within the support, by their values."""
        found = {}
        for place in places:
            with contextlib.suppress(ValueError):
                found[self.value_of(place)] = place
        low, high = self.support
        return {at: place for at, place in found.items() if low <= at <= high and math.isfinite(at)}

    def _integrand(self, function: Function) -> Integrand:
        origin_value = functools.cache(self.value_of)
        formula = None if is_python(function) else self.density.parse(function)

        def evaluate(origin: sp.Expr, offsets: Array) -> tuple[Array, Array]:
            if formula is None:
                value = applied(function, origin_value(origin) + offsets).astype(float)
                log_size = np.log(np.abs(value))
            else:
                log_size, value = self.density.evaluate(formula, origin, offsets, self.values)
            zeros = np.zeros(offsets.shape)
            return log_size + zeros, np.sign(value) + zeros

        return evaluate

    def _log_density(self, origin: sp.Expr, offsets: Array) -> Array:
        return self.density.log_to_integrate(origin, offsets, self.values)

    def _continuous_measure(self, origins: Mapping[float, sp.Expr]) -> ContinuousMeasure:
        return ContinuousMeasure(
            self._log_density, dict(origins) or {0.0: sp.S.Zero}, *self.support
        )

    @functools.cached_property
    def _measure(self) -> ContinuousMeasure | FiniteMeasure:
        """The engine that integrates against this law, before its total mass is checked."""
        if self.density.points is not None:
            return FiniteMeasure(self._log_density, np.array(self.density.points, dtype=float))
        if self.density.discrete:
            return IntegerMeasure(self._log_density, *self.support)
        return self._continuous_measure(self.located(self.density.landmarks))

    def typed_mass(self) -> tuple[float, float]:
        """The integral of the density as it was typed, and a bound on the error of that."""
        if self._measure.is_negative(self._signed_density):
            raise ValueError(
                f"The density is negative {self._place}. Check its formula and the ranges."
            )
        return self._measure.integrate(None, *self.support)

    def _signed_density(self, origin: sp.Expr, offsets: Array) -> Array:
        return self.density.sign_at(origin, offsets, self.values) + np.zeros(offsets.shape)

    @property
    def _place(self) -> str:
        return f"on ({self.support[0]:g}, {self.support[1]:g}){self.where}"

    @functools.cached_property
    def mass(self) -> float:
        """The total mass, which must be 1 but for the errors of computing it."""
        mass, error = self.typed_mass()
        if abs(mass - 1) < MASS_TOLERANCE + error:
            return mass
        rounding = self.density.rounding_error(*self._measure.heaviest(), self.values)
        if abs(mass - 1) < min(rounding, MAX_ROUNDING):
            return mass
        if abs(mass - 1) < rounding < math.inf:
            raise ValueError(
                f"The density cannot be computed to four digits{self.where}: its logarithm is a "
                "small difference of huge terms. Use smaller values, or a normal approximation."
            )
        is_extreme = any(not 1e-50 < abs(value) < 1e50 for value in self.values.values() if value)
        limit = " Mass is sought only from 1e-100 to 1e100." if is_extreme else ""
        raise ValueError(
            f"The density does not integrate to 1: its total is {mass:.7g} {self._place}. Check "
            f"its constant, its support, and whether discrete={self.density.discrete} is right."
            + limit
        )

    @property
    def checked(self) -> ContinuousMeasure | FiniteMeasure:
        """The engine, once the total mass has been checked."""
        _ = self.mass
        return self._measure

    def expect(self, function: Function, between: tuple[Formula, Formula] | None) -> float:
        """The part of E[function] that comes from ``between`` two limits, or all of it."""
        measure, integrand = self.checked, self._integrand(function)
        low, high = self.support if between is None else self.limits(between)
        if low > high:
            return 0.0
        if isinstance(measure, FiniteMeasure):
            return measure.integrate(integrand, low, high)[0] / self.mass
        if is_python(function):
            value = measure.integrate(integrand, low, high, cuts=measure.fine_cuts)[0]
            if value == 0:
                self._refuse_unseen_event(function, measure)
            return value / self.mass
        formula, x = self.density.parse(function), self.density.x
        centres = list(self.located(roots_in(formula.atoms(sp.Add), x)))
        cuts = measure.fine_cuts if corners(formula, x) is None or _has_steps(formula) else ()
        singular = self.located(known_zeros(poles(formula) | kinks(formula), x))
        if singular.keys() - measure.origins.keys():
            measure = self._continuous_measure(singular | measure.origins)
        return measure.integrate(integrand, low, high, centres, cuts)[0] / self.mass

    @np.errstate(all="ignore")
    def _refuse_unseen_event(self, event: Function, measure: ContinuousMeasure) -> None:
        """A probability of 0 is believed only if the event is seen where there is no mass."""
        far = np.geomspace(1e-30, 1e30, 30_000)
        places = np.r_[list(measure.origins), 0, far, -far]
        seen = applied(event, places)
        is_outside = (places < self.support[0]) | (places > self.support[1])
        has_no_mass = np.exp(self._log_density(sp.S.Zero, places)) == 0
        is_null = np.isin(places, [0, *measure.origins]) | is_outside | has_no_mass
        if seen.dtype == bool and not (seen & is_null).any():
            raise ValueError(
                "The event is false wherever it was tried, so it may be too narrow to find. Use "
                "probability(low, high), or a formula such as 'Piecewise((1, x < 2), (0, True))'."
            )


@functools.lru_cache(maxsize=64)
def integration_at(density: Density, values: tuple[tuple[str, float], ...]) -> Integration:
    """Checks return to the same test points, and setting up costs more than most integrals."""
    return Integration(density, dict(values))


def check_total_mass(density: Density) -> None:
    """Refuse a density that is negative or does not integrate to 1, at a few parameter values."""
    low, high = density.support
    conditions = [low <= high if density.discrete else low < high, *density.constraints]
    try:
        points = probe_points(density.unknowns, 3 if density.unknowns else 1, conditions)
    except ValueError:
        fault = "a probability is negative" if density.constraints else "the support is empty"
        raise ValueError(f"At all parameter values that were tried, {fault}.") from None
    for point in points:
        _ = integration_at(density, tuple((s.name, float(v)) for s, v in point.items())).mass


def is_python(function: Function) -> bool:
    return callable(function) and not isinstance(function, sp.Basic)


def _has_steps(formula: sp.Expr) -> bool:
    return bool(formula.has(sp.floor, sp.ceiling))


def applied(function: Any, x: Array) -> Array:
    """A Python function's value at each x."""
    try:
        value = np.asarray(function(x.ravel()))
    except (TypeError, ValueError) as error:
        raise ValueError(
            "The function failed on an array of x. Write it with NumPy, as np.exp for math.exp "
            "and np.where for if, or wrap it in np.vectorize."
        ) from error
    if value.shape not in ((), (1,), (x.size,)):
        raise ValueError("The function must give one value for each x, as lambda x: x**2 does.")
    return np.broadcast_to(value, (x.size,)).reshape(x.shape)
