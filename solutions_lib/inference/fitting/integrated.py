"""The log-probability of a censored observation by quadrature or summation, with its derivatives.

The range is cut at the density's centres and kinks. Each piece gets a double-exponential rule
(Takahasi and Mori, 1974), which bears a singular end and a heavy tail. The piece's ends enter the
integrand symbolically, so the derivatives are right even where an end moves with a parameter.
"""

import enum
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from scipy import special

from ...numerics.expressions import Array, derivative, kinks, numeric, roots_in
from ...numerics.newton import ROUNDING
from ..density import Density
from .censoring import BOUNDS, bounds_of
from .coordinates import Coordinates
from .observations import Kind, Observations
from .terms import Averages, Function, Term, pairs

REACH = 5  # The outermost nodes are then within 1e-100 of a finite end, or 1e50 lengths out.
SPACINGS = [1 / 8, 1 / 16, 1 / 32, 1 / 64, 1 / 128]
AGREEMENT = 1e-7  # Halving the spacing nearly squares the error, so this leaves about 1e-12.
LENGTHS = np.exp(np.arange(-60.0, 61, 2))  # The decay of a tail is looked for on these scales.
NEGLIGIBLE = 1e-17
TAIL_TERMS = 200
RUNS = 300  # Of each sort. The mean log-probability then keeps about nine digits.
MAX_TERMS = 1_000_000
_NODE, _LENGTH = sp.Dummy("node", positive=True), sp.Dummy("length", positive=True)


class _Wanted(enum.Enum):
    ROUGH_HEIGHT = enum.auto()
    HEIGHT = enum.auto()
    SURFACE = enum.auto()


class _Exceeds(sp.Function):
    """1 where the first argument is the greater, and otherwise 0."""

    is_real = True
    _imp_ = staticmethod(lambda a, b: 1.0 * (a > b))

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.S.Zero


class _Larger(sp.Function):
    """SymPy's Max would turn into nested cases, which are slow to compile and to run."""

    is_real = True
    _imp_ = staticmethod(np.maximum)

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return _Exceeds(*self.args) if argindex == 1 else 1 - _Exceeds(*self.args)


class _Sums(NamedTuple):
    """A probability and its derivatives, each as exp(shift) times an entry of ``totals``."""

    shift: Array
    totals: list[Any]
    error: Array  # Relative to the probability.


class _Integrand:
    """The density at x(node) times dx/d(node), as exp(log) times a factor for each derivative."""

    def __init__(
        self,
        log: sp.Expr,
        jacobian: sp.Expr,
        arguments: list[sp.Symbol],
        coordinates: Sequence[sp.Symbol],
    ):
        def differentiated(factor: sp.Expr, by: sp.Symbol) -> sp.Expr:
            return derivative(factor, by) + factor * derivative(log, by)

        first = [differentiated(jacobian, coordinate) for coordinate in coordinates]
        second = [differentiated(first[i], coordinates[j]) for i, j in pairs(len(coordinates))]
        self._plain = numeric(arguments, [log, jacobian])
        self._whole = numeric(arguments, [log, jacobian, *first, *second])

    def __call__(self, wanted: _Wanted, *arguments: Any) -> tuple[Array, list[Array]]:
        log, *factors = (self._whole if wanted is _Wanted.SURFACE else self._plain)(*arguments)
        log = log + np.zeros(np.broadcast_shapes(*map(np.shape, arguments)))
        # A node that rounds onto a singular end, or lies in an empty piece, has no weight.
        return np.where((log < np.inf) & (factors[0] > 0), log, -np.inf), factors


def integrated_term(
    density: Density, log_density: sp.Expr, coordinates: Coordinates, kind: Kind
) -> Term:
    """The term for observations of this kind. ``log_density`` is in the ``coordinates``."""
    arguments = [*BOUNDS[kind], *density.covariates, *coordinates.symbols]
    route = _summed if density.discrete else _integrated
    sums = route(density, log_density, coordinates, kind, arguments)
    size = len(coordinates.symbols)
    wall = numeric(arguments, coordinates.wall(*bounds_of(kind)))

    def kernels(wanted: _Wanted, *values: Any) -> list[Array]:
        shift, (total, *parts), error = sums(wanted, [np.asarray(v)[..., None] for v in values])
        height = shift + np.log(total) + wall(*values)
        gradient = [part / total for part in parts[:size]]
        hessian = [
            part / total - gradient[i] * gradient[j]
            for part, (i, j) in zip(parts[size:], pairs(size), strict=False)
        ]
        return [np.abs(height) + error / ROUNDING, height, *gradient, *hessian]

    rough_height, height, surface = (
        Averages(functools.partial(kernels, wanted), lambda *values: list(values[size:]))
        for wanted in _Wanted
    )
    is_smooth = not (density.discrete or density.support_moves or kinks(density.expression))
    condense = _by_gauss_rules if is_smooth else Observations.merged
    return Term(None, rough_height, height, surface, TAIL_TERMS, condense)


