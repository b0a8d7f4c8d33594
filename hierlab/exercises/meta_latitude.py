"""The exercises of 06_meta_analysis on its meta-regression."""

from functools import cache, partial
from typing import Any

import numpy as np
import pymc as pm
from scipy import stats

from hierlab.checks import Draws, Exercise, Function, Mistake, Model, Unknown

from .meta_trials import (
    LATITUDE,
    LOG_RR,
    MU_PRIOR,
    MU_SD,
    SE,
    SLOPE_SD,
    TAU_SCALE,
    TRIALS,
    bcg_fit,
    normalised,
)

X = (LATITUDE - 33) / 10


def latitude_model(
    x: Any = X, se: Any = SE, spread: Any = lambda tau: tau, tau_prior: Any = None, outside: Any = 0
) -> pm.Model:
    with pm.Model(coords={"trial": TRIALS}) as model:
        mu, slope = pm.Normal("mu", mu=0, sigma=MU_SD), pm.Normal("slope", mu=0, sigma=SLOPE_SD)
        tau = pm.HalfNormal("tau", **(tau_prior or {"sigma": TAU_SCALE}))
        theta = pm.Normal("theta", mu=mu + slope * x, sigma=spread(tau), dims="trial")
        pm.Normal("d", mu=theta + slope * outside, sigma=se, observed=LOG_RR, dims="trial")
    return model


@cache
def latitude_exact() -> dict[str, Any]:
    """Given tau, the line's posterior is normal. Mixing over a fine grid of tau gives each marginal."""
    design, prior = np.column_stack([np.ones_like(X), X]), np.diag([MU_SD**2, SLOPE_SD**2])
    edges = np.linspace(0, 2, 401)
    taus = (edges[1:] + edges[:-1]) / 2
    covariance = design @ prior @ design.T + np.eye(len(X)) * (SE**2 + taus[:, None, None] ** 2)
    precision = np.linalg.inv(covariance)
    log_evidence = -(np.linalg.slogdet(covariance)[1] + LOG_RR @ precision @ LOG_RR) / 2
    weights = normalised(np.exp(log_evidence) * stats.norm.pdf(taus, 0, TAU_SCALE))
    gain = prior @ design.T @ precision
    means, sds = gain @ LOG_RR, np.sqrt(np.diagonal(prior - gain @ design @ prior, axis1=1, axis2=2))

    marginals, values = {"tau": (weights, edges)}, np.linspace(-2, 1, 601)
    for i, name in enumerate(["mu", "slope"]):
        marginals[name] = np.diff(stats.norm.cdf(values[:, None], means[:, i], sds[:, i]) @ weights), values
    return {name: stats.rv_histogram(marginals[name], density=False) for name in ("mu", "slope", "tau")}


def worthwhile(latitude: float, mu: Any, slope: Any, tau: Any, limit: float = np.log(0.7)) -> Any:
    return stats.norm.cdf(limit, mu + slope * (latitude - 33) / 10, tau).mean()


def latitude_and_draws(rng: np.random.Generator) -> tuple[Any, ...]:
    draws = rng.normal(-0.7, 0.12, 200), rng.normal(-0.28, 0.08, 200), rng.gamma(4, 0.08, 200)
    return float(rng.integers(10, 56)), *draws


NEAR_THE_EQUATOR = (1.0, *latitude_and_draws(np.random.default_rng(0))[1:])

