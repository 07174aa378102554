import re
import shutil
from pathlib import Path

import pytest

from solutions_lib.book.chapter import read_chapter
from solutions_lib.book.proofreading.exercise import proofread
from solutions_lib.book.proofreading.report import Fate
from solutions_lib.formulas.notation import notation
from solutions_lib.run.isolated import facts_of

ROOT = Path(__file__).parent.parent.parent
WAITS = r"""# 1. Waits

```{code-cell} python
from solutions_lib import answer, families
```

## Exercise 1.1: A mean wait

<!-- let: T = \sum_i X_i -->
Take $n$ exponential waits with rate $\theta > 0$, and let $T$ be their total.

**(a)** Find the variance of $\bar X$. Is it unbiased for $1/\theta$?

### Hint

Start from $\bar X = T/n$.

### Solution

#### (a) The variance

Variances add:

$$
\begin{aligned}
\operatorname{Var}(\bar X) &= \frac{1}{n^2} \operatorname{Var}(T) \\
&= \frac{n/\theta^2}{n^2} && \text{independence} .
\end{aligned}
$$

So the variance is $1/(n\theta^2)$, and the mean is unbiased.

```{code-cell} python
model = families.exponential  # given
answer("1.1a.variance", "v", "1/(n*theta^2)",
       exact=lambda n, theta: model.at({"theta": theta}).variance() / n)
answer("1.1a.unbiased", "b", "unbiased", exact=model.expect("x - 1/theta") == 0)
```
"""


def report(mini):
    chapter = read_chapter(mini.chapter)
    cells = chapter.exercises[0].cells
    return proofread(cells, facts_of(chapter.shared + cells, chapter)[0], notation())


def faults(mini):
    return "\n".join(f"{line}: {message}" for line, message in report(mini).faults)


@pytest.fixture
def waits(mini):
    mini.chapter.write_text(WAITS, encoding="utf-8")
    return mini


def test_each_row_of_a_display_is_confirmed(waits):
    found = report(waits)
    assert (found.faults, found.confirmed_rows()) == ([], {24: [0, 1]})


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        (
            r"{n/\theta^2}",
            r"{n/\theta}",
            r"27: .*Var.* = .* is false: at n = \d+, theta = .*left side is",
        ),
        (r"\bar X = T/n", r"\bar X = nT", "16: .* is false"),
        (r"<!-- let: T = \sum_i X_i -->", "", "26: .*T has no meaning"),
        (r"let: T = \sum_i X_i", r"let: T = 1/2n", "9: the mark 'let' cannot be followed"),
        (r"let: T", r"let: \operatorname{E}[X] = 1; T", "the model determines it"),
        (r"\frac{1}{n^2} \op", r"1/n^2 \op", "26: .* cannot be read"),
        ("mean is unbiased", "mean is biased", '31: the text decides "biased"'),
        ("mean is unbiased", "mean is not unbiased", 'decides "biased"'),
        (r"\theta > 0$", r"\theta > 1$", "10: the text bounds theta by 1"),
        ("Variances add:", "Variances add: <!-- wrong -->", "remove the mark 'wrong'"),
        ("Variances add:", "Variances add: <!-- unchecked: too hard -->", "remove the mark"),
        ("Variances add:", "Variances add: <!-- unchecked: -->", "it needs a reason"),
    ],
)
def test_a_mistake_is_a_fault_with_its_line(waits, old, new, fault):
    waits.edit(old, new)
    assert re.search(fault, faults(waits))


def test_an_announced_formula_must_be_the_answer(waits):
    waits.edit(r"is $1/(n\theta^2)$", r"is $1/(n\theta)$")
    assert r"the text concludes 1/(n\theta), but 1.1a.variance is" in faults(waits)


def test_a_mark_excuses_one_relation_and_is_listed(waits):
    waits.edit(r"\text{independence} .", r"\text{independence} \\ &= \mathrm{magic} .")
    waits.edit("Variances add:", "Variances add: <!-- unchecked: it is magic -->")
    found = report(waits)
    assert [r.reason for r in found.relations if r.fate is Fate.UNCHECKED] == ["it is magic"]
    assert (found.faults, found.confirmed_rows()) == ([], {24: [0, 1]})
    waits.edit(r"{n/\theta^2}", r"{n/\theta}")
    assert report(waits).faults


def test_a_line_that_is_false_on_purpose(waits):
    waits.edit(
        "Start from", r"Do not write <!-- wrong --> $\operatorname{E}[1/\bar X] = \theta$. Use"
    )
    found = report(waits)
    assert not found.faults and Fate.REFUTED in {relation.fate for relation in found.relations}


