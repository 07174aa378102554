"""Question banks, read and marked by the rules of each system's importer and marker."""

import html
import io
import math
import re
import shutil
import zipfile
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from solutions_lib.answers.judge import judge
from solutions_lib.book.catalogue import all_drills
from solutions_lib.book.source import Book, BookError
from solutions_lib.export.banks.blanks import Number
from solutions_lib.export.banks.canvas import canvas_zip
from solutions_lib.export.banks.command import export
from solutions_lib.export.banks.points import at_a_friendly_point
from solutions_lib.export.banks.questions import Pool, Question
from solutions_lib.formulas.notation import notation_around
from solutions_lib.run.drills import drill_runs

DRILL = Path(__file__).with_name("test_banks_drill.md")
ODD = "a{b} ~ #1 } <i> & &amp; ]]> \\} \\# \\( {1:MC:=x~y} $$ \\"
NAME = '1.A Odd {text} / a<b & "c" ]]> \\ # ~'
WORDS = "Here {:SA:=x} and {#1} and [blank1] are words, as is ]]>."
SCALARS = ["whole", "fraction", "tie", "rounded", "tiny", "zero"]
BLANKS = [
    *(*SCALARS, "low", "high", "first", "second", "third"),
    *("formula", "m11", "m12", "m21", "m22", "sample", "cubes", "own", "verdict"),
]


def add_drill(root):
    (root / "drills").mkdir()
    shutil.copy(DRILL, root / "drills" / "01-odd.md")
    (root / "_toc.yml").write_text("format: jb-book\nroot: index\nchapters:\n- file: drills/01-odd")


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    root = tmp_path_factory.mktemp("book")
    (root / "_config.yml").write_text('title: "/R&D <b>/"  # solutions_lib.site\n')
    add_drill(root)
    return Book(root)


@pytest.fixture(scope="module")
def answers(book):
    """The first variant's records, by name."""
    with drill_runs(book) as runs:
        checked = runs.published(all_drills(book)[0]).variants[0]
    return {record["id"].split(".")[-1]: record for record in checked.answers}


@pytest.fixture(scope="module")
def a(answers):
    return int(answers["whole"]["stated"]) // 1001


def seen(markup):
    return BeautifulSoup(markup, "html.parser").get_text()


class Moodle:
    """A cloze question. A blank's alternatives end at ~, and its feedback starts at #, unless a
    backslash stands before the sign, or an ampersand before the #."""

    BLANK = re.compile(r"\{\d*:(NUMERICAL|NM|MULTICHOICE|MC|SHORTANSWER|SA):(.+?)(?<!\\)\}", re.S)

    def __init__(self, element):
        self.element, source = element, element.findtext("questiontext/text")
        found = [(kind, self.alternatives(body)) for kind, body in self.BLANK.findall(source)]
        self.blanks = dict(zip(BLANKS, found, strict=True))
        assert "{#" not in source  # It would be taken for the place of a blank.
        self.text = seen(self.BLANK.sub("_", source))
        self.feedback = seen(element.findtext("generalfeedback/text"))

    @staticmethod
    def alternatives(body):
        def shown(text):
            return seen(html.unescape(text).replace("\\}", "}").replace("\\#", "#"))

        found = []
        for alternative in re.split(r"(?<!\\)~", body):
            mark, rest = re.fullmatch(r"(=|%\d+%|)(.+)", alternative, re.S).groups()
            answer, *reply = re.split(r"(?<![\\&])(?<!&amp;)#", rest, maxsplit=1)
            found.append((mark in ("=", "%100%"), shown(answer), shown("".join(reply))))
        return found

    def marked(self, name, typed):
        kind, alternatives = self.blanks[name]
        for is_right, answer, reply in alternatives:
            if kind == "NUMERICAL":
                centre, reach = map(float, answer.split(":"))
                fits = abs(float(typed) - centre) <= reach + 1e-14 * abs(centre)
            else:
                fits = typed.lower() == answer.lower()
            if fits:
                return is_right, reply
        return False, ""

    def accepts(self, name, typed):
        return self.marked(name, typed)[0]


