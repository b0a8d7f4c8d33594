"""Refusing a PyMC model whose density cannot be compared with the exercise's, and saying why."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pymc as pm
from pymc.exceptions import ShapeError

from .numbers import describe_shape
from .unknowns import Array, Unknown
from .verdict import Blank, Undecided, Unusable


@contextmanager
def shapes_must_agree() -> Iterator[None]:
    try:
        yield
    except (ValueError, IndexError, AssertionError, ShapeError) as error:
        raise Unusable(
            "The shapes of the parameters, the indices and the data do not agree. Look for a column (n by 1) "
            f"in place of a flat vector, or ids used as positions. PyMC says: {str(error).partition('\n')[0]}"
        ) from None


def require_parts(model: Any, unknowns: Mapping[str, Unknown]) -> None:
    if not isinstance(model, pm.Model):
        raise Unusable(
            f"The check needs the model itself, the name after `as` in `with pm.Model() as ...`, "
            f"and got an object of type {type(model).__name__}."
        )
    if not model.basic_RVs:
        raise Blank
    for name in unknowns:
        if name not in model.named_vars:
            raise Unusable(
                f'The model has no variable named "{name}"; it has {", ".join(model.named_vars)}. The name that '
                "counts is the one in quotes. A quantity that you compute needs `pm.Deterministic` to get one."
            )
    if not model.observed_RVs and not model.potentials:
        raise Unusable(
            "No variable in the model is observed, so it has not seen the data and sampling it would "
            "return the prior. The likelihood needs `observed=`."
        )


def require_sizes(unknowns: Mapping[str, Unknown], one: Sequence[Array], two: Sequence[Array]) -> None:
    """`one` and `two` are the named quantities at one point, and at a batch of two."""
    for (name, unknown), result, batch in zip(unknowns.items(), one, two, strict=True):
        if batch.size == result.size:
            raise Unusable(f'"{name}" is a fixed number in your model. It is unknown, so it needs a prior.')
        if result.size != unknown.size:
            raise Unusable(_wrong_size(name, unknown, result.squeeze().shape))


def require_free_values(unknowns: Mapping[str, Unknown], free: int, beside: Sequence[str]) -> None:
    """`beside` names the variables that reach the likelihood other than through the named quantities."""
    wanted = sum(unknown.size for unknown in unknowns.values())
    if free < wanted:
        raise Unusable(
            f"Your model has {free} free values where {wanted} are needed, so the entries "
            f'of "{list(unknowns)[-1]}" are tied together. Each group needs its own random value.'
        )
    if free > wanted:
        if beside:
            raise Unusable(
                f'The likelihood depends on "{beside[0]}", an unknown that the exercise\'s model '
                "does not have. Has something that is known, or that should be averaged out, been given a prior?"
            )
        raise Undecided(
            f"Your model has {free} free values where the exercise's has {wanted}, so their "
            "densities cannot be compared. Write each stated distribution directly. A quantity that is "
            "computed from others is a `pm.Deterministic`, not a further random variable."
        )


def _wrong_size(name: str, unknown: Unknown, shape: tuple[int, ...]) -> str:
    seen = f'"{name}" is {describe_shape(shape)} in your model'
    if not unknown.groups:
        return f"{seen}, and should be one. Groups can only learn from each other through what they share."
    if not shape:
        return (
            f"{seen}, which is complete pooling. Each group needs its own: give `dims=` to it, "
            "or to the random variable that it is computed from."
        )
    return (
        f"{seen}, and there are {unknown.size} groups. It needs one value per group: not one per row or trial, "
        "and none for a gap in the groups' ids."
    )


def explain_parameter(culprit: str, rule: str) -> str:
    if "alpha > 0" in rule:
        cause = (
            "A Beta's shapes must be positive. The usual causes: a mean that can leave the range 0 to 1; passing "
            "the concentration as `sigma=`, where it is `nu=`; and using the formula for a Beta with a given "
            "mode, where mu is its mean."
        )
    elif "p <= 1" in rule:
        cause = "A probability must lie between 0 and 1. Are you passing log odds, or something unbounded?"
    else:
        cause = "Look for a standard deviation that can be negative, and pass arguments by name."
    return f"{culprit} can be given an impossible parameter (PyMC requires {rule}). {cause}"
