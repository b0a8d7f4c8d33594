"""Exercises of 11_your_data."""

from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
from scipy import stats

from hierlab.checks import Choice, Draws, Exercise, Mistake, Model, Unknown, Value
from hierlab.checks.exercise import Observation
from hierlab.data import load
from hierlab.exact import BinomialFit, fit_binomial

from . import project_functions, project_surveys
from .binomial import AS_SHAPES

ROWS = load("contraception")
TOTALS = ROWS.groupby("district")[["users", "women"]].sum()
DISTRICTS, USERS, WOMEN = list(TOTALS.index), TOTALS.users.to_numpy(), TOTALS.women.to_numpy()
URBAN_SHARE = ROWS.women.where(ROWS.area == "urban", 0).groupby(ROWS.district).sum().to_numpy() / WOMEN
POSITIONS = pd.factorize(ROWS.district)[0]
MEAN, KAPPA = Unknown("unit", (0.2, 0.6)), Unknown("positive", (5, 80))


def _first_look(low: Any, women: Any = WOMEN) -> Any:
    return np.array([low.sum(), women[low].sum()])


def district_model(
    shapes: Any = lambda mu, kappa: (mu * kappa, (1 - mu) * kappa),
    positions: Any = POSITIONS,
    users: Any = ROWS.users,
    kappa_prior: Any = lambda: pm.LogNormal("kappa", mu=3, sigma=1),
) -> pm.Model:
    with pm.Model(coords={"district": DISTRICTS}) as model:
        mu = pm.Beta("mu", alpha=2, beta=2)
        theta = pm.Beta("theta", *shapes(mu, kappa_prior()), dims="district")
        pm.Binomial("z", n=ROWS.women, p=theta[positions], observed=users)
    return model


class _ModelOfRows(Model):
    def objection(self, seen: Observation, seed: int) -> str | None:
        if len(seen["data"]) == len(DISTRICTS):
            return (
                "These 60 totals give the right posterior. But this exercise practises indexing: "
                "observe the 102 `rows`, each with its own district's theta."
            )
        return None


@cache
def district_fit(log_kappa: float = 3) -> BinomialFit:
    kappa = stats.lognorm(1, scale=np.exp(log_kappa))
    return fit_binomial(USERS, WOMEN, groups=DISTRICTS, mu=stats.beta(2, 2), kappa=kappa)


def district_exact() -> dict[str, Any]:
    fit = district_fit()
    return {"mu": fit["mu"], "kappa": fit["kappa"], "theta": [fit.theta(label) for label in DISTRICTS]}


def urban_model(
    blend: Any = lambda rural, urban: (1 - URBAN_SHARE) * rural + URBAN_SHARE * urban,
    shapes: Any = lambda mu, kappa: (mu * kappa, (1 - mu) * kappa),
) -> pm.Model:
    with pm.Model() as model:
        mu = blend(pm.Beta("mu_rural", alpha=2, beta=2), pm.Beta("mu_urban", alpha=2, beta=2))
        pm.BetaBinomial("z", *shapes(mu, pm.LogNormal("kappa", mu=3, sigma=1)), n=WOMEN, observed=USERS)
    return model


