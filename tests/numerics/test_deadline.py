import hashlib
import threading
import time

import pytest

from solutions_lib.numerics.deadline import within_deadline


def spin():
    while True:
        pass


def test_it_works_off_the_main_thread():
    def attempt():
        with pytest.raises(TimeoutError):
            within_deadline(spin, 0.2)
        finished.append(within_deadline(lambda: "done"))

    finished = []
    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(60)
    assert finished == ["done"]


def test_other_threads_do_not_use_up_the_time():
    def burn():
        while time.thread_time() < 0.7:
            hashlib.sha256(bytes(1_000_000))

    def wait_for_another():
        thread = threading.Thread(target=burn)
        thread.start()
        while thread.is_alive():
            thread.join(0.05)
        return "done"

    assert within_deadline(wait_for_another, 0.2) == "done"


def test_an_inner_deadline_lets_an_outer_one_pass():
    def patient():
        try:
            within_deadline(spin, 60)
        except TimeoutError:
            return "swallowed"

    with pytest.raises(TimeoutError, match=r"0\.2 seconds"):
        within_deadline(patient, 0.2)


def test_an_inner_timeout_leaves_the_outer_work_running():
    def recovering():
        with pytest.raises(TimeoutError, match=r"0\.1 seconds"):
            within_deadline(spin, 0.1)
        time.sleep(0.3)
        return "done"

    assert within_deadline(recovering, 60) == "done"
