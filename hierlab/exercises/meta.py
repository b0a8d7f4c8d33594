"""Exercises of 06_meta_analysis."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pymc as pm
from scipy import stats

from hierlab.checks import Choice, Draws, Estimate, Exercise, Function, Mistake, Model, Unknown, Value
from hierlab.data import load
from hierlab.exact import NormalFit, fit_normal
from hierlab.studies import BCG_MU_SD, bcg_effects, effect_size

MU_SD, SLOPE_SD, TAU_SCALE = BCG_MU_SD, 0.5, 0.5
MU_PRIOR, TAU_PRIOR = stats.norm(0, MU_SD), stats.norm(0, TAU_SCALE)
Z = stats.norm.ppf(0.975)
NO_EFFECT = "No effect is a risk ratio of 1. What is it on the log scale?"


def two_arms(rng: np.random.Generator) -> tuple[int, ...]:
    return tuple(int(count) for count in rng.integers([3, 60, 8, 60], [25, 200, 45, 200]))


BCG = load("bcg")
TRIALS, LATITUDE = list(BCG.trial), BCG.latitude.to_numpy(float)
LOG_RR, SE = bcg_effects(BCG)
X = (LATITUDE - 33) / 10


def combine(d: Any, s: Any, tau: Any = TAU_PRIOR) -> NormalFit:
    return fit_normal(d, s, mu=MU_PRIOR, tau=tau)


@cache
def bcg_fit() -> NormalFit:
    return combine(LOG_RR, SE)


def shares(s: Any, tau: float) -> Any:
    return _normalised(1 / (s**2 + tau**2))


def _normalised(weights: Any) -> Any:
    return weights / weights.sum()


def errors_and_spread(rng: np.random.Generator) -> tuple[Any, float]:
    return rng.uniform(0.05, 0.8, rng.integers(3, 7)).round(2), round(rng.uniform(0.1, 0.9), 2)


@cache
def new_cases(name: str = "theta_new", sign: int = 1) -> dict[str, Any]:
    """Cases among 5,000 vaccinated people whose risk would otherwise be 0.4%."""
    effects, counts = np.linspace(-5, 4, 451), np.arange(1200)
    chances = stats.binom.pmf(counts[:, None], 5000, 0.004 * np.exp(sign * effects)) @ bcg_fit()[name].pdf(
        effects
    )
    return {"cases": stats.rv_discrete(values=(counts, _normalised(chances)))}


@cache
def without_each() -> Any:
    """One grid serves all the trials, which is several times as quick as a fit for each."""
    edges, taus = np.linspace(-2, 0.6, 131), np.arange(0.02, 2, 0.04)
    mus, variances = (edges[1:, None] + edges[:-1, None]) / 2, SE[:, None, None] ** 2 + taus**2
    logs = -((LOG_RR[:, None, None] - mus) ** 2 / variances + np.log(variances)) / 2
    masses = np.exp(logs.sum(axis=0) - logs + MU_PRIOR.logpdf(mus)) @ TAU_PRIOR.pdf(taus)
    return np.exp([np.interp(0.5, _normalised(mass).cumsum(), edges[1:]) for mass in masses])


def common_without_each() -> Any:
    weights = (1 - np.eye(len(TRIALS))) / SE**2
    return np.exp(weights @ LOG_RR / weights.sum(axis=1))


def prior_slips(answer: Callable[..., Any]) -> list[Mistake]:
    """`answer` works the numbers out from the priors that it is given by name."""
    return [
        Mistake(answer, "These come from the default priors. Give the fit `mu_prior` and `tau_prior`."),
        Mistake(
            partial(answer, mu=MU_PRIOR),
            "These come from the default prior on tau. Give the fit `tau_prior`.",
        ),
        Mistake(
            partial(answer, tau=TAU_PRIOR),
            "These come from the default prior on mu. Give the fit `mu_prior`.",
        ),
    ]


def without_the_first(**priors: Any) -> Any:
    return np.exp(fit_normal(LOG_RR[1:], SE[1:], **priors)["mu"].median())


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
    weights = _normalised(np.exp(log_evidence) * stats.norm.pdf(taus, 0, TAU_SCALE))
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


# Elsewhere a slope times degrees is so negative that two mistakes both give a probability of 1.
NEAR_THE_EQUATOR = (1.0, *latitude_and_draws(np.random.default_rng(0))[1:])


@cache
def magnesium_fit() -> NormalFit:
    early = load("magnesium").query("year < 1995")
    return combine(
        *effect_size(*early[["treated_deaths", "treated", "control_deaths", "controls"]].to_numpy().T)
    )


def magnesium_by_odds() -> Any:
    early = load("magnesium").query("year < 1995")
    a, n, c, m = early[["treated_deaths", "treated", "control_deaths", "controls"]].to_numpy().T
    fit = combine(np.log(a / (n - a) * (m - c) / c), np.sqrt(1 / a + 1 / (n - a) + 1 / c + 1 / (m - c)))
    return fit["mu"].cdf(0)


def helps(fit: NormalFit, limit: float = 0) -> Any:
    return np.array([fit[name].cdf(limit) for name in ("mu", "theta_new")])


def helps_on_average(**priors: Any) -> Any:
    return fit_normal(magnesium_fit().estimates, magnesium_fit().se, **priors)["mu"].cdf(0)


def magnesium_plugged_in(centre: str) -> Any:
    mu, tau = (getattr(magnesium_fit()[name], centre)() for name in ("mu", "tau"))
    return np.array([magnesium_fit()["mu"].cdf(0), stats.norm.cdf(0, mu, tau)])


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
            Mistake(
                lambda a, n, c, m: (
                    effect_size(a, n, c, m)[0],
                    np.sqrt(1 / a - 1 / n) + np.sqrt(1 / c - 1 / m),
                ),
                "You added the two arms' standard errors. For independent errors, it is the variances that add.",
            ),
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
                lambda s, tau: _normalised((s**2 + tau**2) ** -0.5),
                "These go as one over a standard deviation. A precision is one over a variance.",
            ),
            Mistake(
                lambda s, tau: _normalised(s**2 + tau**2), "These give the noisiest trial the most weight."
            ),
        ],
        hints=[
            "As in lesson 04, a weight is a precision. But these estimates are now of μ, and not of their own θ.",
            "An estimate misses μ for two independent reasons. What is its variance about μ?",
            "Each weight is one over that variance. Divide by their sum.",
        ],
        insight="Trial 8's share falls from 41% at τ = 0 to 10% at τ = 0.55. However large, it is only one setting.",
    ),
    Exercise(
        "meta.new_trial",
        expects=Draws(new_cases, independent=True, min_ess=10_000),
        mistakes=[
            Mistake(
                partial(new_cases, "mu"),
                "These counts are for a setting with exactly the average effect. A new one has an effect of its own.",
            ),
            Mistake(
                partial(new_cases, sign=-1),
                "Your vaccine raises the risk. The risk ratio is the vaccinated risk over the control risk.",
            ),
            Mistake(
                lambda: {"cases": stats.binom(5000, 0.004)},
                "These are counts for people who were not vaccinated.",
            ),
        ],
        hints=[
            "There are three steps for each draw: the new setting's θ, the vaccinated risk there, and the count.",
            "`rng.normal` and `rng.binomial` accept arrays. The vaccinated risk is the control risk times exp(θ).",
        ],
        insight="Without the vaccine you would expect 20 cases. With it, about 1 trial in 7 still sees 20 or more.",
    ),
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
        expects=Estimate(without_each, within=0.01, labels=TRIALS, slips=prior_slips(without_the_first)),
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
        otherwise="Is each a median? The mean of a risk ratio is a little higher.",
        hints=[
            "Loop over the positions 0 to 12. `np.delete(log_rr, j)` is the array without position `j`.",
            'A fit\'s `["mu"]` has a `.median()`, and `np.exp` of a median is the median of the risk ratio.',
        ],
        insight="They run only from 0.46 to 0.54. Under random effects, no single trial carries the conclusion.",
    ),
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
    Exercise(
        "meta.magnesium",
        expects=Estimate(
            lambda: helps(magnesium_fit()),
            within=0.018,
            slips=[
                *prior_slips(helps_on_average),
                Mistake(lambda: magnesium_fit()["mu"].cdf(1), NO_EFFECT),
                Mistake(
                    lambda: helps(bcg_fit()),
                    "These are for BCG: `log_rr` and `se` still hold the vaccine's trials.",
                ),
                Mistake(magnesium_by_odds, "These come from odds ratios. The exercise asks for risk ratios."),
            ],
        ),
        mistakes=[
            Mistake(
                lambda: 1 - helps(magnesium_fit()),
                "These are the probabilities of harm. A treatment that saves lives has a negative log risk ratio.",
            ),
            Mistake(
                lambda: helps(magnesium_fit())[[0, 0]],
                "Both numbers are about the average. A new setting has an effect of its own.",
            ),
            Mistake(lambda: helps(magnesium_fit(), 1), NO_EFFECT),
            Mistake(
                partial(magnesium_plugged_in, "mean"),
                "The second number treats the means of mu and tau as known. Use their whole posterior.",
            ),
            Mistake(
                partial(magnesium_plugged_in, "median"),
                "The second number is too sure, as when mu and tau are fixed at single estimates.",
            ),
            Mistake(
                lambda: helps(magnesium_fit())[::-1], "The average comes first, and the new setting second."
            ),
        ],
        otherwise="A new setting's probability must allow for the doubt about both mu and tau.",
        hints=[
            "Turn the counts into log risk ratios and standard errors, and give those to `hl.fit_normal`.",
            'The fit\'s `["mu"]` and `["theta_new"]` each have a `.cdf`.',
        ],
        insight="The average looks settled, but a new setting has a 1 in 10 chance of no benefit. Now read on.",
    ),
]

WRITTEN_HINTS = {
    "meta.briefing": [
        "Which interval in section 3 is about a new place? What does the line say at latitude 15?",
        "The vaccine was compared with a control within each trial. Was latitude?",
    ]
}
