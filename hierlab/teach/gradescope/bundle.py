"""`hierlab class gradescope`: a zip that holds one lesson, this hierlab, and the scripts that Gradescope runs."""

import json
import secrets
import sys
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from hierlab.exercises.registry import CLASS_SETTINGS, OWN_TOPICS
from hierlab.lessons.manifest import ROOT, CourseError, lessons
from hierlab.teach.classroom import Classroom
from hierlab.teach.fingerprints import PACKAGE, own_topics
from hierlab.teach.folder import FORMAT, NBGRADER_CONFIG
from hierlab.teach.grading.steps import read_steps
from hierlab.teach.litter import visible_files
from hierlab.teach.outgoing import OUTGOING, replacing
from hierlab.teach.roles import read_notebook

from .settings import CLASS, SETTINGS, Settings

SCRIPTS = ("setup.sh", "run_autograder")
_PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "hierlab"
version = {version}
dependencies = {dependencies}
"""


def write_bundle(classroom: Classroom, settings: Settings, packages: Sequence[str] = ()) -> Path:
    """`packages` are those that the lesson needs beyond hierlab's own."""
    classroom.require(settings.lesson)
    contents = {
        # A checkout on Windows may have given them line ends that bash cannot read.
        **{name: Path(__file__).with_name(name).read_text("utf-8") for name in SCRIPTS},
        SETTINGS: json.dumps(asdict(settings)),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}",
        "requirements.txt": "".join(f"{_requirement(text)}\n" for text in packages),
        "constraints.txt": _installed_versions(),
        **dict(_package()),
        **dict(_class(classroom, settings.lesson)),
    }
    target = classroom.root / OUTGOING / f"{settings.lesson}-gradescope.zip"
    with replacing(target) as new, zipfile.ZipFile(new, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name in SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return target


def _requirement(text: str) -> str:
    try:
        return str(Requirement(text))
    except InvalidRequirement:
        raise CourseError(f'"{text}" is not a package such as seaborn or "seaborn>=0.13".') from None


def _installed_versions() -> str:
    """So that Gradescope grades with the libraries that the instructor has tried."""
    names = {each.name.lower() for each in metadata.distributions() if each.name} - {"hierlab"}
    return "".join(f"{name}=={metadata.version(name).partition('+')[0]}\n" for name in sorted(names))


def _package() -> Iterator[tuple[str, str | bytes]]:
    """The running copy of hierlab, with the course's public masters, on which the grader warms up."""
    details = {"version": metadata.version("hierlab"), "dependencies": metadata.requires("hierlab")}
    yield "package/pyproject.toml", _PYPROJECT.format(**{key: json.dumps(details[key]) for key in details})
    for name, content in _files(PACKAGE):
        if not name.startswith("bundled/"):
            yield f"package/hierlab/{name}", content
    for path in [ROOT / "course" / "course.toml", *(lesson.master() for lesson in lessons())]:
        yield f"package/hierlab/bundled/{path.relative_to(ROOT).as_posix()}", path.read_bytes()


def _class(classroom: Classroom, lesson: str) -> Iterator[tuple[str, str | bytes]]:
    """A class with this one lesson. Its source has its hidden tests already, so the class seed stays at home."""
    yield f"{CLASS}/{CLASS_SETTINGS}", f'format = {FORMAT}\nseed = "{secrets.token_hex(16)}"\n'
    yield f"{CLASS}/nbgrader_config.py", NBGRADER_CONFIG
    for name, content in _files(classroom.folder("source", lesson)):
        yield f"{CLASS}/source/{lesson}/{name}", content
    source = read_notebook(classroom.notebook("source", lesson))
    read_steps(source)  # so that a test which the grader would refuse is told here
    for topic in own_topics(classroom, source):  # other lessons' exercises stay at home too
        yield f"{CLASS}/{OWN_TOPICS}/{topic.name}", topic.read_bytes()


def _files(folder: Path) -> Iterator[tuple[str, bytes]]:
    return ((path.relative_to(folder).as_posix(), path.read_bytes()) for path in visible_files(folder))
