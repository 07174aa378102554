import json
from pathlib import Path

from playwright.sync_api import expect

from solutions_lib import check

TESTING = "chapters/20-hypothesis-testing.html"
SUBMIT_ALL = """attempts => attempts.map(([id, text]) => {
  const box = document.querySelector(`[data-id="${id}"]`);
  box.querySelector(".attempt").value = text;
  box.requestSubmit();
  const reply = box.querySelector(".reply");
  return [reply.dataset.status, reply.querySelector("strong").textContent];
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
    box.locator(".attempt").fill("<i>138</i>")
    box.locator(".attempt").press("Enter")
    page.reload()
    expect(box.locator(".attempt")).to_have_value("<i>138</i>")
    box.locator(".attempt").press("Enter")
    expect(box.locator(".reply")).to_have_attribute("data-status", "unclear")
    expect(box.locator("i")).to_have_count(0)


def test_a_box_takes_several_lines(visit):
    box = visit(TESTING).locator('[data-id="20.1b.n"]')
    box.locator(".attempt").fill("1")
    box.locator(".attempt").press("Shift+Enter")
    expect(box.locator(".attempt")).to_have_value("1\n")
    expect(box.locator(".reply")).to_be_empty()


def test_a_wrong_answer_offers_the_hints_of_its_part_in_turn(visit):
    part = visit(TESTING).locator("#exercise-20-1-b")
    part.locator(".attempt").fill("5")
    for opened in (1, 2):
        part.locator(".attempt").press("Enter")
        part.get_by_role("button", name="Open a hint").click()
        expect(part.locator(".hint[open]")).to_have_count(opened)


def test_a_screen_reader_hears_the_question_and_not_the_id(visit):
    page = visit("chapters/02-bias-mse-consistency.html")
    expect(page.locator('[data-id="2.2b.consistent"] select')).to_have_accessible_name(
        "2.2(b). Find the variance and the mean squared error of M. Is M consistent? "
        "The estimator M"
    )
