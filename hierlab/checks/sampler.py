"""Exercises answered with one move of a Markov chain, such as a Metropolis step or a Gibbs sweep.

Many short chains start from independent draws of the exact target. A valid move leaves them distributed as the
target, however slowly it mixes. So their ends are independent draws too, and the test needs no warm-up and no
estimate of an effective sample size. All the chains are judged after one move and after a few, which shows a
small bias, and some of them again after many, which shows a slow drift. Each chain's early change is judged too:
where chains move slowly, that shows a drift long before their ends do.
"""

from collections.abc import Callable, Mapping
from copy import copy, deepcopy
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from scipy import special, stats

from .calls import Case, failure, no_result, require_function
from .exercise import Kind, Observation, Probe
from .numbers import as_array, describe_shape
from .unknowns import Array
from .verdict import Unusable

type Move = Callable[..., Any]
type Shapes = Mapping[str, tuple[int, ...]]
type States = Mapping[str, Array]
"""Each unknown's values, with one row for each chain."""

TAIL = 6e-9
"""The chance that a valid move fails one side of one test. Each quantity gets two tests at each stage."""
MOST_CHANGE = 6.2
"""In estimated standard errors. That is a normal tail of TAIL / 20, which leaves room for skew."""
MOST_MEMORY = 0.8
"""The largest correlation between starts and ends. A move that goes nowhere preserves every distribution."""
LONG_CHAINS = 200
STAGES = ("first", "early", "late")


@dataclass(frozen=True)
class Target:
    """A distribution to sample.

    `starts` are independent draws from it, and `arguments` tell a move what it is. `probabilities` takes states,
    and gives some quantities' exact cumulative probabilities, which are uniform if the states follow the target.
    Quantities that combine unknowns catch a move that gets each margin right and their dependence wrong.
    """

    starts: States
    arguments: Case
    probabilities: Callable[..., Mapping[str, Array]]


