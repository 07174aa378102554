"""``solutions pdf``: the pages' printed forms joined into one document."""

import html
import io
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

from pypdf import PdfReader

from ..book.chapter import read_chapter
from ..book.source import Book, BookError
from ..site.assets import MATHJAX
from ..site.printing import PrintedPage, printed_anchor
from ..site.publishing import built_site
from .browser import MATHJAX_SETTINGS, find_browser, print_to_pdf

_THEME_STYLES = [f"_static/styles/{name}.css" for name in ("bootstrap", "pydata-sphinx-theme")]
_DOCUMENT = """<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">
<title>{title}</title>{styles}
<style>@page {{
  size: A4; margin: 18mm; @bottom-center {{ content: counter(page); font: 9px sans-serif; }}
}}</style>
<body class="printed {kind}"><div class="bd-content"><article class="bd-article">
{body}</article></div>
<script>MathJax = {settings};</script><script src="_static/{mathjax}"></script>"""
Pages = dict[str, PrintedPage]


def _contents(pages: Pages, numbers: dict[str, int]) -> str:
    rows = "".join(
        f'<li><a href="#{html.escape(printed_anchor(name))}"><span>{page.title}</span>'
        f'<span class="leader"></span>{numbers.get(printed_anchor(name), "")}</a></li>'
        for name, page in list(pages.items())[1:]
    )
    return f'<section class="contents"><h1>Contents</h1><ol>{rows}</ol></section>'


def _page_numbers(printed: bytes) -> dict[str, int]:
    """The page on which each linked anchor fell."""
    reader = PdfReader(io.BytesIO(printed))
    return {
        unquote(name.removeprefix("/")): (reader.get_destination_page_number(place) or 0) + 1
        for name, place in reader.named_destinations.items()
    }


def _print(book: Book, pages: Pages, is_sheet: bool, folder: Path, program: str) -> bytes:
    def printed(kind: str, sections: list[str]) -> bytes:
        styles = dict.fromkeys([*_THEME_STYLES, *next(iter(pages.values())).styles])
        document = _DOCUMENT.format(
            title=html.escape(str(book.config.get("title", ""))),
            styles="".join(f'<link rel="stylesheet" href="{html.escape(s)}">' for s in styles),
            settings=json.dumps(MATHJAX_SETTINGS),
            mathjax=MATHJAX,
            kind=kind,
            body="".join(sections),
        )
        (folder / "print.html").write_text(document, encoding="utf-8")
        return print_to_pdf(program, folder / "print.html")

    if is_sheet:
        return printed("sheet", [page.problems for page in pages.values()])
    # A browser cannot look up a page's number, so a first printing finds them.
    front, *rest = (page.whole for page in pages.values())
    numbers = _page_numbers(printed("whole", [front, _contents(pages, {}), *rest]))
    return printed("whole", [front, _contents(pages, numbers), *rest])


def make_pdf(book: Book, lectures: list[str], output: Path | None, jobs: int | None) -> Path:
    """The whole book with its solutions open or, for ``lectures``, their problems alone."""
    files = book.select(lectures) if lectures else book.pages
    if lectures and (empty := [file for file in files if not read_chapter(file).exercises]):
        raise BookError(f"{empty[0].name} has no problems, so there is no sheet to print for it.")
    numbers = "-".join(re.sub(r"(?<=\d)-.*", "", file.stem) for file in files)
    output = output or Path(f"problems-{numbers}.pdf" if lectures else "book.pdf")
    if output.suffix.lower() != ".pdf":
        raise BookError(f"--output must name a file that ends in .pdf, not {output}.")
    program = find_browser()
    names = [file.relative_to(book.root).with_suffix("").as_posix() for file in files]
    with tempfile.TemporaryDirectory() as scratch:
        with built_site(book, jobs) as site:
            pages = {name: PrintedPage.load(site.parent / "doctrees", name) for name in names}
            for folder in [*site.glob("_static"), *site.glob("_images")]:
                shutil.copytree(folder, Path(scratch) / folder.name)
        print("Printing...", file=sys.stderr, flush=True)
        printed = _print(book, pages, bool(lectures), Path(scratch), program)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(printed)
    return output.resolve()
