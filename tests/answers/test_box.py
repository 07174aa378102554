"""The judge's rules, on keys made for the purpose."""

import math

import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from solutions_lib import answer, symbol
from solutions_lib.answers.attempts import as_typed
from solutions_lib.answers.judge import box_faults, judge
from solutions_lib.answers.receivers import Collector, receiving
from solutions_lib.answers.records import record


def recorded(stated, exact, label="v", **options):
    with receiving(Collector()) as collector:
        answer("id", label, stated, exact=exact, **options)
    return record(collector.claims[0])


def key(*arguments, **options):
    return recorded(*arguments, **options)["key"]


SAMPLES = [[2, 1, 5], [1, 4, 2, 2, 7]]
TAIL = key("0.0107", 11 / 1024)
Z = key("2.3", 2.3)
FRACTION = key("5/11", 5 / 11)
COUNT = key("138", 138, "n")
TINY = key("3.0e-120", 3.04e-120)
INTERVAL = key("[0.152, 0.648]", [0.15208, 0.64792])
VARIANCE = key("theta^2/(n + 1)", lambda theta, n: theta**2 / (n + 1))
SCORE = key("n/theta - sx", lambda sample, theta: (1 / theta - sample).sum(), samples=SAMPLES)
RATE = key("1/xbar", lambda sample: 1 / sample.mean(), r"\hat\theta", samples=SAMPLES)


@pytest.mark.parametrize(
    ("box", "right", "close", "wrong"),
    [
        (
            TAIL,
            "0.0107 0.01074 0.010742 0.01070 1.07% 11/1024 1-0.9893",
            "0.01 0.011 0.01065 0.0108 0.01079",
            "0 0.0 0.02 0.0104",
        ),
        (Z, "2.3 2.30 23/10", "2 2.31 2.34", "2.1 2.2 2.4 3"),
        (FRACTION, "0.455 0.4545 1-0.545", "0.5 0.45 0.454", "0.4 0.46 10/21 0"),
        (COUNT, "138 138.0 1.38e2", "", "137 138.01 140 1.4e2"),
        (TINY, "3.0e-120 3.04*10^-120 3e-120", "3.1e-120", "0 3.0e-121 1e-13"),
    ],
)
def test_one_rule_for_digits(box, right, close, wrong):
    for status, texts in {"right": right, "close": close, "wrong": wrong}.items():
        assert {text: judge(box, text).status for text in texts.split()} == dict.fromkeys(
            texts.split(), status
        )


@pytest.mark.parametrize(
    ("box", "typed", "reply"),
    [
        (Z, "-2.3", "check the sign"),
        (Z, "4.6", "constant factor"),
        (Z, "5.29", "square root"),
        (Z, "7", "hint"),
        (COUNT, "276", "hint"),
        (TAIL, "0.9893", "one minus"),
        (TAIL, "1.07", "% sign"),
        (TAIL, "0.01", "more digits"),
        (VARIANCE, "-θ²/(n+1)", "check the sign"),
        (VARIANCE, "πθ²/(n+1)", "constant factor"),
        (VARIANCE, "θ²/n", "n − 1"),
        (VARIANCE, "θ²/(n+1) + 1", "constant term"),
        (VARIANCE, "(n+1)/θ²", "upside down"),
        (VARIANCE, "θ/sqrt(n+1)", "square is missing"),
        (VARIANCE, "log(θ-1)", "no value"),
        (VARIANCE, "θ^3", "hint"),
        (SCORE, "n/θ + sum(x)", "sign of each term"),
        (RATE, "(n-1)/sum(x)", "n − 1"),
        (INTERVAL, "[0.648, 0.152]", "reversed"),
        (INTERVAL, "[0.152, 0.7]", "lower end is right"),
        (INTERVAL, "[0.1, 0.648]", "upper end is right"),
        (INTERVAL, "[0.304, 1.296]", "constant factor"),
    ],
)
def test_replies_that_no_author_wrote(box, typed, reply):
    verdict = judge(box, typed)
    assert not verdict and reply in verdict.message


@pytest.mark.parametrize(
    ("box", "lines", "first_wrong"),
    [
        (VARIANCE, ["θ² - nθ²/(n+1)", "= θ²(n+1-n)/(n+1)", "= θ²/(n+1)"], None),
        (VARIANCE, ["θ² - nθ²/(n+1)", "= θ²(n-1-n)/(n+1)", "= -θ²/(n+1)"], 2),
        (VARIANCE, ["θ² - nθ²/(n+1)", "", "θ²(n-1-n)/(n+1)", "θ²/(n+1)"], 3),
        (VARIANCE, ["V = θ² + nθ²/(n+1)", "V = (2n+1)θ²/(n+1)"], 1),
        (VARIANCE, ["V = θ² - nθ²/(n+1)", "V = θ²/n"], 2),
        (VARIANCE, ["a = n/(n+1)", "b = 1 - a = 1/n", "V = θ²/(n+1)"], 2),
        (VARIANCE, ["a = n/(n+1)", "V = θ²", "+ (-a)θ²"], None),
        (RATE, ["n/θ - sum(x) = 0", "n = θ sum(x)", "θ = n/sum(x)"], None),
        (RATE, ["n/θ - sum(x) = 0", "nθ = sum(x)", "θ = mean(x)"], 2),
        (RATE, ["n/θ + sum(x) = 0", "-n/sum(x)"], 1),
        (TAIL, ["1 - 1013/1024", "1 - 0.989", "0.0107"], None),
        (TAIL, ["1 - 1013/1024", "1 - 0.979", "0.0107"], 2),
        (COUNT, ["sqrt(n) >= 11.706", "n >= 137.03", "n = 138"], None),
        (COUNT, ["sqrt(n) >= 11.706", "n <= 137.03", "n = 138"], 2),
    ],
)
def test_the_first_wrong_line(box, lines, first_wrong):
    verdict = judge(box, "\n".join(lines))
    assert (verdict.line, bool(verdict)) == (first_wrong, first_wrong is None), verdict
    assert first_wrong is None or f"Line {first_wrong} " in verdict.message


