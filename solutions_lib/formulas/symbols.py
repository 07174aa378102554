"""Symbols that know their range and their LaTeX."""

from typing import Any, TypeAlias

import sympy as sp

from .notation import Range, notation
from .syntax import parse, plain_name

End: TypeAlias = float | str | sp.Expr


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

    Returns:
        A ``sympy.Symbol`` with the matching assumptions, and the ends ``low`` and ``high``.

    >>> symbol("n").is_integer, symbol("theta", 0, 1).high
    (True, 1)
    """
    name = plain_name(name)
    is_complete = low is not None and high is not None and integer is not None
    usual = Range() if is_complete else notation().range_of(name) or Range()
    start = parse(usual.low if low is None else low, {})
    stop = parse(usual.high if high is None else high, {})
    if not start < stop:
        raise ValueError(f"The range of {name} is empty: {start} is not below {stop}.")
    whole = usual.integer if integer is None else integer
    return Ranged(name, start, stop, whole, latex or sp.latex(sp.Symbol(name)))


def ranged(plain: sp.Symbol) -> Ranged:
    """The range of any symbol, read from its assumptions if it has no other."""
    if isinstance(plain, Ranged):
        return plain
    whole = bool(plain.is_integer)
    low = int(whole and bool(plain.is_positive)) if plain.is_nonnegative else "-oo"
    return symbol(plain.name, low, 0 if plain.is_nonpositive else "oo", integer=whole)
