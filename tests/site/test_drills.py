import json
import re
from collections import Counter

import pytest


@pytest.fixture(scope="module")
def drills(site):
    return json.loads((site / "drills.json").read_bytes())


def test_each_lecture_has_two_drills_of_twenty_different_variants(drills, records):
    lectures = {record["exercise"].split(".")[0] for record in records}
    counts = Counter(drill["id"].split(".")[0] for drill in drills)
    assert counts == dict.fromkeys(filter(str.isdecimal, lectures), 2)
    for drill in drills:
        assert len({json.dumps(variant["answers"]) for variant in drill["variants"]}) >= 20


def test_tests_reach_both_decisions(drills):
    for drill in drills:
        stated = Counter(text for v in drill["variants"] for text in v["answers"].values())
        decisions = [stated["reject"], stated["do not reject"]]
        assert not any(decisions) or min(decisions) >= 3, drill["id"]


def test_each_exercise_leads_to_a_drill_that_exists(site, drills, records):
    known = {f"../{drill['page']}.html#{drill['anchor']}" for drill in drills}
    exercises = {record["exercise"]: record["chapter"] for record in records}
    for chapter, count in Counter(exercises.values()).items():
        page = (site / "chapters" / f"{chapter}.html").read_text("utf-8")
        links = re.findall(r'class="practise">[^<]*<a [^>]*href="([^"]*)"', page)
        assert len(links) == count and set(links) <= known, chapter
