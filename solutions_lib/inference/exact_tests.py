"""Exact size and power of tests on a discrete statistic."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.expressions import Array
from .data import check_level
from .law import Law


class TailTest(NamedTuple):
    """Rejects when the statistic is at or beyond ``critical``.

    Also rejecting at the next value with probability ``randomisation`` would use the whole level.
    """

    critical: int
    size: float
    randomisation: float
    tail: str

    def rejects(self, statistic: ArrayLike) -> Array:
        """Whether each value lies in the critical region."""
        values = np.asarray(statistic)
        return values >= self.critical if self.tail == "upper" else values <= self.critical


def _weights(law: Any, n: int) -> tuple[Array, Array]:
    if isinstance(law, Law):
        return law.total(n)
    if not hasattr(law, "pmf") or n != 1:
        raise ValueError("Give a discrete model.at(...) and n, or the statistic's SciPy law alone.")
    low, high = law.ppf(1e-300), min(law.isf(1e-16) + 50 + 10 * law.std(), law.support()[1])
    if not high - low < 1e7:
        raise ValueError("The statistic takes more than ten million values, which is the limit.")
    values = np.arange(int(low), int(high) + 1)
    return values, law.pmf(values)


def rejection_probability(rejects: Callable[[Array], ArrayLike], law: Any, n: int = 1) -> float:
    """The probability that a rule rejects: its size under the null, otherwise its power.

    The rule sees the total of n observations from ``law``, or a value of a frozen SciPy law. It
    returns true or false, or for a randomised test the probability of rejecting.

    >>> from solutions_lib import families
    >>> coin = families.bernoulli.at({"theta": 0.5})
    >>> round(rejection_probability(lambda total: total >= 9, coin, n=10), 4)
    0.0107
    """
    values, weights = _weights(law, n)
    chances = np.asarray(rejects(values), dtype=float)
    if chances.shape != values.shape or not ((chances >= 0) & (chances <= 1)).all():
        raise ValueError("The rule must give true, false or a probability for each value.")
    return float(chances @ weights)


def tail_test(
    null: Any, level: float, n: int = 1, tail: Literal["upper", "lower"] = "upper"
) -> TailTest:
    """The largest tail of the statistic, as in ``rejection_probability``, within ``level``.

    >>> from scipy import stats
    >>> test = tail_test(stats.poisson(5), 0.05)
    >>> test.critical, round(test.size, 4)
    (10, 0.0318)
    """
    check_level(level)
    if tail not in ("upper", "lower"):
        raise ValueError(f'tail must be "upper" or "lower"; got {tail!r}.')
    inward = -1 if tail == "upper" else 1
    values, weights = (part[::inward] for part in _weights(null, n))
    sizes = np.r_[0, np.cumsum(weights)]
    count = int(np.searchsorted(sizes, level * (1 + 1e-12), side="right")) - 1
    spare = max(0.0, float((level - sizes[count]) / weights[count]))
    return TailTest(int(values[count] - inward), float(sizes[count]), spare, tail)
