"""The result of maximum likelihood, and the intervals and tests that follow from it."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from scipy import special

from ...formulas.syntax import plain_name
from ...numerics.expressions import Array, numeric
from ...numerics.newton import Vector, dot, stacked
from ..data import check_level
from ..density import Density, Formula
from ..tables import Table
from .centring import Centred, centred
from .compiled import compiled
from .information import Information, information_at
from .likelihood import Likelihood
from .maximise import maximise, maximise_under_null
from .profile import interval_end
from .reading import read
from .regularity import is_regular
from .verdict import Maxima, Status

NOTES = {
    Status.SUPPORT_EDGE: "The maximum is where the support's edge meets the data.",
    Status.NOT_UNIQUE: "The maximum is not unique: see maximisers.",
    Status.BOUNDARY: "The maximum lies on the edge of the parameter range.",
    Status.NOT_FOUND: "No maximum could be located in floating point. Try another parametrisation.",
    Status.DOES_NOT_EXIST: (
        "The maximum does not exist: the likelihood keeps rising without a peak."
    ),
}
LOCAL_NOTE = (
    "The likelihood is unbounded where the support's edge meets the data. "
    "This is its highest peak away from that edge."
)
_STATUS_TEXTS = np.array([status.text for status in Status])
LARGEST_STATISTIC = 1e100  # Root finding needs a finite stand-in where the likelihood is 0.


class LikelihoodRatio(NamedTuple):
    """Wilks's statistic with its chi-squared p-value."""

    statistic: Any
    df: int
    pvalue: Any


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Table):
    """A maximum likelihood fit. After ``fit_many`` each number is an array, one entry a sample.

    >>> from solutions_lib import families
    >>> families.exponential.fit([0.5, 1.5, 4.0])
    Maximum likelihood, n = 3, log-likelihood -5.07944
      parameter  estimate  standard error
      theta      0.5       0.2887
    >>> families.bernoulli.fit([0, 0, 0]).status
    'boundary'
    """

    _likelihood: Likelihood
    _centred: Centred
    _maxima: Maxima
    _size: int
    _censored: int
    _is_single: bool

    @property
    def _density(self) -> Density:
        return self._likelihood.compiled.density

    @property
    def _theta(self) -> Array:
        return self._centred.to_model(self._maxima.theta)

    def _shaped(self, values: Array) -> Any:
        return values.item() if self._is_single else np.atleast_1d(values)

    def _named(self, values: Array | list[Array]) -> dict[str, Any]:
        return dict(zip(self._density.parameters, map(self._shaped, values), strict=True))

    @property
    def estimate(self) -> dict[str, Any]:
        """Each parameter's estimate: the middle of a flat top, and NaN if there is no maximum."""
        return self._named(self._theta)

    @property
    def loglik(self) -> Any:
        """The maximised log-likelihood."""
        return self._shaped(self._likelihood.total * self._maxima.height)

    @property
    def status(self) -> Any:
        """One of interior, support edge, not unique, boundary, does not exist and not found."""
        return self._shaped(_STATUS_TEXTS[self._maxima.status])

    @property
    def searched(self) -> bool:
        """Whether the result is the best of several starts, not known to be the only maximum."""
        return not self._likelihood.has_one_maximum

    @property
    def maximisers(self) -> dict[str, tuple[Any, Any]]:
        """Two maxima that tie, or the two ends of a flat top, in the first parameter's order."""
        ends = self._centred.to_model(np.array([self._maxima.top, self._maxima.rival]))
        first, second = np.where(ends[0, 0] <= ends[1, 0], ends, ends[::-1])
        return {name: (a, self._named(second)[name]) for name, a in self._named(first).items()}

    @functools.cached_property
    def _information(self) -> Information:
        return information_at(self._centred.likelihood, self._maxima)

    @np.errstate(all="ignore")
    def _covariances(self, gradients: list[Vector]) -> Array:
        """Between functions of the parameters that have these gradients."""
        if (shear := self._centred.shear) is not None:
            gradients = [list(shear.T @ gradient) for gradient in gradients]
        solutions = [self._information.solve(gradient) for gradient in gradients]
        products = [[dot(gradient, solution) for gradient in gradients] for solution in solutions]
        return np.array(products).reshape(len(gradients), len(gradients), -1)

    @functools.cached_property
    def _covariance(self) -> Array:
        return self._covariances(np.eye(len(self._maxima.theta)).tolist())

    @property
    def covariance(self) -> Array:
        """The inverse of the observed information (of the score's variance, if there is a kink)."""
        return self._covariance[..., 0] if self._is_single else self._covariance.T

    @property
    def se(self) -> dict[str, Any]:
        """Each parameter's standard error; NaN where the theory gives none."""
        return self._named(np.sqrt(self._covariance.diagonal().T))

    def delta(self, target: Formula) -> tuple[Any, Any]:
        """A function of the parameters, such as ``"exp(-theta)"``, at the estimate.

        Returns:
            Its value, and its standard error by the delta method.
        """
        theta = self._theta
        with np.errstate(all="ignore"):
            results = _with_gradient(self._density, self._density.parse(target))(*theta)
            value, *gradient = stacked(list(results), theta.shape[1:])
            return self._shaped(value), self._shaped(np.sqrt(self._covariances([gradient])[0, 0]))

    def wald_interval(self, target: Formula, level: float = 0.95) -> tuple[Any, Any]:
        """The Wald interval for a parameter or, by the delta method, for a formula.

        Returns:
            Its two ends: the estimate minus and plus z standard errors.
        """
        check_level(level)
        value, error = self.delta(target)
        if self._is_single and math.isnan(error):
            raise ValueError(f"A Wald interval needs a standard error. {' '.join(self.notes)}")
        half_width = float(special.ndtri((1 + level) / 2)) * error
        return value - half_width, value + half_width

    def lr_test(self, null: Mapping[str, float]) -> LikelihoodRatio:
        """The likelihood-ratio test that the named parameters have the given values.

        Returns:
            The ``statistic``, its degrees of freedom ``df``, and the ``pvalue`` by Wilks's theorem.
        """
        given = self._density.checked_values(null)
        if not given:
            raise ValueError('The null hypothesis is empty. Give one like {"theta": 1}.')
        held = {self._position(name): value for name, value in given.items()}
        statistic, _ = self._wilks(held, self._theta)
        pvalue = special.chdtrc(len(held), statistic)
        return LikelihoodRatio(self._shaped(statistic), len(held), self._shaped(pvalue))

    @np.errstate(all="ignore")
    def _wilks(self, held: dict[int, float], near: Array) -> tuple[Array, Array]:
        """The statistic, and the restricted maximum, which is also looked for from ``near``."""
        if not self._is_regular.any():
            raise ValueError("The support moves with a parameter, so Wilks's theorem fails.")
        hints, fitted = near[..., None], self._centred
        if any(map(fitted.moves, held)):
            # The slopes must make up for the intercept, or every start is far off.
            covariance, places = self._covariance.T, list(held)
            gap = np.array(list(held.values())) - near[places].T
            weights = np.linalg.solve(covariance[:, places][:, :, places], gap[..., None])
            hints = hints + (covariance[:, :, places] @ weights).swapaxes(0, 1)
            fitted = Centred(self._likelihood, None)
        restricted = maximise_under_null(fitted.likelihood, held, fitted.from_model(hints))
        fall = self._likelihood.total * (self._maxima.height - restricted.height)
        statistic = np.where(self._is_regular, np.maximum(2 * fall, 0), np.nan)
        return statistic, fitted.to_model(restricted.theta)

    @functools.cached_property
    def _is_regular(self) -> Array:
        if not self._likelihood.compiled.support_moves:
            return np.array(True)
        is_interior = self._maxima.status == Status.INTERIOR
        return np.asarray(is_interior & is_regular(self._centred.likelihood, self._maxima.theta))

    def _position(self, name: str) -> int:
        names = list(self._density.parameters)
        if name not in names:
            raise ValueError(f"{name} is not one of the parameters {', '.join(names)}.")
        return names.index(name)

    def lr_interval(self, name: str, level: float = 0.95) -> tuple[float, float]:
        """The values around the estimate that the likelihood-ratio test does not reject.

        Returns:
            The two ends, which are whole numbers for an integer parameter.
        """
        check_level(level)
        if not self._is_single or math.isnan(sum(self.estimate.values())):
            raise ValueError("A likelihood-ratio interval needs one sample that has a maximum.")
        place = self._position(name := plain_name(str(name)))
        span, centre, error = self._density.parameters[name], self.estimate[name], self.se[name]
        critical = special.chdtri(1, 1 - level)

        solved = {centre: self._theta}  # Each maximum is a good start for the next.

        @functools.cache
        def excess(value: float) -> float:
            nearest = min(solved, key=lambda other: abs(other - value))
            statistics, theta = self._wilks({place: value}, solved[nearest])
            if math.isnan(statistic := min(statistics[0], LARGEST_STATISTIC)):
                raise ValueError(f"With {name} = {value:g}, no maximum could be located.")
            if np.isfinite(theta).all():
                solved[value] = theta
            # The root is nearly linear in the value, so it is found in few steps.
            return math.sqrt(statistic) - math.sqrt(critical)

        step = 1.1 * math.sqrt(critical) * error if error > 0 else abs(centre) * 1e-3 or 1e-9
        return interval_end(excess, span, centre, -step), interval_end(excess, span, centre, step)

    @property
    def notes(self) -> list[str]:
        """What a reader should know before using the estimate, as a list of sentences."""
        cases = {note: self._maxima.status == status for status, note in NOTES.items()}
        notes = [
            note if self._is_single else f"{applies.sum()} samples: {note}"
            for note, applies in (cases | {LOCAL_NOTE: self._maxima.is_local}).items()
            if applies.any()
        ]
        if self._density.covariates and cases[NOTES[Status.DOES_NOT_EXIST]].any():
            notes.append("Look for covariates that separate the outcomes, or fit them exactly.")
        if np.isnan(self._covariance).any():
            notes.append("Large-sample theory gives no standard error there.")
        if self.searched:
            notes.append("This is the best of a search from several starts.")
        return notes

    def table(self) -> tuple[str, list[list[str]], list[str]]:
        """The title, the rows and the notes that are shown when the fit is printed."""
        title = f"Maximum likelihood, n = {self._size}"
        if self._censored:
            title += f" ({self._censored} censored)"
        if self._is_single:
            title += f", log-likelihood {self.loglik:.6g}"
            return title, estimate_rows(self.estimate, self.se), self.notes
        rows = [[name, *_quartiles(values)] for name, values in self.estimate.items()]
        header = ["parameter", "lower quartile", "median", "upper quartile"]
        return f"{title}, {self._likelihood.samples:,} samples", [header, *rows], self.notes


