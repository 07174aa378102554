"""Laying out a parsed chapter: each part with its boxes, hints, solution and folded code."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from docutils import nodes

from ..answers.schema import Record
from ..book.chapter import Cell, Chapter, Exercise, anchor
from .boxes import attempt, part_name, spoken
from .nodes import ChapterTools, Fold, Folds, Part
from .pages import CELL_MARK

_HINT_TITLES = ("Hint", "Another hint")


@dataclass
class Piece:
    """The nodes that were parsed from one cell, apart from its heading."""

    cell: Cell
    body: list[nodes.Node] = field(default_factory=list)
    heading: nodes.rubric | None = None


def _flattened(children: Iterable[nodes.Node]) -> Iterator[nodes.Node]:
    """Headings within an exercise become rubrics, which stay out of the table of contents."""
    for node in children:
        if isinstance(node, nodes.section):
            title, *body = node.children
            yield nodes.rubric("", "", *title.children, ids=node["ids"], names=node["names"])
            yield from _flattened(body)
        else:
            yield node


def _marked_cell(node: nodes.Node, chapter: Chapter) -> Cell | None:
    mark = isinstance(node, nodes.comment) and CELL_MARK.fullmatch(node.astext())
    return chapter.cells[int(mark[1])] if mark else None


def _pieces(children: Iterable[nodes.Node], first: Cell, chapter: Chapter) -> list[Piece]:
    pieces = [Piece(first)]
    for node in children:
        if cell := _marked_cell(node, chapter):
            pieces.append(Piece(cell))
        elif isinstance(node, nodes.rubric) and pieces[-1].cell.heading and not pieces[-1].heading:
            pieces[-1].heading = node
        else:
            pieces[-1].body.append(node)
    return pieces


def _take_code(piece: Piece) -> list[nodes.Node]:
    """Remove a piece's code, or its sentences about the code. Results and figures stay."""
    if piece.cell.place.is_about_code:
        taken, piece.body = piece.body, []
        return taken
    if not (piece.cell.is_folded and piece.body):
        return []
    cell = piece.body[0]
    assert isinstance(cell, nodes.container)
    code = [child for child in cell.children if "cell_input" in child["classes"]]  # type: ignore[index]
    cell.children = [child for child in cell.children if child not in code]
    if not cell.children:
        piece.body.remove(cell)
    return [nodes.container("", *code, classes=["cell"])]


def _running_text(pieces: list[Piece]) -> list[nodes.Node]:
    """Pieces in order, with each common mistake set apart as a note."""
    text: list[nodes.Node] = []
    note = None
    for piece in pieces:
        heading, rubric = piece.cell.heading, piece.heading
        if heading and rubric and heading.opens_mistake:
            title = nodes.title("", "", *rubric.children)
            note = nodes.admonition("", title, ids=rubric["ids"], classes=["mistake", "warning"])
            text.append(note)
            rubric = None
        elif heading and rubric and heading.is_argued:
            rubric += [nodes.Text(" "), nodes.inline("", "argued", classes=["argued"])]
        within = note if note and piece.cell.place.is_mistake else text
        within.extend([rubric, *piece.body] if rubric else piece.body)
    return text


def _solution(pieces: list[Piece]) -> Fold:
    code = [node for piece in pieces for node in _take_code(piece)]
    solution = Fold("", *_running_text(pieces), title="Solution", classes=["solution"])
    if code:
        is_checked = any(piece.cell.calls for piece in pieces)
        title = "How this was checked" if is_checked else "The code"
        solution += Fold("", *code, title=title, classes=["code"])
    return solution


def _fold_code_in_place(pieces: list[Piece]) -> None:
    """Outside a solution, code folds where it stands, with the sentences that lead up to it."""
    code: list[nodes.Node] = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        code += _take_code(piece)
        leads_on = piece.cell.place.is_about_code and following and following.cell.is_folded
        if code and not leads_on:
            title = "The figure's code" if piece.cell.caption else "Set-up code"
            piece.body.append(Fold("", *code, title=title, classes=["code"]))
            code = []


def _copy(fold: Fold) -> Fold:
    copy = fold.deepcopy()
    copy["classes"].append("repeated")
    for node in copy.findall(nodes.Element):
        node["ids"] = []
    return copy


def _plain_words(body: list[nodes.Node]) -> str:
    paragraphs = (node.astext() for node in body if isinstance(node, nodes.paragraph))
    return spoken(re.sub(r"^\(\w\)", "", " ".join(paragraphs)))


