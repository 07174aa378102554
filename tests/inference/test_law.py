import math

import numpy as np
import pytest
from scipy import special, stats

from solutions_lib import Model, families

POSITIVE, REAL = (0, "oo"), ("-oo", "oo")
NORMAL = families.normal.at({"mu": 0, "sigma": 1})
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
        (law.sf(x), peer.sf(x)),
        (law.ppf(levels), x),
        (law.isf(1 - levels), x),
        (law.probability(high=x[1]), peer.cdf(x[1])),
    ]
    for ours, theirs in pairs:
        assert ours == pytest.approx(theirs, rel=1e-7, abs=0)
    draws = law.sample(50_000, rng=1)
    assert [(draws <= point).mean() for point in x] == pytest.approx(
        peer.cdf(x), rel=1e-8, abs=0.013
    )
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


@pytest.mark.parametrize(
    ("family", "values", "peer"),
    [
        ("normal", {"mu": 0, "sigma": 1}, stats.norm()),
        ("exponential", {"theta": 2}, stats.expon(scale=0.5)),
        ("gamma", {"alpha": 3.5, "beta": 1}, stats.gamma(3.5)),
        ("cauchy", {"theta": 3}, stats.cauchy(3)),
        ("laplace", {"theta": 0}, stats.laplace()),
    ],
)
def test_far_tails_keep_their_digits(family, values, peer):
    law, levels = getattr(families, family).at(values), np.array([1e-14, 1e-40, 1e-200])
    low, high = peer.ppf(levels), peer.isf(levels)
    for ours, theirs in [
        (law.ppf(levels), low),
        (law.isf(levels), high),
        (law.cdf(low), levels),
        (law.sf(high), levels),
        ([law.probability(low=x) for x in high], levels),
    ]:
        assert ours == pytest.approx(theirs, rel=1e-9, abs=0)


def test_far_tails_of_counts():
    poisson = families.poisson.at({"theta": 2})
    assert poisson.sf(50) == pytest.approx(stats.poisson.sf(50, 2), rel=1e-8, abs=0)
    assert poisson.isf(poisson.sf(50)) == 50
    heavy = Model("1/(x*(x + 1))", (1, "oo"), discrete=True).at()
    assert heavy.sf([9, 1e9]) == pytest.approx([0.1, 1 / (1e9 + 1)], rel=1e-8, abs=0)
    assert families.geometric.at({"p": 1e-8}).ppf(0.5) == stats.geom(1e-8).ppf(0.5)


def test_a_spread_below_the_rounding_of_the_mean():
    law = families.normal.at({"mu": 1e8, "sigma": 1e-6})
    assert law.variance() == pytest.approx(1e-12, rel=1e-8, abs=0)


def test_narrow_events():
    height = stats.norm.pdf(1.9)
    event = NORMAL.expect(lambda x: abs(x - 1.9) < 0.01)
    assert event == pytest.approx(np.diff(stats.norm.cdf([1.89, 1.91]))[0], rel=1e-9)
    typed = NORMAL.expect("Piecewise((1, abs(x - 1.9) < 1e-7), (0, True))")
    assert typed == pytest.approx(2e-7 * height, rel=1e-8, abs=0)
    bump = NORMAL.expect("exp(-(x - 1.9)^2/1e-10)")
    assert bump == pytest.approx(math.sqrt(math.pi * 1e-10) * height, rel=1e-8, abs=0)
    assert families.uniform.at({"theta": 1}).expect(lambda x: x > 2) == 0
    with pytest.raises(ValueError, match="too narrow"):
        NORMAL.expect(lambda x: abs(x - 1.9) < 1e-9)


@pytest.mark.parametrize(
    ("density", "support", "values", "function", "mean"),
    [
        ("(1 - k*x/s)^(1/k - 1)/s", (0, "s/k"), {"k": 3, "s": 2}, "x", 0.5),
        ("a*b*x^(a - 1)*(1 - x^a)^(b - 1)", (0, 1), {"a": 2, "b": 0.1}, "x^2", 1 / 1.1),
        ("1/(pi*sqrt(t^2 - x^2))", ("-t", "t"), {"t": 3}, "x^2", 4.5),
        ("(-log(x))^(a - 1)/gamma(a)", (0, 1), {"a": 0.1}, "x", 2**-0.1),
        ("1/(x*log(x)^2)", ("e", "oo"), {}, "1/log(x)", 0.5),
        ("1/(x*log(x)^2)", ("e", "oo"), {}, "log(x)", math.inf),
        ("(1 - cos(x))/(pi*x^2)", REAL, {}, "exp(-abs(x))", 0.5 - math.log(2) / math.pi),
        ("exp(-x^2/2)/sqrt(2*pi)/Phi(-7)", (7, "oo"), {}, "x", 7.137545613226497),
        ("exp(-x^2/2)/sqrt(2*pi)/(1 - Phi(40))", (40, "oo"), {}, "x", 40.02496884720726),
        ("exp(-x^2/2)/sqrt(2*pi)/(Phi(10) - Phi(9))", (9, 10), {}, "x", 9.108456288012421),
        ("x^(a - 1)*exp(-x)/gamma(a)", POSITIVE, {"a": 0.001}, "log(x)", special.psi(0.001)),
        ("1", (0, 1), {}, "chi2quantile(x, 5) + tquantile(x, 5)^2", 5 + 5 / 3),
    ],
)
def test_awkward_densities_are_accepted(density, support, values, function, mean):
    law = Model(density, support, dict.fromkeys(values, POSITIVE)).at(values)
    assert law.expect(function) == pytest.approx(mean, rel=1e-7)


def test_a_tiny_shape_puts_its_mass_past_any_table():
    law, peer = families.gamma.at({"alpha": 0.001, "beta": 1}), stats.gamma(0.001)
    assert law.ppf(0.6) == pytest.approx(peer.ppf(0.6), rel=1e-8, abs=0)
    assert law.cdf(1e-200) == pytest.approx(peer.cdf(1e-200))
    assert (law.sample(10_000, rng=1) < 1e-200).mean() == pytest.approx(0.631, rel=1e-8, abs=0.025)


def test_the_skew_normal_far_out():
    model = Model("2*exp(-x^2/2)/sqrt(2*pi)*Phi(a*x)", REAL, {"a": REAL})
    assert model.at({"a": 4}).logpdf([-3, -30]) == pytest.approx(
        stats.skewnorm(4).logpdf([-3, -30])
    )


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (lambda: NORMAL.sample(1e9), "limit"),
        (lambda: NORMAL.sample((10**7, 10**7)), "limit"),
        (lambda: NORMAL.sample(-1), "whole number"),
        (lambda: NORMAL.ppf([0.5, 95]), "got 95"),
        (lambda: NORMAL.cdf("abc"), "real numbers"),
        (lambda: NORMAL.probability(math.nan), "NaN"),
        (lambda: NORMAL.expect(lambda x: x[:3]), "one value for each"),
        (lambda: NORMAL.expect(math.exp), "np.exp"),
        (lambda: NORMAL.cramer_rao("mu", n=0), "whole number"),
        (lambda: families.normal.at([0, 1]), "by name"),
        (lambda: families.poisson.at({"theta": [1, 2]}), "one real number"),
        (lambda: families.gamma.at({"alpha": 1e15, "beta": 1}).cdf(1), "four digits"),
    ],
)
def test_nonsense_is_refused(request_, cause):
    with pytest.raises(ValueError, match=cause):
        request_()
