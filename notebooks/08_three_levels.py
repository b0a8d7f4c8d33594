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
# # 08 · Three levels
#
# In 1997, 31,022 pupils sat A-level chemistry, a school-leaving exam, in 2,410 British schools. Each school lies in one
# of 131 local authorities. We count only grades A to C as a pass, although officially D and E passed too. In
# authority 10, 84% of the entrants passed. In authority 14, only 18% did.
#
# **How much does the authority matter, and how much the school? What can we expect of a school that we know nothing
# about, except where it is?**
#
# By the end of this lesson, in about 90 minutes, you will be able to:
#
# - build the index maps that tie pupils to schools and schools to authorities;
# - fit a model of groups within groups, and say how much of the variation lies at each level;
# - predict a new school, in an authority that you know and in one that you do not.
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
from scipy.special import expit

import hierlab as hl

hl.setup_notebook()
rng = np.random.default_rng(8)
chem = hl.load("chem97")
schools = chem[chem.authority <= 14]  # few enough to sample in seconds; section 6 returns to all 131
totals = schools.groupby("authority")[["passes", "entrants"]].sum()

# %% tags=["demo"]
jittered = schools.authority + np.linspace(-0.2, 0.2, 5)[schools.school % 5]
plt.scatter(
    jittered, schools.passes / schools.entrants, s=5 + 5 * schools.entrants, alpha=0.5, label="a school"
)
plt.plot(totals.passes / totals.entrants, "k_", markersize=22, markeredgewidth=2, label="a whole authority")
plt.gca().set(xlabel="authority", ylabel="raw pass rate", xticks=totals.index)
plt.legend(loc="upper left", bbox_to_anchor=(1, 1));

# %% [markdown]
# These are the 105 schools of the first 14 authorities, and a larger circle means more entrants. The black bars differ a
# lot. So do the circles around each bar, although many at 0 or 1 are schools with just one or two entrants.
#
# > **Predict.** Set luck aside, and think of the schools' true rates. Across the whole country, what share of their
# > variation lies *between* authorities, and not within them: 5%, 25%, 50% or 75%? Note down your guess.
#
# ## 1. Who belongs where
#
# Pupils are **nested** in schools, and schools in authorities. A model holds one value per authority in an array, and
# each school has to find its own. An **index map** tells it where to look. Here is a toy example, with five schools.

# %% tags=["demo"]
toy_rates = np.array([0.4, 0.7, 0.5])  # one value per authority
toy_map = np.array([1, 1, 0, 2, 0])  # one position per school
toy_rates[toy_map]

# %% [markdown]
# Indexing by the map hands each authority's value down to its schools. The map is **as long as the lower level**, and
# holds **positions in the upper level**, counted from 0. Real ids are rarely positions: they start at 1, have gaps or are
# text. To practise, take the 30 largest schools in the data, and a shuffled list of their pupils.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "largest-setup", "locked": true, "schema_version": 3, "solution": false}
largest = chem.nlargest(30, "entrants")
pupils = largest.loc[largest.index.repeat(largest.entrants), ["school", "authority"]]
pupils = pupils.sample(frac=1, random_state=8, ignore_index=True)
largest.head(3)

# %% [markdown]
# ### Exercise 8.1 · `levels.index`
#
# Make `labels`, which lists each authority id in `largest` once, and `codes`, an integer position for each row, so that
# `labels[codes]` gives back the column `largest.authority`. Both are arrays, and the labels may be in any order.
# Do it by hand, or find the function that pandas or NumPy has for it.

# %% deletable=false nbgrader={"grade": false, "grade_id": "levels-index-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
codes, labels = ..., ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "levels-index-check", "locked": true, "points": 1, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 1 point
hl.check("levels.index", (codes, labels))

# %% [markdown]
# ### Exercise 8.2 · `levels.two_maps`
#
# Data often arrive with one row per person, as in `pupils`. Three levels then need two maps. Number the schools and the
# authorities in any order that you like, and make:
#
# - `pupil_to_school`: for each row of `pupils`, the position of its school;
# - `school_to_authority`: for each school, in *your* order of schools, the position of its authority;
# - `authority_ids`: each authority's id, once, in your order of authorities.
#
# You can test yourself: `authority_ids[school_to_authority[pupil_to_school]]` should be `pupils.authority`.

