from pathlib import Path

import pytest
from pypdf import PdfReader

from solutions_lib.book.catalogue import all_drills
from solutions_lib.book.source import Book
from solutions_lib.book.variants import unpublished

ROOT = Path(__file__).parents[2]
TITLE = r'Midterm <b> & "so" \(on\)'
TABLES = """# Tables

## Waits

<!-- table: waits; needed by: e^{ -->

A table of tails.

## Others

<!-- table: others; needed by: \\Phi -->

A table of quantiles.
"""


def text_of(file):
    return " ".join(" ".join(page.extract_text().split()) for page in PdfReader(file).pages)


@pytest.mark.usefixtures("program")
def test_the_guides_exam_gives_papers_and_keys_and_the_same_again(mini):
    mini.add_drill()
    (mini.root / "tables.md").write_text(TABLES)
    mini.edit("chapters:\n", "chapters:\n  - file: tables\n", "_toc.yml")
    plan = (
        (ROOT / "docs" / "teaching.md")
        .read_text("utf-8")
        .split("```yaml\ntitle")[1]
        .split("```")[0]
    )
    plan = (
        f"title{plan}".replace("20.A", "1.A").replace("5.2", "1.1").replace("Midterm", f"'{TITLE}'")
    )
    (mini.root / "midterm.yml").write_text(plan)
    mini.passes("solutions", "exam", "midterm.yml")
    folder = mini.root / "midterm"
    variants = unpublished(all_drills(Book(mini.root))[0], 41, 2)
    for number, variant in enumerate(variants, 1):
        paper, key = (text_of(folder / f"midterm-{kind}-{number}.pdf") for kind in ("paper", "key"))
        assert f"{TITLE}, version {number}" in paper and "10 points" in paper and "18" in paper
        assert "table of tails" in paper and "table of quantiles" not in paper
        for secret in (variant.answers["1.Aa.p-value"], "0.09", "tosses are independent"):
            assert secret in key and secret not in paper
        assert "A late bus" not in paper and "\\theta" not in paper + key

    first = (folder / "midterm-paper-1.pdf").read_bytes()
    mini.passes("solutions", "exam", "midterm.yml")
    assert (folder / "midterm-paper-1.pdf").read_bytes() == first

    mini.edit("exact=tail,", "exact=tail / 2,", "drills/01-coins.md")
    assert "was not made" in mini.fails("solutions", "exam", "midterm.yml", "--output", "other")
    assert not (mini.root / "other").exists()
