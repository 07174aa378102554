"""Plants typical faults in a copy of the library, one at a time. Tests or chapters must catch each.

python benchmarks/library_faults.py
"""

import sys
from pathlib import Path

from scratch import run, scratch_copy

# The fault, its file in solutions_lib, the right text and the wrong text.
FAULTS = [
    (
        "scale for rate in a family",
        "inference/families",
        "theta * exp(-theta * x)",
        "exp(-x / theta) / theta",
    ),
    ("geometric law starting at 0", "inference/families", '^(x - 1)", (1, "oo")', '^x", (0, "oo")'),
    ("variance for standard deviation", "inference/families", '"sqrt(tau)"', '"tau"'),
    (
        "rate for scale in a posterior",
        "inference/bayes",
        'scale=1 / (1 / given["scale"] + exposure)',
        'scale=1 / given["scale"] + exposure',
    ),
    ("trials for failures", "inference/bayes", "(total, n - total)", "(total, n)"),
    (
        "one tail for two in a credible interval",
        "inference/bayes",
        "[(1 - mass) / 2, (1 + mass) / 2]",
        "[1 - mass, mass]",
    ),
    (
        "one tail for two in a Wald interval",
        "inference/fitting/fit",
        "ndtri((1 + level) / 2)",
        "ndtri(level)",
    ),
    ("the wrong tail of chi-squared", "inference/fitting/fit", "special.chdtrc(", "special.chdtr("),
    (
        "no factor 2 in Wilks's statistic",
        "inference/fitting/fit",
        "2 * (self._maxima.loglik",
        "(self._maxima.loglik",
    ),
    ("no covariance in the delta method", "inference/fitting/fit", "im,mij,jm->m", "im,mii,im->m"),
    (
        "one observation's information for the sample's",
        "inference/fitting/maximise",
        "-n * best.hessian",
        "-best.hessian",
    ),
    (
        "one start for a likelihood with several peaks",
        "inference/fitting/maximise",
        "STARTS = 6",
        "STARTS = 1",
    ),
    (
        "> for ≥ in a critical region",
        "inference/exact_tests",
        "values >= self.critical",
        "values > self.critical",
    ),
    (
        "the wrong tail of a discrete test",
        "inference/exact_tests",
        '-1 if tail == "upper" else 1',
        '1 if tail == "upper" else -1',
    ),
    (
        "divisor n - 1 in the M step",
        "inference/mixtures",
        "squares / count",
        "squares / (count - 1)",
    ),
    ("EM stopping early", "inference/mixtures", "remaining < 1e-10", "remaining < 1e-3"),
    (
        "no Jacobian in quadrature",
        "numerics/quadrature",
        "log_density + log_size + t",
        "log_density + log_size",
    ),
    ("no Jacobian in a closed form", "numerics/closed_forms", "* low / _Y**2", "* low"),
    (
        "a divergent tail dropped",
        "numerics/tails",
        "math.copysign(math.inf, usable[-1])",
        "float(usable.sum())",
    ),
    ("maximum for minimum", "inference/model", "largest=False", "largest=True"),
    ("n times the Cramér–Rao bound", "inference/model", "return bound / _size(n)", "return bound"),
    (
        "target minus estimate for the bias",
        "inference/simulation",
        "self.values - self.law.value_of(target)",
        "self.law.value_of(target) - self.values",
    ),
    (
        "standard deviation for standard error",
        "inference/simulation",
        " / math.sqrt(len(terms))",
        "",
    ),
    (
        "a whole unit of rounding allowed",
        "answers/stated",
        "0.5 * 10**-self.places",
        "10**-self.places",
    ),
    (
        "undecided taken for equal",
        "answers/equality",
        "any(form == 0 for",
        "any(form is not None for",
    ),
]
GUARDS = {"tests": ["tests/inference", "tests/answers"], "chapters": ["chapters", "reference"]}


def first_to_fail(book: Path) -> str | None:
    for name, paths in GUARDS.items():
        result = run(book, "pytest", "--maxfail=5", "--continue-on-collection-errors", *paths)
        if any(line.startswith("FAILED") for line in result.stdout.splitlines()):
            return name
        assert result.returncode == 0, result.stdout
    return None


def main() -> int:
    caught = 0
    with scratch_copy() as book:
        assert first_to_fail(book) is None, "The library fails before any fault is planted."
        for fault, module, right, wrong in FAULTS:
            file = book / "solutions_lib" / f"{module}.py"
            source = file.read_text("utf-8")
            assert source.count(right) == 1, f"{module} no longer holds {right!r} once."
            file.write_text(source.replace(right, wrong), "utf-8")
            guard = first_to_fail(book)
            file.write_text(source, "utf-8")
            caught += guard is not None
            print(f"{fault}: {f'caught by the {guard}' if guard else 'SURVIVED'}", flush=True)
    print(f"{caught} of {len(FAULTS)} faults caught")
    return int(caught < len(FAULTS))


if __name__ == "__main__":
    sys.exit(main())
