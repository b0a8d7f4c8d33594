"""Draws and estimates that learners make themselves: every right way passes, and the near misses do not."""

from functools import cache

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

import hierlab as hl
from hierlab.exercises import find, gibbs, gibbs_moves, meta, meta_predictions, meta_trials, project
from hierlab.exercises.predictions import recorded
from tests.checks.verdicts import said

MU, ALPHA, BETWEEN, WITHIN = (
    recorded("chem")[name] for name in ("mu", "alpha", "tau_authority", "tau_school")
)
EVERY = np.arange(4000)


def new_schools(rng, rows=EVERY, **changed):
    odds = {
        "in_known": rng.normal(ALPHA[rows, 13], WITHIN[rows]),
        "in_new": rng.normal(rng.normal(MU[rows], BETWEEN[rows]), WITHIN[rows]),
    }
    return {name: expit(draws) for name, draws in (odds | changed).items()}


@pytest.mark.parametrize("seed", range(5))
def test_new_schools_pass_in_any_order_and_number(seed):
    rng = np.random.default_rng(seed)
    for rows in EVERY, rng.choice(EVERY, 4000), EVERY.reshape(4, -1).T.ravel(), EVERY.repeat(3):
        assert said("levels.new_school", new_schools(rng, rows)) == ""


@pytest.mark.parametrize("seed", range(5))
def test_shortcuts_to_new_schools_are_named(seed):
    rng = np.random.default_rng(seed)
    for name, centre, sd, message in [
        ("in_known", ALPHA[:, 13], np.median(WITHIN), "`in_known` looks as if"),
        ("in_new", MU, np.hypot(BETWEEN.mean(), WITHIN.mean()), "`in_new` looks as if"),
        ("in_new", MU, np.hypot(BETWEEN.mean(), WITHIN), "`in_new` looks as if"),
        ("in_new", ALPHA.mean(axis=1), np.hypot(BETWEEN, WITHIN), "average of our 14"),
        ("in_known", MU + ALPHA[:, 13], WITHIN, "adds μ to α"),
        ("in_new", MU, 2**0.5 * WITHIN, "one spread for both"),
        ("in_new", MU, 2**0.5 * BETWEEN, "spread"),
        ("in_new", ALPHA[:, 13], np.hypot(BETWEEN, WITHIN), "starts from authority 14"),
        ("in_new", ALPHA[EVERY, rng.integers(14, size=4000)], WITHIN, "one of our 14"),
    ]:
        assert message in said("levels.new_school", new_schools(rng, **{name: rng.normal(centre, sd)}))


@pytest.mark.parametrize("seed", range(5))
def test_two_new_schools_cannot_share_their_luck(seed):
    rng = np.random.default_rng(seed)
    z, centres = rng.normal(size=4000), rng.normal(MU, BETWEEN)
    for in_new in (
        centres + WITHIN * z,
        MU + np.hypot(BETWEEN, WITHIN) * z,
        rng.normal(MU + BETWEEN * z, WITHIN),
    ):
        answer = new_schools(rng, in_known=ALPHA[:, 13] + WITHIN * z, in_new=in_new)
        assert "lucky or unlucky together" in said("levels.new_school", answer)
    assert said("levels.new_school", {name: np.sort(each) for name, each in new_schools(rng).items()}) == ""


def test_a_wrong_school_is_never_blamed_on_the_right_one():
    rng = np.random.default_rng(0)
    for _ in range(60):
        assert "`in_new`" in said(
            "levels.new_school", new_schools(rng, in_new=rng.normal(MU, BETWEEN + WITHIN))
        )
    for z in -1.2, 0.7:
        answer = new_schools(
            rng, in_known=ALPHA[:, 13] + WITHIN * z, in_new=MU + BETWEEN * 2 * z + WITHIN * z
        )
        assert "the same step" in said("levels.new_school", answer)


