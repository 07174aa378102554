"""Numbers in the subscripts of quantiles."""

import pytest

from solutions_lib.book.proofreading.meanings import only_formula
from solutions_lib.book.proofreading.quantities import _inside


@pytest.mark.parametrize(
    ("latex", "needing_a_source"),
    [
        (r"t_{7,1-\alpha/2}", [7, 1]),
        (r"t_{n,\alpha/3}", [3]),
        (r"t_{2,0.975}", [2, 0.975]),
    ],
)
def test_halving_a_general_level_needs_no_source(latex, needing_a_source):
    numbers = _inside(only_formula(latex, latex=True), line=1)
    assert [number.value for number in numbers] == needing_a_source
