"""The line that a reader sees for a check."""

import math
import re

import sympy as sp

from ..formulas.latex import typeset
from ..formulas.symbols import Ranged, symbol
from . import rounding
from .claim import Claim
from .records import is_rounded, simulations_of
from .stated import Stated, nested


def _arranged(cells: list[str], like: Stated) -> str:
    if len(like.shape) == 2:
        width = like.shape[1]
        rows = [" & ".join(cells[i : i + width]) for i in range(0, len(cells), width)]
        return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"
    if like.shape:
        return rf"\left{like.brackets[0]}" + r",\; ".join(cells) + rf"\right{like.brackets[1]}"
    return cells[0]


def typeset_stated(stated: Stated, symbols: dict[str, Ranged]) -> str:
    return _arranged([typeset(entry.tree, symbols) for entry in stated.entries], stated)


def evidence_latex(claim: Claim) -> str | None:
    """What the evidence gives, in the stated value's form; None if it has no one value."""
    if claim.choices:
        found = {choice for *_, choice in claim.verdicts()}
        return rf"\text{{{found.pop()}}}" if len(found) == 1 else None
    if "symbolic" in claim.evidence:
        return _arranged([sp.latex(part) for part in claim.derived], claim.stated)
    if claim.is_function:
        return None
    numbers, entries = claim.numbers(claim.evidence["exact"]), claim.stated.entries
    if any(map(math.isnan, numbers)):
        return None
    cells = [rounding.written(n, entry.places) for n, entry in zip(numbers, entries, strict=True)]
    return typeset_stated(Stated.read(nested(cells, claim.stated.shape)), {})


def _how_checked(claim: Claim) -> str:
    """It names no simulated number, so the output is the same under every seed."""
    routes = []
    if "symbolic" in claim.evidence:
        routes.append("by symbolic derivation")
    if "exact" in claim.evidence:
        count = len(claim.exact_findings)
        where = " on explicit samples" if claim.samples else f" at {count} points" * (count > 1)
        routes.append("by direct computation" + (where if claim.is_function else ""))
    if simulations := simulations_of(claim):
        run = simulations[0].simulation
        symbols = {name: symbol(name) for name in run.point} | claim.scope.symbols
        point = r",\ ".join(f"{symbols[name].tex} = {v:.4g}" for name, v in run.point.items())
        routes.append(f"by {len(run.values):,} simulated samples at ${point}$")
    return "Checked " + " and ".join(routes) + "."


def result_line(claim: Claim) -> str:
    """The checked result in Markdown, with how it was checked."""
    symbols = claim.scope.symbols
    if claim.choices:
        result = rf"{claim.label}\text{{: {claim.text}}}"
    else:
        rounded = any(map(is_rounded, claim.stated.entries, claim.unrounded))
        sign = r"\approx" if rounded else "="
        outside_brackets = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}", "", claim.label)
        if r"\text" in claim.label and re.search(r"[=<>]|\\[lg]e\b", outside_brackets):
            # "power at n = 138 ≈ 0.9" would read as a false equation.
            sign = r"\text{ is about }" if rounded else r"\text{ is }"
        result = f"{claim.label} {sign} {typeset_stated(claim.stated, symbols)}"
    if claim.scope.where:
        result += r" \qquad (" + r",\ ".join(typeset(c, symbols) for c in claim.scope.where) + ")"
    if claim.has_box:
        return f"$$\n{result}\n$$\n\n<small>✓ {_how_checked(claim)}</small>"
    return rf"$\displaystyle {result}$ &emsp;<small>✓ {_how_checked(claim)}</small>"
