"""Proofreading one exercise, or a chapter's recap, in the order in which a student reads it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import sympy as sp

from ...answers.rounding import written
from ...answers.schema import CheckRecord
from ...formulas.reading import Tree
from ...text import relations, trees
from ...text.comparison import Status, fixed_value
from ...text.statements import Cue, Role, Statement
from ...text.glossary import Glossary, bounds_in
from ...text.trees import name
from ..chapter import Cell, Exercise, Part
from ..givens import givens_in
from ..outline import Fault, Section
from .decisions import wrong_decisions
from .facts import CellFacts, restored
from .meanings import Meanings, Restated, entries_of
from .numbers import Number, Sources, Use, flat, literals_of, missing_givens, numbers_in_words
from .passage import Passage, Read
from .prose import Math, Words, pieces
from .quantities import LARGEST_STRUCTURAL, Quantities, quantities_in
from .report import Report

Facts = Mapping[int, CellFacts]  # By the first line of each code cell.


def _values(records: Sequence[CheckRecord]) -> list[float]:
    return [
        float(e["value"]) for record in records for e in record["entries"] if e["value"] is not None
    ]


class _Proofreader:
    def __init__(self, cells: Sequence[Cell], facts: Facts):
        self.cells, self.facts, self.report = cells, facts, Report()
        everything = self._facts_of(cells)
        self.meanings = Meanings(everything.data, everything.records)
        self.meanings.take_model(everything.data)
        self.derivation, self.passage = (
            self.meanings.derivation,
            Passage(self.meanings, self.report),
        )
        self.sources = Sources(
            givens=flat([datum["numbers"] for datum in everything.data if "numbers" in datum]),
            structure=[
                n for cell in cells if cell.is_code and not cell.caption for n in literals_of(cell)
            ],
        )
        self.has_data = bool(self.sources.givens)
        self.bounds = {
            abs(bound)
            for c in self.meanings.conditions(everything.records)
            for *_, bound in bounds_in(c)
        }
        for datum in (datum for datum in everything.data if datum["is_given"] and "model" in datum):
            model = restored(datum["model"])
            ends = [
                *model.support,
                *model.known.values(),
                *(e for s in model.unknowns for e in (s.low, s.high)),
            ]
            self.sources.givens += [float(end) for end in ends if end.is_number and end.is_finite]
            self.sources.structure += [abs(float(r)) for r in model.density.atoms(sp.Rational)]
        self.stated: list[Number] = []  # Every number that the text has shown so far.

    def _facts_of(self, cells: Sequence[Cell]) -> CellFacts:
        own = [self.facts[cell.line] for cell in cells if cell.is_code]
        return CellFacts(
            [d for facts in own for d in facts.data], [r for facts in own for r in facts.records]
        )

    def _fault(self, *faults: Fault) -> None:
        self.report.faults += faults

    def read(
        self, cells: Sequence[Cell], in_problem: bool = False
    ) -> list[tuple[Cell, Read, Quantities]]:
        """Test the relations of some cells, and find a source for each of their numbers."""
        results, lasting = [], list(self.passage.assumed)
        for cell in cells:
            if cell.heading and not in_problem:
                self.passage.assumed = list(lasting)
            line = cell.line - 1 if cell.is_code else cell.line
            for read in self.passage.read(
                f"{cell.caption}\n\n{cell.alt}" if cell.is_code else cell.source, line, cell.is_code
            ):
                numbered = set(self.derivation.numbers)
                results.append((cell, read, quantities_in(read, in_problem, numbered)))
                if in_problem:
                    self._take_numbers(read)
        self.passage.finish()
        if not in_problem:
            self.passage.assumed = lasting
        self._find_sources(results, in_problem)
        return results

    def _find_sources(
        self, results: Sequence[tuple[Cell, Read, Quantities]], in_problem: bool
    ) -> None:
        sources = self.sources
        chosen = [number.value for *_, found in results for number in found.chosen]
        for arithmetic in (a for *_, found in results for a in found.arithmetic):
            self.stated += arithmetic.values + arithmetic.inputs
            local = replace(sources, givens=sources.givens + chosen + [2])
            is_checked = any(
                number.rounds(value)
                for number in arithmetic.values
                for value in sources.checked
                if value not in (0, 1)
            )
            if not (arithmetic.has_names or is_checked):
                inputs = [
                    n
                    for n in arithmetic.inputs
                    if not any(n.is_value(v.value) or n.rounds(v.value) for v in arithmetic.values)
                ]
                stale = [n for n in inputs or arithmetic.inputs if not local.explain(n)]
                self._fault(*(sources.unexplained(number, in_problem) for number in stale))
                if stale:
                    continue
            sources.derived += [number.value for number in arithmetic.values]
            sources.structure += [number.value for number in arithmetic.inputs]
        for cell, _, found in results:
            extra = [
                *chosen,
                *(literals_of(cell) if cell.is_code else ()),
                *(self.bounds if in_problem else ()),
            ]
            local = replace(sources, givens=sources.givens + extra)
            numbers = found.numbers
            if not in_problem:
                numbers = [n for n in numbers if not self._is_structural(n, cell)]
            if (
                in_problem
            ):  # Only what the problem shows to be true may be stated in it as a result.
                local = replace(
                    local,
                    checked=[],
                    derived=[
                        v
                        for *_, f in results
                        for a in f.arithmetic
                        for v in (n.value for n in a.values)
                    ],
                )
            self.stated += found.numbers + found.chosen
            self._fault(
                *(sources.unexplained(n, in_problem) for n in numbers if not local.explain(n))
            )

    def _is_structural(self, number: Number, cell: Cell) -> bool:
        """Where no number is given, a whole one, as in "divides it by 4", cannot go stale."""
        is_whole = (
            all(not part.value % 1 for part in number.inputs or [number]) and "%" not in number.text
        )
        in_code = cell.is_code and any(map(number.is_value, self.sources.structure))
        return is_whole and (in_code or not (self.has_data or number.value > LARGEST_STRUCTURAL))

    def _take_numbers(self, read: Read) -> None:
        """In the problem, σ = 4 gives σ its number, and must agree with a given that is tied to σ."""
        assumed = {id(f.right) for f in read.found.findings if f.role is Role.ASSUMPTION}
        for statement in (
            s for s in read.found.statements if s.links and id(s.links[0][2]) in assumed
        ):
            left, sign, right = statement.links[0]
            line = statement.formula.line
            self._check_range(statement)
            if not trees.is_constant(right.tree) or statement.is_counting:
                continue
            if left.tree in self.meanings.tied and (
                sign == "=" or "against" in statement.formula.before
            ):
                allowed = flat(
                    [
                        fixed_value(
                            self.derivation.glossary, ("list", "", self.meanings.tied[left.tree])
                        ).tolist()
                    ]
                )
                value = float(fixed_value(Glossary(), right.tree))
                if not any(math.isclose(value, other, rel_tol=1e-9) for other in allowed):
                    self._fault(
                        (
                            line,
                            f"the problem says {left.source} {sign} {right.source}, but the given is {', '.join(written(v, None) for v in allowed)}",
                        )
                    )
                    continue
            if sign == "=" and trees.is_named(left.tree):
                self.derivation.numbers[left.tree] = right.tree

    def _check_range(self, statement: Statement) -> None:
        """A bound on a parameter or on x is an end of the model's range, or another known number."""
        glossary = self.derivation.glossary
        bounds = bounds_in(statement.tree)
        if statement.is_counting and (first := trees.literal(statement.tree[3])) is not None:
            bounds = [(statement.tree[2], "≥", float(first))]
        for variable, sign, bound in (
            bounds if glossary.model and statement.cue is not Cue.SUPPOSES else ()
        ):
            own = (
                glossary.model.x
                if variable == name("x") and glossary.model
                else glossary.unknowns.get(variable)
            )
            end = own is not None and float(own.low if sign in ">≥" else own.high)
            others = [
                *self.bounds,
                *(n for d in self._facts_of(self.cells).data for n in flat([d.get("numbers", [])])),
            ]
            if (
                own is not None
                and bound != end
                and bound not in others
                and not (own.is_integer and abs(bound - end) == 1 and sign in "<>")
            ):
                self._fault(
                    (
                        statement.formula.line,
                        f"the problem bounds {trees.spelt(variable)} by {bound:g}, but the model's range ends at {end:g}",
                    )
                )

    def setting(self, cells: Sequence[Cell], first_code: Sequence[Cell]) -> None:
        """Its plain bounds, such as n ≥ 2, hold throughout."""
        self.meanings.take_givens(self._facts_of(first_code).data)
        self._keep_conditions(self.read(cells, in_problem=True))

    def _keep_conditions(self, results: Sequence[tuple[Cell, Read, Quantities]]) -> None:
        for _, read, _ in results:
            for statement in read.found.assumed:
                names = [trees.letter(v) for v in trees.names_in(statement.tree)]
                is_general = statement.is_inequality and not any(
                    letter[:1].isupper() for letter in names
                )
                if (
                    (is_general and statement.cue is not Cue.SUPPOSES)
                    or statement.is_counting
                    or statement.chain.signs[0] == "~"
                ):
                    self.passage.assumed.insert(0, statement)

    def part(self, part: Part, is_lettered: bool) -> None:
        derivation, facts = self.derivation, self._facts_of(part.cells)
        lasting, conditions = list(self.passage.assumed), derivation.glossary.conditions
        self.meanings.take_givens(facts.data)
        self.meanings.take_model(facts.data)
        restated = self.meanings.take_results(facts.records)
        where = self.meanings.conditions(facts.records)
        derivation.glossary = derivation.glossary.with_conditions(where)
        self.sources.checked += _values(facts.records)
        if is_lettered:
            results = dict(derivation.numbers)
            derivation.replaceable = (
                self.meanings.defined_in_questions - self.meanings.labels_of_part
            )
            before = {*derivation.glossary.values, *derivation.glossary.functions}
            self._keep_conditions(self.read(part.question, in_problem=True))
            self.meanings.defined_in_questions |= {
                *derivation.glossary.values,
                *derivation.glossary.functions,
            } - before
            derivation.replaceable = set()
            derivation.numbers |= {
                key: results[key] for key in self.meanings.labels_of_part if key in results
            }
        restated += self.meanings.take_derivatives(facts.records)
        solution = self.read(part.solution)
        self._check_labels(part, restated)
        self._check_conclusion(
            [
                r
                for r in solution
                if not (r[0].is_code or r[0].place.is_mistake or r[0].place.is_about_code)
            ],
            part,
        )
        for hint in part.hints:
            self.read(hint)
        self.passage.assumed = lasting
        kept = tuple(c for c in derivation.glossary.conditions if c in conditions or c not in where)
        derivation.glossary = replace(derivation.glossary, conditions=kept)

    def _check_labels(self, part: Part, restated: Sequence[Restated]) -> None:
        lines = {call.id: call for cell in part.cells for call in cell.calls}
        for record, label, value in restated:
            outcome = relations.test(self.derivation.under(self.passage.assumed), label, "=", value)
            if outcome.status is Status.FAILS and not self.meanings.has_own_summary(record):
                self._fault(
                    (
                        lines[record["id"]].line,
                        f"the text gives {record['label']} another meaning than {record['stated']}: {outcome.detail}",
                    )
                )
        for call in lines.values():
            for number in numbers_in_words(Words(call.label or "", call.line)):
                number = replace(number, use=Use.QUANTILE) if "_" in (call.label or "") else number
                if number.value % 1 and not (
                    self.sources.explain(number)
                    or any(number.is_value(n.value) for n in self.stated)
                ):
                    self._fault(self.sources.unexplained(number, in_problem=False))

    def _check_conclusion(
        self, results: Sequence[tuple[Cell, Read, Quantities]], part: Part
    ) -> None:
        """What the solution ends in, or announces as a result, must be what was checked."""
        records = self._facts_of([cell for cell in part.cells if not cell.place.is_mistake]).records
        answers = [record for record in records if record["kind"] == "answer"]
        sentences = [
            (read.sentence.pieces[0].line + _blank_lines(read), read.sentence.words)
            for _, read, _ in results
            if not read.excused
        ]
        self._fault(*wrong_decisions(sentences, records))
        self._fault(*self._wrong_numbers([found for *_, found in results], records, answers))
        self._fault(*self._wrong_formulas(results, records, answers))

    def _wrong_numbers(
        self,
        results: Sequence[Quantities],
        records: Sequence[CheckRecord],
        answers: Sequence[CheckRecord],
    ) -> Iterator[Fault]:
        shown = [
            n
            for found in results
            for n in (
                *found.numbers,
                *found.chosen,
                *(v for a in found.arithmetic for v in a.values),
            )
        ]
        numeric = [answer for answer in answers if _values([answer])]
        absent = [
            a
            for a in numeric
            if not all(any(n.rounds(v) for n in shown) or math.isinf(v) for v in _values([a]))
        ]
        bare = [n for found in results for n in found.numbers]
        ends = [
            n
            for found in results
            for n in (
                *(a.values[-1] for a in found.arithmetic if a.values and not a.has_names),
                *found.numbers,
            )
        ]
        last = max(reversed(ends), key=lambda number: number.line, default=None)
        suspects = [
            n
            for n in bare
            if n.use is Use.RESULT
            and (absent or (n is last and numeric and abs(n.value) not in (0, 1)))
            and not self.sources.is_computed(n)
        ]
        is_symbolic = any(
            entry["value"] is None for answer in answers for entry in answer["entries"]
        )
        if (
            last
            and numeric
            and absent == numeric
            and not is_symbolic
            and not any(map(last.rounds, _values(records)))
        ):
            suspects.append(last)
        for number in dict.fromkeys(n for n in suspects if self.sources.explain(n)):
            expected = " and ".join(
                f"{answer['id']} is {answer['stated']}" for answer in absent or numeric
            )
            yield number.line, f"the text concludes {number.text}, but {expected}"

    def _wrong_formulas(
        self,
        results: Sequence[tuple[Cell, Read, Quantities]],
        records: Sequence[CheckRecord],
        answers: Sequence[CheckRecord],
    ) -> Iterator[Fault]:
        shown = [(member, line, is_result, read.found.glossary) for _, read, found in results for member, line, is_result in found.formulas
                 if not trees.is_constant(member.tree) and member.tree[0] not in ("apply", "list") and not trees.is_named(member.tree)]  # fmt: skip

        def is_same(glossary: Glossary, tree: Tree, entry: Tree) -> bool:
            return (
                tree == entry
                or relations.test(glossary, tree, "=", entry).status is not Status.FAILS
            )

        for answer in answers:
            for entry in (entry for entry in entries_of(answer) if entry[0] != "value"):
                names = set(trees.names_in(entry))
                alike = [item for item in shown if set(trees.names_in(item[0].tree)) == names]
                suspects = [item for item in alike if item[2]]
                if not suspects or any(
                    is_same(glossary, member.tree, entry)
                    for member, _, _, glossary in shown
                    if set(trees.names_in(member.tree)) & names
                ):
                    continue
                others = [other for record in records for other in entries_of(record)]
                for member, line, _, glossary in suspects:
                    if not any(is_same(glossary, member.tree, other) for other in others):
                        yield (
                            line,
                            f"the text concludes {member.source}, but {answer['id']} is {answer['stated']}",
                        )

    def finish(self) -> Report:
        words = " ".join(cell.text for cell in self.cells)
        lines = {(cell.line, given.name): given for cell in self.cells for given in givens_in(cell)}
        givens = [
            (given.statement.lineno, datum["name"], datum["numbers"])
            for line, facts in self.facts.items()
            for datum in facts.data
            if "numbers" in datum
            and (given := lines.get((line, datum["name"])))
            and not given.excuse
        ]
        self._fault(*missing_givens(givens, self.stated, words))
        return Report(self.report.relations, sorted(set(self.report.faults)))


def _blank_lines(read: Read) -> int:
    first = read.sentence.pieces[0].text
    return first[: len(first) - len(first.lstrip())].count("\n")


def proofread_exercise(exercise: Exercise, facts: Facts) -> Report:
    reader, common, parts = _Proofreader(exercise.cells, facts), exercise.common, exercise.parts
    reader.setting(common.question, next(iter(parts.values())).cells)
    numbers = dict(reader.derivation.numbers)
    if "" not in parts:
        reader.read(common.solution)
    for letter, part in parts.items():
        reader.derivation.numbers |= numbers
        reader.part(part, is_lettered=bool(letter))
    for hint in common.hints if "" not in parts else ():
        reader.read(hint)
    return reader.finish()


def proofread_recap(cells: Sequence[Cell], facts: Facts) -> Report:
    reader = _Proofreader(cells, facts)
    everything = reader._facts_of(cells)
    reader.meanings.take_givens(everything.data)
    reader.sources.checked += _values(everything.records)
    reader.sources.givens += reader.sources.structure + list(range(2, 10))
    reader.read(cells)
    return reader.finish()
