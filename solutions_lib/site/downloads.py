"""The notebooks that a site offers for download."""

import functools
from pathlib import Path

from ..book.chapter import anchor
from ..run.execution import Outputs
from .contents import Contents
from .notebooks import download_paths, write_notebooks


def downloads_of(contents: Contents, name: str) -> dict[str, str]:
    """The label of each of a page's notebooks, and its path within the site."""
    chapter = contents.chapters[name]
    return download_paths(chapter) if chapter.path in contents.book.chapters else {}


def _address(contents: Contents, target: str) -> str | None:
    """Where a link leads from outside the site, if the site has an address."""
    base = contents.app.config.html_baseurl.rstrip("/")
    for name, chapter in contents.chapters.items() if base else ():
        labels = {anchor(e.number) for e in chapter.exercises}
        if target[1:] in labels or f"({target[1:]})=" in chapter.text:
            return f"{base}/{name}.html{target}"
        if Path(target).name == chapter.path.name:
            return f"{base}/{name}.html"
    return None


def write_downloads(contents: Contents, name: str, outputs: Outputs) -> None:
    if downloads_of(contents, name):
        address = functools.partial(_address, contents)
        write_notebooks(contents.chapters[name], outputs, Path(contents.app.outdir), address)
