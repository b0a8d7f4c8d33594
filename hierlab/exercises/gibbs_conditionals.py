"""The exercises of 07_gibbs that derive a full conditional."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special, stats

from hierlab.checks import Conditional, Exercise, Mistake
from hierlab.gibbs import RATE, log_gamma, log_shape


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


def log_tau(tau: float, mu: float, theta: Any) -> float:
    return stats.t.logpdf(tau, 4, scale=100) + stats.norm.logpdf(theta, mu, tau).sum()


def spreads_and_effects(rng: np.random.Generator) -> tuple[Any, ...]:
    values = rng.uniform([8, 3, 30, 150], [20, 6, 90, 400]).round(1)
    return values, round(rng.uniform(3, 12), 1), rng.uniform(-5, 20, rng.integers(3, 7)).round(1)


ALPHA = Exercise(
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
)

BETA = Exercise(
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
)

TAU = Exercise(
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
            lambda tau, mu, theta: stats.norm.logpdf([tau, *theta - mu], 0, [100, *[tau] * len(theta)]).sum(),
            "Your prior is a half-normal. A half-t has a heavier tail.",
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
)
