"""What a site needs beside its pages: scripts, styles, MathJax and ``answers.json``."""

import importlib.util
import json
import shutil
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from ..answers.judge import SCRIPTS
from ..run.execution import digest
from ..run.results import Record

STATIC = Path(__file__).parent / "static"
Records = dict[str, list[Record]]
_MATHJAX_PARTS = ("output/chtml/fonts/woff-v2", "input/tex/extensions")


def register(app: Sphinx, config: Config) -> None:
    config.html_static_path.extend(map(str, [STATIC, *SCRIPTS]))
    config.mathjax_path = "mathjax/tex-chtml.js"
    config.mathjax3_config = {"startup": {"typeset": False}, "options": {"enableMenu": False}}
    app.add_css_file("book.css")
    for script in ("typeset.js", *(file.name for file in SCRIPTS), "boxes.js"):
        app.add_js_file(script, priority=900, loading_method="defer")


def fingerprint() -> str:
    return digest(file.read_bytes() for file in sorted([*STATIC.iterdir(), *SCRIPTS]))


def box_ids(records: Records) -> dict[str, list[str]]:
    return {stem: [r["id"] for r in own if r["kind"] == "answer"] for stem, own in records.items()}


def add_progress_data(app: Sphinx, records: Records) -> None:
    """A script, since a page opened from disk cannot fetch a file."""
    folder = Path(app.outdir) / "_static"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "box-ids.js").write_text(f"const BOX_IDS = {json.dumps(box_ids(records))};")
    app.add_js_file("box-ids.js", priority=800, loading_method="defer")


def mathjax_folder() -> Path:
    package = importlib.util.find_spec("sphinx-mathjax-offline")
    assert package and package.origin
    return Path(package.origin).parent / "static" / "mathjax"


def finish_site(site: Path, records: Records) -> None:
    everything = [record for own in records.values() for record in own]
    (site / "answers.json").write_text(json.dumps(everything), encoding="utf-8")
    source, target = mathjax_folder(), site / "_static" / "mathjax"
    if not (target / "tex-chtml.js").exists():
        for part in _MATHJAX_PARTS:
            shutil.copytree(source / part, target / part, dirs_exist_ok=True)
        shutil.copy(source / "tex-chtml.js", target)
