# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3 (hierlab)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 11 · Your data
#
# In 1988 and 1989, the Bangladesh Fertility Survey asked women who had ever married whether they were using contraception.
# We have a spreadsheet with the answers of 1,934 of them, in 60 districts. Imagine that you advise a family planning service. It can open clinics in ten
# districts, and it wants them where fewer than 30% of women are users.
#
# **Which ten districts, and how sure can you be?**
#
# By the end of this lesson, in about 90 minutes, you will have:
#
# - gone from a spreadsheet to a report: read, choose priors, fit, diagnose, check, compare and explain;
# - turned a posterior into a decision;
# - a template that runs on a file of your own.
#
# Give numbers to at least three significant figures, and never round inside a function. If you are stuck, run
# `hl.hint("...")` with the id in the exercise's heading.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "imports-setup", "locked": true, "schema_version": 3, "solution": false}
from importlib.util import find_spec

assert find_spec("hierlab"), "Wrong kernel. Run `hierlab doctor` in a terminal."

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pymc as pm
from scipy import stats

import hierlab as hl

hl.setup_notebook()
rng = np.random.default_rng(11)
path = hl.example_file("contraception.xlsx")

# %% [markdown]
# ## 1. Read
#
# Look at a file before you compute with it. Here are the top and the bottom of the sheet, numbered as a spreadsheet would.

# %% tags=["demo"]
sheet = pd.read_excel(path, header=None).fillna("")
sheet.index += 1
pd.concat([sheet.head(8), sheet.tail(5)])

# %% [markdown]
# The counts are real, but we added the usual clutter: a title, a footnote, and a total that could pass for one huge
# district. Ask three things of any such table. What is a *group*? What is one *trial*?
# Does each group have one row?
#
# `hl.read_counts(path, group=..., successes=..., trials=...)` takes the names of three columns, and returns them as `group`,
# `successes` and `trials`. It warns about each row that
# it leaves out, and it stops at anything ambiguous.
#
# ### Exercise 11.1 · `project.read`
#
# Read the file into one row per district. Set `first_look` to two numbers: how many districts have a raw rate of use strictly
# below 30%, and how many women were interviewed in those districts altogether.
#
# `read_counts` will probably stop at your first try. Read its message, and decide. Expect two warnings as well.

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-read-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
first_look = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-read-check", "locked": true, "points": 1, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 1 point
hl.check("project.read", first_look)

# %% [markdown]
# From here on we use a tidy copy.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "data-setup", "locked": true, "schema_version": 3, "solution": false}
rows = hl.load("contraception")  # 102 rows, with the columns district, area, users and women
districts = rows.groupby("district")[["users", "women"]].sum()
users, women = districts.users.to_numpy(), districts.women.to_numpy()

# %% tags=["demo"]
plt.plot(women, users / women, "o", alpha=0.6)
plt.axhline(0.3, color="grey", linestyle=":")
for label in [3, 11, 49, 1]:
    z, n = districts.loc[label]
    plt.annotate(f"district {label}", (n, z / n), xytext=(0, -14), textcoords="offset points", ha="center")
plt.gca().set(
    xlabel="women interviewed",
    ylabel="share using contraception",
    xscale="log",
    xlim=(1.4, 170),
    ylim=(-0.1, 1.05),
)
plt.xticks([2, 5, 10, 20, 50, 100], [2, 5, 10, 20, 50, 100]);


# %% [markdown]
# The samples run from 2 women to 118, and the wildest rates come from small ones. That is the case for pooling.
#
# > **Predict.** District 49 had no users among 4 women. District 1 had 30 among 117, which is 26%. Which is more likely
# > to be truly below 30%?
#
# ## 2. Choose priors
#
# We will use lesson 03's model, with a rate $\theta_j \sim \text{Beta2}(\mu, \kappa)$ for each district. Priors should come
# from what you knew *before* opening the file. For the mean, $\mu \sim \text{Beta}(2,\ 2)$ says only that use is unlikely to
# be almost nil or almost universal.
#
# Few people have a feel for $\kappa$. It is easier to judge the standard deviation of the districts' true rates, which is
# $\sqrt{\mu (1 - \mu) / (\kappa + 1)}$. Say that, around a mean of one half, under 0.04 would be surprisingly uniform for a
# whole country, and over 0.25 surprisingly divided.
#
# ### Exercise 11.2 · `project.prior`
#
# Turn such a belief into a prior $\kappa \sim \text{LogNormal}(m,\ s)$. Return the pair `m, s` for which $m - 2s$ and $m + 2s$
# are the logs of the two values of $\kappa$ that `low_sd` and `high_sd` imply at the mean `mu`. Try it on the belief above.

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-prior-answer", "locked": false, "schema_version": 3, "solution": true}
def log_kappa_prior(mu, low_sd, high_sd):
    """The mean and standard deviation of log kappa that match a range for the groups' spread."""
    # YOUR CODE HERE


# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-prior-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("project.prior", log_kappa_prior)

# %% [markdown]
# We round the result to LogNormal(3, 1). Now check the two priors together, by looking at countries that they imagine.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "priors-setup", "locked": true, "schema_version": 3, "solution": false}
mu_prior, kappa_prior = stats.beta(2, 2), stats.lognorm(1, scale=np.exp(3))

# %% tags=["demo"]
for country in range(1, 21):
    population = hl.Beta2(mu_prior.rvs(random_state=rng), kappa_prior.rvs(random_state=rng))
    plt.plot(np.full(60, country), population.rvs(60, seed=rng), "_", color="C0", alpha=0.5)
plt.gca().set(
    xlabel="simulated country",
    ylabel="true rates of its 60 districts",
    xticks=[1, 5, 10, 15, 20],
    ylim=(0, 1),
);

# %% [markdown]
# Some are high and some low, some uniform and some divided, and none is absurd. With this much data, that is enough.
#
# How much will the choice matter? The widget fits part of our data under our prior and two rivals, whose medians for $\kappa$ are 55
# times apart. Try several samples.
#
# 1. Start with 4 districts, and add more. When do the three posteriors start to agree?
# 2. Keep all 60 districts, but allow only 2 women in each. Is having many groups enough?

# %% tags=["demo"]
hl.widgets.prior_or_data()

# %% [markdown]
# <details><summary>What you should have seen</summary>
#
# With 4 districts, the prior largely decides $\kappa$. With all our data the medians are only 1.4 times apart. Sixty districts
# of 2 women leave the prior in charge again, since tiny samples can hardly tell real differences from luck. If your own data have
# few groups, or tiny ones, the prior on the spread is part of your answer, and belongs in your report.
#
# </details>
#
# ## 3. Fit and diagnose
#
# ### Exercise 11.3 · `project.model`
#
# Write the model in PyMC with these priors, observing the 102 `rows` as they stand. A district's rural and urban rows share
# one rate. Name the variables `"mu"`, `"kappa"` and `"theta"`, with one `theta` per district. Look at `rows.district.unique()`
# before you build an index.

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-model-answer", "locked": false, "schema_version": 3, "solution": true}
with pm.Model(coords={"district": districts.index}) as district_model:
    # YOUR CODE HERE
    ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-model-check", "locked": true, "points": 3, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 3 points
hl.check("project.model", district_model)

# %% [markdown]
# ### Exercise 11.4 · `project.sample`
#
# Sample it with four chains, and keep the whole result in `district_idata`. The settings are up to you. Reach a bulk and a tail ESS of at
# least 1,000 for every variable, with room to spare. Aim for no divergences; the check tolerates 1 draw in 200, but in real work, look into any.
# Diagnose the run yourself before you ask the check.

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-sample-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
district_idata = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-sample-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("project.sample", district_idata)

# %% [markdown]
# ### Exercise 11.5 · `project.diagnose`
#
# On your own data, no check will tell you when to stop. Here are four imaginary runs of 4,000 draws, on different data.
# The report will give each group's 95% interval, and will not mention $\kappa$. By the course's usual limits, where
# an ESS of 400 is enough, which run could you use? Answer with a letter in quotes.
#
# | Run | Divergences | R-hat of $\kappa$ | 95% interval for $\kappa$ | Worst R-hat of a $\theta$ | Worst bulk ESS of a $\theta$ | Worst tail ESS of a $\theta$ |
# |---|---|---|---|---|---|---|
# | **(a)** | 35 | 1.00 | 11 to 42 | 1.00 | 980 | 870 |
# | **(b)** | 0 | 1.09 | 12 to 39 | 1.01 | 900 | 640 |
# | **(c)** | 0 | 1.00 | 14 to 51 | 1.01 | 1,800 | 60 |
# | **(d)** | 0 | 1.00 | 8 to 400 | 1.00 | 750 | 620 |

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-diagnose-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
reportable = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-diagnose-check", "locked": true, "points": 1, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 1 point
hl.check("project.diagnose", reportable)

