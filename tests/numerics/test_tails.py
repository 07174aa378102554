import math

import numpy as np
import pytest
from scipy import special

from solutions_lib.numerics.tails import OutOfReachError, total, with_tail

K = np.arange(1.0, 231)


@pytest.mark.parametrize(
    ("blocks", "decay", "value"),
    [
        (0.999**K, None, 999),
        (K**-2, None, special.zeta(2)),
        ((K + 3) ** -1.5, None, special.zeta(1.5, 4)),
        (K * 0.999**K, -math.log(0.999), 999_000),
        (1 / K, None, math.inf),
        (-(K**-0.5), None, -math.inf),
        (K**0, None, math.inf),
        (1.001**K / K**2, None, math.inf),
    ],
)
def test_what_follows_the_last_block(blocks, decay, value):
    assert with_tail(blocks, slack=1e-9, decay=decay) == pytest.approx(value, rel=1e-7)


def test_mass_that_lies_further_out_is_not_guessed():
    with pytest.raises(OutOfReachError):
        with_tail(np.exp(-((K - 250) ** 2) / 5000), slack=1e-9)


def test_parts_that_cancel_leave_no_rounding():
    assert (total([0.1, 0.2, -0.3]), total([1e-200, 1e-210])) == (0, 1e-200 + 1e-210)
