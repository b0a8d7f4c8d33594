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
# # 06 · Meta-analysis
#
# Does the BCG vaccine prevent tuberculosis? Between 1948 and 1980, thirteen controlled trials reported on 357,347 people.
# One large trial found that the vaccine cut the risk by 76%. The largest of all, in Madras, found no effect whatever.
# Combining studies like these into one answer is called **meta-analysis**.
#
# **Does the vaccine work? And what should a country expect if it starts to use it?**
#
# By the end of this lesson, in about 90 minutes, you will be able to:
#
# - turn trials' counts into effect sizes, and combine them when they disagree;
# - choose a prior for $\tau$, and find out whether the answer rests on it or on one study;
# - explain part of the disagreement with a property of the studies, and predict a new setting.
#
# Give numbers to at least three significant figures, and never round inside a function. If you are stuck, run
# `hl.hint("...")` with the id in the exercise's heading.

# %% setup imports
import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pymc as pm
from scipy import stats

import hierlab as hl

hl.setup_notebook()
rng = np.random.default_rng(6)
bcg = hl.load("bcg")

# %% demo
bcg.set_index("trial")

# %% [markdown]
# Each row is a trial with two *arms*. In trial 1, 4 of 123 vaccinated people caught tuberculosis, against 11 of 139
# controls. `year` is the year of publication, and `latitude` is the distance from the equator in degrees.
#
# > **Predict.** Trial 8, the Madras one, holds half of all the people. What share of the say should it get in the overall
# > answer? Note down a percentage.
#
# ## 1. From counts to effects

# %% demo
vaccinated_risk, control_risk = bcg.vaccinated_cases / bcg.vaccinated, bcg.control_cases / bcg.controls
plt.vlines(bcg.trial, vaccinated_risk, control_risk, color="silver")
plt.plot(bcg.trial, control_risk, "o", color="C1", markerfacecolor="white", label="controls")
plt.plot(bcg.trial, vaccinated_risk, "o", label="vaccinated")
plt.gca().set(xlabel="trial", xticks=bcg.trial, ylabel="risk of tuberculosis", yscale="log")
plt.legend();

# %% [markdown]
# The controls' risk runs from about 1 in 800 to 1 in 4, so a difference in risk mostly reflects how common the disease
# was. Ratios carry over better. On this log axis, a grey line's length shows the **risk ratio**: the vaccinated risk
# divided by the control risk. A ratio of 1 is no effect, and 0.25 is a cut of 75%. The comparison is fair if the arms
# began alike: seven trials randomised, and six used a rule such as taking turns. Pooling does not remove a trial's
# bias.
#
# Our **effect size** is the ratio's natural logarithm, because its errors are roughly normal. Then **0 is no effect,
# and negative is good**. In one arm with $a$ cases among $n$ people, the log risk $\log(a / n)$ has a variance of about
#
# $$\frac{1}{a} - \frac{1}{n}.$$
#
# ### Exercise 6.1 · `meta.effect_size`
#
# A trial has `a` cases among `n` vaccinated people, and `c` cases among `m` controls. The two arms are independent.
# Return a pair: the log risk ratio, and its standard error. No count is zero. Then compare trial 1's with `log_rr[0]`
# and `se[0]`, below.

# %% answer meta.effect_size
def effect_size(a, n, c, m):
    """The log risk ratio of the first arm to the second, and its standard error."""
    ### BEGIN SOLUTION
    variance = (1 / a - 1 / n) + (1 / c - 1 / m)  # one term for each arm
    return np.log(a / n) - np.log(c / m), np.sqrt(variance)
    ### END SOLUTION

# %% check meta.effect_size points=2
hl.check("meta.effect_size", effect_size)

# %% [markdown]
# Papers often give only a ratio and its 95% confidence interval. That is enough, because on the log scale the interval
# is 2 × 1.96 standard errors wide. Here SciPy stands in for the papers.

# %% setup effects
counts = bcg[["vaccinated_cases", "vaccinated", "control_cases", "controls"]].to_numpy()
reports = [stats.contingency.relative_risk(*row) for row in counts]
low, high = np.log([tuple(report.confidence_interval()) for report in reports]).T
log_rr, se = np.log([report.relative_risk for report in reports]), (high - low) / (2 * stats.norm.ppf(0.975))

