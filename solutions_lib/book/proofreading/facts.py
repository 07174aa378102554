"""What an exercise's code knows, in a form that can be cached: its givens and checked results."""

import base64
import functools
import numbers
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NotRequired, TypeAlias, TypedDict

import numpy as np
import sympy as sp

from ...answers.schema import CheckRecord
from ...inference.law import Law
from ...inference.model import Model

MOST_NUMBERS = 200  # A longer list is not one that a problem's text spells out.


class Datum(TypedDict):
    """A name in the code that holds numbers or a model. A ``Law`` has both."""

    name: str
    is_given: bool
    numbers: NotRequired[Any]
    model: NotRequired[str]


@dataclass
class CellFacts:
    data: list[Datum] = field(default_factory=list)
    records: list[CheckRecord] = field(default_factory=list)


Facts: TypeAlias = Mapping[int, CellFacts]  # By the first line of each code cell.


def _numbers(value: Any) -> Any:
    """Nested lists of floats, or None for what is no number."""
    if isinstance(value, Law):
        value = value.values
    if hasattr(value, "dist"):  # A frozen SciPy distribution.
        value = [*value.args, *value.kwds.values()]
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, sp.MatrixBase | np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        items = [_numbers(item) for item in value[: MOST_NUMBERS + 1]]
        return items if items and None not in items and len(items) <= MOST_NUMBERS else None
    is_number = isinstance(value, numbers.Real) or (
        isinstance(value, sp.Expr) and value.is_comparable
    )
    return float(value) if is_number and np.isfinite(float(value)) else None


def captured(
    namespace: Mapping[str, Any], names: Sequence[str], givens: Sequence[str]
) -> list[Datum]:
    """The numbers among the ``givens``, and the models among all the ``names``."""
    data = []
    for name in names:
        value, datum = namespace.get(name), Datum(name=name, is_given=name in givens)
        if name in givens and (found := _numbers(value)) is not None:
            datum["numbers"] = found
        model = value.model if isinstance(value, Law) else value
        if isinstance(model, Model):
            parts = (model.density, model.support, model.parameters, model.discrete, model.known)
            datum["model"] = base64.b64encode(pickle.dumps(parts)).decode()
        if len(datum) > 2:
            data.append(datum)
    return data


@functools.lru_cache(maxsize=256)
def restored(model: str) -> Model:
    """The model that ``captured`` wrote down. The text comes from the book's own run."""
    return Model(*pickle.loads(base64.b64decode(model)))
