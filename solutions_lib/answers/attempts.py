"""A Python value, as a reader would type it into a box."""

from typing import Any

import sympy as sp

from ..numerics.deadline import within_deadline


def _is_left_to_sympy(part: sp.Basic) -> bool:
    """The box adds up finite sums itself, but takes no limits."""
    if isinstance(part, sp.Sum | sp.Product):
        return any(end.is_infinite for _, *ends in part.limits for end in ends)
    return isinstance(part, sp.Integral | sp.Derivative | sp.Limit)


def as_typed(attempt: Any) -> str:
    attempt = attempt.tolist() if hasattr(attempt, "tolist") else attempt
    match attempt:
        case list() | tuple() | sp.Tuple():
            return f"[{', '.join(map(as_typed, attempt))}]"
        case sp.Interval():
            return as_typed([attempt.start, attempt.end])
        case sp.Eq():
            return " = ".join(map(as_typed, attempt.args))
        case sp.And():
            return " and ".join(map(as_typed, attempt.args))
        case sp.Expr():
            return str(within_deadline(lambda: attempt.replace(_is_left_to_sympy, _done)))
    return str(attempt)


def _done(part: sp.Basic) -> sp.Basic:
    return part.doit()
