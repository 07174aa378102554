import numpy as np
import pytest
from scipy import stats

from solutions_lib import datasets, normal_mixture_em


def test_old_faithful():
    fit = normal_mixture_em(datasets.old_faithful)
    assert fit.weights == pytest.approx([0.3608860737901716, 0.6391139262098284])
    assert fit.means == pytest.approx([54.61485614062294, 80.09106940273365])
    assert fit.sds == pytest.approx([5.871219412224484, 5.867734423707704])
    assert (fit.loglik, fit.converged) == (pytest.approx(-1034.0017498316079), True)


def test_slow_convergence_is_seen_through():
    """Overlapping components, where each step gains almost nothing. The root is from mpmath."""
    parts = [mean + stats.norm.ppf((np.arange(n) + 0.5) / n) for mean, n in [(0, 80), (2, 20)]]
    fit = normal_mixture_em(np.concatenate(parts).round(3), common_sd=True)
    expected = [0.783619655825103, -0.02702254560852097, 1.9464586744017631, 0.9771433877269908]
    assert [fit.weights[0], *fit.means, fit.sds[0]] == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(("offset", "unit"), [(1e8, 1), (0, 1e-9)])
def test_variances_survive_any_units(offset, unit):
    fit = normal_mixture_em(offset + unit * np.r_[0:5, 50:55])
    assert (fit.sds / unit) ** 2 == pytest.approx([2, 2])


def test_integer_data_and_one_component():
    assert normal_mixture_em(np.arange(1, 6), 1).loglik == pytest.approx(
        -2.5 * (np.log(4 * np.pi) + 1)
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "unbounded"),
        ({"fixed": ["sds"]}, "Cannot fix 'sds'"),
        ({"weights": [0.5, 0.6]}, "add up to 1.1"),
        ({"sds": [1, -1]}, "positive"),
        ({"components": 3, "means": [1, 7]}, "3 components but 2 means"),
        ({"means": [1, 7], "sds": [1, 2, 3]}, "2 components but 3 sds"),
        ({"components": 2.5}, "whole number"),
        ({"max_steps": -1}, "whole number"),
        ({"components": 9}, "9 components"),
    ],
)
def test_errors_name_the_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        normal_mixture_em([1, 1, 1, 7], **options)
