import math

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from solutions_lib import answer, families, simulate, symbol
from solutions_lib.answers.claim import DisagreementError

n, theta, sigma, p, mu = map(symbol, ["n", "theta", "sigma", "p", "mu"])
a, b = sp.symbols("a b", positive=True)
t = symbol("t")
SAMPLES = [[2, 0, 5], [1, 4, 2, 2, 7]]
UNIFORM = families.uniform.at({"theta": 2})
MGF = families.exponential.expect(sp.exp(t * families.exponential.x))


def check(stated, **evidence):
    answer("20.2b.size", "s", stated, **evidence)


@pytest.mark.parametrize(
    ("stated", "evidence"),
    [
        ("0.0107", {"exact": 11 / 1024}),
        ("33.07", {"exact": 33.075}),
        ("33.08", {"exact": 33.075}),
        ("1.5e-6", {"exact": 1.4867e-6}),
        ("0.45", {"symbolic": sp.Rational(5, 11)}),
        ("[0, oo)", {"exact": (0, math.inf)}),
        ("[[1, 0], [0, 2/sigma]]", {"symbolic": sp.diag(1, 2 / sigma)}),
        ("sigma/sqrt(n)", {"symbolic": sp.sqrt(sigma**2 / n)}),
        ("n*log(a) - n*log(b)", {"symbolic": n * sp.log(a / b)}),
        ("log(p/(1 - p))", {"symbolic": sp.log(p) - sp.log(1 - p)}),
        ("n - 3", {"symbolic": sp.Abs(n - 3), "where": "n >= 3"}),
        ("theta/(theta - t)", {"symbolic": MGF, "where": "t < theta"}),
        ("chi2cdf(theta, n)", {"exact": lambda theta, n: stats.chi2.cdf(theta, n)}),
        ("1/lambda", {"exact": lambda lambda_: 1 / lambda_}),
        ("sxx/n - xbar^2", {"exact": lambda sample: sample.var(), "samples": SAMPLES}),
        ("do not reject", {"exact": np.False_}),
    ],
)
def test_agreement(stated, evidence, capsys):
    check(stated, **evidence)
    assert "(checked)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("stated", "evidence"),
    [
        ("0.0108", {"exact": 11 / 1024}),
        ("5.9709", {"exact": 5.97095811}),
        ("138", {"exact": 138.2}),
        ("100000000", {"exact": 100000001}),
        ("0", {"exact": 1e-6}),
        ("0.5", {"exact": math.inf}),
        ("exp(-100*theta)", {"exact": lambda theta: math.exp(-101 * theta)}),
        ("mu", {"symbolic": sp.Abs(mu)}),
        ("mu", {"exact": lambda mu: abs(mu)}),
        ("theta/n", {"symbolic": theta / (n + 1)}),
        ("sx/3", {"exact": lambda sample: sample.mean(), "samples": SAMPLES}),
        ("[1, 3]", {"exact": [1, 2]}),
        ("1/2", {"symbolic": sp.S.Half, "exact": 0.6}),
        ("reject", {"exact": False}),
    ],
)
def test_disagreement(stated, evidence):
    with pytest.raises(
        DisagreementError, match=r"Chapter 20, exercise 20.2\(b\).*stated.*evidence gives"
    ):
        check(stated, **evidence)


@pytest.mark.parametrize(
    ("stated", "evidence", "cause"),
    [
        ("0.5", {"exact": math.nan}, "NaN"),
        ("0.5", {"symbolic": sp.nan}, "NaN"),
        ("0.5", {"exact": np.array([])}, "shape"),
        ("[]", {"exact": []}, "empty"),
        ("0.5", {"exact": [0.5, 0.5]}, "shape"),
        ("[0.5, 0.5]", {"exact": 0.5}, "shape"),
        ("1", {"exact": True}, "real numbers"),
        ("1", {"exact": 1 + 1j}, "real numbers"),
        ("1", {}, "no symbolic or exact"),
        (0.5, {"exact": 0.5}, "must be text"),
        ("yes", {"symbolic": mu.is_positive}, "None"),
        ("yes", {"symbolic": mu > 0}, "does not decide"),
        ("yes", {"exact": 0.03}, "does not decide"),
        ("theta", {"symbolic": sp.Min(theta, 50)}, "cannot decide"),
        ("theta", {"symbolic": theta + sp.Rational(1, 10**12)}, "cannot decide"),
        ("theta/(theta - t)", {"symbolic": MGF}, "holds only if"),
        ("theta", {"exact": 2.0}, "function of its symbols"),
        (
            "xbar",
            {"exact": lambda sample: sample.mean(), "samples": SAMPLES[:1]},
            "two different sizes",
        ),
        ("1/2", {"exact": 0.5, "slips": {"2/4": ""}}, "no slip"),
    ],
)
def test_what_never_counts_as_agreement(stated, evidence, cause):
    with pytest.raises(ValueError, match=cause):
        check(stated, **evidence)


def test_simulation_catches_a_model_that_the_digits_miss():
    largest, hits = simulate(np.max, UNIFORM, n=4), simulate(lambda x: x[:, 0] < 1, UNIFORM, n=1)
    cases = [
        ("n*theta/(n + 1)", "(n - 1)*theta/n", largest.mean),
        ("(t/theta)^n", "(t/theta)^(n - 1)", largest.cdf("t")),
        ("1/2", "52/100", hits.probability),
    ]
    names = {"n": n, "theta": theta, "t": symbol("t", 0)}
    for right, wrong, simulated in cases:
        check(right, symbolic=sp.sympify(right, names), simulated=simulated)
        with pytest.raises(DisagreementError, match="simulation at n = "):
            check(wrong, symbolic=sp.sympify(wrong, names), simulated=simulated)


def test_simulation_meets_the_unrounded_value():
    hits = simulate(lambda x: x[:, 0] < 0.88, UNIFORM, n=1)
    check("0.4", exact=0.44, simulated=hits.probability)
    with pytest.raises(DisagreementError):
        check("0.4", exact=0.4, simulated=hits.probability)


def test_a_simulation_that_could_not_fail_is_refused():
    with pytest.raises(ValueError, match="10,000 draws"):
        check("1", exact=1, simulated=simulate(np.mean, UNIFORM, 4, draws=100).mean)
    with pytest.raises(ValueError, match="too noisy"):
        check("0.01", exact=0.01, simulated=simulate(np.mean, stats.norm(0.01), 1).mean)
