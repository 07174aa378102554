"""Conjugate posteriors, as SciPy's laws."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from . import families
from .data import checked_counts
from .distributions import Distribution
from .model import density_of

CONJUGATES = {
    "bernoulli": "beta",
    "geometric": "beta",
    "normal": "norm",
    "poisson": "gamma",
    "exponential": "gamma",
}
SAME_LAW = 1e-7  # The largest difference of two log-densities that are taken to be one.


def conjugate_posterior(
    prior: Any,
    family: str,
    data: ArrayLike,
    *,
    sigma: float | None = None,
    counts: ArrayLike | None = None,
) -> Any:
    """Return the posterior as a frozen SciPy distribution of the prior's family.

    A beta prior goes with "bernoulli" or "geometric" data, a gamma prior with "poisson" or
    "exponential", and a normal prior with "normal" data of known ``sigma``. SciPy's gamma law
    takes a scale, which is one over the rate. ``counts`` says how often each value was seen.

    >>> from scipy import stats
    >>> conjugate_posterior(stats.beta(3, 7), "bernoulli", [1, 0, 1]).args
    (5.0, 8.0)
    """
    if not isinstance(family, str) or family not in CONJUGATES:
        raise ValueError(
            f"No conjugate update for {family!r}. Choose from {', '.join(CONJUGATES)}."
        )
    density, kind = density_of(getattr(families, family)), CONJUGATES[family]
    parameter = next(iter(density.parameters.values()))
    support = float(parameter.low), float(parameter.high)
    if (found := _recognised(Distribution(prior), kind, support)) is None:
        raise ValueError(
            f"{family} data need a stats.{kind} prior on {support}. For any other prior, use "
            "model.posterior."
        )
    x = density.checked_data(data)
    tally = np.ones(len(x)) if counts is None else checked_counts(counts, x)
    n, total = float(tally.sum()), float(tally @ x)
    if kind == "beta":
        successes, failures = (total, n - total) if family == "bernoulli" else (n, total - n)
        return stats.beta(found["a"] + successes, found["b"] + failures)
    if kind == "gamma":
        events, exposure = (total, n) if family == "poisson" else (n, total)
        return stats.gamma(found["a"] + events, scale=1 / (1 / found["scale"] + exposure))
    if sigma is None or not 0 < sigma < np.inf:
        raise ValueError(f"Normal data need their known standard deviation; got sigma={sigma}.")
    prior_precision = float(found["scale"]) ** -2
    precision = prior_precision + n / float(sigma) ** 2
    mean = (found["loc"] * prior_precision + total / float(sigma) ** 2) / precision
    return stats.norm(mean, precision**-0.5)


def _recognised(
    prior: Distribution, kind: str, support: tuple[float, float]
) -> dict[str, float] | None:
    """SciPy's arguments for the law of this kind that the prior is, however it was made."""
    if prior.discrete or (prior.low, prior.high) != support:
        return None
    source = prior.source
    if getattr(getattr(source, "dist", None), "name", None) == kind:
        names = [*(source.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
        return (
            {"loc": 0.0, "scale": 1.0} | dict(zip(names, source.args, strict=False)) | source.kwds
        )
    try:
        mean, variance = prior.mean_and_variance()
    except ValueError:
        return None
    size = mean * (1 - mean) / variance - 1
    matched = {
        "beta": {"a": mean * size, "b": (1 - mean) * size},
        "gamma": {"a": mean**2 / variance, "scale": variance / (mean or 1)},
        "norm": {"loc": mean, "scale": variance**0.5},
    }[kind]
    arguments = {name: float(f"{value:.13g}") for name, value in matched.items()}
    x = prior.ppf([0.1, 0.3, 0.5, 0.7, 0.9])
    gaps = getattr(stats, kind).logpdf(x, **arguments) - prior.logpdf(x)
    return arguments if (np.abs(gaps) < SAME_LAW).all() else None
