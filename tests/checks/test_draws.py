import numpy as np
import pandas as pd
import pymc as pm
import pytest
import xarray as xr
from scipy import stats

import hierlab as hl
from hierlab.checks import Draws, Status
from hierlab.exercises import find
from hierlab.exercises.schools import schools_fit, schools_model
from tests.checks.verdicts import verdict

NORMAL = Draws(lambda: {"x": stats.norm(3, 2)})


def draws(seed=0, shape=(4, 1000)):
    return np.random.default_rng(seed).normal(3, 2, shape)


def metropolis(step, length, seed=0):
    rng, chain = np.random.default_rng(seed), [3.0]
    for jump, chance in zip(rng.normal(0, step, length), rng.random(length), strict=True):
        here, there = chain[-1], chain[-1] + jump
        chain.append(there if np.log(chance) < ((here - 3) ** 2 - (there - 3) ** 2) / 8 else here)
    return chain


def check(exercise_id, answer):
    exercise = find(exercise_id)
    return exercise.judge(exercise.observe(answer))


@pytest.mark.parametrize(
    "answer",
    [
        draws(),
        draws().T,
        draws().ravel().tolist(),
        {"x": draws()},
        pd.DataFrame({"x": draws().ravel()}).x,
        xr.DataArray(draws().T, dims=("draw", "chain")),
        metropolis(step=5, length=10_000),
    ],
)
def test_correct_draws_pass_in_any_layout_and_from_a_hand_written_sampler(answer):
    assert verdict(NORMAL, answer).status is Status.PASSED


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (draws() + 1, "are too high"),
        (draws() - 1, "are too low"),
        (3 + (draws() - 3) * 1.3, "are too spread out"),
        (3 + (draws() - 3) * 0.7, "are not spread out enough"),
        (draws().round(), "whole numbers"),
        (metropolis(step=0.2, length=10_000), "worth only"),
        (np.full(4000, 3.1), "worth only 1 "),
        (draws(shape=50), "too few"),
        (np.append(draws(), np.nan), "nan or inf"),
        ({"y": draws()}, "no draws named `x`"),
        (pd.DataFrame({"mean": [3], "sd": [2]}), "summary table"),
        (xr.DataTree.from_dict({"posterior_predictive": xr.Dataset()}), "predictive draws"),
    ],
)
def test_each_way_of_being_wrong_has_its_own_message(answer, words):
    result = verdict(NORMAL, answer)
    assert result.status is Status.WRONG
    assert words in result.message


def test_correct_runs_pass_and_shifted_ones_do_not_even_at_the_least_ess():
    runs = [draws(seed, (4, 160)) for seed in range(150)]
    judged = [run for run in runs if "worth only" not in verdict(NORMAL, run).message]
    assert len(judged) > 120
    assert {verdict(NORMAL, run).status for run in judged} == {Status.PASSED}
    assert {verdict(NORMAL, run + 1).status for run in judged} == {Status.WRONG}


def test_simulations_that_skip_a_level_are_refused_on_every_seed():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        theta, mu = rng.beta(9, 3, 10_000), rng.beta(1.5, 1.5, 10_000)
        assert check("bernoulli.predictive", np.sort(rng.binomial(50, theta))).status is Status.PASSED
        assert check("bernoulli.predictive", np.round(50 * theta)).status is Status.WRONG
        fixed_kappa = rng.binomial(10, rng.beta(4 * mu, 4 * (1 - mu)))
        assert check("binomial.prior_predictive", fixed_kappa).status is Status.WRONG
        assert check("binomial.prior_predictive", rng.integers(11, size=10_000)).status is Status.WRONG


def test_prior_draws_are_named():
    assert (
        "from the prior"
        in check("schools.sample", pm.sample_prior_predictive(50, model=schools_model())).message
    )


def test_groups_may_come_in_any_labelled_order_but_divergences_and_missing_statistics_count():
    run = schools_fit().sample(8000, seed=1)
    assert "no sampler statistics" in check("schools.sample", run).message
    posterior = run["posterior"].to_dataset().isel(group=slice(None, None, -1))
    for share, status in [(0.001, Status.PASSED), (0.02, Status.WRONG)]:
        diverging = (("chain", "draw"), (np.arange(8000) < share * 8000).reshape(4, -1))
        run = xr.DataTree.from_dict(
            {"posterior": posterior, "sample_stats": xr.Dataset({"diverging": diverging})}
        )
        assert check("schools.sample", run).status is status
    assert "More draws will not cure" in check("schools.sample", run).message


def test_the_recorded_run_that_lesson_03_calls_unreliable_is_refused():
    assert (
        "worth only 141"
        in verdict(
            Draws(lambda: {"kappa": stats.expon(0, 60)}), hl.load_run("touch").posterior["kappa"]
        ).message
    )


def test_one_chain_copied_four_times_is_not_four_chains():
    assert "copies of each other" in verdict(NORMAL, np.tile(draws(shape=1000), (4, 1))).message
