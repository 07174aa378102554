import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from solutions_lib.book.source import Book

BOOK = Book.find()
PAGES = [page.relative_to(BOOK.root).with_suffix(".html").as_posix() for page in BOOK.pages]
TESTING = "chapters/20-hypothesis-testing.html"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
THEME_RULES = {"label-content-name-mismatch", "region"}


def unfold(page):
    page.evaluate("""async () => {
      document.querySelectorAll("details.fold").forEach(fold => fold.open = true);
      await window.MathJax?.startup?.promise;
      await new Promise(requestAnimationFrame);
      dispatchEvent(new Event("beforeprint"));
    }""")


@pytest.mark.parametrize("path", PAGES)
def test_all_math_is_typeset_and_the_page_fits_a_phone(visit, path):
    page = visit(path, **PHONE)
    unfold(page)
    broken = (
        "mjx-merror, mjx-mtext[style*=red], .math:not(:has(mjx-container)), .stderr, .traceback"
    )
    assert page.locator(broken).all_text_contents() == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    clipped = """[...document.querySelectorAll("mjx-math")].filter(math => {
      for (let box = math; box.tagName != "ARTICLE"; box = box.parentElement)
        if (getComputedStyle(box).overflowX == "auto" && box.clientWidth) return false;
      return math.getBoundingClientRect().right > 390;
    }).map(math => math.parentElement.textContent)"""
    assert page.evaluate(clipped) == []


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("index.html", {}),
        ("chapters/02-bias-mse-consistency.html", {}),
        ("chapters/02-bias-mse-consistency.html", {"color_scheme": "dark", **PHONE}),
        ("chapters/check-your-own-problem.html", {"color_scheme": "dark"}),
        ("reference/library.html", {}),
    ],
)
def test_accessibility(visit, path, options):
    page = visit(path, **options)
    unfold(page)
    for box in page.locator(".answer-box input").all()[:2]:
        box.fill("0")
        box.press("Enter")
    found = {v["id"]: v["nodes"][0]["html"] for v in Axe().run(page).response["violations"]}
    assert {rule: html for rule, html in found.items() if rule not in THEME_RULES} == {}


def test_the_menus_open_on_a_phone(visit):
    page = visit(TESTING, **PHONE)
    page.locator(".bd-header-article .primary-toggle").tap()
    expect(page.locator(".bd-sidenav a").first).to_be_in_viewport()
    page.reload()
    page.locator(".bd-header-article .secondary-toggle").tap()
    expect(page.locator(".bd-toc-nav a").first).to_be_in_viewport()


def test_folded_math_is_typeset_when_opened(visit):
    solution = visit(f"{TESTING}#exercise-20-3").locator("#exercise-20-3 details.solution")
    expect(solution.locator("> div")).to_be_hidden()
    solution.locator("> summary").click()
    expect(solution.locator("mjx-container").last).to_be_visible()


def test_a_slider_by_keyboard_touch_and_print(visit):
    page = visit(TESTING, **PHONE)
    unfold(page)
    slider = page.locator(".slider").first
    control, frame = slider.locator("input"), slider.locator("img:visible")
    expect(frame).to_have_attribute("data-value", "0.5")
    control.press("ArrowRight")
    expect(frame).to_have_attribute("data-value", "0.6")
    control.tap(position={"x": 3, "y": 15})
    expect(frame).to_have_attribute("data-value", "0.2")
    page.emulate_media(media="print")
    expect(control).to_be_hidden()
    expect(frame).to_have_count(1)


@pytest.mark.parametrize("query", ["20.3", "Exercise 20.3", "end of a uniform range"])
def test_search_finds_an_exercise(visit, query):
    page = visit(f"search.html?q={query}")
    page.locator('#search-results a[href$="#exercise-20-3"]').first.click()
    expect(page.locator("#exercise-20-3 > h2")).to_be_in_viewport()
