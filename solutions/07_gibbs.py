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
# # 07 · Gibbs sampling
#
# Three schools entered pupils for a GCSE exam. School A had 95 passes out of 120, B had 65 out of 99, and C had 71 out
# of 108. (These figures are an illustration. Real results come in section 6.) By now you could hand them to PyMC and
# get back thousands of draws. But a sampler is only a program, and programs have bugs.
#
# **Where do posterior draws come from? And if they were wrong, how would you know?**
#
# By the end of this lesson, in about 90 minutes, you will be able to:
#
# - derive a model's *full conditionals*, and spot a faulty derivation;
# - write a Metropolis-within-Gibbs sampler in a dozen lines of NumPy, and tune it;
# - test a sampler in ways that R-hat cannot.
#
# Have a pencil and paper ready. Give numbers to at least three significant figures, and never round inside a function.
# If you are stuck, run `hl.hint("...")` with the id in the exercise's heading.

# %% setup imports
import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pymc as pm
from scipy import stats
from scipy.special import betaln

import hierlab as hl

hl.setup_notebook()
rng = np.random.default_rng(7)
exams = hl.load("three_schools")
passes, pupils = exams.passes.to_numpy(), exams.pupils.to_numpy()

# %% [markdown]
# ## 1. One unknown at a time
#
# School $i$ of $N$ has $y_i$ passes among $n_i$ pupils, and a true pass rate $\theta_i$. (We borrow the letters of the
# derivation that you will check in section 2, so here $N$ counts groups, and not trials.) This is lesson 03's model,
# except that the priors go on the Beta's two shapes, $\alpha = \mu\kappa$ and $\beta = (1 - \mu)\kappa$:
#
# $$\begin{aligned}
# \alpha &\sim \text{Gamma}(2,\ 0.1) \\
# \beta &\sim \text{Gamma}(2,\ 0.1) \\
# \theta_i &\sim \text{Beta}(\alpha,\ \beta) \\
# y_i &\sim \text{Binomial}(n_i,\ \theta_i)
# \end{aligned}$$
#
# A Gamma with *shape* $a$ and *rate* $b$ has a density proportional to $x^{a - 1} e^{-bx}$, and SciPy takes the
# *scale*, $1 / b$. Here each prior has mean 20, and together they put $\kappa$ between about 11 and 88 (95%). That is a
# strong prior, but today we test the sampler. We can get this posterior exactly, which makes it a good test track.

# %% setup exact
prior = stats.gamma(2, scale=1 / 0.1)
fit = hl.fit_binomial(passes, pupils, groups=exams.school, alpha=prior, beta=prior)

# %% demo
exact = fit.sample(40_000, seed=7).posterior
alphas = (exact["mu"] * exact["kappa"]).values.ravel()
betas = ((1 - exact["mu"]) * exact["kappa"]).values.ravel()
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.4), sharex=True)
left.plot(alphas[:4000], betas[:4000], ".", color="silver", markersize=2)
looks = {6: {"color": "C0", "alpha": 0.6}, 20: {"edgecolor": "C1", "fill": False, "hatch": "///"}}
for level, look in looks.items():
    left.axhspan(level - 0.5, level + 0.5, zorder=3, **look)
    inside = alphas[abs(betas - level) < 0.5]
    right.hist(inside, bins=30, density=True, histtype="stepfilled", label=f"β near {level}", **look)
left.set(xlabel="α", ylabel="β", xlim=(0, 90), ylim=(0, 40), title="The exact posterior")
right.set(xlabel="α", ylabel="density", title="Two slices through it")
right.legend();