def _by_gauss_rules(observations: Observations) -> Observations:
    """Of very many bounds, each narrow run replaced by two with the same first three moments.

    The log-probability is smooth in the bound, so the error goes as the fourth power of the width.
    """
    merged = observations.merged()
    if len(merged.columns) > 1 or merged.length < 10 * RUNS:
        return merged
    bounds, length = merged.values[0][0], merged.length
    # A run is short in number, in width, and compared with its distance from either extreme.
    from_end = np.geomspace(1, length / 2, RUNS).astype(int)
    distances = bounds[1] - bounds[0], bounds[-1] - bounds[0]
    spaced = bounds[0] + np.r_[np.linspace(*distances, RUNS), np.geomspace(*distances, RUNS // 2)]
    cuts = np.r_[0, from_end, length - from_end, bounds.searchsorted(spaced)]
    firsts = np.unique(cuts[cuts < length])
    runs = merged.in_blocks(firsts)
    deviations = bounds - runs.values[0][0].repeat(np.diff(firsts, append=length))
    variance, third = (
        merged.rebuilt([deviations[None] ** power], merged.counts).in_blocks(firsts).values[0]
        for power in (2, 3)
    )
    shift = np.nan_to_num(third / variance / 2)
    reach = np.sqrt(variance + shift**2)
    share = np.nan_to_num((1 - shift / reach) / 2, nan=0.5)[0]
    nodes = runs.values[0] + shift + np.array([reach, -reach])
    return merged.rebuilt(
        [np.hstack(list(nodes))], np.r_[share * runs.counts, (1 - share) * runs.counts]
    )


def _integrated(
    density: Density,
    log_density: sp.Expr,
    coordinates: Coordinates,
    kind: Kind,
    arguments: list[sp.Symbol],
) -> Callable[[_Wanted, list[Array]], _Sums]:
    pieces = []
    for start, stop in _pieces(density, kind):
        is_tail = bool(start.is_infinite or stop.is_infinite)
        jacobian = _LENGTH if is_tail else stop - start
        place = stop - _LENGTH * _NODE if start.is_infinite else start + jacobian * _NODE
        log = log_density.xreplace({density.x: coordinates.rewrite(place)})
        names = [_NODE, _LENGTH, *arguments]
        integrand = _Integrand(log, coordinates.rewrite(jacobian), names, coordinates.symbols)
        pieces.append((is_tail, integrand))

    def sums(wanted: _Wanted, values: list[Array]) -> _Sums:
        lengths = [_decay_length(f, values) if is_tail else 1.0 for is_tail, f in pieces]
        for spacing in SPACINGS[:1] if wanted is _Wanted.ROUGH_HEIGHT else SPACINGS:
            parts = []
            for (is_tail, integrand), length in zip(pieces, lengths, strict=True):
                nodes, log_weights = _rule(is_tail, spacing)
                log, factors = integrand(wanted, nodes, length, *values)
                parts.append((log + log_weights, factors))
            shift, terms = _weighted(parts)
            total = sum(term[0].sum(axis=-1) for term in terms)
            coarse = sum(2 * term[0][..., ::2].sum(axis=-1) for term in terms)
            disagreement = np.abs(coarse / total - 1)
            if not (disagreement > AGREEMENT).any():
                break
        cut_off = sum(term[0][..., 0] + term[0][..., -1] for term in terms) / total
        error = np.where(disagreement > AGREEMENT, disagreement, disagreement**2) + cut_off
        totals: list[Any] = [
            sum(part.sum(axis=-1) for part in each) for each in zip(*terms, strict=True)
        ]
        return _Sums(shift, totals, error)

    return sums


def _pieces(density: Density, kind: Kind) -> list[tuple[sp.Expr, sp.Expr]]:
    """The part of the support within the bounds, cut where the density may peak or bend."""
    (low, high), (lower, upper) = density.support, bounds_of(kind)
    parameters = density.parameters.values()
    start = low if kind is Kind.LEFT else _larger(lower, low) if low.has(*parameters) else lower
    stop = high if kind is Kind.RIGHT else _smaller(upper, high) if high.has(*parameters) else upper
    corners = roots_in(kinks(density.expression), density.x)
    centres = roots_in(density.expression.atoms(sp.Add), density.x) if low.is_infinite else []
    cuts: list[sp.Expr] = []
    for cut in corners or centres[:1]:  # An insertion sort, since the order may vary.
        ordered = []
        for earlier in cuts:
            ordered.append(_smaller(earlier, cut))
            cut = _larger(earlier, cut)
        cuts = [*ordered, cut]
    ends = [start, *(_smaller(_larger(cut, start), stop) for cut in cuts), stop]
    return [(ends[i], ends[i + 1]) for i in range(len(cuts) + 1) if ends[i] != ends[i + 1]]


def _larger(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return a if b.is_infinite else b if a.is_infinite else _Larger(a, b)


def _smaller(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return a if b.is_infinite else b if a.is_infinite else -_Larger(-a, -b)


@functools.cache
def _rule(is_tail: bool, spacing: float) -> tuple[Array, Array]:
    """The nodes and the logs of the weights: exp-sinh on (0, ∞), or tanh-sinh on (0, 1)."""
    t = np.arange(-REACH, REACH + spacing, spacing)
    inner, log_speed = np.pi * np.sinh(t), np.log(spacing * np.pi * np.cosh(t))
    if is_tail:
        return np.exp(inner / 2), inner / 2 + log_speed - np.log(2)
    return special.expit(inner), special.log_expit(inner) + special.log_expit(-inner) + log_speed


def _decay_length(integrand: _Integrand, values: list[Array]) -> Array:
    """The distance from a tail's start at which most of its mass lies."""
    log, _ = integrand(_Wanted.HEIGHT, LENGTHS, 1.0, *values)
    return np.asarray(LENGTHS[(log + np.log(LENGTHS)).argmax(axis=-1)])[..., None]


def _weighted(parts: list[tuple[Array, list[Array]]]) -> tuple[Array, list[list[Array]]]:
    """The greatest log, and each piece's factors times exp(log - that)."""
    shift = functools.reduce(np.maximum, (log.max(axis=-1) for log, _ in parts))
    terms = []
    for log, factors in parts:
        weight = np.exp(log - shift[..., None])
        matters = weight > NEGLIGIBLE**2  # Elsewhere a factor may have overflowed.
        terms.append([np.where(matters, weight * factor, 0) for factor in factors])
    return shift, terms


def _summed(
    density: Density,
    log_density: sp.Expr,
    coordinates: Coordinates,
    kind: Kind,
    arguments: list[sp.Symbol],
) -> Callable[[_Wanted, list[Array]], _Sums]:
    low, high = map(coordinates.rewrite, density.support)
    if low.is_infinite and kind is not Kind.INTERVAL:
        raise ValueError(
            "One-sided censoring of a discrete model needs a support with a least value."
        )
    integrand = _Integrand(log_density, sp.S.One, [density.x, *arguments], coordinates.symbols)
    ends: Function = numeric(arguments, [low, high, *bounds_of(kind)])

    def over(first: Array, last: Array, wanted: _Wanted, values: list[Array]) -> _Sums:
        """The error is the share of the last term."""
        length = np.nanmax(last - first, initial=0) + 1
        if length > MAX_TERMS:
            raise ValueError(f"A censored range holds more than the limit of {MAX_TERMS:,} values.")
        points = first + np.arange(length)
        log, factors = integrand(wanted, points, *values)
        shift, (terms,) = _weighted([(np.where(points <= last, log, -np.inf), factors)])
        totals = [term.sum(axis=-1) for term in terms]
        return _Sums(shift, totals, terms[0][..., -1] / totals[0])

    def sums(wanted: _Wanted, values: list[Array]) -> _Sums:
        least, most, lower, upper = ends(*values)
        first, last = np.maximum(lower, np.ceil(least)), np.minimum(upper, most)
        if kind is not Kind.RIGHT:
            return over(first, last, wanted, values)._replace(error=np.zeros(()))
        # A tail that dies quickly is summed. Any other is large enough to be 1 minus the rest.
        tail = over(first, np.minimum(last, first + TAIL_TERMS), wanted, values)
        is_whole = (tail.error < NEGLIGIBLE) & ~np.any(high.has(*coordinates.symbols))
        if is_whole.all():
            return tail
        rest = over(np.ceil(least), first - 1, wanted, values)
        others = [-np.nan_to_num(np.exp(rest.shift)) * total for total in rest.totals]
        others[0] = 1 + others[0]
        totals = [np.where(is_whole, *pair) for pair in zip(tail.totals, others, strict=True)]
        error = np.where(is_whole, 0, ROUNDING / np.abs(others[0]))
        return _Sums(np.where(is_whole, tail.shift, 0), totals, error)

    return sums