class Canvas:
    """Every answer listed for a blank is right, whatever the scoring rules in the file say."""

    def __init__(self, item):
        source, self.blanks = item.findtext("{*}presentation/{*}material/{*}mattext"), {}
        for name, response in zip(BLANKS, item.findall(".//{*}response_lid"), strict=True):
            place = f"[{response.get('ident').removeprefix('response_')}]"
            assert source.count(place) == 1
            source = source.replace(place, "_")
            listed = response.findall(".//{*}response_label//{*}mattext")
            self.blanks[name] = [answer.text.strip().lower() for answer in listed]
        self.text = seen(source)
        self.feedback = seen(item.findtext("{*}itemfeedback[@ident='general_fb']//{*}mattext"))

    def accepts(self, name, typed):
        return typed.strip().lower() in self.blanks[name]


def assessment(package):
    """Found as the importer finds it, through the manifest."""
    with zipfile.ZipFile(package) as files:
        manifest = ElementTree.fromstring(files.read("imsmanifest.xml"))
        listed = [files.read(file.get("href")) for file in manifest.findall(".//{*}file")]
    questions, settings = map(ElementTree.fromstring, listed)
    assert settings.get("identifier") == questions.find("{*}assessment").get("ident")
    return questions.find("{*}assessment")


@pytest.fixture(scope="module")
def moodle_quiz(book, answers):
    message = export(book, "moodle", [], book.root / "bank.xml")
    assert "2 questions in 1 pool" in message and "solutions are public" in message
    return ElementTree.parse(book.root / "bank.xml").getroot()


@pytest.fixture(scope="module")
def canvas_quiz(book, answers):
    export(book, "canvas", ["1"], book.root / "bank.zip")
    return assessment(book.root / "bank.zip")


@pytest.fixture(scope="module")
def moodle(moodle_quiz):
    return Moodle(moodle_quiz[1])


@pytest.fixture(scope="module")
def canvas(canvas_quiz):
    return Canvas(canvas_quiz.find(".//{*}item"))


@pytest.fixture(params=["moodle", "canvas"])
def question(request):
    return request.getfixturevalue(request.param)


def test_moodle_has_a_category_of_variants(moodle_quiz):
    assert [element.get("type") for element in moodle_quiz] == ["category", "cloze", "cloze"]
    path = re.split(r"(?<!/)/(?!/)", moodle_quiz.findtext("question/category/text"))
    names = [seen(name.replace("//", "/").strip()) for name in path]
    assert names == ["$course$", "top", "/R&D <b>/ (published variants)", NAME]
    assert seen(moodle_quiz[2].findtext("name/text")) == f"{NAME}, variant 2"
    hints = [seen(hint.text).split() for hint in moodle_quiz[1].findall("hint/text")]
    assert hints == [["(a)", "Count."], ["(a)", "Count", "again."]]


def test_canvas_draws_one_variant_from_a_group(canvas_quiz):
    (group,) = canvas_quiz.findall("{*}section/{*}section")
    assert group.get("title") == NAME
    assert group.findtext(".//{*}selection_number") == "1"
    assert group.findtext(".//{*}points_per_item") == str(len(BLANKS))
    items = group.findall("{*}item")
    assert len({item.get("ident") for item in items}) == 2
    fields = {field[0].text: field[1].text for field in items[0].findall(".//{*}qtimetadatafield")}
    assert fields["question_type"] == "fill_in_multiple_blanks_question"


@pytest.mark.parametrize("name", SCALARS)
def test_a_number_is_marked_as_its_box_marks_it(question, answers, name):
    key = answers[name]["key"]
    value = Decimal(repr(key["entries"][0]["values"][0]))
    marks = set()
    for digits in range(1, 7):
        step = Decimal(1).scaleb(value.adjusted() + 1 - digits)
        for offset in (-2, -1, 0, 1, 2):
            number = value.quantize(step) + offset * step
            typed = format(number, "e" if name == "tiny" else "f")
            is_right = bool(judge(key, typed))
            # In Canvas, digits beyond those that a box looks at must be right as well.
            if isinstance(question, Moodle) or not offset or digits < 5:
                assert question.accepts(name, typed) == is_right, typed
            marks.add(is_right)
    assert marks == {True, False}


