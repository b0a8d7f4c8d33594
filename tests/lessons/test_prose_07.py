"""The numbers that lesson 07 states are worked out again."""

import arviz as az
import numpy as np
import pytest
from scipy import integrate, special, stats

import hierlab as hl
from hierlab.exercises import gibbs, gibbs_moves
from hierlab.widgets.gibbs import ADD, MULTIPLY, NO_JACOBIAN, run_chain
from tests.lessons.statements import unsaid


def claims():
    fit, first, real = gibbs.schools_fit(), gibbs.first_fit(), gibbs.AUTHORITY
    means = fit["alpha"].mean(), fit["beta"].mean()
    nuts = az.summary(hl.load_run("three_schools"), round_to=4)
    yield "each prior has mean {:.0f}", gibbs.PRIOR.mean()
    yield (
        "A had {} passes out of {}, B had {} out of {}, and C had {} out of {}",
        *np.c_[gibbs.PASSES, gibbs.PUPILS].flat,
    )
    yield "$\\alpha$ at {:.1f} and $\\beta$ at {:.1f}", first["alpha"].mean(), first["beta"].mean()
    yield "exact means are {:.1f} and {:.1f}", *means
    yield "off, {:.2f} against {:.2f}", first.theta("A").mean(), fit.theta("A").mean()
    yield "School A's rate, {:.2f}, looks", first.theta("A").mean()
    yield "should be near {:.1f}, and not {:.1f}", means[0], first["alpha"].mean()
    yield "because {} pupils can speak", gibbs.PUPILS[0]
    yield "to add to {:.0f},", means[0]
    yield "four chains of {:,} draws", hl.load_run("three_schools").posterior.sizes["draw"]
    yield "a {:.0%} chance of a pass rate", first["theta_new"].sf(0.95)
    yield "exact answer is {:.1%}", fit["theta_new"].sf(0.95)
    mass, moment = (integrate.quad(lambda x, k=k: stats.gamma.pdf(x, 3) * x**k, 0, 60)[0] for k in (-1, 0))
    yield "a mean of {:.0f} where it should be 3", moment / mass
    yield "too low, near {:.0f}", gibbs.schools_fit(1)["alpha"].mean()
    yield "NUTS gives {:.1f} and {:.1f}, against the exact {:.1f} and {:.1f}", *nuts["mean"], *means
    yield "NUTS needs about {:.0f} draws", 4000 / nuts["ess_bulk"].min()
    assert abs(nuts["mean"] - np.array(means)).lt(3 * nuts["mcse_mean"]).all()
    yield "in the {} schools", len(real)
    yield "from {} to {} pupils", real.entrants.min(), real.entrants.max()
    yield "between about {:.0%} and {:.0%}", *gibbs.authority_fit()["theta_new"].interval(0.95)
    wider = stats.gamma(1, scale=10)
    refit = hl.fit_binomial(real.passes, real.entrants, alpha=wider, beta=wider)
    yield "Gamma(1, 0.1) it is {:.0%} to {:.0%}", *refit["theta_new"].interval(0.95)
    yield "between about {:.0f} and {:.0f} (95%)", *stats.gamma(4, scale=10).interval(0.95)
    assert gibbs.authority_fit()["kappa"].median() < stats.gamma(4, scale=10).ppf(0.025)
    yield "one authority of {}", hl.load("chem97").authority.nunique()


def test_the_prose_agrees_with_the_calculation():
    assert unsaid("07_gibbs", "gibbs", claims()) == []
    assert not hl.load_run("three_schools").sample_stats["diverging"].any()
    assert hl.load_run("three_schools").posterior["alpha"].shape == (4, 1000)


def history(sweep, sweeps, chains=40):
    rng, state, alphas = np.random.default_rng(0), (None, *np.full((2, chains), 20.0)), []
    for _ in range(400 + sweeps):
        state = sweep(*state, gibbs.PASSES, gibbs.PUPILS, rng)
        alphas.append(state[1])
    return np.transpose(alphas[400:])


def test_the_first_sampler_mixes_perfectly_and_converges_to_the_distribution_described():
    alphas = history(gibbs_moves.first_sweep, 400)
    assert az.rhat(alphas) < 1.005
    assert az.ess(alphas) > 0.8 * alphas.size
    assert stats.kstest(alphas.ravel(), gibbs.first_fit()["alpha"].cdf).statistic < 0.025


def test_the_right_sampler_needs_fifty_or_sixty_sweeps_for_an_effective_draw():
    alphas = history(gibbs_moves.sweep, 5000)
    assert alphas.size / az.ess(alphas) == pytest.approx(55, abs=10)
    assert stats.kstest(alphas.ravel()[::20], gibbs.schools_fit()["alpha"].cdf).statistic < 0.03


def test_exact_draws_from_each_slice_would_need_about_twelve_sweeps():
    rng, values = np.random.default_rng(0), np.geomspace(0.5, 250, 200)

    def draw(other, logs):
        # A Gumbel maximum picks from the grid, whose cells widen in proportion to their values.
        log_mass = (
            2 * np.log(values) + (logs[:, None] - 0.1) * values - 3 * special.betaln(values, other[:, None])
        )
        return values[np.argmax(log_mass + rng.gumbel(size=log_mass.shape), axis=1)]

    alpha, beta, kept = np.full(16, 28.0), np.full(16, 12.0), []
    for _ in range(2000):
        theta = rng.beta(gibbs.PASSES + alpha[:, None], gibbs.PUPILS - gibbs.PASSES + beta[:, None])
        alpha = draw(beta, np.log(theta).sum(axis=1))
        beta = draw(alpha, np.log1p(-theta).sum(axis=1))
        kept.append(alpha)
    assert np.size(kept) / az.ess(np.transpose(kept)) == pytest.approx(12, abs=2)


def test_the_widget_shows_what_the_lesson_says_it_does():
    def moves(step, proposal=MULTIPLY):
        return np.diff(np.log(run_chain(step, proposal).shapes), axis=0)

    steps = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10]
    assert set(sorted(steps, key=lambda step: moves(step).std())[-2:]) == {0.5, 1}
    assert np.mean(moves(0.02) != 0) > 0.9
    assert 0.4 < np.mean(moves(0.5) != 0) < 0.5
    assert np.mean(moves(1) != 0) < 0.5
    assert np.mean(moves(10) != 0) < 0.05
    assert 0 < np.sum(moves(0.5)[:4] != 0) < 8
    assert run_chain(0.5, MULTIPLY).shapes[:, 0].mean() == pytest.approx(28.6, abs=5)
    assert run_chain(0.5, NO_JACOBIAN).shapes[:, 0].mean() == pytest.approx(17, abs=3)
    assert moves(0.5, ADD).std() < 0.4 * moves(0.5).std()
    assert moves(10, ADD).std() > 0.7 * moves(0.5).std()
