"""The exercises of 11_your_data that are functions, and need none of its data."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hierlab.checks import Exercise, Function, Mistake


def log_kappa_prior(mu: float, low_sd: float, high_sd: float) -> Any:
    return _centre_and_spread(np.log(mu * (1 - mu) / np.array([high_sd, low_sd]) ** 2 - 1))


def _centre_and_spread(ends: Any) -> Any:
    return np.array([ends.mean(), (ends[1] - ends[0]) / 4])


def beliefs(rng: np.random.Generator) -> tuple[float, ...]:
    return tuple(rng.uniform([0.2, 0.02, 0.12], [0.8, 0.06, 0.25]).round(2).tolist())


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


PRIOR = Exercise(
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
)

GAIN = Exercise(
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
)

CHOOSE = Exercise(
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
)

ERRORS = Exercise(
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
            lambda values, group: np.sqrt(pd.Series(values).groupby(group).var().mean() / np.bincount(group)),
            "You averaged the groups' variances. Larger groups must count for more: add up the squares.",
        ),
        Mistake(
            lambda values, group: np.sqrt(_squares(values, group) / (len(values) - 1) / np.bincount(group)),
            "N - 1 allows for one mean, but you have worked out one for every group.",
        ),
        Mistake(
            lambda values, group: standard_errors(values, group)[pd.unique(group)],
            "The numbers are right, but in the order that the groups first appear. Start with group 0.",
        ),
    ],
    otherwise="There is one pooled variance, each mean rests on its own number of values, and group 0 is first.",
    hints=[
        "`np.bincount(group)` gives the sizes, and `np.bincount(group, weights=values)` the sums.",
        "`means[group]` lines each group's mean up with its values.",
        "A group of one has no variance of its own, but it adds 0 to a sum of squares.",
    ],
    insight="For radon you should find counties that differ by a τ of about 0.3, as in lesson 10. "
    "`hl.fit_normal` treats the standard errors as known, which is risky unless N - J is about 30 or more.",
)
