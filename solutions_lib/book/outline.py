"""Where each piece of a chapter belongs, as its headings and the letters of its parts say.

A near miss is read as what it means where that is certain, and is a fault where it is not.
"""

import enum
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from markdown_it.token import Token

from .markdown import blocks, comments

Fault = tuple[int, str]
MOST_HINTS = 2

_EXERCISE = re.compile(r"[*_]*exercise +(\w+\.\d+)[*_ ]*: *(.+)", re.I)
_DRILL = re.compile(r"[*_]*drill +(\w+\.[a-z]+)[*_ ]*: *(.+)", re.I)
_LIKE_A_DRILL = re.compile(r"\W*drill\W+\w+\.\w", re.I)
_LIKE_AN_EXERCISE = re.compile(
    r"\W*(?:ex[a-z]{1,2}r[a-z]{1,2}i[sczk]{1,2}e(?![a-z])|ex\W*\d)", re.I
)
_MISTYPED_HEADING = re.compile(
    r"\s*(?:\\?#+\s*\W*exercise(?!s)|(?:\*\*|__|<h\d>)exercise +\w+\.\d+\W*:)", re.I
)
_OF_PART = r"(?:\W+(?:(?:for|to|of) +)?(?:part +)?\(?(?P<part>[a-z])\)?)?\W*"
_HINT = re.compile(rf"(?:(?P<more>another|second) +|first +)?hints?(?: +[12])?{_OF_PART}", re.I)
_SOLUTION = re.compile(rf"solutions?{_OF_PART}", re.I)
_MISTAKE = re.compile(r"common[ -]+mistake", re.I)
_ARGUED = re.compile(r"[*_]*[(\[] *argued *[)\]][*_. ]*$", re.I)
_EMPHASIS = re.compile(r"[*_$\\]|</?(?:b|strong|i|em)>")
_LETTER = re.compile(
    r"(?:part +)?(?:[(\[] *([a-z]) *(?:\)|\](?![(\[]))|([a-z]) ?\)|\(?([a-z])[.:](?= |$))"
    r"|part +([a-z])\b",
    re.I,
)
_BOLD = re.compile(r"\(?(?:\*\*|__|<b>|<strong>)")
_BARE_LETTER = re.compile(r"(?:\*\*|__)\(?([a-z])(?:\*\*|__)")
_BOLD_LABEL = re.compile(r"(?:\*\*|__) *(?:part +)?(?:\(\w{1,4}['′]?\)|\w{1,4}\))", re.I)
_LETTER_IN_A_LINE = re.compile(r"(?:\*\*\(?|[.?:] +\()([a-z])\)", re.I)


class Section(enum.Enum):
    SHARED = "shared"  # Outside every exercise: the recap and the set-up cell.
    PROBLEM = "problem"
    HINT = "hint"
    SOLUTION = "solution"


@dataclass(frozen=True)
class Place:
    """Where a cell belongs. ``part`` is a letter, or "" for what serves the whole exercise."""

    exercise: str | None = None
    section: Section = Section.SHARED
    part: str = ""
    hint: int = 0  # 1 or 2, within a hint.
    is_mistake: bool = False
    is_about_code: bool = False


@dataclass(frozen=True)
class Heading:
    """``title`` lacks what a place already says: it is "" for a plain Hint or Solution."""

    title: str
    lines: range  # In the chapter's file.
    letter: str = ""  # Of the part that it opens.
    opens_exercise: bool = False
    opens_mistake: bool = False
    is_argued: bool = False


@dataclass(frozen=True)
class Cut:
    """The start of a piece of prose."""

    offset: int
    place: Place
    heading: Heading | None = None


def _plain(text: str) -> str:
    return _EMPHASIS.sub("", unicodedata.normalize("NFKC", text)).strip().lstrip("\u200b\ufeff")


def _letter(text: str) -> tuple[str, str]:
    """The part that a line starts with, if any, and the rest of the line without emphasis."""
    if match := _LETTER.match(_plain(text)) or _BARE_LETTER.match(text):
        return match[match.lastindex or 0].lower(), match.string[match.end() :]
    return "", text


