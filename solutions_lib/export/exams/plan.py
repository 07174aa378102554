"""Reading an exam's file. Each mistake in it gets one line, which names the file and line."""

import difflib
import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import yaml

from ...book.source import BookError

LARGEST_FILE = 1_000_000  # Bytes.
MOST_VERSIONS, MOST_PROBLEMS, MOST_POINTS = 200, 200, 10_000
USUAL_SPACE, MOST_SPACE = Decimal(5), 20  # Centimetres below each part.
PAGE_SIZES = ("A4", "letter")
_SETTINGS = ("title", "instructions", "seed", "versions", "problems", "space", "tables", "paper")
_OF_A_PROBLEM = ("drill", "exercise", "parts", "points", "space")


@dataclass(frozen=True)
class Wanted:
    """One entry of ``problems``. ``points`` has one number for the whole, one a part, or none."""

    place: str
    kind: str
    number: str
    parts: list[str]
    points: list[Decimal]
    space: Decimal


@dataclass(frozen=True)
class Plan:
    title: str
    instructions: str
    seed: str
    versions: int
    problems: list[Wanted]
    paper: str
    tables: list[str] | None  # None for those that the problems need.
    tables_place: str


class _Reader:
    """It works on YAML's nodes, which know their lines and keep 5.10 apart from 5.1."""

    def __init__(self, path: Path):
        self.path = path

    def place(self, node: yaml.Node) -> str:
        return f"{self.path}:{node.start_mark.line + 1}"

    def mistake(self, node: yaml.Node, message: str) -> BookError:
        return BookError(f"{self.place(node)}: {message}")

    def settings(self, node: yaml.Node, known: tuple[str, ...], like: str) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self.mistake(node, f"expected settings, such as '{like}'")
        found: dict[str, yaml.Node] = {}
        for key, value in node.value:
            name = self.text(key, "a setting's name").lower()
            if name in found:
                raise self.mistake(key, f"'{name}' is set twice")
            if name not in known:
                near = difflib.get_close_matches(name, known, 1)
                advice = f"did you mean '{near[0]}'?" if near else f"choose from {', '.join(known)}"
                raise self.mistake(key, f"there is no setting {name!r}; {advice}")
            found[name] = value
        return found

    def text(self, node: yaml.Node, name: str) -> str:
        if not (isinstance(node, yaml.ScalarNode) and node.value.strip()):
            raise self.mistake(node, f"{name} must be one piece of text, and not empty")
        return str(node.value).strip()

    def items(self, node: yaml.Node) -> list[yaml.Node]:
        return list(node.value) if isinstance(node, yaml.SequenceNode) else [node]

    def names(self, node: yaml.Node, name: str) -> list[str]:
        """From ``[a, b]``, ``a, b`` or ``(a) (b)``."""
        texts = " ".join(self.text(item, name) for item in self.items(node))
        return re.findall(r"[^\s,;()]+", texts.lower())

    def number(self, node: yaml.Node, name: str, least: int, most: int) -> Decimal:
        text = self.text(node, name)
        if not (re.fullmatch(r"[0-9]*\.?[0-9]+", text) and least <= Decimal(text) <= most):
            raise self.mistake(
                node, f"{name} must be a number from {least} to {most:,}, not {text!r}"
            )
        return Decimal(text)

    def space(self, settings: dict[str, yaml.Node], usual: Decimal) -> Decimal:
        node = settings.get("space")
        return self.number(node, "space, in centimetres,", 0, MOST_SPACE) if node else usual

    def problem(self, node: yaml.Node, space: Decimal) -> Wanted:
        own = self.settings(node, _OF_A_PROBLEM, "{drill: 20.A, points: 10}")
        if len(kinds := [kind for kind in ("drill", "exercise") if kind in own]) != 1:
            raise self.mistake(node, "a problem needs either 'drill' or 'exercise'")
        parts = self.names(own["parts"], "parts") if "parts" in own else []
        if "parts" in own and not (parts and len(set(parts)) == len(parts)):
            raise self.mistake(own["parts"], "parts must name at least one part, and each once")
        points = self.items(own["points"]) if "points" in own else []
        return Wanted(
            place=self.place(node),
            kind=kinds[0],
            number=self.text(own[kinds[0]], kinds[0]),
            parts=parts,
            points=[self.number(item, "points", 0, MOST_POINTS) for item in points],
            space=self.space(own, space),
        )

    def problems(self, root: yaml.Node, own: dict[str, yaml.Node]) -> list[Wanted]:
        listed = own.get("problems", root)
        if not (isinstance(listed, yaml.SequenceNode) and 1 <= len(listed.value) <= MOST_PROBLEMS):
            raise self.mistake(listed, f"'problems' must list from 1 to {MOST_PROBLEMS} problems")
        problems = [self.problem(node, self.space(own, USUAL_SPACE)) for node in listed.value]
        without = [problem for problem in problems if not problem.points]
        if 0 < len(without) < len(problems):
            raise BookError(f"{without[0].place}: this problem has no points, but others have")
        if "seed" not in own and any(problem.kind == "drill" for problem in problems):
            raise self.mistake(root, "drills need a 'seed': any number or words, kept private")
        return problems

    def plan(self, root: yaml.Node) -> Plan:
        own = self.settings(root, _SETTINGS, "title: Midterm")
        texts = {
            n: self.text(own[n], n) for n in ("title", "instructions", "seed", "paper") if n in own
        }
        versions = (
            self.number(own["versions"], "versions", 1, MOST_VERSIONS) if "versions" in own else 1
        )
        if versions % 1:
            raise self.mistake(own["versions"], f"versions must be a whole number, not {versions}")
        paper = [size for size in PAGE_SIZES if size.lower() == texts.get("paper", "A4").lower()]
        if not paper:
            raise self.mistake(own["paper"], f"paper must be A4 or letter, not {texts['paper']!r}")
        return Plan(
            title=texts.get("title", self.path.stem),
            instructions=texts.get("instructions", ""),
            seed=texts.get("seed", ""),
            versions=int(versions),
            problems=self.problems(root, own),
            paper=paper[0],
            tables=self.names(own["tables"], "tables") if "tables" in own else None,
            tables_place=self.place(own.get("tables", root)),
        )


def read_plan(path: Path) -> Plan:
    if not path.is_file():
        raise BookError(f"There is no file {path}.")
    if path.stat().st_size > LARGEST_FILE:
        raise BookError(f"{path} is past the limit of {LARGEST_FILE:,} bytes.")
    try:
        root = yaml.compose(path.read_bytes(), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BookError(f"{path}:{line}: this is not YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        reason = str(error).splitlines()[0]
        raise BookError(f"{path} cannot be read as YAML in UTF-8: {reason}") from None
    if root is None:
        raise BookError(f"{path} is empty. It needs a title and a list of problems.")
    return _Reader(path).plan(root)
