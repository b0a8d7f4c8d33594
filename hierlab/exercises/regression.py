"""Exercises of 10_regression."""

from functools import cache, partial
from typing import Any

import numpy as np
import pymc as pm
from scipy import stats

from hierlab.checks import Choice, Draws, Exercise, Function, Mistake, Model, Value
from hierlab.checks.long_run import load_long_run
from hierlab.data.runs import LONG_RUNS

from . import regression_models as models
from . import regression_prediction
from .regression_models import COUNTY, FLOOR, LOG_RADON, URANIUM, county_slopes, radon_model, size_model
from .schools import SD_IGNORED

NO_FLOOR = "Every home gets the slope added, even a basement. The slope must be multiplied by `floor`."


def floor_means(values: Any = LOG_RADON) -> tuple[float, float]:
    """The ground floor's mean, and the basement's."""
    return values[FLOOR == 1].mean(), values[FLOOR == 0].mean()


def pooled_slope() -> float:
    return float(np.subtract(*floor_means()))


def intercept(y: Any, x: Any, beta: float, sigma: float, mu: float, tau: float) -> Any:
    extra_homes = sigma**2 / tau**2
    return (np.sum(y - beta * x) + extra_homes * mu) / (len(y) + extra_homes)


def county_and_parameters(rng: np.random.Generator) -> tuple[Any, ...]:
    x = rng.permutation([1, *rng.integers(2, size=rng.integers(1, 6))])
    parameters = rng.uniform([-1, 0.6, 0.5, 0.1], [-0.3, 0.95, 2, 0.5]).round(2)
    return rng.normal(1.2, 0.9, len(x)).round(2), x, *parameters.tolist()


@cache
def long_run() -> dict[str, Any]:
    return load_long_run(LONG_RUNS / "radon_uranium.json")


def added_to_homes(name: str, predictor: Any = 1) -> Any:
    """A `homes` for `radon_model`, whose mean wrongly has a term in the county-level coefficient `name`."""

    def homes(alpha: Any, beta: Any, sigma: Any) -> tuple[Any, Any]:
        return alpha[COUNTY] + beta * FLOOR + pm.modelcontext(None)[name] * predictor, sigma

    return homes


def without_floor(alpha: Any, beta: Any, sigma: Any) -> tuple[Any, Any]:
    return alpha[COUNTY] + beta, sigma


def uranium_mistake(message: str, **changes: Any) -> Mistake:
    return Mistake(partial(radon_model, **{"uranium": URANIUM, **changes}), message)


def slopes_mistake(message: str, **changes: Any) -> Mistake:
    return uranium_mistake(message, slope=partial(county_slopes, **changes))


