"""The point at which a formula's value is asked for: easy to work with, and telling."""

import ast
import itertools
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np

from ...answers.rounding import is_residue
from ...answers.schema import KeyEntry, Record, SymbolRecord, ValueKey
from ...answers.stated import Entry, Stated
from ...answers.summaries import Summary, standard_summary
from ...book.chapter import Cell
from ...formulas.evaluation import numeric_value
from ...formulas.notation import Notation
from ...formulas.syntax import names_in, syntax_tree
from .blanks import Number

# The friendliest first. 0 and 1 hide too many mistakes, so they come last.
_WHOLE = (5, 4, 3, 6, 8, 10, 2, 7, 12, 20, 50, 100, -3, -2, 1, 0)
_REAL = (2, 3, 4, 0.4, 0.3, 0.6, 1.5, 5, 0.8, 0.2, 2.5, 0.7, 10, 0.1, -2, -3, -0.4, 20, 100)
_MOST_POINTS = 600
_GIVEN_SAMPLES = 2  # A key's samples start with the author's, who gives at least this many.
_HANDY_SIZE = 4
_EVERYDAY = (-3, 4)  # Powers of ten, between which a value is typed without counting zeros.


@dataclass(frozen=True)
class Point:
    """``values`` has every symbol, and ``stated`` names those that the sample does not fix."""

    values: Mapping[str, float]
    stated: list[str]
    sample: list[float]


@dataclass(frozen=True)
class Valued:
    """An answer's entries at a point, and those of each slip that has a value there."""

    point: Point
    entries: list[Number]
    slips: list[tuple[list[Number], str]]


def _are_apart(these: list[Number], those: list[Number]) -> bool:
    return any(this.is_apart_from(that) for this, that in zip(these, those, strict=True))


def _friendly_values(symbol: SymbolRecord) -> list[float]:
    low, high = float(symbol["low"]), float(symbol["high"])
    steps = _WHOLE if symbol["integer"] else _REAL
    values = [*steps, *(low + step for step in steps), *(high - step for step in steps)]
    if symbol["integer"]:
        inside = [v for v in values if low <= v <= high and math.isfinite(v)]
    else:
        values += [low + share * (high - low) for share in (0.4, 0.2, 0.8, 0.6)]
        inside = [v for v in (float(f"{v:.6g}") for v in values) if low < v < high]
    return list(dict.fromkeys(inside))


def _by_rank(options: list[list[float]]) -> Iterator[tuple[float, ...]]:
    """Every combination, with those first that go least far down the lists."""
    for depth in range(max(map(len, options), default=1)):
        for ranks in itertools.product(*(range(min(depth + 1, len(o))) for o in options)):
            if max(ranks, default=0) == depth:
                yield tuple(values[rank] for values, rank in zip(options, ranks, strict=True))


def _friendly_samples(samples: list[list[float]]) -> list[list[float]]:
    """Only those among the author's values: the check's other samples may leave the model."""
    given = [value for sample in samples[:_GIVEN_SAMPLES] for value in sample]
    usable = {tuple(s): s for s in samples if min(given) <= min(s) and max(s) <= max(given)}

    def effort(sample: list[float]) -> tuple[bool, int, int]:
        digits = max(len(f"{abs(value):g}") for value in sample)
        return len(sample) < 3, digits, abs(len(sample) - _HANDY_SIZE)

    return sorted(usable.values(), key=effort)


def summaries_of_the_sample_alone(code: list[Cell]) -> set[str]:
    """Those of a drill's own summaries that plainly keep their value when a parameter moves."""
    alone, others = set[str](), set[str]()
    for node in (node for cell in code for node in ast.walk(cell.tree)):
        match node:
            case ast.Call(ast.Name("summary"), [ast.Constant(str(name)), definition, *_]):
                is_alone = ast.unparse(definition).startswith("lambda sample:")
                (alone if is_alone else others).add(name)
    return alone - others


