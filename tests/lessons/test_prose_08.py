import re

import numpy as np
from scipy import stats
from scipy.special import expit, logit

import hierlab as hl
from hierlab.exercises import levels, levels_prediction
from hierlab.exercises.levels_model import CHEM, SCHOOLS, UNKNOWNS
from hierlab.exercises.predictions import recorded
from hierlab.lessons.manifest import ROOT
from hierlab.widgets.levels import _MU
from tests.exercises.multilevel_oracles import school_integrals
from tests.lessons.statements import unsaid

RUN, THETA, COUNTRY = recorded("chem"), recorded("chem_schools")["theta"], recorded("chem_all")
TOTALS = SCHOOLS.groupby("authority").agg({"passes": "sum", "entrants": "sum", "school": "size"})
RAW, CENTRE = TOTALS.passes / TOTALS.entrants, np.median(expit(RUN["alpha"]), axis=0)


def interval(draws):
    return np.quantile(draws, [0.025, 0.975])


def rate(table):
    return table.passes.sum() / table.entrants.sum()


def about_the_data():
    yield "{:,} pupils", CHEM.entrants.sum()
    yield "in {:,} British schools. Each school lies in one of {} local", len(CHEM), CHEM.authority.nunique()
    yield "authority 10, {:.0%} of the entrants passed. In authority 14, only {:.0%}", RAW[10], RAW[14]
    yield "the {} schools of the first {} authorities", len(SCHOOLS), len(TOTALS)
    yield "Back to our {} schools", len(SCHOOLS)
    yield "numbered {} to {} with no gaps", TOTALS.index[0], len(TOTALS)
    yield "a plate of {} feeding a plate of {}", len(TOTALS), len(SCHOOLS)
    yield "we have {} schools but only {} authorities", len(SCHOOLS), len(TOTALS)
    yield "All {} authorities", CHEM.authority.nunique()
    yield "run on all {:,} schools", len(CHEM)
    yield "{:.0%} pass in authority 10 and {:.0%} in authority 14", RAW[10], RAW[14]
    assert 4 < RAW[10] / RAW[14] < 5
    yield "Half of these schools have {:.0f} entrants or fewer", SCHOOLS.entrants.median()
    yield "Authority 1 passed {} of its {} entrants", *TOTALS.loc[1]
    yield "Authority 2 passed {} of {}", *TOTALS.loc[2]
    yield "5 entrants, {:.0%} passed", rate(CHEM[CHEM.entrants <= 5])
    yield "over 20, {:.0%} did", rate(CHEM[CHEM.entrants > 20])
    yield "rest on {} and {} entrants", *TOTALS.entrants[[10, 14]]
    yield "in authorities {} and {}. Slide", *SCHOOLS.set_index("school").authority[[16, 66]]
    ranked = CHEM.groupby("authority")[["passes", "entrants"]].apply(rate).sort_values().index
    assert [ranked[0], *ranked[-2:]] == [14, 10, 1]
    assert TOTALS.school[[1, 2, 10, 14]].tolist() == [2, 13, 6, 6]
    assert (RAW.idxmin(), CENTRE.argmin()) == (14, 13)
    assert rate(SCHOOLS.query("authority == 2 and entrants > 10")) > RAW[2]
    assert SCHOOLS.set_index("school").loc[[16, 66], ["passes", "entrants"]].eq(1).all(axis=None)


def about_the_model():
    yield "1 is {:.0%} and -2 is {:.0%}", expit(1), expit(-2)
    yield "overall rate from {:.0%} to {:.0%}", *expit(stats.norm(0, 1.5).interval(0.95))
    yield "anywhere from {:.0%} to {:.0%}", *expit(stats.norm(0, 2).interval(0.95))
    yield "{:,} rows of draws", len(RUN["alpha"])
    yield "# {:,} rows", len(THETA)
    script = (ROOT / "scripts" / "record_long_runs.py").read_text(encoding="utf-8")
    yield "a run of {:,} draws", 4 * int(re.search(r"def chem\(\).*?, ([\d_]+), ", script, re.DOTALL)[1])
    yield "each of the {:,} draws in", len(RUN["mu"])
    yield "holds $\\mu$ at {} and", _MU
    yield "{} unknowns for {} counts", sum(unknown.size for unknown in UNKNOWNS.values()), len(SCHOOLS)
    widget = hl.widgets.two_spreads()
    widget.controls["tau_authority"].value, widget.controls["tau_school"].value = 0.7, 1.2
    yield "0.7 and 1.2, where the twins get {}", re.search(r"are (\S+ and \S+)", widget.text)[1]
    assert "is 0.0 below" in widget.text
    yield "one entrant gives {:.2f}", levels.school_rate(1, 1, 0.8, 1.2)
    yield "school 66 an estimate of {:.2f}", expit(THETA[:, 65]).mean()
    assert all(0.6 < levels.school_rate(6, 10, logit(0.75), tau) < 0.75 for tau in (0.2, 1.25, 2))
    assert levels.long_run()["tau_authority"].ess < 0.6 * levels.long_run()["tau_school"].ess


