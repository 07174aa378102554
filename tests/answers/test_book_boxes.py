"""The ways in which students write, tried on the book's own boxes."""

import re
from pathlib import Path

import pytest

from solutions_lib.answers.judge import judge

TEXT = Path(__file__).with_name("attempts.txt").read_text(encoding="utf-8")
ATTEMPTS = dict(re.findall(r"^\[(.+)\]\n((?:.+\n)+)", TEXT, re.M))


@pytest.fixture(scope="module")
def keys(records):
    return {record["id"]: record["key"] for record in records if record["kind"] == "answer"}


@pytest.mark.parametrize("id", ATTEMPTS)
def test_attempts(id, keys):
    for line in ATTEMPTS[id].splitlines():
        status, typed = line.split(maxsplit=1)
        verdict = judge(keys[id], typed.replace("⏎", "\n"))
        assert verdict.status == status, (typed, verdict)


def test_what_a_box_shows_can_be_typed_back(records, keys):
    for record in records:
        if record["kind"] == "answer" and not record["choices"]:
            verdict = judge(keys[record["id"]], record["stated"])
            assert judge(keys[record["id"]], verdict.reading), record["id"]
            assert judge(keys[record["id"]], verdict.latex), record["id"]


@pytest.mark.parametrize("id", ["4.3b.mean", "19.4c.first", "W.2.mle"])
def test_a_normal_mean_may_be_negative(id, keys):
    assert judge(keys[id], "xbar") and not judge(keys[id], "|xbar|")
