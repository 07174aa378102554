"""Judging an attempt with the page's own script, so that box and notebook agree."""

import functools
import html
from dataclasses import dataclass
from pathlib import Path

from ..formulas.javascript import Scripts
from .schema import Key

# In the order in which they load. The site serves the same files.
SCRIPTS = [Path(__file__).with_name(name) for name in ("reader.js", "judge.js")]
_SIGNS = {"right": "✓", "close": "≈", "wrong": "✗", "unclear": "?"}


@dataclass(frozen=True, repr=False)
class Verdict:
    """``status`` is right, close, wrong or unclear. It is true only when right."""

    status: str
    message: str
    reading: str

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
