"""Exercises answered with a number or an array."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np

from .exercise import Kind, Observation, Probe
from .numbers import as_array, brief, close, describe_shape, labels_of, order_by

THREE_FIGURES = 0.0051
"""The most that rounding to three significant figures can change a number, as a share of it."""


@dataclass(frozen=True)
class Value(Kind):
    """Numbers that are right to three significant figures, or to `within` where a prompt allows simulation.

    `reference` and each mistake compute their numbers when called. Whole numbers must be exact.
    An answer that carries the `labels` may have them in any order.
    """

    reference: Callable[[], Any]
    _: KW_ONLY
    within: float = 1e-12
    labels: Sequence[Any] = ()

    def probe(self, seed: int) -> Probe:
        return partial(_observe, self.labels)

    def matches(self, seen: Observation, target: Callable[[], Any], seed: int) -> bool:
        return self._close(seen["numbers"], target())

    def explain(self, seen: Observation, seed: int) -> str:
        numbers, wanted = np.array(seen["numbers"]), np.squeeze(self.reference())
        if numbers.shape != wanted.shape:
            return (
                f"You gave {describe_shape(numbers.shape)}, "
                f"and the exercise asks for {describe_shape(wanted.shape)}."
            )
        if not np.isfinite(numbers).all():
            return "Your answer holds nan or inf. Look for a division by zero or a parameter out of range."
        if self._close(numbers / 100, wanted):
            return "That is a percentage. Give a proportion, between 0 and 1."
        near = wanted.dtype.kind == "f" and close(numbers, wanted, rtol=0.05, atol=self.within)
        if numbers.ndim == 1 and not near and self._close(np.sort(numbers), np.sort(wanted)):
            return (
                "These look like the right numbers in another order. The exercise says which order it wants."
            )
        if numbers.ndim == 0 and 0 < wanted < 1 and numbers > 100:
            return f"{numbers:,.0f} looks like a count. The exercise asks for a proportion."
        if wanted.dtype.kind == "i" and np.any(numbers % 1):
            return f"{brief(numbers)} is not a whole number, and the exercise asks for a count."
        if numbers.ndim == 1 and np.isclose(wanted.sum(), 1) and self._close(numbers / numbers.sum(), wanted):
            return "These have the right proportions but do not add up to 1. One step is missing."
        if near:
            return (
                f"{brief(numbers)} is near the answer, but not near enough. Look for a small slip, "
                "or for rounding, too few draws or a coarse approximation along the way."
            )
        if numbers.ndim == 1:
            off = [i for i in range(numbers.size) if not self._close(numbers[i], wanted[i])]
            if len(off) <= numbers.size / 2:
                return (
                    f"{numbers.size - len(off)} of your {numbers.size} numbers agree with ours. "
                    f"The first that does not is {brief(numbers[off[0]])}, at index {off[0]}."
                )
        return f"{brief(numbers)} is not the answer. Compare each step with what the exercise asks for."

    def example(self, target: Callable[[], Any]) -> Any:
        return target()

    def _close(self, numbers: Any, wanted: Any) -> bool:
        whole = np.asarray(wanted).dtype.kind in "iub"
        rounding = (
            0 if whole else THREE_FIGURES * np.abs(np.nan_to_num(np.squeeze(wanted), posinf=0, neginf=0))
        )
        return close(numbers, wanted, rtol=0, atol=np.maximum(self.within, rounding))


def _observe(labels: Sequence[Any], answer: Any) -> Observation:
    numbers = as_array(answer, "Your answer")
    order = order_by(labels_of(answer), labels)
    return {"numbers": (numbers[order] if order else numbers).tolist()}
