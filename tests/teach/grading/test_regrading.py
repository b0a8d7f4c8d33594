"""A class over time: resubmissions, manual marks, changed tests, and trouble in the middle of a run."""

import errno
import sqlite3
from copy import deepcopy
from datetime import datetime
from pathlib import Path

import pytest
from filelock import FileLock
from sqlalchemy import Engine, event

from hierlab.lessons.manifest import CourseError
from hierlab.teach import classroom
from hierlab.teach.fingerprints import PACKAGE
from hierlab.teach.grading.assignment import Assignment
from hierlab.teach.results import Outcome
from tests.teach.grading.problem_set import ADVICE, MEAN, TESTS, WRONG, Course, cell, where
from tests.teach.quiz import hierlab_class


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path / "class")
    course.hand_in("a", course.notebook(**{MEAN: WRONG[MEAN]}))
    course.hand_in("a", b"2027-03-01 10:00:00 UTC", "timestamp.txt")
    course.grade()
    course.mark("a", ADVICE, 2, "Say why.")
    return course


@pytest.mark.parametrize(
    ("module", "counts"),
    [("lessons/names.py", True), ("teach/grading/repair.py", True), ("lessons/tally.py", False)],
)
def test_a_change_to_the_grader_makes_its_results_out_of_date(course, monkeypatch, module, counts):
    before, read = Assignment(course.classroom, "ps1").fingerprint, Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path == PACKAGE / module))
    assert (Assignment(course.classroom, "ps1").fingerprint != before) == counts


def test_only_what_changed_is_regraded_and_a_mark_follows_its_answer(course):
    assert (course.grade().graded, course.scores("a")) == (0, [0, 3, 5])
    course.mark("a", TESTS[0], 0.5)
    course.hand_in("a", course.notebook())  # with no new timestamp
    assert (course.grade().graded, course.scores("a")) == (1, [2, 3, 5])
    assert course.grades("a", "score") == {TESTS[0]: 2, TESTS[1]: 3, TESTS[2]: 5, ADVICE: 2}

    course.hand_in("a", course.notebook(**{ADVICE: "A new opinion."}))
    ((_, _, reasons),) = course.grade().attention
    assert f"{ADVICE} changed after it was marked 2.0. Mark it again." in reasons
    assert (course.grades("a", "manual_score")[ADVICE], course.grades("a", "needs_manual_grade")[ADVICE]) == (
        None,
        True,
    )
    assert [(m.score, m.comment) for m in course.result("a").earlier_marks] == [(0.5, None), (2, "Say why.")]

    course.hand_in("a", course.notebook())
    course.grade()
    assert course.grades("a", "manual_score")[ADVICE] == 2


def test_a_broken_resubmission_is_flagged_and_the_old_score_keeps_its_time(course):
    course.hand_in("a", b'{"cells": [')
    course.hand_in("a", b"2027-03-09 10:00:00 UTC", "timestamp.txt")
    ((_, outcome, reasons),) = course.grade().attention
    assert (outcome, course.scores("a")) == (Outcome.UNREADABLE, [0, 3, 5])
    assert "earlier submission" in reasons[1]
    with course.classroom.gradebook() as gradebook:
        assert gradebook.find_submission("ps1", "a").timestamp == datetime(2027, 3, 1, 10)


def test_a_lesson_can_be_corrected_and_its_tests_changed_after_marking(course, run):
    cell(course.source, "imports-setup").source = "import hierlab as hl\ncured, patients, new = 7, 9, 1"
    course.source.cells[where(course.source, ADVICE) - 1].source = "A clearer question."
    added = deepcopy(cell(course.source, TESTS[2]))
    added.update(id="added", source="assert double(3) == 6\n1 if mean < 0.75 else 0.5")
    added.metadata.nbgrader.update(grade_id="extra", points=1)
    del course.source.cells[where(course.source, TESTS[1])]
    course.source.cells.append(added)
    course.mark("a", TESTS[1], 1)
    course.save_source()
    run("nbgrader", "generate_assignment", "--force", "ps1", cwd=course.folder)
    assert course.grades("a", "needs_manual_grade")["extra"]
    assert "1 out of date" in hierlab_class(course.folder, "export")
    assert course.grade().graded == 1
    assert "1 graded" in hierlab_class(course.folder, "export")
    assert course.grades("a", "score") == {TESTS[0]: 0, TESTS[2]: 5, "extra": 0.5, ADVICE: 2}
    assert not [
        each.source for each in course.autograded("a").cells if "added" in each.metadata.get("tags", ())
    ]
    assert [(m.cell, m.score) for m in course.result("a").earlier_marks] == [(TESTS[1], 1)]


def test_a_test_that_the_solution_fails_stops_grading(course):
    cell(course.source, TESTS[2]).source = "assert double(2) == 5"
    course.save_source()
    with pytest.raises(CourseError, match=r"(?s)own solution fails.*ps-more-check"):
        course.grade()
    assert course.scores("a") == [0, 3, 5]


def test_a_second_grader_a_held_gradebook_and_a_full_disk_lose_nothing(course, monkeypatch):
    course.hand_in("a", course.notebook())
    with FileLock(course.folder / ".grading.lock"), pytest.raises(CourseError, match="Another"):
        course.grade()

    monkeypatch.setattr(classroom, "PATIENCE_SECONDS", 0)
    holder = sqlite3.connect(course.folder / "gradebook.db")
    holder.execute("BEGIN IMMEDIATE")
    with pytest.raises(CourseError, match="another program is holding it"):
        course.grade()
    holder.close()

    draft = course.classroom.folder("autograded", "ps1", "a") / ".draft"
    if Path("/dev/full").exists():
        draft.unlink(missing_ok=True)
        draft.symlink_to("/dev/full")
        with pytest.raises(OSError, match="No space") as full:
            course.grade()
        assert full.value.errno == errno.ENOSPC
        draft.unlink()

    def cannot_grow(connection, _):
        connection.execute("PRAGMA max_page_count = 1")

    for number in range(8):
        course.hand_in(f"new {number}", course.notebook())
    event.listen(Engine, "connect", cannot_grow)
    try:
        with pytest.raises(CourseError, match="disk is full"):
            course.grade()
    finally:
        event.remove(Engine, "connect", cannot_grow)

    assert course.grade().attention == []
    assert course.grades("a", "score") == {TESTS[0]: 2, TESTS[1]: 3, TESTS[2]: 5, ADVICE: 2}
    assert [course.scores(f"new {number}") for number in range(8)] == [[2, 3, 5]] * 8
