"""Exercises of 06_meta_analysis."""

from functools import cache
from typing import Any

import numpy as np
from scipy import stats

from hierlab.checks import Choice, Estimate, Exercise, Function, Mistake, Value
from hierlab.exact import fit_normal
from hierlab.studies import effect_size

from . import meta_latitude, meta_predictions
from .meta_trials import (
    ERRORS_ADDED,
    LOG_RR,
    MU_PRIOR,
    SE,
    TAU_PRIOR,
    TRIALS,
    bcg_fit,
    combine,
    errors_added,
    normalised,
    prior_slips,
)

Z = stats.norm.ppf(0.975)


def two_arms(rng: np.random.Generator) -> tuple[int, ...]:
    return tuple(int(count) for count in rng.integers([3, 60, 8, 60], [25, 200, 45, 200]))


def shares(s: Any, tau: float) -> Any:
    return normalised(1 / (s**2 + tau**2))


def errors_and_spread(rng: np.random.Generator) -> tuple[Any, float]:
    return rng.uniform(0.05, 0.8, rng.integers(3, 7)).round(2), round(rng.uniform(0.1, 0.9), 2)


@cache
def without_each() -> Any:
    """One grid serves all the trials, which is several times as quick as a fit for each."""
    edges, taus = np.linspace(-2, 0.6, 131), np.arange(0.02, 2, 0.04)
    mus, variances = (edges[1:, None] + edges[:-1, None]) / 2, SE[:, None, None] ** 2 + taus**2
    logs = -((LOG_RR[:, None, None] - mus) ** 2 / variances + np.log(variances)) / 2
    masses = np.exp(logs.sum(axis=0) - logs + MU_PRIOR.logpdf(mus)) @ TAU_PRIOR.pdf(taus)
    return np.exp([np.interp(0.5, normalised(mass).cumsum(), edges[1:]) for mass in masses])


def common_without_each() -> Any:
    weights = (1 - np.eye(len(TRIALS))) / SE**2
    return np.exp(weights @ LOG_RR / weights.sum(axis=1))


def without_the_first(**priors: Any) -> Any:
    return np.exp(fit_normal(LOG_RR[1:], SE[1:], **priors)["mu"].median())


