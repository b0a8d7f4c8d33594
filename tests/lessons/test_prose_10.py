import re

import numpy as np
import pytest
from scipy import optimize, stats

import hierlab as hl
from hierlab.exercises import find, regression, regression_prediction
from hierlab.exercises.predictions import recorded
from hierlab.exercises.regression_models import COUNTIES, COUNTY, FLOOR, LOG_RADON, RADON, URANIUM
from tests.lessons.statements import unsaid

FIRST, RUN, SLOPES = (recorded(f"radon_{name}") for name in ("intercepts", "uranium", "slopes"))
PARLE = COUNTIES.get_loc("Lac Qui Parle")
Y, X = LOG_RADON[COUNTY == PARLE], FLOOR[COUNTY == PARLE]
RESIDUALS = LOG_RADON - RUN["alpha"].mean(axis=0)[COUNTY] - RUN["beta"].mean() * FLOOR


def interval(draws):
    return np.quantile(draws, [0.025, 0.975])


def about_the_data():
    yield "{} homes in {} Minnesota", len(RADON), len(COUNTIES)
    yield "readings of {:.0f} and {:.0f}", *np.exp(Y)
    yield "far below the {:.0f} and {:.0f} measured", *np.exp(Y)
    yield "With {} homes,", len(RADON)
    yield "here, {:.0%} are over", np.mean(LOG_RADON[FLOOR == 0] > np.log(4))
    slope = np.polyfit(FLOOR, LOG_RADON, 1)[0]
    yield "slope of {:.2f} multiplies radon by {:.2f}", slope, np.exp(slope)
    means = RADON.groupby(["county", "floor"]).log_radon.mean().unstack()
    yield "In {} counties they even say", (means[1] > means[0]).sum()
    yield "In {} counties every reading", means[1].isna().sum()
    yield "Here are its {} schools", len(hl.load("chem97").query("authority <= 14"))
    assert RADON.groupby("county").log_radon.mean().idxmax() == "Lac Qui Parle"
    assert np.exp(Y).mean() > 13


def about_the_intercepts():
    beta, sigma, mu, tau = known = [round(FIRST[name].mean(), 2) for name in ("beta", "sigma", "mu", "tau")]
    yield "With β = {}, σ = {}, μ = {} and τ = {}", *known
    yield "mean is {:.2f} once", np.mean(Y - beta * X)
    yield "it becomes {:.1f}", regression.intercept(Y, X, beta, sigma, mu, tau)
    yield "starts at {:.1f} too", FIRST["alpha"][:, PARLE].mean()
    yield "$\\beta$ is {}:", beta
    yield "$\\tau$ = {}, and the homes within one by $\\sigma$ = {}", tau, sigma
    yield "approx {:.0f}$ homes", sigma**2 / tau**2
    assert round(np.exp(beta), 1) == 0.5


def about_uranium():
    widget, readings = hl.widgets.uranium_line(), {}
    for gamma in (0.6, 0.7, 0.8, 0, 1.5):
        widget.controls["gamma"].value = gamma
        readings[gamma] = [float(x) for x in re.search(r"τ is (\S+)\. .* (\d+)%", widget.text).groups()]
    yield "moves {:.0f}% of the way to the line, up from {:.0f}%", readings[0.7][1], readings[0][1]
    assert min(readings, key=readings.get) in (0.7, 0.8)
    assert readings[1.5][0] > 1.5 * readings[0.7][0]
    assert readings[1.5][1] < readings[0.7][1] - 10
    assert round(readings[0][0] / readings[0.7][0]) == 2
    gamma, before, after = RUN["gamma"], FIRST["tau"].mean(), RUN["tau"].mean()
    yield "is {:.2f}, with a 95% interval from {:.2f} to {:.2f}", gamma.mean(), *interval(gamma)
    yield "about {:.2f} times the radon", 2 ** gamma.mean()
    yield "fallen from {:.2f} to {:.2f}", before, after
    yield "is {:.2f} in both rows", RUN["sigma"].mean()
    error = RUN["sigma"].mean() / np.sqrt(5)
    assert f"standard error of about {error:.2f}, twice τ" in find("regression.sample").hints[0]
    assert round(error / after) == 2
    explained = gamma**2 * URANIUM.var()
    share = explained / (explained + RUN["tau"] ** 2)
    median, low, high, chance = (
        np.round(20 * np.array([np.median(share), *interval(share), np.mean(share > 0.6)])) / 20
    )
    yield (
        "about {:.0%} of the variance between counties, with a 95% interval from about {:.0%} to {:.0%}",
        median,
        low,
        high,
    )
    yield "chance of about {:.2f} of being over 60%", chance
    without_floor = LOG_RADON - RADON.groupby("county").log_radon.transform("mean")
    assert without_floor.std(ddof=len(COUNTIES)) > RUN["sigma"].mean() + 2 * RUN["sigma"].std()


