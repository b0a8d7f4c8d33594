import math

import numpy as np
import pytest
from scipy import special, stats

from hierlab.checks import Status
from hierlab.exercises import find
from hierlab.exercises.gibbs_conditionals import log_alpha


def judge(answer, name="gibbs.alpha", seed=0):
    exercise = find(name)
    return exercise.judge(exercise.observe(answer, seed), seed)


def joint(alpha, beta, theta):
    return stats.gamma.logpdf([alpha, beta], 2, scale=10).sum() + stats.beta.logpdf(theta, alpha, beta).sum()


def by_log_gammas(a, b, theta):
    return (
        math.log(a) - a / 10 + sum(math.lgamma(a + b) - math.lgamma(a) + (a - 1) * math.log(t) for t in theta)
    )


RIGHT = [
    ("gibbs.alpha", joint),
    ("gibbs.alpha", by_log_gammas),
    (
        "gibbs.alpha",
        lambda a, b, t: np.log(a * np.exp(-0.1 * a) * np.prod(t ** (a - 1) / special.beta(a, b))),
    ),
    ("gibbs.alpha", lambda a, b, t: np.array([joint(a, b, t) + 1e6 * b])),
    ("gibbs.beta", lambda b, a, t: joint(a, b, t)),
    (
        "gibbs.tau",
        lambda tau, mu, t: (
            -2.5 * np.log(40_000 + tau**2) - len(t) * np.log(tau) - np.sum((t - mu) ** 2) / 2 / tau**2
        ),
    ),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_any_spelling_and_any_constant_passes(name, answer):
    assert {judge(answer, name, seed).status for seed in range(10)} == {Status.PASSED}


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (
            lambda a, b, t: stats.gamma.logpdf(a, 2, scale=1 / (0.1 - np.log(t).sum())),
            "first sampler's derivation",
        ),
        (lambda a, b, t: np.exp(joint(a, b, t)), "Return its logarithm"),
        (lambda a, b, t: -joint(a, b, t), "minus the log density"),
        (lambda a, b, t: stats.beta.logpdf(t, a, b), "sum of logs"),
        (lambda a, b, t: -np.inf, "returned -inf"),
        (lambda a, b, t: 1e300, "Yours changes by 0"),
        (lambda a, b, t: joint(a, b, t) + 1e-4 * a, "should change the result by"),
        (lambda a, b, t: joint(b, a, t), "the other way round"),
    ],
)
def test_a_wrong_conditional_is_told_why(answer, message):
    verdict = judge(answer)
    assert verdict.status is Status.WRONG
    assert message in verdict.message


def test_a_prior_that_differs_only_in_its_tail_is_refused():
    def answer(tau, mu, theta):
        return stats.norm.logpdf(tau, 0, 90) + stats.norm.logpdf(theta, mu, tau).sum()

    assert judge(answer, "gibbs.tau").status is Status.WRONG


@pytest.mark.parametrize("keep", [0, 1, -1])
def test_an_observation_with_results_missing_does_not_pass(keep):
    exercise = find("gibbs.alpha")
    results = exercise.observe(log_alpha)["results"]
    assert exercise.judge({"results": results[:keep]}).status is not Status.PASSED
