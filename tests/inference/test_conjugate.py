import numpy as np
import pytest
from scipy import stats

from solutions_lib import conjugate_posterior, families


@pytest.mark.parametrize(
    ("prior", "family", "data"),
    [
        (stats.beta(2, b=3), "bernoulli", [1, 0, 1]),
        (stats.beta(2, 3), "geometric", [1, 4]),
        (stats.gamma(2, scale=0.25), "poisson", [3, 0, 5]),
        (stats.gamma(a=2, scale=4), "exponential", [0.5, 2]),
        (stats.norm(1, 2), "normal", [0.5, 2]),
        (stats.Normal(mu=1, sigma=2), "normal", [0.5, 2]),
        (stats.Uniform(a=0, b=1), "bernoulli", [1, 0, 1]),
        (stats.expon(scale=3), "poisson", [3, 0, 5]),
        (families.gamma.at({"alpha": 2.5, "beta": 3}), "poisson", [3, 0, 5]),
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


def test_counts():
    assert conjugate_posterior(stats.beta(1, 1), "bernoulli", [1, 0], counts=[3, 4]).args == (4, 5)


def test_a_prior_of_another_family_is_refused():
    with pytest.raises(ValueError, match=r"stats\.gamma prior"):
        conjugate_posterior(stats.gamma(2, 3), "poisson", [1])  # SciPy reads the 3 as a shift.
    with pytest.raises(ValueError, match=r"stats\.norm prior.*model\.posterior"):
        conjugate_posterior(stats.logistic(), "normal", [1], sigma=1)