@pytest.mark.parametrize("seed", range(5))
def test_a_new_trial_needs_each_draws_own_tau(seed):
    rng, posterior = np.random.default_rng(seed), meta_trials.bcg_fit().sample(20_000, seed=seed).posterior
    mu, tau = posterior["mu"].values.ravel(), posterior["tau"].values.ravel()

    def cases(tau, risk=0.004, mu=mu):
        return rng.binomial(5000, np.minimum(risk * np.exp(rng.normal(mu, tau)), 1))

    assert said("meta.new_trial", cases(tau)) == ""
    assert said("meta.new_trial", np.sort([*cases(tau), *cases(tau)])) == ""
    assert "one estimate" in said("meta.new_trial", cases(tau.mean()))
    assert "one estimate" in said("meta.new_trial", cases(tau, mu=mu.mean()))
    assert "one estimate" in said("meta.new_trial", cases(np.median(tau)))
    assert "are too high, by" in said("meta.new_trial", cases(tau, 0.04))


def test_chains_cannot_share_a_seed():
    def chain(start, seed):
        rng, state = np.random.default_rng(seed), (None, start, start)
        return [(state := gibbs_moves.sweep(*state, gibbs.PASSES, gibbs.PUPILS, rng))[1:] for _ in range(600)]

    for seeds, words in ([1] * 4, "same random seed"), (range(4), "Take more sweeps"):
        alpha, beta = np.moveaxis([*map(chain, (5.0, 25.0, 45.0, 65.0), seeds)], -1, 0)
        assert words in said("gibbs.run", {"alpha": alpha, "beta": beta})


@pytest.mark.parametrize("seed", range(3))
def test_replicated_surveys_show_what_a_correlation_hides(seed):
    rng, draws = np.random.default_rng(seed), project.district_fit().sample(4000, seed=seed).posterior
    mu, kappa = (draws[name].values.reshape(-1, 1) for name in ("mu", "kappa"))

    def users(mu, kappa):
        return stats.betabinom.rvs(
            project.WOMEN, mu * kappa, (1 - mu) * kappa, size=(4000, 60), random_state=rng
        )

    def overall(*parameters):
        return said("project.totals", users(*parameters).sum(axis=1))

    assert overall(mu, kappa) == ""
    assert "changed places" in overall(1 - mu, kappa)
    assert "as if μ were known" in overall(mu.mean(), kappa.mean())
    rates = users(mu, kappa) / project.WOMEN
    assert said("project.check", stats.pearsonr(rates, project.URBAN_SHARE, axis=1).statistic) == ""
    assert "`urban_share`" in said(
        "project.check", stats.pearsonr(rates, project.USERS / project.WOMEN, axis=1).statistic
    )


@cache
def rat_draws():
    rats = hl.load("rat_tumours")
    fit = hl.fit_binomial(rats.tumours, rats.rats, mu=stats.beta(1.5, 1.5), kappa=stats.gamma(0.1, scale=10))
    posterior = fit.sample(20_000, seed=1).posterior
    return rats.rats.to_numpy(), *(
        posterior[name].values.reshape(20_000, -1) for name in ("mu", "kappa", "theta")
    )


@pytest.mark.parametrize(
    ("rates", "words"),
    [
        (lambda new, mu, kappa, theta: new(mu, kappa), None),
        (lambda new, mu, kappa, theta: theta, "reuse the real experiments' rates"),
        (lambda new, mu, kappa, theta: new(mu.mean(), kappa.mean()), "as if μ and κ were known"),
        (lambda new, mu, kappa, theta: new(np.median(mu), np.median(kappa)), "not spread out enough"),
        (lambda new, mu, kappa, theta: new(mu, kappa)[:, :1], "not one for all 71"),
        (lambda new, mu, kappa, theta: mu, "has the rate μ"),
    ],
)
def test_the_rats_zeros_need_new_experiments(rates, words):
    rng, (rats, *draws) = np.random.default_rng(0), rat_draws()
    theta = rates(lambda mu, kappa: rng.beta(mu * kappa, (1 - mu) * kappa, (20_000, 71)), *draws)
    message = said("checking.zeros", np.sum(rng.binomial(rats, theta) == 0, axis=1))
    assert words in message if words else message == ""


