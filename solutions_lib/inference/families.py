"""The course's families, each a ``Model`` made on first use, as in ``families.poisson``."""

import functools
from typing import Any

from ..formulas.symbols import symbol
from .model import Model

_POSITIVE, _REAL, _UNIT = (0, "oo"), ("-oo", "oo"), (0, 1)

_DEFINITIONS: dict[str, tuple[Any, ...]] = {
    "bernoulli": ("theta^x * (1 - theta)^(1 - x)", (0, 1), {"theta": _UNIT}, True),
    "binomial": (
        "binomial(m, x) * theta^x * (1 - theta)^(m - x)",
        (0, "m"),
        {"theta": _UNIT},
        True,
        {"m": symbol("m", 1, "oo", integer=True)},
    ),
    "poisson": ("theta^x * exp(-theta) / factorial(x)", _POSITIVE, {"theta": _POSITIVE}, True),
    "geometric": ("p * (1 - p)^(x - 1)", (1, "oo"), {"p": _UNIT}, True),
    "uniform": ("1 / theta", (0, "theta"), {"theta": _POSITIVE}),
    "exponential": ("theta * exp(-theta * x)", _POSITIVE, {"theta": _POSITIVE}),
    "gamma": (
        "beta^alpha * x^(alpha - 1) * exp(-beta * x) / gamma(alpha)",
        _POSITIVE,
        {"alpha": _POSITIVE, "beta": _POSITIVE},
    ),
    "beta": (
        "gamma(a + b) / (gamma(a) * gamma(b)) * x^(a - 1) * (1 - x)^(b - 1)",
        _UNIT,
        {"a": _POSITIVE, "b": _POSITIVE},
    ),
    "normal": (
        "exp(-(x - mu)^2 / (2 * sigma^2)) / (sigma * sqrt(2 * pi))",
        _REAL,
        {"mu": _REAL, "sigma": _POSITIVE},
    ),
    "chi_squared": (
        "x^(nu/2 - 1) * exp(-x/2) / (2^(nu/2) * gamma(nu/2))",
        _POSITIVE,
        {"nu": _POSITIVE},
    ),
    "student_t": (
        "gamma((nu + 1)/2) / (sqrt(nu*pi) * gamma(nu/2)) * (1 + (x - theta)^2/nu)^(-(nu + 1)/2)",
        _REAL,
        {"theta": _REAL},
        False,
        {"nu": symbol("nu", *_POSITIVE, integer=False)},
    ),
    "cauchy": ("1 / (pi * (1 + (x - theta)^2))", _REAL, {"theta": _REAL}),
    "laplace": ("exp(-abs(x - theta)) / 2", _REAL, {"theta": _REAL}),
}


# A family above, its old parameters in terms of the new, and the new ones' ranges.
_VARIANTS: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {
    "normal_by_variance": ("normal", {"sigma": "sqrt(tau)"}, {"tau": _POSITIVE}),
    "gamma_by_scale": ("gamma", {"beta": "1/theta"}, {"theta": _POSITIVE}),
    "exponential_total": (
        "gamma",
        {"alpha": symbol("n", 1, "oo", integer=True), "beta": "theta"},
        {"theta": _POSITIVE},
    ),
}


@functools.cache
def __getattr__(name: str) -> Model:
    if name in _VARIANTS:
        family, old_by_new, parameters = _VARIANTS[name]
        return __getattr__(family).reparametrise(old_by_new, parameters)
    if name not in _DEFINITIONS:
        raise AttributeError(f"No family {name!r}. Choose from {', '.join(__dir__())}.")
    return Model(*_DEFINITIONS[name])


def __dir__() -> list[str]:
    return [*_DEFINITIONS, *_VARIANTS]
