"""The two notebooks of a chapter, in plain Markdown that JupyterLab shows as it is."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..answers.schema import Record
from ..book.chapter import LINK, Cell, Chapter, Drill, Exercise, Part
from ..book.givens import givens_of
from ..run.cell_labels import Label, givens_digest, names_changed_by
from ..run.editions import edition
from ..run.execution import Outputs
from ..run.outputs import Output
from ..run.results import answers_of, chapter_records, unobvious_symbols
from .links import LABEL, cell_id, exercise_labels
from .pages import code_cell, markdown_cell, notebook
from .withholding import is_held

Address = Callable[[str], str | None]
NotebookCell = dict[str, Any]
_HOW_TO_EXPLORE = (
    "To explore, change a line marked `# given` and run the notebook again: your results then "
    "appear beside the book's. Any cell can be run a second time, as long as it keeps its first "
    "line."
)
_HOW_TO_CHECK = (
    "Work in the empty cells. To check a result without seeing the solution, type it between "
    "the empty quotes of its `check` and run that cell. With nothing typed, `check` says what "
    "it expects."
)
_HOW_TO_DRILL = (
    "## Drills\n\n"
    "Each run of `drill` draws another variant, and `check` marks the latest one. To return to "
    'one, give its number too. For help with part (a), run `problem.hint("a")`, then '
    '`problem.hint("a", 2)`, and at last `problem.solution("a")`.'
)
_HINT_NAMES = ("Hint", "Another hint")
_FOR_SPHINX = re.compile(r"^(`{3,})\{eval-rst\}.*?^\1", re.M | re.S)


def _plain(text: str, address: Address) -> str:
    def link(match: re.Match[str]) -> str:
        return f"[{match[1]}]({target})" if (target := address(match[2])) else match[1]

    text = _FOR_SPHINX.sub("*This part is on the site only.*", LABEL.sub("", text))
    return re.sub(r"\n{3,}", "\n\n", LINK.sub(link, text)).strip("\n")


class _Writer:
    """Gives each link target a cell of its own, whose id a link can name."""

    def __init__(self, chapter: Chapter, address: Address):
        self.address = address
        self.targets = {id(cell): label for label, cell in exercise_labels(chapter).items()}

    def prose(self, cell: Cell) -> Iterator[NotebookCell]:
        first, *labelled = LABEL.split(cell.text)
        labels = [self.targets.get(id(cell)), *labelled[::2]]
        for label, text in zip(labels, [first, *labelled[1::2]], strict=True):
            if label or text.strip():
                named = {"id": cell_id(label)} if label else {}
                yield markdown_cell(_plain(text, self.address)) | named

    def unsolved(self, cells: list[Cell]) -> Iterator[NotebookCell]:
        for cell in cells:
            yield from [code_cell(cell.source)] if cell.is_code else self.prose(cell)


def _notebook(cells: list[NotebookCell]) -> dict[str, Any]:
    numbered = notebook(cells)
    numbered["cells"] = [
        default | cell for default, cell in zip(numbered["cells"], cells, strict=True)
    ]
    return numbered


def _labels(chapter: Chapter) -> Iterator[Label]:
    """One for each code cell. They count from 2, after the cell that calls ``explore``."""
    givens = {exercise.number: givens_of(exercise) for exercise in chapter.exercises}
    for number, cell in enumerate(chapter.code, 2):
        end = cell.line_of(len(cell.source))
        so_far = {n for s, n, _ in givens.get(cell.place.exercise or "", []) if s.lineno <= end}
        own = frozenset(so_far.intersection(names_changed_by(cell.tree)))
        yield Label(number, cell.place.exercise, own, givens_digest(cell.tree, own))


def _executed(cell: Cell, label: Label, outputs: list[Output]) -> NotebookCell:
    counted = [
        output | {"execution_count": label.number} if "execution_count" in output else output
        for output in outputs
    ]
    return code_cell(f"{label}\n{cell.source}", counted, label.number)


def solved(chapter: Chapter, outputs: Outputs, address: Address) -> dict[str, Any]:
    writer, cells = _Writer(chapter, address), list[NotebookCell]()
    results = zip(_labels(chapter), outputs, strict=True)
    for cell in chapter.cells:
        if not cell.is_code:
            cells += writer.prose(cell)
            continue
        if cell is chapter.code[0]:
            cells += [markdown_cell(_HOW_TO_EXPLORE)] * bool(chapter.exercises)
            cells.append(code_cell("from solutions_lib import explore\n\nexplore()", count=1))
        cells.append(_executed(cell, *next(results)))
        if "hide-input" in cell.tags:
            cells[-1]["metadata"] = {"jupyter": {"source_hidden": True}}
        if cell.caption:
            cells.append(markdown_cell(_plain(f"**Figure.** {cell.caption}", address)))
    return _notebook(cells)


def _hint_text(cell: Cell) -> str:
    return f"```python\n{cell.source}\n```" if cell.is_code else cell.body


def _hints(exercise: Exercise, part: Part, address: Address) -> Iterator[NotebookCell]:
    for name, cells in zip(_HINT_NAMES, part.hints or exercise.common.hints, strict=False):
        text = _plain("\n\n".join(map(_hint_text, cells)), address)
        yield markdown_cell(f"<details><summary>{name}</summary>\n\n{text}\n\n</details>")


def _to_try(exercise: Exercise, records: list[Record], writer: _Writer) -> Iterator[NotebookCell]:
    if "" not in exercise.parts:
        yield from writer.unsolved(exercise.common.question)
    for letter, part in exercise.parts.items():
        yield from writer.unsolved(part.question)
        yield from _hints(exercise, part, writer.address)
        yield code_cell("")
        for record in answers_of(exercise.number, records):
            if record["part"] == letter:
                names = unobvious_symbols(record["key"]).items()
                glossary = " ".join(f"Type `{name}` for ${latex}$." for name, latex in names)
                yield markdown_cell(f"${record['label']}$\n\n{glossary}".strip())
                yield code_cell(f'check("{record["id"]}", "")')


def _check_set_up(chapter: Chapter) -> str:
    editions = "".join(f'    "{e.number}": "{edition(e)}",\n' for e in chapter.exercises)
    return (
        "from solutions_lib import check_for\n\n"
        "# By these marks, check notices when the book has changed a problem.\n"
        f"check = check_for({{\n{editions}}})"
    )


def _drills_to_try(drills: Sequence[Drill]) -> Iterator[NotebookCell]:
    if drills:
        yield markdown_cell(_HOW_TO_DRILL)
        yield code_cell("from solutions_lib import drill")
    for drill in drills:
        yield code_cell(f'problem = drill("{drill.number}")\nproblem')
        yield code_cell("")


def practice(
    chapter: Chapter, outputs: Outputs, address: Address, drills: Sequence[Drill] = ()
) -> dict[str, Any]:
    writer, records = _Writer(chapter, address), chapter_records(chapter, outputs)
    cells = list(writer.unsolved(chapter.shared))
    if not is_held(chapter):
        cells += [markdown_cell(_HOW_TO_CHECK), code_cell(_check_set_up(chapter))]
    for exercise in chapter.exercises:
        cells += _to_try(exercise, records, writer)
    return _notebook([*cells, *_drills_to_try(drills)])
