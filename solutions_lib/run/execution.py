"""Running a chapter in a fresh kernel, and remembering the outputs of a clean run."""

import functools
import hashlib
import importlib.metadata
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterable
from pathlib import Path

from ..book.chapter import Chapter
from ..book.source import Book, BookError
from .outputs import Output, cell_faults, is_noise

Outputs = list[list[Output]]  # For each code cell, in order.


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()


def execute(chapter: Chapter, book: Book, stop: threading.Event) -> Outputs:
    """Run every cell, and raise a BookError that lists all the faults."""
    import nbformat
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellTimeoutError, DeadKernelError

    cells = [nbformat.v4.new_code_cell(cell.source) for cell in chapter.code]
    # With no folders to search, "python3" can only mean the running interpreter.
    manager = AsyncKernelManager(
        kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
    )
    client = NotebookClient(
        nbformat.v4.new_notebook(cells=cells),
        manager,
        timeout=book.cell_timeout,
        allow_errors=True,
        record_timing=False,
        shutdown_kernel="immediate",
    )
    client.log.setLevel("CRITICAL")
    faults = []
    environment = os.environ | book.kernel_environment()
    with client.setup_kernel(
        cleanup_kc=True, env=environment, cwd=chapter.path.parent, stderr=subprocess.DEVNULL
    ):
        for index, cell in enumerate(chapter.code):
            if stop.is_set():
                raise BookError("The build was interrupted.")
            try:
                client.execute_cell(cells[index], index)
            except (CellTimeoutError, DeadKernelError) as error:
                hung = isinstance(error, CellTimeoutError)
                event = (
                    f"ran past the limit of {book.cell_timeout} s" if hung else "killed its kernel"
                )
                faults.append(f"{chapter.place(cell.line)}: the cell {event}")
                break
            faults += cell_faults(chapter, cell, cells[index].outputs)
            if any(output.output_type == "error" for output in cells[index].outputs):
                break  # Later cells would only report the names that this one left undefined.
    if faults:
        raise BookError("\n".join(faults))
    return [[output for output in cell.outputs if not is_noise(output)] for cell in cells]


class Runs:
    """Clean runs, kept on disk under a digest of all that could change their outputs."""

    def __init__(self, book: Book, folder: Path):
        self.book, self.folder, self.stop = book, folder, threading.Event()

    @functools.cached_property
    def _surroundings(self) -> str:
        library, root = self.book.library, self.book.root
        files = [
            p
            for p in library.rglob("*.*")
            if p.suffix in (".py", ".json") and p.parent.name not in ("site", "export")
        ]
        files += [
            p
            for p in (root / "chapters").rglob("[!.]*")
            if p.is_file() and p.suffix != ".md" and not p.name.endswith("~")
        ]
        packages = ("numpy", "scipy", "sympy", "matplotlib", "ipykernel")
        return digest([
            *(file.read_bytes() for file in sorted(files)),
            *map(importlib.metadata.version, packages),
            sys.version,
            os.environ.get("SOLUTIONS_SEED") or "0",
        ])  # fmt: skip

    def key(self, chapter: Chapter) -> str:
        return digest(
            [self._surroundings, *((c.source, bool(c.caption), bool(c.alt)) for c in chapter.code)]
        )

    def outputs(self, chapter: Chapter) -> Outputs:
        if not chapter.code:
            return []
        file = self.folder / f"{chapter.path.stem}.{self.key(chapter)}.json"
        if not file.exists():
            outputs = execute(chapter, self.book, self.stop)
            self.folder.mkdir(parents=True, exist_ok=True)
            for old in self.folder.glob(f"{chapter.path.stem}.*"):
                old.unlink()
            draft = file.with_suffix(".part")
            draft.write_text(json.dumps(outputs), encoding="utf-8")
            draft.replace(file)
        return list(json.loads(file.read_bytes()))
