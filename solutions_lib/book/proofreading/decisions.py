"""Decisions put in words, such as "so we do not reject", against the verdicts that were checked."""

import re
from collections.abc import Iterator, Sequence

from ...answers.schema import CheckRecord
from ..outline import Fault

_CLAUSE = re.compile(r"[,;:()]|\b(?:and|but|so|although|because|since|whereas|hence|thus)\b")
# A clause with one of these states a rule or a possibility, and decides nothing.
_HEDGES = re.compile(
    r"\b(?:if|when|whenever|whether|unless|would|could|might|may|to be|"
    r"probability of|chance of|exactly)\b"
)
_NEGATION = re.compile(r"\b(?:not|cannot|never|no|fails? to|neither|nor)\b|n't\b")
_IS = r"\b(?:is|are|remains?|stays?)(?: \w+){0,3}? "
_KEEPS = re.compile(r"\b(?:accept|retain|keep)s? (?:\$|the null)")


def _stem(word: str) -> str:
    return rf"\b{re.escape(word.removesuffix('s'))}(?:s|ed)?\b"


def _of_a_pair(clause: str, first: str, second: str) -> Iterator[str]:
    """ "Not biased" is "unbiased", and "neither rejects" is "do not reject"."""
    plain, negated = sorted((first, second), key=len)
    is_negation = negated.endswith(f"not {plain}")
    is_verb = negated.startswith("do not")
    for word, other in [(plain, negated)] + ([] if is_negation else [(negated, plain)]):
        for match in re.finditer(
            _stem(word) if is_verb else rf"{_IS}{re.escape(word)}\b(?! (?:estimat|test|prior))",
            clause,
        ):
            yield other if _NEGATION.search(clause[: match.end()]) else word
    if plain == "reject" and _KEEPS.search(clause):
        yield plain if _NEGATION.search(clause) else negated


def _decisions(words: str, choices: Sequence[str]) -> Iterator[str]:
    text = re.sub(r"[*_\[\]]", "", words.lower())
    if text.endswith("?") or re.match(r"\W*(?:if|when|suppose)\b", text):
        return
    for clause in _CLAUSE.split(text):
        if _HEDGES.search(clause):
            continue
        plain, other = sorted(choices, key=len)[0], sorted(choices, key=len)[-1]
        if len(choices) == 2 and other.endswith(plain):
            yield from _of_a_pair(clause, *choices)
            continue
        patterns = {
            c: r"(?: \S+){0,2} ".join(map(_stem, c.lower().split()))
            for c in choices
            if len(c.split()) > 1
        }
        matches = [c for c, pattern in patterns.items() if re.search(pattern, clause)]
        yield from sorted(matches, key=len)[-1:]


def wrong_decisions(
    sentences: Sequence[tuple[int, str]], records: Sequence[CheckRecord]
) -> Iterator[Fault]:
    """``sentences`` holds the line and words of each sentence in one part's solution."""
    for choices in dict.fromkeys(tuple(r["choices"]) for r in records if r["choices"]):
        checked = [record for record in records if tuple(record["choices"]) == choices]
        verdicts = list(dict.fromkeys(record["stated"] for record in checked))
        said = [
            (line, decision) for line, words in sentences for decision in _decisions(words, choices)
        ]
        wrong = [(line, decision) for line, decision in said if decision not in verdicts]
        if (
            not wrong
            and {decision for _, decision in said} == set(verdicts)
            and said[0][1] != verdicts[0]
        ):
            wrong = said[:1]  # The right decisions, in the wrong order.
        found = " and ".join(f'{record["id"]} is "{record["stated"]}"' for record in checked)
        yield from (
            (line, f'the text decides "{decision}", but {found}') for line, decision in wrong
        )
