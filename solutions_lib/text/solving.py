"""Equations that are being solved. They are tested by putting in the solution that follows them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..formulas.reading import Tree
from . import trees
from .comparison import Outcome, Status
from .glossary import SAMPLE, Glossary
from .naming import is_undefined
from .statements import Finding, Role, Statement


@dataclass(frozen=True)
class Solving:
    """``solution`` names the unknown as it is, or with an accent, as θ̂ or c* do."""

    equations: Sequence[Statement]
    solution: Statement
    unknown: Tree

    def value(self, glossary: Glossary) -> Tree:
        """The true solution if it has a meaning, as the MLE has; else the written one."""
        named, written = self.solution.members[:2]
        return named if named != self.unknown and glossary.has_meaning(named) else written


def _starts_solving(
    glossary: Glossary, statements: Sequence[Statement], solution: Tree, unknown: Tree
) -> bool:
    first = statements[0]
    left = first.members[0]
    if trees.is_named(left) and is_undefined(glossary, left):
        return False
    if first.members[-1] == trees.ZERO or statements[1].lead in ("⇒", "⇔"):
        return True
    # Otherwise it matches the data to the model, as the method of moments does.
    is_likelihood = left[0] == "apply" and trees.letter(left[1]) in ("ell", "L", "f")
    is_estimate = SAMPLE in glossary.mentions(first.tree) and not glossary.estimated(solution)
    return not is_likelihood and (solution == unknown or (is_estimate and len(first.links) == 1))


def solving(glossary: Glossary, statements: Sequence[Statement]) -> Solving | None:
    """The run of displayed equations from the first statement to a solution, if there is one."""
    if not statements[0].is_displayed or statements[0].chain.signs[-1] != "=":
        return None
    for count, last in enumerate(statements[1:], 1):
        if not last.is_displayed or last.is_counting or last.chain.signs[0] != "=":
            break
        solution = last.members[0]
        unknown = trees.without_accent(solution)
        is_step = unknown == trees.SIZE and count < len(statements) - 1  # As n = θΣx is.
        if (
            not is_step
            and trees.is_named(solution)
            and unknown in glossary.mentions(statements[0].tree)
        ):
            is_free = glossary.is_variable(unknown) or is_undefined(glossary, unknown)
            starts = is_free and _starts_solving(glossary, statements, solution, unknown)
            return Solving(statements[:count], last, unknown) if starts else None
    return None


def with_the_slip_placed(equations: list[Finding], solution: Finding) -> list[Finding]:
    """If the written solution fails the first equations, the slip is in the line after them."""
    right = next(
        (i for i, found in enumerate(equations) if found.status is not Status.FAILS), len(equations)
    )
    findings = [*equations, solution]
    if right and (failure := equations[right - 1].outcome):
        outcome = Outcome(
            Status.FAILS, f"its solution does not solve the line above: {failure.detail}"
        )
        findings[:right] = [
            replace(found, role=Role.ASSUMPTION, outcome=None) for found in equations[:right]
        ]
        findings[right] = replace(findings[right], role=Role.CLAIM, outcome=outcome)
    return findings
