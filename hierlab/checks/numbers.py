"""Numbers in whatever container a learner used, as plain data."""

from collections.abc import Iterator, Mapping, Sequence, ValuesView
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .verdict import Blank, Unusable

MOST_NUMBERS = 1_000_000


def as_array(answer: Any, subject: str) -> NDArray[np.float64]:
    """The numbers in `answer`, without axes of length one. `subject` begins any complaint."""
    if isinstance(answer, xr.Dataset) and len(answer) == 1:
        (answer,) = answer.values()
    if isinstance(answer, Mapping) and not isinstance(answer, xr.Dataset | xr.DataTree):
        answer = answer.values()
    if isinstance(answer, ValuesView):
        answer = list(answer)
    if isinstance(answer, Iterator):
        raise Unusable(f"{subject} is an iterator. Put its numbers in a list or an array.")
    if isinstance(answer, list | tuple):
        if any(part is Ellipsis for part in answer):
            raise Blank
        # (0.1, array([0.9])) is a pair of numbers to anyone but NumPy.
        answer = [part.item() if getattr(part, "size", None) == 1 else part for part in answer]
        if any(isinstance(part, float | int) for part in answer):  # and (interval, 0.9) is three
            answer = [x for part in answer for x in (part if _is_vector(part) else [part])]
    try:
        array = np.asarray(answer)
        if array.dtype.kind in "USc":
            raise TypeError
        array = array.astype(float).squeeze()
    except (TypeError, ValueError):
        raise Unusable(f"{subject} is {_what(answer)}, where numbers are needed.") from None
    if array.size > MOST_NUMBERS:
        raise Unusable(f"{subject} holds {array.size:,} numbers, far more than were asked for.")
    return array


def _is_vector(part: Any) -> bool:
    return isinstance(part, list | tuple) or getattr(part, "ndim", 0) == 1


def labels_of(answer: Any) -> list[str] | None:
    if isinstance(answer, pd.Series):
        return [str(label) for label in answer.index]
    if isinstance(answer, dict):
        return [str(label) for label in answer]
    if isinstance(answer, xr.DataArray) and answer.ndim == 1:
        return [str(label) for label in answer[answer.dims[0]].values]
    return None


def order_by(labels: Sequence[str] | None, wanted: Sequence[Any]) -> list[int] | None:
    """The positions that put `labels` in the wanted order, if they are the same labels."""
    names = [str(label) for label in wanted]
    if labels is None or not names or sorted(labels) != sorted(names):
        return None
    return [labels.index(name) for name in names]


def close(seen: Any, wanted: Any, rtol: float, atol: Any) -> bool:
    seen, wanted = np.asarray(seen, dtype=float), np.asarray(wanted, dtype=float).squeeze()
    return seen.shape == wanted.shape and bool(
        np.allclose(seen, wanted, rtol=rtol, atol=atol, equal_nan=True)
    )


def describe_shape(shape: tuple[int, ...]) -> str:
    if not shape:
        return "one number"
    return f"{shape[0]:,} numbers" if len(shape) == 1 else f"an array of shape {shape}"


def brief(value: Any) -> str:
    """A short rendering of a number or an array, for a message."""
    array = np.asarray(value, dtype=float)
    if array.ndim == 0:
        return f"{array:.4g}"
    if array.ndim > 1:
        return f"<{describe_shape(array.shape)}>"
    return "[" + ", ".join(f"{x:.4g}" for x in array[:6]) + (", ...]" if array.size > 6 else "]")


def _what(answer: Any) -> str:
    if isinstance(answer, str):
        return "text"
    if type(answer).__module__.startswith("pytensor"):
        return "a PyMC variable, which is a recipe and has no value yet"
    if hasattr(answer, "cdf"):
        return "a whole distribution"
    if callable(answer) and not isinstance(answer, xr.DataTree):
        return "a function that has not been called (are the parentheses missing?)"
    if isinstance(answer, list | tuple):
        return "a collection whose parts are not all numbers of the same shape"
    return f"an object of type {type(answer).__name__}"
