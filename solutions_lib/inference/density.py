"""A typed density: its expression, support and ranges, and its compiled derivatives.

This is what the numerical route, the closed forms and the fitting all work from. ``Model`` is its
public face.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.points import probe_points
from ..formulas.symbols import End, Ranged, symbol
from ..formulas.syntax import parse, plain_name
from ..numerics.expressions import Array, derivative, kinks, log_abs, numeric
from .data import as_array, refuse

Formula: TypeAlias = str | float | sp.Expr
Range: TypeAlias = tuple[End, End]
_OFFSET = sp.Dummy("offset", real=True)


class Density:
    """The density of one observation. The arguments are those of ``Model``.

    Attributes:
        expression: the density, in ``x`` and the ``unknowns``.
        unknowns: the parameters and the constants that were kept general, sorted by name.
    """

    def __init__(
        self,
        formula: Formula,
        support: Range,
        parameters: Mapping[str, Range | Ranged] | None = None,
        discrete: bool = False,
        known: Mapping[str, Formula] | None = None,
    ):
        self.discrete = discrete
        self.parameters = {
            plain_name(name): span
            if isinstance(span, Ranged)
            else symbol(name, *pair(span, f"The range of {name}"), integer=False)
            for name, span in (parameters or {}).items()
        }
        self.known = {plain_name(name): parse(value, {}) for name, value in (known or {}).items()}
        if clash := {"x", *self.known} & set(self.parameters) or {"x"} & set(self.known):
            raise ValueError(f"The name {clash.pop()!r} has two meanings; x is the observation.")
        ends = pair(support, "The support")
        if discrete:  # A parameter that ends a range of integers is itself an integer.
            for end in (parse(end, self.known | self.parameters) for end in ends):
                if end in self.parameters.values() and not end.is_integer:
                    first = sp.floor(end.low) + 1
                    self.parameters[end.name] = symbol(end.name, first, end.high, integer=True)
        low, high = (parse(end, self.known | self.parameters) for end in ends)
        self.support = low, high
        start = low if low.is_number else 0 if low.is_nonnegative else "-oo"
        self.x = symbol("x", start, high if high.is_number else "oo", integer=discrete)
        self.expression = parse(formula, self.known | self.parameters | {"x": self.x})
        used = self.expression.free_symbols | low.free_symbols | high.free_symbols
        if idle := [name for name, p in self.parameters.items() if p not in used]:
            raise ValueError(f"{idle[0]} is in neither the density nor the support. Remove it.")
        self.unknowns: list[Ranged] = sorted(used - {self.x}, key=str)
        self._compiled: dict[tuple[sp.Expr, sp.Expr], tuple[list[str], Callable[..., Any]]] = {}

    def parse(self, formula: Formula) -> sp.Expr:
        """A formula in this density's symbols."""
        general = {s.name: s for s in self.unknowns}
        return parse(formula, general | self.known | self.parameters | {"x": self.x})

    def checked_values(self, values: Mapping[str, float]) -> dict[str, float]:
        """Values of some of the unknowns, each within its range."""
        ranges = {s.name: s for s in self.unknowns}
        given = {
            plain_name(str(name)): float(parse(value, {}) if isinstance(value, str) else value)
            for name, value in values.items()
        }
        for name, value in given.items():
            if name not in ranges:
                raise ValueError(f"{name} is not one of the parameters {', '.join(ranges)}.")
            if not (span := ranges[name]).contains(value):
                kind = "an integer" if span.is_integer else "strictly"
                raise ValueError(
                    f"{name} = {value:g} is outside its range: "
                    f"it must be {kind} between {span.low} and {span.high}."
                )
        return given

    def checked_point(self, values: Mapping[str, float]) -> dict[str, float]:
        """Values of all the unknowns, each within its range."""
        given = self.checked_values(values)
        if missing := [s.name for s in self.unknowns if s.name not in given]:
            raise ValueError(f"Give a value for {', '.join(missing)} too.")
        return {s.name: given[s.name] for s in self.unknowns}

    def checked_data(self, data: ArrayLike, dimensions: int = 1) -> Array:
        """The data as floats, each a value that some choice of the parameters allows."""
        values = as_array(data, dimensions)
        if (outside := (values < float(self.x.low)) | (values > float(self.x.high))).any():
            refuse(values, outside, f"is outside the support {self.support}. Check data and model.")
        if self.discrete:
            refuse(values, values != np.round(values), "is no integer, but the model is discrete.")
        return values

    @property
    def support_moves(self) -> bool:
        """Whether an end of the support depends on a parameter."""
        return any(end.has(p) for end in self.support for p in self.parameters.values())

    @functools.cached_property
    def has_kink(self) -> bool:
        """Whether the density has a corner that moves with a parameter."""
        parameters = self.parameters.values()
        return any(k.has(self.x) and k.has(*parameters) for k in kinks(self.expression))

    @functools.cached_property
    def log(self) -> sp.Expr:
        """The log-density as a sum, in functions that neither overflow nor cancel."""
        return log_abs(self.expression, self._is_positive)

    def gradient(self, formula: Formula) -> list[sp.Expr]:
        """The derivatives of a formula, in the order of ``parameters``."""
        return [derivative(self.parse(formula), p) for p in self.parameters.values()]

    @functools.cached_property
    def score(self) -> list[sp.Expr]:
        """The gradient of ``log``."""
        return self.gradient(self.log)

    def regular_score(self) -> list[sp.Expr]:
        """The score, or a refusal where its variance is no Fisher information."""
        if self.support_moves:
            raise ValueError(
                f"The support {self.support} moves with a parameter, so the Fisher information "
                "and the Cramér–Rao bound do not apply. Work with the estimator's exact law, "
                "or use simulate."
            )
        return self.score

    def evaluate(
        self, formula: sp.Expr, origin: sp.Expr, offsets: Array, values: Mapping[str, float]
    ) -> tuple[Array, Array]:
        """log|formula| and formula at x = origin + offsets.

        The origin is put in symbolically, so x - mu loses no digits however large mu is.
        """
        if (formula, origin) not in self._compiled:
            log = self.log if formula == self.expression else log_abs(formula, lambda _: False)
            shifted = [part.xreplace({self.x: origin + _OFFSET}) for part in (log, formula)]
            symbols = sorted((formula.free_symbols | origin.free_symbols) - {self.x}, key=str)
            function = numeric([_OFFSET, *symbols], shifted)
            self._compiled[formula, origin] = [s.name for s in symbols], function
        names, function = self._compiled[formula, origin]
        if missing := [name for name in names if name not in values]:
            raise ValueError(f"{formula} needs a value for {', '.join(missing)}.")
        log, value = function(offsets, *(np.float64(values[name]) for name in names))
        return np.asarray(log, dtype=float), np.asarray(value, dtype=float)

    @functools.cached_property
    def _points_inside(self) -> list[dict[sp.Symbol, sp.Expr]]:
        low, high = self.support
        within = (
            [low < self.x, self.x < high] if not self.discrete else [low <= self.x, self.x <= high]
        )
        try:
            return probe_points([self.x, *self.unknowns], 12, within, decades=2)
        except ValueError:
            return []

    def _is_positive(self, part: sp.Expr) -> bool:
        if part.is_positive is not None or not self._points_inside:
            return bool(part.is_positive)
        return all(part.evalf(subs=point).is_positive for point in self._points_inside)


def pair(ends: Any, what: str) -> Range:
    """The two ends of a range, or a refusal that names ``what``."""
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise ValueError(f'{what} must be a pair such as (0, "oo"); got {ends!r}.')
    return ends[0], ends[1]
