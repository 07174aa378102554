"""Integration against a continuous density, wherever its mass lies and whatever its scale.

The support is cut into rays that start at its ends and at the density's centres. Along a ray the
variable is t = log(distance), so every scale gets the same attention and a singular end is a tail.
"""

import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import sympy as sp
from numpy.polynomial.legendre import Legendre

from .expressions import Array
from .tails import total, with_tail

# (origin, offsets) -> (log of the absolute value, sign) at x = origin + offset
Integrand = Callable[[sp.Expr, Array], tuple[Array, Array]]
REACH = 230

# Lobatto's rule includes a panel's ends, so a jump cannot hide between two panels.
_LEGENDRE = Legendre.basis(10)
_NODES = np.r_[-1, _LEGENDRE.deriv().roots().real, 1]
_WEIGHTS = 1 / (110 * _LEGENDRE(_NODES) ** 2)


def _panels(function: Callable[[Array], Array], left: Array, right: Array) -> Array:
    width = right - left
    return function(left[:, None] + width[:, None] * (_NODES + 1) / 2) @ _WEIGHTS * width


def _adaptive(function: Callable[[Array], Array], edges: Array) -> tuple[Array, Array, Array]:
    """Halve panels until each is exact: their left and right ends and their integrals, in order."""
    left, right = edges[:-1], edges[1:]
    coarse = _panels(function, left, right)
    size = np.abs(coarse[np.isfinite(coarse)]).sum()
    done = []
    for depth in range(45):
        middle = (left + right) / 2
        halves = _panels(function, np.r_[left, middle], np.r_[middle, right]).reshape(2, -1)
        fine = halves.sum(axis=0)
        rough = np.abs(fine - coarse) > 1e-13 * size + 1e-11 * np.abs(fine)
        rough &= depth < 44 and rough.sum() < 2000
        done.append(np.array([left, right, fine])[:, ~rough])
        if not rough.any():
            break
        left, right = np.r_[left[rough], middle[rough]], np.r_[middle[rough], right[rough]]
        coarse = halves[:, rough].ravel()
    panels = np.concatenate(done, axis=1)
    left, right, values = panels[:, np.argsort(panels[0])]
    return left, right, values


@dataclass
class _Ray:
    density: Integrand
    origin: sp.Expr
    start: float
    direction: int
    length: float

    def log_density(self, t: Array) -> Array:
        return np.fmax(self.density(self.origin, self.direction * np.exp(t))[0], -np.inf)

    def log_weight(self, t: Array) -> Array:
        return self.log_density(t) + t

    def weight(self, t: Array) -> Array:
        return np.exp(self.log_weight(t))

    @functools.cached_property
    def edges(self) -> Array:
        """Unit panels, and ever narrower ones around each peak. Logs show a peak from afar."""
        end = min(math.log(self.length), REACH)
        units = np.r_[np.arange(-REACH, end), end]
        t = np.linspace(-REACH, end, 4 * len(units))
        height = np.r_[-np.inf, self.log_weight(t), -np.inf]
        tops = np.flatnonzero((height[1:-1] > height[:-2]) & (height[1:-1] >= height[2:]))
        peaks = t[tops[np.argsort(-height[tops + 1])[:8]]]
        for width in 0.25 / 8.0 ** np.arange(12):
            near = np.minimum(peaks[:, None] + width * np.linspace(-1, 1, 17), end)
            peaks = near[np.arange(len(near)), self.log_weight(near).argmax(axis=1)]
        steps = 0.5 ** np.arange(36)
        around = (peaks[:, None] + np.r_[-steps, steps]).ravel()
        return np.unique(np.r_[units, around[(around > -REACH) & (around < end)]])

    def integrate(self, integrand: Integrand | None, low: float, high: float) -> list[float]:
        near, far = sorted(self.direction * (end - self.start) for end in (low, high))
        first = math.log(near) if near > 0 else -math.inf
        last = math.log(min(far, self.length)) if far > 0 else -math.inf
        if max(first, -REACH) >= min(last, REACH):
            return []

        def product(t: Array) -> Array:
            if integrand is None:
                return self.weight(t)
            log_density = self.log_density(t)
            log_size, sign = integrand(self.origin, self.direction * np.exp(t))
            value = sign * np.exp(log_density + log_size + t)
            # Far out in a tail, where it does not count, a formula may reach inf or inf/inf.
            floor = np.where(
                np.isnan(log_size + sign), -100, np.where(log_size < np.inf, -np.inf, -700)
            )
            return np.where(log_density + t <= floor, 0, value)

        edges = np.unique(np.clip(self.edges, max(first, -REACH), last))
        left, _, values = _adaptive(product, edges)
        blocks = np.bincount((np.floor(left) - np.floor(left[0])).astype(int), values)
        heaviest = self.edges[np.argmax(self.log_weight(self.edges))]
        middle = int(np.clip(heaviest - left[0], 0, len(blocks)))
        sides = [(blocks[:middle][::-1], first), (blocks[middle:], last)]
        return [
            with_tail(side, slack=1e-9) if math.isinf(end) and len(side) else float(side.sum())
            for side, end in sides
        ]

    @functools.cached_property
    def table(self) -> tuple[Array, Array]:
        """A fine grid of t, and the mass between the ray's start and each point of it."""
        left, right, mass = _adaptive(self.weight, self.edges)
        pieces = np.where(mass > 1e-12, np.ceil(np.sqrt(right - left) * 256), 1).astype(int)
        position = np.arange(pieces.sum()) - np.repeat(np.cumsum(pieces) - pieces, pieces)
        t = np.repeat(left, pieces) + position * np.repeat((right - left) / pieces, pieces)
        t = np.r_[t, right[-1]]
        ends = sorted([self.start, float(self.at(-REACH + 4))])
        inner = sum(self.integrate(None, ends[0], ends[1]))
        cumulative = np.r_[0, np.cumsum(_panels(self.weight, t[:-1], t[1:]))]
        return t, cumulative + max(0, inner - np.interp(-REACH + 4, t, cumulative))

    def at(self, t: Array | float) -> Array:
        return self.start + self.direction * np.exp(t)

    def mass_below(self, x: Array) -> Array:
        grid, cumulative = self.table
        distance = self.direction * (x - self.start)
        t = np.clip(np.log(np.maximum(distance, 0)), grid[0], grid[-1])
        cell = np.searchsorted(grid, t, side="right") - 1
        within = np.where(distance > 0, cumulative[cell] + _panels(self.weight, grid[cell], t), 0)
        return within if self.direction > 0 else cumulative[-1] - within


