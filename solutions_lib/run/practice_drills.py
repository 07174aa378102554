"""``drill``: a variant of a drill in a notebook, with its hints and its solution."""

import contextlib
import random
from dataclasses import dataclass

from ..book.catalogue import select_drills
from ..book.chapter import LINK, Cell
from ..book.source import Book, BookError
from ..book.variants import Variant, published
from .keys import keys_of
from .results import unobvious_symbols

drawn: dict[str, Variant] = {}  # The latest variant of each drill, which ``check`` marks.


@dataclass(frozen=True, repr=False)
class Text:
    """Markdown, which a notebook typesets."""

    markdown: str

    def __repr__(self) -> str:
        return self.markdown

    def _repr_markdown_(self) -> str:
        return self.markdown


def _prose(cells: list[Cell]) -> str:
    shown = (cell.body for cell in cells if not (cell.is_code or cell.place.is_about_code))
    return LINK.sub(r"\1", "\n\n".join(filter(None, map(str.strip, shown))))


@dataclass(frozen=True, repr=False)
class Problem(Text):
    """A variant's statement, with the call that checks each of its answers."""

    variant: Variant

    def _cells(self, part: str) -> tuple[list[list[Cell]], list[Cell]]:
        exercise = self.variant.exercise
        if (own := exercise.parts.get(part.strip("() ").lower())) is None:
            raise ValueError(f"Name one of the parts: {', '.join(map(repr, exercise.parts))}.")
        return own.hints or exercise.common.hints, own.solution or exercise.solution

    def hint(self, part: str = "", number: int = 1) -> Text:
        """A part's first hint or, with ``number=2``, its second."""
        hints, _ = self._cells(part)
        if not 1 <= number <= len(hints):
            raise ValueError(f"This part has {len(hints)} hint(s).")
        return Text(_prose(hints[number - 1]))

    def solution(self, part: str | None = None) -> Text:
        """The worked solution of one part, or of them all."""
        parts = self.variant.exercise.parts if part is None else [part]
        return Text("\n\n".join(dict.fromkeys(_prose(self._cells(own)[1]) for own in parts)))


def _statement(variant: Variant) -> str:
    exercise, keys = variant.exercise, keys_of(variant, variant.exercise)
    blocks = [f"### Drill {exercise.number}, variant {variant.number}"]
    blocks += [_prose(exercise.common.question)] * ("" not in exercise.parts)
    for letter, part in exercise.parts.items():
        lines = []
        for call in (c for c in exercise.calls if c.id in variant.answers):
            if exercise.part_of(str(call.id)) == letter:
                names = unobvious_symbols(keys.get(str(call.id))).items()
                glossary = "".join(f" Type `{name}` for ${latex}$." for name, latex in names)
                lines.append(f'- ${call.label}$: `check("{call.id}", "")`{glossary}')
        blocks += [_prose(part.question), "\n".join(lines)]
    return "\n\n".join(blocks)


def drill(name: str, variant: int | None = None) -> Problem:
    """Draw a variant of a drill. ``check`` then marks attempts at that variant.

    Args:
        name: a drill, such as ``"20.A"``, or a lecture, for one of its drills.
        variant: its number on the site. Without one, each call gives another.

    Returns:
        The problem, which a notebook shows. Its ``hint("a")``, ``hint("a", 2)`` and
        ``solution("a")`` give help with a part.

    >>> from solutions_lib import check
    >>> problem = drill("20.A", 1)
    >>> check("20.Aa.z", "1.1").status
    'right'
    """
    try:
        chosen = random.choice(select_drills(Book.find(), [str(name)]))
        with contextlib.chdir(chosen.path.parent):
            variants = published(chosen)
    except BookError as error:
        raise ValueError(str(error)) from None
    if variant is None:
        last = drawn[chosen.number].number if chosen.number in drawn else 0
        variant = random.choice([v.number for v in variants if v.number != last] or [last])
    if variant not in range(1, len(variants) + 1):
        raise ValueError(
            f"Drill {chosen.number} has variants 1 to {len(variants)}, not {variant!r}."
        )
    drawn[chosen.number] = variants[int(variant) - 1]
    return Problem(_statement(drawn[chosen.number]), drawn[chosen.number])
