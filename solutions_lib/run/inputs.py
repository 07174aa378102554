"""Inside a kernel: noting every file that a chapter reads, so that the cache can follow it."""

import importlib.util
import os
import site
import sys
import threading
from pathlib import Path
from typing import Any

from ..book.files import file_digest
from ..book.source import PACKAGE

_read: dict[str, str] = {}  # Each file's digest when it was first read.
_written: set[str] = set()
_LISTINGS = ("os.listdir", "os.scandir")
_noting = threading.local()


def _path_read(event: str, arguments: tuple[Any, ...]) -> str | None:
    """The file or folder that an audit event reads."""
    if not isinstance(arguments[0], str | bytes | os.PathLike):
        return None
    path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100, as it resolves no link
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC):
        _written.add(path)
        return None
    if Path(path).match("fontlist-*.json"):
        return None  # Matplotlib's own cache, which the first kernels on a machine race to write.
    if event in _LISTINGS and path in (*sys.path, str(Path.cwd())):
        return None  # Every import lists these.
    if path.endswith(f".{sys.implementation.cache_tag}.pyc"):
        return importlib.util.source_from_cache(path)
    return path


def note_reads() -> None:
    # The cache knows installed packages by their versions, and the library by its own digest.
    known = [*site.getsitepackages(), site.getusersitepackages(), Path(os.__file__).parent, PACKAGE]
    ignored = tuple(f"{folder}{os.sep}" for folder in (*known, "/proc", "/sys"))

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect", *_LISTINGS) or getattr(_noting, "on", False):
            return
        _noting.on = True  # Taking a digest opens the file too.
        try:
            path = _path_read(event, arguments)
            if path and path not in _read and not f"{path}{os.sep}".startswith(ignored):
                _read[path] = file_digest(Path(path))
        except ValueError:  # Bytecode outside a cache folder, which has no source to follow.
            pass
        finally:
            _noting.on = False

    sys.addaudithook(hook)


def noted_reads() -> dict[str, str]:
    """The digest of each. A file that the chapter also wrote counts as the chapter left it."""
    return {p: file_digest(Path(p)) if p in _written else then for p, then in _read.copy().items()}
