import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from solutions_lib import Model, NoClosedFormError, equal_tailed, families, hpd, symbol

POSITIVE, REAL = (0, "oo"), ("-oo", "oo")
COIN, COUNT, LIFETIME = families.bernoulli, families.poisson, families.exponential
LOCATION = families.normal.fix({"sigma": 1})
NOISE = np.random.default_rng(3).standard_cauchy(2000)
HALDANE = "1/(theta*(1 - theta))"


def summary(posterior):
    law = posterior.at()
    return law.expect("x"), law.variance()


def on_grid(log_kernel, low, high):
    theta = np.linspace(low, high, 2001)
    weights = special.softmax([log_kernel(value) for value in theta])
    return weights @ theta, weights @ (theta - weights @ theta) ** 2


def test_a_known_kernel_gives_exact_results():
    posterior = LIFETIME.posterior("1/theta", [1, 4])
    assert (posterior.expect(), posterior.variance()) == (sp.Rational(2, 5), sp.Rational(2, 25))
    assert LOCATION.posterior("exp(-mu^2/8)", [1.5, 2.25, 3]).expect() == sp.Rational(27, 13)


def test_symbols_stay_general():
    posterior = COIN.posterior(families.beta, [1, 1, 0])
    assert sp.cancel(posterior.expect() - posterior.parse("(a + 2)/(a + b + 3)")) == 0
    t = symbol("t", 0, "oo")
    assert LIFETIME.posterior(1, [t]).expect() == 2 / t


@pytest.mark.parametrize(
    ("model", "prior", "data", "counts", "peer"),
    [
        (COIN, 1, [1] * 1100 + [0] * 900, None, stats.beta(1101, 901)),
        (COIN, 1, [1, 0], [1e9, 2e9], stats.beta(1e9 + 1, 2e9 + 1)),
        (COIN, HALDANE, [1, 0], [5000, 1], stats.beta(5000, 1)),
        (COIN, f"sqrt({HALDANE})", [1, 0], [5000, 0], stats.beta(5000.5, 0.5)),
        (COIN, stats.beta(2, 0.5), [1, 1], None, stats.beta(4, 0.5)),
        (COUNT, stats.gamma(0.001), [0], [1999], stats.gamma(0.001, scale=1 / 2000)),
        (COUNT, LIFETIME.at({"theta": 1}), [3, 1, 4], None, stats.gamma(9, scale=1 / 4)),
        (LIFETIME, "1/x", np.full(3000, 1e-9), None, stats.gamma(3000, scale=1e9 / 3000)),
        (LOCATION, stats.Normal(mu=1000, sigma=1), [0], None, stats.norm(500, 0.5**0.5)),
        (LOCATION, 1, 1e6 + NOISE, None, stats.norm(1e6 + NOISE.mean(), 2000**-0.5)),
        (families.uniform, stats.pareto(3, scale=2), [1.2, 3, 2.5], None, stats.pareto(6, scale=3)),
        (families.uniform, "1/theta", np.linspace(1, 2, 5000), None, stats.pareto(5000, scale=2)),
        (LIFETIME, 1, stats.CensoredData([1, 2], right=[5]), None, stats.gamma(3, scale=1 / 8)),
    ],
)
def test_against_conjugate_laws(model, prior, data, counts, peer):
    posterior = model.posterior(prior, data, counts)
    assert summary(posterior) == pytest.approx(peer.stats(), rel=1e-6, abs=0)
    x = peer.ppf([0.7, 0.999])
    assert posterior.at().cdf(x) == pytest.approx([0.7, 0.999])
    assert posterior.at().logpdf(x) == pytest.approx(peer.logpdf(x), abs=1e-4)


def test_a_prior_that_is_not_conjugate():
    posterior = LOCATION.posterior("1/(1 + mu^2)", [2])
    assert [posterior.at().expect("x"), posterior.expect()] == pytest.approx([1.2821951026935] * 2)


def test_much_data_with_no_sufficient_statistic():
    expected = on_grid(lambda theta: -np.log1p((NOISE - theta) ** 2).sum(), -0.5, 0.5)
    whole = families.cauchy.posterior(1, NOISE)
    in_two = families.cauchy.posterior(families.cauchy.posterior(1, NOISE[:900]), NOISE[900:])
    assert [*summary(whole), *summary(in_two)] == pytest.approx([*expected, *expected])
    with pytest.raises(NoClosedFormError, match="only numerically"):
        whole.cdf()


def test_a_corner_at_every_observation():
    expected = on_grid(lambda theta: -np.abs(NOISE - theta).sum(), -0.3, 0.3)
    assert summary(families.laplace.posterior(1, NOISE)) == pytest.approx(expected, rel=1e-4)


