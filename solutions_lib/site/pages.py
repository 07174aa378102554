"""A chapter and its outputs as the notebook that myst-nb turns into a page."""

import copy
import html
import json
import re
from typing import Any

import nbformat

from ..book.chapter import Cell, Chapter, anchor
from ..book.outline import Section
from ..run.execution import Outputs
from ..run.outputs import Output, records_in

CELL_MARK = re.compile(r"solutions cell (\d+)")
KERNEL = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python", "pygments_lexer": "python"},
}


def notebook(cells: list[dict[str, Any]], **metadata: Any) -> dict[str, Any]:
    numbered = [cell | {"id": f"cell-{index}"} for index, cell in enumerate(cells)]
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": KERNEL | metadata, "cells": numbered}


def markdown_cell(source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def code_cell(
    source: str, outputs: list[Output] | None = None, count: int | None = None
) -> dict[str, Any]:
    return {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": outputs or [],
        "execution_count": count,
    }


def _shown_code(cell: Cell, outputs: list[Output]) -> dict[str, Any]:
    outputs, tags = copy.deepcopy(outputs), cell.tags
    if cell.is_folded:  # The layout folds it, so myst-nb must not.
        tags = [tag for tag in tags if not tag.startswith("hide-")]
    if cell.caption and "text/html" in (data := outputs[0]["data"]):
        data["text/html"] = data["text/html"].replace('alt="', f'alt="{html.escape(cell.alt)} ')
    if records_in(outputs):
        tags = [*tags, "checked"]
    return code_cell(cell.source, outputs) | {"metadata": cell.metadata | {"tags": tags}}


def shown_prose(cell: Cell) -> str:
    """An exercise's headings in one form, however they were typed. Every line keeps its number."""
    heading, place, lines = cell.heading, cell.place, cell.text.split("\n")
    if heading and place.exercise:
        letter = f"({heading.letter}) " * bool(heading.letter and place.section is not Section.HINT)
        start, stop = heading.lines.start - cell.line, heading.lines.stop - cell.line
        lines[start:stop] = [""] * len(lines[start:stop])
        if heading.opens_exercise:
            lines[start] = f"## Exercise {place.exercise}: {heading.title}"
        elif letter or heading.title:
            lines[start] = f"### {letter}{heading.title}"
    return "\n".join(lines)


def prepare(chapter: Chapter, outputs: Outputs) -> str:
    """Before each cell goes a mark, by which the layout knows the cell's nodes."""
    labels = {id(e.cells[0]): anchor(e.number) for e in chapter.exercises}
    for exercise in chapter.exercises:
        for letter in filter(None, exercise.parts):
            labels[id(exercise.parts[letter].question[0])] = anchor(exercise.number, letter)
    results, cells, lines = iter(outputs), [], []
    for index, cell in enumerate(chapter.cells):
        label = f"\n({labels[id(cell)]})=" if id(cell) in labels else ""
        cells.append(markdown_cell(f"% solutions cell {index}{label}"))
        if cell.is_code:
            cells.append(_shown_code(cell, next(results)))
        else:
            cells.append(markdown_cell(shown_prose(cell)))
        lines += [cell.line - 2] * 2  # myst-nb and MyST each add one.
    return json.dumps(notebook(cells, source_map=lines))


def read_prepared(text: str) -> nbformat.NotebookNode:
    """The reader that ``settings.py`` names for Markdown files."""
    return nbformat.from_dict(json.loads(text))
