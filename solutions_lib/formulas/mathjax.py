"""The MathJax that the pages use, run without a browser."""

import functools
import importlib.util
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from .javascript import Scripts

# Every package is loaded from the start, as in JupyterLab, so \require has nothing left to do.
# Those left out would hide an error, fetch a file, or need a page to measure.
TEX_SETTINGS = {
    "packages": {"[-]": ["noerrors", "noundefined", "require", "autoload", "bussproofs"]},
    "macros": {"require": ["", 1]},
}
# A fixed scale, so that math is the same size whether the build or the browser typesets it.
OUTPUT_SETTINGS = {"matchFontHeight": False, "scale": 1.15}
FONTS = "output/chtml/fonts/woff-v2"
_COMPONENTS = (
    *("loader.js", "core.js", "input/tex-full.js", "adaptors/liteDOM.js"),
    *("output/chtml.js", "output/chtml/fonts/tex.js", "a11y/assistive-mml.js"),
)
# A formula with one of these changes how the later formulas of its page are read.
DEFINITION = re.compile(
    r"\\((re)?new(command|environment|tagform)|def|let|label|Declare\w+|definecolor|Newextarrow"
    r"|mathtoolsset|usetagform)(?![a-zA-Z])"
)
_READS_NUMBERS = re.compile("aligne?d?at|color|genfrac|unicode|multicol")
_PLAIN_NUMBER = re.compile(
    r"(?:(?<=[-+=<>(/,{])|(?<=[-+=<>,;] )|(?<=\\approx )|(?<=\\left\[)|^)\d+(?:\.\d+)?"
)


class Formula(NamedTuple):
    latex: str
    is_display: bool


_seen: dict[Formula, str | None] = {}  # Most formulas recur, and each takes milliseconds.


def mathjax_folder() -> Path:
    package = importlib.util.find_spec("sphinx-mathjax-offline")
    assert package and package.origin
    return Path(package.origin).parent / "static" / "mathjax"


@functools.cache
def _scripts() -> Scripts:
    components = (mathjax_folder() / name for name in _COMPONENTS)
    return Scripts(Path(__file__).with_suffix(".js"), *components)


def _complaints(formulas: Sequence[Formula], have_definitions: bool) -> list[str | None]:
    return _scripts().call("complaints", formulas, TEX_SETTINGS, have_definitions)


def _shape(formula: Formula) -> Formula:
    r"""Formulas that differ only in their numbers display alike. \frac12 needs both its digits."""
    if _READS_NUMBERS.search(formula.latex):
        return formula
    return formula._replace(latex=_PLAIN_NUMBER.sub("1", formula.latex))


def latex_faults(page: Sequence[Formula]) -> list[str | None]:
    """For each of a page's formulas, in order, why it would not display, or None."""
    if any(DEFINITION.search(formula.latex) for formula in page):
        complaints = _complaints(page, True)
    else:
        shapes = list(map(_shape, page))
        if new := [shape for shape in set(shapes) if shape not in _seen]:
            _seen.update(zip(new, _complaints(new, False), strict=True))
        complaints = [_seen[shape] for shape in shapes]
    return [
        complaint and f"LaTeX error ({complaint}) in: {' '.join(formula.latex.split())}"
        for formula, complaint in zip(page, complaints, strict=True)
    ]


def typeset(formulas: Collection[Formula], fonts: str) -> tuple[dict[Formula, str], str]:
    """The HTML of each formula, and the CSS for them all. ``fonts`` is the fonts' address."""
    ordered = sorted(formulas)
    settings = {"tex": TEX_SETTINGS, "chtml": OUTPUT_SETTINGS | {"fontURL": fonts}}
    html, css = _scripts().call("typeset", ordered, settings)
    return dict(zip(ordered, html, strict=True)), css
