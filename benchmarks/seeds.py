"""Every chapter through nbval under twenty values of SOLUTIONS_SEED.

python benchmarks/seeds.py
"""

import sys

from scratch import run, scratch_copy


def main() -> int:
    failures = 0
    with scratch_copy() as book:
        for seed in range(1, 21):
            result = run(book, "pytest", "--quiet", "chapters", SOLUTIONS_SEED=str(seed))
            failures += result.returncode != 0
            summary = result.stdout if result.returncode else result.stdout.splitlines()[-1]
            print(f"seed {seed}: {summary}", flush=True)
    print(f"{20 - failures} of 20 seeds passed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
