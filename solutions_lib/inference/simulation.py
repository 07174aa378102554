"""Monte Carlo: the sampling distribution of a statistic, with the error of each summary."""

import functools
import inspect
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike
from tqdm import tqdm

from ..formulas.syntax import parse
from ..numerics.expressions import Array
from .data import whole_number
from .distributions import Distribution
from .law import Law
from .seeds import random_stream
from .tables import Table
from .totals import without_overflow

MAX_DRAWS = 100_000_000
MAX_SAMPLE = 10_000_000
MAX_NUMBERS = 10_000_000_000
CHUNK = 2**17  # Numbers drawn at once, so that memory does not grow with the draws.


@dataclass(frozen=True)
class Estimate:
    """A simulated number with its standard error, and the point at which it was simulated."""

    value: float
    se: float
    kind: str
    simulation: "Simulation" = field(repr=False)

    def __repr__(self) -> str:
        return f"{self.value:.5g} ± {self.se:.2g} (simulated {self.kind})"

    def __float__(self) -> float:
        return self.value


@dataclass(frozen=True)
class SimulatedCdf:
    """The simulated distribution function, as evidence for a formula in ``variable``."""

    variable: str
    simulation: "Simulation"


@dataclass(frozen=True, repr=False)
class Simulation(Table):
    """The simulated ``values`` of a statistic. Each summary has a ``value`` and an ``se``."""

    values: Array
    point: dict[str, float]
    law: Any

    def _average(self, terms: Array, kind: str) -> Estimate:
        error = terms.std(ddof=1) / math.sqrt(len(terms))
        return Estimate(float(terms.mean()), float(error), kind, self)

    def _errors(self, target: float | str | None) -> Array:
        if isinstance(self.law, Law) and target is None and len(self.law.density.parameters) == 1:
            target = next(iter(self.law.density.parameters))
        if isinstance(self.law, Law) and target is not None:
            return self.values - self.law.value_of(target)
        if isinstance(target, str | sp.Basic):
            names = {name: sp.Float(value) for name, value in self.point.items()}
            target = float(parse(target, names))
        if target is None:
            raise ValueError("Say what the statistic estimates: give the target's value.")
        return self.values - float(target)

    @property
    def mean(self) -> Estimate:
        """The mean of the statistic."""
        return self._average(self.values, "mean")

    @property
    def variance(self) -> Estimate:
        """The variance of the statistic."""
        draws = len(self.values)
        squares = (self.values - self.values.mean()) ** 2
        return self._average(squares * (draws / (draws - 1)), "variance")

    def bias(self, target: float | str | None = None) -> Estimate:
        """Return the estimated bias for ``target``: a number, a formula, or the only parameter."""
        return self._average(self._errors(target), "bias")

    def mse(self, target: float | str | None = None) -> Estimate:
        """Return the estimated mean squared error for ``target``, given as for ``bias``."""
        return self._average(self._errors(target) ** 2, "MSE")

    @property
    def probability(self) -> Estimate:
        """How often a true-or-false statistic is true: a size, a power or a coverage."""
        if self.values.dtype != bool:
            raise ValueError("A probability needs a statistic that is true or false, like t > 2.")
        return self._average(self.values, "probability")

    def cdf(self, variable: str) -> SimulatedCdf:
        """Return evidence for a stated distribution function in ``variable``."""
        return SimulatedCdf(variable, self)

    def table(self) -> tuple[str, list[list[str]], list[str]]:
        summaries = [self.probability] if self.values.dtype == bool else [self.mean, self.variance]
        rows = [[s.kind, f"{s.value:.5g}", f"{s.se:.2g}"] for s in summaries]
        header = ["summary", "estimate", "Monte Carlo error"]
        return f"{len(self.values):,} simulated samples", [header, *rows], []