EXERCISES = [
    Exercise(
        "project.read",
        expects=Value(lambda: _first_look(USERS / WOMEN < 0.3)),
        mistakes=[
            Mistake(
                lambda: _first_look(ROWS.users / ROWS.women < 0.3, ROWS.women),
                "You counted the sheet's 102 rows. Most districts have a rural row and an urban row.",
            ),
            Mistake(
                lambda: _first_look((ROWS.users / ROWS.women).groupby(ROWS.district).mean() < 0.3),
                "You averaged each district's two rates, so two women can count as much as forty. Add the counts.",
            ),
            Mistake(
                lambda: _first_look(1 - USERS / WOMEN < 0.3),
                "That is where under 30% were *not* using contraception. Check the column of successes.",
            ),
            Mistake(
                lambda: _first_look(USERS / WOMEN < 0.3, USERS),
                "The districts are right, but you added up their users. Count everyone interviewed.",
            ),
        ],
        hints=[
            "The column names are in the sheet's third row. The reader finds that row by itself.",
            "The error offers two ways out. Which one gives a row for each district?",
            "The result has the columns group, successes and trials.",
        ],
        insight="The sheet's own total, 759 of 1,934, is a free test of your reading. Do your columns add up to it?",
    ),
    project_functions.PRIOR,
    Exercise(
        "project.model",
        expects=_ModelOfRows(
            district_model,
            unknowns={"mu": MEAN, "kappa": KAPPA, "theta": Unknown("unit", (0.15, 0.65), groups=DISTRICTS)},
        ),
        mistakes=[
            Mistake(
                partial(district_model, positions=pd.factorize(ROWS.district.astype(str), sort=True)[0]),
                'Your index sorts the districts as text ("1", "10", "11", ...), but theta is in numerical order.',
            ),
            Mistake(
                partial(district_model, positions=np.minimum(ROWS.district.to_numpy() - 1, 59)),
                "The districts' numbers are not positions. There is no district 54, so the later ones are off by one.",
            ),
            Mistake(
                partial(district_model, users=ROWS.women - ROWS.users),
                "You observed the women who were not users.",
            ),
            Mistake(partial(district_model, lambda mu, kappa: (mu, kappa)), AS_SHAPES),
            Mistake(
                partial(district_model, lambda mu, kappa: (8.0, 12.0)),
                "theta's distribution does not involve mu and kappa, so the districts cannot learn from each other.",
            ),
            Mistake(
                partial(district_model, kappa_prior=lambda: pm.LogNormal("kappa", mu=np.exp(3), sigma=1)),
                "`pm.LogNormal` takes the mean of log kappa as it is. Only SciPy wants its exponential.",
            ),
        ],
        hints=[
            "Each row needs the position, from 0 to 59, of its district. Is the district's number minus 1 enough?",
            "`pd.factorize(rows.district)` returns the positions and the labels. Use `theta[positions]`.",
        ],
        insight="Two rows that share a rate say exactly what their sum does, so this is the model of the 60 totals.",
    ),
    Exercise(
        "project.sample",
        expects=Draws(district_exact, min_ess=1000, max_divergent=0.005, labels={"theta": DISTRICTS}),
        mistakes=[
            Mistake(
                lambda: {"mu": stats.beta(2, 2)},
                "These draws of mu follow its prior, untouched by the data. Is the likelihood observed?",
            ),
            Mistake(
                lambda: {"kappa": district_fit(5)["kappa"]},
                "kappa is too high, as under the batters' LogNormal(5, 1). Pass the model check first.",
            ),
        ],
        hints=[
            '`az.summary(idata, kind="diagnostics").sort_values("ess_bulk")` puts the slowest variable first.',
            "If there are no divergences and the chains agree, a low ESS needs only more `draws=`.",
        ],
        insight="PyMC agrees with the exact fit. Two methods that share no code are a strong test of both.",
    ),
    Exercise(
        "project.diagnose",
        expects=Choice("d"),
        mistakes=[
            Mistake(
                "a",
                "Look at its divergences. They warn of bias, and a good R-hat and ESS do not cancel that.",
            ),
            Mistake(
                "b",
                "Its chains disagree about kappa. Every theta depends on kappa, so nothing below it is safe.",
            ),
            Mistake("c", "The ends of an interval depend on the tail ESS, and 60 draws cannot place them."),
        ],
        hints=["Recall the limits for R-hat and ESS. Which column is about the data, and not the sampler?"],
        insight="A wide posterior is an honest answer. Diagnostics judge the sampler, not how much the data can say.",
    ),
    *project_surveys.EXERCISES,
    Exercise(
        "project.urban",
        expects=Model(urban_model, unknowns={"mu_rural": MEAN, "mu_urban": MEAN, "kappa": KAPPA}),
        mistakes=[
            Mistake(
                partial(urban_model, lambda rural, urban: URBAN_SHARE * rural + (1 - URBAN_SHARE) * urban),
                "Rural and urban have changed places. A district with an urban share of 0 should get mu_rural.",
            ),
            Mistake(
                partial(urban_model, lambda rural, urban: (rural + urban) / 2),
                "Every district has the same mean. Each should blend the two by its own urban share.",
            ),
            Mistake(
                partial(urban_model, lambda rural, urban: pm.math.where(URBAN_SHARE > 0.5, urban, rural)),
                "Each district is treated as wholly urban or wholly rural. Blend the two means by its share.",
            ),
            Mistake(partial(urban_model, shapes=lambda mu, kappa: (mu, kappa)), AS_SHAPES),
        ],
        hints=[
            "Compute a vector of 60 means from the two unknown ones and `urban_share`.",
            "A district that is one quarter urban has a mean one quarter of the way from `mu_rural` to `mu_urban`.",
        ],
        insight="Each district is now pulled towards districts like itself. `hl.fit_binomial` cannot do that.",
    ),
    project_functions.GAIN,
    project_functions.CHOOSE,
    project_functions.ERRORS,
]

WRITTEN_HINTS = {
    "project.report": [
        "Lead with the answer. The table of five headings just above the question gives an order.",
        "District 49 is a good example of why your list differs from the list of lowest raw rates.",
    ]
}