def about_the_slopes():
    yield "slopes average {:.2f}", SLOPES["mu_beta"].mean()
    spread = SLOPES["tau_beta"]
    yield "is about {:.1f}, with a 95% interval from {:.1f} to {:.1f}", spread.mean(), *interval(spread)
    unseen = SLOPES["beta"][:, np.bincount(COUNTY, FLOOR) == 0]
    yield "deviation of about {:.1f}, against {:.1f}", unseen.std(), SLOPES["mu_beta"].std()
    assert SLOPES["beta"].mean(axis=0).max() < 0
    yield "deviations of {:.2f} and {:.2f}", RESIDUALS[FLOOR == 1].std(), RESIDUALS[FLOOR == 0].std()
    sizes = recorded("chem_sizes")
    yield "about {:.1f} more in log odds", sizes["beta"].mean()
    yield "falls from {:.1f} to {:.1f}", recorded("chem")["tau_school"].mean(), sizes["tau_school"].mean()


def about_the_predictions():
    alpha, beta, sigma, tau = RUN["alpha"][:, PARLE], RUN["beta"], RUN["sigma"], RUN["tau"]
    parle = [regression_prediction.over_limit(4, x, alpha, beta, sigma) for x in (0, 1)]
    yield "{:.0%} for a basement and {:.0%} for a ground floor", *parle
    yield "About {:.0%} of its basements are over", parle[0]
    yield "its probability of about {:.0%},", parle[0]
    yield "ground floors here, {:.0%} are over", np.mean(LOG_RADON[FLOOR == 1] > np.log(4))
    yield "on the {:,} draws in", len(alpha)
    yield "limit of 4, it says {:.0f}.", 1000 * np.mean(alpha > 4)
    yield "probably near {:.0f},", np.exp(np.median(alpha))
    assert np.mean(alpha > np.log(4)) > 0.99
    line = RUN["mu"] - 0.7 * RUN["gamma"]
    low = [stats.norm.sf(np.log(4), line + beta * x, np.hypot(tau, sigma)).mean() for x in (0, 1)]
    yield "about {:.0%} of basements and {:.0%} of ground floors", *low
    yield "expects {:.0%} of basements and {:.0%} of ground floors", *low
    wider = np.hypot(tau, RESIDUALS[FLOOR == 1].std())
    yield "own scatter, it is about {:.0%}", stats.norm.sf(np.log(4), line + beta, wider).mean()
    county = line.var() + np.mean(tau**2)
    yield (
        "deviation of {:.1f}, but one of its homes has {:.1f}",
        county**0.5,
        (county + np.mean(sigma**2)) ** 0.5,
    )
    yield "({:.2f} on the log scale) than counties with the same soil do ({:.2f})", sigma.mean(), tau.mean()


def test_the_prose_agrees_with_the_calculation():
    parts = about_the_data, about_the_intercepts, about_uranium, about_the_slopes, about_the_predictions
    assert unsaid("10_regression", "regression", [claim for part in parts for claim in part()]) == []


@pytest.mark.parametrize(
    ("slip", "words"),
    [(None, "Even here"), ("home from the line", "do not move with their counties"), ("means", "plug in")],
)
def test_a_new_home_must_follow_its_county_and_the_county_its_draw(slip, words):
    rng, exercise = np.random.default_rng(0), find("regression.new_county")
    line = RUN["mu"] - 0.7 * RUN["gamma"]
    alpha = rng.normal(line, RUN["tau"])
    if slip == "means":
        alpha = rng.normal(line.mean(), alpha.std(), len(line))
    home = rng.normal((line if slip == "home from the line" else alpha) + RUN["beta"], RUN["sigma"])
    assert words in exercise.judge(exercise.observe({"new_alpha": alpha, "new_home": home})).message


def test_a_sigma_for_each_floor_removes_the_evidence_that_slopes_differ():
    line = LOG_RADON - RUN["mu"].mean() - RUN["gamma"].mean() * RADON.log_uranium.to_numpy()
    counties = [(line[j == COUNTY], FLOOR[j == COUNTY]) for j in range(len(COUNTIES))]

    def best_log_likelihood(tau_beta, sigmas):
        def misfit(parameters):
            beta, tau, *sigma = parameters
            total = 0
            for y, x in counties:
                covariance = (
                    tau**2 + tau_beta**2 * np.outer(x, x) + np.diag(np.where(x, sigma[-1], sigma[0]) ** 2)
                )
                gap = y - beta * x
                total += np.linalg.slogdet(covariance)[1] + gap @ np.linalg.solve(covariance, gap)
            return total / 2

        return -optimize.minimize(misfit, [-0.65, 0.15, *sigmas], method="SLSQP", tol=1e-3).fun

    one, two = (
        [best_log_likelihood(tau, sigmas) for tau in (0, 0.2, 0.4)] for sigmas in ([0.75], [0.7, 0.95])
    )
    assert one[2] > one[0] + 2
    assert max(two) < two[0] + 0.5
    assert two[0] > max(one) + 10
