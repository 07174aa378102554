"""The HTML of a page's own nodes, and of its math."""

import json
from html import escape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from .nodes import (
    AnswerBox,
    Attempt,
    ChapterTools,
    Fold,
    Folds,
    Glossary,
    MathStyles,
    Part,
    Prompt,
    Tick,
    VariantBody,
)

Markup = tuple[str, str]  # What comes before a node's children, and what comes after them.


def _part(writer: HTML5Translator, node: Part) -> Markup:
    start = writer.starttag(node, "div", CLASS="part")
    if node["ids"]:
        title = f"Link to {escape(node['name'])}"
        start += f'<a class="headerlink" href="#{node["ids"][0]}" aria-label="{title}">#</a>'
    return start, "</div>"


def _fold(writer: HTML5Translator, node: Fold) -> Markup:
    state: dict[str, Any] = {"open": "open"} if node.get("open") else {}
    start = writer.starttag(node, "details", CLASS="fold", **state)
    return f"{start}<summary>{escape(node['title'])}</summary><div>", "</div></details>"


def _folds(writer: HTML5Translator, node: Folds) -> Markup:
    return '<div class="folds">', "</div>"


def _attempt(writer: HTML5Translator, node: Attempt) -> Markup:
    link = ""
    if node["help"] and any("choices" not in box["key"] for box in node.findall(AnswerBox)):
        link = f'<p class="typing-help"><a href="{escape(node["help"])}">How to type it</a></p>'
    return '<div class="answer-boxes">', f"{link}</div>"


def _answer_box(writer: HTML5Translator, node: AnswerBox) -> Markup:
    data = f'data-id="{escape(node["result"])}" data-key="{escape(json.dumps(node["key"]))}"'
    return f'<form class="answer-box" {data}>', '<p class="reply" role="status"></p></form>'


def _prompt(writer: HTML5Translator, node: Prompt) -> Markup:
    box = node.parent
    name = escape(box["result"])
    if "choices" in box["key"]:
        options = "".join(
            f"<option>{escape(text)}</option>" for text in sorted(box["key"]["choices"])
        )
        field = (
            f'<select class="attempt" id="box-{name}" autocomplete="off">'
            f'<option value="">Choose…</option>{options}</select><button>Check</button>'
        )
    else:
        field = (
            f'<textarea class="attempt" id="box-{name}" rows="1" autocomplete="off" '
            f'autocapitalize="off" spellcheck="false" aria-describedby="help-{name}"></textarea>'
            '<button>Check</button><div class="preview"></div>'
        )
    # A label such as "H₀" says little to someone who cannot see the question above it.
    words = f'<span class="visually-hidden">{escape(box["question"])}</span>'
    return f'<label for="box-{name}">{words}<span aria-hidden="true">', f"</span></label>{field}"


def _glossary(writer: HTML5Translator, node: Glossary) -> Markup:
    return f'<p class="help" id="help-{escape(node.parent["result"])}"><span></span>', "</p>"


def _tick(writer: HTML5Translator, node: Tick) -> Markup:
    box = f'<input type="checkbox" autocomplete="off" data-id="{escape(node["result"])}">'
    return f'<label class="tick">{box} I have worked through {escape(node["name"])}', "</label>"


def _variant(writer: HTML5Translator, node: VariantBody) -> Markup:
    data = f'data-number="{node["number"]}" data-mark="{node["mark"]}"'
    return f'<div class="variant" {data}>', "</div>"


def _chapter_tools(writer: HTML5Translator, node: ChapterTools) -> Markup:
    up = "../" * writer.builder.current_docname.count("/")
    links = "".join(
        f'<a href="{escape(up + path)}" data-path="{escape(path)}" download>{escape(label)}</a>'
        for label, path in node["downloads"].items()
    )
    return f'<p class="chapter-tools">{links}', "</p>"


def _math_styles(writer: HTML5Translator, node: MathStyles) -> Markup:
    return f"<style>{node['css']}", "</style>"


def _write_math(writer: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    r"""The LaTeX as it was checked. Sphinx wraps a display in ``split``, where ``\tag`` fails."""
    is_display = isinstance(node, nodes.math_block)
    tag = "div" if is_display else "span"
    latex = f"\\[{node.astext()}\n\\]" if is_display else rf"\({node.astext()}\)"
    attributes: dict[str, Any] = {"class": "math notranslate nohighlight"}
    if node.get("rows"):
        attributes["data-confirmed-rows"] = " ".join(map(str, node["rows"]))
    if "html" in node:
        attributes["data-latex"] = latex
    writer.body.append(writer.starttag(node, tag, "", **attributes))
    if isinstance(node, nodes.math_block) and node.get("number"):
        writer.body.append(f'<span class="eqno">({get_node_equation_number(writer, node)})</span>')
    writer.body.append(f"{node.get('html') or escape(latex, quote=False)}</{tag}>")
    raise nodes.SkipNode


_WRITERS = {
    AnswerBox: _answer_box,
    Attempt: _attempt,
    ChapterTools: _chapter_tools,
    Fold: _fold,
    Folds: _folds,
    Glossary: _glossary,
    MathStyles: _math_styles,
    Part: _part,
    Prompt: _prompt,
    Tick: _tick,
    VariantBody: _variant,
}


def _visit(writer: HTML5Translator, node: nodes.Element) -> None:
    before, after = _WRITERS[type(node)](writer, node)  # type: ignore[operator]
    writer.body.append(before)
    writer.context.append(after)


def _depart(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append(writer.context.pop())


def html_of(builder: Builder, document: nodes.document) -> str:
    writer: Any = builder.create_translator(document, builder)
    document.walkabout(writer)
    return "".join(writer.fragment)


def setup(app: Sphinx) -> None:
    for kind in _WRITERS:
        app.add_node(kind, html=(_visit, _depart))
    for math in (nodes.math, nodes.math_block):
        app.add_node(math, override=True, html=(_write_math, None))
