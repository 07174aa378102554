import numpy as np
import pytest
from scipy import stats

from solutions_lib import Model, equal_tailed, families, hpd

Z = stats.norm.ppf(0.975)


@pytest.mark.parametrize(
    ("law", "expected"),
    [  # By symmetry or monotonicity; the first by solving for equal heights in mpmath.
        (stats.beta(9, 5), [(0.401306981324, 0.873687889283)]),
        (stats.beta(0.5, 0.5), [(0, 0.46077045213607754), (0.5392295478639225, 1)]),
        (stats.expon(), [(0, np.log(20))]),
        (stats.beta(3, 1), [(0.05 ** (1 / 3), 1)]),
        (stats.gamma(0.1), [(0, stats.gamma(0.1).ppf(0.95))]),
        (stats.beta(1, 0.1), [(stats.beta(1, 0.1).ppf(0.05), 1)]),
        (stats.norm(0, 1e-9), [(-Z * 1e-9, Z * 1e-9)]),
        (stats.cauchy(), [stats.cauchy.interval(0.95)]),
        (stats.truncate(stats.Normal(), 0), [(0, Z)]),
        (stats.uniform(), [(0.025, 0.975)]),
        (families.normal.at({"mu": 1e8, "sigma": 1}), [(1e8 - Z, 1e8 + Z)]),
    ],
)
def test_hpd(law, expected):
    assert np.ravel(hpd(law, 0.95)) == pytest.approx(np.ravel(expected), rel=1e-9, abs=0)


def test_hpd_of_two_humps_and_a_lopsided_u():
    humps = Model("(exp(-(x-20)^2/2) + exp(-(x+20)^2/2))/(2*sqrt(2*pi))", ("-oo", "oo")).at()
    assert np.ravel(hpd(humps)) == pytest.approx([-20 - Z, -20 + Z, 20 - Z, 20 + Z])
    law = stats.beta(0.3, 0.8)
    for mass in (0.5, 0.999):
        (low, left), (right, high) = hpd(law, mass)
        assert (low, high, law.cdf(left) + law.sf(right)) == pytest.approx((0, 1, mass))
        assert law.pdf(left) == pytest.approx(law.pdf(right), rel=1e-4)


def test_hpd_leaves_out_where_the_density_is_zero():
    gap = "Piecewise((exp(-x)/(1 - exp(-1) + exp(-1.001)), x < 1 or x > 1.001), (0, True))"
    last = -np.log(0.05 * (1 - np.exp(-1) + np.exp(-1.001)))
    assert np.ravel(hpd(Model(gap, (0, "oo")))) == pytest.approx([0, 1, 1.001, last])
    cut_off = Model("Piecewise((8*x, x < 1/2), (0, True))", (0, 1))
    assert np.ravel(hpd(cut_off)) == pytest.approx([0.05**0.5 / 2, 0.5])
    two_blocks = stats.rv_histogram(([1, 0, 1], [0, 1, 2, 3]), density=False)
    assert np.ravel(hpd(two_blocks)) == pytest.approx([0.05, 1, 2, 2.95])


def test_equal_tails_of_any_law():
    assert equal_tailed(stats.Normal(mu=1, sigma=2)) == pytest.approx((1 - 2 * Z, 1 + 2 * Z))
    assert equal_tailed(stats.Binomial(n=20, p=0.5)) == stats.binom(20, 0.5).interval(0.95)
    assert equal_tailed(families.poisson.at({"theta": 5})) == stats.poisson(5).interval(0.95)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((stats.poisson(3),), "continuous"),
        ((stats.Binomial(n=3, p=0.5),), "continuous"),
        ((stats.norm(), 95), "between 0 and 1"),
        ((stats.beta,), "its parameters"),
        ((stats.norm(0, -1),), "not valid"),
        ((stats.norm([0, 1]),), "one law at a time"),
        ((families.exponential,), "value for theta"),
        (([1, 2],), "not a list"),
        ((stats.rv_histogram(([1, 2], [0, 1, 2]), density=False),), "not unique"),
    ],
)
def test_errors_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        hpd(*arguments)
