"""The Sphinx extension. It makes ``jupyter-book build .`` as strict as ``solutions build``."""

from typing import Any

from sphinx.application import Sphinx

from ..book.source import BookError
from . import checking, rendering, upkeep
from .contents import Contents, FailedChecksError
from .settings import configure, keep_answers_out


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("solutions_command_through", None, "", [str])
    try:
        contents = Contents(app)
        configure(app, contents.book)
        if contents.holding.pages:
            keep_answers_out(app)
        upkeep.setup(app, contents)
    except BookError as error:
        raise FailedChecksError(str(error)) from None
    checking.setup(app, contents)
    rendering.setup(app, contents)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
