"""The random quantities that a statistic reads, and the ways of supplying their values."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np


class Quantity(NamedTuple):
    """The ``which``-th "observation" or "rank", a "variable" with a law, the "total", or the "sum"
    of the function ``which`` over the observations.
    """

    kind: str
    which: Hashable = None
    law: Any = None


TOTAL = Quantity("total")


class Sample(Protocol):
    size: int

    def get(self, quantity: Quantity) -> Any: ...


class Drawn:
    """Observations that come from ``source`` when first asked for. The rest follows from them."""

    def __init__(self, size: int, source: Callable[[Quantity], Any]):
        self.size, self._source, self._known = size, source, dict[Quantity, Any]()

    @functools.cached_property
    def table(self) -> Any:
        """All the observations, along the first axis."""
        return np.array([self.get(Quantity("observation", i + 1)) for i in range(self.size)])

    @functools.cached_property
    def _ordered(self) -> Any:
        return np.sort(self.table, axis=0)

    def get(self, quantity: Quantity) -> Any:
        if quantity not in self._known:
            if quantity == TOTAL:
                self._known[quantity] = self.table.sum(axis=0)
            elif quantity.kind == "rank":
                self._known[quantity] = self._ordered[int(str(quantity.which)) - 1]
            else:
                self._known[quantity] = self._source(quantity)
        return self._known[quantity]


class Single:
    """For a statistic that reads one quantity only."""

    def __init__(self, size: int, values: Any, is_a_sum: bool = False):
        self.size, self._values, self.is_a_sum = size, values, is_a_sum

    def get(self, quantity: Quantity) -> Any:
        return self._values


class Probe:
    """Notes which quantities a statistic reads."""

    def __init__(self, size: int):
        self.size, self.read = size, dict[Quantity, None]()

    def get(self, quantity: Quantity) -> Any:
        self.read[quantity] = None
        return np.ones(2)
