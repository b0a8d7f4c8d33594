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
# # 09 · Checking and mixtures
#
# In 2018, 645 Major League Baseball players came to bat at least 20 times. One of them, Nova, got 1 hit in 53 at-bats.
# Lesson 03's model pulls that average of .019 up to **.197**, with a 95% interval that starts at .149. It assumes
# that one Beta distribution describes all the players.
#
# An *at-bat* is a trial, a *hit* is a success and an *out* is a failure, as in lesson 02.
#
# **Should we believe the .197? How would we know if the model were wrong?**
#
# By the end of this lesson, in about 90 minutes, you will be able to:
#
# - find where a model fails, by making it simulate data;
# - compare models by cross-validation, and tell when that comparison is unreliable;
# - fit a population made of two kinds, and test the code that fits it.
#
# Give numbers to at least three significant figures, and never round inside a function. If you are stuck, run
# `hl.hint("...")` with the id in the exercise's heading.

# %% setup imports
import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pymc as pm
from scipy import stats

import hierlab as hl

hl.setup_notebook()
rng = np.random.default_rng(9)
batters = hl.load("batting_2018")
hits, at_bats = batters.hits.to_numpy(), batters.at_bats.to_numpy()

# %% [markdown]
# ## 1. Could the model have made these data?
#
# Player $j$ has $z_j$ hits in $N_j$ at-bats, and a true rate $\theta_j \sim \text{Beta2}(\mu, \kappa)$. For priors we take
# $\mu \sim \text{Beta}(2,\ 6)$, since most at-bats fail, and lesson 05's $\kappa \sim \text{LogNormal}(5,\ 1)$.

# %% setup one_beta
fit = hl.fit_binomial(hits, at_bats, mu=stats.beta(2, 6), kappa=stats.lognorm(1, scale=np.exp(5)))
posterior = fit.sample(2000, seed=9).posterior  # keep this seed: exercise 9.1 is about these very draws
mu_draws = posterior["mu"].values.reshape(-1, 1)  # a column
kappa_draws = posterior["kappa"].values.reshape(-1, 1)
theta_draws = posterior["theta"].values.reshape(2000, 645)  # one row per draw, one column per player

# %% [markdown]
# The fit is exact, so there is no sampler to blame. But it is exact *for this model*. To test the model, take a draw of
# everyone's rates and play the season again. The result is a **replication**.
#
# > **Predict.** Five of these seasons are replications and one is real. If the model is good, you cannot tell which. Can you?

# %% demo
seasons = rng.binomial(at_bats, theta_draws[:6])
seasons[4] = hits
fig, axes = plt.subplots(2, 3, figsize=(9, 4), sharex=True, sharey=True)
for ax, season, letter in zip(axes.flat, seasons, "ABCDEF", strict=True):
    ax.hist(season / at_bats, bins=np.arange(21) / 40)
    ax.set_title(letter)
fig.supxlabel("batting average")
fig.supylabel("players");

# %% [markdown]
# The real one is E, with its long shelf of terrible batters. That was a **posterior predictive check**. To put a number
# on it, choose a *test statistic* that captures the worry. Ours is the number of players below .100, which is 43.
#
# A hierarchy can be replicated in two ways. We just gave the **same players** new at-bats. But their rates were fitted to
# their real hits, which helps the model to pass. The sterner test of a population is to draw **new players** from it.
#
# ### Exercise 9.1 · `checking.replicate`
#
# For each of the 2,000 rows of `mu_draws` and `kappa_draws`, simulate a season of 645 new players, with the real numbers
# of at-bats. Count the players whose average is strictly below .100. Put the 2,000 counts in `poor_counts`, in the order
# of the rows, and look at their histogram.

# %% answer checking.replicate
### BEGIN SOLUTION: poor_counts = ...
new_rates = rng.beta(mu_draws * kappa_draws, (1 - mu_draws) * kappa_draws, size=theta_draws.shape)
new_hits = rng.binomial(at_bats, new_rates)
poor_counts = np.sum(new_hits / at_bats < 0.1, axis=1)
plt.hist(poor_counts, bins=np.arange(50));
### END SOLUTION

# %% check checking.replicate points=2
hl.check("checking.replicate", poor_counts)

