import math

import numpy as np
import pytest
from scipy import stats

from solutions_lib import Model, families

COIN = families.bernoulli.at({"theta": 0.5})


def test_enumeration_and_convolution():
    totals, weights = families.geometric.at({"p": 0.4}).total(7)
    assert weights == pytest.approx(stats.nbinom(7, 0.4).pmf(totals - 7), abs=1e-14)
    samples, chances = families.bernoulli.at({"theta": 0.3}).outcomes(4)
    assert chances[samples.sum(axis=1) == 2].sum() == pytest.approx(stats.binom.pmf(2, 4, 0.3))


@pytest.mark.parametrize(
    ("law", "function", "n", "value"),
    [
        (COIN, lambda s: 2**s, 100, 1.5**100),
        (COIN, lambda s: 2**-s, 100, 0.75**100),
        (COIN, lambda s: np.arange(4)[s], 3, 1.5),
        (COIN, lambda s: s >= 990, 1000, stats.binom.sf(989, 1000, 0.5)),
        (COIN, lambda s: 2.0**s, 1000, 1.5**1000),
        (families.poisson.at({"theta": 1}), lambda s: np.exp(2 * s), 10, math.exp(63.890560989307)),
    ],
)
def test_large_values_and_rare_totals_count(law, function, n, value):
    assert law.expect_total(function, n) == pytest.approx(value, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (lambda: COIN.outcomes(40), "limit"),
        (lambda: COIN.outcomes(np.int64(64)), "limit"),
        (lambda: COIN.outcomes(10**9), "limit"),
        (lambda: COIN.total(1e9), "limit"),
        (lambda: COIN.total(-1), "whole number"),
        (lambda: COIN.total(2.5), "whole number"),
        (lambda: COIN.expect_total(lambda s: s[:2], 5), "one value for each"),
        (lambda: families.geometric.at({"p": 0.5}).expect_total(lambda s: 2**s, 1), "infinite"),
        (lambda: Model("1/(x*(x + 1))", (1, "oo"), discrete=True).at().total(2), "too many"),
        (lambda: families.uniform.at({"theta": 1}).total(2), "discrete"),
    ],
)
def test_what_cannot_be_listed_is_refused(request_, cause):
    with pytest.raises(ValueError, match=cause):
        request_()
