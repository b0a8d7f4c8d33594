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
# # 10 · Multilevel regression
#
# Radon is a radioactive gas that seeps into houses from the ground, and in the United States only smoking causes more lung
# cancer. The official advice there is to fix any home with a level of 4 or more, in picocuries per litre. The State Residential Radon Survey
# measured 919 homes in 85 Minnesota counties. The worst county was Lac Qui Parle, with readings of 11 and 16. But those
# were its only two.
#
# **How likely is another home there to be over the limit? And a home in a county where nobody has measured?**
#
# By the end of this lesson, in about 90 minutes, you will be able to:
#
# - let a regression's intercept and slope vary by group;
# - put each predictor at its own level, and say what it does to the pooling;
# - predict a new case, in a known group or in a new one.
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
rng = np.random.default_rng(10)
radon = hl.load("radon")
log_radon, floor = radon.log_radon.to_numpy(), radon.floor.to_numpy()
county_of, counties = pd.factorize(radon.county)  # the index map from homes to counties, and its labels

# %% tags=["demo"]
plt.plot(floor + rng.uniform(-0.15, 0.15, len(floor)), log_radon, ".", alpha=0.3)
plt.plot(radon.groupby("floor").log_radon.mean(), "o-", color="black", label="the line through the two means")
plt.axhline(np.log(4), color="C1", linestyle="--", label="the limit, log 4")
plt.gca().set(xticks=[0, 1], xticklabels=["0: basement", "1: ground floor"], ylabel="log radon")
plt.legend(loc="lower center");

# %% [markdown]
# Each home was measured once, on its lowest lived-in level: the basement, or else the ground floor. Radon levels are positive
# and skewed, so we model their natural logarithm. Ground floors read lower, but homes differ enormously.
#
# > **Predict.** Of all the basements here, 48% are over the limit. What share of Lac Qui Parle's would be? Note down a number.
#
# ## 1. One line for the whole state
#
# The black line is a regression. Home $i$ has log radon $y_i$, and its floor $x_i$ is a **predictor**:
#
# $$y_i \sim \text{Normal}(\alpha + \beta x_i,\ \sigma).$$
#
# The *intercept* $\alpha$ is the mean where $x = 0$, in a basement. The *slope* $\beta$ is the difference between homes
# measured on the ground floor and in the basement. They are different houses, so it need not be what you would find by
# carrying the meter upstairs. $\sigma$ is the standard deviation of homes about the line.
#
# ### Exercise 10.1 · `regression.ratio`
#
# According to the black line, a typical ground-floor reading is what multiple of a typical basement reading? Answer for
# radon itself, not for its logarithm. Use `log_radon` and `floor`.

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-ratio-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
floor_ratio = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-ratio-check", "locked": true, "points": 1, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 1 point
hl.check("regression.ratio", floor_ratio)

# %% [markdown]
# ## 2. A line for each county
#
# One line is complete pooling. The other extreme keeps the shared slope, and slides the line up or down to fit each county
# alone. In between lies partial pooling, drawn here from a recorded run of the model that you are about to write.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "intercepts-setup", "locked": true, "schema_version": 3, "solution": false}
first = az.extract(hl.load_run("radon_intercepts"))
as_basement = radon.log_radon - float(first["beta"].mean()) * floor  # each reading, moved to floor 0
unpooled = as_basement.groupby(county_of).mean().to_numpy()

# %% tags=["demo"]
fig, axes = plt.subplots(1, 4, figsize=(9, 3.2), sharey=True)
for ax, name in zip(axes, ["Lac Qui Parle", "Waseca", "Blue Earth", "St Louis"], strict=True):
    j, rise = counties.get_loc(name), float(first["beta"].mean()) * np.array([0, 1])
    ax.plot(floor[county_of == j], log_radon[county_of == j], "o", color="grey", alpha=0.5)
    ax.plot(as_basement.mean() + rise, ":", color="C2", label="complete pooling")
    ax.plot(unpooled[j] + rise, "--", color="C1", label="no pooling")
    ax.plot(float(first["alpha"][j].mean()) + rise, color="C0", label="partial pooling")
    ax.set(title=f"{name}: {np.sum(county_of == j)} homes", xticks=[0, 1], xlabel="floor")
axes[0].set_ylabel("log radon")
axes[0].legend(loc="lower left");


