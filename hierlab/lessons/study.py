"""What a learner can ask for inside a lesson: a check that is remembered, a solution and a tally."""

import os
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display

from hierlab.checks.display import show
from hierlab.exercises.registry import TOPICS, topic_of, unknown_id
from hierlab.exercises.session import check, latest, listeners

from .files import read_cells
from .machine import being_graded
from .manifest import Lesson, find_lesson, lessons
from .master import marker, without_delimiters
from .outline import tasks_at
from .progress import recall, store
from .tally import course_map, tally
from .workspace import enclosing_workspace

__all__ = ["check", "progress", "solution"]

in_class = False
"""Whether this kernel is running a notebook that an instructor handed out."""

_unstored: dict[str, str] = {}
"""Why, for each exercise whose latest verdict could not be stored."""


def _own_workspace() -> Path | None:
    return None if in_class else enclosing_workspace(Path.cwd())


def _remember(exercise_id: str, status: str) -> None:
    try:
        if not being_graded() and topic_of(exercise_id) in TOPICS and (workspace := _own_workspace()):
            store(workspace, exercise_id, status)
        _unstored.pop(exercise_id, None)
    except OSError as error:
        _unstored[exercise_id] = error.strerror or "it could not be written"


# `hl.check` is taken from this module, so that no verdict comes before this line.
listeners.append(_remember)


def solution(exercise_id: str) -> None:
    """Show an exercise's worked solution, or a written question's model answer and rubric."""
    if _own_workspace() is None:
        show(
            "Solutions are shown only in the self-paced lessons that `hierlab start` makes. "
            "Hints work everywhere."
        )
        return
    known = []
    for lesson in lessons():
        for cell in read_cells(lesson.master().with_suffix(".ipynb")):
            role, name = marker(cell)
            if role in ("answer", "written"):
                if name == exercise_id:
                    text = without_delimiters(cell.source).strip()
                    show(f"```python\n{text}\n```" if cell.cell_type == "code" else text)
                    return
                known.append(name)
    raise unknown_id(exercise_id, known)


def progress(lesson: str | None = None) -> None:
    """Show how each of a lesson's checks last came out, or, with no lesson, a map of the whole course.

    A self-paced workspace remembers verdicts. Anywhere else they last until the kernel restarts.
    """
    workspace = _own_workspace()
    if lesson is not None:
        _show_tally(find_lesson(lesson), workspace)
    elif workspace:
        show(course_map(workspace))
    else:
        show("The course map is kept only in the self-paced lessons that `hierlab start` makes.")


def _show_tally(lesson: Lesson, workspace: Path | None) -> None:
    tasks = tasks_at(workspace or Path.cwd(), lesson)
    ids = [task.id for task in tasks]
    statuses: dict[str, str] = {name: latest[name] for name in ids if name in latest}
    if workspace and not being_graded():
        # What is stored is the later, if another kernel has checked since or the lesson has been reset.
        statuses = {name: kept.status for name in ids if (kept := recall(workspace, name))} | {
            name: statuses[name] for name in ids if name in _unstored
        }
    parts = [tally(tasks, statuses)]
    if reasons := [_unstored[name] for name in ids if name in _unstored]:
        parts.append(f"**Your progress could not be saved** ({reasons[0]}). `hierlab doctor` may say why.")
    if being_graded():
        show(parts[0])
        return
    parts.append(
        "Does the notebook work from the top, as a grader runs it? **Save it**, then press the button, or run "
        f"`hierlab check {lesson.name}` in a terminal in its folder."
    )
    show("\n\n".join(parts))
    if hasattr(shell := get_ipython(), "kernel"):
        from .button import CheckButton

        display(CheckButton(_this_notebook(lesson, shell.user_ns)))


def _this_notebook(lesson: Lesson, variables: dict[str, Any]) -> Path:
    """VS Code and Jupyter each say which file a kernel was started for. It may be a copy under another name."""
    told = Path(variables.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", ""))
    named = [path for path in (told, Path(told.name)) if path.suffix in (".ipynb", ".py") and path.is_file()]
    return next(iter(named), Path(f"{lesson.name}.ipynb")).absolute()
