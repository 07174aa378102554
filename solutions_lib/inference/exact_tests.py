"""Exact critical values, size and power of tests, from the law of the statistic."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.expressions import Array
from ..numerics.summation import as_integers
from . import totals
from .convolution import law_of_total
from .data import check_level, whole_number
from .distributions import Distribution

LEVEL_ROUNDING = 1e-12  # So that a size which equals the level is within it.
# A rule on a continuous statistic is tried at this many points between each two of these quantiles.
TRIAL_LEVELS = np.r_[np.geomspace(1e-15, 0.01, 100, endpoint=False), np.linspace(0.01, 0.5, 100)]
TRIALS_IN_CELL = 500
BISECTIONS = 60
TAILS = {"upper": "upper", "lower": "lower"} | dict.fromkeys(
    ["two-sided", "two_sided", "two", "both"], "two-sided"
)


class TailTest(NamedTuple):
    """Rejects when the statistic is at or beyond ``critical``.

    Attributes:
        critical: the critical value; for two sides, the lower and the upper one.
        size: the probability of rejecting under the null.
        randomisation: also rejecting at the next value with this probability would use the whole
            level. It is 0 for a continuous law, and a pair for two sides.
        tail: "upper", "lower" or "two-sided".
    """

    critical: Any
    size: float
    randomisation: Any
    tail: str

    def rejects(self, statistic: ArrayLike) -> Array:
        """Return whether each value lies in the critical region."""
        values = np.asarray(statistic)
        if self.tail == "two-sided":
            return (values <= self.critical[0]) | (values >= self.critical[1])
        return values >= self.critical if self.tail == "upper" else values <= self.critical


def rejection_probability(rejects: Callable[[Array], ArrayLike], law: Any, n: int = 1) -> float:
    """Return the probability that a rule rejects: its size under the null, otherwise its power.

    The rule sees the total of n observations from ``law``, which is a ``Law`` or one of SciPy's.
    It returns true or false, or for a randomised test the probability of rejecting. For a total of
    several continuous observations the result is right to six decimal places.

    >>> from solutions_lib import families
    >>> coin = families.bernoulli.at({"theta": 0.5})
    >>> round(rejection_probability(lambda total: total >= 9, coin, n=10), 4)
    0.0107
    """
    if not callable(rejects):
        raise ValueError("The rule must be a function, such as lambda t: t >= 9 or test.rejects.")

    def chances(values: Array) -> Array:
        found = np.asarray(totals.without_overflow(rejects, values), dtype=float)
        if found.shape != values.shape or not ((found >= 0) & (found <= 1)).all():
            raise ValueError("The rule must give true, false or a probability for each value.")
        return found

    single = Distribution(law)
    if single.discrete:
        return totals.expect_total(*single.table(), chances, n)
    return _continuous_mean(chances, law_of_total(single, whole_number(n, "n")))


@np.errstate(all="ignore")
def _continuous_mean(rule: Callable[[Array], Array], law: Distribution) -> float:
    """Find where the rule changes, and weigh each stretch between by the distribution function."""
    knots = np.r_[law.ppf(TRIAL_LEVELS), law.isf(TRIAL_LEVELS)]
    knots = np.unique(knots[np.isfinite(knots)])
    far = np.ptp(knots) * np.geomspace(1e-6, 1e6, TRIALS_IN_CELL)
    x = np.r_[
        np.linspace(knots[:-1], knots[1:], TRIALS_IN_CELL).ravel(), knots[0] - far, knots[-1] + far
    ]
    x = np.unique(x[(x > law.low) & (x < law.high)])
    values = rule(x)
    changes = np.flatnonzero(values[1:] != values[:-1])
    left, right = x[changes], x[changes + 1]
    for _ in range(BISECTIONS if len(changes) else 0):
        middle = (left + right) / 2
        found = rule(middle)
        is_like_left = np.abs(found - values[changes]) < np.abs(found - values[changes + 1])
        left, right = np.where(is_like_left, middle, left), np.where(is_like_left, right, middle)
    masses = law.mass_between(np.r_[law.low, right], np.r_[right, law.high])
    return float(masses @ values[np.r_[0, changes + 1]])


def tail_test(
    null: Any, level: float, n: int = 1, tail: Literal["upper", "lower", "two-sided"] = "upper"
) -> TailTest:
    """Return the test that rejects in the largest tail with a probability within ``level``.

    The statistic is as in ``rejection_probability``. Two sides get half of the level each. The
    result has ``critical`` (a pair for two sides), ``size``, ``randomisation`` and ``rejects``.

    >>> from scipy import stats
    >>> test = tail_test(stats.poisson(5), 0.05)
    >>> test.critical, round(test.size, 4)
    (10, 0.0318)
    >>> [round(c, 2) for c in tail_test(stats.t(9), 0.05, tail="two-sided").critical]
    [-2.26, 2.26]
    """
    check_level(level)
    if not isinstance(tail, str) or tail not in TAILS:
        raise ValueError(f'tail must be "upper", "lower" or "two-sided"; got {tail!r}.')
    single, n = Distribution(null), whole_number(n, "n")
    sides = ["lower", "upper"] if TAILS[tail] == "two-sided" else [tail]
    share = level / len(sides)
    if single.discrete:
        rare = (
            totals.RARE_TOTAL if share > totals.RARE_TOTAL * totals.FRINGE else totals.RAREST_TOTAL
        )
        table = totals.total(*single.table(), n, rare)
        tests = [_discrete_tail(*table, share, side) for side in sides]
    else:
        law = law_of_total(single, n, smallest_tail=share)
        quantile = {"lower": law.ppf, "upper": law.isf}
        tests = [TailTest(float(quantile[side](share)), share, 0.0, side) for side in sides]
    if len(tests) == 1:
        return tests[0]
    critical, sizes, randomisation, _ = zip(*tests, strict=True)
    return TailTest(critical, math.fsum(sizes), randomisation, "two-sided")


def _discrete_tail(values: Array, weights: Array, level: float, tail: str) -> TailTest:
    inward = -1 if tail == "upper" else 1
    values, weights = as_integers(values)[::inward], weights[::inward]
    sizes = np.r_[0, np.cumsum(weights)]
    count = int(np.searchsorted(sizes[:-1], level * (1 + LEVEL_ROUNDING), side="right")) - 1
    spare = max(0.0, float((level - sizes[count]) / weights[count]))
    is_listed = values.dtype.kind != "i" and count > 0
    critical = values[count - 1] if is_listed else values[count] - inward
    return TailTest(critical.item(), float(sizes[count]), spare, tail)
