"""The variants of a drill share the test of a line that rests on none of their numbers."""

import pytest

from solutions_lib.text import relations, trees
from solutions_lib.text.comparison import Status
from solutions_lib.text.glossary import Glossary

A, GIVEN, TWO = trees.name("a"), ("code", "size"), trees.number(2)


def test_a_line_that_names_no_given_is_tested_once():
    first, second = (
        relations.test(Glossary(code={"size": trees.number(size)}), ("+", A, A), "=", ("*", TWO, A))
        for size in (2, 3)
    )
    assert first.status is Status.HOLDS and first is second


@pytest.mark.parametrize(("values", "left"), [({}, GIVEN), ({A: GIVEN}, A)])
def test_a_line_that_rests_on_a_given_follows_it(values, left):
    statuses = [
        relations.test(
            Glossary(values=values, code={"size": trees.number(size)}), left, "=", TWO
        ).status
        for size in (2, 3)
    ]
    assert statuses == [Status.HOLDS, Status.FAILS]
