"""Following a text sentence by sentence: its definitions are noted, and its claims tested."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..formulas.reading import Chain, Member, Tree
from . import naming, relations, roles, trees
from .comparison import Outcome, Status
from .equivalence import equivalent
from .glossary import Glossary
from .solving import Solving, solving, with_the_slip_placed
from .statements import (
    INEQUALITIES,
    Cue,
    Finding,
    Formula,
    Role,
    Statement,
    clauses_of,
    statements_in,
    unreadable,
)
from .trees import ZERO, name


@dataclass
class Sentence:
    """All that was found in one sentence. ``glossary`` is under the assumptions made in it."""

    findings: list[Finding] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    assumed: list[Statement] = field(default_factory=list)
    glossary: Glossary = field(default_factory=Glossary)


class Derivation:
    """One text, read from its start.

    Attributes:
        numbers: the problem's values of names. Only a relation that is in numbers takes them.
        replaceable: names and functions that the text may define anew.
        adopted: estimators whose confirmed formula stands in for them.
    """

    def __init__(self, glossary: Glossary | None = None, *, latex: bool):
        self.glossary, self.latex = glossary or Glossary(), latex
        self.numbers: dict[Tree, Tree] = {}
        self.replaceable: set[Tree] = set()
        self.adopted: set[Tree] = set()
        self._defined_early: set[tuple[Formula, Tree]] = set()

    def _statements(self, formula: Formula, cue: Cue = Cue.NONE) -> list[Statement]:
        return list(
            statements_in(formula, clauses_of(formula.text, self.glossary, self.latex), cue)
        )

    def declared(self, text: str) -> list[Statement]:
        """The statements of a mark, or of ``where=``. What cannot be read is a ValueError."""
        for clause in clauses_of(text, self.glossary, self.latex):
            if clause.error:
                raise ValueError(f"{clause.source!r} cannot be read: {clause.error}")
        return self._statements(Formula(text, is_declaration=True))

    def under(self, assumed: Sequence[Statement]) -> Glossary:
        glossary = self.glossary
        for statement in assumed:
            glossary = naming.assuming(glossary, statement)
        return glossary

    def read(self, formulas: Sequence[Formula], in_force: Sequence[Statement] = ()) -> Sentence:
        """Follow one sentence. What it assumes holds throughout it, and no further."""
        sentence, cues = Sentence(), [Cue.NONE]
        for formula in formulas:
            cues.append(Cue.of(formula.before, cues[-1]))
        cued = list(zip(formulas, cues[1:], strict=True))
        self._define_early(cued)
        for index, (formula, cue) in enumerate(cued):
            statements = self._statements(formula, cue)
            sentence.statements += statements
            sentence.findings += unreadable(
                formula, clauses_of(formula.text, self.glossary, self.latex)
            )
            # A condition may come after its claim. The nearer one outranks the further.
            later = list(self._attached_conditions(cued[index:]))[::-1]
            sentence.findings += self._read(statements, [*in_force, *later], sentence.assumed)
        sentence.glossary = self.under([*in_force, *sentence.assumed])
        return sentence

    def _is_assumption(self, statement: Statement) -> bool:
        is_defined = (statement.formula, statement.members[0]) in self._defined_early
        return not is_defined and roles.is_assumption(
            self.glossary, statement, self.numbers, self.latex
        )

    def _define(self, statement: Statement) -> bool:
        """Take a statement's first equation as a definition, if it is one."""
        left, right = statement.members[:2]
        key = left[1] if left[0] == "apply" else left
        if statement.chain.signs[0] != "=" or (left in self.numbers and trees.is_constant(right)):
            return False
        if glossary := naming.defining(self.glossary, left, right, anew=key in self.replaceable):
            self.glossary = glossary
            self.replaceable.discard(key)
        return bool(glossary)

    def _define_early(self, cued: Sequence[tuple[Formula, Cue]]) -> None:
        """In "n/T, with T = ΣX", a name is used before it is defined."""
        self._defined_early = set()
        for formula, cue in cued:
            statements = [
                statement for statement in self._statements(formula, cue) if statement.links
            ]
            for statement in statements:
                left = statement.members[0]
                is_aside = (
                    self.latex
                    and statement.is_beside
                    and not statement.lead
                    and left in trees.walk(statements[0].tree)
                )
                if (
                    (statement.cue is Cue.CHOOSES or is_aside)
                    and not self._is_assumption(statement)
                    and self._define(statement)
                ):
                    self._defined_early.add((formula, left))

    def _attached_conditions(self, cued: Sequence[tuple[Formula, Cue]]) -> Iterator[Statement]:
        for formula, cue in cued:
            for statement in (
                s for s in self._statements(formula, cue) if s.links and not s.is_note
            ):
                is_own_range = formula is cued[0][0] and roles.is_range(self.glossary, statement)
                if (statement.cue.assumes or is_own_range) and self._is_assumption(statement):
                    yield statement

    def _read(
        self, statements: list[Statement], around: list[Statement], assumed: list[Statement]
    ) -> Iterator[Finding]:
        """The statements of one formula. Those that assume something are added to ``assumed``."""
        first = next((statement for statement in statements if not statement.is_note), None)
        mark = self._mark(first.formula) if first else None
        if first and mark and mark[0] != "chain":
            yield self._tied(first, mark, [*around, *assumed])
        pending = [statement for statement in statements if statement.links]
        while pending:
            statement, in_force, done = pending[0], [*around, *assumed], 1
            restated = mark if statement is first and mark and mark[0] == "chain" else None
            if not INEQUALITIES.isdisjoint(statement.chain.signs):
                done += next(
                    (i for i, later in enumerate(pending[1:]) if not later.restates),
                    len(pending) - 1,
                )
            if done > 1 or restated:
                yield from self._equivalents(pending[:done], restated, in_force)
            elif self._is_assumption(statement):
                assumed += [] if statement.is_note else [statement]
                yield from (statement.finding(link, Role.ASSUMPTION) for link in statement.links)
            elif solved := solving(self.glossary, pending):
                yield from self._solve(solved, in_force)
                done = len(solved.equations) + 1
            else:
                yield from self._follow(statement, in_force)
            del pending[:done]

    def _follow(
        self,
        statement: Statement,
        assumed: Sequence[Statement],
        at_the_end: Mapping[Tree, Tree] | None = None,
    ) -> Iterator[Finding]:
        """``at_the_end`` holds a solution, for the last link of an equation being solved."""
        for index, link in enumerate(statement.links):
            is_early = (statement.formula, link[0].tree) in self._defined_early
            if index == 0 and not at_the_end and (is_early or self._define(statement)):
                yield statement.finding(link, Role.DEFINITION)
                continue
            glossary = self.under(assumed)
            if at_the_end and index == len(statement.links) - 1:
                glossary = glossary.with_values(at_the_end)
            outcome = self._claim(glossary, statement, index)
            if outcome.status is Status.HOLDS and index == 0 and link[1] == "=" and not at_the_end:
                self._adopt(link[0].tree, link[2].tree, assumed)
            yield statement.finding(link, Role.CLAIM, outcome)

    def _readings(
        self, glossary: Glossary, statement: Statement, index: int
    ) -> Iterator[tuple[Glossary, Tree]]:
        """The settings in which a link may be meant, each with its left side, likeliest first."""
        (left, right), signs = statement.members[index : index + 2], statement.chain.signs
        has_number = trees.is_constant(left) or trees.is_constant(right)
        has_data = any(
            value % 1 or value > 2 for side in (left, right) for value in trees.literals_in(side)
        )
        in_numbers = replace(glossary, values={**self.numbers, **glossary.values})
        if has_number or (has_data and self.numbers):
            yield in_numbers, left
        if not has_number:
            yield glossary, left
        if statement.cue is Cue.SOLVES and glossary.model:
            own = map(name, glossary.model.parameters)
            yield (
                glossary.with_values(
                    {parameter: ("accent", "hat", parameter) for parameter in own}
                ),
                left,
            )
        is_rounded_result = (
            signs[index] == "≈"
            and trees.literal(right) is not None
            and set(signs[:index]) <= {"=", "≈"}
        )
        if index and is_rounded_result and not trees.is_constant(statement.members[0]):
            yield (
                in_numbers,
                statement.members[0],
            )  # The working was rounded, and the result was not.

    def _claim(self, glossary: Glossary, statement: Statement, index: int) -> Outcome:
        (left, right), sign, outcomes = (
            statement.members[index : index + 2],
            statement.chain.signs[index],
            [],
        )
        for setting, side in self._readings(glossary, statement, index):
            outcomes.append(relations.test(setting, side, sign, right))
            if outcomes[-1].status is Status.HOLDS:
                return outcomes[-1]
        stray = naming.stray_name(glossary.with_values(self.numbers), left, right)
        if stray and outcomes[0].status is Status.FAILS:
            return Outcome(
                Status.UNDECIDED, f"{trees.spelt(stray)} has no meaning; define it first"
            )
        return outcomes[0]

    def _adopt(self, left: Tree, right: Tree, assumed: Sequence[Statement]) -> None:
        """A confirmed formula for an MLE or a conditional mean is quicker and finer to use."""
        glossary = self.glossary
        is_conditional = any(
            node[0] == "apply" and node[-1][0] == "given"
            for node in trees.walk(glossary.values.get(left, trees.NONE))
        )
        is_general = all(
            statement.is_inequality for statement in assumed
        ) and not trees.is_constant(right)
        if (
            (glossary.estimated(left) or is_conditional)
            and is_general
            and left not in glossary.mentions(right)
        ):
            self.glossary = glossary.with_values({left: right})
            self.adopted.add(left)

    def _solve(self, solved: Solving, assumed: Sequence[Statement]) -> Iterator[Finding]:
        value, solution, ends = solved.value(self.glossary), solved.solution, []
        for equation in solved.equations:
            *identities, last = self._follow(equation, assumed, {solved.unknown: value})
            yield from identities
            ends.append(last)
        if solution.members[0] == solved.unknown:
            found = solution.finding(solution.links[0], Role.CLAIM, ends[-1].outcome)
            rest = list(
                self._follow(solution.between(1, len(solution.links)), assumed, {ZERO: ZERO})
            )
        else:
            found, *rest = self._follow(solution, assumed)
        is_written = value == solution.members[1]
        yield from with_the_slip_placed(ends, found) if is_written else [*ends, found]
        yield from rest

    def _equivalents(
        self, steps: Sequence[Statement], previous: Tree | None, assumed: Sequence[Statement]
    ) -> Iterator[Finding]:
        """Conditions joined by ⇔, ⇒ or "that is". A mark may give the one before them."""
        conditions = []
        for step in steps:  # In Z = … > z and n ≥ n* = …, the equations stand apart.
            signs = step.chain.signs
            places = [index for index, sign in enumerate(signs) if sign in INEQUALITIES] or [0]
            for equations in (step.between(0, places[0]), step.between(places[-1] + 1, len(signs))):
                yield from self._follow(equations, assumed) if equations.links else ()
            conditions.append(step.between(places[0], places[-1] + 1))
        outcomes = [
            equivalent(self.under(assumed), before, condition.tree, both_ways=condition.lead != "⇒")
            for before, condition in zip(
                [previous, *(c.tree for c in conditions)], conditions, strict=False
            )
            if before
        ]
        for condition, outcome in zip(
            conditions, outcomes if previous else [outcomes[0], *outcomes], strict=True
        ):
            yield from (condition.finding(link, Role.CLAIM, outcome) for link in condition.links)

    def _mark(self, formula: Formula) -> Tree | None:
        if not formula.same_as:
            return None
        items = [statement.tree for statement in self._statements(Formula(formula.same_as))]
        return items[0] if len(items) == 1 else ("list", "", *items)

    def _tied(self, statement: Statement, mark: Tree, assumed: Sequence[Statement]) -> Finding:
        """A mark has said whose value a formula is. A decimal may be a rounding."""
        member = statement.chain.members[0]
        is_decimal = (value := trees.literal(member.tree)) is not None and value % 1
        hidden = Member(mark, statement.formula.same_as, member.line, member.row)
        claim = Statement(statement.formula, Chain((hidden, member), ("≈" if is_decimal else "=",)))
        return claim.finding(claim.links[0], Role.CLAIM, self._claim(self.under(assumed), claim, 0))
