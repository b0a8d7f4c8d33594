"""The numbers that lesson 09 states are worked out again, and its harder slips are diagnosed."""

import arviz as az
import numpy as np
import pytest
from scipy import optimize, special, stats

import hierlab as hl
from hierlab.checks import Status
from hierlab.exercises import batters, checking, checking_mixture, checking_run, find
from hierlab.exercises.batters import AT_BATS, BATTERS, HITS
from tests.lessons.statements import unsaid
from tests.widgets.test_numbers import move

RUN = hl.load_run("batting_mixture")
W0, MU0, MU1, KAPPA = (RUN.posterior[name].values.reshape(-1, 1) for name in ("w0", "mu0", "mu1", "kappa"))
WEAK = np.where(MU0 < MU1, W0, 1 - W0)


def loo(log_lik):
    return az.loo(az.from_dict({"log_likelihood": {"hits": log_lik[None]}}), reff=1, pointwise=True)


def chance(mu, kappa):
    return stats.betabinom.pmf(HITS, AT_BATS, mu * kappa, (1 - mu) * kappa)


def mixture_seasons():
    rng = np.random.default_rng(0)
    mu = np.where(rng.random((len(W0), len(HITS))) < W0, MU0, MU1)
    return stats.betabinom.rvs(AT_BATS, mu * KAPPA, (1 - mu) * KAPPA, random_state=rng) / AT_BATS


def claims_about_one_beta():
    fit, averages = batters.one_beta(), HITS / AT_BATS
    nova, betts = (np.argmax(BATTERS.player == name) for name in ("Nova, I", "Betts, M"))
    yield "{} Major League Baseball players came to bat at least {} times", len(HITS), AT_BATS.min()
    yield "got {} hit in {} at-bats", HITS[nova], AT_BATS[nova]
    yield "average of .{:03.0f} up to **.{:.0f}**", 1000 * averages[nova], 1000 * fit.theta(nova).mean()
    yield from (
        (text, 1000 * fit.theta(nova).mean())
        for text in ("we believe the .{:.0f}?", "not believe the .{:.0f}**")
    )
    yield from (
        (text, len(HITS)) for text in ("season of {} new players", "take {} fits", "numbers for {} players")
    )
    yield "mended: {} is within", np.sum(averages < 0.1)
    yield "each of the {:,} rows of `mu_draws`", len(batters.one_beta_draws()[0])
    yield "below .100, which is {}.", np.sum(averages < 0.1)
    yield "The real season had {}.", np.sum(averages < 0.1)
    yield "and there were {}.", np.sum(averages > 0.3)
    yield "The real numbers are {} and {}.", np.sum(averages < 0.1), np.sum(averages > 0.3)
    yield "expects about {:.0f} such players", checking.poor_batters()["counts"].mean()
    yield "with {} hits in {} at-bats", HITS[betts], AT_BATS[betts]
    yield "other {} at-bats", AT_BATS[betts] - 1
    lower = 1000 * fit.theta(nova).ppf(0.025)
    yield from ((text, lower) for text in ("interval that starts at .{:.0f}.", "Nova started at .{:.0f},"))
    assert checking.poor_batters()["counts"].sf(30) < 1e-9
    assert averages[betts] == averages[AT_BATS > 100].max()
    assert BATTERS.pitcher[nova]


def claims_about_loo():
    draws = batters.one_beta().sample(2000, seed=9).posterior
    with pytest.warns(UserWarning, match="Pareto"):
        given_theta = loo(stats.binom.logpmf(HITS, AT_BATS, draws["theta"].values.reshape(2000, -1)))
    log_lik = np.log(chance(*(draws[name].values.reshape(-1, 1) for name in ("mu", "kappa"))))
    single, mixed = loo(log_lik), loo(np.log(W0 * chance(MU0, KAPPA) + (1 - W0) * chance(MU1, KAPPA)))
    gains = (mixed.elpd_i - single.elpd_i).values
    gain, error = gains.sum(), np.sqrt(len(gains) * gains.var())
    yield "too kind by about {:.0f}", round(given_theta.elpd - single.elpd, -1)
    yield "is now about {:.0f}, for", single.p
    yield "The elpd, {:,.0f},", single.elpd
    yield (
        "trails by about {:.0f} (`elpd_diff`), and the standard error of that difference (`dse`) is about {:.0f}",
        gain,
        error,
    )
    yield "by about {:.0f} with a standard error of {:.0f}", gain, error
    assert round(gain / error) == 3
    assert 1 / 5 < np.mean(given_theta.pareto_k > 0.7) < 1 / 3
    assert max(single.pareto_k.max(), mixed.pareto_k.max()) < 0.7
    assert checking.loo_scores(log_lik) == pytest.approx(single.elpd_i.values, abs=0.01)