# %% [markdown]
# The posterior is a tilted cloud, and that is only two of its five dimensions. A *slice* through it is much simpler:
# one hump, in one dimension. These two fix only $\beta$. A slice that fixes **every other unknown** is called a **full
# conditional**.
#
# **Gibbs sampling** needs nothing else. Start anywhere. Replace one unknown by a draw from its full conditional, then
# the next, always using the newest values of the rest. One pass through all the unknowns is a **sweep**.
#
# Why does that work? Suppose that the current point is a draw from the posterior. Redrawing one coordinate from its own
# slice gives another draw from the posterior. So a chain that has reached the posterior stays there, and under mild
# conditions every chain reaches it. The early sweeps, on the way there, are the **warm-up**, which we discard.
#
# ### Finding a full conditional
#
# The posterior is proportional to the **joint density**, which is the model's lines multiplied together:
#
# $$\underbrace{\alpha^{2 - 1} e^{-0.1\alpha}}_{\text{prior of }\alpha} \;\;
# \underbrace{\beta^{2 - 1} e^{-0.1\beta}}_{\text{prior of }\beta} \;\; \prod_{i=1}^N \;
# \underbrace{\frac{\theta_i^{\alpha - 1} (1 - \theta_i)^{\beta - 1}}{B(\alpha, \beta)}}_{\text{population}} \;\;
# \underbrace{\theta_i^{y_i} (1 - \theta_i)^{n_i - y_i}}_{\text{likelihood}}.$$
#
# $B$ is the *Beta function*, which makes a Beta density's area 1, and `betaln` is its logarithm. We have left out
# factors with no unknown in them, such as the binomial coefficients. The recipe has two steps. **Keep the factors that
# contain your unknown, and drop the rest.** Then see whether you recognise what is left. For one $\theta_i$:
#
# $$p(\theta_i \mid \text{the rest}) \;\propto\; \theta_i^{\,y_i + \alpha - 1}\,(1 - \theta_i)^{\,n_i - y_i + \beta - 1},
# \qquad\text{which is}\quad \text{Beta}(y_i + \alpha,\ n_i - y_i + \beta).$$
#
# That is lesson 01's update, with the population as the prior.
#
# ### Exercise 7.1 · `gibbs.theta`
#
# A chain stands at $\alpha = 20$, $\beta = 15$, $\theta_A = 0.6$, $\theta_B = 0.7$ and $\theta_C = 0.5$. It is about to
# update $\theta_A$. What is the probability that the new value is above 0.75? Compute it without simulation.

# %% answer gibbs.theta
### BEGIN SOLUTION: above = ...
above = stats.beta(95 + 20, 120 - 95 + 15).sf(0.75)
### END SOLUTION

# %% check gibbs.theta
hl.check("gibbs.theta", above)

# %% [markdown]
# ## 2. A first sampler
#
# Here is a derivation for $\alpha$ that is in circulation. Read it critically.
#
# > Keep the prior of $\alpha$, and the powers of $\alpha$ in the population:
# >
# > $$p(\alpha \mid \text{the rest}) \;\propto\; \alpha^{2 - 1} e^{-0.1\alpha} \prod_i \theta_i^{\alpha - 1} \;\propto\; \alpha^{2 - 1} \exp\Big(-\alpha\,\big(0.1 - \textstyle\sum_i \log\theta_i\big)\Big).$$
# >
# > This is a Gamma with shape 2 and rate $0.1 - \sum_i \log\theta_i$. The same goes for $\beta$, with $1 - \theta_i$.
#
# All three are standard distributions, so the sampler is short. We run four chains, starting at 1, 10, 30 and 100.

# %% demo
def first_sampler(start, sweeps=2500):
    alpha, beta, kept = start, start, []
    for _ in range(sweeps):
        theta = rng.beta(passes + alpha, pupils - passes + beta)
        alpha = rng.gamma(2, scale=1 / (0.1 - np.log(theta).sum()))
        beta = rng.gamma(2, scale=1 / (0.1 - np.log(1 - theta).sum()))
        kept.append([alpha, beta, theta[0]])
    return kept[500:]  # without the warm-up

# %% demo
chains = np.array([first_sampler(start) for start in [1, 10, 30, 100]])  # chain, sweep, unknown
first = {"alpha": chains[..., 0], "beta": chains[..., 1], "theta_A": chains[..., 2]}
columns = ["mean", "sd", "mcse_mean", "ess_bulk", "ess_tail", "r_hat"]
az.summary(az.from_dict({"posterior": first}), round_to=2)[columns]

# %% [markdown]
# R-hat is 1.00, nearly every draw is an effective one, and each mean's Monte Carlo standard error, `mcse_mean`, is
# tiny. School A's rate, 0.79, looks sensible too.
#
# ### Exercise 7.2 · `gibbs.converged`
#
# These are the best diagnostics in the course so far. Before you read on: which claim do they support? Answer with a
# letter in quotes.
#
# - **(a)** The means differ from the posterior's only by Monte Carlo error.
# - **(b)** Much longer runs of this sampler would give much the same means.
# - **(c)** The means are decided by the data, and hardly at all by the priors.
# - **(d)** None, since the chains started too close together for R-hat to tell.

# %% answer gibbs.converged
### BEGIN SOLUTION: explanation = ...
explanation = "b"
### END SOLUTION

# %% check gibbs.converged
hl.check("gibbs.converged", explanation)

