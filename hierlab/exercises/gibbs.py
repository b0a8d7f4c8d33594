"""Exercises of 07_gibbs."""

from functools import cache, partial
from typing import Any

import numpy as np
import pymc as pm
from scipy import special, stats

from hierlab.checks import ByHand, Choice, Exercise, Mistake, Model, Shortcut, Unknown, Value
from hierlab.data import load
from hierlab.exact import BinomialFit, fit_binomial
from hierlab.gibbs import PRIOR, RATE, SHAPE

from . import gibbs_conditionals, gibbs_moves
from .gibbs_messages import NO_JACOBIAN, NO_NORMALISER

TABLE = load("three_schools")
SCHOOLS, PASSES, PUPILS = list(TABLE.school), TABLE.passes.to_numpy(), TABLE.pupils.to_numpy()
AUTHORITY = load("chem97").query("authority == 52")


@cache
def schools_fit(shape: float = SHAPE) -> BinomialFit:
    prior = stats.gamma(shape, scale=1 / RATE)
    return fit_binomial(PASSES, PUPILS, groups=SCHOOLS, alpha=prior, beta=prior)


@cache
def first_fit() -> BinomialFit:
    """What the first sampler converges to: dropping B(alpha, beta)^-N multiplies the prior by its inverse."""
    return fit_binomial(
        PASSES,
        PUPILS,
        groups=SCHOOLS,
        log_prior=lambda a, b: PRIOR.logpdf(a) + PRIOR.logpdf(b) + len(SCHOOLS) * special.betaln(a, b),
    )


def shapes_of(fit: BinomialFit) -> dict[str, Any]:
    return {"alpha": fit["alpha"], "beta": fit["beta"]}


def exam_model(rate: float = RATE, y: Any = PASSES, swapped: bool = False) -> pm.Model:
    with pm.Model(coords={"school": SCHOOLS}) as model:
        shapes = [pm.Gamma(name, alpha=SHAPE, beta=rate) for name in ("alpha", "beta")]
        theta = pm.Beta("theta", *(shapes[::-1] if swapped else shapes), dims="school")
        pm.Binomial("y", n=PUPILS, p=theta, observed=y, dims="school")
    return model


@cache
def authority_fit() -> BinomialFit:
    return fit_binomial(AUTHORITY.passes, AUTHORITY.entrants, alpha=PRIOR, beta=PRIOR)


def one_population(centre: str) -> Any:
    return stats.beta(*(getattr(shape, centre)() for shape in shapes_of(authority_fit()).values()))


def plugged_in(draws: Any) -> float:
    """The log likelihood ratio of new schools' rates, for one Beta at the shapes' medians against them all."""
    fit, rates = authority_fit(), np.linspace(0.001, 0.999, 500)
    one = one_population("median")
    return np.interp(draws, rates, one.logpdf(rates) - np.log(fit["theta_new"].pdf(rates))).sum()


ONE_POPULATION = Shortcut(
    "theta_new",
    plugged_in,
    "Your rates are not spread out enough, as if they all came from one Beta. alpha and beta are uncertain, so "
    "draw each rate from its own sweep's values.",
    limit=100,  # a chain's draws are not independent; 10,000 from that one Beta give about 300
)

