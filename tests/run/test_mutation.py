import pytest

MUTATE = ("solutions", "mutate", "--jobs=1")


def test_honest_evidence_catches_everything_and_no_file_changes(mini):
    before = mini.chapter.read_bytes()
    output = mini.passes(*MUTATE, "1")
    assert "stated values: 4 of 4 caught" in output and "givens: 1 of 1 caught" in output
    assert mini.chapter.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        (
            "p**2",
            "0.3**2",
            "01-coins.md:26 (exercise 1.1): p was changed, and every check still passed",
        ),
        ("p**2", "{0.3: 0.09}[p]", "no change of it could run"),
        ("  # given", "", "no line is marked"),
    ],
)
def test_survivors(mini, old, new, report):
    mini.edit(old, new)
    assert report in mini.fails(*MUTATE)


def test_an_excuse_is_listed_and_accepted(mini):
    mini.edit("# given", "# given\ncolour = 2  # given, no effect: paint has no weight")
    assert "EXCUSED" in (output := mini.passes(*MUTATE)) and "paint has no weight" in output
