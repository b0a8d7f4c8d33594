import json
import re
import subprocess
import sys
from urllib.parse import unquote

import pytest

import hierlab as hl
from hierlab.checks import Status
from hierlab.checks.display import WrongAnswer
from hierlab.exercises.session import latest
from hierlab.lessons import launch, progress, study
from hierlab.lessons.manifest import CourseError, find_lesson, lessons
from hierlab.lessons.master import marked, read_master
from hierlab.lessons.outline import exercises_of, tasks_of
from tests.lessons.learner import contents, hierlab


@pytest.fixture
def here(workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    return workspace


@pytest.fixture
def shown(capsys):
    def shown(*lesson):
        capsys.readouterr()
        hl.progress(*lesson)
        return capsys.readouterr().out

    return shown


def finish(workspace, number, when):
    for task in exercises_of(lessons()[number]):
        progress.store(workspace, task.id, "passed", when)


def following(workspace):
    return re.search(r"Next: Exercise (\S+)", hierlab("status", workspace).output)[1]


def test_every_status_can_be_stored():
    assert set(progress.MARKS) == set(Status)


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)
def test_the_outline_has_each_of_the_masters_tasks(lesson):
    master = read_master(lesson.master())
    assert [task.id for task in tasks_of(lesson)] == [name for name, _ in marked(master, "answer", "written")]
    assert [task.id for task in exercises_of(lesson)] == [name for name, _ in marked(master, "check")]
    assert all(task.title for task in tasks_of(lesson))


def cut(notebook, *parts):
    """Delete the cells that hold any of these, and give the last exercise the number 4.99."""
    content = json.loads(notebook.read_bytes())
    content["cells"] = [
        cell for cell in content["cells"] if not any(p in "".join(cell["source"]) for p in parts)
    ]
    last = exercises_of(lessons()[4])[-1].number
    notebook.write_text(json.dumps(content).replace(f"Exercise {last} ", "Exercise 4.99 "))


def test_a_copy_that_lacks_an_exercise_is_not_asked_for_it(here, shown, monkeypatch):
    *tasks, last = exercises_of(lessons()[4])
    lacking, unheaded = tasks[:2]
    cut(here / "04_eight_schools.ipynb", f"`{lacking.id}`", f'hl.check("{lacking.id}"', f"`{unheaded.id}`")
    for task in tasks[1:]:
        progress.store(here, task.id, "passed")
    assert following(here) == "4.99"
    progress.store(here, last.id, "passed")
    assert f"{len(tasks)} of {len(tasks)} exercises passed" in shown("4")
    assert following(here) == "5.1"
    monkeypatch.setattr(study, "in_class", True)
    assert lacking.id not in shown("4")
    assert f"4.99 · `{last.id}`" in shown("4")
    (here / "04_eight_schools.ipynb").write_text("{")
    assert lacking.id in shown("4")


def test_a_lesson_is_found_by_name_number_or_file():
    assert {find_lesson(name) for name in ("4", "04", 4, "04_eight_schools.ipynb")} == {lessons()[4]}
    for name in ("", ".", "12", "eight"):
        with pytest.raises(CourseError, match="There is no lesson"):
            find_lesson(name)


@pytest.mark.parametrize("inside", [True, False])
def test_the_tally_has_each_latest_outcome_and_only_a_workspace_keeps_it(
    workspace, inside, monkeypatch, shown
):
    monkeypatch.chdir(workspace if inside else workspace.parent)
    before = contents(workspace.parent)
    hl.check("start.share", 123 / 280)
    hl.check("start.restart", "c")
    with pytest.raises(WrongAnswer):
        hl.check("start.restart", "a")
    tally = shown("00_start_here")
    assert "1 of 3 exercises passed" in tally
    assert "| 0.2 · `start.failures` | Get a hint | – check not run |" in tally
    assert re.search(r"0\.3 · `start.restart` .* ✗ not yet", tally)
    latest.clear()  # as a restart does
    assert (shown("00_start_here") == tally) == inside
    assert (contents(workspace.parent) != before) == inside
    assert ("Next: Exercise 0.2" in shown()) == inside


def test_neither_a_hidden_test_nor_a_graders_kernel_stores_anything(here, monkeypatch):
    before = contents(here)
    hl.check("start.restart", "c", seed=7)
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    hl.check("start.restart", "c")
    assert contents(here) == before


