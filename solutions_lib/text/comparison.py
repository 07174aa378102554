"""Comparing two formulas at the test points, with their errors taken into account."""

import enum
import functools
import itertools
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..formulas.reading import Tree
from . import matrices, trees
from .evaluation import world_at
from .glossary import AVERAGES, SAMPLE, Glossary, bounds_in
from .world import UndecidedError, UndefinedError, World

SECONDS = 10.0
CANDIDATES = 300
FEWEST_POINTS = 3
# How many points are enough: for plain formulas, for exact expectations and for sampled ones.
PLAIN_POINTS, EXACT_POINTS, SAMPLED_POINTS = 12, 5, 4
REPLICATES = 8
SAME = 1e-9  # Values this near, relatively, agree without a look at their errors.
# Sides agree within the first number of standard errors, and differ beyond the second.
AGREE_WITHIN, DIFFER_BEYOND = 5, 10
# An agreement counts only if a mistake of this relative size would have shown.
COARSEST = 0.02
NEARLY_ZERO = 1e-4
_HUGE = 1e40  # Beside such a value, an infinite one may be an overflow.


class Status(enum.StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Outcome:
    """``detail`` gives both values and the point where they differ, or why it is undecided."""

    status: Status
    detail: str = ""


@dataclass(frozen=True)
class Sides:
    """Both sides at one point, and the standard error of their difference."""

    left: Any
    right: Any
    error: Any
    world: World


Judge = Callable[[Sides], bool | None]


def is_within_its_range(glossary: Glossary, condition: Tree) -> bool:
    """Whether a condition only bounds free names, whose points are then drawn to meet it."""
    bounds = bounds_in(condition)
    if not bounds or len(bounds) != len(condition) - 3:
        return False
    return all(
        not glossary.has_meaning(variable)
        and variable != trees.name("x")
        and glossary.span(variable).is_beyond(sign, bound)
        for variable, sign, bound in bounds
    )


@functools.lru_cache(maxsize=2**15)
def _is_met(glossary: Glossary, is_dense: bool, condition: Tree, point: int) -> bool:
    try:
        return bool(world_at(glossary, point, is_dense=is_dense).scalar(condition))
    except UndecidedError:
        return False


def admissible(
    glossary: Glossary, claim: Tree, is_dense: bool = False
) -> tuple[Iterator[int], list[Tree]]:
    """The points that meet the conditions which bear on a claim, and any that none can meet."""
    is_met = functools.partial(_is_met, glossary, is_dense)
    mentions = {
        condition: glossary.mentions(condition)
        for condition in glossary.conditions
        if not is_within_its_range(glossary, condition)
    }
    concerned, kept, dropped = glossary.mentions(claim), list[Tree](), list[Tree]()
    if SAMPLE in concerned:
        concerned |= glossary.mentions(("list", "", *glossary.unknowns))

    def meeting(conditions: list[Tree]) -> Iterator[int]:
        return (p for p in range(CANDIDATES) if all(is_met(c, p) for c in conditions))

    for condition in reversed(mentions):
        if mentions[condition] & concerned and (
            SAMPLE in concerned or SAMPLE not in mentions[condition]
        ):
            if not any(glossary.is_free(found) for found in mentions[condition]):
                dropped += [] if is_met(condition, 0) else [condition]
                continue
            enough = list(itertools.islice(meeting([*kept, condition]), FEWEST_POINTS))
            (kept if len(enough) == FEWEST_POINTS else dropped).append(condition)
    return meeting(kept), dropped


def _is_same(left: Any, right: Any) -> Any:
    return (left == right) | (
        np.abs(left - right) <= SAME * np.minimum(np.abs(left), np.abs(right))
    )


def sides_at(world: World, left: Tree, right: Tree) -> Sides:
    def both() -> Any:
        values = [matrices.plain(world.value(side)) for side in (left, right)]
        if np.shape(values[0]) != np.shape(values[1]):
            raise UndecidedError("the two sides have different shapes")
        return np.array(values, dtype=float)

    plain, trial = both(), world.trial
    if plain.ndim == 1 and not trial.is_sampled and math.isclose(*plain, rel_tol=SAME / 2):
        return Sides(plain[0], plain[1], np.zeros(()), world)  # The usual case, without arrays.
    if not np.isfinite(plain).all(axis=0).any() or (
        not trial.is_sampled and np.all(_is_same(*plain))
    ):
        return Sides(*plain, np.zeros(plain.shape[1:]), world)  # type: ignore[call-arg]
    runs = []
    for replicate in range(1, REPLICATES + 1 if trial.is_sampled else REPLICATES // 2 + 1):
        trial.begin(replicate)
        runs.append(both())
    trial.begin(0)
    gaps = np.array([run[0] - run[1] for run in runs])
    if trial.is_sampled:
        means, error = np.mean(runs, axis=0), gaps.std(axis=0, ddof=1) / math.sqrt(len(runs))
    else:
        # The squares of tiny gaps would underflow, and leave no error at all.
        length = np.hypot.reduce(gaps - (plain[0] - plain[1]), axis=0)
        means, error = plain, length / math.sqrt(len(runs))
    return Sides(means[0], means[1], np.where(np.isfinite(plain).all(axis=0), error, 0), world)


def equal(sides: Sides, allowance: Any = 0.0) -> bool | None:
    """True, False, or None if the errors are too wide to tell. ``allowance`` is for a rounding."""
    left, right, error = sides.left, sides.right, sides.error
    if not np.ndim(left) and not error and abs(left - right) <= SAME * abs(left) < math.inf:
        return True
    if np.any(np.isnan(left) != np.isnan(right)):
        return False
    if np.any(
        (np.isinf(left) != np.isinf(right)) & (np.minimum(np.abs(left), np.abs(right)) > _HUGE)
    ):
        return None
    gap = np.where(_is_same(left, right), 0, np.abs(left - right)) - allowance
    if np.any(gap > DIFFER_BEYOND * error):
        return False
    size, margin = np.maximum(np.abs(left), np.abs(right)), AGREE_WITHIN * error
    is_zero = np.minimum(np.abs(left), np.abs(right)) <= margin
    is_stated_zero = is_zero & ((left == 0) | (right == 0) | (not sides.world.trial.is_sampled))
    finest = np.maximum(COARSEST * sides.world.trial.reach, NEARLY_ZERO)
    is_sharp = margin <= np.where(is_stated_zero, finest, np.maximum(COARSEST * size, allowance))
    return True if np.all((gap <= margin) & is_sharp) else None


def ordered(sign: str) -> Judge:
    def judge(sides: Sides) -> bool | None:
        if np.ndim(sides.left):
            raise UndecidedError("lists have no order")
        if (is_equal := equal(sides)) is not False:
            is_exact_tie = is_equal and not sides.error and sides.left not in (0, 1)
            return is_equal if sign in "≤≥" else False if is_exact_tie else None
        return bool(sides.left < sides.right if sign in "<≤" else sides.left > sides.right)

    return judge


def _shown(value: Any) -> str:
    if np.ndim(value):
        return f"[{', '.join(map(_shown, value))}]"
    return "undefined" if math.isnan(value) else f"{value + 0.0:.6g}"


def place(world: World) -> str:
    """The test point, for a message."""
    trial = world.trial
    values = [f"{trees.spelt(variable)} = {value:g}" for variable, value in trial.drawn.items()]
    if (data := trial.memory.get("data")) is not None and len(data) <= 20:
        values.append(f"x = {_shown(data)}")
    return f"at {', '.join(sorted(values))}, " if values else ""


def _is_about_the_support(glossary: Glossary, claim: Tree) -> bool:
    """Whether a claim says what happens to data that the parameter rules out."""
    if not (glossary.model and glossary.model.support_moves):
        return False
    nodes = list(trees.walk(claim))
    if any(
        node[0] == "mean" or (node[0] == "apply" and trees.letter(node[1]) in AVERAGES)
        for node in nodes
    ):
        return False
    conditions = [*glossary.conditions, *(node for node in nodes if node[0] == "chain")]
    mentions = map(glossary.mentions, conditions)
    return any(SAMPLE in names and names & glossary.unknowns.keys() for names in mentions)


def worlds(glossary: Glossary, claim: Tree, is_dense: bool = False) -> Iterator[World]:
    deadline = time.thread_time() + SECONDS
    if _is_about_the_support(glossary, claim):
        glossary = replace(glossary, data_may_stray=True)
    return (
        world_at(glossary, point, deadline, is_dense)
        for point in admissible(glossary, claim, is_dense)[0]
    )


@np.errstate(all="ignore")
def compare(
    glossary: Glossary, left: Tree, right: Tree, judge: Judge = equal, *, rounded: bool = False
) -> Outcome:
    """It fails at the first point where ``judge`` says no, and holds once enough say yes."""
    agreed, reason = 0, "no test point meets its conditions"
    try:
        for tried, world in enumerate(worlds(glossary, ("list", "", left, right)), 1):
            trial, verdict = world.trial, None
            trial.rounded = rounded
            try:
                sides = sides_at(world, left, right)
                reason = "neither side has a value"
                if not (np.isnan(sides.left) & np.isnan(sides.right)).all():
                    verdict, reason = judge(sides), "its values cannot be computed finely enough"
            except UndefinedError as error:
                reason = str(error)
            if verdict is False:
                first, second = _shown(sides.left), _shown(sides.right)
                values = f"the left side is {first} and the right side is {second}"
                return Outcome(Status.FAILS, place(world) + values)
            # Two infinite sides agree, but show nothing about a formula.
            is_fixed = (
                not trial.drawn and "data" not in trial.memory and not trial.has_drawn_variable
            )
            agreed += bool(verdict) and bool(
                is_fixed
                or bool(np.isfinite([sides.left, sides.right]).any())
                or trees.name("oo") in (left, right)
            )
            enough = (
                SAMPLED_POINTS
                if trial.is_sampled
                else EXACT_POINTS
                if trial.is_costly
                else PLAIN_POINTS
            )
            if is_fixed:
                return Outcome(Status.HOLDS) if verdict else Outcome(Status.UNDECIDED, reason)
            if agreed >= enough or tried >= enough + 12:
                break
    except TimeoutError:
        return Outcome(Status.UNDECIDED, f"it takes more than the limit of {SECONDS:g} seconds")
    except (UndecidedError, ValueError, OverflowError, RecursionError) as error:
        return Outcome(Status.UNDECIDED, str(error))
    return Outcome(Status.HOLDS) if agreed >= FEWEST_POINTS else Outcome(Status.UNDECIDED, reason)


@np.errstate(all="ignore")
def fixed_value(glossary: Glossary, tree: Tree) -> Any:
    """The value of a formula that depends on nothing free, or else None."""
    world = world_at(glossary, 0, time.thread_time() + SECONDS)
    try:
        value = matrices.plain(world.value(tree))
    except (UndecidedError, ValueError, OverflowError, RecursionError, TimeoutError):
        return None
    return None if world.trial.drawn or "data" in world.trial.memory else value
