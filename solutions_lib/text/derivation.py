"""Following a text line by line: what defines a name, what is assumed, and what is claimed.

Which of these a relation is depends on its form and on what has a meaning so far. It never depends
on whether the relation is true, so a wrong line cannot pass for a definition or an assumption.
"""

import enum
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..formulas.reading import Chain, Clause, Member, Tree, read_clauses
from . import relations, trees
from .comparison import Outcome, Status, equivalent
from .evaluation import signature
from .glossary import AVERAGES, SAMPLE, Function, Glossary, Span
from .trees import DOTS, SIZE, ZERO, letter, name

INEQUALITIES = frozenset({"<", ">", "≤", "≥", "≠", "∈", "∉"})
# Words before a relation that make it a supposition, and those that may give a name a value.
_SUPPOSES = re.compile(r"\b(?:if|when|whenever|unless|whether|while|until|suppose|assume|given|needs?|requires?|against|cases?|event|rule|region)(?: that| only)?\W*$", re.I)
_CHOOSES = re.compile(r"\b(?:for|with|at|take|taking|put|putting|let|set|setting|where|as|from|before|after|past)(?: every| all| any| each)?\W*$", re.I)
_GOES_ON = re.compile(r"\W*(?:and|or|and with|and at|and for)?\W*")
_CONCLUDES = re.compile(r"\b(?:so|hence|thus|therefore|then|gives?|means)(?: that)?\W*$", re.I)


class Role(enum.Enum):
    CLAIM = "claim"
    DEFINITION = "definition"
    ASSUMPTION = "assumption"


@dataclass(frozen=True)
class Formula:
    """Some mathematics, with the words between it and the formula before it."""

    text: str
    line: int
    is_displayed: bool
    before: str = ""
    same_as: str = ""  # The value or condition that an author's mark ties it to.
    offset: int = 0
    is_caption: bool = False  # A caption says at which values its figure was drawn.


@dataclass(frozen=True)
class Finding:
    """One relation, and what became of it. ``row`` counts the rows of its display from 0."""

    formula: Formula
    left: Member
    sign: str
    right: Member
    role: Role
    outcome: Outcome | None = None
    is_displayed: bool = False

    @property
    def line(self) -> int:
        return self.formula.line + self.right.line

    @property
    def text(self) -> str:
        return " ".join(f"{self.left.source} {self.sign} {self.right.source}".split())

    @property
    def is_confirmed(self) -> bool:
        return self.outcome is not None and self.outcome.status is Status.HOLDS


@dataclass
class Statement:
    """A chain with its surroundings. ``cue`` is "supposes", "chooses", "concludes" or empty."""

    formula: Formula
    chain: Chain
    lead: str
    cue: str
    is_displayed: bool
    others: tuple[Tree, ...] = ()  # The s of "s, t ≥ 0", or the 2, … of "x = 1, 2, …".

    @property
    def tree(self) -> Tree:
        members = [member.tree for member in self.chain.members]
        return ("chain", " ".join(self.chain.signs), *members) if self.chain.signs else members[0]

    @property
    def links(self) -> list[tuple[Member, str, Member]]:
        members = self.chain.members
        return list(zip(members, self.chain.signs, members[1:], strict=False))

    @property
    def is_inequality(self) -> bool:
        return bool(self.chain.signs) and set(self.chain.signs) <= INEQUALITIES


@dataclass
class Sentence:
    """All that was found in one sentence. ``glossary`` holds the assumptions made in it."""

    findings: list[Finding] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    assumed: list[Statement] = field(default_factory=list)
    glossary: Glossary = field(default_factory=Glossary)


def _cue(words: str, previous: str) -> str:
    if _GOES_ON.fullmatch(words):
        return previous if previous != "concludes" or words.strip(" ,") else ""
    patterns = {"supposes": _SUPPOSES, "chooses": _CHOOSES, "concludes": _CONCLUDES}
    return next((cue for cue, pattern in patterns.items() if pattern.search(words)), "")


