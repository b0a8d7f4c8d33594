"""What a lesson's first cell switches on. Importing hierlab changes nothing by itself."""

import gc
import logging
import warnings
from functools import cache

from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionResult
from IPython.display import DisplayHandle, display

from hierlab.checks.display import CheckFailed, show
from hierlab.checks.tips import tip_for_code, tip_for_error
from hierlab.plots import use_style

from . import study
from .machine import being_graded, unmet_requirements

_COMPILING = "**Working.** PyMC compiles the model before it samples, which can take a minute the first time."
_notices: list[DisplayHandle] = []


def setup_notebook(*, in_class: bool = False) -> None:
    """Use the course's plot style, and add a tip beneath the errors that PyMC's newcomers often meet.

    It also warns of a kernel with the wrong PyMC, and shows a notice while `pm.sample` is at work.
    A class's copy of a lesson passes `in_class`, which switches `solution` off.
    """
    study.in_class = in_class
    use_style()
    _shorten_pauses()
    warnings.filterwarnings("ignore", category=FutureWarning, module="arviz")  # about its own internals
    shell = get_ipython()
    if shell is not None and _advise not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _advise)
    if being_graded():
        return
    if unmet := unmet_requirements(only=("pymc", "arviz")):
        show(
            f"**This is the wrong kernel for the course:** {'; '.join(f'`{each}`' for each in unmet)}. "
            "In a terminal, `hierlab doctor` says what to do."
        )
    if hasattr(shell, "kernel") and _withdraw_notice not in shell.events.callbacks["post_run_cell"]:
        logging.getLogger("pymc.sampling.mcmc").addFilter(_give_notice)
        shell.events.register("post_run_cell", _withdraw_notice)


@cache
def _shorten_pauses() -> None:
    """A full garbage collection that goes through all of PyMC would hold up a slider or a check for 0.3 s."""
    gc.freeze()


def _give_notice(record: logging.LogRecord) -> bool:
    """`pm.sample` logs a line just before it compiles, unless it was asked to be quiet."""
    if record.levelno == logging.INFO and not _notices:
        _notices.append(
            display({"text/markdown": _COMPILING, "text/plain": _COMPILING}, raw=True, display_id=True)
        )
    return True


def _withdraw_notice(_: ExecutionResult | None) -> None:
    while _notices:
        _notices.pop().update({"text/plain": ""}, raw=True)


def _advise(result: ExecutionResult | None) -> None:
    if result is None or result.info is None or isinstance(result.error_in_exec, CheckFailed):
        return
    code, error = result.info.raw_cell or "", result.error_in_exec
    if tip := (tip_for_error(error, code) if error else "") or tip_for_code(code):
        show(f"**Tip.** {tip}")
