"""Record the answers of lessons 03, 04, 09 and 11 that take too long to work out while a learner waits.

Run `uv run python scripts/record_references.py`, and again after recording the batters' mixture afresh.
No sampler is involved. tests/exercises/test_references.py works them out again, and simulates them too.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from scipy import stats
from scipy.interpolate import CubicSpline
from scipy.special import expit, logsumexp, softmax

from hierlab.checks.long_run import save_long_run
from hierlab.data.runs import LONG_RUNS
from hierlab.exact import fit_binomial
from hierlab.exercises.batters import (
    AT_BATS,
    HITS,
    KAPPA_PRIOR,
    MU_PRIOR,
    UNDER_100,
    chance_of_at_most,
    one_beta_draws,
)
from hierlab.exercises.binomial import RATS, touch_fit
from hierlab.exercises.predictions import recorded
from hierlab.exercises.project import URBAN_SHARE, USERS, WOMEN, district_fit
from hierlab.exercises.schools import schools_fit

UP_TO_100, UP_TO_300 = AT_BATS // 10, 3 * AT_BATS // 10
"""The most hits that leave each player's average at most .100, and at most .300."""

# About one posterior sd apart, which integrates a smooth peak almost exactly. A test checks the edges.
WEIGHTS, LOWER_MEANS = np.linspace(0.015, 0.18, 16), np.linspace(0.04, 0.15, 12)
HIGHER_MEANS, KAPPAS = np.linspace(0.238, 0.254, 9), np.geomspace(170, 700, 10)


def count_chances(chances: Any, limit: int = 40, weights: Any = None) -> Any:
    """The probability that 0, 1, ... `limit` - 1 groups meet a condition, given their chances in each draw."""
    counts = np.zeros((limit, len(chances)))
    counts[0] = 1
    for chance in chances.T:
        moved = counts * chance
        counts -= moved
        counts[1:] += moved[:-1]
    return np.average(counts, axis=1, weights=weights)


def poor_batters() -> dict[str, Any]:
    mu, kappa, theta = one_beta_draws()
    chances = {
        "new players": chance_of_at_most(UNDER_100, mu, kappa),
        "same players": stats.binom.cdf(UNDER_100, AT_BATS, theta),
        "inclusive": chance_of_at_most(UP_TO_100, mu, kappa),
        "one rate": stats.binom.cdf(UNDER_100, AT_BATS, mu[:, None]),
    }
    return {how: count_chances(each) for how, each in chances.items()}


def mixture_grid() -> Any:
    """The posterior over (lower component's weight, lower mean, higher mean, kappa), adding up to 1."""
    kappa = KAPPAS[:, None]
    lower, higher = (
        stats.betabinom.pmf(HITS, AT_BATS, mu[:, None, None] * kappa, (1 - mu[:, None, None]) * kappa)
        for mu in (LOWER_MEANS, HIGHER_MEANS)
    )
    density = np.array([np.log(w * lower[:, None] + (1 - w) * higher).sum(axis=-1) for w in WEIGHTS])
    w, low, high, kappa = np.ix_(WEIGHTS, LOWER_MEANS, HIGHER_MEANS, KAPPAS)
    density += stats.beta.logpdf(w, 2, 2) + MU_PRIOR.logpdf(low) + MU_PRIOR.logpdf(high)
    density += KAPPA_PRIOR.logpdf(kappa) + np.log(kappa)  # this axis is evenly spaced in the logarithm
    return np.exp(density - logsumexp(density))


def weak_weight() -> dict[str, Any]:
    """Quantiles of the lower component's weight. Cells are too coarse for a tail, so the density is interpolated."""
    fine = np.linspace(WEIGHTS[0], WEIGHTS[-1], 2000)
    density = np.exp(CubicSpline(WEIGHTS, np.log(mixture_grid().sum(axis=(1, 2, 3))))(fine))
    below = np.cumsum(density) / density.sum()
    return {str(level): np.interp(level, below, fine) for level in (0.025, 0.05, 0.055, 0.5, 0.945, 0.975)}


def mixture_tails() -> dict[str, Any]:
    """Each entry is a pair: for the number of new players below .100, and for the number above .300."""
    run = recorded("batting_mixture")
    real = np.sum([HITS <= UNDER_100, HITS > UP_TO_300], axis=1)
    first, second = (
        np.array(
            [
                chance_of_at_most(UNDER_100, mu, run["kappa"]),
                1 - chance_of_at_most(UP_TO_300, mu, run["kappa"]),
            ]
        )
        for mu in (run["mu0"], run["mu1"])
    )
    right, flipped = (second + w[:, None] * (first - second) for w in (run["w0"], 1 - run["w0"]))

    def p_values(tails: Any) -> list[float]:
        return [1 - count_chances(tail, count).sum() for tail, count in zip(tails, real, strict=True)]

    return {
        "p values": p_values(right),
        "flipped": p_values(flipped),
        "expected": right.sum(axis=2).mean(axis=1),
    }


