"""``solutions lab``: the notebooks in a working folder, opened in JupyterLab."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.sign import NotebookNotary

from ..book.source import BOOK_VARIABLE, Book, BookError
from ..site.publishing import built_site
from .notebook_folder import copy_notebooks


def _trust(notebooks: list[Path]) -> None:
    """Their outputs were made on this machine. Unsigned, their sliders would be stills."""
    notary = NotebookNotary()
    notary.log.setLevel("WARNING")  # Or it announces its first key.
    for file in notebooks:
        notary.sign(nbformat.read(file, nbformat.NO_CONVERT))
    notary.store.close()


def _update(book: Book, folder: Path, jobs: int | None) -> None:
    with built_site(book, jobs) as site:
        written, kept = copy_notebooks(site / "notebooks", folder)
    _trust(written)
    for name in kept:
        print(f"Kept your own {name}. Rename it to get a fresh copy.")


def _open(book: Book, folder: Path, options: list[str]) -> int:
    # With -y, the first Ctrl-C stops JupyterLab without a question.
    command = [sys.executable, "-m", "jupyterlab", "-y", *options]
    os.environ |= {BOOK_VARIABLE: str(book.root), **book.import_path()}
    os.chdir(folder)
    if os.name == "posix":  # JupyterLab takes this process's place, and so gets its signals.
        os.execv(sys.executable, command)
    process = subprocess.Popen(command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return process.wait()


def lab(book: Book, folder: Path, jobs: int | None, launch: bool, options: list[str]) -> int:
    """``options`` are JupyterLab's."""
    try:
        book.refuse_as_destination(folder)
        folder.mkdir(parents=True, exist_ok=True)
        _update(book, folder, jobs)
    except (BookError, OSError) as error:
        if not (launch and any(folder.glob("*/*.ipynb"))):
            raise
        # The faults themselves would give answers away.
        cause = str(error).splitlines()[0]
        print(
            f"solutions: {cause} The notebooks open as they are; 'solutions build' says more.",
            file=sys.stderr,
        )
    print(f"The notebooks are in {folder.resolve()}", flush=True)
    return _open(book, folder, options) if launch else 0