def test_a_line_that_cannot_be_tested_is_said_to_be_so():
    assert (
        judge(RATE, "set the score to zero\nθ = 1/x̄").message == "Correct. Line 1 was not checked."
    )


@pytest.mark.parametrize("typed", ["θ = θ", "a = θ\nθ = a", "θ = 1\nθ"])
def test_the_unknown_does_not_stand_for_the_answer(typed):
    assert not judge(RATE, typed)


def test_help_names_no_short_form():
    assert judge(SCORE, "").message.startswith("You may use n, θ and the sample")
    assert judge(SCORE, "n/theta - sx")
    assert judge(TINY, "").message == "Give at least 2 significant digits."


@pytest.mark.parametrize(
    "typed",
    [
        "1+" * 3000 + "1",
        "(" * 250 + "1" + ")" * 250,
        "1\n" * 100,
        "Sum(Sum(i*j, (i, 1, 10^6)), (j, 1, 10^6))",
        "Sum(1/k, (k, 1, oo))",
        "Sum(tquantile(0.3, n + k), (k, 1, 2000))",
        "<img src=x onerror=alert(1)>",
        "constructor(1)",
        "__proto__",
        r"\text{x}",
        "=",
        "1 =",
    ],
)
def test_what_gets_a_question(typed):
    assert judge(VARIANCE, typed).status == "unclear"


@pytest.mark.parametrize(
    ("stated", "exact"),
    [
        ("sin(theta) + erfc(mu)", lambda theta, mu: math.sin(theta) + math.erfc(mu)),
        ("beta(alpha, beta)", lambda alpha, beta: special.beta(alpha, beta)),
        ("polygamma(2, theta)", lambda theta: special.polygamma(2, theta)),
        ("binomial(200, 3)", math.comb(200, 3)),
        ("tquantile(1 - alpha/2, n)", lambda alpha, n: stats.t.isf(alpha / 2, n)),
        ("1 - Phi(30)", stats.norm.sf(30)),
        ("EulerGamma*E^(-mu)", lambda mu: np.euler_gamma * math.exp(-mu)),
        ("Max(theta, 1, mu)", lambda theta, mu: max(theta, 1, mu)),
        (
            "Piecewise((1, n != 2 and mu < 0), (mu, True))",
            lambda n, mu: 1 if n != 2 and mu < 0 else mu,
        ),
        ("[1, 2, 3]", np.arange(1, 4)),
    ],
)
def test_a_box_accepts_its_own_answer(stated, exact):
    assert box_faults(recorded(stated, exact)) == []


def test_a_box_that_does_not_is_a_fault(mini):
    mini.edit("exact=p**2)", 'exact=p**2, slips={"0.50": "One.", "1/2": "Two."})')
    assert "box does not recognise the slip 1/2" in mini.fails("solutions", "build")
    broken = recorded("2*n", lambda n: 2 * n) | {"stated": "2*m"}
    assert "does not accept 2*m" in box_faults(broken)[0]


def test_python_and_sympy_values():
    n, theta, i = symbol("n"), symbol("theta"), sp.Symbol("i", integer=True)
    x, t = sp.IndexedBase("x"), sp.Symbol("t")
    attempts = [
        (SCORE, sp.Sum(1 / theta - x[i], (i, 1, n))),
        (SCORE, sp.Eq(n / theta - sp.Sum(x[i], (i, 0, n - 1)), 0)),
        (VARIANCE, theta**2 * sp.Integral(t**n, (t, 0, 1))),
        (TAIL, sp.Sum(sp.binomial(10, i), (i, 9, 10)) / 1024),
        (key("pi^2/6", math.pi**2 / 6), sp.Sum(1 / i**2, (i, 1, sp.oo))),
        (key("trigamma(theta)", lambda theta: special.zeta(2, theta)), sp.polygamma(1, theta)),
        (key("[0, oo)", (0, math.inf)), sp.Interval(0, sp.oo)),
        (key("[0, oo)", (0, math.inf)), t > 0),
        (INTERVAL, (t > 0.152) & (t < 0.648)),
        (INTERVAL, sp.Matrix([0.152, 0.648])),
        (INTERVAL, np.array([0.15208, 0.64792])),
        (key("no", 2 < 1), np.False_),
        (key("reject", 1 < 2), True),
    ]
    for box, attempt in attempts:
        assert judge(box, as_typed(attempt)), attempt
    assert judge(key("no", 2 < 1), as_typed(True)).status == "wrong"


def test_an_exact_slip_is_not_taken_for_a_coarse_rounding():
    box = key("-1/2", -0.5, slips={-1: "Take the root."})
    assert judge(box, "-1").message == "Take the root."
    near = key("1.778", 16 / 9, slips={1.83: "Another mean."})
    assert judge(near, "1.8").status == "close"
