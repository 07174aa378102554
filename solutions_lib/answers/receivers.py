"""What receives the outcome of each ``answer`` and ``step``. Whoever runs the code chooses it."""

import builtins
import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from .claim import Claim, DisagreementError
from .display import result_line
from .records import corrected, record
from .schema import FailureRecord


@dataclass(frozen=True)
class Failure:
    """A check that did not pass.

    ``error`` is a ``DisagreementError`` if the evidence contradicts the stated value, and a
    ``ValueError`` if the check could not be made. ``claim`` is None if the call was malformed.
    """

    id: str
    error: Exception
    claim: Claim | None


class Receiver(Protocol):
    def passed(self, claim: Claim) -> None: ...

    def failed(self, failure: Failure) -> None: ...


class Display:
    """The default: shows each result, and raises at a failure."""

    def show(self, data: dict[str, str], record: Mapping[str, Any]) -> None:
        """Show ``data``, by MIME type, with ``record`` in the output's metadata."""
        # IPython makes display a built-in, so a plain script is spared importing it.
        if display := getattr(builtins, "display", None):
            display(data, raw=True, metadata={"solutions": record})
        else:
            print(data["text/plain"])

    def passed(self, claim: Claim) -> None:
        plain = f"{claim.id}: {claim.text} (checked)"
        self.show({"text/markdown": result_line(claim), "text/plain": plain}, record(claim))

    def failed(self, failure: Failure) -> None:
        __tracebackhide__ = True
        raise failure.error from None


class Recorder(Display):
    """Shows a failure as a record and goes on, so that one run lists every stale value."""

    def failed(self, failure: Failure) -> None:
        message = str(failure.error)
        found = corrected(failure.claim) if isinstance(failure.error, DisagreementError) else None
        self.show(
            {"text/plain": message}, FailureRecord(id=failure.id, failure=message, found=found)
        )


@dataclass
class Collector:
    """Gathers the checks that pass, shows nothing, and raises at a failure."""

    claims: list[Claim] = field(default_factory=list)

    def passed(self, claim: Claim) -> None:
        self.claims.append(claim)

    def failed(self, failure: Failure) -> None:
        __tracebackhide__ = True
        raise failure.error from None


_receivers: list[Receiver] = [Display()]
AnyReceiver = TypeVar("AnyReceiver", bound=Receiver)


def current() -> Receiver:
    return _receivers[-1]


def use(receiver: Receiver) -> None:
    """Send this process's results to ``receiver`` from now on, as when a kernel is set up."""
    _receivers[0] = receiver


@contextlib.contextmanager
def receiving(receiver: AnyReceiver) -> Iterator[AnyReceiver]:
    """Send the results of a block to ``receiver``."""
    _receivers.append(receiver)
    try:
        yield receiver
    finally:
        _receivers.pop()
