"""A checked variant as one question: its text with a blank for each entry, and its feedback."""

import dataclasses
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias, cast

from ...answers.rounding import RELATIVE_TOLERANCE
from ...answers.schema import ChoiceKey, Record
from ...answers.stated import Stated, nested
from ...book.chapter import Drill, Exercise
from ...book.outline import MOST_HINTS
from ...book.source import BookError
from ...formulas.notation import Notation
from ...run.drills import CheckedVariant
from ..prose import math_html, prose_html, text_html
from .blanks import Blank, Choice, Number, digits_wanted
from .points import Point, Valued, at_a_friendly_point, summaries_of_the_sample_alone

Pieces: TypeAlias = list[str | Blank]  # HTML, and the blanks within it.

_ON_NUMBERS = "Type each number as a decimal, such as -1.25, and round only at the end."
_ON_FORMULAS = (
    "This quiz cannot mark a formula: find the formula, and give its value at the point stated."
)
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Question:
    name: str
    pieces: Pieces
    hints: list[str]
    feedback: str

    @property
    def blanks(self) -> list[Blank]:
        return [piece for piece in self.pieces if not isinstance(piece, str)]


@dataclass(frozen=True)
class Pool:
    drill: Drill
    questions: list[Question]

    @property
    def name(self) -> str:
        return f"{self.drill.number} {self.drill.title}"


def xml_bytes(document: str) -> bytes:
    """XML cannot hold most control characters, even escaped."""
    return _NOT_IN_XML.sub("\ufffd", document).encode()


def _where(point: Point, record: Record) -> str:
    def equation(name: str) -> str:
        return math_html(f"{record['symbols'][name]['latex']} = {point.values[name]:.12g}")

    sample = ", ".join(f"{value:.12g}" for value in point.sample)
    at = f" at {', '.join(map(equation, point.stated))}" if point.stated else ""
    return at + (f" for the sample {math_html(f'({sample})')}" if sample else "")


def _with_slips(valued: Valued) -> list[Number]:
    """A blank is marked alone, so a slip's reply goes with each entry that it changes."""
    numbers = []
    for index, number in enumerate(valued.entries):
        slips: dict[Number, str] = {}
        for entries, reply in valued.slips:
            if not math.isclose(entries[index].value, number.value, rel_tol=RELATIVE_TOLERANCE):
                slips.setdefault(entries[index], reply)
        numbers.append(dataclasses.replace(number, slips=slips))
    return numbers


def _joined(numbers: list[Number], start: str, between: str, end: str) -> Pieces:
    pieces: Pieces = [piece for number in numbers for piece in (between, number)]
    return [start, *pieces[1:], end]


@dataclass(frozen=True)
class _Asked:
    """One answer: how it is asked for, and what the feedback says of it."""

    label: str
    pieces: Pieces
    right: str
    slips: list[tuple[str, str]]

    @property
    def feedback(self) -> str:
        slips = "".join(
            f"<li>If you gave {text_html(slip)}: {text_html(reply)}</li>"
            for slip, reply in self.slips
        )
        slips = slips and f"<ul>{slips}</ul>"
        return f"<li>{self.label}: <strong>{text_html(self.right)}</strong>{slips}</li>\n"


def _verdict(record: Record) -> _Asked:
    key, label = cast(ChoiceKey, record["key"]), math_html(record["label"])
    slips = {slip["choice"]: slip["reply"] for slip in key["slips"]}
    choice = Choice(sorted(key["choices"]), key["choice"], slips)
    return _Asked(label, [f"<p>{label}: ", choice, "</p>\n"], choice.right, list(slips.items()))


def _value(record: Record, valued: Valued, may_be_infinite: bool) -> _Asked:
    stated, numbers = Stated.read(record["stated"]), _with_slips(valued)
    label = math_html(record["label"]) + _where(valued.point, record)
    advice = digits_wanted(numbers) + "; type oo for ∞" * may_be_infinite
    opening = f"<p>{label} ({advice}): "
    if len(stated.shape) > 1:
        pieces: Pieces = [f"{opening}</p>\n<table><tbody>"]
        for first in range(0, len(numbers), width := stated.shape[-1]):
            pieces += _joined(numbers[first : first + width], "<tr><td>", "</td><td>", "</td></tr>")
        pieces.append("</tbody></table>\n")
    else:  # Without its brackets, which would tell which end is infinite.
        pieces = _joined(numbers, opening, " , ", "</p>\n")

    def written(entries: list[Number]) -> str:
        return nested([number.text for number in entries], stated.shape)

    slips = [(written(entries), reply) for entries, reply in valued.slips]
    right = written(numbers)
    if len(stated.shape) == 1:
        right = right[1:-1].join(stated.brackets)
    return _Asked(label, pieces, right, slips)


def _hints(exercise: Exercise) -> Iterator[str]:
    """Every part's first hint, and then every part's second."""
    parts = {"": exercise.common} | exercise.parts
    for step in range(MOST_HINTS):
        if hint := "".join(
            f"<h4>({letter})</h4>\n" * bool(letter) + prose_html(part.hints[step])
            for letter, part in parts.items()
            if step < len(part.hints)
        ):
            yield hint


def _question(checked: CheckedVariant, notation: Notation, unbounded: set[str]) -> Question:
    variant, exercise = checked.variant, checked.variant.exercise
    of_sample_alone = summaries_of_the_sample_alone(variant.code)

    def asked(record: Record) -> _Asked:
        if record["choices"]:
            return _verdict(record)
        if not (valued := at_a_friendly_point(record, notation, of_sample_alone)):
            raise BookError(
                f"{variant.place(exercise.line)}: at no point found does {record['id']} differ "
                "from all its slips within three digits. Remove the slip that is too near."
            )
        return _value(record, valued, record["id"] in unbounded)

    pieces: Pieces = [] if "" in exercise.parts else [prose_html(exercise.common.question)]
    answers = ""
    for letter, part in exercise.parts.items():
        own = [asked(record) for record in checked.answers if record["part"] == letter]
        pieces += [prose_html(part.question), *(piece for one in own for piece in one.pieces)]
        answers += f"<p>({letter})</p>" * bool(letter and own)
        answers += f"<ul>\n{''.join(one.feedback for one in own)}</ul>\n" * bool(own)
    values = [record for record in checked.answers if not record["choices"]]
    advice = [_ON_NUMBERS] * bool(values) + [_ON_FORMULAS] * any(r["symbols"] for r in values)
    pieces[:0] = [f"<p><em>{' '.join(advice)}</em></p>\n"] * bool(advice)
    return Question(
        f"{exercise.number} {exercise.title}, variant {variant.number}",
        pieces,
        list(_hints(exercise)),
        f"{prose_html(exercise.solution)}<h4>The answers</h4>\n{answers}",
    )


def pool(drill: Drill, variants: list[CheckedVariant], notation: Notation) -> Pool:
    # All variants say how to type infinity if any needs it, so that the advice tells nothing.
    unbounded = {
        record["id"]
        for checked in variants
        for record in checked.answers
        if any(entry["value"] in ("Infinity", "-Infinity") for entry in record["entries"])
    }
    return Pool(drill, [_question(checked, notation, unbounded) for checked in variants])
