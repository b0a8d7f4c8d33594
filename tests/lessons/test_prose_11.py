"""The numbers that lesson 11 states are worked out again, and its last section is run on a learner's files."""

import re

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pymc as pm
import pytest
from scipy import stats

import hierlab as hl
from hierlab.exercises import checking, find, project, project_functions, project_surveys
from hierlab.exercises.project import DISTRICTS, URBAN_SHARE, USERS, WOMEN
from hierlab.lessons.manifest import find_lesson
from hierlab.lessons.master import marker, read_master
from tests.lessons.statements import unsaid
from tests.lessons.test_prose_09 import loo
from tests.widgets.test_numbers import move

CELLS = read_master(find_lesson("11_your_data").master()).cells


def claims_about_the_fit():
    fit, totals = project.district_fit(), project.TOTALS
    yield "answers of {:,} of them, in {} districts", WOMEN.sum(), len(WOMEN)
    yield "answers from {:,} women in {} districts", WOMEN.sum(), len(WOMEN)
    for text in (
        "all {} districts",
        "of {} **new**",
        "Observe the {} totals",
        "model of the {} totals",
        "With {} groups",
    ):
        yield text, len(WOMEN)
    yield "while {} women let district 49", totals.women[49]
    yield "own total, {} of {:,}", USERS.sum(), WOMEN.sum()
    yield "the {} `rows`", len(project.ROWS)
    yield "from {} women to {}", WOMEN.min(), WOMEN.max()
    yield (
        "no users among {} women. District 1 had {} among {}, which is {:.0%}",
        totals.women[49],
        *totals.loc[1],
        USERS[0] / WOMEN[0],
    )
    yield "round the result to LogNormal({:.0f}, {:.0f})", *project_functions.log_kappa_prior(0.5, 0.04, 0.25)
    yield "are {:.0f} times apart", np.exp(5 - 1)
    yield "medians are only {} times apart", move(hl.widgets.prior_or_data(), districts=60).text.split()[-4]
    yield (
        "rate of {:.0%}, with a 95% interval from {:.0%} to {:.0%}",
        fit["mu"].mean(),
        *fit["mu"].interval(0.95),
    )
    yield "in the average district about {:.0%} used", fit["mu"].mean()
    tiny = (
        move(hl.widgets.prior_or_data(), districts=60, most=2),
        move(hl.widgets.prior_or_data(), districts=4),
    )
    assert min(float(widget.text.split()[-4]) for widget in tiny) > 5  # the prior is in charge
    yield "anywhere from {:.0%} to {:.0%}", *fit["theta_new"].interval(0.95)
    yield "two users out of two have become {:.0%}", fit.theta(3).mean()
    yield "but {} women hold district 11 down at {:.0%}", totals.women[11], fit.theta(11).mean()
    yield "let district 49 rise to {:.0%}", fit.theta(49).mean()
    correlation = np.corrcoef(URBAN_SHARE, USERS / WOMEN)[0, 1]
    yield "a correlation of {:.2f}", correlation
    assert project_surveys.correlations()["correlations"].cdf(correlation) > 0.995
    yield "The real total is {}.", USERS.sum()
    yield "About 1 survey in {:.0f} reaches", 1 / project_surveys.totals()["totals"].sf(USERS.sum() - 1)
    assert totals.users[[3, 11, 49]].tolist() == [2, 0, 0]
    assert set(range(1, 62)) - set(DISTRICTS) == {54}


def claims_about_the_decision():
    run, draws = hl.load_run("districts_urban"), project.district_fit().sample(4000, seed=11).posterior
    rural, urban, kappa = (
        run.posterior[name].values.reshape(-1, 1) for name in ("mu_rural", "mu_urban", "kappa")
    )
    table = az.summary(run, round_to=4)
    assert table.r_hat.max() <= 1.01
    assert table[["ess_bulk", "ess_tail"]].min(axis=None) > 400
    assert not run.sample_stats["diverging"].any()
    yield (
        "averages about {:.0%}, and a wholly urban one nearly {:.0%}",
        rural.mean(),
        np.ceil(10 * urban.mean()) / 10,
    )
    assert np.quantile(urban, 0.025) - np.quantile(rural, 0.975) > 0.1

    mu = rural + URBAN_SHARE * (urban - rural)
    plain = (draws[name].values.reshape(-1, 1) for name in ("mu", "kappa"))
    log_liks = [stats.betabinom.logpmf(USERS, WOMEN, m * k, (1 - m) * k) for m, k in (plain, (mu, kappa))]
    scores = map(checking.loo_scores, log_liks)
    assert max(loo(log_lik).pareto_k.max() for log_lik in log_liks) < 0.7
    yield "gains about {:.0f}, with a standard error of about {:.0f}", *project_functions.elpd_gain(*scores)

    ours = pd.Series({label: project.district_fit().theta(label).cdf(0.3) for label in DISTRICTS})
    towns = pd.Series(
        stats.beta.cdf(0.3, USERS + mu * kappa, WOMEN - USERS + (1 - mu) * kappa).mean(axis=0), DISTRICTS
    )
    moves = [
        abs(project.district_fit(m).theta(label).cdf(0.3) - ours[label])
        for m in (1, 5)
        for label in DISTRICTS
    ]
    chosen, rival = ours.nlargest(10), towns.nlargest(10)
    newcomers = rival.index.difference(chosen.index)
    yield "more than about {:.2f}", max(moves)
    yield (
        "by up to {:.1f}, and lowers those of urban ones by up to {:.1f}",
        max(towns - ours),
        max(ours - towns),
    )
    surveys = stats.betabinom.rvs(WOMEN, mu * kappa, (1 - mu) * kappa, random_state=0) / WOMEN
    *replicated, real = stats.pearsonr([*surveys, USERS / WOMEN], URBAN_SHARE, axis=1).statistic
    yield "with a p-value of about {:.1f}", np.mean(replicated >= real)
    yield "agrees on {} of the ten", 10 - len(newcomers)
    yield "It has {}, {} and {} in place of {}, {} and {}", *chosen.index.difference(rival.index), *newcomers
    for opening in ("best ten are", "recommend"):
        yield opening + " districts " + "{}, " * 8 + "{} and {}", *rival.index
    yield "a chance of {:.2f}, and district 49 only {:.2f}", ours[1], ours[49]
    yield "reverses them: {:.2f} and {:.2f}", towns[1], towns[49]
    theta = stats.beta.rvs(USERS + mu * kappa, WOMEN - USERS + (1 - mu) * kappa, random_state=11)
    right = np.sum(theta[:, np.isin(DISTRICTS, rival.index)] < 0.3, axis=1)
    yield "Expect about {:.0f} of the ten", rival.sum()
    yield "as few as {:.0f}.", np.quantile(right, 0.05)
    yield "about {:.0f} misses", 10 - project_functions.expected_right(theta, 0.3, 10)
    yield "each of the {:,} rows of", draws["mu"].size
    assert project_functions.expected_right(theta, 0.3, 10) == pytest.approx(rival.sum(), abs=0.1)
    assert towns[11] > 0.98
    assert 0 < rival.min() - towns[49] < 0.05
    assert URBAN_SHARE[DISTRICTS.index(1)] > 0.5
    assert URBAN_SHARE[DISTRICTS.index(49)] == 0
    assert not URBAN_SHARE[np.isin(DISTRICTS, newcomers)].any()


