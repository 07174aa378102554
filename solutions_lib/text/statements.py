"""The statements of a text, each with the cue that the words before it give."""

import enum
import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..formulas.reading import Chain, Clause, Member, Tree, read_clauses
from . import trees
from .comparison import Outcome, Status
from .glossary import Glossary
from .trees import name

INEQUALITIES = frozenset({"<", ">", "≤", "≥", "≠", "∈", "∉"})
# In LaTeX these letters are functions or differentials, unless the text uses them for values.
_TWO_WAY_LETTERS = {"d", "psi", "E", "P", "F", "L", "I", "f", "phi"}


class Cue(enum.Enum):
    """Each value is the pattern of the words that come just before a formula."""

    SUPPOSES = (
        r"if|when|whenever|unless|whether|while|until|suppose|assume|provided|given|needs?|"
        r"requires?|against|cases?|event|(?:the|decision|rejection) rule|region"
    )
    CHOOSES = (
        r"for|with|at|tak(?:e|ing)|put|putting|let|set|setting|where|as|from|before|after|past"
    )
    SOLVES = r"solv(?:e|es|ing)|equations?(?: is| are| reads?)?"
    CONCLUDES = r"so|hence|thus|therefore|then|gives?|means"
    NONE = "(?!)"

    @classmethod
    @functools.lru_cache(maxsize=4096)
    def of(cls, words: str, previous: "Cue") -> "Cue":
        """After a comma or "and", the cue of the formula before goes on."""
        if re.fullmatch(r"\W*(?:and|or)?\W*", words):
            return previous
        pattern = r"\b(?:{})(?: that| only| every| all| any| each)?\W*$"
        return next(
            (cue for cue in cls if re.search(pattern.format(cue.value), words, re.I)), cls.NONE
        )

    @property
    def assumes(self) -> bool:
        return self in (Cue.SUPPOSES, Cue.CHOOSES)


class Role(enum.Enum):
    CLAIM = "claim"
    DEFINITION = "definition"
    ASSUMPTION = "assumption"


@dataclass(frozen=True)
class Formula:
    """Some mathematics, with the words between it and the formula before it."""

    text: str
    line: int = 0
    is_displayed: bool = False
    before: str = ""
    same_as: str = ""  # The value or condition that an author's mark ties it to.
    offset: int = 0
    is_caption: bool = False  # A caption says at which values its figure was drawn.
    is_declaration: bool = False  # It comes from a mark, or from where=.


Link = tuple[Member, str, Member]


@dataclass(frozen=True)
class Statement:
    """A chain of relations, or a bare formula.

    Attributes:
        lead: the words or the arrow just before it, within its formula.
        is_displayed: false for a note beside a row, as for a formula within a line.
        is_beside: whether another statement of its display comes before it.
        others: the s of "s, t ≥ 0", or the 2, … of "x = 1, 2, …".
    """

    formula: Formula
    chain: Chain
    lead: str = ""
    cue: Cue = Cue.NONE
    is_displayed: bool = False
    is_beside: bool = False
    others: tuple[Tree, ...] = ()

    @property
    def members(self) -> list[Tree]:
        return [member.tree for member in self.chain.members]

    @property
    def tree(self) -> Tree:
        signs = " ".join(self.chain.signs)
        return ("chain", signs, *self.members) if signs else self.members[0]

    @property
    def links(self) -> list[Link]:
        members = self.chain.members
        return list(zip(members, self.chain.signs, members[1:], strict=False))

    @property
    def is_inequality(self) -> bool:
        return bool(self.chain.signs) and set(self.chain.signs) <= INEQUALITIES

    @property
    def is_counting(self) -> bool:
        """Such as j = 1, …, m, or x = 0, 1 beside a formula."""
        if trees.DOTS in self.others or not (self.is_beside and self.others):
            return trees.DOTS in self.others
        first, *rest = map(trees.literal, (self.members[-1], *self.others))
        return first is not None and rest == [first + step for step in range(1, len(rest) + 1)]

    @property
    def is_note(self) -> bool:
        return self.formula.is_displayed and not self.is_displayed

    @property
    def restates(self) -> bool:
        """Whether an arrow or "that is" joins it to the statement before."""
        return self.lead in ("⇒", "⇔") or "that is" in self.lead

    def between(self, first: int, last: int) -> "Statement":
        """The links from one member to another."""
        return replace(
            self, chain=Chain(self.chain.members[first : last + 1], self.chain.signs[first:last])
        )

    def finding(self, link: Link, role: Role, outcome: Outcome | None = None) -> "Finding":
        return Finding(self.formula, *link, role, outcome, self.is_displayed)


