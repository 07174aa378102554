import tracemalloc

import numpy as np
import pytest
from scipy import stats

from solutions_lib import families, rejection_probability, simulate, tail_test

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


def test_exact_size_and_power():
    test = tail_test(families.poisson.at({"theta": 1}), 0.05, n=5)
    assert test[:3] == pytest.approx((10, stats.poisson.sf(9, 5), 0.50107964601))
    assert rejection_probability(test.rejects, stats.poisson(10)) == pytest.approx(
        stats.poisson.sf(9, 10)
    )
    lower = tail_test(stats.binom(20, 0.5), 0.05, tail="lower")
    assert lower[:2] == pytest.approx((5, stats.binom.cdf(5, 20, 0.5)))
    assert tail_test(stats.binom(2, 0.5), 0.25)[:2] == pytest.approx((2, 0.25))
    assert tail_test(stats.binom(2, 0.5), 0.05)[:2] == (3, 0)
