"""Inequalities that are said to be equivalent."""

import pytest

from solutions_lib import verify


@pytest.mark.parametrize(("size", "status"), [("n", "holds"), ("n - 1", "fails")])
def test_boundaries_that_lie_close_together_are_told_apart(size, status):
    claim = rf"|u - a| \le 1/\sqrt n \iff a - 1/\sqrt n \le u \le a + 1/\sqrt{{{size}}}"
    assert verify(claim, where="n >= 30").status == status
