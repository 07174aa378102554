"""The calls that a chapter makes: ``answer`` and ``step``."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, TypedDict, Unpack

import sympy as sp
from numpy.typing import ArrayLike

from .claim import Claim, DisagreementError
from .records import record, result_line
from .summaries import Summary

_collector: ContextVar[list[Claim] | None] = ContextVar("collector", default=None)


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
    slips: Mapping[str, str] | None = None,
    **details: Unpack[Details],
) -> None:
    """Check a result against evidence and display it. A mismatch raises.

    Args:
        id: unique and stable, such as ``"20.2b.size"``: exercise, part and a name.
        label: LaTeX for the left-hand side.
        stated: a formula, a fraction, a rounded decimal, an interval, a matrix or a verdict.
        slips: well-known wrong answers, each with the reply it gets. They must be wrong.
        details: the evidence and its setting. ``symbolic`` is a SymPy result. ``exact`` is a
            computed number or, for a formula, a function of its symbols. ``simulated`` is a
            summary of ``simulate``. ``where`` holds conditions such as ``"n >= 3"``, ``symbols``
            those outside the book's notation, ``samples`` the data for a formula in summaries
            such as ``xbar``, ``choices`` the options of a verdict, and ``offer`` more
            names for the answer box to allow, where their absence would give the answer away.

    >>> from solutions_lib import families
    >>> answer("mine.variance", "V", "1/theta^2", symbolic=families.exponential.variance())
    mine.variance: 1/theta^2 (checked)
    """
    _check(id, label, stated, True, slips or {}, details)


def step(id: str, label: str, stated: str, **details: Unpack[Details]) -> None:
    """Like ``answer``, for an intermediate value or a table of them. It gets no answer box.

    >>> step("mine.roots", "r", "[1.414, 1.732]", exact=[2**0.5, 3**0.5])
    mine.roots: [1.414, 1.732] (checked)
    """
    _check(id, label, stated, False, {}, details)


@contextlib.contextmanager
def collecting() -> Iterator[list[Claim]]:
    """Gather the checks that pass, and display nothing."""
    token = _collector.set(claims := list[Claim]())
    try:
        yield claims
    finally:
        _collector.reset(token)


def _verified(
    id: str, label: str, text: str, has_box: bool, slips: Mapping[str, str], details: Details
) -> Claim:
    setting: dict[str, Any] = dict(details)
    evidence: dict[str, Any] = {
        kind: setting.pop(kind) for kind in ("symbolic", "exact", "simulated") if kind in setting
    }
    if undecided := [kind for kind, value in evidence.items() if value is None]:
        raise ValueError(f"the {undecided[0]} evidence is None, which decides nothing")
    claim = Claim(id, label, text, has_box, evidence, slips=slips, **setting)
    claim.verify(text)
    for slip in slips:
        with contextlib.suppress(DisagreementError):
            claim.verify(slip)
            raise ValueError(f"the slip {slip} agrees with the evidence, so it is no slip")
    return claim


def _check(
    id: str, label: str, text: str, has_box: bool, slips: Mapping[str, str], details: Details
) -> None:
    __tracebackhide__ = True
    claims = _collector.get()
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    try:
        claim = _verified(id, label, text, has_box, slips, details)
    except (DisagreementError, ValueError, TimeoutError) as error:
        place = re.match(r"((\w+)\.\d+)([a-z]?)\.", id)
        part = f"({place[3]})" if place and place[3] else ""
        origin = f"Chapter {place[2]}, exercise {place[1]}{part}, " if place else ""
        message = f"{origin}result {id}: {str(error).rstrip('.')}."
        if claims is None and shell and os.environ.get("SOLUTIONS_UNATTENDED"):
            # The build and pytest fail on this record. Going on lets them list every stale value.
            shell.display_pub.publish(
                {"text/plain": message}, {"solutions": {"id": id, "failure": message}}
            )
            return
        kind = DisagreementError if isinstance(error, DisagreementError) else ValueError
        raise kind(message) from None
    plain = f"{id}: {text} (checked)"
    if claims is not None:
        claims.append(claim)
    elif shell:
        data = {"text/markdown": result_line(claim), "text/plain": plain}
        shell.display_pub.publish(data, {"solutions": record(claim)})
    else:
        print(plain)
