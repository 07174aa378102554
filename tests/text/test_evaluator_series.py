"""Series of the logarithm, whose last written term is far smaller than the rounding of 1 + u."""

import pytest

from solutions_lib import verify


@pytest.mark.parametrize(
    ("cubic", "status"), [("+ u^3/3", "holds"), ("- u^3/3", "fails"), ("+ u^3/6", "fails")]
)
def test_the_third_term_of_the_logarithm_is_tested(cubic, status):
    claim = rf"\log(1 + u) = u - u^2/2 {cubic} + \cdots"
    assert verify(claim, where=r"u \to 0").status == status
