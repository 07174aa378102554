import math

import numpy as np
import pytest
from scipy import special, stats

from solutions_lib import Model, families

POSITIVE, REAL = (0, "oo"), ("-oo", "oo")
AGAINST_SCIPY = [
    ("bernoulli", {"theta": 0.3}, stats.bernoulli(0.3)),
    ("binomial", {"theta": 0.3, "m": 12}, stats.binom(12, 0.3)),
    ("binomial", {"theta": 0.3, "m": 10**6}, stats.binom(10**6, 0.3)),
    ("poisson", {"theta": 2.5}, stats.poisson(2.5)),
    ("poisson", {"theta": 1e6}, stats.poisson(1e6)),
    ("geometric", {"p": 0.002}, stats.geom(0.002)),
    ("uniform", {"theta": 3}, stats.uniform(0, 3)),
    ("exponential", {"theta": 4e-9}, stats.expon(scale=2.5e8)),
    ("gamma", {"alpha": 0.2, "beta": 3e9}, stats.gamma(0.2, scale=1 / 3e9)),
    ("gamma", {"alpha": 1e6, "beta": 2}, stats.gamma(1e6, scale=0.5)),
    ("beta", {"a": 0.5, "b": 0.6}, stats.beta(0.5, 0.6)),
    ("beta", {"a": 900, "b": 5000}, stats.beta(900, 5000)),
    ("normal", {"mu": 1e8, "sigma": 2}, stats.norm(1e8, 2)),
    ("normal", {"mu": -3e-9, "sigma": 1e-12}, stats.norm(-3e-9, 1e-12)),
    ("chi_squared", {"nu": 5}, stats.chi2(5)),
    ("student_t", {"theta": 100, "nu": 2.5}, stats.t(2.5, 100)),
    ("laplace", {"theta": -40}, stats.laplace(-40)),
]


@pytest.mark.parametrize(("family", "values", "peer"), AGAINST_SCIPY)
def test_families_agree_with_scipy(family, values, peer):
    law, levels = getattr(families, family).at(values), np.array([0.01, 0.31, 0.52, 0.9, 0.999])
    x = peer.ppf(levels)
    density = peer.pmf(x) if law.model.discrete else peer.pdf(x)
    pairs = [
        (law.expect("x"), peer.mean()),
        (law.variance(), peer.var()),
        (law.pdf(x), density),
        (law.cdf(x), peer.cdf(x)),
        (law.ppf(levels), x),
        (law.probability(high=x[1]), peer.cdf(x[1])),
    ]
    for ours, theirs in pairs:
        assert ours == pytest.approx(theirs, rel=1e-7, abs=0)
    draws = law.sample(50_000, rng=1)
    assert [(draws <= point).mean() for point in x] == pytest.approx(peer.cdf(x), abs=0.013)
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.03