# %% [markdown]
# Here we can compare the draws with the exact posterior.

# %% demo
fig, axes = plt.subplots(1, 3, figsize=(9, 2.8))
shown = [
    ("α", first["alpha"], fit["alpha"], (0, 70)),
    ("school A's rate", first["theta_A"], fit.theta("A"), (0.6, 0.95)),
    ("a new school's rate", rng.beta(first["alpha"], first["beta"]), fit["theta_new"], (0, 1)),
]
for ax, (name, draws, truth, limits) in zip(axes, shown, strict=True):
    _, edges, _ = ax.hist(
        draws.ravel(), bins=40, range=limits, density=True, color="C1", alpha=0.5, label="first sampler"
    )
    ax.plot(edges, truth.pdf(edges), label="exact")
    ax.set(xlabel=name, yticks=[])
axes[0].legend();

# %% [markdown]
# <details><summary>What the comparison shows (open after 7.2)</summary>
#
# The chains have converged, but to some other distribution. The sampler puts $\alpha$ at 1.7 and $\beta$ at 0.5, where
# the exact means are 28.6 and 12.6. School A is only a little off, 0.79 against 0.77, because 120 pupils can speak for
# themselves. A new school has no pupils to hide behind. The sampler gives it a 36% chance of a pass rate above 0.95,
# and the exact answer is 0.1%.
#
# </details>
#
# ### Exercise 7.3 · `gibbs.alpha`
#
# **Find the bug** in the derivation, by applying the recipe to the joint density yourself. Then return the
# **logarithm** of the correct full conditional of $\alpha$, as one number. `alpha` and `beta` are positive numbers, and
# `theta` is an array of any length.
#
# You may keep or drop any term that does not involve $\alpha$. A sampler will call this function many thousands of
# times, so avoid `scipy.stats`, which is slow.

# %% answer gibbs.alpha
def log_alpha(alpha, beta, theta):
    """The log full conditional of alpha, up to a constant."""
    ### BEGIN SOLUTION
    log_prior = np.log(alpha) - 0.1 * alpha
    # B(α, β) contains α, and each school brings one.
    return log_prior + alpha * np.log(theta).sum() - len(theta) * betaln(alpha, beta)
    ### END SOLUTION

# %% check gibbs.alpha points=3
hl.check("gibbs.alpha", log_alpha)

# %% [markdown]
# ### Exercise 7.4 · `gibbs.beta`
#
# Now do the same for $\beta$. Note that it comes first among the arguments.

# %% answer gibbs.beta
def log_beta(beta, alpha, theta):
    """The log full conditional of beta, up to a constant."""
    ### BEGIN SOLUTION
    return log_alpha(beta, alpha, 1 - theta)  # β is to failing what α is to passing
    ### END SOLUTION

# %% check gibbs.beta
hl.check("gibbs.beta", log_beta)

# %% [markdown]
# ## 3. When you cannot draw from the slice
#
# The correct full conditionals of $\alpha$ and $\beta$ are not distributions with names, so NumPy cannot draw from
# them. But we can compute their height at any point, up to a constant, and that is enough for a **Metropolis step**:
#
# 1. **Propose** a new value, by adding normal noise to the current one.
# 2. If the density is higher there, **accept** it. If it is, say, 30% as high, accept it with probability 0.3.
# 3. Otherwise **stay**. The current value counts again, as the next draw.
#
# Only a ratio of two heights is used, so the unknown constant cancels. Try it on a density that we know, a Gamma(3, 1).

# %% demo
def walk(propose, steps=40_000):
    x, kept = 3.0, []
    for _ in range(steps):
        new = propose(x)
        if new > 0 and rng.random() < (new**2 * np.exp(-new)) / (x**2 * np.exp(-x)):
            x = new
        kept.append(x)
    return kept

# %% [markdown]
# For a positive quantity it is more natural to *multiply* by a random factor. The proposal is then never negative, and
# the same step suits a value of 3 or of 3,000.
#
# > **Predict.** Doubling will be exactly as likely as halving. Does the rule still work?

# %% demo
proposals = {"add noise": lambda x: x + 3 * rng.normal(), "multiply": lambda x: x * np.exp(rng.normal())}
fig, axes = plt.subplots(1, 2, figsize=(9, 2.8), sharey=True)
for ax, (name, propose) in zip(axes, proposals.items(), strict=True):
    _, edges, _ = ax.hist(
        walk(propose), bins=48, range=(0, 12), density=True, color="C1", alpha=0.5, label="draws"
    )
    ax.plot(edges, stats.gamma(3).pdf(edges), label="target")
    ax.set(title=name, xlabel="x", yticks=[])