EXERCISES = [
    Exercise(
        "meta.effect_size",
        expects=Function(effect_size, cases=two_arms),
        mistakes=[
            Mistake(
                lambda a, n, c, m: effect_size(c, m, a, n),
                "The arms have changed places. A vaccine that protects should give a negative estimate.",
            ),
            Mistake(
                lambda a, n, c, m: (effect_size(a, n, c, m)[0], effect_size(a, n, c, m)[1] ** 2),
                "The estimate is right. The second number is its variance, not yet its standard error.",
            ),
            Mistake(errors_added, ERRORS_ADDED),
            Mistake(
                lambda a, n, c, m: (effect_size(a, n, c, m)[0], np.sqrt(1 / a - 1 / n - 1 / c + 1 / m)),
                "You subtracted the variances. A difference of two noisy numbers is noisier than either.",
            ),
            Mistake(
                lambda a, n, c, m: (a * m / (c * n), effect_size(a, n, c, m)[1]),
                "The first number is the risk ratio itself. The standard error belongs to its logarithm.",
            ),
            Mistake(
                lambda a, n, c, m: effect_size(a, n + a, c, m + c),
                "`n` and `m` already include the cases.",
            ),
        ],
        hints=[
            "The log of a ratio is a difference of two logs, one from each arm.",
            "The variance of a difference of independent estimates is the sum of their variances.",
        ],
        insight="Cases give precision. Trial 12 had 18 times as many people as trial 1, and is noisier.",
    ),
    Exercise(
        "meta.prior_scale",
        expects=Value(lambda: np.log(10) / (2 * Z) / Z),
        mistakes=[
            Mistake(
                lambda: np.log(10) / (2 * Z),
                "That is the largest plausible tau. Now find the half-normal that has 95% of its mass below it.",
            ),
            Mistake(
                lambda: np.log(10) / (2 * Z) / stats.norm.ppf(0.95),
                "That uses a whole Normal's 95% point. Half of that Normal is negative, and a half-normal is not.",
            ),
            Mistake(lambda: 10 / (2 * Z) / Z, "tau is on the log scale, and the factor of 10 is not."),
            Mistake(lambda: 1 / (2 * Z) / Z, "The course's logarithms are natural ones, and not to base 10."),
        ],
        hints=[
            "First solve exp(3.92 τ) = 10 for τ.",
            "A half-normal's quantiles are proportional to its scale. `stats.halfnorm.ppf(0.95)` is for scale 1.",
        ],
        insight="A belief that a doctor can argue with has become a prior. Ours is somewhat wider than this one.",
    ),
    Exercise(
        "meta.shares",
        expects=Function(shares, cases=errors_and_spread, always=[(np.array([0.1, 0.2, 0.4]), 0.0)]),
        mistakes=[
            Mistake(lambda s, tau: shares(s, 0), "These are the common-effect weights. Where is tau?"),
            Mistake(lambda s, tau: 1 / (s**2 + tau**2), "These are the precisions. Shares add up to 1."),
            Mistake(
                lambda s, tau: shares(s + tau, 0), "You added standard deviations. It is variances that add."
            ),
            Mistake(
                lambda s, tau: shares(s, tau**0.5), "tau is a standard deviation, and has not been squared."
            ),
            Mistake(
                lambda s, tau: normalised((s**2 + tau**2) ** -0.5),
                "These go as one over a standard deviation. A precision is one over a variance.",
            ),
            Mistake(
                lambda s, tau: normalised(s**2 + tau**2), "These give the noisiest trial the most weight."
            ),
        ],
        hints=[
            "As in lesson 04, a weight is a precision. But these estimates are now of μ, and not of their own θ.",
            "An estimate misses μ for two independent reasons. What is its variance about μ?",
            "Each weight is one over that variance. Divide by their sum.",
        ],
        insight="Trial 8's share falls from 41% at τ = 0 to 10% at τ = 0.55. However large, it is only one setting.",
    ),
    meta_predictions.NEW_TRIAL,
    Exercise(
        "meta.few_trials",
        expects=Choice("c"),
        mistakes=[
            Mistake(
                "a",
                "A wide prior is a strong claim that enormous differences are likely. What did scale 5 predict?",
            ),
            Mistake(
                "b",
                "That is the narrowest prior of all: it says that tau is exactly 0. Three trials cannot show that.",
            ),
            Mistake(
                "d",
                "Each patient sharpens one trial's own effect. tau is learnt by comparing trials, and there are three.",
            ),
        ],
        hints=["Set the widget to three trials. Is there any scale at which the prior stops mattering?"],
        insight="With few trials the prior on τ is part of the evidence. State it, defend it and vary it.",
    ),
    Exercise(
        "meta.leave_one_out",
        expects=Estimate(
            without_each,
            within=0.01,
            labels=TRIALS,
            slips=[
                *prior_slips(without_the_first),
                Mistake(
                    lambda: np.exp(combine(LOG_RR[1:], SE[1:])["mu"].mean()),
                    "These come from the mean of mu, which is near its median. The exercise asks for medians.",
                ),
            ],
        ),
        mistakes=[
            Mistake(lambda: np.log(without_each()), "These are log risk ratios. Turn them into risk ratios."),
            Mistake(
                common_without_each,
                "These are the common-effect estimates. Use the posterior of mu.",
            ),
            Mistake(
                lambda: np.full(len(TRIALS), np.exp(bcg_fit()["mu"].median())),
                "Every fit used all 13 trials. `np.delete` returns a new array, and leaves the old one as it was.",
            ),
        ],
        otherwise="Trial 1 is at position 0, and each number should be a median.",
        hints=[
            "Loop over the positions 0 to 12. `np.delete(log_rr, j)` is the array without position `j`.",
            'A fit\'s `["mu"]` has a `.median()`, and `np.exp` of a median is the median of the risk ratio.',
        ],
        insight="They run only from 0.46 to 0.54. Under random effects, no single trial carries the conclusion.",
    ),
    *meta_latitude.EXERCISES,
    meta_predictions.MAGNESIUM,
]

WRITTEN_HINTS = {
    "meta.briefing": [
        "Which interval in section 3 is about a new place? What does the line say at latitude 15?",
        "The vaccine was compared with a control within each trial. Was latitude?",
    ]
}
