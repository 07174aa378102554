"""The information in the data at a maximum, from which the standard errors come."""

import functools
from typing import NamedTuple

import numpy as np

from ...numerics.deadline import SECONDS, within_deadline
from ...numerics.expressions import Array, numeric
from ...numerics.newton import Matrix, Numbers, Vector, factorise, stacked, substitute
from .. import expectations
from ..density import Density
from ..law import Law
from .likelihood import Likelihood
from .regularity import is_regular
from .second_looks import precise_derivatives, precise_likelihood
from .terms import Function
from .verdict import Maxima, Status

MANY_SAMPLES = 20  # From here on, a closed form is worth a long wait, to spare their integrals.
SHORT_WAIT = 0.5  # In seconds.


class Information(NamedTuple):
    """An information matrix as L D Lᵀ. Its inverse would lose the digits of a narrow ridge.

    The pivots are NaN for a sample on which theory gives no standard errors.
    """

    lower: Matrix
    pivots: Vector

    def solve(self, right: Vector) -> Vector:
        """The covariance matrix times a vector."""
        return substitute(self.lower, self.pivots, right)


@np.errstate(all="ignore")
def information_at(likelihood: Likelihood, maxima: Maxima) -> Information:
    """The observed information or, where the density has a kink, the variance of the score."""
    density, total = likelihood.compiled.density, likelihood.total
    is_valid = maxima.status == Status.INTERIOR.value
    # A jump is regular only where it is an end of the support, and no corner among the data.
    is_kinked = density.has_kink and not density.has_moving_jump and likelihood.exact is not None
    if is_kinked:  # A flat top between two kinks is harmless.
        is_valid |= (maxima.status == Status.NOT_UNIQUE) & (maxima.theta != maxima.top).any(axis=0)
    if likelihood.compiled.support_moves:
        is_valid &= is_regular(likelihood, maxima.theta)
    matrix = -total * maxima.hessian
    if is_kinked and is_valid.any():  # Curvature says nothing there.
        rows = is_valid.nonzero()[0]
        matrix[..., rows] = likelihood.count * _score_variance(likelihood, maxima.theta, rows)
    # Scalars are far quicker than arrays of one number.
    which: Numbers = 0 if likelihood.samples == 1 else slice(None)
    lower, pivots, is_definite = factorise([list(row) for row in matrix[..., which]])
    information = Information(
        lower, [np.where(is_valid[which] & is_definite, pivot, np.nan)[()] for pivot in pivots]
    )
    for row in (maxima.is_precise & is_valid).nonzero()[0]:
        exact = _precise_information(likelihood.of_samples(np.array([row])), maxima.theta[:, row])
        if likelihood.samples == 1:
            return exact
        for ours, theirs in zip(
            [*information.lower, information.pivots], [*exact.lower, exact.pivots], strict=True
        ):
            for entry, value in zip(ours, theirs, strict=True):
                entry[row] = value
    return information


def _precise_information(likelihood: Likelihood, theta: Array) -> Information:
    precise = precise_likelihood(likelihood)
    assert precise is not None
    with precise.working_precision():
        _, curvature, stretches = precise_derivatives(precise, theta, range(len(theta)))
        matrix = [
            [likelihood.total * entry / stretches[i] / stretches[j] for j, entry in enumerate(row)]
            for i, row in enumerate(curvature)
        ]
        lower, pivots, _ = factorise(matrix)
    return Information([list(map(np.float64, row)) for row in lower], list(map(np.float64, pivots)))


def _score_variance(likelihood: Likelihood, theta: Array, rows: Array) -> Array:
    """For one observation: the model's if all have the same law, and otherwise the sample's."""
    density = likelihood.compiled.density
    if not (likelihood.is_censored or density.covariates or likelihood.compiled.support_moves):
        return _expected_information(density, theta[:, rows])
    likelihood = likelihood.keeping(range(len(theta)))
    result = np.zeros((len(theta), len(theta), len(rows)))
    for place, row in enumerate(rows):
        for group in likelihood.of_samples(np.array([row])).groups:
            each = Likelihood(likelihood.compiled, [group.one_by_one()])
            point = [np.full(group.length, value) for value in theta[:, row]]
            scores = stacked(each.surface(point, np.arange(group.length)).gradient, (group.length,))
            weighted = scores if group.counts is None else scores * group.counts
            result[..., place] += weighted @ scores.T / likelihood.count
    return result


def _expected_information(density: Density, theta: Array) -> Array:
    """For each column of ``theta``."""
    size, count = theta.shape
    if closed := _closed_form(density, SECONDS if count > MANY_SAMPLES else SHORT_WAIT):
        return stacked(list(closed(*theta)), (count,)).reshape(size, size, count)
    laws = (Law(density, dict(zip(density.parameters, point, strict=True))) for point in theta.T)
    return np.reshape([law.information() for law in laws], (count, size, size)).T


@functools.lru_cache(maxsize=256)
def _closed_form(density: Density, seconds: float) -> Function | None:
    try:
        matrix = within_deadline(lambda: expectations.information(density), seconds)
    except (ValueError, TimeoutError):
        return None
    return numeric(list(density.parameters.values()), list(matrix))
