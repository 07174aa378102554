"""A typed density: its expression, support and ranges, and its compiled derivatives.

This is what the numerical route, the closed forms and the fitting all work from. ``Model`` is its
public face.
"""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.points import probe_points
from ..formulas.symbols import End, Ranged, symbol
from ..formulas.syntax import parse, plain_name
from ..numerics.expressions import (
    Array,
    derivative,
    kinks,
    log_abs,
    numeric,
    poles,
    roots_in,
    with_log1p,
)
from ..numerics.opaque import Opaque
from ..numerics.pieces import known_zeros
from ..numerics.shift import shifted
from .data import as_array, check_is_sequence, refuse
from .support import (
    Supported,
    has_moving_jump,
    listed_points,
    narrowed,
    table_constraints,
    zero_elsewhere,
)

Formula: TypeAlias = str | float | sp.Expr
Range: TypeAlias = tuple[End, End]
_OFFSET = sp.Dummy("offset", real=True)


class Density:
    """The density of one observation. The arguments are those of ``Model``.

    Attributes:
        typed: the density as it was typed, in ``x`` and the ``unknowns``.
        support: its two ends. A condition in the density, such as x <= theta, narrows them.
        expression: the density within ``support``, without such conditions.
        points: the only values of x, if the density lists them with ==; otherwise None.
        covariates: the known constants that have a value of their own for each observation.
        unknowns: the parameters and the constants that were kept general, sorted by name.
    """

    def __init__(
        self,
        formula: Formula,
        support: Range,
        parameters: Mapping[str, Range | Ranged] | None = None,
        discrete: bool = False,
        known: Mapping[str, Formula] | None = None,
        covariates: Sequence[Ranged] = (),
    ):
        for name, given in (("parameters", parameters), ("known", known)):
            if not isinstance(given, Mapping | None):
                raise ValueError(f"{name} must be a dictionary by name; got {given!r}.")
        if callable(formula) and not isinstance(formula, sp.Basic):
            raise ValueError('Type the density as a formula, such as "2*x", not a Python function.')
        self.discrete = discrete
        self.parameters = {
            plain_name(name): span
            if isinstance(span, Ranged)
            else symbol(name, *pair(span, f"The range of {name}"), integer=False)
            for name, span in (parameters or {}).items()
        }
        self.known = {plain_name(name): parse(value, {}) for name, value in (known or {}).items()}
        self.covariates = list(covariates)
        self.known |= {covariate.name: covariate for covariate in covariates}
        if clash := {"x", *self.known} & set(self.parameters) or {"x"} & set(self.known):
            raise ValueError(f"The name {clash.pop()!r} has two meanings; x is the observation.")
        ends = [parse(end, self.known | self.parameters) for end in pair(support, "The support")]
        low, high = (end.xreplace(self._make_integers(ends)) for end in ends)
        names = self.known | self.parameters
        self.points = self._points(formula, names, low, high) if discrete else None
        if discrete and self.points is None and low.is_number and high.is_number:
            low, high = sp.ceiling(low), sp.floor(high)
        if self.points is not None and not all(point.is_integer for point in self.points):
            self.x = symbol("x", "-oo", "oo", integer=False)
        elif discrete and low == high:
            self.x = symbol("x", "-oo", "oo", integer=True)
        elif (low >= high) == sp.true:
            raise ValueError(f"The support from {low} to {high} is empty.")
        else:
            start = low if low.is_number else 0 if low.is_nonnegative else "-oo"
            self.x = symbol("x", start, high if high.is_number else "oo", integer=discrete)
        self.typed = zero_elsewhere(parse(formula, names | {"x": self.x}))
        if self.typed.has(sp.zoo, sp.nan):
            raise ValueError(f"The density {formula} is undefined: it divides by 0.")
        self.expression, low, high = self._narrowed(low, high)
        self.support = low, high
        used = self.typed.free_symbols | low.free_symbols | high.free_symbols
        if idle := [name for name, p in self.parameters.items() if p not in used]:
            raise ValueError(f"{idle[0]} is in neither the density nor the support. Remove it.")
        self.unknowns: list[Ranged] = sorted(used - {self.x}, key=str)
        self._compiled: dict[tuple[Any, sp.Expr], tuple[list[str], Callable[..., Any]]] = {}

    def _make_integers(self, ends: list[sp.Expr]) -> dict[sp.Expr, sp.Expr]:
        """A parameter that ends a range of integers is itself an integer. Returns old to new."""
        swaps = {}
        for end in ends if self.discrete else ():
            offset, old = end.as_coeff_Add()
            if offset.is_integer and isinstance(old, Ranged) and old.name in self.parameters:
                if not self.parameters[old.name].is_integer:
                    first = sp.floor(old.low) + 1
                    self.parameters[old.name] = symbol(old.name, first, old.high, integer=True)
                swaps[old] = self.parameters[old.name]
        return swaps

    def _points(
        self, formula: Formula, names: dict[str, sp.Expr], low: sp.Expr, high: sp.Expr
    ) -> list[sp.Expr] | None:
        x = symbol("x", "-oo", "oo", integer=False)
        points = listed_points(zero_elsewhere(parse(formula, names | {"x": x})), x)
        if points is None or not (low.is_number and high.is_number):
            return None
        return [point for point in points if low <= point <= high] or None

    def _narrowed(self, low: sp.Expr, high: sp.Expr) -> Supported:
        typed = Supported(self.typed, low, high)
        found = typed if self.points is not None else narrowed(typed, self.x, self.discrete)
        swaps = self._make_integers([found.low, found.high])
        self.typed = self.typed.xreplace(swaps)
        typed, found = (Supported(*(part.xreplace(swaps) for part in s)) for s in (typed, found))
        are_whole = all(end.is_integer or end in typed[1:] for end in found[1:])
        return found if are_whole or not self.discrete else typed

    def parse(self, formula: Formula) -> sp.Expr:
        """A formula in this density's symbols."""
        if callable(formula) and not isinstance(formula, sp.Basic):
            raise ValueError(
                'A closed form needs a typed formula such as "x^2". For a Python function, use '
                "model.at({...})."
            )
        general = {s.name: s for s in self.unknowns}
        return parse(formula, general | self.known | self.parameters | {"x": self.x})

    def checked_values(self, values: Mapping[str, float]) -> dict[str, float]:
        """Values of some of the unknowns, each within its range."""
        if not isinstance(values, Mapping):
            raise ValueError(f'Give the values by name, as in {{"theta": 2}}; got {values!r}.')
        ranges = {s.name: s for s in self.unknowns}
        given = {plain_name(str(name)): _number(name, value) for name, value in values.items()}
        for name, value in given.items():
            if name not in ranges:
                raise ValueError(
                    f"{name} is not one of the parameters {', '.join(ranges) or '(none)'}."
                )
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
        least, most = self._widest_support
        if (outside := (values < least) | (values > most)).any():  # Printing a formula is slow.
            refuse(values, outside, f"is outside the support {self.support}. Check data and model.")
        if self.x.is_integer:
            refuse(values, values != np.round(values), "is no integer, but the model is discrete.")
        if self.points is not None:
            unlisted = ~np.isin(values, np.array(self.points, dtype=float))
            refuse(values, unlisted, "is not among the values that the density lists.")
        return values

    @functools.cached_property
    def _widest_support(self) -> list[float]:
        ends = zip(self.support, (self.x.low, self.x.high), strict=True)
        return [float(end if end.is_number else widest) for end, widest in ends]

    def exact_data(self, data: Any) -> list[sp.Expr]:
        """The data as exact numbers or, for a formula in the data, as symbols."""
        data = list(data) if isinstance(data, Iterator) else data
        check_is_sequence(data)
        items = list(data) if np.iterable(data) else [None]
        if not any(isinstance(item, str | sp.Basic) for item in items) and len(items):
            self.checked_data(data)
        values = [
            parse(item + 0 if isinstance(item, bool | np.bool_) else item, {}) for item in items
        ]
        if values and all(value.is_number for value in values):
            self.checked_data(values)
        return values

    @property
    def is_numerical(self) -> bool:
        """Whether part of it is known only as numbers, so that its expectations are too."""
        return bool(self.expression.has(Opaque))

    @functools.cached_property
    def has_moving_jump(self) -> bool:
        """Whether the density jumps, or starts to be 0, at a moving place inside ``support``."""
        supported = Supported(self.expression, *self.support)
        return has_moving_jump(supported, self.x, self.parameters.values(), self.discrete)

    @property
    def support_moves(self) -> bool:
        """Whether an end of the support, or a jump of the density, depends on a parameter."""
        parameters = self.parameters.values()
        return any(end.has(*parameters) for end in self.support) or self.has_moving_jump

    @functools.cached_property
    def landmarks(self) -> list[sp.Expr]:
        """Where the density may have a narrow peak, a corner or a pole; then the support's ends."""
        singular = known_zeros(kinks(self.expression) | poles(self.expression), self.x)
        return [*roots_in(self.expression.atoms(sp.Add), self.x), *singular, *self.support]

    @functools.cached_property
    def has_kink(self) -> bool:
        """Whether the density has a corner that moves with a parameter."""
        parameters = self.parameters.values()
        return any(k.has(self.x) and k.has(*parameters) for k in kinks(self.expression))

    @functools.cached_property
    def log_formula(self) -> sp.Expr:
        """The log-density as a sum, in functions that neither overflow nor cancel."""
        return log_abs(self.expression, self._is_positive)

    @functools.cached_property
    def log(self) -> sp.Expr:
        """``log_formula``, but -oo where the parameters break the ``constraints``."""
        return self.log_formula + sp.Piecewise((0, sp.And(*self.constraints)), (-sp.oo, True))

    @functools.cached_property
    def constraints(self) -> list[sp.Basic]:
        """What a table asks of the parameters beyond their ranges, such as 1 - p - q ≥ 0."""
        if not self.discrete:
            return []
        supported = Supported(self.expression, *self.support)
        return table_constraints(supported, self.x, self.points, self.parameters.values())

    def gradient(self, formula: Formula) -> list[sp.Expr]:
        """The derivatives of a formula, in the order of ``parameters``."""
        return [derivative(self.parse(formula), p) for p in self.parameters.values()]

    def target_gradient(self, target: Formula) -> list[sp.Expr]:
        """The gradient of something to be estimated."""
        if self.parse(target).has(self.x):
            raise ValueError(f"The target {target} must be a function of the parameters alone.")
        return self.gradient(target)

    @functools.cached_property
    def score(self) -> list[sp.Expr]:
        """The gradient of the log-density."""
        return self.gradient(self.log_formula)

    def regular_score(self) -> list[sp.Expr]:
        """The score, or a refusal where its variance is no Fisher information."""
        if not self.parameters:
            raise ValueError("The model has no parameters, so it has no Fisher information.")
        if self.support_moves:
            what = (
                "A jump of the density" if self.has_moving_jump else f"The support {self.support}"
            )
            raise ValueError(
                f"{what} moves with a parameter, so the Fisher information "
                "and the Cramér–Rao bound do not apply. Work with the estimator's exact law, "
                "or use simulate."
            )
        return self.score

    def _at(
        self,
        formulas: tuple[sp.Expr, ...],
        origin: sp.Expr,
        offsets: Array,
        values: Mapping[str, float],
    ) -> list[Array]:
        """Each formula at x = origin + offsets.

        The origin is put in symbolically, so x - mu loses no digits however large mu is.
        """
        if (formulas, origin) not in self._compiled:
            moved = [
                part.xreplace({self.x: origin + _OFFSET})
                if self.discrete
                else shifted(part, self.x, origin, _OFFSET)
                for part in formulas
            ]
            symbols = sorted(sp.Tuple(*moved).free_symbols - {_OFFSET}, key=str)
            function = numeric([_OFFSET, *symbols], [with_log1p(part) for part in moved])
            self._compiled[formulas, origin] = [s.name for s in symbols], function
        names, function = self._compiled[formulas, origin]
        if missing := [name for name in names if name not in values]:
            raise ValueError(f"{formulas[-1]} needs a value for {', '.join(missing)}.")
        results = function(offsets, *(np.float64(values[name]) for name in names))
        if any(map(np.iscomplexobj, results)):
            raise ValueError(f"{formulas[-1]} is not a real number.")
        return [np.asarray(result, dtype=float) for result in results]

    def evaluate(
        self, formula: sp.Expr, origin: sp.Expr, offsets: Array, values: Mapping[str, float]
    ) -> tuple[Array, Array]:
        """log|formula| and formula at x = origin + offsets."""
        log, value = self._at((_log_size(formula), formula), origin, offsets, values)
        return log, value

    def log_at(self, origin: sp.Expr, offsets: Array, values: Mapping[str, float]) -> Array:
        """The log-density at x = origin + offsets; -inf where it is undefined."""
        (log,) = self._at((self.log,), origin, offsets, values)
        if log.shape != offsets.shape:
            log = log + np.zeros(offsets.shape)
        if (undefined := np.isnan(log)).any():  # As in 0 * log(0), where the density has a value.
            (value,) = self._at((self.expression,), origin, offsets[undefined], values)
            log = np.array(log)
            log[undefined] = np.log(np.where(np.isfinite(value), np.abs(value), 0))
        return log

    def log_to_integrate(
        self, origin: sp.Expr, offsets: Array, values: Mapping[str, float]
    ) -> Array:
        """``log_at``, or something quicker that gives the same integrals."""
        return self.log_at(origin, offsets, values)

    def sign_at(self, origin: sp.Expr, offsets: Array, values: Mapping[str, float]) -> Array:
        """The sign of the density. Factors that are surely positive, and may overflow, are left."""
        doubtful = sp.Mul(*(f for f in sp.Mul.make_args(self.expression) if not f.is_positive))
        return np.sign(self._at((doubtful,), origin, offsets, values)[0])

    @np.errstate(all="ignore")
    def rounding_error(self, origin: sp.Expr, offset: float, values: Mapping[str, float]) -> float:
        """The relative error of the density at a point, from the sizes of its logarithm's terms."""
        terms = self._at(sp.Add.make_args(self.log), origin, np.array(offset), values)
        return float(np.finfo(float).eps * sum(map(abs, terms)))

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


@functools.lru_cache(maxsize=1024)
def _log_size(formula: sp.Expr) -> sp.Expr:
    return log_abs(formula, lambda _: False)


def _number(name: str, value: Any) -> float:
    try:
        number = float(parse(value, {}) if isinstance(value, str) else value)
    except (TypeError, OverflowError):
        number = math.nan
    if math.isnan(number):
        raise ValueError(f"The value of {name} must be one real number; got {value!r:.40}.")
    return number


def pair(ends: Any, what: str) -> Range:
    """The two ends of a range, or a refusal that names ``what``."""
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise ValueError(f'{what} must be a pair such as (0, "oo"); got {ends!r}.')
    return ends[0], ends[1]
