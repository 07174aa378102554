import math

import numpy as np
import pytest
from scipy import stats

from solutions_lib import Model, datasets, families

DIFFERENCES = datasets.sleep[0] - datasets.sleep[1]
COUNTS = [1, 2] * 10


def test_the_likelihood_ratio_is_a_function_of_t():
    t = -4.062127683382037  # R's paired t test on the sleep data.
    test = families.normal.fit(DIFFERENCES).lr_test({"mu": 0})
    assert (test.statistic, test.df) == (pytest.approx(10 * math.log(1 + t**2 / 9)), 1)
    assert test.pvalue == pytest.approx(stats.chi2.sf(test.statistic, 1))


def test_a_simple_null_has_two_degrees_of_freedom():
    fit = families.normal.fit(DIFFERENCES)
    test = fit.lr_test({"mu": 0, "sigma": 2})
    assert test.statistic == pytest.approx(
        2 * (fit.loglik - stats.norm(0, 2).logpdf(DIFFERENCES).sum())
    )
    assert test.pvalue == pytest.approx(math.exp(-test.statistic / 2))


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e8, 1), (0, 1e-9)])
def test_the_profile_interval_of_a_normal_mean(offset, unit):
    half_width = DIFFERENCES.std() * math.sqrt(math.expm1(stats.chi2.ppf(0.9, 1) / 10))
    ends = families.normal.fit(offset + unit * DIFFERENCES).lr_interval("mu", 0.9)
    assert (np.array(ends) - offset) / unit == pytest.approx(
        [-1.58 - half_width, -1.58 + half_width]
    )


def test_the_profile_interval_from_the_edge():
    reach = 1 - math.exp(-stats.chi2.ppf(0.95, 1) / 20)
    assert families.bernoulli.fit([0] * 10).lr_interval("theta") == pytest.approx((0, reach))
    assert families.bernoulli.fit([1] * 10).lr_interval("theta") == pytest.approx((1 - reach, 1))


def test_wald_and_delta_intervals():
    fit, error = families.poisson.fit(COUNTS), stats.norm.ppf(0.975) * math.sqrt(1.5 / 20)
    assert fit.wald_interval("theta") == pytest.approx((1.5 - error, 1.5 + error))
    assert fit.wald_interval("exp(-theta)") == pytest.approx(
        np.exp(-1.5) * np.array([1 - error, 1 + error])
    )


def test_the_delta_method_uses_the_covariance():
    data = datasets.old_faithful
    fit = families.gamma.fit(data)
    sd = math.sqrt(fit.estimate["alpha"]) / fit.estimate["beta"]
    assert fit.delta("alpha/beta") == pytest.approx((data.mean(), sd / math.sqrt(len(data))))


def test_what_the_theory_does_not_give_is_refused():
    with pytest.raises(ValueError, match="needs a standard error"):
        families.bernoulli.fit([0, 0]).wald_interval("theta")
    with pytest.raises(ValueError, match="Wilks"):
        families.uniform.fit([1, 2]).lr_interval("theta")
    with pytest.raises(ValueError, match="between 0 and 1"):
        families.poisson.fit(COUNTS).wald_interval("theta", 95)


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e8, 1), (0, 1e-9)])
def test_moments_in_any_units(offset, unit):
    found = families.normal.method_of_moments(offset + unit * DIFFERENCES)
    spread = unit * DIFFERENCES.std()
    assert list(found.estimate.values()) == pytest.approx(
        [offset - 1.58 * unit, spread], abs=0, rel=1e-7
    )
    assert list(found.se.values()) == pytest.approx(
        [spread / 10**0.5, spread / 20**0.5], abs=0, rel=1e-4
    )


def test_moments_differ_from_likelihood():
    data = np.array([0.1, 0.2, 0.3, 5.0])
    assert families.uniform.method_of_moments(data).estimate["theta"] == pytest.approx(2.8)
    expected = [data.mean() ** 2 / data.var(), data.mean() / data.var()]
    assert list(families.gamma.method_of_moments(data).estimate.values()) == pytest.approx(expected)
    tanks = Model("1/N", (1, "N"), {"N": (0, "oo")}, discrete=True)
    assert tanks.method_of_moments([3, 17, 9]).estimate["N"] == pytest.approx(2 * 29 / 3 - 1)


def test_a_useless_moment_can_be_replaced():
    model = families.normal.fix({"mu": 0})
    with pytest.raises(ValueError, match="choose others"):
        model.method_of_moments([1, 7])
    assert model.method_of_moments([1, 7], ["x^2"]).estimate["sigma"] == pytest.approx(5)


def test_results_print_in_a_notebook():
    assert "<td>theta</td><td>1.5</td>" in families.poisson.fit(COUNTS)._repr_html_()
    assert "1 samples: The maximum lies on the edge" in repr(
        families.poisson.fit_many([[0, 0], [1, 2]])
    )
