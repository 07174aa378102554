"""The garbage collector's setting, for the processes that check a book."""

import gc


def collect_rarely() -> None:
    """At the default of 700 new objects, a tenth of a build goes on scanning live ones."""
    gc.set_threshold(50_000)
