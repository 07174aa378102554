"""Each page as it is printed, whole and as a problem sheet. ``solutions pdf`` joins them."""

import json
import posixpath
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

from .latex import is_math
from .markup import html_of
from .nodes import Attempt, ChapterTools, Fold, Folds, MathStyles


@dataclass(frozen=True)
class PrintedPage:
    """HTML whose addresses are relative to the site's root."""

    title: str
    whole: str
    problems: str
    styles: list[str]

    @staticmethod
    def _file(doctrees: Path, name: str) -> Path:
        return doctrees / "print" / f"{name}.json"

    @classmethod
    def load(cls, doctrees: Path, name: str) -> "PrintedPage":
        return cls(**json.loads(cls._file(doctrees, name).read_bytes()))

    def save(self, doctrees: Path, name: str) -> None:
        file = self._file(doctrees, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(asdict(self)), encoding="utf-8")


def printed_anchor(page: str, target: str = "") -> str:
    """All pages go into one document, so each anchor gets its page's name in front."""
    return "--".join(filter(None, [page.replace("/", "-"), target]))


def _remove(document: nodes.document, is_unwanted: Callable[[Any], bool]) -> None:
    for node in list(document.findall(lambda n: isinstance(n, nodes.Element) and is_unwanted(n))):
        node.parent.remove(node)


def _is_for_the_screen(node: nodes.Element) -> bool:
    classes = {"code", "repeated"} if isinstance(node, Fold) else {"toctree-wrapper", "practise"}
    return isinstance(node, Attempt | ChapterTools | MathStyles) or bool(
        classes & {*node["classes"]}
    )


def _is_beside_the_problems(node: nodes.Element) -> bool:
    is_outermost = isinstance(node.parent, nodes.section) and node.parent.parent is node.document
    is_kept = isinstance(node, nodes.title) or "exercise" in node["classes"]
    return isinstance(node, Folds) or (is_outermost and not is_kept)


def _join_addresses(document: nodes.document, name: str) -> None:
    def from_root(address: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), address))

    for node in document.findall(nodes.Element):
        node["ids"] = [printed_anchor(name, target) for target in node["ids"]]
        if isinstance(node, nodes.image) and ":" not in node["uri"]:
            node["uri"] = from_root(node["uri"])
        elif "refid" in node:
            node["refid"] = printed_anchor(name, node["refid"])
        elif isinstance(node, nodes.reference) and node.get("internal"):
            file, _, target = node["refuri"].partition("#")
            page = from_root(file).removesuffix(".html") if file else name
            node["refuri"] = f"#{printed_anchor(page, target)}"


def save_printed(
    app: Sphinx, name: str, _: str, context: dict[str, Any], document: nodes.document | None
) -> None:
    """The page's own HTML is written by now, so its document may be cut down."""
    if document is None or not isinstance(app.builder, StandaloneHTMLBuilder):
        return
    _remove(document, _is_for_the_screen)
    _join_addresses(document, name)
    next(document.findall(nodes.section), document)["ids"].append(printed_anchor(name))
    for node in document.findall(nodes.Element):
        if is_math(node):
            node.delattr("html")
    for fold in document.findall(Fold):
        fold["open"] = True
    whole = html_of(app.builder, document)
    _remove(document, _is_beside_the_problems)
    for link in list(document.findall(nodes.reference)):
        link.parent.replace(link, link.children)
    styles = [str(sheet.filename) for sheet in context["css_files"]]
    page = PrintedPage(context["title"], whole, html_of(app.builder, document), styles)
    page.save(Path(app.doctreedir), name)
