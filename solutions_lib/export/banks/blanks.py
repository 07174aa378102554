"""One field of a question, and what it accepts. The rule for digits is that of ``marks.js``."""

import math
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import TypeAlias

DIGITS_FOR_AN_EXACT_VALUE = 3
DIGITS_OF_EVIDENCE = 2  # Beyond those asked for. Later digits are not marked.
MOST_PLACES_NAMED = 6  # Beyond these, an instruction counts significant digits.
ANY_LENGTH = Context(prec=400)  # Every double fits.
_TIE = Decimal("1e-9")  # Relative. This near the middle, a value rounds either way.
_WITHOUT_NOISE = Context(prec=13)  # A double's last digits depend on how it was computed.
_INFINITY_WORDS = ("oo", "∞", "inf", "infinity")


def unit(places: int) -> Decimal:
    return Decimal(1).scaleb(-places)


def plain(number: Decimal) -> str:
    """As people and both systems read it: with an exponent only if it would be very long."""
    if number.is_infinite():
        return "∞" if number > 0 else "-∞"
    return format(number, "f" if -10 < number.adjusted() < 15 else "e")


@dataclass(frozen=True)
class Number:
    """``places`` are the fewest that are accepted. ``slips`` have the reply to each."""

    value: Decimal
    places: int
    is_rounded: bool  # Whether the book itself gives it to these places only.
    slips: dict["Number", str] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, value: float, places: int | None = None, is_rounded: bool = False) -> "Number":
        """``places`` are those of a stated decimal."""
        number = Decimal(value).normalize(_WITHOUT_NOISE) if value else Decimal(0)
        if not (value and math.isfinite(value)):
            return cls(number, 0, False)
        if is_rounded and places is not None:
            return cls(number, places, True)
        usual = DIGITS_FOR_AN_EXACT_VALUE - 1 - number.adjusted()
        if places is None:
            places = 0 if number == number.to_integral() else usual
        return cls(number, max(places, usual), False)

    @property
    def is_whole(self) -> bool:
        """Then nothing but the value itself is right. Infinity counts."""
        return not self.is_rounded and self.value == self.value.to_integral()

    @property
    def needed_places(self) -> int:
        """An exact value needs no trailing zeros."""
        if self.is_rounded or self.value.is_infinite():
            return self.places
        return min(self.places, -int(self.value.as_tuple().exponent))

    @property
    def needed_digits(self) -> int:
        return self.needed_places + self.value.adjusted() + 1

    def roundings(self, places: int) -> list[Decimal]:
        """The value to these places, and at a tie both ways, away from zero first."""
        step = unit(places)
        ends = {self.value.quantize(step, way, ANY_LENGTH) for way in (ROUND_FLOOR, ROUND_CEILING)}
        near = [end for end in ends if abs(end - self.value) <= step / 2 * (1 + _TIE)]
        return sorted(near, key=abs, reverse=True)

    @property
    def text(self) -> str:
        return plain(self.value if self.is_whole else self.roundings(self.needed_places)[0])

    @property
    def words(self) -> list[str]:
        """The ways to type an infinite value."""
        signs = ("", "+") if self.value > 0 else ("-", "−")
        return [sign + word for sign in signs for word in _INFINITY_WORDS]

    def is_apart_from(self, other: "Number") -> bool:
        """Whether nothing that is accepted for the one could be a rounding of the other."""
        if self.value.is_infinite() or other.value.is_infinite():
            return self.value != other.value
        reach = sum(unit(number.places) for number in (self, other) if not number.is_whole)
        return abs(self.value - other.value) > reach


@dataclass(frozen=True)
class Choice:
    options: list[str]  # Sorted, as in a box, so that their order tells nothing.
    right: str
    slips: dict[str, str]


Blank: TypeAlias = Number | Choice


def digits_wanted(numbers: list[Number]) -> str:
    """An instruction that serves all the entries of an answer."""
    digits = max(number.needed_digits for number in numbers)
    if not any(number.is_rounded for number in numbers):
        return f"exact, or to {max(digits, DIGITS_FOR_AN_EXACT_VALUE)} significant digits"
    places = max(number.needed_places for number in numbers)
    if 0 < places <= MOST_PLACES_NAMED:
        return f"to {places} decimal place{'s' * (places > 1)}"
    return f"to {digits} significant digit{'s' * (digits > 1)}"
