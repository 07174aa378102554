"""Printing a file of HTML with the system's own Chromium, Chrome or Edge."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from ..book.source import BookError
from ..formulas.mathjax import OUTPUT_SETTINGS, TEX_SETTINGS

MATHJAX_SETTINGS = {
    "tex": TEX_SETTINGS,
    "chtml": OUTPUT_SETTINGS,
    "options": {
        "processHtmlClass": "math",
        "ignoreHtmlClass": "mathjax_ignore",
        "enableMenu": False,
        "enableAssistiveMml": False,
    },
}
_PROGRAMS = [
    *("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
]
_OPTIONS = [
    *("--headless", "--disable-gpu", "--no-first-run", "--no-pdf-header-footer"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    "--generate-pdf-document-outline",
    # The page's clock stands still while it works or loads fonts, so this waits until it is idle.
    "--virtual-time-budget=10000",
]
_LONGEST_PRINT = 900  # Seconds.


def find_browser() -> str:
    chosen = os.environ.get("SOLUTIONS_BROWSER")
    if found := next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None):
        return found
    raise BookError(
        "Chromium, Chrome or Edge is needed, and none was found. Install one (on Debian: "
        "sudo apt install chromium), or set SOLUTIONS_BROWSER to the path of its program."
    )


def print_to_pdf(program: str, page: Path) -> bytes:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        printed = Path(scratch) / "printed.pdf"
        command = [program, *_OPTIONS, f"--user-data-dir={scratch}", f"--print-to-pdf={printed}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # As root, Chromium refuses to start with its sandbox.
        try:
            run = subprocess.run(
                [*command, page.as_uri()], capture_output=True, timeout=_LONGEST_PRINT, check=False
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BookError(f"{program} could not print: {error}") from None
        if not printed.exists():
            last_words = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise BookError(f"{program} could not print: {last_words or 'it wrote no file'}")
        return printed.read_bytes()
