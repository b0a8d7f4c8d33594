"""The numbers that lesson 06 states are worked out again."""

from functools import cache

import numpy as np
import pytest
from scipy import optimize, stats

import hierlab as hl
from hierlab.exercises import meta, meta_latitude, meta_predictions, meta_trials
from hierlab.exercises.meta_latitude import X
from hierlab.exercises.meta_trials import BCG, LOG_RR, SE
from tests.lessons.statements import unsaid

RANDOMISED = {1, 2, 3, 4, 7, 8, 9}
"""From `alloc` in metafor's dat.bcg, a column that our table lacks. The rest are alternate or systematic."""
ARMS = ["vaccinated_cases", "vaccinated", "control_cases", "controls"]
WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven"]


@cache
def line_grid():
    """The meta-regression by brute force: mu, slope, tau and each cell's probability."""
    axes = np.linspace(-1.6, 0.2, 91), np.linspace(-0.8, 0.3, 89), np.arange(0.01, 1.4, 0.02)
    mu, slope, tau = np.meshgrid(*axes, indexing="ij", sparse=True)
    mass = stats.norm.pdf(mu, 0, 2) * stats.norm.pdf(slope, 0, 0.5) * stats.halfnorm.pdf(tau, scale=0.5)
    for d, s, x in zip(LOG_RR, SE, X, strict=True):
        mass = mass * stats.norm.pdf(d, mu + slope * x, np.hypot(s, tau))
    return mu, slope, tau, mass / mass.sum()


def ratios(fit, name):
    return np.exp(fit[name].interval(0.95))


def claims():
    fit, people, common = (
        meta_trials.bcg_fit(),
        (BCG.vaccinated + BCG.controls).to_numpy(),
        meta_trials.bcg_fit().pooled(),
    )
    risk, misses = BCG.control_cases / BCG.controls, (LOG_RR - common.mean()) / SE
    yield "Between {} and {}", BCG.year.min(), BCG.year.max()
    yield "In trial 1, {} of {} vaccinated people caught tuberculosis, against {} of {}", *BCG[ARMS].iloc[0]
    yield "Trial {}, the Madras one", BCG.trial[people.argmax()]
    yield "0.25 is a cut of {:.0%}", 1 - 0.25
    yield "2 × {:.2f} standard errors wide", meta.Z
    yield "\\exp({:.2f}\\,\\tau)", 2 * meta.Z
    yield "Trials {} and {} are each", BCG.trial[misses.argmin()], BCG.trial[misses.argmax()]
    yield "such as {} and {}, are pulled", *sorted(BCG.trial[np.argsort(SE)[-2:]])
    yield "moved, from {:.2f} to", np.exp(common.mean())
    yield "tuberculosis ({:.2f} to {:.2f}), so", *ratios(fit, "mu")
    yield "The interval from {:.2f} to {:.2f} is", *ratios(fit, "mu")
    yield "you would expect {:.0f} cases", 5000 * 0.004
    yield "on {:,} people", people.sum()
    yield "cut the risk by {:.0%}", 1 - np.exp(LOG_RR[3])
    yield "about 1 in {:.0f} to 1 in {:.0f}", round(1 / risk.min(), -2), 1 / risk.max()
    yield "Trial 12 had {:.0f} times as many", people[11] / people[0]
    yield "{} trials randomised, and {} used", WORDS[len(RANDOMISED)], WORDS[len(set(BCG.trial) - RANDOMISED)]
    yield "About {} interval should miss", WORDS[round(0.05 * len(BCG))]
    yield "should miss, and {} do", np.sum(np.abs(misses) > 1.96)
    yield from (("are each {:.0f} standard errors", value) for value in (-misses[3], misses[7]))
    yield (
        "ratio of {:.2f}, with a tight interval from {:.2f} to {:.2f}",
        *np.exp(common.ppf([0.5, 0.025, 0.975])),
    )
    yield "at about {:.2f}, is far above", fit["tau"].median()
    yield "95% interval from {:.2f} to {:.2f}", *ratios(fit, "mu")
    yield "a cut of at least {:.0%}", 1 - ratios(fit, "mu")[1]
    yield (
        "runs from {:.2f} to {:.2f}, and there is a {:.0%}",
        *ratios(fit, "theta_new"),
        fit["theta_new"].sf(0),
    )
    yield "to about {:.1f}. The weights", np.exp(fit["mu"].median())
    yield "from {:.0%} at τ = 0 to {:.0%} at", meta.shares(SE, 0)[7], meta.shares(SE, 0.55)[7]
    yield "about 1 trial in {:.0f} still", 1 / meta_predictions.new_cases()["cases"].sf(19)
    assert round(people[7] / people.sum(), 1) == 0.5
    assert SE[11] > SE[0]
    assert np.all(LOG_RR < 1.96 * SE)
    assert round(np.exp(1.96 * 2), -1) == 50

    order = np.argsort(BCG.year.to_numpy(), kind="stable")

    def so_far(count, scale):
        return meta_trials.combine(LOG_RR[order[:count]], SE[order[:count]], stats.norm(0, scale))

    yield "goes back to {}", BCG.year[order[2]]
    yield "goes from {:.2f} to {:.2f}", *(ratios(so_far(3, scale), "mu")[1] for scale in (0.1, 5))
    yield "from {:.2f} with five trials to {:.2f}", *(ratios(so_far(k, 0.5), "theta_new")[1] for k in (5, 13))
    assert ratios(so_far(13, 5), "mu") == pytest.approx(ratios(fit, "mu"), abs=0.03)
    commons = meta.common_without_each()
    yield "anywhere from {:.2f} to {:.2f}", commons.min(), commons.max()
    yield "only from {:.2f} to {:.2f}", meta.without_each().min(), meta.without_each().max()

    mu, slope, tau, mass = line_grid()
    exact = meta_latitude.latitude_exact()

    def worthwhile(x, ratio=0.7):
        return np.sum(mass * stats.norm.cdf(np.log(ratio), mu + slope * x, tau))

    yield "from {:.0f}, the middle", BCG.latitude.median()
    yield "slope is about {:.2f}", exact["slope"].median()
    yield "ratio by about {:.2f}", np.exp(exact["slope"].median())
    yield "from {:.2f} to about {:.1f} (", fit["tau"].median(), exact["tau"].median()
    yield "({:.2f} to {:.2f}). So latitude", *exact["tau"].interval(0.95)
    yield "correlation of {:.2f}", BCG.latitude.corr(BCG.year)
    yield "about {:.0%} at latitude 15, and {:.0%} at", worthwhile(-1.8), worthwhile(1.7)
    yield "a risk ratio of about {:.1f}", np.exp(np.sum(mass * (mu - 1.8 * slope)))
    ends = [optimize.brentq(lambda r, p=p: worthwhile(-1.8, r) - p, 0.1, 5) for p in (0.025, 0.975)]
    yield "prediction interval {:.2f} to {:.1f})", *ends
    yield "Madras lies at {}", BCG.latitude[7]
    yield "is only about {:.0%}", worthwhile(-1.8)
    assert np.sum(mass * (mu + slope * 13 < np.log(0.7))) > 0.99

    yield "In {} the ISIS-4", hl.load("magnesium").year.max()
    *_, died, treated, control_died, controls = hl.load("magnesium").iloc[-1]
    early = meta_predictions.magnesium_fit()
    yield "{} treated arms had a single death", np.sum(hl.load("magnesium").treated_deaths == 1)
    yield "a 1 in {:.0f} chance of no benefit", 1 / early["theta_new"].sf(0)
    yield "on {:,} patients", treated + controls
    yield "{:.1%} died, against {:.1%}", died / treated, control_died / controls
    yield "ratio of {:.2f}. That is", died / treated / (control_died / controls)
    yield "for the average, {:.2f} to {:.2f}", *ratios(early, "mu")
    yield "prediction interval, {:.2f} to {:.2f}", *ratios(early, "theta_new")


