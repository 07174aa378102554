"""What a passed check leaves behind: a line for the reader, and a record for the book."""

import math
import re
from typing import Any

import numpy as np
import sympy as sp

from ..formulas.symbols import symbol
from .claim import Claim, value_at
from .latex import typeset, typeset_stated
from .stated import Entry, Stated


def _simulations(claim: Claim) -> list[Any]:
    return list(np.ravel(np.array(claim.evidence.get("simulated", ()), dtype=object)))


def _how_checked(claim: Claim) -> str:
    """It names no simulated number, so the output is the same under every seed."""
    routes = []
    if "symbolic" in claim.evidence:
        routes.append("by symbolic derivation")
    if "exact" in claim.evidence:
        where = " on explicit samples" if claim.samples else " at three points"
        routes.append("by direct computation" + (where if claim.is_function else ""))
    if simulations := _simulations(claim):
        run = simulations[0].simulation
        symbols = {name: symbol(name) for name in run.point} | claim.scope.symbols
        point = r",\ ".join(f"{symbols[name].tex} = {v:.4g}" for name, v in run.point.items())
        routes.append(f"by {len(run.values):,} simulated samples at ${point}$")
    return "Checked " + " and ".join(routes) + "."


def result_line(claim: Claim) -> str:
    symbols = claim.scope.symbols
    if claim.choices:
        result = rf"{claim.label}\text{{: {claim.text}}}"
    else:
        sign = r"\approx" if any(entry["rounded"] for entry in _entries(claim)) else "="
        outside_brackets = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}", "", claim.label)
        if r"\text" in claim.label and re.search(r"[=<>]|\\[lg]e\b", outside_brackets):
            # "power at n = 138 ≈ 0.9" would read as a false equation.
            sign = r"\text{ is }" if sign == "=" else r"\text{ is about }"
        result = f"{claim.label} {sign} {typeset_stated(claim.stated, symbols)}"
    if claim.scope.where:
        result += r" \qquad (" + r",\ ".join(typeset(c, symbols) for c in claim.scope.where) + ")"
    if claim.has_box:
        return f"$$\n{result}\n$$\n\n<small>✓ {_how_checked(claim)}</small>"
    return rf"$\displaystyle {result}$ &emsp;<small>✓ {_how_checked(claim)}</small>"


def _entry(claim: Claim, entry: Entry, precise: sp.Expr | None = None) -> dict[str, Any]:
    """An entry's values at the scope's points. JSON has no infinity, so those are strings."""
    expression = entry.expression(claim.scope.symbols)
    source = expression if precise is None else precise
    values = [value_at(source, point) for point in claim.scope.points]
    is_exact = entry.places is None or (
        precise is not None and math.isclose(values[0], float(expression), rel_tol=1e-11)
    )
    return {
        "values": [v if math.isfinite(v) else str(v).replace("inf", "Infinity") for v in values],
        "places": entry.places,
        "rounded": not is_exact,
    }


def _entries(claim: Claim) -> list[dict[str, Any]]:
    return [
        _entry(claim, *pair) for pair in zip(claim.stated.entries, claim.unrounded, strict=True)
    ]


def answer_key(claim: Claim) -> dict[str, Any]:
    """All that the answer box needs to judge an attempt."""
    if claim.choices:
        slips = [{"choice": text, "reply": reply} for text, reply in claim.slips.items()]
        return {"choices": list(claim.choices), "choice": claim.text, "slips": slips}
    scope = claim.scope
    return {
        "shape": list(claim.stated.shape),
        "symbols": {name: variable.tex for name, variable in scope.symbols.items()},
        "points": [{s.name: float(value) for s, value in point.items()} for point in scope.points],
        "entries": _entries(claim),
        "slips": [
            {
                "text": text,
                "entries": [_entry(claim, entry) for entry in Stated.read(text).entries],
                "reply": reply,
            }
            for text, reply in claim.slips.items()
        ],
    }


def record(claim: Claim) -> dict[str, Any]:
    return {
        "id": claim.id,
        "kind": "answer" if claim.has_box else "step",
        "label": claim.label,
        "stated": claim.text,
        "where": claim.where,
        "evidence": list(claim.evidence),
        "simulations": [getattr(s, "kind", "distribution") for s in _simulations(claim)],
        "key": answer_key(claim) if claim.has_box else None,
    }
