"""The lines of code that hold a problem's model and numbers. They are marked ``# given``."""

import ast
import re
from typing import NamedTuple

from .chapter import Cell, Exercise

_MARK = re.compile(r"# given\b(?:, no effect: *(\S.*))?")


class Given(NamedTuple):
    """One name that a marked statement defines. ``excuse`` says why no answer depends on it."""

    statement: ast.stmt
    name: str
    excuse: str


def names_set_by(statement: ast.stmt) -> list[str]:
    names = [statement.name] if isinstance(statement, ast.FunctionDef) else []
    for target in getattr(statement, "targets", []):
        names += [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
    return names


def givens_of(exercise: Exercise) -> list[Given]:
    return [given for cell in exercise.cells for given in givens_in(cell)]


def givens_in(cell: Cell) -> list[Given]:
    """A figure's cell has none, since no check depends on it."""
    lines, givens = cell.source.split("\n"), []
    for statement in [] if cell.caption else cell.tree.body:
        ends = (statement.lineno, statement.end_lineno or statement.lineno)
        if mark := next(filter(None, (_MARK.search(lines[n - cell.line]) for n in ends)), None):
            givens += [Given(statement, name, mark[1] or "") for name in names_set_by(statement)]
    return givens
