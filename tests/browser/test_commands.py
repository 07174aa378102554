import re

import pytest
from pypdf import PdfReader


def text_of(file):
    return " ".join(page.extract_text() for page in PdfReader(file).pages)


@pytest.mark.usefixtures("program")
def test_the_book_prints_solutions_and_a_sheet_does_not(mini):
    mini.passes("solutions", "pdf")
    mini.passes("solutions", "pdf", "1")
    book, sheet = (text_of(mini.root / name) for name in ("book.pdf", "problems-01.pdf"))
    assert "Why may we multiply?" in book and "Why may we multiply?" in sheet
    assert "tosses are independent" in book
    assert not any(word in sheet for word in ("independent", "Hint", "Check", "\\("))


@pytest.mark.usefixtures("program")
def test_the_contents_give_each_chapter_its_page(mini):
    mini.edit("# Front page", "# Front page\n\n" + "A long preface.\n\n" * 70, "index.md")
    mini.passes("solutions", "pdf")
    pages = [page.extract_text() for page in PdfReader(mini.root / "book.pdf").pages]
    number = int(re.search(r"Contents\s+1\. Coins\s+(\d)", "\n".join(pages))[1])
    assert number > 3 and "Two heads" in pages[number - 1]


def test_a_chapter_without_problems_has_no_sheet(mini):
    mini.chapter.write_text("# 1. Coins\n\nOnly words.\n")
    assert "01-coins.md has no problems" in mini.fails("solutions", "pdf", "1")


def test_math_that_passes_the_build_displays(mini, browser):
    formulas = r"""
$\boldsymbol\theta$, $\cancel{x}$, $\color{red}{x}$, $a<b$,
$\require{bbox}\bbox[2px]{x}$, $x \coloneqq 1$

$$
\begin{aligned} a &= \Var X \\ &= a \end{aligned} \tag{1}
$$

$$
\begin{align} b &= a \tag{2} \\

c &= d \end{align}
$$

$$
a \\ b
$$ (named)
"""
    mini.edit("Take one toss at a time.", formulas)
    mini.edit("A coin shows", r"$\newcommand{\Var}{\operatorname{Var}}$ A coin shows")
    mini.edit("Why may we", r"With $\Var X$, why may we")
    mini.edit('"P"', r'r"\Var X"')
    mini.passes("solutions", "build")
    page = browser.new_page()
    page.goto((mini.site / "chapters/01-coins.html").as_uri())
    page.evaluate("Typeset.all()")
    assert page.locator("mjx-merror, .math:not(:has(mjx-container))").all_text_contents() == []
