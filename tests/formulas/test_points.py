import itertools

import pytest
import sympy as sp

from solutions_lib import symbol
from solutions_lib.formulas.points import probe_points

n, m, p, mu, theta, theta0 = map(symbol, ["n", "m", "p", "mu", "theta", "theta0"])


@pytest.mark.parametrize("count", [3, 8])
def test_each_divide_is_crossed(count):
    variables = [n, p, mu, theta, theta0]
    points = probe_points(variables, count)
    divides = [mu > 0, theta > 1, theta0 > 1, theta > theta0, 2 * p > 1, sp.Eq(n % 2, 0)]
    for divide in divides:
        assert {bool(divide.subs(point)) for point in points} == {True, False}, divide
    assert all(s.contains(float(point[s])) for s, point in itertools.product(variables, points))


def test_a_thorough_set_has_the_least_integers():
    assert {1, 2} <= {point[n] for point in probe_points([n, theta], 8)}
    assert {3, 4} <= {point[n] for point in probe_points([n, theta], 8, [n > 2])}


@pytest.mark.parametrize(
    "condition", [theta > 500, theta < sp.Rational(1, 1000), theta > 100 * theta0, n >= m + 30]
)
def test_conditions_far_from_everyday_values(condition):
    points = probe_points(condition.free_symbols, 8, [condition])
    assert len({tuple(point.values()) for point in points}) == 8
    assert all(condition.subs(point) for point in points)


def test_a_symbol_with_few_values_takes_them_all():
    x = symbol("x", 0, 2, integer=True)
    assert {point[x] for point in probe_points([x], 8)} == {0, 1, 2}


@pytest.mark.parametrize("conditions", [[p > 2], [theta > theta0, theta0 > theta], [n > 3, n < 4]])
def test_conditions_that_nothing_meets(conditions):
    with pytest.raises(ValueError, match="Found no values"):
        probe_points([n, p, theta, theta0], 3, conditions)
