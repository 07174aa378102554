"""An exercise's prose as plain HTML, for use away from the site."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from myst_parser.parsers.mdit import create_md_parser

from ..book.chapter import Cell
from ..book.markdown import SYNTAX
from ..book.outline import Section

_OUTSIDE = re.compile(r"https?://|mailto:", re.I)
_DIRECTIVE = re.compile(r"\s*\{([\w:-]+)\}\s*(.*)")
_OPTIONS = re.compile(r"\A(?::[\w-]+:.*\n)*")
_UNSEEN = ("myst_target", "myst_line_comment", "myst_block_break")


def math_html(latex: str, is_display: bool = False) -> str:
    r"""Between ``\( \)`` or ``\[ \]``, on one line, in an element of the class ``math``."""
    line = escape(" ".join(re.sub(r"(?<!\\)((?:\\\\)*)%.*", r"\1", latex).split()), quote=False)
    if is_display:
        return f'<div class="math">\\[{line} \\]</div>\n'
    return f'<span class="math">\\({line} \\)</span>'


def text_html(text: str) -> str:
    """Plain text, with an empty element within whatever MathJax would take to open a formula."""
    return re.sub(r"\\(?=[(\[]|begin)|\$(?=\$)", r"\g<0><span></span>", escape(text, quote=False))


def _unlink(inline: Token) -> None:
    """Only links that leave the book stay links."""
    is_within = False
    for token in inline.children or []:
        if token.type == "link_open":
            is_within = not _OUTSIDE.match(str(token.attrs["href"]))
        if token.type in ("link_open", "link_close"):
            token.hidden = is_within


def _fenced(token: Token) -> str:
    directive = _DIRECTIVE.match(token.info)
    if not directive or directive[1].startswith("code"):
        return f"<pre><code>{escape(token.content)}</code></pre>\n"
    body = _OPTIONS.sub("", token.content)
    if directive[1] == "math":
        return math_html(f"{directive[2]}\n{body}", is_display=True)
    return f"<blockquote>\n{_html(directive[2])}{_html(body)}</blockquote>\n"


def _role(token: Token) -> str:
    if token.meta["name"] == "math":
        return math_html(token.content)
    return escape(re.sub(r"\s+<[^<>]*>$", "", token.content))


_WRITERS = {
    "text": lambda token: text_html(token.content),
    "math_inline": lambda token: math_html(token.content),
    "math_block": lambda token: math_html(token.content, is_display=True),
    "math_block_label": lambda token: math_html(token.content, is_display=True),
    "fence": _fenced,
    "colon_fence": _fenced,
    "myst_role": _role,
    **dict.fromkeys(_UNSEEN, lambda token: ""),
}


class _Renderer(RendererHTML):
    def __init__(self, parser: Any = None):
        super().__init__(parser)
        self.rules |= dict.fromkeys(_WRITERS, self._written)  # type: ignore[arg-type]

    def _written(self, tokens: Sequence[Token], index: int, *_: Any) -> str:
        return _WRITERS[tokens[index].type](tokens[index])


_PARSER = create_md_parser(SYNTAX, _Renderer)
_RENDERER = _Renderer()


def _html(markdown: str) -> str:
    tokens = _PARSER.parse(markdown)
    for token in tokens:
        _unlink(token)
    return _RENDERER.render(tokens, _PARSER.options, {})


def _markdown(cell: Cell) -> str:
    heading, lines = cell.heading, cell.text.split("\n")
    if heading:
        has_letter = heading.letter and cell.place.section is not Section.HINT
        title = f"({heading.letter}) {heading.title}" if has_letter else heading.title
        start, stop = heading.lines.start - cell.line, heading.lines.stop - cell.line
        lines[start:stop] = [f"#### {title}" if title and not heading.opens_exercise else ""]
    return "\n".join(lines)


def prose_html(cells: Iterable[Cell]) -> str:
    """Without code, sentences about code, or the headings of the exercise, hints and solution.

    Other headings are ``h4``, math is as ``math_html`` writes it, and links within the book are
    plain text.
    """
    shown = (cell for cell in cells if not (cell.is_code or cell.place.is_about_code))
    return "".join(_html(_markdown(cell)) for cell in shown)
