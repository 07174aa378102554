"""Choosing and checking the variants, and writing the bank."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from ...book.catalogue import select_drills
from ...book.chapter import Drill
from ...book.files import write_atomically
from ...book.source import Book, BookError
from ...book.variants import MOST_VARIANTS, USUAL_COUNT, published_count
from ...formulas.notation import notation_around
from ...run.drills import drill_runs
from .moodle import moodle_xml
from .questions import Pool, pool

_SUFFIXES = {"moodle": ".xml", "canvas": ".zip"}
_PUBLIC = "These variants' solutions are public on the site. For graded work, add --seed."


def _destination(book: Book, system: str, output: Path) -> Path:
    output, suffix = output.resolve(), _SUFFIXES[system]
    if output.suffix.lower() != suffix or output.is_dir():
        raise BookError(f"--output must name a file that ends in {suffix}, not {output}.")
    book.refuse_as_private_destination(output.parent)
    return output


def _refuse_bad_numbers(drills: list[Drill], seed: str | None, count: int | None) -> None:
    if seed == "":
        raise BookError("--seed is empty. Give a word or a number that only you know.")
    if count and count > MOST_VARIANTS:
        raise BookError(f"--variants takes a whole number from 1 to {MOST_VARIANTS}.")
    for drill in drills:
        if count and not seed and count > (published := published_count(drill)):
            raise BookError(
                f"Drill {drill.number} has {published} published variants. For {count}, add --seed."
            )


def checked_pools(
    book: Book, drills: list[Drill], seed: str | None, count: int | None, jobs: int | None
) -> list[Pool]:
    with drill_runs(book) as runs, ThreadPoolExecutor(jobs or os.cpu_count()) as threads:

        def checked(drill: Drill) -> Pool:
            if seed:  # An exam with the same seed must not get the same draws.
                variants = runs.check_all(runs.drawn(drill, f"bank {seed}", count or USUAL_COUNT))
            else:
                variants = runs.published(drill).variants[:count]
            return pool(drill, variants, notation_around(book.root))

        try:
            pools = threads.map(checked, drills)
            return list(tqdm(pools, total=len(drills), unit="drill", leave=False, disable=None))
        except BookError as error:  # A fault in a template is listed for variant after variant.
            first = str(error).partition("\n")[0].rstrip(".")
            raise BookError(f"{first}. To export without this drill, name the others.") from None
        finally:
            runs.runs.stop.set()
            threads.shutdown(cancel_futures=True)


def export(
    book: Book,
    system: str,
    lectures: list[str],
    output: Path,
    *,
    seed: str | None = None,
    count: int | None = None,
    jobs: int | None = None,
) -> str:
    """Writes the bank, and returns what to tell the user."""
    output, drills = _destination(book, system, output), select_drills(book, lectures)
    seed = seed and seed.strip()
    _refuse_bad_numbers(drills, seed, count)
    pools = checked_pools(book, drills, seed, count, jobs)
    title = " ".join(str(book.config.get("title") or "Drills").split())
    if system == "moodle":
        # Banks with one name would merge, and a graded quiz could then draw a public variant.
        bank = moodle_xml(f"{title} ({f'seed {seed}' if seed else 'published variants'})", pools)
    else:
        from .canvas import canvas_zip

        # Students see this title, so it does not have the seed.
        chosen = f"drills {', '.join(lectures)}" if lectures else "all drills"
        bank = canvas_zip(f"{title}: {chosen}" + " (practice)" * (not seed), pools)
    write_atomically(output, bank)
    questions = sum(len(pool.questions) for pool in pools)
    summary = (
        f"Wrote {output}: {_counted(questions, 'question')} in {_counted(len(pools), 'pool')}."
    )
    return summary if seed else f"{summary}\n{_PUBLIC}"


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"
