"""The one timeout for open-ended SymPy work. It uses no signals, so it runs on any system."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

import psutil

SECONDS = 8.0
POLLING_SECONDS = 0.1
Result = TypeVar("Result")


def within_deadline(work: Callable[[], Result], seconds: float = SECONDS) -> Result:
    """Run ``work``, or raise TimeoutError once this thread has spent ``seconds`` computing.

    Counting one thread's processor time keeps the outcome the same on a busy machine, and beside
    busy threads. Deadlines may be nested.
    """

    class Expired(BaseException):
        """Not an Exception, and of this call alone, so SymPy and inner deadlines let it pass."""

    caller, system_id = threading.get_ident(), threading.get_native_id()
    limit = time.thread_time() + seconds
    finished, interrupting = threading.Event(), threading.Lock()

    def watch() -> None:
        while not finished.wait(POLLING_SECONDS):
            is_late = _processor_time(caller, system_id) > limit
            with interrupting:
                if is_late and not finished.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(caller), ctypes.py_object(Expired)
                    )

    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            return work()
        finally:
            with interrupting:
                finished.set()
    except Expired:
        raise TimeoutError(f"SymPy did not finish within {seconds:g} seconds") from None
    finally:
        finished.set()  # An interruption can arrive within the ``finally`` above.


def _processor_time(ident: int, system_id: int) -> float:
    """What ``time.thread_time`` would give in another thread."""
    if sys.platform == "darwin":
        return _mach_processor_time(ident)  # There psutil does not give the threads' real ids.
    threads = psutil.Process().threads()
    return sum(
        thread.user_time + thread.system_time for thread in threads if thread.id == system_id
    )


def _mach_processor_time(ident: int) -> float:
    """From ``thread_basic_info`` in mach/thread_info.h: ten integers, the times first."""
    thread_basic_info, fields = 3, (ctypes.c_int * 10)()
    system = ctypes.CDLL(None)
    port = system.pthread_mach_thread_np(ctypes.c_void_p(ident))
    system.thread_info(port, thread_basic_info, fields, ctypes.byref(ctypes.c_uint(len(fields))))
    user_seconds, user_microseconds, system_seconds, system_microseconds = fields[:4]
    return float(user_seconds + system_seconds + (user_microseconds + system_microseconds) / 1e6)
