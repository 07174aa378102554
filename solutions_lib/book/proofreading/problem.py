"""The numbers and ranges of a problem's statement, against its givens and its model."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from ...answers.rounding import written
from ...formulas.reading import Tree
from ...text import trees
from ...text.comparison import fixed_value
from ...text.glossary import Glossary, Span, bounds_in
from ...text.statements import Cue, Statement
from ...text.trees import name
from ..chapter import Cell
from ..givens import givens_in
from ..outline import Fault
from .facts import Facts
from .meanings import Meanings
from .numbers import Number, flat, is_form_of, spelt_numbers

# A problem need not spell these out: "a fair coin", "a standard normal law".
_GO_WITHOUT_SAYING = (0, 0.5, 1)


def take_number(meanings: Meanings, statement: Statement) -> Iterator[Fault]:
    """σ = 4 gives σ its number, and must agree with a given that is tied to σ."""
    (left, sign, right), derivation = statement.links[0], meanings.derivation
    value = fixed_value(Glossary(), right.tree) if trees.is_constant(right.tree) else None
    if not isinstance(value, float) or statement.is_counting:
        return
    if left.tree in meanings.tied and (sign == "=" or "against" in statement.formula.before):
        tied = fixed_value(
            derivation.glossary,
            (
                "list",
                "",
                meanings.tied[left.tree],
            ),
        )
        allowed = flat([tied.tolist()]) if tied is not None else []
        if not any(math.isclose(value, other, rel_tol=1e-9) for other in allowed):
            listed = ", ".join(written(other, None) for other in allowed) or "no number"
            yield (
                statement.formula.line,
                f"the problem says {left.source} {sign} {right.source}, but the given is {listed}",
            )
            return
    if sign == "=" and trees.is_named(left.tree):
        derivation.numbers[left.tree] = right.tree


def _declared_span(glossary: Glossary, variable: Tree) -> Span | None:
    """The range that the model, a result or a mark gives a name. The usual one of n is no limit."""
    if glossary.model and variable == name("x"):
        return Span.of(glossary.model.x)
    span = replace(
        glossary, conditions=(), model=None if variable == trees.SIZE else glossary.model
    ).span(variable)
    is_usual = span.integer and span.low <= 1 and variable not in glossary.unknowns
    return None if is_usual or span == Span() else span


def wrong_bounds(
    glossary: Glossary, statement: Statement, other_numbers: Collection[float]
) -> Iterator[Fault]:
    """A bound such as θ > 0 is an end of the name's range, a result's condition, or a given."""
    bounds = bounds_in(statement.tree)
    if statement.is_counting and (first := trees.literal(statement.members[1])) is not None:
        bounds = [(statement.members[0], "≥", float(first))]
        following = map(trees.literal, takewhile(lambda item: item != trees.DOTS, statement.others))
        listed = [first, *(value for value in following if value is not None)]
        if len({later - earlier for earlier, later in pairwise(listed)}) > 1:
            yield statement.formula.line, "the values before the dots are not evenly spaced"
    for variable, sign, bound in bounds if statement.cue is not Cue.SUPPOSES else ():
        stated = [
            b
            for condition in glossary.conditions
            for v, s, b in bounds_in(condition)
            if v == variable and (s in ">≥") == (sign in ">≥")
        ]
        span = _declared_span(glossary, variable)
        ends = [*stated, *([span.low if sign in ">≥" else span.high] if span else [])]
        if span and span.integer and sign in "<>":
            ends.append(span.low - 1 if sign == ">" else span.high + 1)
        is_possible = not span or span.low <= bound <= span.high
        is_given = is_possible and bound in other_numbers and bound not in _GO_WITHOUT_SAYING
        if ends and bound not in ends and not is_given:
            said = f"the text bounds {trees.spelt(variable)} by {bound:g}"
            yield statement.formula.line, f"{said}, but its range in the code ends at {ends[0]:g}"


def unstated_givens(
    cells: Sequence[Cell], facts: Facts, numbers: Sequence[Number], words: str
) -> Iterator[Fault]:
    """The givens in some cells that are neither among ``numbers`` nor spelt out in ``words``."""
    spelt = spelt_numbers(words)
    for cell in (cell for cell in cells if cell.is_code):
        data: dict[str, object] = {
            datum["name"]: datum.get("numbers", []) for datum in facts[cell.line].data
        }
        for given in (given for given in givens_in(cell) if not given.excuse):
            for value in dict.fromkeys(flat([data.get(given.name, [])])):
                is_stated = any(is_form_of(number, value) for number in numbers)
                if not (is_stated or value in spelt or value in _GO_WITHOUT_SAYING):
                    held = f"the given {given.name} has the value {written(value, None)}"
                    yield given.statement.lineno, f"{held}, which the problem does not state"