# %% [markdown]
# ## 2. One effect, or many?
#
# We now have estimates $d_j$ with standard errors $s_j$, just as for the eight schools. Meta-analysts call complete
# pooling the **common-effect** (or fixed-effect) model. It says that every trial measures the same number.
#
# > **Predict.** If that is so, how many of the thirteen 95% intervals should miss that number?

# %% demo
common = np.average(log_rr, weights=1 / se**2)
plt.errorbar(bcg.trial, log_rr, yerr=1.96 * se, fmt="o", capsize=3)
plt.axhline(common, color="C2", linestyle=":", label=f"common effect: a risk ratio of {np.exp(common):.2f}")
plt.axhline(0, color="grey", linewidth=1)
plt.gca().set(xlabel="trial", xticks=bcg.trial, ylabel="log risk ratio, with 95% interval")
plt.legend();

# %% [markdown]
# <details><summary>Compare with your prediction</summary>
#
# About one interval should miss, and 6 do. Trials 4 and 8 are each 7 standard errors from the line, on opposite sides.
#
# </details>
#
# The common-effect model reports a risk ratio of 0.65, with a tight interval from 0.60 to 0.70, but it is a precise
# estimate of something that does not exist. The trials' true effects differ, which is called **heterogeneity**.
#
# Partial pooling is called the **random-effects** model. Each trial's setting has its own true log risk ratio $\theta_j$:
#
# $$d_j \sim \text{Normal}(\theta_j,\ s_j), \qquad \theta_j \sim \text{Normal}(\mu,\ \tau).$$
#
# ### What does a value of τ mean?
#
# To choose a prior we need a feel for $\tau$. Here are simulated settings, for a treatment that typically halves the
# risk.

# %% demo
for row, spread in enumerate([0.1, 0.25, 0.5, 1, 2]):
    ratios = np.exp(rng.normal(np.log(0.5), spread, size=60))
    plt.plot(ratios, np.full(60, row), "|", color="C0", markersize=14)
plt.axvline(1, color="grey", linewidth=1)
plt.yticks(range(5), ["τ = 0.1", "τ = 0.25", "τ = 0.5", "τ = 1", "τ = 2"])
plt.gca().set(xscale="log", xlabel="true risk ratios in 60 simulated settings")
plt.gca().xaxis.set_major_formatter("{x:g}");

# %% [markdown]
# At 0.1 the treatment does much the same everywhere. At 0.5 it ranges from excellent to useless. At 2 it nearly
# abolishes the disease in some places and multiplies it tenfold in others, which is hard to believe of any medicine.
#
# The middle 95% of the $\theta$s span $2 \times 1.96\,\tau$, so the risk ratios at the two ends differ by a factor of
# $\exp(3.92\,\tau)$. A **half-normal** prior, the positive half of a Normal centred on 0, allows small $\tau$ and rules
# out the absurd. Its *scale* is that Normal's standard deviation.
#
# ### Exercise 6.2 · `meta.prior_scale`
#
# Suppose that you are 95% sure that the factor $\exp(3.92\,\tau)$ is below 10. What scale of half-normal prior on
# $\tau$ says exactly that? SciPy has `stats.halfnorm`.

# %% answer meta.prior_scale
### BEGIN SOLUTION: prior_scale = ...
largest_tau = np.log(10) / 3.92
prior_scale = largest_tau / stats.halfnorm.ppf(0.95)
### END SOLUTION

# %% check meta.prior_scale points=2
hl.check("meta.prior_scale", prior_scale)

# %% [markdown]
# ## 3. The random-effects answer
#
# We take a half-normal with scale 0.5, a common choice for log ratios. For $\mu$ we take $\text{Normal}(0,\ 2)$, which
# allows the risk to be cut or raised fifty-fold.

# %% setup fit
mu_prior, tau_prior = stats.norm(0, 2), stats.norm(0, 0.5)  # only tau's positive half is used
fit = hl.fit_normal(log_rr, se, groups=bcg.trial, mu=mu_prior, tau=tau_prior)
posterior = fit.sample(20_000, seed=6).posterior
mu_draws, tau_draws = posterior["mu"].values.ravel(), posterior["tau"].values.ravel()

# %% demo
ax = hl.plot_forest(fit)
ax.axvline(0, color="black", linewidth=0.8)
ax.set(xlabel="log risk ratio, with 95% intervals", ylabel="trial");