class Outline:
    """Follows a chapter from its top. ``place`` is where the next cell belongs."""

    def __init__(self) -> None:
        self.place = Place()
        self.faults: list[Fault] = []
        self._letters: list[str] = []
        self._seen: set[Place] = set()

    def cut(self, source: str, line: int) -> list[Cut]:
        """Divide the prose that starts on ``line`` wherever its place changes."""
        starts = [0, *(match.end() for match in re.finditer("\n", source))]
        cuts = {0: Cut(0, self.place)}
        for index, heading in self._changes(blocks(source), line):
            cuts[starts[index]] = Cut(starts[index], self.place, heading)
        for mark in comments(source):
            if mark["comment"].strip().lower() == "code":
                _set_paragraph_apart(source, mark, cuts)
        return [cuts[offset] for offset in sorted(cuts)]

    def _changes(self, tokens: list[Token], line: int) -> Iterator[tuple[int, Heading | None]]:
        """Moves ``place`` along, and gives the index of each line at which a piece starts."""
        for index, token in enumerate(tokens):
            if not token.map:
                continue
            (start, end), before = token.map, tokens[index - 1] if index else token
            if token.type == "heading_open" and token.level == 0:
                lines = range(line + start, line + end)
                heading = self._heading(tokens[index + 1].content, int(token.tag[1]), lines)
                # A label such as (name)= belongs to the heading below it.
                labelled = before.type == "myst_target" and before.map
                yield (labelled[0] if labelled else start), heading
            elif before.type == "heading_open":
                if before.level:  # Within a list or a quotation, it opens nothing.
                    self._check_stray(f"# {token.content}", line + start)
            elif token.type in ("fence", "colon_fence"):
                self._check_fence(token, range(line + start, line + end))
            elif before.type == "paragraph_open":
                for row, text in enumerate(token.content.split("\n"), start):
                    self._check_line(text, line + row)
                    if self._starts_part(text, line + row, starts_paragraph=row == start):
                        yield row, None
            elif token.type in ("inline", "html_block", "code_block"):
                for row, text in enumerate(token.content.split("\n"), line + start):
                    self._check_stray(text, row)

    def _mistyped_exercise(self, line: int) -> None:
        self.faults.append((line, "write the heading as '## Exercise 20.1: Title'"))

    def _mistyped_drill(self, line: int) -> None:
        self.faults.append((line, "write the heading as '## Drill 20.A: Title'"))

    def _check_line(self, text: str, line: int) -> None:
        if _MISTYPED_HEADING.match(text):
            self._mistyped_exercise(line)
        elif "<!--" in re.sub("`.*`", "", text):
            self.faults.append((line, "this comment is never closed with -->"))

    def _check_stray(self, text: str, line: int) -> None:
        """For a line of a table, a directive or an indented block, where no part can start."""
        self._check_line(text, line)
        label = re.sub(r"^(\s|#|<(?!b>|strong>)\w+>)+", "", text)
        is_marked = _BOLD.match(label) or text.startswith("#")
        if self.place.section is Section.PROBLEM and is_marked:
            letter = _letter(label)[0]
            if letter and letter not in self._letters:
                self.faults.append(
                    (line, f"start part ({letter}) in a plain, unindented paragraph")
                )

    def _check_fence(self, fence: Token, lines: range) -> None:
        if fence.content.count("\n") == len(lines) - 1:
            self.faults.append((lines.start, f"this {fence.markup} is never closed"))
        if re.match(r"\s*\{(?!code|math|raw)", fence.info):  # A directive's content is prose.
            for line, text in zip(lines[1:], fence.content.split("\n"), strict=False):
                self._check_stray(text, line)

    def _heading(self, typed: str, level: int, lines: range) -> Heading:
        typed = " ".join(typed.split())
        plain, in_solution = _plain(typed), self.place.section is Section.SOLUTION
        if match := _EXERCISE.match(typed) or _DRILL.match(typed):
            if level != 2:
                (self._mistyped_drill if match.re is _DRILL else self._mistyped_exercise)(
                    lines.start
                )
            lecture, problem = match[1].split(".")
            number = f"{lecture}.{problem.upper()}"
            self.place, self._letters, self._seen = Place(number, Section.PROBLEM), [], set()
            title = match[2].strip("*_ ") if typed[0] in "*_" else match[2]
            return Heading(title, lines, opens_exercise=True)
        if _LIKE_AN_EXERCISE.match(plain):
            self._mistyped_exercise(lines.start)
        elif _LIKE_A_DRILL.match(plain):
            self._mistyped_drill(lines.start)
        hint, solution = _HINT.fullmatch(plain), _SOLUTION.fullmatch(plain)
        if self.place.exercise is None:
            if (hint or solution) and level == 3:
                advice = "start one above it with '## Exercise 20.1: Title'"
                self.faults.append((lines.start, f"'{plain}' is outside every exercise; {advice}"))
        elif (opening := hint or solution) and not (in_solution and level > 3):
            self._open(opening, lines.start)
            return Heading("", lines)
        elif level <= 2 and not _letter(typed)[0]:
            self.place = Place()
        else:
            return self._subheading(typed, level, lines)
        return Heading(typed, lines)

    def _open(self, heading: re.Match[str], line: int) -> None:
        part = (heading["part"] or "").lower()
        self._require(part, line)
        if heading.re is _SOLUTION:
            self.place = Place(self.place.exercise, Section.SOLUTION, part)
            if self.place in self._seen:
                self.faults.append((line, "a second solution: is an exercise's heading missing?"))
            self._seen.add(self.place)
        else:
            continues = heading["more"] and not part and self.place.section is Section.HINT
            self._open_hint(self.place.part if continues else part, line)

    def _open_hint(self, part: str, line: int) -> None:
        earlier = sum(seen.section is Section.HINT and seen.part == part for seen in self._seen)
        if earlier >= MOST_HINTS:
            self.faults.append((line, "a third hint: a part has two at most"))
        self.place = Place(self.place.exercise, Section.HINT, part, earlier + 1)
        self._seen.add(self.place)

    def _subheading(self, typed: str, level: int, lines: range) -> Heading:
        letter, section = _letter(typed)[0], self.place.section
        is_mistake = bool(_MISTAKE.match(_plain(typed)))
        if letter and section is Section.PROBLEM:
            self._add_part(letter, lines.start)
        elif letter and section is Section.HINT:
            self._require(letter, lines.start)
            self._open_hint(letter, lines.start)
        elif letter or is_mistake or level <= 4:
            self._require(letter, lines.start)
            self.place = replace(self.place, part=letter or self.place.part, is_mistake=is_mistake)
        title, marks = _ARGUED.subn("", typed)
        if marks and self._letters and not letter:
            self.faults.append((lines.start, "'(argued)' needs a part's letter, as in '#### (a)'"))
        if letter:
            title = re.sub(r"^[*_(\[ ]*(?:part\W+)?\w[ *_]*[)\].:]*[*_]* *", "", title, flags=re.I)
        return Heading(
            title.strip(), lines, letter, opens_mistake=is_mistake, is_argued=bool(marks)
        )

    def _require(self, part: str, line: int) -> None:
        if part and part not in self._letters:
            self.faults.append((line, f"the problem has no part ({part}); start it '**({part})**'"))

    def _add_part(self, letter: str, line: int) -> None:
        if letter in self._letters:
            self.faults.append((line, f"the problem already has a part ({letter})"))
        self._letters.append(letter)
        self.place = replace(self.place, part=letter)

    def _starts_part(self, text: str, line: int, starts_paragraph: bool) -> bool:
        text = text.strip()
        (letter, rest), is_bold = _letter(text), bool(_BOLD.match(text))
        is_late = self.place.section is not Section.PROBLEM and self.place.exercise
        if is_late and is_bold and self._letters and letter == self._next_letter:
            self._require(letter, line)
        if self.place.section is Section.SOLUTION:
            if starts := is_bold and starts_paragraph and letter in self._letters:
                self.place = replace(self.place, part=letter, is_mistake=False)
            return starts
        if self.place.section is not Section.PROBLEM:
            return False
        # Without bold, "(a)" may be a reference that a line break put first, and "(i)" an item.
        is_new = starts_paragraph and text.startswith(f"({letter})") and letter not in "ivx"
        starts = bool(letter) and (
            letter == self._next_letter
            or (is_bold and bool(_BOLD_LABEL.match(text)))
            or (is_new and letter not in self._letters)
        )
        if starts:
            self._add_part(letter, line)
        elif _BOLD_LABEL.match(text):
            self.faults.append((line, f"name a part by one letter: '**({self._next_letter})**'"))
        if self._next_letter in map(str.lower, _LETTER_IN_A_LINE.findall(rest)):
            self.faults.append((line, f"start part ({self._next_letter}) on a line of its own"))
        return starts

    @property
    def _next_letter(self) -> str:
        return chr(ord(self._letters[-1]) + 1) if self._letters else "a"


def _set_paragraph_apart(source: str, mark: re.Match[str], cuts: dict[int, Cut]) -> None:
    """From ``<!-- code -->`` to the end of its paragraph, the text is about the code."""
    place = cuts[max(offset for offset in cuts if offset <= mark.start())].place
    paragraph = re.compile(r"\s*.*?(?:\n\s*\n|\Z)", re.S).match(source, mark.end())
    assert paragraph
    cuts[mark.start()] = Cut(mark.start(), replace(place, is_about_code=True))
    if not any(mark.start() < offset <= paragraph.end() for offset in cuts):
        cuts[paragraph.end()] = Cut(paragraph.end(), replace(place, is_about_code=False))
