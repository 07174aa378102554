"""Telling an assumption from a claim.

It depends on a statement's form, the words before it, and what has a meaning so far. It never
depends on whether the statement is true, so a wrong line cannot pass for an assumption.
"""

from collections.abc import Collection

from ..formulas.reading import Tree
from . import trees
from .glossary import Glossary
from .naming import is_undefined
from .statements import Cue, Statement


def is_range(glossary: Glossary, statement: Statement) -> bool:
    """Such as 0 < θ < 1 or x = 1, 2, …"""
    has_variable = any(
        trees.is_named(m) and not glossary.is_of_the_model(m) for m in statement.members
    )
    return has_variable and (statement.is_inequality or statement.is_counting)


def _is_side_condition(glossary: Glossary, statement: Statement, latex: bool) -> bool:
    """In a display, only what is worded as one, or a range that stands beside the formula."""
    is_beside = latex and statement.is_beside and not statement.restates
    is_worded = bool(statement.lead) and statement.cue.assumes
    return (
        is_worded
        or (is_beside and is_range(glossary, statement))
        or statement.chain.signs[0] == "~"
    )


def _is_bare_condition(glossary: Glossary, statement: Statement) -> bool:
    """An inequality is a claim if it is about the model, is all numbers, or is concluded."""
    heads = (
        node[1] if node[0] == "apply" else node
        for node in trees.walk(statement.tree)
        if node[0] in ("apply", "prime")
    )
    is_of_the_model = any(glossary.is_of_the_model(head) for head in heads)
    is_numeric = all(map(trees.is_constant, statement.members))
    is_concluded = statement.cue is Cue.CONCLUDES and not any(
        map(trees.is_named, statement.members)
    )
    return not (is_of_the_model or is_numeric or is_concluded)


def _is_hypothesis(glossary: Glossary, statement: Statement, numbered: Collection[Tree]) -> bool:
    """Whether an equation sets a name to a value, for the time being."""
    (left, right), cue = statement.members[:2], statement.cue
    is_number = trees.is_constant(right) and len(statement.links) == 1
    if statement.formula.is_caption and is_number and left[0] != "apply":
        return True
    if not trees.is_named(left) or left in glossary.mentions(right):
        return cue is Cue.SUPPOSES
    if glossary.is_variable(left) or (is_undefined(glossary, left) and trees.is_constant(right)):
        # Where the problem has given the name a number, saying so again is a claim.
        return cue.assumes or not (left in numbered and trees.is_constant(right))
    if is_undefined(glossary, left):
        return False
    return cue is Cue.SUPPOSES or (cue is Cue.CHOOSES and is_number)


def is_assumption(
    glossary: Glossary, statement: Statement, numbered: Collection[Tree], latex: bool
) -> bool:
    """``numbered`` holds the names to which the problem gives a number."""
    left, sign = statement.members[0], statement.chain.signs[0]
    if statement.formula.same_as and not (statement.is_beside or statement.is_note):
        return False
    if statement.is_displayed and not _is_side_condition(glossary, statement, latex):
        return False
    if sign == "↦" or statement.is_counting:
        return True
    if sign in ("→", "~"):
        return trees.is_named(left) and (statement.cue.assumes or not glossary.has_meaning(left))
    if statement.is_inequality:
        return statement.cue.assumes or _is_bare_condition(glossary, statement)
    if statement.cue is Cue.SUPPOSES and (sign != "=" or len(statement.links) > 1):
        return True
    return sign == "=" and _is_hypothesis(glossary, statement, numbered)