# %% [markdown]
# This **forest plot** is the standard picture of a meta-analysis. The small trials, such as 3 and 12, are pulled well
# in. The large ones hardly move, since $\tau$, at about 0.55, is far above their standard errors. To report the result,
# undo the logarithm. Medians and the ends of intervals survive `np.exp`, but means do not.

# %% demo
np.exp(fit.summary().loc[["mu", "theta_new"], ["median", "lower", "upper"]]).round(2)

# %% [markdown]
# In the median setting the vaccine **halves the risk**, with a 95% interval from 0.34 to 0.71. We call this *the
# average*, as it is on the log scale. But the **prediction interval**, for a new setting's `theta_new`, runs from 0.14
# to 1.69, and there is a 12% probability that the vaccine does no good there. That assumes a setting exchangeable with
# these thirteen, which are old and were not sampled at random. It counts differences in the trials' methods as real.
# And no trial showed clear harm: it is the Normal's symmetry that reaches so far.
#
# The average has also moved, from 0.65 to about 0.5. The weights explain why.
#
# ### Exercise 6.3 · `meta.shares`
#
# For a given `tau`, which may be 0, the best estimate of $\mu$ is a weighted mean of the $d_j$. Work out from the
# random-effects model how much weight each deserves. Given the array of standard errors `s`, return each trial's share
# of the total weight, as an array that adds up to 1. Then try it on `se`, with `tau` at 0 and at 0.55, and settle your
# first prediction.

# %% answer meta.shares
def shares(s, tau):
    """Each trial's share of the weight in the estimate of mu."""
    ### BEGIN SOLUTION
    weights = 1 / (s**2 + tau**2)
    return weights / weights.sum()
    ### END SOLUTION

# %% check meta.shares
hl.check("meta.shares", shares)

# %% [markdown]
# ### Exercise 6.4 · `meta.new_trial`
#
# A new trial, in a new setting, will vaccinate 5,000 people. Without the vaccine, each would have a risk of exactly
# 0.4%. Simulate the **number of cases** among them, once for each of the 20,000 draws in `mu_draws` and `tau_draws`.
# Cap any risk at 1, which a very rare draw could pass. Put the counts in `new_cases`, and look at their histogram.

# %% answer meta.new_trial
### BEGIN SOLUTION: new_cases = ...
new_effects = rng.normal(mu_draws, tau_draws)  # the new setting's own θ
new_cases = rng.binomial(5000, np.minimum(0.004 * np.exp(new_effects), 1))
plt.hist(new_cases, bins=range(60));
### END SOLUTION

# %% check meta.new_trial points=2
hl.check("meta.new_trial", new_cases)

# %% [markdown]
# ## 4. What does the answer rest on?
#
# Thirteen trials are a luxury, and many meta-analyses have three or four. This widget goes back to 1953, when there were
# three, and lets you add the rest in order of publication.
#
# 1. Keep three trials, and slide the prior's scale from 0.1 to 5. Does the vaccine work on average?
# 2. Do the same with all thirteen. Which scales now agree? Which prior is fighting the data?
# 3. Set the scale to 0.5, and add trials one by one from 5 to 13. Does more evidence narrow the interval for a new
#    setting?

# %% demo
hl.widgets.trials_and_prior()

# %% [markdown]
# <details><summary>What you should have seen</summary>
#
# With three trials, the top of the average's interval goes from 0.54 to 1.83: from clear benefit to no verdict, on the
# same data. With thirteen, every scale from 0.5 up gives nearly the same answer. At 0.1 the posterior of $\tau$ sits
# far out in the prior's tail, a sign that the prior is wrong. And the top of the prediction interval *rises*, from 0.84
# with five trials to 1.69 with thirteen. The later trials revealed differences that the early ones had hidden.
#
# </details>
#
# ### Exercise 6.5 · `meta.few_trials`
#
# You must combine three trials of a new drug. What should you do about $\tau$? Answer with a letter in quotes.
#
# - **(a)** Use a very wide prior, so that the data speak for themselves, and report that.
# - **(b)** Use the common-effect model, which needs no assumption about $\tau$.
# - **(c)** Take the prior from trials of other, similar drugs, and then vary it.
# - **(d)** Check that each trial has thousands of patients, and then use any usual prior.

# %% answer meta.few_trials
### BEGIN SOLUTION: few_trials = ...
few_trials = "c"
### END SOLUTION

