"""Test points: values of some symbols that cover their ranges, the same on every run."""

import functools
import itertools
import math
import random
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from .symbols import Ranged, ranged

Point: TypeAlias = dict[sp.Symbol, sp.Expr]
Array: TypeAlias = NDArray[Any]
Band: TypeAlias = tuple[float, float]
Values: TypeAlias = tuple[float, ...]

# From this many points on, they include small and large values, and the ends of integer ranges.
THOROUGH = 6
# Where values are drawn: two everyday bands, then those that only a thorough set has.
_DISTANCES = [(1.2, 2.8), (0.35, 0.85), (0.06, 0.25), (3.2, 7.5)]
_SHARES = [(0.55, 0.8), (0.2, 0.45), (0.04, 0.15), (0.85, 0.96)]
_STEPS = [(4, 8), (2, 3), (0, 0), (1, 1), (9, 14)]
# Conditions that those values do not meet send the search this many powers of ten further out.
_WIDER = (2, 4)
_TRIES_FOR_A_POINT = 200


@dataclass(frozen=True)
class _Span:
    """A symbol's range in plain numbers."""

    low: float
    high: float
    whole: bool

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high if self.whole else self.low < value < self.high

    def bands(self, thorough: bool) -> list[Band]:
        reach = None if thorough else 2
        distances = (_STEPS if self.whole else _DISTANCES)[:reach]
        width = self.high - self.low
        if self.whole and width < _STEPS[0][1]:
            return [(value, value) for value in range(int(self.low), int(self.high) + 1)]
        if width < math.inf and not self.whole:
            bands = [(self.low + a * width, self.low + b * width) for a, b in _SHARES[:reach]]
        else:
            bands = [(self.low + a, self.low + b) for a, b in distances]
            bands += [(self.high - b, self.high - a) for a, b in distances]
        if any(self.low < landmark < self.high for landmark in (-1, 0, 1)):
            bands += [band for a, b in distances for band in ((a, b), (-b, -a))]
        return [b for b in dict.fromkeys(bands) if all(math.isfinite(v) and v in self for v in b)]

    def draw(self, band: Band, source: random.Random) -> float:
        low, high = band
        if self.whole:
            return source.randint(int(low), int(high))
        return round(source.uniform(low, high), 2 - math.floor(math.log10(high - low)))

    def draw_widely(self, count: int, decades: int, source: np.random.RandomState) -> Array:
        """Values up to ``decades`` powers of ten nearer an end, or further out."""
        powers = source.uniform(-decades, decades, count)
        sizes = np.round(10 ** (powers % 1), 2) * 10 ** np.floor(powers)
        width = self.high - self.low
        if self.whole:
            reaches = np.minimum(source.choice([1, 9, 6**decades], count), width)
            sizes = np.floor(source.uniform(0, reaches + 1))
        elif width < math.inf:
            sizes = width * sizes / (1 + sizes)
        ends = [(end, way) for end, way in ((self.low, 1), (self.high, -1)) if math.isfinite(end)]
        start, way = np.array(ends or [(0, 1), (0, -1)])[
            source.randint(len(ends) or 2, size=count)
        ].T
        return start + way * sizes


def narrowed(variable: Ranged, conditions: Iterable[sp.Basic]) -> tuple[sp.Expr, sp.Expr]:
    """The ends of a symbol's range, moved in by conditions such as ``n >= 3``."""
    low, high = variable.low, variable.high
    for part in (part for condition in conditions for part in sp.And.make_args(condition)):
        if not isinstance(part, sp.Lt | sp.Le | sp.Gt | sp.Ge):
            continue
        strict = isinstance(part, sp.Lt | sp.Gt)
        if part.gts == variable and part.lts.is_number:
            whole = sp.floor(part.lts) + 1 if strict else sp.ceiling(part.lts)
            low = max(low, whole if variable.is_integer else part.lts)
        if part.lts == variable and part.gts.is_number:
            whole = sp.ceiling(part.gts) - 1 if strict else sp.floor(part.gts)
            high = min(high, whole if variable.is_integer else part.gts)
    return low, high


def _spans(variables: Sequence[sp.Symbol], conditions: Sequence[sp.Basic]) -> list[_Span]:
    spans = []
    for variable in variables:
        declared = ranged(variable)
        low, high = narrowed(declared, [c.xreplace({variable: declared}) for c in conditions])
        if declared.is_integer:
            low, high = sp.ceiling(low), sp.floor(high)
        spans.append(_Span(float(low), float(high), bool(declared.is_integer)))
    if any(span.low > span.high or (span.low == span.high and not span.whole) for span in spans):
        raise _impossible(variables, conditions)
    return spans


def _impossible(variables: Sequence[sp.Symbol], conditions: Sequence[sp.Basic]) -> ValueError:
    return ValueError(
        f"Found no values of {list(variables)} that meet {list(conditions)}. "
        "Declare ranges for them that the conditions allow."
    )