# %% [markdown]
# St Louis has enough homes to keep its own line. Lac Qui Parle's is pulled most of the way back. This is a **varying
# intercept** model. With $j[i]$ for the county of home $i$,
#
# $$y_i \sim \text{Normal}(\alpha_{j[i]} + \beta x_i,\ \sigma), \qquad \alpha_j \sim \text{Normal}(\mu,\ \tau).$$
#
# As before, $\mu$ is the average county and $\tau$ the spread between counties. Now $\sigma$ is the spread between homes on
# the same floor in the same county.
#
# It is the eight schools in disguise. Take the floor's effect out of a county's readings, and what is left are repeated
# measurements of $\alpha_j$. Their mean is an estimate with a standard error, ready to be weighed against the population.
#
# ### Exercise 10.2 · `regression.intercept`
#
# Return the posterior mean of one county's intercept. `y` and `x` are arrays of its homes' log radon and floors, with at
# least one home. `beta`, `sigma`, `mu` and `tau` are numbers, taken as known.

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-intercept-answer", "locked": false, "schema_version": 3, "solution": true}
def intercept(y, x, beta, sigma, mu, tau):
    """The posterior mean of a county's intercept, given the other parameters."""
    # YOUR CODE HERE


# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-intercept-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("regression.intercept", intercept)

# %% [markdown]
# ### Exercise 10.3 · `regression.model`
#
# Now let PyMC learn those four numbers too. Write the varying intercept model, centred or not, with the variables `"mu"`,
# `"beta"`, `"tau"`, `"sigma"` and `"alpha"`. The data are in `log_radon`, `floor` and `county_of`. The priors are
#
# $$\mu \sim \text{Normal}(1,\ 2), \quad \beta \sim \text{Normal}(0,\ 2), \quad \tau \sim \text{HalfNormal}(1), \quad
# \sigma \sim \text{HalfNormal}(1).$$
#
# On a log scale these are wide: a change of 2 multiplies radon by more than seven.

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-model-answer", "locked": false, "schema_version": 3, "solution": true}
with pm.Model(coords={"county": counties}) as intercept_model:
    # YOUR CODE HERE
    ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-model-check", "locked": true, "points": 3, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 3 points
hl.check("regression.model", intercept_model)

# %% tags=["demo"]
az.summary(hl.load_run("radon_intercepts"), var_names=["~alpha"], kind="stats", ci_prob=0.95, round_to=2)

# %% [markdown]
# In the recorded run, $\beta$ is −0.69: within a county, ground floors read half as high as basements. Counties differ by
# $\tau$ = 0.34, and the homes within one by $\sigma$ = 0.76. So the population counts for as much as
# $\sigma^2 / \tau^2 \approx 5$ homes, and Lac Qui Parle's two are outvoted.
#
# ## 3. A predictor for the counties
#
# Pooling towards one mean treats the counties as exchangeable, as if we knew nothing that tells them apart. But radon
# comes from uranium, and we have a measure of the uranium in each county's soil.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "uranium-setup", "locked": true, "schema_version": 3, "solution": false}
# One per county, in the order of `counties`.
uranium = radon.groupby(county_of).log_uranium.first().to_numpy()

# %% tags=["demo"]
plt.scatter(uranium, unpooled, s=8 + 3 * np.bincount(county_of), alpha=0.5)
plt.gca().set(xlabel="county's log uranium", ylabel="intercept, with no pooling");

# %% [markdown]
# Larger circles have more homes, and they lie near a rising line. So let the population's mean be that line. With $u_j$
# for a county's log uranium, and a slope $\gamma$ (gamma),
#
# $$\alpha_j \sim \text{Normal}(\mu + \gamma u_j,\ \tau).$$
#
# This is lesson 06's moderator: a second regression, whose "data" are the intercepts of the first. Now $\mu$ is the average
# for a county with $u = 0$, and $\tau$ is the spread that uranium leaves unexplained.
#
# > **Predict.** With a good predictor, will counties be pooled more, or less?
#
# In the widget you set $\gamma$, and the data choose $\mu$ and $\tau$. ($\beta$ and $\sigma$ stay at their estimates.)
#
# 1. At $\gamma = 0$ this is the last model. Where do the filled points at the far left lie, compared with the line?
# 2. Raise $\gamma$ until $\tau$ is smallest. What has happened to the pooling?
# 3. Go on to 1.5. Does the model keep trusting a bad line?

# %% tags=["demo"]
hl.widgets.uranium_line()

