import json
from pathlib import Path

from playwright.sync_api import expect

from solutions_lib import check

TESTING = "chapters/20-hypothesis-testing.html"
SUBMIT_ALL = """attempts => attempts.map(([id, text]) => {
  const box = document.querySelector(`[data-id="${id}"]`);
  box.querySelector("input, select").value = text;
  box.querySelector("button").click();
  return [box.dataset.status, box.querySelector("strong").textContent];
})"""


def clearly_wrong(key):
    if "choices" in key:
        return next(choice for choice in key["choices"] if choice != key["choice"])
    text = "-98765"
    for size in reversed(key["shape"]):
        text = f"[{', '.join([text] * size)}]"
    return text


def test_every_box_takes_its_answer_and_refuses_a_wrong_one_and_its_slips(visit, records):
    answers = [record for record in records if record["kind"] == "answer"]
    for chapter in sorted({record["chapter"] for record in answers}):
        page, cases = visit(f"chapters/{chapter}.html", typeset=False), []
        for record in (record for record in answers if record["chapter"] == chapter):
            id, key = record["id"], record["key"]
            cases += [
                (id, record["stated"], "right", None),
                (id, clearly_wrong(key), "wrong", None),
            ]
            cases += [(id, s.get("text") or s["choice"], "wrong", s["reply"]) for s in key["slips"]]
        results = page.evaluate(SUBMIT_ALL, [case[:2] for case in cases])
        for (id, text, status, reply), found in zip(cases, results, strict=True):
            assert found == [status, reply or found[1]], (id, text)
        page.close()


def test_the_box_and_check_agree(visit, records):
    table = json.loads((Path(__file__).parent.parent / "typed_inputs.json").read_bytes())
    chapters = {record["id"]: record["chapter"] for record in records}
    for chapter in {chapters[id] for id, *_ in table}:
        rows = [row for row in table if chapters[row[0]] == chapter]
        results = visit(f"chapters/{chapter}.html", typeset=False).evaluate(SUBMIT_ALL, rows)
        for (id, text, status), found in zip(rows, results, strict=True):
            verdict = check(id, text)
            assert found == [status, verdict.message] and verdict.status == status, (id, text)


def test_typed_text_stays_text(visit):
    page = visit(TESTING)
    box = page.locator('[data-id="20.1b.n"]')
    box.locator("input").fill("<i>138</i>")
    box.locator("input").press("Enter")
    page.reload()
    expect(box.locator(".reply")).to_contain_text("“<” has no meaning here")
    expect(box.locator("i")).to_have_count(0)


def test_progress_is_kept_shown_and_reset(visit, site):
    page = visit(TESTING)
    box, count = (
        page.locator('[data-id="20.2c.power"]'),
        page.locator(".chapter-tools [data-progress]"),
    )
    box.locator("input").fill("p^9(10-9p)")
    box.locator("button").click()
    expect(box.locator(".reply")).to_have_text("Correct. Read as p^9·(10 - 9·p)")
    page.goto((site / "index.html").as_uri())
    expect(page.locator('td [data-progress^="20-"]')).to_contain_text("1 of ")
    page.go_back()
    expect(box.locator("input")).to_have_value("p^9(10-9p)")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_text("Reset this chapter").click()
    page.reload()
    expect(count).to_contain_text("0 of ")
    expect(box.locator("input")).to_have_value("")


def test_progress_stored_in_format_1_opens(visit):
    page = visit(TESTING)
    page.evaluate("""localStorage.setItem("solutions:1:20.1b.n", '{"text":"138","right":true}')""")
    page.reload()
    expect(page.locator('[data-id="20.1b.n"]')).to_have_attribute("data-status", "right")
