import subprocess
import sys

import numpy as np
import pytest
import sympy as sp

from solutions_lib import Model, NoClosedFormError, families, symbol
from solutions_lib.inference.model import density_of
from solutions_lib.numerics.closed_forms import Integrator

POSITIVE, REAL, UNIT = (0, "oo"), ("-oo", "oo"), (0, 1)


def same(model, found, text):
    return sp.simplify(found - model.parse(text)) == 0


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [  # Textbook results, row by row.
        (("theta*x**(theta-1)", UNIT, {"theta": POSITIVE}), ["1/theta^2"]),
        (("a*2**a/x**(a+1)", (2, "oo"), {"a": POSITIVE}), ["1/a^2"]),
        (("exp(-Abs(x-theta))/2", REAL, {"theta": REAL}), ["1"]),
        (("1/(pi*(1+(x-theta)**2))", REAL, {"theta": REAL}), ["1/2"]),
        (("binomial(x+2,x)*p**3*(1-p)**x", POSITIVE, {"p": UNIT}, True), ["3/(p^2*(1-p))"]),
        (("x/s^2*exp(-x^2/(2*s^2))", POSITIVE, {"s": POSITIVE}), ["4/s^2"]),
        (("a/(1 + x)^(a + 1)", POSITIVE, {"a": POSITIVE}), ["1/a^2"]),
        (("lambda*e^(-lambda*x)", POSITIVE, {"lambda": POSITIVE}), ["1/lambda^2"]),
        (("λ^x·exp(−λ)/factorial(x)", POSITIVE, {"λ": POSITIVE}, True), ["1/lambda"]),
        (("exp(m - x)/(1 + exp(m - x))^2", REAL, {"m": REAL}), ["1/3"]),
        (
            ("exp(-(x-m)/s - exp(-(x-m)/s))/s", REAL, {"m": REAL, "s": POSITIVE}),
            ["1/s^2", *["(EulerGamma-1)/s^2"] * 2, "((1-EulerGamma)^2+pi^2/6)/s^2"],
        ),
        (("N*x^(N - 1)", UNIT, {"N": POSITIVE}), ["1/N^2"]),
        (
            (
                "beta^gamma*x^(gamma-1)*exp(-beta*x)/gamma(gamma)",
                POSITIVE,
                {"gamma": POSITIVE, "beta": POSITIVE},
            ),
            ["trigamma(gamma)", "-1/beta", "-1/beta", "gamma/beta^2"],
        ),
        (
            ("k/b*(x/b)**(k-1)*exp(-(x/b)**k)", POSITIVE, {"k": POSITIVE, "b": POSITIVE}),
            ["((1-EulerGamma)^2+pi^2/6)/k^2", "(EulerGamma-1)/b", "(EulerGamma-1)/b", "k^2/b^2"],
        ),
        (
            ("exp(-(log(x)-m)^2/(2*s^2))/(x*s*sqrt(2*pi))", POSITIVE, {"m": REAL, "s": POSITIVE}),
            ["1/s^2", "0", "0", "2/s^2"],
        ),
        (
            ("exp(-abs(x-m)/b)/(2*b)", REAL, {"m": REAL, "b": POSITIVE}),
            ["1/b^2", "0", "0", "1/b^2"],
        ),
    ],
)
def test_information_by_both_routes(arguments, expected):
    model = Model(*arguments)
    assert all(same(model, *pair) for pair in zip(model.information(), expected, strict=True))
    law = model.at(dict(zip(model.parameters, (0.4, 2.5), strict=False)))
    assert law.information().ravel() == pytest.approx([law.value_of(text) for text in expected])


def test_reparametrisation_and_the_bound():
    by_zero = families.poisson.reparametrise({"theta": "-log(q)"}, {"q": UNIT})
    assert same(by_zero, by_zero.information()[0], "-1/(q^2*log(q))")
    poisson = families.poisson
    assert same(poisson, poisson.cramer_rao("exp(-theta)", 10), "theta*exp(-2*theta)/10")
    # An unknown shape inflates the bound for the rate, 9/2, by 4.4498.
    law = families.gamma.at({"alpha": 2, "beta": 3})
    assert law.cramer_rao("beta", n=5) == pytest.approx(4.5 * 4.44984454568 / 5)