def rat_zeros() -> dict[str, Any]:
    """The chances of each number of zeros among the rats, from a grid over logit mu and log kappa."""
    z, n = RATS.tumours.to_numpy(), RATS.rats.to_numpy()
    axes = expit(np.linspace(-3, -0.5, 40)), np.geomspace(0.3, 200, 60)
    mu, kappa = (each.reshape(-1, 1) for each in np.meshgrid(*axes))
    a, b = mu * kappa, (1 - mu) * kappa
    evidence = stats.betabinom.logpmf(z, n, a, b).sum(axis=1, keepdims=True) + np.log(a * (1 - mu))
    right, wrong = (
        softmax(
            evidence + stats.beta.logpdf(mu, 1.5, 1.5) + stats.gamma.logpdf(kappa, 0.1, scale=scale)
        ).ravel()
        for scale in (10, 0.1)
    )
    m, k = right @ mu, right @ kappa
    ways = {
        "new experiments": (stats.betabinom.pmf(0, n, a, b), right),
        "same experiments": (stats.betabinom.pmf(0, n, a + z, b + n - z), right),
        "one estimate": (stats.betabinom.pmf(0, n, m * k, (1 - m) * k)[None], None),
        "one rate": (stats.binom.pmf(0, n, mu), right),
        "rate as scale": (stats.betabinom.pmf(0, n, a, b), wrong),
    }
    return {how: count_chances(chances, 50, weights) for how, (chances, weights) in ways.items()}


def first_rats() -> dict[str, Any]:
    right, shifted, failures = stats.gamma(0.1, scale=10), stats.gamma(0.1, 0.1), RATS.rats - RATS.tumours
    ways = {
        "right": (right, RATS.rats),
        "both": (shifted, failures),
        "rate as shift": (shifted, RATS.rats),
        "failures": (right, failures),
        "rate as scale": (stats.gamma(0.1, scale=0.1), RATS.rats),
        "scale as shift": (stats.gamma(0.1, 10), RATS.rats),
    }
    return {
        how: fit_binomial(RATS.tumours, trials, RATS.experiment, mu=stats.beta(1.5, 1.5), kappa=kappa)
        .theta(1)
        .mean()
        for how, (kappa, trials) in ways.items()
    }


def school_a_wins() -> dict[str, Any]:
    theta = schools_fit().sample(400_000, seed=0).posterior["theta"].values.reshape(400_000, -1)
    wins = theta[:, :1] > theta[:, 1:]
    return {"all": wins.all(axis=1).mean(), "product": wins.mean(axis=0).prod(), "one": wins.mean()}


def answers() -> dict[str, dict[str, Any]]:
    return {
        "two people": {"better": touch_fit().contrast("S28", "S01").sf(0)},
        "first rats": first_rats(),
        "school A wins": school_a_wins(),
        "poor batters": poor_batters(),
        "weak weight": weak_weight(),
        "mixture tails": mixture_tails(),
        "rat zeros": rat_zeros(),
    }


def surveys(count: int, seed: int) -> dict[str, Any]:
    """Two statistics of surveys that are replicated rightly, with "new" districts, and in some wrong ways."""
    rng = np.random.default_rng(seed)
    draws = district_fit().sample(count, seed=rng).posterior
    mu, kappa = (draws[name].values.reshape(-1, 1) for name in ("mu", "kappa"))
    same = draws["theta"].values.reshape(count, -1)

    def districts(mu: Any, kappa: Any) -> Any:
        return rng.beta(mu * kappa, (1 - mu) * kappa, size=same.shape)

    thetas = {
        "new": (new := districts(mu, kappa)),
        "same": same,
        "raw": USERS / WOMEN,
        "one rate": new[:, :1],
        "swapped": 1 - new,
        "one estimate": districts(mu.mean(), kappa.mean()),
        "prior": districts(rng.beta(2, 2, mu.shape), rng.lognormal(3, 1, mu.shape)),
    }
    rates = {how: rng.binomial(WOMEN, theta, same.shape) / WOMEN for how, theta in thetas.items()}
    pairs = {how: (rates[how], URBAN_SHARE) for how in ("new", "same", "raw", "one rate")}
    pairs |= {"true": (new, URBAN_SHARE), "with the real rates": (rates["new"], USERS / WOMEN)}
    return {f"correlation, {how}": stats.pearsonr(*pair, axis=1).statistic for how, pair in pairs.items()} | {
        f"total, {how}": np.round(rates[how] @ WOMEN)
        for how in ("new", "same", "swapped", "one estimate", "prior")
    }


if __name__ == "__main__":
    rounded = {
        topic: {name: np.round(numbers, 9).tolist() for name, numbers in entries.items()}
        for topic, entries in answers().items()
    }
    Path(str(LONG_RUNS), "worked_out.json").write_text(json.dumps(rounded) + "\n", encoding="utf-8")
    run = xr.Dataset(
        {how: (("chain", "draw"), each.reshape(4, -1)) for how, each in surveys(400_000, 0).items()}
    )
    save_long_run(
        xr.DataTree.from_dict({"posterior": run}), map(str, run), Path(str(LONG_RUNS), "surveys.json")
    )
