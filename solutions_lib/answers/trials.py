"""Choosing where to compare a stated value with its evidence, and asking the evidence there."""

import ast
import contextlib
import itertools
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..formulas.evaluation import numeric_value
from ..formulas.points import Point, exact_point, probe_points, wide_values
from ..numerics.expressions import Array
from . import samples, sensitivity
from .scope import Scope, Trial
from .summaries import call_with

POINTS = 8
_FEWEST = 3
_SPARE_POINTS = 200  # For conditions that tie the free symbols to the sample.
# The search for a telling point: this many at each reach, in powers of ten, the nearest first.
_SEARCHED, _REACHES, _TRIES = 1500, (1, 2, 4), 3
_CLEAR_OF_ZERO = 1e-6  # So that a sign is not that of a rounding error.


@dataclass(frozen=True)
class Finding:
    """What the evidence gives in one trial; None unless it is a function."""

    trial: Trial
    value: Any


def _numbers(value: Any) -> Array:
    """The numbers in a finding, and none if it is a verdict or malformed."""
    with contextlib.suppress(TypeError, ValueError):
        if np.asarray(value).dtype.kind != "b" and value is not None:
            return np.asarray(value, dtype=float).ravel()
    return np.array([])


class Trials:
    """The trials of one check, in ``findings``.

    Args:
        formulas: the entries of the stated value, other than rounded numbers.
        function: the exact evidence, if it is a function.
        is_proved: whether symbolic evidence covers the points at which the function fails.
    """

    def __init__(
        self,
        scope: Scope,
        formulas: Sequence[ast.expr],
        function: Callable[..., Any] | None,
        is_proved: bool,
    ):
        self.scope, self.formulas, self.function = scope, formulas, function
        self.is_proved = is_proved
        self.findings: list[Finding] = []
        own = [c for c in scope.conditions if c.free_symbols <= set(scope.free)]
        self._points = probe_points(scope.free, POINTS, own)
        self._own_conditions, self._turn = own, 0
        if scope.samples:
            self._try_samples()
        else:
            for point in {tuple(point.values()): point for point in self._points}.values():
                self._require(Trial(point))
        if not self.findings:
            raise ValueError("neither the stated value nor the evidence has a value at any point")
        if scope.free:
            self._add_telling_points()

    def _ask(self, trial: Trial) -> Any:
        if self.function is None:
            return None
        with warnings.catch_warnings(action="ignore"):
            return call_with(self.function, trial.arguments)

    def _is_stated_at(self, trial: Trial) -> bool:
        """Whether the stated value exists there. One that is infinite throughout does."""
        values = trial.arguments
        return all(
            np.isfinite(numeric_value(formula, values)) or np.isinf(self._constant(formula))
            for formula in self.formulas
        )

    def _constant(self, formula: ast.expr) -> Any:
        return numeric_value(formula, dict.fromkeys(self.scope.symbols, math.nan))

    def _require(self, trial: Trial) -> None:
        """Add a trial within the declared ranges. Only a pole of both sides is passed over."""
        is_stated = self._is_stated_at(trial)
        try:
            value = self._ask(trial)
        except (ValueError, ArithmeticError, LookupError) as error:
            if self.is_proved or not is_stated:
                return
            raise ValueError(
                f"the evidence fails{trial} ({str(error).rstrip('.')}). If the result does not "
                "hold there, say so with where="
            ) from None
        numbers = _numbers(value)
        if is_stated or (len(numbers) and np.isfinite(numbers).all()):
            self.findings.append(Finding(trial, value))

    def _attempt(self, trial: Trial | None) -> Finding | None:
        """The finding for a trial of our own invention, unless the evidence has no value for it."""
        if trial is None:
            return None
        try:
            value = self._ask(trial)
        except Exception:  # However the author's code objects, it does not allow such data.
            return None
        numbers, usual = _numbers(value), _numbers(self.findings[0].value)
        if len(numbers) != len(usual) or (np.isfinite(usual) & ~np.isfinite(numbers)).any():
            return None
        return Finding(trial, value) if len(numbers) or self._is_stated_at(trial) else None

    def _candidates(self) -> Iterator[Point]:
        """Values of the free symbols: each sample takes the next that suits it."""
        turn = self._turn % POINTS
        yield from self._points[turn:] + self._points[:turn]
        if len(self._own_conditions) < len(self.scope.conditions) and self.scope.free:
            free, conditions = self.scope.free, self._own_conditions
            yield from probe_points(free, _SPARE_POINTS, conditions, decades=2)

    def _with(self, sample: Array) -> Trial | None:
        trials = (self.scope.trial(point, sample) for point in self._candidates())
        return next(filter(None, trials if self.scope.free else itertools.islice(trials, 1)), None)

    def _is_allowed(self, stretch: samples.Stretch) -> bool:
        """Whether the evidence takes such data, at a point where it is not zero anyway."""
        first = self.findings[0]
        free = {variable: first.trial.point[variable] for variable in self.scope.free}
        felt = self._attempt(self.scope.trial(free, stretch.feeler) or Trial(free, stretch.feeler))
        if felt is None:
            return False
        return not ((_numbers(felt.value) == 0) & (np.abs(_numbers(first.value)) > 0)).any() or (
            self._is_stated_zero(felt.trial)
        )

    def _is_stated_zero(self, trial: Trial) -> bool:
        values = dict.fromkeys(self.scope.symbols, math.nan) | trial.arguments
        return any(numeric_value(formula, values) == 0 for formula in self.formulas)

    def _try_samples(self) -> None:
        given = self.scope.samples
        for sample in given:
            self._use_given(sample)
        if not self.findings:
            return
        invented = samples.alike(given)
        for stretch in filter(self._is_allowed, samples.stretches(given)):
            invented += stretch.samples
        for sample in filter(self.scope.allows, invented):
            if finding := self._attempt(self._with(sample)):
                self.findings.append(finding)
                self._turn += 1
        while self.scope.free and self._turn < POINTS:
            self._use_given(given[self._turn % len(given)])

    def _use_given(self, sample: Array) -> None:
        if not (trial := self._with(sample)):
            raise ValueError(
                f"the sample {sample.tolist()} does not meet the conditions, or a summary of it "
                "has no value"
            )
        self._require(trial)
        self._turn += 1

    def values(self) -> dict[str, Array]:
        """Each symbol's values in the trials so far."""
        points = [finding.trial.point for finding in self.findings]
        return {s.name: np.array([float(point[s]) for point in points]) for s in points[0]}

    def scale(self, formula: ast.expr) -> float:
        """The formula's largest finite value."""
        sizes = np.abs(np.ravel(numeric_value(formula, self.values())))
        return float(sizes[np.isfinite(sizes)].max(initial=0))

    def _add_telling_points(self) -> None:
        """Go further out for what the points so far do not show."""
        free, first = self.scope.free, self.findings[0].trial
        rows = np.concatenate([
            wide_values(free, _SEARCHED, self.scope.conditions, decades) for decades in _REACHES
        ])  # fmt: skip
        wide = first.arguments | {variable.name: rows[:, i] for i, variable in enumerate(free)}
        usable = np.ones(len(rows), dtype=bool)
        for tree in self.scope.where:
            usable &= numeric_value(tree, wide)

        def add_one_of(marked: Array) -> None:
            for row in rows[usable & marked][:_TRIES]:
                trial = self.scope.trial(exact_point(free, row), first.sample)
                if finding := self._attempt(trial):
                    return self.findings.append(finding)

        for formula in self.formulas:
            usable &= np.isfinite(numeric_value(formula, wide)) | np.isinf(self._constant(formula))
        for formula in self.formulas:
            for divide, sign in itertools.product(sensitivity.divides(formula), (1, -1)):
                if not np.any(sign * numeric_value(divide, self.values()) > 0):
                    add_one_of(sign * numeric_value(divide, wide) > _CLEAR_OF_ZERO)
            for leaf in self._leaves(formula, below=sensitivity.PLAIN):
                add_one_of(leaf.effect(wide, 1.0) >= sensitivity.PLAIN)

    def _leaves(self, formula: ast.expr, below: float) -> Iterator[sensitivity.Leaf]:
        values, scale, count = self.values(), self.scale(formula), len(self.findings)
        for leaf in sensitivity.leaves(formula, set(self.scope.symbols)):
            if count < len(self.findings):
                values, scale, count = self.values(), self.scale(formula), len(self.findings)
            if not np.any(leaf.effect(values, scale) >= below):
                yield leaf

    def refuse_if_blind(self) -> None:
        """Raise unless a mistake in each number and symbol of the formulas would show."""
        if self.is_proved:
            return
        has_few_values = all(variable.is_integer for variable in self.scope.free)
        if len(self.findings) < _FEWEST and not has_few_values:
            raise ValueError("the evidence has a value at too few points to test a formula")
        for formula in self.formulas:
            for leaf in self._leaves(formula, below=sensitivity.VISIBLE):
                raise ValueError(
                    f"the comparison cannot tell a wrong formula from the right one: the "
                    f"{leaf.text} in it has no visible effect at any point that was found. Say "
                    "where it has one with where=, or give symbolic evidence"
                )
