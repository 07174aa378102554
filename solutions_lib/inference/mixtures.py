"""EM for mixtures of normal distributions.

The steps are those of McLachlan and Peel, Finite Mixture Models (2000), section 3.2.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.expressions import Array
from .data import as_array, whole_number
from .tables import Table

CACHE_SIZE = 4096
MAX_COMPONENTS = 1000
MAX_STEPS = 1_000_000
COLLAPSED = 1e-9  # A component this narrow, beside the data's spread, sits on one point.
CONVERGED = 1e-10  # The distance still to go, with means and sds in units of the sds.
ROUNDING = 1e-15
SLOWEST_RATE = 1 - 1e-6


class Mixture(NamedTuple):
    """One iterate of EM, with the log-likelihood of the data at it."""

    weights: Array
    means: Array
    sds: Array
    loglik: float = math.nan

    def pdf(self, x: ArrayLike) -> Array:
        """Return the mixture's density at each x."""
        z = (np.asarray(x)[..., None] - self.means) / self.sds
        return np.exp(-(z**2) / 2) @ (self.weights / self.sds) / math.sqrt(2 * math.pi)


@dataclass(frozen=True, repr=False)
class MixtureFit(Table):
    """The last iterate of EM. ``trace[0]`` is the start, and ``trace[i]`` follows i steps."""

    weights: Array
    means: Array
    sds: Array
    loglik: float
    trace: tuple[Mixture, ...]
    converged: bool

    def table(self) -> tuple[str, list[list[str]], list[str]]:
        components = zip(self.weights, self.means, self.sds, strict=True)
        rows = [[f"{value:.6g}" for value in component] for component in components]
        note = (
            "EM has converged, perhaps to a local maximum only."
            if self.converged
            else "EM has not converged."
        )
        title = (
            f"Normal mixture after {len(self.trace) - 1} steps, log-likelihood {self.loglik:.6g}"
        )
        return title, [["weight", "mean", "sd"], *rows], [note]


def _expectations(x: Array, mixture: Mixture) -> tuple[float, Array]:
    """The log-likelihood, and each component's weighted sums of 1, z and z²."""
    means, precisions = mixture.means[:, None], 1 / mixture.sds[:, None]
    constant = np.log(mixture.weights[:, None] * precisions)
    loglik, sums = -len(x) * math.log(2 * math.pi) / 2, np.zeros((3, len(means)))
    for first in range(0, len(x), CACHE_SIZE):
        block = x[first : first + CACHE_SIZE]
        terms = np.empty((3, len(means), len(block)))
        share, z, square = terms
        np.multiply(block - means, precisions, out=z)
        np.multiply(z, z, out=square)
        np.subtract(constant, 0.5 * square, out=share)
        highest = np.maximum.reduce(share)
        share -= highest
        np.exp(share, out=share)
        density = np.add.reduce(share)
        loglik += np.add.reduce(highest + np.log(density))
        terms[1:] *= share
        sums += terms @ (1 / density)
    return float(loglik), sums


def _iterate(
    x: Array, mixture: Mixture, fixed: Collection[str], common_sd: bool, steps: int
) -> MixtureFit | None:
    """None if a component empties or shrinks onto a point, where the likelihood is unbounded."""
    trace, last_change, converged = [], math.inf, False
    smallest, largest = 0 if "sds" in fixed else COLLAPSED * x.std(), np.abs(x).max()
    while True:
        loglik, (count, sum_z, sum_z2) = _expectations(x, mixture)
        weights, means, sds, _ = mixture
        trace.append(Mixture(weights, means, sds, loglik))
        if converged or len(trace) > steps:
            return MixtureFit(*trace[-1], tuple(trace), converged)
        shift = np.zeros_like(count) if "means" in fixed else sum_z / count
        squares = (sum_z2 - shift * sum_z) * sds**2
        variances = np.full_like(count, squares.sum() / len(x)) if common_sd else squares / count
        mixture = Mixture(
            weights if "weights" in fixed else count / len(x),
            means + shift * sds,
            sds if "sds" in fixed else np.sqrt(variances),
        )
        moves = mixture.weights - weights, shift, mixture.sds / sds - 1
        change = sum(abs(move) for part in moves for move in part.tolist())
        narrowest = min(mixture.sds.tolist())
        if not (math.isfinite(change) and narrowest > smallest):
            return None
        # EM converges linearly, so small steps can hide a long way still to go (Aitken).
        remaining = change / (1 - min(change / last_change, SLOWEST_RATE))
        converged = bool(remaining < CONVERGED or change < ROUNDING * (1 + largest / narrowest))
        last_change = change


