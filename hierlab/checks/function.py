"""Exercises answered with a function, which is called on inputs that the lesson never showed."""

import inspect
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np

from .calls import Case, failure, no_result, require_function
from .exercise import Kind, Observation, Probe
from .numbers import as_array, brief, close, describe_shape
from .verdict import Unusable

CALLS = 12


@dataclass(frozen=True)
class Function(Kind):
    """A function that returns what `reference` does.

    `cases` draws the arguments of one call, and `always` lists edge cases that must not be left to chance.
    """

    reference: Callable[..., Any]
    _: KW_ONLY
    cases: Callable[[np.random.Generator], Case]
    always: Sequence[Case] = ()

    def probe(self, seed: int) -> Probe:
        return partial(_observe, [(self._spell(case), case) for case in self._cases(seed)])

    def matches(self, seen: Observation, target: Callable[..., Any], seed: int) -> bool:
        return not any(self._misses(seen, target, seed))  # which stops at the first

    def explain(self, seen: Observation, seed: int) -> str:
        misses = list(self._misses(seen, self.reference, seed))
        case, result = misses[0]
        wanted = np.squeeze(self.reference(*case))
        call = self._spell(case)
        if np.shape(result) != wanted.shape:
            return (
                f"{call} returned {describe_shape(np.shape(result))}, "
                f"and should return {describe_shape(wanted.shape)}."
            )
        if all(other == result for other in seen["results"]):
            return (
                f"Your function returns {brief(result)} whatever it is given. "
                "Use its arguments, not numbers or variables from elsewhere in the notebook."
            )
        if all(close(other, self.reference(*case), rtol=0.01, atol=5e-4) for case, other in misses):
            return f"{call} is nearly right, but a function must be exact. Look for a small slip, or for rounding."
        report = f"{call} returned {brief(result)}, and should return {brief(wanted)}."
        if len(misses) < CALLS:
            return (
                f"{report} It was right on {CALLS - len(misses)} of {CALLS} calls: what sets this one apart?"
            )
        return f"{report} Check each step, and that you use the arguments and not variables from elsewhere."

    def _cases(self, seed: int) -> list[Case]:
        rng = np.random.default_rng(seed)
        return [*(self.cases(rng) for _ in range(CALLS - len(self.always))), *deepcopy(self.always)]

    def _misses(self, seen: Observation, target: Callable[..., Any], seed: int) -> Iterator[tuple[Case, Any]]:
        return (
            (case, result)
            for case, result in zip(self._cases(seed), seen["results"], strict=True)
            if not close(result, target(*case), rtol=1e-5, atol=1e-12)
        )

    def _spell(self, case: Case) -> str:
        names = inspect.signature(self.reference).parameters
        arguments = ", ".join(f"{name}={brief(value)}" for name, value in zip(names, case, strict=False))
        return f"{self.reference.__name__}({arguments})"


def _observe(calls: list[tuple[str, Case]], answer: Any) -> Observation:
    require_function(answer)
    results = [_call(answer, *call) for call in calls]
    if not close(_call(answer, *calls[0]), results[0], rtol=1e-9, atol=0):
        raise Unusable(
            "Two calls with the same arguments gave different results. "
            "Compute the answer exactly, without random numbers."
        )
    return {"results": results}


def _call(function: Callable[..., Any], call: str, case: Case) -> Any:
    try:
        with redirect_stdout(io.StringIO()) as printed:
            result = function(*deepcopy(case))  # it may change its arguments
    except (Exception, SystemExit) as error:
        raise failure(call, error) from None
    if result is None:
        if printed.getvalue():
            raise Unusable("Your function prints its result and returns nothing. Use `return`.")
        raise no_result(call)
    return as_array(result, f"The result of {call}").tolist()