# %% [markdown]
# The share of replications whose statistic is at least the real one is the **posterior predictive p-value**. A value near
# 0 or 1 marks a misfit. It uses the data twice, which pulls it towards 0.5. So under a right model, values below 0.05
# are usually rarer than 1 in 20, and a middling value does not show that the model is right.
# With counts, ties push the share up, so a value near 1 is a misfit only if few replications are also *at most* the real one.
# Choose statistics that the model was not tuned to match, such as tails, extremes and trends.
#
# ### Exercise 9.2 · `checking.p_value`
#
# Suppose that no replication reaches the real count. What follows? Answer with a letter in quotes.
#
# - **(a)** The model is very unlikely to be true: its probability is below about 1 in 2,000.
# - **(b)** The weakest batters are probably outliers, and the fit should be repeated without them.
# - **(c)** The model almost never makes a season like ours, in this one respect.
# - **(d)** Little so far, since 2,000 draws may be too few to explore the tail.

# %% answer checking.p_value
### BEGIN SOLUTION: what_follows = ...
what_follows = "c"
### END SOLUTION

# %% check checking.p_value
hl.check("checking.p_value", what_follows)

# %% [markdown]
# ## 2. A score for a model
#
# Before we build a rival, we need a fair contest. Scoring a model on the data that it was fitted to rewards memorising
# them. So leave one player out, fit to the rest, and see what probability the model gives to his hits. The log of that
# is his score. The sum over players estimates the **elpd** (expected log predictive density), and higher is better. This is
# **leave-one-out cross-validation**, or LOO.
#
# It need not take 645 fits. Player $j$ entered the posterior by multiplying it by his likelihood. To take him out again,
# divide by it. So if draw $s$ gives his hits the probability $p_{sj}$, give that draw the **importance weight** $1 / p_{sj}$.
#
# ### Exercise 9.3 · `checking.loo`
#
# `log_lik[s, j]` is $\log p_{sj}$, with one row per draw and one column per player. Return the array of the players'
# scores: the log of the weighted average, over the draws, of the probability of his hits.

# %% answer checking.loo
def loo_scores(log_lik):
    """Each player's leave-one-out log score, by reweighting the draws."""
    ### BEGIN SOLUTION
    p = np.exp(log_lik)
    return np.log(np.average(p, weights=1 / p, axis=0))
    ### END SOLUTION

# %% check checking.loo points=2
hl.check("checking.loo", loo_scores)

# %% [markdown]
# Reweighting has a weakness. Here is the best of the regular batters, Betts, with 180 hits in 520 at-bats.

# %% demo
betts = np.argmax(batters.player == "Betts, M")
plt.hist(theta_draws[:, betts], bins=40, density=True, label="our draws of his rate")
x = np.linspace(0.14, 0.38, 200)
plt.plot(x, fit["theta_new"].pdf(x), "--", label="what we would believe without his data")
plt.gca().set(xlabel="Betts's true rate", ylabel="density")
plt.legend();

# %% [markdown]
# No weights can turn that histogram into that curve, because there are no draws where most of the curve lies. The few
# draws on the left get enormous weights, and the answer hangs on them.
#
# `az.loo` smooths the largest weights, and reports for each player how heavy their tail is, as **Pareto k**. Above 0.7,
# that player's score cannot be trusted. Expect a warning from this cell.

# %% demo
def loo(log_lik):
    """az.loo for a table of independent draws by players."""
    return az.loo(az.from_dict({"log_likelihood": {"hits": log_lik[None]}}), reff=1, pointwise=True)


loo(stats.binom.logpmf(hits, at_bats, theta_draws))

# %% [markdown]
# Over a fifth of the players fail. That is usual when each group has its own parameter and one row that says a lot about it.
# The cure is to average $\theta_j$ out, as in lesson 03. Only $\mu$ and $\kappa$ then need reweighting, and one player hardly moves them.

# %% demo
one_beta_loo = loo(
    stats.betabinom.logpmf(hits, at_bats, mu_draws * kappa_draws, (1 - mu_draws) * kappa_draws)
)
one_beta_loo