# %% deletable=false nbgrader={"grade": false, "grade_id": "levels-two_maps-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
pupil_to_school, school_to_authority, authority_ids = ..., ..., ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "levels-two_maps-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("levels.two_maps", (pupil_to_school, school_to_authority, authority_ids))

# %% [markdown]
# Back to our 105 schools. Their pupils are already counted up, so one map is enough. Their authorities happen to be
# numbered 1 to 14 with no gaps, so a position is the id minus 1.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "arrays-setup", "locked": true, "schema_version": 3, "solution": false}
passes, entrants = schools.passes.to_numpy(), schools.entrants.to_numpy()
authority_of = schools.authority.to_numpy() - 1
coords = {"authority": totals.index, "school": schools.school}
grid = np.linspace(-10, 10, 2001)  # log odds

# %% [markdown]
# ## 2. A population of populations
#
# Lesson 07 drew every school from one population. Now each authority has a population of its own, and the centres of
# those populations are drawn from one more. Here are three imaginary authorities, with simulated schools.

# %% tags=["demo"]
x = np.linspace(-4, 4, 300)
plt.fill_between(x, 1 + stats.norm.pdf(x, 0, 1), 1, color="silver")
for colour, centre in [("C0", -1.7), ("C1", 0.1), ("C2", 1.4)]:
    plt.plot([centre, centre], [1, 0], ":o", color=colour, markevery=[0])
    plt.plot(x, stats.norm.pdf(x, centre, 0.6), color=colour)
    plt.plot(
        rng.normal(centre, 0.6, 7), np.full(7, -0.08), "|", color=colour, markersize=10, markeredgewidth=2
    )
plt.gca().set(xlabel="log odds of a pass", yticks=[-0.08, 1], yticklabels=["schools", "authorities"]);

# %% [markdown]
# The grey curve supplies each authority's centre, and each coloured curve supplies that authority's schools. We work in
# log odds, as at the end of lesson 04, so that one Normal can be stacked on another and no rate can leave its range.
# `expit` turns log odds into a rate: 0 is 50%, 1 is 73% and −2 is 12%.
#
# School $j$ has $z_j$ passes from $n_j$ entrants. Write $k[j]$ for its authority, which is our index map.
#
# $$\begin{aligned}
# \alpha_k &\sim \text{Normal}(\mu,\ \tau_\text{authority}) && \text{each authority's centre} \\
# \theta_j &\sim \text{Normal}(\alpha_{k[j]},\ \tau_\text{school}) && \text{each school's log odds} \\
# z_j &\sim \text{Binomial}(n_j,\ \text{expit}(\theta_j)) && \text{its pupils' results}
# \end{aligned}$$
#
# $\mu$ is the overall centre. There are now **two spreads**: $\tau_\text{authority}$ between authorities, and
# $\tau_\text{school}$ between the schools of one authority. The widget holds $\mu$ at 0.2 and lets you set both. It
# shows three of the authorities. Its shaded panel is darker where a pair of spreads fits the data better.
#
# 1. Schools 16 and 66 are twins, with one pass from one entrant, in authorities 3 and 10. Slide $\tau_\text{authority}$
#    to 0. What happens to them?
# 2. Put it back, and slide $\tau_\text{school}$ to 0. What do the authorities' centres now equal?
# 3. Steer the cross to the darkest shading. Which of the two spreads could be zero?

# %% tags=["demo"]
hl.widgets.two_spreads()


# %% [markdown]
# <details><summary>What you should have seen</summary>
#
# With no spread between authorities, this is a two-level model: a school's address is irrelevant, and the twins tie.
# With none between schools, each authority is one big school, at nearly its raw rate. The data favour spreads of about
# 0.7 and 1.2, where the twins get 0.57 and 0.73. The data rule out identical schools, but not identical authorities.
#
# </details>
#
# ### Exercise 8.3 · `levels.school_rate`
#
# Do one school by hand, supposing that its authority's centre `alpha` and the spread `tau` between schools are known.
# A Normal prior and a Binomial likelihood have no tidy posterior, so use `grid`, which holds values of $\theta$. Return
# the posterior mean of the school's **pass rate**. All four arguments are numbers.

# %% deletable=false nbgrader={"grade": false, "grade_id": "levels-school_rate-answer", "locked": false, "schema_version": 3, "solution": true}
def school_rate(z, n, alpha, tau):
    """The posterior mean pass rate of a school with z passes from n entrants."""
    # YOUR CODE HERE


# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "levels-school_rate-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("levels.school_rate", school_rate)

# %% [markdown]
# ### Exercise 8.4 · `levels.direction`
#
# The overall centre is a pass rate of 55%. A large authority has its centre at 75%, and one of its schools has 6 passes
# from 10 entrants. Where is that school's posterior mean? Answer with a letter in quotes.
#
# - **(a)** Between 55% and 60%.
# - **(b)** At 60%.
# - **(c)** Between 60% and 75%.
# - **(d)** At 75%.

# %% deletable=false nbgrader={"grade": false, "grade_id": "levels-direction-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
direction = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "levels-direction-check", "locked": true, "points": 1, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 1 point
hl.check("levels.direction", direction)

# %% [markdown]
# ## 3. All three levels in PyMC
#
# Three priors complete the model. A *half-normal* is the positive half of a Normal centred on 0.
#
# $$\mu \sim \text{Normal}(0,\ 1.5), \qquad \tau_\text{authority} \sim \text{HalfNormal}(1), \qquad
# \tau_\text{school} \sim \text{HalfNormal}(1).$$
#
# These numbers look small beside lesson 04's, but log odds are a compact scale. The prior on $\mu$ allows an overall rate
# from 5% to 95%. A spread of 2 would already put schools anywhere from 2% to 98%.
#
# ### Exercise 8.5 · `levels.model`
#
# Write the model of section 2 with these priors. Name the variables `"mu"`, `"tau_authority"`, `"tau_school"`, `"alpha"`
# and `"theta"`, each with the meaning that it has in the formulas. The data are in `passes`, `entrants` and
# `authority_of`. You will need `pm.HalfNormal(name, sigma=...)`, and `pm.Binomial` accepts log odds as `logit_p=`.
#
# Centred and non-centred forms both pass, but you will sample this one. Half of these schools have 5 entrants or fewer.
# Which form suits groups so small?

# %% deletable=false nbgrader={"grade": false, "grade_id": "levels-model-answer", "locked": false, "schema_version": 3, "solution": true}
with pm.Model(coords=coords) as chem_model:
    # YOUR CODE HERE
    ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "levels-model-check", "locked": true, "points": 3, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 3 points
hl.check("levels.model", chem_model)

# %% tags=["demo"]
hl.show_graph(chem_model)

# %% [markdown]
# You should see a plate of 14 feeding a plate of 105, and a spread feeding each.
#
# ### Exercise 8.6 · `levels.sample`
#
# Sample your model, and keep the whole result in `chem_idata`. The check asks for a bulk and a tail ESS of at least 400
# for `mu`, both spreads and every `alpha`, and tolerates 1 divergence in 200 draws. The default 1,000 draws a chain are
# barely enough, so take more. If you get divergences, remember that each level has a funnel of its own.
#
# `hl` has no exact fit for this model, so the check compares you with a run of 160,000 draws, and allows for the Monte
# Carlo error of both. Which variable has the lowest ESS?

# %% deletable=false nbgrader={"grade": false, "grade_id": "levels-sample-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
chem_idata = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "levels-sample-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("levels.sample", chem_idata)

# %% [markdown]
# ## 4. What varies, and where?
#
# From here on we use draws kept from that long run, so that you see exactly what we discuss.

# %% deletable=false editable=false nbgrader={"grade": false, "grade_id": "draws-setup", "locked": true, "schema_version": 3, "solution": false}
draws = az.extract(hl.load_run("chem"))
mu_draws, tau_authority_draws, tau_school_draws = (
    draws[v].values for v in ["mu", "tau_authority", "tau_school"]
)
alpha_draws = draws["alpha"].values.T  # 4,000 rows of draws, and one column per authority
theta_draws = hl.load_run("chem_schools").posterior["theta"].values.reshape(-1, 105)  # 1,000 rows

# %% tags=["demo"]
bins = np.linspace(0, 2.2, 56)
plt.hist(tau_authority_draws, bins, density=True, alpha=0.6, label="between authorities")
plt.hist(tau_school_draws, bins, density=True, histtype="step", linewidth=2, label="between schools")
plt.gca().set(xlabel="τ, in log odds", ylabel="posterior density")
plt.legend();

