"""Symbols that stand for a summary of the data, such as the sample mean."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..formulas.evaluation import numeric_value
from ..formulas.notation import StandardSummary
from ..formulas.symbols import Ranged, symbol
from ..formulas.syntax import names_in, syntax_tree
from ..formulas.vocabulary import CONSTANTS


def call_with(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    return function(*(values[name] for name in argument_names(function)))


def argument_names(function: Callable[..., Any]) -> list[str]:
    """The arguments without a default. Python needs ``lambda_`` for the symbol lambda."""
    arguments = inspect.signature(function).parameters.values()
    return [a.name.removesuffix("_") for a in arguments if a.default is a.empty]


@dataclass(frozen=True)
class Summary:
    """``value`` takes a mapping that holds ``sample`` and the symbols in ``needs``."""

    symbol: Ranged
    needs: tuple[str, ...]
    value: Callable[[Mapping[str, Any]], Any]

    @property
    def name(self) -> str:
        return str(self.symbol.name)


def _real(name: str, latex: str) -> Ranged:
    return symbol(name, "-oo", "oo", integer=False, latex=latex)


def summary(name: str, definition: Callable[..., Any], latex: str) -> Summary:
    """A symbol defined on a sample. ``definition`` takes ``sample`` and any symbols it needs.

    Returns:
        An entry for the ``symbols`` of ``answer`` or ``step``.

    >>> summary("r", lambda sample: sample.max() - sample.min(), "r").name
    'r'
    """
    needs = tuple(argument_names(definition))
    return Summary(_real(name, latex), needs, functools.partial(call_with, definition))


@functools.cache
def standard_summary(name: str, entry: StandardSummary) -> Summary:
    """A summary from the book's notation."""
    term, reduce = syntax_tree(entry.term), getattr(np, entry.reduction)
    needs = tuple(other for other in names_in(term) if other != "x" and other not in CONSTANTS)

    def value(values: Mapping[str, Any]) -> Any:
        return reduce(numeric_value(term, {**values, "x": values["sample"]}))

    return Summary(_real(name, entry.latex), ("sample", *needs), value)
