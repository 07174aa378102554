import pytest
import sympy as sp

from solutions_lib.formulas.syntax import parse

x, theta = sp.symbols("x theta")
NAMES = {"x": x, "theta": theta}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2*x^2 + 1", 2 * x**2 + 1),
        ("  θ·x² − 0.1\n", theta * x**2 - sp.Rational(1, 10)),
        ("x⁻¹", 1 / x),
        ("ln(x)\u00a0+ e^-x", sp.log(x) + sp.exp(-x)),
        ("-x^2", -(x**2)),
        (
            "Piecewise((theta, x == 0), (1, x != 2 and x < 4), (0, True))",
            sp.Piecewise((theta, sp.Eq(x, 0)), (1, sp.Ne(x, 2) & (x < 4)), (0, True)),
        ),
        (
            "Piecewise((1, x in (1, 2)), (0, True))",
            sp.Piecewise((1, sp.Eq(x, 1) | sp.Eq(x, 2)), (0, True)),
        ),
    ],
)
def test_formulas_as_people_type_them(text, expected):
    assert parse(text, NAMES) == expected


@pytest.mark.parametrize(
    "text",
    [
        "open('f')",
        "x.real",
        "x[0]",
        "'x'",
        "[i for i in x]",
        "exp(x=1)",
        "x if x else 1",
        "1j",
        "",
        "x % 2",
        "(x+1)(x)",
        "sqrt()",
    ],
)
def test_only_formulas_are_read(text):
    with pytest.raises(ValueError, match=r"not allowed|Cannot read|cannot take"):
        parse(text, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "x+" * 1001 + "x",
        "-" * 500 + "x",
        "exp(" * 70 + "x" + ")" * 70,
        "9^9^9",
        "exp(exp(exp(exp(5))))",
        "e^e^e^e^5",
        "cosh(sinh(sinh(9)))",
        "(x^900)^900",
        "(9^999)^999",
        "factorial(10^9)",
        "exp(10^9*log(9))",
        "e^(10^9*log(9))",
        "binomial(x, 10^8)",
        "2^(x + 10^12)",
    ],
)
def test_limits(text):
    with pytest.raises(ValueError, match="limit"):
        parse(text, NAMES)
