"""The math at the top of a page is typeset by the build, so a reader need not wait for MathJax."""

from collections.abc import Iterator

from docutils import nodes

from ..formulas.mathjax import DEFINITION, FONTS, typeset
from .latex import formula_of, is_math
from .nodes import Fold, MathStyles

_SCREEN = 1800  # Characters: a little more than a laptop shows at once.
_DISPLAY = 200  # A displayed formula takes the room of about so many.


def _in_view(node: nodes.Node) -> Iterator[nodes.Node]:
    """The text and the math that show before a reader opens anything."""
    if is_math(node) or isinstance(node, nodes.Text):
        yield node
    elif not isinstance(node, Fold | nodes.Invisible | nodes.title):  # Other pages copy titles.
        for child in node.children:
            yield from _in_view(child)


def _first_formulas(document: nodes.document) -> Iterator[nodes.Element]:
    room = _SCREEN
    for node in _in_view(document):
        if room < 0:
            return
        room -= _DISPLAY if isinstance(node, nodes.math_block) else len(node.astext())
        # Only a browser can measure a character that MathJax's fonts lack.
        if isinstance(node, nodes.Element) and node.astext().isascii():
            yield node


def typeset_first_screen(document: nodes.document, name: str) -> None:
    if any(DEFINITION.search(node.astext()) for node in document.findall(is_math)):
        return
    if first := list(_first_formulas(document)):
        fonts = "../" * name.count("/") + f"_static/mathjax/{FONTS}"
        written, styles = typeset({formula_of(node) for node in first}, fonts)
        for node in first:
            node["html"] = written[formula_of(node)]
        document.insert(0, MathStyles(css=styles))
