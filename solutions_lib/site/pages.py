"""A chapter and its outputs as the notebook that myst-nb turns into a page."""

import copy
import html
import json
from typing import Any

import nbformat

from ..book.chapter import Cell, Chapter, anchor
from ..run.execution import Outputs
from ..run.outputs import Output, records_in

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
    outputs, tags = copy.deepcopy(outputs), list(cell.metadata.get("tags", []))
    if cell.caption:
        tags.append("hide-input")
        if "text/html" in (data := outputs[0]["data"]):
            data["text/html"] = data["text/html"].replace('alt="', f'alt="{html.escape(cell.alt)} ')
    if records_in(outputs):
        tags.append("checked")
    return code_cell(cell.source, outputs) | {"metadata": cell.metadata | {"tags": tags}}


def prepare(chapter: Chapter, outputs: Outputs) -> str:
    results, cells = iter(outputs), []
    labels = {exercise.line: f"({anchor(exercise.number)})=\n" for exercise in chapter.exercises}
    for cell in chapter.cells:
        text = labels.get(cell.line, "") + cell.text
        cells.append(_shown_code(cell, next(results)) if cell.is_code else markdown_cell(text))
    lines = [cell.line - 1 - (cell.line in labels) for cell in chapter.cells]
    return json.dumps(notebook(cells, source_map=lines))


def read_prepared(text: str) -> nbformat.NotebookNode:
    """The reader that ``settings.py`` names for Markdown files."""
    return nbformat.from_dict(json.loads(text))
