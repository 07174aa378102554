import pickle

import pytest
from docutils import nodes

from solutions_lib.site.layout import mark_confirmed
from solutions_lib.site.nodes import AnswerBox, Fold, Part, Tick


def built(mini):
    mini.passes("solutions", "build")
    return pickle.loads(next(mini.root.rglob("01-coins.doctree")).read_bytes())


def folds(part):
    return [(fold["title"], " ".join(fold.astext().split())) for fold in part.findall(Fold)]


def test_each_part_has_its_own_boxes_hints_and_solution(mini):
    mini.edit("### Solution", "### hint (B)\n\nIdea.\n\n### Another hint\n\nLine.\n\n### Solution")
    mini.edit("shows.", "shows. <!-- code --> We square.\n\nSo\n<!-- let: x -->\nit is.")
    mini.edit("**(b)** Why", "<!-- let: x --> **b)** Why, after [this](#exercise-1-1-a),")
    a, b = built(mini).findall(Part)
    assert (a["ids"], b["ids"]) == (["exercise-1-1-a"], ["exercise-1-1-b"])
    assert [box["result"] for box in a.findall(AnswerBox)] == ["1.1a.both"]
    assert [tick["result"] for tick in b.findall(Tick)] == ["1.1b.argued"]
    hint, solution, code = folds(a)
    assert hint == ("Hint", "Take one toss at a time.")
    assert "shows. So it is." in solution[1] and "0.09" in solution[1]
    assert code[0] == "How this was checked" and code[1].startswith("We square. p = 0.3")
    assert folds(b) == [
        ("Hint", "Idea."),
        ("Another hint", "Line."),
        ("Solution", "(b) The reason argued The tosses are independent."),
    ]


def test_one_hint_serves_every_part_and_an_undivided_solution_comes_last(mini):
    mini.edit("#### (a) The product", "")
    mini.edit("p = 0.3", ":tags: [experiment]\np = 0.3")
    a, b = built(mini).findall(Part)
    assert [[title for title, _ in folds(part)] for part in (a, b)] == [
        ["Hint"],
        ["Hint", "Solution"],
    ]
    assert "p = 0.3" in folds(b)[1][1]


def test_an_escaped_dollar_is_text(mini):
    mini.edit("Why may we", r"For \$1, or **\$0**, why may we")
    assert "For $1, or $0, why" in built(mini).astext()


def test_a_display_is_marked_by_its_line(mini):
    rows = r"\begin{aligned} y &= 1 \\ &= 1 \end{aligned}"
    mini.edit(
        "are independent.",
        "are\n<!-- let: x -->\nindependent.\n\n$$\nx\n$$\n\n$$\n" + rows + "\n$$",
    )
    document = built(mini)
    mark_confirmed(document, {mini.chapter.read_text().split("\n").index(rows): [1]})
    marked = [node for node in document.findall(nodes.math_block) if "confirmed" in node["classes"]]
    assert [(rows in node.astext(), node["rows"]) for node in marked] == [(True, [1])]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("one toss", r"$\argmax_p$"),
        ("The product", r"The product $\bm p$"),
        ('"P"', r'r"\bm P"'),
        ("p = 0.3", "import IPython\ndisplay(IPython.display.Math(r'\\bm x'))\np = 0.3"),
        (
            "are independent.\n",
            "are independent.\n\n```{code-cell} python\n---\nmystnb:\n  figure:\n"
            "    caption: The $\\bm x$.\n  image:\n    alt: Axes.\n---\n"
            "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\n```\n",
        ),
    ],
)
def test_math_that_would_not_display_fails_wherever_it_is(mini, old, new):
    mini.edit(old, new)
    assert "Undefined control sequence" in mini.fails("solutions", "build")
