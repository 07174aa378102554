"""Laying out a parsed chapter: folded hints and solutions, answer boxes and download links."""

import html
import json
import re

from docutils import nodes
from sphinx import addnodes

from ..book.chapter import EXERCISE_HEADING, anchor
from ..run.results import Record, answers_of, unobvious_symbols


def _raw(markup: str) -> nodes.raw:
    return nodes.raw("", markup, format="html")


def _math(latex: str) -> str:
    return rf'<span class="math">\({html.escape(latex)}\)</span>'


def answer_box(record: Record) -> str:
    key, name = record["key"], html.escape(record["id"])
    prompt = f"({record['part']}) " * bool(record["part"]) + _math(record["label"])
    glossary = "".join(
        f" <code>{html.escape(typed)}</code> is {_math(latex)}."
        for typed, latex in unobvious_symbols(key).items()
    )
    identity = f'id="box-{name}" aria-label="Answer {name}"'
    if "choices" in key:
        options = "".join(
            f"<option>{html.escape(choice)}</option>" for choice in sorted(key["choices"])
        )
        field = f'<select {identity}><option value="">Choose…</option>{options}</select>'
    else:
        field = (
            f'<input {identity} type="text" autocomplete="off" autocapitalize="off" '
            f'spellcheck="false" aria-describedby="help-{name}">'
        )
    return (
        f'<form class="answer-box" data-id="{name}" data-key="{html.escape(json.dumps(key))}">'
        f'<label for="box-{name}">{prompt}</label>{field}<button>Check</button>'
        f'<p class="help" id="help-{name}"><span></span>{glossary}</p>'
        '<p class="reply" role="status"></p></form>'
    )


def _subsection(section: nodes.section) -> nodes.Element:
    """A part of a solution, or a note on a common mistake. Neither belongs in the contents."""
    title, *body = section.children
    words = list(title.children)
    if title.astext().startswith("Common mistake"):
        return nodes.admonition(
            "", nodes.title("", "", *words), *body, classes=["mistake", "warning"]
        )
    if title.astext().endswith("(argued)"):
        words[-1] = nodes.Text(words[-1].astext().removesuffix("(argued)"))
        words.append(nodes.inline("", "argued", classes=["argued"]))
    return nodes.compound("", nodes.rubric("", "", *words), *body, classes=["part"])


def _folded(section: nodes.section) -> list[nodes.Node]:
    title, *body = section.children
    name = title.astext()
    return [
        _raw(f'<details class="fold {name.lower()}"><summary>{name}</summary><div>'),
        *(_subsection(node) if isinstance(node, nodes.section) else node for node in body),
        _raw("</div></details>"),
    ]


def _keep_punctuation_with_math(document: nodes.document) -> None:
    """A browser would start a new line with the full stop after a formula."""
    for formula in list(document.findall(nodes.math)):
        parent, index = formula.parent, formula.parent.index(formula)
        after = parent.children[index + 1] if index + 1 < len(parent) else None
        if isinstance(after, nodes.Text) and (marks := re.match(r"[.,;:?)]+", after)):
            parent[index + 1] = nodes.Text(after[marks.end() :])
            parent[index] = nodes.inline(
                "", "", formula, nodes.Text(marks[0]), classes=["unbroken"]
            )


def lay_out(
    document: nodes.document, records: list[Record], downloads: dict[str, str], notation: str
) -> None:
    _keep_punctuation_with_math(document)
    for section in list(document.findall(nodes.section)):
        if not (heading := EXERCISE_HEADING.match(section[0].astext())):
            continue
        number, target = heading[1], anchor(heading[1])
        section["ids"] = [target]
        section["classes"].append("exercise")
        # The search matches index entries, so that "20.1" alone finds the exercise.
        entries = [
            ("single", text, target, "main", None)
            for text in (number, f"Exercise {number}", heading[2])
        ]
        section.insert(1, addnodes.index(entries=entries))
        boxes = [answer_box(record) for record in answers_of(number, records)]
        for part in [child for child in section.children if isinstance(child, nodes.section)]:
            if part[0].astext() in ("Hint", "Solution"):
                panel = (
                    '<div class="answer-boxes"><p class="title">Check your answer '
                    f'<a href="{notation}#typing-answers">How to type it</a></p>'
                    f"{''.join(boxes)}</div>"
                )
                section.replace(part, [_raw(panel if boxes else ""), *_folded(part)])
                boxes = []
    if downloads:
        links = "".join(
            f'<a href="{html.escape(path)}" download>{name}</a>' for name, path in downloads.items()
        )
        next(document.findall(nodes.section)).insert(
            1, _raw(f'<p class="chapter-tools">{links}</p>')
        )
