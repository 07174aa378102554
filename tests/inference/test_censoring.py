"""Censored fits against the likelihood written out with SciPy's own distributions."""

import math

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.stats import CensoredData

from solutions_lib import Model, families

POSITIVE, REAL = (0, "oo"), ("-oo", "oo")
WEIBULL = Model("k/s*(x/s)^(k - 1)*exp(-(x/s)^k)", POSITIVE, {"k": POSITIVE, "s": POSITIVE})
# Weeks of remission with 6-MP and with a placebo (Freireich and others, 1963).
RELAPSED = [6, 6, 6, 7, 10, 13, 16, 22, 23]
STILL_WELL = [6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35]
PLACEBO = [1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23]

LAWS = {
    "weibull": (WEIBULL, lambda k, s: stats.weibull_min(k, scale=s), (1.5, 2)),
    "normal": (families.normal, stats.norm, (100, 2)),
    "gamma": (families.gamma, lambda a, b: stats.gamma(a, scale=1 / b), (0.4, 2)),
    "beta": (families.beta, stats.beta, (2, 0.8)),
    "cauchy": (families.cauchy, stats.cauchy, (50,)),
    "lomax": (
        Model("a*s^a/(x + s)^(a + 1)", POSITIVE, {"a": POSITIVE, "s": POSITIVE}),
        lambda a, s: stats.lomax(a, scale=s),
        (1, 2),
    ),
}


def every_kind(law, n, seed=0):
    x = law.rvs(n, random_state=seed)
    low, first, second, high = law.ppf([0.15, 0.4, 0.6, 0.9])
    is_between = (x > first) & (x < second)
    return {
        "uncensored": x[(x > low) & (x < high) & ~is_between],
        "left": np.full((x <= low).sum(), low),
        "right": np.full((x >= high).sum(), high),
        "interval": np.tile([first, second], (is_between.sum(), 1)),
    }


def loglik(law, uncensored=(), left=(), right=(), interval=()):
    between = np.diff(law.cdf(np.reshape(interval, (-1, 2))))
    parts = law.logpdf(uncensored), law.logcdf(left), law.logsf(right), np.log(between)
    return sum(part.sum() for part in parts)


def derivatives(function, point, steps):
    """The gradient and the Hessian by central differences."""
    moves = np.diag(steps)

    def slopes(at):
        return np.array([function(at + h) - function(at - h) for h in moves]) / (2 * steps)

    return slopes(point), [(slopes(point + h) - slopes(point - h)) / (2 * h.sum()) for h in moves]


@pytest.mark.parametrize("name", LAWS)
def test_every_kind_of_censoring(name):
    model, law, truth = LAWS[name]
    data = every_kind(law(*truth), 150)
    fit = model.fit(CensoredData(**data))
    point, errors = (np.array(list(d.values())) for d in (fit.estimate, fit.se))
    gradient, hessian = derivatives(lambda p: loglik(law(*p), **data), point, errors / 1000)
    assert fit.loglik == pytest.approx(loglik(law(*point), **data), abs=1e-7)
    assert gradient * errors == pytest.approx(0, abs=1e-4)
    assert fit.covariance == pytest.approx(-np.linalg.inv(hessian), rel=1e-3, abs=1e-7)


@pytest.mark.parametrize("name", ["weibull", "gamma", "lomax"])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_a_shape_ignores_the_units(name, unit):
    model, law, truth = LAWS[name]
    data = every_kind(law(*truth), 150)
    fits = [model.fit(CensoredData(**{k: v * u for k, v in data.items()})) for u in (1, unit)]
    plain, scaled = (next(iter(fit.estimate.values())) for fit in fits)
    assert scaled == pytest.approx(plain, rel=1e-7)


def test_exponential_lifetimes_have_the_textbook_answers():
    fit = families.exponential.fit(CensoredData(RELAPSED, right=STILL_WELL))
    assert (fit.estimate["theta"], fit.se["theta"]) == pytest.approx((9 / 359, 3 / 359))
    statistic = 2 * (9 * math.log(9 / 359 / 0.05) - 9 + 359 * 0.05)
    assert fit.lr_test({"theta": 0.05}).statistic == pytest.approx(statistic)
    assert "n = 21 (12 censored)" in repr(fit)


