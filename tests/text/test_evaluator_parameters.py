"""The ways in which a text sets a model's parameters."""

import pytest

from solutions_lib import families, verify


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"f(3; \theta) = \varphi(1)/2", "holds"),
        (r"f(3; \theta) = \varphi(1)", "fails"),
        (r"\ell(\theta) = \ell(1, 2)", "holds"),
        (r"\ell(\theta) = \ell(2, 1)", "fails"),
    ],
)
def test_a_list_sets_all_the_parameters(claim, status):
    assert verify(claim, families.normal, where=r"\theta = (1, 2)").status == status
