"""The new schools of 08_three_levels, and the shortcuts to them that only a draw-by-draw comparison shows."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from scipy import stats
from scipy.interpolate import CubicSpline
from scipy.special import expit, logit, logsumexp

from hierlab.checks import ByHand, Exercise, Mistake, Shortcut

from .predictions import recorded, simulated

STEPS = {"in_known": ["tau_school"], "in_new": ["tau_authority", "tau_school"]}
LOG_ODDS = np.linspace(-12, 12, 121)


def new_school(centre: Any, *steps: str, scale: Callable[[Any], Any] = expit) -> Any:
    """A school's rate, after a normal step from `centre` for each of the spreads that `steps` names."""
    return simulated(centre, [recorded("chem")[name] for name in steps], scale)


def alpha_14() -> Any:
    return recorded("chem")["alpha"][:, -1]


def _centre(name: str) -> Any:
    return alpha_14() if name == "in_known" else recorded("chem")["mu"]


@cache
def new_schools() -> dict[str, Any]:
    return {name: new_school(_centre(name), *steps) for name, steps in STEPS.items()}


def _inputs(name: str) -> list[Any]:
    return [_centre(name), *(recorded("chem")[step] for step in STEPS[name])]


def _log_normal(x: Any, centre: Any, *spreads: Any) -> Any:
    variance = sum(spread**2 for spread in spreads)
    return -((x - centre) ** 2 / variance + np.log(variance)) / 2


@cache
def _log_margin(name: str) -> Any:
    return CubicSpline(LOG_ODDS, np.log(np.exp(_log_normal(LOG_ODDS[:, None], *_inputs(name))).mean(axis=1)))


def _averaged(name: str, x: Any) -> Iterator[Any]:
    """Each way of replacing some of the draws by their mean."""
    _, *ways = product(*((draws, draws.mean()) for draws in _inputs(name)))
    return (_log_normal(x, *way) for way in ways)


def _seen_authority(name: str, x: Any) -> Iterator[Any]:
    alpha, tau = recorded("chem")["alpha"], recorded("chem")["tau_school"]
    yield logsumexp(_log_normal(x, alpha.T, tau), axis=0, b=1 / alpha.shape[1])


def _around_our_authorities(name: str, x: Any) -> Iterator[Any]:
    yield _log_normal(x, recorded("chem")["alpha"].mean(axis=1), *_inputs(name)[1:])


def _one_spread_twice(name: str, x: Any) -> Iterator[Any]:
    centre, *spreads = _inputs(name)
    return (_log_normal(x, centre, spread, spread) for spread in spreads)


def _as_offset(name: str, x: Any) -> Iterator[Any]:
    centre, spread = _inputs(name)
    yield _log_normal(x, recorded("chem")["mu"] + centre, spread)


def _one_step_for_all(name: str, rates: Any) -> float:
    """Certain, if the steps from the centre are the same multiples of the spreads in every draw."""
    centre, *spreads = _inputs(name)
    if len(rates) != len(centre) or not np.isfinite(steps := logit(rates) - centre).all():
        return 0
    sizes = np.column_stack([*spreads, np.linalg.norm(spreads, axis=0)])
    return np.inf if np.allclose(sizes @ np.linalg.lstsq(sizes, steps)[0], steps, atol=1e-5) else 0


def _evidence(name: str, wrong: Callable[[str, Any], Iterator[Any]], rates: Any) -> float:
    """Right draws may follow the recorded ones in order, or in no order. A shortcut must beat both."""
    if len(rates) != len(_centre(name)):
        return 0
    x = logit(rates)
    right = max(_log_normal(x, *_inputs(name)).sum(), _log_margin(name)(x).sum())
    return max(logs.sum() for logs in wrong(name, x)) - right


