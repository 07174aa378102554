from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from solutions_lib.inference.data import as_array, check_level, checked_counts, whole_number

MASKED = np.ma.array([1, 2, 900.0], mask=[0, 0, 1])


@pytest.mark.parametrize(
    "data",
    [
        (1, 2),
        range(1, 3),
        pd.Series([1, 2], index=[7, 3], dtype="Int64"),
        [Fraction(1), sp.Integer(2)],
        {1: 5, 2: 7}.keys(),
        {"a": 1, "b": 2}.values(),
        np.ma.array([1, 2]),
    ],
)
def test_usual_containers_give_the_same_sample(data):
    assert as_array(data).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("data", "dimensions", "cause"),
    [
        ({1: 5, 2: 7}, 1, "dictionary.*counts="),
        (Counter([1, 1]), 1, "dictionary"),
        ({1, 2}, 1, "a set"),
        ("1 2 3", 1, "text"),
        (iter([1, 2]), 1, "iterator"),
        (range(10**30), 1, "limit"),
        (MASKED, 1, "masked"),
        (list(MASKED), 1, "masked"),
        ([MASKED, MASKED], 2, "masked"),
        ([[1, 2], [3]], 2, "different lengths"),
        ([1, "1,5"], 1, "found '1,5'"),
        ([1, pd.NA], 1, "found <NA>"),
        ([10**400], 1, "real numbers"),
        ([1j], 1, "complex"),
        (3, 1, "a single number"),
    ],
)
def test_other_containers_are_refused_by_name(data, dimensions, cause):
    with pytest.raises(ValueError, match=cause):
        as_array(data, dimensions)


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ([1], "2 values but 1 counts"),
        ([3, -1], r"-1 at position \[1\].*negative"),
        ([0.4, 0.6], "whole number"),
        ([0, 0], "Every count is 0"),
        ([1, None], "missing.*counts"),
        ([1e300, 1], "limit"),
        ({0: 1, 1: 2}, "counts are a dictionary"),
    ],
)
def test_bad_counts(counts, cause):
    with pytest.raises(ValueError, match=cause):
        checked_counts(counts, [0, 1])


def test_sizes_and_levels():
    assert [whole_number(n, "n") for n in (1e3, np.int8(4), sp.Integer(5))] == [1000, 4, 5]
    for bad in (0, -1, 2.5, 1e9, np.nan, np.inf, "3", None, True, [3]):
        with pytest.raises(ValueError, match="n must be a whole number"):
            whole_number(bad, "n")
    for bad in (95, 0, np.nan, "0.95", None, [0.9, 0.95]):
        with pytest.raises(ValueError, match="between 0 and 1"):
            check_level(bad)
