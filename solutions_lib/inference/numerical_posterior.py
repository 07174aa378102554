"""A posterior by quadrature: find its peaks, make sure that it is proper, and normalise it."""

import contextlib
import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sympy as sp

from ..formulas.symbols import Ranged
from ..numerics.expressions import Array
from ..numerics.interpolation import LogInterpolant
from ..numerics.opaque import Opaque, opaque
from ..numerics.peaks import Scan, scan
from .density import Density
from .fitting.compiled import compiled
from .fitting.likelihood import Likelihood
from .fitting.maximise import maximise
from .fitting.reading import read
from .integration import Integration
from .support import truncated

IMPROPER = (
    "Prior times likelihood has an infinite integral, so there is no posterior: it would be "
    "improper. Use a proper prior, or more data."
)
IMPOSSIBLE = "The data are impossible wherever the prior is positive, so there is no posterior."
CHEAP = 40  # A likelihood of up to this many terms is integrated as it is.
WORK = 200_000_000  # The terms that interpolating a costlier one may take, in all.
FEWEST_VALUES, MOST_VALUES = 1000, 30_000
EXACT_ENOUGH = 1e-10  # For the interpolated log-likelihood.
MAX_ROUNDING = 1e-3  # Of the log-likelihood; past this it says nothing.
TERMS_AT_ONCE = 200_000
NEAR_END = 2.0**-44  # Closer than this share of an end, floats are too coarse to follow a pole.


