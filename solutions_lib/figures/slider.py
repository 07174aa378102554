"""A slider over frames drawn in advance, so that it needs neither kernel nor library."""

import base64
import html
import io
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path

MAX_FRAMES = 40
_POINTS_PER_INCH = 72
_ON_INPUT = (
    "const frames = this.closest('.slider').querySelectorAll('img');"
    "frames.forEach((frame, i) => frame.style.display = i == this.value ? '' : 'none');"
    "this.nextElementSibling.textContent = this.ariaValueText = frames[this.value].dataset.value;"
)
# JupyterLab strips scripts and style sheets from a notebook that it does not trust. So the control
# is hidden, and the note shown, until this sheet says otherwise.
_WHEN_LIVE = (
    "<style>.slider .live { display: block !important } .slider .asleep { display: none }</style>"
)


class _FrameRenderer(RendererSVG):
    """All frames share one typesetter, which remembers the math in their labels."""

    def __init__(self, *arguments: Any, **options: Any):
        super().__init__(*arguments, **options)
        self._text2path = text_to_path


def _png(fig: Figure) -> str:
    fig.savefig(image := io.BytesIO(), format="png")
    return base64.b64encode(image.getvalue()).decode()


def _svg(fig: Figure) -> str:
    """``savefig`` would draw the figure twice, the first time for a layout that it already has."""
    image, dpi, (width, height) = io.StringIO(), fig.dpi, fig.get_size_inches()
    fig.set_dpi(_POINTS_PER_INCH)
    vector = _FrameRenderer(*fig.bbox.size, image, image_dpi=dpi, metadata={"Date": None})
    fig.draw(MixedModeRenderer(fig, width, height, dpi, vector))  # type: ignore[arg-type]
    vector.finalize()
    return base64.b64encode(image.getvalue().encode()).decode()


def slider(
    draw: Callable[[Any], object], values: Iterable[Any], label: str, start: Any = None
) -> None:
    """Show ``draw(value)`` for each value, under a slider named ``label``.

    ``draw`` makes one figure; give it fixed axis limits. ``start`` is the value shown first and
    in print, by default the first one.
    """
    values = list(values)
    if not 2 <= len(values) <= MAX_FRAMES or (start is not None and start not in values):
        raise ValueError(f"A slider takes 2 to {MAX_FRAMES} values, with start among them.")
    first = 0 if start is None else values.index(start)
    names = [html.escape(v if isinstance(v, str) else f"{v:g}") for v in values]
    label, frames, still = html.escape(label), [], ""
    layout = None
    for index in sorted(range(len(values)), key=lambda i: i != first):
        draw(values[index])
        fig = plt.gcf()
        if layout is None:
            still = _png(fig)
            layout = [ax.get_position() for ax in fig.axes]
        # One layout for all frames, so that the axes hold still.
        fig.set_layout_engine("none")
        for ax, position in zip(fig.axes, layout, strict=True):
            ax.set_position(position)
        hidden = "" if index == first else "display:none;"
        frames.append((
            index,
            f'<img alt="Shown for {label} = {names[index]}." data-value="{names[index]}" '
            f'style="{hidden}width:100%;max-width:48em" '
            f'src="data:image/svg+xml;base64,{_svg(fig)}">',
        ))  # fmt: skip
        plt.close(fig)
    control = (
        f'<label style="display:block">{label} <input type="range" min="0" max="{len(values) - 1}" '
        f'value="{first}" aria-label="{label}" aria-valuetext="{names[first]}" autocomplete="off" '
        f'oninput="{_ON_INPUT}"> <span>{names[first]}</span></label>'
    )
    note = f"Shown for {label} = {names[first]}. Run the notebook to get the slider."
    markup = (
        f'<div class="slider">{_WHEN_LIVE}{"".join(frame for _, frame in sorted(frames))}'
        f'<div class="live" style="display:none">{control}</div><p class="asleep">{note}</p></div>'
    )
    display({"text/html": markup, "image/png": still}, raw=True)
