"""The tables at the end of a paper. They come from the sections of the book that are marked so."""

import re
from dataclasses import dataclass, field

from ...book.chapter import Cell, Chapter, read_chapter
from ...book.source import Book, BookError
from ...run.cache import Runs
from ..prose import prose_html
from .plan import Plan
from .problems import Problem

_MARK = re.compile(r"<!-- table: *(?P<name>[\w-]+)(?:; *needed by:(?P<signs>.*?))? *-->")


@dataclass
class Table:
    """``signs`` are the pieces of LaTeX or code by which a solution shows that it needs this."""

    name: str
    signs: list[str]
    page: Chapter
    cells: list[Cell] = field(default_factory=list)

    def is_needed_by(self, problem: Problem) -> bool:
        if self.name in map(str.lower, problem.exercise.tags("tables")):
            return True
        for part in problem.parts:
            answers = problem.answers_of(part)
            is_numerical = any(
                a["choices"] or any(e["places"] for e in a["entries"]) for a in answers
            )
            cells = part.cells + ([] if part.solution else problem.exercise.solution)
            text = " ".join(cell.source for cell in cells if not cell.caption)
            if is_numerical and any(
                re.search(rf"(?<![a-zA-Z]){re.escape(s)}", text) for s in self.signs
            ):
                return True
        return False

    def html(self, runs: Runs) -> str:
        outputs = dict(zip(map(id, self.page.code), runs.run(self.page).outputs, strict=True))
        return "".join(
            "".join(output.get("data", {}).get("text/html", "") for output in outputs[id(cell)])
            if cell.is_code
            else prose_html([cell])
            for cell in self.cells
        )


def _tables_of(book: Book) -> list[Table]:
    tables = []
    for path in book.pages:
        if path.is_file() and b"<!-- table:" in path.read_bytes():
            page, table = read_chapter(path), None
            for cell in page.cells:
                if mark := _MARK.search(cell.source):
                    tables.append(
                        table := Table(mark["name"].lower(), (mark["signs"] or "").split(), page)
                    )
                elif cell.heading:
                    table = None
                if table:
                    table.cells.append(cell)
    return tables


class Tables:
    """Making one names any table that the plan asks for and the book lacks."""

    def __init__(self, book: Book, plan: Plan):
        self.all, self.asked = _tables_of(book), plan.tables
        known = [*(table.name for table in self.all), "all", "none"]
        if strays := [name for name in plan.tables or () if name not in known]:
            advice = f"choose from {', '.join(known)}"
            raise BookError(f"{plan.tables_place}: there is no table {strays[0]!r}; {advice}")

    def chosen(self, problems: list[Problem]) -> list[Table]:
        if self.asked is None:
            return [table for table in self.all if any(map(table.is_needed_by, problems))]
        return [table for table in self.all if {table.name, "all"} & set(self.asked)]
