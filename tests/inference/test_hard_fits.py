"""Extreme units, corners, jumps, moving supports and integers, against SciPy's densities."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from solutions_lib import Model, families, symbol

POSITIVE, REAL, UNIT = (0, "oo"), ("-oo", "oo"), (0, 1)
GEV = "(1 + c*(x - m)/s)^(-1/c - 1)*exp(-(1 + c*(x - m)/s)^(-1/c))/s"
WEIBULL = "k/s*((x - m)/s)^(k - 1)*exp(-((x - m)/s)^k)"
SHAPE_PLACE_SCALE = {"c": POSITIVE, "m": REAL, "s": POSITIVE}
CAPTURE = Model(
    "binomial(10, x)*binomial(N - 10, 20 - x)/binomial(N, 20)",
    (0, 10),
    {"N": symbol("N", 30, "oo", integer=True)},
    discrete=True,
)

# The shape comes first. Each has the model, SciPy's log-density, and a sample.
REGULAR = {
    "pareto": (
        ("(1 + c*x/s)^(-1/c - 1)/s", POSITIVE, {"c": POSITIVE, "s": POSITIVE}),
        lambda x, c, s: stats.genpareto.logpdf(x, c, 0, s),
        stats.genpareto(0.5),
    ),
    "bounded pareto": (
        ("(1 - c*x/s)^(1/c - 1)/s", (0, "s/c"), {"c": POSITIVE, "s": POSITIVE}),
        lambda x, c, s: stats.genpareto.logpdf(x, -c, 0, s),
        stats.genpareto(-0.2),
    ),
    "gev": (
        (GEV, ("m - s/c", "oo"), SHAPE_PLACE_SCALE),
        lambda x, c, m, s: stats.genextreme.logpdf(x, -c, m, s),
        stats.genextreme(-0.2, 10, 2),
    ),
    "gev of either sign": (
        (
            f"Piecewise(({GEV}, 1 + c*(x - m)/s > 0), (0, True))",
            REAL,
            SHAPE_PLACE_SCALE | {"c": REAL},
        ),
        lambda x, c, m, s: stats.genextreme.logpdf(x, -c, m, s),
        stats.genextreme(0.2, 10, 2),
    ),
    "weibull": (
        (WEIBULL.replace("k", "c"), ("m", "oo"), SHAPE_PLACE_SCALE),
        stats.weibull_min.logpdf,
        stats.weibull_min(3.5, 10, 2),
    ),
    "t": (
        (
            "gamma((c + 1)/2)/(sqrt(c*pi)*gamma(c/2)*s)*(1 + ((x - m)/s)^2/c)^(-(c + 1)/2)",
            REAL,
            SHAPE_PLACE_SCALE,
        ),
        stats.t.logpdf,
        stats.t(3, 5, 2),
    ),
}


@pytest.mark.parametrize("name", REGULAR)
def test_regular_fits_in_any_units(name):
    definition, logpdf, law = REGULAR[name]
    model, data = Model(*definition), law.rvs(150, random_state=1)
    fit = model.fit(data)
    point, errors = (np.array(list(d.values())) for d in (fit.estimate, fit.se))
    assert (fit.status, fit.loglik) == ("interior", pytest.approx(logpdf(data, *point).sum()))
    # Along each column of the covariance matrix, the likelihood is level and falls as z²/2.
    for direction in fit.covariance / errors[:, None] / 100:
        up, down = (logpdf(data, *(point + s * direction)).sum() - fit.loglik for s in (1, -1))
        assert [up, down] == pytest.approx([-5e-5] * 2, rel=0.02)
    for unit in (1e-9, 1e9):
        scaled = model.fit(data * unit)
        assert (scaled.estimate["c"], scaled.se["c"]) == pytest.approx((point[0], errors[0]))


@pytest.mark.parametrize("name", ["gev", "weibull"])
def test_a_profile_interval_although_the_support_moves(name):
    definition, logpdf, law = REGULAR[name]
    data = law.rvs(150, random_state=1)
    fit = Model(*definition).fit(data)
    c, m, s = fit.estimate.values()
    for scale in fit.lr_interval("s"):
        best = optimize.minimize(
            lambda p, scale=scale: -logpdf(data, *p, scale).sum(),
            [c, min(m, m + s - scale)],
            method="Nelder-Mead",
        )
        assert 2 * (fit.loglik + best.fun) == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-3)


def test_a_weibull_threshold_with_smaller_shapes():
    model = Model(WEIBULL, ("m", "oo"), {"k": POSITIVE, "m": REAL, "s": POSITIVE})
    data = stats.weibull_min(1.5, 10, 2).rvs(100, random_state=1)
    fit = model.fit(data)
    assert list(fit.estimate.values()) == pytest.approx(stats.weibull_min.fit(data, 1.5), rel=1e-3)
    assert math.isnan(fit.se["k"])
    assert "unbounded" in fit.notes[0]
    with pytest.raises(ValueError, match="Wilks"):
        fit.lr_test({"k": 2})
    assert model.fit(stats.weibull_min(0.7, 10).rvs(100, random_state=1)).status == "does not exist"


def test_a_shape_that_wants_the_other_sign_stops_at_zero():
    data = stats.genextreme(0.2, 10, 2).rvs(80, random_state=1)
    fit = Model(*REGULAR["gev"][0]).fit(data)
    assert fit.status == "boundary"
    assert list(fit.estimate.values()) == pytest.approx([0, *stats.gumbel_r.fit(data)], rel=1e-5)


@pytest.mark.parametrize("offset", [1e6, 1e8, 1e11])
def test_a_gamma_law_that_is_almost_normal(offset):
    data = offset + np.random.default_rng(0).normal(size=50)
    shape, fit = data.mean() ** 2 / data.var(), families.gamma.fit(data)
    assert (fit.status, fit.estimate["alpha"]) == ("interior", pytest.approx(shape, rel=1e-5))
    assert fit.se["alpha"] == pytest.approx(shape * math.sqrt(2 / 50), rel=1e-5)
    assert fit.delta("alpha/beta")[1] == pytest.approx(data.std() / math.sqrt(50), rel=1e-4)
    assert fit.loglik == pytest.approx(families.normal.fit(data).loglik, abs=1e-3)
    assert families.gamma.method_of_moments(data).estimate["alpha"] == pytest.approx(shape)


def test_the_same_by_shape_and_scale():
    samples = 1e8 + np.random.default_rng(0).normal(size=(12, 10))
    fit, shapes = families.gamma_by_scale.fit_many(samples), 1e16 / samples.var(axis=1)
    assert fit.estimate["alpha"] == pytest.approx(shapes, rel=1e-5)
    assert fit.se["alpha"] == pytest.approx(shapes * math.sqrt(2 / 10), rel=1e-5)


def test_one_such_sample_among_many():
    samples = np.array([[1, 2, 4.0], [1e8, 1e8 + 1, 1e8 + 3], [3, 3, 3]])
    many = families.gamma.fit_many(samples)
    alone = [families.gamma.fit(sample).se["alpha"] for sample in samples]
    assert list(many.status) == ["interior", "interior", "does not exist"]
    assert many.se["alpha"] == pytest.approx(alone, nan_ok=True)


@pytest.mark.parametrize("n", [7, 1000])
def test_a_peak_written_with_min(n):
    data = stats.triang(0.6).rvs(n, random_state=n)
    fit = Model("2*min(x/c, (1 - x)/(1 - c))", UNIT, {"c": UNIT}).fit(data)
    assert fit.estimate["c"] == data[stats.triang.logpdf(data[:, None], data).sum(axis=0).argmax()]


@pytest.mark.parametrize(
    ("density", "law"),
    [
        ("c/(1 + c^2)/s*exp(-max(c*(x - m), (m - x)/c)/s)", stats.laplace_asymmetric),
        ("c/(2*s*gamma(1/c))*exp(-abs((x - m)/s)^c)", stats.gennorm),
    ],
)
def test_a_corner_with_a_shape(density, law):
    data = law(1.5, 3, 2).rvs(60, random_state=0)
    fit = Model(density, REAL, SHAPE_PLACE_SCALE).fit(data)
    assert fit.loglik == pytest.approx(law.logpdf(data, *fit.estimate.values()).sum())
    assert fit.loglik >= law.logpdf(data, *law.fit(data, 1.5, loc=3, scale=2)).sum() - 1e-9


@pytest.mark.parametrize("decimals", [1, 15])
def test_the_median_of_a_large_even_sample(decimals):
    data = np.random.default_rng(5).laplace(size=20_000).round(decimals) + 1e6
    assert families.laplace.fit(data).maximisers["theta"] == tuple(np.sort(data)[9999:10_001])


@pytest.mark.parametrize(
    ("density", "support", "expected"),
    [
        ("Piecewise((1/t, x <= t), (0, True))", POSITIVE, 0.9),
        ("Piecewise((1/(2*t), abs(x) < t), (0, True))", REAL, 0.9),
        ("Piecewise((exp(t - x), x > t), (0, True))", REAL, 0.1),
        ("Piecewise((3/(4*t), x < t), (1/(4*(1 - t)), True))", UNIT, 0.3),
        ("Piecewise((3/(4*t), x <= t), (1/(4*(1 - t)), True))", UNIT, 0.3),
    ],
)
def test_ends_and_jumps_typed_in_pieces(density, support, expected):
    fit = Model(density, support, {"t": UNIT}).fit([0.1, 0.12, 0.2, 0.22, 0.3, 0.9])
    assert fit.estimate["t"] == pytest.approx(expected, rel=1e-12)
    assert math.isnan(fit.se["t"])


def test_samples_with_different_boxes():
    fit = Model("1", ("t", "t + 1"), {"t": REAL}).fit_many([[0, 1], [0.2, 0.5], [1, 2]])
    assert fit.estimate["t"] == pytest.approx([0, -0.15, 1])


def test_capture_and_recapture():
    fit, sizes = CAPTURE.fit([3]), np.arange(30, 1000)
    heights = stats.hypergeom.logpmf(3, sizes, 10, 20)
    kept = sizes[2 * (heights.max() - heights) <= stats.chi2.ppf(0.95, 1)]
    assert (fit.estimate["N"], fit.lr_interval("N")) == (200 // 3, (kept[0], kept[-1]))
    assert CAPTURE.fit([4]).maximisers["N"] == (49, 50)
    assert CAPTURE.fit([0]).status == "does not exist"


def test_an_unknown_number_of_trials():
    model = Model("binomial(N, x)*p^x*(1 - p)^(N - x)", (0, "N"), {"N": POSITIVE, "p": UNIT}, True)
    samples, sizes = [[16, 18, 22, 25, 27], [4, 5, 5, 6, 5], [0, 1, 9, 2, 30]], np.arange(27, 400)
    best = sizes[stats.binom.logpmf(np.c_[samples[0]], sizes, 21.6 / sizes).sum(axis=0).argmax()]
    assert model.fit_many(samples).estimate["N"] == pytest.approx([best, 6, math.nan], nan_ok=True)


def test_masked_rows_are_refused():
    with pytest.raises(ValueError, match="masked"):
        families.exponential.fit_many([np.ma.array([1, 2, 900.0], mask=[0, 0, 1])] * 2)


HEAVY = np.array([1.5, 30, 200, 4, 2, 1.1])
MEAN, VARIANCE = HEAVY.mean(), HEAVY.var()


@pytest.mark.parametrize(
    ("density", "support", "expected"),
    [
        ("a/x^(a + 1)", (1, "oo"), MEAN / (MEAN - 1)),
        ("a*b^a/(x + b)^(a + 1)", POSITIVE, 2 * VARIANCE / (VARIANCE - MEAN**2)),
        ("b^a*x^(-a - 1)*exp(-b/x)/gamma(a)", POSITIVE, 2 + MEAN**2 / VARIANCE),
    ],
)
def test_moments_that_are_infinite_at_the_mle(density, support, expected):
    model = Model(density, support, {name: POSITIVE for name in "ab" if f"{name}" in density})
    found = model.method_of_moments(HEAVY)
    assert model.fit(HEAVY).estimate["a"] < 1
    assert (found.estimate["a"], math.isnan(found.se["a"])) == (pytest.approx(expected), True)


def test_moments_without_a_closed_form():
    model = Model("c*exp(x - c*(exp(x) - 1))", POSITIVE, {"c": POSITIVE})
    c = model.method_of_moments([0.3, 1.1, 0.7]).estimate["c"]
    assert stats.gompertz(c).mean() == pytest.approx(0.7)
