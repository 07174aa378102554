"""The LaTeX and the links of withheld text. Sphinx never sees it, so they are checked here."""

from collections.abc import Iterator

from ..book.chapter import LINK, Chapter
from ..book.markdown import formulas_in
from ..formulas.mathjax import latex_faults
from ..run.execution import Outputs
from .links import Links
from .passages import targets_in
from .withholding import markdown_in


def unpublished_faults(whole: Chapter, outputs: Outputs, name: str, links: Links) -> Iterator[str]:
    results = iter(outputs)
    texts = [
        (cell.line, text)
        for cell in whole.cells
        for text in (
            [*map(markdown_in, next(results)), cell.caption] if cell.is_code else [cell.text]
        )
    ]
    formulas = [(line, formula) for line, text in texts for formula in formulas_in(text)]
    for (line, _), fault in zip(formulas, latex_faults([f for _, f in formulas]), strict=True):
        if fault:
            yield f"{whole.place(line)}: {fault}"
    cells = (cell for chapter in links.chapters.values() for cell in chapter.cells)
    named = {f"#{target}" for cell in cells for target in targets_in(cell)}
    for line, text in texts:
        for _, target in LINK.findall(text):
            if not ("://" in target or target in named or links.destination(name, target)[0]):
                yield f"{whole.place(line)}: the link {target} leads nowhere"
