"""Averages over a parameter, against the prior or the posterior density that a text defines."""

import functools
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import brentq

from ..formulas.reading import Tree
from . import calculus, model_values, trees
from .glossary import SAMPLE
from .trees import DOTS, name
from .world import Value, World

_PRIOR: Tree = name("pi")
_POSTERIOR: Tree = ("accent", "given", _PRIOR)
_GRID = 1e-9 * np.sinh(np.linspace(-42, 42, 8400))  # Steps of 1%, from 1e-9 to 1e9 on each side.


def _crossings(world: World, gap: Tree, parameter: Tree) -> Iterator[float]:
    """The values of the parameter at which ``gap`` changes sign."""
    span = world.glossary.span(parameter)
    grid = _GRID[(span.low < _GRID) & (span.high > _GRID)]
    at = functools.partial(calculus.at_nodes, world, parameter, gap)
    for index in np.flatnonzero(np.diff(at(grid) > 0)):
        yield brentq(lambda u: at(np.array([u]))[0], grid[index], grid[index + 1], xtol=1e-15)


def _jumps(world: World, tree: Tree, parameter: Tree) -> Iterator[float]:
    """The values of the parameter at which one of a formula's events begins or ends."""
    glossary = world.glossary
    for node in trees.walk(tree):
        if node in glossary.values:
            yield from _jumps(world, glossary.values[node], parameter)
        for sides in pairwise(node[2:]) if node[0] == "chain" else ():
            fixed = [side for side in sides if parameter not in glossary.mentions(side)]
            if parameter in sides and fixed:
                yield world.scalar(fixed[0])
            elif len(fixed) < len(sides):
                yield from _crossings(world, ("-", *sides), parameter)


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
    jumps = _jumps(world, tree, parameter)
    ends = np.unique(np.clip([span.low, *jumps, span.high], span.low, span.high))
    return sum(calculus.integral(world, parameter, body, *piece) for piece in pairwise(ends))
