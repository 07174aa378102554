"""Symbols that know their range, the book's notation, and test points within those ranges."""

import random
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import sympy as sp

from .syntax import parse, plain_name

Point: TypeAlias = dict[sp.Symbol, sp.Expr]
End: TypeAlias = float | str | sp.Expr

# A trailing digit does not change the range: theta0 is like theta.
NOTATION: dict[str, tuple[End, End, bool]] = {
    **dict.fromkeys(["n", "m", "k"], (1, "oo", True)),
    **dict.fromkeys(["p", "w", "alpha"], (0, 1, False)),
    **dict.fromkeys(["theta", "sigma", "tau", "lambda", "beta", "nu"], (0, "oo", False)),
    **dict.fromkeys(["mu", "eta", "psi"], ("-oo", "oo", False)),
}


class Ranged(sp.Symbol):
    """A real symbol in the open range (low, high), or an integer one in [low, high]."""

    __slots__ = ("high", "low", "tex")
    low: sp.Expr
    high: sp.Expr
    tex: str

    def __new__(cls, name: str, low: sp.Expr, high: sp.Expr, integer: bool, tex: str) -> "Ranged":
        facts = {"integer" if integer else "real": True}
        if low >= 0:
            facts["nonnegative" if integer and low == 0 else "positive"] = True
        elif high <= 0 and not integer:
            facts["negative"] = True
        self: Ranged = sp.Symbol.__xnew__(cls, name, **facts)
        self.low, self.high, self.tex = low, high, tex
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.low, self.high, bool(self.is_integer), self.tex), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self.low, self.high, self.tex)

    def _latex(self, printer: object) -> str:
        return self.tex

    def contains(self, value: float) -> bool:
        low, high = float(self.low), float(self.high)
        if self.is_integer:
            return low <= value <= high and float(value).is_integer()
        return low < value < high


def has_notation(name: str) -> bool:
    return re.sub(r"\d$", "", name) in NOTATION


def symbol(
    name: str,
    low: End | None = None,
    high: End | None = None,
    *,
    integer: bool | None = None,
    latex: str | None = None,
) -> Ranged:
    """A SymPy symbol that carries its range and its LaTeX form.

    What is left out comes from the book's notation (``n`` is a positive integer, ``p`` lies in
    (0, 1), ``theta`` is positive); any other name is real. Integer ranges include their ends.

    >>> symbol("n").is_integer, symbol("theta", 0, 1).high
    (True, 1)
    """
    name = plain_name(name)
    usual = NOTATION.get(re.sub(r"\d$", "", name), ("-oo", "oo", False))
    start = parse(usual[0] if low is None else low, {})
    stop = parse(usual[1] if high is None else high, {})
    if not start < stop:
        raise ValueError(f"The range of {name} is empty: {start} is not below {stop}.")
    whole = usual[2] if integer is None else integer
    return Ranged(name, start, stop, whole, latex or sp.latex(sp.Symbol(name)))


def ranged(plain: sp.Symbol) -> Ranged:
    """The range of any symbol, read from its assumptions if it has no other."""
    if isinstance(plain, Ranged):
        return plain
    whole = bool(plain.is_integer)
    low = int(whole and bool(plain.is_positive)) if plain.is_nonnegative else "-oo"
    return symbol(plain.name, low, 0 if plain.is_nonpositive else "oo", integer=whole)


def _draw(variable: Ranged, source: random.Random, decades: int) -> sp.Expr:
    """An everyday value, or one up to ``decades`` powers of ten nearer an end or further out."""
    low, high = variable.low, variable.high
    if variable.is_integer:
        start = low if low.is_finite else min(high - 9, -4)
        reach = source.choice([1, 9, 6**decades]) if decades else 9
        return sp.Integer(source.randint(int(start), int(min(high, start + reach))))
    size = 10 ** source.uniform(-decades, decades) if decades else source.uniform(0.4, 3.6)
    offset = sp.Rational(f"{size:.3g}")
    if low.is_finite and high.is_finite:
        share = offset / (1 + offset) if decades else sp.Rational(source.randint(100, 900), 1000)
        return low + (high - low) * share
    if low.is_finite or high.is_finite:
        return low + offset if low.is_finite else high - offset
    return offset * source.choice([-1, 1])


def probe_points(
    variables: Iterable[sp.Symbol],
    count: int = 3,
    conditions: Sequence[sp.Basic] = (),
    *,
    decades: int = 0,
) -> list[Point]:
    """Points within the ranges and conditions, the same on every run.

    No value is 0, 1 or another's, since there wrong formulas often agree with right ones.
    ``decades`` lifts that rule and goes near the ends of the ranges.
    """
    ordered = sorted(variables, key=str)
    ranges = [ranged(variable) for variable in ordered]
    roomy = [i for i, r in enumerate(ranges) if not r.is_integer or r.high - r.low > 3]
    source = random.Random(0)
    points: list[Point] = []
    for attempt in range(600 * count):
        # Conditions that everyday values do not meet send the search further out.
        stage = attempt // (150 * count)
        values = [_draw(span, source, max(decades, (0, 0, 2, 4)[stage])) for span in ranges]
        for i in () if stage or decades else set(range(len(ranges))) - set(roomy):
            # A symbol with only a few values takes them in turn.
            values[i] = ranges[i].low + (len(points) + i) % (ranges[i].high - ranges[i].low + 1)
        point = dict(zip(ordered, values, strict=True))
        generic = decades or (
            len({abs(values[i]) for i in roomy} - {0, 1}) == len(roomy)
            and (stage or not _repeats(point, points, ranges, count))
        )
        if generic and all(c.xreplace(point) == sp.true for c in conditions):
            points.append(point)
            if len(points) == count:
                return points
    raise ValueError(
        f"Found no values of {ordered} that meet {list(conditions)}. "
        "Declare ranges for them that the conditions allow."
    )


def _repeats(point: Point, earlier: list[Point], ranges: list[Ranged], count: int) -> bool:
    """Whether one of the first points repeats a value, or the second keeps a sign that may turn."""
    if count > 3 and len(earlier) >= 3:
        return False
    return any(
        value == other[variable]
        or (len(earlier) == 1 and span.low < 0 < span.high and value * other[variable] > 0)
        for other in earlier
        for (variable, value), span in zip(point.items(), ranges, strict=True)
        if span.high - span.low > 3 or not span.is_integer
    )
