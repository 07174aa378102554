"""The symbols of one check, and the points at which its formulas are compared."""

import ast
import functools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.symbols import Point, Ranged, has_notation, probe_points, ranged, symbol
from ..formulas.syntax import CONSTANTS, names_in, syntax_tree, to_sympy
from ..inference.data import as_array
from .summaries import STANDARD, Summary, argument_names, call_with


class Scope:
    """Gives each name its range: from ``declared``, else from the book's notation."""

    def __init__(
        self,
        names: Iterable[str],
        declared: Iterable[sp.Symbol | Summary],
        where: str,
        samples: Sequence[ArrayLike],
    ):
        self.samples = [as_array(sample) for sample in samples]
        tree = syntax_tree(where) if where else ast.Tuple([])
        self.where = tree.elts if isinstance(tree, ast.Tuple) else [tree]
        known: dict[str, Any] = STANDARD | {entry.name: entry for entry in declared}
        wanted = {*names, *names_in(tree)}
        if "sample" in wanted:
            if len({len(sample) for sample in self.samples}) < 2:
                raise ValueError("give samples=[..., ...] of two different sizes")
            wanted |= {"n"} | ({"xbar", "sx"} if wanted & {"xbar", "sx"} else set())
        self.summaries = {
            name: known[name]
            for name in sorted(wanted)
            if self.samples and isinstance(known.get(name), Summary)
        }
        for entry in self.summaries.values():
            wanted |= set(argument_names(entry.definition))
        self.symbols: dict[str, Ranged] = {}
        for name in sorted(wanted - {"sample"}):
            if name in known:
                entry = known[name]
                self.symbols[name] = entry.symbol if isinstance(entry, Summary) else ranged(entry)
            elif has_notation(name):
                self.symbols[name] = symbol(name)
            elif name not in CONSTANTS:
                raise ValueError(f'{name} has no range; pass symbols=[symbol("{name}", low, high)]')
        self.conditions = [to_sympy(condition, self.symbols) for condition in self.where]

    @functools.cached_property
    def points(self) -> list[Point]:
        """Six points. With samples, they take turns, and fix n and the summaries."""
        if not self.samples:
            return probe_points(self.symbols.values(), 6, self.conditions)
        set_by_data = [s for name, s in self.symbols.items() if name in {"n", *self.summaries}]
        free = [s for s in self.symbols.values() if s not in set_by_data]
        points: list[Point] = []
        candidates = iter(probe_points(free, 200 if self.conditions else 12))
        for index in range(6):
            for candidate in candidates:
                summarised = self._summarised(candidate, index)
                point = candidate | summarised
                ties = any(
                    abs(a - b) < 1e-9
                    for a in candidate.values()
                    if not a.is_Integer
                    for b in summarised.values()
                )
                if not ties and all(
                    condition.xreplace(point) == sp.true for condition in self.conditions
                ):
                    points.append(point)
                    break
            else:
                raise ValueError(f"the samples do not meet the conditions {self.conditions}")
        return points

    def _summarised(self, point: Point, index: int) -> Point:
        values = self.arguments(point, index)
        size = {self.symbols["n"]: sp.Integer(len(values["sample"]))} if "n" in self.symbols else {}
        values["n"] = len(values["sample"])
        return size | {
            entry.symbol: sp.Rational(float(call_with(entry.definition, values)))
            for entry in self.summaries.values()
        }

    def arguments(self, point: Point, index: int) -> dict[str, Any]:
        """The point as plain numbers, for evidence that is a Python function."""
        values: dict[str, Any] = {
            s.name: int(v) if s.is_integer else float(v) for s, v in point.items()
        }
        if self.samples:
            values["sample"] = np.array(self.samples[index % len(self.samples)])
        return values
