import pytest
import sympy as sp

from solutions_lib import symbol
from solutions_lib.formulas.syntax import parse
from solutions_lib.numerics.pieces import cases, cut, zeros

X, A, U = symbol("x", "-oo", "oo"), symbol("a", 0, "oo"), symbol("u", 0, 1)


def read(text):
    return parse(text, {"x": X, "a": A, "u": U})


@pytest.mark.parametrize(
    ("text", "roots"),
    [
        ("x/a - 1", ["a"]),
        ("abs(x - a) - 1", ["a - 1", "a + 1"]),
        ("(x - 1)^2 - a^2", ["1 - a", "1 + a"]),
        ("x^2 - 3*x + 2", ["1", "2"]),
        ("x^2 + 1", []),
        ("log(x) - a", ["exp(a)"]),
        ("exp(-x) - u", ["-log(u)"]),
        ("1/x - a", ["1/a", "0"]),
    ],
)
def test_where_a_sign_can_change(text, roots):
    assert zeros(read(text), X) == set(map(read, roots))


def test_unknown_zeros_are_not_called_none():
    assert zeros(read("x - cos(x)"), X) is None


def test_only_orders_that_the_ranges_allow_become_cases():
    def orders(*points):
        found = cases(lambda is_at_most: cut(sp.S.Zero, A, list(map(read, points)), is_at_most))
        return [case.result for case in found]

    assert orders("u*a", "2*a", "-u") == [[0, U * A, A]]
    assert orders("1") == [[0, A], [0, 1, A]]
