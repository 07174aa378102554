"""Integration against a continuous density, wherever its mass lies and whatever its scale.

The support is cut into rays that start at its ends and at the density's centres and corners.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np
import sympy as sp

from .cumulative import Cells, Cumulative, tabulate
from .expressions import Array
from .rays import REACH, TAIL_BLOCKS, Integrand, LogDensity, Ray
from .tails import total

ALLOWED_ERROR = 1e-4  # Only an integrand that oscillates without end comes near this.
CANCELLATION = 1e-6  # A smaller difference of two tails has lost most of its digits.
LOG_WEIGHT_THAT_COUNTS = -25
# Cuts at these levels, from each side, make a function be tried wherever there is mass.
FINE_LEVELS = np.r_[np.geomspace(1e-12, 0.01, 400, endpoint=False), np.linspace(0.01, 0.5, 1000)]


class ContinuousMeasure:
    """A density on (low, high). ``origins`` maps its ends and centres to their exact forms."""

    def __init__(self, density: LogDensity, origins: dict[float, sp.Expr], low: float, high: float):
        self.low, self.high, self.origins = low, high, origins
        self.rays = [
            Ray(density, origins[start], start, direction, length=(right - left) / 2)
            for left, right in itertools.pairwise(sorted({low, high, *origins}))
            for start, direction in ((left, 1), (right, -1))
            if math.isfinite(start) and (right - left) / 2 > math.exp(1 - REACH)
        ]

    @np.errstate(all="ignore")
    def integrate(
        self,
        integrand: Integrand | None,
        low: float,
        high: float,
        centres: Sequence[float] = (),
        cuts: Array | Sequence[float] = (),
    ) -> tuple[float, float]:
        """The integral of ``integrand`` times the density, and a bound on its error.

        ``centres`` are where the integrand may have a narrow peak, and ``cuts`` end panels.
        """
        results = [ray.integrate(integrand, low, high, centres, cuts) for ray in self.rays]
        value = total([part for result in results for part in result.parts])
        error = sum(result.error for result in results)
        if math.isfinite(value) and error > ALLOWED_ERROR * sum(result.size for result in results):
            raise ValueError(
                "The integral cannot be found to four digits: the integrand oscillates too fast, "
                "or is lost in rounding."
            )
        return value, error

    @np.errstate(all="ignore")
    def mass_between(self, low: float, high: float) -> float:
        """By quadrature, which does not cancel, or from the table if a limit is out of reach."""
        ends = np.array([low, high])
        places = np.abs([ray.place(ends) for ray in self.rays])
        if (np.isfinite(places) & (places > REACH - TAIL_BLOCKS)).any():
            tails = min(self.cdf(ends), self.sf(ends), key=max)
            if np.ptp(tails) > CANCELLATION * tails.max():
                return float(np.ptp(tails))
        return self.integrate(None, low, high)[0]

    @np.errstate(all="ignore")
    def is_negative(self, sign_of: Callable[[sp.Expr, Array], Array]) -> bool:
        for ray in self.rays:
            sign = sign_of(ray.origin, ray.direction * np.exp(ray.edges))
            if ((sign < 0) & (ray.log_weight(ray.edges) > LOG_WEIGHT_THAT_COUNTS)).any():
                return True
        return False

    @np.errstate(all="ignore")
    def heaviest(self) -> tuple[sp.Expr, float]:
        """An origin and an offset at which much of the mass lies."""
        ray = max(self.rays, key=lambda ray: ray.log_weight(ray.edges).max())
        return ray.origin, ray.direction * math.exp(ray.edges[ray.log_weight(ray.edges).argmax()])

    @functools.cached_property
    def _tables(self) -> list[tuple[Ray, Cells]]:
        return [(ray, tabulate(ray)) for ray in self.rays]

    @functools.cached_property
    def _from_left(self) -> Cumulative:
        return Cumulative(self._tables, 1)

    @functools.cached_property
    def _from_right(self) -> Cumulative:
        return Cumulative(self._tables, -1)

    @functools.cached_property
    @np.errstate(all="ignore")
    def _quantile_table(self) -> tuple[Array, Array]:
        return self._from_left.table()

    @functools.cached_property
    def fine_cuts(self) -> Array:
        """Cuts for an integrand that may jump anywhere."""
        return np.array(np.interp(np.r_[FINE_LEVELS, 1 - FINE_LEVELS], *self._quantile_table))

    @np.errstate(all="ignore")
    def cdf(self, x: Array) -> Array:
        return self._from_left.probability(x)

    @np.errstate(all="ignore")
    def sf(self, x: Array) -> Array:
        return self._from_right.probability(x)

    @np.errstate(all="ignore")
    def quantile(self, below: Array, above: Array) -> Array:
        """The points with these probabilities on each side. The smaller of the two is used."""
        result = np.where(below <= 0, self.low, self.high)
        left, right = (below > 0) & (below <= above), (above > 0) & (above < below)
        result[left] = self._from_left.quantile(below[left])
        result[right] = self._from_right.quantile(above[right])
        return np.clip(result, self.low, self.high)

    def sample(self, rng: np.random.Generator, size: int) -> Array:
        # Interpolation is several times quicker on sorted input, so draw uniforms in order
        # (Devroye, Non-Uniform Random Variate Generation, 1986, V.3), look up, and shuffle.
        spacings = np.cumsum(rng.standard_exponential(size + 1))
        uniforms = spacings[:-1] / spacings[-1]
        levels, points = self._quantile_table
        draws = np.interp(uniforms, levels, points)
        first, last = np.searchsorted(uniforms, [levels[0], levels[-1]])
        for untabled in (slice(first), slice(last, None)):
            if len(far := uniforms[untabled]):
                draws[untabled] = self.quantile(far, 1 - far)
        rng.shuffle(draws)
        return draws
