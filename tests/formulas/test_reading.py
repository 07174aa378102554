import pytest

from solutions_lib.formulas.reading import read_clauses


def tree(text, **options):
    (clause,) = read_clauses(text, **options)
    assert not clause.error, clause.error
    (chain,) = clause.chains
    (member,) = chain.members
    return member.tree


def test_a_tree():
    two, x = ("number", "2"), ("name", "x")
    assert tree("-2x^2") == ("*", ("neg", two), ("^", x, two))


@pytest.mark.parametrize(
    ("latex", "typed"),
    [
        (r"\frac{2\theta^2}{(n+1)(n+2)}", "2θ²/((n+1)(n+2))"),
        (r"\frac1n", "1/n"),
        (r"\frac12 x", "(1/2)*x"),
        (r"\binom mx", "C(m, x)"),
        (r"p(1-p)^{x-1}", "p*((1-p)**(x-1))"),
        (r"x^23", "(x^2)*3"),
        (r"\sqrt n\,\delta/\sigma", "(sqrt(n)*delta)/sigma"),
        (r"\sqrt[n]{a}", "a^(1/n)"),
        (r"\sum (x_i - \bar x)^2", "Σ(xᵢ − x̄)²"),
        (r"\sum x_i - n", "sum(x_i)-n"),
        (r"\sum \log x_i!", "sum(Ln(factorial(x_i)))"),
        (r"n \log p + \log\theta", "(n*log(p)) + log(Theta)"),
        (r"\hat\theta_0", "thetahat0"),
        (r"\hat{\theta_0}", "θ̂₀"),
        (r"X_{(n)}", "X(n)"),
        (r"\operatorname{E}\big[1/\bar X\big]", "E(1/Xbar)"),
        (r"P(|X| > 1 \mid T = t)", "P(abs(X) > 1 | T = t)"),
        (r"\Gamma(n)\,\psi'(a)", "gamma(n)*polygamma(1, a)"),
        (r"\frac{d\theta}{d\mu}", "dθ/dμ"),
        (r"\int_0^1 \frac{x\,dx}{2}", "∫_0^1 (x/2) dx"),
        (r"1.07 \times 10^{-2}", "1.07 x 10^-2"),
        (r"10{,}000", "10000"),
        (r"\sigma_0^2", "sigma^2_0"),
        (r"\widehat\theta", r"\widehat\theta"),
        (r"\alpha t", "alphat"),
        (r"\overline{x^2}", "mean(x^2)"),
        (r"\frac1n \sum x_i", "1/n Σx_i"),
    ],
)
def test_latex_and_typing_give_one_tree(latex, typed):
    assert tree(latex, latex=True) == tree(typed)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("1/2n", "Do you mean 1/(2·n) or (1/2)·n?"),
        ("ln 2n", "What does log apply to?"),
        ("e^2t", "Where does the exponent"),
        ("sum(x - 1)^2", "each term or to the sum"),
        ("(a + b", "A closing ) is missing"),
        ("1 38", "side by side"),
        (r"\thetta", r"“\thetta” has no meaning"),
        ("(" * 200 + "1" + ")" * 200, "levels deep"),
        ("-" * 200 + "1", "levels deep"),
        ("__import__('os')", "out of place"),
    ],
)
def test_what_gets_a_question(text, question):
    assert question in read_clauses(text)[0].error


def test_known_names_decide_how_letters_are_split():
    assert tree("nu", names=["n", "u"]) == tree("n*u") != tree("nu")
    assert tree("ssxbar", names=["ssxbar"]) == ("name", "ssxbar")
    assert tree("beta(1, beta)", names=["beta"])[:2] == ("call", "beta")


def test_deep_brackets_are_read_once():
    assert tree("g(1 + " * 35 + "1" + ")" * 35)[0] == "*"


def test_names_and_callables_decide_between_a_product_and_a_call():
    assert tree("n(x)", names=["n"])[0] == tree("K(a + b)")[0] == "*"
    assert tree("n(x)")[0] == tree("K(a + b)", callables=[("name", "K")])[0] == "apply"


def test_rows_notes_and_lines_of_a_display():
    first, second, note = read_clauses(
        "\\begin{aligned}\na &= b \\\\\n&= c && \\text{take } k = 1 \\\\\nd &< e .\n\\end{aligned}",
        latex=True,
    )
    members = first.chains[0].members
    assert [(m.source, m.line, m.row) for m in members] == [("a", 1, 0), ("b", 1, 0), ("c", 2, 1)]
    assert second.chains[0].signs == ("<",)
    assert (note.is_note, note.lead, note.row) == (True, "take", 1)