# %% [markdown]
# PyMC agrees with the widget's shading. The schools' spread is about 1.3, with a 95% interval from 0.9 to 1.7. The
# authorities' is probably smaller, and is much vaguer: from 0.1 to 1.4. A spread is learned from **the number of groups
# at its level**, and we have 105 schools but only 14 authorities.
#
# ### Exercise 8.7 · `levels.share`
#
# A school's log odds are $\mu$, plus its authority's step away from $\mu$, plus an independent step of its own. What
# share of the **variance** of schools' log odds comes from the authority's step? Use the draws above to give a 95%
# equal-tailed interval for that share, as two proportions with the lower first. Within 0.002 is close enough.

# %% deletable=false nbgrader={"grade": false, "grade_id": "levels-share-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
share_interval = ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "levels-share-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("levels.share", share_interval)

# %% [markdown]
# ### An authority's pass rate
#
# Schools shrink towards their authority, and authorities shrink towards $\mu$.
#
# > **Predict.** Authority 1 passed 36 of its 41 entrants, in two schools. Authority 2 passed 100 of 144, in thirteen.
# > How far will each one's centre be from its raw rate?

# %% tags=["demo"]
low, middle, high = np.quantile(expit(alpha_draws), [0.025, 0.5, 0.975], axis=0)
plt.errorbar(
    totals.index, middle, [middle - low, high - middle], fmt="o", label="expit(α), with 95% interval"
)
plt.plot(totals.passes / totals.entrants, "o", markerfacecolor="white", label="raw rate")
plt.gca().set(xlabel="authority", ylabel="pass rate", xticks=totals.index, ylim=(0, 1))
plt.legend(loc="lower left", ncols=2);


# %% [markdown]
# <details><summary>Compare with your prediction</summary>
#
# Authority 1 falls from 88% to 68%. However many pupils they enter, two schools are only two draws from their authority's
# population. Authority 2 falls less, from 69% to 59%, and for another reason too: its large schools did better than its
# small ones, and they dominate the raw rate.
#
# </details>
#
# So "the authority's pass rate" can mean two things. `expit(alpha)` is the rate of its **median school**, among all the
# schools that it might have. A council wants the rate among its **pupils**, in the schools that it does have. The 1997
# rate is known, so we estimate the rate to *expect* if those schools entered as many similar pupils again.
#
# ### Exercise 8.8 · `levels.authority_rate`
#
# **Find two bugs.** This function is meant to give the expected share of passes among all the entrants of the authority
# at position `k`, once for each posterior draw. `theta` has a row per draw and a column per school.
#
# ```python
# def authority_rate(theta, entrants, authority_of, k):
#     inside = authority_of == k
#     return expit(theta[:, inside].mean(axis=1))
# ```
#
# Write a correct version. Try it on `theta_draws` for authorities 10 and 14, at positions 9 and 13.

# %% deletable=false nbgrader={"grade": false, "grade_id": "levels-authority_rate-answer", "locked": false, "schema_version": 3, "solution": true}
def authority_rate(theta, entrants, authority_of, k):
    """For each draw, the expected pass rate among the entrants of authority k."""
    # YOUR CODE HERE


# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "levels-authority_rate-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("levels.authority_rate", authority_rate)

# %% [markdown]
# ## 5. A school with no results
#
# To predict, start from the lowest level that you have data on, and simulate every step below it.
#
# > **Predict.** One school opens in authority 14, the weakest of ours. Another opens in an authority outside our
# > 14. How likely is it that the first is the better school?
#
# ### Exercise 8.9 · `levels.new_school`
#
# Simulate the true **pass rate** of each of those two schools, with random steps of its own, once for each of the 4,000 draws in
# `mu_draws`, `alpha_draws`, `tau_authority_draws` and `tau_school_draws`. Put the rates for authority 14, the last column, in `in_known`, and those
# for the unseen authority in `in_new`. Then draw their histograms, and settle your prediction.

# %% deletable=false nbgrader={"grade": false, "grade_id": "levels-new_school-answer", "locked": false, "schema_version": 3, "solution": true}
# YOUR CODE HERE
in_known, in_new = ..., ...

# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "levels-new_school-check", "locked": true, "points": 3, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 3 points
hl.check("levels.new_school", {"in_known": in_known, "in_new": in_new})

# %% [markdown]
# ## 6. All 131 authorities
#
# That prediction assumed that the unseen authority is exchangeable with our 14. But they were the first in the file, and
# happen to include the country's lowest raw rate and its two highest. Here is the same model, run on all 2,410 schools.

