"""Running one exercise in this process, without a kernel, for the claims that it makes."""

import ast
import contextlib
import io
from collections.abc import Iterable
from typing import Any

from ..answers.claim import Claim
from ..answers.receivers import Collector, receiving
from ..book.chapter import Chapter, Exercise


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
