"""Proofreading one exercise, or a chapter's recap, in the order in which a student reads it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...formulas.notation import Notation
from ...text import relations, trees
from ...text.comparison import Status
from ...text.statements import Cue, Statement
from ..chapter import Cell, Exercise, Part
from ..outline import Fault, Section
from . import problem
from .conclusions import wrong_conclusions
from .facts import CellFacts, Facts
from .meanings import Meanings, Restated, values_of
from .passage import Passage
from .quantities import Quantities, quantities_in
from .report import Report
from .sourcing import Sourcing


def _lasts(statement: Statement) -> bool:
    """Whether what a problem assumes holds on in its solution: n ≥ 2 does, and "when M > c" not."""
    is_of_constants = not any(trees.letter(v)[:1].isupper() for v in trees.names_in(statement.tree))
    is_range = statement.is_inequality and is_of_constants and statement.cue is not Cue.SUPPOSES
    return is_range or statement.is_counting or statement.chain.signs[0] == "~"


class _Proofreader:
    def __init__(self, cells: Sequence[Cell], facts: Facts, notation: Notation, report: Report):
        self.facts, self.report = facts, report
        self.everything = self._facts_of(cells)
        self.meanings = Meanings(self.everything.data, self.everything.records, notation)
        self.derivation, self.passage = self.meanings.derivation, Passage(self.meanings, report)
        self.sourcing = Sourcing(cells, self.everything.data)
        self.asked: list[Quantities] = []  # The sentences of the problem.

    def _facts_of(self, cells: Sequence[Cell]) -> CellFacts:
        own = [self.facts[cell.line] for cell in cells if cell.is_code]
        return CellFacts(
            [d for facts in own for d in facts.data], [r for facts in own for r in facts.records]
        )

    def _note(self, faults: Iterable[Fault]) -> None:
        for fault in faults:
            self.report.fault(*fault)

    def _read(self, cells: Sequence[Cell]) -> list[Quantities]:
        """Test the relations of some cells, and find a source for each of their numbers."""
        found, lasting = [], list(self.passage.assumed)
        for cell in cells:
            in_problem = cell.place.section is Section.PROBLEM
            if cell.heading and not in_problem:
                self.passage.assumed = list(lasting)
            for read in self.passage.read(cell):
                found.append(quantities_in(read, cell, set(self.derivation.numbers)))
                for statement in read.found.assumed:
                    self._take_assumption(statement, in_problem)
            if in_problem:
                lasting = list(self.passage.assumed)
        self.passage.finish()
        self.passage.assumed = lasting
        self._note(self.sourcing.faults(found))
        self.asked += [own for own in found if own.cell.place.section is Section.PROBLEM]
        return found

    def _take_assumption(self, statement: Statement, in_problem: bool) -> None:
        if in_problem or statement.is_displayed:
            glossary = self.derivation.glossary
            if in_problem:
                glossary = glossary.with_conditions(
                    self.meanings.conditions(self.everything.records)
                )
            self._note(problem.wrong_bounds(glossary, statement, self.sourcing.givens))
        if in_problem:
            self._note(problem.take_number(self.meanings, statement))
            if _lasts(statement):
                self.passage.assumed.insert(0, statement)

    def _read_question(self, part: Part) -> None:
        """It may define anew what an earlier question did. Its answers' numbers outrank its own."""
        derivation, meanings = self.derivation, self.meanings
        numbers, before = dict(derivation.numbers), meanings.defined
        derivation.replaceable = meanings.defined_in_questions - meanings.labels_of_part
        self._read(part.question)
        derivation.replaceable = set()
        meanings.defined_in_questions |= meanings.defined - before
        derivation.numbers |= {
            key: numbers[key] for key in meanings.labels_of_part & numbers.keys()
        }

    def _read_part(self, part: Part) -> None:
        derivation, meanings, facts = self.derivation, self.meanings, self._facts_of(part.cells)
        lasting = list(self.passage.assumed)
        meanings.take_givens(facts.data)
        meanings.take_model(facts.data)
        restated = meanings.take_results(facts.records)
        where = [
            c for c in meanings.conditions(facts.records) if c not in derivation.glossary.conditions
        ]
        derivation.glossary = derivation.glossary.with_conditions(where)
        self.sourcing.sources.checked += values_of(facts.records)
        if part.letter:
            self._read_question(part)
        restated += meanings.take_derivatives(facts.records)
        solution = self._read(part.solution)
        self._check_labels(part, restated)
        main = [
            cell for cell in part.cells if not (cell.place.is_mistake or cell.place.is_about_code)
        ]
        prose = [
            own
            for own in solution
            if not own.cell.is_code and any(own.cell is cell for cell in main)
        ]
        self._note(wrong_conclusions(prose, self._facts_of(main).records, self.sourcing.sources))
        for hint in part.hints:  # After the solution, so that the names it uses have a meaning.
            self._read(hint)
        self.passage.assumed = lasting
        kept = tuple(
            condition for condition in derivation.glossary.conditions if condition not in where
        )
        derivation.glossary = replace(derivation.glossary, conditions=kept)

    def _check_labels(self, part: Part, restated: Sequence[Restated]) -> None:
        lines = {call.id: call.line for cell in part.cells for call in cell.calls}
        for record, label, value in restated:
            outcome = relations.test(self.derivation.under(self.passage.assumed), label, "=", value)
            if outcome.status is Status.FAILS and not self.meanings.has_own_summary(record):
                message = (
                    f"the text gives {record['label']} another meaning than {record['stated']}"
                )
                self.report.fault(lines[record["id"]], f"{message}: {outcome.detail}")
        self._note(self.sourcing.faults_in_labels(part.cells))

    def _check_givens(self, exercise: Exercise) -> None:
        """A part whose question has no numbers may bring its own, for an illustration."""
        for letter, part in exercise.parts.items():
            own = [n for q in self.asked if q.cell.place.part in ("", letter) for n in q.numbers]
            is_illustration = all(number.is_trivial for number in own)
            numbers = [n for q in self.asked for n in q.everything]
            cells = exercise.cells if is_illustration else exercise.problem
            if numbers := self.sourcing.shown if is_illustration else numbers:
                words = " ".join(cell.text for cell in cells)
                self._note(problem.unstated_givens(part.cells, self.facts, numbers, words))

    def read_exercise(self, exercise: Exercise) -> None:
        common, parts = exercise.common, exercise.parts
        self.meanings.take_givens(self._facts_of(next(iter(parts.values())).cells).data)
        self._read(common.question)
        numbers = dict(self.derivation.numbers)
        if "" not in parts and common.solution:
            self._read_part(Part("", common.solution))
        for part in parts.values():
            self.derivation.numbers |= numbers
            self._read_part(part)
        for hint in common.hints if "" not in parts else ():
            self._read(hint)
        self._check_givens(exercise)

    def read_recap(self, cells: Sequence[Cell]) -> None:
        sources = self.sourcing.sources
        self.meanings.take_givens(self.everything.data)
        sources.checked += values_of(self.everything.records)
        sources.givens += sources.structure
        self._read(cells)


def proofread(
    cells: list[Cell], facts: Facts, notation: Notation, report: Report | None = None
) -> Report:
    """Check one exercise, or the cells outside every exercise."""
    reader = _Proofreader(cells, facts, notation, report or Report())
    if number := cells[0].place.exercise:
        reader.read_exercise(Exercise(number, "", cells[0].line, cells))
    else:
        reader.read_recap(cells)
    return Report(reader.report.relations, sorted(set(reader.report.faults)))
