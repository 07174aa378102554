import base64
import json
import re
import shutil
import zlib
from pathlib import Path

import pytest

from solutions_lib.book.chapter import read_chapter
from solutions_lib.book.files import MANIFEST
from solutions_lib.book.source import Book, BookError
from solutions_lib.site.holding import Holding
from solutions_lib.site.passages import LATER, Passages
from solutions_lib.site.publishing import built_site

ROOT = Path(__file__).parents[2]
DICE = r"""# 3. Dice

$\newcommand{\chance}{P}$ The recap mentions an aardvark.

```{code-cell} python
import matplotlib.pyplot as plt

from solutions_lib import answer
```

## Exercise 3.1: Two sixes

<!-- topics: bandicoot -->

A loaded die shows a six with probability $0.37$.

**(a)** Find the chance $\chance$ of two sixes.

**(b)** Why may we multiply?

### Hint

Think of a capybara.

### Solution

(the-product)=
#### (a) The dugong

It is $0.1369$.

```{code-cell} python
p = 0.37  # given
answer("3.1a.echidna", "P", "0.1369", exact=p**2, slips={2 * p: "A ferret would add."})
```

```{code-cell} python
---
mystnb: {figure: {caption: A gibbon.}, image: {alt: A hyrax.}}
---
plt.plot([0, p])
plt.show()
```

#### (b) The ibex (argued)

The throws are independent.
"""
FACTS = r"""# Facts

<!-- reveals: linked -->
See [the product](#the-product), and [the drill](#drill-3-a).

| Where | What |
|---|---|
| [3.1(a)](#exercise-3-1-a) | jackal |
| [1.1](#exercise-1-1) | public row |

A public sentence. <!-- reveals: 3.1 --> A koala.

<!-- reveals: 3 -->
```{code-cell} python
print("lemur")
```

```{code-cell} python
from IPython.display import Markdown

Markdown("Public output.\n\n<!-- reveals: 3.1 -->\n" + "tomram"[::-1])
```

(squares)=
## Squares <!-- reveals: 3.A -->

(within)=
A numbat.

## Cubes

Public again, as [above](#within).

```{eval-rst}
.. autofunction:: solutions_lib.tail_test
```
"""
SECRETS = [
    *("aardvark", "bandicoot", "capybara", "dugong", "echidna", "ferret", "gibbon", "hyrax"),
    *("ibex", "jackal", "koala", "lemur", "marmot", "numbat", "ocelot", "0.1369", "0.0318"),
]


def searchable(site):
    """The text of each file that the book's own content could reach, downloads unpacked."""
    texts = {}
    for file in filter(Path.is_file, site.rglob("*")):
        name, content = file.relative_to(site).as_posix(), file.read_bytes()
        if name.startswith("_static/downloads/"):
            content = base64.b64decode(content.split(b'"')[1])
        elif name == "objects.inv":
            content = zlib.decompress(content.split(b"\n", 4)[4])
        if not re.match("_static/(mathjax|vendor|scripts|styles|locales)/", name):
            texts[name] = content.decode(errors="ignore").lower()
    return texts


def found(site, phrases):
    texts = searchable(site)
    return {p: names for p in phrases if (names := [n for n in texts if p.lower() in texts[n]])}


@pytest.fixture
def course(mini):
    """Lecture 1, lecture 3 with a drill, and a page of facts that gives some of it away."""
    starter = ROOT / "solutions_lib" / "export" / "starter"
    drill = (starter / "drill.md").read_text(encoding="utf-8").replace("1.A", "3.A")
    drill = drill.replace("01-waiting-times", "03-dice").replace("Which area", "Which ocelot")
    pages = {
        "chapters/03-dice": DICE,
        "drills/03-dice": drill.replace("exercises: 1.1", "exercises: 1.1; variants: 2"),
        "review": (starter / "mixed-review.md").read_text(encoding="utf-8"),
        "facts": FACTS,
    }
    (mini.root / "drills").mkdir()
    for name, text in pages.items():
        (mini.root / f"{name}.md").write_text(text, encoding="utf-8")
        with (mini.root / "_toc.yml").open("a") as toc:
            toc.write(f"  - file: {name}\n")
    tables = ["progress", "totals", "index topics", "answers", "argued", "unchecked", "drills"]
    front = "".join(f"\n<!-- generated: {name} -->\n" for name in tables)
    mini.edit("page\n", f"page\n{front}", "index.md")
    mini.edit("  config:\n", "  config:\n    html_copy_source: true\n", "_config.yml")
    mini.edit("are independent.", "are independent. See the [facts](../facts.md).")
    return mini


