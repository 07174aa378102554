import json

from playwright.sync_api import expect


def test_progress_on_a_held_exercise_survives_and_does_not_count(browser, mini):
    page = browser.new_context(offline=True).new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    def build_and_open(through, name):
        mini.passes("solutions", "build", "--jobs=1", f"--solutions-through={through}")
        page.goto((mini.site / name).as_uri())

    build_and_open("1", "chapters/01-coins.html")
    page.locator(".attempt").fill("0.09")
    page.locator(".answer-box button").first.click()
    page.locator(".tick input").check()
    expect(page.locator("h2 .done")).to_be_visible()

    build_and_open("0", "chapters/01-coins.html")
    expect(page.get_by_text("come later")).to_be_visible()
    expect(page.get_by_text("Print the problems")).to_be_visible()
    assert page.locator(".done, .answer-box, .tick, details.fold").count() == 0
    assert page.get_by_text("Print with solutions").count() == 0
    page.goto((mini.site / "index.html").as_uri())
    with page.expect_download() as download:
        page.get_by_text("Save progress to a file").click()
    saved = download.value.path()
    assert set(json.loads(saved.read_bytes())["entries"]) == {"1.1a.both", "1.1b.argued"}
    assert page.get_by_text("is done").count() == 0

    elsewhere = browser.new_context(offline=True).new_page()
    elsewhere.goto(page.url)
    elsewhere.locator("input[type=file]").set_input_files(saved)
    expect(elsewhere.get_by_text("Loaded: 2")).to_be_visible()

    build_and_open("1", "chapters/01-coins.html")
    elsewhere.goto(page.url)
    for reader in (page, elsewhere):
        expect(reader.locator("h2 .done")).to_be_visible()
    assert errors == []
