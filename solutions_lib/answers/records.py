"""The record that a passed check leaves for the book, with the key for its answer box."""

import json
import math
import re
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp

from ..formulas.evaluation import value_at
from ..formulas.notation import notation
from .claim import Claim
from .rounding import written
from .schema import (
    CheckRecord,
    ChoiceKey,
    EntryRecord,
    Key,
    KeyEntry,
    KeySlip,
    Number,
    SymbolRecord,
    ValueKey,
)
from .scope import Scope, Trial
from .slips import Slip
from .stated import Entry, Stated, nested

_SAME_NUMBER = 1e-11  # Relative. A decimal this near the value found is that value, not a rounding.


def _number(value: float) -> Number:
    return value if math.isfinite(value) else json.dumps(value)


def simulations_of(claim: Claim) -> list[Any]:
    return list(np.ravel(np.array(claim.evidence.get("simulated", ()), dtype=object)))


def is_rounded(entry: Entry, precise: sp.Expr) -> bool:
    """Whether an entry is a decimal that stops short of the value behind it."""
    if entry.places is None:
        return False
    return not math.isclose(float(precise), float(entry.text), rel_tol=_SAME_NUMBER)


def _key_entry(claim: Claim, entry: Entry, precise: sp.Expr, rounded: bool) -> KeyEntry:
    values = [_number(value_at(precise, trial.point)) for trial in claim.trials]
    return KeyEntry(values=values, places=entry.places, rounded=rounded)


def _key_slip(claim: Claim, slip: Slip) -> KeySlip:
    entries = Stated.read(slip.text).entries
    if slip.numbers is None:
        values = [entry.expression(claim.scope.symbols) for entry in entries]
        rounded = [entry.places is not None for entry in entries]
    else:
        values = [sp.Float(number) for number in slip.numbers]
        rounded = list(map(is_rounded, entries, values))
    parts = zip(entries, values, rounded, strict=True)
    return KeySlip(text=slip.text, entries=[_key_entry(claim, *p) for p in parts], reply=slip.reply)


def _key_point(trial: Trial, scope: Scope) -> dict[str, Number]:
    values = {variable.name: float(value) for variable, value in trial.point.items()}
    with warnings.catch_warnings(action="ignore"):
        for name in sorted(scope.summaries.keys() - values.keys()):
            values[name] = float(scope.summaries[name].value(trial.arguments))
    return {name: _number(value) for name, value in values.items()}


def _is_written_in_x(name: str, scope: Scope) -> bool:
    is_summary = name in scope.summaries or name in notation().summaries
    return is_summary and bool(re.search(r"\bx[_^]|\\bar x", scope.symbols[name].tex))


def answer_key(claim: Claim) -> Key:
    """All that the answer box needs to judge an attempt."""
    if claim.choices:
        return ChoiceKey(
            choices=list(claim.choices),
            choice=claim.text,
            slips=[{"choice": slip.text, "reply": slip.reply} for slip in claim.slips],
        )
    scope = claim.scope
    return ValueKey(
        label=claim.label,
        shape=list(claim.stated.shape),
        symbols={name: variable.tex for name, variable in scope.symbols.items()},
        offered=[name for name in scope.symbols if not _is_written_in_x(name, scope)],
        points=[_key_point(trial, scope) for trial in claim.trials],
        samples=[trial.sample.tolist() for trial in claim.trials if trial.sample is not None],
        summaries={name: entry.symbol.tex for name, entry in scope.summaries.items()},
        entries=[
            _key_entry(claim, entry, precise, is_rounded(entry, precise))
            for entry, precise in zip(claim.stated.entries, claim.unrounded, strict=True)
        ],
        slips=[_key_slip(claim, slip) for slip in claim.slips],
    )


def _entries(claim: Claim) -> list[EntryRecord]:
    return [
        EntryRecord(
            text=entry.text,
            places=entry.places,
            value=None if precise.free_symbols else _number(value_at(precise, {})),
        )
        for entry, precise in zip(claim.stated.entries, claim.unrounded, strict=True)
    ]


def record(claim: Claim) -> CheckRecord:
    symbols = {
        name: SymbolRecord(
            latex=variable.tex,
            low=_number(float(variable.low)),
            high=_number(float(variable.high)),
            integer=bool(variable.is_integer),
            summary=name in claim.scope.summaries,
        )
        for name, variable in claim.scope.symbols.items()
    }
    return CheckRecord(
        id=claim.id,
        kind="answer" if claim.has_box else "step",
        label=claim.label,
        stated=claim.text,
        where=claim.where,
        evidence=list(claim.evidence),
        simulations=[getattr(s, "kind", "distribution") for s in simulations_of(claim)],
        key=answer_key(claim) if claim.has_box else None,
        symbols=symbols,
        shape=[] if claim.choices else list(claim.stated.shape),
        entries=[] if claim.choices else _entries(claim),
        choices=list(claim.choices),
    )


def corrected(claim: Claim | None) -> CheckRecord | None:
    """The record of a wrong number or verdict, had it been right. A wrong formula has none."""
    if claim is None or claim.scope.symbols or claim.is_function:
        return None
    if claim.choices:
        text = claim.verdicts()[0][-1]
    else:
        pairs = zip(
            claim.numbers(
                claim.evidence["exact"] if "exact" in claim.evidence else claim.evidence["symbolic"]
            ),
            claim.stated.entries,
            strict=True,
        )
        text = nested([written(value, entry.places) for value, entry in pairs], claim.stated.shape)
    return record(replace(claim, text=text, replies={}, has_box=False)) | {
        "kind": "answer" if claim.has_box else "step"
    }
