"""The exercises of 09_checking_and_mixtures on the mixture itself: its estimates, its model and its labels."""

from functools import partial
from typing import Any

import numpy as np
import pymc as pm
from scipy import stats

from hierlab.checks import Exercise, Function, Mistake, Mixture, Unknown

from .batters import AT_BATS, HITS


def _own_means(z: int, n: int, mu: Any, kappa: float) -> Any:
    return (z + mu * kappa) / (n + kappa)


def _evidence(z: int, n: int, mu: Any, kappa: float) -> Any:
    return stats.betabinom.pmf(z, n, mu * kappa, (1 - mu) * kappa)


def mixture_estimate(z: int, n: int, w: Any, mu: Any, kappa: float) -> Any:
    return np.average(_own_means(z, n, mu, kappa), weights=w * _evidence(z, n, mu, kappa))


def player_and_mixture(rng: np.random.Generator) -> tuple[Any, ...]:
    n, first = int(rng.integers(15, 60)), round(rng.uniform(0.05, 0.4), 2)
    mu = rng.permutation([rng.uniform(0.08, 0.14), rng.uniform(0.2, 0.3)]).round(2)
    return int(rng.binomial(n, 0.17)), n, np.array([first, 1 - first]), mu, float(rng.integers(20, 90))


def _first_share(weights: Any) -> Any:
    return weights[0] / weights.sum()


def label_chance(theta: float, z: int, n: int, w: Any, mu: Any, kappa: float) -> Any:
    return _first_share(w * stats.beta.pdf(theta, mu * kappa, (1 - mu) * kappa))


def rate_player_and_mixture(rng: np.random.Generator) -> tuple[Any, ...]:
    return round(rng.uniform(0.12, 0.22), 3), *player_and_mixture(rng)


def mixture_model(
    shapes: Any = lambda mu, kappa: (mu * kappa, (1 - mu) * kappa),
    a: float = 2,
    n: Any = AT_BATS,
    form: str = "mixture",
) -> pm.Model:
    with pm.Model() as model:
        w = pm.Dirichlet("w", a=[a, a])
        mu = pm.Beta("mu", alpha=2, beta=6, shape=2)
        kappa = pm.LogNormal("kappa", mu=5, sigma=1)
        if form == "averaged":
            pm.BetaBinomial("z", *shapes(w @ mu, kappa), n=n, observed=HITS)
        elif form == "points":
            pm.Mixture("z", w, pm.Binomial.dist(n=n[:, None], p=mu), observed=HITS)
        else:
            pm.Mixture("z", w, pm.BetaBinomial.dist(*shapes(mu, kappa), n=n[:, None]), observed=HITS)
    return model


ESTIMATE = Exercise(
    "checking.estimate",
    expects=Function(mixture_estimate, cases=player_and_mixture),
    mistakes=[
        Mistake(
            lambda z, n, w, mu, kappa: w @ _own_means(z, n, mu, kappa),
            "The weights are still w, the chances before we saw him bat. His record says which kind he is.",
        ),
        Mistake(
            lambda z, n, w, mu, kappa: mixture_estimate(z, n, np.ones(2), mu, kappa),
            "His record now counts, but w has gone. A rare kind of player needs more evidence.",
        ),
        Mistake(
            lambda z, n, w, mu, kappa: w * _evidence(z, n, mu, kappa) @ _own_means(z, n, mu, kappa),
            "Your two weights do not add up to 1. Bayes' rule has a denominator.",
        ),
        Mistake(
            lambda z, n, w, mu, kappa: np.average(
                _own_means(z, n, mu, kappa), weights=w * stats.binom.pmf(z, n, mu)
            ),
            "A Binomial supposes that everyone in a component has the same rate. Their rates vary around mu.",
        ),
        Mistake(
            lambda z, n, w, mu, kappa: _own_means(z, n, mu, kappa)[np.argmax(w * _evidence(z, n, mu, kappa))],
            "You picked the likelier component. Average over both, since we cannot be sure.",
        ),
    ],
    hints=[
        "`w` is a prior over the two components. What is the posterior, once he has z hits in n?",
        "The likelihood of a component is the probability of z under its Beta-binomial: `stats.betabinom.pmf`.",
    ],
    insight="Nova is now at .080. Each player is pulled towards the kind of player that he resembles.",
)

