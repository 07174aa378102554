"""The symbols of one check: their ranges, their conditions, and their values on a sample."""

import ast
import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp
from numpy.typing import ArrayLike

from ..formulas.notation import notation
from ..formulas.points import Point, meets
from ..formulas.symbols import Ranged, ranged, symbol
from ..formulas.syntax import condition, names_in, syntax_tree
from ..formulas.vocabulary import CONSTANTS
from ..inference.data import as_array
from ..numerics.expressions import Array
from .summaries import Summary, standard_summary


def described(values: Mapping[Any, Any]) -> str:
    """A point, for the end of a message."""
    text = ", ".join(f"{name} = {float(value):.6g}" for name, value in values.items())
    return text and f" at {text}"


@dataclass(frozen=True, eq=False)
class Trial:
    """One place at which formulas are compared: a value for each symbol, and perhaps a sample."""

    point: Point
    sample: Array | None = None

    @property
    def arguments(self) -> dict[str, Any]:
        """As plain numbers, for evidence that is a Python function."""
        values: dict[str, Any] = {
            s.name: int(v) if s.is_integer else float(v) for s, v in self.point.items()
        }
        if self.sample is not None:
            values |= {"sample": self.sample.copy(), "n": len(self.sample)}
        return values

    def __str__(self) -> str:
        if self.sample is None:
            return described(self.point)
        return (
            f"{described(self.point)} for the sample [{', '.join(f'{x:g}' for x in self.sample)}]"
        )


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
        book = notation()
        known: dict[str, Any] = {
            name: standard_summary(name, entry) for name, entry in book.summaries.items()
        } | {entry.name: entry for entry in declared}
        # An author who declares x says which observations the model allows.
        self.observation = ranged(known["x"]) if isinstance(known.get("x"), sp.Symbol) else None
        wanted = {*names, *names_in(tree)}
        if "sample" in wanted and len({len(sample) for sample in self.samples}) < 2:
            raise ValueError("give samples=[..., ...] of two different sizes")
        self.summaries: dict[str, Summary] = {
            name: entry
            for name, entry in known.items()
            if self.samples
            and isinstance(entry, Summary)
            # A reader may write with any standard summary that needs nothing more.
            and (name in wanted or (name in book.summaries and set(entry.needs) <= wanted))
        }
        self.used_summaries = sorted(wanted & set(self.summaries))
        if self.samples:
            known["n"] = symbol("n", 1, "oo", integer=True)
            wanted |= {"n"}.union(*(self.summaries[name].needs for name in self.used_summaries))
        self.symbols: dict[str, Ranged] = {}
        for name in sorted(wanted - {"sample"}):
            if name in known:
                entry = known[name]
                self.symbols[name] = entry.symbol if isinstance(entry, Summary) else ranged(entry)
            elif book.range_of(name):
                self.symbols[name] = symbol(name)
            elif name not in CONSTANTS:
                raise ValueError(f'{name} has no range; pass symbols=[symbol("{name}", low, high)]')
        self.conditions = [condition(part, self.symbols) for part in self.where]

    @property
    def free(self) -> list[Ranged]:
        """The symbols that the sample does not fix."""
        fixed = {"n", *self.summaries} if self.samples else set()
        return [variable for name, variable in self.symbols.items() if name not in fixed]

    def allows(self, sample: Array) -> bool:
        return self.observation is None or all(map(self.observation.contains, sample))

    def trial(self, point: Point, sample: Array | None) -> Trial | None:
        """The trial for values of the free symbols; None if it does not meet the conditions."""
        if sample is not None:
            values = Trial(point, sample).arguments
            point = point | {self.symbols["n"]: sp.Integer(len(sample))}
            for name in self.used_summaries:
                with warnings.catch_warnings(action="ignore"):
                    value = float(self.summaries[name].value(values))
                if not math.isfinite(value):
                    return None
                point[self.symbols[name]] = sp.Rational(value)
        return Trial(point, sample) if meets(self.conditions, point) else None
