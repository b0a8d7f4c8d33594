"""The exercises of 11_your_data that replicate the survey."""

from functools import cache, partial
from typing import Any

import numpy as np
from scipy import stats

from hierlab.checks import ByHand, Draws, Exercise, Mistake, Shortcut
from hierlab.checks.long_run import load_long_run
from hierlab.data.runs import LONG_RUNS

_TOO_WIDE = (
    "Too wide. Does each of a survey's districts have a rate of its own? And is it `urban_share` that you "
    "correlate them with?"
)


@cache
def _replicated() -> dict[str, Any]:
    return load_long_run(LONG_RUNS / "surveys.json")  # from scripts/record_references.py


def correlations(how: str = "new") -> dict[str, Any]:
    """The distribution, over replicated surveys, of the correlation of rate with urban share."""
    return {"correlations": _replicated()[f"correlation, {how}"]}


@cache
def totals(how: str = "new") -> dict[str, Any]:
    """The distribution of a replicated survey's number of users."""
    run = _replicated()[f"total, {how}"]
    counts = np.arange(int(run.ppf(0)), int(run.ppf(1)) + 1)
    return {"totals": stats.rv_discrete(values=(counts, np.diff(run.cdf(counts + 0.5), prepend=0)))}


def _with_the_real_rates(found: Any) -> float:
    """Both ways give a nearly normal correlation, and they differ only in its spread."""
    right, wrong = (
        stats.norm(0, correlations(how)["correlations"].ppf((np.arange(100) + 0.5) / 100).std())
        for how in ("new", "with the real rates")
    )
    return np.sum(wrong.logpdf(found) - right.logpdf(found))


_WITH_THE_REAL_RATES = Shortcut("correlations", _with_the_real_rates, _TOO_WIDE)

EXERCISES = [
    Exercise(
        "project.check",
        expects=ByHand(correlations, min_ess=4000, independent=True, shortcuts=[_WITH_THE_REAL_RATES]),
        mistakes=[
            Mistake(
                partial(correlations, "same"),
                "These surveys reuse the real districts' rates, which carry the pattern with them. Draw new rates.",
            ),
            Mistake(
                partial(correlations, "raw"),
                "These surveys start from the real districts' raw rates, pattern and all. Draw new rates.",
            ),
            Mistake(
                partial(correlations, "true"),
                "Too narrow, as if all the districts were equally noisy. That happens if you shuffle the real "
                "rates, or correlate true ones. Simulate the interviews, with each district's own number of women.",
            ),
            Mistake(
                partial(correlations, "one rate"),
                _TOO_WIDE,
            ),
        ],
        otherwise="Did you correlate each survey's rates with the urban share, and not its counts?",
        hints=[
            "Draw an array of rates, 4,000 by 60, from the population. Then draw the users, and divide by `women`.",
            "`np.corrcoef(one_survey, urban_share)[0, 1]` is one correlation. Loop over the surveys.",
        ],
        insight="Luck hardly ever gives so high a correlation. The districts are not exchangeable: towns matter.",
    ),
    Exercise(
        "project.totals",
        expects=Draws(totals, min_ess=4000, independent=True),
        mistakes=[
            Mistake(
                partial(totals, "swapped"),
                "These count the women who are not users. Have the Beta's two shapes changed places?",
            ),
            Mistake(
                partial(totals, "one estimate"),
                "Too narrow, as if μ were known, or all the districts had the same rate. Each survey needs its "
                "own row of the draws, and each district a rate of its own.",
            ),
            Mistake(
                partial(totals, "same"),
                "Too narrow and a little high, as when the real districts' rates are reused. Draw new ones.",
            ),
            Mistake(
                partial(totals, "prior"),
                "Far too wide. These surveys come from the priors. Use the posterior's draws.",
            ),
        ],
        otherwise="Each number should count the users in all 60 districts of one survey.",
        hints=["Keep the last exercise's table of simulated users, and add it up along the districts' axis."],
        insight="About 1 survey in 4 reaches the real total. μ was fitted to the general level of these rates, so even "
        "a poor model would usually pass. Such a statistic tests your code. The correlation tested the model.",
    ),
]
