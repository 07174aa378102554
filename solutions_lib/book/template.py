"""Filling a drill's cell with one variant's values, so that it reads as if typed by hand."""

import functools
import math
import numbers
import re
from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any

import jinja2
import numpy as np
import sympy as sp

# These enclose each value until the text around it has been tidied.
_OPEN, _CLOSE = "⟦", "⟧"
_DIGITS = 12  # Fewer than a double has, so that 0.1 + 0.2 is written 0.3.

_MATH = re.compile(r"<!--.*?-->|\\\$|\$\$.+?\$\$|\$(?:[^$\\]|\\.)+?\$", re.S)
_GREEK = "alpha|beta|gamma|delta|eta|theta|lambda|mu|nu|pi|rho|sigma|tau|phi|psi|Phi|Gamma"
_FACTOR = (
    r"(?:\\,| )*(?=⟦?(?:[a-zA-Z](?![a-zA-Z]{2})|\(|\\(?:left|[bB]igg?l?)[(\[]"
    rf"|\\(?:{_GREEK}|sqrt|log|exp|bar|hat|tilde|sum|prod|int|operatorname|ell)(?![a-zA-Z])))"
)
_COEFFICIENT = r"(?<![_^/])(?<!\\log )"
_LIMIT = r"(?:\\(?:int|sum|prod)|[|\]])_(?:\{[^{}]*\}|\\?\w+|⟦[^⟧]*⟧)\^\{?"
_TIDYING = [
    (r"\+(\s*)⟦-\s*", r"-\1⟦"),
    (r"((?:-|/|\\cdot|\\times)\s*)⟦(-[^⟧]*)⟧", r"\1(\2)"),
    (r"⟦(-[\d.]+)⟧(?=\^)", r"(\1)"),
    (r"⟦(-?\\frac\{\d+\}\{\d+\})⟧(?=\^)", r"\\big(\1\\big)"),
    (rf"({_LIMIT})⟦([01])⟧", r"\1\2"),  # An upper limit is no power.
    (r"\^(?:\{⟦1⟧\}|⟦1⟧)", " "),
    (rf"{_COEFFICIENT}⟦(-?)1⟧{_FACTOR}", r" \1"),
    (r"([_^])(⟦[^⟧]{2,}⟧)", r"\1{\2}"),
]
_MONOMIAL = r"(?:[a-zA-Z\\, ]+(?:\^\d|\^\{[^{}]*\})?)?"
_FRACTION = re.compile(
    rf"\\[td]?frac\{{(?P<top>⟦?-?\d+⟧?){_MONOMIAL}\}}\{{(?P<bottom>⟦?\d+⟧?){_MONOMIAL}\}}"
    r"|(?<![\w.^⟦])(?P<over>⟦?\d+⟧?)/(?P<under>⟦?\d+⟧?)(?![\d^⟧]|\.\d)"
)
_OVER_ONE = re.compile(r"(?:\}\{⟦1⟧\}|/⟦1⟧)")
_ZERO = re.compile(rf"\^\{{⟦0⟧\}}|{_COEFFICIENT}⟦0⟧{_FACTOR}")
# A fraction in a line of arithmetic shows where the numbers came from, and is reduced next.
_WORKED_OUT = re.compile(
    r"(?:[^a-zA-Z=]|\\(?:[td]?frac|cdot|times|sqrt|log|[bB]ig|left|right))*?(?:=|\\approx)"
)


def _decimal(value: Any) -> Decimal:
    if not math.isfinite(float(value)):
        raise ValueError(f"{value} cannot be written as a number")
    return Decimal(f"{float(value) + 0:.{_DIGITS}g}")


def places(value: Any, count: int) -> str:
    """A number rounded as by hand, with a tie going up."""
    rounded = _decimal(value).quantize(Decimal(1).scaleb(-count), ROUND_HALF_UP)
    return f"{rounded + 0:f}"


def about(value: Any, count: int) -> str:
    r"""Such as ``\approx 0.333``, or ``= 0.25`` where nothing is rounded away."""
    rounded = places(value, count)
    return (
        f"= {typed(float(value))}" if Decimal(rounded) == _decimal(value) else rf"\approx {rounded}"
    )


def typed(value: Any) -> str:
    """A value as code, or as a formula within the quotes of a stated answer."""
    if isinstance(value, list | tuple | np.ndarray | sp.MatrixBase):
        items = value.tolist() if isinstance(value, sp.MatrixBase) else value
        return f"[{', '.join(map(typed, items))}]"
    if isinstance(value, float | np.floating | sp.Float):
        return f"{_decimal(value).normalize():f}"
    if isinstance(value, str | numbers.Real | np.bool_ | sp.Basic | jinja2.Undefined):
        return str(value)
    raise ValueError(f"a value of type {type(value).__name__} cannot be written into a drill")


def latex(value: Any) -> str:
    """A value as it stands in the text."""
    if isinstance(value, list | tuple | np.ndarray):
        return r",\ ".join(map(latex, value))
    if isinstance(value, Fraction | sp.Basic | sp.MatrixBase) and not isinstance(value, sp.Float):
        return re.sub(r"^- ", "-", sp.latex(sp.sympify(value), mat_delim="", mat_str="pmatrix"))
    return typed(value)


@functools.cache
def _template(source: str, is_code: bool) -> jinja2.Template:
    # Jinja's usual braces would clash with LaTeX's.
    environment = jinja2.Environment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=typed if is_code else lambda value: f"{_OPEN}{latex(value)}{_CLOSE}",
    )
    environment.filters |= {"places": places, "about": about, "typed": typed}
    return environment.from_string(source)


def _unmarked(text: str) -> str:
    # Without the space, \cdot and x would run together.
    spaced = re.sub(rf"(\\[a-zA-Z]+)[{_OPEN}{_CLOSE}]+(?=[a-zA-Z])", r"\1 ", text)
    return spaced.replace(_OPEN, "").replace(_CLOSE, "")


def _tidied(formula: re.Match[str]) -> str:
    text = formula[0]
    for pattern, replacement in _TIDYING if _OPEN in text else ():
        text = re.sub(pattern, replacement, text)
    return re.sub(r"^\$ +(?=\S)|(?<=[^\s\\]) +\$$", "$", text)


def _is_unreduced(fraction: re.Match[str]) -> bool:
    top, bottom = (int(_unmarked(part)) for part in fraction.groups() if part)
    return _OPEN in fraction[0] and math.gcd(top, bottom) > 1


def _blemishes(text: str) -> Iterator[tuple[int, str]]:
    for formula in (found for found in _MATH.finditer(text) if found[0].startswith("$")):
        fractions = [*filter(_is_unreduced, _FRACTION.finditer(formula[0]))]
        fractions += _OVER_ONE.finditer(formula[0])
        found = [
            (match, "a fraction that is not reduced")
            for match in fractions
            if not _WORKED_OUT.match(formula[0], match.end())
        ]
        found += [(match, "a factor or power of 0") for match in _ZERO.finditer(formula[0])]
        for match, name in found:
            shown = " ".join(_unmarked(formula[0]).split())
            line = text.count("\n", 0, formula.start() + match.start())
            yield line, f"filling it in leaves {name}: {_unmarked(match[0])} in {shown}"


def filled(
    source: str, is_code: bool, values: Mapping[str, Any]
) -> tuple[str, list[tuple[int, str]]]:
    """The text, and what in it is not well formed, with each line counted from 0."""
    text = _template(source, is_code).render(values)
    if is_code:
        return text, []
    text = _MATH.sub(_tidied, text)
    return _unmarked(text), list(_blemishes(text))
