"""Conjugate posteriors, and credible sets of any continuous distribution."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, stats

from . import families
from .data import check_level
from .law import Law
from .model import density_of


def conjugate_posterior(
    prior: Any, family: str, data: ArrayLike, *, sigma: float | None = None
) -> Any:
    """The posterior, as a frozen SciPy distribution like the prior.

    A ``stats.beta`` prior goes with "bernoulli" or "geometric" data, ``stats.gamma`` with "poisson"
    or "exponential", and ``stats.norm`` with "normal" data of known ``sigma``. SciPy's gamma law
    takes a scale, which is one over the rate.

    >>> from scipy import stats
    >>> conjugate_posterior(stats.beta(3, 7), "bernoulli", [1, 0, 1]).args
    (5.0, 8.0)
    """
    priors = {"bernoulli": "beta", "geometric": "beta", "normal": "norm"}
    priors |= {"poisson": "gamma", "exponential": "gamma"}
    if family not in priors:
        raise ValueError(f"No conjugate update for {family!r}. Choose from {', '.join(priors)}.")
    model = getattr(families, family)
    parameter = next(iter(model.parameters.values()))
    usual_support = float(parameter.low), float(parameter.high)
    kind = getattr(getattr(prior, "dist", None), "name", None)
    if kind != priors[family] or prior.support() != usual_support:
        raise ValueError(f"{family} data need a stats.{priors[family]} prior on {usual_support}.")
    x = density_of(model).checked_data(data)
    n, total = len(x), float(x.sum())
    names = [*(prior.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {"scale": 1.0, **dict(zip(names, prior.args, strict=False)), **prior.kwds}
    if kind == "beta":
        successes, failures = (total, n - total) if family == "bernoulli" else (n, total - n)
        return stats.beta(given["a"] + successes, given["b"] + failures)
    if kind == "gamma":
        events, exposure = (total, n) if family == "poisson" else (n, total)
        return stats.gamma(given["a"] + events, scale=1 / (1 / given["scale"] + exposure))
    if sigma is None or not sigma > 0:
        raise ValueError(f"Normal data need their known standard deviation; got sigma={sigma}.")
    precision = 1 / prior.var() + n / sigma**2
    return stats.norm((prior.mean() / prior.var() + total / sigma**2) / precision, precision**-0.5)


def equal_tailed(distribution: Any, mass: float = 0.95) -> tuple[float, float]:
    """The interval that leaves the same probability on each side.

    >>> from scipy import stats
    >>> [round(end, 3) for end in equal_tailed(stats.beta(9, 5))]
    [0.386, 0.861]
    """
    check_level(mass, "mass")
    low, high = distribution.ppf([(1 - mass) / 2, (1 + mass) / 2])
    if math.isnan(low):
        raise ValueError("The distribution has no quantiles. Check its parameters.")
    return float(low), float(high)


def hpd(distribution: Any, mass: float = 0.95) -> list[tuple[float, float]]:
    """The highest-density set of a continuous SciPy distribution or ``Law``, as intervals.

    For a uniform law, where many sets qualify, this is the central one.

    >>> from scipy import stats
    >>> [(round(a, 3), round(b, 3)) for a, b in hpd(stats.beta(0.5, 0.5), 0.95)]
    [(0.0, 0.461), (0.539, 1.0)]
    """
    is_discrete = isinstance(distribution, Law) and distribution.density.discrete
    if is_discrete or not (hasattr(distribution, "logpdf") and hasattr(distribution, "ppf")):
        raise ValueError(
            "hpd needs a continuous Law or frozen SciPy law, such as stats.beta(9, 5)."
        )
    central = equal_tailed(distribution, mass)

    def height(level: Any) -> Any:
        return np.clip(distribution.logpdf(distribution.ppf(level)), -1e300, 1e300)

    # Working with probability levels makes the search free of the distribution's scale.
    tail = np.geomspace(1e-14, 1e-3, 60, endpoint=False)
    levels = np.r_[tail, np.linspace(1e-3, 1 - 1e-3, 1997), 1 - tail[::-1]]
    heights = height(levels)
    if np.ptp(heights) < 1e-12:
        return [central]

    def above(cut: float) -> list[tuple[float, float]]:
        inside = heights >= cut
        crossings = [
            optimize.brentq(lambda q: height(q) - cut, levels[i], levels[i + 1], xtol=1e-15)
            for i in np.flatnonzero(inside[1:] != inside[:-1])
        ]
        ends = [0.0] * int(inside[0]) + crossings + [1.0] * int(inside[-1])
        return list(itertools.islice(itertools.pairwise(ends), 0, None, 2))

    def surplus(cut: float) -> float:
        return sum(b - a for a, b in above(cut)) - mass

    order = np.argsort(-heights)
    rank = int(np.searchsorted(np.cumsum(np.gradient(levels)[order]), mass))
    bracket = (
        heights[order[min(rank + 12, len(order) - 1)]] - 1e-9,
        heights[order[max(rank - 12, 0)]] + 1e-9,
    )
    if not surplus(bracket[0]) > 0 > surplus(bracket[1]):
        raise ValueError(f"mass = {mass} is too close to 0 or 1 for the search.")
    cut = optimize.brentq(surplus, *bracket, xtol=1e-14)
    if abs(surplus(cut)) > 1e-6:
        raise ValueError(
            "The density is flat at the cut, so the highest-density set is not unique."
        )
    return [(float(distribution.ppf(a)), float(distribution.ppf(b))) for a, b in above(cut)]
