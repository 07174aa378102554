"""A continuous statistic hits no given value."""

import pytest

from solutions_lib import families, verify


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"P(X_{(n)} = \theta) = 0", "holds"),
        (r"P(X_1 = \theta/2) = 0", "holds"),
        (r"P(X_1 \ge 0.999\theta) = 0", "fails"),
    ],
)
def test_one_point_has_no_probability(claim, status):
    assert verify(claim, families.uniform).status == status
