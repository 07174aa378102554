"""``check`` in a practice notebook that is older than the book, or while the book has a fault."""

import json

import pytest

from solutions_lib import check, check_for
from solutions_lib.book.chapter import read_chapter
from solutions_lib.run.editions import edition

ID = "1.1a.both"
NEW_NUMBERS = [("0.3", "0.4"), ("0.09", "0.16")]


@pytest.fixture
def practice(mini, monkeypatch):
    monkeypatch.chdir(mini.root)
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    chapter = read_chapter(mini.chapter)
    return check_for({"1.1": edition(chapter.exercises[0])})


@pytest.mark.parametrize(
    ("edits", "reply"),
    [
        ([], "Correct"),
        ([("Find the chance", "What is the chance"), ("p = 0.3", "p=0.30")], "Correct"),
        ([('"0.09"', '"0.090"')], "Correct"),
        (NEW_NUMBERS, "has changed"),
        ([("p = 0.3", "p = 0.4"), ('"0.09"', '"0.16"')], "has changed"),
        (
            [("two heads in", "two tails in"), ("p**2", "(1 - p)**2"), ("0.09", "0.49")],
            "has changed",
        ),
        ([("1.1", "1.2")], "has changed"),
    ],
)
def test_a_changed_problem_is_noticed(mini, practice, edits, reply):
    assert practice(ID, 0.09)
    for old, new in edits:
        mini.edit(old, new)
    assert reply in repr(practice(ID, 0.09))


def test_a_released_notebook_is_read_for_its_numbers(mini, practice):
    cells = [
        ["## Exercise 1.1: Two heads\n", "\n", "A coin shows heads with probability $0.3$."],
        ['check("1.1a.both", "0.09")'],
    ]
    stored = json.dumps({"cells": [{"source": source} for source in cells]})
    (mini.root / "01-coins-practice.ipynb").write_text(stored)
    assert check(ID, 0.09) and check(ID, 0.5).status == "wrong"
    for old, new in NEW_NUMBERS:
        mini.edit(old, new)
    assert "has changed" in repr(check(ID, 0.09))


@pytest.mark.parametrize(
    "fault",
    ['answer("1.1a.one", "P", "0.9", exact=p + 0.477)', "print(0.777); raise ValueError(0.777)"],
)
def test_a_fault_in_the_book_gives_no_answer_away(mini, practice, capsys, fault):
    mini.edit("exact=p**2)", f'exact=p**2)\n{fault}\nif 0: answer("1.1a.one", "P", "0.9")')
    assert check(ID, 0.09)
    reply = repr(check("1.1a.one", 0.9))
    assert "not marked" in reply and "777" not in reply + "".join(capsys.readouterr())