# %% [markdown]
# Every k is now good. Both cells estimate the same thing, and the first was too kind by about 30. `p_loo`, the
# effective number of parameters, is now about 2, for $\mu$ and $\kappa$. The elpd, −2,328, means nothing until it has a rival.
# (For a PyMC model, call `pm.compute_log_likelihood(idata)` inside the model's block, and then `az.loo(idata)`.)
#
# ### Leave out what?
#
# LOO leaves out one *row of the likelihood*. Our rows are players, so we are asking how well the model predicts **a new
# group**. With one row per at-bat, we would be asking about **one more observation from a known group**. Betts's other 519
# at-bats would then tell the model about his rate, as nothing could for a newcomer. The two layouts can rank models
# differently, and their scores cannot be compared.
#
# ### Exercise 9.4 · `checking.unit`
#
# You have one row for each of 9,000 patients, in 200 wards of 30 hospitals. Each hospital will open another ward next year,
# and you must pick a model to forecast deaths there. What should you leave out to score the candidates?
#
# - **(a)** One patient at a time.
# - **(b)** One ward at a time.
# - **(c)** One hospital at a time.
# - **(d)** Nothing: take the highest likelihood.

# %% answer checking.unit
### BEGIN SOLUTION: how_to_score = ...
how_to_score = "b"
### END SOLUTION

# %% check checking.unit
hl.check("checking.unit", how_to_score)

# %% [markdown]
# ## 3. Two kinds of player
#
# The shelf suggests a second kind of player. So let the population be two Betas, called **components**, added together
# with weights. Try to fit it by hand:
#
# 1. Keep the two means equal, which is one Beta. Can any $\kappa$ give you both the peak and the shelf?
# 2. Now use all four sliders. Can you get the score above +35? (It is a plain log likelihood, less one Beta's, and not yet LOO.)
# 3. There is a quite different setting of the sliders with exactly the same score. Find it.

# %% demo
hl.widgets.mixture_by_hand()

# %% [markdown]
# <details><summary>What you should have seen</summary>
#
# One Beta reaches the shelf only by flattening the peak. Means of 0.09 and 0.245, with a weight of 0.07 and $\kappa = 300$,
# score about +37. So does the mirror image, with the means exchanged and a weight of 0.93. Remember that.
#
# </details>
#
# This is a **mixture**. It adds one level to the hierarchy: each player has an unseen *label* $c_j$, which is 0 or 1.
# The weights $w_0$ and $w_1$ add up to 1. For simplicity both kinds share one $\kappa$, so neither can be much more varied than the other.
#
# $$\begin{aligned}
# P(c_j = k) &= w_k && \text{his kind} \\
# \theta_j &\sim \text{Beta2}(\mu_{c_j},\ \kappa) && \text{his rate, given his kind} \\
# z_j &\sim \text{Binomial}(N_j,\ \theta_j) && \text{his hits, given his rate}
# \end{aligned}$$
#
# ### Exercise 9.5 · `checking.estimate`
#
# **Find the bug.** This function is meant to give the posterior mean rate of a player with `z` hits in `n` at-bats, when
# the population is known. `w` and `mu` are arrays of two, and the rest are numbers. With weights of 0.07 and 0.93, means of
# 0.09 and 0.25, and $\kappa = 300$, it puts Nova at .206, as if the weak kind hardly existed.
#
# ```python
# def mixture_estimate(z, n, w, mu, kappa):
#     if_that_kind = (z + mu * kappa) / (n + kappa)
#     return np.sum(w * if_that_kind)
# ```
#
# Write a correct version, and try it on Nova.

# %% answer checking.estimate
def mixture_estimate(z, n, w, mu, kappa):
    """A player's posterior mean rate, in a known mixture of two Betas."""
    ### BEGIN SOLUTION
    if_that_kind = (z + mu * kappa) / (n + kappa)
    # Prior times likelihood, for each kind.
    support = w * stats.betabinom.pmf(z, n, mu * kappa, (1 - mu) * kappa)
    return np.average(if_that_kind, weights=support)
    ### END SOLUTION

# %% check checking.estimate points=2
hl.check("checking.estimate", mixture_estimate)

# %% [markdown]
# NUTS slides over smooth surfaces, so it cannot sample a label. We sum the labels out, and the $\theta$s with them:
#
# $$p(z_j) = \sum_{k = 0, 1} w_k \; \text{BetaBinomial}\big(z_j \mid N_j,\ \mu_k \kappa,\ (1 - \mu_k) \kappa\big).$$
#
# `pm.Mixture(name, w=..., comp_dists=[first, second], observed=...)` does that sum. Each component is a distribution with
# no name, made with `.dist`, as in `pm.BetaBinomial.dist(n=..., alpha=..., beta=...)`.
# For the weights, `pm.Dirichlet(name, a=[2, 2])` gives a pair that adds up to 1, of which each is Beta(2, 2).
#
# ### Exercise 9.6 · `checking.model`
#
# Write this model for `hits` and `at_bats`, with no labels and no $\theta$s. Its unknowns are `"w"`, with that Dirichlet prior;
# `"mu"`, a pair, each Beta(2, 6); and one `"kappa"`, LogNormal(5, 1). The check does not mind which component comes first,
# or whether you constrain the means to be in order.