axes[0].legend();

# %% [markdown]
# Adding works. Multiplying gives draws that are too small, with a mean of 2 where it should be 3.
#
# The rule needs a proposal that is as likely forwards as backwards. Multiplying is like that only on the scale of
# $\log x$, so the rule must be given the density of $\log x$. Equal steps on that scale, from 1 to 2 and from 10 to 20,
# cover ranges of $x$ whose width grows in proportion to $x$. So the density of $\log x$ is $p(x)$ **times** $x$, and
# that extra factor is called the **Jacobian**. With $z$ a standard normal draw, propose $x'$ and accept it with
# probability $r$, or always if $r > 1$:
#
# $$x' = x\, e^{\,\text{step}\, \times\, z}, \qquad r = \frac{p(x')\; x'}{p(x)\; x}.$$
#
# ### Exercise 7.5 · `gibbs.step`
#
# Make one such step from the positive number `current`, and return the chain's next value. `log_density` is a function
# that gives $\log p(x)$ up to a constant. Work with logs, since the check's density, like many real ones, is too small
# for a computer. Take your random numbers from `rng`.
#
# The check starts thousands of chains at exact draws from a density, and sees whether your step keeps them distributed
# that way. It tries more than one size of `step`.

# %% answer gibbs.step
def metropolis_step(current, log_density, step, rng):
    """The next value of a chain, by a Metropolis step on the log scale."""
    ### BEGIN SOLUTION
    proposal = current * np.exp(step * rng.normal())
    log_r = log_density(proposal) - log_density(current) + np.log(proposal / current)
    return proposal if np.log(rng.random()) < log_r else current
    ### END SOLUTION

# %% check gibbs.step points=3
hl.check("gibbs.step", metropolis_step)

# %% [markdown]
# ## 4. Metropolis within Gibbs
#
# A Metropolis step on a full conditional also keeps a posterior draw a posterior draw, so it can stand in for a direct
# draw. One step in each sweep is enough to be correct, though it mixes more slowly. This widget runs such a sampler,
# from a poor start. On the left and in the middle are the full conditionals. The middle curve is $p(x)$, so with the
# Jacobian $r$ is the ratio of its heights times $x' / x$.
#
# 1. Press **Next update** a dozen times. Which moves are horizontal, and which vertical? What happens after a rejection?
# 2. Press **Run to the end**. Try step sizes from 0.02 to 10. Which has the most proposals accepted? Which makes the
#    longest typical move?
# 3. Go back to 0.5, and try the other two proposals. One is wrong, and one is only slow. Which is which, and can you
#    rescue the slow one?

# %% demo
hl.widgets.gibbs_steps()

# %% [markdown]
# <details><summary>What you should have seen</summary>
#
# Updating $\alpha$ moves the chain sideways, and updating $\beta$ moves it up or down. A step of 0.02 has over 90%
# accepted, but it goes nowhere. A step of 10 is nearly always rejected. The best are 0.5 and 1, with under half
# accepted: for one unknown at a time, the usual advice is to aim for about 44%. Even then, a run this short can miss the
# mean of $\alpha$ by a few units.
#
# Without the Jacobian, the chain looks healthy but settles too low, near 17, and no step size cures it. Adding is
# correct, but 0.5 is a tiny amount to add to 29, and a step of 10 rescues it. **A poor step size costs time. A wrong
# formula costs the answer.**
#
# </details>
#
# ### Exercise 7.6 · `gibbs.sweep`
#
# Write one sweep: update all the $\theta$s, then $\alpha$, then $\beta$, and return the three in that order. Use your
# three functions, with a step of 0.5. `y` and `n` are arrays of passes and pupils, and the check will pass other
# schools' data. The old `theta` comes in as part of the chain's state. Does any update need it?
#
# To fix all but one argument of a function `f(x, b, c)`, write `lambda x: f(x, b, c)`.

# %% answer gibbs.sweep
def sweep(theta, alpha, beta, y, n, rng):
    """The next (theta, alpha, beta), by one sweep of Metropolis within Gibbs."""
    ### BEGIN SOLUTION
    theta = rng.beta(y + alpha, n - y + beta)
    alpha = metropolis_step(alpha, lambda a: log_alpha(a, beta, theta), 0.5, rng)
    beta = metropolis_step(beta, lambda b: log_beta(b, alpha, theta), 0.5, rng)  # the new α
    return theta, alpha, beta
    ### END SOLUTION

