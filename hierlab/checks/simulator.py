"""Exercises answered with a function that simulates something once for each posterior draw.

On a lesson's own draws, a simulation can skip a level or plug in an estimate, and still be within Monte Carlo
error of the right one. So the function is given a few made-up draws, at which every level matters. Each is
repeated many times, in a shuffled order, and its results are compared with the reference's for that draw.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache, partial
from typing import Any

import numpy as np

from .calls import Case, failure, no_result, require_function
from .chains import INDEPENDENT_LEVELS
from .draws import direction
from .exercise import Kind, Observation, Probe
from .numbers import as_array, brief, describe_shape
from .unknowns import Array
from .verdict import Unusable

type Simulate = Callable[..., Any]

REPEATS = 1000
"""Of each made-up draw."""
REFERENCE_RUNS = 3
STANDARD_ERRORS = 5.5


@dataclass(frozen=True, eq=False)
class Simulator(Kind):
    """A function `simulate(*fixed, *draws, rng)` that gives each array in `returns` one number for each draw.

    `cases` gives the pair `fixed, draws`, where each of `draws` has a row for every made-up draw.
    `derived` names functions of the returned arrays, which catch right margins with a wrong dependence.
    They get each array as a table, with a row for each made-up draw.
    """

    reference: Simulate
    _: KW_ONLY
    cases: Callable[[np.random.Generator], tuple[Case, Case]]
    returns: Sequence[str]
    derived: Mapping[str, Callable[..., Array]] = field(default_factory=dict)

    def probe(self, seed: int) -> Probe:
        rng = np.random.default_rng(seed)
        fixed, draws, rows = self._inputs(rng)
        arguments = (*fixed, *(each[rows] for each in draws))
        return partial(_observe, arguments, self.returns, len(rows), int(rng.integers(2**63)))

    def matches(self, seen: Observation, target: Simulate, seed: int) -> bool:
        return not self._departure(seen, target, seed)

    def explain(self, seen: Observation, seed: int) -> str:
        return self._departure(seen, self.reference, seed)

    def _inputs(self, rng: np.random.Generator) -> tuple[Case, Case, Array]:
        fixed, draws = self.cases(rng)
        return fixed, draws, rng.permutation(np.arange(len(draws[0])).repeat(REPEATS))

    def _by_draw(self, results: Iterable[Any], rows: Array) -> dict[str, Array]:
        """Each quantity, with a sorted row for each made-up draw."""
        arrays = [
            np.asarray(each, float)[np.argsort(rows)].reshape(int(rows.max()) + 1, -1) for each in results
        ]
        quantities = {f"`{name}`": each for name, each in zip(self.returns, arrays, strict=True)}
        quantities |= {name: derive(*arrays) for name, derive in self.derived.items()}
        # Rounding makes a quantity that does not vary the same in every spelling of its sum.
        return {name: np.sort(each.round(9)) for name, each in quantities.items()}

    def _departure(self, seen: Observation, target: Simulate, seed: int) -> str:
        fixed, draws, rows = self._inputs(np.random.default_rng(seed))
        wanted = _expected(self, target, seed)
        for name, found in self._by_draw(seen["results"], rows).items():
            errors = np.array([_errors(*pair) for pair in zip(found, wanted[name], strict=True)])
            worst = np.abs(errors).max(axis=1).argmax()
            if np.abs(errors[worst]).max() > STANDARD_ERRORS:
                names = list(inspect.signature(self.reference).parameters)[len(fixed) :]
                draw = ", ".join(
                    f"{label}={brief(np.squeeze(each[worst]))}"
                    for label, each in zip(names, draws, strict=False)
                )
                return (
                    f"The check gave your function a few made-up draws, {REPEATS:,} times each. "
                    f"Where {draw}, {name} is {direction(errors[[worst]])}."
                )
        return ""


@lru_cache(maxsize=64)
def _expected(kind: Simulator, target: Simulate, seed: int) -> dict[str, Array]:
    rng = np.random.default_rng(seed)
    fixed, draws, rows = kind._inputs(rng)
    rows = np.tile(rows, REFERENCE_RUNS)
    result = target(*fixed, *(each[rows] for each in draws), rng)
    return kind._by_draw(_as_arrays(result, kind.returns, len(rows)), rows)


def _errors(found: Array, wanted: Array) -> Array:
    """At some quantiles, by how many standard errors one sorted sample lies above another."""
    cuts = np.quantile(np.append(found, wanted), INDEPENDENT_LEVELS, method="lower")
    # Anscombe's form of the arcsine keeps its standard error where few draws lie beyond a cut.
    theirs, ours = (
        np.arcsin(np.sqrt((each.searchsorted(cuts, "right") + 3 / 8) / (len(each) + 3 / 4)))
        for each in (found, wanted)
    )
    return 2 * (ours - theirs) / np.sqrt(1 / len(found) + 1 / len(wanted))


def _observe(arguments: Case, returns: Sequence[str], rows: int, stream: int, answer: Any) -> Observation:
    require_function(answer)
    try:
        result = answer(*deepcopy(arguments), np.random.default_rng(stream))
    except (Exception, SystemExit) as error:
        raise failure(f"Given {rows:,} made-up draws, your function", error) from None
    if result is None:
        raise no_result("Your function")
    return {"results": [each.tolist() for each in _as_arrays(result, returns, rows)]}


def _as_arrays(result: Any, returns: Sequence[str], rows: int) -> Array:
    if isinstance(result, tuple | list) and len(result) == len(returns):
        result = [as_array(part, "Each array that you return") for part in result]
    table = as_array(result, "What your function returned")
    table = np.atleast_2d(table.T if table.shape == (rows, len(returns)) else table)
    if table.shape != (len(returns), rows):
        raise Unusable(
            f"Given {rows:,} draws, your function returned {describe_shape(table.squeeze().shape)}. It should "
            f"return {' and '.join(f'`{name}`' for name in returns)}, with one number for each draw. "
            "Take the draws and the sizes from its arguments."
        )
    if not np.isfinite(table).all():
        raise Unusable("What your function returned includes nan or inf.")
    return table