# %% [markdown]
# <details><summary>What you should have seen</summary>
#
# At 0, most counties with little uranium lie below the line, a pattern that the model has missed. Near $\gamma = 0.7$,
# $\tau$ has halved, and the median county moves 82% of the way to the line, up from 52%. **A better target earns more
# pooling.** At 1.5 the counties are far from the line again, so $\tau$ grows and the pooling relaxes by itself.
#
# </details>
#
# ### Exercise 10.4 · `regression.uranium`
#
# Add the county-level predictor `uranium`, just as it is, with $\gamma \sim \text{Normal}(0,\ 2)$ named `"gamma"`. Keep the
# other names and priors. `"alpha"` is still a county's whole intercept, uranium included. Centred or not, it passes, but you
# will sample this one. To choose, compare the widget's smallest $\tau$ with the standard error of a county with five homes.

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-uranium-answer", "locked": false, "schema_version": 3, "solution": true}
with pm.Model(coords={"county": counties}) as uranium_model:
    # YOUR CODE HERE
    ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-uranium-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("regression.uranium", uranium_model)

# %% [markdown]
# ### Exercise 10.5 · `regression.sample`
#
# Sample `uranium_model` with four chains, and keep the whole result in `radon_idata`. The check asks for a bulk and a tail
# ESS of at least 400 for `mu`, `gamma`, `beta`, `tau` and `sigma`, and tolerates 1 divergence in 200 draws. As in
# lesson 08, it compares you with a very long run. If your run falls short, find the slowest variable, and decide whether
# it needs more draws or the other form of the model.
#
# Then use your draws, unmarked. The intercepts vary for two reasons: uranium, with variance $\gamma^2$ times `uranium.var()`,
# and everything else, with variance $\tau^2$. Find uranium's share in each draw. How sure can you be that it is over 60%?

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-sample-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
radon_idata = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-sample-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("regression.sample", radon_idata)

# %% [markdown]
# Here are the posterior means of both models. The second row comes from that long run, whose draws we use from now on.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "draws-setup", "locked": true, "schema_version": 3, "solution": false}
draws = az.extract(hl.load_run("radon_uranium"))
mu_draws, gamma_draws, beta_draws, tau_draws, sigma_draws = (
    draws[name].values for name in ["mu", "gamma", "beta", "tau", "sigma"]
)
parle_draws = draws["alpha"].values[counties.get_loc("Lac Qui Parle")]  # that county's intercept

# %% tags=["demo"]
runs = {"floor only": first, "with uranium": draws}
both = pd.DataFrame({label: run.drop_vars("alpha").mean().to_pandas() for label, run in runs.items()}).T
both.map("{:.2f}".format, na_action="ignore").fillna("not used")

# %% [markdown]
# $\gamma$ is 0.72, with a 95% interval from 0.53 to 0.91. Both variables are logarithms, so a county with twice the uranium
# has about 1.65 times the radon. $\tau$ has fallen from 0.34 to 0.16.
#
# <details><summary>Uranium's share, to compare with yours</summary>
#
# Its posterior median is about 75% of the variance between counties, with a 95% interval from about 45% to 95%, and a chance of about 0.85 of being over 60%.
# Uranium probably explains most of it, but $\tau$ is too uncertain to be precise.
#
# </details>
#
# ### Exercise 10.6 · `regression.which_spread`
#
# Yet $\sigma$ is 0.76 in both rows. Why? Answer with a letter in quotes.
#
# - **(a)** The floor has already explained the part of $\sigma$ that uranium could have.
# - **(b)** The homes that $\sigma$ compares have the same value of this predictor.
# - **(c)** With 919 homes, $\sigma$ is known so precisely that no predictor could move it.
# - **(d)** We put uranium in the mean of $\alpha$. Added to each home's mean instead, it would lower $\sigma$.

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-which_spread-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
why_same = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-which_spread-check", "locked": true, "points": 1, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 1 point
hl.check("regression.which_spread", why_same)

# %% [markdown]
# ## 4. Letting the slope vary
#
# So far, every county has had the same slope. But soils and buildings differ, so perhaps slopes do too. Here is
# each county's own slope, beside its estimate from a recorded run of a model that pools the slopes.

# %% tags=["demo"]
slopes = az.extract(hl.load_run("radon_slopes"))
by_floor = radon.groupby(["county", "floor"]).log_radon.mean().unstack()
upstairs = np.bincount(county_of, floor) + rng.uniform(-0.25, 0.25, len(counties))
plt.plot(upstairs, by_floor[1] - by_floor[0], "o", color="C1", markerfacecolor="white", label="no pooling")
plt.plot(upstairs, slopes["beta"].mean("sample"), ".", color="C0", label="partial pooling")
plt.axhline(0, color="grey", linewidth=1)
plt.gca().set(
    xlabel="homes measured on the ground floor (jittered)", ylabel="county's slope", xticks=range(0, 17, 2)
)
plt.legend();

