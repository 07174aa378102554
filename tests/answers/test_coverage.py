"""Wrong formulas that agree with the right ones on part of their range, and the right ones."""

import math

import numpy as np
import pytest
from scipy import stats

from solutions_lib import Model, answer, families, summary, symbol
from solutions_lib.answers.claim import DisagreementError

norm = stats.norm
POSITIVE = [[2, 1, 4], [1, 4, 2, 2, 7]]
SAME_TOTAL = [[2, 0, 5], [1, 3, 0, 2, 1]]
CENTRED = Model("1/(2*theta)", ("-theta", "theta"), {"theta": (0, "oo")})


def mle(model):
    return lambda sample: next(iter(model.fit(sample).estimate.values()))


@pytest.mark.parametrize(
    ("wrong", "right", "exact"),
    [
        (
            "1 - Phi(1.645 - 5*theta)",
            "1 - Phi(1.96 - 5*theta)",
            lambda theta: norm.sf(1.96 - 5 * theta),
        ),
        (
            "Phi(900*theta - 1.645)",
            "Phi(900*theta - 1.96)",
            lambda theta: norm.cdf(900 * theta - 1.96),
        ),
        ("Phi(theta - 101)", "Phi(theta - 100)", lambda theta: norm.cdf(theta - 100)),
        ("1 - exp(-300*n*p)", "1 - exp(-310*n*p)", lambda n, p: -math.expm1(-310 * n * p)),
        ("theta - theta0", "abs(theta - theta0)", lambda theta, theta0: abs(theta - theta0)),
        ("theta0 - theta", "abs(theta - theta0)", lambda theta, theta0: abs(theta - theta0)),
        ("60 - theta", "abs(60 - theta)", lambda theta: abs(60 - theta)),
        ("log(theta)", "abs(log(theta))", lambda theta: abs(math.log(theta))),
        ("min(theta, 40)", "min(theta, 50)", lambda theta: min(theta, 50)),
        ("p", "min(p, 1 - p)", lambda p: min(p, 1 - p)),
        ("p", "min(p, 4/5)", lambda p: min(p, 0.8)),
        ("mu*eta", "abs(mu*eta)", lambda mu, eta: abs(mu * eta)),
        ("mu", "max(mu, -1)", lambda mu: max(mu, -1)),
        ("n", "max(n, m)", lambda n, m: max(n, m)),
        ("(n + 1)/2", "floor((n + 1)/2)", lambda n: (n + 1) // 2),
        ("n/2", "floor(n/2)", lambda n: n // 2),
        ("n - 2", "max(n - 2, 0)", lambda n: max(n - 2, 0)),
        ("(-1)^n", "(-1)^m", lambda n, m: (-1) ** m),
        (
            "1 - Phi(1.96 - 40*sqrt(n)*theta)",
            "1 - Phi(1.96 - 40*sqrt(n)*theta) + Phi(-1.96 - 40*sqrt(n)*theta)",
            lambda n, theta: (
                norm.sf(1.96 - 40 * n**0.5 * theta) + norm.cdf(-1.96 - 40 * n**0.5 * theta)
            ),
        ),
    ],
)
def test_formulas_in_parameters(wrong, right, exact):
    answer("a", "v", right, exact=exact)
    with pytest.raises(DisagreementError):
        answer("a", "v", wrong, exact=exact)


@pytest.mark.parametrize(
    ("stated", "where", "exact"),
    [
        ("theta/(theta - 1)", "theta > 1", lambda theta: stats.pareto(theta).mean()),
        ("nu/(nu - 2)", "nu > 2", lambda nu: stats.t(nu).var()),
        ("1/((n - 1)^2*(n - 2))", "n >= 3", lambda n: stats.invgamma(n).var() if n > 1 else 1),
        (
            "theta/(theta - 1)",
            "theta > 1",
            lambda theta: 1 / (1 - 1 / theta) + 0 * math.log(theta - 1),
        ),
    ],
)
def test_a_result_needs_its_condition(stated, where, exact):
    answer("a", "v", stated, exact=exact, where=where)
    with pytest.raises((DisagreementError, ValueError), match=r" at \w+ = "):
        answer("a", "v", stated, exact=exact)


def test_a_pole_of_both_sides_needs_no_condition():
    answer("a", "v", "n/(n - 1)", exact=lambda n: n / (n - 1))


@pytest.mark.parametrize(
    ("stated", "exact"),
    [("Phi(theta + 20)", lambda theta: norm.cdf(theta + 30)), ("1 - exp(-40)", 1 - math.exp(-50))],
)
def test_a_comparison_that_could_not_fail_is_refused(stated, exact):
    with pytest.raises(ValueError, match="cannot tell a wrong formula"):
        answer("a", "v", stated, exact=exact)


@pytest.mark.parametrize(
    ("wrong", "right", "exact", "samples"),
    [
        ("abs(xbar)", "xbar", mle(families.normal), POSITIVE),
        ("xbar", "max(xbar, 0)", lambda sample: max(sample.mean(), 0), POSITIVE),
        (
            "xbar",
            "min(xbar, 1)",
            lambda sample: min(sample.mean(), 1),
            [[0.2, 0.5], [0.1, 0.9, 0.3]],
        ),
        ("xmin", "max(xmin, 1)", lambda sample: max(sample.min(), 1), POSITIVE),
        ("7/n", "xbar", mle(families.poisson), SAME_TOTAL),
        ("xmax", "max(xmax, -xmin)", mle(CENTRED), POSITIVE),
        ("-xmin", "max(xmax, -xmin)", mle(CENTRED), [[-2, -1], [-3, -5, -1]]),
        ("(n + 1)/2", "floor((n + 1)/2)", lambda sample: (len(sample) + 1) // 2, POSITIVE),
    ],
)
def test_formulas_in_the_data(wrong, right, exact, samples):
    answer("a", "v", right, exact=exact, samples=samples)
    with pytest.raises(DisagreementError, match="for the sample"):
        answer("a", "v", wrong, exact=exact, samples=samples)


@pytest.mark.parametrize(
    ("stated", "exact"),
    [
        ("1/xbar", mle(families.exponential)),
        (
            "theta^n*exp(-theta*sx)",
            lambda sample, theta: stats.expon.pdf(sample, 0, 1 / theta).prod(),
        ),
        (
            "sx*log(theta) - n*theta - slogfact",
            lambda sample, theta: stats.poisson.logpmf(sample, theta).sum(),
        ),
    ],
)
def test_data_outside_the_model_are_not_held_against_a_formula(stated, exact):
    answer("a", "v", stated, exact=exact, samples=POSITIVE)


def test_a_declared_x_bounds_the_added_samples():
    def joint(sample, p):
        return np.where(sample == 1, p, 1 - p).prod()

    setting = {"exact": joint, "samples": [[1, 0, 1], [0, 0, 1, 0]]}
    answer("a", "f", "p^sx*(1 - p)^(n - sx)", symbols=[symbol("x", 0, 1, integer=True)], **setting)
    with pytest.raises(DisagreementError):
        answer("a", "f", "p^sx*(1 - p)^(n - sx)", **setting)


def test_an_authors_own_summary_meets_the_added_samples():
    spread = summary("r", lambda sample: np.abs(sample).max() - np.abs(sample).min(), "r")
    with pytest.raises(DisagreementError):
        answer(
            "a", "r", "r", exact=lambda sample: np.ptp(sample), samples=POSITIVE, symbols=[spread]
        )
