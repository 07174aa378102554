"""The library against SciPy, statsmodels and scikit-learn, side by side.

python benchmarks/library.py
"""

import time
import tracemalloc
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy import stats
from sklearn.mixture import GaussianMixture
from statsmodels.base.model import GenericLikelihoodModel

from solutions_lib import Fit, Model, families, normal_mixture_em

POSITIVE, REAL = (0, "oo"), ("-oo", "oo")
WEIBULL = Model("k/s * (x/s)^(k - 1) * exp(-(x/s)^k)", POSITIVE, {"k": POSITIVE, "s": POSITIVE})
LAPLACE = Model("exp(-abs(x - m)/b)/(2*b)", REAL, {"m": REAL, "b": POSITIVE})
POISSON = Model(
    "exp(x*(a + b*z) - exp(a + b*z))/factorial(x)",
    POSITIVE,
    {"a": REAL, "b": REAL},
    discrete=True,
    covariates=["z"],
)
LOOPED = 1000  # A peer that takes a millisecond or more for a fit is timed on this many samples.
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


def side_by_side(
    ours: Callable[[], Any], peer: Callable[[], Any], rounds: int
) -> tuple[float, float, Any, Any]:
    """The two least times and the two results. Taking turns evens out the machine's load."""
    ours()  # The model is already made, and compiled.
    runs = [(timed(ours, 3), timed(peer, 1 if rounds < 10 else 3)) for _ in range(rounds)]
    times = np.min([(mine[0], theirs[0]) for mine, theirs in runs], axis=0)
    return times[0], times[1], runs[0][0][1], runs[0][1][1]


def report(job: str, ours: float, peer: float, gain: np.ndarray | None = None) -> None:
    accuracy = "" if gain is None else f"{np.min(gain):+.0e} to {np.max(gain):+.0e}"
    times = f"{ours * 1e3:.4g} ms | {peer * 1e3:.4g} ms"
    print(f"| {job} | {times} | {peer / ours:.3g}x | {accuracy} |", flush=True)


def with_errors(fit: Fit) -> Any:
    """The log-likelihood, once the standard errors have been found too."""
    return (fit.se, fit.loglik)[1]


def compare_many(
    job: str,
    model: Model,
    samples: np.ndarray,
    peer: Callable[..., Any],
    law: Callable[..., Any],
    looped: int = LOOPED,
) -> None:
    """``peer`` fits one sample, and ``law`` turns its result into a SciPy distribution."""
    ours, theirs, loglik, found = side_by_side(
        lambda: with_errors(model.fit_many(samples)),
        lambda: [peer(row) for row in samples[:looped]],
        rounds=2 if looped < len(samples) else 5,
    )
    peer_loglik = law(*np.transpose(found)[..., None]).logpdf(samples[:looped]).sum(axis=1)
    report(job, ours, theirs * len(samples) / looped, loglik[:looped] - peer_loglik)


def rounds_for(n: int) -> int:
    return 30 if n < 1000 else 4


def weibull(k: np.ndarray, s: np.ndarray) -> Any:
    return stats.weibull_min(k, scale=s)


def compare_weibull(n: int) -> None:
    x = 2 * RNG.weibull(1.5, n)
    ours, theirs, loglik, found = side_by_side(
        lambda: with_errors(WEIBULL.fit(x)), lambda: peer_weibull(x), rounds_for(n)
    )
    report(f"One Weibull fit, n = {n:,}", ours, theirs, loglik - weibull(*found).logpdf(x).sum())


