"""Exercises of 09_checking_and_mixtures."""

from functools import cache, partial
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import logsumexp

from hierlab.checks import Choice, Draws, Exercise, Function, Link, Mistake, Simulation, Value
from hierlab.data.runs import worked_out

from . import checking_mixture, checking_run
from .batters import UNDER_100, chance_of_at_most, one_beta_draws


def _count(chances: list[float]) -> Any:
    return stats.rv_discrete(values=(np.arange(len(chances)), np.divide(chances, sum(chances))))


@cache
def poor_batters(how: str = "new players") -> dict[str, Any]:
    return {"counts": _count(worked_out()["poor batters"][how])}


@cache
def expected_poor_batters() -> Any:
    """For each of the lesson's draws. It is never recorded, since another NumPy may draw other numbers."""
    mu, kappa, _ = one_beta_draws()
    return chance_of_at_most(UNDER_100, mu, kappa).sum(axis=1)


@cache
def rat_zeros(how: str = "new experiments") -> Any:
    return _count(worked_out()["rat zeros"][how])


def zero_counts(how: str = "new experiments") -> dict[str, Any]:
    return {"counts": rat_zeros(how)}


def loo_scores(log_lik: Any) -> Any:
    return np.log(len(log_lik)) - logsumexp(-log_lik, axis=0)


def log_likelihoods(rng: np.random.Generator) -> tuple[Any]:
    return (-rng.gamma(4, 0.8, size=(rng.integers(20, 50), rng.integers(3, 7))),)


