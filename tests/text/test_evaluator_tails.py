"""A probability keeps its margin of error, however small it is."""

import pytest

from solutions_lib import Model, verify


@pytest.mark.parametrize(("factor", "status"), [("", "holds"), ("1.001", "fails")])
def test_a_tail_whose_square_underflows(factor, status):
    model = Model("3*theta*x^2*exp(-theta*x^3)", (0, "oo"), {"theta": (0, "oo")})
    claim = rf"P(X > 6.3688) = {factor} e^{{-\theta \cdot 6.3688^3}}"
    assert verify(claim, model, where="theta = 2.1713").status == status
