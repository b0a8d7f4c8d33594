"""Exercises of 07_gibbs."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pymc as pm
from scipy import special, stats

from hierlab.checks import (
    ByHand,
    Choice,
    Conditional,
    Exercise,
    LogStep,
    Mistake,
    Model,
    Sampler,
    Shortcut,
    Target,
    Unknown,
    Value,
)
from hierlab.data import load
from hierlab.exact import BinomialFit, fit_binomial
from hierlab.gibbs import PRIOR, RATE, SHAPE, draw_theta, log_gamma, log_ratio, log_shape

TABLE = load("three_schools")
SCHOOLS, PASSES, PUPILS = list(TABLE.school), TABLE.passes.to_numpy(), TABLE.pupils.to_numpy()
AUTHORITY = load("chem97").query("authority == 52")
STEP = 0.5

NO_NORMALISER = (
    "This is what happens when the factor 1 / B(alpha, beta) of each Beta density is dropped, as in the first "
    "sampler. It involves alpha and beta, so it is no constant here."
)
NO_JACOBIAN = (
    "The draws drift too low, as they do when a step on the log scale lacks its Jacobian. The density of log(x) is "
    "that of x, times x."
)


def log_alpha(alpha: float, beta: float, theta: Any) -> float:
    return log_shape(alpha, beta, np.log(theta).sum(), len(theta))


def log_beta(beta: float, alpha: float, theta: Any) -> float:
    return log_alpha(beta, alpha, 1 - theta)


def shapes_and_rates(rng: np.random.Generator) -> tuple[Any, ...]:
    values = rng.uniform([5, 0.5, 2, 20], [20, 2, 5, 40]).round(1)
    return values, round(rng.uniform(1, 30), 1), rng.uniform(0.3, 0.85, rng.integers(4, 7)).round(2)


def shape_mistakes(right: Callable[..., float], name: str) -> list[Mistake]:
    """The slips that alpha's and beta's full conditionals share."""

    def normalisers(count: int) -> Callable[..., float]:
        return lambda x, other, theta: (
            right(x, other, theta) + (len(theta) - count) * special.betaln(x, other)
        )

    def plus(term: Callable[[float], float]) -> Callable[..., float]:
        return lambda x, other, theta: right(x, other, theta) + term(x)

    return [
        Mistake(
            normalisers(0),
            "This is the first sampler's derivation. Write out the whole Beta density of one theta. "
            f"Which part of it was dropped as a constant, although it changes with {name}?",
        ),
        Mistake(
            normalisers(1), "B(alpha, beta) appears once. How many Beta densities are multiplied together?"
        ),
        Mistake(normalisers(3), "That is right for three schools only. Count the entries of `theta`."),
        Mistake(
            lambda x, other, theta: normalisers(-len(theta))(x, other, theta),
            "B(alpha, beta) has the wrong sign. A Beta density is divided by it.",
        ),
        Mistake(plus(lambda x: -log_gamma(x)), f"The prior of {name} is missing. It involves {name} too."),
        Mistake(
            plus(lambda x: log_gamma(x, rate=1 / RATE) - log_gamma(x)),
            "Your prior has rate 10. The rate is 0.1, and SciPy takes a scale, which is 1 / rate.",
        ),
        Mistake(
            plus(math.log),
            f"There is one log({name}) too many. A Gamma density has the power shape - 1, and a Jacobian "
            "belongs to a proposal and not here.",
        ),
    ]


def metropolis_step(
    current: Any, log_density: Any, step: float, rng: np.random.Generator, power: int = 1, scale: Any = np.log
) -> Any:
    """Like the sweeps below, this moves one chain or an array of them."""
    size = getattr(current, "shape", ()) or None
    proposal = current * np.exp(step * rng.normal(size=size))
    accepted = scale(rng.random(size)) < log_ratio(current, proposal, log_density, power)
    return np.where(accepted, proposal, current) if size else proposal if accepted else current


def a_gamma(rng: np.random.Generator) -> Target:
    """Its scale is in the hundreds, so that a step that adds, where it should multiply, gets nowhere.

    So does one that leaves the log scale, because the density underflows.
    """
    shape, scale = rng.uniform(2, 4), rng.uniform(100, 300)
    return Target(
        {"current": rng.gamma(shape, scale, 2000)},
        (partial(log_gamma, shape=shape, rate=1 / scale, constant=-2000), 0.8),
        lambda current: {"the value": stats.gamma.cdf(current, shape, scale=scale)},
    )


def next_rates(alpha: Any, beta: Any, y: Any, n: Any, rng: np.random.Generator) -> Any:
    return draw_theta(np.asarray(alpha)[..., None], np.asarray(beta)[..., None], y, n, rng)


def sweep(
    theta: Any,
    alpha: Any,
    beta: Any,
    y: Any,
    n: Any,
    rng: np.random.Generator,
    power: int = 1,
    slip: str = "",
) -> tuple[Any, Any, Any]:
    """A `slip` is to go on using "old theta" or "old alpha", or to call log_beta with the shapes "swapped"."""
    rates = next_rates(alpha, beta, y, n, rng)
    theta = theta if slip == "old theta" else rates
    passing, failing = np.log(theta).sum(axis=-1), np.log1p(-theta).sum(axis=-1)
    new = metropolis_step(alpha, lambda x: log_shape(x, beta, passing, len(y)), STEP, rng, power)
    if slip == "swapped":
        return rates, new, metropolis_step(beta, lambda x: log_shape(new, x, failing, len(y)), STEP, rng)
    given = alpha if slip == "old alpha" else new
    return rates, new, metropolis_step(beta, lambda x: log_shape(x, given, failing, len(y)), STEP, rng, power)


def first_sweep(theta: Any, alpha: Any, beta: Any, y: Any, n: Any, rng: np.random.Generator) -> Any:
    """The derivation in circulation, which takes both shapes' full conditionals for Gammas."""
    theta = next_rates(alpha, beta, y, n, rng)
    return theta, *(rng.gamma(SHAPE, 1 / (RATE - np.log(each).sum(axis=-1))) for each in (theta, 1 - theta))


