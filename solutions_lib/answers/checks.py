"""The calls that a chapter makes: ``answer`` and ``step``."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

import sympy as sp
from numpy.typing import ArrayLike

from . import receivers
from .call_site import refuse_empty_evidence
from .claim import Claim, DisagreementError
from .ids import ResultId
from .summaries import Summary

_KINDS_OF_EVIDENCE = ("symbolic", "exact", "simulated")


class Details(TypedDict, total=False):
    symbolic: Any
    exact: Any
    simulated: Any
    where: str
    symbols: Sequence[sp.Symbol | Summary]
    samples: Sequence[ArrayLike]
    choices: Sequence[str]
    offer: Sequence[str]


def answer(
    id: str,
    label: str,
    stated: str,
    *,
    slips: Mapping[Any, str] | None = None,
    **details: Unpack[Details],
) -> None:
    """Check a result against evidence and display it. A mismatch raises.

    Args:
        id: unique and stable, such as ``"20.2b.size"``: exercise, part and a name.
        label: LaTeX for the left-hand side.
        stated: a formula, a fraction, a rounded decimal, an interval, a matrix or a verdict.
        slips: well-known wrong answers, each with the reply it gets. A slip is text, or is
            computed from the givens: a number, or a tuple for an interval. It must be wrong.
        details: the evidence and its setting. ``symbolic`` is a SymPy result. ``exact`` is a
            computed number or, for a formula, a function of its symbols. ``simulated`` is a
            summary of ``simulate``. ``where`` holds conditions such as ``"n >= 3"``, ``symbols``
            those outside the book's notation, ``samples`` the data for a formula in summaries
            such as ``xbar``, ``choices`` the options of a verdict, and ``offer`` more
            names for the answer box to allow, where their absence would give the answer away.

    Returns:
        Nothing. The result is displayed in a notebook, and printed elsewhere.

    Raises:
        AssertionError: the evidence contradicts the stated value.
        ValueError: the check cannot be made, or could not have failed.

    >>> from solutions_lib import families
    >>> answer("mine.variance", "V", "1/theta^2", symbolic=families.exponential.variance())
    mine.variance: 1/theta^2 (checked)
    """
    _check(id, label, stated, True, slips or {}, details)


def step(id: str, label: str, stated: str, **details: Unpack[Details]) -> None:
    """Like ``answer``, for an intermediate value or a table of them. It gets no answer box.

    Returns:
        Nothing. The result is displayed in a notebook, and printed elsewhere.

    >>> step("mine.roots", "r", "[1.414, 1.732]", exact=[2**0.5, 3**0.5])
    mine.roots: [1.414, 1.732] (checked)
    """
    _check(id, label, stated, False, {}, details)


def _check(
    id: str, label: str, text: str, has_box: bool, slips: Mapping[Any, str], details: Details
) -> None:
    __tracebackhide__ = True
    setting: dict[str, Any] = dict(details)
    evidence = {kind: setting.pop(kind) for kind in _KINDS_OF_EVIDENCE if kind in setting}
    claim = None
    try:
        if unknown := sorted(setting.keys() - Details.__annotations__.keys()):
            options = ", ".join(Details.__annotations__)
            raise ValueError(f"there is no option {unknown[0]}; the options are {options}")
        claim = Claim(id, label, text, has_box, evidence, replies=slips, **setting)
        claim.check()
        refuse_empty_evidence(claim, sys._getframe(2))
    except (DisagreementError, ValueError, TimeoutError) as error:
        origin = f"{parts.place}, " if (parts := ResultId.parse(id)) else ""
        kind = DisagreementError if isinstance(error, DisagreementError) else ValueError
        placed = kind(f"{origin}result {id}: {str(error).rstrip('.')}.")
        receivers.current().failed(receivers.Failure(id, placed, claim))
    else:
        receivers.current().passed(claim)
