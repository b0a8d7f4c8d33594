"""The exercises of 06_meta_analysis that predict a new setting from all the trials."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import stats

from hierlab.checks import ByHand, Estimate, Exercise, Mistake, Shortcut
from hierlab.data import load
from hierlab.exact import NormalFit, fit_normal
from hierlab.studies import effect_size

from .meta_trials import ERRORS_ADDED, bcg_fit, combine, errors_added, normalised, prior_slips

NO_EFFECT = "No effect is a risk ratio of 1. What is it on the log scale?"
EFFECTS, COUNTS = np.linspace(-5, 5, 201), np.arange(1200)


@cache
def _cases_given_effect() -> Any:
    """Among 5,000 vaccinated people whose risk would otherwise be 0.4%: counts by log risk ratios."""
    return stats.binom.pmf(COUNTS[:, None], 5000, 0.004 * np.exp(EFFECTS))


@cache
def new_cases(name: str = "theta_new", sign: int = 1) -> dict[str, Any]:
    chances = _cases_given_effect() @ bcg_fit()[name].pdf(sign * EFFECTS)
    return {"cases": stats.rv_discrete(values=(COUNTS, normalised(chances)))}


@cache
def _log_ratios(name: str) -> Any:
    """The log likelihood ratio of each count, for mu or tau at its mean against all its draws."""
    mu, tau = bcg_fit()["mu"], bcg_fit()["tau"]
    if name == "tau":
        effects = stats.norm.pdf(EFFECTS[:, None], EFFECTS, tau.mean()) @ mu.pdf(EFFECTS)
    else:
        effects = stats.norm.pdf(EFFECTS[:, None], mu.mean(), tau.ppf((np.arange(400) + 0.5) / 400)).sum(
            axis=1
        )
    return np.log(normalised(_cases_given_effect() @ effects) / new_cases()["cases"].pk)


def _plugged_in(name: str, cases: Any) -> float:
    return np.interp(cases, COUNTS, _log_ratios(name)).sum()


EARLY = load("magnesium").query("year < 1995")[["treated_deaths", "treated", "control_deaths", "controls"]]


@cache
def magnesium_fit() -> NormalFit:
    return combine(*effect_size(*EARLY.to_numpy().T))


def helps_by(effects: Callable[..., tuple[Any, Any]]) -> Any:
    """The first probability, when the counts become estimates and standard errors in another way."""
    return combine(*effects(*EARLY.to_numpy().T))["mu"].cdf(0)


def odds_ratios(a: Any, n: Any, c: Any, m: Any) -> tuple[Any, Any]:
    return np.log(a / (n - a) * (m - c) / c), np.sqrt(1 / a + 1 / (n - a) + 1 / c + 1 / (m - c))


def helps(fit: NormalFit, limit: float = 0) -> Any:
    return np.array([fit[name].cdf(limit) for name in ("mu", "theta_new")])


def helps_on_average(**priors: Any) -> Any:
    return fit_normal(magnesium_fit().estimates, magnesium_fit().se, **priors)["mu"].cdf(0)


def magnesium_plugged_in(centre: str) -> Any:
    mu, tau = (getattr(magnesium_fit()[name], centre)() for name in ("mu", "tau"))
    return np.array([magnesium_fit()["mu"].cdf(0), stats.norm.cdf(0, mu, tau)])


NEW_TRIAL = Exercise(
    "meta.new_trial",
    expects=ByHand(
        new_cases,
        independent=True,
        min_ess=10_000,
        shortcuts=[
            Shortcut(
                "cases",
                partial(_plugged_in, name),
                "Extreme counts are too rare, as when mu or tau is fixed at one estimate. Both are uncertain, "
                "so each trial needs its own draw of them.",
                limit=9,  # mu at its mean gives 22, and right draws -20, each give or take 6
            )
            for name in ("mu", "tau")
        ],
    ),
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
    otherwise="A risk of 0.4% is 0.004, and the vaccine multiplies it by a risk ratio.",
    hints=[
        "There are three steps for each draw: the new setting's θ, the vaccinated risk there, and the count.",
        "`rng.normal` and `rng.binomial` accept arrays. The vaccinated risk is the control risk times exp(θ).",
    ],
    insight="Without the vaccine you would expect 20 cases. With it, about 1 trial in 7 still sees 20 or more.",
)

MAGNESIUM = Exercise(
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
            Mistake(
                partial(helps_by, odds_ratios),
                "These come from odds ratios. The exercise asks for risk ratios.",
            ),
            Mistake(partial(helps_by, errors_added), ERRORS_ADDED),
            *(
                Mistake(
                    partial(helps_by, lambda a, n, c, m, k=k: effect_size(a + 0.5, n + k, c + 0.5, m + k)),
                    "You added a half to the counts. None is zero, so use them as they are.",
                )
                for k in (0.5, 1)
            ),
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
        Mistake(lambda: helps(magnesium_fit())[::-1], "The average comes first, and the new setting second."),
    ],
    otherwise="Check the trials, their effect sizes and the priors. With draws, use each one's own mu and tau.",
    hints=[
        "Turn the counts into log risk ratios and standard errors, and give those to `hl.fit_normal`.",
        'The fit\'s `["mu"]` and `["theta_new"]` each have a `.cdf`.',
    ],
    insight="The average looks settled, but a new setting has a 1 in 10 chance of no benefit. Now read on.",
)