def _starting_means(x: Array, components: int) -> Iterator[Array]:
    middles = (np.arange(components) + 0.5) / components
    yield np.quantile(x, middles)
    if components > 1:
        yield x.min() + np.ptp(x) * middles
        yield from (np.quantile(x, levels) for levels in (middles**3, 1 - middles[::-1] ** 3))


def _components(components: int | None, given: dict[str, ArrayLike | None]) -> int:
    """Their number, on which all the arguments must agree. One weight or sd serves for all."""
    sizes = {name: np.size(value) for name, value in given.items() if value is not None}
    sizes = {name: size for name, size in sizes.items() if size != 1 or name == "means"}
    if components is None:
        components = sizes.get("means", next(iter(sizes.values()), 2))
    components = whole_number(components, "components", most=MAX_COMPONENTS)
    for name, size in sizes.items():
        if size != components:
            raise ValueError(
                f"There are {components} components but {size} {name}. Give one for each component."
            )
    return components


@np.errstate(all="ignore")
def normal_mixture_em(
    data: ArrayLike,
    components: int | None = None,
    *,
    weights: ArrayLike | None = None,
    means: ArrayLike | None = None,
    sds: ArrayLike | None = None,
    fixed: Collection[str] = (),
    common_sd: bool = False,
    max_steps: int = 20_000,
) -> MixtureFit:
    """Fit a normal mixture by EM, and keep every iterate.

    ``weights``, ``means`` and ``sds`` are starting values; those named in ``fixed`` stay as given.
    Without ``means``, the best of four starts is taken. There are as many ``components`` as the
    starting values have, or else two.

    Returns:
        The last ``weights``, ``means``, ``sds`` and ``loglik``, whether EM ``converged``, and the
        ``trace`` of all iterates.

    >>> fit = normal_mixture_em([0, 1, 5, 6, 7], means=[2, 4], sds=1, fixed=["sds"])
    >>> fit.trace[1].means.round(4).tolist(), fit.means.round(3).tolist()
    ([0.5445, 5.971], [0.5, 6.0])
    """
    x = as_array(data)
    fixed = [fixed] if isinstance(fixed, str) else list(fixed)
    given = {"weights": weights, "means": means, "sds": sds}
    if unusable := [name for name in fixed if given.get(name) is None]:
        raise ValueError(f"Cannot fix {unusable[0]!r}: give values for weights, means or sds.")
    k, max_steps = (
        _components(components, given),
        whole_number(max_steps, "max_steps", 0, MAX_STEPS),
    )
    if k > len(x):
        raise ValueError(f"Cannot fit {k} components to {len(x)} observations.")

    def start(name: str, default: ArrayLike) -> Array:
        typed = default if given[name] is None else given[name]
        value = as_array([typed] if np.isscalar(typed) else typed, what=name)
        if name != "means" and value.min() <= 0:
            raise ValueError(f"The {name} must be positive; got {value.min():g}.")
        return np.broadcast_to(value, k).copy()

    shares, widths = start("weights", 1 / k), start("sds", x.std() / k or 1.0)
    if abs(shares.sum() - 1) > 1e-9:
        raise ValueError(f"The weights add up to {shares.sum():g}, not to 1.")
    # Components that start out equal stay so, and that is a saddle.
    distinct = (c for c in _starting_means(x, k) if len(set(c)) == k)
    centres = distinct if means is None else [start("means", 0)]
    runs = [_iterate(x, Mixture(shares, c, widths), fixed, common_sd, max_steps) for c in centres]
    if not (fits := [run for run in runs if run is not None]):
        raise ValueError(
            "A component emptied, or shrank onto one point, where the likelihood is unbounded. "
            "Use fewer components, common_sd=True or fixed sds."
        )
    return max(fits, key=lambda fit: round(fit.loglik, 7))
