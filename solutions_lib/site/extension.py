"""The Sphinx extension. It makes ``jupyter-book build .`` as strict as ``solutions build``."""

from typing import Any

from sphinx.application import Sphinx

from ..book.source import BookError
from . import checking, rendering, upkeep
from .contents import Contents, FailedChecksError
from .settings import configure


def setup(app: Sphinx) -> dict[str, Any]:
    contents = Contents(app)
    try:
        configure(app, contents.book)
    except BookError as error:
        raise FailedChecksError(str(error)) from None
    checking.setup(app, contents)
    rendering.setup(app, contents)
    upkeep.setup(app, contents)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
