import pytest
from pypdf import PdfReader


def text_of(file):
    return " ".join(page.extract_text() for page in PdfReader(file).pages)


@pytest.mark.usefixtures("program")
def test_the_book_prints_solutions_and_a_sheet_does_not(mini):
    mini.passes("solutions", "pdf")
    mini.passes("solutions", "pdf", "1")
    book, sheet = (text_of(mini.root / name) for name in ("book.pdf", "problems-01.pdf"))
    assert "Why may we multiply?" in book and "Why may we multiply?" in sheet
    assert "tosses are independent" in book
    assert not any(word in sheet for word in ("independent", "Hint", "Check", "\\("))
