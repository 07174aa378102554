"""Settings that make a process quicker at checking a book, and change no result."""

import gc
import sys


def tune_process() -> None:
    # At the default of 700 new objects, a tenth of a build goes on scanning live ones.
    gc.set_threshold(50_000)
    # If it can, jsonschema loads this parser of IRIs. That takes a second, and no notebook has one.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
