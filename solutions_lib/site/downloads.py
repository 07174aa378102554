"""The notebooks that a site offers for download."""

import functools
import json
from pathlib import Path

from ..run.execution import Outputs
from .contents import Contents
from .links import PRACTICE, SOLVED, Links, PageLinks, chapter_notebooks
from .notebooks import practice, solved

_LABELS = {SOLVED: "Solved notebook", PRACTICE: "Practice notebook"}


def downloads_of(contents: Contents, name: str) -> dict[str, str]:
    """The label of each notebook that a page offers, and its path within the site."""
    chapter = contents.chapters[name]
    if chapter.path not in contents.book.chapters:
        return {}
    return {_LABELS[kind]: path for kind, path in chapter_notebooks(chapter).items()}


def write_notebooks(contents: Contents, links: Links, name: str, outputs: Outputs) -> None:
    for kind, path in links.notebooks(name).items():
        drills = PageLinks(links, name).drills
        make = functools.partial(practice, drills=drills) if kind == PRACTICE else solved
        content = make(
            contents.chapters[name], outputs, functools.partial(links.address, name, kind)
        )
        file = Path(contents.app.outdir) / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(content, indent=1), encoding="utf-8")
