"""A variant of a drill as document nodes, laid out as an exercise is.

Sphinx would take minutes over them all, so MyST's own renderer parses each cell directly.
"""

from collections.abc import Iterator
from typing import Any

from docutils import nodes
from docutils.utils import new_document
from myst_parser.mdit_to_docutils.base import DocutilsRenderer
from myst_parser.parsers.mdit import create_md_parser

from ..book.chapter import Cell
from ..book.markdown import SYNTAX
from ..run.drills import CheckedVariant
from ..run.outputs import Output
from .contents import FailedChecksError
from .latex import checked_math
from .layout import ExerciseLayout, Piece, keep_punctuation_with_math, mark_confirmed
from .links import PageLinks
from .nodes import VariantBody
from .pages import shown_prose

_PARSER = create_md_parser(SYNTAX.copy(all_links_external=True), DocutilsRenderer)


def _parsed(text: str, line: int, renderer: DocutilsRenderer) -> list[nodes.Node]:
    with renderer.current_node_context(holder := nodes.container()):
        renderer.nested_render_text(text, line - 1)
    return list(holder.children)


def _prose(cell: Cell, renderer: DocutilsRenderer) -> Piece:
    body = _parsed(shown_prose(cell), cell.line, renderer)
    if not (cell.heading and body and isinstance(rubric := body[0], nodes.rubric)):
        return Piece(cell, body)
    rubric.delattr("level")
    return Piece(cell, body[1:], None if cell.heading.opens_exercise else rubric)


def _code(cell: Cell, outputs: list[Output], renderer: DocutilsRenderer) -> Piece:
    # With no raw source, Sphinx leaves the code as plain text.
    code = nodes.container("", nodes.literal_block("", cell.source), classes=["cell_input"])
    shown = nodes.container("", code, classes=["cell", "tag_checked"])
    if results := "\n\n".join(output["data"]["text/markdown"] for output in outputs):
        shown += nodes.container(
            "", *_parsed(results, cell.line, renderer), classes=["cell_output"]
        )
    return Piece(cell, [shown])


def _dead_links(body: VariantBody, checked: CheckedVariant, links: PageLinks) -> Iterator[str]:
    """Points each link within the book at its page, and lists those that lead nowhere."""
    for link in body.findall(nodes.reference):
        if ":" in (target := link["refuri"]):
            continue
        if address := links.address(target):
            link["refuri"], link["internal"] = address, True
        else:
            yield f"{checked.variant.place(link.line or 1)}: the link {target} leads nowhere"


def variant_document(checked: CheckedVariant, links: PageLinks, settings: Any) -> nodes.document:
    """A document that holds one ``VariantBody``."""
    variant, outputs = checked.variant, iter(checked.outputs)
    document = new_document(str(variant.path), settings)
    renderer = DocutilsRenderer(_PARSER)
    renderer.setup_render({**_PARSER.options, "document": document}, {})
    pieces = [
        _code(cell, next(outputs), renderer) if cell.is_code else _prose(cell, renderer)
        for cell in variant.exercise.cells
    ]
    if complaint := next(
        (m for p in pieces for n in p.body for m in n.findall(nodes.system_message)), None
    ):
        raise FailedChecksError(f"{variant.place(complaint.line or 1)}: {complaint[0].astext()}")
    layout = ExerciseLayout(variant.exercise, pieces, checked.records, links.typing_help)
    body = VariantBody("", *layout.laid_out(), number=variant.number, mark=variant.mark)
    document += body
    if faults := [*checked_math(variant, document), *_dead_links(body, checked, links)]:
        raise FailedChecksError("\n".join(faults))
    mark_confirmed(document, checked.report.confirmed_rows())
    keep_punctuation_with_math(document)
    for node in body.findall(nodes.Element):  # A link names a variant, and no place within it.
        node["ids"], node["names"] = [], []
    return document
