"""The exercises of 09_checking_and_mixtures that use the mixture's draws, whose labels may have switched."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hierlab.checks import Exercise, Function, Mistake, Simulator, Value
from hierlab.checks.exercise import Observation
from hierlab.data.runs import worked_out

from .intervals import SHORTEST, shortest_interval
from .predictions import recorded

_ONE_LABEL = "It looks as if all the players in a season share one label. Each needs his own."
_FLIPPED = "The two kinds have each other's weights. `w0` is the chance of label 0, whose mean is `mu0`."


def _summary(weight: Any, outside: float = 0.025) -> Any:
    from arviz_stats.base import array_stats  # slow to import

    return np.array([*np.quantile(weight, [outside, 1 - outside]), array_stats.rhat(weight)])


def _weight_where(first: Any, w: Any) -> Any:
    return np.where(first, w[..., 0], w[..., 1])


def _weak(w: Any, mu: Any) -> Any:
    return _weight_where(mu[..., 0] < mu[..., 1], w)


def weak_summary(w: Any, mu: Any) -> Any:
    return _summary(_weak(w, mu))


def switching_chains(rng: np.random.Generator) -> tuple[Any, Any]:
    """The weights come in ties, so that every rule for a quantile agrees, and are exact in binary.

    They are skewed, to part the two kinds of interval, and pass one half, so the weaker kind is not the rarer.
    """
    steps = np.cumsum(rng.integers(1, 4, 60) + np.arange(60) ** 2 // 30) + rng.integers(50, 200)
    weak = rng.permutation(steps.repeat(10)).reshape(4, -1) / 4096
    means = np.sort(rng.uniform(0.05, 0.4, (*weak.shape, 2)))
    w, switched = np.stack([weak, 1 - weak], axis=-1), np.cumsum(rng.random(weak.shape) < 0.02, axis=1) % 2
    w, means = (np.where(switched[..., None], each[..., ::-1], each) for each in (w, means))
    return w, means


def weight_quantiles(*levels: float) -> Any:
    """Of the weight of the component with the lower mean."""
    return np.array([worked_out()["weak weight"][str(level)] for level in levels])


def mixture_tails(what: str = "p values") -> Any:
    return np.array(worked_out()["mixture tails"][what])


class _FromOwnRun(Value):
    def objection(self, seen: Observation, seed: int) -> str | None:
        run = recorded("batting_mixture")
        ours = np.quantile(np.where(run["mu0"] < run["mu1"], run["w0"], 1 - run["w0"]), [0.025, 0.975])
        if np.allclose(seen["numbers"], ours, rtol=0, atol=1e-7):
            return "The method is right, but this interval is the recorded run's. Sample your own model."
        return None


def _p_values_with_one_label_a_season() -> Any:
    """A season of the weaker kind alone always reaches the low count, and one of the other kind the high."""
    weak = weight_quantiles(0.5)[0]
    return np.array([weak, 1 - weak])


def tail_counts(
    at_bats: Any,
    w0: Any,
    mu0: Any,
    mu1: Any,
    kappa: Any,
    rng: np.random.Generator,
    *,
    skip: str = "",
    low: Callable[..., Any] = np.less,
    high: Callable[..., Any] = np.greater,
) -> tuple[Any, Any]:
    """The level to `skip` is each player's own "label", his "rate" or his "hits"."""
    size = len(w0), len(at_bats)
    mu = np.where(rng.random(w0.shape if skip == "label" else size) < w0, mu0, mu1)
    rates = mu if skip == "rate" else rng.beta(mu * kappa, (1 - mu) * kappa, size)
    averages = rates if skip == "hits" else rng.binomial(at_bats, rates, size) / at_bats
    return low(averages, 0.1).sum(axis=1), high(averages, 0.3).sum(axis=1)


def few_batters(rng: np.random.Generator) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """Averages at or just past .100 and .300 are common with these at-bats, and a small kappa makes rates matter.

    The at-bats rise, so it shows if the first players always get label 0.
    """
    middle = np.array([[0.2, 0.08, 0.3, 6], [0.3, 0.35, 0.1, 30], [0.7, 0.15, 0.25, 300]])
    draws = (middle * rng.uniform(0.9, 1.1, middle.shape)).round(2)
    return (np.repeat([10, 19, 20, 200], [7, 7, 2, 8]),), tuple(draws.T[..., None])


def _at_their_means(at_bats: Any, w0: Any, mu0: Any, mu1: Any, kappa: Any, rng: np.random.Generator) -> Any:
    return tail_counts(at_bats, np.full_like(w0, w0.mean()), mu0.mean(), mu1.mean(), kappa.mean(), rng)