def test_canvas_lists_only_what_the_box_accepts(canvas, answers, a):
    for name in SCALARS:
        assert all(judge(answers[name]["key"], typed) for typed in canvas.blanks[name])
    assert canvas.accepts("fraction", f"{a}/3") and canvas.accepts("fraction", f"{a / 3:.10g}")
    assert all(canvas.accepts("third", typed) for typed in ("0.25", ".25", "0.250", "1/4"))


def test_the_digits_asked_for_are_enough(question, a):
    assert f"\\(w \\) (exact, or to {len(str(1001 * a))} significant digits)" in question.text
    assert "\\(r \\) (to 3 decimal places)" in question.text
    assert "\\(s \\) (to 3 significant digits)" in question.text


def test_an_interval_has_a_blank_for_each_end(question, a):
    assert "(to 2 decimal places; type oo for ∞): _ , _\n" in question.text
    assert question.accepts("low", f"{math.log(a):.2f}")
    assert all(question.accepts("high", typed) for typed in ("oo", "Inf", "+∞"))
    assert not question.accepts("high", "-oo")


def test_a_formula_is_asked_for_at_a_point_where_its_slip_shows(question, moodle, a):
    assert "cannot mark a formula" in question.text
    point = re.search(r"F \\\) at \\\(n = (\d+) \\\), \\\(\\theta = ([\d.]+) ", question.text)
    n, theta = map(float, point.groups())
    assert n >= 7 and 0 < theta < 3.5 and theta == int(theta)
    assert question.accepts("formula", f"{a * theta**2 / (n - 5):.3g}")
    slip = f"{2 * a * theta / (n - 5):.3g}"
    assert not question.accepts("formula", slip)
    assert moodle.marked("formula", slip) == (False, "That is the derivative.")


def test_a_matrix_is_asked_for_row_by_row_within_its_ranges(question, a):
    point = re.search(r"M \\\) at \\\(p = ([\d.]+) \\\), \\\(u = ([\d.]+) ", question.text)
    p, u = map(float, point.groups())
    assert 0 < p < 1 and 200 < u < 201
    for name, value in {"m11": a / p, "m12": 0, "m21": 0, "m22": p * u}.items():
        assert question.accepts(name, f"{value:.3g}")


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("sample", lambda xs, mu: sum((x - mu) ** 2 for x in xs) / len(xs)),
        ("cubes", lambda xs, theta: sum(x**3 for x in xs) / theta),
        ("own", lambda xs, theta: theta * (max(xs) - min(xs))),
    ],
)
def test_a_formula_in_summaries_is_asked_for_on_a_sample(question, a, name, formula):
    asked = rf"{name[0].upper()} \\\) at \\\(\\\w+ = (\S+) \\\) for the sample \\\(\((.*?)\)"
    parameter, sample = re.search(asked, question.text).groups()
    assert parameter.isdecimal() or name == "own"  # Its summary is known at checked points only.
    value = a * formula([float(x) for x in sample.split(",")], float(parameter))
    assert question.accepts(name, f"{value:.4g}")
    assert not question.accepts(name, f"{1.02 * value:.4g}")


def test_no_point_is_chosen_at_which_a_slip_would_earn_the_mark(book, answers):
    record = answers["formula"]
    near = record["key"]["slips"][0] | {"text": f"1.0001*{record['stated']}"}
    record = record | {"key": record["key"] | {"slips": [near]}}
    assert at_a_friendly_point(record, notation_around(book.root)) is None


def test_a_verdict_is_chosen_from_its_options(moodle, canvas):
    assert [answer for _, answer, _ in moodle.blanks["verdict"][1]] == ["={x} <y>", "A", "b#~&"]
    assert moodle.accepts("verdict", "={x} <y>") and not moodle.accepts("verdict", "b#~&")
    assert "type B for “={x} <y>”, or C for “A”, or D for “b#~&”" in canvas.text
    assert canvas.blanks["verdict"] == ["b", "={x} <y>"]


