import json

import pytest
from playwright.sync_api import expect

PAGE = "drills/20-hypothesis-testing.html"


@pytest.fixture(scope="module")
def answers(site):
    listed = json.loads((site / "drills.json").read_bytes())
    return {drill["id"]: [variant["answers"] for variant in drill["variants"]] for drill in listed}


def enter(page, answers):
    for id, text in answers.items():
        field = page.locator(f'[data-id="{id}"] .attempt')
        field.select_option(text) if "reject" in text else field.fill(text)
        page.locator(f'[data-id="{id}"] > button').click()


def expect_variant(page, number):
    expect(page.locator("#drill-20-a .variant")).to_have_attribute("data-number", str(number))


def test_variants_have_links_and_progress_of_their_own_offline(visit, site, answers):
    page = visit(f"{PAGE}#drill-20-a-7")
    expect_variant(page, 7)
    expect(page.locator("#drill-20-a .variant > p mjx-container").first).to_be_visible()
    enter(page, answers["20.A"][6])
    expect(page.locator("#drill-20-a h2 .done")).to_be_visible()

    page.locator("#drill-20-a button.another").click()
    expect_variant(page, 8)
    assert page.url.endswith("#drill-20-a-8")
    expect(page.locator("#drill-20-a h2 .done")).to_be_hidden()
    expect(page.locator('[data-id="20.Aa.z"] .attempt')).to_have_value("")
    page.go_back()
    expect(page.locator('[data-id="20.Aa.z"] .attempt')).to_have_value(
        answers["20.A"][6]["20.Aa.z"]
    )

    page.goto(f"{site.as_uri()}/index.html")
    expect(page.locator('[data-progress$="20-hypothesis-testing"]')).to_contain_text(
        "1 variant done"
    )
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save progress").click()
    elsewhere = visit("index.html")
    elsewhere.locator("input[type=file]").set_input_files(saved.value.path())
    expect(elsewhere.locator("article")).to_contain_text("1 variant done")


def test_the_review_brings_back_a_miss_first_and_names_it_last(visit, site, answers):
    page = visit(PAGE)
    enter(page, {"20.Ba.c": "99"})
    page.goto(f"{site.as_uri()}/drills/mixed-review.html")
    review = page.locator(".review")
    review.get_by_role("button", name="Start").click()
    expect(review).to_contain_text("You missed one like this")
    assert "20.B" not in review.inner_text() and "A test on a count" not in review.inner_text()
    number = int(review.locator(".variant").get_attribute("data-number"))
    assert number > 1
    enter(page, answers["20.B"][number - 1])
    expect(review).to_contain_text("That was Drill 20.B")
    expect(review.locator("summary").first).not_to_contain_text("missed")

    review.locator("summary").first.click()
    review.get_by_role("button", name="None").click()
    review.get_by_label("20. Hypothesis testing").check()
    review.get_by_role("button", name="Another one").click()
    expect(review.locator('[data-id="20.Aa.z"]')).to_be_visible()


def test_the_math_of_a_later_variant_of_every_drill_displays(visit):
    page = visit("drills/mixed-review.html")
    faults = page.evaluate("""async () => {
      let body = document.querySelector(".review").appendChild(document.createElement("div"));
      const faults = [];
      for (const drill of BOOK.drills) {
        body = Drills.show(drill, (await Drills.variantsOf(drill)).at(-1), body);
        await Typeset.all();
        if (body.querySelector("mjx-merror, .math:not(:has(mjx-container))")) faults.push(drill.id);
      }
      return BOOK.drills.length ? faults : ["no drills"];
    }""")
    assert faults == []
