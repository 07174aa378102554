"""One test point: where every name gets a value, and errors are carried along.

Values are NumPy arrays. Each integral, series or expectation puts its nodes on a new first axis,
so an inner one works on all the nodes of the outer ones at once. Errors are found as in stochastic
arithmetic (Vignes 1993): the formula is evaluated several times, each inexact step is moved by
about its own error, and the results' spread is the error of the whole.
"""

import functools
import itertools
import math
import random
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from ..formulas.reading import Tree
from . import trees
from .glossary import Glossary, value_at
from .samples import Sample

Value: TypeAlias = Any  # A float, an array of them, or a Matrix.
Rule: TypeAlias = Callable[..., Value]
MOST_NODES_IN_TURN = 1200


class UndecidedError(Exception):
    """A value cannot be found. The message says why."""


class UndefinedError(UndecidedError):
    """There is no value at this test point, though there may be at others."""


class _NeedsOneNodeError(Exception):
    pass


@functools.cache
def _shifts(replicate: int) -> list[float]:
    """By how many times its error each inexact result is moved, in turn."""
    source = random.Random(replicate)
    return [source.choice((-1, 1)) * source.uniform(0.5, 1.5) for _ in range(997)]


@dataclass
class Trial:
    """What all the evaluations at one test point share.

    Attributes:
        replicate: 0 for the plain evaluation, and from 1 on for those that measure its error.
        drawn: the free variables that were asked for.
        reach: how widely anything averaged or extrapolated ranged. It is the scale of a 0.
        rounded: whether written decimals may be roundings.
    """

    point: int
    deadline: float
    is_dense: bool = False
    replicate: int = 0
    drawn: dict[Tree, float] = field(default_factory=dict)
    memory: dict[Any, Any] = field(default_factory=dict)
    reach: float = 0
    is_sampled: bool = False
    is_costly: bool = False
    has_drawn_variable: bool = False
    rounded: bool = False
    noise: Iterator[float] = field(default_factory=lambda: iter(()))

    def begin(self, replicate: int) -> None:
        self.replicate = replicate
        self.noise = itertools.cycle(_shifts(replicate))


@dataclass
class World:
    """``bound`` holds the names that a sum, an integral or a function's call has set.

    ``sample`` is the random sample within an expectation; elsewhere it is None, and the sample is
    the observed one. ``index`` is the observation that a bare x means.
    """

    glossary: Glossary
    trial: Trial
    rules: Mapping[str, Rule]
    bound: Mapping[Tree, Value] = field(default_factory=dict)
    depth: int = 0
    sample: Sample | None = None
    index: int = 1
    withheld: frozenset[Tree] = frozenset()
    resolving: frozenset[Tree] = frozenset()

    def changed(self, **changes: Any) -> "World":
        """A world is never changed in place. This is several times quicker than ``replace``."""
        return World(**vars(self) | changes)

    def value(self, tree: Tree) -> Value:
        if self.withheld and tree in self.withheld and tree not in self.bound:
            raise _NeedsOneNodeError
        if tree[0] not in self.rules:
            raise UndecidedError(f"this use of {tree[0]} cannot be evaluated")
        return self.rules[tree[0]](self, tree)

    def scalar(self, tree: Tree) -> float:
        value = self.value(tree)
        if not isinstance(value, float | int | np.number) and getattr(value, "ndim", True):
            raise UndecidedError("a list, or something random, stands where one number is needed")
        return float(value)

    def whole(self, tree: Tree) -> int:
        value = self.scalar(tree)
        if not math.isfinite(value) or abs(value - round(value)) > 1e-9:
            raise UndefinedError(f"{value:g} stands where a whole number is needed")
        return round(value)

    def free(self, variable: Tree) -> float:
        trial = self.trial
        if variable not in trial.drawn:
            span, spelling = self.glossary.span(variable), trees.spelt(variable)
            trial.drawn[variable] = np.float64(
                value_at(span, spelling, trial.point, trial.is_dense)
            )
        return trial.drawn[variable]

    def binding(self, values: Mapping[Tree, Value], **changes: Any) -> "World":
        if time.thread_time() > self.trial.deadline:
            raise TimeoutError
        return self.changed(bound={**self.bound, **values}, **changes)

    def along_new_axis(self, nodes: Any) -> Any:
        return np.reshape(nodes, (-1,) + (1,) * self.depth)

    def blur(self, value: Value, error: Value) -> Value:
        """An inexact result, moved by about its error unless this is the plain evaluation."""
        if not self.trial.replicate:
            return value
        return value + next(self.trial.noise) * np.where(np.isfinite(error), error, 0)[()]

    def node_by_node(self, compute: "Callable[[World], Value]") -> Value:
        """For work that needs single numbers: once if it ignores the outer nodes, else at each."""
        arrays = {variable: value for variable, value in self.bound.items() if np.ndim(value)}
        scalars = {variable: v for variable, v in self.bound.items() if variable not in arrays}
        outer = self.changed(bound=scalars, depth=0, withheld=self.withheld | set(arrays))
        try:
            return compute(outer)
        except _NeedsOneNodeError:
            if not arrays:
                raise
        nodes = np.broadcast(*arrays.values())
        if nodes.size > MOST_NODES_IN_TURN:
            raise UndecidedError("it nests too many integrals or expectations")
        columns = [np.broadcast_to(array, nodes.shape).ravel() for array in arrays.values()]
        results = [
            compute(outer.binding(dict(zip(arrays, node, strict=True))))
            for node in zip(*columns, strict=True)
        ]
        return np.reshape(results, nodes.shape)