def test_two_distant_peaks():
    cluster = 1e4 + NOISE[:50]
    posterior = families.cauchy.posterior(1, np.r_[cluster, -cluster])
    assert posterior.at().cdf(0) == pytest.approx(0.5)
    assert len(hpd(posterior)) == 2


def test_a_posterior_is_the_next_prior():
    first = COUNT.posterior("exp(-theta)", [3, 1, 4])
    for prior in (first, first.density, first.at(), str(first.density)):
        assert COUNT.posterior(prior, [10, 12]).expect() == sp.Rational(31, 6)
    cut_off = families.uniform.posterior("Piecewise((24/theta^4, theta > 2), (0, True))", [3, 1])
    assert families.uniform.posterior(cut_off.density, [1]).expect() == sp.Rational(18, 5)
    narrow = Model("8*x", (0, 0.5))
    assert COIN.posterior(narrow.density, [1]).expect() == sp.Rational(3, 8)


def test_a_prior_that_is_zero_in_part():
    posterior = COIN.posterior("Piecewise((2, theta < 1/2), (0, True))", [1, 1, 0])
    assert np.ravel(hpd(posterior)) == pytest.approx([0.16455942233305532, 0.5])
    window = Model("1", ("t", "t + 1"), {"t": REAL}).posterior(1, [0.2, 0.9])
    assert equal_tailed(window, 0.5) == pytest.approx((-0.025, 0.125))


def test_a_prior_on_a_few_points():
    posterior = COIN.posterior({0.25: 0.5, 0.5: 0.3, 0.75: 0.2}, [1, 1, 0])
    assert posterior.at().pdf([0.25, 0.5, 0.75, 0.3]) * 19 == pytest.approx([5, 8, 6, 0])
    assert COIN.posterior(posterior, [1]).expect() == sp.Rational(7, 12)
    two_headed = "Piecewise((1/2, theta == 1/2), (1/2, theta == 1), (0, True))"
    assert COIN.posterior(two_headed, [1] * 5).cdf(0.5) == sp.Rational(1, 33)
    assert COIN.posterior(two_headed, [1], counts=[5000]).at().pdf(1) == pytest.approx(1)
    ends = families.uniform.posterior({1: 1, 2: 1, 3: 1}, [2])
    assert ends.at().pdf([1, 2, 3]) == pytest.approx([0, 0.6, 0.4])
    grid = np.linspace(0, 1, 101)
    mean = COIN.posterior(dict.fromkeys(grid, 1), [1, 0, 1]).at().expect("x")
    assert mean == pytest.approx(np.average(grid, weights=grid**2 * (1 - grid)))


def test_an_integer_parameter():
    serial_numbers = Model("1/N", (1, "N"), {"N": POSITIVE}, discrete=True)
    mean = serial_numbers.posterior(1, [10, 60, 30, 5]).at().expect("x")
    assert mean == pytest.approx(special.zeta(3, 60) / special.zeta(4, 60))
    assert serial_numbers.posterior(stats.randint(1, 101), [60]).support == (60, 100)
    with pytest.raises(ValueError, match="improper"):
        serial_numbers.posterior(1, [60])


def test_an_improper_tail_far_below_the_peak():
    density = "gamma((nu + 1)/2)/(sqrt(nu*pi)*gamma(nu/2))*(1 + x^2/nu)^(-(nu + 1)/2)"
    with pytest.raises(ValueError, match="improper"):
        Model(density, REAL, {"nu": POSITIVE}).posterior(1, np.clip(NOISE[:500], -30, 30))


@pytest.mark.parametrize(
    ("model", "prior", "data", "cause"),
    [
        (COIN, HALDANE, [0, 0], "improper"),
        (COIN, HALDANE, [1] * 5000, "improper"),
        (COIN, "1/abs(theta - 1/2)", [1], "improper"),
        (COUNT, "1/theta", [0] * 2000, "improper"),
        (LIFETIME, "exp(theta^2)", [1, 2], "improper"),
        (families.uniform, 1, [2], "improper"),
        (families.cauchy, "abs(theta)", [3], "improper"),
        (families.uniform, stats.uniform(), [2], "impossible"),
        (COIN, {0: 1}, [1], "impossible"),
        (COIN, {2: 1}, [1], "outside the range"),
        (COIN, {0.5: -1}, [1], "0 or more"),
        (COIN, "theta - 1/3", [1, 1], "prior is negative"),
        (COIN, 0, [1], "prior is 0"),
        (COIN, "x*theta", [1], "both theta and x"),
        (COIN, [1, 2], [1], "list is no prior"),
        (COUNT, 1, {1: 5, 2: 7}, "dictionary"),
        (COUNT, 1, [-1], "outside the support"),
        (families.normal, 1, [1], "one parameter"),
    ],
)
def test_refusals_name_the_cause(model, prior, data, cause):
    with pytest.raises(ValueError, match=cause):
        model.posterior(prior, data)