def about_the_results():
    between, within = levels.spreads()
    yield "about {:.1f}, with a 95% interval from {:.1f} to {:.1f}", within.mean(), *interval(within)
    yield "vaguer: from {:.1f} to {:.1f}", *interval(between)
    yield "Anything from {:.0%} to {:.0%}", *interval(1 / (1 + (within / between) ** 2))
    yield "falls from {:.0%} to {:.0%}", RAW[1], CENTRE[0]
    yield "falls less, from {:.0%} to {:.0%}", RAW[2], CENTRE[1]
    tenth = levels.authority_rate(THETA, SCHOOLS.entrants.values, SCHOOLS.authority.values, 10)
    yield "pass at {:.0%}, with a 95% interval from {:.0%} to {:.0%}", tenth.mean(), *interval(tenth)
    yield "median school is at {:.0%}", CENTRE[9]
    last = levels.authority_rate(THETA, SCHOOLS.entrants.values, SCHOOLS.authority.values, 14)
    yield "pupils are at {:.0%}, from {:.0%} to {:.0%}", last.mean(), *interval(last)
    yield "expects about {:.0%} and {:.0%}", tenth.mean(), last.mean()
    yield "move from {:.0%} and {:.0%}", CENTRE[9], CENTRE[13]
    assert abs(np.median(1 / (1 + (within / between) ** 2)) - 0.25) < 0.03
    known, new = (each.ppf([0.1, 0.9]) for each in levels_prediction.new_schools().values())
    yield "are {:.0%} to {:.0%} in authority 14, and {:.0%} to {:.0%}", *known, *new
    ahead = stats.norm.cdf(RUN["alpha"][:, 13], RUN["mu"], np.sqrt(between**2 + 2 * within**2)).mean()
    yield "of the two about {:.0f} times in 10", 10 * ahead
    between, within = COUNTRY["tau_authority"], COUNTRY["tau_school"]
    yield "{:.2f} between authorities, and {:.2f} between schools", between.mean(), within.mean()
    share = 1 / (1 + (within / between) ** 2)
    yield (
        "{:.0%} of the variance** in schools' true log odds, with a 95% interval from {:.0%} to {:.0%}",
        share.mean(),
        *interval(share),
    )
    yield "only about {:.0%} of the variance between schools", share.mean()
    yield "makes it about {:.0%}", np.mean(between**2 / (between**2 + within**2 + np.pi**2 / 3))
    few, many = levels.survey_se(4, 5, 100, 3, 5, 15), levels.survey_se(20, 5, 4, 3, 5, 15)
    yield "standard error of {:.1f}, and the 400 in 20 regions give {:.1f}", few, many
    yield "The {:,} patients in 4 regions", 4 * 5 * 100
    yield "the {} in 20 regions", 20 * 5 * 4
    yield "you would claim {:.2f}", np.sqrt((9 + 25 + 225) / 2000)


def about_two_authorities_among_all():
    """The national run keeps no alpha, so each comes from a grid. One authority barely moves mu or the spreads."""
    alphas, within = np.linspace(-2, 2, 161), COUNTRY["tau_school"].mean()
    mu, between = COUNTRY["mu"], COUNTRY["tau_authority"]

    def posterior(k):
        likelihood = school_integrals(alphas, within, schools=CHEM[CHEM.authority == k]).prod(axis=0)
        weights = likelihood * stats.norm.pdf(alphas, mu[:, None], between[:, None])
        return (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)

    tenth, last = posterior(10), posterior(14)
    yield "to about {:.0%} and {:.0%}", tenth @ expit(alphas), last @ expit(alphas)
    beats_new = stats.norm.cdf(alphas[:, None], mu, np.sqrt(between**2 + 2 * within**2)).mean(axis=1)
    yield "more than {} times in 10", int(10 * last @ beats_new)
    beats_tenth = stats.norm.cdf(alphas[:, None], alphas, np.sqrt(2) * within) @ tenth
    yield "authority 10 about {:.0f} times in 10", 10 * last @ beats_tenth


def test_the_prose_agrees_with_the_calculation():
    parts = about_the_data, about_the_model, about_the_results, about_two_authorities_among_all
    assert unsaid("08_three_levels", "levels", [claim for part in parts for claim in part()]) == []


def test_the_survey_formula_agrees_with_simulated_surveys():
    rng = np.random.default_rng(0)
    steps = [
        rng.normal(0, sd, (20_000, *shape)) for sd, shape in [(3, (4, 1, 1)), (9, (4, 3, 1)), (15, (4, 3, 5))]
    ]
    assert abs(sum(steps).mean(axis=(1, 2, 3)).std() / levels.survey_se(4, 3, 5, 3, 9, 15) - 1) < 0.02