def test_known_constants():
    model = Model("exp(-(x-mu)^2/(2*s^2))/(s*sqrt(2*pi))", REAL, {"mu": REAL}, known={"s": 2})
    assert model.information() == sp.Matrix([[sp.Rational(1, 4)]])
    assert families.normal.fix({"mu": 0}).fit([3, -3]).estimate == {"sigma": pytest.approx(3)}


def test_a_large_known_count():
    density = "binomial(n, x) * p^x * (1 - p)^(n - x)"
    model = Model(density, (0, "n"), {"p": UNIT}, discrete=True, known={"n": 2000})
    assert model.at({"p": 0.5}).information()[0, 0] == pytest.approx(8000)


def test_symbolic_divergence():
    assert Model("1.5/x**2.5", (1, "oo")).expect("x^2") == sp.oo
    pareto = Model("a/x^(a + 1)", (1, "oo"), {"a": POSITIVE})
    moment, a = pareto.expect("x^2"), pareto.symbol("a")
    assert (moment.subs(a, 3), moment.subs(a, 2), moment.subs(a, 1)) == (3, sp.oo, sp.oo)
    assert pareto.expect("x^7").subs(a, 8) == 8
    assert pareto.expect("x^500").subs(a, 3) == sp.oo
    assert pareto.expect("x^0.001").subs(a, sp.Rational(1, 2000)) == sp.oo


def test_extremes_and_distribution_functions():
    n, uniform, exponential = symbol("n"), families.uniform, families.exponential
    assert sp.simplify(uniform.maximum().expect() - n * uniform.symbol("theta") / (n + 1)) == 0
    assert same(exponential, exponential.minimum(4).variance(), "1/(16*theta^2)")
    assert same(families.geometric, families.geometric.cdf(3), "1 - (1 - p)^3")


def test_a_wrong_closed_form_is_never_returned(monkeypatch):
    model = Model("2*x", UNIT)
    monkeypatch.setattr(Integrator, "integral", lambda *_: sp.Rational(1, 2))
    with pytest.raises(NoClosedFormError, match=r"disagrees with quadrature.*\.at\("):
        model.expect("x")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("x^theta", UNIT, {"theta": POSITIVE}), "does not integrate to 1"),
        (("1/x", (1, "oo")), "does not integrate to 1"),
        (("p^x*(1-p)^(1-x)", UNIT, {"p": UNIT}), "discrete=False"),
        (("4*x - 1", UNIT), "negative"),
        (("rate*exp(-rate*x)", POSITIVE, {"theta": POSITIVE}), "'rate' is not declared"),
        (("exp(-x)", POSITIVE, {"theta": POSITIVE}), "neither the density nor the support"),
        (("2x", UNIT), r"product with \*"),
        (("p(1-p)^x", POSITIVE, {"p": UNIT}), "not a known function"),
        (("0,5", (0, 2)), "decimals with a point"),
        (("1", 1), "pair"),
        (("1", (1, 0)), "empty"),
        (("x", UNIT, {"x": UNIT}), "two meanings"),
    ],
)
def test_a_bad_model_names_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Model(*arguments)


def test_bad_requests_name_the_cause():
    for request in (families.uniform.information, families.uniform.at({"theta": 2}).information):
        with pytest.raises(ValueError, match="moves with a parameter"):
            request()
    for values, cause in [
        ({"mu": 0}, "sigma"),
        ({"mu": 0, "sigma": -1}, "outside"),
        ({"m": 1}, "not one of"),
    ]:
        with pytest.raises(ValueError, match=cause):
            families.normal.at(values)


def test_loglik_of_data():
    theta = families.poisson.symbol("theta")
    assert sp.solve(families.poisson.score(np.array([2, 0, 5]))[0], theta) == [sp.Rational(7, 3)]
    assert families.poisson.loglik([2]).subs(theta, 1) == -1 - sp.log(2)


def test_importing_loads_nothing_heavy():
    code = "import sys, solutions_lib; sys.exit(bool({'numpy', 'sympy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_models_share_their_work_only_if_they_are_the_same():
    def model(parameters, **options):
        return Model("b^a * x^(a - 1) * exp(-b*x) / gamma(a)", (0, "oo"), parameters, **options)

    both = {"a": (0, "oo"), "b": (0, "oo")}
    assert density_of(model(both)) is density_of(model(dict(both)))
    assert list(model(dict(reversed(both.items()))).parameters) == ["b", "a"]
    assert model(both | {"a": (2, 3)}).parameters["a"].high == 3
    assert [model(both, known={"c": c}).known["c"] for c in (1, 2)] == [1, 2]
