"""Averages against a prior or a posterior, and sets that a condition describes."""

import pytest

from solutions_lib import families, verify

BELIEFS = r"""\pi(p) = 2p
\pi(p \mid x) = \frac{p^{a - 1}(1 - p)^2}{B(a, 3)}
H_0 = (p \le 1/2)
"""


@pytest.mark.parametrize(
    ("claim", "right", "wrong"),
    [
        (r"\operatorname{E}[p]", "2/3", "1/2"),
        ("P(H_0)", "1/4", "1/2"),
        (r"P(1 \le 10p \le 2)", "3/100", "1"),
        (r"P(|p - 1/2| < 1/20)", "1/10", "0"),
        (r"\operatorname{E}[p \mid x]", "a/(a + 3)", "a/(a + 2)"),
        (r"\operatorname{Var}(p \mid x)", "3a/((a + 3)^2 (a + 4))", "3a/(a + 3)^3"),
        (r"P(H_0 \mid x)", r"\int_0^{1/2} \pi(p \mid x)\,dp", "1/4"),
    ],
)
def test_a_parameter_is_averaged_against_its_density(claim, right, wrong):
    assert verify(f"{BELIEFS}{claim} = {right}", where="a > 1").status == "holds"
    assert verify(f"{BELIEFS}{claim} = {wrong}", where="a > 1").status == "fails"


def test_the_posterior_may_rest_on_the_data():
    text = r"""\pi(\theta \mid x) = L(\theta) / \int_0^1 L(\theta)\,d\theta
    \operatorname{E}[\theta \mid x] = \frac{\sum_i x_i + 1}{n + %d}"""
    assert verify(text % 2, families.bernoulli).status == "holds"
    assert verify(text % 1, families.bernoulli).status == "fails"


def test_a_prior_leaves_the_means_of_statistics_alone():
    text = "\\pi(\\theta) = 2\\theta\n\\operatorname{E}[\\bar X + \\theta] = 2\\theta"
    assert verify(text, families.bernoulli).status == "holds"


@pytest.mark.parametrize(("interval", "status"), [("[-1, 3]", "holds"), ("[-3, 1]", "fails")])
def test_a_set_is_compared_by_its_members(interval, status):
    assert verify("H = \\{u \\mid (u - 1)^2 \\le 4\\}\nH = " + interval).status == status


def test_a_set_keeps_its_definition_after_it_is_found_to_be_an_interval():
    text = "H = \\{u \\mid |u| \\le |a|\\}\nH = [-|a|, |a|]\nH = \\{u \\mid u^2 \\le a^2\\}"
    assert verify(text).status == "holds"
