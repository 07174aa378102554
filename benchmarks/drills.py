"""Each drill on variants from other seeds, as exams draw them, with the cost of a variant.

python benchmarks/drills.py [20 5.A ...] [--count 200] [--published] [--show 3]
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil

from solutions_lib.book.catalogue import select_drills
from solutions_lib.book.chapter import Drill
from solutions_lib.book.source import Book, BookError
from solutions_lib.book.variants import Variant
from solutions_lib.run.drills import DrillRuns, drill_runs

FAULTS_SHOWN = 4


def processor_seconds() -> float:
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def faults_of(runs: DrillRuns, variant: Variant) -> str:
    try:
        runs.check(variant)
    except BookError as error:
        return f"{error}\n  The stated answers were {variant.answers}"
    return ""


def passes(runs: DrillRuns, drill: Drill, options: argparse.Namespace) -> bool:
    seed = None if options.published else options.seed
    variants = runs.drawn(drill, seed, options.count)
    for variant in (v for v in variants if v.number in options.show):
        print(variant.text, end="\n\n")
    faults = [faults_of(runs, variants[0])]  # It pays for the imports, so it is not timed.
    start = processor_seconds()
    with ThreadPoolExecutor(options.jobs) as pool:
        faults += pool.map(lambda variant: faults_of(runs, variant), variants[1:])
    each = (processor_seconds() - start) / max(1, len(variants) - 1)
    failed = list(filter(None, faults))
    stated = (text for variant in variants for text in variant.answers.values())
    verdicts = dict(Counter(text for text in stated if text.replace(" ", "").isalpha()))
    print(*failed[:FAULTS_SHOWN], sep="\n", end="\n" * bool(failed))
    passed = f"{len(variants) - len(failed)} of {len(variants)} passed"
    print(f"{drill.number}: {passed}, {each:.3f} s each {verdicts or ''}", flush=True)
    return not failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drills", nargs="*")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", default="benchmark")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--published", action="store_true", help="the site's variants instead")
    parser.add_argument("--show", type=int, nargs="*", default=[], help="print these variants")
    options, book, results = parser.parse_args(), Book.find(), []
    with drill_runs(book) as runs:
        for drill in select_drills(book, options.drills):
            try:
                results.append(passes(runs, drill, options))
            except BookError as error:
                results.append(False)
                print(error)
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
