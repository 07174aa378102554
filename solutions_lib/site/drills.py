"""The drills in a site: their pages, the scripts with their variants, and the links to them."""

import json
from pathlib import Path
from typing import Any, TypedDict

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.writers import html5_polyglot
from sphinx.application import Sphinx

from ..book.chapter import Chapter, anchor
from ..book.proofreading.report import Fate
from ..run.drills import CheckedDrill
from .boxes import spoken
from .contents import Contents
from .links import PageLinks
from .markup import html_of
from .nodes import ChapterTools
from .variants import variant_document
from .withholding import statement_only

FOLDER = "_static/drills"


class Summary(TypedDict):
    """An item of ``drills.json``."""

    id: str
    title: str
    page: str
    anchor: str
    confirmed: int  # Relations in the text, over all its variants.
    variants: list[dict[str, Any]]


def summary(page: str, checked: CheckedDrill) -> Summary:
    relations = [relation for own in checked.variants for relation in own.report.relations]
    variants = [own.variant for own in checked.variants]
    return Summary(
        id=checked.drill.number,
        title=spoken(checked.drill.title),
        page=page,
        anchor=anchor(checked.drill.number),
        confirmed=sum(relation.fate is Fate.CONFIRMED for relation in relations),
        variants=[{"number": v.number, "mark": v.mark, "answers": v.answers} for v in variants],
    )


def script_of(number: str) -> str:
    return f"{FOLDER}/{number}.js"


def _write_script(app: Sphinx, checked: CheckedDrill, documents: list[nodes.document]) -> None:
    variants = [
        {"mark": own.variant.mark, "html": html_of(app.builder, written)}
        for own, written in zip(checked.variants, documents, strict=True)
    ]
    script = Path(app.outdir) / script_of(checked.drill.number)
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text(f"document.currentScript.receive({json.dumps(variants)});", "utf-8")


def fill_page(
    app: Sphinx, document: nodes.document, drills: list[CheckedDrill], links: PageLinks, held: bool
) -> None:
    """The page shows each drill's first variant. A script holds them all, for offline use.

    A held page has that variant's statement alone, though every variant is still read.
    """
    settings = get_default_settings(Parser, html5_polyglot.Writer)
    settings.env = app.env
    for checked in drills:
        number = checked.drill.number
        documents = [variant_document(variant, links, settings) for variant in checked.variants]
        if held:
            documents = [variant_document(statement_only(checked.variants[0]), links, settings)]
        else:
            _write_script(app, checked, documents)
        section = next(s for s in document.findall(nodes.section) if anchor(number) in s["ids"])
        section["ids"].sort(key=lambda name: name != anchor(number))
        section["classes"] += ["exercise", "drill"]
        section += documents[0].children[0].deepcopy()


def _link(text: str, address: str) -> nodes.reference:
    return nodes.reference("", text, refuri=address, internal=True)


def lead_to_drills(document: nodes.document, chapter: Chapter, links: PageLinks) -> None:
    sections = {section["ids"][0]: section for section in document.findall(nodes.section)}
    for exercise in chapter.exercises:
        if drill := links.nearest_drill(exercise):
            name = f"Drill {drill.number}: {spoken(drill.title)}"
            link = _link(name, str(links.address(f"#{anchor(drill.number)}")))
            offer = nodes.paragraph("", "For more practice: ", link, classes=["practise"])
            sections[anchor(exercise.number)] += offer
    if (address := links.own_drills) and (tools := next(document.findall(ChapterTools), None)):
        tools += nodes.inline("", "", _link("Drills", address))


def book_drills(contents: Contents) -> list[dict[str, Any]]:
    """What every page knows of the drills. It does not change with their variants."""
    chapters = {e.lecture: name for name, c in contents.chapters.items() for e in c.exercises}
    return [
        {
            "id": drill.number,
            "page": name,
            "anchor": anchor(drill.number),
            "title": f"Drill {drill.number}: {spoken(drill.title)}",
            "script": script_of(drill.number),
            "chapter": (home := chapters.get(drill.lecture, name)),
            "lecture": spoken(contents.chapters[home].title),
        }
        for name, chapter in contents.chapters.items()
        for drill in chapter.drills
    ]
