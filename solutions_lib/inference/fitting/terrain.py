"""A likelihood within its box, and climbs on it, in arrays shaped (..., samples, starts)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...numerics.expressions import Array
from ...numerics.newton import Axis, Climbs, Numbers, Surface, Vector, climb
from .likelihood import Likelihood


@dataclass(frozen=True, slots=True)
class Terrain:
    """Where a search takes place. Each array has a row for each coordinate, and a column a sample.

    Attributes:
        spreads: the natural scale of a location or a coefficient; NaN for any other coordinate.
        free: the coordinates whose range is more than a point.
    """

    likelihood: Likelihood
    low: Array
    high: Array
    spreads: Array
    free: Sequence[int]

    def with_likelihood(self, likelihood: Likelihood) -> "Terrain":
        return self if likelihood is self.likelihood else replace(self, likelihood=likelihood)

    def of_samples(self, rows: Array | list[int]) -> "Terrain":
        low, high, spreads = self.low[:, rows], self.high[:, rows], self.spreads[:, rows]
        return Terrain(self.likelihood.of_samples(np.array(rows)), low, high, spreads, self.free)

    def holding(self, held: Iterable[int]) -> "Terrain":
        """The same terrain, on which these coordinates stay where they start."""
        return replace(self, free=[index for index in self.free if index not in set(held)])

    def scales(self, point: Array) -> Array:
        """What a large change of each coordinate is, at one point for each sample."""
        room = np.fmin(np.fmin(point - self.low, self.high - point), np.abs(point))
        return np.where(np.isnan(self.spreads), room, self.spreads)

    def climb(self, start: Array) -> Climbs:
        """Climb from each start."""
        size, samples, count = start.shape
        points = start.reshape(size, -1)
        axes = [self._axis(index, points[index], count) for index in range(size)]

        def evaluate(point: Vector, numbers: Numbers) -> Surface:
            return self.likelihood.surface(point, numbers // count)

        climbs = climb(evaluate, points, axes, self.free)
        return Climbs(*(field.reshape(*field.shape[:-1], samples, count) for field in climbs))

    def pinned(self, start: Array, pins: Mapping[int, Array]) -> Climbs:
        """From each sample's one start, climb with some coordinates held at each of their pins."""
        start = start.repeat(next(iter(pins.values())).shape[1], axis=2)
        for index, pin in pins.items():
            start[index] = pin.clip(self.low[index, :, None], self.high[index, :, None])
        return self.holding(pins).climb(start)

    def _axis(self, index: int, starts: Array, count: int) -> Axis:
        low, high = self.low[index], self.high[index]
        if len(low) > 1 and index in self.likelihood.coordinates.moving:
            axis = Axis(low.repeat(count), high.repeat(count))
        else:
            axis = Axis(low[0], high[0])
        if not (axis.has_low or axis.has_high):
            spread = self.spreads[index].repeat(count)
            scale = np.where(np.isnan(spread), np.abs(starts), spread)
            axis.unit = np.where(scale > 0, scale, 1)
        return axis


def joined(parts: Sequence[Climbs]) -> Climbs:
    """The climbs of all the parts, side by side."""
    if len(parts) == 1:
        return parts[0]
    return Climbs(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))


def picked(climbs: Climbs, choice: Array) -> Climbs:
    """One climb for each sample, still as (..., samples, starts)."""
    if climbs.height.shape[1] == 1:
        return climbs
    rows = np.arange(len(choice))[:, None]
    return Climbs(*(field[..., rows, choice[:, None]] for field in climbs))


def highest(climbs: Climbs) -> Climbs:
    """The highest climb of each sample."""
    return picked(climbs, climbs.height.argmax(axis=1))
