import pytest

from solutions_lib.book.audit import audit
from solutions_lib.book.chapter import read_chapter
from solutions_lib.book.source import Book
from solutions_lib.run.outputs import cell_faults


def faults(mini):
    return "\n".join(audit(read_chapter(mini.chapter), Book(mini.root)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"0.09"', "str(p**2)", "literal text"),
        ("1.1a.both", "1.1c.both", "must start with '1.1a.' or '1.1b.'"),
        ("### Hint", "### Clue", "no '### Hint'"),
        ("## Exercise 1.1:", "## Exercise 1.1", "write the heading as"),
        ("p = 0.3", "# NBVAL_SKIP\np = 0.3", "NBVAL_SKIP"),
        ("p = 0.3", ":tags: [raises-exception]\np = 0.3", "raises-exception"),
        ("p = 0.3", "p = 0.3 + 0 * np.random.rand()", "random_stream"),
        ("p = 0.3", 'answer("1.1a.both", "P", "1")\np = 0.3', "more than once"),
        ("p = 0.3", "p = = 0.3", "01-coins.md:26 (exercise 1.1): the cell is not plain Python"),
        ("```{code-cell} python\np", "```python\np", "would never run"),
    ],
)
def test_other_faults(mini, old, new, message):
    mini.edit(old, new)
    assert message in faults(mini)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ([], "the check 1.1a.both did not run"),
        ([{"output_type": "stream", "name": "stderr", "text": "RuntimeWarning"}], "gave a warning"),
        ([{"output_type": "display_data", "data": {"image/png": ""}}], "mystnb.image.alt"),
        ([{"output_type": "display_data", "data": {"text/markdown": r"$\thetta$"}}], "LaTeX error"),
    ],
)
def test_faults_in_outputs(mini, outputs, message):
    chapter = read_chapter(mini.chapter)
    assert message in "\n".join(cell_faults(chapter, chapter.code[1], outputs))