def lifetimes(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Those seen to end, and those cut off at random times, which are three in ten."""
    times, ends = 2 * RNG.weibull(1.5, n), RNG.uniform(0, 6, n)
    return times[times <= ends], ends[times > ends]


def censored(ended: np.ndarray, cut_off: np.ndarray) -> stats.CensoredData:
    return stats.CensoredData(ended, right=cut_off)


def compare_censored(name: str, model: Model, family: Any, n: int) -> None:
    ended, cut_off = lifetimes(n)
    data = censored(ended, cut_off)
    ours, theirs, loglik, found = side_by_side(
        lambda: with_errors(model.fit(data)), lambda: family.fit(data, floc=0), 4
    )
    peer_loglik = family.logpdf(ended, *found).sum() + family.logsf(cut_off, *found).sum()
    report(f"Censored {name} fit, n = {n:,}", ours, theirs, loglik - peer_loglik)


def events(n: int) -> tuple[np.ndarray, np.ndarray]:
    z = RNG.normal(size=n)
    return RNG.poisson(np.exp(0.5 + 0.3 * z)), z


def regress(data: tuple[np.ndarray, np.ndarray]) -> Fit:
    return POISSON.fit(data[0], covariates={"z": data[1]})


def compare_regression(n: int) -> None:
    y, z = events(n)
    design = sm.add_constant(z)
    ours, theirs, loglik, found = side_by_side(
        lambda: with_errors(regress((y, z))),
        lambda: sm.GLM(y, design, sm.families.Poisson()).fit(),
        rounds_for(n),
    )
    report(f"Poisson regression, n = {n:,}", ours, theirs, loglik - found.llf)


def compare_laplace(n: int) -> None:
    x = RNG.laplace(3, 2, n)
    ours, theirs, fit, found = side_by_side(
        lambda: LAPLACE.fit(x), lambda: stats.laplace.fit(x), 10
    )
    gain = fit.loglik - stats.laplace.logpdf(x, *found).sum()
    report(f"Laplace location and scale, n = {n:,}", ours, theirs, gain)


def compare_moments(n: int) -> None:
    x = RNG.gamma(2, 3, n)
    ours, theirs, found, (shape, _, _) = side_by_side(
        lambda: families.gamma.method_of_moments(x),
        lambda: stats.gamma.fit(x, floc=0, method="MM"),
        rounds=10,
    )
    np.testing.assert_allclose(found.estimate["alpha"], shape)
    report(f"Gamma method of moments, n = {n:,}", ours, theirs)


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


def growth(job: str, run: Callable[[Any], Any], make: Callable[[int], Any]) -> None:
    costs = []
    for data in (make(1), make(10)):
        seconds = timed(lambda data=data: run(data), 2)[0]
        tracemalloc.start()
        run(data)
        costs.append(np.array([seconds, tracemalloc.get_traced_memory()[1]]))
        tracemalloc.stop()
    print("| {} | {:.1f}x | {:.1f}x |".format(job, *costs[1] / costs[0]), flush=True)


def main() -> None:
    warnings.simplefilter("ignore")
    many = (10_000, 30)
    print(
        "| Job | Ours | Peer | Ratio | Our log-likelihood minus the peer's |\n|---|---|---|---|---|"
    )
    compare_many(
        "10,000 gamma fits",
        families.gamma,
        RNG.gamma(2.5, 2, many),
        lambda x: stats.gamma.fit(x, floc=0),
        stats.gamma,
        looped=10_000,
    )
    compare_many(
        "10,000 Cauchy fits",
        families.cauchy,
        RNG.standard_cauchy(many),
        lambda x: stats.cauchy.fit(x, fscale=1),
        stats.cauchy,
    )
    compare_many("10,000 Weibull fits", WEIBULL, 2 * RNG.weibull(1.5, many), peer_weibull, weibull)
    compare_weibull(30)
    compare_weibull(100_000)
    for n in (50, 100_000):
        compare_censored("Weibull", WEIBULL, stats.weibull_min, n)
        compare_censored("gamma", families.gamma, stats.gamma, n)
        compare_regression(n)
    compare_laplace(200_000)
    compare_moments(50)
    compare_moments(200_000)
    compare_em(1000, 100)
    compare_em(1_000_000, 10)
    print("\n| At ten times the size | Time | Peak memory |\n|---|---|---|")
    growth("Gamma fits", families.gamma.fit_many, lambda k: RNG.gamma(2.5, 2, (k * 10_000, 30)))
    growth("Cauchy fits", families.cauchy.fit_many, lambda k: RNG.standard_cauchy((k * 10_000, 30)))
    growth("Weibull fits", WEIBULL.fit_many, lambda k: RNG.weibull(1.5, (k * 10_000, 30)))
    growth("One Weibull fit", WEIBULL.fit, lambda k: RNG.weibull(1.5, k * 100_000))
    growth("Censored Weibull fit", WEIBULL.fit, lambda k: censored(*lifetimes(k * 100_000)))
    growth("Poisson regression", regress, lambda k: events(k * 100_000))
    growth("Laplace fit", LAPLACE.fit, lambda k: RNG.laplace(size=k * 200_000))
    growth("Moments", families.gamma.method_of_moments, lambda k: RNG.gamma(2, 3, k * 200_000))
    growth(
        "EM",
        lambda x: normal_mixture_em(x, means=[-1, 3], max_steps=5),
        lambda k: mixture_data(k * 10**6),
    )


if __name__ == "__main__":
    main()
