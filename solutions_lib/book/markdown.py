"""A chapter's prose as Markdown: its tokens, and its text without the comments."""

import functools
import re
from collections.abc import Iterator

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

from ..formulas.mathjax import Formula

SYNTAX = MdParserConfig(enable_extensions={"colon_fence", "dollarmath"})
_PARSER = create_md_parser(SYNTAX, RendererHTML)
_BLOCK_PARSER = create_md_parser(SYNTAX, RendererHTML).disable("inline")
_CODE_OR_COMMENT = re.compile(
    r"(?P<fence>```+|~~~+).*?(?P=fence)|(?P<ticks>``?)[^\n]*?(?P=ticks)"
    r"|<!--(?P<comment>(?:(?!<!--).)*?)-->",
    re.S,
)
_GAP = "\0"  # Stands where a comment was. Markdown allows no such character in a text.


def comments(source: str) -> Iterator[re.Match[str]]:
    """The HTML comments outside code. The group ``comment`` holds the words of each."""
    return (match for match in _CODE_OR_COMMENT.finditer(source) if match["comment"] is not None)


@functools.lru_cache(maxsize=8192)
def without_comments(source: str) -> str:
    """The text as if its comments had never been typed. Blocks keep their line numbers.

    Markdown itself would end a paragraph at a comment that starts a line, and would show the
    rest of that line unformatted.
    """
    for match in reversed(list(comments(source))):
        gaps = "\n".join(_GAP * (match[0].count("\n") + 1))
        source = source[: match.start()] + gaps + source[match.end() :]
    lines, kept, owed = source.split("\n"), [], 0
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        text = re.sub(rf"^([ \t]*){_GAP}[{_GAP} \t]*|[ \t]*{_GAP}", r"\1", line)
        if text.strip():
            kept.append(text)
        elif _GAP in line and kept and kept[-1] and not following.lstrip().startswith("$$"):
            owed += 1  # A blank line here would end the block, so it waits for the block's end.
        else:
            kept += [""] * (owed + 1)
            owed = 0
    return "\n".join(kept + [""] * owed)


def tokens(source: str) -> list[Token]:
    """The tokens of some prose. Their ``map`` counts its lines from 0."""
    return _PARSER.parse(without_comments(source))


def formulas_in(source: str) -> list[Formula]:
    return [
        Formula(token.content, is_display=token is block)
        for block in tokens(source)
        for token in block.children or [block]
        if token.type.startswith("math")
    ]


def blocks(source: str) -> list[Token]:
    """As ``tokens``, but quicker: the text within a block is left as it was typed."""
    for match in reversed(list(comments(source))):
        # Blank lines keep every line's number, which matters more here than whole paragraphs.
        rest = source[match.end() :].lstrip(" \t")
        source = source[: match.start()] + "\n" * match[0].count("\n") + rest
    return _BLOCK_PARSER.parse(source + "\n")