def exact_point(variables: Iterable[sp.Symbol], values: Iterable[float]) -> Point:
    """Each symbol with its value as the short fraction that it was drawn as."""
    return {s: sp.Rational(f"{v:.15g}") for s, v in zip(variables, values, strict=True)}


def meets(conditions: Iterable[sp.Basic], point: Point) -> bool:
    """Whether all the conditions are true at the point. One that has no value there is not."""
    try:
        return all(condition.xreplace(point) == sp.true for condition in conditions)
    except TypeError:  # SymPy's answer to comparing a number that is not real.
        return False


def _traits(values: Values, bands: Sequence[Band], spans: Sequence[_Span]) -> dict[Hashable, int]:
    """What a point shows, with weights. Wrong formulas hide on one side of these divides."""
    traits: dict[Hashable, int] = {}
    for i, (value, band, span) in enumerate(zip(values, bands, spans, strict=True)):
        traits |= {(i, "sign", value > 0): 8, (i, "band", band): 4, (i, "value", value): 1}
        traits[(i, "parity", value % 2) if span.whole else (i, "size", abs(value) > 1)] = 8
    for (i, a), (j, b) in itertools.combinations(enumerate(values), 2):
        traits[i, j, "signs", a > 0, b > 0] = 2
        if abs(a) != abs(b):
            traits |= {(i, j, "order", a < b): 6, (i, j, "sizes", abs(a) < abs(b)): 2}
        if spans[i].whole and spans[j].whole:
            traits[i, j, "parities", a % 2, b % 2] = 2
    return traits


def _covering(
    variables: Sequence[sp.Symbol], count: int, conditions: Sequence[sp.Basic]
) -> Iterator[Point]:
    """Of many drawn points, always the one that shows most of what has not been shown."""
    spans, source = _spans(variables, conditions), random.Random(0)
    choices = [span.bands(count >= THOROUGH) for span in spans]
    pool: dict[Values, dict[Hashable, int]] = {}
    for _ in range((8 + 2 * len(spans)) * (count + 2) * (3 if conditions else 1)):
        bands = [source.choice(options) for options in choices]
        values = tuple(span.draw(band, source) for span, band in zip(spans, bands, strict=True))
        pool[values] = _traits(values, bands, spans)

    def novelty(values: Values) -> int:
        return sum(pool[values].values())

    while pool:
        for values in sorted(pool, key=novelty, reverse=True):
            traits, point = pool.pop(values), exact_point(variables, values)
            if meets(conditions, point):
                for unshown, trait in itertools.product(pool.values(), traits):
                    unshown.pop(trait, None)
                yield point
                break


def wide_values(
    variables: Sequence[sp.Symbol], count: int, conditions: Sequence[sp.Basic], decades: int
) -> Array:
    """Rows of values over ``decades`` powers of ten. Of the conditions, only bounds hold."""
    return _spread(tuple(_spans(variables, conditions)), count, decades).copy()


@functools.lru_cache(maxsize=256)
def _spread(spans: tuple[_Span, ...], count: int, decades: int) -> Array:
    source = np.random.RandomState(decades)  # Unlike a Generator's, its stream never changes.
    columns = [span.draw_widely(count, decades, source) for span in spans]
    return np.reshape(columns, (len(spans), count)).T


@functools.lru_cache(maxsize=1024)
def _points(
    variables: tuple[sp.Symbol, ...], count: int, conditions: tuple[sp.Basic, ...], decades: int
) -> list[Point]:
    points = (
        [] if decades else list(itertools.islice(_covering(variables, count, conditions), count))
    )
    has_few_values = all(s.whole and s.high - s.low < count for s in _spans(variables, conditions))
    for reach in _WIDER:
        if len(points) == count or (points and has_few_values):
            break
        drawn = wide_values(variables, _TRIES_FOR_A_POINT * count, conditions, max(reach, decades))
        for point in (exact_point(variables, values) for values in drawn):
            if len(points) == count:
                break
            if (decades or point not in points) and meets(conditions, point):
                points.append(point)
    if not points:
        raise _impossible(variables, conditions)
    return list(itertools.islice(itertools.cycle(points), count))


def probe_points(
    variables: Iterable[sp.Symbol],
    count: int = 3,
    conditions: Sequence[sp.Basic] = (),
    *,
    decades: int = 0,
) -> list[Point]:
    """``count`` points within the symbols' ranges and the conditions, as exact fractions.

    As far as their number allows, they put each symbol on both sides of 0 and of 1, each pair in
    both orders, and each integer at odd and even values. ``THOROUGH`` points or more also have
    small and large values, and the least integers. With ``decades`` the points are instead spread
    over that many powers of ten, towards the ends of the ranges.

    Returns:
        A value for each symbol at each point. Points repeat if there are too few of them.
    """
    ordered = tuple(sorted(variables, key=str))
    return [dict(point) for point in _points(ordered, count, tuple(conditions), decades)]