EXERCISES = [
    Exercise(
        "meta.model",
        expects=Model(
            latitude_model,
            unknowns={
                "mu": Unknown("real", (-1.2, -0.2)),
                "slope": Unknown("real", (-0.6, 0.1)),
                "tau": Unknown("positive", (0.15, 0.9)),
                "theta": Unknown("real", (-1.6, 0.3), groups=TRIALS),
            },
        ),
        mistakes=[
            Mistake(
                partial(latitude_model, x=LATITUDE),
                "The line uses latitude in degrees from the equator. The priors were chosen for `x`.",
            ),
            Mistake(
                partial(latitude_model, x=0 * X),
                "theta's mean is the same in every trial. Where is the line?",
            ),
            Mistake(
                partial(latitude_model, x=0 * X, outside=X),
                "The line is in the likelihood. Here theta is the whole effect, so it must include `slope * x`.",
            ),
            Mistake(
                partial(latitude_model, x=X * 0 + 1),
                "The slope is added to every trial alike. Multiply it by `x`.",
            ),
            Mistake(
                partial(latitude_model, spread=lambda tau: tau**-0.5),
                "In theta's distribution, PyMC's `tau=` argument is a precision. Our tau is a standard deviation.",
            ),
            Mistake(
                partial(latitude_model, se=SE**2),
                "The likelihood has been given the variances. `pm.Normal` takes the standard errors as they are.",
            ),
            Mistake(
                partial(latitude_model, tau_prior={"tau": TAU_SCALE}),
                "`pm.HalfNormal` was given a precision. Its scale is `sigma=`.",
            ),
        ],
        hints=[
            "Start from lesson 04's model. Only the priors and the mean of `theta` change.",
            "`mu + slope * x` holds one mean for each trial. It takes the place of `mu` in either form.",
        ],
        insight="Each trial is now shrunk towards the line at its own latitude, and not towards one common mean.",
    ),
    Exercise(
        "meta.sample",
        expects=Draws(latitude_exact, max_divergent=0.005),
        mistakes=[
            Mistake(
                lambda: {"tau": bcg_fit()["tau"]},
                "tau is as large as it was without latitude. Does `slope` reach theta? Pass the model check first.",
            ),
            Mistake(
                lambda: {"mu": MU_PRIOR},
                "These draws of mu follow its prior, untouched by the data. Is the likelihood observed?",
            ),
        ],
        hints=[
            "Several standard errors are larger than τ, and τ may be near 0. Which form suits that?",
            "Use the non-centred form, with `draws=2500` and `target_accept=0.98`.",
        ],
        insight="The sampler agrees with the grid. Unlike the grid, it could take five more moderators.",
    ),
    Exercise(
        "meta.worthwhile",
        expects=Function(worthwhile, cases=latitude_and_draws, always=[NEAR_THE_EQUATOR]),
        mistakes=[
            Mistake(
                lambda latitude, mu, slope, tau: np.mean(mu + slope * latitude < np.log(0.7)),
                "Both bugs are still there. What was the slope multiplied by in the model? And what is `tau` for?",
            ),
            Mistake(
                lambda latitude, mu, slope, tau: worthwhile(33 + 10 * latitude, mu, slope, tau),
                "The settings vary now, but the slope still multiplies degrees. What did it multiply in the model?",
            ),
            Mistake(
                lambda latitude, mu, slope, tau: worthwhile(latitude, mu, slope, 1e-12),
                "The line is right now. But a new setting does not lie exactly on the line.",
            ),
            Mistake(
                lambda latitude, mu, slope, tau: worthwhile(latitude, mu.mean(), slope.mean(), tau.mean()),
                "You averaged the draws first, which treats them as known. Average the probabilities.",
            ),
            Mistake(
                lambda latitude, mu, slope, tau: worthwhile(latitude, mu, slope, tau.mean()),
                "You fixed tau at its mean. It is uncertain too, so use each draw's own.",
            ),
            Mistake(
                lambda *given: 1 - worthwhile(*given),
                "That is the probability of a risk ratio above 0.7. Lower is better.",
            ),
            Mistake(partial(worthwhile, limit=0.7), "theta is a log risk ratio, and 0.7 is a risk ratio."),
        ],
        hints=[
            "Compare the function with the model's line for θ. Check its mean, and then its spread.",
            "In each draw a new θ is normal, so `stats.norm.cdf` gives its probability. Average those.",
        ],
        insight="The probability is about 30% at latitude 15, and 98% at latitude 50. One vaccine, two decisions.",
    ),
]
