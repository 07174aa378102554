"""The two notebooks of a chapter, in plain Markdown that JupyterLab shows as it is."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..book.chapter import COMMENT, LINK, Cell, Chapter, Exercise
from ..run.execution import Outputs
from ..run.results import Record, answers_of, chapter_records, unobvious_symbols
from .pages import code_cell, markdown_cell, notebook

Address = Callable[[str], str | None]
_HOW_TO_CHECK = (
    "Work in the empty cells. To check a result without seeing the solution, type it between "
    "the empty quotes of its `check` and run that cell. With nothing typed, `check` says what "
    "it expects."
)


def _plain(text: str, address: Address) -> str:
    def link(match: re.Match[str]) -> str:
        target = match[2] if match[2].startswith("http") else address(match[2])
        return f"[{match[1]}]({target})" if target else match[1]

    text = re.sub(r"^\([\w-]+\)=\n", "", COMMENT.sub("", text), flags=re.M)
    return re.sub(r"\n{3,}", "\n\n", LINK.sub(link, text))


def solved(chapter: Chapter, outputs: Outputs, address: Address) -> dict[str, Any]:
    results, cells = enumerate(outputs, 1), []
    for cell in chapter.cells:
        if cell.is_code:
            count, shown = next(results)
            cells.append(code_cell(cell.source, shown, count))
        if text := cell.caption if cell.is_code else cell.source:
            cells.append(
                markdown_cell(_plain(f"**Figure.** {text}" if cell.is_code else text, address))
            )
    return notebook(cells)


def _unsolved(cells: list[Cell], address: Address) -> list[dict[str, Any]]:
    return [
        code_cell(c.source) if c.is_code else markdown_cell(_plain(c.source, address))
        for c in cells
    ]


def _to_try(exercise: Exercise, records: list[Record], address: Address) -> list[dict[str, Any]]:
    hint = _plain("\n\n".join(c.source for c in exercise.hint), address).removeprefix("### Hint")
    cells = _unsolved(exercise.problem, address)
    cells += [
        markdown_cell(f"<details><summary>Hint</summary>\n\n{hint.strip()}\n\n</details>"),
        code_cell(""),
    ]
    for record in answers_of(exercise.number, records):
        prompt = f"**({record['part']})** " * bool(record["part"]) + f"${record['label']}$"
        names = unobvious_symbols(record["key"]).items()
        glossary = " ".join(f"Type `{name}` for ${latex}$." for name, latex in names)
        cells.append(markdown_cell(f"{prompt}\n\n{glossary}".strip()))
        cells.append(code_cell(f'check("{record["id"]}", "")'))
    return cells


def practice(chapter: Chapter, outputs: Outputs, address: Address) -> dict[str, Any]:
    cells, records = _unsolved(chapter.shared, address), chapter_records(chapter, outputs)
    if chapter.exercises:
        cells += [markdown_cell(_HOW_TO_CHECK), code_cell("from solutions_lib import check")]
    return notebook(
        cells + [cell for e in chapter.exercises for cell in _to_try(e, records, address)]
    )


def download_paths(chapter: Chapter) -> dict[str, str]:
    """Where the notebooks lie within the site."""
    stem = chapter.path.stem
    paths = {"Solved notebook": f"notebooks/solved/{stem}.ipynb"} if chapter.code else {}
    if chapter.exercises:
        paths["Practice notebook"] = f"notebooks/practice/{stem}-practice.ipynb"
    return paths


def write_notebooks(chapter: Chapter, outputs: Outputs, site: Path, address: Address) -> None:
    contents = solved(chapter, outputs, address), practice(chapter, outputs, address)
    for path, content in zip(download_paths(chapter).values(), contents, strict=False):
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_text(json.dumps(content, indent=1), encoding="utf-8")
