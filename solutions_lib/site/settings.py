"""The Sphinx settings that every checked book needs, so that ``_config.yml`` can stay short."""

import re
from typing import Any

from jupyter_book.config import yaml_to_sphinx
from sphinx.application import Sphinx

from ..book.source import Book

EXTENSIONS = [
    "myst_nb",
    "jupyter_book",
    "sphinx_book_theme",
    "sphinx_comments",
    "sphinx_copybutton",
    "sphinx_external_toc",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
]
# An author's own value in _config.yml wins over these.
DEFAULTS = {
    "author": "",
    "copyright": "",
    "add_module_names": False,
    "autodoc_member_order": "bysource",
    "autodoc_typehints": "none",
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_show_search_summary": False,  # Excerpts would give solutions away, and fail from disk.
    "html_use_index": False,
    "myst_enable_extensions": ["colon_fence", "dollarmath"],
    "myst_ref_domains": ["std"],  # So that #posterior is a theorem, not a method of that name.
    "nb_code_prompt_hide": "Hide the code",
    "nb_code_prompt_show": "Show the code",
    "nb_merge_streams": True,
    "nb_render_markdown_format": "myst",
    "numfig": False,
    "toc_object_entries": False,
    "use_jupyterbook_latex": False,
    "use_multitoc_numbering": False,
}
THEME_DEFAULTS = {
    "footer_content_items": [],
    "home_page_in_toc": False,
    "repository_url": "",
    "use_download_button": False,
    "use_fullscreen_button": False,
}
# The extension runs the chapters itself, and hands myst-nb the executed notebooks.
FIXED = {
    "nb_custom_formats": {".md": "solutions_lib.site.pages.read_prepared"},
    "nb_execution_mode": "off",
}
_SWITCHED = {
    "use_jupyterbook_latex": "sphinx_jupyterbook_latex",
    "use_multitoc_numbering": "sphinx_multitoc_numbering",
}
_EXAMPLE = re.compile(r"^(Examples?:\s*)? *>>>.*(\n.+)*", re.M)


def configure(app: Sphinx, book: Book) -> None:
    for extension in EXTENSIONS:
        app.setup_extension(extension)
    # A warning must fail at once: after --keep-going, an unchanged second run would pass.
    app.warningiserror, app.keep_going = True, False

    translated, direct, _ = yaml_to_sphinx(book.config)
    chosen = translated | direct
    # Without a list, Sphinx would sweep in the README, the docs and a virtual environment.
    included = [page.relative_to(book.root).as_posix() for page in book.pages]
    included += [f"{folder.relative_to(book.root).as_posix()}/**" for folder in book.folders]
    for name, value in (DEFAULTS | {"include_patterns": included}).items():
        if name not in chosen:
            app.config[name] = value
    for switch, extension in _SWITCHED.items():  # Jupyter Book has already listed them.
        if not app.config[switch] and extension in app.config.extensions:
            app.config.extensions.remove(extension)
    for name, value in FIXED.items():
        app.config[name] = value

    theme = translated["html_theme_options"] | chosen["html_theme_options"]
    button = {"use_repository_button": bool(theme.get("repository_url"))}
    app.config.html_theme_options |= {
        name: value for name, value in (THEME_DEFAULTS | button).items() if name not in theme
    }


def _drop_examples(app: Sphinx, *arguments: Any) -> None:
    lines = arguments[-1]
    lines[:] = _EXAMPLE.sub("", "\n".join(lines)).split("\n")


def keep_answers_out(app: Sphinx) -> None:
    """Sphinx would copy each page's file whole, and docstrings' examples solve exercises."""
    app.config.html_copy_source = False
    app.connect("autodoc-process-docstring", _drop_examples, priority=100)
