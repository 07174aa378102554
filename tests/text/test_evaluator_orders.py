"""The order of a derivative is written twice, and both must agree."""

import pytest

from solutions_lib import verify


@pytest.mark.parametrize(
    ("above", "below", "value"),
    [
        ("2", r"\partial u^2", "6uv"),
        ("2", r"\partial u\,\partial v", "3u^2"),
        ("3", r"\partial u^2\,\partial v", "6u"),
    ],
)
def test_an_order_that_differs_above_the_line_is_not_read(above, below, value):
    def claim(order):
        return verify(rf"\frac{{\partial^{{{order}}}}}{{{below}}} (u^3 v) = {value}")

    assert claim(above).status == "holds"
    assert "order of the derivative" in claim(int(above) + 1).message
