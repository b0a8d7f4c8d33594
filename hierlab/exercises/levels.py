"""Exercises of 08_three_levels."""

from functools import cache, partial
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import expit

from hierlab.checks import Choice, Draws, Exercise, Function, Mistake, Model, Value
from hierlab.checks.long_run import load_long_run
from hierlab.data.runs import LONG_RUNS

from . import levels_maps, levels_prediction
from .intervals import SHORTEST, shortest_interval
from .levels_model import UNKNOWNS, three_levels
from .predictions import recorded
from .schools import SD_IGNORED

GRID = np.linspace(-10, 10, 2001)


def grid_mean(values: Any, z: int, n: int, alpha: float, tau: float) -> Any:
    return np.average(values, weights=stats.norm.pdf(GRID, alpha, tau) * stats.binom.pmf(z, n, expit(GRID)))


def school_rate(z: int, n: int, alpha: float, tau: float) -> Any:
    return grid_mean(expit(GRID), z, n, alpha, tau)


def school_and_authority(rng: np.random.Generator) -> tuple[Any, ...]:
    n = int(rng.integers(1, 25))
    return int(rng.integers(n + 1)), n, round(rng.uniform(-1.2, 1.2), 2), round(rng.uniform(0.4, 1.3), 2)


@cache
def long_run() -> dict[str, Any]:
    return load_long_run(LONG_RUNS / "chem.json")


def spreads() -> tuple[Any, Any]:
    return recorded("chem")["tau_authority"], recorded("chem")["tau_school"]


def shares(between: Any, within: Any, power: int = 2) -> Any:
    return between**power / (between**power + within**power)


def share_interval(between: Any, within: Any, power: int = 2, tail: float = 0.025) -> Any:
    return np.quantile(shares(between, within, power), [tail, 1 - tail])


def share_from_two_intervals() -> Any:
    between, within = np.quantile(spreads(), [0.025, 0.975], axis=1).T ** 2
    return between / (between + within[::-1])


def authority_rate(theta: Any, entrants: Any, authority_of: Any, k: int) -> Any:
    weights = entrants * (authority_of == k)
    return expit(theta) @ weights / weights.sum()


def draws_and_schools(rng: np.random.Generator) -> tuple[Any, ...]:
    authority_of = rng.permutation([0, 0, 1, 1, 1, 2, 2])
    return rng.normal(0, 1.3, (4, 7)), rng.integers(1, 40, 7), authority_of, int(rng.integers(3))


def survey_se(
    regions: int, clinics: int, patients: int, tau_region: float, tau_clinic: float, sigma: float
) -> Any:
    return np.sqrt((tau_region**2 + (tau_clinic**2 + sigma**2 / patients) / clinics) / regions)


def survey(rng: np.random.Generator) -> tuple[Any, ...]:
    return *rng.integers(2, 30, 3).tolist(), *rng.uniform(2, 15, 3).round(1).tolist()


