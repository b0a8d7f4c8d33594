"""Exercises of 11_your_data."""

from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
from scipy import stats

from hierlab.checks import Choice, Draws, Exercise, Function, Mistake, Model, Unknown, Value
from hierlab.checks.exercise import Observation
from hierlab.checks.long_run import load_long_run
from hierlab.data import load
from hierlab.data.runs import LONG_RUNS
from hierlab.exact import BinomialFit, fit_binomial

from .binomial import AS_SHAPES

ROWS = load("contraception")
TOTALS = ROWS.groupby("district")[["users", "women"]].sum()
DISTRICTS, USERS, WOMEN = list(TOTALS.index), TOTALS.users.to_numpy(), TOTALS.women.to_numpy()
URBAN_SHARE = ROWS.women.where(ROWS.area == "urban", 0).groupby(ROWS.district).sum().to_numpy() / WOMEN
POSITIONS = pd.factorize(ROWS.district)[0]
MEAN, KAPPA = Unknown("unit", (0.2, 0.6)), Unknown("positive", (5, 80))


def _first_look(low: Any, women: Any = WOMEN) -> Any:
    return np.array([low.sum(), women[low].sum()])


def log_kappa_prior(mu: float, low_sd: float, high_sd: float) -> Any:
    return _centre_and_spread(np.log(mu * (1 - mu) / np.array([high_sd, low_sd]) ** 2 - 1))


def _centre_and_spread(ends: Any) -> Any:
    return np.array([ends.mean(), (ends[1] - ends[0]) / 4])


def beliefs(rng: np.random.Generator) -> tuple[float, ...]:
    return tuple(rng.uniform([0.2, 0.02, 0.12], [0.8, 0.06, 0.25]).round(2).tolist())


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


@cache
def _replicated_surveys() -> dict[str, Any]:
    return load_long_run(LONG_RUNS / "correlations.json")  # from scripts/record_references.py


def correlations(how: str = "new") -> dict[str, Any]:
    """The distribution, over replicated surveys, of the correlation of rate with urban share."""
    return {"correlations": _replicated_surveys()[how]}


def urban_model(
    blend: Any = lambda rural, urban: (1 - URBAN_SHARE) * rural + URBAN_SHARE * urban,
    shapes: Any = lambda mu, kappa: (mu * kappa, (1 - mu) * kappa),
) -> pm.Model:
    with pm.Model() as model:
        mu = blend(pm.Beta("mu_rural", alpha=2, beta=2), pm.Beta("mu_urban", alpha=2, beta=2))
        pm.BetaBinomial("z", *shapes(mu, pm.LogNormal("kappa", mu=3, sigma=1)), n=WOMEN, observed=USERS)
    return model


def elpd_gain(first: Any, second: Any) -> Any:
    return np.array([np.sum(second - first), np.sqrt(len(first) * np.var(second - first))])


def paired_scores(rng: np.random.Generator) -> tuple[Any, Any]:
    first = -rng.gamma(6, 0.5, size=rng.integers(8, 30))
    return first.round(2), (first * rng.uniform(0.7, 1.2, len(first))).round(2)


def expected_right(theta: Any, line: float, k: int) -> Any:
    return np.sort(np.mean(theta < line, axis=0))[-k:].sum()


def _expected_among_lowest(ranking: Any, theta: Any, line: float, k: int) -> Any:
    return np.mean(theta < line, axis=0)[np.argsort(ranking(theta, axis=0))[:k]].sum()


def rates_line_and_places(rng: np.random.Generator) -> tuple[Any, float, int]:
    """Some districts are far better measured than others, so that a low mean is not the best chance."""
    line, count = round(rng.uniform(0.25, 0.45), 2), rng.integers(15, 25)
    mu, kappa = line + rng.uniform(-0.08, 0.04, count), rng.choice([10, 60, 1000], count)
    return rng.beta(mu * kappa, (1 - mu) * kappa, size=(60, count)), line, int(rng.integers(3, 8))


