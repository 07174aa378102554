import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from solutions_lib import answer, check
from solutions_lib.answers.judge import judge
from solutions_lib.answers.receivers import Collector, receiving
from solutions_lib.answers.records import answer_key


def key(stated, exact, **options):
    with receiving(Collector()) as collector:
        answer("id", "x", stated, exact=exact, **options)
    return answer_key(collector.claims[0])


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("Phi(x - 6)", lambda x: stats.norm.cdf(x - 6)),
        ("erf(x - 1)", lambda x: special.erf(x - 1)),
        ("chi2cdf(x, 7)", lambda x: stats.chi2.cdf(x, 7)),
        ("Γ(x)", special.gamma),
        ("digamma(x)", special.psi),
        ("trigamma(x)", lambda x: special.polygamma(1, x)),
        ("binomial(x + 3, 3)", lambda x: special.binom(x + 3, 3)),
    ],
)
def test_special_functions_agree_with_scipy(name, function):
    x = np.array([0.05, 0.9, 3.0, 8.7, 45.0])
    entry = {"values": function(x).tolist(), "places": None, "rounded": False}
    points = [{"x": value} for value in x]
    assert judge(
        {"shape": [], "symbols": {"x": "x"}, "points": points, "entries": [entry], "slips": []},
        name,
    )


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        *(
            (text, "right")
            for text in ("[0.152, 0.648]", "(0.152,0.648)", "0,152; 0,648", "[0,152, 0,648]")
        ),
        *((text, "right") for text in ("0.4 ± 0.248", "0.152 to 0.648", "15.2%, 64.8%")),
        *(
            (text, "right")
            for text in ("0.152 < θ < 0.648", "a=0.152, b=0.648", "I = [.152, .648]")
        ),
        ("[0.153, 0.648]", "close"),
        ("[0.648, 0.152]", "wrong"),
        ("0,152,0,648", "unclear"),
        ("0.152", "unclear"),
        ("1, " * 200, "unclear"),
    ],
)
def test_intervals(typed, status):
    assert judge(key("[0.152, 0.648]", [0.15208, 0.64792]), typed).status == status


@pytest.mark.parametrize("typed", ["σ/√n", "sqrt(sigma^2/n)", "sigma n^(-1/2)", "sigma*n**-0.5"])
def test_equivalent_forms(typed):
    assert judge(key("sigma/sqrt(n)", lambda sigma, n: sigma / n**0.5), typed)


@pytest.mark.parametrize(
    ("id", "typed"),
    [
        ("8.1a.conditional", "1/C(n,t)"),
        ("10.1b.conditional", "binom(t,x)(1/n)^x(1-1/n)^(t-x)"),
        ("14.2d.ratio", "αψ'(α)/(αψ'(α)-1)"),
        ("14.2a.score-shape", "ln β + ln x - ψ(α)"),
        ("W.4.mle", "x_(n)"),
        ("4.1c.moments", "Xbar"),
        ("7.2a.eta", "logit(θ)"),
        ("28.3b.odds", "5:11"),
        ("29.2c.power", "1 - chi2cdf(cσ0^2/σ^2, n-1)"),
    ],
)
def test_the_notation_of_textbooks(id, typed):
    assert check(id, typed)


def test_python_values_as_attempts():
    p = sp.Symbol("p")
    assert check("20.1b.n", np.int64(138)) and check("20.2b.size", stats.binom.sf(8, 10, 0.5))
    assert check("20.2c.power", sp.expand(p**9 * (10 - 9 * p)))
    assert "138" not in repr(check("20.1b.n", 100)) + repr(check("20.1b.n"))


@pytest.mark.parametrize(("id", "cause"), [("20.1b.m", "It has 20.1a"), ("99.1a.n", "no exercise")])
def test_an_unknown_id(id, cause):
    with pytest.raises(ValueError, match=cause):
        check(id, 1)