def _has_relation(text: str) -> bool:
    return bool(re.search(r"[=<>≤≥≈∝]|\\(?:[lg]eq?|approx|propto|to)(?![a-z])", text))


class Derivation:
    """``numbers`` holds the problem's values of names, for the relations that are in numbers."""

    def __init__(self, glossary: Glossary | None = None, *, latex: bool):
        self.glossary, self.latex = glossary or Glossary(), latex
        self.numbers: dict[Tree, Tree] = {}
        self._defined_early: set[tuple[Formula, Tree]] = set()
        self.replaceable: set[Tree] = set()  # Names that the text may define anew.

    def clauses(self, text: str) -> tuple[Clause, ...]:
        glossary = self.glossary
        names = {v[1] for v in (*glossary.unknowns, *glossary.values, *glossary.spans) if v[0] == "name"}
        if self.latex:  # A letter may be a value and a function too, as η and η(θ) are.
            names &= {"d", "psi", "E", "P", "F", "L", "I", "f", "phi"}
        callables = {key for key in glossary.functions if trees.is_named(key)}
        callables |= {trees.base(key) for key in callables if "given" in trees.accents(key)}
        own = {"P", "f", "F", "L", "I", "phi"} - names if glossary.model else {"P"}
        values = names - {letter(key) for key in callables}
        return read_clauses(text, names=values, callables=callables | set(map(name, own)), latex=self.latex)

    def _statements(self, formula: Formula, cue: str) -> Iterator[Statement | Finding]:
        clauses = self.clauses(formula.text)
        # A note is read before its row, since it may name what the row uses.
        for clause in sorted(clauses, key=lambda clause: not clause.is_note):
            if clause.error and (formula.is_displayed or _has_relation(clause.source)):
                member = Member(trees.NONE, clause.source, clause.line, clause.row)
                outcome = Outcome(Status.UNDECIDED, f"it cannot be read: {clause.error}")
                yield Finding(formula, replace(member, source=""), "", member, Role.CLAIM, outcome, formula.is_displayed)
            if clause.lead or clause is not clauses[0]:
                cue = "supposes" if clause.lead == "colon" else _cue(clause.lead or "so", cue)
                cue = "" if cue == "concludes" and not clause.lead else cue
            relations = [chain for chain in clause.chains if chain.signs]
            bare = tuple(chain.members[0].tree for chain in clause.chains if not chain.signs)
            is_displayed = formula.is_displayed and not clause.is_note
            for chain in relations or clause.chains:
                yield Statement(formula, chain, clause.lead, cue, is_displayed, bare if relations else ())

    def statements(self, text: str) -> list[Statement]:
        """The statements of a condition or a declaration, which must be readable."""
        found = list(self._statements(Formula(text, 1, is_displayed=False), ""))
        for clause in self.clauses(text):
            if clause.error:
                raise ValueError(f"{clause.source!r} cannot be read: {clause.error}")
        return [statement for statement in found if isinstance(statement, Statement)]

    def is_unknown(self, variable: Tree) -> bool:
        """Whether an equation can give this name a meaning."""
        glossary = self.glossary
        if variable in self.replaceable or (variable == name("S") and variable not in glossary.values):
            return True
        is_reserved = variable[1] in ("e", "pi", "oo") or variable in glossary.constants
        return not (is_reserved or glossary.has_meaning(variable) or glossary.is_variable(variable))

    def defined_by(self, left: Tree, right: Tree, *, anew: bool = False) -> Glossary | None:
        """The glossary with ``left = right`` as a definition, if that is what it is."""
        glossary = self.glossary
        if left[0] == "^" and left[2] == ("number", "2") and trees.is_named(left[1]):
            if left[1] == name("S") and not anew:
                return None
            left, right = left[1], ("call", "sqrt", right)
        key, arguments = left, list[Tree]()
        if left[0] == "apply":
            key, arguments = signature(left)
            if key[0] == "sub" and letter(key[2]) in trees.INDICES and key[2] in glossary.mentions(right):
                key, arguments = ("family", key[1]), [key[2], *arguments]
            head = left[1]
            while head[0] == "prime":
                head = head[1]
            is_taken = head in glossary.functions or key in glossary.functions or letter(head) in (*AVERAGES, "phi", "Phi")
            is_taken = is_taken or (glossary.is_of_the_model(head) and (key == left[1] and (head[0] == "name" or letter(head) != "f" or letter(head[2]).isupper())))
            is_new = anew or key in self.replaceable or not is_taken
            if not (is_new and all(map(trees.is_named, arguments))):
                return None
        elif not trees.is_named(left) or not (anew or self.is_unknown(left)):
            return None
        elif left[0] == "sub" and letter(left[2]) in ("i", "j") and left[2][0] == "name":
            key, arguments = ("sub", left[1]), [left[2]]
        elif left in glossary.mentions(right):
            return None
        self.replaceable.discard(key)
        if arguments:
            return replace(glossary, functions={**glossary.functions, key: Function(tuple(arguments), right)})
        return glossary.with_values({left: right})

    def assuming(self, glossary: Glossary, statement: Statement) -> Glossary:
        """The glossary under a condition or a hypothesis."""
        left, sign, right = statement.links[0]
        if sign == "→":
            return replace(glossary, approach=(left.tree, right.tree))
        if sign == "~":
            return replace(glossary, variables={**glossary.variables, left.tree: right.tree})
        if sign == "∈" and right.tree in (name("integers"), name("reals")):
            spans = {v: Span(integer=right.tree == name("integers")) for v in (left.tree, *statement.others)}
            return replace(glossary, spans={**glossary.spans, **spans})
        if DOTS in statement.others:
            return _counting(glossary, left.tree, right.tree, statement.others[-1])
        if sign != "=" or len(statement.links) > 1 and not _sets_a_name(glossary, left.tree, right.tree):
            swaps = ({left.tree: other} for other in (left.tree, *statement.others) if trees.is_named(other) or other == left.tree)
            return glossary.with_conditions(trees.substituted(statement.tree, swap) for swap in swaps)
        for variable, formula in ((left.tree, right.tree), (right.tree, left.tree)):
            if variable[:2] == ("call", "sqrt") and trees.is_constant(formula):
                variable, formula = variable[2], ("^", formula, ("number", "2"))
            elif variable[0] == "^" and variable[2] == ("number", "2") and trees.is_constant(formula):
                variable, formula = variable[1], ("call", "sqrt", formula)
            if _sets_a_name(glossary, variable, formula):
                return _set(glossary, variable, formula)
        return glossary.with_conditions([statement.tree])

    def _is_range(self, statement: Statement) -> bool:
        """Such as 0 < θ < 1 or x = 1, 2, …"""
        has_variable = any(
            trees.is_named(m.tree) and not self.glossary.is_of_the_model(m.tree) for m in statement.chain.members
        )
        return has_variable and (statement.is_inequality or DOTS in statement.others)

    def _is_assumption(self, statement: Statement, is_first: bool) -> bool:
        glossary, (left, sign, right) = self.glossary, statement.links[0]
        if (statement.formula.same_as and statement.is_inequality) or (statement.formula, left.tree) in self._defined_early:
            return False
        if statement.is_displayed:
            is_beside = not is_first and statement.lead not in ("⇒", "⇔") and "that is" not in statement.lead
            is_worded = bool(statement.lead) and statement.cue in ("supposes", "chooses")
            if not (is_worded or (is_beside and self.latex and self._is_range(statement)) or sign == "~"):
                return False
        if statement.formula.is_caption and sign == "=" and trees.is_constant(right.tree) and len(statement.links) == 1 and left.tree[0] != "apply":
            return True
        if sign == "↦" or DOTS in statement.others:
            return True
        if sign in ("→", "~"):
            return trees.is_named(left.tree) and (statement.cue in ("supposes", "chooses") or not glossary.has_meaning(left.tree))
        if statement.is_inequality:
            if statement.cue in ("supposes", "chooses"):
                return True
            is_of_model = any(
                glossary.is_of_the_model(node[1] if node[0] == "apply" else node) and letter(node[1] if node[0] == "apply" else node) != "P"
                for member in statement.chain.members for node in trees.walk(member.tree)
                if node[0] in ("apply", "prime") 
            )  # fmt: skip
            is_numeric = all(trees.is_constant(member.tree) for member in statement.chain.members)
            has_no_variable = not any(trees.is_named(m.tree) for m in statement.chain.members)
            return not (is_of_model or is_numeric or (statement.cue == "concludes" and has_no_variable))
        if statement.cue == "supposes" and len(statement.links) > 1:
            return True
        if sign != "=" or left.tree in glossary.mentions(right.tree):
            return statement.cue == "supposes"
        if trees.is_named(left.tree) and self.is_unknown(left.tree):
            is_number = trees.is_constant(right.tree) and not statement.is_displayed
            return is_number and (left.tree not in self.numbers or statement.cue in ("supposes", "chooses"))
        if glossary.is_variable(left.tree):
            is_known = left.tree in self.numbers and trees.is_constant(right.tree)
            return not is_known or statement.cue in ("supposes", "chooses")
        is_choice = statement.cue == "chooses" and trees.is_named(left.tree) and trees.is_constant(right.tree)
        return statement.cue == "supposes" or is_choice

    def _in_numbers(self, glossary: Glossary, members: Sequence[Member]) -> Glossary:
        """A relation that is worked in the problem's numbers is tested at them."""
        is_numeric = any(trees.is_constant(member.tree) for member in members)
        has_data = any(value % 1 or value > 2 for m in members for value in trees.literals_in(m.tree))
        if not (is_numeric or has_data) or not self.numbers:
            return glossary
        return replace(glossary, values={**self.numbers, **glossary.values})

    def _claim(self, glossary: Glossary, statement: Statement, index: int) -> Outcome:
        left, sign, right = statement.links[index]
        here = self._in_numbers(glossary, [left, right])
        outcome = relations.test(here, left.tree, sign, right.tree)
        if outcome.status is not Status.HOLDS and here is not glossary and not any(trees.is_constant(m.tree) for m in (left, right)):
            general = relations.test(glossary, left.tree, sign, right.tree)
            outcome = general if general.status is Status.HOLDS else outcome
        if outcome.status is not Status.HOLDS and index and sign == "≈":
            # The working may have been rounded along the way, and the result not.
            first = statement.chain.members[0]
            if trees.literal(right.tree) is not None and set(statement.chain.signs[:index]) <= {"=", "≈"}:
                direct = relations.test(here, first.tree, sign, right.tree)
                outcome = direct if direct.status is Status.HOLDS and not trees.is_constant(first.tree) else outcome
        if outcome.status is Status.FAILS and (stray := _stray_name(here, left.tree, right.tree)):
            return Outcome(Status.UNDECIDED, f"{trees.spelt(stray)} has no meaning; define it first")
        return outcome

    def _follow(self, statement: Statement, assumed: Sequence[Statement], fixed: dict[Tree, Tree]) -> Iterator[Finding]:
        for index, (left, sign, right) in enumerate(statement.links):
            defined = None
            if sign == "=" and not fixed:
                defined = self.defined_by(left.tree, right.tree) if index == 0 else None
            if index == 0 and (statement.formula, left.tree) in self._defined_early:
                defined = self.glossary
            if defined:
                self.glossary = defined
                yield Finding(statement.formula, left, sign, right, Role.DEFINITION)
                continue
            glossary = self.under(assumed)
            if index == len(statement.links) - 1 or right.tree == ZERO:
                for variable, formula in fixed.items():
                    glossary = _set(glossary, variable, formula)
            outcome = self._claim(glossary, statement, index)
            if outcome.status is Status.HOLDS and sign == "=" and index == 0 and not fixed:
                self._adopt(left.tree, right.tree, assumed)
            yield Finding(statement.formula, left, sign, right, Role.CLAIM, outcome)

    def _adopt(self, left: Tree, right: Tree, assumed: Sequence[Statement]) -> None:
        """A confirmed formula for an MLE or a conditional mean is quicker and finer than they are."""
        glossary = self.glossary
        formula = glossary.values.get(left, left)
        is_slow = glossary.estimated(left) or (left != formula and any(n[0] == "given" for n in trees.walk(formula)))
        is_general = all(s.is_inequality for s in assumed) and not trees.is_constant(right)
        if is_slow and is_general and left not in glossary.mentions(right):
            self.glossary = glossary.with_values({left: right})

    def under(self, assumed: Sequence[Statement]) -> Glossary:
        glossary = self.glossary
        for statement in assumed:
            glossary = self.assuming(glossary, statement)
        return glossary

    def _solved(self, statements: Sequence[Statement]) -> tuple[list[Statement], Tree] | None:
        """Equations that lead from the first statement to a solution, and the unknown."""
        first, glossary = statements[0], self.glossary
        if not first.is_displayed or first.chain.signs[-1] != "=":
            return None
        for count, last in enumerate(statements[1:], 2):
            if not last.is_displayed or last.chain.signs[0] != "=":
                return None
            solution = last.chain.members[0].tree
            unknown = trees.without_accent(solution)
            if not trees.is_named(solution) or unknown not in glossary.mentions(first.tree):
                continue
            is_free = glossary.is_variable(unknown) or self.is_unknown(unknown)
            is_set = first.chain.members[-1].tree == ZERO or statements[1].lead == "⇒"
            is_matched = solution == unknown or len(first.links) == 1 and SAMPLE in glossary.mentions(first.tree) and not glossary.estimated(solution)
            is_definition = trees.is_named(first.chain.members[0].tree) and self.is_unknown(first.chain.members[0].tree)
            is_of_model = first.chain.members[0].tree[0] == "apply" and letter(first.chain.members[0].tree[1]) in ("ell", "L", "f")
            if is_free and not is_definition and (is_set or (is_matched and not is_of_model)):
                return list(statements[:count]), unknown
            return None
        return None

    def _solve(self, steps: list[Statement], unknown: Tree, assumed: Sequence[Statement]) -> list[Finding]:
        """Put the solution into each equation. A slip lies where they stop agreeing with the first."""
        *equations, last = steps
        solution, sign, formula = last.links[0]
        is_known = solution.tree != unknown and self.glossary.has_meaning(solution.tree)
        fixed = {unknown: solution.tree if is_known else formula.tree}
        found = [list(self._follow(equation, assumed, fixed)) for equation in equations]
        if solution.tree == unknown:
            found.append([Finding(last.formula, solution, sign, formula, Role.CLAIM, found[-1][-1].outcome)])
            rest = replace(last, chain=Chain(last.chain.members[1:], last.chain.signs[1:]))
            found[-1] += self._follow(rest, assumed, {ZERO: ZERO}) if rest.links else []
        else:
            found.append(list(self._follow(last, assumed, {})))
        ends = [findings[-1].outcome for findings in found[:-1]]
        if not is_known and ends[0] and ends[0].status is Status.FAILS:
            # The equations that the written solution fails are the right ones.
            wrong = next((i for i, end in enumerate(ends) if end and end.status is not Status.FAILS), len(ends))
            detail = f"its solution does not solve the line above: {ends[wrong - 1].detail}"  # type: ignore[union-attr]
            for findings in found[:wrong]:
                findings[-1] = replace(findings[-1], role=Role.ASSUMPTION, outcome=None)
            place = 0 if wrong == len(ends) else -1
            found[wrong][place] = replace(found[wrong][place], role=Role.CLAIM, outcome=Outcome(Status.FAILS, detail))
        return [finding for findings in found for finding in findings]

    def _conditions(self, steps: Sequence[Statement], assumed: Sequence[Statement]) -> Iterator[Finding]:
        """Conditions joined by ⇔, ⇒ or "that is", or tied by a mark to one that they restate."""
        previous = self._mark(steps[0].formula) if steps[0].formula.same_as and steps[0].lead == "" else None
        for index, step in enumerate(steps):
            condition = step
            if len(step.links) > 1 and step.chain.signs[0] == "=":  # Z = … > z, or n ≥ n* = …
                yield from self._follow(replace(step, chain=Chain(step.chain.members[:2], ("=",))), assumed, {})
                condition = replace(step, chain=Chain(step.chain.members[1:], step.chain.signs[1:]))
            elif len(step.links) > 1 and step.chain.signs[-1] == "=":
                yield from self._follow(replace(step, chain=Chain(step.chain.members[-2:], ("=",))), assumed, {})
                condition = replace(step, chain=Chain(step.chain.members[:-1], step.chain.signs[:-1]))
            other = previous or steps[1].tree
            both_ways = (steps[1] if not previous else step).lead != "⇒"
            pair = (other, condition.tree) if previous else (condition.tree, other)
            outcome = equivalent(self.under(assumed), *pair, both_ways)  # type: ignore[call-arg]
            yield from (Finding(step.formula, *link, Role.CLAIM, outcome) for link in condition.links)
            previous = condition.tree

    def _mark(self, formula: Formula) -> Tree:
        found = [s for s in self._statements(Formula(formula.same_as, 1, False), "") if isinstance(s, Statement)]
        return found[0].tree if len(found) == 1 else ("list", "", *(s.tree for s in found)) if found else trees.NONE

    def _tied(self, statement: Statement, assumed: Sequence[Statement]) -> Finding:
        """A mark has said whose value a formula is."""
        member = statement.chain.members[0]
        mark = Member(self._mark(statement.formula), statement.formula.same_as, member.line, member.row)
        is_decimal = (value := trees.literal(member.tree)) is not None and value % 1
        claim = replace(statement, chain=Chain((mark, member), ("≈" if is_decimal else "=",)))
        return Finding(statement.formula, *claim.links[0], Role.CLAIM, self._claim(self.under(assumed), claim, 0))

    def read(self, formulas: Sequence[Formula], in_force: Sequence[Statement] = ()) -> Sentence:
        """Follow one sentence. What it assumes holds throughout it, and no further."""
        sentence, assumed, cue, cues = Sentence(), list[Statement](), "", []
        for formula in formulas:
            cues.append(cue := _cue(formula.before, cue) if cues or formula.before.strip() else "")
        self._defined_early = self._define_early(formulas, cues)
        for index, formula in enumerate(formulas):
            # A condition may come after its claim. One that came before outranks it.
            later = [s for f, c in zip(formulas[index:], cues[index:], strict=True) for s in self._trailing(f, c, f is formula)]
            found = list(self._statements(formula, cues[index]))
            sentence.findings += [finding for finding in found if isinstance(finding, Finding)]
            statements = [statement for statement in found if isinstance(statement, Statement)]
            sentence.statements += statements
            displayed = {id(m) for s in statements if s.is_displayed for m in s.chain.members}
            for finding in self._read(statements, [*in_force, *later[::-1]], assumed):
                is_displayed = id(finding.right) in displayed and finding.left.source != formula.same_as
                sentence.findings.append(replace(finding, is_displayed=is_displayed))
        sentence.assumed, sentence.glossary = assumed, self.under([*in_force, *assumed])
        return sentence

    def _define_early(self, formulas: Sequence[Formula], cues: Sequence[str]) -> set[tuple[Formula, Tree]]:
        """In "n/T, with T = ΣX", the name is used before it is defined."""
        defined = set()
        for formula, cue in zip(formulas, cues, strict=True):
            found = [s for s in self._statements(formula, cue) if isinstance(s, Statement) and s.links]
            for index, statement in enumerate(found):
                left, sign, right = statement.links[0]
                is_afterthought = statement.cue == "chooses" or (index and statement.is_displayed and self.latex and not statement.lead and left.tree in trees.walk(found[0].tree))
                if sign == "=" and is_afterthought and not self._is_assumption(statement, not index) and (glossary := self.defined_by(left.tree, right.tree)):
                    self.glossary = glossary
                    defined.add((formula, left.tree))
        return defined

    def _trailing(self, formula: Formula, cue: str, is_current: bool) -> Iterator[Statement]:
        statements = [s for s in self._statements(formula, cue) if isinstance(s, Statement) and s.links]
        for index, statement in enumerate(statements):
            is_attached = statement.cue in ("supposes", "chooses") or (is_current and self._is_range(statement))
            is_note = formula.is_displayed and not statement.is_displayed
            if is_attached and not is_note and self._is_assumption(statement, _is_first(statements, index)):
                yield statement

    def _read(self, statements: list[Statement], later: list[Statement], assumed: list[Statement]) -> Iterator[Finding]:
        mark = self._mark(statements[0].formula) if statements and statements[0].formula.same_as else None
        if mark and mark[0] != "chain":
            yield self._tied(next(s for s in statements if s.is_displayed or not s.formula.is_displayed), [*later, *assumed])
        statements, done = [statement for statement in statements if statement.links], 0
        while done < len(statements):
            statement, in_force, steps = statements[done], [*later, *assumed], statements[done : done + 1]
            is_condition = not set(statement.chain.signs).isdisjoint(INEQUALITIES)
            restated = mark and mark[0] == "chain" and _is_first(statements, done)
            for following in statements[done + 1 :] if is_condition else ():
                if following.lead not in ("⇒", "⇔") and "that is" not in following.lead:
                    break
                steps.append(following)
            if len(steps) > 1 or (restated and is_condition):
                yield from self._conditions(steps, in_force)
            elif self._is_assumption(statement, _is_first(statements, done)):
                if statement.is_displayed or not statement.formula.is_displayed:
                    assumed.append(statement)
                yield from (Finding(statement.formula, *link, Role.ASSUMPTION) for link in statement.links)
            elif solved := self._solved(statements[done:]):
                steps = solved[0]
                yield from self._solve(*solved, in_force)
            else:
                yield from self._follow(statement, in_force, {})
            done += len(steps)