# %% answer checking.model
with pm.Model() as mixture_model:
    ### BEGIN SOLUTION: ...
    w = pm.Dirichlet("w", a=[2, 2])
    mu = pm.Beta("mu", alpha=2, beta=6, shape=2)
    kappa = pm.LogNormal("kappa", mu=5, sigma=1)
    kinds = [pm.BetaBinomial.dist(n=at_bats, alpha=mean * kappa, beta=(1 - mean) * kappa) for mean in mu]
    pm.Mixture("z", w=w, comp_dists=kinds, observed=hits)
    ### END SOLUTION

# %% check checking.model points=3
hl.check("checking.model", mixture_model)

# %% [markdown]
# > **Predict.** Here is a recorded run of that model, with four chains. Given what the widget showed, what might go wrong?

# %% setup mixture
run = hl.load_run("batting_mixture")
w0, mu0, mu1, mixture_kappa = (
    run.posterior[name].values.reshape(-1, 1) for name in ["w0", "mu0", "mu1", "kappa"]
)

# %% demo
fig, axes = plt.subplots(1, 2, figsize=(9, 2.8), sharey=True)
for ax, name in zip(axes, ["mu0", "mu1"], strict=True):
    ax.plot(run.posterior[name].T, linewidth=0.6)
    ax.set(xlabel="draw", title=f"{name}: R-hat {float(az.rhat(run)[name]):.2f}")

# %% [markdown]
# Two chains call the weak batters component 0, and two call them component 1. This is **label switching**. The chains
# agree about the population, yet R-hat is terrible, and the mean of `mu0`, 0.17, describes neither kind.
#
# One remedy is to constrain $\mu_0 < \mu_1$, by giving `mu` the argument `transform=pm.distributions.transforms.ordered`
# and starting it in order, with `pm.sample(initvals={"mu": np.array([0.1, 0.3])})`.
# The other is to ask only questions that do not mention a label, and to check R-hat for those.
#
# ### Exercise 9.7 · `checking.summary`
#
# One such question is **the weight of the component that has the lower mean**. `w` and `mu` are NumPy arrays of draws,
# each of shape (chains, draws, 2), and a chain may switch its labels at any draw. Return three numbers for that weight:
# the lower and upper ends of its 95% equal-tailed interval, and its R-hat. `az.rhat` takes an array of chains by draws.

# %% answer checking.summary
def weak_summary(w, mu):
    """The weaker kind's weight: the two ends of its 95% interval, and its R-hat."""
    ### BEGIN SOLUTION
    weak = np.where(mu[..., 0] < mu[..., 1], w[..., 0], w[..., 1])  # draw by draw
    low, high = np.quantile(weak, [0.025, 0.975])
    return low, high, az.rhat(weak)
    ### END SOLUTION

# %% check checking.summary points=2
hl.check("checking.summary", weak_summary)

# %% [markdown]
# ### Exercise 9.8 · `checking.weight`
#
# Sample your own model, with four chains of at least 1,000 draws, and give your function the draws. Put the interval's two
# ends in `weak_share`. Within 0.004 is close enough. PyMC may warn about R-hat. Ignore that only if this weight's R-hat is
# at most 1.01.

# %% answer checking.weight
### BEGIN SOLUTION: weak_share = ...
with mixture_model:
    mixture_idata = pm.sample(chains=4)

*weak_share, r_hat = weak_summary(mixture_idata.posterior["w"].values, mixture_idata.posterior["mu"].values)
print(np.round(weak_share, 3), np.round(r_hat, 3))
### END SOLUTION

# %% check checking.weight
hl.check("checking.weight", weak_share)

# %% [markdown]
# ## 4. Is it better? Is it right?
#
# A likelihood does not care about labels, so the recorded run will serve as it is.

# %% demo
first, second = (
    stats.betabinom.pmf(hits, at_bats, m * mixture_kappa, (1 - m) * mixture_kappa) for m in (mu0, mu1)
)
mixture_loo = loo(np.log(w0 * first + (1 - w0) * second))
az.compare({"one Beta": one_beta_loo, "mixture": mixture_loo}, round_to=1)[["elpd", "elpd_diff", "dse"]]

