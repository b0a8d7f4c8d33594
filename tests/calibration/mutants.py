"""Mutate every solution, and list what the checks let through: `python -m tests.calibration.mutants [NAME ...]`.

A name is a lesson, or an exercise's id.
Each survivor is compared with the unmutated solution by a method that shares no code with the checks.
The run fails if one changes the answer by more than its prompt allows.
"""

import contextlib
import functools
import io
import logging
import signal
import sys
import warnings
from collections import Counter

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pymc as pm
import xarray as xr
from scipy import stats

from hierlab.checks import Conditional, Draws, Function, Indices, Model, Sampler, Simulator, Status, Value
from hierlab.exercises import find
from hierlab.lessons.manifest import find_lesson, lessons
from hierlab.lessons.master import marked, marker, read_master
from tests.calibration.mutations import mutants
from tests.checks.verdicts import answer_in

UNEXPLAINED = "**CHANGES THE ANSWER**"


def time_is_up(*_):
    raise TimeoutError


def execute(code, namespace, answer, seconds):
    """Run a cell on the same random numbers as every other version of it, and return its answer."""
    namespace["rng"] = np.random.default_rng(0)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            exec(code, namespace)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        plt.close("all")
    return eval(answer, namespace)


def compare(kind, original, mutant):
    """Why a mutant that passed was right to pass."""
    match kind:
        case Value():
            gap = np.abs(np.asarray(mutant, float) - np.asarray(original, float))
            if np.all(gap <= 1e-9 * np.abs(original)):
                return "same answer"
            allowed = np.all(gap <= kind.within + 0.005 * np.abs(original))
            return f"off by {gap.max():.2g}, which the prompt allows" if allowed else UNEXPLAINED
        case Conditional():
            rng = np.random.default_rng(99)
            cases = [kind.cases(rng) for _ in range(100)]
            gaps = [[mutant(x, *given) - original(x, *given) for x in values] for values, *given in cases]
            return (
                "same up to a constant in 100 more cases"
                if np.ptp(gaps, axis=1).max() < 1e-9
                else UNEXPLAINED
            )
        case Sampler():
            runs = (long_run(move, kind) for move in (original, mutant))
            distance = max(stats.ks_2samp(a, b).statistic for a, b in zip(*runs, strict=True))
            return f"same long run (largest CDF gap {distance:.3f})" if distance < 0.06 else UNEXPLAINED
        case Simulator():
            runs = (simulated(function, kind) for function in (original, mutant))
            distance = max(stats.ks_2samp(a, b).statistic for a, b in zip(*runs, strict=True))
            return f"same distribution (largest CDF gap {distance:.3f})" if distance < 0.03 else UNEXPLAINED
        case Function():
            rng = np.random.default_rng(99)
            cases = [*kind.always, *(kind.cases(rng) for _ in range(500))]
            same = all(np.allclose(mutant(*case), original(*case), rtol=1e-9, atol=0) for case in cases)
            return "same results on 500 more calls" if same else UNEXPLAINED
        case Indices():
            rows = [
                functools.reduce(lambda at, part: np.asarray(part)[at], maps) for maps in (original, mutant)
            ]
            return "same label for every row" if np.array_equal(*rows) else UNEXPLAINED
        case Model():
            return (
                "same joint density at up to 50 random points"
                if same_model(original, mutant)
                else UNEXPLAINED
            )
        case Draws():
            distance = max(
                stats.ks_2samp(a, b).statistic for a, b in zip(*map(columns, (original, mutant)), strict=True)
            )
            return f"same distribution (largest CDF gap {distance:.3f})" if distance < 0.06 else UNEXPLAINED
    return UNEXPLAINED


