"""``solutions lab``: the notebooks in a working folder, where the reader's changes are safe."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

from ..book.source import Book
from ..site.publishing import built_site

LEDGER = ".solutions-notebooks.json"  # Each file's digest when it was written.


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def copy_notebooks(source: Path, folder: Path) -> list[str]:
    """Write those that are missing or untouched, and return the names of the others."""
    folder.mkdir(parents=True, exist_ok=True)
    ledger = json.loads((folder / LEDGER).read_bytes()) if (folder / LEDGER).exists() else {}
    kept = []
    for notebook in sorted(source.rglob("*.ipynb")):
        name = notebook.relative_to(source).as_posix()
        target = folder / name
        if target.exists() and _digest(target) not in (ledger.get(name), _digest(notebook)):
            kept.append(name)
            continue
        target.parent.mkdir(exist_ok=True)
        target.write_bytes(notebook.read_bytes())
        ledger[name] = _digest(target)
    draft = folder / f"{LEDGER}.part"
    draft.write_text(json.dumps(ledger, indent=1))
    draft.replace(folder / LEDGER)
    return kept


def lab(book: Book, folder: Path, jobs: int | None, launch: bool) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    with built_site(book, jobs) as site:
        for name in copy_notebooks(site / "notebooks", folder):
            print(f"Kept your own {name}. Rename it to get a fresh copy.")
    print(f"The notebooks are in {folder.resolve()}", flush=True)
    return subprocess.call([sys.executable, "-m", "jupyterlab"], cwd=folder) if launch else 0