EXERCISES = [
    Exercise(
        "regression.ratio",
        expects=Value(lambda: np.exp(pooled_slope())),
        mistakes=[
            Mistake(
                pooled_slope,
                "That is the slope, a difference of logarithms. What does it do to radon itself?",
            ),
            Mistake(
                lambda: np.exp(-pooled_slope()), "That is the basement as a multiple of the ground floor."
            ),
            Mistake(
                lambda: 10 ** pooled_slope(),
                "These are natural logarithms, not logarithms to base 10.",
            ),
            Mistake(
                lambda: np.divide(*floor_means(np.exp(LOG_RADON))),
                "That compares plain averages, which a few huge readings sway. The line joins the means of the logs.",
            ),
            Mistake(
                lambda: np.divide(*floor_means()),
                "That is close, but it is a ratio of logarithms, or of medians. The line joins the means of the logs.",
            ),
        ],
        hints=[
            "The slope is the difference between two means. `log_radon[floor == 0]` picks the basements.",
            "Adding β to a logarithm multiplies the quantity itself by something.",
        ],
        insight="A slope of -0.61 multiplies radon by 0.54. On a log scale, differences are ratios.",
    ),
    Exercise(
        "regression.intercept",
        expects=Function(
            intercept,
            cases=county_and_parameters,
            always=[(np.array([2.5]), np.array([0]), -0.7, 0.8, 1.5, 0.3)],
        ),
        mistakes=[
            Mistake(
                lambda y, x, beta, *rest: intercept(y, x, 0, *rest),
                "You ignored the floors, so a county measured upstairs looks safer than it is.",
            ),
            Mistake(
                lambda y, x, beta, *rest: intercept(y, x, -beta, *rest),
                "You added the floor's effect a second time. To take it out, subtract it.",
            ),
            Mistake(
                lambda y, x, beta, sigma, mu, tau: intercept(y, x, beta, sigma * len(y) ** 0.5, mu, tau),
                "Your county counts as one home, however many it has. What is the standard error of a mean?",
            ),
            Mistake(
                lambda y, x, beta, sigma, mu, tau: intercept(y, x, beta, sigma**0.5, mu, tau**0.5),
                "A precision is one over a *variance*. Neither sigma nor tau has been squared.",
            ),
            Mistake(
                lambda y, x, beta, *rest: np.mean(y - beta * x),
                "That is the estimate with no pooling. Now weigh it against the population.",
            ),
        ],
        hints=[
            "Each `y - beta * x` measures the intercept, with standard deviation `sigma`. How precise is their mean?",
            "As in lesson 04, weight that mean and `mu` by their precisions.",
        ],
        insight="With β = -0.69, σ = 0.76, μ = 1.46 and τ = 0.34, Lac Qui Parle's mean is 2.94 once its "
        "ground-floor reading is moved to the basement. Pooled, it becomes 1.9. PyMC's solid line starts at 1.9 too.",
    ),
    Exercise(
        "regression.model",
        expects=Model(radon_model, unknowns=models.INTERCEPT_UNKNOWNS),
        mistakes=[
            Mistake(
                partial(radon_model, homes=lambda alpha, beta, sigma: (alpha[COUNTY], sigma)),
                "beta is never used, so the floor makes no difference in your model.",
            ),
            Mistake(
                partial(
                    radon_model, homes=lambda alpha, beta, sigma: (alpha[COUNTY - 1] + beta * FLOOR, sigma)
                ),
                "Each home has the county before its own, and -1 picks the last. `county_of` starts at 0.",
            ),
            Mistake(
                partial(radon_model, homes=lambda alpha, beta, sigma: (alpha[COUNTY] + beta * FLOOR, 1.0)),
                f"sigma has no effect on the homes, whose spread is 1. {SD_IGNORED}",
            ),
            Mistake(
                partial(radon_model, counties=lambda line, tau: (line, tau**-0.5)),
                "In alpha's distribution, PyMC's `tau=` argument is a precision. Our tau is a standard deviation.",
            ),
            Mistake(
                partial(radon_model, counties=lambda line, tau: (0.0, tau)),
                "Your intercepts are drawn around 0, and not around mu.",
            ),
            Mistake(
                partial(radon_model, homes=added_to_homes("mu")),
                "Your likelihood adds mu to alpha. Each alpha is a county's whole intercept, with mu already in it.",
            ),
            Mistake(partial(radon_model, homes=without_floor), NO_FLOOR),
        ],
        hints=[
            'There are 85 intercepts, with `dims="county"`, and 919 observations. The index map joins the two.',
            "The likelihood's `mu=` is the line's formula, written with whole arrays. Its `sigma=` is now an unknown.",
        ],
        insight="Unlike the eight schools' standard errors, σ is learned, from the homes that share a county.",
    ),
    Exercise(
        "regression.uranium",
        expects=Model(partial(radon_model, URANIUM), unknowns=models.URANIUM_UNKNOWNS),
        mistakes=[
            uranium_mistake(
                "gamma has no effect on the intercepts. It belongs in their mean.", uranium=0 * URANIUM
            ),
            uranium_mistake(
                "Your counties have the uranium of the first 85 *homes*. `uranium` already has one per county.",
                uranium=URANIUM[COUNTY][: len(URANIUM)],
            ),
            uranium_mistake(
                "You used uranium itself. The model's predictor is its logarithm, which `uranium` already holds.",
                uranium=np.exp(URANIUM),
            ),
            uranium_mistake(
                "You subtracted uranium's mean, which changes what mu stands for. Here, use `uranium` as it is.",
                uranium=URANIUM - URANIUM.mean(),
            ),
            uranium_mistake(
                "Uranium is in your likelihood. It should reach the homes only through the mean of `alpha`.",
                homes=added_to_homes("gamma", URANIUM[COUNTY]),
            ),
        ],
        hints=[
            "The likelihood does not change. Only the mean of the intercepts does.",
            "`uranium` has 85 entries, like `alpha`, so it needs no index map.",
        ],
        insight="Counties now need only be exchangeable once their uranium is allowed for.",
    ),
    Exercise(
        "regression.sample",
        expects=Draws(long_run, max_divergent=0.005),
        mistakes=[
            Mistake(
                lambda: {"gamma": stats.norm(0, 2)},
                "These draws of gamma follow its prior, so the data never reach it. Pass the model check first.",
            ),
            Mistake(
                lambda: {"sigma": stats.halfnorm()},
                "These draws of sigma follow its prior. Is it in the likelihood, and is that observed?",
            ),
        ],
        otherwise="Once the model passes its own check, ask which of its two forms suits a τ this small.",
        hints=[
            "Five homes give a standard error of about 0.34, twice τ. Which form did lesson 04 advise for that?",
            "Make `alpha` non-centred, run the model's cell again, and take 2,000 draws in each chain.",
        ],
        insight="A good predictor makes τ small, and so it can open a funnel in a model that had none.",
    ),
    Exercise(
        "regression.which_spread",
        expects=Choice("b"),
        mistakes=[
            Mistake(
                "a",
                "The floor explains some of the differences within a county. Can uranium explain any of those?",
            ),
            Mistake(
                "c",
                "A precise estimate still moves when the model changes what it measures. Dropping `floor` raises σ.",
            ),
            Mistake(
                "d",
                "That is the same model in another spelling: each home keeps its mean, so σ is unchanged.",
            ),
        ],
        hints=["Think of two basements in the same county. Can this predictor tell them apart?"],
        insight="A county's predictor cannot explain differences within it. To lower σ, you need facts about homes.",
    ),
    Exercise(
        "regression.slopes",
        expects=Model(partial(radon_model, URANIUM, slope=county_slopes), unknowns=models.SLOPE_UNKNOWNS),
        mistakes=[
            slopes_mistake(
                "Your slopes are drawn around 0, so they shrink towards no effect, and not towards mu_beta.",
                around=lambda mean, sd: (0.0, sd),
            ),
            slopes_mistake(
                "Your homes get their slope by floor. Each needs the slope of its own county.", index=FLOOR
            ),
            uranium_mistake(NO_FLOOR, slope=county_slopes, homes=without_floor),
        ],
        hints=[
            "Do for `beta` what you did for `alpha` in exercise 10.3. It needs its own mean, spread and any offsets.",
            "In the likelihood, both `alpha` and `beta` now go through the index map.",
        ],
        insight="One slope for all is the special case tau_beta = 0, so the data can choose how much to pool, "
        "if the rest of the model is right.",
    ),
    Exercise(
        "regression.no_upstairs",
        expects=Choice("c"),
        mistakes=[
            Mistake(
                "a", "No evidence is not evidence of zero. Find these counties in the plot, at the far left."
            ),
            Mistake("b", "`mu_beta` is the average slope. Is this county known to be average?"),
            Mistake("d", "That was the prior for `mu_beta`, which the other 60 counties have since updated."),
        ],
        hints=["As far as its slope goes, this county is a new group. Recall lesson 04's ninth school."],
        insight="Such a slope has a posterior standard deviation of about 0.4, against 0.1 for the average slope.",
    ),
    *regression_prediction.EXERCISES,
    Exercise(
        "regression.school_size",
        expects=Model(size_model, unknowns=models.SIZE_UNKNOWNS),
        mistakes=[
            Mistake(
                partial(size_model, in_likelihood=True),
                "Your likelihood adds size to theta, so theta is not the whole log odds. Move it into theta's mean.",
            ),
            Mistake(partial(size_model, 0 * models.SIZE), "beta has no effect on the schools' log odds."),
            Mistake(
                partial(size_model, 8 * 2**models.SIZE),
                "Your predictor is the number of entrants. Use `size`, which counts doublings.",
            ),
        ],
        hints=[
            "Size describes a school, as uranium described a county. Whose mean did uranium go into?",
            "Each school is drawn around its authority's `alpha` plus something, and `logit_p=` takes `theta`.",
        ],
        insight="In our run, each doubling goes with about 0.4 more in log odds, and tau_school falls from 1.3 to "
        "1.1. That does not mean that entering more pupils would raise a school's rate: strong schools "
        "may attract more chemists.",
    ),
]

WRITTEN_HINTS = {
    "regression.advice": [
        "The last section's exercises give a probability for each half of the proposal.",
        "Compare σ with τ. Would knowing a county's intercept exactly tell you much about one house?",
    ]
}
