"""Times of the build and of rebuilds. The baselines add nbval, and the same jobs on one core.

python benchmarks/build.py [--baselines]
"""

import os
import shutil
import sys
import time
from pathlib import Path

from scratch import run, scratch_copy

BUILD = ("solutions_lib.cli", "build")
NBVAL = ("pytest", "--nbval", "chapters")
HINT = ("### Hint (a)\n\n", "### Hint (a)\n\nBegin. ")
EDITS = {
    "lecture 13's text": ("chapters/13-*.md", *HINT),
    "lecture 13's code": ("chapters/13-*.md", "import ", "import  "),
    "drill 13.A": ("drills/13-*.md", *HINT),
    "drill 20.A": ("drills/20-*.md", *HINT),
}


def seconds(book: Path, *command: str) -> tuple[float, float]:
    """Wall time, and the processor time of all the processes that it started."""
    start, before = time.perf_counter(), os.times()
    result = run(book, *command)
    assert result.returncode == 0, result.stdout + result.stderr
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def report(job: str, times: tuple[float, float]) -> None:
    print("| {} | {:.1f} s | {:.0f} s |".format(job, *times), flush=True)


def main() -> None:
    print("| Job | Time | Processor time |\n|---|---|---|")
    with scratch_copy() as book:
        run(book, "compileall", "solutions_lib")  # As an install does.
        report("Clean build", seconds(book, *BUILD))
        report("Rebuild with no change", seconds(book, *BUILD))
        for name, (pattern, old, new) in EDITS.items():
            text = (file := next(book.glob(pattern))).read_text("utf-8")
            assert old in text
            file.write_text(text.replace(old, new, 1), "utf-8")
            report(f"Rebuild after editing {name}", seconds(book, *BUILD))
        if "--baselines" not in sys.argv:
            return
        for file in (book / "_build").rglob("*"):
            if file.is_file() and not file.name.endswith(".text.json"):
                file.unlink()
        report("Clean build with the chapters' text already checked", seconds(book, *BUILD))
        shutil.rmtree(book / "_build")
        report("Clean build on one core", seconds(book, *BUILD, "--jobs=1"))
        report("All chapters through nbval", seconds(book, *NBVAL))
        report("The same on one core", seconds(book, *NBVAL, "-n0"))


if __name__ == "__main__":
    main()
