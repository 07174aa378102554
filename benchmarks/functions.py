"""Each command's start, and each public function on a small and a large input.

python benchmarks/functions.py
"""

import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
from scipy import stats

import solutions_lib as lib
from solutions_lib import Model, families

POSITIVE, REAL = (0, "oo"), ("-oo", "oo")
RNG = np.random.default_rng(11)
LOGISTIC = "exp(-(x - m)/s)/(s*(1 + exp(-(x - m)/s))^2)", REAL, {"m": REAL, "s": POSITIVE}
LAPLACE = "exp(-abs(x - m)/b)/(2*b)", REAL, {"m": REAL, "b": POSITIVE}


def show(job: str, ours: Callable[[], object], peer: Callable[[], object] | None = None) -> None:
    def least(work: Callable[[], object]) -> float:
        times = []
        for _ in range(3):
            start = time.perf_counter()
            work()
            times.append(1e3 * (time.perf_counter() - start))
        return min(times)

    mine, theirs = least(ours), least(peer) if peer else None
    comparison = f"{theirs:.3g} ms | {theirs / mine:.1f}x" if theirs else " | "
    print(f"| {job} | {mine:.4g} ms | {comparison} |", flush=True)


def python(*arguments: str) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def by_sample_size(n: int, logistic: Model, laplace: Model) -> None:
    x = RNG.logistic(3, 2, n)
    law, peer = families.gamma.at({"alpha": 2.2, "beta": 3}), stats.gamma(2.2, scale=1 / 3)
    levels, fit = RNG.random(n), logistic.fit(x)
    show(f"Logistic `fit`, n = {n:,}", lambda: logistic.fit(x), lambda: stats.logistic.fit(x))
    show(f"Laplace `fit`, n = {n:,}", lambda: laplace.fit(x), lambda: stats.laplace.fit(x))
    show(
        f"Cauchy `fit`, n = {n:,}",
        lambda: families.cauchy.fit(x),
        lambda: stats.cauchy.fit(x, fscale=1),
    )
    show(
        f"Cauchy posterior mean, n = {n:,}",
        lambda: families.cauchy.posterior(1, x).at().expect("x"),
    )
    show(f"`lr_interval`, n = {n:,}", lambda: fit.lr_interval("s"))
    show(f"`normal_mixture_em`, n = {n:,}", lambda: lib.normal_mixture_em(x + 20 * (levels < 0.3)))
    show(f"`sample`, n = {n:,}", lambda: law.sample(n), lambda: peer.rvs(n))
    show(f"`ppf`, n = {n:,}", lambda: law.ppf(levels), lambda: peer.ppf(levels))


def main() -> None:
    print("| Job | Ours | SciPy's own routine | Ratio |\n|---|---|---|---|")
    show("`solutions --help`", python("-m", "solutions_lib.cli", "--help"))
    show("`import solutions_lib`", python("-c", "import solutions_lib"))
    show(
        "First `check`, in a new process",
        python("-c", "import solutions_lib as s; s.check('20.1b.n')"),
    )
    # Equal models and laws share their work, so each timing takes a new one.
    rayleighs = (
        (f"x/{s}^2*exp(-x^2/(2*{s}^2))", POSITIVE, {s: POSITIVE}) for s in ("s1", "s2", "s3")
    )
    show("`Model` and symbolic `information`", lambda: Model(*next(rayleighs)).information())
    rates = iter([3.1, 3.2, 3.3])
    point = {"alpha": 2.2, "beta": 3}
    show(
        "`at(...).expect`",
        lambda: families.gamma.at(point | {"beta": next(rates)}).expect("log(x)"),
        lambda: stats.gamma(2.2, scale=1 / 3).expect(np.log),
    )
    show("`hpd`", lambda: lib.hpd(stats.gamma(3.5)))
    show(
        "`tail_test`, n = 10,000",
        lambda: lib.tail_test(families.poisson.at({"theta": 2}), 0.05, 10_000),
    )
    show(
        "`simulate`, 100,000 samples of 30",
        lambda: lib.simulate(np.mean, families.gamma.at(point), 30),
        lambda: stats.gamma(2.2).rvs((100_000, 30)).mean(axis=1),
    )
    logistic, laplace = Model(*LOGISTIC), Model(*LAPLACE)
    samples = RNG.laplace(size=(1000, 21))
    show(
        "1,000 Laplace fits with errors",
        lambda: laplace.fit_many(samples).se,
        lambda: [stats.laplace.fit(x) for x in samples],
    )
    for n in (50, 200_000):
        by_sample_size(n, logistic, laplace)


if __name__ == "__main__":
    main()
