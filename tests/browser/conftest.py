import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from solutions_lib.book.source import BookError
from solutions_lib.export.browser import find_browser

expect.set_options(timeout=30_000)  # A busy machine can take many seconds to open a page.


@pytest.fixture(scope="session")
def program():
    try:
        return find_browser()
    except BookError as error:
        if os.environ.get("SOLUTIONS_REQUIRE_BROWSER"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, site):
    """Opens a page from disk. The test fails on a script error, or a failed or outside request."""
    problems, contexts = [], []

    def open_page(path, typeset=True, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        page.on("requestfailed", lambda r: "NOT_FOUND" in r.failure and problems.append(r.url))
        if not typeset:
            page.route("**/tex-chtml*", lambda route: route.fulfill(body=""))
        page.goto(f"{site.as_uri()}/{path}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def host(site):
    """The address of a host that serves the site as two books, under /one and /two."""

    class TwoBooks(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return super().translate_path(path.removeprefix("/one").removeprefix("/two"))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(TwoBooks, directory=site)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
