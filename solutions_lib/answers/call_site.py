"""Faults of evidence that show only in how the call was written, not in the value passed."""

import ast
import contextlib
import dis
import itertools
import linecache
import re
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np
import sympy as sp

from .claim import Claim
from .summaries import call_with

# Calls that only give a number another type.
_CONVERSION = re.compile(
    r"(\w+\.)?(float|int|bool|Fraction|Rational|Integer|Float|S|sympify|Matrix|array|float64)"
)
_COMPARISON = re.compile(r"(\w+\.)*(isclose|allclose|array_equal|equal|not_equal|Eq|Ne)")
_NUMBER = re.compile(r"(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.I)
_OWN_SCOPE = (ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)


def _evidence_in(frame: FrameType) -> dict[str, ast.expr]:
    """The evidence of the call that ``frame`` is making; none if its source is not at hand."""
    # inspect.getframeinfo gives this too, but first searches every module for the file.
    code, instruction = frame.f_code, frame.f_lasti // 2
    span = dis.Positions(*next(itertools.islice(code.co_positions(), instruction, None)))
    lines = linecache.getlines(code.co_filename, frame.f_globals)
    if span.lineno is None or span.end_lineno is None:
        return {}
    own = [line.encode() for line in lines[span.lineno - 1 : span.end_lineno]] or [b""]
    own[-1] = own[-1][: span.end_col_offset]  # Columns count bytes.
    with contextlib.suppress(SyntaxError, ValueError):
        call = ast.parse(b"".join(own)[span.col_offset :], mode="eval").body
        if isinstance(call, ast.Call):
            return {k.arg: k.value for k in call.keywords if k.arg in ("exact", "symbolic")}
    return {}


def _is_literal(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return bool(_CONVERSION.fullmatch(ast.unparse(node.func))) and all(
            map(_is_literal, node.args)
        )
    return not isinstance(node, ast.Name) and all(map(_is_literal, ast.iter_child_nodes(node)))


def _repeats_the_stated_value(evidence: ast.expr, claim: Claim) -> bool:
    body = evidence.body if isinstance(evidence, ast.Lambda) else evidence
    if not _is_literal(body):
        return False
    if claim.choices:
        return isinstance(body, ast.Constant)
    written = [list(map(float, _NUMBER.findall(text))) for text in (ast.unparse(body), claim.text)]
    return written[0] == written[1] != []


def _compared(node: ast.AST) -> Iterator[ast.expr]:
    """The sides of each comparison in an expression."""
    if isinstance(node, ast.Compare):
        yield from (node.left, *node.comparators)
    elif isinstance(node, ast.Call) and _COMPARISON.fullmatch(ast.unparse(node.func)):
        yield from node.args[:2]
    elif not isinstance(node, _OWN_SCOPE):
        for child in ast.iter_child_nodes(node):
            yield from _compared(child)


def _has_nan(value: Any) -> bool:
    if isinstance(value, sp.Basic | sp.MatrixBase):
        return bool(value.has(sp.nan))
    if isinstance(value, list | tuple):
        return any(map(_has_nan, value))
    return np.asarray(value).dtype.kind == "f" and bool(np.isnan(value).any())


def _nan_side(evidence: ast.expr, claim: Claim, frame: FrameType) -> str | None:
    """Any comparison with NaN is False, or True for !=, so its sides are worked out again."""
    is_function = isinstance(evidence, ast.Lambda)
    for side in _compared(evidence.body if isinstance(evidence, ast.Lambda) else evidence):
        code = ast.Lambda(evidence.args, side) if isinstance(evidence, ast.Lambda) else side
        with contextlib.suppress(Exception):  # The side may lie in a branch that was not taken.
            value = eval(ast.unparse(code), frame.f_globals | dict(frame.f_locals))
            values = [call_with(value, t.arguments) for t in claim.trials] if is_function else value
            if _has_nan(values):
                return ast.unparse(side)
    return None


def refuse_empty_evidence(claim: Claim, frame: FrameType) -> None:
    """Raise if the call in ``frame`` gives evidence that would agree whatever the truth."""
    for kind, evidence in _evidence_in(frame).items():
        if _repeats_the_stated_value(evidence, claim):
            raise ValueError(
                f"the {kind} evidence only repeats the stated value; compute it from the givens"
            )
        if claim.choices and (side := _nan_side(evidence, claim, frame)):
            raise ValueError(f"{side} is NaN, so the comparison decides nothing")