# %% [markdown]
# One Beta trails by about 36 (`elpd_diff`), and the standard error of that difference (`dse`) is about 12. Three standard
# errors is good evidence. A gap under about 4, or under two standard errors, would not be. But LOO only ranks the models
# that enter. The winner has to be checked like any other.
#
# ### Exercise 9.9 · `checking.tails`
#
# This time we watch both tails. `w0`, `mu0`, `mu1` and `kappa` are columns of draws, and `w0` is the chance of label 0. For each
# row, simulate a season of new players from the mixture, one player for each entry of `at_bats`. Return two arrays, each with
# one count for every row: `low`, the players whose average is strictly below .100, and `high`, those strictly above .300.
#
# The check passes other players and other draws, so take all sizes from the arguments, and your random numbers from `rng`.

# %% answer checking.tails
def tail_counts(at_bats, w0, mu0, mu1, kappa, rng):
    """For each draw, a new season's numbers of players below .100 and above .300."""
    ### BEGIN SOLUTION
    kind_mean = np.where(rng.random((len(w0), len(at_bats))) < w0, mu0, mu1)
    rates = rng.beta(kind_mean * kappa, (1 - kind_mean) * kappa)
    averages = rng.binomial(at_bats, rates) / at_bats
    return np.sum(averages < 0.1, axis=1), np.sum(averages > 0.3, axis=1)
    ### END SOLUTION

# %% check checking.tails points=2
hl.check("checking.tails", tail_counts)

# %% [markdown]
# ### Exercise 9.10 · `checking.again`
#
# Run it on the real `at_bats`, with the 2,000 rows of `w0`, `mu0`, `mu1` and `mixture_kappa`, and look at both histograms.
# The real numbers are 43 and 26. Give the two posterior predictive p-values, the low tail's first. A season that ties with the real
# one counts. Within 0.035 is close enough.

# %% answer checking.again
### BEGIN SOLUTION: tail_p_values = ...
low_counts, high_counts = tail_counts(at_bats, w0, mu0, mu1, mixture_kappa, rng)
tail_p_values = np.mean(low_counts >= 43), np.mean(high_counts >= 26)
plt.hist([low_counts, high_counts], bins=np.arange(100), histtype="step", label=["below .100", "above .300"])
plt.gca().set(xlabel="players", ylabel="seasons")
plt.legend();
### END SOLUTION

# %% check checking.again
hl.check("checking.again", tail_p_values)

# %% [markdown]
# To see what is going on, plot the data against things that neither model used to explain a rate: each player's position,
# and how often he batted.

# %% demo
for is_pitcher, marker, label in [(False, ".", "other players"), (True, "x", "pitchers")]:
    these = batters[batters.pitcher == is_pitcher]
    plt.plot(these.at_bats, these.hits / these.at_bats, marker, markersize=5, label=label)
plt.gca().set(xlabel="at-bats", ylabel="batting average")
plt.legend(loc="lower right");

# %% [markdown]
# ### Question 9.11 · `checking.claim`
#
# A colleague writes: *"LOO prefers the mixture, so it is the true model. It proves that there are exactly two kinds of
# batter, and its weight tells us how many are pitchers."* Reply in four to six sentences, with numbers from your
# own results and from `batters`, whose column `pitcher` is true or false. Say what LOO does show,
# where the claim goes too far, and what you would fit next. (3 points)

# %% written checking.claim [markdown] points=3
# ### BEGIN SOLUTION
# **Model answer.** LOO shows that the mixture predicts a new player better than one Beta does, by about 36 with a standard
# error of 12, but it says nothing about models that we did not try. The mixture still fails a predictive check: it expects
# about 66 players above .300, and there were 26. Its components are a device for bending the population's shape, and need
# not be real kinds. The weak one holds 4% to 10% of the players, while 14% are pitchers, partly because the better pitchers look
# like ordinary batters. I would next let the mean depend on position and on the number of at-bats, and repeat both checks.
#
# **Rubric.** One point for each:
# - says that LOO is only a comparison, and cites the check that the mixture fails;
# - separates components from real kinds, for example by setting the weight against the share of pitchers;
# - proposes a model that uses position or at-bats.
# ### END SOLUTION

