"""Exercises answered with draws that the learner's own code made, and not PyMC."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from math import ceil, inf
from typing import Any

import numpy as np

from .chains import find_variables
from .draws import Draws
from .exercise import Observation, Probe
from .verdict import Unusable

KEPT = 20_000
"""Of each variable that a shortcut looks at. More are thinned."""
NEARLY = 3
"""A shortcut is blamed for draws that miss by up to so many times the tolerance."""


@dataclass(frozen=True)
class Shortcut:
    """A wrong way to make a variable's draws, which leaves their quantiles nearly right.

    `evidence` takes the draws in order, and gives their log likelihood ratio for the shortcut against the
    right way. Right draws that are independent exceed `limit` with probability at most exp(-limit).
    A shortcut that ties variables together has a tuple of names, and `evidence` takes the draws of each.
    """

    name: str | tuple[str, ...]
    evidence: Callable[..., float]
    message: str
    limit: float = 16

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,) if isinstance(self.name, str) else self.name


@dataclass(frozen=True)
class ByHand(Draws):
    """Draws that take none of the `shortcuts`. With `rows`, each chain is a row, and there are that many or more."""

    _: KW_ONLY
    shortcuts: Sequence[Shortcut] = ()
    rows: int = 0

    def probe(self, seed: int) -> Probe:
        kept = sorted({name for shortcut in self.shortcuts for name in shortcut.names})
        return partial(_observe, super().probe(seed), list(self.reference()), kept, self.rows)

    def objection(self, seen: Observation, seed: int) -> str | None:
        return self._likeliest(seen)[1] or None

    def explain(self, seen: Observation, seed: int) -> str:
        """Draws that are far out may suit a shortcut better than the right way, and yet suit neither."""
        evidence, message = self._likeliest(seen)
        entries = {
            name: [entry | {"ess": entry["ess"] / NEARLY**2} for entry in each]
            for name, each in seen["variables"].items()
        }
        if message and (evidence == inf or not self._misfit({"variables": entries}, self.reference())):
            return message
        return super().explain(seen, seed)

    def _likeliest(self, seen: Observation) -> tuple[float, str]:
        draws = {name: np.array(values) for name, values in seen["draws"].items()}
        found = [(each.evidence(*map(draws.get, each.names)), each) for each in self.shortcuts]
        return max(((weight, each.message) for weight, each in found if weight > each.limit), default=(0, ""))

    def _too_few(self, seen: Observation, exact: Mapping[str, Any]) -> str:
        ess, name = min((seen["variables"][name][0]["ess"], name) for name in exact)
        if ess >= self.min_ess:
            return ""
        return (
            f"{self._subject(name)} have an ESS of only {int(ess)} (the smaller of bulk and tail), and "
            f"{self.min_ess} is needed. Take more sweeps, give each the last one's result, and make `rng` only once."
            + " Are the columns of your table all draws of the quantity that was asked for?"
            * seen["columns"]
        )


def _observe(summary: Probe, names: list[str], kept: list[str], rows: int, answer: Any) -> Observation:
    seen, variables = summary(answer), find_variables(answer, names)
    seen["columns"] = False
    for name in names:
        # ArviZ's own arrays name their axes, so their order does not matter.
        shape: tuple[int, ...] = () if hasattr(variables[name], "coords") else np.shape(variables[name])
        seen["columns"] |= (tall := len(shape) == 2 and shape[0] > shape[1])
        if rows and tall:
            raise Unusable(
                f"`{name}` has shape {shape}, which ArviZ would read as {shape[0]:,} chains of {shape[1]} "
                "draw(s). It needs one row for each chain."
            )
        if shape and (chains := len(np.atleast_2d(np.squeeze(variables[name])))) < rows:
            raise Unusable(
                f"`{name}` has shape {shape}, which ArviZ would read as {chains} chain(s). Keep {rows} chains "
                "apart, one in each row, so that R-hat can compare them."
            )
        if rows > 1 and shape and _in_step(np.squeeze(variables[name])):
            raise Unusable(
                "Your chains rise and fall together, so they are not separate opinions. Is each one started "
                "from the same random seed?"
            )
    draws = {name: np.ravel(variables[name]).astype(float) for name in kept}
    return seen | {"draws": {name: each[:: ceil(len(each) / KEPT)].tolist() for name, each in draws.items()}}


def _in_step(chains: Any) -> bool:
    """Independent chains' moves agree in direction only by chance, however slowly they mix."""
    moves = np.sign(np.diff(chains))
    agreement = moves.sum(axis=0) ** 2 - np.abs(moves).sum(axis=0)  # added up over all the pairs of chains
    return bool(agreement.sum() > 6 * np.linalg.norm(agreement))
