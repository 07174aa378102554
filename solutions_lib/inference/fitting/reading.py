"""From what a user passes to ``fit`` to groups of observations, or a refusal that says why."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...formulas.syntax import plain_name
from ...numerics.expressions import Array, numeric
from ..data import as_array, checked_counts, refuse
from ..density import Density
from .observations import Kind, Observations
from .terms import Function


def is_censored(data: Any) -> bool:
    """Whether this is SciPy's ``CensoredData``. Importing that class would take a second."""
    return hasattr(data, "num_censored")


def read(
    density: Density, data: Any, counts: Any = None, covariates: Any = None, dimensions: int = 1
) -> list[Observations]:
    """The groups that the data hold. Two ``dimensions`` mean a table with one sample a row."""
    given = _declared_covariates(density, covariates)
    if not is_censored(data):
        values = np.atleast_2d(density.checked_data(data, dimensions))
        return _groups(density, Kind.EXACT, (values,), counts, given)
    if dimensions != 1:
        raise ValueError("Censored data are a single sample. Use fit.")
    if not len(data):
        raise ValueError("The data are empty. Give at least one value.")
    # CensoredData has no public way to read it.
    kinds = {kind: getattr(data, f"_{kind.value}") for kind in Kind}
    sizes = {kind: len(values) for kind, values in kinds.items() if len(values)}
    tallies: dict[Kind, Any] = (
        dict.fromkeys(sizes) if counts is None else _by_kind(counts, sizes, "counts")
    )
    columns = {name: _by_kind(given[name], sizes, f"values of {name}") for name in given}
    groups = []
    for kind in sizes:
        if kind is Kind.EXACT:
            bounds = density.checked_data(kinds[kind])[None]
        else:
            bounds = np.asarray(kinds[kind], dtype=float).reshape(sizes[kind], -1).T
        if counts is not None and np.array_equal(tallies[kind], np.zeros(sizes[kind])):
            continue
        own = {name: column[kind] for name, column in columns.items()}
        groups += _groups(density, kind, tuple(bounds[:, None]), tallies[kind], own)
    if not any(group.says_something for group in groups):
        raise ValueError(
            "The data say nothing: each has a count of 0, or allows the whole support."
        )
    return groups


def _declared_covariates(density: Density, covariates: Any) -> dict[str, Any]:
    """The values of each of the model's covariates, in the model's order."""
    names = [covariate.name for covariate in density.covariates]
    if covariates is not None and not (
        isinstance(covariates, Mapping) or hasattr(covariates, "columns")
    ):
        example = names[0] if names else "z"
        raise ValueError(f'Give the covariates by name, as in covariates={{"{example}": [...]}}.')
    given = {} if covariates is None else {plain_name(str(k)): covariates[k] for k in covariates}
    if missing := [name for name in names if name not in given]:
        raise ValueError(
            f"The model has the covariate {missing[0]}. Give its value for each observation, "
            f'as in covariates={{"{missing[0]}": [...]}}.'
        )
    extra = [name for name in given if name not in names]
    if extra and (isinstance(covariates, Mapping) or not names):  # A data frame may hold more.
        raise ValueError(
            f"{extra[0]} is not a covariate of the model. Use it in the density, and declare it "
            f'with Model(..., covariates=["{extra[0]}"]).'
        )
    return {name: given[name] for name in names}


def _by_kind(given: Any, sizes: dict[Kind, int], what: str) -> dict[Kind, Any]:
    """What goes with each censored or uncensored value, in the groups that SciPy keeps."""
    if not isinstance(given, Mapping) and len(sizes) == 1:
        return dict.fromkeys(sizes, given)
    if isinstance(given, Mapping):
        filled = {name for name, values in given.items() if np.size(values)}
        if filled == {kind.value for kind in sizes}:
            return {kind: given[kind.value] for kind in sizes}
    example = ", ".join(f'"{kind.value}": [a list of {size}]' for kind, size in sizes.items())
    raise ValueError(
        f"CensoredData groups its values by kind and forgets their first order, so give the {what} "
        f"in the same groups: {{{example}}}."
    )