# %% check gibbs.sweep points=3
hl.check("gibbs.sweep", sweep)

# %% [markdown]
# ### Exercise 7.7 · `gibbs.run`
#
# Run four chains on `passes` and `pupils`, from different starts, and discard a warm-up of 500 sweeps from each. Make
# `by_hand` a dictionary like `first` in section 2: under `"alpha"` and under `"beta"`, an array with one row for each
# chain.
#
# The check compares both with the exact posterior, and asks for a bulk and a tail ESS of at least 400. About 12,000
# sweeps a chain, warm-up included, will do, from any starting `theta`. Look at your diagnostics as we did for `first`.

# %% answer gibbs.run
### BEGIN SOLUTION: by_hand = ...
def run_chain(start):
    theta, alpha, beta, kept = passes / pupils, start, start, []
    for _ in range(12_000):
        theta, alpha, beta = sweep(theta, alpha, beta, passes, pupils, rng)
        kept.append([alpha, beta])
    return kept[500:]


runs = np.array([run_chain(start) for start in range(5, 85, 20)])  # chain, sweep, unknown
by_hand = {"alpha": runs[..., 0], "beta": runs[..., 1]}
az.summary(az.from_dict({"posterior": by_hand}))
### END SOLUTION

# %% check gibbs.run points=2
hl.check("gibbs.run", by_hand)

# %% [markdown]
# ## 5. A second opinion
#
# Most models have no exact posterior. Then the best test of a sampler is another one that shares none of its algebra.
#
# ### Exercise 7.8 · `gibbs.model`
#
# Write section 1's model in PyMC, with the variables named `"alpha"`, `"beta"` and `"theta"`. Libraries differ over
# what a Gamma's arguments mean, so find out what PyMC's are.

# %% answer gibbs.model
with pm.Model(coords={"school": exams.school}) as exam_model:
    ### BEGIN SOLUTION: ...
    shape_a = pm.Gamma("alpha", alpha=2, beta=0.1)
    shape_b = pm.Gamma("beta", alpha=2, beta=0.1)
    rates = pm.Beta("theta", alpha=shape_a, beta=shape_b, dims="school")
    pm.Binomial("y", n=pupils, p=rates, observed=passes, dims="school")
    ### END SOLUTION

# %% check gibbs.model points=2
hl.check("gibbs.model", exam_model)

# %% [markdown]
# > **Predict.** Your sampler made over ten times as many draws as four chains of NUTS make by default. Which will have
# > the larger ESS?
#
# Now get the second opinion. In a new cell, sample `exam_model` with four chains and look at its `az.summary`. The
# difference between two independent means has a standard error of $\sqrt{\text{mcse}_1^2 + \text{mcse}_2^2}$. How
# many such standard errors lie between NUTS's mean of $\alpha$ and the one in `by_hand`? And the one in `first`?
#
# To compare with yours, here is a recorded run of NUTS on that model, with four chains of 1,000 draws.

# %% demo
az.summary(hl.load_run("three_schools"), round_to=1)[["mean", "sd", "mcse_mean", "ess_bulk", "ess_tail"]]

# %% [markdown]
# NUTS gives 27.9 and 12.2, against the exact 28.6 and 12.6. Correct samplers rarely differ by three standard errors,
# and the first sampler fails that test at a glance.
#
# The two ESSs are similar: NUTS needs about 4 draws for each effective one, and ours needs 50 or 60 sweeps. Gibbs moves
# only parallel to the axes, so it climbs the tilted cloud in small stairs. Even exact draws from each slice would need
# about 12 sweeps, and one Metropolis step, often rejected, achieves much less. A sweep is much cheaper than a NUTS
# draw, though. And it needs no gradient (the density's slope), so Gibbs can update whole-number unknowns, which NUTS
# cannot.
#
# ### Question 7.9 · `gibbs.review`
#
# Suppose that the first sampler's author replies: *"R-hat is 1.00, the ESS is in the thousands, and every school's
# estimate is close to its raw rate. A constant makes no difference."* Answer in three to five sentences. Say what is
# wrong with the derivation, why this evidence could not reveal it, and what test would. (3 points)

