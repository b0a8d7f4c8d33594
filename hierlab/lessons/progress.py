"""A self-paced learner's verdicts, kept in their workspace, and what they add up to.

Each exercise has a file of its own, so two kernels need no lock and damage to one file costs one verdict.
"""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .files import write_whole
from .manifest import PRIVATE, Lesson, lessons
from .outline import Task, tasks_at

FORMAT = 1
PASSED, WRONG, NOT_ATTEMPTED, REVIEW = "passed", "wrong", "not attempted", "needs review"
"""As they are stored. They equal `hierlab.checks.Status`, which would bring SciPy into `hierlab status`."""
MARKS = {PASSED: "✓ passed", WRONG: "✗ not yet", NOT_ATTEMPTED: "○ not attempted", REVIEW: "? no verdict"}


@dataclass(frozen=True)
class Stored:
    status: str
    time: float


def verdict_path(workspace: Path, exercise_id: str) -> Path:
    return workspace / PRIVATE / "progress" / f"{exercise_id}.json"


def recall(workspace: Path, exercise_id: str) -> Stored | None:
    """Nothing, if the file is missing, damaged or in a later format."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(verdict_path(workspace, exercise_id).read_bytes())
        if kept["format"] == FORMAT and kept["status"] in MARKS:
            return Stored(kept["status"], float(kept["time"]))
    return None


def store(workspace: Path, exercise_id: str, status: str, when: float | None = None) -> None:
    earlier = recall(workspace, exercise_id)
    # Running a finished lesson again must not make it the place where the learner left off.
    if not (earlier and earlier.status == status == PASSED):
        kept = {"format": FORMAT, "status": status, "time": when or time.time()}
        write_whole(verdict_path(workspace, exercise_id), json.dumps(kept).encode())


@dataclass(frozen=True)
class Standing:
    """How far a learner is with one lesson."""

    lesson: Lesson
    total: int
    left: list[Task]
    worked_at: float
    """When an answer was last tried; 0 if none was."""

    @property
    def passed(self) -> int:
        return self.total - len(self.left)

    @property
    def state(self) -> str:
        return "✓ done" if not self.left else "◐ begun" if self.worked_at else "○ not begun"


def standings(workspace: Path) -> list[Standing]:
    found = []
    for lesson in lessons():
        kept = {task: recall(workspace, task.id) for task in tasks_at(workspace, lesson) if not task.written}
        left = [task for task, each in kept.items() if not each or each.status != PASSED]
        times = [each.time for each in kept.values() if each and each.status != NOT_ATTEMPTED]
        found.append(Standing(lesson, len(kept), left, max(times, default=0)))
    return found


def next_up(course: list[Standing]) -> Standing | None:
    """The lesson last worked on or, if that is done, the first unfinished one after it."""
    last = course.index(max(course, key=lambda each: each.worked_at))
    return next((each for each in course[last:] + course[:last] if each.left), None)


def headline(course: list[Standing]) -> str:
    return passed_of(sum(each.passed for each in course), sum(each.total for each in course))


def passed_of(passed: int, total: int) -> str:
    return f"{passed} of {total} exercise{'s' * (total != 1)} passed"
