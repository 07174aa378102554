"""Whether two conditions are true at the same test points."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..formulas.reading import Tree
from . import calculus, trees
from .comparison import (
    EXACT_POINTS,
    PLAIN_POINTS,
    SECONDS,
    Outcome,
    Status,
    is_within_its_range,
    place,
    worlds,
)
from .glossary import SAMPLE, Glossary, value_at
from .world import UndecidedError, UndefinedError, World

_SWEEP = 2000


def _only_one(world: World, is_first: float) -> Outcome:
    which = "first" if is_first else "second"
    return Outcome(Status.FAILS, f"{place(world)}only the {which} is true")


def _swept(world: World, both: Tree) -> Iterator[tuple[Tree, Any, Any, Any]]:
    """Each free real name, a fine grid of its values, and the two conditions along that grid.

    Scattered points seldom fall between two boundaries that are close, as for √n and √(n − 1).
    """
    glossary = world.glossary
    tied = {
        found
        for condition in glossary.conditions
        if not is_within_its_range(glossary, condition)
        for found in glossary.mentions(condition)
    }
    for variable in [v for v in world.trial.drawn if v not in tied and v not in glossary.unknowns]:
        if (span := glossary.span(variable)).integer:
            continue
        usual = [value_at(span, trees.spelt(variable), p, False) for p in range(PLAIN_POINTS)]
        grid = np.linspace(min(usual), max(usual), _SWEEP)
        with contextlib.suppress(UndefinedError, UndecidedError):
            first, second = (calculus.at_nodes(world, variable, side, grid) for side in both[2:])
            yield variable, grid, first, second


@np.errstate(all="ignore")
def equivalent(glossary: Glossary, first: Tree, second: Tree, both_ways: bool = True) -> Outcome:
    """Whether two conditions are true at the same points, or at least the second at the first's."""
    seen = set[float]()
    try:
        both = ("list", "", first, second)
        is_dense = not (
            glossary.model and glossary.model.support_moves and SAMPLE in glossary.mentions(both)
        )
        for tried, world in enumerate(worlds(glossary, both, is_dense)):
            try:
                a, b = world.scalar(first), world.scalar(second)
            except UndefinedError:
                continue
            if a > b or (both_ways and a < b):
                return _only_one(world, a)
            seen.add(a)
            is_cheap = tried < EXACT_POINTS and not world.trial.is_costly
            for variable, grid, a, b in _swept(world, both) if is_cheap else ():
                if (apart := np.flatnonzero((a > b) | (both_ways & (a < b)))).size:
                    world.trial.drawn[variable] = grid[apart[0]]
                    return _only_one(world, a[apart[0]])
            if world.trial.is_costly and tried > 5 * PLAIN_POINTS:
                break
    except TimeoutError:
        return Outcome(Status.UNDECIDED, f"it takes more than the limit of {SECONDS:g} seconds")
    except (UndecidedError, ValueError, OverflowError, RecursionError) as error:
        return Outcome(Status.UNDECIDED, str(error))
    if len(seen) < 2:
        return Outcome(Status.UNDECIDED, "the condition is not both true and false at test points")
    return Outcome(Status.HOLDS)
