import pytest

from solutions_lib import answer, symbol

OWN = r"""
ranges:
  - {names: [theta], low: -1, high: 1}
  - {names: [N], low: 2, integer: yes}
summaries:
  energy: {sum: x^2/2, latex: E}
verdicts:
  - [on, off]
"""


@pytest.fixture
def book(tmp_path, monkeypatch):
    (tmp_path / "_config.yml").touch()
    (tmp_path / "chapters").mkdir()
    monkeypatch.chdir(tmp_path / "chapters")
    return tmp_path


def test_a_book_has_its_own_notation(book):
    (book / "notation.yml").write_text(OWN)
    assert (symbol("theta1").low, symbol("N").is_integer, symbol("p").is_positive) == (
        -1,
        True,
        None,
    )
    samples = [[1, 2], [3, 1, 2]]
    answer("a", "v", "2*energy", exact=lambda sample: sample @ sample, samples=samples)
    answer("a", "v", "off", exact=len(samples) > 2)


def test_without_one_the_installed_books_holds(book):
    assert (symbol("theta").low, symbol("n").is_integer) == (0, True)
    answer("a", "v", "do not reject", exact=2 < 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("range: []", "unexpected key 'range'"),
        ("ranges: [{names: [a], lo: 1}]", "unexpected key 'lo'"),
        ("summaries: {s: {total: x, latex: s}}", "exactly one of sum"),
        ("verdicts: [", "line 1"),
    ],
)
def test_a_faulty_file_is_named(book, text, cause):
    (book / "notation.yml").write_text(text)
    with pytest.raises(ValueError, match=rf"(?s)notation.yml cannot be read.*{cause}"):
        symbol("theta")
