"""Turning what a reader passes as data into clean arrays, or saying what is wrong with it."""

import numbers
from collections.abc import Iterator, KeysView, Mapping, Sized, ValuesView
from typing import Any

import numpy as np

from ..numerics.expressions import Array

MAX_OBSERVATIONS = 100_000_000
MAX_TOTAL_COUNT = 2**53  # Past this, a float no longer holds every whole number.


def as_array(data: Any, dimensions: int = 1, what: str = "data") -> Array:
    """One sample (``dimensions=1``), or a table with one sample a row (2), as finite floats.

    ``what`` is the plural noun by which a refusal names the argument.
    """
    check_is_sequence(data, what)
    values = as_numbers(list(data) if isinstance(data, KeysView | ValuesView) else data, what)
    if values.size == 0:
        raise ValueError(f"The {what} are empty. Give at least one value.")
    if values.ndim != dimensions:
        if dimensions == 2:
            remedy = "Pass a table with one sample a row; for a single sample, use fit."
        elif what == "data":
            remedy = "Pass a flat list or one column; for one sample a row, use fit_many."
        else:
            remedy = "Pass a flat list or one column."
        forms = {0: "a single number", 1: "a flat list"}
        found = forms.get(values.ndim, f"a table of shape {values.shape}")
        raise ValueError(f"The {what} have the wrong form: {found}. {remedy}")
    missing = f"is missing (NaN) or infinite. Remove it from the {what}, or replace it."
    refuse(values, ~np.isfinite(values), missing)
    return values


def check_is_sequence(data: Any, what: str = "data") -> None:
    """Refuse a container whose items, taken in turn, would not be the values that it stands for."""
    if isinstance(data, Mapping):
        remedy = (
            "For a frequency table, pass list(table) and counts=list(table.values())."
            if what == "data"
            else "Pass a list."
        )
        raise ValueError(f"The {what} are a dictionary, not a list of values. {remedy}")
    if isinstance(data, set | frozenset):
        raise ValueError(f"The {what} are a set, which drops repeats and order. Pass a list.")
    if isinstance(data, str | bytes):
        raise ValueError(f"The {what} are one piece of text. Pass a list of numbers, as in [1, 2].")
    if isinstance(data, Iterator):
        raise ValueError(f"The {what} are an iterator. Pass list(...) of it.")
    if isinstance(data, range) and data[MAX_OBSERVATIONS:]:
        raise ValueError(f"The {what} are past the limit of {MAX_OBSERVATIONS:,} values.")
    is_list = isinstance(data, list | tuple)
    has_masks = is_list and any(issubclass(t, np.ma.MaskedArray) for t in set(map(type, data)))
    if np.ma.is_masked(data) or (has_masks and any(map(np.ma.is_masked, data))):
        raise ValueError(f"The {what} hold masked values. Remove them first, with .compressed().")


def as_numbers(data: Any, what: str) -> Array:
    """An array of floats of any shape, which may hold NaN."""
    expected = f"The {what} must be real numbers, in a list, an array or a pandas Series"
    try:
        raw = np.asarray(data)
    except ValueError:
        raise ValueError(f"The rows of the {what} have different lengths.") from None
    if kind := {"c": "complex", "m": "time spans", "M": "dates"}.get(raw.dtype.kind):
        raise ValueError(f"{expected}; these are {kind}.")
    try:
        return np.asarray(raw, dtype=float)
    except (TypeError, ValueError, OverflowError):
        culprit = next((item for item in raw.ravel().tolist() if not _is_float(item)), data)
        shown = f"a {type(culprit).__name__}" if raw.ndim == 0 else f"{culprit!r:.40}"
        raise ValueError(f"{expected}; found {shown}.") from None


def _is_float(item: Any) -> bool:
    try:
        float(item)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def checked_counts(counts: Any, values: Sized) -> Array:
    """How often each of ``values`` was seen, as floats. Some may be 0, but not all."""
    tally = as_array(counts, what="counts")
    if len(tally) != len(values):
        raise ValueError(
            f"There are {len(values)} values but {len(tally)} counts. "
            "Give one count for each value."
        )
    refuse(tally, tally < 0, "of the counts is negative. A count says how often a value was seen.")
    refuse(tally, tally != np.round(tally), "of the counts is not a whole number.")
    if not tally.any():
        raise ValueError("Every count is 0, so there are no observations.")
    if tally.sum() > MAX_TOTAL_COUNT:
        raise ValueError(f"The counts add up to more than the limit of {MAX_TOTAL_COUNT:.0e}.")
    return tally


def refuse(values: Array, bad: Array, reason: str) -> None:
    """Raise for the first value that ``bad`` marks."""
    if bad.any():
        place = np.argwhere(bad)[0]
        where = ", ".join(map(str, place))
        raise ValueError(f"The value {values[tuple(place)]:g} at position [{where}] {reason}")


def whole_number(value: Any, name: str, least: int = 1, most: int = MAX_OBSERVATIONS) -> int:
    """A size or a count as an ``int``. A float that is whole, such as 1e5, will do."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and least <= value <= most and value == int(value)):
        shown = value if is_number else repr(value)
        raise ValueError(
            f"{name} must be a whole number from {least} to the limit of {most:,}; got {shown}."
        )
    return int(value)


def check_level(level: float, name: str = "level") -> None:
    if np.ndim(level) or not _is_float(level) or isinstance(level, str) or not 0 < level < 1:
        raise ValueError(f"{name} must lie between 0 and 1, as in 0.95 or 0.05; got {level!r}.")
