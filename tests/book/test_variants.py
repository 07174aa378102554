import re

import pytest

from solutions_lib import check, drill
from solutions_lib.book.audit import audit
from solutions_lib.book.catalogue import all_drills, chapters_and_drills
from solutions_lib.book.chapter import read_chapter
from solutions_lib.book.source import Book, BookError
from solutions_lib.book.variants import published, unpublished

DRILLS = "drills/01-coins.md"


@pytest.fixture
def book(mini):
    mini.add_drill()
    return mini


def the_drill(book):
    [found] = all_drills(Book(book.root))
    return found


def marks(variants):
    return [variant.mark for variant in variants]


def test_variants_differ_and_outlast_rewording(book):
    before = marks(published(the_drill(book)))
    book.edit("Waits for a bus", "Waits for a tram", DRILLS)
    assert len(set(before)) == 20 and marks(published(the_drill(book))) == before


def test_a_seed_gives_its_own_variants_and_none_that_is_published(book):
    found = the_drill(book)
    private = marks(unpublished(found, 41, 30))
    assert len(set(private)) == 30 and not set(private) & set(marks(published(found)))
    assert marks(unpublished(found, "41", 5)) == private[:5] != marks(unpublished(found, 42, 5))
    assert not set(marks(unpublished(found, "published", 5))) & set(marks(published(found)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pick(range(4, 41))", "10", "no variant with new answers"),
        ("math.exp(", "math.exq(", r":17 \(drill 1.A\): drawing raised AttributeError"),
        ("wait $<< wait >>$", "wait $<< wiat >>$", r":21 .*'wiat' is undefined"),
        ("<% endif %>", "", "cannot be filled in: Unexpected end"),
        ("exact=tail,", "exact=tail,,", "variant 1.*not plain Python"),
        ("topics:", "variants: many; topics:", "takes a whole number"),
    ],
)
def test_a_broken_template_is_named(book, old, new, message):
    book.edit(old, new, DRILLS)
    with pytest.raises(BookError, match=message):
        published(the_drill(book))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (":tags: [variants]\n", "", "no code cell that starts"),
        ("pick(range(4, 41))", "np.random.choice(9)", "with pick"),
        ("## Drill 1.A:", "## Drill 1.A", "## Drill 20.A: Title"),
        ("(a) The p-value", "(a) The p-value (argued)", "no part of a drill is argued"),
        ("## Drill", "## Exercise 1.2: Stray\n\n## Drill", "cannot share a page"),
    ],
)
def test_the_audit_of_a_drill(book, old, new, message):
    book.edit(old, new, DRILLS)
    assert message in "\n".join(audit(read_chapter(book.root / DRILLS), Book(book.root)))


@pytest.mark.parametrize(
    ("name", "counts"),
    [("1", (1, 1)), ("1.a", (0, 1)), (DRILLS, (0, 1)), ("chapters/01-coins.md", (1, 0))],
)
def test_what_a_name_selects(book, name, counts):
    assert tuple(map(len, chapters_and_drills(Book(book.root), [name]))) == counts


def test_a_notebook_draws_a_variant_and_checks_that_one(book, monkeypatch):
    monkeypatch.chdir(book.root)
    with pytest.raises(ValueError, match="Draw a variant first"):
        check("1.Aa.p-value", "0.1")
    third, fourth = (v.answers["1.Aa.p-value"] for v in published(the_drill(book))[2:4])
    problem = drill("1.A", 3)
    assert 'check("1.Aa.p-value", "")' in problem._repr_markdown_() and third not in repr(problem)
    assert check("1.Aa.p-value", third) and not check("1.Aa.p-value", fourth)
    assert "shorter wait" in check("1.Aa.p-value", f"{1 - float(third):.4f}").message
    assert "Integrate" in repr(problem.hint("a", 2)) and third in repr(problem.solution())
    assert re.search(r"variant (\d+)", repr(drill(1)))[1] != "3"
    with pytest.raises(ValueError, match="variants 1 to 20"):
        drill("1.A", 21)
