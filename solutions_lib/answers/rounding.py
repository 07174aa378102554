"""When a written number agrees with a computed one."""

import math
from collections.abc import Sequence
from decimal import Decimal

# An exact value must match to seven digits, which numerical evidence reaches with room to spare.
RELATIVE_TOLERANCE = 1e-7
# Beside a formula's larger values, what rounding leaves where terms cancel.
_CANCELLATION = 1e-13
# Beside a formula's larger values, what counts as zero at a point where the formula is zero.
_ZERO = 1e-10
_LARGEST_EXACT_COUNT = 1e12


def places_of(digits: str) -> int:
    """The decimal place of a number's last digit: 2 for "0.50", and 7 for "1.5e-6"."""
    return -int(Decimal(digits).as_tuple().exponent)


def half_unit(places: int) -> float:
    """How far a value may lie from its rounding to ``places``, either way at a tie."""
    return 0.5 * 10.0**-places * (1 + RELATIVE_TOLERANCE)


def is_rounding(stated: float, places: int, found: float) -> bool:
    """Whether ``stated`` is ``found`` rounded to ``places``, either way at a tie.

    A rounding with no significant digit, such as 0.0 for 0.0498, says nothing and is not one.
    """
    if stated == 0:
        return is_residue(found)
    return bool(abs(stated - found) <= half_unit(places))


def is_residue(found: float) -> bool:
    """Whether a number is zero, or what is left when doubles of everyday size cancel.

    Such a residue is a small whole multiple of a power of two. A value that is merely tiny, such
    as a far tail's probability, has all 53 bits.
    """
    return abs(found) <= _CANCELLATION and math.ldexp(found, 70).is_integer()


def are_residues(found: Sequence[float]) -> bool:
    """Whether a function is zero at its points.

    A residue that was then multiplied has all its bits again, so one plain residue vouches for
    the others of its size.
    """
    return any(map(is_residue, found)) and all(abs(value) <= _CANCELLATION for value in found)


def noise(scale: float) -> float:
    """The error to allow any value of a formula whose largest value is ``scale``."""
    return _CANCELLATION * min(1.0, scale)


def is_equal(stated: float, found: float, scale: float = 0.0) -> bool:
    """Whether an exact value is the one found. ``scale`` is a formula's largest value elsewhere."""
    if math.isinf(stated) or math.isinf(found):
        return stated == found
    if stated == 0:
        return abs(found) <= _ZERO * min(1.0, scale) or is_residue(found)
    if not scale and stated.is_integer() and abs(stated) < _LARGEST_EXACT_COUNT:
        return abs(stated - found) <= min(0.25, RELATIVE_TOLERANCE * abs(stated))
    return abs(stated - found) <= RELATIVE_TOLERANCE * abs(stated) + noise(scale)


def written(found: float, places: int | None, digits: int = 2) -> str:
    """``found`` to ``places``, or to more if it takes them to show ``digits`` significant ones.

    With no ``places`` it is written in full.

    >>> written(0.0498, 3), written(0.0498, 1), written(3e-120, 4), written(15.0, None)
    ('0.050', '0.050', '3.0e-120', '15')
    """
    if math.isinf(found):
        return "oo" if found > 0 else "-oo"
    if places is None or not found or math.isnan(found):
        return f"{found:.10g}"
    first = math.floor(math.log10(abs(found)))
    places = max(places, digits - 1 - first)
    if first < -5 or places < 0:
        return f"{found:.{places + first}e}"
    return f"{found:.{places}f}"
