"""Running the browser's scripts from Python, so that what both need is written once."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import dukpy


class Scripts:
    """JavaScript files, loaded together into an interpreter of their own."""

    def __init__(self, *files: Path):
        # QuickJS measures its stack against the thread that made it, so one thread does it all.
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._interpreter = self._thread.submit(dukpy.JSInterpreter).result()
        for file in files:
            self._run(file.read_text(encoding="utf-8") + "\nnull")

    def _run(self, code: str, **values: Any) -> Any:
        return self._thread.submit(self._interpreter.evaljs, code, **values).result()

    def call(self, function: str, *arguments: Any) -> Any:
        """The result of one of the scripts' functions. Values cross as JSON, never as code."""
        return self._run(f"{function}(...dukpy.arguments)", arguments=arguments)