@dataclass(frozen=True)
class Finding:
    """One relation, and what became of it. Only a claim has an outcome."""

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
    def latex(self) -> str:
        """The relation by itself, without the rows, notes and bracket sizes of its display."""
        layout = r"\\(?:left|right|[bB]igg?[lr]?)(?![a-z])"
        if r"\begin" not in self.text:
            layout += r"|&&.*?\\\\|&|\\\\"
        return re.sub(layout, " ", self.text)

    @property
    def status(self) -> Status | None:
        return self.outcome.status if self.outcome else None

    @property
    def is_confirmed(self) -> bool:
        return self.status is Status.HOLDS


def clauses_of(text: str, glossary: Glossary, latex: bool) -> tuple[Clause, ...]:
    """The glossary says which names are functions."""
    values = (*glossary.unknowns, *glossary.values, *glossary.spans)
    names = {variable[1] for variable in values if variable[0] == "name"}
    if latex:  # Any other letter may be a value and a function too, as η and η(θ) are.
        names &= _TWO_WAY_LETTERS
    callables = {key for key in glossary.functions if trees.is_named(key)}
    callables |= {trees.base(key) for key in callables if "given" in trees.accents(key)}
    standard = {"P", "f", "F", "L", "I", "phi"} - names if glossary.model else {"P"}
    names -= {trees.letter(key) for key in callables}
    callables |= {key for key in glossary.functions if key[0] == "family"}  # g_k for every k.
    for law, statistic in re.findall(r"([fF])_\{?([A-Z])", text):  # f_T(v/2) is no product.
        callables |= {("sub", name(law), name(statistic))} if law in standard else set()
    return read_clauses(
        text, names=names, callables=callables | set(map(name, standard)), latex=latex
    )


def statements_in(formula: Formula, clauses: Sequence[Clause], cue: Cue) -> Iterator[Statement]:
    """Notes come first, since they may name what their rows use."""
    is_beside = False
    for clause in sorted(clauses, key=lambda clause: not clause.is_note):
        own = Cue.SUPPOSES if clause.lead == "colon" else Cue.of(clause.lead, Cue.NONE)
        if clause is clauses[0] and not clause.lead:
            own = cue
        relations = [chain for chain in clause.chains if chain.signs]
        bare = tuple(
            chain.members[0].tree for chain in clause.chains if relations and not chain.signs
        )
        is_displayed = formula.is_displayed and not clause.is_note
        for chain in relations or clause.chains:
            yield Statement(formula, chain, clause.lead, own, is_displayed, is_beside, bare)
            is_beside |= is_displayed and bool(relations)


def unreadable(formula: Formula, clauses: Sequence[Clause]) -> Iterator[Finding]:
    """What cannot be read may hide a claim, if it is displayed or has a relation sign."""
    for clause in clauses:
        has_relation = re.search(
            r"[=<>≤≥≈∝]|\\(?:[lg]eq?|approx|propto|to)(?![a-z])", clause.source
        )
        if clause.error and (has_relation or (formula.is_displayed and not clause.is_note)):
            member = Member(trees.NONE, clause.source, clause.line, clause.row)
            outcome = Outcome(Status.UNDECIDED, f"it cannot be read: {clause.error}")
            yield Finding(
                formula,
                replace(member, source=""),
                "",
                member,
                Role.CLAIM,
                outcome,
                formula.is_displayed,
            )
