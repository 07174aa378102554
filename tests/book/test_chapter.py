import ast
import gc

import pytest

from solutions_lib.book.audit import audit
from solutions_lib.book.chapter import Cell, read_chapter
from solutions_lib.book.markdown import tokens, without_comments
from solutions_lib.book.outline import Place, Section
from solutions_lib.book.source import Book

LAST_QUESTION = "**(b)** Why may we multiply?"
LAST_LINE = "The tosses are independent."


def faults(mini):
    return "\n".join(audit(read_chapter(mini.chapter), Book(mini.root)))


def exercise(mini):
    return read_chapter(mini.chapter).exercises[0]


@pytest.mark.parametrize(
    "start",
    [
        *("**c)**", "**(C)**", "(c)", "c)", "C)", "c.", "**c.**", "**(c).**", "__(c)__", "*(c)*"),
        *("**( c )**", "**[c]**", "**Part (c)**", "**Part C:**", "Part c", "(**c**)", "**c**"),
        *("**(c) Next.**", "#### (c)", "### c)", "**（c）**", "1. **(c)**", "- (c)", "> **(c)**"),
        *("<b>(c)</b>", r"\(c\)", "$(c)$", "  **(c)**", "** (c) **", "<!-- let: x --> **(c)**"),
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_part_is_read_however_its_letter_is_written(mini, start, gap):
    mini.edit(LAST_QUESTION, f"{LAST_QUESTION}{gap}{start} And three?")
    assert "part (c) is neither checked" in faults(mini)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n**(iii)** More?", "by one letter"),
        ("\n\n**(3)** More?", "by one letter"),
        ("\n\n**(\N{CYRILLIC SMALL LETTER ES})** More?", "by one letter"),
        ("\n\n**(b)** More?", "already has a part (b)"),
        ("\n\n**(e)** More?", "part (e) is neither checked"),
        (" **(c)** More?", "on a line of its own"),
        (" (c) More?", "on a line of its own"),
        ("\n\n    **(c)** More?", "unindented"),
        ("\n\n| Part | Task |\n|---|---|\n| **(c)** | More? |", "unindented"),
        ("\n\n:::{note}\n**(c)** More?\n:::", "unindented"),
        ("\n\n<p><b>(c)</b> More?</p>", "unindented"),
        ("\n\n> #### (c) More?", "unindented"),
        ("\n\n### Hint\n\nOne.\n\n**(c)** More?", "has no part (c)"),
        ("\n\n~~~\nopen", "never closed"),
        ("\n\n<!-- open", "never closed"),
        ("\n\n### Hint (c)\n\nNo.", "has no part (c)"),
        ("\n\n### Hint\n\nOne.\n\n### Hint\n\nTwo.", "a third hint"),
    ],
)
def test_an_unclear_outline_is_a_fault(mini, text, message):
    mini.edit(LAST_QUESTION, LAST_QUESTION + text)
    assert message in faults(mini)


@pytest.mark.parametrize(
    "text",
    [
        "Use part\n(a) again.",
        "(i) Once.\n\n(ii) Twice.",
        "A. Wald asked this.",
        "~~~\n## A comment\n**(c)** no part\n~~~",
        "````\n```\n## Exercise 1.2: An example\n````",
        "$$\n(c) + 1\n$$",
        "<!--\n## Exercise 1.2: Not yet\n\n**(c)** Later.\n-->",
        "Write `<!--` to start a comment.",
        "See Section 2.4, Theorems 3.1 and 3.2(b), eq. (4.5), §6.7 and Figure 1.2.",
    ],
)
def test_what_only_looks_like_an_outline(mini, text):
    mini.edit(LAST_QUESTION, f"{LAST_QUESTION}\n\n{text}")
    assert faults(mini) == ""
    assert list(exercise(mini).parts) == ["a", "b"]


@pytest.mark.parametrize(
    "heading",
    [
        *("## exercise 1.2: More", "## EXERCISE  1.2 : More ##", " ## **Exercise 1.2: More**"),
        *("Exercise 1.2: More\n---", "(more)=\n## Exercise\xa01.2: More <!-- let: x -->"),
    ],
)
def test_an_exercise_is_read_however_its_heading_is_written(mini, heading):
    mini.edit(LAST_LINE, f"{LAST_LINE}\n\n{heading}\n\nWhy?")
    second = read_chapter(mini.chapter).exercises[1]
    assert (second.number, second.title) == ("1.2", "More")
    assert "(exercise 1.2): the exercise is neither checked" in faults(mini)


