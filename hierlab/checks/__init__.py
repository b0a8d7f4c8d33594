"""Checks in two halves: *observe* turns an answer into plain data, and *judge* turns that into a verdict."""

from .by_hand import ByHand, Shortcut
from .choice import Choice
from .conditional import Conditional
from .draws import Draws
from .estimate import Estimate
from .exercise import Exercise, Kind, Mistake, Observation
from .function import Function
from .indices import Indices
from .log_step import LogStep
from .long_run import LongRun
from .mixture import Mixture
from .model import Model
from .sampler import Sampler, Target
from .simulation import Link, Simulation
from .simulator import Simulator
from .unknowns import Unknown
from .value import Value
from .verdict import Status, Verdict

__all__ = [
    "ByHand",
    "Choice",
    "Conditional",
    "Draws",
    "Estimate",
    "Exercise",
    "Function",
    "Indices",
    "Kind",
    "Link",
    "LogStep",
    "LongRun",
    "Mistake",
    "Mixture",
    "Model",
    "Observation",
    "Sampler",
    "Shortcut",
    "Simulation",
    "Simulator",
    "Status",
    "Target",
    "Unknown",
    "Value",
    "Verdict",
]
