import itertools

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from solutions_lib import Model, families, symbol

A, B = symbol("a", "-oo", "oo"), symbol("b", "-oo", "oo")
TRIANGLE = "Piecewise((x, x < 1), (2 - x, True))"
PLACES = [-1.5, 0, 0.5, 1, 1.25, 2, 2.5, 7]


def at(formula, **values):
    swaps = {s: sp.Rational(str(values[s.name])) for s in formula.free_symbols}
    return float(formula.xreplace(swaps))


@pytest.mark.parametrize(
    ("model", "values", "peer"),
    [
        (lambda: Model("2*x", (0, 1)), {}, stats.beta(2, 1)),
        (lambda: Model(TRIANGLE, (0, 2)), {}, stats.triang(0.5, scale=2)),
        (lambda: families.uniform, {"theta": 2}, stats.uniform(0, 2)),
        (lambda: families.uniform.maximum(3), {"theta": 2}, stats.beta(3, 1, scale=2)),
        (lambda: families.exponential, {"theta": 2}, stats.expon(scale=0.5)),
        (lambda: families.laplace, {"theta": 1}, stats.laplace(1)),
        (lambda: families.normal, {"mu": 1, "sigma": 2}, stats.norm(1, 2)),
        (lambda: families.bernoulli, {"theta": 0.5}, stats.bernoulli(0.5)),
        (lambda: families.geometric, {"p": 0.3}, stats.geom(0.3)),
        (lambda: families.poisson, {"theta": 2}, stats.poisson(2)),
    ],
)
def test_the_distribution_function_holds_on_the_whole_line(model, values, peer):
    model = model()
    general = model.cdf(B)
    assert [at(general, b=x, **values) for x in PLACES] == pytest.approx(peer.cdf(PLACES))
    for x in (-1.5, 0.5, 2.5):
        assert at(model.cdf(x), **values) == pytest.approx(peer.cdf(x))
    assert (model.cdf("-oo"), model.cdf("oo")) == (0, 1)


def test_limits_in_any_position():
    part, law = families.uniform.expect("x", between=(A, B)), families.uniform.at({"theta": 2})
    for a, b in itertools.product(PLACES, repeat=2):
        low, high = np.clip([a, b], 0, 2)
        expected = max(high**2 - low**2, 0) / 4
        assert at(part, a=a, b=b, theta=2) == pytest.approx(expected)
        assert law.expect("x", between=(a, b)) == pytest.approx(expected)


def test_limits_that_leave_the_support_for_some_values():
    y = symbol("y", 0, 4)
    square = Model("1/3", (-1, 2)).expect(1, between=(-sp.sqrt(y), sp.sqrt(y)))
    assert [at(square, y=0.25), at(square, y=3.61)] == pytest.approx([1 / 3, 2.9 / 3])


def test_a_limit_that_stays_inside_needs_no_cases():
    u = symbol("u", 0, 1)
    assert families.uniform.cdf(u * families.uniform.symbol("theta")) == u


def test_sums_with_special_terms_or_uneven_ends():
    none = families.poisson.expect("Piecewise((1, x == 0), (0, True))")
    assert none == families.poisson.parse("exp(-theta)")
    assert Model("1/3", (0.5, 3.5), discrete=True).cdf(2) == sp.Rational(2, 3)


def test_a_corner_of_the_function_may_lie_off_the_support():
    distance = families.uniform.expect("abs(x - 1)")
    assert [at(distance, theta=0.5), at(distance, theta=4)] == pytest.approx([0.75, 1.25])


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (lambda: families.uniform.maximum(1e9), "limit"),
        (lambda: families.uniform.minimum(0), "whole number"),
        (lambda: families.normal.cramer_rao("mu", n=-3), "whole number"),
        (lambda: families.normal.cramer_rao("x"), "parameters alone"),
        (lambda: families.gamma.fix({"alpha": 1e9}), "too large"),
        (lambda: families.poisson.loglik([1e9]), "too large"),
        (lambda: families.poisson.loglik({1: 5}), "dictionary"),
        (lambda: families.poisson.expect(np.exp), "typed formula"),
        (lambda: Model("1/0", (0, 1)), "divides by 0"),
        (lambda: Model("1", ("a", "-a"), {"a": (0, 1)}), "empty"),
        (lambda: families.poisson.expect("x", between=3), "pair"),
        (lambda: families.poisson.expect("exp(exp(exp(exp(5))))"), "limit|large"),
    ],
)
def test_nonsense_is_refused(request_, cause):
    with pytest.raises(ValueError, match=cause):
        request_()


def test_parameters_that_cannot_be_told_apart():
    model = Model("a*b*exp(-a*b*x)", (0, "oo"), {"a": (0, "oo"), "b": (0, "oo")})
    for route in (model, model.at({"a": 2, "b": 3})):
        with pytest.raises(ValueError, match="singular"):
            route.cramer_rao("a")
