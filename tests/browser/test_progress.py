import json

import pytest
from playwright.sync_api import expect

TESTING = "chapters/20-hypothesis-testing.html"
# As the first release stored them.
VERSION_1 = {
    "solutions:1:20.1b.n": '{"text":"138","right":true}',
    "solutions:1:20.2b.c": '{"text":"8","right":false}',
    "solutions:1:20.2d.decision": '{"text":"reject","right":true}',
    "solutions:1:20.2a.size": '{"text":"((","right":false}',
}


def box(page, id):
    return page.locator(f'.answer-box[data-id="{id}"]')


def field(page, id):
    return box(page, id).locator(".attempt")


def answer(page, id, text):
    if box(page, id).locator("select").count():
        field(page, id).select_option(text)
    else:
        field(page, id).fill(text)
    box(page, id).get_by_role("button", name="Check").click()


def expect_right(page, id, is_right=True):
    expect(page.locator(f'[data-id="{id}"][data-status="right"]')).to_have_count(int(is_right))


def reset(page):
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Reset").click()


def test_a_done_exercise_shows_everywhere_and_the_next_is_offered(visit, site, records):
    page = visit(TESTING)
    for record in records:
        if record["exercise"] == "20.4" and record["kind"] == "answer":
            answer(page, record["id"], record["stated"])
    expect(page.locator(".done:visible")).to_have_count(0)
    page.get_by_label("I have worked through 20.4(c)").check()
    expect(page.locator("#exercise-20-4 > h2 .done")).to_be_visible()
    expect(page.locator(".bd-toc-nav a:has(.done:visible)")).to_contain_text("20.4")
    expect(page.locator(".bd-sidenav .current .badge-progress")).to_have_text("1/4")
    page.goto(f"{site.as_uri()}/reference/topics.html")
    assert set(page.locator("td a:has(.done:visible)").all_text_contents()) == {"20.4✓"}
    page.goto(f"{site.as_uri()}/index.html")
    expect(page.locator('td [data-progress*="20-"]')).to_have_text("1 of 4 done")
    expect(page.locator(".next-exercise")).to_contain_text("Next: Exercise 22.1")
    reset(page)
    expect(page.locator(".next-exercise")).to_contain_text("Start with Exercise 1.1")


def test_a_draft_is_kept_and_is_not_judged(visit):
    page = visit(TESTING)
    field(page, "20.1b.n").fill("138")
    field(page, "20.2d.decision").select_option("reject")
    page.reload()
    expect(field(page, "20.1b.n")).to_have_value("138")
    expect(field(page, "20.2d.decision")).to_have_value("reject")
    expect(page.locator("[data-status]")).to_have_count(0)


@pytest.mark.parametrize(("text", "is_kept"), [("((", True), ("", True), ("5", False)])
def test_only_a_wrong_answer_takes_a_mark_away(visit, text, is_kept):
    page = visit(TESTING)
    answer(page, "20.1b.n", "138")
    answer(page, "20.1b.n", text)
    expect_right(page, "20.1b.n", is_kept)
    page.reload()
    expect_right(page, "20.1b.n", is_kept)


def test_a_tab_follows_another(visit):
    first = visit(TESTING)
    second = first.context.new_page()
    second.goto(first.url)
    answer(second, "20.1b.n", "138")
    expect_right(first, "20.1b.n")
    expect(field(first, "20.1b.n")).to_have_value("138")
    reset(second)
    expect_right(first, "20.1b.n", False)
    expect(field(first, "20.1b.n")).to_have_value("")


def test_progress_of_version_1_opens_whole_and_can_be_reset(visit):
    page = visit("index.html")
    page.evaluate("items => Object.assign(localStorage, items) && null", VERSION_1)
    page.reload()
    expect(page.locator(".next-exercise")).to_contain_text("Next: Exercise 20.1")
    page.locator(".next-exercise a").click()
    for key, item in VERSION_1.items():
        id, attempt = key.removeprefix("solutions:1:"), json.loads(item)
        expect(field(page, id)).to_have_value(attempt["text"])
        expect_right(page, id, attempt["right"])
    reset(page)
    page.reload()
    expect(field(page, "20.1b.n")).to_have_value("")


def test_two_books_on_one_host_share_nothing_unless_asked(browser, host):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{host}/one/{TESTING}")
        answer(page, "20.1b.n", "138")
        page.goto(f"{host}/two/{TESTING}")
        expect(field(page, "20.1b.n")).to_have_value("")
        page.goto(f"{host}/two/")
        page.get_by_text("Copy my progress from /one/").click()
        reset(page)
        page.goto(f"{host}/one/{TESTING}")
        expect_right(page, "20.1b.n")


def test_progress_moves_to_another_device_and_loses_nothing_there(visit, site):
    home, away = visit(TESTING), visit(TESTING)
    answer(away, "20.2b.c", "9")
    answer(home, "20.2b.c", "8")
    answer(home, "20.1b.n", "138")
    home.get_by_label("I have worked through 20.4(c)").check()
    for page in (home, away):
        page.goto(f"{site.as_uri()}/index.html")
    with home.expect_download() as download:
        home.get_by_text("Save progress").click()
    away.locator("[type=file]").set_input_files(download.value.path())
    expect(away.get_by_text("Loaded: 2 ")).to_be_visible()
    away.goto(f"{site.as_uri()}/{TESTING}")
    expect_right(away, "20.1b.n")
    expect_right(away, "20.2b.c")
    expect(away.get_by_label("I have worked through 20.4(c)")).to_be_checked()


@pytest.mark.parametrize("content", [b"", b"null", b"[1]", b"\xff\xfe", b'{"cells": []}'])
def test_another_kind_of_file_is_refused(visit, content):
    page = visit("index.html")
    file = {"name": "x.json", "mimeType": "application/json", "buffer": content}
    page.locator("[type=file]").set_input_files(file)
    expect(page.get_by_text("x.json is not a file of saved progress")).to_be_visible()