def _is_first(statements: Sequence[Statement], index: int) -> bool:
    return not any(statement.is_displayed for statement in statements[:index])


def _sets_a_name(glossary: Glossary, variable: Tree, formula: Tree) -> bool:
    return trees.is_named(variable) and variable[1] not in ("e", "pi") and not any(node[0] == "±" for node in trees.walk(formula)) and variable not in glossary.mentions(formula)


def _set(glossary: Glossary, variable: Tree, formula: Tree) -> Glossary:
    return glossary.with_values({variable: formula}) if trees.is_named(variable) else glossary


def _counting(glossary: Glossary, variable: Tree, first: Tree, last: Tree) -> Glossary:
    """j = 1, …, m"""
    if letter(variable) in trees.INDICES and last != DOTS:
        return replace(glossary, extents={**glossary.extents, variable: last})
    if glossary.is_variable(variable) or (start := trees.literal(first)) is None:
        return glossary
    counted = replace(glossary, spans={**glossary.spans, variable: Span(float(start), integer=True)})
    return counted if last == DOTS else counted.with_conditions([("chain", "≤", variable, last)])


def _stray_name(glossary: Glossary, left: Tree, right: Tree) -> Tree | None:
    """A name on one side that nothing has introduced. It explains a mismatch better than values do."""
    bound = {n for side in (left, right) for node in trees.walk(side) if node[0] in ("over", "integral", "between")
             for part in trees.parts(node)[:1] for n in trees.names_in(part)}  # fmt: skip
    introduced = glossary.mentions(("list", "", *glossary.conditions, *glossary.spans, *glossary.values.values(), SIZE))
    for side, other in ((left, right), (right, left)):
        is_averaged = any(node[0] == "apply" for node in trees.walk(side))
        for variable in set(trees.names_in(side)) - glossary.mentions(other) - introduced - bound:
            is_free = not (glossary.has_meaning(variable) or glossary.is_variable(variable) or variable[1] in ("e", "pi", "oo", "x"))
            if is_free and (letter(variable).isupper() or (not is_averaged and any(n[0] == "apply" for n in trees.walk(other)))):
                return variable
    return None
