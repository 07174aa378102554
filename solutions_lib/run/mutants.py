"""The mistakes that ``solutions mutate`` plants: in stated values, and in an exercise's givens."""

import functools
import math
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from ..answers.claim import Claim
from ..answers.rounding import is_rounding
from ..answers.stated import Entry, Stated, nested
from ..formulas.evaluation import value_at
from ..inference.law import Law
from ..inference.model import Model

WAYS = 3


def _perturbed(entry: Entry) -> Iterator[str]:
    text = entry.text
    if entry.places is not None or re.fullmatch(r"-?\d+", text):
        value, unit = Decimal(text), Decimal(1).scaleb(-(entry.places or 0))
        yield from (f"{changed:f}" for changed in (value + unit, value - unit, -value, 2 * value))
    else:
        yield from (f"-({text})", f"2*({text})", re.sub(r"\bn\b", "(n - 1)", text))
        if re.search(r"\bn - 1\b", text):
            yield re.sub(r"\bn - 1\b", "n", text, count=1)


def _differs(claim: Claim, entry: Entry, precise: sp.Expr, text: str) -> bool:
    """Whether the mutant is another value. At a tie, both roundings are the same value."""
    if entry.places is not None:
        return not is_rounding(float(text), entry.places, float(precise))
    both = [e.expression(claim.scope.symbols) for e in (entry, Stated.read(text).entries[0])]
    return any(
        not math.isclose(value_at(both[0], point), value_at(both[1], point), rel_tol=1e-14)
        for point in (trial.point for trial in claim.trials)
    )


def stated_mutants(claim: Claim) -> Iterator[str]:
    """Every entry with its last digit, sign, size or n changed; every other verdict."""
    if claim.choices:
        yield from (choice for choice in claim.choices if choice != claim.text)
        return
    texts = [entry.text for entry in claim.stated.entries]
    for index, entry in enumerate(claim.stated.entries):
        for text in dict.fromkeys(_perturbed(entry)):
            if _differs(claim, entry, claim.unrounded[index], text):
                yield nested([*texts[:index], text, *texts[index + 1 :]], claim.stated.shape)


def _changed_model(model: Model, way: int) -> Model:
    """Another parametrisation, or the law of 2X or X + 1."""
    low, high = model.support
    if way < 2 and model.parameters:
        name, parameter = list(model.parameters.items())[-way]
        formula = parameter**2 if parameter.is_positive else 2 * parameter
        return model.reparametrise({name: formula}, {name: (parameter.low, parameter.high)})
    if model.discrete or way == 1:
        density, support = model.density.xreplace({model.x: model.x - 1}), (low + 1, high + 1)
    else:
        density, support = model.density.xreplace({model.x: model.x / 2}) / 2, (2 * low, 2 * high)
    return Model(density, support, model.parameters, model.discrete, model.known)


def changed(value: Any, way: int) -> Any:
    """A given of any usual kind, changed in one of ``WAYS`` ways."""
    if isinstance(value, Model):
        return _changed_model(value, way)
    if isinstance(value, Law):
        return _changed_model(value.model, way).at(value.values)
    if isinstance(value, int | np.integer | sp.Integer):
        return (value + 1, value - 1, 2 * value + 3)[way]
    if isinstance(value, float):
        return (0.9 * value, 1.05 * value + 0.01, 0.3 * value)[way]
    if isinstance(value, Fraction | sp.Expr):
        return (value * 9 / 10, value + Fraction(1, 10), value**2)[way]
    if isinstance(value, dict):
        return dict(zip(value, changed(list(value.values()), way), strict=True))
    if isinstance(value, list | tuple | np.ndarray | sp.MatrixBase):
        items, index = list(value), (0, -1, len(value) // 2)[way]
        is_binary = all(isinstance(i, int | np.integer) for i in items) and set(items) == {0, 1}
        items[index] = 1 - items[index] if is_binary else changed(items[index], way)
        if isinstance(value, sp.MatrixBase):
            return sp.Matrix(items).reshape(*value.shape)
        return np.array(items) if isinstance(value, np.ndarray) else type(value)(items)
    if hasattr(value, "dist"):  # A frozen SciPy distribution.
        if value.args:
            return value.dist(*changed(value.args, way), **value.kwds)
        return value.dist(**changed(value.kwds or {"scale": 1.0}, way))
    if isinstance(value, str):
        return (f"9*({value})/10", f"({value}) + 1/10", f"({value})^2")[way]
    if callable(value):
        return _changed_function(value, way)
    raise TypeError(f"a given of type {type(value).__name__} cannot be changed")


def _changed_function(function: Callable[..., Any], way: int) -> Callable[..., Any]:
    @functools.wraps(function)
    def mutant(*arguments: Any, **options: Any) -> Any:
        result = function(*arguments, **options)
        if isinstance(result, tuple | list | Model | Law) or hasattr(result, "dist"):
            return changed(result, way)
        if np.asarray(result).dtype == bool:
            return np.logical_not(result)
        return (result * 9 / 10, result + 1, result**2)[way]

    return mutant
