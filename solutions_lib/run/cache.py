"""Runs without faults, kept on disk for as long as nothing that they depend on changes."""

import dataclasses
import functools
import importlib.metadata
import json
import os
import site
import sys
import threading
from pathlib import Path
from typing import Any

from ..book.chapter import Chapter
from ..book.files import file_digest, read_state, write_state
from ..book.source import Book
from ..formulas.notation import FILE_NAME as NOTATION
from .execution import Run, digest, execute

# Python reads these itself, if anything does, and the kernel notes what Python reads.
_NOT_DATA = (".md", ".py", ".pyi", ".ipynb", ".pdf", ".html", ".log")
_FOLDERS_THAT_NEVER_RUN = ("site", "export")


def _installed_packages() -> list[str]:
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    folders += filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return sorted(
        digest([package.read_text("METADATA") or package.read_text("PKG-INFO")])
        for package in importlib.metadata.distributions(path=folders)
    )


def are_unchanged(inputs: dict[str, str]) -> bool:
    return all(file_digest(Path(path)) == then for path, then in inputs.items())


def write_sealed(file: Path, key: str, run: dict[str, Any]) -> None:
    stored = json.loads(json.dumps(run))
    write_state(file, {"seal": digest([key, stored]), "run": stored})


def read_sealed(file: Path, key: str) -> dict[str, Any] | None:
    """A run that was stored under this key, if its ``inputs`` are as they were."""
    match read_state(file):
        # The seal covers the run too, so a damaged file is not believed.
        case {"seal": seal, "run": run} if seal == digest([key, run]):
            return run if are_unchanged(run["inputs"]) else None
    return None


class Runs:
    """A run is reused if its key is the same and every file that it read is unchanged."""

    def __init__(self, book: Book, folder: Path):
        self.book, self.folder, self.stop = book, folder, threading.Event()
        self._digest = functools.cache(file_digest)

    @functools.cached_property
    def surroundings(self) -> str:
        library = self.book.library
        code = [
            (file.relative_to(library).as_posix(), file_digest(file))
            for file in sorted(library.rglob("*.*"))
            if file.suffix in (".py", ".js", ".json")
            and file.relative_to(library).parts[0] not in _FOLDERS_THAT_NEVER_RUN
        ]
        seed = os.environ.get("SOLUTIONS_SEED") or "0"
        notation = file_digest(self.book.root / NOTATION)
        return digest(
            [code, notation, _installed_packages(), sys.version, seed, str(self.book.root)]
        )

    def data_files(self, code: str) -> list[tuple[str, str]]:
        """Files that compiled code or another program could read without the kernel's notice."""
        return [
            (str(file), self._digest(file))
            for file in self.book.other_files
            if file.name in code or (file.parent != self.book.root and file.suffix not in _NOT_DATA)
        ]

    def key(self, chapter: Chapter) -> str:
        if not chapter.code:
            return ""
        cells = [(cell.source, bool(cell.caption), bool(cell.alt)) for cell in chapter.code]
        code = "\n".join(cell.source for cell in chapter.code)
        return digest([self.surroundings, self.data_files(code), cells])

    def file(self, chapter: Chapter) -> Path:
        return self.folder / chapter.path.relative_to(self.book.root).with_suffix(".json")

    def store(self, chapter: Chapter, run: Run) -> None:
        write_sealed(self.file(chapter), self.key(chapter), dataclasses.asdict(run))

    def run(self, chapter: Chapter) -> Run:
        """From the cache, or else from a fresh kernel. A fault raises a BookError."""
        if not chapter.code:
            return Run()
        if stored := read_sealed(self.file(chapter), self.key(chapter)):
            return Run.from_json(stored)
        self.store(chapter, run := execute(chapter, self.book, self.stop))
        return run
