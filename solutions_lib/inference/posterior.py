"""The posterior of one parameter: exact where a known kernel gives it, and otherwise numerical."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy as sp

from ..formulas.points import probe_points
from ..formulas.symbols import Ranged
from ..formulas.syntax import parse
from ..numerics.closed_forms import Integrator
from ..numerics.deadline import within_deadline
from ..numerics.expressions import substituted
from ..numerics.pieces import cases, corners, cut
from .confirmation import NoClosedFormError, integral_in_pieces
from .data import checked_counts
from .density import Density
from .integration import check_total_mass
from .numerical_posterior import IMPOSSIBLE, IMPROPER, SampleLikelihood, numerical_posterior
from .priors import MAX_TYPED_POINTS, ListedDensity, read_prior
from .support import truncated

# Past these, an exact posterior would be slow to find and too long to read.
MAX_EXACT_SIZE = 1000
MAX_EXACT_VALUES = 200
MAX_UNLIKE_FACTORS = 12  # Outside exponential families, each value is a factor of its own.
MAX_OPERATIONS = 150
MAX_EXPANDED_TERMS = 200
MAX_BITS = 3000


def posterior_density(
    density: Density, prior: Any, data: Any, counts: Any = None, covariates: Any = None
) -> Density:
    """Prior times likelihood, normalised, with x for the parameter."""
    if len(density.parameters) != 1:
        raise ValueError(
            f"A posterior needs a model with one parameter; this has {len(density.parameters)}. "
            "Give the others values with fix."
        )
    (theta,) = density.parameters.values()
    prior = read_prior(prior, density)
    data = list(data) if isinstance(data, Iterator) else data
    is_general = bool(prior.unknowns or set(density.unknowns) - {theta, *density.covariates})
    if is_general or _is_symbolic(data):
        return _general_posterior(density, prior, _tally(density, data, counts), covariates)
    likelihood, factors = SampleLikelihood(density, data, counts, covariates), None
    most_values = MAX_EXACT_VALUES if likelihood.is_simple else MAX_UNLIKE_FACTORS
    if likelihood.is_plain and likelihood.size <= MAX_EXACT_SIZE:
        tally = _tally(density, data, counts)
        with contextlib.suppress(ValueError):  # An exact number would be too large.
            factors = _factors(density, tally, prior.x) if len(tally) <= most_values else None
    if isinstance(prior, ListedDensity):
        return _listed_posterior(theta, prior, factors, likelihood)
    low, high = _ends(prior, likelihood)
    kernel = None if factors is None else _merged(prior.expression * factors, prior.x)
    if kernel is not None and sp.count_ops(kernel) > MAX_OPERATIONS:
        kernel = None
    if kernel is not None and not prior.is_numerical and _is_quick(kernel, prior.x):
        with contextlib.suppress(NotImplementedError, TimeoutError):
            return _exact_posterior(theta, prior, kernel, (low, high), kernels_only=True)
    return numerical_posterior(theta, prior, likelihood, (low, high), kernel)


def _is_symbolic(data: Any) -> bool:
    """Whether the data are symbols, or there are none."""
    if not isinstance(data, list | tuple):
        return isinstance(data, np.ndarray) and data.shape == (0,)
    has_sympy = any(issubclass(kind, sp.Basic) for kind in set(map(type, data)))
    return not data or (has_sympy and any(getattr(item, "free_symbols", None) for item in data))


def _tally(density: Density, data: Any, counts: Any) -> Counter[sp.Expr]:
    values = density.exact_data(data)
    tally: Counter[sp.Expr] = Counter()
    times = np.ones(len(values)) if counts is None else checked_counts(counts, values)
    for value, count in zip(values, times, strict=True):
        tally[value] += int(count)
    return +tally


def _factors(density: Density, tally: Counter[sp.Expr], x: Ranged) -> sp.Expr:
    """The likelihood with x for the parameter, less the factors that are free of it."""
    (theta,) = density.parameters.values()
    result = sp.S.One
    for value, count in tally.items():
        one = substituted(density.expression, {density.x: value, theta: x})
        if one == 0:
            return one
        result *= one.as_independent(x, as_Add=False)[1] ** count
    return result


def _merged(kernel: sp.Expr, x: Ranged) -> sp.Expr:
    """With one exponential, and its square completed if it is a normal kernel."""
    growth, rest = sp.sift(sp.Mul.make_args(kernel), lambda f: isinstance(f, sp.exp), binary=True)
    exponent = sp.Add(*(factor.args[0] for factor in growth))
    is_quadratic = exponent.is_polynomial(x) and all(
        power.exp in (1, 2) for power in exponent.atoms(sp.Pow) if power.has(x)
    )
    if is_quadratic and (polynomial := exponent.as_poly(x)).degree() == 2:
        a, b, _ = polynomial.all_coeffs()
        exponent = sp.factor(a) * (x + sp.factor(b / (2 * a))) ** 2
    else:
        exponent = sp.expand_mul(exponent).as_independent(x, as_Add=True)[1]
    return sp.Mul(*rest, sp.exp(exponent))


def _is_quick(kernel: sp.Expr, x: Ranged) -> bool:
    """Whether multiplying the kernel out gives few terms, and its exact integral a short number."""
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(kernel)]
    degrees = [int(n) for base, n in powers if base.is_Add and base != 1 - x and n.is_Integer]
    bits = [max(abs(number.p), number.q).bit_length() for number in kernel.atoms(sp.Rational)]
    highest = max([abs(n) for _, n in powers if n.is_Rational], default=1)
    is_short = not kernel.has(sp.exp) or max(bits, default=0) * highest <= MAX_BITS
    is_modest = highest <= 2 * MAX_EXACT_SIZE and not kernel.has(sp.Float)
    return bool(
        is_short and is_modest and math.prod(n + 1 for n in degrees if n > 0) <= MAX_EXPANDED_TERMS
    )


def _ends(prior: Density, likelihood: SampleLikelihood) -> tuple[sp.Expr, sp.Expr]:
    """Where the prior is positive and the model's support covers the data."""
    least, most = (parse(end, {}) for end in likelihood.bounds)
    low, high = max(prior.support[0], least), min(prior.support[1], most)
    if prior.discrete:
        low, high = sp.ceiling(low), sp.floor(high)
    if low > high or (low == high and not prior.discrete):
        raise ValueError(IMPOSSIBLE)
    return low, high


