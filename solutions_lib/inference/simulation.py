"""Monte Carlo: the sampling distribution of a statistic, with the error of each summary."""

import inspect
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from ..numerics.expressions import Array
from .law import Law
from .seeds import random_stream
from .tables import Table

MAX_DRAWS = 100_000_000
CHUNK = 2**17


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
    """The simulated ``values`` of a statistic. Each summary is an estimate with its error."""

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
        if target is None or isinstance(target, str):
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
        """The bias for ``target``: a number, a formula, or by default the only parameter."""
        return self._average(self._errors(target), "bias")

    def mse(self, target: float | str | None = None) -> Estimate:
        """The mean squared error for ``target``, given as for ``bias``."""
        return self._average(self._errors(target) ** 2, "MSE")

    @property
    def probability(self) -> Estimate:
        """How often a true-or-false statistic is true: a size, a power or a coverage."""
        if self.values.dtype != bool:
            raise ValueError("A probability needs a statistic that is true or false, like t > 2.")
        return self._average(self.values, "probability")

    def cdf(self, variable: str) -> SimulatedCdf:
        """Evidence for a stated distribution function in ``variable``."""
        return SimulatedCdf(variable, self)

    def table(self) -> tuple[str, list[list[str]], list[str]]:
        summaries = [self.probability] if self.values.dtype == bool else [self.mean, self.variance]
        rows = [[s.kind, f"{s.value:.5g}", f"{s.se:.2g}"] for s in summaries]
        header = ["summary", "estimate", "Monte Carlo error"]
        return f"{len(self.values):,} simulated samples", [header, *rows], []


def _draw(law: Any, shape: tuple[int, int], rng: np.random.Generator) -> Any:
    if isinstance(law, Law):
        return law.sample(shape, rng)
    if hasattr(law, "rvs"):
        return law.rvs(size=shape, random_state=rng)
    if callable(law):
        return law(rng, shape)
    raise ValueError(f"Cannot sample from {law!r}. Give one law, such as model.at({{...}}).")


def simulate(
    statistic: Callable[..., ArrayLike],
    law: Any,
    n: int,
    draws: int = 100_000,
    *,
    at: Mapping[str, float] | None = None,
    seed: object = None,
) -> Simulation:
    """The sampling distribution of ``statistic`` over ``draws`` samples of size n.

    Args:
        statistic: takes an array with one sample a row and returns one value a row. A function
            with an ``axis`` argument, such as ``np.mean``, is given ``axis=1``.
        law: ``model.at(...)``, a frozen SciPy distribution, or a function ``(rng, shape)``.
        at: values of further symbols, for checking a formula that has them.
        seed: the same call gives the same result; pass another seed for other numbers.

    >>> import numpy as np
    >>> from solutions_lib import families
    >>> bias = simulate(np.max, families.uniform.at({"theta": 2}), n=9).bias()
    >>> abs(bias.value + 0.2) < 5 * bias.se
    True
    """
    if not (n == int(n) >= 1 and draws == int(draws) and 2 <= draws <= MAX_DRAWS):
        raise ValueError(
            f"Got n = {n} and draws = {draws}. Both must be whole numbers, with n at least 1 "
            f"and draws from 2 to {MAX_DRAWS:,}."
        )
    n, draws = int(n), int(draws)
    point = {"n": n, **(law.values if isinstance(law, Law) else {}), **(at or {})}
    rng = random_stream((seed, n, sorted((name, float(v)) for name, v in point.items())))
    options = {"axis": 1} if "axis" in inspect.signature(statistic).parameters else {}
    rows, chunks = max(1, CHUNK // n), []
    # A bar would make a published page depend on the machine's load.
    quiet = bool(os.environ.get("SOLUTIONS_UNATTENDED"))
    with tqdm(total=draws, delay=3, unit=" samples", leave=False, disable=quiet) as progress:
        for start in range(0, draws, rows):
            count = min(rows, draws - start)
            chunk = np.array(statistic(_draw(law, (count, n), rng), **options))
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
    return Simulation(values, point, law)