# %% [markdown]
# This model also has an exact fit, which we use from here on.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "exact-setup", "locked": true, "schema_version": 3, "solution": false}
fit = hl.fit_binomial(users, women, groups=districts.index, mu=mu_prior, kappa=kappa_prior)
posterior = fit.sample(4000, seed=11).posterior
mu_draws = posterior["mu"].values.reshape(-1, 1)  # a column
kappa_draws = posterior["kappa"].values.reshape(-1, 1)

# %% tags=["demo"]
fit.summary().loc[["mu", "kappa", "theta[3]", "theta[11]", "theta[49]", "theta_new"]].round(2)

# %% [markdown]
# The average district has a rate of 38%, with a 95% interval from 34% to 41%. Districts really differ: a new one could be
# anywhere from 16% to 62%. District 3's two users out of two have become 44%. Districts 11 and 49 both had no users, but 21
# women hold district 11 down at 17%, while 4 women let district 49 rise to 30%.
#
# ## 4. Check
#
# The model treats the districts as exchangeable: before seeing their counts, we had no reason to expect one to be higher
# than another. The best test of that is a column that the model has not seen.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "urban-setup", "locked": true, "schema_version": 3, "solution": false}
urban_women = rows.women.where(rows.area == "urban", 0).groupby(rows.district).sum()
urban_share = urban_women.to_numpy() / women

# %% tags=["demo"]
plt.scatter(urban_share, users / women, s=2 * women + 5, alpha=0.5)
plt.gca().set(xlabel="urban share of the women interviewed", ylabel="share using contraception")
plt.title(f"Correlation {np.corrcoef(urban_share, users / women)[0, 1]:.2f}; larger dots are larger samples");

# %% [markdown]
# Use seems higher in the more urban districts. But the point at the top right is just two women. Could a correlation of 0.48 be luck?
#
# ### Exercise 11.6 · `project.check`
#
# For each of the 4,000 rows of `mu_draws` and `kappa_draws`, simulate a survey of 60 **new** districts with the real sample
# sizes. Correlate its raw rates with `urban_share`, as the plot does. Put the 4,000 correlations in `by_luck`, and look
# at their histogram. How often does luck reach the real correlation?

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-check-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
by_luck = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-check-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("project.check", by_luck)

# %% [markdown]
# ### Exercise 11.7 · `project.totals`
#
# A correlation ignores the level of the rates, so it could hide a bug in your simulation. For the same 4,000 surveys, put
# each one's total number of users in `totals`. The real total is 759. If the model passes this check, how impressed
# should you be? Then, unmarked, try a statistic of your own, such as the number of districts with no users.

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-totals-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
totals = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-totals-check", "locked": true, "points": 1, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 1 point
hl.check("project.totals", totals)

# %% [markdown]
# ## 5. Compare
#
# Luck hardly ever gives a correlation as high as the real one, so the model has missed something. Let us tell it about towns.
#
# ### Exercise 11.8 · `project.urban`
#
# Build a rival in which each district has its own population mean. That mean is `"mu_rural"` for a wholly rural district
# and `"mu_urban"` for a wholly urban one, and lies on the straight line between them according to `urban_share`. Give
# each of the two a Beta(2, 2) prior, and keep one `"kappa"`, with the prior it had.
#
# Observe the 60 totals in `users` and `women`, with the $\theta$s averaged out in a BetaBinomial, as in lesson 09,
# so that those three are the only unknowns.

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-urban-answer", "locked": false, "schema_version": 3, "solution": true}
with pm.Model() as urban_model:
    # YOUR CODE HERE
    ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-urban-check", "locked": true, "points": 3, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 3 points
hl.check("project.urban", urban_model)