def test_the_prose_agrees_with_the_calculation():
    assert unsaid("06_meta_analysis", "meta", claims()) == []


@pytest.mark.parametrize(("axis", "name"), list(enumerate(["mu", "slope", "tau"])))
def test_the_exact_meta_regression_agrees_with_a_grid(axis, name):
    *values, mass = line_grid()
    centres, margin = values[axis].ravel(), mass.sum(axis=tuple({0, 1, 2} - {axis}))
    upper_edges = centres + (centres[1] - centres[0]) / 2
    assert meta_latitude.latitude_exact()[name].cdf(upper_edges) == pytest.approx(margin.cumsum(), abs=1e-3)


def test_adding_year_only_makes_the_slope_less_certain():
    design = np.column_stack([np.ones(13), X, (BCG.year - BCG.year.mean()) / 10])
    prior, rows = np.diag([2, 0.5, 0.5]) ** 2, []
    for tau in np.arange(0.01, 2, 0.02):
        covariance = design @ prior @ design.T + np.diag(SE**2 + tau**2)
        gain = prior @ design.T @ np.linalg.inv(covariance)
        weight = stats.multivariate_normal.pdf(LOG_RR, cov=covariance) * stats.norm.pdf(tau, 0, 0.5)
        rows.append([weight, (gain @ LOG_RR)[1], (prior - gain @ design @ prior)[1, 1]])
    weights, means, variances = np.transpose(rows)
    mean, without = np.average(means, weights=weights), meta_latitude.latitude_exact()["slope"]
    assert mean == pytest.approx(without.mean(), abs=0.02)
    assert np.average(variances + (means - mean) ** 2, weights=weights) > 1.2 * without.var()


def test_the_new_trial_has_the_distribution_of_a_direct_simulation():
    rng = np.random.default_rng(0)
    effects = meta_trials.bcg_fit().sample(100_000, seed=0).posterior["theta_new"].values.ravel()
    cases, counts = rng.binomial(5000, 0.004 * np.exp(effects)), np.arange(60)
    assert meta_predictions.new_cases()["cases"].cdf(counts) == pytest.approx(
        np.mean(cases[:, None] <= counts, 0), abs=0.006
    )
