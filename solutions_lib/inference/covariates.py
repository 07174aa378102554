"""Densities with covariates: which values of each one the density holds for.

An exposure must be positive and a group's indicator 0 or 1, but nobody wants to declare that. So
each covariate gets the widest of a few usual ranges on which the density integrates to 1.
"""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import sympy as sp

from ..formulas.points import probe_points
from ..formulas.symbols import End, Ranged, symbol
from ..formulas.syntax import plain_name
from .density import Density, pair
from .law import Law


class _Usual(NamedTuple):
    low: End
    high: End
    integer: bool
    # Small, so that exp(a + b*z + ...) remains the mean of a law that can be summed.
    tried: tuple[float, float, float]


_USUAL = [
    _Usual("-oo", "oo", False, (0.3, -0.4, -1.1)),
    _Usual(0, "oo", False, (0.3, 0.15, 1.3)),
    _Usual(0, 1, False, (0.3, 0.15, 0.8)),
    _Usual(0, "oo", True, (2, 1, 3)),
    _Usual(0, 1, True, (0, 1, 1)),
]


def with_covariates(make: Callable[[list[Ranged]], Density], declared: Any) -> Density:
    """The density that ``make`` gives for the declared covariates, checked to integrate to 1.

    ``declared`` lists names or symbols, or maps names to ranges.
    """
    given = _symbols(declared)
    loose = [name for name, s in given.items() if s is None]

    def made(ranges: Mapping[str, _Usual]) -> Density:
        found = {name: symbol(name, r.low, r.high, integer=r.integer) for name, r in ranges.items()}
        return make([found[name] if s is None else s for name, s in given.items()])

    trial = made(dict.fromkeys(loose, _USUAL[0]))
    if idle := [name for name in given if name not in map(str, trial.unknowns)]:
        raise ValueError(f"The covariate {idle[0]} is in neither the density nor the support.")
    in_ends = {s.name for end in trial.support for s in end.free_symbols} if trial.discrete else ()
    choices = {name: _USUAL[3:4] if name in in_ends else _USUAL for name in loose}

    @functools.cache
    def fault(ranges: tuple[_Usual, ...]) -> ValueError | None:
        try:
            _check_total_mass(trial, dict(zip(loose, ranges, strict=True)))
        except ValueError as error:
            return error
        return None

    alike = [
        {name: r if r in choices[name] else choices[name][0] for name in loose} for r in _USUAL
    ]
    ranges = next((r for r in alike if fault(tuple(r.values())) is None), None)
    if ranges is None:
        raise ValueError(str(fault(tuple(alike[2].values()))))
    for name in loose:
        ranges[name] = next(
            r for r in choices[name] if fault(tuple((ranges | {name: r}).values())) is None
        )
    return trial if set(ranges.values()) <= {_USUAL[0]} else made(ranges)


def _symbols(declared: Any) -> dict[str, Ranged | None]:
    """Each covariate's symbol, or None if its range was not given."""
    if isinstance(declared, Mapping):
        return {
            plain_name(name): symbol(name, *pair(span, f"The range of {name}"), integer=False)
            for name, span in declared.items()
        }
    items = (
        list(declared)
        if isinstance(declared, Iterable) and not isinstance(declared, str)
        else [declared]
    )
    if not all(isinstance(item, str | sp.Symbol) for item in items):
        raise ValueError(
            'Declare covariates by name, as in covariates=["z"]; fit takes their values.'
        )
    return {plain_name(str(item)): item if isinstance(item, Ranged) else None for item in items}


def _check_total_mass(density: Density, ranges: Mapping[str, _Usual]) -> None:
    others = [s for s in density.unknowns if s.name not in ranges]
    for turn in range(3):
        tried = {
            s: sp.Rational(str(ranges[s.name].tried[(turn + place) % 3]))
            for place, s in enumerate(density.covariates)
            if s.name in ranges
        }
        low, high = (end.xreplace(tried) for end in density.support)
        if (is_open := low < high) == sp.false:
            raise ValueError(f"The support {density.support} is empty at {tried}.")
        point = probe_points(others, 3, [is_open])[turn] | tried
        Law(density, {s.name: float(value) for s, value in point.items()}).probability()
