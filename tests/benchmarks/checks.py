"""Time `hl.check` on every exercise, beside sampling for the models: `python -m tests.benchmarks.checks`.

A first call includes working out the reference, so right and wrong answers are timed in a new process each.
The right answer is the lesson's solution, and the wrong one is the mistake that is recognised last.
"""

import contextlib
import functools
import io
import logging
import runpy
import time
import warnings
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import matplotlib
import pymc as pm

import hierlab as hl
from hierlab.checks import Model
from hierlab.exercises import find
from hierlab.exercises.registry import topic_of
from hierlab.lessons.manifest import lessons
from hierlab.lessons.master import marker, read_master
from tests.checks.verdicts import answer_in


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    with contextlib.suppress(AssertionError):
        function(*arguments, **options)
    return time.perf_counter() - start


def solutions():
    for lesson in lessons():
        namespace = {}
        for cell in read_master(lesson.master()).cells:
            role, name = marker(cell)
            if role in ("setup", "answer"):
                exec(cell.source, namespace)
            elif role == "check":
                yield name, eval(answer_in(cell.source), namespace)


def timings(right):
    matplotlib.use("agg")
    logging.disable(logging.CRITICAL)
    times, ratios = defaultdict(list), []
    with contextlib.redirect_stdout(io.StringIO()):
        for name, answer in solutions():
            exercise = find(name)
            kind = "Model" if isinstance(exercise.expects, Model) else type(exercise.expects).__name__
            if not right:
                wrong = wrong_answer(name)
                times[kind, "first call, wrong"].append((seconds(hl.check, name, wrong), name))
                continue
            times[kind, "first call"].append((first := seconds(hl.check, name, answer), name))
            times[kind, "again"].append((min(seconds(hl.check, name, answer) for _ in range(3)), name))
            if kind == "Model":
                warm = min(seconds(pm.sample, model=answer, chains=4, quiet=True) for _ in range(2))
                ratios.append((name, first, warm))
    return times, ratios


def wrong_answer(name):
    """Made from a second copy of the exercise's module, so that making it warms none of the check's caches."""
    exercise = next(each for each in second_copy(topic_of(name))["EXERCISES"] if each.id == name)
    return exercise.expects.example(exercise.mistakes[-1].answer)


@functools.cache
def second_copy(topic):
    with warnings.catch_warnings(action="ignore"):
        return runpy.run_module(f"hierlab.exercises.{topic}")


def main():
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        (right, ratios), (wrong, _) = pool.map(timings, [True, False])
    for (kind, case), timed in sorted((right | wrong).items()):
        slowest = ", ".join(f"{each * 1000:.0f} ({name})" for each, name in sorted(timed)[:-4:-1])
        print(
            f"{kind:12} {case:18} median {sorted(timed)[len(timed) // 2][0] * 1000:6.1f} ms; slowest {slowest}"
        )
    for name, check, warm in ratios:
        print(f"{name:22} first check {check:.2f} s, warm pm.sample {warm:.2f} s: {warm / check:.1f} times")


if __name__ == "__main__":
    main()