class Continuum:
    """A density on (low, high). ``origins`` maps its ends and centres to their exact forms."""

    def __init__(self, density: Integrand, origins: dict[float, sp.Expr], low: float, high: float):
        self.density, self.low, self.high = density, low, high
        self.rays = []
        for left, right in itertools.pairwise(sorted({low, high, *origins})):
            for start, direction in ((left, 1), (right, -1)):
                if math.isfinite(start):
                    length = (right - left) / 2
                    self.rays.append(_Ray(density, origins[start], start, direction, length))

    @np.errstate(all="ignore")
    def integrate(self, integrand: Integrand | None, low: float, high: float) -> float:
        return total([part for ray in self.rays for part in ray.integrate(integrand, low, high)])

    @np.errstate(all="ignore")
    def is_negative(self) -> bool:
        for ray in self.rays:
            sign = self.density(ray.origin, ray.direction * np.exp(ray.edges))[1]
            if ((sign < 0) & (ray.log_weight(ray.edges) > -25)).any():
                return True
        return False

    @np.errstate(all="ignore")
    def cdf(self, x: Array) -> Array:
        return np.sum([ray.mass_below(x) for ray in self.rays], axis=0)

    @functools.cached_property
    @np.errstate(all="ignore")
    def _inverse(self) -> tuple[Array, Array]:
        points, levels, below = [], [], 0.0
        for ray in self.rays:
            t, mass = ray.table
            points.append(ray.at(t)[:: ray.direction])
            levels.append(below + (mass if ray.direction > 0 else mass[-1] - mass[::-1]))
            below += mass[-1]
        level = np.concatenate(levels) / below
        rises = np.diff(level) > 0
        keep = np.r_[rises, False] | np.r_[False, rises]
        return level[keep], np.concatenate(points)[keep]

    def ppf(self, level: Array) -> Array:
        """Quantiles, by repeated interpolation within a cell of the table."""
        levels, points = self._inverse
        cell = np.clip(np.searchsorted(levels, level), 1, len(levels) - 1)
        left, right = points[cell - 1], points[cell]
        slope = (right - left) / np.maximum(levels[cell] - levels[cell - 1], 1e-300)
        x = np.interp(level, levels, points)
        for _ in range(3):
            x = np.clip(x + (level - self.cdf(x)) * slope, left, right)
        return np.where(level <= 0, self.low, np.where(level >= 1, self.high, x))

    def sample(self, rng: np.random.Generator, size: int) -> Array:
        # Interpolation is several times quicker on sorted input, so sort, look up, and shuffle.
        uniforms = np.cumsum(rng.standard_exponential(size + 1))
        draws = np.interp(uniforms[:-1] / uniforms[-1], *self._inverse)
        rng.shuffle(draws)
        return draws