def test_a_failure_to_store_changes_no_verdict_and_the_tally_owns_up(here, shown):
    (blocker := here / ".hierlab" / "progress").touch()
    assert hl.check("start.restart", "c") is None
    with pytest.raises(WrongAnswer):
        hl.check("start.share", 123)
    assert "1 of 3" in shown("0")
    assert "could not be saved" in shown("0")
    blocker.unlink()
    hl.check("start.restart", "c")
    hl.check("start.share", 123 / 280)
    assert "could not be saved" not in shown("0")


def test_a_verdict_in_format_1_is_read(workspace):
    (path := workspace / ".hierlab/progress/schools.pool.json").parent.mkdir()
    path.write_text('{"format": 1, "status": "passed", "time": 1798950000.5}')
    assert following(workspace) == "4.2"


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"format": 1, "status": [], "time": 1}', '{"format": 2, "status": "passed", "time": 1}'],
)
def test_an_unreadable_verdict_costs_only_itself(workspace, text):
    finish(workspace, 0, when=1)
    progress.verdict_path(workspace, "start.failures").write_text(text)
    assert following(workspace) == "0.2"
    assert hierlab("status", workspace).output.startswith("2 of ")


def test_two_writers_and_a_kill_never_leave_part_of_a_verdict(workspace):
    code = """\
import sys, pathlib
from hierlab.lessons.progress import store
store(pathlib.Path(), sys.argv[1], "passed")
while True:
    store(pathlib.Path(), "start.share", "wrong")
    print(flush=True)
"""
    own, path = ["start.failures", "start.restart"], progress.verdict_path(workspace, "start.share")
    writers = [
        subprocess.Popen([sys.executable, "-c", code, name], cwd=workspace, stdout=subprocess.PIPE)
        for name in own
    ]
    try:
        for _ in range(300):
            assert all(writer.stdout.readline() for writer in writers)
            assert json.loads(path.read_bytes())["status"] == "wrong"
    finally:
        for writer in writers:
            writer.kill()
            writer.communicate()
    assert [progress.recall(workspace, name).status for name in ["start.share", *own]] == [
        "wrong",
        "passed",
        "passed",
    ]


def test_next_is_where_the_learner_left_off(workspace):
    assert following(workspace) == "0.1"
    progress.store(workspace, "bernoulli.likelihood", "passed", 10)
    assert following(workspace) == "1.2"
    finish(workspace, 4, when=20)
    assert following(workspace) == "5.1"
    progress.store(workspace, "bernoulli.likelihood", "passed", 30)  # merely run again
    progress.store(workspace, exercises_of(lessons()[7])[0].id, "not attempted", 30)
    assert following(workspace) == "5.1"
    progress.store(workspace, "bernoulli.grid", "wrong", 40)
    assert following(workspace) == "1.2"
    finish(workspace, 11, when=50)
    assert following(workspace) == "0.1"


def test_start_opens_the_next_lesson_and_the_first_when_all_are_done(here, monkeypatch, shown):
    pages = []
    monkeypatch.setattr(launch, "serve", lambda root, first_page, **_: pages.append(first_page))
    finish(here, 3, when=1)
    hierlab("start")
    for number in range(len(lessons())):
        finish(here, number, when=2)
    hierlab("start")
    assert pages == ["/lab/tree/04_eight_schools.ipynb", "/lab/tree/00_start_here.ipynb"]
    assert "whole course" in shown()
    assert "whole course" in hierlab("status").output


def test_the_maps_links_work_from_a_subfolder(here, monkeypatch, shown):
    (here / "notes").mkdir()
    monkeypatch.chdir(here / "notes")
    links = {(here / "notes" / unquote(link)).resolve() for link in re.findall(r"\]\((.+?)\)", shown())}
    assert links == set(here.glob("*.ipynb"))
    assert (here / "00_start_here.ipynb").as_uri() in hierlab("status").output


def test_status_makes_no_workspace(tmp_path):
    result = hierlab("status", tmp_path / "nowhere")
    assert (result.exit_code, "no workspace" in result.output) == (1, True)
    assert not list(tmp_path.iterdir())
