"""Running one exercise in this process, without a kernel, for the claims that it makes."""

import ast
import contextlib
import io
from collections.abc import Iterable
from typing import Any

from ..answers.claim import Claim
from ..answers.receivers import Collector, receiving
from ..answers.records import record
from ..book.chapter import Cell, Chapter, Exercise
from ..book.givens import givens_in, names_set_by
from ..book.proofreading.facts import CellFacts, Facts, captured


def exercise_code(chapter: Chapter, exercise: Exercise) -> list[ast.stmt]:
    """The set-up and the exercise's own code. Figures are left out: no check depends on them."""
    cells = [cell for cell in chapter.shared + exercise.cells if not cell.caption]
    return [statement for cell in cells for statement in cell.tree.body]


def execute(statements: Iterable[ast.stmt], chapter: Chapter, **names: Any) -> None:
    module = ast.fix_missing_locations(ast.Module(list(statements), []))
    exec(compile(module, str(chapter.path), "exec"), names)


def run(statements: Iterable[ast.stmt], chapter: Chapter, **names: Any) -> list[Claim]:
    with receiving(Collector()) as collector, contextlib.redirect_stdout(io.StringIO()):
        execute(statements, chapter, **names)
    return collector.claims


def facts_of(cells: Iterable[Cell], chapter: Chapter) -> tuple[Facts, list[Claim]]:
    """What each code cell leaves for the text check, and the claims of them all."""
    namespace, facts, claims = dict[str, Any](), {}, []
    for cell in (cell for cell in cells if cell.is_code):
        statements = [] if cell.caption else cell.tree.body
        with receiving(Collector()) as collector, contextlib.redirect_stdout(io.StringIO()):
            exec(compile(ast.Module(statements, []), str(chapter.path), "exec"), namespace)
        names = [name for statement in statements for name in names_set_by(statement)]
        data = captured(namespace, names, [given.name for given in givens_in(cell)])
        facts[cell.line] = CellFacts(data, list(map(record, collector.claims)))
        claims += collector.claims
    return facts, claims