@dataclass(frozen=True, eq=False)
class Sampler(Kind):
    """A function `move(*state, *arguments, rng)` that returns the next state, and preserves a `target`.

    `moves` is how many all the chains make, and how many the long ones make. By then they must have largely
    forgotten their starts.
    `rejects` demands that the move sometimes stays where it is, as a Metropolis step does.
    `vectorised` says that the mistakes can also move all the chains in one call, which is far quicker.
    """

    reference: Move
    _: KW_ONLY
    target: Callable[[np.random.Generator], Target]
    moves: tuple[int, int]
    rejects: bool = False
    vectorised: bool = False

    def probe(self, seed: int) -> Probe:
        target, stream = drawn(self, seed)
        return partial(_observe, target.starts, target.arguments, self.moves, stream)

    def matches(self, seen: Observation, target: Move, seed: int) -> bool:
        return not self._departure(seen, seed)

    def recognises(self, seen: Observation, mistake: Move, seed: int) -> bool:
        """Whether the chains drift clearly as the mistake's do. How far they get depends on the step size."""
        pairs = zip(self._drifts(seen, seed), _drifts_of(self, mistake, seed), strict=True)
        return any(
            np.linalg.norm(wrong) > 8 and np.linalg.norm(found - wrong) < 0.6 * np.linalg.norm(wrong)
            for found, wrong in pairs
        )

    def objection(self, seen: Observation, seed: int) -> str | None:
        if name := self._stuck(seen, seed):
            return (
                f"After {self.moves[1]} moves `{name}` is still at or near its start. Is it updated and "
                "returned, with a proposal of the kind and size that the exercise asks for?"
            )
        if self.rejects and not seen["stayed"]:
            return (
                "Your step never stays where it is. When a proposal is rejected, the current value is the next "
                "draw. Do not propose again, and do not return the proposal. Is log r a difference of logs, and "
                "not their ratio?"
            )
        return None

    def explain(self, seen: Observation, seed: int) -> str:
        return self.objection(seen, seed) or (
            "Chains that began as draws from the exact distribution should stay so. "
            f"{self._departure(seen, seed)}, by more than chance explains. "
            "Check each formula and function that a move uses, and what each is given."
        )

    def _stuck(self, seen: Observation, seed: int) -> str | None:
        """An unknown that is never updated holds the others back too, so this is the slowest."""
        starts, ends = drawn(self, seed)[0].starts, self._states(seen, "late", seed)
        memory, name = max((_memory(starts[name], ends[name]), name) for name in starts)
        return name if memory > MOST_MEMORY else None

    def _states(self, seen: Observation, stage: str, seed: int) -> States:
        chains = LONG_CHAINS if stage == "late" else None
        return {
            name: np.array(seen[stage][name], float).reshape(starts[:chains].shape)
            for name, starts in drawn(self, seed)[0].starts.items()
        }

    def _scores(self, states: States, seed: int) -> dict[str, Array]:
        return _scores(self, seed, *(np.asarray(values, float).tobytes() for values in states.values()))

    def _changes(self, seen: Observation, seed: int) -> dict[str, float]:
        """The early change of each unknown and score that is one number for each chain, in standard errors."""
        states = drawn(self, seed)[0].starts, self._states(seen, "early", seed)
        before, after = ({**each, **self._scores(each, seed)} for each in states)
        one_each = next(iter(states[0].values())).shape[:1]
        return {
            name: _mean_change(*_ranked(before[name], z)) for name, z in after.items() if z.shape == one_each
        }

    def _drifts(self, seen: Observation, seed: int) -> list[Array]:
        """Early and late, how far each score's mean and sd are from 0 and 1, in standard errors.

        The early ones include each score's mean change, which chance disturbs far less.
        """
        before = self._scores(drawn(self, seed)[0].starts, seed)
        stages = [self._scores(self._states(seen, stage, seed), seed) for stage in STAGES[1:]]
        early, late = (
            np.ravel([np.sqrt([z.size, 2 * z.size]) * (z.mean(), z.std() - 1) for z in scores.values()])
            for scores in stages
        )
        return [np.append(early, [_mean_change(before[name], z) for name, z in stages[0].items()]), late]

    def _departure(self, seen: Observation, seed: int) -> str:
        for stage, moves in zip(STAGES, (1, *self.moves), strict=True):
            for name, z in self._scores(self._states(seen, stage, seed), seed).items():
                if how := _not_standard(z):
                    return f"After {moves} of your moves, {name} is {how}"
        for name, change in self._changes(seen, seed).items():
            if abs(change) > MOST_CHANGE:
                return f"On average your moves {'raise' if change > 0 else 'lower'} {name}"
        return ""


def _ranked(before: Array, after: Array) -> Array:
    """Ranks make any quantity near enough normal, without its exact distribution."""
    ranks = stats.rankdata([before, after]).reshape(2, -1)
    return special.ndtri(ranks / (ranks.size + 1))


def _mean_change(before: Array, after: Array) -> float:
    """In standard errors."""
    return float(np.nan_to_num((after - before).sum() / np.linalg.norm(after - before)))


def _not_standard(z: Array) -> str:
    """How independent scores differ from standard normals, or nothing if chance covers it."""
    if abs(z.sum()) / np.sqrt(z.size) > -special.ndtri(TAIL):
        return "too high" if z.sum() > 0 else "too low"
    least, most = stats.chi2.interval(1 - 2 * TAIL, z.size)
    return "too spread out" if z @ z > most else "not spread out enough" if z @ z < least else ""


@lru_cache(maxsize=16)
def drawn(kind: Sampler, seed: int) -> tuple[Target, int]:
    """The target, and a seed for the moves that is not the check's own."""
    rng = np.random.default_rng(seed)
    return kind.target(rng), int(rng.integers(2**63))


@lru_cache(maxsize=16)
def _scores(kind: Sampler, seed: int, *packed: bytes) -> dict[str, Array]:
    """Each quantity, transformed so that it is a standard normal under the target. Bytes can key a cache."""
    target = drawn(kind, seed)[0]
    states = {
        name: np.frombuffer(values).reshape(-1, *starts.shape[1:])
        for (name, starts), values in zip(target.starts.items(), packed, strict=True)
    }
    # An impossible state has no probability, and counts as far out in a tail.
    return {
        name: special.ndtri(np.clip(np.nan_to_num(values), 1e-9, 1 - 1e-9))
        for name, values in target.probabilities(**states).items()
    }