@pytest.mark.parametrize(
    ("density", "support", "mean"),
    [
        ("exp(-(x-100)**2/2)/sqrt(2*pi)", REAL, 100),
        ("exp(-x^2/2 + 1000*x - 500000)/sqrt(2*pi)", REAL, 1000),
        ("exp(-(x-1e8)^2/2e-6)/sqrt(2e-6*pi)", REAL, 1e8),
        ("(exp(-(x+50)^2/2) + 3*exp(-(x-9000)^2/2))/(4*sqrt(2*pi))", REAL, 6737.5),
        ("exp(-(log(x)-20)^2/0.0002)/(x*0.01*sqrt(2*pi))", POSITIVE, math.exp(20.00005)),
        ("exp(-(x-700))/(1 + exp(-(x-700)))^2", REAL, 700),
        ("1/(pi*cosh(x - 3000))", REAL, 3000),
        ("1e30*exp(-1e30*x)", POSITIVE, 1e-30),
        ("x^199*exp(-x)/factorial(199)", POSITIVE, 200),
        ("1.01/x^2.01", (1, "oo"), 101),
        ("Piecewise((x, x < 1), (2 - x, True))", (0, 2), 1),
        ("Piecewise((1, (x > 5000) ), (0, True))", (0, 5001), 5000.5),
    ],
)
def test_mass_is_found_wherever_it_lies(density, support, mean):
    assert Model(density, support).at().expect("x") == pytest.approx(mean, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("density", "support", "discrete", "function", "value"),
    [
        ("1.5/x**2.5", (1, "oo"), False, "x^2", math.inf),
        ("2/x^3", (1, "oo"), False, "x^2", math.inf),
        ("exp(-x)", POSITIVE, False, "1/x", math.inf),
        ("exp(-x)", POSITIVE, False, "-exp(x)", -math.inf),
        ("exp(-x)", POSITIVE, False, "exp(2*x)", math.inf),
        ("exp(-x)", POSITIVE, False, "exp(0.999*x)", 1000),
        ("exp(-x)", POSITIVE, False, "x^-0.9", math.gamma(0.1)),
        ("1", (0, 1), False, "1/(1 - x)", math.inf),
        ("1", (0, 1), False, "1/(x - 0.3)^2", math.inf),
        ("1", (0, 1), False, "1/sqrt(abs(x - 0.36))", 2.8),
        ("exp(-log(x)^2/2)/(x*sqrt(2*pi))", POSITIVE, False, "exp(x/1000)", math.inf),
        ("6/(pi^2*x^2)", (1, "oo"), True, "x", math.inf),
        ("1/(zeta(3)*x^3)", (1, "oo"), True, "x", special.zeta(2) / special.zeta(3)),
        ("1/2^x", (1, "oo"), True, "2^x", math.inf),
        ("1/2^x", (1, "oo"), True, "3^x", math.inf),
        ("1/2^x", (1, "oo"), True, "1.99^x", 199),
        ("exp(-1)/factorial(x)", POSITIVE, True, "1/x", math.inf),
    ],
)
def test_divergence_is_told_from_slow_convergence(density, support, discrete, function, value):
    assert Model(density, support, discrete=discrete).at().expect(function) == pytest.approx(value)


def test_an_undefined_mean_is_not_zero():
    with pytest.raises(ValueError, match="does not exist"):
        families.cauchy.at({"theta": 0}).expect("x")
    with pytest.raises(ValueError, match="undefined"):
        families.normal.at({"mu": 0, "sigma": 1}).expect("sqrt(x)")
    with pytest.raises(ValueError, match="undefined"):
        families.normal.at({"mu": 0, "sigma": 1}).expect("log(x)")


def test_python_functions_and_far_tails():
    law = families.normal.at({"mu": 0, "sigma": 1})
    assert law.expect(lambda x: x > 1.234) == pytest.approx(stats.norm.sf(1.234), rel=1e-9)
    assert law.probability(low=20) == pytest.approx(stats.norm.sf(20), rel=1e-9, abs=0)
    assert law.expect("x", between=(0, math.inf)) == pytest.approx(stats.norm.pdf(0))


def test_densities_stay_on_the_log_scale():
    assert families.normal.at({"mu": 0, "sigma": 1}).loglik([100]) == pytest.approx(
        stats.norm.logpdf(100)
    )
    assert families.uniform.at({"theta": 1}).loglik([0.5, 2]) == -math.inf


def test_the_score_and_curvature_of_a_sample():
    law = families.poisson.at({"theta": 2})
    assert (law.score([1, 5])[0], law.hessian([1, 5])[0, 0]) == pytest.approx((1, -1.5))
    assert law.likelihood([1, 5]) == pytest.approx(stats.poisson.pmf([1, 5], 2).prod())
    assert law.expect_total(lambda total: total**2, n=3) == pytest.approx(42)


def test_enumeration_and_convolution():
    totals, weights = families.geometric.at({"p": 0.4}).total(7)
    assert weights == pytest.approx(stats.nbinom(7, 0.4).pmf(totals - 7), abs=1e-14)
    samples, chances = families.bernoulli.at({"theta": 0.3}).outcomes(4)
    assert chances[samples.sum(axis=1) == 2].sum() == pytest.approx(stats.binom.pmf(2, 4, 0.3))
    with pytest.raises(ValueError, match="limit"):
        families.bernoulli.at({"theta": 0.3}).outcomes(40)
