"""Recorded sampler runs, so that a lesson can discuss a failure that it can rely on seeing."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

RUNS = files(__package__) / "recorded"
LONG_RUNS = files(__package__) / "long_runs"
"""Summaries that judge draws where there is no exact posterior."""
RECORDED = "recorded_run"
"""The attribute that holds a recorded run's name, so that a check can tell it from a learner's own."""


@cache
def worked_out() -> dict[str, dict[str, Any]]:
    """The answers that are too slow to find during a check, from scripts/record_references.py."""
    return json.loads((LONG_RUNS / "worked_out.json").read_text(encoding="utf-8"))


def load_run(name: str) -> xr.DataTree:
    """A real `pm.sample` run, cut down to the variables that the lessons look at.

    The scripts `scripts/record_*.py` list the runs and make them again.
    """
    names = sorted(path.name.removesuffix(".npz") for path in RUNS.iterdir())
    if name not in names:
        raise LookupError(f'There is no recorded run "{name}". There are: {", ".join(names)}.')
    with (RUNS / f"{name}.npz").open("rb") as file, np.load(file) as arrays:
        run = xr.Dataset(
            {key: (("chain", "draw", f"{key}_entry")[: draws.ndim], draws) for key, draws in arrays.items()}
        )
    run = run.assign_coords({dim: np.arange(size) for dim, size in run.sizes.items()})
    groups = {"posterior": run.drop_vars("diverging").astype(float), "sample_stats": run[["diverging"]]}
    return xr.DataTree.from_dict({"/": xr.Dataset(attrs={RECORDED: name}), **groups})


def save_run(name: str, idata: Any, kept: Mapping[str, Any]) -> None:
    """Record `idata`'s divergences and the draws in `kept`, in single precision at most, for `load_run`."""
    arrays: dict[str, Any] = {"diverging": idata.sample_stats["diverging"].values}
    for key, draws in kept.items():
        arrays[key] = np.asarray(draws, dtype=np.float16 if draws.dtype == np.float16 else np.float32)
    np.savez_compressed(Path(str(RUNS), name), **arrays)
