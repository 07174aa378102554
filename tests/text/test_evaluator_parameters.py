"""Names that stand for several parameters, or for a whole sample."""

import pytest

from solutions_lib import families, verify


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"f(3; \theta) = \varphi(1)/2", "holds"),
        (r"f(3; \theta) = \varphi(1)", "fails"),
        (r"\ell(\theta) = \ell(1, 2)", "holds"),
        (r"\ell(\theta) = \ell(2, 1)", "fails"),
    ],
)
def test_a_list_sets_all_the_parameters(claim, status):
    assert verify(claim, families.normal, where=r"\theta = (1, 2)").status == status


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        (r"f(x; \theta) = \theta^{n\bar x} (1 - \theta)^{n - n\bar x}", "holds"),
        (r"f(x; \theta) = \theta^{x_1} (1 - \theta)^{1 - x_1}", "fails"),
        (r"P(X = x) = L(\theta)", "holds"),
        (r"P(X = x) = f(x_1; \theta)", "fails"),
        (r"P(X = (1, 0, 1)) = \theta^2 (1 - \theta)", "holds"),
        (r"P(X = (1, 0)) = \theta (1 - \theta)", "undecided"),
        (r"f(y; \theta) = \theta (1 - \theta)^2", "holds"),
        (r"f(y; \theta) = f(x; \theta)", "fails"),
        (r"f(u_1, \dots, u_n; \theta) = L(\theta)", "undecided"),
    ],
)
def test_one_name_may_stand_for_a_whole_sample(claim, status):
    where = r"n = 3, x = (x_1, \dots, x_n), y = (0, 0, 1)"
    assert verify(claim, families.bernoulli, where=where).status == status


@pytest.mark.parametrize(("factor", "status"), [("3", "holds"), ("4", "fails")])
@pytest.mark.parametrize("spread", [r"\sigma > 1", r"\sigma = 0.2, \mu = 30"])
def test_a_second_sample_of_any_size_is_compared_without_underflow(factor, status, spread):
    where = rf"x = (x_1, \dots, x_n), {spread}"
    claim = (
        r"y_i = 2x_i - \bar x, \qquad \frac{f(y; \mu, \sigma^2)}{f(x; \mu, \sigma^2)}"
        rf" = \exp(-{factor}\sum_i (x_i - \bar x)^2/(2\sigma^2))"
    )
    assert verify(claim, families.normal, where=where).status == status


def test_a_variance_alone_sets_the_deviation_and_not_the_mean():
    assert verify(r"\ell(\sigma^2) = \ell(\mu, \sigma^2)", families.normal).status == "holds"


@pytest.mark.parametrize(("mean", "status"), [(r"n\theta", "holds"), (r"2n\theta", "fails")])
def test_a_law_may_have_a_product_as_its_parameter(mean, status):
    claim = rf"n\bar X \sim \mathrm{{Poisson}}({mean})"
    assert verify(claim, families.poisson, where="n = 3").status == status
