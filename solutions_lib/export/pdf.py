"""``solutions pdf``: the site's pages joined into one document, and printed by Chromium."""

import html
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from bs4 import BeautifulSoup, Tag

from ..book.source import Book, BookError
from ..site.publishing import built_site

_PROGRAMS = [
    *("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
]
_FOOTER = (
    '<p style="width:100%;text-align:center;font-size:9px"><span class="pageNumber"></span></p>'
)
_DOCUMENT = """<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">
<title>{title}</title>{styles}
<script>MathJax = {{options: {{
  processHtmlClass: "math", enableMenu: false, enableAssistiveMml: false
}}}};</script>
<script defer src="{site}/_static/mathjax/tex-chtml.js"></script>
<body class="printed {kind}"><div class="bd-content"><article class="bd-article">{body}"""


def find_browser() -> str:
    chosen = os.environ.get("SOLUTIONS_BROWSER")
    if found := next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None):
        return found
    raise BookError(
        "Chromium, Chrome or Edge is needed, and none was found. Install one (on Debian: "
        "sudo apt install chromium), or set SOLUTIONS_BROWSER to the path of its program."
    )


def _for_print(page: BeautifulSoup, name: str, with_solutions: bool) -> Tag:
    article = page.select("article.bd-article > section")[0]
    unwanted = ".answer-boxes, .chapter-tools, .headerlink, details.hide, .toctree-wrapper"
    if not with_solutions:
        unwanted += ", details.fold, :scope > :not(h1, .exercise)"
    for element in article.select(f"{unwanted}, .slider img[style^='display:none']"):
        element.extract()
    for fold in article.select("details"):
        fold["open"] = ""
    # Every page's anchors move into one document, so they get the page's name in front.
    for element in [article, *article.select("[id]")]:
        element["id"] = name if element is article else f"{name}-{element['id']}"
    for link in article.select("a[href]:not([href^=http])"):
        file, _, fragment = str(link["href"]).partition("#")
        link["href"] = "#" + "-".join(filter(None, [Path(file).stem or name, fragment]))
        if not with_solutions:
            link.unwrap()
    return article


def _document(book: Book, site: Path, pages: list[Path], with_solutions: bool) -> str:
    articles, styles = [], ""
    for source in pages:
        file = site / source.relative_to(book.root).with_suffix(".html")
        page = BeautifulSoup(file.read_bytes(), "html.parser")
        for element, attribute in [("img", "src"), ("link", "href")]:
            for tag in page.select(f"{element}[{attribute}]:not([{attribute}^=data])"):
                tag[attribute] = f"{file.parent.as_uri()}/{tag[attribute]}"
        styles = "".join(map(str, page.select("link[rel=stylesheet]")))
        articles.append(str(_for_print(page, source.stem, with_solutions)))
    title, kind = html.escape(book.config["title"]), "whole" if with_solutions else "sheet"
    return _DOCUMENT.format(
        title=title, site=site.as_uri(), styles=styles, kind=kind, body="".join(articles)
    )


def make_pdf(book: Book, lectures: list[str], output: Path | None, jobs: int | None) -> Path:
    """The whole book with its solutions open or, for ``lectures``, their problems alone."""
    from playwright.sync_api import Error, sync_playwright

    pages, program = book.select(lectures) if lectures else book.pages, find_browser()
    numbers = "-".join(re.sub(r"(?<=\d)-.*", "", page.stem) for page in pages)
    output = output or Path(f"problems-{numbers}.pdf" if lectures else "book.pdf")
    if output.suffix.lower() != ".pdf":
        raise BookError(f"--output must name a file that ends in .pdf, not {output}.")
    with (
        built_site(book, jobs) as site,
        tempfile.TemporaryDirectory() as scratch,
        sync_playwright() as driver,
    ):
        print("Printing...", file=sys.stderr, flush=True)
        joined = Path(scratch) / "print.html"
        joined.write_text(_document(book, site, pages, not lectures), encoding="utf-8")
        try:
            page = driver.chromium.launch(executable_path=program).new_page()
            page.goto(joined.as_uri(), timeout=0)
            page.evaluate(
                "async () => { await MathJax.startup.promise; await document.fonts.ready; }"
            )
            margin = dict.fromkeys(("top", "bottom", "left", "right"), "18mm")
            printed = page.pdf(
                format="A4", margin=margin, print_background=True, outline=True, tagged=True,  # type: ignore[arg-type]
                display_header_footer=True, header_template="<p></p>", footer_template=_FOOTER,
            )  # fmt: skip
        except Error as error:
            raise BookError(f"{program} could not print: {error.message.splitlines()[0]}") from None
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(printed)
    return output.resolve()