# %% [markdown]
# Here is a recorded run of that model, and each district's leave-one-out score under both models, found as in lesson 09.
# Every Pareto k is below 0.7.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "scores-setup", "locked": true, "schema_version": 3, "solution": false}
def district_scores(mu, kappa):
    log_lik = stats.betabinom.logpmf(users, women, mu * kappa, (1 - mu) * kappa)
    scores = az.loo(az.from_dict({"log_likelihood": {"z": log_lik[None]}}), reff=1, pointwise=True)
    return scores.elpd_i.values


run = hl.load_run("districts_urban")
ends = np.column_stack([run.posterior[name].values.ravel() for name in ["mu_rural", "mu_urban"]])
urban_mu, urban_kappa = ends @ [1 - urban_share, urban_share], run.posterior["kappa"].values.reshape(-1, 1)
plain_scores, urban_scores = district_scores(mu_draws, kappa_draws), district_scores(urban_mu, urban_kappa)

# %% tags=["demo"]
az.summary(run, ci_prob=0.95, round_to=3)


# %% [markdown]
# The diagnostics pass. A wholly rural district averages about 30%, and a wholly urban one nearly 60%, and their intervals are far
# apart. That compares *districts*. It does not say that moving to a town would change a woman's choice.
#
# ### Exercise 11.9 · `project.gain`
#
# **Find the bug.** Given two models' scores for the same groups, this function is meant to return the second model's gain
# in elpd and the standard error of that gain. A sum of $J$ independent terms has $J$ times the variance of one, yet its
# standard error is too large.
#
# ```python
# def elpd_gain(first, second):
#     variance_of_totals = len(first) * np.var(first) + len(second) * np.var(second)
#     return second.sum() - first.sum(), np.sqrt(variance_of_totals)
# ```
#
# Write a correct version, keeping `np.var`'s default of `ddof=0`. Try it on `plain_scores` and `urban_scores`.

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-gain-answer", "locked": false, "schema_version": 3, "solution": true}
def elpd_gain(first, second):
    """The second model's gain in elpd over the first, and its standard error."""
    # YOUR CODE HERE


# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-gain-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("project.gain", elpd_gain)


# %% [markdown]
# That towns matter is clear. How much they help to predict one noisy district is less so, and that is what LOO measures.
# With 60 groups, its standard error is itself rough.
#
# What matters most is whether the *answer* changes. Here is each district's chance of being below 30%, under
# the simple fit and three others.

# %% tags=["demo"]
def chances(log_kappa):
    refit = hl.fit_binomial(
        users, women, districts.index, mu=mu_prior, kappa=stats.lognorm(1, scale=np.exp(log_kappa))
    )
    return np.array([refit.theta(label).cdf(0.3) for label in districts.index])


ours = chances(3)
with_towns = stats.beta.cdf(
    0.3, users + urban_mu * urban_kappa, women - users + (1 - urban_mu) * urban_kappa
).mean(axis=0)
rivals = {"κ ~ LogNormal(1, 1)": chances(1), "κ ~ LogNormal(5, 1)": chances(5), "the urban model": with_towns}

# %% tags=["demo"]
fig, axes = plt.subplots(1, 3, figsize=(9, 3.2), sharex=True, sharey=True)
for ax, (title, theirs) in zip(axes, rivals.items(), strict=True):
    ax.axline((0, 0), slope=1, color="silver")
    ax.plot(ours, theirs, ".")
    ax.set(title=title, xlabel="chance under the simple fit")
axes[0].set_ylabel("chance under the rival");

# %% [markdown]
# The priors hardly matter: under either rival, no chance moves by more than about 0.05. **The model matters more.** Knowing
# about towns raises the chances of rural districts by up to 0.2, and lowers those of urban ones by up to 0.4. The simple model
# failed our check, and the urban one passes it, with a p-value of about 0.5. So we will decide from that one.
# Both assume that each district's sample has the right mix of town and country.
#
# ## 6. Decide and explain

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "decision-setup", "locked": true, "schema_version": 3, "solution": false}
urban_theta = stats.beta.rvs(
    users + urban_mu * urban_kappa, women - users + (1 - urban_mu) * urban_kappa, random_state=11
)


