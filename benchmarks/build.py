"""Times of the build and of nbval, each against its serial baseline in the same run.

python benchmarks/build.py
"""

import os
import shutil
import time
from pathlib import Path

from scratch import run, scratch_copy

BUILD = ("solutions_lib.cli", "build")
NBVAL = ("pytest", "--nbval", "chapters")


def seconds(book: Path, *command: str) -> tuple[float, float]:
    """Wall time, and the processor time of all the processes that it started."""
    start, before = time.perf_counter(), os.times()
    result = run(book, *command)
    assert result.returncode == 0, result.stdout + result.stderr
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def report(job: str, ours: tuple[float, float], baseline: tuple[float, float]) -> None:
    times = (f"{wall:.1f} s ({cpu:.0f} s)" for wall, cpu in (ours, baseline))
    print("| {} | {} | {} | {:.2f}x |".format(job, *times, baseline[0] / ours[0]), flush=True)


def main() -> None:
    print("| Job | Time (processor) | Serial baseline | Ratio |\n|---|---|---|---|")
    with scratch_copy() as book:
        serial = seconds(book, *BUILD, "--jobs=1")
        shutil.rmtree(book / "_build")
        report("Clean build", seconds(book, *BUILD), serial)
        for file in (book / "_build").rglob("*"):
            if file.is_file() and not file.name.endswith(".text.json"):
                file.unlink()
        report("The same with the text already checked", seconds(book, *BUILD), serial)
        report("Rebuild with no change", seconds(book, *BUILD), serial)
        chapter = next(book.glob("chapters/13-*.md"))
        edits = {"text": ("### Hint\n\n", "### Hint\n\nBegin. "), "code": ("import ", "import  ")}
        for kind, edit in edits.items():
            chapter.write_text(chapter.read_text("utf-8").replace(*edit, 1), "utf-8")
            report(f"Rebuild after editing lecture 13's {kind}", seconds(book, *BUILD), serial)
        report("All chapters through nbval", seconds(book, *NBVAL), seconds(book, *NBVAL, "-n0"))


if __name__ == "__main__":
    main()
