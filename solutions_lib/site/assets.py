"""What a site needs beside its pages: scripts, styles, MathJax, and the book's data."""

import base64
import json
import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from ..answers.judge import SCRIPTS
from ..book.chapter import anchor
from ..formulas.mathjax import DEFINITION, FONTS, OUTPUT_SETTINGS, TEX_SETTINGS, mathjax_folder
from ..run.execution import digest
from .boxes import spoken, task_ids
from .contents import Contents
from .downloads import downloads_of
from .drills import book_drills
from .search import search_entry
from .withholding import is_held

STATIC = Path(__file__).parent / "static"
TEMPLATES = Path(__file__).parent / "templates"
MATHJAX = "mathjax/tex-chtml-full.js"
_FIRST_SCRIPTS = ("book-data.js", "place.js", "typeset.js")
_LATER_SCRIPTS = (
    *("store.js", "tools.js", "boxes.js", "typing.js", "calculator.js"),
    *("drills.js", "review.js", "progress.js"),
)


def register(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(STATIC))
    config.templates_path.append(str(TEMPLATES))
    config.mathjax_path = MATHJAX
    config.mathjax3_config = {
        "startup": {"typeset": False},
        "options": {"enableMenu": False},
        "tex": TEX_SETTINGS,
        "chtml": OUTPUT_SETTINGS,
    }
    app.add_css_file("book.css")
    app.add_css_file("typing.css")
    app.add_css_file("print.css")


def add_scripts(app: Sphinx, page: str, *_: object) -> None:
    names = [*_FIRST_SCRIPTS, "book.js"]
    if page == "search":
        names += ["search-data.js", "search.js"]
    for name in names:
        app.add_js_file(name, priority=900, loading_method="defer")


def fingerprint() -> str:
    files = [*STATIC.iterdir(), *TEMPLATES.rglob("*.html"), *SCRIPTS]
    return digest(file.read_bytes() for file in sorted(files))


def book_data(contents: Contents) -> dict[str, Any]:
    exercises = [
        {
            "page": name,
            "anchor": anchor(exercise.number),
            "title": f"Exercise {exercise.number}: {spoken(exercise.title)}",
            "tasks": task_ids(exercise, contents.records_of(name)),
        }
        for name, chapter in contents.solved.items()
        for exercise in chapter.exercises
    ]
    held = filter(is_held, contents.chapters.values())
    return {
        "title": str(contents.book.config.get("title", "")),
        "front": contents.app.config.root_doc,
        "exercises": exercises,
        "held": [exercise.number for chapter in held for exercise in chapter.exercises],
        "drills": book_drills(contents),
        "definition": DEFINITION.pattern,
    }


def _write_script(file: Path, code: str) -> None:
    """Data go into scripts, since a page opened from disk cannot fetch a file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(code, encoding="utf-8")


def write_data(contents: Contents) -> None:
    folder = Path(contents.app.outdir) / "_static"
    entries = [
        search_entry(name, exercise)
        for name, chapter in contents.chapters.items()
        for exercise in chapter.exercises
    ]
    # Many small files would queue in front of the fonts.
    joined = [*SCRIPTS, *(STATIC / name for name in _LATER_SCRIPTS)]
    _write_script(folder / "book.js", ";\n".join(file.read_text("utf-8") for file in joined))
    _write_script(folder / "book-data.js", f"const BOOK = {json.dumps(book_data(contents))};")
    _write_script(folder / "search-data.js", f"const SEARCHED = {json.dumps(entries)};")


def _write_download_scripts(contents: Contents, site: Path) -> None:
    folder = site / "_static" / "downloads"
    if folder.exists():
        shutil.rmtree(folder)
    for name in contents.chapters:
        for path in downloads_of(contents, name).values():
            encoded = base64.b64encode((site / path).read_bytes()).decode()
            _write_script(folder / f"{path}.js", f'document.currentScript.receive("{encoded}");')


def finish_site(contents: Contents) -> None:
    site = Path(contents.app.outdir)
    everything = [record for own in contents.records().values() for record in own]
    (site / "answers.json").write_text(json.dumps(everything), encoding="utf-8")
    (site / "drills.json").write_text(json.dumps(contents.drill_summaries()), encoding="utf-8")
    _write_download_scripts(contents, site)
    script = site / "_static" / MATHJAX
    if not script.exists():
        fonts = mathjax_folder() / FONTS
        shutil.copytree(fonts, script.parent / FONTS, dirs_exist_ok=True)
        shutil.copy(mathjax_folder() / script.name, script)