def test_a_held_lecture_leaves_no_trace_and_comes_back_whole(course, dead_links):
    site, build = course.site, ("solutions", "build", "--jobs=1")
    course.passes(*build)
    whole = course.published()
    variants = json.loads(whole[Path("drills.json")])[0]["variants"]
    secrets = SECRETS + [s for v in variants for s in (v["mark"], *v["answers"].values())]
    assert list(found(site, secrets)) == secrets

    def assert_held():
        assert found(site, secrets) == {} and dead_links(site) == []
        assert not list(site.glob("_images/*")) and not list(site.glob("notebooks/solved/03*"))
        page, drills, facts = (
            (site / f"{name}.html").read_text(encoding="utf-8")
            for name in ("chapters/03-dice", "drills/03-dice", "facts")
        )
        assert "A loaded die" in page and "The wait for a bus" in drills
        for held in (page, drills):
            assert held.count("come later") == 1 and "answer-box" not in held
        assert all(f"ublic {kept}" in facts for kept in ("row", "sentence", "output.</p>", "again"))
        assert {r["exercise"] for r in json.loads((site / "answers.json").read_bytes())} == {"1.1"}

    course.passes(*build, "--solutions-through=2")
    assert_held()
    course.passes(*build, "--solutions-through=3")
    changed = {name for name, _ in course.published().items() ^ whole.items()}
    assert changed <= {Path(".buildinfo")}

    course.edit("through: all", "through: 1", "_config.yml")
    course.passes("jupyter-book", "build", ".")
    assert_held()
    course.passes("solutions", "lab", "--no-open", "--jobs=1")
    assert found(course.root / "notebooks", secrets) == {}

    for old, new, fault in [
        ("It is $0.1369$", "It is $0.1368$", "0.1368"),
        ("The throws", r"The $\nonsense$ [throws](#nowhere)", "LaTeX error(.|\n)*#nowhere"),
        ("The throws", "<!-- reveals: 3.9 --> The throws", "names '3.9'"),
    ]:
        course.edit(old, new, "chapters/03-dice.md")
        assert re.search(fault, course.fails(*build))
        course.edit(new, old, "chapters/03-dice.md")

    course.passes(*build, "--solutions-through=all")
    (site / MANIFEST).write_text("")
    assert "may be from an earlier site" in course.fails(*build)
    shutil.rmtree(site)
    course.passes(*build, "--solutions-through=0")
    assert found(site, [*secrets, "one toss at a time"]) == {} and dead_links(site) == []


def runs_of_words(text):
    """Eight plain words in a row, which read the same in a page, a notebook and a script."""
    return set(re.findall(r"(?=\b((?:[a-z]+ ){7}[a-z]+)\b)", text.lower()))