def _same_luck(in_known: Any, in_new: Any) -> float:
    """For a correlation of 0.4 between the two schools' log odds, against none. Sorted draws are not pairs."""
    if len(in_known) != len(in_new) or np.ptp(np.sign(np.diff(in_known))) < 2:
        return 0
    known, new = stats.zscore(logit([in_known, in_new]), axis=1)
    return (_log_normal(new, 0.4 * known, np.sqrt(1 - 0.4**2)) - _log_normal(new, 0, 1)).sum()


SHORTCUTS = [
    *(
        Shortcut(
            name,
            partial(_evidence, name, _averaged),
            f"`{name}` looks as if a centre or a spread were fixed at a single estimate. Each is uncertain, so "
            "every simulated school should use its own draw of them all.",
        )
        for name in STEPS
    ),
    Shortcut(
        "in_new",
        partial(_evidence, "in_new", _seen_authority),
        "`in_new` is a school in one of our 14 authorities. An unseen authority needs a new centre of its own.",
    ),
    Shortcut(
        ("in_known", "in_new"),
        _same_luck,
        "The two schools are lucky or unlucky together, which would spoil your comparison. Did they get the "
        "same random numbers, or the same seed? Each takes steps of its own.",
    ),
    Shortcut(
        "in_new",
        partial(_evidence, "in_new", _around_our_authorities),
        "`in_new` starts from the average of our 14 authorities. A new one is drawn around μ, which is less certain.",
    ),
    Shortcut(
        "in_new",
        partial(_evidence, "in_new", _one_spread_twice),
        "`in_new` uses one spread for both of its steps. Each level has its own.",
    ),
    Shortcut(
        "in_known",
        partial(_evidence, "in_known", _as_offset),
        "`in_known` adds μ to α. Each α is an authority's whole centre, with μ already in it.",
    ),
    *(
        Shortcut(
            name,
            partial(_one_step_for_all, name),
            f"Every school in `{name}` has taken the same step. `rng.normal()` makes just one random number, "
            "unless it is given arrays or a `size`.",
        )
        for name in STEPS
    ),
]

NEW_SCHOOL = Exercise(
    "levels.new_school",
    expects=ByHand(new_schools, independent=True, min_ess=4000, shortcuts=SHORTCUTS),
    mistakes=[
        Mistake(
            lambda: {"in_known": new_school(alpha_14(), "tau_school", scale=np.positive)},
            "These are log odds. The exercise asks for pass rates.",
        ),
        Mistake(
            lambda: {"in_known": new_school(alpha_14())},
            "`in_known` is the authority's median school. A new school takes a step of its own from there.",
        ),
        Mistake(
            lambda: {"in_known": new_school(alpha_14().mean(), "tau_school")},
            "`in_known` is too narrow, as if the authority's centre were known. Use each draw of it.",
        ),
        Mistake(
            lambda: {"in_known": new_school(alpha_14(), "tau_authority")},
            "`in_known` steps by the spread between authorities. Which spread separates a school from its own?",
        ),
        Mistake(
            lambda: {"in_new": new_school(recorded("chem")["mu"], "tau_school")},
            "`in_new` is a school in an exactly average authority. An unseen authority need not be average.",
        ),
        Mistake(
            lambda: {"in_new": new_school(recorded("chem")["mu"], "tau_authority")},
            "`in_new` is a new authority's centre. There is one more level to go down.",
        ),
        Mistake(
            lambda: {"in_new": new_school(alpha_14(), "tau_authority", "tau_school")},
            "`in_new` starts from authority 14. An unseen authority has nothing to do with that one.",
        ),
        Mistake(
            lambda: dict(zip(STEPS, reversed(new_schools().values()), strict=True)),
            "`in_known` and `in_new` have changed places.",
        ),
    ],
    otherwise="Check which centre each school starts from, and which spreads its steps use.",
    hints=[
        "Follow the model downwards. One school needs one random step, and the other needs two.",
        "Given arrays of means and standard deviations, `rng.normal` makes one draw from each pair.",
    ],
    insight="The 80% intervals are 6% to 72% in authority 14, and 14% to 89% in a new one. Judging by these "
    "14, the school in the weakest authority is still the better of the two about 3 times in 10.",
)