def claims_about_the_mixture():
    widget = move(hl.widgets.mixture_by_hand(), mu0=0.09, mu1=0.245, weight=0.07, kappa=300)
    score = widget.text.split()[5]
    yield "score about {:+.0f}", float(score)
    assert score in move(widget, mu0=0.245, mu1=0.09, weight=0.93).text
    w, mu = np.array([0.07, 0.93]), np.array([0.09, 0.25])
    yield "puts Nova at .{:.0f}", 1000 * w @ (1 + 300 * mu) / 353
    rates = np.linspace(0, 1, 2001)
    posterior = stats.binom.pmf(1, 53, rates) * (stats.beta.pdf(rates[:, None], 300 * mu, 300 * (1 - mu)) @ w)
    assert checking_mixture.mixture_estimate(1, 53, w, mu, 300) == pytest.approx(
        np.average(rates, weights=posterior)
    )
    yield "Nova is now at .{:03.0f}", 1000 * np.average(rates, weights=posterior)
    for label, kind in enumerate(mu):
        thetas = stats.beta.ppf(np.linspace(0.005, 0.995, 100), 300 * kind, 300 * (1 - kind))
        assert np.mean(
            [checking_mixture.label_chance(theta, 1, 53, w, mu, 300) for theta in thetas]
        ) == pytest.approx(1 - label, abs=0.01)
    yield "with the {:,} rows of `w0`", len(W0)
    yield "the mean of `mu0`, {:.2f},", MU0.mean()
    assert (RUN.posterior["mu0"] < RUN.posterior["mu1"]).mean("draw").values.tolist().count(1) == 2
    assert not RUN.sample_stats["diverging"].any()
    low, high = checking_run.weight_quantiles(0.025, 0.975)
    yield "Between about {:.0%} and {:.0%} of the players", low, high
    yield (
        "holds {:.0%} to {:.0%} of the players, while {:.0%} are pitchers",
        low,
        high,
        BATTERS.pitcher.mean(),
    )
    yield "There are {} pitchers in all", BATTERS.pitcher.sum()
    busiest = BATTERS[BATTERS.pitcher].nlargest(1, "at_bats").iloc[0]
    yield "The cross at {} at-bats is {},", busiest.at_bats, busiest.player.split(",")[0]
    weak, strong = (
        WEAK * chance(np.minimum(MU0, MU1), KAPPA),
        (1 - WEAK) * chance(np.maximum(MU0, MU1), KAPPA),
    )
    likely = np.mean(weak / (weak + strong), axis=0) > 0.5
    yield (
        "Of the {} players whom the mixture thinks more likely weak than not, {} are",
        likely.sum(),
        BATTERS.pitcher[likely].sum(),
    )
    yield "expects about {:.0f} players above .300", checking_run.mixture_tails("expected")[1]
    yield "p-values are about {:.2f} and {:.3g}.", *checking_run.mixture_tails()
    seasons = mixture_seasons()
    assert 0.05 < np.mean(np.sum(seasons < 0.1, axis=1) >= 43) < 0.5
    assert np.sum(seasons > 0.3, axis=1).min() > 26
    assert np.sum(seasons[:, AT_BATS < 200] > 0.3, axis=1).mean() > 3 * np.sum(
        (HITS / AT_BATS)[AT_BATS < 200] > 0.3
    )
    rats = hl.load("rat_tumours")
    yield "{} of the {} experiments", np.sum(rats.tumours == 0), len(rats)
    assert 0.05 < checking.rat_zeros().sf(13) < 0.3
    zeros = checking.rat_zeros()
    yield "expects {:.0f} or {:.0f} zeros", np.floor(zeros.mean()), np.ceil(zeros.mean())
    yield "with a standard deviation of {:.1f}.", zeros.std()
    yield "draw and {} **new** experiments", len(rats)
    fit = hl.fit_binomial(rats.tumours, rats.rats, mu=stats.beta(1.5, 1.5), kappa=stats.gamma(0.1, scale=10))
    mu, kappa = (fit.sample(40_000, seed=0).posterior[name].values.reshape(-1, 1) for name in ("mu", "kappa"))
    tumours = stats.betabinom.rvs(rats.rats, mu * kappa, (1 - mu) * kappa, random_state=0)
    highest = np.max(rats.tumours / rats.rats)
    yield (
        "real rate is {}, and {:.0%} of",
        highest,
        np.mean(np.max(tumours / rats.rats.values, axis=1) >= highest),
    )
    yield "a low rate and {:.0f} rats", rats.rats.median()