def _groups(
    density: Density, kind: Kind, values: tuple[Array, ...], counts: Any, given: dict[str, Any]
) -> list[Observations]:
    length = values[0].shape[1]
    covariates = tuple(
        _checked_covariate(symbol, given[symbol.name], length) for symbol in density.covariates
    )
    if kind is Kind.EXACT and not covariates and counts is None:
        return [Observations(kind, values, (), None, length)]
    tally = None if counts is None else checked_counts(counts, values[0][0])

    def group(kind: Kind, values: tuple[Array, ...], chosen: Array) -> list[Observations]:
        seen = chosen if tally is None else chosen & (tally > 0)
        picks = slice(None) if seen.all() else seen
        own, total = (None, seen.sum()) if tally is None else (tally[picks], tally[picks].sum())
        columns = [tuple(column[:, picks] for column in part) for part in (values, covariates)]
        return [Observations(kind, columns[0], columns[1], own, float(total))] if total else []

    low, high = _fixed_ends(density)(*covariates)
    if kind is Kind.EXACT:
        if (outside := (values[0] < low) | (values[0] > high)).any():
            reason = f"is outside the support {density.support} at its covariates."
            refuse(np.atleast_1d(values[0].squeeze()), np.atleast_1d(outside.squeeze()), reason)
        return group(kind, values, np.ones(length, dtype=bool))
    lower, upper = _checked_bounds(density, kind, values, low, high)
    # A bound at or beyond the support's end says nothing, and a formula may fail there.
    has_lower, has_upper = (lower > low)[0], (upper < high)[0]
    return [
        *group(Kind.LEFT, (upper,), has_upper & ~has_lower),
        *group(Kind.RIGHT, (lower,), has_lower & ~has_upper),
        *group(Kind.INTERVAL, (lower, upper), has_lower & has_upper),
        *group(kind, (), ~has_lower & ~has_upper),
    ]


def _checked_covariate(symbol: Any, given: Any, length: int) -> Array:
    values = as_array(given, what=f"values of {symbol.name}")
    if len(values) != length:
        raise ValueError(
            f"There are {length} observations but {len(values)} values of {symbol}. "
            "Give one for each observation."
        )
    outside = (values < float(symbol.low)) | (values > float(symbol.high))
    if symbol.is_integer:
        outside |= values != np.round(values)
    if outside.any():
        allowed = "whole numbers" if symbol.is_integer else "values"
        span = f"{allowed} from {symbol.low} to {symbol.high}"
        refuse(values, outside, f"of {symbol} is not allowed: the density holds for {span}.")
    return values[None]


@functools.lru_cache(maxsize=256)
def _fixed_ends(density: Density) -> Function:
    """From the covariates to the support's ends, as far as no parameter moves them."""
    ends = zip(density.support, (density.x.low, density.x.high), strict=True)
    known = set(density.covariates)
    return numeric(density.covariates, [e if e.free_symbols <= known else wide for e, wide in ends])


def _checked_bounds(
    density: Density, kind: Kind, values: tuple[Array, ...], low: Any, high: Any
) -> tuple[Array, Array]:
    """The least and the greatest value that each censored observation may have."""
    if density.discrete:
        for bound in values:
            refuse(
                bound[0],
                bound[0] == np.round(bound[0]),
                f"of the {kind.value}-censored values is a whole number, so it is unclear whether "
                "it is included. Put the bound between two values: right=[4.5] means 5 or more.",
            )
    lower = np.full(values[0].shape, -np.inf) if kind is Kind.LEFT else values[0]
    upper = np.full(values[0].shape, np.inf) if kind is Kind.RIGHT else values[-1]
    if density.discrete:
        lower, upper = np.ceil(lower), np.floor(upper)
    width = np.minimum(upper, high) - np.maximum(lower, low)
    refuse(
        values[0][0],
        (width < 0 if density.discrete else width <= 0)[0],
        f"of the {kind.value}-censored values leaves no room in the support {density.support}.",
    )
    return lower, upper