# %% [markdown]
# ### Exercise 11.10 · `project.choose`
#
# The service wants as many as possible of its districts to be truly below the line. `theta` holds draws of the true rates,
# with one row per draw and one column per district. Choose the `k` districts that make the expected number below `line` largest,
# and return that expected number. Try it on the urban model's draws, `urban_theta`, with 0.3 and 10.

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-choose-answer", "locked": false, "schema_version": 3, "solution": true}
def expected_right(theta, line, k):
    """How many of the best k districts we can expect to be truly below the line."""
    # YOUR CODE HERE


# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-choose-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("project.choose", expected_right)


# %% [markdown]
# The best ten are districts 11, 27, 24, 10, 59, 32, 22, 44, 57 and 28, though others come close to the last few. The simple fit
# agrees on 7 of the ten. It has 1, 60 and 61 in place of 22, 44 and 59.
#
# Even your first prediction depends on the model. The simple fit gives district 1 a chance of 0.77, and district 49 only 0.50. But
# district 1's sample is over half urban and district 49's is rural, so the urban model reverses them: 0.59 and 0.69.
#
# A short report has five parts, and the reader wants the first one most.
#
# | Part | It says |
# |---|---|
# | Answer | What to do or believe, in the reader's units |
# | Uncertainty | How wrong that could be |
# | Method | The data and the model, in a sentence, and why the estimates differ from the raw figures |
# | Checks | What you tested, and what changed when you changed your assumptions |
# | Limits | What these data cannot tell, such as causes, or who was left out |
#
# ### Question 11.11 · `project.report`
#
# Write that report for the head of the service, who knows no statistics, in 120 to 200 words. (3 points)

# %% [markdown] deletable=false nbgrader={"grade": true, "grade_id": "project-report-written", "locked": false, "points": 3, "schema_version": 3, "solution": true}
# YOUR ANSWER HERE

# %% [markdown]
# ## 7. Other kinds of data
#
# | You have, for each group | Use | See |
# |---|---|---|
# | Successes and trials, or one yes or no per row | `hl.read_counts`, `hl.fit_binomial` | [03](03_hierarchical_binomial.ipynb) |
# | An estimate and its standard error | `hl.read_estimates`, `hl.fit_normal` | [04](04_eight_schools.ipynb), [06](06_meta_analysis.ipynb) |
# | A larger group that it belongs to | PyMC | [08](08_three_levels.ipynb) |
# | Measurements and predictors | PyMC | [10](10_regression.ipynb) |
#
# Plain measurements, such as delivery times by depot, can be reduced to the second row: a mean and a standard error for each group. A small
# group's own standard deviation is unreliable, so if the groups are about equally noisy, pool it.
#
# ### Exercise 11.12 · `project.errors`
#
# `values` holds $N$ measurements, and `group` holds each one's group, as a position from 0 to $J - 1$, in any order. Some groups have only one
# value. The pooled variance is the sum of the squared distances of the values from their own group's mean, divided by
# $N - J$. Use it to return the $J$ standard errors of the groups' means, group 0 first.
#
# Then try the whole route, unmarked, on the `log_radon` and `county` of `hl.load("radon")`: pass the counties' means and your
# standard errors, in the same order, to `hl.fit_normal`, and look at `tau`.

# %% deletable=false nbgrader={"grade": false, "grade_id": "project-errors-answer", "locked": false, "schema_version": 3, "solution": true}
def standard_errors(values, group):
    """The standard error of each group's mean, from a variance pooled within the groups."""
    # YOUR CODE HERE


# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "project-errors-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("project.errors", standard_errors)

# %% [markdown]
# ## 8. Your own file
#
# Nothing from here on is graded, and nothing above depends on it. Put a CSV or xlsx file in this notebook's folder. In the next
# cell, replace `hl.example_file(...)` with its name in quotes, and give your own column names. For estimates, use the second call
# in place of the first. Until then, the cells run on lesson 02's hospitals. If you are in a class, your instructor will see whatever these
# cells show when you hand the notebook in, so use a copy for private data.

# %% tags=["demo"]
my_data = hl.read_counts(
    hl.example_file("surgical.csv"), group="hospital", successes="deaths", trials="operations"
)
# my_data = hl.read_estimates(
#     hl.example_file("eight_schools.csv"), group="school", estimate="effect", se="se"
# )
my_data.describe().round(2)

