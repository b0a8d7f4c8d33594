"""What a notebook asks of a learner, read from its headings and its check cells."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .files import Cell, read_cells
from .manifest import CourseError, Lesson

_HEADING = re.compile(r"^## (?:\d+\. )?(.+)|^### (Exercise|Question) (\S+) · `(\S+)`.*", re.MULTILINE)
_CHECK = re.compile(r"""^hl\.check\(\s*["']([\w.]+)["']""", re.MULTILINE)


@dataclass(frozen=True)
class Task:
    id: str
    number: str
    title: str
    """That of the section that it is in."""
    written: bool


def tasks_in(cells: list[Cell]) -> list[Task]:
    tasks, section = [], ""
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for title, kind, number, name in _HEADING.findall(prose):
        if title:
            section = title
        else:
            tasks.append(Task(name, number, section, written=kind == "Question"))
    return tasks


@cache
def tasks_of(lesson: Lesson) -> list[Task]:
    return tasks_in(read_cells(lesson.student_pair()[0]))


def exercises_of(lesson: Lesson) -> list[Task]:
    """The tasks that have a check."""
    return [task for task in tasks_of(lesson) if not task.written]


def tasks_at(folder: Path, lesson: Lesson) -> list[Task]:
    """Those that the learner's own copy holds, under its numbers, or all of them if it cannot be read.

    An instructor may have cut some from it, or an upgrade may have added some since it was delivered.
    """
    try:
        cells = read_cells(folder / f"{lesson.name}.ipynb")
    except (CourseError, OSError):
        return tasks_of(lesson)
    headed, checked = {task.id: task for task in tasks_in(cells)}, checks_in(cells).values()
    held = [headed.get(task.id, task) for task in tasks_of(lesson) if task.id in (*headed, *checked)]
    return held or tasks_of(lesson)


def checks_in(cells: list[Cell]) -> dict[int, str]:
    """By position, the exercise that each check cell is for. The lesson's own cell outranks a learner's copy."""
    found = [
        (cell.metadata.get("nbgrader", {}).get("grade", False), position, call[1])
        for position, cell in enumerate(cells)
        if cell.cell_type == "code" and (call := _CHECK.search(cell.source))
    ]
    last = {name: position for _, position, name in sorted(found)}
    return {position: name for name, position in last.items()}
