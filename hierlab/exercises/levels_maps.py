"""The exercises of 08_three_levels on index maps."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hierlab.checks import Exercise, Indices, Mistake

from .levels_model import CHEM

LARGEST = CHEM.nlargest(30, "entrants")
PUPILS = LARGEST.loc[LARGEST.index.repeat(LARGEST.entrants)].sample(frac=1, random_state=8)


def one_map(codes: Callable[[Any], Any] = lambda codes: codes) -> tuple[Any, Any]:
    positions, labels = pd.factorize(LARGEST.authority)
    return codes(positions), labels


def two_maps(parents: Any = None) -> tuple[Any, ...]:
    parents = PUPILS.drop_duplicates("school").authority if parents is None else parents
    return pd.factorize(PUPILS.school)[0], *pd.factorize(parents)


EXERCISES = [
    Exercise(
        "levels.index",
        expects=Indices(one_map, names=["codes", "labels"]),
        mistakes=[
            Mistake(
                partial(one_map, lambda codes: LARGEST.authority - 1),
                "Your codes run past the end of the labels. These ids have gaps, so they are not positions.",
            ),
            Mistake(
                partial(one_map, lambda codes: codes + 1),
                "Your codes count from 1. Positions count from 0.",
            ),
            Mistake(
                partial(one_map, lambda codes: codes - 1),
                "A negative code raises no error: it counts back from the last label. Positions start at 0.",
            ),
            Mistake(
                lambda: (one_map()[0], np.unique(LARGEST.authority)),
                "Your codes and your labels number the authorities in different orders. Make both from one list.",
            ),
            Mistake(
                lambda: one_map()[::-1],
                "`codes` has one entry per authority, and needs one per row. Have the two results changed places?",
            ),
        ],
        hints=[
            "Give each distinct id a position, and then look up every row's id.",
            "`pd.factorize` does both, and so does `np.unique` with `return_inverse=True`. Their results come in "
            "opposite orders.",
        ],
        insight="Keep the labels with the codes. They are all that ties a column of draws to a real authority.",
    ),
    Exercise(
        "levels.two_maps",
        expects=Indices(two_maps, names=["pupil_to_school", "school_to_authority", "authority_ids"]),
        mistakes=[
            Mistake(
                partial(two_maps, PUPILS.authority),
                "`school_to_authority` has an entry for each pupil. It needs one for each school.",
            ),
            Mistake(
                partial(two_maps, LARGEST.sort_values("school").authority),
                "`school_to_authority` is the right length, but puts schools in the wrong authorities. Does it list "
                "them in the order that `pupil_to_school` uses? `groupby` and `np.unique` sort; `pd.factorize` "
                "and `drop_duplicates` do not.",
            ),
            Mistake(
                lambda: (PUPILS.school, *two_maps()[1:]),
                "`pupil_to_school` runs past the last school. It should hold positions, and not the schools' ids.",
            ),
        ],
        hints=[
            "The first map is the last exercise again. For the second, you need a table with one row per school.",
            "Put that table in the order of your school labels, and then turn its authority column into codes.",
        ],
        insight="A map in the wrong order raises no error and fits the wrong model. Always test the round trip.",
    ),
]