# %% [markdown]
# The raw slopes are wild, because most rest on one or two ground-floor readings. In 12 counties they even say that ground
# floors read higher. Pooled, every estimate is negative. The cure is the usual one: give each county a slope $\beta_j$, and draw
# those **varying slopes** from a population of their own.
#
# ### Exercise 10.7 · `regression.slopes`
#
# This time, work from the words. Extend the uranium model so that `"beta"` holds one slope per county. The slopes come from
# a Normal with mean `"mu_beta"` and standard deviation `"tau_beta"`, independently of the intercepts. The priors on those
# two are Normal(0, 2) and HalfNormal(1). All else stays as it was, and either form passes. You need not sample it.

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-slopes-answer", "locked": false, "schema_version": 3, "solution": true}
with pm.Model(coords={"county": counties}) as slope_model:
    # YOUR CODE HERE
    ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-slopes-check", "locked": true, "points": 3, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 3 points
hl.check("regression.slopes", slope_model)

# %% [markdown]
# In the recorded run, the slopes average −0.65. Their spread is about 0.4, with a 95% interval from 0.1 to 0.6. Do not
# conclude that they differ. Ground floors scatter more than basements: the uranium model's residuals have standard
# deviations of 0.96 and 0.70. With only one $\sigma$, this model blames the slopes. Give each floor its own $\sigma$, and
# the evidence disappears. **A spread can soak up a fault elsewhere in the model.**
#
# Independence was an assumption too. If $x = 0$ is far from the data, tilting a line moves its intercept, and the two become
# correlated. So with a predictor such as age or year, subtract a typical value first.
#
# ### Exercise 10.8 · `regression.no_upstairs`
#
# In 25 counties every reading came from a basement. What is the posterior of such a county's slope? Answer with
# a letter in quotes.
#
# - **(a)** It is centred on zero, since there is no evidence of a difference between floors there.
# - **(b)** It is the same as the posterior of `mu_beta`.
# - **(c)** It is centred where `mu_beta` is, but is wider.
# - **(d)** It is Normal(0, 2), since only the prior is left.

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-no_upstairs-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
unseen_slope = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-no_upstairs-check", "locked": true, "points": 1, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 1 point
hl.check("regression.no_upstairs", unseen_slope)

# %% [markdown]
# ## 5. The next home
#
# For predictions we return to the simpler model of section 3, with uranium and one slope. Here is what it says about basements
# in Lac Qui Parle.

# %% tags=["demo"]
y = np.linspace(-1, 4.5, 200)
plt.hist(parle_draws, np.arange(1, 3, 0.05), density=True, alpha=0.6, label="the county's intercept α")
plt.plot(
    y,
    stats.norm.pdf(y[:, None], parle_draws, sigma_draws).mean(axis=1),
    color="C3",
    label="one more basement",
)
plt.axvline(np.log(4), color="C1", linestyle="--", label="the limit")
plt.gca().set(xlabel="log radon", ylabel="density")
plt.legend();


# %% [markdown]
# The county's *typical* basement is almost certainly over the limit. Any *one* basement is another matter.
#
# ### Exercise 10.9 · `regression.over_limit`
#
# **Find two bugs.** This function is meant to return one number: the probability that one more home in a known county,
# measured on floor `x`, is above `limit` picocuries per litre. `alpha`, `beta` and `sigma` are equally long arrays of
# posterior draws. For a basement in Lac Qui Parle, and a limit of 4, it says 0.
#
# ```python
# def over_limit(limit, x, alpha, beta, sigma):
#     return np.mean(alpha + beta * x > limit)
# ```
#
# Write a correct version that uses no random numbers. Try it with `parle_draws`, and compare with your first prediction.

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-over_limit-answer", "locked": false, "schema_version": 3, "solution": true}
def over_limit(limit, x, alpha, beta, sigma):
    """The posterior probability that a new home's radon level is above the limit."""
    # YOUR CODE HERE


# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-over_limit-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("regression.over_limit", over_limit)


# %% [markdown]
# ### Exercise 10.10 · `regression.simulate`
#
# Now imagine a county with no readings at all, whose soil has the log uranium `u`. The next five arguments are equally long
# arrays of posterior draws. For each draw, simulate the county's intercept, and from it the **log** radon of one of its homes,
# measured on the **ground floor**. Return the two arrays, `alpha` and `home`, in the order of the draws. Take your random
# numbers from `rng`.

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-simulate-answer", "locked": false, "schema_version": 3, "solution": true}
def county_and_home(u, mu, gamma, beta, tau, sigma, rng):
    """For each draw, a new county's intercept, and the log radon of a ground floor there."""
    # YOUR CODE HERE


# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-simulate-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("regression.simulate", county_and_home)

# %% [markdown]
# > **Predict.** Of all the ground floors here, 24% are over the limit. What share would be, in a county with a log
# > uranium of −0.7, which is low?
#
# ### Exercise 10.11 · `regression.new_county`
#
# Run your function for that county, on the 2,000 draws in `mu_draws`, `gamma_draws` and the rest. Put the results in
# `new_alpha` and `new_home`. How often is the home over the limit? Take the floor's effect out again: how often
# would a basement be?

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-new_county-answer", "locked": false, "schema_version": 3, "solution": true}
new_uranium = -0.7
# YOUR CODE HERE
new_alpha, new_home = ..., ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-new_county-check", "locked": true, "points": 1, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 1 point
hl.check("regression.new_county", {"new_alpha": new_alpha, "new_home": new_home})

# %% [markdown]
# ### Question 10.12 · `regression.advice`
#
# An official proposes: *"Lac Qui Parle's readings average over three times the limit, so fix every home there without
# testing. Where the soil has little uranium, tell people that they need not test."* Reply in three to five sentences, with
# numbers. Cover both halves, and say what a county's figures can and cannot tell a householder. (3 points)

# %% [markdown] deletable=false nbgrader={"grade": true, "grade_id": "regression-advice-written", "locked": false, "points": 3, "schema_version": 3, "solution": true}
# YOUR ANSWER HERE

# %% [markdown]
# ## 6. Your turn: does school size matter?
#
# Lesson 08 left a loose end. Its model took an authority's schools to be exchangeable, yet those with many chemistry
# entrants did better. Here are its 105 schools again. `size` is 0 for a school with 8 entrants, and rises by 1 with each
# doubling.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "schools-setup", "locked": true, "schema_version": 3, "solution": false}
schools = hl.load("chem97").query("authority <= 14")
passes, entrants = schools.passes.to_numpy(), schools.entrants.to_numpy()
authority_of, authorities = pd.factorize(schools.authority)
size = np.log2(entrants / 8)

# %% [markdown]
# ### Exercise 10.13 · `regression.school_size`
#
# Lesson 08's model, for school $j$ in authority $k[j]$, was
#
# $$\alpha_k \sim \text{Normal}(\mu,\ \tau_\text{authority}), \quad
# \theta_j \sim \text{Normal}(\alpha_{k[j]},\ \tau_\text{school}), \quad
# z_j \sim \text{Binomial}(n_j,\ \text{expit}(\theta_j)).$$
#
# Add `size` as a predictor, with one slope `"beta"` whose prior is Normal(0, 1). `"theta"` must remain each school's whole
# log odds of a pass. Keep the names `"mu"`, `"tau_authority"`, `"tau_school"` and `"alpha"`, and the priors: Normal(0, 1.5)
# for `mu`, and HalfNormal(1) for both spreads. Before you check it, predict which spread will fall.

# %% deletable=false nbgrader={"grade": false, "grade_id": "regression-school_size-answer", "locked": false, "schema_version": 3, "solution": true}
with pm.Model(coords={"authority": authorities, "school": schools.school}) as size_model:
    # YOUR CODE HERE
    ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "regression-school_size-check", "locked": true, "points": 3, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 3 points
hl.check("regression.school_size", size_model)

# %% [markdown]
# ## Recap
#
# - **Any coefficient can vary by group.** Give it a population, and it is pooled as rates and effects were.
# - A predictor goes in at the level where it varies, and that is the spread that it chiefly reduces. Spreads above it
#   can move either way.
# - A **group-level predictor** moves the target of the pooling. The better the target, the stronger the pooling.
# - Predicting one case takes the spread between cases, which is often the largest. A new group adds the spread between groups.
# - A slope compares cases that differ. It need not be what would happen if you changed one.
#
# You now have all the parts. In [lesson 11](11_your_data.ipynb) you take a spreadsheet all the way to a report.
#
# **Further reading**
#
# - Gelman and Hill (2007), *Data Analysis Using Regression and Multilevel/Hierarchical Models*, which made these data a
#   classic. Our copy is from the R package HLMdiag.
# - Gelman (2006), "Multilevel (hierarchical) modeling: what it can and cannot do", *Technometrics* 48. A short paper on why
#   this model predicts well, and how its slopes can be misread as causes.
# - Price, Nero and Gelman (1996), "Bayesian prediction of mean indoor radon concentrations for Minnesota counties",
#   *Health Physics* 71.

# %% tags=["demo"]
hl.progress("10_regression")
