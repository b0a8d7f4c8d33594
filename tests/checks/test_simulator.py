"""Simulating functions as learners write them. None shares code with the check's reference."""

import arviz as az
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hierlab.checks import Simulator, Status
from tests.checks.verdicts import said, verdict


def two_steps(u, mu, gamma, beta, tau, sigma, rng):
    alpha = rng.normal(mu + gamma * u, tau)
    return alpha, rng.normal(alpha + beta, sigma)


def home_first(u, mu, gamma, beta, tau, sigma, rng):
    line, spread = mu + gamma * u, np.hypot(tau, sigma)
    step = stats.norm.rvs(scale=spread, random_state=rng)
    return [rng.normal(line + step * (tau / spread) ** 2, tau * sigma / spread), line + beta + step]


def row_by_row(u, *draws_and_rng):
    return [two_steps(u, *row, draws_and_rng[-1]) for row in zip(*draws_and_rng[:-1], strict=True)]


def packed(form):
    return lambda *given: form(*two_steps(*given))


@pytest.mark.parametrize(
    "answer",
    [
        two_steps,
        home_first,
        row_by_row,
        packed(lambda alpha, home: {"alpha": alpha, "home": home}),
        packed(lambda alpha, home: pd.DataFrame({"alpha": alpha, "home": home})),
        packed(lambda alpha, home: (alpha[:, None], list(home))),
    ],
)
def test_every_right_county_passes(answer):
    assert [said("regression.simulate", answer, seed) for seed in range(3)] == [""] * 3


@pytest.mark.parametrize("position", range(1, 6))
@pytest.mark.parametrize("centre", [np.mean, np.median])
def test_no_parameter_can_be_plugged_in(position, centre):
    def plugged_in(*given):
        return two_steps(*given[:position], centre(given[position]), *given[position + 1 :])

    assert "none from an average" in said("regression.simulate", plugged_in)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda u, m, g, b, t, s, rng: two_steps(u, m, g, b, t, np.hypot(s, t), rng), "counted twice"),
        (lambda u, m, g, b, t, s, rng: two_steps(u, m, g, b, t**2, s**2, rng), "variances"),
        (lambda u, m, g, b, t, s, rng: two_steps(u, m, g, b, s, t, rng), "spread out"),
        (lambda u, m, g, b, t, s, rng: two_steps(u, m, g, -b, t, s, rng), "`home` is too high"),
        (packed(lambda alpha, home: (alpha, np.exp(home))), "radon levels"),
        (packed(lambda alpha, home: (alpha[:2000], home[:2000])), "sizes from its arguments"),
        (packed(lambda alpha, home: home), "returned 3,000 numbers"),
        (packed(lambda alpha, home: (alpha, np.log(home))), "nan or inf"),
        (packed(lambda alpha, home: None), "returned None"),
        (packed(lambda alpha, home: alpha + np.zeros(2000)), "raised ValueError"),
    ],
)
def test_a_wrong_county_is_told_why(answer, words):
    assert words in said("regression.simulate", answer)


def beta_binomial_tails(at_bats, w0, mu0, mu1, kappa, rng):
    mean = mu1 + (mu0 - mu1) * rng.binomial(1, w0, (len(w0), len(at_bats)))
    hits = stats.betabinom.rvs(at_bats, mean * kappa, (1 - mean) * kappa, random_state=rng)
    return np.sum(hits < 0.1 * at_bats, axis=1), np.sum(hits > 0.3 * at_bats, axis=1)


def test_seasons_pass_with_the_rates_averaged_out_and_not_with_them_skipped():
    for seed in range(10):
        assert said("checking.tails", beta_binomial_tails, seed) == ""
        skipped = said("checking.tails", lambda *given: beta_binomial_tails(*given[:4], 1e9, given[5]), seed)
        assert "a rate of his own" in skipped


def test_a_players_label_must_not_depend_on_his_place():
    def first_come(at_bats, w0, mu0, mu1, kappa, rng):
        first = np.arange(len(at_bats)) < rng.binomial(len(at_bats), w0)
        return beta_binomial_tails(at_bats, 1.0 * first, mu0, mu1, kappa, rng)

    assert all(said("checking.tails", first_come, seed) for seed in range(5))


def test_a_rare_count_is_not_refused_by_chance_and_a_doubled_rate_is():
    def counts(rate, rng):
        return rng.poisson(rate)

    kind = Simulator(counts, cases=lambda rng: ((), (np.array([0.004, 0.009, 0.3]),)), returns=["count"])
    assert all(verdict(kind, counts, seed).status is Status.PASSED for seed in range(200))
    assert "rate=0.3, `count` is too high" in verdict(kind, lambda rate, rng: rng.poisson(2 * rate)).message


@pytest.mark.parametrize("method", ["linear", "lower", "higher", "median_unbiased"])
def test_the_weaker_kinds_interval_passes_by_any_rule_for_a_quantile(method):
    def summary(w, mu):
        weak = np.take_along_axis(w, mu.argmin(axis=-1)[..., None], -1)[..., 0]
        return np.percentile(weak, [2.5, 97.5], method=method), az.rhat(weak)

    assert said("checking.summary", summary) == ""


def test_the_shortest_interval_is_not_the_equal_tailed_one():
    def summary(w, mu):
        weak = np.where(mu[..., 0] < mu[..., 1], w[..., 0], 1 - w[..., 0])
        return *az.hdi(weak.ravel(), 0.95), az.rhat(weak)

    assert "HDI" in said("checking.summary", summary)