def claims_about_measurements():
    radon = hl.load("radon")
    errors = project_functions.standard_errors(
        radon.log_radon.to_numpy(), pd.factorize(radon.county, sort=True)[0]
    )
    yield (
        "a τ of about {:.1f},",
        hl.fit_normal(radon.groupby("county").log_radon.mean(), errors)["tau"].mean(),
    )


@pytest.mark.parametrize(
    "claims", [claims_about_the_fit, claims_about_the_decision, claims_about_measurements]
)
def test_the_prose_agrees_with_the_calculation(claims):
    assert unsaid("11_your_data", "project", claims()) == []


def test_the_model_report_keeps_to_its_own_word_limit():
    (cell,) = (cell for cell in CELLS if marker(cell)[0] == "written")
    assert 120 <= len(cell.source.split("**Model answer.**")[1].split("**Rubric.**")[0].split()) <= 200


def test_a_model_of_the_totals_is_sent_back_to_the_rows():
    with pm.Model() as model:
        mu, kappa = pm.Beta("mu", alpha=2, beta=2), pm.LogNormal("kappa", mu=3, sigma=1)
        pm.Binomial("z", n=WOMEN, p=pm.Beta("theta", mu=mu, nu=kappa, shape=60), observed=USERS)
    exercise = find("project.model")
    assert "observe the 102" in exercise.judge(exercise.observe(model)).message


def test_the_standard_errors_are_those_of_least_squares():
    values, group = project_functions.measurements(np.random.default_rng(0))
    design = np.eye(group.max() + 1)[group]
    _, (squares,), rank, _ = np.linalg.lstsq(design, values)
    variances = squares / (len(values) - rank) * np.linalg.inv(design.T @ design).diagonal()
    assert project_functions.standard_errors(values, group) == pytest.approx(np.sqrt(variances))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "reader"),
    [
        (
            "shop;sales;visits\nA;3;40\nB;0;7\nC;90;700\n",
            'read_counts("mine.csv", "shop", "sales", "visits")',
        ),
        (
            "ward,cases,stays\nA,2,5000\nB,6,5000\nC,13,5000\n",
            'read_counts("mine.csv", "ward", "cases", "stays")',
        ),
        ("who,right\nA,yes\nA,no\nB,no\nB,no\nC,yes\n", 'read_counts("mine.csv", "who", "right")'),
        (
            "lab,gain,se\nA,2500,300\nB,-900,800\nC,1200,450\n",
            'read_estimates("mine.csv", "lab", "gain", "se")',
        ),
    ],
    ids=["counts", "rare events", "one row per trial", "estimates"],
)
def test_the_last_section_runs_on_a_learners_file_and_touches_nothing_graded(
    text, reader, tmp_path, monkeypatch
):
    start = next(i for i, cell in enumerate(CELLS) if "## 8. Your own file" in cell.source)
    cells = [cell for cell in CELLS[start:-1] if cell.cell_type == "code"]
    assert {marker(cell)[0] for cell in cells} == {"demo"}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
    given = {"hl": hl, "np": np, "pd": pd, "plt": plt, "stats": stats, "rng": np.random.default_rng(0)}
    names = dict(given)
    code, edits = re.subn(
        r"(?ms)^my_data = .*?^\)", f"my_data = hl.{reader}", "\n".join(cell.source for cell in cells)
    )
    exec(code, names)
    plt.close("all")
    assert edits == 1
    assert [fit.groups for fit in names["my_fits"].values()] == [["A", "B", "C"]] * 3
    spread, sign = ("kappa", 1) if names["is_counts"] else ("tau", -1)
    varied, yours, alike = (
        sign * names["my_fits"][name][spread].median() for name in ("varied", "yours", "alike")
    )
    assert varied < yours < alike
    earlier = " ".join(cell.source for cell in CELLS[:start] if cell.cell_type == "code")
    assert not set(re.findall(r"\w+", earlier)) & (set(names) - set(given))