# %% check meta.few_trials
hl.check("meta.few_trials", few_trials)

# %% [markdown]
# An answer can also rest on a single study, which may be flawed. So leave out each in turn. Under the common-effect
# model, that moves the risk ratio anywhere from 0.48 to 0.73.
#
# > **Predict.** Will the random-effects answer move more than that, or less?
#
# ### Exercise 6.6 · `meta.leave_one_out`
#
# Refit the random-effects model thirteen times, with `mu_prior` and `tau_prior`, leaving out trial 1, then trial 2, and
# so on. Give the thirteen posterior medians of the average **risk ratio**, $\exp(\mu)$, in that order. Exact medians
# are best. If you use draws, take at least 4,000: within 0.01 is close enough.

# %% answer meta.leave_one_out
### BEGIN SOLUTION: without_each = ...
refits = [
    hl.fit_normal(np.delete(log_rr, j), np.delete(se, j), mu=mu_prior, tau=tau_prior) for j in range(13)
]
without_each = np.exp([refit["mu"].median() for refit in refits])
### END SOLUTION

# %% check meta.leave_one_out points=2
hl.check("meta.leave_one_out", without_each)

# %% [markdown]
# ## 5. Why do the trials differ?
#
# $\tau$ measures the disagreement, but does not explain it. One idea is that people in warm climates meet related
# bacteria that already give some immunity, which leaves the vaccine less to add.
#
# > **Predict.** If so, how should the log risk ratio change with distance from the equator?

# %% demo
plt.errorbar(bcg.latitude, log_rr, yerr=1.96 * se, fmt="o", alpha=0.7)
plt.axhline(0, color="grey", linewidth=1)
plt.gca().set(xlabel="degrees from the equator", ylabel="log risk ratio, with 95% interval");

# %% [markdown]
# <details><summary>Compare with your prediction</summary>
#
# It should fall, and it does: the further from the equator, the better the vaccine did.
#
# </details>
#
# A property of the studies that predicts their effects is a **moderator**, and latitude is one. Putting it in the model
# is **meta-regression**. The population's mean becomes a line:
#
# $$\begin{aligned}
# \mu &\sim \text{Normal}(0,\ 2) && \text{the mean effect at latitude 33} \\
# \text{slope} &\sim \text{Normal}(0,\ 0.5) && \text{its change for every 10 degrees} \\
# \tau &\sim \text{half-normal}(0.5) && \text{the spread about the line} \\
# \theta_j &\sim \text{Normal}(\mu + \text{slope} \times x_j,\ \tau) && x_j = (\text{latitude}_j - 33)\, /\, 10 \\
# d_j &\sim \text{Normal}(\theta_j,\ s_j)
# \end{aligned}$$
#
# We measure $x$ from 33, the middle of the trials, so that $\mu$ describes a place that the data know about. With the
# $\theta$s averaged out there are three unknowns, which is about the most that a grid can manage.

# %% setup grid
x = (bcg.latitude.to_numpy() - 33) / 10
mus, slopes, taus = np.meshgrid(
    np.linspace(-1.5, 0.1, 65), np.linspace(-0.8, 0.3, 56), np.arange(0.01, 1.3, 0.02)
)
density = mu_prior.pdf(mus) * stats.norm.pdf(slopes, 0, 0.5) * tau_prior.pdf(taus)
for d, s, x_j in zip(log_rr, se, x, strict=True):
    density *= stats.norm.pdf(d, mus + slopes * x_j, np.hypot(s, taus))

cells = rng.choice(density.size, size=20_000, p=density.ravel() / density.sum())  # draws from the grid
line = pd.DataFrame({"mu": mus.flat[cells], "slope": slopes.flat[cells], "tau": taus.flat[cells]})

# %% demo
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.4))
for draw in line.head(60).itertuples():
    left.plot([13, 55], draw.mu + draw.slope * np.array([-2, 2.2]), color="C0", alpha=0.15, linewidth=1)
left.errorbar(bcg.latitude, log_rr, yerr=1.96 * se, fmt="o", color="C1", markersize=4, linewidth=1)
left.set(xlabel="degrees from the equator", ylabel="log risk ratio", title="60 plausible lines")
right.hist(line.tau, bins=np.arange(0, 1.3, 0.04), density=True, alpha=0.5, label="with latitude")
right.plot(taus[0, 0], fit["tau"].pdf(taus[0, 0]), "--", color="C1", label="without")
right.set(xlabel="τ", ylabel="posterior density")
right.legend();

