"""How a definition or an assumption changes the glossary."""

from dataclasses import replace

from ..formulas.reading import Tree
from . import matrices, trees
from .evaluation import signature
from .glossary import AVERAGES, Function, Glossary, Span
from .statements import Statement
from .trees import CONSTANTS, DOTS, TWO, letter, name


def is_undefined(glossary: Glossary, variable: Tree) -> bool:
    """Whether an equation can define a name. S is the sample's deviation only by default."""
    if variable == name("S"):
        return variable not in glossary.values
    is_reserved = variable in CONSTANTS or variable in glossary.constants
    return not (is_reserved or glossary.has_meaning(variable) or glossary.is_variable(variable))


def _is_taken(glossary: Glossary, call: Tree) -> bool:
    """Whether a function has a meaning. The model has f(x) and f_T(t), not f_k(t) or f(x | t)."""
    key, head = signature(call)[0], trees.without_primes(call[1])
    if head in glossary.functions or key in glossary.functions:
        return key in glossary.functions or key == call[1]
    if letter(head) in (*AVERAGES, *matrices.FUNCTIONS, "phi", "Phi"):
        return True
    is_other_density = letter(head) == "f" and head[0] == "sub" and not letter(head[2]).isupper()
    return glossary.is_of_the_model(head) and key == call[1] and not is_other_density


def _with_function(glossary: Glossary, key: Tree, arguments: list[Tree], body: Tree) -> Glossary:
    return replace(
        glossary, functions={**glossary.functions, key: Function(tuple(arguments), body)}
    )


def defining(glossary: Glossary, left: Tree, right: Tree, *, anew: bool = False) -> Glossary | None:
    """The glossary with ``left = right`` as a definition, or None if that is no definition.

    With ``anew``, a name or function that has a meaning gets another.
    """
    if left[0] == "apply":
        key, arguments = signature(left)
        if (
            key[0] == "sub"
            and letter(key[-1]) in trees.INDICES
            and key[-1] in glossary.mentions(right)
        ):
            key, arguments = ("family", trees.base(key)), [key[-1], *arguments]
        is_new = (
            letter(left[1]) not in AVERAGES
            if anew
            else not (_is_taken(glossary, left) or key in glossary.functions)
        )
        is_plain = all(map(trees.is_named, arguments))
        return _with_function(glossary, key, arguments, right) if is_new and is_plain else None
    if left[0] == "^" and left[2] == TWO and (anew or left[1] != name("S")):
        left, right = left[1], ("call", "sqrt", right)
    if not trees.is_named(left) or not (anew or is_undefined(glossary, left)):
        return None
    if left[0] == "sub" and left[-1] in (name("i"), name("j")):
        return _with_function(glossary, ("sub", left[1]), [left[2]], right)
    return None if left in glossary.mentions(right) else glossary.with_values({left: right})


def _setting(glossary: Glossary, left: Tree, right: Tree) -> Glossary | None:
    """The glossary in which the name on one side has the other side's value."""
    for variable, formula in ((left, right), (right, left)):
        if trees.is_constant(formula) and variable[:2] == ("call", "sqrt"):
            variable, formula = variable[2], ("^", formula, TWO)
        elif trees.is_constant(formula) and variable[0] == "^" and variable[2] == TWO:
            variable, formula = variable[1], ("call", "sqrt", formula)
        is_single = not any(node[0] == "±" for node in trees.walk(formula))
        is_name = trees.is_named(variable) and variable not in CONSTANTS
        if is_name and is_single and variable not in glossary.mentions(formula):
            return glossary.with_values({variable: formula})
    return None


def _counting(glossary: Glossary, variable: Tree, first: Tree, last: Tree) -> Glossary:
    if letter(variable) in trees.INDICES and last != DOTS:
        glossary = replace(glossary, extents={**glossary.extents, variable: last})
    if glossary.is_variable(variable) or (start := trees.literal(first)) is None:
        return glossary
    counted = replace(
        glossary, spans={**glossary.spans, variable: Span(float(start), integer=True)}
    )
    return counted if last == DOTS else counted.with_conditions([("chain", "≤", variable, last)])


def assuming(glossary: Glossary, statement: Statement) -> Glossary:
    """The glossary under a condition or a hypothesis."""
    (left, right), sign = statement.members[:2], statement.chain.signs[0]
    alike = [left, *filter(trees.is_named, statement.others)]
    if sign == "→":
        return replace(glossary, approach=(left, right))
    if sign == "~":
        return replace(glossary, variables={**glossary.variables, **dict.fromkeys(alike, right)})
    if sign == "∈" and right in (name("integers"), name("reals")):
        spans = dict.fromkeys(alike, Span(integer=right == name("integers")))
        return replace(glossary, spans={**glossary.spans, **spans})
    if statement.is_counting:
        return _counting(glossary, left, right, statement.others[-1])
    if sign == "=" and left[0] == "apply" and statement.formula.is_declaration:
        return defining(glossary, left, right, anew=True) or glossary
    if sign == "=" and (changed := _setting(glossary, left, right)):
        return (
            assuming(changed, statement.between(1, len(statement.links)))
            if len(statement.links) > 1
            else changed
        )
    return glossary.with_conditions(
        trees.substituted(statement.tree, {left: other}) for other in alike
    )


def stray_name(glossary: Glossary, left: Tree, right: Tree) -> Tree | None:
    """A name on one side that nothing has introduced. It may explain a mismatch."""
    binders = (
        n for side in (left, right) for n in trees.walk(side) if n[0] in ("over", "integral")
    )
    bound = {variable for node in binders for variable in trees.names_in(trees.parts(node)[0])}
    declared = ("list", "", *glossary.conditions, *glossary.spans, *glossary.values.values())
    known = glossary.mentions(declared) | bound | {name("x"), trees.SIZE}

    def applies_a_function(side: Tree) -> bool:
        return any(node[0] == "apply" for node in trees.walk(side))

    for side, other in ((left, right), (right, left)):
        is_formula_for_other = applies_a_function(other) and not applies_a_function(side)
        for variable in trees.names_in(side):
            is_new = variable not in known | glossary.mentions(other) and is_undefined(
                glossary, variable
            )
            if (
                is_new
                and not glossary.has_meaning(variable)
                and (letter(variable).isupper() or is_formula_for_other)
            ):
                return variable
    return None
