import re

import pytest

from solutions_lib import symbol
from solutions_lib.answers.latex import typeset
from solutions_lib.answers.summaries import STANDARD
from solutions_lib.formulas.syntax import syntax_tree


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 - (1 - a)*(b/c)^n", r"1-(1-a)(\frac{b}{c})^n"),
        ("a - (b - c)", "a-(b-c)"),
        ("-a*b/c", r"-\frac{ab}{c}"),
        ("(-a)^2", "(-a)^2"),
        ("a*(-b)", "a(-b)"),
        ("(a^b)^c", "(a^b)^c"),
        ("a^(1/(2*n))", "a^{1/(2n)}"),
        ("2*3^n", r"2\cdot3^n"),
        ("2*(1/3)", r"2\cdot\frac{1}{3}"),
        ("log(a)*b", r"(\loga)b"),
        ("exp(a)^2", "(e^a)^2"),
        ("factorial(n - 2)", "(n-2)!"),
        ("sx*a - sx", r"(S)a-S"),
        ("(sx - n)*a", r"(S-n)a"),
        ("a*sx*b", r"(aS)b"),
        ("0.990", "0.990"),
    ],
)
def test_order_and_brackets(formula, expected):
    symbols = {name: symbol(name) for name in "abcn"} | {"sx": STANDARD["sx"].symbol}

    def bare(latex):
        latex = re.sub(r"\\left|\\right|\\,| ", "", latex.replace(symbols["sx"].tex, "S"))
        return latex.replace("{", "").replace("}", "")

    assert bare(typeset(syntax_tree(formula), symbols)) == bare(expected)
