"""The BCG trials of 06_meta_analysis, and the priors that all its fits share."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import stats

from hierlab.checks import Mistake
from hierlab.data import load
from hierlab.exact import NormalFit, fit_normal
from hierlab.studies import BCG_MU_SD, bcg_effects, effect_size

MU_SD, SLOPE_SD, TAU_SCALE = BCG_MU_SD, 0.5, 0.5
MU_PRIOR, TAU_PRIOR = stats.norm(0, MU_SD), stats.norm(0, TAU_SCALE)
ERRORS_ADDED = (
    "You added the two arms' standard errors. For independent errors, it is the variances that add."
)
BCG = load("bcg")
TRIALS, LATITUDE = list(BCG.trial), BCG.latitude.to_numpy(float)
LOG_RR, SE = bcg_effects(BCG)


def combine(d: Any, s: Any, tau: Any = TAU_PRIOR) -> NormalFit:
    return fit_normal(d, s, mu=MU_PRIOR, tau=tau)


@cache
def bcg_fit() -> NormalFit:
    return combine(LOG_RR, SE)


def normalised(weights: Any) -> Any:
    return weights / weights.sum()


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


def errors_added(a: Any, n: Any, c: Any, m: Any) -> tuple[Any, Any]:
    return effect_size(a, n, c, m)[0], np.sqrt(1 / a - 1 / n) + np.sqrt(1 / c - 1 / m)
