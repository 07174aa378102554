"""``explore``: in a solved notebook, a given may be changed and any cell may be run again."""

import ast
import builtins
import contextlib
import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

from ..answers import receivers
from ..answers.claim import Claim
from ..answers.display import evidence_latex, typeset_stated
from ..answers.ids import ResultId
from .cell_labels import Label, givens_digest, names_changed_by


def _preserved(value: Any) -> Any:
    """A copy of what a later cell could alter in place."""
    if isinstance(value, np.random.Generator):
        return copy.deepcopy(value)
    return copy.copy(value) if isinstance(value, list | dict | set | np.ndarray) else value


def _stream_state(value: Any) -> str | None:
    return repr(value.bit_generator.state) if isinstance(value, np.random.Generator) else None


@dataclass
class _Visit:
    """The latest run of one of the book's cells."""

    label: Label
    has_other_givens: bool
    left: dict[str, Any] = field(default_factory=dict)  # The names that it changed.


class _Notebook(receivers.Display):
    """Gives each labelled cell the names that the cells above it left, whatever has run since.

    A name that the reader sets in a cell of their own stays theirs until a labelled cell sets it.
    """

    def __init__(self, shell: InteractiveShell):
        self.shell = shell
        self.visits: dict[int, _Visit] = {}
        self.latest: _Visit | None = None
        self.readers_names: set[str] = set()
        self.running: tuple[ast.Module, _Visit | None] | None = None
        self.streams: dict[str, Any] = {}  # The state of each random stream before the cell.

    def _above(self, label: Label) -> list[_Visit]:
        return [visit for number, visit in sorted(self.visits.items()) if number < label.number]

    def _rewind(self, above: list[_Visit]) -> None:
        names = self.shell.user_ns
        for name in {name for visit in self.visits.values() for name in visit.left}:
            if hasattr(builtins, name) and name not in self.readers_names:
                names.pop(name, None)  # A later cell may have hidden a built-in.
        left = {name: value for visit in above for name, value in visit.left.items()}
        names.update({n: _preserved(v) for n, v in left.items() if n not in self.readers_names})

    def before_cell(self, info: ExecutionInfo) -> None:
        self.running, source = None, info.raw_cell or ""
        try:
            code = ast.parse(self.shell.transform_cell(source))
        except (SyntaxError, ValueError):  # IPython reports it, and runs nothing.
            return
        if not (label := Label.read(source)):
            self.running = code, None
            return
        above = self._above(label)
        if not above or above[-1] is not self.latest:
            self._rewind(above)
        self.readers_names -= set(names_changed_by(code))
        same_exercise = [visit for visit in above if visit.label.exercise == label.exercise]
        givens = label.givens.union(*(visit.label.givens for visit in same_exercise))
        has_other_givens = (
            givens_digest(code, givens) != label.digest
            or bool(givens & self.readers_names)
            or any(visit.has_other_givens for visit in same_exercise)
        )
        self.latest = self.visits[label.number] = _Visit(label, has_other_givens)
        self.running = code, self.latest
        names = self.shell.user_ns
        self.streams = {name: state for name in names if (state := _stream_state(names[name]))}

    def after_cell(self, result: ExecutionResult | None) -> None:
        if not self.running:
            return
        (code, visit), names = self.running, self.shell.user_ns
        changed = set(names_changed_by(code))
        if not visit:
            self.readers_names |= changed
            return
        changed |= {n for n, state in self.streams.items() if _stream_state(names.get(n)) != state}
        for name in (changed - self.readers_names) & names.keys():
            visit.left[name] = _preserved(names[name])

    def failed(self, failure: receivers.Failure) -> None:
        __tracebackhide__ = True
        id, visit = ResultId.parse(failure.id), self.latest
        is_explored = (
            id and visit and visit.has_other_givens and id.exercise == visit.label.exercise
        )
        if not (is_explored and failure.claim):
            raise failure.error from None
        plain = f"With your givens: {failure.error}"
        shown = {"text/markdown": _beside_the_book(failure.claim), "text/plain": plain}
        self.show(shown, {"id": failure.id, "explored": True})


def _beside_the_book(claim: Claim) -> str:
    yours = None
    books = rf"\text{{{claim.text}}}"
    with contextlib.suppress(ValueError, TimeoutError):
        if not claim.choices:
            books = typeset_stated(claim.stated, claim.scope.symbols)
        yours = evidence_latex(claim)
    if yours is None:
        return (
            f"${claim.label}$: the book has $\\displaystyle {books}$, "
            "which the check does not confirm for your givens."
        )
    return (
        f"${claim.label}$: **with your givens** $\\displaystyle {yours}$; "
        f"the book has $\\displaystyle {books}$."
    )


def explore() -> None:
    """Make a solved notebook fit for exploring. Its first cell calls this.

    Once a given has been changed, the later results of that exercise are shown beside the book's
    instead of failing. A cell that is run again gets the names that the cells above it left.

    Returns:
        Nothing. Outside IPython it has no effect.
    """
    shell = get_ipython()
    if shell is None or isinstance(receivers.current(), _Notebook):
        return
    notebook = _Notebook(shell)
    shell.events.register("pre_run_cell", notebook.before_cell)
    shell.events.register("post_run_cell", notebook.after_cell)
    receivers.use(notebook)