def two_schools(rng: np.random.Generator) -> Target:
    """Few schools make the chains, and so their faults, show quickly.

    Larger ones would hide an update from a stale theta, and smaller ones an update from a stale alpha.
    """
    n = rng.integers(40, 80, size=2)
    y = np.round(n * rng.uniform(0.72, 0.82, size=2)).astype(int)
    fit = fit_binomial(y, n, log_prior=lambda a, b: log_gamma(a) + log_gamma(b))  # quicker than PRIOR
    draws = fit.sample(3000, seed=rng).posterior
    mu, kappa = draws["mu"].values.ravel(), draws["kappa"].values.ravel()

    def probabilities(theta: Any, alpha: Any, beta: Any) -> dict[str, Any]:
        given = special.betainc(y + alpha[:, None], n - y + beta[:, None], theta)
        centre = fit["mu"].cdf(alpha / (alpha + beta))
        # The three scores are independent standard normals, so this contrast is a standard normal too.
        scores = special.ndtri(np.clip(np.c_[given, centre], 1e-9, 1 - 1e-9))
        gap = (scores[:, :-1].sum(axis=1) / math.sqrt(len(y)) - scores[:, -1]) / math.sqrt(2)
        return {
            "alpha + beta": fit["kappa"].cdf(alpha + beta),
            "alpha / (alpha + beta)": centre,
            # Given alpha and beta the schools are independent, so all of them count.
            "theta, given alpha and beta,": given.ravel(),
            "the gap between the thetas and their population's mean": special.ndtr(gap),
        }

    starts = {
        "theta": draws["theta"].values.reshape(-1, len(y)),
        "alpha": mu * kappa,
        "beta": (1 - mu) * kappa,
    }
    return Target(starts, (y, n), probabilities)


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


def log_tau(tau: float, mu: float, theta: Any) -> float:
    return stats.t.logpdf(tau, 4, scale=100) + stats.norm.logpdf(theta, mu, tau).sum()


def spreads_and_effects(rng: np.random.Generator) -> tuple[Any, ...]:
    values = rng.uniform([8, 3, 30, 150], [20, 6, 90, 400]).round(1)
    return values, round(rng.uniform(3, 12), 1), rng.uniform(-5, 20, rng.integers(3, 7)).round(1)


@cache
def authority_fit() -> BinomialFit:
    return fit_binomial(AUTHORITY.passes, AUTHORITY.entrants, alpha=PRIOR, beta=PRIOR)


