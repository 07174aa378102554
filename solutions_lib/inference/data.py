"""Turning what a reader passes as data into clean arrays, or saying what is wrong with it."""

from typing import Any

import numpy as np

from ..numerics.expressions import Array


def as_array(data: Any, dimensions: int = 1) -> Array:
    """One sample (``dimensions=1``), or a table with one sample a row (2), as finite floats."""
    if np.ma.is_masked(data):
        raise ValueError("The data hold masked values. Remove them first, with .compressed().")
    try:
        raw = np.asarray(data)
        if raw.dtype.kind in "cmM":
            raise TypeError(f"their type is {raw.dtype}")
        values = np.asarray(raw, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"The data must be real numbers, in a list, an array or a pandas Series ({error})."
        ) from None
    if values.size == 0:
        raise ValueError("The data are empty. Give at least one observation.")
    if values.ndim != dimensions:
        remedy = (
            "Pass a flat list or one column; for one sample a row, use fit_many."
            if dimensions == 1
            else "Pass a table with one sample a row; for a single sample, use fit."
        )
        found = f"a table of shape {values.shape}" if values.ndim > 1 else f"shape {values.shape}"
        raise ValueError(f"The data have the wrong form: {found}. {remedy}")
    refuse(values, ~np.isfinite(values), "is missing (NaN) or infinite. Remove or replace it.")
    return values


def refuse(values: Array, bad: Array, reason: str) -> None:
    """Raise for the first value that ``bad`` marks."""
    if bad.any():
        place = np.argwhere(bad)[0]
        where = ", ".join(map(str, place))
        raise ValueError(f"The value {values[tuple(place)]:g} at position [{where}] {reason}")


def check_level(level: float, name: str = "level") -> None:
    if not 0 < level < 1:
        raise ValueError(f"{name} must lie between 0 and 1, as in 0.95 or 0.05; got {level!r}.")
