"""Marks that recur in the book's figures."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .style import COLOURS


def mark(ax: Axes, label: str = "", *, x: float | None = None, y: float | None = None) -> None:
    """A thin reference line at ``x`` or ``y``, labelled just outside the plot."""
    line: Any = {"color": COLOURS.grey, "linewidth": 1, "linestyle": ":", "zorder": 1}
    text: Any = {"color": "#444444", "fontsize": 11, "textcoords": "offset points"}
    if x is not None:
        ax.axvline(x, **line)
        ax.annotate(label, (x, 1), (0, 4), ("data", "axes fraction"), ha="center", **text)
    if y is not None:
        ax.axhline(y, **line)
        ax.annotate(label, (1, y), (4, 0), ("axes fraction", "data"), va="center", **text)


def shade(
    ax: Axes, curve: Callable[[Any], ArrayLike], low: float, high: float, **options: Any
) -> None:
    """Fill the area under ``curve`` between two points."""
    x = np.linspace(low, high, 200)
    style: Any = {"color": COLOURS.blue, "alpha": 0.25, "linewidth": 0} | options
    ax.fill_between(x, curve(x), **style)


def weights(ax: Axes, values: ArrayLike, probabilities: ArrayLike, **options: Any) -> None:
    """The probabilities of a discrete law, as bars on whole numbers."""
    ax.bar(values, probabilities, **options)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
