import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from solutions_lib import symbol
from solutions_lib.formulas.syntax import parse
from solutions_lib.numerics.expressions import derivative, log_abs, numeric, substituted
from solutions_lib.numerics.shift import shifted

X, OFFSET = symbol("x", "-oo", "oo"), sp.Dummy(real=True)


def read(text):
    return parse(text, {"x": X})


@pytest.mark.parametrize("size", [5, 500])
def test_trigamma_on_both_sides_of_zero(size):
    x = np.linspace(-30.37, 40.1, size)
    for part in (x, x[x > 0]):
        expected = [float(mpmath.polygamma(1, value)) for value in part]
        assert numeric([X], read("trigamma(x)"))(part) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    ("text", "x", "log"),
    [
        ("Phi(x)", -50, special.log_ndtr(-50)),
        ("1 - Phi(x)", 50, special.log_ndtr(-50)),
        ("(1 + erf(x/sqrt(2)))/2", -30, special.log_ndtr(-30)),
        ("erfc(x/sqrt(2))/2", 50, special.log_ndtr(-50)),
        ("Phi(x + 1) - Phi(x)", 12, np.log(stats.norm.sf(12) - stats.norm.sf(13))),
        ("Phi(x + 1) - Phi(x)", -13, np.log(stats.norm.sf(12) - stats.norm.sf(13))),
    ],
)
def test_normal_probabilities_far_in_a_tail(text, x, log):
    found = log_abs(read(text), lambda _: True)
    assert numeric([X], found)(x) == pytest.approx(log, rel=1e-12)
    assert numeric([X], read(text))(x) == pytest.approx(np.exp(log), rel=1e-10, abs=0)
    slope = np.diff(numeric([X], found)(np.array([x - 1e-5, x + 1e-5])))[0] / 2e-5
    assert numeric([X], derivative(found, X))(x) == pytest.approx(slope, rel=1e-7)


def test_quantiles_in_formulas():
    function = numeric([X], [read("tquantile(x, 5)"), read("chi2quantile(x, 3)")])
    levels = np.array([0.025, 0.9])
    expected = [stats.t(5).ppf(levels), stats.chi2(3).ppf(levels)]
    assert np.array(function(levels)) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        ("1 - x^2", 1),
        ("1 - x^2.5", 1),
        ("1 - 1/x^3", 1),
        ("2 - 2^x", 1),
        ("x - x^2", 1),
        ("log(x)", 1),
        ("1 - cos(x)", 0),
        ("sin(x)", sp.pi),
        ("exp(x) - exp(2)", 2),
        ("x*exp(x - 3) - 3", 3),
    ],
)
def test_a_tiny_offset_from_a_zero_survives(text, origin):
    function = numeric([OFFSET], shifted(read(text), X, sp.sympify(origin), OFFSET))
    for offset in (sp.Rational(1, 10**40), sp.Rational(-1, 3)):
        exact = read(text).subs(X, (origin + offset).evalf(150)).evalf(150)
        assert function(float(offset)) == pytest.approx(float(exact), rel=1e-13, abs=0)


@pytest.mark.parametrize("text", ["gamma(x)", "3^x", "loggamma(x + 1)", "(2/3)^(x/2)"])
def test_a_huge_exact_number_is_refused(text):
    with pytest.raises(ValueError, match="limits"):
        substituted(read(text), {X: sp.Integer(10**9)})
