import json

import pytest

from solutions_lib.book.catalogue import all_drills
from solutions_lib.book.source import Book, BookError
from solutions_lib.run.drills import drill_runs

DRILLS = "drills/01-coins.md"
MISTAKES = [
    ("math.exp(-rate * wait)", "math.exp(-rate * wait) / 2", "but exact evidence gives"),
    (r"e^{-<< rate >> \cdot", r"e^{<< rate >> \cdot", "is false"),
    ("so we do not reject", "so we reject", 'the text decides "reject"'),
    ("wait $<< wait >>$", "wait $<< wait + 100 >>$", "is not among its givens"),
    ("exact=tail,", "exact=p_value,", "NameError"),
    ("exact=tail,", "exact=<< p_value | places(4) >>,", "only repeats the stated value"),
    ("{1 - tail:", "{tail:", "so it is no slip"),
    ("from $<< wait >>$", "from $<< 2 * wait >>/2$", "a fraction that is not reduced"),
    ("law = ", "import os\nos._exit(1)\nlaw = ", "its code killed its kernel"),
]


def test_each_kind_of_mistake_fails_a_variant(mini):
    mini.add_drill()
    book, right = Book(mini.root), (mini.root / DRILLS).read_text("utf-8")
    with drill_runs(book) as runs:
        for old, new, message in MISTAKES:
            assert old in right
            (mini.root / DRILLS).write_text(right.replace(old, new), "utf-8")
            with pytest.raises(BookError) as error:
                runs.published(all_drills(book)[0])
            assert message in str(error.value) and f"{DRILLS}:" in str(error.value)


def test_the_guides_drill_passes_and_one_bad_variant_fails_everything(mini):
    mini.add_drill()
    mini.passes("pytest", "--nbval", DRILLS)
    assert "givens: 6 of 6 caught" in mini.passes("solutions", "mutate", "1.A", "--jobs=1")
    mini.passes("solutions", "build")
    [listed] = json.loads((mini.site / "drills.json").read_bytes())
    assert listed["id"] == "1.A" and len(listed["variants"]) == 20
    assert "drills/01-coins.html#drill-1-a" in (mini.site / "chapters/01-coins.html").read_text(
        "utf-8"
    )

    last = listed["variants"][-1]["answers"]["1.Aa.p-value"]
    mini.edit(
        "That is above",
        f"<< '$1 = 2$.' if p_value | places(4) == '{last}' >> That is above",
        DRILLS,
    )
    mini.edit(
        "That is below",
        f"<< '$1 = 2$.' if p_value | places(4) == '{last}' >> That is below",
        DRILLS,
    )
    for command in [("pytest", "--nbval", DRILLS), ("solutions", "build")]:
        assert "variant 20): 1 = 2 is false" in mini.fails(*command)

    mini.edit("  - file: drills/01-coins\n", "", "_toc.yml")
    mini.passes("solutions", "build")
    assert not list(mini.site.rglob("1.A.js"))
    assert "drill-1-a" not in (mini.site / "chapters/01-coins.html").read_text("utf-8")
