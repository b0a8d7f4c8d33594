"""The exercises of 10_regression that predict a home, in a known county or a new one."""

from functools import cache, partial
from typing import Any

import numpy as np
from scipy import stats

from hierlab.checks import Exercise, Function, Link, Mistake, Simulation, Simulator

from .predictions import recorded, simulated

NEW_URANIUM = -0.7


def over_limit(limit: float, x: int, alpha: Any, beta: Any, sigma: Any) -> Any:
    return stats.lognorm.sf(limit, sigma, scale=np.exp(alpha + beta * x)).mean()


def limit_and_draws(rng: np.random.Generator, x: int | None = None) -> tuple[Any, ...]:
    draws = rng.normal(1.6, 0.3, 200), rng.normal(-0.7, 0.1, 200), rng.uniform(0.6, 0.9, 200)
    return float(rng.integers(2, 9)), int(rng.integers(2)) if x is None else x, *draws


def new_county(*steps: str, u: float = NEW_URANIUM, x: int = 0, **options: Any) -> Any:
    """The line at uranium `u` and floor `x`, plus a normal step for each of the spreads that `steps` names."""
    run = recorded("radon_uranium")
    line = run["mu"] + run["gamma"] * u + run["beta"] * x
    return simulated(line, [run[name] for name in steps], **options)


@cache
def new_county_and_home() -> dict[str, Any]:
    return {"new_alpha": new_county("tau"), "new_home": new_county("tau", "sigma", x=1)}


def _county_line(values: Any) -> Any:
    run = recorded("radon_uranium")
    return run["mu"] + run["gamma"] * NEW_URANIUM


def _ground_floor(values: Any) -> Any:
    return values["new_alpha"] + recorded("radon_uranium")["beta"]


def county_and_home(
    u: float, mu: Any, gamma: Any, beta: Any, tau: Any, sigma: Any, rng: np.random.Generator, slip: str = ""
) -> tuple[Any, Any]:
    """A `slip` starts the home from the "line" or "another county", or gives it the county's "same step"."""
    line, (county_step, home_step, other_step) = mu + gamma * u, rng.normal(size=(3, len(mu)))
    alpha = line + tau * county_step
    start = {"line": line, "another county": line + tau * other_step}.get(slip, alpha)
    return alpha, start + beta + sigma * (county_step if slip == "same step" else home_step)


def _step(values: Any) -> Any:
    return values - np.median(values, axis=1, keepdims=True)


def unlike_draws(rng: np.random.Generator) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """In each draw of (mu, gamma, beta, tau, sigma), the two spreads stand in another ratio."""
    middle = np.array([[1, 0.4, -0.3, 0.2, 0.5], [2.5, 1.2, -1.5, 1.6, 0.25], [0.2, 0.8, -0.8, 0.7, 1.8]])
    draws = (middle * rng.uniform(0.9, 1.1, middle.shape)).round(2)
    return (round(rng.uniform(0.5, 0.8), 2),), tuple(draws.T)


def _with(**changes: Any) -> Any:
    """`county_and_home`, with each named argument replaced by a function of them all."""

    def changed(*arguments: Any) -> Any:
        given = dict(zip(["u", "mu", "gamma", "beta", "tau", "sigma", "rng"], arguments, strict=True))
        return county_and_home(**given | {name: change(given) for name, change in changes.items()})

    return changed


def _as_level(*given: Any) -> tuple[Any, Any]:
    alpha, home = county_and_home(*given)
    return alpha, np.exp(home)


def _at_their_means(
    u: float, mu: Any, gamma: Any, beta: Any, tau: Any, sigma: Any, rng: np.random.Generator
) -> tuple[Any, Any]:
    return county_and_home(
        u, np.full_like(mu, mu.mean()), gamma.mean(), beta.mean(), tau.mean(), sigma.mean(), rng
    )


