"""Exercises answered with draws, which are judged against an exact distribution or a long run.

The share of draws below a point matches the exact probability p, give or take sqrt(p(1 - p) / ESS).
That holds for any shape of distribution, so kappa's long tail needs no special care.
A long run's own p has an error of the same form, and the two variances add.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from hierlab.data.runs import RECORDED

from .chains import as_chains, divergent_share, find_variables, levels, summarise
from .exercise import Kind, Observation, Probe
from .long_run import LongRun
from .verdict import Unusable

type Exact = Callable[[], Mapping[str, Any]]
"""Gives each variable's distribution (anything with `cdf` and `ppf`), or a list of them for a vector."""

STANDARD_ERRORS = 5.25
LEAST_ESS = 400
"""The floor on the effective sample size caps the tolerance: a poor sampler cannot pass by being noisy."""
MOST_ESS = 4000
"""Chains that creep into a tail overstate their ESS, so very long runs are not held to a finer standard."""


@dataclass(frozen=True)
class Draws(Kind):
    """Draws from the distributions that `reference` gives, as PyMC's result or as arrays.

    `min_ess` and `max_divergent` (a share of the draws) belong in the prompt. Setting `max_divergent`
    also demands a NUTS run. `independent` is for plain simulation, where every draw counts in full.
    `labels` names a vector's entries, so that their order does not matter.
    """

    reference: Exact
    _: KW_ONLY
    min_ess: int = LEAST_ESS
    max_divergent: float | None = None
    independent: bool = False
    labels: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def probe(self, seed: int) -> Probe:
        variables = {
            name: (self._subject(name), len(_entries(distribution)), self.labels.get(name, ()))
            for name, distribution in self.reference().items()
        }
        return partial(_observe, variables, self.min_ess, self.independent)

    def matches(self, seen: Observation, target: Exact, seed: int) -> bool:
        exact = target()  # a mistake may describe only the variables that give it away
        return not (self._too_few(seen, exact) or self._wrong_type(seen, exact) or self._misfit(seen, exact))

    def recognises(self, seen: Observation, mistake: Exact, seed: int) -> bool:
        """Draws that fit both the reference and a mistake that lies near it are not the ones to blame."""
        exact, wrong = self.reference(), mistake()
        right = {name: exact[name] for name in wrong}
        return self.matches(seen, lambda: wrong, seed) and not self.matches(seen, lambda: right, seed)

    def objection(self, seen: Observation, seed: int) -> str | None:
        if self.max_divergent is None:
            return None
        if seen["divergent"] is None:
            return "These draws carry no sampler statistics. Pass the whole result of `pm.sample`."
        if seen["divergent"] > self.max_divergent:
            return (
                f"{seen['divergent']:.2%} of the draws are divergent, and this exercise allows "
                f"{self.max_divergent:.2%}. More draws will not cure that. The sampler needs "
                "smaller steps or a form of the model that is easier to explore."
            )
        return None

    def explain(self, seen: Observation, seed: int) -> str:
        exact = self.reference()
        divergences = self.objection(seen, seed) if seen["divergent"] else None
        return (
            divergences
            or self._wrong_type(seen, exact)
            or self._too_few(seen, exact)
            or self._misfit(seen, exact)
        )

    def example(self, target: Exact) -> xr.DataTree:
        rng = np.random.default_rng(0)
        # Resampling a table of quantiles is far quicker than one root search per draw.
        grid, shape = (np.arange(500) + 0.5) / 500, (4, 2500 if self.independent else 1000)
        posterior = {}
        for name, distribution in {**self.reference(), **target()}.items():
            columns = [rng.choice(entry.ppf(grid), shape) for entry in _entries(distribution)]
            posterior[name] = (("chain", "draw", f"{name}_entry"), np.stack(columns, axis=-1))
        calm = xr.Dataset({"diverging": (("chain", "draw"), np.zeros(shape, dtype=bool))})
        return xr.DataTree.from_dict({"posterior": xr.Dataset(posterior), "sample_stats": calm})

    def _subject(self, name: str) -> str:
        return f"Your draws of `{name}`" if len(self.reference()) > 1 or self.labels else "Your draws"

    def _too_few(self, seen: Observation, exact: Mapping[str, Any]) -> str:
        ess, name = min((entry["ess"], name) for name in exact for entry in seen["variables"][name])
        if ess >= self.min_ess:
            return ""
        return (
            f"{self._subject(name)} are worth only {int(ess)} independent ones (the smaller of the bulk "
            f"and tail ESS), and {self.min_ess} are needed. The chains move slowly or disagree. Take more "
            "draws, and if a chain gets stuck, smaller steps."
        )

    def _wrong_type(self, seen: Observation, exact: Mapping[str, Any]) -> str:
        for name, distribution in exact.items():
            whole, counts = seen["variables"][name][0]["whole"], hasattr(_entries(distribution)[0], "pmf")
            if whole and not counts:
                return f"{self._subject(name)} are all whole numbers, like simulated data. Draw the parameter itself."
            if counts and not whole:
                return (
                    f"{self._subject(name)} are not all whole numbers, as counts must be. Is a step missing?"
                )
        return ""

    def _misfit(self, seen: Observation, exact: Mapping[str, Any]) -> str:
        for name, distribution in exact.items():
            entries = _entries(distribution)
            for i, (wanted, entry) in enumerate(zip(entries, seen["variables"][name], strict=True)):
                ess = entry["ess"] if self.independent else min(entry["ess"], MOST_ESS)
                if isinstance(wanted, LongRun):
                    ess = 1 / (1 / ess + 1 / wanted.ess)
                if how := _departure(entry, wanted, ess, levels(self.independent)):
                    label = f"{name}[{self.labels[name][i] if name in self.labels else i}]"
                    advice = (
                        "Is each unknown drawn afresh for every repeat, from the right distribution?"
                        if self.independent
                        else "They follow some other posterior: check the model and the data that produced them."
                    )
                    subject = self._subject(label if len(entries) > 1 else name)
                    return f"{subject} are {how}, by more than chance explains. {advice}"
        return ""


