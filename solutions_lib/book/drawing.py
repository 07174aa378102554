"""What a drill's code calls to choose a variant: ``pick`` and ``require``."""

import contextlib
import random
from collections.abc import Iterable, Iterator
from typing import Any

_generators = [random.Random()]


class UnsuitableError(Exception):
    """The values drawn make no sensible problem."""


def pick(options: Iterable[Any], size: int | None = None, weights: Any = None) -> Any:
    """Choose for one variant of a drill. The same seed always makes the same choices.

    Args:
        options: a list, a range or an array.
        size: the number of independent choices, if a list of them is wanted.
        weights: one for each option, if they are not equally likely.

    Returns:
        One of the options, or a list of ``size`` of them.

    >>> pick([4]), pick("ab", size=3, weights=[0, 1])
    (4, ['b', 'b', 'b'])
    """
    if not (listed := list(options)):
        raise UnsuitableError("there was nothing to pick from")
    chosen = _generators[-1].choices(listed, weights, k=1 if size is None else size)
    return chosen[0] if size is None else chosen


def require(*conditions: Any) -> None:
    """Say what a sensible variant must satisfy. Values that do not are drawn again.

    Returns:
        Nothing, if every condition is true.

    >>> require(2 > 1)
    """
    if not all(conditions):
        raise UnsuitableError("the values do not meet a requirement")


@contextlib.contextmanager
def seeded(seed: str) -> Iterator[None]:
    _generators.append(random.Random(seed))
    try:
        yield
    finally:
        _generators.pop()
