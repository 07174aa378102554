"""Drawing the variants of a drill. Each is a chapter of one exercise, and is checked as one."""

import functools
import hashlib
import itertools
import math
import re
import traceback
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import jinja2

from .chapter import Cell, Chapter, Drill, Exercise
from .drawing import UnsuitableError, seeded
from .outline import Fault
from .source import BookError
from .template import filled

PUBLISHED = "published"  # The seed of the site's variants. An exam's is always another.
USUAL_COUNT, MOST_VARIANTS = 20, 1000
_MOST_DRAWS = 5000  # For one new variant.


@dataclass(kw_only=True)
class Variant(Chapter):
    drill: Drill
    number: int  # Counted from 1.

    @classmethod
    def of(cls, drill: Drill, number: int, sources: list[str], faults: list[Fault]) -> "Variant":
        cells = [
            replace(cell, source=text) for cell, text in zip(drill.cells, sources, strict=True)
        ]
        return cls(
            drill.path,
            "\n\n".join(sources),
            cells=drill.set_up + cells,
            shared=drill.set_up,
            exercises=[Exercise(drill.number, drill.title, drill.line, cells)],
            faults=faults,
            drill=drill,
            number=number,
        )

    @property
    def exercise(self) -> Exercise:
        return self.exercises[0]

    @functools.cached_property
    def answers(self) -> dict[str, str]:
        calls = self.exercise.calls
        return {str(call.id): str(call.stated) for call in calls if call.function == "answer"}

    @property
    def mark(self) -> str:
        """It tells a drill's variants apart, and outlasts rewording. Progress is kept under it."""
        return hashlib.sha256(repr(sorted(self.answers.items())).encode()).hexdigest()[:8]

    def place(self, line: int) -> str:
        return self.drill.place(line, str(self.number))


def published_count(drill: Drill) -> int:
    match drill.tags("variants"):
        case []:
            return USUAL_COUNT
        case [count] if count.isdecimal() and 1 <= int(count) <= MOST_VARIANTS:
            return int(count)
    problem = f"'variants:' takes a whole number from 1 to {MOST_VARIANTS}"
    raise BookError(f"{drill.place(drill.line)}: {problem}")


@functools.cache
def _set_up(sources: tuple[str, ...], file: str) -> dict[str, Any]:
    names: dict[str, Any] = {}
    for source in sources:
        exec(compile(source, file, "exec"), names)
    return names


def _in_place(cell: Cell) -> str:
    return "\n" * (cell.line - 1) + cell.source


def set_up_names(drill: Drill) -> dict[str, Any]:
    """The set-up cell runs once, so the variants share the models that it makes."""
    return dict(_set_up(tuple(map(_in_place, drill.set_up)), str(drill.path)))


def _line_of(error: Exception, file: str, otherwise: int) -> int:
    if isinstance(error, SyntaxError | jinja2.TemplateSyntaxError):
        return error.lineno or otherwise
    frames = traceback.extract_tb(error.__traceback__)
    return next((f.lineno for f in frames if f.filename == file and f.lineno), otherwise)


def _suitable_values(drill: Drill, seed: str) -> Iterator[dict[str, Any] | None]:
    """One item for each draw: None if it did not meet the drill's requirements."""
    try:
        code = [compile(_in_place(cell), str(drill.path), "exec") for cell in drill.draws]
        shared = set_up_names(drill)
        for attempt in itertools.count():
            values: dict[str, Any] | None = (names := dict(shared))
            with (
                seeded(f"{seed}/{drill.number}/{attempt}"),
                warnings.catch_warnings(action="error"),
            ):
                try:
                    for cell in code:
                        exec(cell, names)
                except UnsuitableError:
                    values = None
            yield values
    except Exception as error:
        place = drill.place(_line_of(error, str(drill.path), drill.line))
        raise BookError(f"{place}: drawing raised {type(error).__name__}: {error}") from None


def _unreduced(variant: Variant) -> Iterator[Fault]:
    for call in variant.exercise.calls:
        for top, bottom in re.findall(r"(?<![\w.^*])(\d+)/(\d+)(?![\d.^]|\*\*)", call.stated or ""):
            if math.gcd(int(top), int(bottom)) > 1 or bottom == "1":
                yield call.line, f"the stated value {call.stated} is not reduced"


def _variant(drill: Drill, number: int, values: dict[str, Any]) -> Variant:
    sources, faults = [], list[Fault]()
    for cell in drill.cells:
        try:
            source, blemishes = filled(cell.source, cell.is_code, values)
        except Exception as error:
            place = drill.place(cell.line - 1 + _line_of(error, "<template>", 1), str(number))
            raise BookError(f"{place}: it cannot be filled in: {error}") from None
        sources.append(source)
        faults += [(cell.line + line, message) for line, message in blemishes]
    variant = Variant.of(drill, number, sources, faults)
    try:
        faults += _unreduced(variant)
    except SyntaxError as error:
        problem = f"the cell is not plain Python: {error.msg}"
        raise BookError(f"{variant.place(error.lineno or drill.line)}: {problem}") from None
    return variant


def _statement(variant: Variant) -> str:
    return " ".join(cell.source for cell in variant.exercise.problem)


def draw(drill: Drill, seed: str, count: int, unlike: Collection[Variant] = ()) -> list[Variant]:
    """Variants whose answers differ from one another's, and from those in ``unlike``."""
    taken = {variant.mark: variant for variant in unlike}
    posed = {_statement(variant) for variant in unlike}
    variants, draws = list[Variant](), _suitable_values(drill, seed)
    while len(variants) < count:
        suitable = filter(None, itertools.islice(draws, _MOST_DRAWS))
        candidates = (_variant(drill, len(variants) + 1, values) for values in suitable)
        if not (variant := next((v for v in candidates if v.mark not in taken), None)):
            raise BookError(
                f"{drill.place(drill.line)}: {_MOST_DRAWS:,} draws found no variant with new "
                f"answers, after {len(taken)}. Give pick more options, or require less."
            )
        if _statement(variant) in posed:
            variant.faults.append(
                (drill.line, "another variant has this problem and other answers")
            )
        if variants and variant.answers.keys() != variants[0].answers.keys():
            variant.faults.append(
                (drill.line, "its answers have other ids than those of variant 1")
            )
        taken[variant.mark] = variant
        posed.add(_statement(variant))
        variants.append(variant)
    return variants


def published(drill: Drill) -> list[Variant]:
    return draw(drill, PUBLISHED, published_count(drill))


def unpublished(drill: Drill, seed: object, count: int) -> list[Variant]:
    """Variants for an exam or a question bank. None of them is on the site."""
    return draw(drill, f"seed {seed}", count, unlike=published(drill))
