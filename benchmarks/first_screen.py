"""How soon the first screen's math is readable, against stock MathJax from the same local server.

python benchmarks/first_screen.py
"""

import functools
import re
import shutil
import statistics
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from solutions_lib.book.source import Book
from solutions_lib.export.browser import find_browser
from solutions_lib.formulas.mathjax import mathjax_folder
from solutions_lib.site.publishing import built_site

STOCK = '{options: {enableMenu: false, processHtmlClass: "math"}}'
# Resolves with the time of the first painted frame in which all math on screen is typeset.
WATCH = """window.readable = new Promise(resolve => {
  const ready = () => {
    const shown = [...document.querySelectorAll("article .math:not(details *)")]
      .filter(math => math.getBoundingClientRect().top < innerHeight);
    return shown.length && shown.every(math => math.querySelector("mjx-container"))
      && document.fonts.status == "loaded";
  };
  const painted = () => setTimeout(() => resolve(performance.now()));
  const look = () => ready() ? painted() : requestAnimationFrame(look);
  requestAnimationFrame(look);
});"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def milliseconds(browser: Browser, address: str, slowdown: int) -> float:
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
        page.add_init_script(WATCH)
        page.goto(address, wait_until="commit")
        return float(page.evaluate("window.readable"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        with built_site(Book.find()) as built:
            site = shutil.copytree(built, Path(folder) / "site")
        texts = {page: page.read_text("utf-8") for page in site.glob("chapters/*.html")}
        heaviest = max(texts, key=lambda page: texts[page].count("math notranslate"))
        stock = re.sub(r"<script[^>]*typeset\.js[^>]*></script>", "", texts[heaviest])
        # MathJax as it comes: its usual, smaller bundle, which typesets the whole page.
        stock = re.sub(r"window\.MathJax = .*(?=</script>)", f"window.MathJax = {STOCK}", stock)
        stock = re.sub(r"<style>\s*mjx-container.*?</style>", "", stock, flags=re.S)
        stock = re.sub(r' data-latex="([^"]*)">.*?</mjx-container>', r">\1", stock, flags=re.S)
        stock = stock.replace("tex-chtml-full.js", "tex-chtml.js")
        shutil.copy(mathjax_folder() / "tex-chtml.js", site / "_static" / "mathjax")
        heaviest.with_name("stock.html").write_text(stock, "utf-8")
        print(heaviest.name, "has", texts[heaviest].count("math notranslate"), "formulas")

        server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=site))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = driver.chromium.launch(executable_path=find_browser())
        base = f"http://127.0.0.1:{server.server_port}/chapters"
        addresses = [f"{base}/{heaviest.name}", f"{base}/stock.html"]
        for slowdown in (1, 4):
            runs = [[milliseconds(browser, a, slowdown) for a in addresses] for _ in range(7)]
            ours, theirs = map(statistics.median, zip(*runs, strict=True))
            times = f"{ours:.0f} ms against {theirs:.0f} ms"
            print(f"processor slowed {slowdown}x: {times}, {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
