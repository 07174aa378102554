"""Symbols that stand for a summary of the data, such as the sample mean."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from ..formulas.symbols import Ranged, symbol


def call_with(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    return function(*(values[name] for name in argument_names(function)))


def argument_names(function: Callable[..., Any]) -> list[str]:
    """The arguments without a default. Python needs ``lambda_`` for the symbol lambda."""
    arguments = inspect.signature(function).parameters.values()
    return [a.name.removesuffix("_") for a in arguments if a.default is a.empty]


@dataclass(frozen=True)
class Summary:
    symbol: Ranged
    definition: Callable[..., Any]

    @property
    def name(self) -> str:
        return str(self.symbol.name)


def summary(name: str, definition: Callable[..., Any], latex: str) -> Summary:
    """A symbol defined on a sample. ``definition`` takes ``sample`` and any symbols it needs.

    >>> summary("r", lambda sample: sample.max() - sample.min(), "r").name
    'r'
    """
    return Summary(symbol(name, "-oo", "oo", integer=False, latex=latex), definition)


STANDARD = {
    entry.name: entry
    for entry in [
        summary("xbar", lambda sample: sample.mean(), r"\bar x"),
        summary("sx", lambda sample: sample.sum(), r"\textstyle\sum x_i"),
        summary("sxx", lambda sample: (sample**2).sum(), r"\textstyle\sum x_i^2"),
        summary("xmax", lambda sample: sample.max(), "x_{(n)}"),
        summary("xmin", lambda sample: sample.min(), "x_{(1)}"),
        summary("slogx", lambda sample: np.log(sample).sum(), r"\textstyle\sum \log x_i"),
        summary(
            "slogfact",
            lambda sample: special.gammaln(sample + 1).sum(),
            r"\textstyle\sum \log x_i!",
        ),
        summary(
            "ssmu", lambda sample, mu: ((sample - mu) ** 2).sum(), r"\textstyle\sum (x_i-\mu)^2"
        ),
    ]
}