EXERCISES = [
    Exercise(
        "checking.summary",
        expects=Function(weak_summary, cases=switching_chains),
        mistakes=[
            Mistake(
                lambda w, mu: _summary(w[..., 0]),
                "That is the weight of component 0, which is the weaker kind in only some of the draws.",
            ),
            Mistake(
                lambda w, mu: _summary(1 - _weak(w, mu)),
                "That is the weight of the component with the higher mean.",
            ),
            Mistake(
                lambda w, mu: _summary(w.min(axis=-1)),
                "That is the smaller weight. The kind with the lower mean need not be the rarer one.",
            ),
            Mistake(
                lambda w, mu: _summary(_weight_where(np.diff(mu.mean(axis=1)) > 0, w)),
                "You chose once for each chain. A chain can switch its labels as it goes, so choose in each draw.",
            ),
            Mistake(
                lambda w, mu: np.append(weak_summary(w, mu)[:2], _summary(w[..., 0])[2]),
                "The interval is right, but the R-hat is that of component 0's weight. Use one array for all three.",
            ),
            Mistake(
                lambda w, mu: np.append(shortest_interval(_weak(w, mu)), weak_summary(w, mu)[2]), SHORTEST
            ),
            Mistake(
                lambda w, mu: _summary(_weak(w, mu), 0.055),
                "That interval holds 89%, which is ArviZ's default. This exercise wants 95%.",
            ),
            Mistake(
                lambda w, mu: _summary(_weak(w, mu), 0.05),
                "That interval leaves 5% on each side, so it holds 90%.",
            ),
        ],
        otherwise="All three numbers describe the same array of weights, and `az.rhat` keeps its default method.",
        hints=[
            "`mu[..., 0]` holds component 0's mean, for every chain and draw. Where is it below component 1's?",
            "`np.where(condition, first_weight, second_weight)` chooses draw by draw.",
            "Give the result to `np.quantile`, and to `az.rhat`.",
        ],
        insight="Exchange the labels in any draw, and this weight stays as it was. So its R-hat means something.",
    ),
    Exercise(
        "checking.weight",
        expects=_FromOwnRun(lambda: weight_quantiles(0.025, 0.975), within=0.004),
        mistakes=[
            Mistake(
                lambda: 1 - weight_quantiles(0.975, 0.025),
                "That is the weight of the component with the higher mean.",
            ),
            Mistake(
                lambda: np.array([weight_quantiles(0.05)[0], 1 - weight_quantiles(0.05)[0]]),
                "This spans both components, because your chains label them differently. Choose in each draw.",
            ),
            Mistake(
                lambda: weight_quantiles(0.055, 0.945),
                "That interval holds only about 90%. ArviZ's default is 89%, and this exercise wants 95%.",
            ),
        ],
        hints=[
            '`idata.posterior["mu"].values` is an array in the form that your function takes.',
            "The draws can only be right if the model is, so pass its check first.",
        ],
        insight="Between about 4% and 10% of the players are of the weaker kind, whatever a chain calls it.",
    ),
    Exercise(
        "checking.tails",
        expects=Simulator(tail_counts, cases=few_batters, returns=["low", "high"]),
        mistakes=[
            Mistake(
                partial(tail_counts, skip="rate"),
                "The players of one kind are too much alike. Between the label and the hits, each needs a rate of "
                "his own, drawn with that row's `kappa`.",
            ),
            Mistake(partial(tail_counts, skip="label"), _ONE_LABEL),
            Mistake(
                partial(tail_counts, skip="hits"),
                "You counted true rates. The real season's numbers count batting averages, luck included.",
            ),
            Mistake(lambda at_bats, w0, *rest: tail_counts(at_bats, 1 - w0, *rest), _FLIPPED),
            Mistake(
                partial(tail_counts, low=np.less_equal),
                "`low` is too high. An average of exactly .100, such as 2 in 20, is not below .100.",
            ),
            Mistake(
                partial(tail_counts, high=np.greater_equal),
                "`high` is too high. An average of exactly .300, such as 6 in 20, is not above .300.",
            ),
            Mistake(
                partial(tail_counts, low=np.less_equal, high=np.greater_equal),
                "Both counts are too high. An average of exactly .100 or .300 belongs to neither tail.",
            ),
            Mistake(lambda *given: tail_counts(*given)[::-1], "`low` comes first, and `high` second."),
            Mistake(
                lambda at_bats, *rest: np.divide(tail_counts(at_bats, *rest), len(at_bats)),
                "These are shares of the players. The real season's numbers are counts.",
            ),
            Mistake(
                _at_their_means,
                "Every season comes from the average of the draws. Give each its own row. Where labels switch, "
                "that average describes neither kind.",
            ),
        ],
        otherwise="Each season uses its own row. In it, each player gets a label, then a rate, and then hits.",
        hints=[
            "There is one more level than in exercise 9.1: first choose each new player's component.",
            "`rng.random((len(w0), len(at_bats))) < w0` is True for component 0. `np.where` then picks the mean.",
            "Each player then needs his own rate and hits. Exactly .100 or .300 does not count.",
        ],
        insight="Every level of the model is there. The labels needed no repair, since each row is a whole population.",
    ),
    Exercise(
        "checking.again",
        expects=Value(mixture_tails, within=0.035),
        mistakes=[
            Mistake(_p_values_with_one_label_a_season, _ONE_LABEL),
            Mistake(partial(mixture_tails, "flipped"), _FLIPPED),
            Mistake(
                lambda: 1 - mixture_tails(),
                "These are the shares of seasons below the real counts. A p-value counts those at or above.",
            ),
            Mistake(
                lambda: np.abs([0, 1] - mixture_tails()),
                "Your second number is the share of seasons at or below the real count. That shows the same "
                "misfit, but a p-value counts those at or above.",
            ),
            Mistake(
                partial(mixture_tails, "expected"),
                "These are the expected counts. How often does each count reach the real one?",
            ),
        ],
        otherwise="The counts can only be right if your function is, so pass the last check first.",
        hints=[
            "Your function gives the counts, from `at_bats` and the four columns of draws.",
            "Each p-value is the share of the counts that are at least the real one.",
        ],
        insight="The p-values are about 0.15 and 1. The low tail is mended: 43 is within range. The high one is "
        "not: it expects about 66 players above .300. One Beta expected about 69, so our first statistic missed a "
        "second fault.",
    ),
]
