"""Solved notebooks in IPython: changing a given, and running cells again."""

import builtins
import re
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from solutions_lib.answers import receivers
from solutions_lib.book.chapter import read_chapter
from solutions_lib.book.source import Book
from solutions_lib.site.notebooks import solved

SECOND_EXERCISE = """
```{code-cell} python
tosses, rng = [1, 0], random_stream("tosses")
```

```{code-cell} python
tosses.append(1)
print(tosses, rng.random(), sum(tosses), p)
step("1.1a.tail", "q", "0.7", exact=1 - p)
```

## Exercise 1.2: A die

A die has $6$ faces. Find the mean.

### Hint

Add.

### Solution

```{code-cell} python
p, sum = 6, None  # given
answer("1.2.mean", "m", "3.5", exact=(p + 1) / 2)
```
"""


class Notebook:
    def __init__(self, shell, path):
        chapter = read_chapter(path)
        cells = solved(chapter, [[] for _ in chapter.code], lambda target: None)["cells"]
        self.shell, self.cells = shell, [c["source"] for c in cells if c["cell_type"] == "code"]

    def edit(self, old, new):
        (index,) = (index for index, cell in enumerate(self.cells) if old in cell)
        self.cells[index] = self.cells[index].replace(old, new)

    def run(self, source):
        with capture_output() as shown:
            result = self.shell.run_cell(source)
        result.raise_error()
        return shown.stdout + "".join(o.data.get("text/markdown", "") for o in shown.outputs)

    def run_all(self):
        return [self.run(cell) for cell in self.cells]


@pytest.fixture
def shell(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setattr(receivers, "_receivers", [receivers.Display()])
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr(builtins, "display", None, raising=False)
    yield InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    InteractiveShell.clear_instance()


@pytest.fixture
def notebook(mini, shell):
    mini.edit("import answer", "import answer, random_stream, step")
    mini.edit("are independent.\n", "are independent.\n" + SECOND_EXERCISE)
    return Notebook(shell, mini.chapter)


def test_any_cell_can_be_run_again_in_any_order(notebook):
    first = notebook.run_all()
    for index in [2, 4, 4, 5, 4, 0, 1, 3, 4, 5, 2]:
        assert notebook.run(notebook.cells[index]) == first[index]
    assert notebook.run_all() == first


@pytest.mark.parametrize("given", ["p = 0.5  # given", "p = 0.5", "p = 0.3\np += 0.2", "p = 1 / 2"])
def test_a_changed_given_shows_both_values(notebook, given):
    notebook.edit("p = 0.3  # given", given)
    shown = notebook.run_all()
    assert "0.25" in shown[2] and "0.09" in shown[2] and "✓" not in shown[2]
    assert "with your givens" in shown[4] and "✓" in shown[5]


def test_a_given_that_leaves_no_value(notebook):
    notebook.edit("p = 0.3  # given", 'p = float("nan")  # given')
    assert "does not confirm for your givens" in notebook.run_all()[2]


def test_a_given_set_in_the_readers_own_cell(notebook):
    notebook.run_all()
    notebook.run("p = 0.5")
    assert "with your givens" in notebook.run(notebook.cells[4])
    assert all("with your givens" not in shown for shown in notebook.run_all())


@pytest.mark.parametrize(
    "edits",
    [
        [('"0.09"', '"0.08"')],
        [("p**2", "p**3")],
        [('"0.7"', '"0.6"'), ("p = 0.3  # given", "\np=(0.30)  # mine")],
        [('"3.5"', '"3.6"'), ("p = 0.3", "p = 0.5")],
        [('"0.09"', '"0.08"'), ("= 6, None", "= 8, None")],
        [("p = 0.3", 'p = 0.5\nanswer("mine.p", "p", "0.7", exact=1 - p)')],
    ],
)
def test_a_wrong_value_with_the_books_givens_still_fails(notebook, edits):
    for old, new in edits:
        notebook.edit(old, new)
    with pytest.raises(AssertionError, match="stated"):
        notebook.run_all()


def test_a_given_that_is_put_back_is_checked_again(notebook):
    notebook.edit("p = 0.3", "p = 0.5")
    notebook.run_all()
    notebook.edit("p = 0.5", "p = 0.3")
    notebook.edit('"0.7"', '"0.6"')
    with pytest.raises(AssertionError, match=r"stated 0\.6"):
        notebook.run_all()


def test_a_chapter_of_the_book_with_other_data(shell):
    notebook = Notebook(shell, *Book.find().select(["26"]))
    notebook.cells = [
        c for c in notebook.cells if not re.search(r"Exercise 26\.[3-9]|slider\(|plt.show", c)
    ]
    notebook.edit("9, 20  # given", "12, 20  # given")
    first = notebook.run_all()
    assert any("15" in shown and "the book has" in shown for shown in first)
    assert [notebook.run(cell) for cell in notebook.cells[::-1]] == first[::-1]