@pytest.mark.parametrize(
    "heading",
    [
        *("### Exercise 1.2: More", "# Exercise 1.2: More", "##Exercise 1.2: More"),
        *("## Excercise 1.2: More", "## Exercise 2: More", "## Ex. 1.2: More", "## Exercise 1.2"),
        *("**Exercise 1.2: More**", "> ## Exercise 1.2: More", "    ## Exercise 1.2: More"),
        "<div>\n## Exercise 1.2: More\n</div>",
    ],
)
def test_other_headings_of_exercises_are_faults(mini, heading):
    mini.edit(LAST_LINE, f"{LAST_LINE}\n\n{heading}\n\nWhy?")
    assert "write the heading as" in faults(mini)


def test_a_solution_under_any_other_heading_is_a_fault(mini):
    mini.edit(LAST_LINE, f"{LAST_LINE}\n\n## Task two\n\nWhy?\n\n### Solution\n\nSo.")
    assert "outside every exercise" in faults(mini)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("### Hint", "### hints:"),
        ("### Hint", "#### **Hint** <!-- let: x -->"),
        ("### Solution", "## SOLUTION"),
        ("#### (b) The reason (argued)", "### B) The reason *(Argued)* <!-- let: x -->"),
        ("#### (b) The reason (argued)", "#### **(b)** The reason (argued)"),
    ],
)
def test_near_misses_within_an_exercise(mini, old, new):
    mini.edit(old, new)
    assert faults(mini) == ""
    assert exercise(mini).argued == {"b": "The reason"}


def test_each_part_has_its_question_hints_and_solution(mini):
    hints = "### Hint (b)\n\nIdea.\n\n### Another hint\n\nLine.\n\n### Solution"
    mini.edit("### Solution", hints)
    mini.edit(LAST_LINE, "So. <!-- code --> It runs.\n\nEnd.\n\n#### Common mistake: adding\n\nNo.")
    found = exercise(mini)
    a, b = found.parts.values()
    assert [cell.source for cell in b.question] == [LAST_QUESTION]
    assert [hint[0].source.split()[-1] for hint in b.hints] == ["Idea.", "Line."]
    assert (len(a.hints), len(found.common.hints)) == (0, 1)
    assert [cell.is_code for cell in a.solution] == [False, True]
    assert [(cell.text.split()[-1], cell.place) for cell in b.solution] == [
        ("So.", Place("1.1", Section.SOLUTION, "b")),
        ("runs.", Place("1.1", Section.SOLUTION, "b", is_about_code=True)),
        ("End.", Place("1.1", Section.SOLUTION, "b")),
        ("No.", Place("1.1", Section.SOLUTION, "b", is_mistake=True)),
    ]
    lines = mini.chapter.read_text().split("\n")
    assert all(cell.source.split("\n")[0] in lines[cell.line - 1] for cell in found.cells)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("One <!-- let: $x$ -- y -->, two.", "One, two."),
        ("<!-- let: x --> *One*", "*One*"),
        ("One\n<!-- let: x -->\ntwo.\n\nThree", "One\ntwo.\n\n\nThree"),
        ("One <!-- let:\nx --> two.\n\nThree", "One\ntwo.\n\nThree"),
        ("One\n<!-- let: x -->\n$$\nx\n$$", "One\n\n$$\nx\n$$"),
        ("`<!-- kept -->`", "`<!-- kept -->`"),
    ],
)
def test_comments_leave_no_trace(source, text):
    assert without_comments(source) == text


def test_tokens_keep_their_lines():
    found = tokens("One\n<!-- let: x -->\ntwo.\n\n$$\nx\n$$")
    assert [token.map[0] for token in found if token.type == "math_block"] == [4]


def test_a_cell_is_read_although_other_code_is_parsed_meanwhile():
    cell = Cell("x = [1, 2]\n" * 20_000, 1, is_code=True)

    def interrupt(*_):
        gc.callbacks.remove(interrupt)
        ast.parse("1")

    gc.collect()
    gc.callbacks.append(interrupt)
    assert len(cell.tree.body) == 20_000
