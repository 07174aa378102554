"""Limit laws, and a series that is rewritten term by term."""

import pytest

from solutions_lib import families, verify


@pytest.mark.parametrize(
    ("model", "error", "right", "wrong"),
    [
        (families.poisson, r"\sqrt n (\bar X - \theta)", r"N(0, \theta)", r"N(0, 1.05\theta)"),
        (families.exponential, r"\sqrt n (1/\bar X - \theta)", r"N(0, \theta^2)", r"N(0, \theta)"),
        (families.uniform, r"n (1 - X_{(n)}/\theta)", "Gamma(1, 1)", "N(1, 1)"),
    ],
)
def test_a_limit_law_is_told_from_a_wrong_one(model, error, right, wrong):
    assert verify(rf"{error} \xrightarrow{{d}} {right}", model).status == "holds"
    assert verify(rf"{error} \xrightarrow{{d}} {wrong}", model).status == "fails"


def test_a_limit_law_without_a_variance_is_not_taken_on_trust():
    assert verify(r"\bar X \xrightarrow{d} t_1", families.exponential).status == "undecided"


@pytest.mark.parametrize(("divisor", "status"), [("2n", "holds"), ("n", "fails")])
def test_a_series_may_be_multiplied_out(divisor, status):
    left = r"\exp(n\theta(-\frac1n + \frac{1}{2n^2} - \dots))"
    right = rf"e^{{-\theta}} \exp(\frac{{\theta}}{{{divisor}}} - \dots)"
    assert verify(f"{left} = {right}").status == status
