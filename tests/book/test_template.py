from fractions import Fraction

import pytest
import sympy as sp

from solutions_lib.book.template import filled

VALUES = {
    **{"one": 1, "minus_one": -1, "zero": 0, "minus": -3, "six": 6, "four": 4.0, "twelve": 12},
    **{"half": Fraction(2, 4), "less": Fraction(-1, 2), "sum": 0.1 + 0.2, "data": [2, 3.5]},
    "square": sp.Symbol("theta") ** 2 / 3,
}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("$<< one >>x + << one >>\\,\\theta$", "$x + \\theta$"),
        ("$<< one >><< 'x' >>$", "$x$"),
        ("$e^{<< minus_one >>x}$", "$e^{-x}$"),
        ("$y + << minus_one >>x$", "$y - x$"),
        ("$x^{<< one >>} y^<< twelve >>$", "$x y^{12}$"),
        ("$x + << minus >>$ and $x - << minus >>$", "$x - 3$ and $x - (-3)$"),
        ("$<< minus >>^2 + << less >>$", "$(-3)^2 - \\frac{1}{2}$"),
        ("$<< half >>^n$", "$\\big(\\frac{1}{2}\\big)^n$"),
        ("$\\cdot<< 'x' >>$", "$\\cdot x$"),
        ("$<< sum >>, << four >>, << data >>$", "$0.3, 4, 2,\\ 3.5$"),
        ("$<< square >>$", "$\\frac{\\theta^{2}}{3}$"),
        ("$x << 0.25 | about(3) >>$, $y << (1/3) | about(3) >>$", "$x = 0.25$, $y \\approx 0.333$"),
        ("$<< 0.125 | places(2) >>, << -0.001 | places(2) >>$", "$0.13, 0.00$"),
        # These ones are no coefficients.
        ("<< one >> x, $n = << one >>$, $z_<< one >> x$", "1 x, $n = 1$, $z_1 x$"),
        ("$\\int_0^{<< one >>} x$, $<< one >> \\le x$", "$\\int_0^{1} x$, $1 \\le x$"),
        ("$\\int_{a}^{<< one >>} x$, $\\Big|_a^{<< one >>}$", "$\\int_{a}^{1} x$, $\\Big|_a^{1}$"),
        ("$x_1^{<< one >>}$, $\\sum_{k=0}^{<< zero >>} k$", "$x_1$, $\\sum_{k=0}^{0} k$"),
        ("$<< six >>/<< four >> = 1.5$", "$6/4 = 1.5$"),
    ],
)
def test_text_reads_as_if_typed(template, text):
    found, blemishes = filled(template, False, VALUES)
    assert (found.replace(" ", ""), blemishes) == (text.replace(" ", ""), [])
    assert "$ x" not in found and "\\cdotx" not in found


@pytest.mark.parametrize(
    "template",
    [
        "$\\frac{<< six >>}{<< four >>}$",
        "$\\frac{<< six >>\\theta}{4n}$",
        "$x = << six >>/<< four >>$",
        "$\\frac{x}{<< one >>}$",
        "$x^{<< zero >>}$",
        "$1 + << zero >>x$",
    ],
)
def test_what_cannot_be_tidied_is_named_with_its_line(template):
    [(line, message)] = filled(f"First.\n{template}", False, VALUES)[1]
    assert line == 1 and message.startswith("filling it in leaves")


def test_code_gets_values_as_python_and_formulas_read_them():
    code = '<< half >>, << data >>, << sum >>, "<< square >>"'
    assert filled(code, True, VALUES) == ('1/2, [2, 3.5], 0.3, "theta**2/3"', [])
