"""Reading a MyST notebook into exercises. The audit, the exports and the mutation run share it."""

import ast
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from myst_nb.core.read import MystMetadataParsingError, read_myst_markdown_notebook

from ..answers.ids import ResultId, kind_of
from .markdown import SYNTAX, comments, without_comments
from .outline import Fault, Heading, Outline, Place, Section
from .source import BookError

DRAWS_TAG = "variants"
LINK = re.compile(r"\[((?:[^\[\]$]|\$[^$]*\$)+)\]\((#[\w-]+|[\w./-]+\.md|https?://[^\s)]+)\)")


def anchor(number: str, part: str = "") -> str:
    """The stable link target of an exercise or a drill, or of one of its parts."""
    return "-".join(filter(None, [kind_of(number), *number.lower().split("."), part]))


@dataclass(frozen=True)
class Call:
    """An ``answer`` or ``step`` call. An argument that is not literal text is None."""

    function: str
    id: str | None
    label: str | None
    stated: str | None
    line: int


@dataclass
class Cell:
    """Code, or a run of prose with one place. ``heading`` is the one that the prose starts with."""

    source: str
    line: int
    is_code: bool
    metadata: dict[str, Any] = field(default_factory=dict)
    place: Place = field(default_factory=Place)
    heading: Heading | None = None
    is_folded: bool = False  # Code that only checks, draws or sets up is out of view at first.

    @property
    def tags(self) -> list[str]:
        return list(self.metadata.get("tags", []))

    @property
    def text(self) -> str:
        """The prose that a reader sees: the source without its comments."""
        return "" if self.is_code else without_comments(self.source)

    @property
    def body(self) -> str:
        """The text below the heading, if it has one."""
        start = self.heading.lines.stop - self.line if self.heading else 0
        return "\n".join(self.text.split("\n")[start:])

    @property
    def caption(self) -> str:
        return str(self.metadata.get("mystnb", {}).get("figure", {}).get("caption", ""))

    @property
    def alt(self) -> str:
        return str(self.metadata.get("mystnb", {}).get("image", {}).get("alt", ""))

    @functools.cached_property
    def tree(self) -> ast.Module:
        """The code, with line numbers as in the chapter's file."""
        source = "\n" * (self.line - 1) + self.source if self.is_code else ""
        try:
            return ast.parse(source)
        except SystemError:
            # In early Python 3.11 and 3.12, a parse fails if a garbage collection within it lets
            # another thread parse too. The next collection is then far off.
            return ast.parse(source)

    @functools.cached_property
    def calls(self) -> list[Call]:
        calls = []
        for node in ast.walk(self.tree):
            name = (
                ast.unparse(node.func).removeprefix("solutions_lib.")
                if isinstance(node, ast.Call)
                else ""
            )
            if isinstance(node, ast.Call) and name in ("answer", "step"):
                given = dict(zip(("id", "label", "stated"), node.args, strict=False))
                given |= {str(keyword.arg): keyword.value for keyword in node.keywords}
                id, label, stated = (_text(given.get(key)) for key in ("id", "label", "stated"))
                calls.append(Call(name, id, label, stated, node.lineno))
        return sorted(calls, key=lambda call: call.line)

    def line_of(self, offset: int) -> int:
        return self.line + self.source.count("\n", 0, offset)


