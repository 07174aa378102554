"""Every name of the vocabulary has the same values in SymPy, NumPy and JavaScript."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from solutions_lib.formulas import functions
from solutions_lib.formulas.evaluation import value_at
from solutions_lib.formulas.javascript import Scripts
from solutions_lib.formulas.syntax import parse
from solutions_lib.formulas.vocabulary import CONSTANTS, FUNCTIONS

FILES = ("special.js", "distributions.js", "functions.js")
SCRIPTS = Scripts(*(Path(functions.__file__).with_name(name) for name in FILES))
WORDS = {word.name: word for word in FUNCTIONS.values()}
ARGUMENTS = {
    1: [[0.03], [0.6], [1], [4], [17.5], [-0.7], [-8.25]],
    2: [[0.975, 9], [0.01, 2.5], [3, 0.4], [2, 7], [200, 3], [1, -2.5], [-1.5, 4]],
}


def in_javascript(function, rows):
    texts = SCRIPTS.call(f"((rows) => rows.map((row) => String({function}(...row))))", rows)
    return np.array(texts, dtype=float)


def test_each_name_has_values_in_both_languages():
    names = {word.name for word in (*FUNCTIONS.values(), *CONSTANTS.values())}
    assert set(SCRIPTS.call("(() => Object.keys(NUMERIC))")) == names
    assert set(functions.SYMBOLIC) == set(functions.NUMERIC) == names


@pytest.mark.parametrize("name", WORDS)
def test_the_three_agree(name):
    rows, compared = ARGUMENTS[min(WORDS[name].arguments[1], 2)], 0
    for row, javascript in zip(rows, in_javascript(f"NUMERIC.{name}", rows), strict=True):
        with np.errstate(all="ignore"):
            numeric = float(functions.NUMERIC[name](*map(float, row)))
        is_in_domain = name not in ("loggamma", "polygamma") or min(row) > 0
        if math.isfinite(numeric) and is_in_domain and (name != "polygamma" or row[0] in (1, 2, 3)):
            symbolic = value_at(parse(f"{name}({json.dumps(row)[1:-1]})", {}), {})
            assert [javascript, symbolic] == pytest.approx([numeric] * 2, rel=1e-11, abs=0), row
            compared += 1
    assert compared >= 2


LAWS = [
    ("normal", [], stats.norm()),
    *(("t", [df], stats.t(df)) for df in (0.5, 1, 2, 9, 29.5, 10_000)),
    *(("chi2", [df], stats.chi2(df)) for df in (0.3, 1, 14, 5000)),
    *(("F", pair, stats.f(*pair)) for pair in ([1, 1], [3, 12], [200, 4.5])),
    *(("gamma", [a, b], stats.gamma(a, scale=1 / b)) for a, b in ([0.1, 3], [10, 0.02], [1e5, 1])),
    *(("beta", pair, stats.beta(*pair)) for pair in ([0.5, 0.5], [9, 5], [1, 300], [2000, 3000])),
    *(("binomial", pair, stats.binom(*pair)) for pair in ([1, 0.3], [10, 0.5], [10**5, 0.01])),
    *(("poisson", [mean], stats.poisson(mean)) for mean in (0.01, 5, 20_000)),
]
CHANCES = [1e-12, 1e-4, 0.025, 0.3, 0.51, 0.95, 0.9999]


@pytest.mark.parametrize(("name", "parameters", "law"), LAWS)
def test_distributions_against_scipy(name, parameters, law):
    def own(function, values):
        return in_javascript(f"Distributions.{name}.{function}", [[v, *parameters] for v in values])

    points = [*law.ppf(CHANCES).tolist(), float(law.isf(1e-13)), -1.5, 0, 2.5]
    assert own("cdf", points) == pytest.approx(law.cdf(points), rel=1e-8, abs=1e-300)
    assert own("tail", points) == pytest.approx(law.sf(points), rel=1e-8, abs=1e-300)
    assert own("quantile", CHANCES) == pytest.approx(law.ppf(CHANCES), rel=1e-8, abs=0)


def test_a_count_whose_probability_is_just_reached():
    assert in_javascript(
        "Distributions.binomial.quantile", [[0.5, 9, 0.5], [0.25, 2, 0.5]]
    ).tolist() == [4, 0]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("t", [0]), ("gamma", [1, -1]), ("beta", [0, 1]), ("binomial", [2.5, 0.5]), ("poisson", [-1])],
)
def test_impossible_parameters_have_no_value(name, parameters):
    for function in ("cdf", "tail", "quantile"):
        assert np.isnan(in_javascript(f"Distributions.{name}.{function}", [[0.4, *parameters]]))
