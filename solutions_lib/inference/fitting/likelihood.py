"""The mean log-likelihood and its derivatives, for many samples at once.

Each is a sum of (factor in the parameters) times (mean of a kernel over the sample). Kernels free
of parameters are sufficient statistics and are averaged once, so for an exponential family an
iteration never touches the data.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sympy as sp

from ...numerics.expressions import Array, derivative, linear_root, numeric

_ONES = np.ones(300)


def separate(value: sp.Expr, x: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr]]:
    """``value`` as pairs (factor free of x, kernel). It never splits x - mu, which would cancel."""
    terms = []
    for term in sp.Add.make_args(value) if value != 0 else ():
        factor, kernel = term.as_independent(x, as_Add=False)
        if kernel.is_Add and not (linear_root(kernel, x) is not None and kernel.free_symbols - {x}):
            terms += [(factor * inner, part) for inner, part in separate(kernel, x)]
        else:
            terms.append((factor, kernel))
    return terms


def _mean(values: Array) -> Array:
    """Over the last axis. A short one is quickest as a product; a long one needs pairwise sums."""
    n = values.shape[-1]
    return (values @ _ONES[:n] if n <= len(_ONES) else values.sum(axis=-1)) / n


@dataclass(frozen=True)
class Samples:
    """Data with one sample a row, and their sufficient statistics with one sample a column."""

    values: Array
    statistics: Array
    on_edge: bool = False  # Where the support ends at an observation, +inf is a true value.


class _Averaged:
    """Several expressions, each averaged over a sample."""

    def __init__(
        self,
        outputs: list[list[tuple[sp.Expr, sp.Expr]]],
        x: sp.Symbol,
        parameters: Sequence[sp.Symbol],
        statistics: list[sp.Expr],
    ):
        kernels = {kernel for terms in outputs for _, kernel in terms} - {sp.S.One, *statistics}
        self.mixed = sorted(kernels, key=sp.default_sort_key)
        means = {kernel: sp.Dummy(real=True) for kernel in [*statistics, *self.mixed]}
        sums = [[factor * means.get(kernel, 1) for factor, kernel in terms] for terms in outputs]
        magnitude = sp.Add(*(sp.Abs(term, evaluate=False) for term in sums[0]), evaluate=False)
        results = [*(sp.Add(*terms) for terms in sums), magnitude]
        self._kernels = numeric([x, *parameters], self.mixed) if self.mixed else None
        self._combine = numeric([*parameters, *means.values()], results)

    def __call__(
        self, theta: Sequence[Array], data: Array | None, statistics: Array
    ) -> list[Array]:
        means = []
        if self._kernels and data is not None:
            means = [_mean(k) for k in self._kernels(data, *(t[..., None] for t in theta))]
        return list(self._combine(*theta, *statistics, *means))


class Likelihood:
    def __init__(self, log_density: sp.Expr, x: sp.Symbol, parameters: Sequence[sp.Symbol]):
        self.size = len(parameters)
        self._pairs = list(itertools.combinations_with_replacement(range(self.size), 2))
        score = [derivative(log_density, p) for p in parameters]
        hessian = [derivative(score[i], parameters[j]) for i, j in self._pairs]
        outputs = [separate(part, x) for part in (log_density, *score, *hessian)]
        fixed = {k for terms in outputs for _, k in terms if k.free_symbols == {x}}
        statistics = sorted(fixed, key=sp.default_sort_key)
        self._statistics = numeric([x], statistics) if statistics else lambda _: []
        self._value = _Averaged(outputs[:1], x, parameters, statistics)
        self._all = _Averaged(outputs, x, parameters, statistics)
        self.needs_data = bool(self._all.mixed)

    def summarise(self, values: Array) -> Samples:
        means = [_mean(statistic) for statistic in self._statistics(values)]
        return Samples(values, np.reshape(means, (len(means), len(values))))

    def value(self, theta: Sequence[Array], samples: Samples, rows: Array | slice) -> Array:
        """On a grid: each parameter has the rows on its first axis, and broadcasts on the rest."""
        spread = (...,) + (None,) * (theta[0].ndim - 1)
        data = samples.values[rows][:, *spread[1:]] if self.needs_data else None
        statistics = samples.statistics[:, rows][spread]
        value, magnitude = self._value(theta, data, statistics)
        if not samples.on_edge and np.isfinite(statistics).all():
            # Rounding error and overflow must not look like peaks.
            value = value - 1e-15 * magnitude
        shape = np.broadcast_shapes(*(t.shape for t in theta))
        return np.broadcast_to(np.fmax(value, -np.inf), shape)

    def derivatives(self, theta: Array, samples: Samples, rows: Array) -> Array:
        """A column for each row: value, rounding noise, gradient, then the flattened Hessian."""
        k, data = self.size, None
        if self.needs_data:
            data = samples.values if len(samples.values) == 1 else samples.values[rows]
        value, *parts, magnitude = self._all(list(theta), data, samples.statistics[:, rows])
        result = np.empty((2 + k + k * k, len(rows)))
        result[0], result[1] = value, 4e-15 * (1 + magnitude)
        for i in range(k):
            result[2 + i] = parts[i]
        for (i, j), part in zip(self._pairs, parts[k:], strict=True):
            result[2 + k + i * k + j] = result[2 + k + j * k + i] = part
        return result
