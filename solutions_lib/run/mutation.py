"""Planting one mistake at a time, in memory, to measure what the checks catch."""

import ast
import enum
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from tqdm import tqdm

from ..answers.claim import Claim, DisagreementError
from ..answers.stated import verdict_choices
from ..book.catalogue import chapters_and_drills
from ..book.chapter import Cell, Chapter, Drill, Exercise, read_chapter
from ..book.givens import givens_of
from ..book.proofreading.exercise import proofread
from ..book.proofreading.facts import Facts
from ..book.proofreading.report import Report
from ..book.source import Book, BookError
from ..book.variants import Variant, published
from ..formulas.notation import Notation, notation_around
from ..numerics.deadline import within_deadline
from .isolated import exercise_code, facts_of, run
from .mutants import WAYS, changed, stated_mutants
from .proofs import passages
from .text_mutants import Kind, text_mutants
from .tuning import tune_process

SECONDS = 30
GIVENS, STATED = "givens", "stated values"
# The least share of each kind that must be caught. Those of the text count under --strict.
FLOORS = {GIVENS: 1.0, STATED: 1.0}
TEXT_FLOORS = {Kind.DISPLAYED: 0.95, Kind.INLINE: 0.85, Kind.VALUE: 0.0, Kind.NUMBER: 1.0}


class Fate(enum.StrEnum):
    CAUGHT = "caught"
    EXCUSED = "excused"
    SURVIVED = "survived"
    FAULT = "fault"


@dataclass(frozen=True)
class Outcome:
    kind: str
    fate: Fate
    report: str


class _CaughtError(Exception):
    pass


class _StopAtAFault(Report):
    def fault(self, line: int, message: str) -> None:
        raise _CaughtError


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


def _in_givens(
    chapter: Chapter, exercise: Exercise, others: Sequence[Variant] = ()
) -> Iterator[Outcome]:
    """A drill's given, such as a level, may matter only in some of its other variants."""
    if not (givens := givens_of(exercise)):
        report = "no line is marked '# given', so nothing shows that the evidence needs the problem"
        yield Outcome(GIVENS, Fate.SURVIVED, f"{chapter.place(exercise.line)}: {report}")
    for statement, name, excuse in givens:
        reason = _change_given(chapter, exercise_code(chapter, exercise), statement, name)
        retries = (
            _change_given(other, exercise_code(other, other.exercise), own.statement, name)
            for other in others
            for own in givens_of(other.exercise)
            if own.name == name
        )
        is_caught = not reason or (not excuse and "" in retries)
        fate = Fate.CAUGHT if is_caught else Fate.EXCUSED if excuse else Fate.SURVIVED
        report = f"{chapter.place(statement.lineno)}: {name} was changed, and {excuse or reason}"
        yield Outcome(GIVENS, fate, report)


def _in_stated_values(
    chapter: Chapter, cells: list[Cell], claims: Sequence[Claim]
) -> Iterator[Outcome]:
    lines = {call.id: call.line for cell in cells for call in cell.calls}
    for claim in (claim for claim in claims if claim.id in lines):
        for text in stated_mutants(claim):
            fate, reason = Fate.SURVIVED, "was accepted"
            try:
                claim.verify(text)
            except DisagreementError:
                fate = Fate.CAUGHT
            except (ValueError, TimeoutError) as error:
                reason = f"could not be judged ({error})"
            yield Outcome(
                STATED, fate, f"{chapter.place(lines[claim.id])}: {text} for {claim.text} {reason}"
            )


def _in_text(
    chapter: Chapter, cells: list[Cell], facts: Facts, notation: Notation
) -> Iterator[Outcome]:
    if faults := proofread(cells, facts, notation).faults:
        # With a fault there already, every mistake would seem caught.
        yield from (Outcome("", Fate.FAULT, f"{chapter.place(n)}: {text}") for n, text in faults)
        return
    for index, cell in enumerate(cells):
        for mutant in text_mutants(cell):
            try:
                proofread(
                    [*cells[:index], mutant.cell, *cells[index + 1 :]],
                    facts,
                    notation,
                    _StopAtAFault(),
                )
                fate = Fate.SURVIVED
            except _CaughtError:
                fate = Fate.CAUGHT
            yield Outcome(mutant.kind, fate, f"{chapter.place(mutant.line)}: {mutant.description}")