EXERCISES = [
    Exercise(
        "gibbs.theta",
        expects=Value(lambda: stats.beta(95 + 20, 25 + 15).sf(0.75)),
        mistakes=[
            Mistake(
                lambda: stats.beta(95 + 20, 25 + 15).cdf(0.75),
                "That is the probability of a draw below 0.75.",
            ),
            Mistake(
                lambda: stats.beta(95 + 20, 120 + 15).sf(0.75),
                "The second shape counts the failures, and not all the pupils.",
            ),
            Mistake(
                lambda: stats.beta(20, 15).sf(0.75), "That is the population. Where are school A's results?"
            ),
            Mistake(
                lambda: stats.beta(95 + 15, 25 + 20).sf(0.75),
                "alpha and beta have changed places. Which of them counts as extra passes?",
            ),
            Mistake(
                lambda: stats.beta(95 + 19, 25 + 14).sf(0.75),
                "Those are the powers in the density. A Beta's shapes are one more than its powers.",
            ),
        ],
        hints=[
            "Which of the five current values appear in θ_A's full conditional?",
            "Build that Beta with `stats.beta`. Its `.sf(x)` is the probability above `x`.",
        ],
        insight="The three current θs played no part, not even school A's own. A Gibbs update draws afresh.",
    ),
    Exercise(
        "gibbs.converged",
        expects=Choice("b"),
        mistakes=[
            Mistake(
                "a",
                "`mcse_mean` is the typical distance from wherever the chains are heading. What says where that is?",
            ),
            Mistake(
                "c", "The diagnostics never see the priors or the data. They could be as good with no data."
            ),
            Mistake("d", "The chains began at 1, 10, 30 and 100, and all went to one place."),
        ],
        hints=["R-hat and ESS are computed from the draws alone. Do they ever see the model?"],
        insight="Diagnostics test whether chains agree with each other. Chains with the same bug agree perfectly.",
    ),
    gibbs_conditionals.ALPHA,
    gibbs_conditionals.BETA,
    *gibbs_moves.EXERCISES,
    Exercise(
        "gibbs.run",
        expects=ByHand(lambda: shapes_of(schools_fit()), rows=4),
        mistakes=[
            Mistake(lambda: shapes_of(first_fit()), f"alpha is near 1.7 and beta near 0.5. {NO_NORMALISER}"),
            Mistake(lambda: shapes_of(schools_fit(SHAPE - 1)), NO_JACOBIAN),
            Mistake(
                lambda: {"alpha": schools_fit()["beta"], "beta": schools_fit()["alpha"]},
                "alpha and beta have changed places. Check the order in which you unpack and store them.",
            ),
        ],
        hints=[
            "Start from the first sampler's loop, and replace its three updates by one call of `sweep`.",
            "The first `theta` can be `passes / pupils`. Store α and β after every sweep, moved or not.",
        ],
        insight="Your own sampler agrees with the exact posterior. Note how few effective draws it earned.",
    ),
    Exercise(
        "gibbs.model",
        expects=Model(
            exam_model,
            unknowns={
                "alpha": Unknown("positive", (5, 60)),
                "beta": Unknown("positive", (3, 30)),
                "theta": Unknown("unit", (0.5, 0.85), groups=SCHOOLS),
            },
        ),
        mistakes=[
            Mistake(
                partial(exam_model, rate=1 / RATE),
                "A prior has rate 10. `pm.Gamma` takes the rate itself as `beta=`, unlike SciPy's scale.",
            ),
            Mistake(
                partial(exam_model, y=PUPILS - PASSES), "You observed the failures, and theta is a pass rate."
            ),
            Mistake(
                partial(exam_model, swapped=True), "In theta's Beta, alpha and beta have changed places."
            ),
        ],
        hints=[
            "Four lines. `pm.Gamma` calls its shape `alpha=` and its rate `beta=`, whatever the variable's name.",
            "`pm.Beta` takes `alpha=` and `beta=` too. Here they are your two random variables.",
        ],
        insight="You wrote no full conditional, so you could drop no factor. PyMC adds up the whole joint density.",
    ),
    gibbs_conditionals.TAU,
    Exercise(
        "gibbs.new_school",
        expects=ByHand(lambda: {"theta_new": authority_fit()["theta_new"]}, shortcuts=[ONE_POPULATION]),
        mistakes=[
            Mistake(
                lambda: {"theta_new": authority_fit()["mu"]},
                "These are draws of the authority's average. A new school has a rate of its own.",
            ),
            Mistake(lambda: {"theta_new": one_population("mean")}, ONE_POPULATION.message),
            Mistake(
                lambda: {"theta_new": schools_fit()["theta_new"]},
                "These follow the three schools of the illustration. Pass the authority's data to `sweep`.",
            ),
        ],
        hints=[
            "A new school has no results, so its full conditional is just the population.",
            "After each sweep, draw one rate from the Beta with the current α and β, and keep it.",
        ],
        insight=(
            "Under these priors a new school's rate is between about 25% and 94%. But they expect schools to be "
            "more alike than these are: with Gamma(1, 0.1) it is 11% to 98%. A correct sampler does not make a "
            "prior right."
        ),
    ),
]

WRITTEN_HINTS = {
    "gibbs.review": [
        "What do R-hat and ESS compare? Why would large schools hide a wrong population?",
        "Which questions lean on α and β alone? Look at the picture of a new school in section 2.",
    ]
}
