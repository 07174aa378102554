"""What a cell's outputs hold: records, and faults that a bare run would let through."""

import re
from typing import Any, cast

from ..answers.judge import box_faults
from ..answers.schema import CheckRecord
from ..book.chapter import Cell, Chapter
from ..book.markdown import formulas_in
from ..formulas.mathjax import DEFINITION, latex_faults

Output = dict[str, Any]


def records_in(outputs: list[Output]) -> list[dict[str, Any]]:
    return [
        dict(o["metadata"]["solutions"]) for o in outputs if "solutions" in o.get("metadata", {})
    ]


def is_noise(output: Output) -> bool:
    """Matplotlib's notice on a machine where it has not run before."""
    return (
        str(output.get("text")).strip()
        == "Matplotlib is building the font cache; this may take a moment."
    )


def _latex_faults(chapter: Chapter, outputs: list[Output]) -> list[str]:
    shown = [output.get("data", {}).get("text/markdown", "") for output in outputs]
    # A result's label may use a macro that the text defines.
    texts = [cell.source for cell in chapter.cells if not cell.is_code]
    defined = [f for text in texts if DEFINITION.search(text) for f in formulas_in(text)]
    page = [formula for formula in defined if DEFINITION.search(formula.latex)]
    own = [formula for text in shown for formula in formulas_in(text)]
    return [fault for fault in latex_faults(page + own)[len(page) :] if fault]


def cell_faults(chapter: Chapter, cell: Cell, outputs: list[Output]) -> list[str]:
    records, faults = records_in(outputs), []
    lines = {call.id: call.line for call in cell.calls}
    faults += [(lines.get(r["id"], cell.line), r["failure"]) for r in records if "failure" in r]
    passed = [cast(CheckRecord, record) for record in records if "key" in record]
    faults += [(lines.get(r["id"], cell.line), fault) for r in passed for fault in box_faults(r)]
    errors = [output for output in outputs if output["output_type"] == "error"]
    for error in errors:
        traceback = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error["traceback"][1:3]))
        faults.append(
            (cell.line, f"the cell raised {error['ename']}: {error['evalue']}\n{traceback}")
        )
    for output in outputs:
        if output.get("name") == "stderr" and not is_noise(output):
            faults.append((cell.line, f"the cell gave a warning: {output['text'].strip()}"))
    faults += [(cell.line, fault) for fault in _latex_faults(chapter, outputs)]
    if not errors:
        ran = [record["id"] for record in records]
        faults += [
            (line, f"the check {id} did not run once")
            for id, line in lines.items()
            if ran.count(id) != 1
        ]
        faults += [
            (cell.line, f"call answer or step for {id} in this cell itself")
            for id in ran
            if id not in lines
        ]
        figures = sum("image/png" in output.get("data", {}) for output in outputs)
        if (figures or cell.caption) and not (
            figures == len(outputs) == 1 and cell.caption and cell.alt
        ):
            faults.append((
                cell.line,
                "a figure's cell must draw one figure, show nothing else, and have both "
                "mystnb.figure.caption and mystnb.image.alt in its metadata",
            ))  # fmt: skip
    return [f"{chapter.place(line)}: {message}" for line, message in faults]
