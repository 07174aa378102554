"""Densities of statistics, derivatives of the model's density, and sums that are written out."""

import pytest

from solutions_lib import families, verify

DEFINITIONS = "T = \\sum_i X_i\nY_i = 2 X_i\n"


@pytest.mark.parametrize(
    ("true", "slip"),
    [
        (r"2T = Y_1 + \dots + Y_n", r"T = Y_1 + \dots + Y_n"),
        (r"F_T(t/2) = P(2T \le t)", r"F_T(t/2) = P(T \le 2t)"),
        (r"f_T(2t) = 2\theta^2 t e^{-2\theta t}", r"f_T(2t) = \theta^2 t e^{-2\theta t}"),
    ],
)
def test_a_true_claim_holds_and_its_slip_fails(true, slip):
    found = [
        verify(DEFINITIONS + claim, families.exponential, "n = 2, t > 0") for claim in (true, slip)
    ]
    assert [outcome.status for outcome in found] == ["holds", "fails"]


@pytest.mark.parametrize(("value", "status"), [(r"-1/\theta", "holds"), ("0", "fails")])
def test_a_density_is_differentiated_right_up_to_a_moving_end(value, status):
    claim = r"\int_0^\theta \frac{\partial}{\partial\theta} f(x; \theta)\,dx = " + value
    assert verify(claim, families.uniform).status == status
