"""How long ``verify`` takes, on the true claims and the slips that its tests use."""

import json
import statistics
import time
from pathlib import Path

from solutions_lib import Model, families, verify

CLAIMS = Path(__file__).parent.parent / "tests" / "text" / "claims.json"


def main() -> None:
    times = []
    for model, where, *texts in json.loads(CLAIMS.read_bytes()):
        model = getattr(families, model) if isinstance(model, str) else Model(*model)
        for text in texts:
            start = time.perf_counter()
            verify(text, model, where)
            times.append((time.perf_counter() - start, text))
    median, (longest, text) = statistics.median(seconds for seconds, _ in times), max(times)
    print(f"{len(times)} claims: median {median:.3f} s, longest {longest:.2f} s, for {text}")


if __name__ == "__main__":
    main()
