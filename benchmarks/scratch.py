"""A throwaway copy of the checkout, so that a benchmark never touches its files."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@contextlib.contextmanager
def scratch_copy() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        ignored = shutil.ignore_patterns(".*", "_build", "notebooks", "__pycache__")
        yield shutil.copytree(ROOT, Path(folder) / "book", ignore=ignored)


def run(
    book: Path, module: str, *arguments: str, **variables: str
) -> subprocess.CompletedProcess[str]:
    """``python -m module`` in the copy, which then imports the copy's own library."""
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.run(
        command, cwd=book, env=os.environ | variables, capture_output=True, text=True
    )
