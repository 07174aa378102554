"""Prose as plain HTML."""

import pytest

from solutions_lib.book.chapter import read_chapter
from solutions_lib.export.prose import prose_html

PAGE = r"""---
file_format: mystnb
---

# Title

## Exercise 1.1: A name

<!-- topics: bias -->

A [normal](#distribution-normal) sample, [as here](https://example.org/?a&b), has $a<b$ & $x_1 * y_1 * z$.

| $k$ | count |
|---|---|
| 1 | 2 |

**(a)** Find it.

### Hint (a)

Think of \$\$ and \\(.

### Solution

#### (a) The mean

It is small. <!-- code --> The check simulates it.

$$
\begin{aligned}
a &= 5\% % a remark
\\ &< 1
\end{aligned}
$$

:::{note} Mind
:class: tip
the $x$
:::

```{code-cell} python
secret = 1
```
"""  # noqa: E501


@pytest.fixture
def exercise(tmp_path):
    (tmp_path / "page.md").write_text(PAGE, encoding="utf-8")
    return read_chapter(tmp_path / "page.md").exercises[0]


def test_a_problem_has_math_and_tables_and_no_link_into_the_book(exercise):
    html = prose_html(exercise.problem)
    assert html.startswith('<p>A normal sample, <a href="https://example.org/?a&amp;b">as here</a>')
    assert r'\(a&lt;b \)</span> &amp; <span class="math">\(x_1 * y_1 * z \)' in html
    assert "<td>2</td>" in html
    assert html.endswith("<p><strong>(a)</strong> Find it.</p>\n")


def test_a_hint_loses_its_heading_and_its_words_open_no_formula(exercise):
    assert prose_html(exercise.hint) == "<p>Think of $<span></span>$ and \\<span></span>(.</p>\n"


def test_a_solution_says_nothing_of_its_code(exercise):
    html = prose_html(exercise.solution)
    assert html.startswith("<h4>(a) The mean</h4>\n<p>It is small.</p>")
    assert r"\[\begin{aligned} a &amp;= 5\% \\ &amp;&lt; 1 \end{aligned} \]" in html
    assert html.endswith('<p>the <span class="math">\\(x \\)</span></p>\n</blockquote>\n')
    assert not any(word in html for word in ("simulates", "secret", "tip"))