def _squares(values: Any, group: Any) -> float:
    return float(np.sum((values - (np.bincount(group, values) / np.bincount(group))[group]) ** 2))


def standard_errors(values: Any, group: Any) -> Any:
    sizes = np.bincount(group)
    return np.sqrt(_squares(values, group) / (len(values) - len(sizes)) / sizes)


def measurements(rng: np.random.Generator) -> tuple[Any, Any]:
    sizes = rng.permutation([1, *rng.integers(2, 8, size=rng.integers(2, 5))])
    group = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return rng.normal(rng.normal(20, 6, len(sizes))[group], 3).round(1), group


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
    Exercise(
        "project.prior",
        expects=Function(log_kappa_prior, cases=beliefs),
        mistakes=[
            Mistake(
                lambda mu, low_sd, high_sd: log_kappa_prior(mu, high_sd, low_sd),
                "Your s is negative. The smaller standard deviation gives the larger kappa.",
            ),
            Mistake(
                lambda mu, low_sd, high_sd: log_kappa_prior(mu, low_sd, high_sd) * [1, 2],
                "m is right, but s is twice too large. How many s lie between the two ends?",
            ),
            Mistake(
                lambda mu, low_sd, high_sd: _centre_and_spread(
                    mu * (1 - mu) / np.array([high_sd, low_sd]) ** 2 - 1
                ),
                "These describe kappa itself. A LogNormal's two numbers describe log kappa.",
            ),
            Mistake(
                lambda mu, low_sd, high_sd: log_kappa_prior(mu, low_sd**0.5, high_sd**0.5),
                "A standard deviation has been used where the formula has a variance.",
            ),
            Mistake(
                lambda mu, low_sd, high_sd: _centre_and_spread(
                    np.log(mu * (1 - mu) / np.array([high_sd, low_sd]) ** 2)
                ),
                "Nearly. The formula has kappa + 1, and you have solved for that.",
            ),
            Mistake(
                lambda mu, low_sd, high_sd: log_kappa_prior(mu, low_sd, high_sd) / np.log(10),
                "A LogNormal uses natural logarithms, `np.log`.",
            ),
        ],
        hints=[
            "Solve the formula for κ, and evaluate it at both standard deviations.",
            "Take logs of the two κs. m is halfway between them.",
        ],
        insight="Beliefs are easier to state, and to argue about, on the scale of the data.",
    ),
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
    Exercise(
        "project.check",
        expects=Draws(correlations, min_ess=4000, independent=True),
        mistakes=[
            Mistake(
                partial(correlations, "same"),
                "These surveys reuse the real districts' rates, which carry the pattern with them. Draw new rates.",
            ),
            Mistake(
                partial(correlations, "true"),
                "Too narrow, as if all the districts were equally noisy. That happens if you shuffle the real "
                "rates, or correlate true ones. Simulate the interviews, with each district's own number of women.",
            ),
            Mistake(
                partial(correlations, "one rate"),
                "Too wide. It looks as if a survey's districts share one rate. Each needs its own.",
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
    Exercise(
        "project.gain",
        expects=Function(elpd_gain, cases=paired_scores),
        mistakes=[
            Mistake(
                lambda first, second: (
                    np.sum(second - first),
                    np.sqrt(len(first) * (first.var() + second.var())),
                ),
                "The totals are still treated as independent. A district that is hard for one model is hard for both.",
            ),
            Mistake(
                lambda first, second: (np.sum(second - first), np.std(second - first) / np.sqrt(len(first))),
                "That is the standard error of the mean difference. The gain is the sum.",
            ),
            Mistake(
                lambda first, second: (
                    np.sum(second - first),
                    np.sqrt(len(first) * np.var(second - first, ddof=1)),
                ),
                "The idea is right. Keep NumPy's default variance, without `ddof=1`, as ArviZ does.",
            ),
            Mistake(
                lambda first, second: elpd_gain(second, first),
                "The sign is reversed. The gain is the second model's score minus the first's.",
            ),
        ],
        hints=[
            "Both models were scored on the same districts. Think of a paired t test.",
            "Take the differences first. The variance of a sum of J independent terms is J times that of one.",
        ],
        insight="The urban model gains about 6, with a standard error of about 4. Here LOO cannot settle it.",
    ),
    Exercise(
        "project.choose",
        expects=Function(expected_right, cases=rates_line_and_places),
        mistakes=[
            Mistake(
                partial(_expected_among_lowest, np.mean),
                "You chose the lowest means. A vague district with a low mean can be a worse bet than a precise one.",
            ),
            Mistake(
                partial(_expected_among_lowest, np.median),
                "You chose the lowest medians. A median does not say how sure we are of a district.",
            ),
            Mistake(
                lambda theta, line, k: np.mean(theta < line, axis=0).sum(),
                "That is the expected number among all the districts. Count only the chosen k.",
            ),
            Mistake(
                lambda theta, line, k: expected_right(theta, line, k) / k,
                "That is the share of the k. Give the number.",
            ),
            Mistake(
                lambda theta, line, k: np.sort(np.mean(theta < line, axis=0))[:k].sum(),
                "Those are the k worst bets. `np.sort` puts the smallest first.",
            ),
            Mistake(
                lambda theta, line, k: np.minimum(np.sum(theta < line, axis=1), k).mean(),
                "That chooses anew in each draw, as if you knew the true rates. One list must serve all the draws.",
            ),
        ],
        hints=[
            "The share of a column that is below the line is that district's chance of being below it.",
            "An expected count is the sum of the chances. Which k make that sum largest?",
        ],
        insight="Rank by the chance of what you care about. Even the best ten can expect about 2 misses.",
    ),
    Exercise(
        "project.errors",
        expects=Function(standard_errors, cases=measurements),
        mistakes=[
            Mistake(
                lambda values, group: pd.Series(values).groupby(group).sem().to_numpy(),
                "Each group is using its own standard deviation, and a group of one has none. Pool them.",
            ),
            Mistake(
                lambda values, group: values.std(ddof=1) / np.sqrt(np.bincount(group)),
                "That spread includes the differences between groups. Measure each value from its own group's mean.",
            ),
            Mistake(
                lambda values, group: np.sqrt(_squares(values, group) / len(values) / np.bincount(group)),
                "Slightly too small. Each group's mean uses up one value, so divide by N - J.",
            ),
            Mistake(
                lambda values, group: standard_errors(values, group) ** 2,
                "These are variances. `hl.fit_normal` takes standard errors.",
            ),
            Mistake(
                lambda values, group: np.sqrt(
                    pd.Series(values).groupby(group).var().mean() / np.bincount(group)
                ),
                "You averaged the groups' variances. Larger groups must count for more: add up the squares.",
            ),
            Mistake(
                lambda values, group: np.sqrt(
                    _squares(values, group) / (len(values) - 1) / np.bincount(group)
                ),
                "N - 1 allows for one mean, but you have worked out one for every group.",
            ),
            Mistake(
                lambda values, group: standard_errors(values, group)[pd.unique(group)],
                "The numbers are right, but in the order that the groups first appear. Start with group 0.",
            ),
        ],
        otherwise="One group has a single value. It has no variance of its own, but adds 0 to a sum of squares.",
        hints=[
            "`np.bincount(group)` gives the sizes, and `np.bincount(group, weights=values)` the sums.",
            "`means[group]` lines each group's mean up with its values.",
        ],
        insight="For radon you should find counties that differ by a τ of about 0.3, as in lesson 10. "
        "`hl.fit_normal` treats the standard errors as known, which is risky unless N - J is about 30 or more.",
    ),
]

WRITTEN_HINTS = {
    "project.report": [
        "Lead with the answer. The table of five headings just above the question gives an order.",
        "District 49 is a good example of why your list differs from the list of lowest raw rates.",
    ]
}
