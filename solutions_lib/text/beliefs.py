"""Averages over a parameter, against the prior or the posterior density that a text defines."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..formulas.reading import Tree
from . import calculus, model_values, trees
from .glossary import SAMPLE, Glossary
from .trees import DOTS, name
from .world import Value, World

_PRIOR: Tree = name("pi")
_POSTERIOR: Tree = ("accent", "given", _PRIOR)


def _bounds(glossary: Glossary, tree: Tree, parameter: Tree) -> Iterator[Tree]:
    """What a formula's events compare the parameter with. The formula jumps there."""
    for node in trees.walk(tree):
        if node in glossary.values:
            yield from _bounds(glossary, glossary.values[node], parameter)
        elif node[0] == "chain":
            yield from (side for side in node[2:] if parameter not in glossary.mentions(side))


def mean(world: World, tree: Tree, conditions: Sequence[Tree]) -> Value | None:
    """E[g(θ) | x] by π(θ | x), or E[g(θ)] by π(θ). None if the average is of another kind."""
    glossary = world.glossary
    density = glossary.functions.get(_POSTERIOR if conditions else _PRIOR)
    if not density or not all(c == DOTS or trees.letter(c) == "x" for c in conditions):
        return None
    parameter = density.arguments[0]
    # Beside a capital or a hat, the parameter is a constant and the sample is what varies.
    has_statistic = any(
        (trees.letter(v)[:1].isupper() or "hat" in trees.accents(v))
        and (SAMPLE in glossary.mentions(v) or v in glossary.variables)
        for v in trees.names_in(tree)
    )
    if parameter not in glossary.mentions(tree) or has_statistic:
        return None
    body, span = ("*", tree, density.body), glossary.span(parameter)
    if glossary.model and SAMPLE in glossary.mentions(body):
        model_values.observed(world)  # The data stay as they are while the parameter varies.
    jumps = [world.scalar(bound) for bound in _bounds(glossary, tree, parameter)]
    ends = np.unique(np.clip([span.low, *jumps, span.high], span.low, span.high))
    return sum(calculus.integral(world, parameter, body, *piece) for piece in pairwise(ends))