@pytest.mark.parametrize(("name", "run"), [("regression.sample", "radon_uranium"), ("levels.sample", "chem")])
def test_a_recorded_run_is_not_the_learners_own(name, run):
    recording = hl.load_run(run)
    for answer in (
        recording,
        recording.copy(deep=True),
        recording["posterior"],
        recording.isel(draw=slice(9, None)),
    ):
        assert "Sample your own model" in said(name, answer)


@cache
def shapes():
    """Eight chains for the real authority, as (unknown, chain, sweep)."""
    rng, state, kept = np.random.default_rng(0), (None, *np.full((2, 8), 10.0)), []
    for _ in range(10_500):
        state = gibbs_moves.sweep(*state, gibbs.AUTHORITY.passes.values, gibbs.AUTHORITY.entrants.values, rng)
        kept.append(state[1:])
    return np.moveaxis(kept[500:], 0, -1)


@pytest.mark.parametrize("chain", range(8))
def test_a_new_school_needs_each_sweeps_own_shapes(chain):
    rng, (alpha, beta) = np.random.default_rng(chain), shapes()[:, chain]
    assert said("gibbs.new_school", list(rng.beta(alpha, beta))) == ""
    for centre in np.median, np.mean:
        assert "one Beta" in said("gibbs.new_school", rng.beta(centre(alpha), centre(beta), 10_000))


def test_chains_must_be_rows_and_long_enough():
    draws = gibbs.schools_fit().sample(4000, seed=0).posterior
    run = {"alpha": draws["mu"] * draws["kappa"], "beta": (1 - draws["mu"]) * draws["kappa"]}
    assert said("gibbs.run", {name: each.values for name, each in run.items()}) == ""
    assert said("gibbs.run", {name: each.T for name, each in run.items()}) == ""
    assert "one row for each chain" in said("gibbs.run", {name: each.values.T for name, each in run.items()})
    for chains in (-1,), (1, -1), (2, -1), (-1, 1):
        joined = {name: each.values.reshape(chains) for name, each in run.items()}
        assert "chain" in said("gibbs.run", joined)
    slow = {name: each.values[:, :20].repeat(50, axis=1) for name, each in run.items()}
    assert "Take more sweeps" in said("gibbs.run", slow)


def refits(**priors):
    return [
        hl.fit_normal(np.delete(meta_trials.LOG_RR, j), np.delete(meta_trials.SE, j), **priors)
        for j in range(13)
    ]


def test_the_grid_that_leaves_out_each_trial_agrees_with_thirteen_fits():
    fits = refits(mu=meta_trials.MU_PRIOR, tau=meta_trials.TAU_PRIOR)
    assert meta.without_each() == pytest.approx(np.exp([fit["mu"].median() for fit in fits]), abs=1e-4)
    assert meta.common_without_each() == pytest.approx(np.exp([fit.pooled().mean() for fit in fits]))


@pytest.mark.parametrize("seed", range(3))
def test_estimates_from_four_thousand_draws_pass(seed):
    fits = refits(mu=meta_trials.MU_PRIOR, tau=meta_trials.TAU_PRIOR)
    medians = [fit.sample(seed=seed).posterior["mu"].median() for fit in fits]
    assert said("meta.leave_one_out", dict(enumerate(np.exp(medians))).values()) == ""
    draws = meta_predictions.magnesium_fit().sample(seed=seed).posterior
    assert said("meta.magnesium", [(draws[name] < 0).mean() for name in ("mu", "theta_new")]) == ""


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({}, "default priors"),
        ({"mu": stats.norm(0, 2)}, "on tau"),
        ({"tau": stats.halfnorm(0, 0.5)}, "on mu"),
    ],
)
def test_a_forgotten_prior_is_named_although_it_is_within_monte_carlo_error(priors, message):
    assert message in said("meta.leave_one_out", np.exp([fit["mu"].median() for fit in refits(**priors)]))
    fit = hl.fit_normal(
        meta_predictions.magnesium_fit().estimates, meta_predictions.magnesium_fit().se, **priors
    )
    assert message in said("meta.magnesium", (fit["mu"].cdf(0), fit["theta_new"].cdf(0)))


