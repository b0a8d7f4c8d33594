"""How often the draws check errs: `python -m tests.calibration.sampling MODE`.

The mode is `simulate`, `solutions` or `functions`, or else `nutpie` or `pymc`, which exercises' ids may follow.
"""

import logging
import re
import sys
import warnings
from collections import Counter

import matplotlib
import numpy as np
import nutpie
import pymc as pm
from scipy import signal, stats

from hierlab.checks import Draws, Exercise, Status
from hierlab.exercises import bernoulli, binomial, comparisons, find, pooling, schools
from hierlab.lessons.master import marked, marker
from tests.calibration.mutants import chosen
from tests.checks.verdicts import answer_in

# exercise: its model, the settings of its solution, and the runs with nutpie and with PyMC's own NUTS
REAL = {
    "bernoulli.sample": (bernoulli.one_rate, {}, 500, 40),
    "pooling.sample": (pooling.batters, {}, 250, 30),
    "comparisons.gap": (comparisons.surgical_model, {"draws": 2000, "target_accept": 0.95}, 350, 10),
    "schools.sample": (
        lambda: schools.schools_model(centred=False),
        {"draws": 2000, "target_accept": 0.99},
        350,
        5,
    ),
    "binomial.sample": (binomial.touch_model, {"draws": 10_000, "target_accept": 0.95}, 50, 5),
}
SHAPES = {
    "normal": stats.norm(),
    "skewed": stats.gamma(1.1),
    "heavy-tailed": stats.t(4),
    "bounded": stats.beta(2, 10),
}


def sampling(sampler, model, settings):
    """Gives a function from a seed to a run. nutpie's model is compiled once, which leaves time for more runs."""
    if sampler == "pymc":
        return lambda seed: pm.sample(
            model=model, chains=4, random_seed=seed, nuts_sampler=sampler, quiet=True, **settings
        )
    compiled = nutpie.compile_pymc_model(model)
    return lambda seed: nutpie.sample(compiled, chains=4, seed=seed, progress_bar=False, **settings)


def real_runs(sampler, *only):
    refused = 0
    for exercise_id in only or REAL:
        build, settings, *counts = REAL[exercise_id]
        exercise, sample, runs = (
            find(exercise_id),
            sampling(sampler, build(), settings),
            counts[sampler == "pymc"],
        )
        least_ess, divergent = np.inf, 0
        for seed in range(runs):
            answer = sample(seed)
            if exercise_id == "comparisons.gap":
                answer = answer.posterior["theta"].sel(hospital="H") - answer.posterior["theta"].sel(
                    hospital="D"
                )
            seen = exercise.observe(answer)
            least_ess = min(
                least_ess, *(entry["ess"] for each in seen["variables"].values() for entry in each)
            )
            divergent = max(divergent, seen["divergent"] or 0)
            if (verdict := exercise.judge(seen)).status is not Status.PASSED:
                refused += 1
                print(f"  refused with seed {seed}: {verdict.message}")
        print(
            f"{exercise_id}: {runs} runs, least ESS {least_ess:.0f}, most divergent {divergent:.3%}",
            flush=True,
        )
    print(f"{sampler}: {refused} refused")
    return refused


def chains(rng, distribution, correlation, entries):
    """Four stationary autoregressive chains of 1,000, as (chain, draw, entry), with the given marginal."""
    noise = rng.normal(size=(4, 1200, entries)) * np.sqrt(1 - correlation**2)
    normal = signal.lfilter([1], [1, -correlation], noise, axis=1)[:, 200:]
    levels = np.linspace(-6, 6, 2001)
    return np.interp(normal, levels, distribution.ppf(stats.norm.cdf(levels)))


