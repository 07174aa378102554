"""``verify``: the text check, for a reader's own claims and derivations."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..formulas.notation import notation
from ..formulas.reading import Tree, read_clauses
from ..inference.model import Model
from . import trees
from .comparison import Outcome, Status, admissible
from .derivation import Derivation
from .glossary import Glossary
from .naming import assuming
from .statements import Finding, Formula, Role, Statement
from .trees import name

MOST_CHARACTERS = 10_000
MOST_RELATIONS = 200
_SIGNS = {Status.HOLDS: "✓", Status.FAILS: "✗", Status.UNDECIDED: "?"}


@dataclass(frozen=True, repr=False)
class Verification:
    """What ``verify`` found. It is true only if the text holds.

    Attributes:
        status: "holds", "fails" or "undecided".
        line: the number of the first line that fails or is undecided, or None.
        message: that line with both its values, or the reason why it is undecided.
    """

    status: str
    line: int | None
    message: str

    def __bool__(self) -> bool:
        return self.status == Status.HOLDS

    def __repr__(self) -> str:
        return f"{_SIGNS[Status(self.status)]} {self.message}"

    def _repr_html_(self) -> str:
        return f'<span class="mathjax_ignore">{html.escape(repr(self))}</span>'


def _usual_names(text: str, model: Model) -> dict[Tree, Tree]:
    """The names that an answer box knows, such as ``sx``; MLE; and s² for S²."""
    values = {
        name(key): read_clauses(summary.latex)[0].chains[0].members[0].tree
        for key, summary in notation().summaries.items()
        if key in text and "bar" not in key
    }
    if len(model.parameters) == 1:
        values[name("MLE")] = ("accent", "hat", name(next(iter(model.parameters))))
    nodes = (
        n
        for c in read_clauses(text)
        for chain in c.chains
        for m in chain.members
        for n in trees.walk(m.tree)
    )
    return values | ({name("s"): name("S")} if ("^", name("s"), ("number", "2")) in nodes else {})


def _as_mathematics(text: str) -> str:
    """Words around dollar math become words between formulas, and a typed l(θ) becomes ℓ(θ)."""

    def as_words(match: re.Match[str]) -> str:
        words = " ".join(re.findall(r"[A-Za-z]+", match[0]))
        return "\n" * match[0].count("\n") + rf" \text{{ {words} }} "

    parts = re.split(r"(\$\$.+?\$\$|\$.+?\$)", text, flags=re.S)
    if len(parts) > 1 and not any(re.search("[=<>]", outside) for outside in parts[::2]):
        parts[::2] = [re.sub(r"(?s).+", as_words, outside) for outside in parts[::2]]
    return re.sub(r"(?<![A-Za-z\\])l(?='*\()", r"\\ell", "".join(parts))


def _assume(derivation: Derivation, where: str) -> None:
    for statement in derivation.declared(where):
        if not statement.links:
            raise ValueError(f"where= needs conditions such as 'n >= 2'; {where!r} is not one.")
        derivation.glossary = assuming(derivation.glossary, statement)
    glossary = derivation.glossary
    if admissible(glossary, ("list", "", *glossary.conditions))[1]:
        raise ValueError(f"No values within the model's ranges were found that meet {where!r}.")


def _bare_formulas(statements: list[Statement]) -> Iterator[Finding]:
    """A line without a relation may be a step whose sign was left out, so it cannot be passed."""
    outcome = Outcome(Status.UNDECIDED, "it has no relation to test")
    for statement in statements:
        if statement.is_displayed and not statement.links:
            member = statement.chain.members[0]
            yield statement.finding((replace(member, source=""), "", member), Role.CLAIM, outcome)


def _conclusion(findings: list[Finding]) -> Verification:
    claims = [finding for finding in findings if finding.role is Role.CLAIM]
    for status, verb in ((Status.FAILS, "fails"), (Status.UNDECIDED, "is undecided")):
        for claim in sorted(claims, key=lambda claim: claim.line):
            if claim.outcome and claim.outcome.status is status:
                message = (
                    f"Line {claim.line} {verb}: {claim.text}: {claim.outcome.detail.rstrip('.')}."
                )
                return Verification(status.value, claim.line, message)
    defined = [f.left.source for f in findings if f.role is Role.DEFINITION]
    if not claims:
        reason = (
            f"it only defines {', '.join(defined)}" if defined else "it has no relation to test"
        )
        return Verification(Status.UNDECIDED.value, None, f"The text is undecided: {reason}.")
    taken = f" Taken as defined: {', '.join(defined)}." if defined else ""
    count = "It holds" if len(claims) == 1 else f"All {len(claims)} relations hold"
    return Verification(Status.HOLDS.value, None, f"{count} at every point tested.{taken}")


def verify(text: str, model: Model | None = None, where: str = "") -> Verification:
    r"""Test a claim, or a derivation line by line, about an independent sample from a model.

    Both sides are computed at several values of n, of the parameters and of the data. That is
    strong evidence, and is no proof. The text is never run as code.

    Args:
        text: LaTeX, or text typed as in an answer box. ``T = sum(x)`` defines a name.
        model: it gives a meaning to the sample, E, Var, Cov, P, bias, MSE, f, L, ℓ, I and the MLE.
        where: conditions and values, such as ``"n >= 3, t > 0"`` or ``"n = 10"``.

    Returns:
        A ``Verification``, whose ``status`` is "holds", "fails" or "undecided".

    >>> from solutions_lib import families
    >>> verify("Var(2 xbar) = theta^2/(3n)", families.uniform)
    ✓ It holds at every point tested.
    >>> verify(r"\operatorname{E}[1/\bar X] = \theta", families.exponential).status
    'fails'
    """
    if not isinstance(text, str) or not isinstance(where, str):
        raise ValueError("The claim and where= must be text, as in verify('E[xbar] = mu', model).")
    if model is not None and not isinstance(model, Model):
        raise ValueError(
            f"The model must be a Model, such as families.normal, not {model!r}. "
            "To set its parameters, use where=."
        )
    if len(text) + len(where) > MOST_CHARACTERS or text.count("=") > MOST_RELATIONS:
        raise ValueError(
            f"The text is past the limit of {MOST_CHARACTERS:,} characters "
            f"or {MOST_RELATIONS} equations."
        )
    if control := next((c for c in text if c in "\a\b\f\v"), None):
        raise ValueError(
            f"The text holds the character {control!r}. Put r before the quotes of LaTeX."
        )
    derivation = Derivation(
        Glossary(model, _usual_names(text, model) if model else {}, notation=notation()),
        latex=False,
    )
    _assume(derivation, where)
    sentence = derivation.read([Formula(_as_mathematics(text), 1, is_displayed=True)])
    return _conclusion([*sentence.findings, *_bare_formulas(sentence.statements)])
