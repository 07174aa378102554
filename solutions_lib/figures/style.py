"""The book's one plot style."""

from typing import Any, NamedTuple

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler


class Palette(NamedTuple):
    """Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness."""

    blue: str = "#0072B2"
    orange: str = "#D55E00"
    green: str = "#009E73"
    purple: str = "#CC79A7"
    yellow: str = "#E69F00"
    grey: str = "#666666"


COLOURS = Palette()
_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS, linestyle=["-", "--", "-.", ":", "-", "--"]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 12,
    "figure.constrained_layout.use": True,
    "figure.dpi": 120,
    "font.size": 12,
    "legend.fontsize": 11,
    "legend.frameon": False,
    "lines.linewidth": 2,
    "svg.hashsalt": "solutions",  # The same ids on every run, so that nbval can compare sliders.
}


def figure(xlabel: str, ylabel: str, *, panels: int = 1, **settings: Any) -> tuple[Figure, Any]:
    """A figure in the book's style: one labelled Axes, or a row of them that share their scale.

    ``settings`` go to each ``Axes.set``, as in ``ylim=(0, 1)``. Pass ``sharey=False`` for panels
    with scales of their own.
    """
    plt.rcParams.update(_STYLE)
    sharey = settings.pop("sharey", True)
    size = (6.4, 3.6) if panels == 1 else (7.4, 3.3)
    fig, axes = plt.subplots(1, panels, figsize=size, sharey=sharey, squeeze=False)
    for ax in axes[0]:
        ax.set(xlabel=xlabel, **settings)
    axes[0, 0].set_ylabel(ylabel)
    return fig, axes[0, 0] if panels == 1 else axes[0]