EXERCISES = [
    Exercise(
        "checking.replicate",
        expects=Simulation(
            poor_batters,
            min_ess=2000,
            links=[
                Link(
                    "counts",
                    lambda values: expected_poor_batters(),
                    "These counts are about the right size, but do not rise and fall with the rows. Did every "
                    "season use one estimate of μ and κ? Each needs its own row, in order, or our doubt "
                    "about them is left out.",
                )
            ],
        ),
        mistakes=[
            Mistake(
                partial(poor_batters, "same players"),
                "These seasons reuse the real players' rates, which have already leaned towards their hits. "
                "Draw new rates from the population.",
            ),
            Mistake(
                partial(poor_batters, "inclusive"),
                "A few too many. An average of exactly .100, such as 2 in 20, is not below .100.",
            ),
            Mistake(
                partial(poor_batters, "one rate"),
                "Too few. It looks as if every player has the rate mu. Each needs a rate of his own.",
            ),
        ],
        otherwise="Does every player get a rate of his own? And did you count batting averages, not rates?",
        hints=[
            "Go down the model: μ and κ give rates, and rates give hits. Both arrays are 2,000 by 645.",
            "`rng.beta(a, b, size=(2000, 645))` gives every player his own rate. Without `size`, they share one.",
            "Compare the averages with 0.1, and add up along the players' axis.",
        ],
        insight="The model expects about 4 such players. The real season had 43. "
        "Using every draw, and not one estimate, carries our doubt about μ and κ into the check.",
    ),
    Exercise(
        "checking.p_value",
        expects=Choice("c"),
        mistakes=[
            Mistake(
                "a",
                "The simulation assumed the model throughout. It gives the chance of data, not of a model.",
            ),
            Mistake(
                "b",
                "They are real players with real records. Dropping what a model cannot explain hides its fault.",
            ),
            Mistake(
                "d", "These draws are exact, and more would fill in the same histogram. 43 is far outside it."
            ),
        ],
        hints=["What was held fixed in the simulation, and what varied?"],
        insight="A failed check says where the model is wrong. Here its estimates for weak batters are suspect.",
    ),
    Exercise(
        "checking.loo",
        expects=Function(loo_scores, cases=log_likelihoods),
        mistakes=[
            Mistake(
                lambda log_lik: np.log(np.exp(log_lik).mean(axis=0)),
                "That average gives every draw the same weight, so each player still helps to predict himself.",
            ),
            Mistake(
                lambda log_lik: log_lik.mean(axis=0),
                "You averaged the logarithms. Take a weighted average of the probabilities, and then its log.",
            ),
            Mistake(
                lambda log_lik: np.exp(loo_scores(log_lik)),
                "These are the probabilities. The scores are their logs.",
            ),
            Mistake(
                lambda log_lik: -loo_scores(log_lik),
                "The sign is wrong. The log of a probability cannot be above 0.",
            ),
            Mistake(
                lambda log_lik: loo_scores(log_lik) - np.log(len(log_lik)),
                "Every score is too low by the log of the number of draws. Is a sum standing in for a mean?",
            ),
            Mistake(
                lambda log_lik: np.zeros(log_lik.shape[1]),
                "Every score is 0. A weighted average divides by the sum of the weights, not the number of draws.",
            ),
            Mistake(
                lambda log_lik: np.average(log_lik, weights=np.exp(-log_lik), axis=0),
                "The weights are right, but you averaged the logs. Average the probabilities, then take the log.",
            ),
        ],
        hints=[
            "`np.exp(log_lik)` gives the probabilities. The draws run along axis 0.",
            "`np.average(p, weights=..., axis=0)` takes a weight for every entry.",
        ],
        insight="The weighted average is a harmonic mean, so the draws that predicted a player worst count most.",
    ),
    Exercise(
        "checking.unit",
        expects=Choice("b"),
        mistakes=[
            Mistake(
                "a",
                "The other patients would reveal that ward's rate. A new ward has no patients yet.",
            ),
            Mistake(
                "c",
                "That tests forecasts for an unknown hospital. The new wards are in hospitals that we know.",
            ),
            Mistake(
                "d",
                "That scores each model on data that it has seen, which rewards the one that pools least.",
            ),
        ],
        hints=[
            "What will the model know about the ward, and about its hospital, when the real prediction is made?"
        ],
        insight="Hold out whatever will be unknown when the prediction is needed.",
    ),
    checking_mixture.ESTIMATE,
    checking_mixture.MODEL,
    *checking_run.EXERCISES,
    checking_mixture.LABEL,
    Exercise(
        "checking.ranks",
        expects=Choice("c"),
        mistakes=[
            Mistake(
                "a",
                "Flat needs the right width as well as the right centre. Does counting data twice change the width?",
            ),
            Mistake(
                "b",
                "A hump means that the truth is nearly always well inside the draws, so the posterior is too wide.",
            ),
            Mistake(
                "d",
                "A slope means that the errors are mostly in one direction. Hits and outs are both doubled here.",
            ),
        ],
        hints=["Is the posterior too wide or too narrow? Where does the truth then fall among its draws?"],
        insight="An overconfident posterior often misses the truth altogether, on one side or the other.",
    ),
    Exercise(
        "checking.zeros",
        expects=Draws(zero_counts, independent=True, min_ess=10_000),
        mistakes=[
            Mistake(
                partial(zero_counts, "same experiments"),
                "These replications reuse the real experiments' rates, which have already leaned towards their "
                "results. Draw new rates from the population.",
            ),
            Mistake(
                partial(zero_counts, "one estimate"),
                "These counts vary too little, as if μ and κ were known. Give each replication its own draw of them.",
            ),
            Mistake(
                partial(zero_counts, "one rate"),
                "Too few. It looks as if every experiment has the rate μ. Each needs a rate of its own.",
            ),
            Mistake(
                partial(zero_counts, "rate as scale"),
                "The Gamma's second number is a rate. SciPy wants `scale=`, which is 1 / rate.",
            ),
        ],
        otherwise="Check both priors. Does each experiment get a rate of its own, and not one for all 71?",
        hints=[
            'After `hl.fit_binomial`, `.sample(20_000).posterior["mu"].values.reshape(-1, 1)` is a column of draws.',
            "SciPy's Gamma takes `scale=`, which is 1 / rate. Check both priors.",
            "The rest is as in exercise 9.1: every experiment gets a new rate of its own.",
        ],
        insight="One Beta expects 9 or 10 zeros, with a standard deviation of 3.7. A zero needs no special kind of "
        "experiment: a low rate and 20 rats will do.",
    ),
    Exercise(
        "checking.rats",
        expects=Value(lambda: rat_zeros().sf(13), within=0.015),
        mistakes=[
            Mistake(lambda: rat_zeros().cdf(13), "That is the share of replications with fewer than 14."),
            Mistake(
                lambda: rat_zeros().sf(14),
                "That is near the share with more than 14 zeros. One with exactly 14 counts too. If you did count "
                "those, pass the last check first.",
            ),
            Mistake(
                lambda: rat_zeros().mean(), "That is the expected count. How often is the count 14 or more?"
            ),
        ],
        otherwise="The counts can only give the right share if they are right, so pass the last check first.",
        hints=["What share of the counts are at least the real one?"],
        insight="Fourteen is on the high side, but not remarkable. This check gives no reason for a mixture, "
        "though it does not rule one out. Nor is there a kind with high rates: the highest real rate is 0.375, and "
        "94% of replications reach that.",
    ),
]

WRITTEN_HINTS = {
    "checking.claim": [
        "LOO compares models with each other. What does a predictive check compare a model with?",
        "Set your interval for the weaker kind's weight beside `batters.pitcher.mean()`.",
    ]
}
