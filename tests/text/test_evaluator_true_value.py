"""A mean under the true value, of something that is written in another value."""

import pytest

from solutions_lib import families, verify

RATIO = r"\frac{f(X; \theta)}{f(X; \theta_0)}"
GAP = rf"D(\theta) = \operatorname{{E}}_{{\theta_0}}[\log {RATIO}]" + "\n"


@pytest.mark.parametrize(
    ("claim", "right", "wrong"),
    [
        (r"\operatorname{E}_{\theta_0}[\theta X]", r"\theta/\theta_0", "1"),
        (r"P_{\theta_0}(X > \theta)", r"e^{-\theta\theta_0}", r"e^{-\theta_0^2}"),
        (r"\operatorname{E}_{\theta_0}[\ell_1'(\theta)]", r"1/\theta - 1/\theta_0", "0"),
        (GAP + r"D(\theta)", r"\log(\theta/\theta_0) + 1 - \theta/\theta_0", "0"),
        (GAP + r"D'(\theta)", r"1/\theta - 1/\theta_0", r"1/\theta_0 - 1/\theta"),
    ],
)
def test_only_the_law_moves_to_the_true_value(claim, right, wrong):
    options = {"model": families.exponential, "where": "0.5 < theta < 2, 0.5 < theta_0 < 2"}
    assert verify(f"{claim} = {right}", **options).status == "holds"
    assert verify(f"{claim} = {wrong}", **options).status == "fails"