# %% written gibbs.review [markdown] points=3
# ### BEGIN SOLUTION
# **Model answer.** $B(\alpha, \beta)$ is a constant only while $\theta$ is the unknown. It changes with $\alpha$ and
# $\beta$, so their full conditionals must keep $B(\alpha, \beta)^{-N}$, and they are not Gammas. R-hat and ESS show
# only that the chains agree and mix, and all four chains share the bug. The schools look fine because about a hundred
# pupils each outweigh any population, but $\alpha$, $\beta$ and the prediction for a new school are far out. Compare
# those with the exact posterior or with NUTS: $\alpha$ should be near 28.6, and not 1.7.
#
# **Rubric.** One point for each:
# - says that the dropped factor depends on $\alpha$ and $\beta$;
# - explains why the diagnostics, or the schools' own estimates, cannot reveal the error;
# - proposes testing $\alpha$, $\beta$ or a new school against something independent: the exact posterior, another
#   sampler, or simulated data with known values.
# ### END SOLUTION

# %% [markdown]
# ## 6. Your turn: another model, and real schools
#
# ### Exercise 7.10 · `gibbs.tau`
#
# Here is the eight-schools model of lesson 04:
#
# $$\mu \sim \text{Normal}(0,\ 100), \quad \tau \sim \text{half-}t(4,\ \text{scale } 100), \quad
# \theta_j \sim \text{Normal}(\mu,\ \tau), \quad d_j \sim \text{Normal}(\theta_j,\ s_j).$$
#
# Return the log full conditional of $\tau$, up to a constant. `tau` is a positive number, `mu` is a number and `theta`
# is an array of any length. Ask yourself first why the function is not given the data. Speed does not matter here, so
# `scipy.stats` is welcome.

# %% answer gibbs.tau
def log_tau(tau, mu, theta):
    """The log full conditional of tau, up to a constant."""
    ### BEGIN SOLUTION
    # The data reach τ only through the θs. Each Normal density brings its own 1 / τ.
    return stats.t.logpdf(tau, df=4, scale=100) + stats.norm.logpdf(theta, mu, tau).sum()
    ### END SOLUTION

# %% check gibbs.tau points=2
hl.check("gibbs.tau", log_tau)

# %% [markdown]
# Now for real results: A-level chemistry in 1997, in the 6 schools of one local authority. A pass here is a grade from
# A to C. The schools entered from 6 to 78 pupils, and their results differ far more than our three did.

# %% setup chemistry
authority = hl.load("chem97").query("authority == 52")
chemistry_passes, entrants = authority.passes.to_numpy(), authority.entrants.to_numpy()

# %% demo
authority.set_index("school")[["passes", "entrants"]].T

# %% [markdown]
# ### Exercise 7.11 · `gibbs.new_school`
#
# Run one chain of your `sweep` on `chemistry_passes` and `entrants`. Use it to make `new_rates`, an array of posterior
# draws of the true pass rate at a **new** school in this authority. The check asks for an ESS of at least 400 in
# `new_rates`, and 10,000 sweeps after a warm-up of 500 will do. ($\alpha$ itself would need more.)

# %% answer gibbs.new_school
### BEGIN SOLUTION: new_rates = ...
theta, alpha, beta, new_rates = chemistry_passes / entrants, 10, 10, []
for _ in range(10_500):
    theta, alpha, beta = sweep(theta, alpha, beta, chemistry_passes, entrants, rng)
    new_rates.append(rng.beta(alpha, beta))  # a school with no results is a draw from the population
new_rates = np.array(new_rates[500:])
### END SOLUTION

# %% check gibbs.new_school points=2
hl.check("gibbs.new_school", new_rates)

# %% [markdown]
# ## Recap
#
# - A **full conditional** is the joint density with all but one unknown held fixed. Keep *every* factor that contains
#   that unknown, including those that were constants a moment ago.
# - **Gibbs sampling** draws from each full conditional in turn, always with the newest values.
# - Where you cannot draw directly, take a **Metropolis step**. On the log scale it needs a **Jacobian**.
# - Updating one unknown at a time is slow when the unknowns are strongly correlated.
# - Test a sampler against something **independent** of it, and look at the hyperparameters as well as the groups.
#
# That was one authority of 131. [Lesson 08](08_three_levels.ipynb) takes them all, with schools inside authorities
# inside a country.
#
# **Further reading**
#
# - Casella and George (1992), "Explaining the Gibbs sampler", *The American Statistician* 46.
# - Chib and Greenberg (1995), "Understanding the Metropolis-Hastings algorithm", *The American Statistician* 49.
# - Geweke (2004), "Getting it right: joint distribution tests of posterior simulators", *Journal of the American
#   Statistical Association* 99, on testing a sampler when there is no exact answer.

# %% demo
hl.progress("07_gibbs")
