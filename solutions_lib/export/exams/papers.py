"""``solutions exam``: each version as a paper and a key, printed by the system's browser."""

import io
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from html import escape
from pathlib import Path
from typing import Any

import jinja2
from pypdf import PdfWriter

from ...answers.ids import kind_of
from ...book.chapter import Cell
from ...book.files import write_atomically
from ...book.source import Book, BookError
from ...formulas.mathjax import mathjax_folder
from ...run.drills import drill_runs
from ..browser import MATHJAX_SETTINGS, find_browser, print_to_pdf
from ..prose import math_html, prose_html
from .plan import read_plan
from .problems import Problem, Problems, loose_ends
from .tables import Tables

_NODE_ID = re.compile(rb"\(node\d{8}\)")


def _markdown_html(text: str) -> str:
    return prose_html([Cell(text, 0, False)])


def _shown(cell: Cell, problem: Problem) -> Iterator[str]:
    """As on the page, but for the code that is folded there."""
    if not cell.is_code:
        yield prose_html([cell])
        return
    if not cell.is_folded:
        yield f"<pre>{escape(cell.source)}</pre>"
    for output in problem.outputs[cell.line]:
        data = output.get("data", {})
        if "image/png" in data:
            image = (
                f'<img src="data:image/png;base64,{data["image/png"]}" alt="{escape(cell.alt)}">'
            )
            yield f"<figure>{image}<figcaption>{_markdown_html(cell.caption)}</figcaption></figure>"
        elif "text/markdown" in data:
            yield f'<div class="result">{_markdown_html(data["text/markdown"])}</div>'
        elif text := output.get("text") or data.get("text/plain"):
            yield f"<pre>{escape(text)}</pre>"


def _points(points: Decimal) -> str:
    return f"{points.normalize():f} point{'s' * (points != 1)}"


def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "shown": lambda cells, problem: "".join(p for c in cells for p in _shown(c, problem)),
        "math": math_html,
        "points": _points,
        "kind": kind_of,
        "css_text": lambda text: "".join(f"\\{ord(c):06x}" for c in " ".join(text.split())),
    }
    return environment.get_template("exam.html")


def _printed(program: str, html: str) -> bytes:
    """Without the time of printing, so that the same file gives the same bytes."""
    with tempfile.TemporaryDirectory() as scratch:
        (page := Path(scratch) / "exam.html").write_text(html, encoding="utf-8")
        writer = PdfWriter(clone_from=io.BytesIO(print_to_pdf(program, page)))
    writer.metadata = {k: v for k, v in (writer.metadata or {}).items() if k == "/Title"}
    writer.write(printed := io.BytesIO())
    # The browser's numbers for a table's headings depend on its timing. Their order does not.
    ids = sorted(set(_NODE_ID.findall(printed.getvalue())))
    return _NODE_ID.sub(lambda id: b"(node%08d)" % ids.index(id[0]), printed.getvalue())


def make_exam(book: Book, file: Path, output: Path | None, jobs: int | None) -> list[Path]:
    """Nothing is written unless every version has passed its checks and been printed."""
    plan, output = read_plan(file), output or file.with_suffix("")
    problems, tables = Problems(book, plan), Tables(book, plan)
    book.refuse_as_private_destination(output)
    program, template = find_browser(), _template()
    with drill_runs(book) as runs, ThreadPoolExecutor(jobs or os.cpu_count()) as pool:
        try:
            versions = problems.versions(runs, pool)
        except BookError as error:
            raise BookError(f"The exam was not made, as a problem has a fault.\n{error}") from None
        for note in (note for problem in versions[0] for note in loose_ends(problem)):
            print(f"solutions: {note}", file=sys.stderr)
        # Every version gets the same tables, so that none hints more than another.
        chosen = tables.chosen([problem for version in versions for problem in version])
        shared: dict[str, Any] = {
            "plan": plan,
            "tables": [table.html(runs.runs) for table in chosen],
            "settings": MATHJAX_SETTINGS,
            "mathjax": (mathjax_folder() / "tex-chtml-full.js").as_uri(),
        }
        pages = {
            output / f"{file.stem}-{kind}-{number}.pdf": template.render(
                shared, version=number, problems=version, is_key=kind == "key"
            )
            for number, version in enumerate(versions, 1)
            for kind in ("paper", "key")
        }
        printed = list(pool.map(lambda html: _printed(program, html), pages.values()))
    for path, content in zip(pages, printed, strict=True):
        write_atomically(path, content)
    return list(pages)