def test_moodle_replies_to_each_slip(moodle, a):
    assert moodle.marked("whole", a) == moodle.marked("verdict", "A") == (False, ODD)
    assert moodle.marked("fraction", f"{3 / a:.3g}") == (False, "Upside down.")
    assert moodle.marked("rounded", f"{math.log(a):.3f}") == (False, "The sign.")
    assert moodle.marked("high", f"{math.log(a):.2f}") == (False, "The other side.")
    assert moodle.marked("third", 4) == (False, "The last is upside down.")
    assert moodle.marked("first", 1.001) == (False, "")  # That slip has this entry right.
    assert "more digits" in moodle.marked("rounded", f"{-math.log(a):.1f}")[1]
    assert "Close" in moodle.marked("rounded", f"{-math.log(a) + 0.001:.3f}")[1]


def test_text_stays_text(question):
    assert "A die has" in question.text and WORDS in question.text
    assert r"\(\{x \colon x < y\} \)" in question.text
    assert ODD in question.feedback


def test_the_feedback_has_the_solution_the_answers_and_the_slips(question, a):
    assert "They follow by counting." in question.feedback and "check" not in question.feedback
    assert f"[{math.log(a):.2f}, ∞)" in question.feedback
    assert f"If you gave {math.log(a):.3f}: The sign." in question.feedback
    assert "They follow" not in question.text


def test_canvas_gets_displays_between_dollars_and_no_illegal_character(book):
    pieces = ['<div class="math">\\[a \\\\[1ex] b \\]</div>\b', Number.of(1)]
    pools = [Pool(all_drills(book)[0], [Question("q", pieces, [], "")])]
    text = assessment(io.BytesIO(canvas_zip("t", pools))).findtext(".//{*}mattext")
    assert seen(text) == "$$a \\\\[1ex] b $$\ufffd[blank1]"
    pieces[0] *= 1000
    with pytest.raises(BookError, match="Canvas takes 16,384 at most"):
        canvas_zip("t", pools)


def test_a_seed_gives_variants_that_are_not_published(book, moodle_quiz, tmp_path):
    message = export(book, "moodle", ["1.a"], tmp_path / "new" / "b.xml", seed="owl", count=3)
    assert "public" not in message
    quiz = ElementTree.parse(tmp_path / "new" / "b.xml").getroot()
    assert "(seed owl)" in quiz.findtext("question/category/text")
    faces = [re.search(r"has \\\((\d+)", Moodle(q).text)[1] for q in [*quiz[1:], *moodle_quiz[1:]]]
    assert len(set(faces)) == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("moodle --output bank.zip", "ends in .xml"),
        ("canvas --output bank.xml", "ends in .zip"),
        ("moodle --output drills/bank.xml", "which the book itself uses"),
        ("moodle --output _build/html/bank.xml", "published with the site"),
        ("canvas --output ../site/deep/bank.zip", "published with the site"),
        ("moodle --output index.md/bank.xml", "is a file"),
        ("moodle 1 --output bank.xml 7", "no drill for '7'"),
        ("moodle --output bank.xml --variants 3", "2 published variants"),
        ("moodle --output bank.xml --variants 1001 --seed x", "from 1 to 1000"),
        ("moodle --output bank.xml --seed=", "--seed is empty"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(mini, arguments, cause):
    add_drill(mini.root)
    (mini.root.parent / "site").mkdir()
    (mini.root.parent / "site" / ".solutions-files.json").write_text("[]")
    output = mini.fails("solutions", "export", *arguments.split())
    assert cause in output and output.count("\n") == 1
    assert not list(mini.root.parent.rglob("bank.*"))


def test_a_faulty_drill_leaves_the_last_bank_whole(mini):
    add_drill(mini.root)
    mini.edit("exact=a * 1001", "exact=a * 1002", "drills/01-odd.md")
    (mini.root / "bank.xml").write_text("old")
    output = mini.fails("solutions", "export", "moodle", "--output", "bank.xml")
    assert "1.Aa.whole" in output and output.count("\n") == 1
    assert (mini.root / "bank.xml").read_text() == "old"
