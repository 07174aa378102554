"""How long one claim takes: those in the tests of ``verify``, and those in the book's text."""

import json
import os
import statistics
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock

from scratch import ROOT

from solutions_lib import Model, families, verify
from solutions_lib.book.chapter import read_chapter
from solutions_lib.book.proofreading.exercise import proofread
from solutions_lib.formulas.notation import notation
from solutions_lib.run.isolated import facts_of
from solutions_lib.run.proofs import passages
from solutions_lib.text import relations

Timing = tuple[float, str]


def typed_claims() -> Iterator[Timing]:
    for model, where, *texts in json.loads((ROOT / "tests/text/claims.json").read_bytes()):
        model = getattr(families, model) if isinstance(model, str) else Model(*model)
        for text in texts:
            start = time.perf_counter()
            verify(text, model, where)
            yield time.perf_counter() - start, text


def relations_of_the_book() -> list[Timing]:
    times, test = [], relations.test

    def timed(*relation: Any) -> Any:
        start = time.perf_counter()
        outcome = test(*relation)
        times.append((time.perf_counter() - start, f"exercise {cells[0].place.exercise}"))
        return outcome

    with mock.patch.object(relations, "test", timed):
        for chapter in map(read_chapter, sorted(ROOT.glob("chapters/*.md"))):
            for cells in passages(chapter):
                code = cells if cells is chapter.shared else chapter.shared + cells
                facts = facts_of(code, chapter)[0]
                proofread(cells, {c.line: facts[c.line] for c in cells if c.is_code}, notation())
    return times


def report(kind: str, times: list[Timing]) -> None:
    median, (longest, text) = statistics.median(seconds for seconds, _ in times), max(times)
    print(f"{len(times)} {kind}: median {median:.3f} s, longest {longest:.2f} s, for {text}")


if __name__ == "__main__":
    os.environ["MPLBACKEND"] = "Agg"
    report("typed claims", list(typed_claims()))
    report("relations of the book", relations_of_the_book())