def _general_posterior(
    density: Density, prior: Density, tally: Counter[sp.Expr], covariates: Any
) -> Density:
    """With further symbols there are no numbers to fall back on, so SymPy is asked."""
    (theta,) = density.parameters.values()
    moves = any(end.has(theta) for end in density.support)
    if (moves and tally) or covariates is not None or density.covariates:
        raise ValueError(
            "With covariates or a support that moves, a posterior needs numbers for the data and "
            "for every constant."
        )
    factors = _factors(density, tally, prior.x)
    if isinstance(prior, ListedDensity):
        return _normalised_points(theta, _weights(prior, factors))
    kernel = _merged(prior.expression * factors, prior.x)
    try:
        return _exact_posterior(theta, prior, kernel, prior.support, kernels_only=False)
    except (NotImplementedError, TimeoutError):
        raise NoClosedFormError(
            f"No closed form for the integral of {kernel} was found. Give numbers for the data and "
            "the constants, and the posterior is found numerically."
        ) from None


def _exact_posterior(
    theta: Ranged,
    prior: Density,
    kernel: sp.Expr,
    ends: tuple[sp.Expr, sp.Expr],
    kernels_only: bool,
) -> Density:
    x, integrator = prior.x, Integrator(kernels_only)
    inner = [] if prior.discrete else corners(kernel, x)
    orders = cases(lambda is_at_most: cut(*ends, inner or [], is_at_most))
    if inner is None or len(orders) > 1:
        raise NotImplementedError
    edges = orders[0].result
    (witness,) = probe_points(sp.Tuple(kernel, *ends).free_symbols - {x}, 1)
    mass = within_deadline(lambda: integral_in_pieces(integrator, kernel, x, edges, witness))
    if mass.has(sp.Integral, sp.Sum) or (prior.discrete and mass.has(sp.zoo, sp.nan)):
        raise NotImplementedError
    if sp.And(*integrator.conditions) == sp.false or mass.has(sp.oo, -sp.oo, sp.zoo, sp.nan):
        # One term of a sum may diverge where the sum does not, so the numbers have the last word.
        raise NotImplementedError if kernels_only else ValueError(IMPROPER)
    if mass.is_number and not mass > 0:
        raise NotImplementedError if kernels_only else ValueError(IMPOSSIBLE)
    formula = sp.Mul(1 / mass, *sp.Mul.make_args(kernel))
    posterior = Density(*truncated(formula, x, ends, theta), discrete=prior.discrete)
    try:
        check_total_mass(posterior)
    except ValueError:
        if kernels_only:
            raise NotImplementedError from None
        raise
    return posterior


def _weights(prior: ListedDensity, factors: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    return {point: w * factors.xreplace({prior.x: point}) for point, w in prior.weights.items()}


def _listed_posterior(
    theta: Ranged, prior: ListedDensity, factors: sp.Expr | None, likelihood: SampleLikelihood
) -> Density:
    low, high = likelihood.bounds
    weights = {p: w for p, w in prior.weights.items() if low <= float(p) <= high}
    if (
        factors is not None
        and len(prior.weights) <= MAX_TYPED_POINTS
        and likelihood.size <= MAX_EXACT_VALUES
    ):
        exact = {p: w for p, w in _weights(prior, factors).items() if p in weights}
        if all(weight.is_Rational for weight in exact.values()):
            return _normalised_points(theta, exact)
    logs = likelihood(np.array(list(weights), dtype=float))
    if not np.isfinite(logs.max(initial=-np.inf)):
        raise ValueError(IMPOSSIBLE)
    ratios = (sp.exp(sp.Float(log)) for log in logs - logs.max())
    return _normalised_points(
        theta, {p: (w * r).evalf() for (p, w), r in zip(weights.items(), ratios, strict=True)}
    )


def _normalised_points(theta: Ranged, weights: dict[sp.Expr, sp.Expr]) -> Density:
    if (total := sp.Add(*weights.values())).is_zero:
        raise ValueError(IMPOSSIBLE)
    return ListedDensity({p: w / total for p, w in weights.items() if not w.is_zero}, theta)
