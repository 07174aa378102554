import tracemalloc

import numpy as np
import pytest
from scipy import stats

from solutions_lib import families, simulate

UNIFORM = families.uniform.at({"theta": 2})


def test_summaries_and_their_errors():
    run, exact = simulate(np.max, UNIFORM, n=4), stats.beta(4, 1, scale=2)
    pairs = [
        (run.mean, 1.6),
        (run.bias(), -0.4),
        (run.variance, exact.var()),
        (run.mse("theta"), 8 / 30),
    ]
    assert all(abs(estimate.value - value) < 5 * estimate.se for estimate, value in pairs)
    assert run.mean.se == pytest.approx(exact.std() / 100_000**0.5, rel=0.03)


def test_only_the_seed_changes_the_numbers(monkeypatch):
    def mean(**options):
        return simulate(np.mean, stats.norm(), 3, 100, **options).mean.value

    first = mean()
    assert mean(seed=1) != first == mean()
    monkeypatch.setenv("SOLUTIONS_SEED", "another seed")
    assert mean() != first


def test_memory_does_not_grow_with_the_samples():
    tracemalloc.start()
    simulate(lambda x: x[:, 0], lambda rng, shape: rng.random(shape), n=1000, draws=20_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16e6  # All the samples together take 160 MB.


@pytest.mark.parametrize(
    ("statistic", "cause"),
    [(lambda x: x.mean(), "one value for each row"), (lambda x: x[:, 0] * np.nan, "NaN")],
)
def test_a_bad_statistic(statistic, cause):
    with pytest.raises(ValueError, match=cause):
        simulate(statistic, UNIFORM, n=3, draws=10)


def test_several_samples():
    laws = [families.normal.at({"mu": mu, "sigma": 2}) for mu in (1, 4)]
    run = simulate(lambda x, y: x.mean(axis=1) - y.mean(axis=1), laws, n=[4, 8])
    assert {"n1": 4, "n2": 8, "mu1": 1, "mu2": 4, "sigma": 2}.items() <= run.point.items()
    assert not {"n", "mu"} & set(run.point)
    error = run.mse("mu1 - mu2")
    assert abs(error.value - 1.5) < 5 * error.se
    pooled = simulate(stats.ttest_ind, stats.Normal(), n=(4, 8), draws=20_000).variance
    assert abs(pooled.value - stats.t(10).var()) < 5 * pooled.se


def test_products_of_counts_do_not_wrap_round():
    product = simulate(np.prod, families.poisson.at({"theta": 100}), n=20, draws=2000).mean
    assert abs(product.value - 1e40) < 5 * product.se


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.mean, UNIFORM, 1e9), "n must be a whole number"),
        ((np.mean, UNIFORM, 1e6), "limit"),
        ((np.mean, UNIFORM, 3, 1), "draws must be"),
        ((np.mean, [UNIFORM] * 2, 3), "2 array"),
        ((np.subtract, [UNIFORM] * 2, [1, 2, 3]), "2 laws but 3 sizes"),
        (("mean", UNIFORM, 3), "must be a function"),
        ((np.mean, families.uniform, 3), "value for theta"),
    ],
)
def test_a_bad_request(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        simulate(*arguments)
