"""The mistakes that ``solutions mutate`` plants in the text.

They are made on the LaTeX as typed, with no regard to what the checker can read or test.
"""

import enum
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from ..book.chapter import Cell
from ..book.outline import Section
from ..book.proofreading.numbers import quantities_only
from ..book.proofreading.prose import Math, Words, pieces

Change = tuple[int, int, str]  # The start and end of some text, and what replaces it.

_RELATION = re.compile(r"[=<>]|\\(?:[lg]eq?|approx|propto|to)(?![a-z])")
_EQUATION = re.compile(r"=|\\approx")
_NUMBER = r"(?:\d{1,3}(?:\{,\}\d{3})+|\d*\.?\d+)"
_VALUE = rf"-?{_NUMBER}(?:/\d+|\s*\\%)?"
_SIGN = r"\s*(?:[=<>]|\\(?:[lg]e|ne)q?\b)\s*"
_NAME = r"(?:H_\d\\colon )?(?:\\(?:bar|hat) ?)?(?:\\[a-zA-Z]+|[a-zA-Z])(?:_\w|_\{\w+\})?(?:\^2)?"
# One number, a list of them, or a name that is set to or bounded by a number.
_STANDS_ALONE = re.compile(
    rf"\s*(?:(?:{_VALUE}{_SIGN})?{_NAME}{_SIGN})?{_VALUE}(?:,\\? *{_VALUE})*\s*"
)
_SETS_A_NAME = re.compile(rf"\s*{_NAME}\s*=\s*{_NAME}\s*")
_REMARK = re.compile(r"&&.*")  # Beside a row. One with a relation is an equation too.
# Words, environments, differentials and subscripts spell a name or a layout, and no value.
_SPELLING = re.compile(
    r"\\(?:text|operatorname|mathrm|mathbf|mathbb|begin|end) ?(?:\{[^{}]*\}|\w)|"
    r"_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w)|"
    r"\\chi\^2|\bd(?:\\[a-z]+|[a-z]\b)"
)
_SYMBOL = re.compile(
    r"\\(?:alpha|beta|gamma|delta|eta|theta|lambda|mu|nu|rho|sigma|tau)(?![a-z(])|(?<![\\a-zA-Z])[a-dg-z](?![a-zA-Z('])"
)


class Kind(enum.StrEnum):
    DISPLAYED = "displayed equations"
    INLINE = "inline equations"
    VALUE = "inline values, such as n = 2 or p = p0"
    NUMBER = "numbers of problems"


@dataclass(frozen=True)
class TextMutant:
    kind: Kind
    line: int
    cell: Cell  # With the mistake in it.
    description: str


def _next_number(digits: str) -> str:
    value = Decimal(digits.replace("{,}", ""))
    return f"{value + Decimal(1).scaleb(int(value.as_tuple().exponent)):f}"


def _each(
    pattern: str, replacement: Callable[[re.Match[str]], str]
) -> Callable[[str], list[Change]]:
    return lambda text: [
        (*match.span(), replacement(match)) for match in re.finditer(pattern, text)
    ]


def _swapped_symbols(text: str) -> list[Change]:
    found = list(_SYMBOL.finditer(text))
    symbols = sorted({match[0] for match in found})
    following = dict(zip(symbols, symbols[1:] + symbols[:1], strict=True))
    return [(*match.span(), f" {following[match[0]]} ") for match in found if len(symbols) > 1]


_changed_numbers = _each(
    rf"(?<![\^\d.])(?<!\^\{{){_NUMBER}",
    lambda m: f"{{{_next_number(m[0])}}}" if m[0] == "9" else _next_number(m[0]),
)
_MISTAKES: list[Callable[[str], list[Change]]] = [
    _each(r"[+-]", lambda match: "+" if match[0] == "-" else "-"),
    _each(r"\^(?:([\dnkt])|\{([^{}]*)\})", lambda match: f"^{{{match[1] or match[2]} + 1}}"),
    _each(r"=(?!\s*(?:0(?![\d.])|-|\\begin))", lambda _: r"= 2 \cdot "),
    _each(
        r"(?<![a-zA-Z\\])n ?- ?1\b|(?<![a-zA-Z\\])n(?![a-zA-Z_^~]| ?- ?1\b)",
        lambda m: "{(n-1)}" if m[0] == "n" else "n",
    ),
    _each(r"\\sqrt(?!\[)", lambda _: ""),
    _swapped_symbols,
    _changed_numbers,
]


def _mutant(kind: Kind, cell: Cell, start: int, text: str, change: Change) -> TextMutant:
    first, last, new = change
    source = cell.source[: start + first] + new + cell.source[start + last :]
    before, after = text[max(0, first - 30) : first], text[last : last + 30]
    around = f"{before}«{text[first:last]} → {new.strip()}»{after}"
    return TextMutant(
        kind, cell.line_of(start + first), replace(cell, source=source), " ".join(around.split())
    )


def _in_math(cell: Cell, math: Math) -> Iterator[TextMutant]:
    values = _SPELLING.sub(lambda match: "~" * len(match[0]), math.text)
    values = _REMARK.sub(
        lambda note: note[0] if _RELATION.search(note[0]) else "~" * len(note[0]), values
    )
    stands_alone = _STANDS_ALONE.fullmatch(math.text)
    if stands_alone and cell.place.section is Section.PROBLEM:
        kind, changes = Kind.NUMBER, _changed_numbers(values)
    elif (_RELATION if math.is_displayed else _EQUATION).search(values):
        # The choices are fixed by the formula, so that a rate does not depend on a seed.
        source = random.Random(math.text)
        changes = [source.choice(found) for mistake in _MISTAKES if (found := mistake(values))]
        kind = (
            Kind.DISPLAYED
            if math.is_displayed
            else Kind.VALUE
            if stands_alone or _SETS_A_NAME.fullmatch(math.text)
            else Kind.INLINE
        )
        if kind is not Kind.DISPLAYED:
            changes = source.sample(changes, min(1, len(changes)))
    else:
        return
    yield from (_mutant(kind, cell, math.offset, math.text, change) for change in changes)


def text_mutants(cell: Cell) -> Iterator[TextMutant]:
    """A mistake of each kind in a display, one in an inline equation, and a problem's numbers."""
    for piece in [] if cell.is_code else pieces(cell.source, cell.line):
        if isinstance(piece, Math):
            yield from _in_math(cell, piece)
        elif isinstance(piece, Words) and cell.place.section is Section.PROBLEM:
            changes = _each(r"(?<![\w.#/-])\d*\.?\d+", lambda m: _next_number(m[0]))(
                quantities_only(piece.text)
            )
            yield from (
                _mutant(Kind.NUMBER, cell, piece.offset, piece.text, change) for change in changes
            )