def _mutate_passage(root: Path, path: Path, index: int) -> list[Outcome]:
    chapter = read_chapter(path)
    return _mutate_cells(root, chapter, list(passages(chapter))[index])


def _mutate_drill(root: Path, drill: Drill) -> list[Outcome]:
    """Its first variant, and the first that reaches other verdicts, and so has other text."""

    def verdicts(variant: Variant) -> list[str]:
        return [text for text in variant.answers.values() if verdict_choices(text, ())]

    first, *others = published(drill)
    chosen = [first, *[other for other in others if verdicts(other) != verdicts(first)][:1]]
    return [outcome for v in chosen for outcome in _mutate_cells(root, v, v.exercise.cells, others)]


def _mutate_cells(
    root: Path, chapter: Chapter, cells: list[Cell], others: Sequence[Variant] = ()
) -> list[Outcome]:
    exercise = next((e for e in chapter.exercises if e.cells is cells), None)
    try:
        facts, claims = facts_of(chapter.shared + cells if exercise else cells, chapter)
    except Exception as error:
        raise BookError(
            f"{chapter.place(cells[0].line)}: run by itself after the set-up cell, the exercise "
            f"fails before any mistake is planted: {type(error).__name__}: {error}"
        ) from None
    warnings.simplefilter("ignore")
    own = {cell.line: facts[cell.line] for cell in cells if cell.is_code}
    outcomes = list(_in_text(chapter, cells, own, notation_around(root)))
    if exercise and exercise.calls:
        outcomes += [
            *_in_stated_values(chapter, cells, claims),
            *_in_givens(chapter, exercise, others),
        ]
    return outcomes


def _summary(kind: str, outcomes: Sequence[Outcome], floor: float) -> bool:
    fates = Counter(outcome.fate for outcome in outcomes if outcome.kind == kind)
    share = (
        f" ({fates[Fate.CAUGHT] / fates.total():.1%})"
        if fates.total() and kind in TEXT_FLOORS
        else ""
    )
    is_enough = fates.total() - fates[Fate.SURVIVED] >= floor * fates.total()
    others = (
        f"{fates[Fate.EXCUSED]} excused, " * (kind in FLOORS) + f"{fates[Fate.SURVIVED]} survived"
    )
    need = "" if is_enough else f"; at least {floor:.0%} must be caught"
    print(f"{kind}: {fates[Fate.CAUGHT]} of {fates.total()} caught{share}, {others}{need}")
    return is_enough


def mutate(book: Book, names: list[str], jobs: int | None = None, strict: bool = False) -> bool:
    """Print the survivors and the catch rates. True if each kind reaches its floor."""
    paths, drills = chapters_and_drills(book, names)
    chapters = [read_chapter(path) for path in paths]
    work = [(book.root, c.path, index) for c in chapters for index, _ in enumerate(passages(c))]
    os.environ.update(book.kernel_environment() | {"MPLBACKEND": "Agg"})
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), tune_process)
    try:
        futures = [pool.submit(_mutate_passage, *job) for job in work]
        futures += [pool.submit(_mutate_drill, book.root, drill) for drill in drills]
        progress = tqdm(futures, "Planting mistakes", unit=" problems", mininterval=2)
        outcomes = [outcome for future in progress for outcome in future.result()]
    finally:
        pool.shutdown(cancel_futures=True)
    for outcome in outcomes:
        if outcome.fate is not Fate.CAUGHT:
            print(f"{outcome.fate.upper()} {outcome.report}")
    floors = {kind.value: floor * strict for kind, floor in TEXT_FLOORS.items()} | FLOORS
    are_enough = [_summary(kind, outcomes, floor) for kind, floor in floors.items()]
    return all(are_enough) and all(outcome.fate is not Fate.FAULT for outcome in outcomes)