def simulate(
    statistic: Callable[..., ArrayLike],
    law: Any,
    n: int | Sequence[int],
    draws: int = 100_000,
    *,
    at: Mapping[str, float] | None = None,
    seed: object = None,
) -> Simulation:
    """The sampling distribution of ``statistic`` over ``draws`` samples of size n.

    Args:
        statistic: takes an array with one sample a row and returns one value a row. A function
            with an ``axis`` argument, such as ``np.mean``, is given ``axis=1``.
        law: ``model.at(...)``, one of SciPy's distributions, or a function ``(rng, shape)``.
        n: the sample size. With a list of laws or of sizes there are several independent samples,
            and ``statistic`` takes an array for each. Formulas then know their sizes and parameters
            by number, as ``n1``, ``n2``, ``mu1`` and ``mu2``, and plainly where all agree.
        at: values of further symbols, for checking a formula that has them.
        seed: the same call gives the same result; pass another seed for other numbers.

    Returns:
        The simulated values, with their mean, variance, bias, mean squared error or probability.

    >>> import numpy as np
    >>> from solutions_lib import families
    >>> bias = simulate(np.max, families.uniform.at({"theta": 2}), n=9).bias()
    >>> abs(bias.value + 0.2) < 5 * bias.se
    True
    """
    laws, sizes = _samples(law, n)
    samplers = [_sampler(each) for each in laws]
    draws = whole_number(draws, "draws", 2, MAX_DRAWS)
    if draws * sum(sizes) > MAX_NUMBERS:
        raise ValueError(
            f"{draws:,} draws of {sum(sizes):,} observations are past the limit of "
            f"{MAX_NUMBERS:,} numbers. Take fewer draws, or a smaller n."
        )
    point = _point(laws, sizes) | dict(at or {})
    size = sizes[0] if len(sizes) == 1 else sizes
    rng = random_stream((seed, size, sorted((name, float(v)) for name, v in point.items())))
    by_row = _by_row(statistic, len(laws))
    rows, chunks = max(1, CHUNK // sum(sizes)), []
    # A bar would make a published page depend on the machine's load.
    quiet = bool(os.environ.get("SOLUTIONS_UNATTENDED"))
    with tqdm(total=draws, delay=3, unit=" samples", leave=False, disable=quiet) as progress:
        for start in range(0, draws, rows):
            count = min(rows, draws - start)
            samples = [draw(rng, (count, n)) for draw, n in zip(samplers, sizes, strict=True)]
            result = without_overflow(by_row, *samples)
            chunk = np.array(getattr(result, "statistic", result))  # SciPy's tests return a pair.
            if chunk.shape != (count,):
                raise ValueError(
                    f"The statistic gave shape {chunk.shape} for {count} samples. It must give "
                    "one value for each row, as lambda x: x.mean(axis=1) does."
                )
            chunks.append(chunk if chunk.dtype == bool else chunk.astype(float))
            progress.update(count)
    values = np.concatenate(chunks)
    if undefined := int((~np.isfinite(values)).sum()):
        raise ValueError(
            f"The statistic is NaN or infinite for {undefined:,} of {draws:,} samples. "
            "Say what it should be in those cases."
        )
    return Simulation(values, point, laws[0] if len(laws) == 1 else laws)


def _samples(law: Any, n: Any) -> tuple[list[Any], list[int]]:
    """A law and a size for each sample. One of either serves all the samples."""
    laws = list(law) if isinstance(law, list | tuple) else [law]
    sizes = [whole_number(size, "n", most=MAX_SAMPLE) for size in (n if np.ndim(n) else [n])]
    count = max(len(laws), len(sizes))
    if {len(laws), len(sizes)} - {1, count} or not count:
        raise ValueError(f"There are {len(laws)} laws but {len(sizes)} sizes. Give one for each.")
    return laws * (count // len(laws)), sizes * (count // len(sizes))


def _sampler(law: Any) -> Callable[[np.random.Generator, tuple[int, int]], Any]:
    if callable(law) and not hasattr(law, "cdf"):
        return law
    if hasattr(law, "rvs"):  # This takes SciPy's multivariate laws too.
        return lambda rng, shape: law.rvs(size=shape, random_state=rng)
    source = Distribution(law).source
    return lambda rng, shape: source.sample(shape, rng=rng)


def _point(laws: list[Any], sizes: list[int]) -> dict[str, float]:
    """The values at which a formula is compared with the simulation."""
    each = [
        {"n": size, **(law.values if isinstance(law, Law) else {})}
        for law, size in zip(laws, sizes, strict=True)
    ]
    if len(each) == 1:
        return each[0]
    named = [(name, i, value) for i, values in enumerate(each, 1) for name, value in values.items()]
    shared = {
        name: value
        for name, _, value in named
        if all(values.get(name, value) == value for values in each)
    }
    return {f"{name}{i}": value for name, i, value in named} | shared


def _by_row(statistic: Any, samples: int) -> Callable[..., Any]:
    """The statistic as a function of arrays that have one sample a row."""
    example = "lambda x: x.mean(axis=1)" if samples == 1 else "lambda x, y: x[:, 0] - y[:, 0]"
    try:
        signature = inspect.signature(statistic)
        options = {"axis": 1} if "axis" in signature.parameters else {}
        signature.bind(*range(samples), **options)
    except (TypeError, ValueError):
        raise ValueError(
            f"The statistic must be a function of {samples} array(s), one for each sample, as in "
            f"{example}."
        ) from None
    return functools.partial(statistic, **options)