# %% [markdown]
# <details><summary>Once you have replied: what the plot shows, and what becomes of Nova</summary>
#
# The shelf is **pitchers**, Nova among them, who are hired to throw. (The cross at 326 at-bats is Ohtani, who was also a hitter.)
# There are 88 pitchers in all. Of the 36 players whom the mixture thinks more likely weak than not, 34 are pitchers.
#
# The cloud also climbs to the right, because good batters are picked to bat more. Both models assume that a rate has nothing to do with
# its number of at-bats. So they give the part-timers too much talent, and with luck many of those would pass .300. That is why the mixture,
# which mends the low tail, still fails in the high one.
# A model that knows Nova's position and at-bats puts him near .12.
#
# </details>
#
# So **do not believe the .197**. Its interval allowed for luck, but not for a wrong model. The mixture gives Nova a 95% interval of .05 to .11,
# and the same warning applies to that.
#
# ## 5. Inside a sampler
#
# This is a good place for a break. Unlike NUTS, lesson 07's Gibbs sampler can keep the labels. Given them, the mixture falls
# apart into two ordinary hierarchies, so the full conditionals hardly change. We write them with $\mu$ and $\kappa$.
# Let $m_k$ be the number of players with label $k$.
#
# | Unknown | Full conditional | What is new |
# |---|---|---|
# | $\theta_j$ | $\text{Beta}\big(z_j + \mu_{c_j} \kappa,\ N_j - z_j + (1 - \mu_{c_j}) \kappa\big)$ | It uses his own component. |
# | $\mu_k$ | $\propto p(\mu_k) \prod_{j:\ c_j = k} \text{Beta2}(\theta_j \mid \mu_k, \kappa)$ | Only its $m_k$ members count. It still needs a Metropolis step. |
# | $\kappa$ | $\propto p(\kappa) \prod_j \text{Beta2}(\theta_j \mid \mu_{c_j}, \kappa)$ | Everyone counts, each with his own mean. Metropolis again. |
# | $w_0$ | $\text{Beta}(2 + m_0,\ 2 + m_1)$ | The labels are its coin tosses. |
#
# ### Exercise 9.12 · `checking.label`
#
# Derive the missing row from section 3's model. Return the probability that a player's label is 0, given **everything** else,
# including his rate `theta`. `w` and `mu` are arrays of two, and the rest are numbers. Then try it on exercise 9.5's
# population, at rates that are typical of each kind. How often would this step change a label?

# %% answer checking.label
def label_chance(theta, z, n, w, mu, kappa):
    """The full conditional probability that this player's label is 0."""
    ### BEGIN SOLUTION
    support = w * stats.beta.pdf(theta, mu * kappa, (1 - mu) * kappa)  # the Binomial does not hold the label
    return support[0] / support.sum()
    ### END SOLUTION

# %% check checking.label points=2
hl.check("checking.label", label_chance)

# %% [markdown]
# ### Checking the code
#
# How would you test such a sampler, with no exact answer to hand? Draw a true value from the prior, simulate data from it,
# and fit. If the code is right, the truth is just one more draw from that posterior, so its **rank** among the draws is
# equally likely to be anything. Repeating this is **simulation-based calibration** (SBC). Here it is for one simulated
# player with 30 at-bats, with the right update and with one that uses at-bats in place of outs.

# %% demo
truth = rng.beta(5, 15, size=(5000, 1))  # 5,000 worlds from the prior
z = rng.binomial(30, truth)
updates = {"right": (5 + z, 15 + 30 - z), "at-bats in place of outs": (5 + z, 15 + 30)}

fig, axes = plt.subplots(1, len(updates), figsize=(9, 2.6), sharey=True)
for ax, (title, (a, b)) in zip(axes, updates.items(), strict=True):
    ranks = np.sum(rng.beta(a, b, size=(5000, 99)) < truth, axis=1)
    ax.hist(ranks, bins=np.arange(0, 101, 10))
    ax.set(title=title, xlabel="draws below the truth, of 99", ylabel="worlds")

# %% [markdown]
# The right code is flat. The bug makes the estimates too low, so the truth ranks high. Flat is not proof: a program that
# ignored the data would pass. With MCMC, thin the draws first, and rank something that has no label.
#
# SBC never saw the real season. Our one-Beta fit would pass it. **SBC checks the code, and a predictive check tests the model.**
#
# ### Exercise 9.13 · `checking.ranks`
#
# A third program reads its data twice, so that all hits and outs are doubled. What will its histogram look like? Decide
# first, and then add it to `updates`.
#
# - **(a)** Flat, since the raw average is unchanged.
# - **(b)** A hump in the middle.
# - **(c)** High at both ends.
# - **(d)** A steady slope down from left to right.

