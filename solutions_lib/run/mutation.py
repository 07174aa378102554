"""Planting one mistake at a time, in memory, to measure what the checks catch."""

import ast
import os
import re
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from tqdm import tqdm

from ..answers.claim import DisagreementError
from ..book.chapter import Chapter, Exercise, read_chapter
from ..book.source import Book, BookError
from ..numerics.deadline import within_deadline
from .isolated import exercise_code, run
from .mutants import WAYS, changed, stated_mutants

_GIVEN = re.compile(r"# given\b(?:, no effect: *(\S.*))?")
SECONDS = 30


@dataclass(frozen=True)
class Outcome:
    kind: str
    fate: str  # caught, excused or survived
    report: str


def _givens(chapter: Chapter, exercise: Exercise) -> list[tuple[ast.stmt, str, str]]:
    """The statement, name and excuse of each given: what a line marked ``# given`` defines."""
    lines, givens = chapter.text.split("\n"), []
    for statement in (s for cell in exercise.cells if not cell.caption for s in cell.tree.body):
        marks = [
            _GIVEN.search(lines[(n or 1) - 1]) for n in (statement.lineno, statement.end_lineno)
        ]
        if mark := next(filter(None, marks), None):
            names = [statement.name] if isinstance(statement, ast.FunctionDef) else []
            for target in getattr(statement, "targets", []):
                names += [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
            givens += [(statement, name, mark[1] or "") for name in names]
    return givens


def _change_given(chapter: Chapter, code: list[ast.stmt], after: ast.stmt, name: str) -> str:
    """Why no change of the given was rejected; empty if one was."""
    position, fate = code.index(after) + 1, "no change of it could run"
    for way in range(WAYS):
        mutant = [
            *code[:position],
            *ast.parse(f"{name} = _changed({name}, {way})").body,
            *code[position:],
        ]
        try:
            within_deadline(lambda: run(mutant, chapter, _changed=changed), SECONDS)  # noqa: B023
            fate = "every check still passed"
        except DisagreementError:
            return ""
        except Exception:  # A mutant that merely fails to run shows nothing about the checks.
            continue
    return fate


def _mutate_exercise(path: Path, number: str) -> list[Outcome]:
    chapter = read_chapter(path)
    exercise = next(e for e in chapter.exercises if e.number == number)
    code, outcomes = exercise_code(chapter, exercise), []
    try:
        claims = run(code, chapter)
    except Exception as error:
        raise BookError(
            f"{chapter.place(exercise.line)}: run by itself after the set-up cell, the exercise "
            f"fails before any mistake is planted: {type(error).__name__}: {error}"
        ) from None
    warnings.simplefilter("ignore")
    lines = {call.id: call.line for call in exercise.calls}
    for claim in (claim for claim in claims if claim.id in lines):
        for text in stated_mutants(claim):
            fate, reason = "survived", "was accepted"
            try:
                claim.verify(text)
            except DisagreementError:
                fate = "caught"
            except (ValueError, TimeoutError) as error:
                reason = f"could not be judged ({error})"
            outcomes.append(
                Outcome(
                    "stated values",
                    fate,
                    f"{chapter.place(lines[claim.id])}: {text} for {claim.text} {reason}",
                )
            )
    if not (givens := _givens(chapter, exercise)):
        report = "no line is marked '# given', so nothing shows that the evidence needs the problem"
        outcomes.append(Outcome("givens", "survived", f"{chapter.place(exercise.line)}: {report}"))
    for statement, name, excuse in givens:
        reason = _change_given(chapter, code, statement, name)
        fate = "caught" if not reason else "excused" if excuse else "survived"
        report = f"{chapter.place(statement.lineno)}: {name} was changed, and {excuse or reason}"
        outcomes.append(Outcome("givens", fate, report))
    return outcomes


def mutate(book: Book, names: list[str], jobs: int | None = None) -> bool:
    """Print the survivors and the catch rates. True if every survivor is explained."""
    chapters = [read_chapter(path) for path in book.select(names)]
    work = [(c.path, e.number) for c in chapters for e in c.exercises if e.calls]
    os.environ.update(book.kernel_environment() | {"MPLBACKEND": "Agg"})
    pool = ProcessPoolExecutor(jobs, mp_context=get_context("spawn"))
    try:
        futures = [pool.submit(_mutate_exercise, *job) for job in work]
        outcomes = [
            o
            for future in tqdm(futures, "Planting mistakes", unit=" exercises", mininterval=2)
            for o in future.result()
        ]
    finally:
        pool.shutdown(cancel_futures=True)
    for outcome in outcomes:
        if outcome.fate != "caught":
            print(f"{outcome.fate.upper()} {outcome.report}")
    for kind in ("stated values", "givens"):
        fates = Counter(outcome.fate for outcome in outcomes if outcome.kind == kind)
        others = f"{fates['excused']} excused, {fates['survived']} survived"
        print(f"{kind}: {fates['caught']} of {fates.total()} caught, {others}")
    return all(outcome.fate != "survived" for outcome in outcomes)
