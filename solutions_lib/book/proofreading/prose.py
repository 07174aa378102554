"""A cell's prose as sentences of formulas, with the marks that the author put among them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_MARK = re.compile(
    r"\s*(?:(?P<kind>let|assume|at|model|numbers|constant|unchecked)(?: +(?P<count>\d+))? *:"
    r"|(?P<bare>=|wrong\s*$))(?P<text>.*)",
    re.S,
)
_PIECE = re.compile(
    r"<!--(?P<comment>.*?)-->|(?P<fence>```+|~~~+).*?(?P=fence)|`[^`\n]*`|\\\$"
    r"|\$\$(?P<display>.+?)\$\$|\$(?P<inline>(?:[^$\\]|\\.)+?)\$",
    re.S,
)
_TARGET = re.compile(r"\]\([^()\s]*\)|<https?:[^>]*>|^\([\w-]+\)=$", re.M)
_BREAK = re.compile(
    r"(?P<paragraph>\n\s*\n|\n(?= *(?:[-*+] |\d+\. |\||#)))"
    r"|(?<!\b[a-z]\.[a-z])(?<!\bvs)[.?!][)\"”*]*(?=\s+(?:[^a-z\s]|$)|\s*$)|;(?= )"
)
_ENDS_A_SENTENCE = re.compile(r"\.\s*(?:\\end\{\w+\}\s*)*$")


@dataclass(frozen=True)
class Mark:
    kind: str
    text: str
    line: int
    count: int = 1


@dataclass(frozen=True)
class Words:
    text: str
    line: int
    offset: int = 0


@dataclass(frozen=True)
class Math:
    """``line`` is that of the opening dollar sign, and ``offset`` its place in the cell."""

    text: str
    line: int
    is_displayed: bool
    offset: int


Piece = Words | Math | Mark


@dataclass
class Sentence:
    pieces: list[Piece] = field(default_factory=list)
    starts_paragraph: bool = False

    @property
    def line(self) -> int:
        first = next(
            piece for piece in self.pieces if piece.text.strip() or isinstance(piece, Mark)
        )
        return first.line + first.text[: len(first.text) - len(first.text.lstrip())].count("\n")

    @property
    def words(self) -> str:
        """The text, with ``$`` for each formula."""
        parts = (
            "$" if isinstance(p, Math) else p.text for p in self.pieces if not isinstance(p, Mark)
        )
        return " ".join("".join(parts).split())


def pieces(source: str, first_line: int) -> Iterator[Piece]:
    """Words, formulas and marks in order. Code and other comments are left out."""
    done = 0

    def line(offset: int) -> int:
        return first_line + source.count("\n", 0, offset)

    for match in _PIECE.finditer(source):
        yield Words(source[done : match.start()], line(done), done)
        done = match.end()
        if math := match["display"] or match["inline"]:
            start = match.start("display" if match["display"] else "inline")
            yield Math(math, line(start), bool(match["display"]), start)
        elif mark := _MARK.match(match["comment"] or ""):
            kind = mark["kind"] or mark["bare"].strip()
            yield Mark(kind, mark["text"].strip(), line(match.start()), int(mark["count"] or 1))
    yield Words(source[done:], line(done), done)


def sentences(source: str, first_line: int) -> list[Sentence]:
    """A display belongs to the sentence around it, and a mark to the sentence after it."""
    found, last = [Sentence(starts_paragraph=True)], None
    parts = list(pieces(source, first_line))

    def end(paragraph: bool) -> None:
        if found[-1].words:
            found.append(Sentence())
        found[-1].starts_paragraph |= paragraph

    for index, piece in enumerate(parts):
        if not isinstance(piece, Words):
            found[-1].pieces.append(piece)
            last = piece if isinstance(piece, Math) else last
            if (
                isinstance(piece, Math)
                and piece.is_displayed
                and _ENDS_A_SENTENCE.search(piece.text)
            ):
                end(paragraph=False)
            continue
        following = next(
            (p for p in parts[index + 1 :] if not isinstance(p, Mark) and p.text.strip()), None
        )
        before_display = isinstance(following, Math) and following.is_displayed
        text, done = _TARGET.sub("]", piece.text), 0
        for stop in _BREAK.finditer(text):
            is_beside_display = (before_display and not text[stop.end() :].strip()) or (
                last and last.is_displayed and not text[: stop.start()].strip()
            )
            if not (stop["paragraph"] and is_beside_display):
                found[-1].pieces.append(
                    Words(text[done : stop.end()], piece.line + text.count("\n", 0, done))
                )
                end(paragraph=bool(stop["paragraph"]))
                done = stop.end()
        found[-1].pieces.append(Words(text[done:], piece.line + text.count("\n", 0, done)))
        last = None if text.strip() else last
    return [
        sentence
        for sentence in found
        if any(p.text.strip() or isinstance(p, Mark) for p in sentence.pieces)
    ]
