"""The problems of each version: found in the book, drawn if they are drills, and checked."""

import re
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from decimal import Decimal

from ...answers.ids import kind_of
from ...answers.schema import Record
from ...book.audit import audit
from ...book.catalogue import all_drills
from ...book.chapter import Cell, Chapter, Drill, Exercise, Part, read_chapter
from ...book.markdown import formulas_in
from ...book.source import Book, BookError
from ...formulas.mathjax import latex_faults
from ...run.cache import Runs
from ...run.drills import CheckedVariant, DrillRuns
from ...run.outputs import Output
from ...run.proofs import text_faults, text_report
from ...run.results import answers_of, chapter_records
from .plan import Plan, Wanted


@dataclass(frozen=True)
class Problem:
    """An exercise or a variant, with the outputs of each of its code cells by line."""

    wanted: Wanted
    exercise: Exercise
    outputs: dict[int, list[Output]]
    records: list[Record]

    @property
    def parts(self) -> list[Part]:
        return chosen_parts(self.wanted, self.exercise)

    @property
    def setting(self) -> list[Cell]:
        return [] if "" in self.exercise.parts else self.exercise.common.question

    @property
    def points(self) -> Decimal:
        return sum(self.wanted.points, Decimal(0))

    def points_of(self, part: Part) -> Decimal | None:
        letters = self.wanted.parts or list(self.exercise.parts)
        return self.wanted.points[letters.index(part.letter)] if self.wanted.points[1:] else None

    def answers_of(self, part: Part) -> list[Record]:
        return [
            r for r in answers_of(self.exercise.number, self.records) if r["part"] == part.letter
        ]


def chosen_parts(wanted: Wanted, exercise: Exercise) -> list[Part]:
    """In the book's order and under its letters, by which the parts refer to one another."""
    return [p for letter, p in exercise.parts.items() if letter in (wanted.parts or [letter])]


def _found(wanted: Wanted, known: list[Exercise]) -> Exercise:
    name = wanted.number.upper().lstrip("0")
    if not (exercise := next((e for e in known if e.number.upper() == name), None)):
        own = [e.number for e in known if e.lecture.upper() == name.partition(".")[0]]
        near = f"; that lecture has {', '.join(own)}" if own else ""
        raise BookError(f"{wanted.place}: there is no {wanted.kind} {wanted.number!r}{near}")
    if (kind := kind_of(exercise.number)) != wanted.kind:
        raise BookError(f"{wanted.place}: write '{kind}: {exercise.number}', not '{wanted.kind}'")
    if strays := [letter for letter in wanted.parts if letter not in exercise.parts]:
        has = ", ".join(exercise.parts) or "none"
        raise BookError(
            f"{wanted.place}: {exercise.number} has no part {strays[0]!r}; it has {has}"
        )
    if len(wanted.points) not in (0, 1, count := len(chosen_parts(wanted, exercise))):
        raise BookError(
            f"{wanted.place}: give one number of points, or one for each of {count} parts"
        )
    return exercise


def loose_ends(problem: Problem) -> Iterator[str]:
    """What a chosen question may rest on, though the paper does not hold it."""
    chosen = [part.letter for part in problem.parts]
    skipped = [c for c in problem.exercise.parts if c not in chosen and c < chosen[-1]]
    cells = problem.setting + [cell for part in problem.parts for cell in part.question]
    cited = re.findall(r"Exercise \w+\.\d+", " ".join(cell.body for cell in cells))
    if absent := [*(f"its part ({letter})" for letter in skipped), *dict.fromkeys(cited)]:
        rests = f"{problem.exercise.number} may rest on {' and '.join(absent)}"
        yield f"{problem.wanted.place}: {rests}. See that it stands alone on the paper."


def _by_line(cells: list[Cell], outputs: list[list[Output]]) -> dict[int, list[Output]]:
    return dict(zip((cell.line for cell in cells if cell.is_code), outputs, strict=True))


class Problems:
    """Making one names any mistake in the plan, before any code is run."""

    def __init__(self, book: Book, plan: Plan):
        self.book, self.plan = book, plan
        chapters = list(map(read_chapter, book.chapters))
        self.homes = {e.number: chapter for chapter in chapters for e in chapter.exercises}
        known = [*(e for chapter in chapters for e in chapter.exercises), *all_drills(book)]
        self.sources = [(wanted, _found(wanted, known)) for wanted in plan.problems]

    def _checked_chapter(self, runs: Runs, chapter: Chapter) -> list[list[Output]]:
        if faults := audit(chapter, self.book):
            raise BookError("\n".join(faults))
        run = runs.run(chapter)
        if faults := text_faults(chapter, text_report(chapter, run.cells, runs)):
            raise BookError("\n".join(faults))
        return run.outputs

    def versions(self, runs: DrillRuns, pool: Executor) -> list[list[Problem]]:
        """No two problems of the whole exam are the same variant."""

        def checked_variants(drill: Drill) -> Iterator[CheckedVariant]:
            count = self.plan.versions * sum(source is drill for _, source in self.sources)
            return iter(runs.check_all(runs.drawn(drill, self.plan.seed, count)))

        drills = {s.number: s for _, s in self.sources if isinstance(s, Drill)}
        chapters = {c.path: c for _, s in self.sources if (c := self.homes.get(s.number))}
        variants = {number: pool.submit(checked_variants, d) for number, d in drills.items()}
        ran = {p: pool.submit(self._checked_chapter, runs.runs, c) for p, c in chapters.items()}

        def problem(wanted: Wanted, source: Exercise) -> Problem:
            if isinstance(source, Drill):
                checked = next(variants[source.number].result())
                exercise, outputs = checked.variant.exercise, checked.outputs
                return Problem(wanted, exercise, _by_line(exercise.cells, outputs), checked.records)
            chapter = self.homes[source.number]
            outputs = ran[chapter.path].result()
            records = chapter_records(chapter, outputs)
            return Problem(wanted, source, _by_line(chapter.cells, outputs), records)

        versions = [[problem(*pair) for pair in self.sources] for _ in range(self.plan.versions)]
        for own in (own for version in versions for own in version):
            formulas = [f for cell in own.exercise.cells for f in formulas_in(cell.text)]
            if fault := next(filter(None, latex_faults(formulas)), None):
                raise BookError(f"{own.wanted.place}: {own.exercise.number} has a {fault}")
        return versions