# %% demo
line.quantile([0.025, 0.5, 0.975]).T.round(2)

# %% [markdown]
# The slope is about −0.28, and clearly negative. Every 10 degrees from the equator multiplies the risk ratio by about
# 0.75. And $\tau$ has fallen from 0.55 to about 0.3 (0.09 to 0.64). So latitude probably accounts for much of the
# disagreement, but thirteen trials cannot say how much.
#
# Be careful with *why*. Each trial compared vaccine with no vaccine, but **nobody assigned the latitudes**. Anything
# that varies with latitude could be the cause. Latitude and year have a correlation of −0.66, though adding year only
# makes the slope less certain. Other suspects, such as the vaccine's strain, are not in our table. Try enough
# moderators on thirteen points and one will fit, as lesson 05 warned.
#
# ### Exercise 6.7 · `meta.model`
#
# Write the five-line model in PyMC, in the centred or the non-centred form. Name the variables `"mu"`, `"slope"`,
# `"tau"` and `"theta"`, where `theta` is each trial's whole true effect. The data are in `log_rr`, `se` and `x`. You
# will need `pm.HalfNormal(name, sigma=...)`.

# %% answer meta.model
with pm.Model(coords={"trial": bcg.trial}) as latitude_model:
    ### BEGIN SOLUTION: ...
    mu = pm.Normal("mu", mu=0, sigma=2)
    slope = pm.Normal("slope", mu=0, sigma=0.5)
    tau = pm.HalfNormal("tau", sigma=0.5)
    eta = pm.Normal("eta", dims="trial")  # non-centred, because small τ is now plausible
    theta = pm.Deterministic("theta", mu + slope * x + tau * eta, dims="trial")
    pm.Normal("d", mu=theta, sigma=se, observed=log_rr, dims="trial")
    ### END SOLUTION

# %% check meta.model points=3
hl.check("meta.model", latitude_model)

# %% [markdown]
# ### Exercise 6.8 · `meta.sample`
#
# Sample it, and keep the whole result in `latitude_idata`. The check asks for a bulk and a tail ESS of at least 400 for
# `mu`, `slope` and `tau`, and tolerates 1 divergence in 200 draws. Choose the settings and the form, and diagnose the
# run as in lesson 04. Then compare its 95% intervals (`ci_prob=0.95` in `az.summary`) with the grid's.

# %% answer meta.sample
### BEGIN SOLUTION: latitude_idata = ...
with latitude_model:
    latitude_idata = pm.sample(draws=2500, chains=4, target_accept=0.98)

az.summary(latitude_idata, var_names=["mu", "slope", "tau"], ci_prob=0.95, round_to=2)
### END SOLUTION

# %% check meta.sample points=2
hl.check("meta.sample", latitude_idata)

# %% [markdown]
# ### Exercise 6.9 · `meta.worthwhile`
#
# **Find two bugs.** Suppose that a vaccination programme is worthwhile if the true risk ratio is below 0.7. Given a
# latitude in degrees and arrays of posterior draws, this function is meant to return the probability of that in a **new
# setting**. At latitude 13 it says over 99%, although Madras lies at 13.
#
# ```python
# def worthwhile(latitude, mu, slope, tau):
#     return np.mean(mu + slope * latitude < np.log(0.7))
# ```
#
# Write a correct version that uses no random numbers: work out the probability exactly for each draw, and
# return one number. Try it at latitudes 15 and 50, on `line.mu`, `line.slope` and `line.tau`.

# %% answer meta.worthwhile
def worthwhile(latitude, mu, slope, tau):
    """The posterior probability that a new setting's true risk ratio is below 0.7."""
    ### BEGIN SOLUTION
    on_the_line = mu + slope * (latitude - 33) / 10
    return stats.norm.cdf(np.log(0.7), on_the_line, tau).mean()
    ### END SOLUTION

# %% check meta.worthwhile points=2
hl.check("meta.worthwhile", worthwhile)

# %% [markdown]
# ### Question 6.10 · `meta.briefing`
#
# A draft briefing for a country at latitude 15 says: *"Thirteen trials show that BCG halves the risk of tuberculosis
# (0.34 to 0.71), so we can count on a cut of at least 29%."* Using only these trials, correct it in three to five
# sentences, with numbers that you already have. Say what is wrong with that interval, what this country can expect, and
# how far you trust latitude as the explanation. (3 points)