def simulate(runs=2500):
    """A correlation of 0.78 puts the ESS near the floor of 400, where the tolerance is widest."""
    rng, failed = np.random.default_rng(0), False
    for correlation in (0.0, 0.78):
        for name, distribution in SHAPES.items():
            exercise = Exercise("a.b", expects=Draws(lambda d=distribution: {"x": d}), mistakes=[], hints=[])
            tally = Counter()
            for run, draws in enumerate(np.moveaxis(chains(rng, distribution, correlation, runs), -1, 0)):
                seen = exercise.observe(draws)
                if seen["variables"]["x"][0]["ess"] >= exercise.expects.min_ess:
                    shifted = exercise.observe(draws + (-1) ** run * distribution.std() / 2)
                    tally["judged"] += 1
                    tally["right, refused"] += exercise.judge(seen).status is not Status.PASSED
                    tally["shifted, passed"] += exercise.judge(shifted).status is Status.PASSED
            print(f"{name}, correlation {correlation}: {dict(tally)}", flush=True)
            failed |= (
                tally["right, refused"] >= tally["judged"] / 1000
                or tally["shifted, passed"] > tally["judged"] / 100
            )
    return failed | whole_posteriors(rng) | simulations(rng)


def whole_posteriors(rng, runs=3000):
    """A check of 30 quantities has 30 chances to err."""
    exact = {"x": [SHAPES["skewed"]] * 30}
    exercise = Exercise("a.b", expects=Draws(lambda: exact), mistakes=[], hints=[])
    verdicts = [exercise.judge(exercise.observe(chains(rng, SHAPES["skewed"], 0.6, 30))) for _ in range(runs)]
    refused = sum(verdict.status is not Status.PASSED for verdict in verdicts)
    print(f"30 quantities, correlation 0.6: {refused} of {runs} right runs refused", flush=True)
    return refused >= runs / 1000


def simulations(rng, runs=5000):
    """The two exercises that are answered by plain simulation."""
    refused = 0
    for _ in range(runs):
        mu, kappa = rng.beta(1.5, 1.5, 10_000), rng.gamma(2, 2, 10_000)
        for exercise_id, answer in [
            ("bernoulli.predictive", rng.binomial(50, rng.beta(9, 3, 10_000))),
            ("binomial.prior_predictive", rng.binomial(10, rng.beta(mu * kappa, (1 - mu) * kappa))),
        ]:
            exercise = find(exercise_id)
            refused += exercise.judge(exercise.observe(answer)).status is not Status.PASSED
    print(f"plain simulation: {refused} of {2 * runs} right answers refused")
    return refused >= 2 * runs / 1000


def solutions(runs=500):
    """The later lessons' own solutions to their simulations, some of which face tests for shortcuts too."""
    matplotlib.use("agg")
    names = ["meta.new_trial", "levels.new_school", "checking.zeros", "regression.new_county"]
    tally = Counter()
    for master, wanted in chosen([*names, "project.check", "project.totals"]):
        namespace, cells = {}, []
        for name, cell in marked(master, "setup", "answer", "check"):
            if name in wanted:
                cells.append((name, re.sub(r"(?m)^(plt\.|print).*", "", cell.source)))
            elif marker(cell)[0] == "setup" or cell.source.startswith("def "):
                exec(cell.source, namespace)
        for name, cell in cells * runs:  # the lesson's own `rng` carries on from one run to the next
            if not cell.startswith("hl.check"):
                exec(cell, namespace)
                continue
            answer = eval(answer_in(cell), namespace)
            tally[name, str(find(name).judge(find(name).observe(answer)).status)] += 1
    print(dict(tally))
    return (
        sum(count for (_, status), count in tally.items() if status != Status.PASSED) > tally.total() / 1000
    )


def functions(seeds=2000):
    """The exercises answered with a simulating function, on as many classes' hidden inputs."""
    tally = Counter()
    for exercise in map(find, ["checking.tails", "regression.simulate"]):
        for seed in range(seeds):
            answers = {exercise.insight: exercise.expects.reference}
            answers |= {each.message: each.answer for each in exercise.mistakes if seed < seeds / 10}
            for message, answer in answers.items():
                verdict = exercise.judge(exercise.observe(answer, seed), seed)
                kind = "right" if message == exercise.insight else "wrong"
                tally[kind] += 1
                tally[f"{kind}, misjudged"] += (verdict.status is Status.PASSED) != (kind == "right")
                tally[f"{kind}, misnamed"] += verdict.message != message
    print(dict(tally))
    return tally["right, misjudged"] >= tally["right"] / 1000 or tally["wrong, misjudged"] > 0


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    mode = {"simulate": simulate, "solutions": solutions, "functions": functions}.get(sys.argv[1])
    sys.exit(mode() if mode else real_runs(*sys.argv[1:]) > 0)
