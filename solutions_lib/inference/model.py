"""A parametric model: the face that users call. The work is done in the modules below it."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.symbols import Ranged, symbol
from ..formulas.syntax import parse
from ..numerics.expressions import readable, substituted
from . import expectations
from .covariates import with_covariates
from .data import whole_number
from .density import Density, Formula, Range, pair
from .fitting.fit import Fit, maximum_likelihood
from .fitting.moments import MomentEstimate, match_moments
from .integration import check_total_mass
from .law import Law
from .posterior import posterior_density

MAX_EXTREME = 1_000_000


@dataclass(frozen=True)
class _Typed:
    """A new density. It equals any other that has the same definition."""

    definition: tuple[object, ...]
    density: Density = field(compare=False)

    @classmethod
    def of(cls, new: Density) -> "_Typed":
        names = tuple(new.parameters.items()), tuple(new.known.items())
        values = new.x, new.support, new.discrete, tuple(new.points or ())
        return cls((new.typed, new.expression, values, names), new)


@functools.lru_cache(maxsize=256)
def _checked(typed: _Typed) -> Density:
    """Equal models share the first one's density, and all that has been worked out for it."""
    check_total_mass(typed.density)
    return typed.density


class Model:
    """Independent observations with a typed density.

    Args:
        density: a formula in ``x``; for a discrete model, the probability of ``x``.
        support: its two ends, as numbers or formulas that may name parameters.
        parameters: the open range of each, as in ``{"theta": (0, "oo")}``. For an integer
            parameter give a symbol, as in ``{"N": symbol("N", 30, "oo", integer=True)}``.
        discrete: whether ``x`` runs over the integers of the support.
        known: constants that are not estimated, each a number, or a ``symbol`` to keep it general.
        covariates: the names of constants that ``fit`` is given for each observation. Each may take
            the values for which the density is valid, or else give ranges as for ``parameters``.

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
        covariates: Iterable[str | Ranged] | Mapping[str, Range] | None = None,
    ):
        make = functools.partial(Density, density, support, parameters, discrete, known)
        if covariates is None:
            self._density = _checked(_Typed.of(make()))
        else:
            self._density = with_covariates(make, covariates)

    @property
    def density(self) -> sp.Expr:
        """The density, as a SymPy expression."""
        return self._density.typed

    @property
    def x(self) -> Ranged:
        """The symbol of the observation."""
        return self._density.x

    @property
    def support(self) -> tuple[sp.Expr, sp.Expr]:
        """The two ends of the support."""
        return self._density.support

    @property
    def discrete(self) -> bool:
        """Whether ``x`` runs over the integers."""
        return self._density.discrete

    @property
    def parameters(self) -> dict[str, Ranged]:
        """The symbol of each parameter, by name."""
        return self._density.parameters

    @property
    def known(self) -> dict[str, sp.Expr]:
        """The number or symbol of each known constant, by name."""
        return self._density.known

    @property
    def unknowns(self) -> list[Ranged]:
        """The symbols that ``at`` needs values for: the parameters and any general constants."""
        return self._density.unknowns

    @property
    def support_moves(self) -> bool:
        """Whether an end of the support depends on a parameter."""
        return self._density.support_moves

    @property
    def has_kink(self) -> bool:
        """Whether the density has a corner that moves with a parameter."""
        return self._density.has_kink

    def __repr__(self) -> str:
        ranges = "".join(f", {p.low} < {p} < {p.high}" for p in self.parameters.values())
        return f"Model({self.density} for x from {self.support[0]} to {self.support[1]}{ranges})"

    def latex(self) -> str:
        """Return the density and its support, in LaTeX."""
        low, high = map(sp.latex, self.support)
        where = rf"x = {low}, \dots, {high}" if self.discrete else rf"{low} < x < {high}"
        if self.discrete and self.support[1].is_infinite and self.support[0].is_number:
            where = (
                rf"x = {low}, {sp.latex(self.support[0] + 1)}, \dots"
                if self.support[0].is_finite
                else r"x \in \mathbb{Z}"
            )
        if self.discrete and self.support == (0, 1):
            where = "x = 0, 1"
        if self._density.points is not None:
            where = "x = " + ", ".join(map(sp.latex, self._density.points))
        return rf"f(x) = {sp.latex(self.density)}, \qquad {where}"

    def _repr_markdown_(self) -> str:
        return f"$$\n{self.latex()}\n$$"

    def symbol(self, name: str) -> sp.Expr:
        """Return the symbol of a parameter, a known constant or ``x``."""
        return self.parse(name)

    def parse(self, formula: Formula) -> sp.Expr:
        """Return a formula as a SymPy expression in this model's symbols."""
        return self._density.parse(formula)

    def at(self, values: Mapping[str, float] | None = None) -> Law:
        """Return the ``Law`` at given values of the parameters: the numerical route."""
        return Law(
            self._density, self._density.checked_point({} if values is None else values), self
        )

    def fix(self, values: Mapping[str, Formula]) -> "Model":
        """Return the model with some parameters known, each as a number or a ``symbol``."""
        return self.reparametrise(values, {})

    def reparametrise(
        self, old_by_new: Mapping[str, Formula], parameters: Mapping[str, Range]
    ) -> "Model":
        """Return the model with the same laws in new parameters.

        >>> from solutions_lib import families
        >>> families.exponential.reparametrise({"theta": "1/mu"}, {"mu": (0, "oo")}).density
        exp(-x/mu)/mu
        """
        if not (isinstance(old_by_new, Mapping) and isinstance(parameters, Mapping)):
            raise ValueError('Give the parameters by name, as in {"theta": 2}.')
        new = {
            name: symbol(name, *pair(span, f"The range of {name}"), integer=False)
            for name, span in parameters.items()
        }
        names = {s.name: s for s in self.unknowns} | new
        swaps = {
            self.symbol(old): value if isinstance(value, Ranged) else parse(value, names)
            for old, value in old_by_new.items()
        }
        self._density.checked_values(
            {str(old): float(v) for old, v in swaps.items() if v.is_number}
        )
        low, high = (end.xreplace(swaps) for end in self.support)
        kept = {name: p for name, p in self.parameters.items() if p not in swaps}
        known = {name: value.xreplace(swaps) for name, value in self.known.items()}
        known |= {str(old): value for old, value in swaps.items() if value.is_number}
        covariates = [c for c in self._density.covariates if c not in swaps]
        density = substituted(self.density, swaps)
        return Model(density, (low, high), kept | new, self.discrete, known, covariates or None)

    def posterior(
        self, prior: Any, data: Any, counts: Any = None, covariates: Any = None
    ) -> "Model":
        """Prior times likelihood, normalised, for a model with one parameter.

        Args:
            prior: a formula in the parameter or in ``x``, an earlier posterior, any law, or a
                dictionary from a few values to their weights. It need not integrate to 1, but an
                improper posterior is refused.
            data: as for ``fit``, with its ``counts`` and ``covariates``; or symbols.

        Returns:
            A model in which ``x`` stands for the parameter. It is exact for a modest sample and a
            known kernel, and otherwise numerical. Either way, ``at()`` gives its ``Law``.

        >>> from solutions_lib import families
        >>> families.bernoulli.posterior(1, [1, 1, 0]).density
        12*x**2*(1 - x)
        >>> posterior = families.normal.fix({"sigma": 1}).posterior("1/(1 + mu^2)", [2])
        >>> round(posterior.at().expect("x"), 4)
        1.2822
        """
        prior = prior._density if isinstance(prior, Model) else prior
        result = Model.__new__(Model)  # Its density is already made and checked.
        result._density = posterior_density(self._density, prior, data, counts, covariates)
        return result

    def maximum(self, n: Formula = "n") -> "Model":
        """Return the model of the largest of n observations from a continuous density."""
        return self._extreme(n, largest=True)

    def minimum(self, n: Formula = "n") -> "Model":
        """Return the model of the smallest of n observations from a continuous density."""
        return self._extreme(n, largest=False)

    def _extreme(self, n: Formula, largest: bool) -> "Model":
        if self.discrete:
            raise ValueError("Extremes need a continuous model. Use at(...).outcomes(n).")
        size, (low, high) = _size(n, MAX_EXTREME), self.support
        within = low < self.x, self.x < high
        below = expectations.expectation(self._density, sp.S.One, low, self.x, within)
        beyond = below if largest else sp.expand(1 - below)
        density = sp.powsimp(
            sp.expand_power_base(size * beyond ** (size - 1) * self._density.expression)
        )
        return Model(density, (low, high), self.parameters, known=self.known)

    def _over(self, term: sp.Expr, data: Iterable[Formula] | None) -> sp.Expr:
        if data is None:
            return term
        values = self._density.exact_data(data)
        return sp.Add(*(substituted(term, {self.x: value}) for value in values))

    def loglik(self, data: Iterable[Formula] | None = None) -> sp.Expr:
        """Return the log-likelihood of ``data`` (numbers or symbols), or of one observation ``x``.

        It holds where the support covers the data; ``at(...).loglik`` is -inf elsewhere.
        """
        return self._over(readable(self._density.log_formula), data)

    def score(self, data: Iterable[Formula] | None = None) -> sp.Matrix:
        """Return the gradient of the log-likelihood as a column, in the order of ``parameters``."""
        return sp.Matrix([self._over(readable(part), data) for part in self._density.score])

    def hessian(self, data: Iterable[Formula] | None = None) -> sp.Matrix:
        """Return the matrix of second derivatives of the log-likelihood."""
        return sp.Matrix([self.gradient(part) for part in self.score(data)])

    def gradient(self, formula: Formula) -> list[sp.Expr]:
        """Return a list of the derivatives of a formula, in the order of ``parameters``."""
        return self._density.gradient(formula)

    def expect(self, function: Formula = "x", between: Range | None = None) -> sp.Expr:
        """Return E[g(X)] in closed form, or with ``between=(a, b)`` its part from a ≤ X ≤ b.

        A divergent moment is ``oo``; one that diverges for some parameters is a ``Piecewise``.
        So is a part whose limits can leave the support. A numerical posterior gives a ``Float``.
        """
        low, high = map(self.parse, self.support if between is None else pair(between, "between"))
        return expectations.expectation(self._density, self.parse(function), low, high)

    def variance(self, function: Formula = "x") -> sp.Expr:
        """Return Var g(X) in closed form."""
        return expectations.variance(self._density, self.parse(function))

    def cdf(self, x: Formula = "x") -> sp.Expr:
        """Return P(X ≤ x) in closed form: a ``Piecewise`` if x can lie on either side of an end."""
        return self.expect(1, (-sp.oo, x))

    def information(self) -> sp.Matrix:
        """Return the Fisher information matrix of one observation, in the parameters' order."""
        return expectations.information(self._density)

    def cramer_rao(self, target: Formula, n: Formula = 1) -> sp.Expr:
        """Return the least variance of an unbiased estimator of ``target`` from n observations."""
        return expectations.cramer_rao(self._density, self.parse(target)) / _size(n)

    def fit(self, data: Any, counts: Any = None, covariates: Any = None) -> Fit:
        """Maximum likelihood from one sample.

        Args:
            data: the observations, or a ``scipy.stats.CensoredData``.
            counts: how often each was seen, for a frequency table.
            covariates: a dictionary or data frame with each covariate's value at each observation.

        With censored data of several kinds, give the counts and each covariate by kind, as in
        ``{"uncensored": [...], "right": [...]}``.

        Returns:
            The estimate, with its standard errors, intervals, tests and status.
        """
        return maximum_likelihood(self._density, data, counts, covariates)

    def fit_many(self, samples: ArrayLike, covariates: Any = None) -> Fit:
        """Maximum likelihood for each row of ``samples`` at once. All share the ``covariates``.

        Returns:
            A fit in which each number is an array, with an entry for each row.
        """
        return maximum_likelihood(self._density, samples, None, covariates, dimensions=2)

    def method_of_moments(
        self,
        data: ArrayLike,
        moments: Iterable[Formula] | None = None,
        counts: ArrayLike | None = None,
    ) -> MomentEstimate:
        """Match the first moments, one for each parameter, or the means of ``moments``.

        Returns:
            An object whose ``estimate`` and ``se`` give each parameter's value and standard error.
        """
        return match_moments(self._density, data, moments, counts)


def _size(n: Formula, most: int = 2**53) -> sp.Expr:
    size = n if isinstance(n, sp.Basic) else parse(n, {"n": symbol("n", 1, "oo", integer=True)})
    return sp.Integer(whole_number(size, "n", most=most)) if size.is_number else size


def density_of(model: Model) -> Density:
    """What a model is the face of, for the rest of the package."""
    return model._density
