"""Expected values are closed forms, or come from a route that shares no code with `fit`."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from solutions_lib import Model, datasets, families

POSITIVE, REAL, UNIT = (0, "oo"), ("-oo", "oo"), (0, 1)
TIMES = np.array([0.42, 1.37, 2.15, 0.88, 3.41, 1.02, 1.76, 0.63])
SPREAD = np.array([-1.2, 0.4, 0.9, 2.7, -0.3, 5.1, 0.65])
WEIBULL = "k/lam*(x/lam)**(k-1)*exp(-(x/lam)**k)", POSITIVE, {"k": POSITIVE, "lam": POSITIVE}
LAPLACE = "exp(-abs(x - m)/b)/(2*b)", REAL, {"m": REAL, "b": POSITIVE}
CAUCHY = "s/(pi*(s^2 + (x - m)^2))", REAL, {"m": REAL, "s": POSITIVE}
LOGISTIC = "exp(-(x-m)/s)/(s*(1 + exp(-(x-m)/s))^2)", REAL, {"m": REAL, "s": POSITIVE}
GUMBEL = "exp(-(x-m)/s - exp(-(x-m)/s))/s", REAL, {"m": REAL, "s": POSITIVE}
SHIFTED = "exp(-(x - m)/s)/s", ("m", "oo"), {"m": REAL, "s": POSITIVE}
COUNTS = (
    "gamma(x + r)/(gamma(r)*factorial(x)) * (r/(r + mu))^r * (mu/(r + mu))^x",
    POSITIVE,
    {"r": POSITIVE, "mu": POSITIVE},
    True,
)


def estimates(fit):
    return list(fit.estimate.values())


@pytest.mark.parametrize(
    ("model", "data", "expected", "loglik"),
    [
        # Roots of the score, found in high precision.
        (WEIBULL, TIMES, [1.7039103491015661, 1.6419852292849084], -9.486501751318565),
        (
            ("b**a*x**(a-1)*exp(-b*x)/gamma(a)", POSITIVE, {"a": POSITIVE, "b": POSITIVE}),
            TIMES,
            [2.71051822778171, 1.8628991256231682],
            -9.285365317178059,
        ),
        (
            ("theta*x**(theta-1)", UNIT, {"theta": POSITIVE}),
            [0.62, 0.91, 0.35, 0.78, 0.97, 0.54, 0.83, 0.71],
            [2.626313190925378],
            2.770743471564871,
        ),
        (
            ("a*2**a/x**(a+1)", (2, "oo"), {"a": POSITIVE}),
            [2.3, 2.9, 4.7, 2.1, 3.3, 8.2, 2.6, 2.45],
            [2.109928119450324],
            -11.363544763327845,
        ),
        (
            ("binomial(x+2,x)*p**3*(1-p)**x", POSITIVE, {"p": UNIT}, True),
            [2, 7, 4, 0, 5, 11, 3, 4],
            [0.4],
            -19.88550485325974,
        ),
        (
            ("1/(pi*(1+(x-theta)**2))", REAL, {"theta": REAL}),
            [-9.0, -8.8, -8.6, 0.5, 6.0, 11.0, 17.0],
            [-8.703943621302244],
            -30.40791574103412,
        ),
        (("exp(-Abs(x-theta))/2", REAL, {"theta": REAL}), SPREAD, [0.65], -14.652030263919617),
        (COUNTS, datasets.discoveries, [5.459714069311252, 3.1], -210.79440489418513),
    ],
)
def test_reference_fits(model, data, expected, loglik):
    fit = Model(*model).fit(data)
    assert estimates(fit) == pytest.approx(expected, rel=1e-8)
    assert (fit.loglik, fit.status) == (pytest.approx(loglik, rel=1e-11), "interior")


@pytest.mark.parametrize("n", [3, 5, 12, 30])
def test_cauchy_reaches_the_highest_peak(n):
    samples = np.random.default_rng(n).standard_cauchy((400, n)) * 3
    grid = (samples[:, :, None] + np.linspace(-1, 1, 21)).reshape(len(samples), -1)
    heights = -np.log1p((samples[:, None, :] - grid[:, :, None]) ** 2).sum(axis=2)
    fit = families.cauchy.fit_many(samples)
    assert (fit.loglik >= heights.max(axis=1) - n * np.log(np.pi) - 1e-9).all()
    assert fit.searched


def test_a_large_sample_in_clusters_finds_the_biggest():
    rng = np.random.default_rng(1)
    data = np.r_[rng.normal(-500, 1, 3500), rng.normal(0, 30, 3000), rng.normal(900, 1, 3000)]
    assert families.cauchy.fit(data).estimate["theta"] == pytest.approx(-500, abs=0.5)


def test_sparse_data_have_a_peak_at_every_observation():
    data = np.random.default_rng(3).uniform(0, 1e5, 1500)
    highest = stats.cauchy.logpdf(data[:, None] - data).sum(axis=0).max()
    assert families.cauchy.fit(data).loglik >= highest


def test_a_truncated_law_at_both_extremes():
    model = Model("m^x/((exp(m) - 1)*factorial(x))", (1, "oo"), {"m": POSITIVE}, True)
    assert model.fit([1000, 1020]).estimate["m"] == pytest.approx(1010)
    assert model.fit([1, 1, 1]).status == "boundary"


def test_a_typed_mixture_matches_the_published_fit():
    mixture = Model(
        "(w*exp(-(x-a)^2/(2*s^2)) + (1-w)*exp(-(x-b)^2/(2*s^2)))/(s*sqrt(2*pi))",
        REAL,
        {"w": UNIT, "a": REAL, "b": REAL, "s": POSITIVE},
    )
    assert mixture.fit(datasets.old_faithful).loglik == pytest.approx(-1034.0017603578297)


@pytest.mark.parametrize("n", [7, 101, 5001])
def test_a_kink_is_found_exactly(n):
    data = np.random.default_rng(n).laplace(3, 2, n)
    fit, scale = Model(*LAPLACE).fit(data), np.abs(data - np.median(data)).mean()
    assert fit.estimate["m"] == np.median(data)
    assert fit.estimate["b"] == pytest.approx(scale, rel=1e-10)
    assert list(fit.se.values()) == pytest.approx([scale / math.sqrt(n)] * 2)


def test_many_kinked_fits_have_errors():
    fit = Model(*LAPLACE).fit_many(np.random.default_rng(6).laplace(size=(30, 9)))
    assert fit.se["m"] == pytest.approx(fit.estimate["b"] / 3)


def test_a_kink_outside_the_range_and_a_test_at_a_kink():
    model = Model("exp(-abs(x - m))/2", REAL, {"m": POSITIVE})
    assert (model.fit(-TIMES).status, model.fit(-TIMES).estimate["m"]) == ("boundary", 0)
    ratio = np.abs(SPREAD).sum() / np.abs(SPREAD - 0.65).sum()
    assert Model(*LAPLACE).fit(SPREAD).lr_test({"m": 0}).statistic == pytest.approx(
        14 * np.log(ratio)
    )


def test_other_kinks():
    triangle = Model("Piecewise((2*x/c, x < c), (2*(1-x)/(1-c), True))", UNIT, {"c": UNIT})
    data = np.array([0.1, 0.25, 0.3, 0.42, 0.5, 0.65, 0.8])
    best = max(data, key=lambda c: stats.triang(c).logpdf(data).sum())
    assert triangle.fit(data).estimate["c"] == best
    smooth = Model("3*exp(-abs(x-m)^(3/2))/(4*gamma(2/3))", REAL, {"m": REAL})
    found = optimize.minimize_scalar(lambda m: (np.abs(SPREAD - m) ** 1.5).sum(), tol=1e-12)
    assert smooth.fit(SPREAD).estimate["m"] == pytest.approx(found.x, rel=1e-6)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (("1/theta", (0, "theta"), {"theta": POSITIVE}), [3.41]),
        (("1/(2*t)", ("-t", "t"), {"t": POSITIVE}), [3.41]),
        (("2*x/t^2", (0, "t"), {"t": POSITIVE}), [3.41]),
        (("1/sqrt(t)", (0, "sqrt(t)"), {"t": POSITIVE}), [3.41**2]),
        (("1/(b - a)", ("a", "b"), {"a": REAL, "b": REAL}), [0.42, 3.41]),
        (("1/w", ("a", "a + w"), {"a": REAL, "w": POSITIVE}), [0.42, 2.99]),
        (("1/(2*h)", ("c - h", "c + h"), {"c": REAL, "h": POSITIVE}), [1.915, 1.495]),
        (SHIFTED, [0.42, TIMES.mean() - 0.42]),
        (
            ("a*c^a/x^(a+1)", ("c", "oo"), {"c": POSITIVE, "a": POSITIVE}),
            [0.42, 1 / np.log(TIMES / 0.42).mean()],
        ),
    ],
)
def test_moving_edges(model, expected):
    fit = Model(*model).fit(TIMES)
    assert estimates(fit) == pytest.approx(expected, rel=1e-10)
    assert fit.status == "support edge"
    assert all(map(math.isnan, fit.se.values()))


def test_a_moving_support_can_have_an_interior_maximum():
    fit = Model("2*(t - x)/t^2", (0, "t"), {"t": POSITIVE}).fit(TIMES)
    root = optimize.brentq(lambda t: (1 / (t - TIMES)).sum() - 16 / t, 3.42, 10)
    assert fit.estimate["t"] == pytest.approx(root)
    assert math.isnan(fit.se["t"])


def test_integer_parameters():
    assert Model("1/N", (1, "N"), {"N": POSITIVE}, True).fit([3, 17, 9]).estimate["N"] == 17
    data = [4, 7, 5, 6, 3]
    trials = Model("binomial(N, x)*0.3^x*0.7^(N - x)", (0, "N"), {"N": POSITIVE}, True)
    best = max(range(7, 60), key=lambda size: stats.binom(size, 0.3).logpmf(data).sum())
    assert trials.fit(data).estimate["N"] == best


@pytest.mark.parametrize(
    ("model", "data", "ends"),
    [
        (("1", ("t", "t + 1"), {"t": REAL}), [2.31, 2.87, 3.02, 2.44], (2.02, 2.31)),
        (("exp(-abs(x - t))/2", REAL, {"t": REAL}), [1, 2, 6, 9], (2, 6)),
        (("1/(pi*(1 + (x - t)^2))", REAL, {"t": REAL}), [-2, 2], (-(3**0.5), 3**0.5)),
        (("exp(-x^2/(2*t^2))/sqrt(2*pi*t^2)", REAL, {"t": REAL}), [-2, 2], (-2, 2)),
    ],
)
def test_ties_are_reported(model, data, ends):
    fit = Model(*model).fit(data)
    assert fit.status == "not unique"
    assert fit.maximisers["t"] == pytest.approx(ends)
    assert "not unique" in repr(fit)


def test_an_unidentified_model_has_no_standard_errors():
    fit = Model("a*b*exp(-a*b*x)", POSITIVE, {"a": POSITIVE, "b": POSITIVE}).fit(TIMES)
    assert fit.status == "not unique"
    assert math.isnan(fit.se["a"])
    assert math.prod(estimates(fit)) == pytest.approx(1 / TIMES.mean())


@pytest.mark.parametrize(
    ("family", "data", "edge"),
    [
        ("bernoulli", [0, 0, 0], 0),
        ("bernoulli", [1] * 50, 1),
        ("poisson", [0, 0], 0),
        ("geometric", [1], 1),
    ],
)
def test_a_maximum_on_the_edge_of_the_range(family, data, edge):
    fit = getattr(families, family).fit(data)
    assert (fit.status, estimates(fit)) == ("boundary", [edge])
    assert fit.loglik == pytest.approx(0, abs=1e-9)
    assert math.isnan(*fit.se.values())


def test_a_restricted_mean_stops_at_its_edge():
    model = Model("exp(-(x-m)^2/(2*s^2))/(s*sqrt(2*pi))", REAL, {"m": POSITIVE, "s": POSITIVE})
    fit = model.fit(-TIMES)
    assert fit.status == "boundary"
    assert estimates(fit) == pytest.approx([0, np.sqrt(np.mean(TIMES**2))])


def test_one_success_in_many_is_not_the_edge():
    fit = families.bernoulli.fit(np.arange(1_000_000) == 0)
    assert (fit.status, fit.estimate["theta"]) == ("interior", pytest.approx(1e-6))


@pytest.mark.parametrize(
    ("model", "data"),
    [
        ("normal", [2, 2, 2]),
        ("normal", [0.1, 0.1, 0.1]),
        ("normal", [1e8]),
        ("gamma", [3, 3, 3]),
        ("gamma", [0, 1, 2]),
        ("beta", [0.3, 0.3]),
        ("exponential", [0, 0]),
        ("uniform", [0, 0]),
        (WEIBULL, [2, 2, 2]),
        (LAPLACE, [2, 2, 2]),
        (SHIFTED, [2, 2]),
        (("(x-c)^(a-1)*exp(c-x)/gamma(a)", ("c", "oo"), {"c": REAL, "a": POSITIVE}), TIMES),
        (CAUCHY, [1, 1, 1, 1, 5]),
        (COUNTS, [2, 3, 2, 3, 2, 3]),
        (("exp(eta*x)/(1 + exp(eta))", UNIT, {"eta": REAL}, True), [0, 0, 0]),
        (("1/(b - a)", ("a", "b"), {"a": REAL, "b": REAL}), [2, 2]),
    ],
)
def test_a_maximum_that_does_not_exist(model, data):
    fit = (getattr(families, model) if isinstance(model, str) else Model(*model)).fit(data)
    assert fit.status == "does not exist"
    assert all(map(math.isnan, [*estimates(fit), *fit.se.values()]))


@pytest.mark.parametrize("model", [LAPLACE, CAUCHY, LOGISTIC, GUMBEL, SHIFTED, "normal"])
def test_location_and_scale_follow_the_units(model):
    model = families.normal if model == "normal" else Model(*model)
    plain = model.fit(SPREAD)
    for offset, unit in [(0, 1e-9), (0, 1e8), (1e8, 1), (-1e8, 10), (1e-9, 1e-12)]:
        fit = model.fit(offset + unit * SPREAD)
        location, scale = estimates(fit)
        assert [(location - offset) / unit, scale / unit] == pytest.approx(
            estimates(plain), rel=1e-6
        )
        errors = np.array(list(fit.se.values())) / unit
        assert errors == pytest.approx(list(plain.se.values()), rel=1e-6, nan_ok=True)
        assert fit.status == plain.status


@pytest.mark.parametrize("unit", [1e-9, 1e8])
def test_shapes_ignore_the_units(unit):
    for model, powers in [(Model(*WEIBULL), [0, 1]), (families.gamma, [0, -1])]:
        expected = np.array(estimates(model.fit(TIMES))) * unit ** np.array(powers, dtype=float)
        assert estimates(model.fit(TIMES * unit)) == pytest.approx(expected, rel=1e-8, abs=0)
    by_rate = Model("b*k*x^(k-1)*exp(-b*x^k)", POSITIVE, {"k": POSITIVE, "b": POSITIVE})
    assert by_rate.fit(TIMES * unit).estimate["k"] == pytest.approx(1.7039103491015661)
    lognormal = Model(
        "exp(-(log(x) - m)^2/(2*s^2))/(x*s*sqrt(2*pi))", POSITIVE, {"m": REAL, "s": POSITIVE}
    )
    logs = np.log(TIMES * unit)
    assert estimates(lognormal.fit(TIMES * unit)) == pytest.approx([logs.mean(), logs.std()])


def test_shape_and_scale_near_a_large_offset():
    data = 1e4 + SPREAD
    shape, _, scale = stats.gamma.fit(data, floc=0)
    assert estimates(families.gamma.fit(data)) == pytest.approx([shape, 1 / scale], rel=1e-5)
    assert families.poisson.fit([10**8, 10**8 + 5000]).estimate["theta"] == pytest.approx(
        1.000025e8
    )


@pytest.mark.parametrize(
    "form", [list, tuple, np.array, np.int32, lambda x: pd.Series(x, index=range(5, 13))]
)
def test_any_container_gives_the_same_standard_error(form):
    fit = families.exponential.fit(form([12000, 53000, 8000, 150000, 91000, 27000, 44000, 15000]))
    assert (fit.estimate["theta"], fit.se["theta"]) == pytest.approx(
        (2e-5, 2e-5 / 8**0.5), abs=0, rel=1e-9
    )


def test_many_gamma_fits_have_the_textbook_errors():
    shapes = np.geomspace(0.05, 500, 300)[:, None]
    samples = np.random.default_rng(4).gamma(shapes, size=(300, 40))
    fit = families.gamma.fit_many(samples)
    alpha = np.array([stats.gamma.fit(sample, floc=0)[0] for sample in samples])
    assert fit.estimate["alpha"] == pytest.approx(alpha, rel=1e-8)
    variance = 1 / (40 * (special.polygamma(1, alpha) - 1 / alpha))
    assert fit.se["alpha"] ** 2 == pytest.approx(variance, rel=1e-8)


def test_fit_many_is_fit_for_each_row():
    samples = np.random.default_rng(2).weibull(1.5, (6, 9))
    samples[2] = 1.5
    model = Model(*WEIBULL)
    many = model.fit_many(samples)
    for row, sample in enumerate(samples):
        one = model.fit(sample)
        assert many.status[row] == one.status
        found = [many.estimate["k"][row], many.se["lam"][row]]
        assert found == pytest.approx([one.estimate["k"], one.se["lam"]], nan_ok=True)


@pytest.mark.parametrize(
    ("family", "data", "cause"),
    [
        ("exponential", [1, -2], r"-2 at position \[1\] is outside the support"),
        ("uniform", [1, -2], "outside the support"),
        ("poisson", [1, 2.5], "no integer"),
        ("normal", [1, math.nan], "NaN"),
        ("normal", [1, None], "NaN"),
        ("normal", [], "empty"),
        ("normal", [[1, 2], [3, 4]], "table.*fit_many"),
        ("normal", pd.DataFrame({"a": [1, 2]}), "table"),
        ("normal", ["1,5", "2"], "real numbers"),
        ("binomial", [1, 2], "Give m a value"),
    ],
)
def test_bad_data_name_the_cause(family, data, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(families, family).fit(data)


def test_data_that_no_support_covers():
    with pytest.raises(ValueError, match="outside the support"):
        Model("1", ("t", "t + 1"), {"t": REAL}).fit([0, 3])
    with pytest.raises(ValueError, match="likelihood zero"):
        Model("x*exp(-x/t)/t^2", POSITIVE, {"t": POSITIVE}).fit([0, 3])
