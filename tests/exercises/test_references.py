"""The answers that scripts/record_references.py records are current, and agree with plain simulation."""

import numpy as np
import pytest
from scipy import stats

from hierlab.checks.long_run import load_long_run
from hierlab.data.runs import LONG_RUNS, worked_out
from hierlab.exercises import batters, checking_run
from hierlab.exercises.batters import AT_BATS
from scripts import record_references as script
from tests.lessons.test_prose_09 import KAPPA, MU0, MU1, WEAK, mixture_seasons


def test_the_recorded_answers_are_what_the_script_finds():
    # These rest on fresh draws from an exact fit, which another NumPy may make differently.
    allowed = {"poor batters": 0.004, "school A wins": 0.004}
    found = script.answers()
    assert found.keys() == worked_out().keys()
    for topic, entries in found.items():
        for name, numbers in entries.items():
            assert worked_out()[topic][name] == pytest.approx(numbers, abs=allowed.get(topic, 1e-6))


def test_the_recorded_surveys_agree_with_fresh_ones():
    recorded = load_long_run(LONG_RUNS / "surveys.json")
    for name, fresh in script.surveys(8000, seed=1).items():
        assert stats.kstest(fresh, recorded[name].cdf).statistic < 0.035, name


def test_the_grid_holds_the_whole_peak_and_agrees_with_the_sampler():
    grid = script.mixture_grid()
    assert max(grid.take([0, -1], axis).sum() for axis in range(grid.ndim)) < 1e-4
    axes = np.ix_(script.WEIGHTS, script.LOWER_MEANS, script.HIGHER_MEANS, script.KAPPAS)
    for values, draws in zip(axes, (WEAK, np.minimum(MU0, MU1), np.maximum(MU0, MU1), KAPPA), strict=True):
        assert np.sum(grid * values) == pytest.approx(draws.mean(), abs=0.12 * draws.std())
    assert checking_run.weight_quantiles(0.025, 0.975) == pytest.approx(
        np.quantile(WEAK, [0.025, 0.975]), abs=0.003
    )


def test_the_tails_p_values_agree_with_simulation():
    seasons = mixture_seasons()
    simulated = np.mean(np.sum(seasons < 0.1, axis=1) >= 43), np.mean(np.sum(seasons > 0.3, axis=1) >= 26)
    assert checking_run.mixture_tails() == pytest.approx(simulated, abs=0.02)


@pytest.mark.parametrize(("mu", "kappa"), [(0.05, 170), (0.23, 60), (0.25, 700)])
def test_a_new_players_chances_are_the_beta_binomials(mu, kappa):
    chances = batters.chance_of_at_most(batters.UNDER_100, np.array([mu]), np.array([kappa]))[0]
    exact = stats.betabinom.cdf(batters.UNDER_100[::20], AT_BATS[::20], mu * kappa, (1 - mu) * kappa)
    assert chances[::20] == pytest.approx(exact, abs=1e-4)


def test_a_count_of_equal_chances_is_binomial():
    counts = script.count_chances(np.repeat([[0.1], [0.4]], 30, axis=1), 31)
    assert counts == pytest.approx(stats.binom.pmf(range(31), 30, [[0.1], [0.4]]).mean(axis=0))
