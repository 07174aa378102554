"""Digests of files, and state on disk that a crash or a full disk cannot leave half written."""

import hashlib
import json
import os
import uuid
from pathlib import Path
from typing import Any

# The files by which a site's folder and a lab folder are known.
MANIFEST = ".solutions-files.json"
LEDGER = ".solutions-notebooks.json"


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, or of the names in a folder. Empty if there is nothing to read."""
    try:
        if path.is_dir():
            return hashlib.sha256(
                json.dumps(sorted(p.name for p in path.iterdir())).encode()
            ).hexdigest()
        if not path.is_file():  # Reading a pipe or a device might never end.
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_state(path: Path, state: Any) -> None:
    write_atomically(path, json.dumps(state, indent=1).encode())


def read_state(path: Path) -> Any:
    """None if the file is missing, empty or not JSON."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