class ExerciseLayout:
    def __init__(
        self, exercise: Exercise, pieces: list[Piece], records: list[Record], typing_help: str
    ):
        self.exercise, self.records, self.typing_help = exercise, records, typing_help
        self._pieces = {id(piece.cell): piece for piece in pieces}

    def _of(self, cells: list[Cell]) -> list[Piece]:
        return [self._pieces[id(cell)] for cell in cells]

    def _text(self, cells: list[Cell]) -> list[nodes.Node]:
        _fold_code_in_place(self._of(cells))
        return _running_text(self._of(cells))

    def _hints(self, hints: list[list[Cell]]) -> list[Fold]:
        return [
            Fold("", *self._text(cells), title=title, classes=["hint"])
            for title, cells in zip(_HINT_TITLES, hints, strict=False)
        ]

    def laid_out(self) -> Iterator[nodes.Node]:
        common, parts = self.exercise.common, self.exercise.parts
        if "" not in parts:
            yield from self._text(common.question)
        if not self.exercise.solution:  # It is held back.
            yield from (self._part(letter, self._text(p.question)) for letter, p in parts.items())
            return
        shared_hints = self._hints(common.hints)
        is_solved_by_part = "" not in parts and all(part.solution for part in parts.values())
        # What a solution says before its first part opens that part.
        opening = common.solution
        hints_were_shown = False
        for letter, part in parts.items():
            folds = Folds("", *(self._hints(part.hints) if letter else []))
            is_last = letter == list(parts)[-1]
            if not folds.children or (is_last and not hints_were_shown):
                folds += map(_copy, shared_hints) if hints_were_shown else shared_hints
                hints_were_shown = True
            if is_solved_by_part:
                folds += _solution(self._of(opening + part.solution))
                opening = []
            elif is_last:
                folds += _solution(self._of(self.exercise.solution))
            question = self._text(part.question)
            words = _plain_words(question)
            boxes = attempt(self.exercise, letter, self.records, words, self.typing_help)
            yield self._part(letter, [*question, boxes, folds])

    def _part(self, letter: str, content: list[nodes.Node]) -> Part:
        part = Part("", *content, name=part_name(self.exercise, letter))
        if letter:
            target = anchor(self.exercise.number, letter)
            for node in part.findall(nodes.Element):
                node["ids"] = [name for name in node["ids"] if name != target]
            part["ids"] = [target]
        return part


def keep_punctuation_with_math(document: nodes.document) -> None:
    """A browser would start a new line with the full stop after a formula."""
    for formula in list(document.findall(nodes.math)):
        parent, index = formula.parent, formula.parent.index(formula)
        after = parent.children[index + 1] if index + 1 < len(parent) else None
        if isinstance(after, nodes.Text) and (marks := re.match(r"[.,;:?)]+", after)):
            parent[index + 1] = nodes.Text(after[marks.end() :])
            parent[index] = nodes.inline(
                "", "", formula, nodes.Text(marks[0]), classes=["unbroken"]
            )


def mark_confirmed(document: nodes.document, confirmed: Mapping[int, Sequence[int]]) -> None:
    """Give a quiet mark to the displays whose ``$$`` opens on these lines of the chapter.

    With each line come the display's confirmed rows, counted from 0; none means the whole display.
    """
    for display in document.findall(nodes.math_block):
        rows = confirmed.get(display.line or 0)
        if rows is not None and "cell_output" not in _classes_above(display):
            display["classes"].append("confirmed")
            display["rows"] = list(rows) if r"\begin{align" in display.astext() else []


def _classes_above(node: nodes.Element) -> list[str]:
    return [*node.parent["classes"], *_classes_above(node.parent)] if node.parent else []


def _replace_children(parent: nodes.Element, children: Iterable[nodes.Node]) -> None:
    children = list(children)
    parent.clear()
    parent.extend(children)


def lay_out(
    document: nodes.document,
    chapter: Chapter,
    records: list[Record],
    downloads: dict[str, str],
    typing_help: str,
) -> None:
    exercises = {anchor(exercise.number): exercise for exercise in chapter.exercises}
    outside = Cell("", 0, False)
    for section in [document, *document.findall(nodes.section)]:
        if target := next((name for name in section["ids"] if name in exercises), None):
            exercise, (title, *body) = exercises[target], section.children
            pieces = _pieces(_flattened(body), exercise.cells[0], chapter)
            layout = ExerciseLayout(exercise, pieces, records, typing_help)
            _replace_children(section, [title, *layout.laid_out()])
            section["ids"].sort(key=lambda name: name != target)
            section["classes"].append("exercise")
    # The sections that are left lie outside the exercises.
    for section in [document, *document.findall(nodes.section)]:
        if "exercise" not in section["classes"]:
            pieces = _pieces(section.children, outside, chapter)
            _fold_code_in_place(pieces)
            _replace_children(section, _running_text(pieces))
    keep_punctuation_with_math(document)
    if downloads:
        next(document.findall(nodes.section)).insert(1, ChapterTools(downloads=downloads))
