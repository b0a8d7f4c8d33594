"""Hashes of what decides a score, by which a release or a result is known to be out of date.

There are two parts, since an instructor who edits a test expects new scores, and one who upgrades does not.
"""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils

from hierlab.exercises.registry import OWN_TOPICS, TOPICS
from hierlab.lessons.master import grade_id, is_demo

from .classroom import Classroom
from .litter import LITTER, visible_files
from .roles import topics_in

PACKAGE = Path(__file__).parents[1]
_NO_SAY_IN_A_VERDICT = ("bundled", "cli", "lessons", "plots", "teach", "widgets")
"""The rest of the package counts, so that a new module cannot be forgotten."""
_IMPORT = re.compile(r"(?m)^\s*(?:from|import) [^(\n]*(?:\([^)]*)?")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checks_hash(classroom: Classroom, source: NotebookNode) -> str:
    """hierlab's part: whatever a check can rest on, less the topics that only other lessons use."""
    topics = {PACKAGE / "exercises" / f"{name}.py" for name in TOPICS}
    paths = [
        path
        for path in visible_files(PACKAGE)
        if path not in topics and path.relative_to(PACKAGE).parts[0] not in _NO_SAY_IN_A_VERDICT
    ]
    helpers = [path for path in paths if path.parent.name == "exercises" and path.suffix == ".py"]
    wanted = topics_in(source) | _imported([*helpers, *own_topics(classroom, source)])
    while used := [path for path in topics if path.stem in wanted]:
        topics.difference_update(used)
        paths, wanted = paths + used, _imported(used)
    return _of([(path.relative_to(PACKAGE).as_posix(), digest(path.read_bytes())) for path in sorted(paths)])


def tests_hash(classroom: Classroom, lesson: str, source: NotebookNode) -> str:
    """The class's part: the lesson's tests, points, set-up code, files and own exercises, but not its prose."""
    cells = []
    for cell in source.cells:
        runs = cell.cell_type == "code" and not utils.is_solution(cell) and not is_demo(cell)
        points = float(cell.metadata.get("nbgrader", {}).get("points", 0))
        if runs or points:
            cells.append((grade_id(cell), points, cell.source if runs else ""))
    files = [
        (name, digest(content))
        for name, content in classroom.companions(lesson).items()
        if not any(map(LITTER.fullmatch, name.split("/")))
    ]
    topics = [path.read_text("utf-8", "replace") for path in own_topics(classroom, source)]
    return _of([cells, files, topics])


def own_topics(classroom: Classroom, source: NotebookNode) -> list[Path]:
    """The files of the instructor's own exercises that the lesson checks."""
    paths = (classroom.root / OWN_TOPICS / f"{name}.py" for name in sorted(topics_in(source)))
    return [path for path in paths if path.is_file()]


def _imported(modules: Iterable[Path]) -> set[str]:
    """Every word in these modules' imports."""
    text = "\n".join(module.read_text("utf-8", "replace") for module in modules)
    return set(re.findall(r"\w+", " ".join(_IMPORT.findall(text))))


def _of(parts: object) -> str:
    return digest(repr(parts).encode())
