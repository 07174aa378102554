"""``solutions lab``: the notebooks in a working folder, where the reader's changes are safe."""

import subprocess
import sys
from pathlib import Path

from ..book.files import LEDGER, file_digest, read_state, write_atomically, write_state
from ..book.source import Book
from ..site.publishing import built_site


def copy_notebooks(source: Path, folder: Path) -> list[str]:
    """Write those that are missing or untouched, and return the names of the others."""
    ledger = read_state(folder / LEDGER)
    ledger = ledger if isinstance(ledger, dict) else {}
    kept = []
    for notebook in sorted(source.rglob("*.ipynb")):
        name = notebook.relative_to(source).as_posix()
        target = folder / name
        if target.exists() and file_digest(target) not in (ledger.get(name), file_digest(notebook)):
            kept.append(name)
            continue
        write_atomically(target, notebook.read_bytes())
        ledger[name] = file_digest(target)
    write_state(folder / LEDGER, ledger)
    return kept


def lab(book: Book, folder: Path, jobs: int | None, launch: bool) -> int:
    book.refuse_as_destination(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with built_site(book, jobs) as site:
        for name in copy_notebooks(site / "notebooks", folder):
            print(f"Kept your own {name}. Rename it to get a fresh copy.")
    print(f"The notebooks are in {folder.resolve()}", flush=True)
    return subprocess.call([sys.executable, "-m", "jupyterlab"], cwd=folder) if launch else 0
