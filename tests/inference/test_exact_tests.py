import pytest
from scipy import stats

from solutions_lib import families, rejection_probability, tail_test

NORMAL = families.normal.at({"mu": 0, "sigma": 1})
LIFETIME = families.exponential.at({"theta": 2})


def test_exact_size_and_power():
    test = tail_test(families.poisson.at({"theta": 1}), 0.05, n=5)
    assert test[:3] == pytest.approx((10, stats.poisson.sf(9, 5), 0.50107964601))
    assert rejection_probability(test.rejects, stats.poisson(10)) == pytest.approx(
        stats.poisson.sf(9, 10)
    )
    lower = tail_test(stats.binom(20, 0.5), 0.05, tail="lower")
    assert lower[:2] == pytest.approx((5, stats.binom.cdf(5, 20, 0.5)))
    assert tail_test(stats.binom(2, 0.5), 0.25)[:2] == pytest.approx((2, 0.25))
    assert tail_test(stats.binom(2, 0.5), 0.05)[:2] == (3, 0)


@pytest.mark.parametrize(
    ("null", "n"),
    [
        (families.bernoulli.at({"theta": 0.5}), 20),
        (stats.bernoulli(0.5), 20),
        (stats.Binomial(n=20, p=0.5), 1),
    ],
)
def test_two_sides_of_a_count(null, n):
    test = tail_test(null, 0.05, n, tail="two-sided")
    assert (test.critical, test.size) == ((5, 15), pytest.approx(2 * stats.binom.cdf(5, 20, 0.5)))
    assert rejection_probability(test.rejects, null, n) == pytest.approx(test.size)


@pytest.mark.parametrize(
    ("null", "n", "statistic"),
    [
        (NORMAL, 1, stats.norm()),
        (stats.Normal(mu=1, sigma=2), 1, stats.norm(1, 2)),
        (stats.chi2(9), 1, stats.chi2(9)),
        (NORMAL, 25, stats.norm(0, 5)),
        (LIFETIME, 10, stats.gamma(10, scale=0.5)),
        (stats.uniform(), 2, stats.triang(0.5, scale=2)),
    ],
)
def test_a_continuous_statistic(null, n, statistic):
    test = tail_test(null, 0.05, n, tail="two-sided")
    assert test.critical == pytest.approx(statistic.interval(0.95))
    assert tail_test(null, 0.01, n).critical == pytest.approx(statistic.isf(0.01))
    assert rejection_probability(test.rejects, statistic) == pytest.approx(0.05, abs=1e-6)
    assert rejection_probability(test.rejects, null, n) == pytest.approx(0.05)


def test_far_tails_and_uneven_values():
    far = rejection_probability(lambda z: z > 9, NORMAL)
    assert far == pytest.approx(stats.norm.sf(9), rel=1e-8, abs=0)
    assert tail_test(stats.poisson(5), 1e-30).size == pytest.approx(
        stats.poisson.sf(48, 5), rel=1e-8, abs=0
    )
    uneven = stats.rv_discrete(values=([0.5, 1.5, 4.25], [0.9, 0.06, 0.04]))
    assert tail_test(uneven, 0.05)[:2] == pytest.approx((4.25, 0.04))
    power = rejection_probability(lambda s: 2**s > 2.0**83, stats.binom(100, 0.8))
    assert power == pytest.approx(stats.binom.sf(83, 100, 0.8))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((stats.cauchy(), 0.05, 3), "too heavy"),
        ((NORMAL, 0.05, 1e9), "limit"),
        ((NORMAL, 5), "between 0 and 1"),
        ((NORMAL, 0.05, 1, "left"), "two-sided"),
        ((stats.zipf(2), 0.05), "limit"),
        (([1, 2], 0.05), "Expected a law"),
    ],
)
def test_errors_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        tail_test(*arguments)