@functools.lru_cache(maxsize=2)
def long_run(move, kind, moves=200_000):
    """One chain's history, a row for each number in its state. The check itself runs many short chains."""
    target = kind.target(np.random.default_rng(99))
    rng, state, history = np.random.default_rng(0), [values[0] for values in target.starts.values()], []
    for _ in range(moves):
        result = move(*state, *target.arguments, rng)
        state = result if len(state) > 1 else [result]
        history.append(state)
    return np.vstack([np.transpose(unknown) for unknown in zip(*history, strict=True)])


def simulated(function, kind, repeats=50_000):
    """Each result at each of some other made-up draws, which are passed one at a time."""
    rng = np.random.default_rng(99)
    fixed, draws = kind.cases(rng)
    rows = [[np.repeat(each[[row]], repeats, axis=0) for each in draws] for row in range(len(draws[0]))]
    return [result for row in rows for result in function(*fixed, *row, rng)]


def same_model(original, mutant):
    """Compares at equal free values, or with one set of offsets `eta...` negated, which mirrors them."""
    rng = np.random.default_rng(0)
    start = original.initial_point()
    points = [{name: rng.normal(0, 2, np.shape(value)) for name, value in start.items()} for _ in range(50)]
    first, second = (model.compile_logp(mode="FAST_COMPILE") for model in (original, mutant))
    mirrored = [
        [point | {name: -point[name]} for point in points] for name in start if name.startswith("eta")
    ]
    wanted = np.array([first(point) for point in points])
    finite = np.isfinite(wanted)  # far out on a log odds scale, a probability rounds to 0 or 1
    return any(
        np.ptp(wanted[finite] - np.array([second(other) for other in others])[finite]) < 1e-6
        for others in (points, *mirrored)
    )


def columns(draws):
    if isinstance(draws, xr.DataTree):
        return np.vstack(
            [v.values.reshape(v.shape[0] * v.shape[1], -1).T for v in draws["posterior"].data_vars.values()]
        )
    return [np.ravel(part) for part in (draws.values() if isinstance(draws, dict) else [draws])]


def chosen(names):
    """Each master, and those of its exercises that the names ask for."""
    ids = {find(name).id for name in names if "." in name}
    whole = [find_lesson(name) for name in names if "." not in name] if names else lessons()
    for lesson in lessons():
        master = read_master(lesson.master())
        if found := [name for name, _ in marked(master, "answer") if lesson in whole or name in ids]:
            yield master, found


def mutate_lesson(master, wanted, tally):
    namespace = {}
    answers = {name: answer_in(cell.source) for name, cell in marked(master, "check")}
    for cell in master.cells:
        role, name = marker(cell)
        if role == "setup":
            exec(cell.source, namespace)
        if role != "answer":
            continue
        exercise, before = find(name), dict(namespace)
        original = execute(cell.source, namespace, answers[name], 600)
        for line, code in mutants(cell.source) if name in wanted else ():
            try:
                answer = execute(code, dict(before), answers[name], 120 if "pm.sample" in code else 10)
            except Exception:
                tally["raised an error or hung"] += 1
                continue
            status = exercise.judge(exercise.observe(answer)).status
            if status is Status.PASSED:
                reason = compare(exercise.expects, original, answer)
                tally["unexplained" if reason == UNEXPLAINED else "survived, explained"] += 1
                print(f"| `{name}` | `{line}` | {reason} |", flush=True)
            else:
                tally[f"refused ({status})"] += 1


def main():
    matplotlib.use("agg")
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    signal.signal(signal.SIGPROF, time_is_up)
    sample = pm.sample
    pm.sample = lambda **options: sample(quiet=True, random_seed=1, **options)
    tally = Counter()
    print("| Exercise | Mutated line | Why it passes |\n|---|---|---|")
    for master, wanted in chosen(sys.argv[1:]):
        mutate_lesson(master, wanted, tally)
    print(
        f"\n{tally.total()} mutants: "
        + ", ".join(f"{count} {what}" for what, count in sorted(tally.items()))
        + "."
    )
    sys.exit(tally["unexplained"] > 0)


if __name__ == "__main__":
    main()
