"""Evidence that would agree with anything, tiny numbers, and what a failure says."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from solutions_lib import answer, step
from solutions_lib.answers.claim import DisagreementError

TAIL = stats.norm.sf


@pytest.mark.parametrize(
    ("stated", "found"),
    [
        *(("0", TAIL(z)) for z in (7, 8, 9, 20)),
        ("0", 1e-12),
        ("0.0", 0.0498),
        ("0.000", 4e-4),
        ("[0.0, 0.5]", [0.04, 0.5]),
        ("3.1e-120", 3e-120),
        ("3.0e-120", 0.0),
        ("10^-120", 2e-120),
        ("1.0e-300", 1e-301),
    ],
)
def test_a_tiny_value_is_not_zero(stated, found):
    with pytest.raises(DisagreementError):
        answer("a", "p", stated, exact=found)


@pytest.mark.parametrize(
    ("stated", "found"),
    [
        ("3.0e-120", 3e-120),
        ("-2.8e-89", -TAIL(20)),
        ("3*10^-120", 3e-120),
        ("1 - Phi(30)", TAIL(30)),
        ("Phi(-30)", TAIL(30)),
        ("6.0e23", 6.02e23),
        ("factorial(30)", math.gamma(31)),
        ("0", 0.1 + 0.2 - 0.3),
        ("0.0", 0),
    ],
)
def test_values_of_any_size_pass(stated, found):
    answer("a", "p", stated, exact=found)


def test_a_function_that_cancels_is_zero():
    answer("a", "p", "0", exact=lambda theta: (math.sqrt(theta) ** 2 - theta) / theta)


def test_a_tiny_function_is_not_zero():
    with pytest.raises(DisagreementError):
        answer("a", "p", "0", exact=lambda n: TAIL(7 + n))


@pytest.mark.parametrize(
    "call",
    [
        lambda: answer("a", "p", "0.0498", exact=0.0498),
        lambda: answer("a", "θ", "-2.50", exact=float("-2.5")),
        lambda: step("a", "p", "[0.19, 0.68]", exact=np.array([0.19, 0.68])),
        lambda: answer("a", "p", "5/11", exact=5 / 11),
        lambda: answer("a", "p", "5/11", symbolic=Fraction(5, 11)),
        lambda: answer("a", "p", "138", symbolic=sp.Integer(138)),
        lambda: answer("a", "p", "2", exact=lambda n: 2),
        lambda: answer("a", "H_0", "reject", exact=True),
        lambda: answer("a", "H_0", "a", exact="a", choices=["a", "b"]),
    ],
)
def test_the_stated_value_is_no_evidence(call):
    with pytest.raises(ValueError, match="only repeats the stated value"):
        call()


def test_arithmetic_on_givens_is_evidence():
    answer("a", "p", "0.09", exact=0.3**2)
    answer("a", "H_0", "reject", exact=0.01 < 0.05)


@pytest.mark.parametrize(
    "call",
    [
        lambda mean: answer("a", "T", "biased", exact=mean == 0),
        lambda mean: answer("a", "T", "yes", exact=mean != 0),
        lambda mean: answer("a", "T", "no", exact=np.allclose([1, mean], [1, 0])),
        lambda mean: answer("a", "T", "yes", exact=not math.isclose(mean + 1, 1)),
        lambda mean: answer("a", "H_0", "do not reject", exact=TAIL(mean) <= 0.05),
        lambda mean: answer("a", "T", "biased", symbolic=sp.Eq(sp.S(mean), 0)),
        lambda mean: answer("a", "T", "biased", exact=lambda mu: stats.cauchy(mu).mean() == mu),
    ],
)
def test_a_comparison_with_nan_decides_nothing(call):
    with pytest.raises(ValueError, match="is NaN"):
        call(stats.cauchy.mean())


@pytest.mark.parametrize(
    ("evidence", "shown"),
    [
        ({"symbolic": [sp.Integer(15), sp.Integer(4)]}, "symbolic evidence gives [15, 4]."),
        ({"symbolic": [sp.Integer(15), sp.Rational(7, 2)]}, "gives [15, 7/2 = 3.5]."),
        ({"exact": [15, 4]}, "exact evidence gives [15, 4]."),
    ],
)
def test_a_mismatch_in_a_pair_shows_the_pair(evidence, shown):
    with pytest.raises(DisagreementError) as failure:
        answer("a", "v", "(15, 3)", **evidence)
    assert str(failure.value).endswith(shown)


def test_a_misspelt_option_is_named():
    with pytest.raises(ValueError, match="no option exactly"):
        answer("a", "v", "1", exactly=1)
