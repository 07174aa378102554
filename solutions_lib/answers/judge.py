"""Judging an attempt with the page's own script, so that box and notebook agree."""

import functools
import html
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from ..formulas import reading
from ..formulas.javascript import Scripts
from .schema import CheckRecord, Key, ValueKey

_FUNCTIONS = ("special", "distributions", "functions")
_BOX = (
    *("writer", "meaning", "values", "entries", "marks"),
    *("replies", "statements", "conclusion", "working", "judge"),
)
# In the order in which they load. The site serves the same files.
SCRIPTS = [
    *reading.SCRIPTS,
    *(Path(reading.__file__).with_name(f"{name}.js") for name in _FUNCTIONS),
    *(Path(__file__).with_name("box") / f"{name}.js" for name in _BOX),
]
_SIGNS = {"right": "✓", "close": "≈", "wrong": "✗", "unclear": "?"}


@dataclass(frozen=True, repr=False)
class Verdict:
    """``status`` is right, close, wrong or unclear. A verdict is true only when right.

    ``reading`` and ``latex`` show how the final value was read, and ``line`` is the first line of
    the working that goes wrong.
    """

    status: str
    message: str
    reading: str
    latex: str = ""
    line: int | None = None

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        reading = f" Read as {self.reading}" if self.reading else ""
        return f"{_SIGNS[self.status]} {self.message}{reading}"

    def _repr_html_(self) -> str:
        return f'<span class="mathjax_ignore">{html.escape(repr(self))}</span>'


@functools.cache
def _scripts() -> Scripts:
    return Scripts(*SCRIPTS)


def judge(key: Key, attempt: str) -> Verdict:
    return Verdict(**_scripts().call("Judge.judge", key, attempt))


def box_faults(record: CheckRecord) -> list[str]:
    """Where an answer's box would not accept the answer, or not reply to one of its slips."""
    if record["key"] is None or record["choices"]:  # A choice is picked from a list.
        return []
    key, faults = cast(ValueKey, record["key"]), []
    if not (verdict := judge(key, record["stated"])):
        faults.append(f"the answer box does not accept {record['stated']}: {verdict!r}")
    for slip in key["slips"]:
        if (verdict := judge(key, slip["text"])).message != slip["reply"]:
            faults.append(f"the answer box does not recognise the slip {slip['text']}: {verdict!r}")
    return [f"result {record['id']}: {fault}" for fault in faults]
