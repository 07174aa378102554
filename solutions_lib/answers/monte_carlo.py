"""Whether a simulation is consistent with a value, at a tiny rate of false alarms."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from scipy import special

from ..formulas.evaluation import value_at
from ..inference.simulation import Estimate, SimulatedCdf
from ..numerics.expressions import Array, numeric
from .false_alarms import LEVEL, STANDARD_ERRORS

LARGEST_RELATIVE_ERROR = 0.01
FEWEST_DRAWS = 10_000


def conflict(value: sp.Expr, simulated: Any) -> str | None:
    """How a summary of ``simulate`` contradicts ``value``, if it does."""
    if not isinstance(simulated, Estimate | SimulatedCdf):
        raise ValueError("simulated evidence must be a summary of simulate(...), such as .mean")
    run, variable = simulated.simulation, getattr(simulated, "variable", None)
    if len(run.values) < FEWEST_DRAWS:
        raise ValueError(f"a simulation needs {FEWEST_DRAWS:,} draws to catch a mistake")
    symbols = {s.name: s for s in value.free_symbols}
    if missing := sorted(set(symbols) - {*run.point, variable}):
        raise ValueError(
            f'the simulation has no value of {missing[0]}; give it at={{"{missing[0]}": ...}}'
        )
    point = {
        s: sp.Rational(str(run.point[name])) for name, s in symbols.items() if name != variable
    }
    if isinstance(simulated, Estimate):
        return _estimate_conflict(simulated, value_at(value, point))
    cdf = numeric([symbols.get(simulated.variable, sp.Dummy())], value.xreplace(point))
    return _cdf_conflict(run.values, cdf)


def _estimate_conflict(estimate: Estimate, value: float) -> str | None:
    draws = len(estimate.simulation.values)
    if estimate.kind == "probability":
        count = round(estimate.value * draws)
        chance = min(max(value, 0.0), 1.0)
        tails = special.bdtr(count, draws, chance), special.bdtrc(count - 1, draws, chance)
        consistent = 2 * min(tails) >= LEVEL and abs(chance - value) < 1e-9
    else:
        consistent = abs(estimate.value - value) <= STANDARD_ERRORS * estimate.se + 1e-12 * abs(
            value
        )
        if (
            consistent
            and estimate.kind != "bias"
            and estimate.se > LARGEST_RELATIVE_ERROR * abs(value)
        ):
            raise ValueError(
                f"the simulation {estimate} is too noisy to catch a mistake. Its error must be "
                "within 1% of the value: take more draws or, for a mean near 0, check the bias"
            )
    return None if consistent else f"{estimate}, not {value:.5g}"


def _cdf_conflict(values: Array, cdf: Callable[[Array], Array]) -> str | None:
    """The Dvoretzky–Kiefer–Wolfowitz test, which holds its level for discrete laws too."""
    ordered = np.sort(values)
    points = np.unique(ordered[np.linspace(0, len(ordered) - 1, 2000).astype(int)])
    observed = np.searchsorted(ordered, points, side="right") / len(ordered)
    claimed = np.broadcast_to(cdf(points), points.shape)
    if np.isnan(claimed).any():
        raise ValueError("the stated distribution function is NaN at a simulated value")
    worst = np.argmax(np.abs(observed - claimed))
    if abs(observed - claimed)[worst] <= math.sqrt(math.log(2 / LEVEL) / (2 * len(ordered))):
        return None
    return f"a share of {observed[worst]:.4f} up to {points[worst]:.4g}, not {claimed[worst]:.4f}"
