import numpy as np
import pytest
from scipy import stats

from solutions_lib import Model, conjugate_posterior, equal_tailed, families, hpd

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


@pytest.mark.parametrize(
    ("prior", "family", "data"),
    [
        (stats.beta(2, b=3), "bernoulli", [1, 0, 1]),
        (stats.beta(2, 3), "geometric", [1, 4]),
        (stats.gamma(2, scale=0.25), "poisson", [3, 0, 5]),
        (stats.gamma(a=2, scale=4), "exponential", [0.5, 2]),
        (stats.norm(1, 2), "normal", [0.5, 2]),
    ],
)
def test_the_posterior_is_prior_times_likelihood(prior, family, data):
    model = families.normal.fix({"sigma": 3}) if family == "normal" else getattr(families, family)
    posterior, (name,) = conjugate_posterior(prior, family, data, sigma=3), model.parameters
    gaps = [
        posterior.logpdf(v) - prior.logpdf(v) - model.at({name: v}).loglik(data)
        for v in (0.1, 0.4, 0.8)
    ]
    assert np.ptp(gaps) < 1e-10


def test_errors_name_the_cause():
    with pytest.raises(ValueError, match=r"stats\.gamma prior"):
        conjugate_posterior(stats.gamma(2, 3), "poisson", [1])  # SciPy reads the 3 as a shift.
    with pytest.raises(ValueError, match="continuous"):
        hpd(stats.poisson(3))
    with pytest.raises(ValueError, match="between 0 and 1"):
        equal_tailed(stats.norm(), 95)