def test_the_whole_book_through_lecture_20(site, records, tmp_path, monkeypatch, dead_links):
    book = Book(ROOT)
    shutil.copytree(book.work_folder / "runs", tmp_path / "runs")  # So that nothing runs again.
    monkeypatch.setattr(Book, "work_folder", tmp_path)
    with built_site(book, through="20") as held_site:
        texts = searchable(held_site)
    assert dead_links(held_site) == []

    holding = Holding(book, "20")
    held = [read_chapter(page) for page in holding.pages]
    problems = [problem for page in held for problem in [*page.exercises, *page.drills]]
    # What a released lecture or a problem's own statement says is no secret.
    released = [page for page in book.chapters + book.drill_pages if page not in holding.pages]
    public = [page.read_text(encoding="utf-8") for page in released]
    public += [cell.source for problem in problems for cell in problem.problem]
    public += [texts[name] for name in texts if name.startswith("_static/drills/")]
    public += [json.dumps([r for r in records if not holding.holds(r["exercise"])])]
    public += [
        texts[f"{page.relative_to(ROOT).with_suffix('.html').as_posix()}"]
        for page in released
        if page.name[0].isdigit()
    ]
    public = " ".join(public).lower()

    cells = [cell for page in held for cell in page.shared if not cell.is_code]
    cells += [cell for problem in problems for cell in problem.hint + problem.solution]
    phrases = runs_of_words("\n".join(cell.source + cell.caption for cell in cells))
    phrases -= runs_of_words(public)
    later = [record for record in records if holding.holds(record["exercise"])]
    values = {r["id"].lower() for r in later} | {
        r["stated"].lower()
        for r in later
        if r["kind"] == "answer" and re.search(r"\d\.\d{3}|[*/].{8}", r["stated"])
    }
    values = {value for value in values if value not in public}
    assert len(phrases) > 1000 and len(values) > 250
    for name, text in texts.items():
        # Tables of the standard laws hold many numbers, and textbook theorems common phrases.
        if "tables" not in name and not name.startswith(("_images/", "_static/drills/")):
            assert not [
                v for v in values if v in text and re.search(rf"(?<!\d){re.escape(v)}(?!\d)", text)
            ], name
        if "theorems" not in name:
            assert not phrases & runs_of_words(text), name
    images = {file.name for file in held_site.glob("_images/*")}
    assert images and all(any(image in text for text in texts.values()) for image in images)
    drills = json.loads((held_site / "drills.json").read_bytes())
    assert drills and not any(holding.holds(drill["id"]) for drill in drills)
    assert "0.5683" in searchable(site)["reference/corrections.html"]
    assert "0.5683" not in texts["reference/corrections.html"]


@pytest.mark.parametrize(
    ("through", "first"),
    [("0", "01"), ("20", "22"), ("21", "22"), ("05", "07"), ("99", "wo"), ("worked-mle", "re")],
)
def test_later_is_by_the_table_of_contents(through, first):
    holding = Holding(Book(ROOT), through)
    assert holding.pages[0].name.startswith(first)
    assert ROOT / "chapters" / "review.md" in holding.pages
    assert holding.holds("20.A") == (first in ("01", "07"))


@pytest.mark.parametrize(
    "line",
    [
        *("solutions-through: 1", "solution_through: 1", "latex: {solutions_through: 1}"),
        *(f"solutions_through: {value}" for value in ("", "-1", "1.1", "no", "[1]", "week 1")),
    ],
)
def test_a_slip_in_the_setting_publishes_nothing(mini, line):
    mini.edit("solutions_through: all", line, "_config.yml")
    with pytest.raises(BookError, match="through"):
        Holding(Book(mini.root))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("- one <!-- reveals: 3 --> x\n  x\n- two", f"- one {LATER}\n- two"),
        ("<!-- reveals: 3 -->\n\n$$\nx\n\n- x\n$$\n\ntwo", f"{LATER} two"),
        ("| x | x <!-- Reveals: 1, 3 --> |\n| two |", "| two | *Some rows"),
        ("x x. <!-- reveals: 3 -->\n\ntwo", f"{LATER} two"),
        ("<!-- reveals: 3 -->\nx\n\n<!-- reveals: 3 -->\nx\n\ntwo", f"{LATER} two"),
        ("one <!-- reveals: 1 --> two", "one two"),
    ],
)
def test_the_reach_of_a_mark(text, shown):
    assert " ".join(Passages({"3"}).output(text).split()).startswith(" ".join(shown.split()))