def test_the_draws_means_cannot_stand_in_for_them():
    for seed in range(20):
        draws = meta_predictions.magnesium_fit().sample(seed=seed).posterior
        mu, tau = draws["mu"].values, draws["tau"].values
        assert said("meta.magnesium", (np.mean(mu < 0), stats.norm.cdf(0, mu, tau).mean())) == ""
        assert "mu and tau" in said(
            "meta.magnesium", (np.mean(mu < 0), stats.norm.cdf(0, mu.mean(), tau.mean()))
        )


def test_shuffled_rates_are_not_a_simulated_survey():
    rates = np.random.default_rng(0).permuted(np.tile(project.USERS / project.WOMEN, (4000, 1)), axis=1)
    assert "shuffle" in said("project.check", stats.pearsonr(rates, project.URBAN_SHARE, axis=1).statistic)


def test_other_exact_slips_within_monte_carlo_error_are_named():
    mu, tau, new = (meta_predictions.magnesium_fit()[name] for name in ("mu", "tau", "theta_new"))
    assert "on the log scale" in said("meta.magnesium", (mu.cdf(1), new.cdf(0)))
    assert "as known" in said("meta.magnesium", (mu.cdf(0), stats.norm.cdf(0, mu.mean(), tau.mean())))
    early = hl.load("magnesium").query("year < 1995")
    cells = [early.treated_deaths, early.treated - early.treated_deaths]
    cells += [early.controls - early.control_deaths, early.control_deaths]
    log_odds_ratio, se = [1, -1, 1, -1] @ np.log(cells), np.sqrt(np.sum(1 / np.array(cells), axis=0))
    fit = hl.fit_normal(log_odds_ratio, se, mu=meta_trials.MU_PRIOR, tau=meta_trials.TAU_PRIOR)
    assert "odds ratios" in said("meta.magnesium", (fit["mu"].cdf(0), fit["theta_new"].cdf(0)))
    a, b, d, c = np.array(cells) + 0.5
    fit = meta_trials.combine(np.log(a / (a + b) * (c + d) / c), np.sqrt(b / a / (a + b) + d / c / (c + d)))
    assert "added a half" in said("meta.magnesium", (fit["mu"].cdf(0), fit["theta_new"].cdf(0)))
    means = [fit["mu"].mean() for fit in refits(mu=meta_trials.MU_PRIOR, tau=meta_trials.TAU_PRIOR)]
    assert "asks for medians" in said("meta.leave_one_out", np.exp(means))


@pytest.mark.parametrize("name", ["meta.sample", "levels.sample"])
def test_no_general_advice_follows_a_specific_message(name):
    kind = find(name).expects
    run = kind.example(kind.reference)
    run["sample_stats"]["diverging"].values[:, :50] = True
    run["posterior"]["mu"].values[:] += 1
    assert said(name, run).endswith("easier to explore.")


def test_the_vaccines_estimates_do_not_pass_for_magnesiums():
    counts = hl.load("bcg")[["vaccinated_cases", "vaccinated", "control_cases", "controls"]].to_numpy()
    reports = [stats.contingency.relative_risk(*row).confidence_interval() for row in counts]
    low, high = np.log([tuple(report) for report in reports]).T
    se = (high - low) / (2 * stats.norm.ppf(0.975))
    fit = hl.fit_normal((low + high) / 2, se, mu=stats.norm(0, 2), tau=stats.norm(0, 0.5))
    assert "for BCG" in said("meta.magnesium", (fit["mu"].cdf(0), fit["theta_new"].cdf(0)))


def test_labels_that_repeat_or_have_no_order_are_blamed_and_not_the_codes():
    codes, labels = find("levels.index").expects.reference()
    assert "`labels` has 30 entries" in said("levels.index", (np.arange(30), np.asarray(labels)[codes]))
    assert "is a set" in said("levels.index", (codes, set(labels)))
