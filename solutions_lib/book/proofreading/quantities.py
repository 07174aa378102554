"""The numbers and results that one sentence states, apart from what its relations have confirmed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ...formulas.reading import Member, Tree
from ...text import trees
from ...text.comparison import fixed_value
from ...text.statements import Finding, Role, Statement
from ...text.glossary import Glossary
from .numbers import Number, Use, numbers_in_words
from .passage import Read
from .prose import Words

# Words that announce a result.
ANNOUNCES = re.compile(
    r"(?:\b(?:is|are|be|gives?|gets?|equals?|leaves?|finds?|obtains?|becomes?|yields?|conclude|answer)"
    r"(?: (?:thus|therefore|then|just|only|about|exactly|roughly|nearly|again|now))*:?|\bcomes to)\s*$",
    re.I,
)
LARGEST_STRUCTURAL = 9  # In a solution's formula, a larger whole number is taken for data.


@dataclass
class Arithmetic:
    """A confirmed chain. It is tied to the exercise if a member has names, or by its numbers."""

    values: list[Number]
    inputs: list[Number]
    has_names: bool


@dataclass
class Quantities:
    """``numbers`` need a source. ``chosen`` are free choices, as in "take n = 5"."""

    numbers: list[Number] = field(default_factory=list)
    chosen: list[Number] = field(default_factory=list)
    arithmetic: list[Arithmetic] = field(default_factory=list)
    formulas: list[tuple[Member, int, bool]] = field(
        default_factory=list
    )  # With line, and if announced.


def _inside(tree: Tree, line: int) -> Iterator[Number]:
    """Each number that is written within a formula."""
    if tree[0] == "sub" and trees.letter(tree) in ("z", "t", "chi"):
        levels = (
            Number(float(digits), str(digits), line, digits) for digits in trees.literals_in(tree)
        )
        yield from (replace(number, use=Use.QUANTILE) for number in levels)
    elif trees.literal(tree) is not None or trees.is_named(tree):
        percent = "%" * (tree[0] == "%")
        for digits in trees.literals_in(tree):
            yield Number(
                float(digits), f"{digits.scaleb(2 * len(percent)):f}{percent}", line, digits
            )
    else:
        for part in trees.parts(tree):
            yield from _inside(part, line)


def _whole(tree: Tree, source: str, line: int) -> list[Number]:
    """The value of a constant formula, or of each entry of a list of them."""
    if tree[0] == "list":
        return [number for item in tree[2:] for number in _whole(item, source, line)]
    value = fixed_value(Glossary(), tree) if trees.is_constant(tree) else None
    if value is None or np.ndim(value):
        return []
    text, digits = " ".join(source.replace("\\%", "%").split()), trees.literal(tree)
    return [
        Number(
            float(value),
            text,
            line,
            digits,
            inputs=() if digits is not None else tuple(_inside(tree, line)),
        )
    ]


def _data_like(numbers: Iterator[Number], in_problem: bool, has_data: bool) -> Iterator[Number]:
    for number in numbers:
        is_decimal = number.value % 1 or number.use is Use.QUANTILE
        if is_decimal or (has_data and number.value > LARGEST_STRUCTURAL):
            yield number
        elif in_problem and number.value > 2:
            yield replace(number, use=Use.STRUCTURE)


def _of_a_statement(
    statement: Statement,
    findings: list[Finding],
    found: Quantities,
    in_problem: bool,
    numbered: set[Tree],
) -> None:
    formula, members = statement.formula, statement.chain.members
    lines = [formula.line + member.line for member in members]
    is_announced = bool(ANNOUNCES.search(formula.before)) and not statement.lead
    is_assumed = bool(findings) and all(finding.role is Role.ASSUMPTION for finding in findings)
    is_confirmed = any(finding.is_confirmed for finding in findings)
    values = [
        n for m, line in zip(members, lines, strict=True) for n in _whole(m.tree, m.source, line)
    ]
    values += [
        n
        for other in statement.others
        if not statement.is_counting
        for n in _whole(other, trees.spelt(other), lines[-1])
    ]
    inside = [n for m, line in zip(members, lines, strict=True) for n in _inside(m.tree, line)]
    is_result = is_announced or (statement.is_displayed and not is_confirmed)
    found.formulas += [
        (m, line, is_result and m is members[-1] and not is_confirmed and not is_assumed)
        for m, line in zip(members, lines, strict=True)
    ]
    if is_confirmed:
        has_names = not all(trees.is_constant(member.tree) for member in members) or bool(
            formula.same_as
        )
        found.arithmetic.append(Arithmetic(values, inside, has_names))
    elif any(finding.role is Role.CLAIM for finding in findings):
        return  # Its fault has been reported.
    elif (
        is_assumed
        and not in_problem
        and statement.chain.signs[0] == "="
        and members[0].tree not in numbered
    ):
        found.chosen += values + inside
    elif is_assumed and not in_problem and statement.chain.signs[0] != "=":
        found.numbers += _data_like(iter(inside), False, bool(numbered))
        found.chosen += values
    else:
        found.numbers += [
            replace(n, use=Use.RESULT) if is_announced and not findings else n for n in values
        ]
        others = (
            n
            for m, line in zip(members, lines, strict=True)
            if not _whole(m.tree, "", line)
            for n in _inside(m.tree, line)
        )
        found.numbers += _data_like(others, in_problem, bool(numbered))


def quantities_in(read: Read, in_problem: bool, numbered: set[Tree]) -> Quantities:
    """``numbered`` holds the names that have a number in the problem."""
    found = Quantities()
    for piece in read.sentence.pieces:
        if isinstance(piece, Words) and piece not in read.excused:
            for number in numbers_in_words(piece):
                is_announced = ANNOUNCES.search(piece.text.partition(number.text)[0].rstrip("*"))
                found.numbers.append(replace(number, use=Use.RESULT) if is_announced else number)
    for statement in read.found.statements:
        if statement.formula not in read.excused:
            members = statement.chain.members
            own = [
                f
                for f in read.found.findings
                if f.formula is statement.formula and any(f.right is m for m in members)
            ]
            _of_a_statement(statement, own, found, in_problem, numbered)
    return found
