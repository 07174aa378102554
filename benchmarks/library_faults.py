"""Plants typical faults in a copy of the library, one at a time. Tests or chapters must catch each.

python benchmarks/library_faults.py [WORDS]

With words, only the faults whose name or file holds one of them are planted.
"""

import re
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
        "inference/conjugate",
        'scale=1 / (1 / found["scale"] + exposure)',
        'scale=1 / found["scale"] + exposure',
    ),
    ("trials for failures", "inference/conjugate", "(total, n - total)", "(total, n)"),
    (
        "one tail for two in a credible interval",
        "inference/credible",
        "Distribution(distribution), (1 - mass) / 2",
        "Distribution(distribution), 1 - mass",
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
        "np.maximum(2 * fall, 0)",
        "np.maximum(fall, 0)",
    ),
    (
        "no covariance in the delta method",
        "inference/fitting/fit",
        "self._covariances([gradient])[0, 0]",
        "(np.square(gradient) * self._covariance.diagonal().T).sum(axis=0)",
    ),
    (
        "one observation's information for the sample's",
        "inference/fitting/information",
        "-total * maxima.hessian",
        "-maxima.hessian",
    ),
    (
        "one start for a likelihood with several peaks",
        "inference/fitting/search",
        "STARTS = 6",
        "STARTS = 1",
    ),
    (
        "counts ignored",
        "inference/fitting/observations",
        "length, counts = self.length, self.counts",
        "length, counts = self.length, None",
    ),
    (
        "each kind of censoring weighted alike",
        "inference/fitting/likelihood",
        "group.total / self.total for",
        "1 / len(self.groups) for",
    ),
    (
        "the wrong tail for a censored value",
        "inference/fitting/censoring",
        "(above, past_high)",
        "(below.xreplace({UPPER: LOWER}), past_high)",
    ),
    (
        "an intercept left at the centred covariate",
        "inference/fitting/centring",
        "shear[pair] -= centre",
        "shear[pair] -= 0",
    ),
    (
        "standard errors at any moving end",
        "inference/fitting/regularity",
        "> 1 + MARGIN",
        "> MARGIN",
    ),
    (
        "> for ≥ in a critical region",
        "inference/exact_tests",
        "values >= self.critical if",
        "values > self.critical if",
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
    ("EM stopping early", "inference/mixtures", "remaining < CONVERGED", "remaining < 1e-3"),
    (
        "no Jacobian in quadrature",
        "numerics/rays",
        "log_density + log_size + t",
        "log_density + log_size",
    ),
    ("no Jacobian in a closed form", "numerics/closed_forms", "* low / _Y**2", "* low"),
    (
        "a divergent tail dropped",
        "numerics/tails",
        "math.copysign(math.inf, tail.last)",
        "float(usable.sum())",
    ),
    ("maximum for minimum", "inference/model", "largest=False", "largest=True"),
    (
        "n times the Cramér–Rao bound",
        "inference/model",
        "self.parse(target)) / _size(n)",
        "self.parse(target))",
    ),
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
        "answers/rounding",
        "0.5 * 10.0**-places",
        "10.0**-places",
    ),
    (
        "undecided taken for equal",
        "answers/equality",
        "any(form == 0 for",
        "any(form is not None for",
    ),
]
# The tests that are tried first for a file, where they do not bear its name.
NEAREST = {
    "families": "conjugate model identities",
    "information": "fit",
    "search": "maximise",
    "observations": "covariates",
    "centring": "covariates",
    "likelihood": "censoring",
    "regularity": "hard_fits",
    "rays": "law",
    "closed_forms": "model expectations",
    "rounding": "checks",
    "equality": "checks",
}
EVERYTHING = [["tests/inference", "tests/numerics", "tests/answers"], ["chapters", "reference"]]


def first_failure(book: Path, module: str) -> str | None:
    """The id of a test, or else of a chapter's cell, that fails."""
    name = Path(module).name
    stems = NEAREST.get(name, name).split()
    nearest = [str(path) for stem in stems for path in book.glob(f"tests/*/test_{stem}.py")]
    for arguments in [["-n0", *nearest]] * bool(nearest) + EVERYTHING:
        result = run(book, "pytest", "-x", "--tb=no", *arguments, COLUMNS="1000")
        if found := re.search(
            r"^(?:FAILED|ERROR) (\S+?\.(?:md|py(?:::\w+)?))", result.stdout, re.M
        ):
            return found[1]
        assert result.returncode == 0, result.stdout
    return None


def main() -> int:
    words, witnesses = sys.argv[1:] or [""], []
    faults = [fault for fault in FAULTS if any(word in " ".join(fault[:2]) for word in words)]
    with scratch_copy() as book:
        for fault, module, right, wrong in faults:
            file = book / "solutions_lib" / f"{module}.py"
            source = file.read_text("utf-8")
            assert source.count(right) == 1, f"{module} no longer holds {right!r} once."
            file.write_text(source.replace(right, wrong), "utf-8")
            witness = first_failure(book, module)
            file.write_text(source, "utf-8")
            witnesses += [witness] if witness else []
            print(f"{fault}: {f'caught by {witness}' if witness else 'SURVIVED'}", flush=True)
        clean = run(book, "pytest", *dict.fromkeys(witnesses))
        assert clean.returncode == 0, f"A test fails with no fault planted.\n{clean.stdout}"
    print(f"{len(witnesses)} of {len(faults)} faults caught")
    return int(len(witnesses) < len(faults))


if __name__ == "__main__":
    sys.exit(main())
