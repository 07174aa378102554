"""The check that a page's math will display."""

import re

from docutils import nodes

from ..book.chapter import Chapter
from ..formulas.mathjax import Formula, latex_faults

_PROSE = nodes.paragraph | nodes.title | nodes.caption | nodes.strong | nodes.emphasis


def is_math(node: nodes.Node) -> bool:
    return isinstance(node, nodes.math | nodes.math_block)


def formula_of(node: nodes.Node) -> Formula:
    return Formula(node.astext(), is_display=isinstance(node, nodes.math_block))


def _break_lines(display: nodes.math_block) -> None:
    r"""MathJax ignores a ``\\`` outside every environment."""
    latex = display.astext()
    if r"\\" in latex and not re.search(r"\\(begin|tag)\b", latex):
        display[:] = [nodes.Text(rf"\begin{{split}}{latex}\end{{split}}")]


def _has_stray_latex(text: nodes.Text, chapter: Chapter) -> bool:
    dollars = text.count("$")
    if dollars:  # A price is written \$5, and shows as it should.
        rest = chapter.text.split("\n", (text.parent.line or 1) - 1)[-1]
        dollars -= rest.partition("\n\n")[0].count(r"\$")
    return dollars > 0 or bool(re.search(r"\\[a-zA-Z]{2}", text))


def checked_math(chapter: Chapter, document: nodes.document) -> list[str]:
    """Put the math of the text, captions and outputs in its final form, and list its faults."""
    for display in document.findall(nodes.math_block):
        _break_lines(display)
    found = list(document.findall(is_math))
    formulas = [formula_of(node) for node in found]
    faults = [
        f"{chapter.place(node.line or 1)}: {fault}"
        for node, fault in zip(found, latex_faults(formulas), strict=True)
        if fault
    ]
    for text in document.findall(nodes.Text):
        if isinstance(text.parent, _PROSE) and _has_stray_latex(text, chapter):
            place = chapter.place(text.parent.line or 1)
            faults.append(f"{place}: LaTeX outside math, or a $ without its partner, in: {text}")
    return faults
