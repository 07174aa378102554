"""Canvas QTI: a quiz with a question group for each drill, and a question for each variant.

Groups draw independently, so a variant's parts stay together only within one question. The one
kind of question with several typed blanks compares text, and takes all its answers as right: each
blank therefore lists the spellings that a box accepts, and no slip.

text2qti writes the package, the quiz and the frame of each item. It lacks this kind of question,
so its reader, which can run code, is not called.
"""

import hashlib
import html
import io
import itertools
import re
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from text2qti import xml_assessment as frames
from text2qti.xml_assessment_meta import assessment_meta
from text2qti.xml_imsmanifest import imsmanifest

from ...book.source import BookError
from ..prose import text_html
from .blanks import (
    ANY_LENGTH,
    DIGITS_OF_EVIDENCE,
    MOST_PLACES_NAMED,
    Blank,
    Choice,
    Number,
    plain,
    unit,
)
from .questions import Pool, Question, xml_bytes

_LONGEST_TEXT = 16 * 1024  # Canvas replaces a longer question with a notice.
_LONGEST_TITLE = 255
_CALCULATOR_DIGITS = 10
_LARGEST_DENOMINATOR = 10_000
_TINY = -4  # From this power of ten down, calculators show an exponent.


def _padded(rounding: Decimal, places: int) -> Iterator[Decimal]:
    """With no trailing zeros, and with more and more of them up to these places."""
    shortest = -int(rounding.normalize().as_tuple().exponent)
    return (
        rounding.quantize(unit(kept), context=ANY_LENGTH) for kept in range(shortest, places + 1)
    )


def _roundings(number: Number) -> Iterator[Decimal]:
    """From the places asked for up to a calculator's."""
    marked = number.places + DIGITS_OF_EVIDENCE
    yield from _padded(Decimal(number.text), marked)
    for places in range(
        number.places, max(marked, _CALCULATOR_DIGITS - 1 - number.value.adjusted()) + 1
    ):
        for rounding in number.roundings(places):
            if rounding == number.value:  # It may stand in a list whose other entries need places.
                yield from _padded(rounding, max(places, marked, MOST_PLACES_NAMED))
                return
            yield from _padded(rounding, places)


def _spellings(number: Number) -> Iterator[str]:
    if number.value.is_infinite():
        yield from number.words
        return
    yield number.text
    for rounding in _roundings(number):
        yield (text := plain(rounding))
        yield re.sub(r"^(-?)0\.", r"\1.", text)
        if rounding and rounding.adjusted() <= _TINY:
            yield format(rounding, "e")
            yield re.sub(r"e-(\d)$", r"e-0\1", format(rounding, "e"))
    fraction = Fraction(number.value).limit_denominator(_LARGEST_DENOMINATOR)
    if not number.is_rounded and Number.of(float(fraction)).value == number.value:
        yield str(fraction)


def _labels(choice: Choice) -> dict[str, str]:
    """A short name for each option, which is itself none of the options."""
    taken = {option.strip().lower() for option in choice.options}
    letters = (chr(code) for code in range(ord("A"), ord("Z") + 1))
    names = itertools.chain(letters, map(str, itertools.count(1)))
    return dict(zip(choice.options, (n for n in names if n.lower() not in taken), strict=False))


def _accepted(blank: Blank) -> list[str]:
    if isinstance(blank, Number):
        return list(dict.fromkeys(_spellings(blank)))
    # Canvas ignores case, so words that differ from another option's in case alone will not do.
    is_unique = [option.lower() for option in blank.options].count(blank.right.lower()) == 1
    return [_labels(blank)[blank.right], *[blank.right] * is_unique]


def _field(blank: Blank, name: str) -> str:
    if isinstance(blank, Number):
        return f"[{name}]"
    options = (f"<strong>{n}</strong> for “{text_html(o)}”" for o, n in _labels(blank).items())
    return f"[{name}] (type {', or '.join(options)})"


def _html(text: str) -> str:
    r"""Canvas knows a display by ``$$``, and not by ``\[``."""
    text = re.sub(r'(?<=<div class="math">)\\\[(.*)\\\](?=</div>)', r"$$\1$$", text)
    return f"<div>{text}</div>"


def _material(parent: Element, text: str, kind: str = "text/plain") -> None:
    SubElement(SubElement(parent, "material"), "mattext", texttype=kind).text = text


