"""The preview, the symbol keys, working on several lines, the calculator and the tables."""

import pytest
from playwright.sync_api import expect
from scipy import stats

LIKELIHOOD = "chapters/05-maximum-likelihood.html"
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}


def box(page, id):
    found = page.locator(f'.answer-box[data-id="{id}"]')
    return found, found.locator(".attempt")


def test_input_is_typeset_as_it_is_typed(visit):
    page = visit(LIKELIHOOD)
    mle, field = box(page, "5.1b.mle")
    field.fill("n/sum(x)")
    expect(mle.locator(".preview mjx-mfrac")).to_have_count(1)
    expect(mle.locator(".reply")).to_be_empty()
    field.press("(")
    expect(mle.locator(".preview")).to_have_class("preview outdated")
    field.fill(r"\text{<b>x</b>$^} = 1/xbar")
    expect(mle.locator(".preview")).to_have_class("preview")
    expect(mle.locator(".preview :is(b, mjx-merror)")).to_have_count(0)
    page.reload()
    expect(mle.locator(".preview mjx-mfrac")).to_have_count(1)


def test_working_names_its_first_wrong_line(visit):
    page = visit(LIKELIHOOD)
    mle, field = box(page, "5.1b.mle")
    field.focus()
    for line in ("n/p - (sum(x) - n)/(1 - p) = 0", "n(1 - p) = p(sum(x) + n)"):
        page.keyboard.insert_text(line)
        field.press("Shift+Enter")
    page.keyboard.insert_text("p = n/(sum(x) + 2n)")
    field.press("Enter")
    expect(mle.locator(".reply")).to_contain_text("Line 2 is the first that goes wrong")
    expect(mle.locator(".preview mjx-mtr")).to_have_count(3)


def test_a_phone_has_keys_for_the_symbols(visit):
    page = visit(LIKELIHOOD, **PHONE)
    mle, field = box(page, "5.1b.mle")
    field.tap()
    page.keyboard.type("n")
    for symbol in ("/", "Σ", "xᵢ"):
        mle.get_by_role("button", name=symbol, exact=True).tap()
    expect(field).to_have_value("n/Σxᵢ")
    expect(field).to_be_focused()
    mle.get_by_role("button", name="Check").tap()
    expect(mle).to_have_attribute("data-status", "right")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    ("name", "parameters", "x", "law"),
    [
        ("normal", ["50", "4/sqrt(16)"], 52.3, stats.norm(50)),
        ("t", ["7"], 3.09, stats.t(7)),
        ("gamma", ["10", "2,5"], 3, stats.gamma(10, scale=0.4)),
        ("binomial", ["10", "1/2"], 8, stats.binom(10, 0.5)),
    ],
)
def test_the_calculator(visit, name, parameters, x, law):
    page = visit(LIKELIHOOD, typeset=False)
    page.get_by_role("button", name="Calculator").first.click()
    calculator = page.locator(".calculator")
    calculator.get_by_label("distribution").select_option(name)
    calculator.get_by_label("value x").fill(str(x))
    calculator.get_by_label("probability q").fill("1 - 0.05/2")
    for field, text in zip(calculator.locator(".parameters input").all(), parameters, strict=True):
        field.fill(text)
    expect(calculator).to_contain_text(f"P(X > {x}) = {law.sf(x):.6g}")
    expect(calculator).to_contain_text(f"at x = {law.ppf(0.975):.6g}")
    if name == "binomial":
        expect(calculator).to_contain_text(f"P(X = {x}) = {law.pmf(x):.6g}")
    calculator.locator(".parameters input").last.fill("-1")
    expect(calculator).to_contain_text("must be")


def test_the_tables(visit):
    page = visit("reference/tables.html", typeset=False)

    def entry(caption, row, column):
        table = page.locator("table", has_text=caption)
        place = table.locator("thead th").all_inner_texts().index(column)
        return table.locator(f'tbody tr:has(th:text-is("{row}")) > *').nth(place).inner_text()

    assert entry("Φ(z)", "1.9", "0.06") == "0.9750"
    assert entry("normal quantiles", "z", "0.9") == "1.282"
    assert entry("Quantiles of t", "9", "0.975") == "2.262"
    assert entry("Quantiles of t", "∞", "0.95") == "1.645"
    assert entry("Quantiles of χ²", "1", "0.95") == "3.8415"
    assert entry("0.95 quantile of F", "10", "3") == "3.71"
    assert entry("for 10 trials", "8", "0.5") == "0.9893"
    assert entry("Poisson", "9", "5") == "0.9682"
