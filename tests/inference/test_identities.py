"""Property tests, with a fixed sequence of examples."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solutions_lib import families, normal_mixture_em

REGULAR = ["bernoulli", "poisson", "geometric", "exponential", "gamma", "beta", "normal", "cauchy"]
quick = settings(derandomize=True, max_examples=25, deadline=None, database=None)
seeds = st.integers(0, 2**32)


@st.composite
def laws(draw):
    model = getattr(families, draw(st.sampled_from(REGULAR)))
    return model.at({
        name: draw(st.floats(max(float(p.low) + 0.2, -20), min(float(p.high) - 0.05, 20)))
        for name, p in model.parameters.items()
    })  # fmt: skip


@quick
@given(laws())
def test_the_score_has_mean_zero(law):
    assert [law.expect(part) for part in law.model.score()] == pytest.approx(
        [0] * len(law.values), abs=1e-8
    )


@quick
@given(laws())
def test_the_two_forms_of_information_agree(law):
    curvature = [-law.expect(part) for part in law.model.hessian()]
    assert law.information().ravel() == pytest.approx(curvature, rel=1e-7, abs=1e-9)


BY_MEAN = families.gamma.reparametrise(
    {"alpha": "exp(a)", "beta": "exp(a)/mean"}, {"a": ("-oo", "oo"), "mean": (0, "oo")}
)


@quick
@given(seeds, st.floats(-9, 9))
def test_the_mle_is_equivariant(seed, magnitude):
    data = np.random.default_rng(seed).gamma(2, 10**magnitude, 12)
    alpha, beta = families.gamma.fit(data).estimate.values()
    assert list(BY_MEAN.fit(data).estimate.values()) == pytest.approx(
        [np.log(alpha), alpha / beta], rel=1e-7, abs=0
    )


@quick
@given(seeds, st.sampled_from([(), ("weights",), ("means",), ("sds",)]), st.booleans())
def test_em_never_descends(seed, fixed, common_sd):
    data = np.random.default_rng(seed).normal([0, 3], 1, (40, 2)).ravel()
    start = {"weights": [0.3, 0.7], "means": [1, 2], "sds": 2}
    fit = normal_mixture_em(data, **start, fixed=fixed, common_sd=common_sd, max_steps=30)
    assert np.diff([step.loglik for step in fit.trace]).min() > -1e-10
    assert all((getattr(fit, name) == start[name]).all() for name in fixed)