def claims_about_the_rivals():
    not_high = batters.chance_of_at_most(3 * AT_BATS // 10, *batters.one_beta_draws()[:2])
    yield "One Beta expected about {:.0f},", (1 - not_high).sum(axis=1).mean()

    nova, rng = np.argmax(BATTERS.player == "Nova, I"), np.random.default_rng(0)
    first, second = W0 * chance(MU0, KAPPA)[:, [nova]], (1 - W0) * chance(MU1, KAPPA)[:, [nova]]
    kind = np.where(rng.random((len(W0), 50)) < first / (first + second), MU0, MU1)
    rates = rng.beta(1 + kind * KAPPA, 52 + (1 - kind) * KAPPA)
    yield "gives Nova a 95% interval of .{:02.0f} to .{:02.0f}", *(100 * np.quantile(rates, [0.025, 0.975]))

    predictors = np.column_stack([np.ones(len(HITS)), BATTERS.pitcher, np.log(AT_BATS / 200)])
    best = optimize.minimize(
        lambda x: -np.log(chance(special.expit(predictors @ x[:3]), np.exp(x[3]))).sum(),
        [-1.1, -0.5, 0.1, 6],
        method="Nelder-Mead",
    ).x
    mu, kappa = special.expit(predictors[nova] @ best[:3]), np.exp(best[3])
    yield "puts him near .{:.0f}.", 100 * (1 + mu * kappa) / (53 + kappa)


@pytest.mark.parametrize(
    "claims", [claims_about_one_beta, claims_about_loo, claims_about_the_mixture, claims_about_the_rivals]
)
def test_the_prose_agrees_with_the_calculation(claims):
    assert unsaid("09_checking_and_mixtures", "checking", claims()) == []


@pytest.mark.parametrize(("plug_in", "words"), [(False, "The model expects"), (True, "one estimate")])
def test_each_season_must_use_its_own_draw(plug_in, words):
    mu, kappa = (np.full(2000, x.mean()) if plug_in else x for x in batters.one_beta_draws()[:2])
    rng, exercise = np.random.default_rng(0), find("checking.replicate")
    rates = rng.beta((mu * kappa)[:, None], ((1 - mu) * kappa)[:, None], (2000, len(HITS)))
    verdict = exercise.judge(exercise.observe(np.sum(rng.binomial(AT_BATS, rates) / AT_BATS < 0.1, axis=1)))
    assert (verdict.status is Status.WRONG) == plug_in
    assert words in verdict.message


def test_the_recorded_runs_interval_is_sent_back_and_its_neighbours_are_not():
    exercise, interval = find("checking.weight"), np.quantile(WEAK, [0.025, 0.975])
    assert "Sample your own" in exercise.judge(exercise.observe(interval)).message
    assert exercise.judge(exercise.observe(interval.round(4))).status is Status.PASSED


def test_one_label_for_a_whole_season_is_diagnosed():
    rng, exercise = np.random.default_rng(0), find("checking.again")
    mu = np.where(rng.random(W0.shape) < W0, MU0, MU1)
    seasons = stats.betabinom.rvs(AT_BATS, mu * KAPPA, (1 - mu) * KAPPA, random_state=rng) / AT_BATS
    answer = np.mean(np.sum(seasons < 0.1, axis=1) >= 43), np.mean(np.sum(seasons > 0.3, axis=1) >= 26)
    assert "share one label" in exercise.judge(exercise.observe(answer)).message


def test_data_read_twice_pile_the_ranks_at_both_ends():
    rng = np.random.default_rng(0)
    truth = rng.beta(5, 15, 50_000)
    z = rng.binomial(30, truth)
    tenths, _ = np.histogram(stats.beta.cdf(truth, 5 + 2 * z, 15 + 2 * (30 - z)), 10)
    assert min(tenths[0], tenths[-1]) > 1.5 * tenths[1:-1].max()