EXERCISES = [
    Exercise(
        "regression.over_limit",
        expects=Function(
            over_limit,
            cases=limit_and_draws,
            always=[limit_and_draws(np.random.default_rng(x), x) for x in (0, 1)],
        ),
        mistakes=[
            Mistake(
                lambda limit, x, alpha, beta, sigma: np.mean(alpha + beta * x > limit),
                "Both bugs remain. What units is the line in? And which argument is never used?",
            ),
            Mistake(
                lambda limit, x, alpha, beta, sigma: np.mean(alpha + beta * x > np.log(limit)),
                "The units are right, but this is the probability for the typical home. Homes scatter about the line.",
            ),
            Mistake(
                lambda limit, *rest: over_limit(np.exp(limit), *rest),
                "The scatter is there now, but you compare a log reading with a limit that is not a logarithm.",
            ),
            Mistake(
                lambda limit, x, *draws: over_limit(limit, x, *np.mean(draws, axis=1)),
                "You plugged in the posterior means. Find the probability in each draw, and then average.",
            ),
            Mistake(
                lambda limit, x, *draws: over_limit(limit, 0, *draws),
                "That is right for a basement, but the floor makes no difference to your answer.",
            ),
            Mistake(lambda *case: 1 - over_limit(*case), "That is the probability of being under the limit."),
        ],
        otherwise="Each draw has an `alpha`, a `beta` and a `sigma` of its own.",
        hints=[
            "There are two bugs. Compare the function with the picture: its axis, and its two curves.",
            "In each draw, a home's log radon is normal. `stats.norm.sf` gives the area above a point.",
        ],
        insight="In Lac Qui Parle, 70% for a basement and 37% for a ground floor: high, but far from certain.",
    ),
    Exercise(
        "regression.simulate",
        expects=Simulator(
            county_and_home,
            cases=unlike_draws,
            returns=["alpha", "home"],
            derived={
                "`home - alpha`": lambda alpha, home: home - alpha,
                "the county's step times its home's": lambda alpha, home: _step(alpha) * _step(home - alpha),
            },
        ),
        mistakes=[
            Mistake(
                _with(sigma=lambda given: np.hypot(given["sigma"], given["tau"])),
                "tau is counted twice. The county's step is already in `alpha`, and its homes scatter about that.",
            ),
            Mistake(
                partial(county_and_home, slip="another county"),
                "Your homes do not move with their counties. Each must start from the `alpha` that you return.",
            ),
            Mistake(
                partial(county_and_home, slip="line"),
                "Your homes start from the line, so their own county's step never reaches them.",
            ),
            Mistake(
                partial(county_and_home, slip="same step"),
                "The county and its home got the same random numbers. Each takes a step of its own.",
            ),
            Mistake(
                _with(tau=lambda given: 0),
                "`alpha` lies exactly on the line. Counties with the same uranium still differ.",
            ),
            Mistake(
                _with(sigma=lambda given: 0),
                "`home` is the county's typical ground floor. One home takes a step of its own from there.",
            ),
            Mistake(_with(beta=lambda given: 0), "Your home was measured in the basement."),
            Mistake(
                _with(tau=lambda given: given["tau"] ** 2, sigma=lambda given: given["sigma"] ** 2),
                "Your steps have variances for their sizes. `rng.normal` takes a standard deviation.",
            ),
            Mistake(_as_level, "`home` holds radon levels. The exercise asks for their logarithms."),
            Mistake(lambda *given: county_and_home(*given)[::-1], "`alpha` comes first, and `home` second."),
            Mistake(
                _with(u=lambda given: NEW_URANIUM),
                "Your county always has a log uranium of -0.7. Use the argument `u`.",
            ),
            Mistake(
                _at_their_means,
                "You averaged the draws first, which treats them as known. Each county needs its own draw.",
            ),
        ],
        otherwise="Compare each mean and spread with the model. Take all from that draw, and none from an average.",
        hints=[
            "Run the model forwards: the line for the counties, a county's step, the floor, and a home's step.",
            "Two calls of `rng.normal`, each given arrays of means and standard deviations.",
        ],
        insight="Three kinds of doubt reach the home: about the parameters, about its county, and its own scatter.",
    ),
    Exercise(
        "regression.new_county",
        expects=Simulation(
            new_county_and_home,
            min_ess=2000,
            links=[
                Link(
                    "new_alpha",
                    _county_line,
                    "`new_alpha` does not move with the draws of μ and γ. Did you plug in their means? "
                    "Simulate one county from each draw, in order.",
                ),
                Link(
                    "new_home",
                    _ground_floor,
                    "Your homes do not move with their counties. Each home must start from the `new_alpha` "
                    "that you drew for it, and not from the line or from another draw.",
                ),
            ],
        ),
        mistakes=[
            Mistake(
                lambda: {"new_alpha": new_county()},
                "`new_alpha` keeps too close to the line. Counties with the same uranium still differ, by τ.",
            ),
            Mistake(
                lambda: {"new_alpha": new_county("tau", u=0)},
                "`new_alpha` suits a county with a log uranium of 0. You know more about this one.",
            ),
            Mistake(
                lambda: {"new_home": new_county("tau", x=1)},
                "`new_home` is the county's typical ground floor. One home takes a step of its own from there.",
            ),
            Mistake(
                lambda: {"new_home": new_county("tau", "sigma")}, "`new_home` was measured in the basement."
            ),
            Mistake(
                lambda: {"new_home": new_county("tau", "sigma", x=1, scale=np.exp)},
                "`new_home` holds radon levels. The exercise asks for their logarithms.",
            ),
        ],
        otherwise="If your function has passed, check the order of its arguments, and the sign of the uranium.",
        hints=["Give your function the log uranium, the five arrays of draws and `rng`."],
        insight="Even here, the model expects 29% of basements and 8% of ground floors to be over the limit. The "
        "second is probably too low: with the ground floors' own scatter, it is about 13%. Without a single "
        "reading, the county has a standard deviation of 0.2, but one of its homes has 0.8.",
    ),
]
