from dataclasses import replace

import pytest

from hierlab.checks import (
    Choice,
    Conditional,
    Draws,
    Exercise,
    Function,
    Mistake,
    Model,
    Simulator,
    Status,
    Value,
)
from hierlab.exercises.registry import TOPICS, load_topic
from hierlab.lessons.verify import exercise_problems

EXERCISES = [exercise for topic in TOPICS for exercise in load_topic(topic)["EXERCISES"]]
every_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.id)


@every_exercise
def test_the_reference_passes_and_each_known_mistake_gets_its_own_message(exercise):
    seeds = {Function: range(20), Conditional: range(20), Simulator: range(3), Model: range(2)}.get(
        type(exercise.expects), [0]
    )
    assert exercise.mistakes
    assert list(exercise_problems(exercise, tuple(seeds))) == []


@every_exercise
def test_the_starter_is_not_attempted(exercise):
    assert exercise.judge(exercise.observe(...)).status is Status.NOT_ATTEMPTED


@every_exercise
@pytest.mark.parametrize("answer", ["text", [], {}, object(), [[1, 2], [3]], float("nan"), print, -12345.678])
def test_nonsense_is_wrong_and_never_breaks_a_check(exercise, answer):
    verdict = exercise.judge(exercise.observe(answer))
    assert verdict.status is Status.WRONG
    assert verdict.message


@pytest.mark.parametrize("topic", TOPICS[1:])
def test_each_lesson_has_eight_exercises_and_every_kind(topic):
    exercises = load_topic(topic)["EXERCISES"]
    assert len(exercises) >= 8
    kinds = {kind for exercise in exercises for kind in type(exercise.expects).__mro__}
    assert kinds >= {Value, Function, Choice, Model, Draws}


def test_verification_finds_a_badly_written_exercise():
    good = Exercise("a.b", expects=Value(lambda: 1.0), mistakes=[Mistake(lambda: 2.0, "two")], hints=["hint"])
    assert list(exercise_problems(good)) == []
    for changes, complaint in [
        ({"hints": []}, "no hint"),
        ({"mistakes": [Mistake(lambda: 1.001, "too near")]}, "'too near' came out as passed"),
        ({"mistakes": [*good.mistakes, Mistake(lambda: 2.0, "hidden")]}, "'hidden' came out as wrong. two"),
        ({"expects": Choice("a", options="ab"), "mistakes": []}, "does not explain option (b)"),
    ]:
        (problem,) = exercise_problems(replace(good, **changes))
        assert complaint in problem
