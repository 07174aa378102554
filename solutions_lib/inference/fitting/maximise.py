"""Maximum likelihood: one batched path for every density, and a verdict on what it found."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import sympy as sp

from ...formulas.points import probe_points
from ...numerics.expressions import Array, numeric
from ...numerics.newton import Climbs
from ..density import Density
from .chart import Chart
from .likelihood import Likelihood, separate
from .search import Search
from .starts import Starts

STARTS = 6
NOTES = {
    "support edge": "The maximum is where the support's edge meets the data.",
    "not unique": "The maximum is not unique: see maximisers.",
    "boundary": "The maximum lies on the edge of the parameter range.",
    "not found": "No maximum could be located in floating point. Try another parametrisation.",
    "does not exist": "The maximum does not exist: the likelihood keeps rising without a peak.",
}
STATUSES = np.array(["interior", *NOTES])


class Maxima(NamedTuple):
    """One column a sample."""

    theta: Array
    ends: Array
    loglik: Array
    observed_information: Array
    status: Array


class Maximiser:
    """All that can be prepared for a model before any data are seen."""

    def __init__(self, density: Density):
        if general := [s.name for s in density.unknowns if s.name not in density.parameters]:
            raise ValueError(
                f'Give {general[0]} a value first: model.fix({{"{general[0]}": ...}}).'
            )
        if not density.parameters:
            raise ValueError("The model has no parameters to estimate.")
        self.density, self.chart = density, Chart(density)
        self.likelihood = Likelihood(self.chart.log_density, density.x, self.chart.coordinates)
        self.starts = Starts(self.chart, self.likelihood, density.x)
        self.integers = [i for i, c in enumerate(self.chart.coordinates) if c.is_integer]
        self.has_one_maximum = not density.support_moves and _is_full_exponential_family(density)

    @np.errstate(all="ignore")
    def maxima(self, values: Array, fixed: Mapping[int, float] | None = None) -> Maxima:
        """Maximise for each row of ``values``, holding the parameters in ``fixed``."""
        budget = 30_000 if self.likelihood.needs_data else 300_000
        if self.starts.kinked:
            budget //= 8
        rows = max(1, budget // values.shape[1])
        parts = [
            self._batch(values[i : i + rows], fixed or {}) for i in range(0, len(values), rows)
        ]
        if len(parts) == 1:
            return parts[0]
        return Maxima(*(np.concatenate(column, axis=-1) for column in zip(*parts, strict=True)))

    def _batch(self, values: Array, fixed: Mapping[int, float]) -> Maxima:
        low, high = self.chart.bounds(values)
        for index, value in fixed.items():
            low[index] = high[index] = value
        if (empty := (low > high).any(axis=0)).any():
            row = values[empty.argmax()]
            raise ValueError(
                f"The data run from {row.min():g} to {row.max():g}, which is outside the support "
                f"{self.density.support} for every allowed value of the parameters."
            )
        search = Search(self.likelihood, self.starts, self.likelihood.summarise(values), low, high)
        count = 1 if self.has_one_maximum and not fixed else STARTS
        climbs = search.run(count, self.chart.moving, self.integers)
        if (impossible := np.isneginf(climbs.value).all(axis=1)).any():
            row = values[impossible.argmax()]
            raise ValueError(
                f"The data, from {row.min():g} to {row.max():g}, have likelihood zero wherever it "
                "was tried. Look for a value at which the density vanishes, such as an exact 0."
            )
        return self._verdict(search, climbs)

    def _verdict(self, search: Search, climbs: Climbs) -> Maxima:
        low, high = search.low, search.high
        best, rival = _best_and_rival(search, climbs)
        theta = np.where(best.drift > 0, high, np.where(best.drift < 0, low, best.theta))
        tied = ~np.isnan(rival[0]) & best.settled
        ends = np.array([theta, np.where(tied, rival, theta)])
        if tied.any() and not self.integers:
            middle = ends.mean(axis=0)
            height = self.likelihood.value(list(middle), search.samples, slice(None))
            theta = np.where(tied & (height >= best.value - 5 * best.noise), middle, theta)

        lost = ~best.settled & ~best.drift.any(axis=0)
        runs_off = lost & (np.abs(best.travel).max(axis=0) > 15)
        absent = np.isinf(theta).any(axis=0) | (best.value == np.inf) | runs_off
        status = np.zeros(len(lost), dtype=int)
        status[((theta == low) | (theta == high))[self.chart.moving].any(axis=0)] = 1
        status[tied] = 2
        status[(theta[:, None] == self.chart.range).any(axis=(0, 1))] = 3
        status[lost], status[absent] = 4, 5
        missing = np.where(status > 3, np.nan, 1)
        n = search.samples.values.shape[1]
        return Maxima(
            self.chart.parameters(theta) * missing,
            np.array([self.chart.parameters(end) for end in ends]) * missing,
            n * np.where(runs_off, np.inf, np.where(status == 4, np.nan, best.value)),
            -n * best.hessian,
            STATUSES[status],
        )


@functools.lru_cache(maxsize=256)
def maximiser_of(density: Density) -> Maximiser:
    """Preparing a maximiser takes far longer than a small fit, so it is kept."""
    return Maximiser(density)


def _best_and_rival(search: Search, climbs: Climbs) -> tuple[Climbs, Array]:
    """Each sample's highest climb, and the furthest other point that is as high (or NaN)."""
    if climbs.value.shape[1] == 1:
        return Climbs(*(a[..., 0] for a in climbs.arrays())), np.full(search.low.shape, np.nan)
    rows = np.arange(len(climbs.value))
    slack = 5 * np.where(np.isfinite(climbs.noise), climbs.noise, 0)
    pinned = ~climbs.free & (search.low < search.high)[..., None]
    sound = climbs.settled & np.isfinite(climbs.value)
    # A climb that ends at a kink or an edge only approaches what a pinned start attains.
    bonus = slack + pinned.any(axis=0) * 1e-11 * (1 + np.abs(climbs.value))
    choice = (climbs.value + np.where(sound, bonus, -slack)).argmax(axis=1)
    best = Climbs(*(a[..., rows, choice] for a in climbs.arrays()))

    distance = np.abs(climbs.theta - best.theta[..., None])
    room = np.fmin(np.fmin(best.theta - search.low, search.high - best.theta), np.abs(best.theta))
    scale = np.where(np.isnan(search.spread), room, search.spread)[..., None]
    held = pinned[:, rows, choice, None]
    apart = (distance > np.where(held, 0, 5e-3 * scale)).any(axis=0) & (pinned >= held).all(axis=0)
    rivals = sound & apart & (climbs.value >= (best.value - slack[rows, choice])[:, None])
    furthest = np.where(rivals, distance.sum(axis=0), 0).argmax(axis=1)
    return best, np.where(rivals.any(axis=1), climbs.theta[:, rows, furthest], np.nan)


def _is_full_exponential_family(density: Density) -> bool:
    """Whether the log-likelihood is concave in natural parameters that identify the model's."""
    if sp.count_ops(density.log) > 100 or any(
        power.exp.is_Integer and power.exp > 4 for power in density.expression.atoms(sp.Pow)
    ):
        return False
    parameters, natural = list(density.parameters.values()), dict[sp.Expr, sp.Expr]()
    for factor, kernel in separate(sp.expand(density.log), density.x):
        if kernel.has(*parameters):
            return False
        if kernel != 1 and factor.has(*parameters):
            natural[kernel] = natural.get(kernel, 0) + factor
    if len(natural) != len(parameters):
        return False
    jacobian = numeric(
        parameters, [entry for eta in natural.values() for entry in density.gradient(eta)]
    )
    with np.errstate(all="ignore"):
        signs = {
            np.sign(
                np.linalg.det(
                    np.reshape(
                        jacobian(*(np.float64(point[p]) for p in parameters)), (len(natural), -1)
                    )
                )
            )
            for point in probe_points(parameters, 30, decades=2)
        }
    return signs in ({1.0}, {-1.0})