class SampleLikelihood:
    """The log-likelihood of one sample, as a function of the one parameter.

    Attributes:
        size: the number of observations.
        cost: about how many terms one value takes.
        bounds: between these the support covers the data.
        is_plain: whether it is just the product of the density over the values.
        is_simple: whether the product over the sample is as short as one factor.
    """

    def __init__(self, density: Density, data: Any, counts: Any, covariates: Any):
        groups = [g for g in read(density, data, counts, covariates) if g.says_something]
        groups = [group.merged() for group in groups] if density.discrete else groups
        self._likelihood = likelihood = Likelihood(compiled(density), groups)
        self._rough = likelihood.thinned(16)
        self.size, self.cost = likelihood.total, likelihood.cost
        self.bounds = tuple(_unrounded(end.item()) for end in likelihood.coordinates.box(groups))
        self.is_plain = not (likelihood.is_censored or density.covariates or density.constraints)
        self.is_simple = likelihood.has_one_maximum or not likelihood.needs_data
        # At an end of its range a formula may be 0 * log(0), so the nearest float inside stands in.
        (theta,) = density.parameters.values()
        low, high = float(theta.low), float(theta.high)
        inside = np.nextafter([low, high], [high, low]) + np.array([1, -1]) * np.finfo(float).tiny
        self._inside = (low, high) if theta.is_integer else tuple(inside)

    @np.errstate(all="ignore")
    def __call__(self, theta: Array) -> Array:
        is_covered = (theta >= self.bounds[0]) & (theta <= self.bounds[1])
        return np.where(is_covered, self._values(self._likelihood, theta), -np.inf)

    def _values(self, likelihood: Likelihood, theta: Array, cautious: bool = True) -> Array:
        flat = np.clip(theta, *self._inside).ravel()
        parts = np.array_split(
            flat, min(flat.size, flat.size * likelihood.cost // TERMS_AT_ONCE) or 1
        )
        rows = np.zeros(1, dtype=int)
        heights = [likelihood.heights([part], rows, cautious) for part in parts]
        return self.size * np.concatenate(heights).reshape(theta.shape)

    def rounding(self, theta: Array) -> Array:
        """About how far each value may be off."""
        return self._values(self._rough, theta, False) - self._values(self._rough, theta)

    def likely_values(self) -> Array:
        """The maximum likelihood estimate, and the observations in case it is a location."""
        found = self._likelihood.typical_columns(MOST_VALUES // self.cost + 8)[0].ravel()
        with contextlib.suppress(ValueError):
            found = np.r_[found, maximise(self._likelihood).theta.ravel()]
        return found


def _unrounded(end: float) -> float:
    """The short decimal that an end would be without rounding, such as -0.1 for 0.9 - 1."""
    short = float(f"{end:.12g}")
    return short if math.isclose(short, end, rel_tol=4e-15) else end


class NumericalDensity(Density):
    """A density whose integrals use a quicker form of its logarithm, and know of its peaks."""

    def __init__(
        self,
        typed: tuple[sp.Expr, tuple[sp.Expr, sp.Expr]],
        kernel: "_Kernel",
        log_mass: float,
    ):
        super().__init__(*typed, discrete=kernel.prior.discrete)
        self._kernel, self._log_mass = kernel, log_mass

    @property
    def is_numerical(self) -> bool:
        return True

    @functools.cached_property
    def landmarks(self) -> list[sp.Expr]:
        return [*map(sp.Float, self._kernel.peaks), *self._kernel.prior.landmarks, *self.support]

    def log_to_integrate(
        self, origin: sp.Expr, offsets: Array, values: Mapping[str, float]
    ) -> Array:
        return self._kernel.log_at(origin, offsets) - self._log_mass

    def sign_at(self, origin: sp.Expr, offsets: Array, values: Mapping[str, float]) -> Array:
        return self._kernel.prior.sign_at(origin, offsets, values)


class _Kernel:
    """Prior times likelihood. The prior's formula keeps its digits at a pole; the rest is numbers.

    Attributes:
        prior: those factors of the prior that are formulas.
        peaks: where the kernel has its highest peaks.
        top: its greatest logarithm.
        typical: a value near which it has much of its mass.
    """

    def __init__(self, prior: Density, likelihood: SampleLikelihood, ends: tuple[float, float]):
        factors = sp.Mul.make_args(prior.expression)
        numerical, plain = (
            Density(sp.Mul(*part), prior.support, discrete=prior.discrete)
            for part in sp.sift(factors, lambda factor: factor.has(Opaque), binary=True)
        )
        self.prior, self._ends, self._likelihood = plain, ends, likelihood

        def exact(theta: Array) -> Array:
            return likelihood(theta) + numerical.log_at(sp.S.Zero, theta, {})

        self._rest: Callable[[Array], Array] = exact
        cost = likelihood.cost + sum(part.cost for part in prior.expression.atoms(Opaque))
        known = [float(place) for place in prior.landmarks if place.is_real]
        hints = np.r_[likelihood.likely_values(), known]
        found = scan(self._log, *ends, hints, is_cheap=cost <= CHEAP, whole=prior.discrete)
        self._refuse_faults(found)
        self.peaks, self.top, self.typical = found.peaks, found.top, found.typical
        if cost > CHEAP and len(found.windows):
            noise = np.nan_to_num(likelihood.rounding(np.array([found.typical])))[0]
            self._rest = LogInterpolant(
                exact,
                found.windows,
                log_share=lambda x, rest: self.prior.log_at(sp.S.Zero, x, {}) + rest,
                tolerance=EXACT_ENOUGH + 4 * noise,
                budget=int(np.clip(WORK // cost, FEWEST_VALUES, MOST_VALUES)),
            )

    def _log(self, theta: Array) -> Array:
        return self.prior.log_at(sp.S.Zero, theta, {}) + self._rest(theta)

    def _refuse_faults(self, found: Scan) -> None:
        """An improper tail may lie far below the peak, where quadrature would not notice it."""
        if not np.isfinite(found.top):
            raise ValueError(IMPOSSIBLE)
        is_negative = self.prior.sign_at(sp.S.Zero, found.x, {}) < 0
        if (is_negative := is_negative & np.isfinite(found.heights)).any():
            place = found.x[is_negative][found.heights[is_negative].argmax()]
            raise ValueError(f"The prior is negative at {place:g}. Check its formula.")
        for tail in found.tails:
            x, log_weights = found.x[tail.indices], found.heights[tail.indices] + tail.log_distances
            rounding = self._likelihood.rounding(x)
            is_known = rounding < MAX_ROUNDING * (1 + 1e-3 * np.abs(log_weights - found.top))
            known = np.flatnonzero(is_known & np.isfinite(log_weights))[-2:]
            is_far = len(known) == 2 and known[-1] >= tail.first_far
            if is_far and np.diff(log_weights[known])[0] > -rounding[known].sum() - EXACT_ENOUGH:
                raise ValueError(IMPROPER)
        if self._likelihood.rounding(np.array([found.typical]))[0] > MAX_ROUNDING:
            raise ValueError("There are so many observations that rounding hides the posterior.")

    def log_at(self, origin: sp.Expr, offsets: Array) -> Array:
        start = float(origin)
        rest = self._rest(start + offsets)
        if start and start in self._ends and not self.prior.discrete:
            # Beside an end, the rest goes on as the power of the distance that it has just before.
            inwards = abs(start) * (1 if start == self._ends[0] else -1)
            beside = start + inwards * NEAR_END * np.array([1, 16])
            near, further = self._rest(beside)
            gap, wider_gap = np.abs(beside - start)
            if (is_near := np.abs(offsets) < gap).any() and np.isfinite(near + further):
                power = round((further - near) / math.log(wider_gap / gap), 6)
                rest = np.where(is_near, near + power * np.log(np.abs(offsets) / gap), rest)
        return np.fmax(self.prior.log_at(origin, offsets, {}) + rest, -np.inf)


@np.errstate(all="ignore")
def numerical_posterior(
    theta: Ranged,
    prior: Density,
    likelihood: SampleLikelihood,
    ends: tuple[sp.Expr, sp.Expr],
    formula: sp.Expr | None,
) -> Density:
    """The posterior between ``ends``. A ``formula`` for the kernel, if given, is what it shows."""
    kernel, x = _Kernel(prior, likelihood, (float(ends[0]), float(ends[1]))), prior.x

    def with_log_mass(log_mass: float, shown: sp.Expr | None = None) -> NumericalDensity:
        if shown is None:
            loglik = opaque("loglik", lambda theta: likelihood(theta) - log_mass, likelihood.cost)
            shown = prior.expression * sp.exp(loglik(x))
        return NumericalDensity(truncated(shown, x, ends, theta), kernel, log_mass)

    mass, _ = Integration(with_log_mass(kernel.top), {}).typed_mass()
    if math.isinf(mass):
        raise ValueError(IMPROPER)
    posterior = with_log_mass(log_mass := kernel.top + math.log(mass))
    if formula is None:
        return posterior
    place = sp.Float(kernel.typical, 30)
    height = sp.exp(float(posterior.log_at(sp.S.Zero, np.array([float(place)]), {})[0]))
    constant = (height / formula.xreplace({x: place})).evalf(15)
    return with_log_mass(log_mass, constant * formula)