# %% [markdown]
# Is the count of groups right? Are the smallest and largest values possible? Are a group's trials independent of each other?
# If so, fit. With no priors given, the fit uses weak defaults, and prints them. (For counts, the U-shaped prior on `mu` leaves room
# for very rare events, and the one on `kappa` is flat on section 2's standard deviation.) Put your own in `my_priors`, under the names `mu`, and `kappa` or `tau`.

# %% tags=["demo"]
my_priors = {}  # for example {"mu": stats.beta(1, 9)}
is_counts = "trials" in my_data


def fit_mine(**priors):
    if is_counts:
        return hl.fit_binomial(my_data.successes, my_data.trials, my_data.group, **priors)
    return hl.fit_normal(my_data.estimate, my_data.se, my_data.group, **priors)


my_fit = fit_mine(**my_priors)
print(my_fit.priors)
hl.plot_forest(my_fit);

# %% [markdown]
# Report the partially pooled intervals, and for a group that you have not seen, the prediction interval. Next, check the
# population. Each grey bar holds 95% of the raw results that the model expects from a new group of that size or precision.

# %% tags=["demo"]
my_new = my_fit.sample(2000, seed=1).posterior["theta_new"].values.reshape(-1, 1)
my_x = my_data.trials.to_numpy() if is_counts else my_data.se.to_numpy()
my_replications = rng.binomial(my_x, my_new) / my_x if is_counts else rng.normal(my_new, my_x)

plt.vlines(my_x, *np.quantile(my_replications, [0.025, 0.975], axis=0), color="silver", linewidth=3)
plt.plot(my_x, my_fit.raw, "o", markersize=4)
plt.gca().set(xlabel="trials" if is_counts else "standard error", ylabel="raw result");

# %% [markdown]
# About 1 point in 20 may lie outside its bar. Worry about a point far outside, a separate cluster, or a trend from left to
# right: lesson 09's batters had the last two. With few groups even an odd one usually lies inside, so passing says little.
#
# Finally, push the prior on the spread both ways.

# %% tags=["demo"]
if is_counts:
    my_kappa = my_fit["kappa"].median()
    my_rivals = {
        "varied": {"kappa": stats.lognorm(1, scale=my_kappa / 10)},
        "alike": {"kappa": stats.lognorm(1, scale=my_kappa * 10)},
    }
else:
    my_scale = np.hypot(np.std(my_data.estimate), my_data.se.median())
    my_rivals = {
        "varied": {"tau": stats.halfnorm(0, 5 * my_scale)},
        "alike": {"tau": stats.halfnorm(0, my_scale / 5)},
    }

my_fits = {"yours": my_fit} | {name: fit_mine(**my_priors | prior) for name, prior in my_rivals.items()}
my_tables = {name: each.summary()[["median", "lower", "upper"]] for name, each in my_fits.items()}
pd.concat(my_tables, axis=1).round(4)

# %% [markdown]
# These are medians and 95% intervals. If a conclusion changes with the prior, your report should say so. One that holds under
# all three may still hinge on the model, as our districts did. `my_fit.summary().to_csv("results.csv")` saves the full table.
#
# ## Recap
#
# - **Read** with care. No sampler will warn you about a total, a repeated row or a gap in the ids.
# - State **priors** on a scale that you understand, and look at what they imagine.
# - **Diagnose** the sampler, and then **check** the model against something that it has not seen.
# - **Compare** answers as well as scores. Here the form of the model mattered more than its priors.
# - **Decide** from probabilities, not from raw ranks, and say how often you expect to be wrong.
#
# That is the end of the course. You began with one person's ten guesses, and the idea has not changed since: say how the data
# could have arisen, and let similar groups learn from each other.
#
# **Further reading**
#
# - Gelman and others (2020), "Bayesian workflow", arXiv:2011.01808.
# - Huq and Cleland (1990), *Bangladesh Fertility Survey 1989 (Main Report)*. The source of the data, which we counted from the
#   sample in the R package mlmRev.

# %% tags=["demo"]
hl.progress("11_your_data")
