"""Fits with counts and covariates, against least squares, closed forms and a linear programme."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from solutions_lib import Model, datasets, families

POSITIVE, REAL = (0, "oo"), ("-oo", "oo")
LINE = {"a": REAL, "b": REAL}
POISSON = Model(
    "exp(x*(a + b*z) - exp(a + b*z))/factorial(x)", POSITIVE, LINE, True, covariates=["z"]
)
EXPOSED = Model("(r*t)^x*exp(-r*t)/factorial(x)", POSITIVE, {"r": POSITIVE}, True, covariates=["t"])
EVENTS, STEPS = np.array([1, 0, 3, 4, 9, 13]), np.arange(6.0)
Z = np.random.default_rng(0).uniform(0, 5, 41)
Y = 1 + 2 * Z + np.random.default_rng(1).normal(size=41)


def normal_around(mean, parameters, covariates=("z",)):
    density = f"exp(-(x - ({mean}))^2/(2*s^2))/(s*sqrt(2*pi))"
    return Model(density, REAL, parameters | {"s": POSITIVE}, covariates=covariates)


LINEAR = normal_around("a + b*z", LINE)


def numbers(named):
    return np.array(list(named.values()))


@pytest.mark.parametrize("family", ["poisson", "normal", "laplace", "cauchy", "uniform"])
def test_a_table_is_fitted_as_the_listed_values_are(family):
    model, values, counts = getattr(families, family), [3, 1, 7, 2, 40], [4, 9, 1, 7, 0]
    table, listed = model.fit(values, counts=counts), model.fit(np.repeat(values, counts))
    assert (table.status, table.loglik) == (listed.status, pytest.approx(listed.loglik))
    assert table.estimate == pytest.approx(listed.estimate)
    assert table.se == pytest.approx(listed.se, nan_ok=True)


def test_a_long_table_and_huge_counts():
    values, counts = np.random.default_rng(2).normal(size=901), np.arange(901) % 4 + 1
    median = np.median(np.repeat(values, counts))
    assert families.laplace.fit(values, counts=counts).estimate["theta"] == median
    fit = families.bernoulli.fit([0, 1], counts=[1e13, 4])
    assert (fit.estimate["theta"] * 1e13, fit.se["theta"] * 1e13) == pytest.approx((4, 2))


def test_the_linkage_table():
    cells = "Piecewise(((2 + t)/4, x == 0), ((1 - t)/4, x <= 2), (t/4, True))"
    fit = Model(cells, (0, 3), {"t": (0, 1)}, True).fit(range(4), counts=[125, 18, 20, 34])
    assert fit.estimate["t"] == pytest.approx((15 + math.sqrt(53809)) / 394)


def test_moments_from_a_table():
    values, counts = np.unique(datasets.old_faithful, return_counts=True)
    table = families.gamma.method_of_moments(values, counts=counts)
    listed = families.gamma.method_of_moments(datasets.old_faithful)
    assert (table.estimate, table.se) == (pytest.approx(listed.estimate), pytest.approx(listed.se))


@pytest.mark.parametrize("repeats", [1, 4000])
def test_poisson_regression_solves_its_score_equations(repeats):
    y, z = np.tile(EVENTS, repeats), np.tile(STEPS, repeats)
    fit, design = POISSON.fit(y, covariates={"z": z}), np.c_[z**0, z]
    mean = np.exp(design @ numbers(fit.estimate))
    assert design.T @ mean == pytest.approx(design.T @ y, rel=1e-10)
    assert fit.covariance == pytest.approx(np.linalg.inv(design.T * mean @ design))
    deviance = 2 * (stats.poisson.logpmf(y, mean) - stats.poisson.logpmf(y, y.mean())).sum()
    assert fit.lr_test({"b": 0}).statistic == pytest.approx(deviance)


@pytest.mark.parametrize(
    ("y", "z"), [(Y, Z), (Y * 1e9, Z * 1e-9), (Y * 1e-9, Z * 1e9), (Y + 1e8, Z), (Y, Z + 1.7e9)]
)
def test_linear_regression_in_any_units(y, z):
    fit, line = LINEAR.fit(y, covariates={"z": z}), stats.linregress(z, y)
    assert numbers(fit.estimate)[:2] == pytest.approx([line.intercept, line.slope], abs=0, rel=1e-6)
    errors = np.array([line.intercept_stderr, line.stderr]) * math.sqrt(39 / 41)
    assert numbers(fit.se)[:2] == pytest.approx(errors, abs=0, rel=1e-6)


def test_intervals_and_predictions_with_years_as_the_covariate():
    plain, dated = (POISSON.fit(EVENTS, covariates={"z": STEPS + year}) for year in (0, 2000))
    assert dated.lr_interval("b") == pytest.approx(plain.lr_interval("b"))
    assert dated.delta("exp(a + 2003*b)") == pytest.approx(plain.delta("exp(a + 3*b)"))
    for end in dated.lr_interval("a"):
        slope = optimize.minimize_scalar(
            lambda b, a=end: -stats.poisson.logpmf(EVENTS, np.exp(a + b * (STEPS + 2000))).sum(),
            (-end / 2003, -end / 2003.1),
            tol=1e-14,
        )
        assert 2 * (dated.loglik + slope.fun) == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-4)


def test_a_curve_by_least_squares():
    y = 7 * Z / (0.8 + Z) + np.random.default_rng(3).normal(0, 0.2, 41)
    best = optimize.curve_fit(lambda z, a, b: a * z / (b + z), Z, y, p0=(7, 0.8))[0]
    fit = normal_around("a*z/(b + z)", LINE).fit(y, covariates={"z": Z})
    assert numbers(fit.estimate)[:2] == pytest.approx(best, rel=1e-5)


def test_median_regression():
    model = Model("exp(-abs(x - a - b*z)/s)/(2*s)", REAL, LINE | {"s": POSITIVE}, covariates=["z"])
    rows = np.c_[Z**0, Z, np.eye(41), -np.eye(41)]
    bounds = [(None, None)] * 2 + [(0, None)] * 82
    best = optimize.linprog([0, 0] + [1] * 82, A_eq=rows, b_eq=Y, bounds=bounds)
    fit = model.fit(Y, covariates={"z": Z})
    assert numbers(fit.estimate) == pytest.approx([*best.x[:2], best.fun / 41], rel=1e-6)


def test_two_samples_and_exposures():
    both = Model(
        "(a*exp(-a*x))^(1 - g)*(b*exp(-b*x))^g",
        POSITIVE,
        {"a": POSITIVE, "b": POSITIVE},
        covariates=["g"],
    )
    fit = both.fit([1, 2, 3, 0.5, 0.3], covariates={"g": [False, False, False, True, True]})
    assert fit.delta("b/a") == pytest.approx((5, 5 * math.sqrt(1 / 3 + 1 / 2)))
    with pytest.raises(ValueError, match="whole numbers from 0 to 1"):
        both.fit([1, 2], covariates={"g": [1, 2]})
    fit = EXPOSED.fit(EVENTS, covariates={"t": STEPS + 1})
    assert (fit.estimate["r"], fit.se["r"]) == pytest.approx((30 / 21, math.sqrt(30) / 21))


def test_a_dose_and_its_response():
    # Flour beetles killed by carbon disulphide (Bliss, 1935).
    dose = np.array([1.6907, 1.7242, 1.7552, 1.7842, 1.8113, 1.8369, 1.8610, 1.8839])
    exposed, killed = np.array([[59, 60, 62, 56, 63, 59, 62, 60], [6, 13, 18, 28, 52, 53, 61, 60]])
    density = "binomial(m, x)*exp(x*(a + b*z))/(1 + exp(a + b*z))^m"
    model = Model(density, (0, "m"), LINE, True, covariates=["m", "z"])
    fit = model.fit(killed, covariates=pd.DataFrame({"z": dose, "m": exposed, "unused": 0}))
    residuals = killed - exposed * special.expit(fit.estimate["a"] + fit.estimate["b"] * dose)
    assert [residuals.sum(), residuals @ dose] == pytest.approx([0, 0], abs=1e-8)
    with pytest.raises(ValueError, match=r"60 at position \[7\] is outside the support"):
        model.fit(killed, covariates={"z": dose, "m": np.minimum(exposed, [99] * 7 + [59])})


@pytest.mark.parametrize(
    "density",
    [
        "exp(x*U)/(1 + exp(U))",
        "(1/(1 + exp(-U)))^x*(1 - 1/(1 + exp(-U)))^(1 - x)",
        "x/(1 + exp(-U)) + (1 - x)/(1 + exp(U))",
        "Phi(U)^x*(1 - Phi(U))^(1 - x)",
    ],
)
def test_a_maximum_exists_unless_a_line_separates_the_outcomes(density):
    parameters = LINE | {"c": REAL}
    model = Model(
        density.replace("U", "(a + b*z + c*w)"), (0, 1), parameters, True, covariates=["z", "w"]
    )
    seen = set()
    for seed in range(16):
        rng = np.random.default_rng(seed)
        z, w = rng.normal(size=(2, 14)) if seed % 2 else rng.integers(-1, 2, (2, 14))
        y = rng.random(14) < special.expit(2 * (z + w))
        signed = np.c_[z**0, z, w] * (2 * y - 1)[:, None]
        margin = -optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(14), bounds=(-1, 1)).fun
        status = model.fit(y, covariates={"z": z * 1e4, "w": w}).status
        assert status == ("does not exist" if margin > 1e-7 else "interior")
        seen.add(status)
    assert len(seen) == 2


def test_other_verdicts():
    assert POISSON.fit([0, 0, 4, 5], covariates={"z": [0, 0, 1, 1]}).status == "does not exist"
    assert LINEAR.fit(2 * STEPS, covariates={"z": STEPS}).status == "does not exist"
    twice = normal_around("a + b*z + c*w", LINE | {"c": REAL}, ["z", "w"])
    fit = twice.fit(Y, covariates={"z": Z, "w": 2 * Z})
    assert (fit.status, math.isnan(fit.se["b"])) == ("not unique", True)


def test_a_support_that_moves_with_a_covariate():
    model = Model("1/(t*z)", (0, "t*z"), {"t": POSITIVE}, covariates=["z"])
    fit = model.fit([1, 3, 2], covariates={"z": [1, 2, 4]})
    assert (fit.status, fit.estimate["t"]) == ("support edge", 1.5)


def test_many_samples_share_the_covariates():
    many = POISSON.fit_many([EVENTS, EVENTS[::-1]], covariates={"z": STEPS})
    slope = POISSON.fit(EVENTS, covariates={"z": STEPS}).estimate["b"]
    assert many.estimate["b"] == pytest.approx([slope, -slope])


def test_a_fixed_model_keeps_its_covariates():
    fit = LINEAR.fix({"a": 0}).fit(Y, covariates={"z": Z})
    assert fit.estimate["b"] == pytest.approx(Y @ Z / (Z @ Z))


@pytest.mark.parametrize(
    ("model", "covariates", "cause"),
    [
        (POISSON, None, "has the covariate z"),
        (POISSON, STEPS, "by name"),
        (POISSON, {"z": STEPS[1:]}, "6 observations but 5 values of z"),
        (POISSON, {"z": [0, 1, None, 3, 4, 5]}, r"position \[2\] is missing.*values of z"),
        (POISSON, {"z": list("abcdef")}, "values of z must be real numbers"),
        (POISSON, {"z": STEPS, "w": STEPS}, "w is not a covariate"),
        (families.poisson, {"z": STEPS}, "z is not a covariate"),
        (EXPOSED, {"t": STEPS - 1}, "-1 at position .* of t is not allowed"),
    ],
)
def test_bad_covariates_name_the_cause(model, covariates, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(EVENTS, covariates=covariates)


@pytest.mark.parametrize(
    ("density", "covariates", "cause"),
    [
        ("t*exp(-t*x)", ["z"], "z is in neither"),
        ("t*exp(-t*z*x)", pd.Index(["z"]), "does not integrate to 1"),
        ("t*exp(-t*x)", ["t"], "two meanings"),
        ("t*z*exp(-t*z*x)", {"z": [1, 2, 3]}, "range of z"),
    ],
)
def test_bad_declarations_name_the_cause(density, covariates, cause):
    with pytest.raises(ValueError, match=cause):
        Model(density, POSITIVE, {"t": POSITIVE}, covariates=covariates)