@lru_cache(maxsize=64)
def _drifts_of(kind: Sampler, move: Move, seed: int) -> list[Array]:
    if not kind.vectorised:
        return kind._drifts(kind.probe(seed)(move), seed)
    target, stream = drawn(kind, seed)
    rng, state, seen = np.random.default_rng(stream), list(target.starts.values()), {}
    for stage, count in zip(STAGES[1:], np.diff([0, *kind.moves]), strict=True):
        for _ in range(count):
            result = move(*state, *target.arguments, rng)
            state = result if len(state) > 1 else [result]
        seen[stage] = dict(zip(target.starts, state, strict=True))
        state = [values[:LONG_CHAINS] for values in state]
    return kind._drifts(seen, seed)


def _memory(starts: Array, ends: Array) -> float:
    """The largest rank correlation between start and end. Handing back any chain's start counts as not moving."""
    pairs = zip(*(values.reshape(len(values), -1).T for values in (starts[: len(ends)], ends)), strict=True)
    correlations = np.nan_to_num([abs(stats.spearmanr(*pair).statistic) for pair in pairs])
    return max(correlations.max(), np.isin(ends, starts).mean())


def _observe(
    starts: States, arguments: Case, moves: tuple[int, int], stream: int, answer: Any
) -> Observation:
    require_function(answer)
    rng = np.random.default_rng(stream)
    shapes = {name: values.shape[1:] for name, values in starts.items()}

    def advance(states: list[Case], count: int) -> list[Case]:
        # A move may change its arguments, so it gets copies.
        given = deepcopy(arguments)
        copies = (
            tuple(part if isinstance(part, float) else copy(part) for part in state) for state in states
        )
        return [run(answer, state, given, rng, count, shapes) for state in copies]

    def columns(states: list[Case]) -> dict[str, Any]:
        table = {name: np.array([state[i] for state in states]) for i, name in enumerate(starts)}
        if not all(np.isfinite(column).all() for column in table.values()):
            raise Unusable("A chain reached nan or inf. Is a bad proposal accepted, or a sign reversed?")
        return {name: column.tolist() for name, column in table.items()}

    begun = list(zip(*starts.values(), strict=True))
    first = advance(begun, 1)
    early = advance(first, moves[0] - 1)
    late = advance(early[:LONG_CHAINS], moves[1] - moves[0])
    seen = {"first": columns(first), "early": columns(early), "late": columns(late)}
    same = [
        np.isclose(starts[name][:LONG_CHAINS], seen["first"][name][:LONG_CHAINS], 1e-12, 0) for name in starts
    ]
    return seen | {
        "stayed": bool(np.hstack([each.reshape(len(each), -1) for each in same]).all(axis=1).any())
    }


def run(move: Move, state: Case, given: Case, rng: np.random.Generator, count: int, shapes: Shapes) -> Case:
    for _ in range(count):
        try:
            result = move(*state, *given, rng)
        except (Exception, SystemExit) as error:
            raise failure("Your function", error) from None
        state = _as_state(result, shapes)
    return state


def _as_state(result: Any, shapes: Shapes) -> Case:
    if result is None:
        raise no_result("Your function")
    parts = result if len(shapes) > 1 and isinstance(result, (tuple, list)) else [result]
    if len(parts) != len(shapes):
        raise Unusable(f"Your function should return {len(shapes)} things: {', '.join(shapes)}.")
    state = []
    for part, (name, shape) in zip(parts, shapes.items(), strict=True):
        # This runs thousands of times, so what is already in the right form is not converted.
        if not (isinstance(part, (np.ndarray, float)) and getattr(part, "shape", ()) == shape):
            part = as_array(part, f"The `{name}` that you returned")[()]
            if part.shape != shape:
                raise Unusable(
                    f"You returned {describe_shape(part.shape)} for `{name}`, which is {describe_shape(shape)}. "
                    f"Return {', '.join(shapes)}, and nothing else. Work from the arguments, and not from the "
                    "notebook's own data."
                )
        state.append(part)
    return tuple(state)
