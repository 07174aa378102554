"""A parametric model, given by its density."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.symbols import End, Ranged, probe_points, symbol
from ..formulas.syntax import parse, plain_name
from ..numerics.deadline import within_deadline
from ..numerics.expressions import Array, derivative, kinks, log_abs, numeric, readable
from .data import as_array, refuse
from .expectations import expectation, tidy, total_mass
from .law import Law

if TYPE_CHECKING:
    from .fitting.fit import Fit
    from .fitting.maximise import Maximiser
    from .fitting.moments import MomentEstimate

Formula: TypeAlias = str | float | sp.Expr
Range = tuple[End, End]
_OFFSET = sp.Dummy("offset", real=True)


class Model:
    """Independent observations with a typed density.

    Args:
        density: a formula in ``x``; for a discrete model, the probability of ``x``.
        support: its two ends, as numbers or formulas that may name parameters.
        parameters: the open range of each, as in ``{"theta": (0, "oo")}``.
        discrete: whether ``x`` runs over the integers of the support.
        known: constants that are not estimated, each a number, or a ``symbol`` to keep it general.

    >>> model = Model("theta * x^(theta - 1)", support=(0, 1), parameters={"theta": (0, "oo")})
    >>> model.information()
    Matrix([[theta**(-2)]])
    >>> round(model.fit([0.62, 0.91, 0.35, 0.78]).estimate["theta"], 3)
    2.138
    """

    def __init__(
        self,
        density: Formula,
        support: Range,
        parameters: Mapping[str, Range | Ranged] | None = None,
        discrete: bool = False,
        known: Mapping[str, Formula] | None = None,
    ):
        self.discrete = discrete
        self.parameters = {
            plain_name(name): span
            if isinstance(span, Ranged)
            else symbol(name, *_pair(span, f"The range of {name}"), integer=False)
            for name, span in (parameters or {}).items()
        }
        self.known = {plain_name(name): parse(value, {}) for name, value in (known or {}).items()}
        if clash := {"x", *self.known} & set(self.parameters) or {"x"} & set(self.known):
            raise ValueError(f"The name {clash.pop()!r} has two meanings; x is the observation.")
        ends = _pair(support, "The support")
        if discrete:  # A parameter that ends a range of integers is itself an integer.
            for end in (parse(end, self.known | self.parameters) for end in ends):
                if end in self.parameters.values() and not end.is_integer:
                    first = sp.floor(end.low) + 1
                    self.parameters[end.name] = symbol(end.name, first, end.high, integer=True)
        low, high = self.support = tuple(parse(end, self.known | self.parameters) for end in ends)
        start = low if low.is_number else 0 if low.is_nonnegative else "-oo"
        self.x = symbol("x", start, high if high.is_number else "oo", integer=discrete)
        self.density = parse(density, self.known | self.parameters | {"x": self.x})
        used = self.density.free_symbols | low.free_symbols | high.free_symbols
        if idle := [name for name, p in self.parameters.items() if p not in used]:
            raise ValueError(f"{idle[0]} is in neither the density nor the support. Remove it.")
        self.unknowns = sorted(used - {self.x}, key=str)
        self._compiled: dict[tuple[sp.Expr, sp.Expr], tuple[list[str], Callable[..., Any]]] = {}
        self._expectations: dict[tuple[sp.Expr, ...], sp.Expr] = {}
        for point in probe_points(self.unknowns, 3, [low < high]):
            Law(self, {s.name: float(value) for s, value in point.items()}).probability()

    def __repr__(self) -> str:
        ranges = "".join(f", {p.low} < {p} < {p.high}" for p in self.parameters.values())
        return f"Model({self.density} for x from {self.support[0]} to {self.support[1]}{ranges})"

    def latex(self) -> str:
        """The density and its support, in LaTeX."""
        low, high = map(sp.latex, self.support)
        where = rf"x = {low}, \dots, {high}" if self.discrete else rf"{low} < x < {high}"
        if self.discrete and self.support == (0, 1):
            where = "x = 0, 1"
        return rf"f(x) = {sp.latex(self.density)}, \qquad {where}"

    def _repr_markdown_(self) -> str:
        return f"$$\n{self.latex()}\n$$"

    def symbol(self, name: str) -> sp.Expr:
        """The symbol of a parameter, a known constant or ``x``."""
        return self.parse(name)

    def parse(self, formula: Formula) -> sp.Expr:
        """A formula in this model's symbols."""
        general = {s.name: s for s in self.unknowns}
        return parse(formula, general | self.known | self.parameters | {"x": self.x})

    def at(self, values: Mapping[str, float] | None = None) -> Law:
        """The distribution at given values of the parameters: the numerical route."""
        given = self.checked_values(values or {})
        if missing := [s.name for s in self.unknowns if s.name not in given]:
            raise ValueError(f"Give a value for {', '.join(missing)} too.")
        return Law(self, {s.name: given[s.name] for s in self.unknowns})

    def checked_values(self, values: Mapping[str, float]) -> dict[str, float]:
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

    def fix(self, values: Mapping[str, Formula]) -> "Model":
        """The model with some parameters known, each as a number or a ``symbol``."""
        return self.reparametrise(values, {})

    def reparametrise(
        self, old_by_new: Mapping[str, Formula], parameters: Mapping[str, Range]
    ) -> "Model":
        """The same laws in new parameters.

        >>> from solutions_lib import families
        >>> families.exponential.reparametrise({"theta": "1/mu"}, {"mu": (0, "oo")}).density
        exp(-x/mu)/mu
        """
        new = {name: symbol(name, *span, integer=False) for name, span in parameters.items()}
        names = {s.name: s for s in self.unknowns} | new
        swaps = {
            self.symbol(old): value if isinstance(value, Ranged) else parse(value, names)
            for old, value in old_by_new.items()
        }
        self.checked_values({str(old): float(v) for old, v in swaps.items() if v.is_number})
        low, high = (end.xreplace(swaps) for end in self.support)
        kept = {name: p for name, p in self.parameters.items() if p not in swaps}
        known = {name: value.xreplace(swaps) for name, value in self.known.items()}
        known |= {str(old): value for old, value in swaps.items() if value.is_number}
        return Model(self.density.xreplace(swaps), (low, high), kept | new, self.discrete, known)

    def posterior(self, prior: Formula, data: Iterable[Formula]) -> "Model":
        """Prior times likelihood, normalised: a model in which ``x`` is the only parameter.

        The prior need not integrate to 1.

        >>> from solutions_lib import families
        >>> families.bernoulli.posterior(1, [1, 1, 0]).density
        12*x**2*(1 - x)
        """
        if len(self.parameters) != 1 or self.support_moves:
            raise ValueError("A posterior needs one parameter, and a support that is free of it.")
        (theta,) = self.parameters.values()
        likelihood = sp.Mul(*(self._over(self.density, [value]) for value in data))
        kernel = sp.powsimp(self.parse(prior) * likelihood)
        mass = total_mass(kernel, theta)
        density = sp.Mul(1 / mass, *sp.Mul.make_args(kernel)).xreplace(
            {theta: symbol("x", theta.low, theta.high)}
        )
        return Model(density, (theta.low, theta.high))

    def maximum(self, n: Formula = "n") -> "Model":
        """The model of the largest of n observations from a continuous density."""
        return self._extreme(n, largest=True)

    def minimum(self, n: Formula = "n") -> "Model":
        """The model of the smallest of n observations from a continuous density."""
        return self._extreme(n, largest=False)

    def _extreme(self, n: Formula, largest: bool) -> "Model":
        if self.discrete:
            raise ValueError("Extremes need a continuous model. Use at(...).outcomes(n).")
        size, below = _size(n), self.cdf()
        beyond = below if largest else sp.expand(1 - below)
        density = sp.powsimp(sp.expand_power_base(size * beyond ** (size - 1) * self.density))
        return Model(density, (self.support[0], self.support[1]), self.parameters, known=self.known)

    @functools.cached_property
    def _inside(self) -> list[dict[sp.Symbol, sp.Expr]]:
        low, high = self.support
        within = (
            [low < self.x, self.x < high] if not self.discrete else [low <= self.x, self.x <= high]
        )
        try:
            return probe_points([self.x, *self.unknowns], 12, within, decades=2)
        except ValueError:
            return []

    def _is_positive(self, part: sp.Expr) -> bool:
        if part.is_positive is not None or not self._inside:
            return bool(part.is_positive)
        return all(part.evalf(subs=point).is_positive for point in self._inside)

    @functools.cached_property
    def stable_log_density(self) -> sp.Expr:
        return log_abs(self.density, self._is_positive)

    def evaluate(
        self, formula: sp.Expr, origin: sp.Expr, offsets: Array, values: Mapping[str, float]
    ) -> tuple[Array, Array]:
        """log|formula| and formula at x = origin + offsets.

        The origin is put in symbolically, so x - mu loses no digits however large mu is.
        """
        if (formula, origin) not in self._compiled:
            is_density = formula == self.density
            log = self.stable_log_density if is_density else log_abs(formula, lambda _: False)
            shifted = [part.xreplace({self.x: origin + _OFFSET}) for part in (log, formula)]
            symbols = sorted((formula.free_symbols | origin.free_symbols) - {self.x}, key=str)
            function = numeric([_OFFSET, *symbols], shifted)
            self._compiled[formula, origin] = [s.name for s in symbols], function
        names, function = self._compiled[formula, origin]
        if missing := [name for name in names if name not in values]:
            raise ValueError(f"{formula} needs a value for {', '.join(missing)}.")
        log, value = function(offsets, *(np.float64(values[name]) for name in names))
        return np.asarray(log, dtype=float), np.asarray(value, dtype=float)

    def _over(self, term: sp.Expr, data: Iterable[Formula] | None) -> sp.Expr:
        if data is None:
            return term
        values = [parse(value, {}) for value in data]
        if all(value.is_number for value in values):
            self.checked_data([float(value) for value in values])
        return sp.Add(*(term.xreplace({self.x: value}) for value in values))

    def loglik(self, data: Iterable[Formula] | None = None) -> sp.Expr:
        """The log-likelihood of ``data`` (numbers or symbols), or of one observation ``x``.

        It holds where the support covers the data; ``at(...).loglik`` is -inf elsewhere.
        """
        return self._over(readable(self.stable_log_density), data)

    def score(self, data: Iterable[Formula] | None = None) -> sp.Matrix:
        """The gradient of the log-likelihood, in the order of ``parameters``."""
        return sp.Matrix([self._over(readable(part), data) for part in self.stable_score])

    def hessian(self, data: Iterable[Formula] | None = None) -> sp.Matrix:
        """The second derivatives of the log-likelihood."""
        return sp.Matrix([self.gradient(part) for part in self.score(data)])

    def gradient(self, formula: Formula) -> list[sp.Expr]:
        return [derivative(self.parse(formula), p) for p in self.parameters.values()]

    @functools.cached_property
    def stable_score(self) -> list[sp.Expr]:
        return self.gradient(self.stable_log_density)

    @property
    def support_moves(self) -> bool:
        return any(end.has(p) for end in self.support for p in self.parameters.values())

    @functools.cached_property
    def has_kink(self) -> bool:
        """Whether the density has a corner that moves with a parameter."""
        parameters = self.parameters.values()
        return any(k.has(self.x) and k.has(*parameters) for k in kinks(self.density))

    def regular_score(self) -> list[sp.Expr]:
        if self.support_moves:
            raise ValueError(
                f"The support {self.support} moves with a parameter, so the Fisher information "
                "and the Cramér–Rao bound do not apply. Work with the estimator's exact law, "
                "or use simulate."
            )
        return self.stable_score

    def expect(self, function: Formula = "x", between: Range | None = None) -> sp.Expr:
        """E[g(X)] in closed form, or with ``between=(a, b)`` its part from a ≤ X ≤ b.

        A divergent moment is ``oo``; one that diverges for some parameters is a ``Piecewise``.
        """
        key = tuple(map(self.parse, (function, *(between or self.support))))
        if key not in self._expectations:
            self._expectations[key] = expectation(self, *key)
        return self._expectations[key]

    def variance(self, function: Formula = "x") -> sp.Expr:
        """Var g(X) in closed form."""
        square = self.expect(self.parse(function) ** 2)
        if square.is_infinite:
            return square
        value = sp.piecewise_fold(square - self.expect(function) ** 2)
        if isinstance(square, sp.Piecewise):
            return sp.Piecewise((tidy(value.args[0].expr), square.args[0].cond), square.args[1])
        return within_deadline(lambda: tidy(value))

    def cdf(self, x: Formula = "x") -> sp.Expr:
        """P(X ≤ x) in closed form, for x within the support."""
        end = symbol("x_end", self.x.low, self.x.high, integer=self.discrete)
        return self.expect(1, (self.support[0], end)).xreplace({end: self.parse(x)})

    def information(self) -> sp.Matrix:
        """The Fisher information matrix of one observation, in the order of ``parameters``."""
        score = sp.Matrix(self.regular_score())
        hessian = sp.Matrix([self.gradient(part) for part in score])
        # Second derivatives are easier to integrate, but they miss what happens at a kink.
        return (score * score.T if self.has_kink else -hessian).applyfunc(self.expect)

    def cramer_rao(self, target: Formula, n: Formula = 1) -> sp.Expr:
        """The least variance of an unbiased estimator of ``target`` from n observations."""
        slope, information = sp.Matrix(self.gradient(target)), self.information()
        bound = within_deadline(lambda: tidy((slope.T * information.LUsolve(slope))[0]))
        return bound / _size(n)

    def checked_data(self, data: ArrayLike, dimensions: int = 1) -> Array:
        values = as_array(data, dimensions)
        if (outside := (values < float(self.x.low)) | (values > float(self.x.high))).any():
            refuse(values, outside, f"is outside the support {self.support}. Check data and model.")
        if self.discrete:
            refuse(values, values != np.round(values), "is no integer, but the model is discrete.")
        return values

    @functools.cached_property
    def maximiser(self) -> "Maximiser":
        from .fitting.maximise import Maximiser

        return Maximiser(self)

    def fit(self, data: ArrayLike) -> "Fit":
        """The maximum likelihood estimate from one sample."""
        return self.maximiser.fit(self.checked_data(data))

    def fit_many(self, samples: ArrayLike) -> "Fit":
        """Maximum likelihood for each row of ``samples`` at once; the fields are arrays."""
        return self.maximiser.fit(self.checked_data(samples, dimensions=2))

    def method_of_moments(
        self, data: ArrayLike, moments: Iterable[Formula] | None = None
    ) -> "MomentEstimate":
        """Match the first moments, one for each parameter, or the means of ``moments``."""
        from .fitting.moments import match_moments

        return match_moments(self, self.checked_data(data), moments)


def _size(n: Formula) -> sp.Expr:
    return n if isinstance(n, sp.Basic) else parse(n, {"n": symbol("n")})


def _pair(ends: Any, what: str) -> tuple[End, End]:
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise ValueError(f'{what} must be a pair such as (0, "oo"); got {ends!r}.')
    return ends[0], ends[1]
