import pytest
import sympy as sp

from solutions_lib import Model

POSITIVE, REAL, UNIT = (0, "oo"), ("-oo", "oo"), (0, 1)


@pytest.mark.parametrize(
    ("density", "typed", "discrete", "support", "estimate"),
    [
        ("Piecewise((1/t, x <= t), (0, True))", POSITIVE, False, "0 t", 3),
        ("Piecewise((1/t, x < t), (0, True))", (0, "t"), False, "0 t", 3),
        ("Piecewise((0, x/t > 1), (1/t, True))", POSITIVE, False, "0 t", 3),
        ("Piecewise((1/t, 0 < x < t))", REAL, False, "0 t", 3),
        ("(1 + sign(t - x))/(2*t)", POSITIVE, False, "0 t", 3),
        ("Piecewise((1/(2*t), abs(x) < t), (0, True))", REAL, False, "-t t", 3),
        ("Piecewise((1/(2*t), x^2 <= t^2), (0, True))", REAL, False, "-t t", 3),
        ("exp(t - x)*Piecewise((1, x > t), (0, True))", POSITIVE, False, "t oo", 2),
        ("Piecewise((t/x^2, log(x) > log(t)), (0, True))", POSITIVE, False, "t oo", 2),
        ("(t - x + abs(t - x))/t^2", POSITIVE, False, "0 t", (15 + 33**0.5) / 4),
        ("max(0, 1 - abs(x - t))", REAL, False, "t-1 t+1", 2.5),
        ("Piecewise((1/t, x <= t), (0, True))", (1, "oo"), True, "1 t", 3),
        ("Piecewise((1/t, x < t), (0, True))", POSITIVE, True, "0 t-1", 4),
    ],
)
def test_a_condition_in_the_density_moves_the_support(density, typed, discrete, support, estimate):
    model = Model(density, typed, {"t": POSITIVE}, discrete)
    assert model.support == tuple(map(model.parse, support.split()))
    assert model.fit([2, 3]).estimate["t"] == pytest.approx(estimate)
    for route in (model, model.at({"t": 4})):
        with pytest.raises(ValueError, match="moves with a parameter"):
            route.cramer_rao("t", 10)


def test_a_jump_that_moves_has_no_information_but_a_kink_has():
    step = Model("Piecewise((1/(2*c), x < c), (1/(2 - 2*c), True))", UNIT, {"c": UNIT})
    with pytest.raises(ValueError, match="jump of the density moves"):
        step.information()
    with pytest.raises(ValueError, match="jump of the density moves"):
        Model("(1 - min(1, floor(x/t)))/t", POSITIVE, {"t": POSITIVE}).information()
    triangle = Model("Piecewise((2*x/c, x < c), (2*(1 - x)/(1 - c), True))", UNIT, {"c": UNIT})
    assert triangle.at({"c": 0.2}).information()[0, 0] == pytest.approx(1 / (0.2 * 0.8))


def test_a_table_of_probabilities():
    table = "Piecewise(((2 + t)/4, x == 0), ((1 - t)/4, x in (1, 2)), (t/4, x == 3))"
    model = Model(table, (0, 3), {"t": UNIT}, discrete=True)
    law = model.at({"t": 0.5})
    assert law.pdf([0, 1, 3, 4, 0.5]) == pytest.approx([0.625, 0.125, 0.125, 0, 0])
    assert law.value_of(model.information()[0]) == pytest.approx(1.6)
    assert model.cdf(1.5) == sp.Rational(3, 4)


def test_a_table_on_values_that_are_no_integers():
    model = Model("Piecewise((p, x == 0.5), (1 - p, x == 1/3))", UNIT, {"p": UNIT}, discrete=True)
    law = model.at({"p": 0.2})
    assert law.value_of(model.expect()) == pytest.approx(0.1 + 0.8 / 3)
    assert law.ppf([0.5, 0.9]).tolist() == [1 / 3, 0.5] == sorted(set(law.sample(100, rng=1)))
    assert model.fit([0.5, 0.5, 1 / 3]).estimate["p"] == pytest.approx(2 / 3)
    with pytest.raises(ValueError, match="not among the values"):
        model.fit([0.4])


def test_a_table_that_ties_its_parameters_together():
    table = "Piecewise((p, x == 0), (q, x == 1), (1 - p - q, x == 2))"
    model = Model(table, (0, 2), {"p": UNIT, "q": UNIT}, discrete=True)
    fit = model.fit([0, 1, 2], counts=[50, 30, 20])
    assert [*fit.estimate.values(), fit.se["p"]] == pytest.approx([0.5, 0.3, 0.05])
    assert not model.loglik([0, 1]).has(sp.Piecewise)
    assert float(model.fix({"q": 0.3}).posterior(1, [0]).expect()) == pytest.approx(0.7 * 2 / 3)
    with pytest.raises(ValueError, match=r"negative at p = 0\.8"):
        model.at({"p": 0.8, "q": 0.3})


def test_extra_weight_at_zero():
    density = "Piecewise((w + (1 - w)*exp(-t), x == 0), ((1 - w)*t^x*exp(-t)/factorial(x), True))"
    model = Model(density, POSITIVE, {"w": UNIT, "t": POSITIVE}, discrete=True)
    assert sp.expand(model.expect() - model.parse("(1 - w)*t")) == 0
