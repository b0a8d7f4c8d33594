"""A lesson's tally and the course map, as Markdown."""

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from .manifest import Lesson
from .outline import Task
from .progress import MARKS, PASSED, headline, next_up, passed_of, standings


def tally(tasks: list[Task], statuses: Mapping[str, str]) -> str:
    exercises = [task for task in tasks if not task.written]
    passed = sum(statuses.get(task.id) == PASSED for task in exercises)
    lines = [f"**{passed_of(passed, len(exercises))}**", "", "| Exercise | Section | Result |", "|:-|:-|:-|"]
    for task in tasks:
        result = "✎ has no check" if task.written else MARKS.get(statuses.get(task.id, ""), "– check not run")
        lines.append(f"| {task.number} · `{task.id}` | {task.title} | {result} |")
    return "\n".join(lines)


def course_map(workspace: Path) -> str:
    def link(lesson: Lesson) -> str:
        path = Path(os.path.relpath(workspace / f"{lesson.name}.ipynb"))
        return f"[{lesson.heading}]({quote(path.as_posix())})"

    course = standings(workspace)
    if following := next_up(course):
        advice = f"Next: Exercise {following.left[0].number}, in {link(following.lesson)}."
    else:
        advice = "That is the whole course."
    lines = [f"**{headline(course)}.** {advice}", "", "| Lesson | Passed | State |", "|:-|-:|:-|"]
    for each in course:
        state = each.state + " · **next**" * (each is following)
        lines.append(f"| {link(each.lesson)} | {each.passed} of {each.total} | {state} |")
    return "\n".join(lines)
