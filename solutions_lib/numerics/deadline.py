"""The one timeout for open-ended SymPy work. It uses no signals, so it runs on any system."""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import TypeVar

SECONDS = 8.0
Result = TypeVar("Result")


class _Expired(BaseException):
    """Not an Exception, so that SymPy's own handlers let it pass."""


def within_deadline(work: Callable[[], Result], seconds: float = SECONDS) -> Result:
    """Run ``work``, or raise TimeoutError once it has used ``seconds`` of processor time.

    Counting processor time keeps the outcome the same on a busy machine.
    """
    caller = ctypes.c_ulong(threading.get_ident())
    limit = time.process_time() + seconds
    finished, interrupting = threading.Event(), threading.Lock()

    def watch() -> None:
        while not finished.wait(0.1):
            with interrupting:
                if time.process_time() > limit and not finished.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(caller, ctypes.py_object(_Expired))

    threading.Thread(target=watch, daemon=True).start()
    try:
        try:
            return work()
        finally:
            with interrupting:
                finished.set()
    except _Expired:
        finished.set()
        raise TimeoutError(f"SymPy did not finish within {seconds:g} seconds") from None
