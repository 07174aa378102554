"""Functions that are defined with an index."""

from solutions_lib import verify


def test_every_member_of_a_family_is_a_function():
    family = "g_k(t) = t^k"
    assert verify("g_{n+1}(t - 1) = (t - 1)^{n+1}", where=family).status == "holds"
    assert verify("g_{n+1}(t - 1) = t^{n+1} (t - 1)", where=family).status == "fails"