def plugged_in(draws: Any) -> float:
    """The log likelihood ratio of new schools' rates, for one Beta at the shapes' medians against them all."""
    fit, rates = authority_fit(), np.linspace(0.001, 0.999, 500)
    one = stats.beta(fit["alpha"].median(), fit["beta"].median())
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
    Exercise(
        "gibbs.alpha",
        expects=Conditional(log_alpha, cases=shapes_and_rates),
        mistakes=[
            *shape_mistakes(log_alpha, "alpha"),
            Mistake(
                log_beta, "alpha goes with theta, and beta with 1 - theta. You have them the other way round."
            ),
        ],
        hints=[
            "Go back to the joint density, and mark every α in it. There are more than the derivation kept.",
            "B(α, β) was a constant when θ was the unknown. Is it one now, and how many times does it appear?",
            "Add three terms: the log prior, (α − 1) times the sum of log θ, and a multiple of `betaln`.",
        ],
        insight="The lost factor was B(α, β) to the power −N. With it, α depends on β and has no standard form.",
    ),
    Exercise(
        "gibbs.beta",
        expects=Conditional(log_beta, cases=shapes_and_rates),
        mistakes=[
            *shape_mistakes(log_beta, "beta"),
            Mistake(log_alpha, "In the Beta density, what is raised to the power beta - 1? It is not theta."),
            Mistake(
                lambda beta, alpha, theta: log_alpha(alpha, beta, theta),
                "That is alpha's full conditional, which has dropped the terms that involve only beta.",
            ),
        ],
        hints=[
            "Mark every β in the joint density.",
            "Call a fail a pass and a pass a fail. What happens to θ, and to the roles of α and β?",
        ],
        insight=(
            "With a Gamma(a, b) prior, p(α | the rest) ∝ α^(a − 1) exp(−bα) (∏θ)^α / B(α, β)^N. "
            "For β, swap α with β and θ with 1 − θ, and use β's own prior."
        ),
    ),
    Exercise(
        "gibbs.step",
        expects=LogStep(metropolis_step, target=a_gamma, moves=(4, 20), rejects=True, vectorised=True),
        mistakes=[
            Mistake(partial(metropolis_step, power=0), NO_JACOBIAN),
            Mistake(
                partial(metropolis_step, power=-1),
                "The draws sink fast, as when the Jacobian is upside down. It should favour the larger value.",
            ),
            Mistake(
                partial(metropolis_step, power=2),
                "The draws drift too high, as they do when the Jacobian is counted twice.",
            ),
            Mistake(
                partial(metropolis_step, scale=np.positive),
                "The draws huddle at the peak, so downhill moves are being refused. Is a uniform number compared "
                "with a *log* ratio?",
            ),
        ],
        hints=[
            "There are three steps: propose, work out log r, and return either the proposal or `current`.",
            "log r has four terms: two calls of `log_density`, and the logs of the two values.",
            "Accept if `np.log(rng.random()) < log_r`.",
        ],
        insight="This step is valid for any density on the positive numbers, but can be slow or miss a distant hump.",
    ),
    Exercise(
        "gibbs.sweep",
        expects=Sampler(sweep, target=two_schools, moves=(2, 18), vectorised=True),
        mistakes=[
            Mistake(first_sweep, f"alpha and beta collapse. {NO_NORMALISER}"),
            Mistake(partial(sweep, power=0), NO_JACOBIAN),
            Mistake(
                partial(sweep, slip="old alpha"),
                "alpha and beta lose step with each other, as they do when one is updated from the other's old "
                "value. Each update must see the newest values.",
            ),
            Mistake(
                partial(sweep, slip="old theta"),
                "The thetas lose step with alpha and beta, as they do when those are updated from the old thetas. "
                "Give them the ones that you have just drawn.",
            ),
            Mistake(
                lambda theta, alpha, beta, y, n, rng: sweep(theta, alpha, beta, y, n + y, rng),
                "The rates come out far too low. Does theta's second shape count the failures, or all the pupils?",
            ),
            Mistake(
                partial(sweep, slip="swapped"),
                "beta runs away upwards, as it does when alpha takes its place. In `log_beta`, beta comes first.",
            ),
        ],
        hints=[
            "There are three updates. The first is one call of `rng.beta`, for all the schools at once.",
            "`metropolis_step` wants a function of one number, such as `lambda a: log_alpha(a, beta, theta)`.",
            "Assign each result to its own name straight away, so that the next line sees it.",
        ],
        insight="Chains that began in the exact posterior stayed in it, on data that your sampler had never seen.",
    ),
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
    Exercise(
        "gibbs.tau",
        expects=Conditional(log_tau, cases=spreads_and_effects),
        mistakes=[
            Mistake(
                lambda tau, mu, theta: log_tau(tau, mu, theta) + len(theta) * math.log(tau),
                "It is the first sampler's bug again. What stands in front of the exponential in a Normal density?",
            ),
            Mistake(
                lambda tau, mu, theta: log_tau(tau, mu, theta) + (len(theta) - 1) * math.log(tau),
                "1 / tau appears once. How many Normal densities are multiplied together?",
            ),
            Mistake(
                lambda tau, mu, theta: log_tau(tau, mu, theta) + (len(theta) - 8) * math.log(tau),
                "That is right for eight schools only. Count the entries of `theta`.",
            ),
            Mistake(
                lambda tau, mu, theta: log_tau(tau, mu, theta) + math.log(tau),
                "There is one log(tau) too many. A Jacobian belongs in the step, not in the full conditional.",
            ),
            Mistake(
                lambda tau, mu, theta: stats.norm.logpdf(theta, mu, tau).sum(), "The prior of tau is missing."
            ),
            Mistake(
                lambda tau, mu, theta: stats.t.logpdf(tau, 4, 100) + stats.norm.logpdf(theta, mu, tau).sum(),
                "SciPy reads a bare number after the degrees of freedom as a shift. Give `scale=` by name.",
            ),
        ],
        hints=[
            "Two of the model's four lines involve τ.",
            "`stats.t.logpdf` serves for the half-t, since the two differ by a constant.",
        ],
        insight="If the θs huddle, this forces τ to be small, which makes them huddle. The funnel traps Gibbs too.",
    ),
    Exercise(
        "gibbs.new_school",
        expects=ByHand(lambda: {"theta_new": authority_fit()["theta_new"]}, shortcuts=[ONE_POPULATION]),
        mistakes=[
            Mistake(
                lambda: {"theta_new": authority_fit()["mu"]},
                "These are draws of the authority's average. A new school has a rate of its own.",
            ),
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
