"""Lists and matrices as values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .world import UndecidedError, Value


@dataclass(frozen=True, eq=False)
class Matrix:
    """A wrapper, so that these axes are never taken for those of an integral's nodes."""

    entries: Any

    @classmethod
    def of(cls, items: Sequence[Value]) -> "Matrix":
        entries = [plain(item) for item in items]
        if len({np.shape(e) for e in entries}) > 1 or any(np.ndim(item) for item in items):
            raise UndecidedError("a list must hold single numbers, or rows of one length")
        return cls(np.array(entries, dtype=float))


def plain(value: Value) -> Any:
    """The entries of a matrix, with a single row or column as a flat list."""
    return np.squeeze(value.entries)[()] if isinstance(value, Matrix) else value


def _wrapped(entries: Any) -> Value:
    return np.ravel(entries)[0] if np.size(entries) == 1 else Matrix(entries)


def combined(operation: str, left: Value, right: Value) -> Value:
    """Arithmetic in which at least one side is a Matrix."""
    a, b = plain(left), plain(right)
    try:
        match operation:
            case "*" if np.ndim(a) and np.ndim(b):
                return _wrapped(a @ b)
            case "^" if not np.ndim(b) and float(b).is_integer():
                return _wrapped(np.linalg.matrix_power(a, int(b)))
            case "+" | "-" if np.shape(a) == np.shape(b):
                return _wrapped(a + b if operation == "+" else a - b)
            case "*" | "/" if operation == "*" or not np.ndim(b):
                return _wrapped(a * b if operation == "*" else a / b)
    except (ValueError, np.linalg.LinAlgError):
        pass
    raise UndecidedError(f"the shapes of the two sides of {operation} do not fit")


def entry(matrix: Matrix, places: Sequence[int]) -> Value:
    entries = plain(matrix)
    if np.ndim(entries) == 2 and len(places) == 1:
        places = divmod(places[0], 10)  # I_{12} is row 1, column 2.
    if len(places) != np.ndim(entries) or not all(
        1 <= place <= size for place, size in zip(places, np.shape(entries), strict=False)
    ):
        raise UndecidedError("a subscript lies outside its list or matrix")
    return entries[tuple(place - 1 for place in places)]


FUNCTIONS = {
    "transpose": lambda matrix: _wrapped(np.transpose(plain(matrix))),
    "det": lambda matrix: np.linalg.det(np.atleast_2d(plain(matrix))),
    "diag": lambda *values: Matrix(np.diag(values)),
}
