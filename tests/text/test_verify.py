import json
from pathlib import Path

import pytest

from solutions_lib import Model, families, verify

# Each row: a family or the arguments of Model, the conditions, a true claim, and a typical slip.
CLAIMS = json.loads(Path(__file__).with_name("claims.json").read_bytes())


@pytest.mark.parametrize(("model", "where", "true", "slip"), CLAIMS, ids=range(len(CLAIMS)))
def test_a_true_claim_holds_and_its_slip_fails(model, where, true, slip):
    model = getattr(families, model) if isinstance(model, str) else Model(*model)
    assert [verify(text, model, where).status for text in (true, slip)] == ["holds", "fails"]


def test_it_names_the_first_line_that_fails_with_both_values():
    text = "T = sum(x)\nE[T] = n/theta\n= n theta\nVar(T) = 0"
    found = verify(text, families.exponential, where="n = 4, theta = 2")
    assert (found.status, found.line, bool(found)) == ("fails", 3, False)
    assert "the left side is 2 and the right side is 8" in found.message


@pytest.mark.parametrize(
    ("lines", "wrong"),
    [
        (["n/theta - sum(x) = 0", "n = theta sum(x)", "theta = n/sum(x)"], None),
        (["n/theta - sum(x) = 0", "n = theta sum(x)", "theta = sum(x)/n"], 3),
        (["n/theta - sum(x) = 0", "n theta = sum(x)", "theta = sum(x)/n"], 2),
        (["l'(theta) = sum(x) - n/theta = 0", "thetahat = 1/xbar"], 1),
        (["l'(theta) = n/theta - sum(x) = 0", "thetahat = xbar"], 2),
    ],
)
def test_an_equation_that_is_being_solved(lines, wrong):
    found = verify("\n".join(lines), families.exponential)
    assert (found.status, found.line) == ("fails" if wrong else "holds", wrong)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no relation"),
        ("T = sum(x)", "only defines T"),
        ("E[T] = n/theta", "T has no meaning"),
        ("E[x] = 1/lambda", "lambda has no meaning"),
        ("E[x] = 1/theta\n2/theta", "no relation"),
        ("E[x] = 1/theta\nVar(xbar) = 1/n theta^2", "Do you mean"),
        (r"\bar X \xrightarrow{d} 1", "the laws that it knows"),
        ("__import__('os').system('true') = 0", "cannot be read"),
        (r"P(X_1 > 60/\theta, X_2 > X_1) = 0", "finely enough"),
    ],
)
def test_what_it_did_not_evaluate_never_holds(text, reason):
    found = verify(text, families.exponential)
    assert found.status == "undecided" and reason in found.message


@pytest.mark.parametrize(
    "text",
    [r"E[X] = 2/\theta", r"f(x) = 1", r"\ell(\theta) = 0", r"I(\theta) = 7", r"\hat\theta = 1"],
)
def test_a_text_cannot_define_what_the_model_determines(text):
    assert verify(text, families.exponential).status == "fails"


def test_algebra_needs_no_model():
    assert verify(r"\sum_{k=1}^n k = \frac{n(n+1)}{2}")
    assert verify(r"\sqrt{a^2} = a").status == "fails"
    assert verify(r"\sqrt{a^2} = a", where="a > 0")


def test_the_verdict_does_not_depend_on_the_seed(monkeypatch):
    text, messages = "Cov(min(x), max(x)) = 0", set()
    for seed in "12":
        monkeypatch.setenv("SOLUTIONS_SEED", seed)
        messages.add(verify(text + " " * int(seed), families.uniform, f"n >= {seed}").message)
    assert len(messages) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("x" * 10_001,), "past the limit"),
        (("1" + " = 1" * 201,), "past the limit"),
        ((0.5,), "must be text"),
        (("\frac12 = 0.5",), "Put r before"),
        (("E[x] = 1", "normal"), "must be a Model"),
        (("E[x] = theta", families.poisson, "theta < 0"), "No values"),
        (("E[x] = theta", families.poisson, "n >="), "cannot be read"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        verify(*arguments)


def test_text_stays_text():
    assert "<b>" not in verify("<b>1</b> = 1")._repr_html_()


def test_an_infinite_integral_may_be_compared_with_a_finite_bound():
    claim = r"\int_0^1 \frac{dt}{t} %s \log\frac1p"
    assert verify(claim % r"\ge").status == "holds"
    assert verify(claim % r"\le").status == "fails"


@pytest.mark.parametrize(("value", "status"), [("1/8", "holds"), ("1/4", "fails")])
def test_a_list_of_values_beside_a_definition_is_no_solution(value, status):
    text = rf"g(k) = 2^{{-k}}, \qquad k = 1, 2, \dots \\ g(3) = {value}"
    assert verify(text, families.poisson).status == status