# %% answer checking.ranks
### BEGIN SOLUTION: rank_shape = ...
rank_shape = "c"
### END SOLUTION

# %% check checking.ranks
hl.check("checking.ranks", rank_shape)

# %% [markdown]
# ## 6. Your turn: the rats
#
# In `hl.load("rat_tumours")`, 14 of the 71 experiments found no `tumours` among their `rats`. Is that a second kind of
# experiment, or could one Beta have made them?
#
# ### Exercise 9.14 · `checking.zeros`
#
# Fit one Beta, with the priors that lesson 03 gave these rats: $\mu \sim \text{Beta}(1.5,\ 1.5)$ and $\kappa \sim \text{Gamma}(0.1,\ 0.1)$ (shape and rate). Make
# 20,000 replications, each with its own posterior draw and 71 **new** experiments of the real sizes. Put each one's number of
# experiments with no tumours in `zero_counts`, and look at the histogram.

# %% answer checking.zeros
### BEGIN SOLUTION: zero_counts = ...
rats = hl.load("rat_tumours")
rat_fit = hl.fit_binomial(rats.tumours, rats.rats, mu=stats.beta(1.5, 1.5), kappa=stats.gamma(0.1, scale=10))
rat_draws = rat_fit.sample(20_000, seed=rng).posterior
rat_mu, rat_kappa = (rat_draws[name].values.reshape(-1, 1) for name in ["mu", "kappa"])
rat_rates = rng.beta(rat_mu * rat_kappa, (1 - rat_mu) * rat_kappa, size=(len(rat_mu), len(rats)))
zero_counts = np.sum(rng.binomial(rats.rats, rat_rates) == 0, axis=1)
plt.hist(zero_counts, bins=np.arange(30));
### END SOLUTION

# %% check checking.zeros points=2
hl.check("checking.zeros", zero_counts)

# %% [markdown]
# ### Exercise 9.15 · `checking.rats`
#
# Give the posterior predictive p-value for the number of zeros. Within 0.015 is close enough. Then, unmarked, choose a
# statistic of your own that a few very high rates would upset. Does the model pass that too?

# %% answer checking.rats
### BEGIN SOLUTION: zeros_p_value = ...
zeros_p_value = np.mean(zero_counts >= 14)
### END SOLUTION

# %% check checking.rats
hl.check("checking.rats", zeros_p_value)

# %% [markdown]
# ## Recap
#
# | Tool | Its question | Its blind spot |
# |---|---|---|
# | R-hat, ESS, divergences | Did the sampler explore this posterior? | A wrong model |
# | SBC | Are the code's posteriors calibrated? | The real data |
# | Predictive check | Could this model have made my data? | Features that I did not test |
# | LOO | Which of these models predicts best? | They may all be bad |
#
# - Replicate **new groups** to test a population. Leave out whatever you will have to predict, and read **Pareto k**.
# - An interval is only as good as its model. One Beta's for Nova started at .149, and that model failed the first check that we tried.
# - A **mixture** shrinks each group towards its own kind. Its labels mean nothing, so report what does not depend on them.
#
# Keep mixtures for kinds that you cannot observe. When you know what makes groups differ, put it in the model.
# [Lesson 10](10_regression.ipynb) puts predictors into a hierarchy.
#
# **Further reading**
#
# - Gabry, Simpson, Vehtari, Betancourt and Gelman (2019), "Visualization in Bayesian workflow", *Journal of the Royal
#   Statistical Society A* 182.
# - Vehtari, Gelman and Gabry (2017), "Practical Bayesian model evaluation using leave-one-out cross-validation and WAIC",
#   *Statistics and Computing* 27.
# - Talts and others (2018), "Validating Bayesian inference algorithms with simulation-based calibration", arXiv:1804.06788.
# - Robinson (2017), "Understanding mixture models and expectation-maximization (using baseball statistics)", *Variance
#   Explained*, which finds the pitchers in career records. Our data are from mlb.com, by way of the R package openintro.

# %% demo
hl.progress("09_checking_and_mixtures")