class _Search:
    def __init__(self, record: Record, notation: Notation, of_sample_alone: Collection[str]):
        self.of_sample_alone = of_sample_alone
        self.key, self.symbols = cast(ValueKey, record["key"]), record["symbols"]
        self.notation, self.where = notation, record["where"] and syntax_tree(record["where"])
        self.entries = Stated.read(record["stated"]).entries
        self.slips = [(Stated.read(slip["text"]).entries, slip) for slip in self.key["slips"]]
        self.fixed = [name for name, symbol in self.symbols.items() if symbol["summary"]]
        by_sample = {"n", *self.fixed} if self.key["samples"] else set()
        self.free = [name for name in self.symbols if name not in by_sample]

    def _checked_points(self) -> list[Point]:
        samples = self.key["samples"] or [[]] * len(self.key["points"])
        return [
            Point({name: float(value) for name, value in values.items()}, self.free, sample)
            for values, sample in zip(self.key["points"], samples, strict=True)
        ]

    def _standard(self, name: str) -> Summary | None:
        """The summary's definition, unless the drill made its own, which a record lacks."""
        if name not in self.notation.summaries:
            return None
        summary = standard_summary(name, self.notation.summaries[name])
        is_the_same = set(summary.needs) <= {"sample", *self.symbols} and all(
            np.isclose(summary.value({**p.values, "sample": np.array(p.sample)}), p.values[name])
            for p in self._checked_points()
        )
        return summary if is_the_same else None

    def _friendly_points(self) -> Iterator[Point]:
        summaries = [self._standard(n) for n in self.fixed if n not in self.of_sample_alone]
        if not all(summaries):
            return
        samples = _friendly_samples(self.key["samples"]) if self.key["samples"] else [[]]
        options = [_friendly_values(self.symbols[name]) for name in self.free]
        for index, *chosen in _by_rank([list(range(len(samples))), *options]):
            values, sample = dict(zip(self.free, chosen, strict=True)), samples[int(index)]
            if sample:
                checked = self.key["points"][self.key["samples"].index(sample)]
                values |= {name: float(checked[name]) for name in ("n", *self.fixed)}
                known = {**values, "sample": np.array(sample)}
                values |= {s.name: float(s.value(known)) for s in summaries if s}
            yield Point(values, self.free, sample)

    def _points(self) -> Iterator[Point]:
        allowed = (
            point
            for point in itertools.islice(self._friendly_points(), 10 * _MOST_POINTS)
            if not self.where or np.all(numeric_value(self.where, point.values))
        )
        yield from itertools.islice(allowed, _MOST_POINTS)
        checked = self._checked_points()
        usable = _friendly_samples(self.key["samples"]) if self.key["samples"] else [[]]
        yield from (point for sample in usable for point in checked if point.sample == sample)

    def _varies(self, entry: Entry) -> bool:
        return not self.symbols.keys().isdisjoint(names_in(entry.tree))

    def _number(self, entry: Entry, keyed: KeyEntry, point: Point) -> Number:
        if self._varies(entry):
            value = float(numeric_value(entry.tree, point.values))
            return Number.of(0.0 if is_residue(value) else value)
        is_zero = entry.places is not None and not float(entry.text)
        value = 0.0 if is_zero else float(keyed["values"][0])
        return Number.of(value, keyed["places"], keyed["rounded"])

    def _numbers(self, entries: list[Entry], keyed: list[KeyEntry], point: Point) -> list[Number]:
        return [self._number(*pair, point) for pair in zip(entries, keyed, strict=True)]

    def _at(self, point: Point) -> Valued | None:
        """None if the answer has no value there, or a slip would pass for it."""
        entries = self._numbers(self.entries, self.key["entries"], point)
        if not all(number.value.is_finite() for number in self._formulas(entries)):
            return None
        slips = []
        for stated, slip in self.slips:
            numbers = self._numbers(stated, slip["entries"], point)
            if any(number.value.is_nan() for number in numbers):
                continue
            # Plain numbers are the same everywhere, and the box has told them apart.
            if any(map(self._varies, self.entries + stated)) and not _are_apart(entries, numbers):
                return None
            slips.append((numbers, slip["reply"]))
        return Valued(point, entries, slips)

    def _formulas(self, numbers: list[Number]) -> list[Number]:
        return list(itertools.compress(numbers, map(self._varies, self.entries)))

    def _flaws(self, valued: Valued) -> tuple[int, ...]:
        """The worst kind first."""
        sizes = [abs(number.value) for number in self._formulas(valued.entries)]
        powers = [size.adjusted() for size in sizes]
        slips = [numbers for numbers, _ in valued.slips]
        stated = [valued.point.values[name] for name in self.free]
        return (
            sum(size in (0, 1) for size in sizes),  # These are easily guessed.
            sum(max(_EVERYDAY[0] - power, power - _EVERYDAY[1], 0) for power in powers),
            sum(not _are_apart(*pair) for pair in itertools.combinations(slips, 2)),
            len(self.slips) - len(slips),
            len(stated) - len(set(stated)),  # Two symbols that are mixed up should show.
        )

    def best(self) -> Valued | None:
        flawed = []
        for valued in filter(None, map(self._at, self._points())):
            if not any(self._flaws(valued)):
                return valued
            flawed.append(valued)
        return min(flawed, key=self._flaws, default=None)


def at_a_friendly_point(
    record: Record, notation: Notation, of_sample_alone: Collection[str] = ()
) -> Valued | None:
    """An answer without symbols has the empty point. None if no point tells every slip apart."""
    with np.errstate(all="ignore"):
        return _Search(record, notation, of_sample_alone).best()
