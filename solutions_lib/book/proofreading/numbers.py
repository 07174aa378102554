"""Where each number in a text comes from: a given, a checked result, or a confirmed line."""

import ast
import enum
import functools
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from ...answers.rounding import is_rounding, written
from ..chapter import Cell
from ..outline import Fault
from .prose import Words

_NUMBERED = (
    "exercise|problem|question|drill|example|section|subsection|chapter|lecture|appendix|page|part|step|test|"
    "theorem|lemma|corollary|proposition|definition|remark|equation|figure|table|algorithm|"
    r"version|python|(?:sec|sect|ch|chap|thm|def|prop|cor|eq|eqn|fig|ex)s?\."
)
_ITEM = r"\(?(?:\w+(?:\.\d+)+|\d+)\)?(?:\(?[a-z]\)|[a-z]\b)?"
_NOT_A_QUANTITY = re.compile(
    rf"(?:\b(?:{_NUMBERED})s?|§)[\s~]*\[?{_ITEM}\]?(?:(?:,? and|,? or|,| to|[-–])\s*\[?{_ITEM}\]?)*"
    r"|\]\([^()\s]*\)|\[\w+\.\d+(?:\([a-z]\))?\]|^\s*#+ +[\w.]*\d[.:]?"
    r"|^\s*\d+\. |\b[A-Z]+\.?\d+\b|\b\d+(?:st|nd|rd|th)\b"
    r"|(?:[,(] ?|\b(?:in|from|to|since) )(?:1[6-9]|20)\d\d(?=[,.)]| to | \()",  # A year.
    re.I | re.M,
)
_DIGITS = re.compile(
    r"(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d*\.?\d+)(?:e-?\d+)?(?P<percent> ?%)?"
)
_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_SPELT = {word: count for count, word in enumerate(_UNITS.split(), 1)} | {
    word: 10 * count for count, word in enumerate(_TENS.split(), 2)
}


class Use(enum.Enum):
    STATED = "a number that stands for itself"
    RESULT = "a number that the words announce as a result"
    QUANTILE = "the level in a quantile's subscript"
    STRUCTURE = "a whole number within a formula of the problem"


@dataclass(frozen=True)
class Number:
    """``digits`` keeps the places that were written. A formula such as 5/11 has none."""

    value: float
    text: str
    line: int
    digits: Decimal | None = None
    use: Use = Use.STATED
    inputs: tuple["Number", ...] = ()  # The numbers within a formula.

    @property
    def is_trivial(self) -> bool:
        """0 and 1 are part of the mathematics more often than they are data."""
        return abs(self.value) in (0, 1, math.inf) and not re.search("[.%]", self.text)

    def is_value(self, value: float) -> bool:
        return math.isclose(self.value, value, rel_tol=1e-9, abs_tol=1e-300)

    def rounds(self, value: float) -> bool:
        """A whole number is never a rounding, unless it is a percentage."""
        places = -int(self.digits.as_tuple().exponent) if self.digits else 0
        return self.is_value(value) or (places > 0 and is_rounding(self.value, places, value))


@functools.lru_cache(maxsize=4096)
def quantities_only(text: str) -> str:
    """The text with blanks for the numbers that count its sections, lists and references."""
    return _NOT_A_QUANTITY.sub(lambda skipped: re.sub(".", " ", skipped[0]), text)


def numbers_in_words(words: Words) -> Iterator[Number]:
    text = quantities_only(words.text)
    for match in _DIGITS.finditer(text):
        digits = Decimal(match[0].rstrip(" %").replace(",", "")).scaleb(
            -2 if match["percent"] else 0
        )
        yield Number(
            float(digits), match[0], words.line + text.count("\n", 0, match.start()), digits
        )


def spelt_numbers(text: str) -> set[int]:
    """Such as sixteen and thirty-two."""
    runs = re.findall(r"[a-z]+(?:-[a-z]+)?", text.lower())
    found = {_SPELT[word] for run in runs for word in run.split("-") if word in _SPELT}
    return found | {
        sum(map(_SPELT.__getitem__, run.split("-")))
        for run in runs
        if set(run.split("-")) <= _SPELT.keys()
    }


def literals_of(cell: Cell) -> list[float]:
    """The numbers typed in a cell's code, those within its formulas and labels too."""
    found = []
    for node in ast.walk(cell.tree):
        if isinstance(node, ast.Constant) and not isinstance(node.value, bool):
            found += [
                float(digits) for digits in re.findall(r"\d*\.?\d+(?:e-?\d+)?", str(node.value))
            ]
    return found


def flat(values: Iterable[Any]) -> list[float]:
    return [
        number
        for value in values
        for number in (flat(value) if isinstance(value, list) else [float(value)])
    ]


@dataclass
class Sources:
    """The values that a number at one place in the text may be."""

    givens: list[float] = field(default_factory=list)
    checked: list[float] = field(default_factory=list)
    derived: list[float] = field(default_factory=list)
    structure: list[float] = field(default_factory=list)

    def is_computed(self, number: Number) -> bool:
        return any(map(number.rounds, self.checked)) or any(map(number.rounds, self.derived))

    def is_given(self, number: Number) -> bool:
        return any(is_form_of(number, given) for given in self.givens)

    def explain(self, number: Number) -> bool:
        if number.use is Use.STRUCTURE and any(map(number.is_value, self.structure)):
            return True
        if number.inputs and all(part.value == 2 or self.explain(part) for part in number.inputs):
            return True
        return number.is_trivial or self.is_given(number) or self.is_computed(number)

    def unexplained(self, number: Number, in_problem: bool) -> Fault:
        if in_problem:
            listed = (
                ", ".join(dict.fromkeys(written(value, None) for value in self.givens[:12]))
                or "none"
            )
            return number.line, (
                f"the number {number.text} in the problem is not among its givens ({listed}); "
                "correct it, or put it on a '# given' line"
            )
        return number.line, (
            f"the number {number.text} is neither a given nor a result of this part; correct it, "
            "state it as a relation, or check it with step(...)"
        )


def is_form_of(number: Number, given: float) -> bool:
    """The level 0.05 may also be written as 95%, and within z_{0.975}."""
    forms = [given, -given]
    if number.use is Use.QUANTILE:
        forms += [1 - given, given / 2, 1 - given / 2, (1 + given) / 2, (1 - given) / 2, given - 1]
    elif number.text.endswith("%") and number.use is not Use.RESULT:
        forms.append(1 - given)
    return any(map(number.is_value, forms))
