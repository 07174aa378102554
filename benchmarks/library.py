"""The library against SciPy, statsmodels and scikit-learn, side by side.

python benchmarks/library.py
"""

import time
import tracemalloc
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats
from sklearn.mixture import GaussianMixture
from statsmodels.base.model import GenericLikelihoodModel

from solutions_lib import Model, families, normal_mixture_em

POSITIVE = (0, "oo")
WEIBULL = Model("k/s * (x/s)^(k - 1) * exp(-(x/s)^k)", POSITIVE, {"k": POSITIVE, "s": POSITIVE})
RNG = np.random.default_rng(2027)


class PeerWeibull(GenericLikelihoodModel):
    def loglikeobs(self, params: np.ndarray) -> np.ndarray:
        k, s = params
        z = self.endog / s
        return np.log(k / s) + (k - 1) * np.log(z) - z**k


def peer_weibull(sample: np.ndarray) -> np.ndarray:
    model = PeerWeibull(sample, extra_params_names=["k", "s"])
    return model.fit(start_params=[1, sample.mean()], disp=False).params


def timed(job: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """The least time of several runs, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def report(job: str, ours: float, peer: float, gain: np.ndarray) -> None:
    accuracy = f"{np.min(gain):+.0e} to {np.max(gain):+.0e}"
    print(
        f"| {job} | {ours * 1e3:.3g} ms | {peer * 1e3:.3g} ms | {peer / ours:.1f}x | {accuracy} |"
    )


def compare_fits(
    job: str, model: Model, samples: np.ndarray, peer: Callable[..., Any], law: Callable[..., Any]
) -> None:
    """``peer`` fits one sample, and ``law`` turns its result into a SciPy distribution."""

    def fit() -> Any:
        result = model.fit_many(samples) if len(samples) > 1 else model.fit(samples[0])
        return result.loglik, result.se

    model.fit(samples[0, :30])  # The model is already made, and compiled.
    ours, (loglik, _) = timed(fit, 5)
    theirs, found = timed(lambda: [peer(row) for row in samples], 1 if len(samples) > 1 else 5)
    peer_loglik = law(*np.transpose(found)[..., None]).logpdf(samples).sum(axis=1)
    report(job, ours, theirs, loglik - peer_loglik)


def mixture_data(n: int) -> np.ndarray:
    return RNG.normal(2 * (RNG.random(n) < 0.3), 1)


def compare_em(n: int, steps: int) -> None:
    data, weights, means = mixture_data(n), [0.5, 0.5], [-1.0, 3.0]

    def peer(count: int) -> GaussianMixture:
        start = {"weights_init": weights, "means_init": np.c_[means], "precisions_init": [1, 1]}
        options = {"covariance_type": "spherical", "init_params": "random_from_data"}
        return GaussianMixture(2, tol=0, reg_covar=0, max_iter=count, **options, **start).fit(
            data[:, None]
        )

    def em(count: int) -> Any:
        return normal_mixture_em(data, weights=weights, means=means, sds=1, max_steps=count)

    # The difference of two runs leaves out each side's set-up.
    (ours, fit), (theirs, peer_fit) = (timed(lambda f=f: f(steps + 1), 3) for f in (em, peer))
    ours, theirs = ours - timed(lambda: em(1), 3)[0], theirs - timed(lambda: peer(1), 3)[0]
    gain = fit.loglik - n * peer_fit.score(data[:, None])
    report(f"EM iteration, n = {n:,}", ours / steps, theirs / steps, gain)


def growth(job: str, run: Callable[[np.ndarray], Any], make: Callable[[int], np.ndarray]) -> None:
    costs = []
    for data in (make(1), make(10)):
        seconds = timed(lambda data=data: run(data), 2)[0]
        tracemalloc.start()
        run(data)
        costs.append(np.array([seconds, tracemalloc.get_traced_memory()[1]]))
        tracemalloc.stop()
    print("| {} | {:.1f}x | {:.1f}x |".format(job, *costs[1] / costs[0]))


def main() -> None:
    warnings.simplefilter("ignore")
    many = (10_000, 30)
    print(
        "| Job | Ours | Peer | Ratio | Our log-likelihood minus the peer's |\n|---|---|---|---|---|"
    )
    compare_fits(
        "10,000 gamma fits",
        families.gamma,
        RNG.gamma(2.5, 2, many),
        lambda x: stats.gamma.fit(x, floc=0),
        stats.gamma,
    )
    compare_fits(
        "10,000 Cauchy fits",
        families.cauchy,
        RNG.standard_cauchy(many),
        lambda x: stats.cauchy.fit(x, fscale=1),
        stats.cauchy,
    )
    for job, shape in [
        ("10,000 Weibull fits", many),
        ("One Weibull fit, n = 30", (1, 30)),
        ("One Weibull fit, n = 100,000", (1, 100_000)),
    ]:
        compare_fits(
            job,
            WEIBULL,
            2 * RNG.weibull(1.5, shape),
            peer_weibull,
            lambda k, s: stats.weibull_min(k, scale=s),
        )
    compare_em(1000, 100)
    compare_em(1_000_000, 10)
    print("\n| At ten times the size | Time | Peak memory |\n|---|---|---|")
    growth("Gamma fits", families.gamma.fit_many, lambda k: RNG.gamma(2.5, 2, (k * 10_000, 30)))
    growth("Cauchy fits", families.cauchy.fit_many, lambda k: RNG.standard_cauchy((k * 10_000, 30)))
    growth("Weibull fits", WEIBULL.fit_many, lambda k: RNG.weibull(1.5, (k * 10_000, 30)))
    growth("One Weibull fit", WEIBULL.fit, lambda k: RNG.weibull(1.5, k * 100_000))
    growth(
        "EM",
        lambda x: normal_mixture_em(x, means=[-1, 3], max_steps=5),
        lambda k: mixture_data(k * 10**6),
    )


if __name__ == "__main__":
    main()
