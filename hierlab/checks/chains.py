"""Observing draws: finding them in whatever a learner passed, and boiling each variable down to plain data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .numbers import as_array, describe_shape, labels_of, order_by
from .unknowns import Array
from .verdict import Blank, Unusable

# A chain is judged no further out than its tail ESS vouches for. These tails are the ones behind
# `az.summary`'s ess_tail, so that a learner and the check see the same number.
CHAIN_LEVELS = np.array([0.11, 0.3, 0.5, 0.7, 0.89])
INDEPENDENT_LEVELS = np.array([0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98])


def levels(independent: bool) -> Array:
    return INDEPENDENT_LEVELS if independent else CHAIN_LEVELS


def find_variables(answer: Any, names: list[str]) -> Mapping[str, Any]:
    if isinstance(answer, pd.DataFrame) and "sd" in answer:
        raise Unusable("That is a summary table. The check needs the draws that it summarises.")
    if isinstance(answer, xr.DataTree):
        if "posterior" in answer.children:
            answer = answer["posterior"]
        elif "prior" in answer.children:
            raise Unusable("These are draws from the prior, which has not seen the data. Use `pm.sample`.")
        elif "posterior_predictive" in answer.children:
            raise Unusable("These are predictive draws of the data. Pass the result of `pm.sample`.")
        answer = answer.to_dataset()
    if not isinstance(answer, Mapping):
        if len(names) > 1:
            raise Unusable(
                f"The check needs the result of `pm.sample`, and got an object of type {type(answer).__name__}."
            )
        return {names[0]: answer}
    for name in names:
        if name not in answer:
            found = ", ".join(map(str, answer)) or "nothing"
            raise Unusable(f"There are no draws named `{name}`. What you passed holds: {found}.")
        if answer[name] is Ellipsis:
            raise Blank
    return answer


def divergent_share(answer: Any) -> float | None:
    if isinstance(answer, xr.DataTree) and "diverging" in answer.children.get("sample_stats", ()):
        return float(answer["sample_stats"]["diverging"].mean())
    return None


def as_chains(draws: Any, subject: str, entries: int, labels: Sequence[Any]) -> Array:
    """The draws as (entry, chain, draw). A variable that is one number has one entry."""
    order = None
    if isinstance(draws, xr.DataArray) and {"chain", "draw"} <= set(draws.dims):
        draws = draws.transpose("chain", "draw", ...)
        order = order_by(labels_of(draws[0, 0]), labels)
        chains = draws.values.astype(float).reshape(*draws.shape[:2], -1)
    else:
        array = np.atleast_1d(as_array(draws, "Your answer"))
        if entries == 1 and array.ndim > 2:
            raise Unusable(
                f"{subject} form {describe_shape(array.shape)}. Each should be a single number. Did you keep "
                "the whole of a result, where you need one entry of it?"
            )
        if entries == 1:
            # Of a table's two axes, the shorter is the chains.
            array = (array.T if array.shape[0] > array.shape[-1] else array)[..., None]
        chains = array if array.ndim >= 3 else array[None]
    if chains.shape[2:] != (entries,):
        raise Unusable(
            f"{subject} should each hold {entries} number(s), and hold {np.prod(chains.shape[2:])}. "
            "Check the variable's `dims`, and what you selected from it."
        )
    if not np.isfinite(chains).all():
        raise Unusable(f"{subject} include nan or inf.")
    return np.moveaxis(chains[..., order] if order else chains, -1, 0)


def summarise(chains: Array, independent: bool) -> dict[str, Any]:
    """Some quantiles of one entry's (chain, draw) array, the shares of draws around them, and the ESS."""
    ordered = np.sort(chains, axis=None)
    quantiles = ordered[(levels(independent) * ordered.size).astype(int)]
    return {
        "quantiles": quantiles.tolist(),
        # These differ from the levels when the draws are counts, which tie.
        "shares": [
            (ordered.searchsorted(quantiles, side) / ordered.size).tolist() for side in ("left", "right")
        ],
        "whole": bool(np.all(ordered == ordered.round())),
        "ess": ordered.size if independent else _ess(chains),
    }


def _ess(chains: Array) -> float:
    from arviz_stats.base import array_stats  # slow to import, and only these checks need it

    if np.ptp(chains) == 0:
        return 1.0  # ArviZ credits a chain that never moved with every one of its draws
    bulk = array_stats.ess(chains, method="bulk")
    tail = array_stats.ess(chains, method="tail", prob=tuple(CHAIN_LEVELS[[0, -1]]))
    return float(np.nan_to_num(np.fmin(bulk, tail)))
