import pytest

from solutions_lib.formulas.mathjax import Formula, latex_faults


def faults(*page):
    return latex_faults([Formula(latex, is_display=True) for latex in page])


@pytest.mark.parametrize(
    "latex",
    [
        *(r"x \tag{1}", r"\boldsymbol\theta", r"\cancel{x}", r"{a \over b}", r"\rm d", r"\mbox{a}"),
        *(r"\begin{align} a &= b \tag*{A} \end{align}", r"\operatorname*{arg\,max}_p", "θ ≤ 1"),
        r"\require{cancel} \xcancel{y}",
    ],
)
def test_what_displays_passes(latex):
    assert faults(latex) == [None]


@pytest.mark.parametrize(
    "latex",
    [
        *(r"\argmax", r"\bm x", r"\mathbbm 1", r"\R", r"\frac{1}", "x^2^3", "a & b", "{x", "#"),
        *(r"\left( x", r"\begin{aligned} a \tag{1} \\ b \tag{2} \end{aligned}", r"\text{\thetta}"),
        r"\def\x{\x}\x",
    ],
)
def test_what_does_not_is_a_fault(latex):
    assert "LaTeX error" in faults(latex)[0]


def test_a_definition_holds_for_the_rest_of_its_page_only():
    before, _, after = faults(r"\E X", r"\newcommand{\E}{\operatorname{E}}", r"\E X")
    assert before and not after and faults(r"\E X")[0]