def maximum_likelihood(
    density: Density, data: Any, counts: Any = None, covariates: Any = None, dimensions: int = 1
) -> Fit:
    """The fit of one sample or, in two ``dimensions``, of each row of a table."""
    groups = read(density, data, counts, covariates, dimensions)
    likelihood = Likelihood(compiled(density), (group for group in groups if group.says_something))
    size = int(sum(group.total for group in groups))
    censored = size - int(likelihood.exact.total if likelihood.exact else 0)
    fitted = centred(likelihood)
    return Fit(likelihood, fitted, maximise(fitted.likelihood), size, censored, dimensions == 1)


@functools.lru_cache(maxsize=256)
def _with_gradient(density: Density, target: sp.Expr) -> Any:
    parameters = list(density.parameters.values())
    if not target.free_symbols <= set(parameters):
        raise ValueError(f"The target {target} must be a function of the parameters alone.")
    return numeric(parameters, [target, *density.gradient(target)])


def _quartiles(values: Array) -> list[str]:
    if np.isnan(values).all():
        return ["none"] * 3
    return [f"{quartile:.5g}" for quartile in np.nanquantile(values, [0.25, 0.5, 0.75])]


def estimate_rows(estimate: dict[str, float], se: dict[str, float]) -> list[list[str]]:
    """A table of estimates, each with enough digits to show a change of one standard error."""

    def shown(value: float, digits: int) -> str:
        return "none" if math.isnan(value) else f"{value:.{digits}g}"

    rows = [["parameter", "estimate", "standard error"]]
    for name, value in estimate.items():
        precise = se[name] > 0 and abs(value) > 1e3 * se[name]
        digits = int(math.log10(abs(value) / se[name])) + 4 if precise else 6
        rows.append([name, shown(value, digits), shown(se[name], 4)])
    return rows
