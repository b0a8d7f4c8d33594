"""The exercises of 07_gibbs that write one move of a chain."""

import math
from functools import partial
from typing import Any

import numpy as np
from scipy import special, stats

from hierlab.checks import Exercise, LogStep, Mistake, Sampler, Target
from hierlab.exact import fit_binomial
from hierlab.gibbs import RATE, SHAPE, draw_theta, log_gamma, log_ratio, log_shape

from .gibbs_messages import NO_JACOBIAN, NO_NORMALISER

STEP = 0.5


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


EXERCISES = [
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
]
