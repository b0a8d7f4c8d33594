import ast

from hierlab.checks import Exercise, Status
from hierlab.exercises import find


def verdict(expects, answer, seed=0):
    exercise = Exercise("test.case", expects=expects, mistakes=[], hints=[])
    return exercise.judge(exercise.observe(answer, seed), seed)


def said(name, answer, seed=0):
    """What a course exercise says of a wrong answer, and nothing for one that passes."""
    exercise = find(name)
    found = exercise.judge(exercise.observe(answer, seed), seed)
    assert found.status in (Status.PASSED, Status.WRONG), found.message
    return found.message if found.status is Status.WRONG else ""


def answer_in(check):
    """The expression that a check cell's source passes as the answer."""
    return ast.unparse(ast.parse(check).body[0].value.args[1])
