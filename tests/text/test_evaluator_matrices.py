"""Entries and determinants of the information matrix."""

import pytest

from solutions_lib import families, verify


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"(I^{-1})_{22} = I_{11}/\det I", "holds"),
        (r"(I^{-1})_{22} = 1/I_{22}", "fails"),
        (r"I^{-1}_{22} = 1/I_{22}", "holds"),
        (r"\det I = I_{11} I_{22} - I_{12}^2", "holds"),
        (r"\det I = I_{11} I_{22}", "fails"),
    ],
)
def test_the_matrix_is_inverted_as_a_whole(claim, status):
    assert verify(claim, families.gamma).status == status
