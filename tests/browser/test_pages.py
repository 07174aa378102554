import io
import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pypdf import PdfReader

from solutions_lib.book.source import Book

BOOK = Book.find()
PAGES = [page.relative_to(BOOK.root).with_suffix(".html").as_posix() for page in BOOK.pages]
TESTING = "chapters/20-hypothesis-testing.html"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
MIDDLE = """selector => {
  const box = document.querySelector(selector).getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""
THEME_RULES = {"label-content-name-mismatch", "region"}


def unfold(page):
    page.evaluate("""async () => {
      document.querySelectorAll("details.fold").forEach(fold => fold.open = true);
      if (window.MathJax) await Typeset.all();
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
    for box in page.locator(".answer-box textarea").all()[:2]:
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
    solution = visit(f"{TESTING}#exercise-20-3").locator("#exercise-20-3-a .solution")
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


@pytest.mark.parametrize(
    ("query", "target"),
    [
        ("20.3", "exercise-20-3"),
        ("Exercise 20.3", "exercise-20-3"),
        ("end of a uniform range", "exercise-20-3"),
        ("20.1(b)", "exercise-20-1-b"),
        ("exercise 20.2 c", "exercise-20-2-c"),
        ("Rao-Blackwell Poisson", "exercise-10-1"),
        ("biased coins", "exercise-20-2"),
    ],
)
def test_search_finds_an_exercise(visit, query, target):
    page = visit(f"search.html?q={query}")
    page.locator(f'#search-results li:nth-child(-n+3) a[href$="#{target}"]').click()
    expect(page.locator(f"#{target} > :is(h2, p)").first).to_be_in_viewport()


def test_a_search_leaves_the_page_that_it_finds_alone(visit):
    page = visit("search.html?q=p-value")
    page.locator('#search-results a[href*="20-hypothesis"]').first.click()
    page.wait_for_load_state()
    unfold(page)
    expect(page.locator(".highlighted, .math:not(:has(mjx-container))")).to_have_count(0)


@pytest.mark.parametrize("fragment", ["100%", "%E0%A4%A", "a b]", "0"])
def test_any_fragment_opens_a_normal_page(visit, fragment):
    expect(visit(f"{TESTING}#{fragment}").locator("mjx-container").first).to_be_visible()


def top(locator):
    return locator.bounding_box()["y"]


def test_back_and_reload_return_to_the_same_place(visit):
    page = visit(f"{TESTING}#exercise-20-1")
    page.locator("#exercise-20-3-b .solution > summary").click()
    link = page.locator("#exercise-20-3-b .solution a.reference").first
    link.scroll_into_view_if_needed()
    page.wait_for_function("!document.querySelector('[open] > * > p .math:not(:has(*))')")
    before = top(link)
    link.click()
    page.wait_for_url("**/reference/**")
    for come_back in (page.go_back, page.reload):
        come_back()
        page.evaluate("Typeset.all()")
        assert top(link) == pytest.approx(before, abs=30)
        expect(page.locator("details[open]")).to_have_count(1)


def test_the_contents_close_at_the_exercise_on_a_phone(visit):
    page = visit(TESTING, **PHONE)
    heading, drawer = page.locator("#exercise-20-3 > h2"), page.locator(".bd-toc-nav")
    page.locator(".bd-header-article .secondary-toggle").tap()
    drawer.get_by_text("20.3").tap()
    expect(drawer).not_to_be_in_viewport()
    assert 0 < (before := top(heading)) < 150
    page.touchscreen.tap(*page.evaluate(MIDDLE, ".bd-header-article .secondary-toggle"))
    expect(drawer).to_be_in_viewport(ratio=1)
    page.touchscreen.tap(10, 400)
    expect(drawer).not_to_be_in_viewport()
    assert top(heading) == pytest.approx(before, abs=2)


def test_what_is_too_wide_for_a_phone_says_that_it_scrolls(visit):
    page = visit("chapters/07-exponential-families.html", **PHONE)
    unfold(page)
    table = page.locator("#exercise-7-5-d .pst-scrollable-table-container")
    expect(table).to_have_class(re.compile("has-more"))
    unsigned = """[...document.querySelectorAll(".bd-article :is(p, div.math)")]
      .filter(box => box.scrollWidth > box.clientWidth + 2 && !box.matches(".scrolls")).length"""
    page.wait_for_function(f"{unsigned} == 0")
    table.evaluate("table => table.scrollLeft = 9999")
    expect(table).not_to_have_class(re.compile("has-more"))


def test_one_remembered_switch_shows_all_code(visit, site):
    page = visit(TESTING)
    page.locator(".solution").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    experiments = page.locator(".tag_experiment .cell_input")
    expect(experiments.first).to_be_visible()
    expect(page.locator(".cell_input:visible")).to_have_count(experiments.count())
    page.get_by_label("Show all code").check()
    expect(page.locator(".cell_input:not(:visible)")).to_have_count(0)
    page.goto(f"{site.as_uri()}/chapters/02-bias-mse-consistency.html")
    expect(page.locator(".cell_input").first).to_be_visible()


def test_a_notebook_downloads_from_disk(visit):
    page = visit(TESTING)
    with page.expect_download() as download:
        page.get_by_text("Practice notebook").click()
    assert download.value.suggested_filename == "20-hypothesis-testing-practice.ipynb"
    assert json.loads(download.value.path().read_bytes())["nbformat"] == 4


@pytest.mark.parametrize("solutions", [False, True])
def test_a_chapter_prints_in_black_with_or_without_solutions(visit, solutions):
    page = visit(TESTING, color_scheme="dark")
    page.locator(".solution > summary").first.click()
    page.evaluate("() => { window.print = () => window.asked = true }")
    page.get_by_text("Print with solutions" if solutions else "Print the problems").click()
    page.wait_for_function("window.asked")
    page.emulate_media(media="print")
    expect(page.locator("#exercise-20-1 > p").first).to_have_css("color", "rgb(0, 0, 0)")
    expect(page.locator(".cell_output img").first).to_have_css("filter", "none")
    text = " ".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages)
    assert "Hypothesis testing" in text and "Is the coin biased?" in text
    assert [word in text for word in ("Hint", "Solution", "The alternative shifts")] == [
        solutions
    ] * 3
    assert not any(word in text for word in ("Back to top", "Set-up", "\\("))
    expect(page.locator("details[open]")).to_have_count(1)