EXERCISES = [
    *levels_maps.EXERCISES,
    Exercise(
        "levels.school_rate",
        expects=Function(
            school_rate, cases=school_and_authority, always=[(1, 1, 0.8, 1.2), (0, 6, -0.9, 1.2)]
        ),
        mistakes=[
            Mistake(
                partial(grid_mean, GRID), "That is the mean of the log odds. The exercise asks for a rate."
            ),
            Mistake(
                lambda *case: expit(grid_mean(GRID, *case)),
                "You averaged the log odds and then converted. `expit` is curved, so the order matters.",
            ),
            Mistake(
                lambda z, n, alpha, tau: school_rate(z, n, 0, tau),
                "Your school shrinks towards 50%, and not towards its authority's centre.",
            ),
            Mistake(
                lambda z, n, alpha, tau: school_rate(z, n + z, alpha, tau),
                "You have too many trials. `n` already includes the passes.",
            ),
            Mistake(
                lambda z, n, alpha, tau: school_rate(n - z, n, alpha, tau),
                "More passes lower your estimate. Passes and failures have changed places.",
            ),
        ],
        hints=[
            "As in lesson 01: prior times likelihood at each point of the grid, and then a weighted average.",
            "The prior is a density over `grid`. The likelihood, and the thing to average, both use `expit(grid)`.",
        ],
        insight="With α = 0.8 and τ = 1.2, one pass from one entrant gives 0.73. The full model, which "
        "averages over both, gives school 66 an estimate of 0.73 too.",
    ),
    Exercise(
        "levels.direction",
        expects=Choice("c"),
        mistakes=[
            Mistake(
                "a", "That is what one shared population would do. Which centre is in this school's prior?"
            ),
            Mistake(
                "b",
                "There is just one pull, so nothing cancels. The overall centre acts only through the authority.",
            ),
            Mistake(
                "d",
                "A large authority has a well-known centre, but its schools still differ from that centre.",
            ),
        ],
        hints=["Look at the line of the model for θ. Or ask your `school_rate`: 75% is log odds of 1.1."],
        insight="This school moves away from the overall centre. A group shrinks towards its own parent.",
    ),
    Exercise(
        "levels.model",
        expects=Model(three_levels, unknowns=UNKNOWNS),
        mistakes=[
            Mistake(
                partial(three_levels, log_odds=lambda theta, parent: parent + theta),
                "Your likelihood adds alpha to theta. Here theta is a school's whole log odds, with alpha in it.",
            ),
            Mistake(
                partial(three_levels, schools=lambda mu, alpha, k, tau: (mu, tau)),
                "Your schools are drawn around mu, so the authorities are connected to nothing.",
            ),
            Mistake(
                partial(three_levels, schools=lambda mu, alpha, k, tau: (mu + alpha[k], tau)),
                "theta is centred on mu plus alpha. Here alpha is an authority's centre, with mu already in it.",
            ),
            Mistake(
                partial(three_levels, schools=lambda mu, alpha, k, tau: (alpha[k - 1], tau)),
                "Each school has the authority before its own, and -1 picks the last. `authority_of` starts at 0.",
            ),
            Mistake(
                partial(three_levels, schools=lambda mu, alpha, k, tau: (alpha[k], tau**-0.5)),
                "In theta's distribution, PyMC's `tau=` argument is a precision. Ours are standard deviations.",
            ),
            Mistake(
                partial(three_levels, schools=lambda mu, alpha, k, tau: (alpha[k], 1.0)),
                f"tau_school has no effect on theta, whose spread is 1. {SD_IGNORED}",
            ),
        ],
        hints=[
            'Write lesson 04\'s population twice: once with `dims="authority"` and once with `dims="school"`.',
            "The schools' mean is not one number. Hand each authority's `alpha` down to its schools with the map.",
            "Non-centred, each level has its own standard normal offsets, and a `pm.Deterministic` for its name.",
        ],
        insight="That is 122 unknowns for 105 counts. It works because the populations tie them together.",
    ),
    Exercise(
        "levels.sample",
        expects=Draws(long_run, max_divergent=0.005, labels={"alpha": UNKNOWNS["alpha"].groups}),
        mistakes=[
            Mistake(
                lambda: {"tau_authority": stats.halfnorm()},
                "These draws of tau_authority follow its prior. Do the data reach it? Pass the model check first.",
            ),
            Mistake(
                lambda: {
                    "tau_authority": long_run()["tau_school"],
                    "tau_school": long_run()["tau_authority"],
                },
                "The two spreads have changed places. Pass the model check first.",
            ),
        ],
        hints=[
            "Make both levels non-centred, run the model's cell again, and then sample.",
            "Try `draws=3000`. If divergences remain, add `target_accept=0.95`.",
        ],
        insight="The slowest is usually tau_authority, the spread with the fewest groups to learn from.",
    ),
    Exercise(
        "levels.share",
        expects=Value(lambda: share_interval(*spreads()), within=0.002),
        mistakes=[
            Mistake(
                lambda: share_interval(*spreads(), power=1),
                "That is a share of standard deviations. They do not add, but variances do.",
            ),
            Mistake(
                lambda: share_interval(*spreads()[::-1]), "That is the share that lies within authorities."
            ),
            Mistake(
                share_from_two_intervals,
                "You combined the ends of two intervals. Find the share in each draw, and then its quantiles.",
            ),
            Mistake(
                lambda: share_interval(*spreads(), tail=0.055),
                "That interval holds 89%, which is ArviZ's default. This exercise wants 95%.",
            ),
            Mistake(
                lambda: share_interval(*spreads(), tail=0.05),
                "That interval holds 90%. A 95% interval leaves 2.5% in each tail.",
            ),
            Mistake(
                lambda: share_interval(spreads()[0], spreads()[1].mean()),
                "You fixed tau_school at its mean. It is uncertain too.",
            ),
            Mistake(
                lambda: np.percentile(shares(*spreads()), [0.025, 0.975]),
                "`np.percentile` takes percentages, such as 2.5. `np.quantile` takes proportions.",
            ),
            Mistake(lambda: shortest_interval(shares(*spreads())), SHORTEST),
        ],
        hints=[
            "The two steps are independent, so their variances add up to the whole.",
            "Work out one share for each of the 4,000 draws, and pass them to `np.quantile`.",
        ],
        insight="Anything from 1% to 60%: fourteen authorities cannot settle it. This share is also the correlation "
        "between the true log odds of two schools in one authority: one kind of intraclass correlation.",
    ),
    Exercise(
        "levels.authority_rate",
        expects=Function(authority_rate, cases=draws_and_schools),
        mistakes=[
            Mistake(
                lambda theta, n, of, k: expit(theta[:, of == k].mean(axis=1)),
                "Both bugs remain. How many passes do you expect from each school, and so from all of them?",
            ),
            Mistake(
                lambda theta, n, of, k: authority_rate(theta, 1, of, k),
                "One bug remains. A school with one entrant counts for as much as a school with forty.",
            ),
            Mistake(
                lambda theta, n, of, k: expit(theta @ (n * (of == k)) / n[of == k].sum()),
                "One bug remains. Passes add up across schools, but log odds do not.",
            ),
            Mistake(
                lambda *case: authority_rate(*case).mean(),
                "That is the posterior mean. Return one rate for each draw, so that the uncertainty is kept.",
            ),
        ],
        hints=[
            "Imagine two schools, with 1 entrant at a rate of 10% and 99 at 90%. What share of the pupils pass?",
            "A school's expected passes are its entrants times its rate. Add those up, and divide.",
        ],
        insight="We expect authority 10's pupils to pass at 82%, with a 95% interval from 74% to 89%, while its "
        "median school is at 69%. We know its actual schools far better than the population that they came from. "
        "Authority 14's pupils are at 25%, from 12% to 39%.",
    ),
    levels_prediction.NEW_SCHOOL,
    Exercise(
        "levels.survey",
        expects=Function(survey_se, cases=survey),
        mistakes=[
            Mistake(
                lambda r, c, p, *sds: np.linalg.norm(sds) / np.sqrt(r * c * p),
                "That treats every patient as independent. But the patients of a region all share its step.",
            ),
            Mistake(
                lambda r, c, p, *sds: np.linalg.norm(sds / np.sqrt([r, c, p])),
                "`clinics` and `patients` are numbers per group. How many of each does the whole survey have?",
            ),
            Mistake(
                lambda r, c, p, *sds: np.sum(sds / np.sqrt([r, r * c, r * c * p])),
                "You added three standard errors. It is variances that add.",
            ),
            Mistake(lambda *case: survey_se(*case) ** 2, "That is the variance, not yet the standard error."),
        ],
        hints=[
            "The overall mean holds an average of regions' steps, one of clinics' steps and one of patients' steps.",
            "Count how many different steps of each kind there are in the whole survey.",
        ],
        insight="The 2,000 patients in 4 regions give a standard error of 1.9, and the 400 in 20 regions give 1.1. "
        "Ignore the levels, and you would claim 0.36 for the worse design.",
    ),
]

WRITTEN_HINTS = {
    "levels.newspaper": [
        "Exercise 8.8 gives the rate to expect of each authority's pupils. How many schools is each based on?",
        "Section 6 has the share for the whole country, and a caution about causes.",
    ]
}