# %% written meta.briefing [markdown] points=3
# ### BEGIN SOLUTION
# **Model answer.** The interval from 0.34 to 0.71 is for the average over settings, and one new setting is far less
# certain. The vaccine did least near the equator: at latitude 15 expect a risk ratio of about 0.8 (95% prediction
# interval 0.35 to 1.8), and the chance of a cut of 30% or more is only about 30%. So some benefit is likely, but we
# cannot count on it. Latitude was not assigned, so it may stand for something that does not apply here, such as the
# vaccine's strain.
#
# **Rubric.** One point for each:
# - says that the quoted interval is for the average, and that a new setting is far more uncertain;
# - uses the moderator to give a weaker expectation at latitude 15, with an interval or a probability;
# - says that the link with latitude is observational, or names something that it could be confused with.
# ### END SOLUTION

# %% [markdown]
# ## 6. Your turn: magnesium
#
# Does an infusion of magnesium save lives after a heart attack? Yusuf, Teo and Woods (1993) combined these eight
# trials.

# %% setup magnesium
early = hl.load("magnesium").query("year < 1995")

# %% demo
early.set_index("trial")

# %% [markdown]
# ### Exercise 6.11 · `meta.magnesium`
#
# Go from the counts in `early` to a random-effects fit of the log risk ratios of death, with `mu_prior` and
# `tau_prior`. Use the counts as they are. Give two posterior probabilities, in this order: that magnesium lowers the
# risk **on average**, and that it lowers the true risk **in a new setting**. Exact probabilities are best. If you use
# draws, take at least 4,000: within 0.018 is close enough.

# %% answer meta.magnesium
### BEGIN SOLUTION: magnesium_helps = ...
estimates, errors = effect_size(early.treated_deaths, early.treated, early.control_deaths, early.controls)
magnesium_fit = hl.fit_normal(estimates, errors, mu=mu_prior, tau=tau_prior)
magnesium_helps = magnesium_fit["mu"].cdf(0), magnesium_fit["theta_new"].cdf(0)
### END SOLUTION

# %% check meta.magnesium points=2
hl.check("meta.magnesium", magnesium_helps)

# %% [markdown]
# <details><summary>What happened next (open after 6.11)</summary>
#
# In 1995 the ISIS-4 trial reported on 58,050 patients. Of those given magnesium 7.6% died, against 7.2% of the
# controls: a risk ratio of 1.05. That is outside the early trials' interval for the average, 0.33 to 0.93, but inside
# their prediction interval, 0.19 to 1.55.
#
# One suggested explanation is **publication bias**: small trials with dull results are less likely to be published.
# Random effects give small trials more say, so they make that bias worse. No model can pool the studies that it never
# sees, which is why a good review begins with a search for them. Also, 4 treated arms had a single death. With so few
# the normal approximation is rough, and with none it fails. Then model the counts, with a Binomial for each arm.
#
# </details>
#
# ## Recap
#
# - Turn each study into an **effect size** and a standard error, on a scale where studies can be compared.
# - The **common-effect** model is overconfident when studies differ. **Random effects** even out the weights.
# - Report the **prediction interval** beside the average. A decision is always made in one setting.
# - Test what the answer rests on: the prior on $\tau$, any single study, and the studies that are missing.
# - A **moderator** can sharpen predictions, but comparisons between studies are observational.
#
# So far `pm.sample` has been a closed box. In [lesson 07](07_gibbs.ipynb) you build a sampler of your own.
#
# **Further reading**
#
# - Colditz and others (1994), "Efficacy of BCG vaccine in the prevention of tuberculosis", *JAMA* 271. The source of
#   the data.
# - Higgins, Thompson and Spiegelhalter (2009), "A re-evaluation of random-effects meta-analysis", *Journal of the Royal
#   Statistical Society A* 172, on prediction intervals.
# - Röver and others (2021), "On weakly informative prior distributions for the heterogeneity parameter in Bayesian
#   random-effects meta-analysis", *Research Synthesis Methods* 12.
# - Higgins and Spiegelhalter (2002), "Being sceptical about meta-analyses", *International Journal of Epidemiology* 31,
#   on magnesium.

# %% demo
hl.progress("06_meta_analysis")