@pytest.mark.parametrize(
    "text",
    [
        *(r"$9.0\%$", "30%", "$0.300$", "$z_{0.7}$", r"$9.0 \times 10^{-2}$", "$1 - 0.3 = 0.7$"),
        *(
            "Exercises 2.2 and 4.4",
            "[5.3](#x)",
            "W.1",
            "Section 2.4",
            "Theorem 3",
            "(Rao, 1973)",
            "Take $k = 7$",
        ),
    ],
)
def test_numbers_with_a_source(mini, text):
    mini.edit("Take one toss", text)
    assert faults(mini) == ""


@pytest.mark.parametrize(
    "text",
    [r"$9.5\%$", "0.091.", "$.08$", "$[0.3, 0.5]$", "45%", "1.1", "$12$", "$0.4 + 0.4 = 0.8$"],
)
def test_numbers_without_one(mini, text):
    mini.edit("Take one toss", text)
    assert "17: the number" in faults(mini)


@pytest.mark.parametrize(
    "text",
    [
        *("It is $0.3$", r"It is $91\%$", "It is 91%", "We conclude $0.3$", "It is $0.6$", "$1$"),
        *("$0.3 + 0.3 = 0.6$", "$P = 0.3$", r"$0.3^2 = 0.09$. So the answer is $0.3$"),
    ],
)
def test_a_wrong_conclusion(mini, text):
    mini.edit("exact=p**2", 'exact=p**2, slips={2 * p: "Multiply."}')
    mini.edit("It is $0.09$", text)
    assert faults(mini).startswith("23: ")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("probability $0.3$", "probability $0.09$", "the number 0.09 in the problem"),
        ("probability $0.3$", "probability $1/3$", "the number 1/3 in the problem"),
        ("probability $0.3$", "probability $p = 0.4$", "p = 0.4 is false: the left side is 0.3"),
        ("two tosses", "$3$ tosses", "the number 3 in the problem"),
        ("p = 0.3  #", "p, tosses = 0.3, 5  #", "the given tosses has the value 5"),
    ],
)
def test_a_problem_that_differs_from_its_givens(mini, old, new, fault):
    mini.edit(old, new)
    assert fault in faults(mini)


def test_changed_givens_list_every_stale_number_and_decision_in_one_run(mini):
    shutil.copy(next(ROOT.glob("chapters/20-*.md")), mini.chapter)
    text = mini.chapter.read_text(encoding="utf-8")
    text = text[: text.index("## Exercise 20.1")] + text[text.index("## Exercise 20.4") :]
    mini.chapter.write_text(text.replace("16, 4, 52.3, 50", "25, 6, 53.1, 52"), encoding="utf-8")
    output = mini.fails("pytest", "--nbval", "chapters/01-coins.md")
    reported = set(map(int, re.findall(r"01-coins\.md:(\d+)", output)))
    prose = re.sub(r"```.*?```", lambda code: "\n" * code[0].count("\n"), text, flags=re.S)
    stale = r"(?<![\d.])(?:16|52\.3|50|2\.3|0\.0107|0\.0214|0\.011)(?!\d)"
    lines = {n for n, line in enumerate(prose.split("\n"), 1) if re.search(stale, line)}
    assert len(lines) > 4 and lines <= reported
    assert 'the text decides "both reject"' in output and "20.4b.at-05" in output


def test_a_given_does_not_excuse_a_bound_outside_the_range(mini):
    text = WAITS.replace("model = families.exponential", "model, shift = families.exponential, -2")
    mini.chapter.write_text(text.replace(r"\theta > 0$", r"\theta > -2$"), encoding="utf-8")
    assert "the text bounds theta by -2" in faults(mini)


@pytest.mark.parametrize("rule", ["the chain rule", "Bayes' rule"])
def test_an_equation_after_a_named_rule_is_a_claim(waits, rule):
    waits.edit("Variances add:", rf"By {rule}, $\bar X = nT$. Variances add:")
    assert "is false" in faults(waits)


@pytest.mark.parametrize(("power", "is_fault"), [("2", False), ("3", True)])
def test_a_short_range_beside_a_formula_is_no_claim(waits, power, is_fault):
    display = f"$$\nj^{power} = 3j - 2, \\qquad j = 1, 2\n$$"
    waits.edit("Variances add:", f"Note that\n\n{display}\n\nVariances add:")
    assert ("is false" in faults(waits)) == is_fault


@pytest.mark.parametrize(("values", "is_fault"), [("1, 2, 3", False), ("1, 2, 4", True)])
def test_a_counted_range_skips_no_value(waits, values, is_fault):
    waits.edit("their total.", rf"their total. Number them by $i = {values}, \dots$.")
    assert ("not evenly spaced" in faults(waits)) == is_fault
