import json

import pytest
import sympy as sp
from scipy import stats

from solutions_lib import answer, step, symbol
from solutions_lib.answers.claim import DisagreementError
from solutions_lib.answers.display import evidence_latex
from solutions_lib.answers.ids import ResultId
from solutions_lib.answers.judge import judge
from solutions_lib.answers.receivers import Collector, Recorder, receiving
from solutions_lib.answers.records import record


def recorded(call, stated, **details):
    with receiving(Collector()) as collector:
        call("1.2a.name", "v", stated, **details)
    return json.loads(json.dumps(record(collector.claims[0]), allow_nan=False))


def test_a_step_carries_its_ranges_and_unrounded_numbers():
    t = symbol("t", 0, 1, latex=r"\tau")
    found = recorded(step, "[0.33, n*t, oo]", exact=lambda n, t: [1 / 3, n * t, sp.oo], symbols=[t])
    assert found["symbols"] == {
        "n": {"latex": "n", "low": 1, "high": "Infinity", "integer": True, "summary": False},
        "t": {"latex": r"\tau", "low": 0, "high": 1, "integer": False, "summary": False},
    }
    assert [entry["value"] for entry in found["entries"]] == [1 / 3, None, "Infinity"]
    assert (found["kind"], found["shape"], found["key"]) == ("step", [3], None)


def test_a_key_has_a_sample_for_each_point():
    samples = [[1, 2], [3, 4, 8]]
    key = recorded(answer, "xbar", exact=lambda sample: sample.mean(), samples=samples)["key"]
    assert key["samples"][:2] == samples and len(key["samples"]) > 6
    for point, sample in zip(key["points"], key["samples"], strict=True):
        assert (point["n"], point["sx"]) == (len(sample), pytest.approx(sum(sample)))


@pytest.mark.parametrize(
    ("z", "stated", "lower"), [(2.3, "0.0107", "0.9893"), (1, "0.159", "0.841")]
)
def test_a_computed_slip_follows_the_givens(z, stated, lower):
    slips = {stats.norm.cdf(z): "Lower tail.", "1/2": "Typed."}
    key = recorded(answer, stated, exact=stats.norm.sf(z), slips=slips)["key"]
    assert [judge(key, text).message for text in (lower, "0.5")] == ["Lower tail.", "Typed."]


def test_computed_slips_of_other_kinds():
    n = symbol("n")
    interval = recorded(answer, "[1.0, 2.0]", exact=(1, 2), slips={(0.5, 7 / 3): "Wide."})["key"]
    formula = recorded(answer, "1/n", symbolic=1 / n, slips={1 / n**2: "Squared."})["key"]
    assert judge(interval, "[0.5, 2.33]").message == "Wide."
    assert judge(formula, "n^-2").message == "Squared."


@pytest.mark.parametrize(
    ("slip", "cause"),
    [(1 / 3, "no slip"), ((1, 2), "shape"), (float("nan"), "NaN"), (None, "text or")],
)
def test_what_is_no_slip(slip, cause):
    with pytest.raises(ValueError, match=cause):
        answer("a", "v", "0.33", exact=1 / 3, slips={slip: "No."})


@pytest.mark.parametrize("stated", ["0.1429", "1/7"])
def test_a_short_computed_slip_is_not_taken_for_a_rounding(stated):
    key = recorded(answer, stated, exact=1 / 7, slips={0.1: "A tenth."})["key"]
    assert judge(key, "0.1000").message == "A tenth."


def test_the_receiver_decides_what_a_failure_does(capsys):
    with receiving(Recorder()):
        answer("1.2a.x", "v", "1", exact=2)
        answer("1.2b.x", "v", "3", exact=4)
    assert capsys.readouterr().out.count("but exact evidence gives") == 2
    with pytest.raises(DisagreementError):
        answer("1.2a.x", "v", "1", exact=2)


def test_a_receiver_can_show_what_the_evidence_gives():
    class Showing(Collector):
        def failed(self, failure):
            shown.append(evidence_latex(failure.claim))

    shown = []
    with receiving(Showing()):
        answer("a", "v", "(0.10, 2)", exact=[0.256, 3])
        answer("a", "v", "reject", exact=2 < 1)
    assert shown == [r"\left[0.26,\; 3\right]", r"\text{do not reject}"]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("20.2b.power-0.7", ("20.2", "b", "power-0.7")),
        ("W.3.bias", ("W.3", "", "bias")),
        ("20.Aa.z", ("20.A", "a", "z")),
        ("mine.variance", None),
        ("20.2b", None),
    ],
)
def test_ids(text, parts):
    found = ResultId.parse(text)
    assert (found and (found.exercise, found.part, found.name)) == parts


def test_the_box_accepts_either_rounding_of_a_tie_that_a_search_found():
    key = recorded(answer, "1.063", exact=1.0625 - 3e-12)["key"]
    assert judge(key, "1.063") and judge(key, "1.062") and not judge(key, "1.064")


def test_a_slip_typed_exactly_wins_over_one_that_it_rounds():
    key = recorded(answer, "1/10", exact=1 / (2 * 5), slips={10.1: "Both.", 10: "The other."})[
        "key"
    ]
    assert [judge(key, text).message for text in ("10", "10.1")] == ["The other.", "Both."]
