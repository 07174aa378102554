"""Moodle XML: a category for each drill, with a cloze question for each variant."""

import html
import re
from collections.abc import Iterator
from decimal import Decimal
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from ..prose import text_html
from .blanks import DIGITS_OF_EVIDENCE, Blank, Choice, Number, plain, unit
from .questions import Pool, Question, xml_bytes

_MORE_DIGITS = "Close: that is rightly rounded, but give more digits."
_CLOSE = "Close: check your rounding, and round only at the end."
_FARTHEST_CLOSE = Decimal("0.05")  # Relative.


def _as_entities(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda match: f"&#{ord(match[0])};", text)


def _within_a_blank(text: str) -> str:
    r"""Moodle decodes entities once, then drops the backslash of ``\}`` and ``\#``, and shows
    what is left as HTML."""
    return _as_entities(r"[&{}~#\\]", _as_entities(r"(?<=\\)[}#]", text_html(text)))


def _wrong(answer: str, reply: str = "") -> str:
    return f"%0%{answer}" + f"#{_within_a_blank(reply)}" * bool(reply)


def _around(centre: Decimal, reach: Decimal | int = 0) -> str:
    return f"{plain(centre)}:{plain(Decimal(reach).normalize())}"


def _slip_range(slip: Number, answer: Number) -> str:
    """What rounds to it at the digits that were asked for, and to two at least."""
    if slip.is_whole:
        return _around(slip.value)
    places = min(slip.places, answer.places) if answer.is_rounded else slip.places
    return _around(slip.value, unit(max(places, 1 - slip.value.adjusted())) / 2)


def _numerical(number: Number) -> Iterator[str]:
    """Moodle takes the first alternative that fits, and shows the very first as the answer."""
    last = number.places + DIGITS_OF_EVIDENCE
    yield f"={number.text}:0"
    if not number.is_whole:
        right = [r for places in range(number.places, last) for r in number.roundings(places)]
        yield from (f"={_around(r)}" for r in dict.fromkeys(right) if r != Decimal(number.text))
        yield f"={_around(number.value, unit(last) / 2)}"
    for slip, reply in number.slips.items():
        if slip.value.is_finite():
            yield _wrong(_slip_range(slip, number), reply)
    if not number.is_whole:
        fewer = range(max(0, -number.value.adjusted()), number.needed_places)
        short = dict.fromkeys(r for places in fewer for r in number.roundings(places))
        yield from (_wrong(_around(rounding), _MORE_DIGITS) for rounding in short)
        stated = Decimal(number.text)
        reach = min(2 * unit(number.places), _FARTHEST_CLOSE * abs(stated))
        yield _wrong(_around(stated, reach), _CLOSE)


def _cloze(blank: Blank) -> str:
    if isinstance(blank, Choice):
        kind = "MULTICHOICE"
        alternatives = [
            f"={_within_a_blank(option)}"
            if option == blank.right
            else _wrong(_within_a_blank(option), blank.slips.get(option, ""))
            for option in blank.options
        ]
    elif blank.value.is_infinite():
        kind, alternatives = "SHORTANSWER", [f"={word}" for word in blank.words]
        for slip, reply in blank.slips.items():
            spellings = slip.words if slip.value.is_infinite() else [slip.text]
            alternatives += [_wrong(spelling, reply) for spelling in spellings]
    else:
        kind, alternatives = "NUMERICAL", list(_numerical(blank))
    return f"{{1:{kind}:{'~'.join(alternatives)}}}"


def _between_blanks(prose: str) -> str:
    """A brace must not open a blank, or the ``{#1}`` that Moodle puts in a blank's place."""
    return _as_entities(r"\{(?=#|\d*:)", prose)


def _name(text: str) -> str:
    """Moodle strips tags from a name, and shows the rest as HTML."""
    return html.escape(text, quote=False)


def _add_text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element


def _add_question(quiz: Element, question: Question) -> None:
    element = SubElement(quiz, "question", type="cloze")
    text = "".join(_between_blanks(p) if isinstance(p, str) else _cloze(p) for p in question.pieces)
    _add_text(element, "name", _name(question.name))
    _add_text(element, "questiontext", text, format="html")
    _add_text(element, "generalfeedback", question.feedback, format="html")
    for hint in question.hints:
        SubElement(_add_text(element, "hint", hint, format="html"), "shownumcorrect")


def moodle_xml(title: str, pools: list[Pool]) -> bytes:
    quiz = Element("quiz")
    for pool in pools:
        # A slash within a name is doubled, and kept apart from those between names.
        names = (re.sub("/$", "/ ", _name(name).replace("/", "//")) for name in (title, pool.name))
        path = "/".join(["$course$", "top", *(re.sub("^/", " /", name) for name in names)])
        _add_text(SubElement(quiz, "question", type="category"), "category", path)
        for question in pool.questions:
            _add_question(quiz, question)
    ElementTree.indent(quiz)
    document = ElementTree.tostring(quiz, encoding="unicode")
    return xml_bytes(f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n')