def _observe(
    wanted: Mapping[str, tuple[Any, ...]], least: int, independent: bool, answer: Any
) -> Observation:
    variables = find_variables(answer, list(wanted))
    if isinstance(answer, xr.DataTree) and RECORDED in answer.root.attrs:
        raise Unusable("That is a recorded run, from `hl.load_run`. Sample your own model.")
    seen: Observation = {"variables": {}, "divergent": divergent_share(answer)}
    for name, description in wanted.items():
        entries = as_chains(variables[name], *description)
        if entries[0].size < least:
            raise Unusable(
                f"That is {entries[0].size:,} draw(s), too few to judge. "
                "Pass the draws themselves, as many as the exercise asks for."
            )
        if len(first := entries[0]) > 1 and np.ptp(first) and np.array_equal(first[0], first[1]):
            raise Unusable(
                "Your chains are copies of each other. Is each one started from the same random seed?"
            )
        seen["variables"][name] = [summarise(chains, independent) for chains in entries]
    return seen


def _entries(distribution: Any) -> list[Any]:
    return distribution if isinstance(distribution, list) else [distribution]


def _departure(entry: Mapping[str, Any], exact: Any, ess: float, asked: Any) -> str:
    """How the draws differ from the exact distribution, or nothing if Monte Carlo error covers it."""
    quantiles, (under, up_to) = np.array(entry["quantiles"]), np.array(entry["shares"])
    if not np.all((under - 1e-9 <= asked) & (asked <= up_to + 1e-9)):
        raise ValueError("these are not the quantiles that the check asked for")
    below = quantiles - 1 if entry["whole"] else quantiles
    probabilities = np.clip(exact.cdf(np.array([below, quantiles])), 0, 1)
    # The arcsine gives a proportion the same standard error in the tails as in the middle.
    errors = 2 * np.sqrt(ess) * (np.arcsin(np.sqrt(probabilities)) - np.arcsin(np.sqrt(entry["shares"])))
    if np.all(np.abs(errors) <= STANDARD_ERRORS):
        return ""
    return direction(errors)


def direction(errors: Any) -> str:
    """Put into words how far draws lie above where they should, given a column for each quantile in order."""
    shift, stretch = errors.mean(), (errors[:, -2:].mean() - errors[:, :2].mean()) / 2
    if np.all(errors * np.sign(shift) > STANDARD_ERRORS):  # so far out that the errors say nothing of spread
        stretch = 0
    faults = {
        "too high" if shift > 0 else "too low": abs(shift),
        "too spread out" if stretch > 0 else "not spread out enough": abs(stretch),
    }
    return " and ".join(fault for fault, size in faults.items() if size > max(faults.values()) / 2)
