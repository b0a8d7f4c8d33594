"""Exercises answered with a log density that is known only up to a constant, such as a full conditional."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .calls import Case
from .exercise import Observation
from .function import Function
from .numbers import brief, close, describe_shape
from .unknowns import Array

SLICES = 6


@dataclass(frozen=True)
class Conditional(Function):
    """A function that differs from `reference` by a term that does not involve its first argument.

    `cases` draws several values of the first argument, and then one value of each of the others. The answer is
    called with one number at a time, and only its changes along such a slice are judged.
    """

    def matches(self, seen: Observation, target: Callable[..., Any], seed: int) -> bool:
        if any(np.ndim(result) for result in seen["results"]):
            return False
        return self._first_miss(np.array(seen["results"], dtype=float), target, seed) is None

    def explain(self, seen: Observation, seed: int) -> str:
        cases = self._cases(seed)
        if shape := next((np.shape(result) for result in seen["results"] if np.ndim(result)), None):
            return (
                f"Your function returned {describe_shape(shape)}, and should return one. "
                "A product over the groups becomes a sum of logs."
            )
        results = np.array(seen["results"], dtype=float)
        if self._first_miss(np.log(results), self.reference, seed) is None:
            return "That is the density itself. Return its logarithm."
        if self._first_miss(-results, self.reference, seed) is None:
            return "That is minus the log density. It should be highest where the density is."
        if not np.isfinite(results).all():
            at = int(np.argmin(np.isfinite(results)))
            return (
                f"{self._spell(cases[at])} returned {results[at]}. Look for the log of something that is not "
                "positive, and add logs where you would multiply densities."
            )
        first, at = self._first_miss(results, self.reference, seed) or (0, 0)
        wanted = self.reference(*cases[at]) - self.reference(*cases[first])
        return (
            f"From {self._spell(cases[first])}, changing the first argument to {brief(cases[at][0])} should "
            f"change the result by {brief(wanted)}. Yours changes by {brief(results[at] - results[first])}. "
            "Check each term's distribution, and drop one only if it does not involve that argument."
        )

    def _slices(self, seed: int) -> list[list[Case]]:
        rng = np.random.default_rng(seed)
        drawn = [*(self.cases(rng) for _ in range(SLICES)), *self.always]
        return [[(float(value), *given) for value in values] for values, *given in drawn]

    def _cases(self, seed: int) -> list[Case]:
        return [case for cases in self._slices(seed) for case in cases]

    def _first_miss(self, results: Array, target: Callable[..., Any], seed: int) -> tuple[int, int] | None:
        """The positions of two calls on one slice whose results differ by the wrong amount."""
        anchors: list[int] = []
        for cases in self._slices(seed):
            anchors += [len(anchors)] * len(cases)
        wanted = np.array([target(*case) for case in self._cases(seed)])
        # Each side's change is taken first, or a huge constant would round away every difference.
        changes = zip(results - results[anchors], wanted - wanted[anchors], strict=True)
        misses = (at for at, pair in enumerate(changes) if not close(*pair, rtol=1e-7, atol=1e-6))
        return next(((anchors[at], at) for at in misses), None)
