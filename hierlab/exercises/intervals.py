"""The interval that learners often give where an exercise asks for the equal-tailed one."""

from typing import Any

import numpy as np

SHORTEST = (
    "That is the shortest interval, the HDI. An equal-tailed one leaves 2.5% of the draws on each side."
)


def shortest_interval(draws: Any) -> Any:
    from arviz_stats.base import array_stats  # slow to import

    return array_stats.hdi(np.ravel(draws), 0.95)
