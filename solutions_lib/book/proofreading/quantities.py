"""The numbers and results that one sentence states."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from ...formulas.reading import Member, Tree
from ...text import trees
from ...text.comparison import fixed_value
from ...text.glossary import Glossary, bounds_in
from ...text.statements import Finding, Role, Statement
from ..chapter import Cell
from ..outline import Section
from .numbers import Number, Use, numbers_in_words
from .passage import Read
from .prose import Words

# Words that announce a result.
_ANNOUNCES = re.compile(
    r"(?:\b(?:is|are|be|gives?|gets?|equals?|leaves?|finds?|obtains?|becomes?|yields?|conclude|answer)"
    r"(?: (?:thus|therefore|then|just|only|about|exactly|roughly|nearly|again|now))*:?"
    r"|\bcomes to)\s*$",
    re.I,
)
LARGEST_STRUCTURAL = 9  # Within a formula, a larger whole number is taken for data.


@dataclass
class Arithmetic:
    """A confirmed chain. It is tied to the exercise if a member has names, or by its numbers."""

    values: list[Number]
    inputs: list[Number]
    has_names: bool


@dataclass
class Expression:
    """A formula in some names, which may be one of the part's results."""

    member: Member
    line: int
    is_announced: bool
    is_confirmed: bool
    glossary: Glossary

    @property
    def names(self) -> set[Tree]:
        return set(trees.names_in(self.member.tree))


@dataclass
class Quantities:
    """``numbers`` need a source. ``chosen`` are free choices, as in "take n = 5"."""

    read: Read
    cell: Cell
    numbers: list[Number] = field(default_factory=list)
    chosen: list[Number] = field(default_factory=list)
    arithmetic: list[Arithmetic] = field(default_factory=list)
    formulas: list[Expression] = field(default_factory=list)

    @property
    def everything(self) -> list[Number]:
        worked = (number for a in self.arithmetic for number in (*a.values, *a.inputs))
        return [
            *self.numbers,
            *self.chosen,
            *worked,
            *(part for n in self.numbers for part in n.inputs),
        ]


def _inside(tree: Tree, line: int) -> Iterator[Number]:
    """Each number that is written within a formula."""
    if trees.literal(tree) is None and not trees.is_named(tree):
        parts = [tree[1]] if tree[0] == "sub" else trees.parts(tree)  # An index is no quantity.
        yield from (number for part in parts for number in _inside(part, line))
        return
    use = Use.QUANTILE if trees.letter(tree) in ("z", "t", "chi", "q") else Use.STATED
    is_general = tree[0] == "sub" and any(trees.names_in(tree[2]))
    for digits in trees.literals_in(tree):
        if is_general and digits == 2:  # It halves a level that has no number, as in z_{α/2}.
            continue
        text = f"{digits.scaleb(2):f}%" if tree[0] == "%" else f"{digits:f}"
        yield Number(float(digits), text, line, digits, use)


def _whole(tree: Tree, source: str, line: int) -> list[Number]:
    """The value of a constant formula, or of each entry of a list of them."""
    if tree[0] == "list":
        return [number for item in tree[2:] for number in _whole(item, source, line)]
    value = fixed_value(Glossary(), tree) if trees.is_constant(tree) else None
    if not isinstance(value, float):
        return []
    text, digits = " ".join(source.replace("\\%", "%").split()), trees.literal(tree)
    inputs = tuple(_inside(tree, line)) if digits is None else ()
    return [Number(value, text, line, digits, inputs=inputs)]


def _like_data(numbers: Iterable[Number], in_problem: bool, has_data: bool) -> Iterator[Number]:
    """Of the numbers within a formula, those that could go stale."""
    for number in numbers:
        if (
            number.value % 1
            or number.use is Use.QUANTILE
            or (has_data and number.value > LARGEST_STRUCTURAL)
        ):
            yield number
        elif in_problem and number.value > 2:
            yield replace(number, use=Use.STRUCTURE)


def _add(
    found: Quantities, statement: Statement, findings: list[Finding], numbered: Collection[Tree]
) -> None:
    in_problem = found.cell.place.section is Section.PROBLEM
    placed = [(member, statement.formula.line + member.line) for member in statement.chain.members]
    roles, is_confirmed = (
        {finding.role for finding in findings},
        any(f.is_confirmed for f in findings),
    )
    is_announced = bool(_ANNOUNCES.search(statement.formula.before)) and not statement.lead
    values = [
        number for member, line in placed for number in _whole(member.tree, member.source, line)
    ]
    for other in () if statement.is_counting else statement.others:
        values += _whole(other, trees.spelt(other), placed[-1][1])
    inside = [
        n for m, line in placed if not trees.is_constant(m.tree) for n in _inside(m.tree, line)
    ]
    for member, line in placed:
        if not (
            trees.is_constant(member.tree)
            or trees.is_named(member.tree)
            or member.tree[0] in ("apply", "list")
        ):
            is_result = (
                (is_announced or statement.is_displayed)
                and roles <= {Role.DEFINITION}
                and member is placed[-1][0]
            )
            found.formulas.append(
                Expression(member, line, is_result, is_confirmed, found.read.found.glossary)
            )
    if is_confirmed:
        has_names = bool(statement.formula.same_as) or not all(
            map(trees.is_constant, statement.members)
        )
        inputs = [number for member, line in placed for number in _inside(member.tree, line)]
        found.arithmetic.append(Arithmetic(values, inputs, has_names))
    elif roles == {Role.ASSUMPTION} and not statement.is_inequality:
        is_free_choice = not in_problem and statement.members[0] not in numbered
        (found.chosen if is_free_choice else found.numbers).extend(
            [*values, *_like_data(inside, in_problem, bool(numbered))]
        )
    elif roles == {Role.ASSUMPTION}:  # A small whole bound is the business of problem.wrong_bounds.
        is_range = any(variable not in numbered for variable, *_ in bounds_in(statement.tree))
        found.numbers += _like_data(inside, in_problem, bool(numbered))
        found.numbers += (
            _like_data(values, False, bool(numbered)) if is_range or not in_problem else values
        )
        found.chosen += (
            []
            if in_problem
            else [
                number
                for number in values
                if not number.value % 1 and number.value <= LARGEST_STRUCTURAL
            ]
        )
    elif Role.CLAIM not in roles:  # A claim that failed has been reported as that.
        found.numbers += [
            replace(n, use=Use.RESULT) if is_announced and not roles else n for n in values
        ]
        found.numbers += _like_data(inside, in_problem, bool(numbered))


def quantities_in(read: Read, cell: Cell, numbered: Collection[Tree]) -> Quantities:
    """``numbered`` holds the names that have a number in the problem."""
    found = Quantities(read, cell)
    for piece in read.sentence.pieces:
        if isinstance(piece, Words) and piece not in read.excused:
            for number in numbers_in_words(piece):
                is_announced = _ANNOUNCES.search(piece.text.partition(number.text)[0].rstrip("*"))
                found.numbers.append(replace(number, use=Use.RESULT) if is_announced else number)
    for statement in (s for s in read.found.statements if s.formula not in read.excused):
        members = statement.chain.members
        own = [
            f
            for f in read.found.findings
            if f.formula is statement.formula and any(f.right is m for m in members)
        ]
        _add(found, statement, own, numbered)
    return found
