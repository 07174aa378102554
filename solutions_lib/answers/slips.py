"""Well-known wrong answers: typed as text, or worked out from the givens."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from . import rounding
from .stated import Entry, Stated, nested

_DIGITS = 3  # The fewest significant ones with which a computed slip is written.


@dataclass(frozen=True)
class Slip:
    """``numbers`` are the unrounded entries of a slip that was computed."""

    text: str
    reply: str
    numbers: list[float] | None = None


def _written(number: float, like: Entry) -> str:
    short = f"{number:.12g}"
    if math.isfinite(number) and len(short.strip("-0.")) <= 6 and "e" not in short:
        # It is exact, as 137 or 0.575 is. A bare 0.1 would pass for a rounding of 0.14.
        places = rounding.places_of(short)
        return rounding.written(number, max(places, like.places or 0), _DIGITS) if places else short
    return rounding.written(number, like.places or 0, _DIGITS)


def _computed(value: Any, reply: str, stated: Stated) -> Slip:
    parts = np.array(value, dtype=object)
    if parts.shape != stated.shape:
        raise ValueError(f"the slip {value} has shape {parts.shape}, the answer {stated.shape}")
    if any(isinstance(part, sp.Expr) and part.free_symbols for part in parts.flat):
        return Slip(nested([str(part) for part in parts.flat], stated.shape), reply)
    try:
        numbers = [float(part) for part in parts.flat]
    except (TypeError, ValueError):
        raise ValueError(f"a slip must be text or computed numbers, not {value!r}") from None
    if any(map(math.isnan, numbers)):
        raise ValueError(f'the slip with the reply "{reply}" is NaN')
    return Slip(nested(list(map(_written, numbers, stated.entries)), stated.shape), reply, numbers)


def read_slips(replies: Mapping[Any, str], answer: Stated | Sequence[str]) -> list[Slip]:
    """``answer`` is the stated value or, for a verdict, its choices."""
    if isinstance(answer, Stated):
        return [
            Slip(value, reply) if isinstance(value, str) else _computed(value, reply, answer)
            for value, reply in replies.items()
        ]
    if strays := [value for value in replies if value not in answer]:
        raise ValueError(f"the slip {strays[0]!r} is not among the choices {list(answer)}")
    return [Slip(value, reply) for value, reply in replies.items()]