# %% tags=["demo"]
country = hl.load_run("chem_all").posterior
fig, axes = plt.subplots(1, 2, figsize=(8, 2.8), sharey=True)
for ax, name in zip(axes, ["tau_authority", "tau_school"], strict=True):
    ax.hist(draws[name], np.arange(0, 2, 0.04), density=True, color="silver", label="the first 14")
    ax.hist(country[name].values.ravel(), np.arange(0, 2, 0.04), density=True, alpha=0.8, label="all 131")
    ax.set_xlabel(name)
axes[0].set_ylabel("posterior density")
axes[0].legend();


# %% [markdown]
# Now both spreads are sharp: 0.23 between authorities, and 0.99 between schools. Across the country, **authorities
# account for about 5% of the variance** in schools' true log odds, with a 95% interval from 2% to 9%. (Papers often count
# the variance between pupils too, which makes it about 1%.) If you guessed 25%, you read the first picture well: our 14
# suggest about that.
#
# This revises sections 4 and 5. The median schools of authorities 10 and 14 move from 69% and 30% to about 61% and 51%,
# and the new school in authority 14 wins its contest more than 4 times in 10.
#
# Two cautions. A model like this says *where* results differ, and not *why*: we know nothing of the pupils whom each
# school admitted. And it takes an authority's schools to be exchangeable, when their size is a clue. In schools with up to
# 5 entrants, 44% passed. In those with over 20, 68% did. Lesson 10 puts that to use.
#
# ### Question 8.10 · `levels.newspaper`
#
# A newspaper writes: *"84% pass in authority 10 and 18% in authority 14. Move house, and more than quadruple your child's
# chances."* Reply in three to five sentences, with numbers. Cover how far those two rates can be trusted, how much the
# authority tells you about a school, and what these data say about moving. (3 points)

# %% [markdown] deletable=false nbgrader={"grade": true, "grade_id": "levels-newspaper-written", "locked": false, "points": 3, "schema_version": 3, "solution": true}
# YOUR ANSWER HERE

# %% [markdown]
# ## 7. Your turn: planning a survey
#
# The same structure decides what a study is worth before it is run. Imagine a survey of blood pressure. It draws some
# regions at random from very many, then some clinics in each region, and then some patients in each clinic. Regions
# differ with standard deviation `tau_region`, a region's clinics with `tau_clinic`, and a clinic's patients with `sigma`.
#
# ### Exercise 8.11 · `levels.survey`
#
# Return the standard error of the average of all the measurements. `clinics` is the number per region, and `patients` the
# number per clinic. You need two facts: independent variances add, and averaging $m$ independent steps divides their
# variance by $m$.
#
# Then take spreads of 3, 5 and 15. Which is better: 4 regions × 5 clinics × 100 patients, or 20 × 5 × 4?

# %% deletable=false nbgrader={"grade": false, "grade_id": "levels-survey-answer", "locked": false, "schema_version": 3, "solution": true}
def survey_se(regions, clinics, patients, tau_region, tau_clinic, sigma):
    """The standard error of the overall mean in a three-level survey."""
    # YOUR CODE HERE


# %% deletable=false editable=false nbgrader={"grade": true, "grade_id": "levels-survey-check", "locked": true, "points": 2, "schema_version": 3, "solution": false} tags=["raises-exception"]
# 2 points
hl.check("levels.survey", survey_se)

# %% [markdown]
# ## Recap
#
# - An **index map** has one entry for each member of a level, and holds positions in the level above.
# - Each level has its own spread, and its own funnel. A spread is only as well known as its groups are many.
# - A group **shrinks towards its parent**, which may be away from the overall centre.
# - The rate of an authority's median school is not the rate among its pupils. Work out the one that you need in each draw.
# - To predict something new, **simulate every level that you have not seen**.
#
# We have taken it on trust that each population is one smooth hump. [Lesson 09](09_checking_and_mixtures.ipynb) shows how
# to check a model, and what to do when it fails.
#
# **Further reading**
#
# - Fielding, Yang and Goldstein (2003), "Multilevel ordinal models for examination grades", *Statistical Modelling* 3.
#   Our copy of their data is from the R package mlmRev.
# - Goldstein, Browne and Rasbash (2002), "Partitioning variation in multilevel models", *Understanding Statistics* 1, on
#   shares of variance.
# - Gelman and Hill (2007), *Data Analysis Using Regression and Multilevel/Hierarchical Models*.

# %% tags=["demo"]
hl.progress("08_three_levels")
