import re

import pytest

from solutions_lib import symbol
from solutions_lib.formulas.latex import typeset
from solutions_lib.formulas.syntax import syntax_tree

SYMBOLS = {name: symbol(name) for name in "abcn"} | {"S": symbol("S", latex=r"\sum x")}


def plain(latex):
    """Without what only sets sizes and spaces. Braces stay, but for those around one symbol."""
    latex = re.sub(r"\\left|\\right|\\mathopen\{\}|\\[,!]| ", "", latex)
    for _ in range(2):  # A symbol has braces of its own, besides those of its place.
        latex = re.sub(r"\{([a-z]|\\sumx)\}", r"\1", latex)
    return latex


def written(formula):
    return plain(typeset(syntax_tree(formula), SYMBOLS))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 - (1 - a)*(b/c)^n", r"1-(1-a)(\frac{b}{c})^{n}"),
        ("a - (b - c)", "a-(b-c)"),
        ("-a*b/c", r"-\frac{ab}{c}"),
        ("(-a)^2", "(-a)^{2}"),
        ("a*(-b)", "a(-b)"),
        ("(a^b)^c", "(a^{b})^{c}"),
        ("a^(n - 1)", "a^{n-1}"),
        ("a^n - 1", "a^{n}-1"),
        ("a^12", "a^{12}"),
        ("a^(b^c)", "a^{b^{c}}"),
        ("a^(1/(2*n))", "a^{1/(2n)}"),
        ("(a + b)/(c - n)", r"\frac{a+b}{c-n}"),
        ("sqrt(a + b)*c", r"\sqrt{a+b}c"),
        ("exp(-a*b)", "e^{-ab}"),
        ("2*3^n", r"2\cdot3^{n}"),
        ("2*(1/3)", r"2\cdot\frac{1}{3}"),
        ("ln(a)*b", r"(\loga)b"),
        ("exp(a)^2", "(e^{a})^{2}"),
        ("factorial(n - 2)", "(n-2)!"),
        ("binomial(n + 1, 2)", r"\binom{n+1}{2}"),
        ("tquantile(1 - a, n - 1)", "t_{n-1,1-a}"),
        ("S*a - S", r"(\sumx)a-\sumx"),
        ("(S - n)*a", r"(\sumx-n)a"),
        ("a*S*b", r"(a\sumx)b"),
        ("0.990", "0.990"),
        ("1.5e-12", r"1.5\times10^{-12}"),
        ("a != 1 and (b < 0 or b >= 2)", r"a\ne1\text{and}(b<0\text{or}b\ge2)"),
        (
            "Piecewise((a, n == 1), (0, True))",
            r"\begin{cases}a&n=1\\0&\text{otherwise}\end{cases}",
        ),
    ],
)
def test_order_and_grouping(formula, expected):
    assert written(formula) == plain(expected)


@pytest.mark.parametrize(
    ("formula", "misprint"),
    [("a^(n - 1)", "a^n-1"), ("sqrt(a + b)", r"\sqrt a+b"), ("a/(b + c)", r"\frac ab+c")],
)
def test_a_lost_group_would_be_noticed(formula, misprint):
    assert written(formula) != plain(misprint)