def _text(node: ast.expr | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _within(cells: list[Cell], section: Section) -> list[Cell]:
    return [cell for cell in cells if cell.place.section is section]


@dataclass
class Part:
    """The cells of one lettered part or, with the letter "", those of no part in particular."""

    letter: str
    cells: list[Cell]

    @property
    def question(self) -> list[Cell]:
        return _within(self.cells, Section.PROBLEM)

    @property
    def hints(self) -> list[list[Cell]]:
        """The cells of each hint: the idea, then the first line of working."""
        steps: dict[int, list[Cell]] = {}
        for cell in _within(self.cells, Section.HINT):
            steps.setdefault(cell.place.hint, []).append(cell)
        return [cells for cells in steps.values() if not all(map(_is_bare_heading, cells))]

    @property
    def solution(self) -> list[Cell]:
        return _within(self.cells, Section.SOLUTION)


def _is_bare_heading(cell: Cell) -> bool:
    return bool(cell.heading) and "\n" not in cell.text.strip()


@dataclass
class Exercise:
    number: str
    title: str
    line: int
    cells: list[Cell] = field(default_factory=list)

    @property
    def lecture(self) -> str:
        return self.number.partition(".")[0]

    @property
    def problem(self) -> list[Cell]:
        return _within(self.cells, Section.PROBLEM)

    @property
    def hint(self) -> list[Cell]:
        return _within(self.cells, Section.HINT)

    @property
    def solution(self) -> list[Cell]:
        return _within(self.cells, Section.SOLUTION)

    @property
    def calls(self) -> list[Call]:
        return [call for cell in self.cells for call in cell.calls]

    def _part(self, letter: str) -> Part:
        return Part(letter, [cell for cell in self.cells if cell.place.part == letter])

    @property
    def common(self) -> Part:
        """The setting, and any hints and solution that serve the whole exercise."""
        return self._part("")

    @property
    def parts(self) -> dict[str, Part]:
        """By letter. An exercise without letters has one part, "", which is ``common``."""
        letters = [cell.place.part for cell in self.problem if cell.place.part]
        return {letter: self._part(letter) for letter in letters or [""]}

    @property
    def argued(self) -> dict[str, str]:
        """The heading of each part that rests on a written argument."""
        return {
            cell.place.part: cell.heading.title
            for cell in self.solution
            if cell.heading and cell.heading.is_argued
        }

    def part_of(self, id: str) -> str | None:
        parsed = ResultId.parse(id)
        return parsed.part if parsed and parsed.exercise == self.number else None

    @functools.cached_property
    def _notes(self) -> str:
        return ";".join(m["comment"] for cell in self.problem for m in comments(cell.source))

    def tags(self, kind: str) -> list[str]:
        """The entries after ``kind:`` in a comment such as ``<!-- topics: bias, MSE -->``."""
        lists = re.findall(rf"\b{kind}:([^;]*)", self._notes)
        return [" ".join(tag.split()) for tag in ",".join(lists).split(",") if tag.strip()]

    @functools.cached_property
    def links(self) -> set[str]:
        return {target for cell in self.cells for _, target in LINK.findall(cell.text)}


@dataclass(kw_only=True)
class Drill(Exercise):
    """An exercise as a template. ``draws`` is the code that chooses what to fill it with."""

    path: Path
    set_up: list[Cell]
    draws: list[Cell]

    def place(self, line: int, variant: str = "") -> str:
        which = f", variant {variant}" if variant else ""
        return f"{self.path.parent.name}/{self.path.name}:{line} (drill {self.number}{which})"


@dataclass
class Chapter:
    """``shared`` holds the cells outside every exercise: the recap and the set-up cell.

    A page of drills keeps its code and its templates in ``drills``. Its ``cells`` are the prose
    around them, with a heading in the place of each.

    ``faults`` are the lines whose place in the outline is unclear. The audit reports them.
    """

    path: Path
    text: str
    cells: list[Cell] = field(default_factory=list)
    shared: list[Cell] = field(default_factory=list)
    exercises: list[Exercise] = field(default_factory=list)
    drills: list[Drill] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    @property
    def title(self) -> str:
        return next((cell.heading.title for cell in self.shared if cell.heading), self.path.stem)

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_code]

    def exercise_at(self, line: int) -> str | None:
        return next((e.number for e in reversed(self.exercises) if e.line <= line), None)

    def place(self, line: int) -> str:
        """Such as ``chapters/20-hypothesis-testing.md:57 (exercise 20.1)``."""
        suffix = f" (exercise {number})" if (number := self.exercise_at(line)) else ""
        return f"{self.path.parent.name}/{self.path.name}:{line}{suffix}"


def _prose_cells(source: str, line: int, outline: Outline) -> Iterator[Cell]:
    cuts = outline.cut(source, line)
    for cut, end in zip(cuts, [*(cut.offset for cut in cuts[1:]), None], strict=True):
        if piece := source[cut.offset : end].rstrip():
            start = line + source.count("\n", 0, cut.offset)
            yield Cell(piece, start, False, place=cut.place, heading=cut.heading)


def _set_drills_apart(chapter: Chapter) -> None:
    set_up = [cell for cell in chapter.shared if cell.is_code]
    chapter.shared = [cell for cell in chapter.shared if not cell.is_code]
    for found in chapter.exercises:
        if kind_of(found.number) != "drill":
            chapter.faults.append((found.line, "an exercise cannot share a page with drills"))
            continue
        draws = [cell for cell in found.cells if DRAWS_TAG in cell.tags]
        template = [cell for cell in found.cells if DRAWS_TAG not in cell.tags]
        heading = (found.number, found.title, found.line)
        chapter.drills.append(
            Drill(*heading, template, path=chapter.path, set_up=set_up, draws=draws)
        )
    headings = [
        Cell(f"({anchor(d.number)})=\n## Drill {d.number}: {d.title}", d.line - 1, False)
        for d in chapter.drills
    ]
    chapter.cells = sorted(chapter.shared + headings, key=lambda cell: cell.line)
    chapter.exercises = []


def read_chapter(path: Path) -> Chapter:
    try:
        text = path.read_text(encoding="utf-8-sig")
        notebook = read_myst_markdown_notebook(
            text or "\n#", SYNTAX, add_source_map=True, path=path
        )
    except (OSError, UnicodeError, MystMetadataParsingError) as error:
        raise BookError(f"{path} cannot be read as a UTF-8 MyST notebook: {error}") from None
    outline, lines = Outline(), text.split("\n")
    chapter = Chapter(path, text, faults=outline.faults)
    for cell, start in zip(notebook.cells, notebook.metadata.source_map, strict=True):
        first = cell.source.split("\n")[0]
        line = next(
            (i + 1 for i in range(start, len(lines)) if lines[i].rstrip() == first.rstrip()), start
        )
        if cell.cell_type == "code":
            chapter.cells.append(Cell(cell.source, line, True, dict(cell.metadata), outline.place))
        else:
            chapter.cells += _prose_cells(cell.source, line, outline)
    for cell in chapter.cells:
        number, heading = cell.place.exercise, cell.heading
        if number and heading and heading.opens_exercise:
            chapter.exercises.append(Exercise(number, heading.title, cell.line))
        (chapter.exercises[-1].cells if number else chapter.shared).append(cell)
    for cell in chapter.code:
        sets_up = cell.place.section is Section.SHARED and bool(chapter.exercises)
        is_routine = sets_up or bool(cell.caption) or cell.place.section is Section.SOLUTION
        cell.is_folded = is_routine and "experiment" not in cell.tags
    if any(kind_of(exercise.number) == "drill" for exercise in chapter.exercises):
        _set_drills_apart(chapter)
    return chapter