def _text_and_blanks(question: Question) -> tuple[str, dict[str, Blank]]:
    prose, stem = "".join(p for p in question.pieces if isinstance(p, str)), "blank"
    while f"[{stem}" in prose:
        stem += "x"
    text, blanks = "", dict[str, Blank]()
    for piece in question.pieces:
        if not isinstance(piece, str):
            blanks[name := f"{stem}{len(blanks) + 1}"] = piece
            piece = _field(piece, name)
        text += piece
    if len(text := _html(text)) > _LONGEST_TEXT:
        raise BookError(
            f"Drill {question.name} has {len(text):,} characters, and Canvas takes "
            f"{_LONGEST_TEXT:,} at most. Split the drill in two."
        )
    return text, blanks


def _item(question: Question, ident: str) -> str:
    text, blanks = _text_and_blanks(question)
    presentation, scoring, ids = Element("presentation"), "", list[str]()
    _material(presentation, text, "text/html")
    for name, blank in blanks.items():
        response = SubElement(presentation, "response_lid", ident=f"response_{name}")
        _material(response, name)
        answers, first = SubElement(response, "render_choice"), len(ids)
        for spelling in _accepted(blank):
            ids.append(str(len(ids) + 1))
            _material(SubElement(answers, "response_label", ident=ids[-1]), spelling)
        scoring += (
            f'<respcondition><conditionvar><varequal respident="response_{name}">{ids[first]}'
            '</varequal></conditionvar><setvar varname="SCORE" action="Add">'
            f"{100 / len(blanks):.2f}</setvar></respcondition>\n"
        )
    return "".join([
        frames.START_ITEM.format(question_identifier=ident, question_title=_title(question.name)),
        frames.ITEM_METADATA_MCTF_SHORTANS_MULTANS_NUM.format(
            question_type="fill_in_multiple_blanks_question",
            points_possible=len(blanks),
            original_answer_ids=",".join(ids),
            assessment_question_identifierref=f"{ident}_bank",
        ),
        ElementTree.tostring(presentation, encoding="unicode"),
        frames.ITEM_RESPROCESSING_START,
        frames.ITEM_RESPROCESSING_MCTF_GENERAL_FEEDBACK,
        scoring,
        frames.ITEM_RESPROCESSING_END,
        frames.ITEM_FEEDBACK_MCTF_SHORTANS_MULTANS_NUM_GENERAL.format(
            feedback=html.escape(_html(question.feedback))
        ),
        frames.END_ITEM,
    ])  # fmt: skip


def _title(text: str) -> str:
    return html.escape(text[:_LONGEST_TITLE])


def _points(pool: Pool) -> int:
    return max(len(question.blanks) for question in pool.questions)


def _assessment(ident: str, title: str, pools: list[Pool]) -> Iterator[str]:
    yield frames.BEFORE_ITEMS.format(assessment_identifier=ident, title=_title(title))
    for index, pool in enumerate(pools, 1):
        group = f"{ident}_{index}"
        yield frames.GROUP_START.format(
            ident=group, group_title=_title(pool.name), pick=1, points_per_item=_points(pool)
        )
        yield from (_item(q, f"{group}_{number}") for number, q in enumerate(pool.questions, 1))
        yield frames.GROUP_END
    yield frames.AFTER_ITEMS


def canvas_zip(title: str, pools: list[Pool]) -> bytes:
    # Canvas overwrites an earlier import with the same identifier, so it follows the content.
    content = xml_bytes("".join(_assessment("", title, pools)))
    ident = f"drills_{hashlib.sha256(content).hexdigest()[:16]}"
    files = {
        "imsmanifest.xml": imsmanifest(
            manifest_identifier=f"{ident}_manifest",
            assessment_identifier=ident,
            dependency_identifier=f"{ident}_settings",
            images={},
        ),
        f"{ident}/assessment_meta.xml": assessment_meta(
            assessment_identifier=ident,
            assignment_identifier=f"{ident}_assignment",
            assignment_group_identifier=f"{ident}_assignments",
            title_xml=_title(title),
            description_html_xml="",
            points_possible=sum(map(_points, pools)),
            shuffle_answers="false",
            show_correct_answers="true",
            one_question_at_a_time="false",
            cant_go_back="false",
        ),
        f"{ident}/{ident}.xml": "".join(_assessment(ident, title, pools)),
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("non_cc_assessments/", b"")  # As in Canvas's own exports.
        for name, document in files.items():
            package.writestr(name, xml_bytes(document))
    return buffer.getvalue()
