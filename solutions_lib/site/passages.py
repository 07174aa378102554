"""Withholding the passages that a ``<!-- reveals: 11.1 -->`` mark ties to a held exercise."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from ..book.chapter import LINK, Cell, anchor
from ..book.markdown import comments, without_comments

LINKED = "linked"  # In the place of numbers: each paragraph or row reveals what it links to.
LATER = "*A passage here comes later, with the solutions that it would give away.*"
ROWS_LATER = "*Some rows come later, with the solutions that they would give away.*"
_MARK = re.compile(r"\s*reveals? *:(.*)", re.S | re.I)
_TARGET = re.compile(r"^\(([\w-]+)\)=[ \t]*$|^[ :]*name: *([\w-]+)[ \t]*$", re.M)
_END_OF_PASSAGE = re.compile(r"\n(?=[ \t]*\n| *(?:[-*+] |\d+\. |\|))|\Z")
_WHOLE = re.compile(r"\$\$.*?\$\$|(```+|~~~+|:::+).*?\1", re.S)  # No passage ends within these.
_NOTE_BEFORE_ANOTHER = re.compile(rf"^{re.escape(LATER)}(?=<!--\n*-->\s*{re.escape(LATER)})", re.M)
Span = tuple[int, int]


def marks(source: str) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each mark's comment, and the numbers that it names."""
    for comment in comments(source):
        if mark := _MARK.match(comment["comment"]):
            yield comment, mark[1].replace(",", " ").split() or [""]


def targets_in(cell: Cell) -> list[str]:
    """The names by which a link can lead into a cell."""
    if cell.is_code:
        return [*filter(None, [cell.metadata.get("mystnb", {}).get("figure", {}).get("name")])]
    return [label or name for label, name in _TARGET.findall(cell.text)]


def labels(cells: list[Cell]) -> str:
    """What keeps the links into these cells alive, once they are gone."""
    return "".join(f"({name})=\n" for cell in cells for name in targets_in(cell))


def _ends(source: str) -> list[int]:
    """Where each paragraph, row of a table and item of a list ends."""
    unbroken = [match.span() for match in [*_WHOLE.finditer(source), *comments(source)]]
    ends = (match.start() for match in _END_OF_PASSAGE.finditer(source))
    return [end for end in ends if not any(start < end < stop for start, stop in unbroken)]


def _blanked(source: str, span: Span) -> tuple[str, bool]:
    """The text without a passage, with its other lines where they were; and whether it is a row."""
    start, stop = span
    line_start = source.rfind("\n", 0, start) + 1
    is_row = source[line_start:].lstrip().startswith("|")
    start = line_start if is_row else start
    kept = "" if is_row else labels([Cell(source[start:stop], 0, False)]) + LATER
    lines = "\n" * (source.count("\n", start, stop) - kept.count("\n"))
    # A blank line would end a table, and a comment does not.
    return f"{source[:start]}{kept}<!--{lines}-->{source[stop:]}", is_row


class Passages:
    """``held`` has the numbers of the held exercises and drills, and of their lectures."""

    def __init__(self, held: set[str]):
        self.held = held
        self._anchors = tuple(f"#{anchor(number)}-" for number in held if "." in number)

    def _held_marks(self, source: str) -> list[re.Match[str]]:
        return [mark for mark, named in marks(source) if self.held & {*map(str.upper, named)}]

    def _spans(self, source: str, by_links: bool) -> Iterator[Span]:
        held, is_announced = self._held_marks(source), False
        for before, end in itertools.pairwise([0, *_ends(source)]):
            passage = source[before:end]
            mark = next((mark for mark in held if before <= mark.start() < end), None)
            if not without_comments(passage).strip():  # A mark on its own is the next passage's.
                is_announced = is_announced or bool(mark)
                continue
            links = (f"{target.lower()}-" for _, target in LINK.findall(passage))
            is_linked = by_links and any(link.startswith(self._anchors) for link in links)
            is_last = mark and not without_comments(source[mark.end() : end]).strip()
            if is_announced or is_linked or is_last:
                yield end - len(passage.lstrip()), end
            elif mark:
                yield mark.start(), end
            is_announced = False

    def text(self, source: str, by_links: bool = False) -> str:
        rows = False
        for span in reversed(list(self._spans(source, by_links))):
            source, is_row = _blanked(source, span)
            rows = rows or is_row
        source = _NOTE_BEFORE_ANOTHER.sub("", source)
        return f"{source}\n\n{ROWS_LATER}" if rows else source

    def output(self, markdown: str) -> str:
        """For Markdown that a cell displays."""
        if not any(marks(markdown)):
            return markdown
        return without_comments(self.text(markdown))

    def _takes_section(self, cell: Cell) -> bool:
        """Whether its heading has a mark."""
        lines = cell.heading.lines if cell.heading else range(0)
        return any(cell.line_of(mark.start()) in lines for mark in self._held_marks(cell.source))

    def _takes_code(self, cell: Cell) -> bool:
        """Whether its last line is a mark, which is then the next cell's."""
        last = cell.source.rpartition("\n")[2].strip()
        return any(mark[0] == last for mark in self._held_marks(cell.source))

    def cells(self, cells: list[Cell]) -> list[Cell]:
        """Those of a page, without what is withheld."""
        prose = [cell for cell in cells if not cell.is_code]
        by_links = any(LINKED in named for cell in prose for _, named in marks(cell.source))
        shown, waiting = list[Cell](), list(cells)
        while waiting:
            cell, gone = waiting.pop(0), []
            if cell.is_code:
                shown.append(cell)
                continue
            if cell.heading and self._takes_section(cell):
                lines, length = cell.source.split("\n"), cell.heading.lines.stop - cell.line
                gone = [replace(cell, source="\n".join(lines[length:]))]
                source = "\n".join(lines[:length])
                while waiting and not waiting[0].heading and waiting[0].place == cell.place:
                    gone.append(waiting.pop(0))
            else:
                source = self.text(cell.source, by_links)
                if waiting and waiting[0].is_code and self._takes_code(cell):
                    gone = [waiting.pop(0)]
            if gone and (labels(gone) or not without_comments(source).strip().endswith(LATER)):
                source += f"\n\n{labels(gone)}{LATER}"
            shown.append(replace(cell, source=source))
        return shown
