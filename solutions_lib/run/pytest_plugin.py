"""The entry point for pytest. Every project that shares the environment loads it.

So it imports little, and changes nothing outside a book.
"""

from pathlib import Path

import pytest

from ..book.source import Book, BookError
from .tuning import tune_process


def pytest_configure(config: pytest.Config) -> None:
    if not Book.around(config.rootpath):
        return
    tune_process()
    if not getattr(config.option, "nbval_kernel_name", None):
        config.option.nbval_current_env = True  # Another "python3" kernel must not win.


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    """A book's single file runs on one worker anyway, so spare the workers' start-up."""
    is_single = len(config.args) == 1 and not Path(config.args[0]).is_dir()
    return 0 if is_single and Book.around(config.rootpath) else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".md" or not (book := Book.around(file_path.parent)):
        return None
    try:
        if file_path not in book.pages and not any(map(file_path.is_relative_to, book.folders)):
            return None
    except BookError as error:
        raise parent.CollectError(str(error)) from None
    from .bridge import ChapterFile

    return ChapterFile.from_parent(parent, path=file_path, book=book)


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """A book's built notebooks are run only when they are asked for by name."""
    if collection_path.name == "_build" and Book.around(collection_path.parent):
        return True
    return None