def test_a_weibull_regression_with_censoring():
    model = Model(
        "k/x*(x*exp(-a - b*g))^k*exp(-(x*exp(-a - b*g))^k)",
        POSITIVE,
        {"a": REAL, "b": REAL, "k": POSITIVE},
        covariates=["g"],
    )
    data, treated = CensoredData(RELAPSED + PLACEBO, right=STILL_WELL), np.r_[[1] * 9, [0] * 21]
    fit = model.fit(data, covariates={"g": {"uncensored": treated, "right": [1] * 12}})

    def minus_loglik(p):
        laws = [stats.weibull_min(p[2], scale=math.exp(p[0] + p[1] * g)) for g in (0, 1)]
        return -loglik(laws[0], PLACEBO) - loglik(laws[1], RELAPSED, right=STILL_WELL)

    best = optimize.minimize(minus_loglik, [2, 1, 1])
    assert list(fit.estimate.values()) == pytest.approx(best.x, rel=1e-4)
    with pytest.raises(ValueError, match=r'same groups: \{"uncensored": \[a list of 30\]'):
        model.fit(data, covariates={"g": [*treated, *[1] * 12]})


def test_grouped_data():
    cells, counts = [[0, 1], [1, 2], [2, 4]], [30, 41, 22]
    fit = WEIBULL.fit(
        CensoredData(interval=cells, right=[4]), counts={"interval": counts, "right": [3]}
    )
    listed = {"interval": np.repeat(cells, counts, axis=0), "right": [4] * 3}
    k, s = fit.estimate.values()
    assert fit.loglik == pytest.approx(loglik(stats.weibull_min(k, scale=s), **listed))
    assert fit.se == pytest.approx(WEIBULL.fit(CensoredData(**listed)).se)


def test_very_many_distinct_bounds():
    rng = np.random.default_rng(1)
    times, ends = rng.gamma(2, size=12_000), rng.uniform(0, 5, 12_000)
    data = {"uncensored": times[times < ends], "right": ends[times >= ends]}
    fit = families.gamma.fit(CensoredData(**data))
    alpha, beta = fit.estimate.values()
    assert fit.loglik == pytest.approx(loglik(stats.gamma(alpha, scale=1 / beta), **data), abs=1e-5)


def test_a_kink_and_a_moving_end():
    # Far enough out, censoring leaves the median where it was.
    data = CensoredData([0.4, 0.9, 1.3], left=[-1], right=[5])
    assert families.laplace.fit(data).estimate["theta"] == 0.9
    # The likelihood is (1 - 3/θ)² / θ², which peaks at 6.
    fit = families.uniform.fit(CensoredData([1, 2], right=[3, 3]))
    assert (fit.status, fit.estimate["theta"]) == ("interior", pytest.approx(6))


def test_counts_of_so_many_or_more():
    data, counts = CensoredData([0, 1, 2], right=[2.5]), {"uncensored": [109, 65, 22], "right": [4]}

    def minus_loglik(mean):
        law = stats.poisson(mean)
        return -law.logpmf([0, 1, 2]) @ counts["uncensored"] - 4 * law.logsf(2)

    best = optimize.minimize_scalar(minus_loglik, (0.5, 0.7))
    assert families.poisson.fit(data, counts=counts).estimate["theta"] == pytest.approx(best.x)
    # A long tail: 400 trials with two successes, and 500 more with none.
    fit = families.geometric.fit(CensoredData([100, 300], right=[500.5]))
    assert fit.estimate["p"] == pytest.approx(2 / 900)


def test_bounds_that_say_nothing_or_only_one_thing():
    fit = families.exponential.fit(CensoredData([1, 2], right=[0, -1]))
    assert fit.estimate["theta"] == pytest.approx(2 / 3)
    assert families.exponential.fit(CensoredData(right=[1, 2])).status == "boundary"
    assert families.exponential.fit(CensoredData(left=[1, 2])).status == "does not exist"


@pytest.mark.parametrize(
    ("family", "data", "counts", "cause"),
    [
        ("exponential", CensoredData(), None, "empty"),
        ("exponential", CensoredData([-1], right=[2]), None, "outside the support"),
        ("exponential", CensoredData([1], left=[0]), None, "no room in the support"),
        ("exponential", CensoredData(right=[0]), None, "say nothing"),
        ("exponential", CensoredData([1], right=[2]), [1, 1], "in the same groups"),
        ("exponential", CensoredData(interval=[[1, 2]]), [1, 1], "1 values but 2 counts"),
        ("poisson", CensoredData([1], right=[5]), None, r"right=\[4.5\] means 5 or more"),
    ],
)
def test_bad_censored_data_name_the_cause(family, data, counts, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(families, family).fit(data, counts=counts)