MODEL = Exercise(
    "checking.model",
    expects=Mixture(
        mixture_model,
        unknowns={
            "w": Unknown("unit", (0.05, 0.4)),
            "mu": Unknown("unit", (0.05, 0.4)),
            "kappa": Unknown("positive", (30, 600)),
        },
        weight="w",
        means="mu",
    ),
    mistakes=[
        Mistake(
            partial(mixture_model, lambda mu, kappa: (mu, kappa)),
            "mu and kappa are being used as the two shapes, alpha and beta. They are the mean and concentration.",
        ),
        Mistake(
            partial(mixture_model, lambda mu, kappa: ((1 - mu) * kappa, mu * kappa)),
            "alpha and beta have changed places, so mu is the chance of an out.",
        ),
        Mistake(
            partial(mixture_model, form="averaged"),
            "That is one Beta at the average of the two means. A mixture averages the probabilities of the data.",
        ),
        Mistake(
            partial(mixture_model, form="points"),
            "Your components are Binomials, so kappa does nothing and players of one kind are identical.",
        ),
        Mistake(
            partial(mixture_model, n=AT_BATS - HITS),
            "`n` has been given the outs. It is all the at-bats.",
        ),
        Mistake(
            partial(mixture_model, a=1),
            "The prior on w is flat. The exercise has a 2 for each component.",
        ),
    ],
    hints=[
        "Three priors, then a list of two components, then `pm.Mixture`. `shape=2` makes `mu` a pair.",
        "Component k is `pm.BetaBinomial.dist(n=at_bats, alpha=..., beta=...)`, built from `mu[k]` and `kappa`.",
    ],
    insight="The labels and the θs are both averaged out, which leaves four free numbers for 645 players.",
)

LABEL = Exercise(
    "checking.label",
    expects=Function(label_chance, cases=rate_player_and_mixture),
    mistakes=[
        Mistake(
            lambda theta, z, n, w, mu, kappa: _first_share(w * _evidence(z, n, mu, kappa)),
            "That averages theta out. A full conditional takes theta as given: which factors then hold the label?",
        ),
        Mistake(
            lambda theta, z, n, w, mu, kappa: _first_share(
                w * theta ** (mu * kappa - 1) * (1 - theta) ** ((1 - mu) * kappa - 1)
            ),
            "The Beta's normalising factor is missing. It differs between the components, so it does not cancel.",
        ),
        Mistake(
            lambda theta, z, n, w, mu, kappa: label_chance(theta, z, n, np.ones(2), mu, kappa),
            "The label's own prior, w, is missing.",
        ),
        Mistake(
            lambda theta, z, n, w, mu, kappa: _first_share(
                w * stats.beta.pdf(theta, mu * kappa + z, (1 - mu) * kappa + n - z)
            ),
            "That Beta is theta's own full conditional. The label's comes from the factors of the model.",
        ),
        Mistake(lambda *case: 1 - label_chance(*case), "That is the probability of component 1."),
        Mistake(
            lambda theta, z, n, w, mu, kappa: (
                w[0] * stats.beta.pdf(theta, mu[0] * kappa, (1 - mu[0]) * kappa)
            ),
            "That is only proportional to the probability. The two labels' probabilities must add up to 1.",
        ),
    ],
    hints=[
        "Write out the model's three lines for one player, and keep the factors in which his label appears.",
        "Evaluate their product for label 0 and for label 1, and rescale the two to add up to 1.",
    ],
    insight="z and n drop out. Once θ is given, the hits have nothing more to say about the label. "
    "But θ was drawn to suit the present label, so with components this far apart a label rarely changes. "
    "That is why summing the labels out samples better.",
)
