import pytest

from solutions_lib.book.source import BookError
from solutions_lib.export.exams.plan import read_plan

EXAM = """\
title: Midterm
seed: 41
versions: 2
problems:
  - {drill: 1.A, points: 10}
  - {exercise: '1.1', parts: [a], points: 8}
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("versions", "version", ":3: there is no setting 'version'; did you mean 'versions'?"),
        ("versions: 2", "versions: 0", ":3: versions must be a number from 1 to 200"),
        ("versions: 2", "versions: 1.5", ":3: versions must be a whole number"),
        ("versions: 2", "seed: 2", ":3: 'seed' is set twice"),
        ("seed: 41\n", "", ":1: drills need a 'seed'"),
        ("points: 10", "points: ten", ":5: points must be a number"),
        (", points: 8", "", ":6: this problem has no points, but others have"),
        ("points: 8", "points: [4, 4]", ":6: give one number of points, or one for each of 1"),
        ("drill: 1.A", "drill: 1.B", ":5: there is no drill '1.B'; that lecture has 1.1, 1.A"),
        ("drill: 1.A", "exercise: 1.A", ":5: write 'drill: 1.A'"),
        ("drill: 1.A, ", "", ":5: a problem needs either"),
        ("'1.1'", "1.10", ":6: there is no exercise '1.10'"),
        ("[a]", "[c]", ":6: 1.1 has no part 'c'; it has a, b"),
        ("[a]", "[a", ":6: this is not YAML"),
        ("versions: 2", "tables: normal", ":3: there is no table 'normal'"),
        (EXAM, "", " is empty"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(mini, old, new, message):
    mini.add_drill()
    (mini.root / "midterm.yml").write_text(EXAM.replace(old, new))
    [line] = mini.fails("solutions", "exam", "midterm.yml").splitlines()
    assert f"midterm.yml{message}" in line and not (mini.root / "midterm").exists()


@pytest.mark.parametrize(
    "saved",
    [
        EXAM.replace("\n", "\r\n").encode("utf-8-sig"),
        EXAM.encode("utf-16"),
        EXAM.replace("[a]", "(A)").replace("'1.1'", "1.1").replace("title", "Title").encode(),
    ],
)
def test_the_file_as_people_save_it(tmp_path, saved):
    (file := tmp_path / "exam.yml").write_text(EXAM)
    clean = read_plan(file)
    file.write_bytes(saved)
    assert read_plan(file) == clean


def test_a_huge_file_is_refused(tmp_path):
    (file := tmp_path / "exam.yml").write_text(EXAM + "#" * 2_000_000)
    with pytest.raises(BookError, match="past the limit"):
        read_plan(file)


@pytest.mark.parametrize("folder", ["_build/html/exam", "chapters/exam", "public/exam"])
def test_an_exam_stays_out_of_the_site(mini, folder):
    mini.add_drill()
    (mini.root / "public").mkdir()
    (mini.root / "public" / ".solutions-files.json").write_text("[]")
    (mini.root / "midterm.yml").write_text(EXAM)
    output = mini.fails("solutions", "exam", "midterm.yml", "--output", folder)
    assert "Choose another folder" in output and not (mini.root / folder).exists()
