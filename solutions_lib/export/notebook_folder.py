"""The reader's folder of notebooks. Whatever they have typed in it is never overwritten."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from ..book.files import LEDGER, file_digest, read_state, write_atomically, write_state

# Version 0.1's ledger holds digests of bytes, which opening a notebook changes.
_RELEASED_CELLS = Path(__file__).with_name("notebooks-0.1.json")


def cells_digest(file: Path) -> str:
    """Of what was typed. Opening, running and saving a notebook leave it as it was."""
    try:
        cells = [
            [
                cell["cell_type"],
                text,
                cell["metadata"].get("tags") or [],
                cell.get("attachments") or {},
            ]
            for cell in read_state(file)["cells"]
            if (text := "".join(cell["source"]))
        ]
    except (TypeError, KeyError, AttributeError, OSError):  # It is no notebook.
        return file_digest(file)
    return hashlib.sha256(json.dumps(cells, sort_keys=True).encode()).hexdigest()


def _is_untouched(target: Path, entry: Any, fresh: Path) -> bool:
    if target.is_symlink():
        return False
    if isinstance(entry, dict):
        return cells_digest(target) in (entry.get("cells"), cells_digest(fresh))
    known = [cells_digest(fresh), *json.loads(_RELEASED_CELLS.read_bytes())]
    return file_digest(target) == entry or cells_digest(target) in known


def copy_notebooks(source: Path, folder: Path) -> tuple[list[Path], list[str]]:
    """Bring those that are missing or untouched up to date.

    Returns the files that were written, and the names of those that the reader has changed.
    """
    ledger = read_state(folder / LEDGER)
    ledger = ledger if isinstance(ledger, dict) else {}
    written, kept = [], []
    try:
        for fresh in sorted(source.rglob("*.ipynb")):
            name = fresh.relative_to(source).as_posix()
            target = folder / name
            entry = {"cells": cells_digest(fresh), "file": file_digest(fresh)}
            if os.path.lexists(target) and not _is_untouched(target, ledger.get(name), fresh):
                kept.append(name)
            elif not target.exists() or ledger.get(name) != entry:
                write_atomically(target, fresh.read_bytes())
                ledger[name] = entry
                written.append(target)
    finally:
        write_state(folder / LEDGER, ledger)
    return written, kept
