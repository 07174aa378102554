"""Each page as it is published while solutions are held back.

The checks see the whole book. All that writes the site sees only what is made here.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..book.chapter import Cell, Chapter, Exercise
from ..book.markdown import formulas_in
from ..book.outline import Section
from ..book.proofreading.report import Report
from ..run.drills import CheckedVariant
from ..run.execution import Outputs
from ..run.outputs import Output
from .holding import Holding
from .passages import LINKED, Passages, labels, marks

NOTE = "*The solutions to these problems come later.*"
_MACRO = re.compile(r"\s*\\((re)?newcommand|def|DeclareMathOperator)(?![a-zA-Z])")


@dataclass
class HeldChapter(Chapter):
    """A page's title and problems. That of a page of drills has only their headings."""


def is_held(chapter: Chapter) -> bool:
    return isinstance(chapter, HeldChapter)


def _statement(exercise: Exercise) -> Exercise:
    """Without its comments too: the topics that they list are hints."""
    cells = [cell for cell in exercise.problem if not (cell.calls or cell.place.is_about_code)]
    return replace(exercise, cells=[replace(c, source=c.text or c.source) for c in cells])


def _imports(set_up: list[Cell]) -> Iterator[Cell]:
    for cell in set_up:
        found = [node for node in cell.tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        if found:
            yield Cell("\n".join(map(ast.unparse, found)), cell.line, True, is_folded=True)


def _problems_only(chapter: Chapter) -> HeldChapter:
    exercises = list(map(_statement, chapter.exercises))
    problems = [cell for exercise in exercises for cell in exercise.cells]
    if chapter.drills:  # Its other cells are the headings that stand for them.
        problems = [cell for cell in chapter.cells if cell not in chapter.shared]
    lines = {cell.line for cell in problems}
    gone = [cell for cell in chapter.cells if cell.line not in lines]
    formulas = (formula.latex for cell in chapter.shared for formula in formulas_in(cell.text))
    macros = "".join(f" ${' '.join(latex.split())}$" for latex in formulas if _MACRO.match(latex))
    heading = next((cell.heading for cell in chapter.shared if cell.heading), None)
    title = f"{labels(gone)}# {chapter.title}"
    shared = [Cell(title, 1, False, heading=heading), Cell(NOTE + macros, 1, False)]
    if any(cell.is_code for cell in problems):
        shared += _imports(chapter.shared)
    cells = shared + problems
    return HeldChapter(chapter.path, _text(cells), cells, shared, exercises)


def _text(cells: list[Cell]) -> str:
    """With each cell on its own lines where it fits, since faults are told by line."""
    lines: list[str] = []
    for cell in cells:
        lines += [""] * max(cell.line - 1 - len(lines), 0) + cell.source.split("\n")
    return "\n".join(lines)


def _numbers(chapters: Iterable[Chapter]) -> set[str]:
    problems = [problem for c in chapters for problem in [*c.exercises, *c.drills]]
    return {name.upper() for problem in problems for name in (problem.number, problem.lecture)}


def _lines(chapter: Chapter) -> set[tuple[int, str]]:
    return {
        line for cell in chapter.cells for line in enumerate(cell.source.split("\n"), cell.line)
    }


class Withholding:
    def __init__(self, holding: Holding, chapters: list[Chapter]):
        self._held = [c for c in chapters if any(map(holding.holds, _numbers([c])))]
        self._known = _numbers(chapters) | {LINKED.upper()}
        self._passages = Passages(_numbers(self._held))

    def mistyped_marks(self, chapter: Chapter, outputs: Outputs) -> Iterator[str]:
        """They are faults in every build, so that none waits for the day that it matters."""
        texts = [(cell.line, cell.source) for cell in chapter.cells if not cell.is_code]
        for cell, own in zip(chapter.code, outputs, strict=True):
            texts += [(cell.line, markdown_in(output)) for output in own]
        for line, text in texts:
            for name in (name for _, named in marks(text) for name in named):
                if name.upper() not in self._known:
                    problem = f"'reveals:' names {name!r}, which is no exercise, drill or lecture"
                    yield f"{chapter.place(line)}: {problem}"

    def chapter(self, chapter: Chapter) -> Chapter:
        if not self._held:
            return chapter
        cells = self._passages.cells(chapter.cells)
        if cells != chapter.cells:
            shared = {cell.line for cell in chapter.shared}
            chapter = replace(
                chapter,
                text=_text(cells),
                cells=cells,
                shared=[cell for cell in cells if cell.line in shared],
                exercises=[
                    replace(e, cells=[cell for cell in cells if cell.place.exercise == e.number])
                    for e in chapter.exercises
                ],
            )
        return _problems_only(chapter) if chapter.path in {c.path for c in self._held} else chapter

    def _output(self, output: Output) -> Output:
        if not (markdown := markdown_in(output)):
            return output
        shown = {"text/markdown": self._passages.output(markdown)}
        return output | {"data": output["data"] | shown}

    def outputs(self, whole: Chapter, shown: Chapter, outputs: Outputs) -> Outputs:
        of_cell = {cell.line: own for cell, own in zip(whole.code, outputs, strict=True)}
        return [
            []
            if is_held(shown) and cell.place.section is Section.SHARED
            else list(map(self._output, of_cell[cell.line]))
            for cell in shown.code
        ]


def markdown_in(output: Output) -> str:
    return str(output.get("data", {}).get("text/markdown", ""))


def shown_report(whole: Chapter, shown: Chapter, report: Report) -> Report:
    gone = {number for number, _ in _lines(whole) - _lines(shown)}
    return Report([relation for relation in report.relations if relation.line not in gone])


def statement_only(checked: CheckedVariant) -> CheckedVariant:
    variant, exercise = checked.variant, _statement(checked.variant.exercise)
    return CheckedVariant(
        replace(variant, cells=exercise.cells, shared=[], exercises=[exercise]), [], Report()
    )
