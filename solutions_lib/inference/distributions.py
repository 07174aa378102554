"""One face for whatever a reader passes as a law: a ``Law``, or either kind of SciPy's."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..numerics.expressions import Array
from .law import Law

MAX_VALUES = 10_000_000
RARE_VALUE = 1e-300


class Distribution:
    """A ``Law``, a model with no parameters, ``stats.norm(1, 2)`` or ``stats.Normal(mu=1)``."""

    def __init__(self, law: Any):
        self.source = law.at() if hasattr(law, "at") and hasattr(law, "density") else law
        if not hasattr(self.source, "cdf") or not self._has("ppf", "icdf"):
            raise ValueError(
                f"Expected a law, not a {type(law).__name__}. Give model.at({{...}}), or one of "
                "SciPy's, such as stats.beta(9, 5) or stats.Normal(mu=0, sigma=2)."
            )
        try:
            ends = self.source.support if isinstance(self.source, Law) else self.source.support()
        except TypeError:
            raise ValueError("Give the SciPy law its parameters, as in stats.beta(9, 5).") from None
        if np.ndim(ends) > 1:
            raise ValueError("The SciPy law has arrays for parameters. Give one law at a time.")
        self.low, self.high = map(float, ends)
        if math.isnan(self.low):
            raise ValueError("The SciPy law's parameters are not valid. Check their ranges.")

    def _has(self, *names: str) -> Callable[..., Any] | None:
        return next((getattr(self.source, n) for n in names if hasattr(self.source, n)), None)

    def _call(self, x: Any, *names: str) -> Any:
        method = self._has(*names)
        assert method is not None
        return method(np.asarray(x, dtype=float))

    @functools.cached_property
    def discrete(self) -> bool:
        if isinstance(self.source, Law):
            return self.source.density.discrete
        if hasattr(self.source, "icdf"):  # The newer laws all have both pdf and pmf.
            return any(
                kind.__name__ == "DiscreteDistribution" for kind in type(self.source).__mro__
            )
        return hasattr(getattr(self.source, "dist", self.source), "pmf")

    def logpdf(self, x: Any) -> Any:
        return self._call(x, *(["logpmf"] if self.discrete else []), "logpdf")

    def cdf(self, x: Any) -> Any:
        return self._call(x, "cdf")

    def sf(self, x: Any) -> Any:
        return self._call(x, "sf", "ccdf")

    def ppf(self, level: Any) -> Any:
        return self._call(level, "ppf", "icdf")

    def isf(self, level: Any) -> Any:
        return self._call(level, "isf", "iccdf")

    def mass_between(self, left: Array, right: Array) -> Array:
        """P(left < X ≤ right), from the nearer tail."""
        below = self.cdf(left)
        return np.where(below < 0.5, self.cdf(right) - below, self.sf(left) - self.sf(right))

    def mean_and_variance(self) -> tuple[float, float]:
        if isinstance(self.source, Law):
            return self.source.expect("x"), self.source.variance()
        variance = self._has("var", "variance")
        assert variance is not None
        return float(self.source.mean()), float(variance())

    @property
    def listed_points(self) -> Array | None:
        """The values of ``stats.rv_discrete(values=...)``, which need not be integers."""
        points = getattr(getattr(self.source, "dist", self.source), "xk", None)
        return None if points is None else points + (self.low - points.min())

    def table(self) -> tuple[Array, Array]:
        """The values of a discrete law, in order, and their probabilities."""
        if isinstance(self.source, Law):
            return self.source.table()
        if (points := self.listed_points) is None:
            median = float(self.ppf(0.5))
            first, last = (self._last_with_mass(median, side) for side in (-1, 1))
            points = first + np.arange(last - first + 1)
        weights = np.exp(self.logpdf(points))
        return points[weights > 0], weights[weights > 0]

    def _last_with_mass(self, median: float, side: int) -> float:
        """SciPy's own far quantiles can take minutes or be NaN, so this doubles outwards."""
        end = self.high if side > 0 else self.low
        for distance in 2.0 ** np.arange(6, math.log2(MAX_VALUES)):
            if distance >= abs(end - median):
                return end
            if (log := self.logpdf(median + side * distance)) < math.log(RARE_VALUE):
                break
        if distance * math.exp(log) > 1e-15:
            raise ValueError(f"The statistic takes more values than the limit of {MAX_VALUES:,}.")
        return median + side * distance
