import socket

import pytest
from playwright.sync_api import expect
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


def test_serve_reloads_the_page_after_an_edit(mini, browser):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = mini.start("solutions", "serve", "--port", port)
    try:
        assert any("Serving" in line for line in server.stdout)
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}/chapters/01-coins.html")
        mini.edit("Why may we", "Why can we")
        expect(page.get_by_text("Why can we multiply?")).to_be_visible(timeout=120_000)
    finally:
        server.kill()
        server.wait()
