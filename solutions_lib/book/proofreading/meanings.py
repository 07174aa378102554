"""Giving names their meanings: from an exercise's givens, its checked results, and marks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...answers.schema import CheckRecord
from ...formulas.notation import Notation
from ...formulas.reading import Tree, read_clauses
from ...inference import families
from ...inference.model import Model
from ...text import trees
from ...text.derivation import Derivation
from ...text.glossary import Glossary, Span
from ...text.naming import assuming, defining
from ...text.trees import name
from .facts import Datum, restored
from .prose import Mark


def _tree(numbers: Any) -> Tree:
    return (
        ("list", "[]", *map(_tree, numbers)) if isinstance(numbers, list) else trees.number(numbers)
    )


def only_formula(text: str, **options: Any) -> Tree | None:
    """The tree of a text that is one formula, with no relation and no words."""
    clauses = read_clauses(text, **options)
    if (
        len(clauses) != 1
        or clauses[0].lead
        or len(clauses[0].chains) != 1
        or clauses[0].chains[0].signs
    ):
        return None
    return clauses[0].chains[0].members[0].tree


def _symbols(record: CheckRecord) -> dict[str, Tree]:
    """Each name of a stated formula, as the text writes it."""
    found = {
        key: only_formula(entry["latex"], latex=True) for key, entry in record["symbols"].items()
    }
    return {key: tree or name(key) for key, tree in found.items()}


def entries_of(record: CheckRecord) -> list[Tree]:
    """The stated formulas and the unrounded numbers of a result."""
    swaps = {("name", key): tree for key, tree in _symbols(record).items()}
    return [
        trees.substituted(only_formula(entry["text"], names=record["symbols"]) or trees.NONE, swaps)
        if entry["value"] is None
        else trees.number(float(entry["value"]))
        for entry in record["entries"]
    ]


def values_of(records: Sequence[CheckRecord]) -> list[float]:
    entries = (entry for record in records for entry in record["entries"])
    return [float(entry["value"]) for entry in entries if entry["value"] is not None]


def value_of(record: CheckRecord) -> Tree:
    items = entries_of(record)
    for size in reversed(record["shape"]):
        items = [
            ("list", "[]", *items[start : start + size]) for start in range(0, len(items), size)
        ]
    return items[0]


class Restated(NamedTuple):
    """A name or a function, with the value that a check has given it."""

    record: CheckRecord
    label: Tree
    value: Tree


def _key(label: Tree) -> Tree:
    return label[1] if label[0] == "apply" else label


def _labelled(records: Sequence[CheckRecord]) -> Iterator[Restated]:
    """A label that two results of a part share names neither."""
    uses = Counter(record["label"] for record in records)
    for record in (r for r in records if r["entries"] and uses[r["label"]] == 1):
        label = only_formula(record["label"], latex=True) or trees.NONE
        pairs = [(label, value_of(record))]
        if label[0] == "list" and [len(label) - 2] == record["shape"]:
            pairs = list(zip(label[2:], entries_of(record), strict=True))
        yield from (Restated(record, *pair) for pair in pairs if trees.is_named(_key(pair[0])))


class Meanings:
    """Keeps a derivation's glossary in step with the part of the exercise that is being read."""

    def __init__(self, data: Sequence[Datum], records: Sequence[CheckRecord], notation: Notation):
        self.derivation = Derivation(Glossary(notation=notation), latex=True)
        self.models = {
            datum["name"]: datum["model"] for datum in reversed(data) if "model" in datum
        }
        self.tied: dict[Tree, Tree] = {}  # The given that a name's number in the problem must be.
        self._given_model = ""
        self._labelled: set[Tree] = set()
        self.labels_of_part: set[Tree] = set()
        self.defined_in_questions: set[Tree] = set()
        code = {record["id"]: value_of(record) for record in records if record["entries"]}
        self._change(code=code)
        self._declare(records[::-1])
        self.take_givens(data[::-1])
        self.derivation.numbers.clear()
        self.tied.clear()
        self.take_model(data)
        if not self._given_model and self.models:
            self._use(restored(next(datum["model"] for datum in data if "model" in datum)))

    @property
    def defined(self) -> set[Tree]:
        return {*self.derivation.glossary.values, *self.derivation.glossary.functions}

    def _change(self, **changes: Any) -> None:
        self.derivation.glossary = replace(self.derivation.glossary, **changes)

    def _declare(self, records: Sequence[CheckRecord]) -> None:
        spans = dict(self.derivation.glossary.spans)
        for record in records:
            for key, tree in _symbols(record).items():
                entry = record["symbols"][key]
                if trees.is_named(tree) and not entry["summary"]:
                    spans[tree] = Span(float(entry["low"]), float(entry["high"]), entry["integer"])
        self._change(spans=spans)

    def take_givens(self, data: Sequence[Datum]) -> None:
        numbers = {datum["name"]: _tree(datum["numbers"]) for datum in data if "numbers" in datum}
        self._change(code={**self.derivation.glossary.code, **numbers})
        self.models |= {datum["name"]: datum["model"] for datum in data if "model" in datum}
        for key, value in numbers.items():
            if value[0] == "value":
                self.tied[name(key)] = self.derivation.numbers[name(key)] = value

    def take_model(self, data: Sequence[Datum]) -> None:
        """The first model that is given."""
        model = next((d["model"] for d in data if d["is_given"] and "model" in d), None)
        if model and model != self._given_model:
            self._given_model = model
            self._use(restored(model))

    def take_results(self, records: Sequence[CheckRecord]) -> list[Restated]:
        """Let labels name their results. Returns those whose label the text has defined already."""
        self._declare(records)
        self.labels_of_part = set()
        return self._label(pair for pair in _labelled(records) if _key(pair.label)[0] != "prime")

    def take_derivatives(self, records: Sequence[CheckRecord]) -> list[Restated]:
        """A label such as K′(η) waits for the part's question, which may define K."""
        return self._label(pair for pair in _labelled(records) if _key(pair.label)[0] == "prime")

    def _label(self, pairs: Iterable[Restated]) -> list[Restated]:
        derivation, restated = self.derivation, []
        for pair in pairs:
            glossary, key = derivation.glossary, _key(pair.label)
            stem = trees.without_primes(key)
            is_replaceable = key in self._labelled | self.defined_in_questions
            is_defined = key in glossary.values if key == pair.label else stem in glossary.functions
            self.labels_of_part.add(key)
            if pair.value[0] == "value" and key == pair.label and not pair.record["symbols"]:
                derivation.numbers[key] = pair.value
            elif is_defined and not is_replaceable:
                restated.append(pair)
            elif not glossary.is_of_the_model(key) or key in glossary.unknowns:
                anew = is_replaceable or bool(glossary.estimated(pair.label))
                if defined := defining(glossary, pair.label, pair.value, anew=anew):
                    derivation.glossary = defined
                    self._labelled.add(key)
        return restated

    def has_own_summary(self, record: CheckRecord) -> bool:
        """Whether a result uses a letter for a statistic that the text has not defined."""
        summaries = (
            tree for key, tree in _symbols(record).items() if record["symbols"][key]["summary"]
        )
        return any(
            trees.is_named(tree) and not self.derivation.glossary.has_meaning(tree)
            for tree in summaries
        )

    def conditions(self, records: Sequence[CheckRecord]) -> list[Tree]:
        """The ``where=`` of some results."""
        found = []
        for record in records:
            swaps = {("name", key): tree for key, tree in _symbols(record).items()}
            for clause in read_clauses(record["where"], names=record["symbols"]):
                for chain in clause.chains:
                    members = (trees.substituted(member.tree, swaps) for member in chain.members)
                    found.append(("chain", " ".join(chain.signs), *members))
        return list(dict.fromkeys(found))

    def follow(self, mark: Mark) -> None:
        """Carry out ``let``, ``model``, ``numbers`` or ``constant``. A bad one is a ValueError."""
        derivation = self.derivation
        if mark.kind == "model":
            return self._choose_model(mark.text)
        if mark.kind == "constant":
            parts = [only_formula(part, latex=True) for part in re.split(r"\bin\b", mark.text)]
            if len(parts) != 2 or not all(part and trees.is_named(part) for part in parts):
                raise ValueError(r"write it as 'constant: C in \theta'")
            return self._change(constants={**derivation.glossary.constants, parts[0]: parts[1]})
        for piece in re.split(r";(?![^()]*\))", mark.text):  # Each may use the one before.
            for statement in derivation.declared(piece):
                if not statement.links:  # A bare name becomes free again.
                    self._forget(statement.tree)
                    continue
                left, sign, right = statement.links[0]
                if mark.kind == "numbers":
                    self.tied[left.tree] = derivation.glossary.code.get(right.tree[1], right.tree)
                    if self.tied[left.tree][0] != "list":
                        derivation.numbers[left.tree] = right.tree
                elif sign != "=" or statement.is_counting:
                    derivation.glossary = assuming(derivation.glossary, statement)
                elif len(statement.links) == 1 and (
                    defined := defining(derivation.glossary, left.tree, right.tree, anew=True)
                ):
                    derivation.glossary = defined
                else:
                    raise ValueError(
                        f"{left.source} cannot be defined so: the model determines it, "
                        "or it would rest on itself"
                    )
        return None

    def _forget(self, variable: Tree) -> None:
        glossary = self.derivation.glossary
        self.derivation.numbers.pop(variable, None)
        self._change(
            values={key: value for key, value in glossary.values.items() if key != variable},
            functions={
                key: value
                for key, value in glossary.functions.items()
                if key not in (variable, ("sub", variable))
            },
        )

    def _use(self, model: Model | None) -> None:
        if model is not self.derivation.glossary.model:
            self._change(model=model)
            while self.derivation.adopted:
                self._forget(self.derivation.adopted.pop())

    def _choose_model(self, text: str) -> None:
        family = text.removeprefix("families.")
        if text in self.models:
            self._use(restored(self.models[text]))
        elif family in dir(families) or text == "none":
            self._use(None if text == "none" else getattr(families, family))
        else:
            raise ValueError(
                f"there is no model {text!r}; name one of "
                + ", ".join([*self.models, "families.NAME"])
            )
