import logging
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from hierlab.checks import Function, Status
from tests.checks.verdicts import verdict


def rates(z, n):
    return z / n


RATES = Function(rates, cases=lambda rng: (rng.integers(1, 9, 3), rng.integers(10, 99, 3)))


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series, xr.DataArray])
def test_any_container_and_any_argument_names(container):
    assert verdict(RATES, lambda hits, tries: container(hits / tries)).status is Status.PASSED


def test_a_function_may_change_its_arguments():
    def careless(z, n):
        result = z / n
        z[:] = 0
        return result

    assert verdict(RATES, careless).status is Status.PASSED


def test_memorising_the_public_cases_fails_on_a_hidden_seed():
    memory = {}
    verdict(RATES, lambda z, n: memory.setdefault((*z, *n), z / n))

    def parrot(z, n):
        return memory.get((*z, *n), np.zeros(3))

    assert verdict(RATES, parrot).status is Status.PASSED
    assert verdict(RATES, parrot, seed=12345).status is Status.WRONG


def test_an_untouched_body_is_not_attempted_but_a_forgotten_return_is_wrong():
    def untouched(z, n):
        """The rates."""
        # YOUR CODE HERE

    def dots(z, n): ...

    def forgetful(z, n):
        z / n

    assert verdict(RATES, untouched).status is Status.NOT_ATTEMPTED
    assert verdict(RATES, dots).status is Status.NOT_ATTEMPTED
    assert "returned None" in verdict(RATES, forgetful).message


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda z, n: print(z / n), "prints its result"),
        (lambda z, n: np.array([0.1, 0.2, 0.3]), "whatever it is given"),
        (lambda z, n: (z / n).round(3), "or for rounding"),
        (lambda z, n: (z / n).mean(), "should return 3 numbers"),
        (lambda z, n: np.random.default_rng().beta(z, n), "random numbers"),
        (lambda z: z, "Keep the arguments"),
        (lambda z, n: sys.exit(), "SystemExit"),
        (0.3, "Run the cell that defines"),
    ],
)
def test_a_wrong_function_is_told_why(answer, words):
    result = verdict(RATES, answer)
    assert result.status is Status.WRONG
    assert words in result.message


def test_an_error_points_at_the_learners_line_and_not_into_the_library():
    def broken(z, n):
        return np.average(z, weights=n[:2])

    message = verdict(RATES, broken).message
    assert f"Line {broken.__code__.co_firstlineno + 1}: return np.average(z, weights=n[:2])" in message


def test_warnings_logs_and_prints_neither_show_nor_count(capfd, caplog):
    def noisy(z, n):
        warnings.warn("careful", stacklevel=1)
        logging.getLogger("learner").error("oh dear")
        print("debug", file=sys.stderr)
        np.log(np.zeros(1))
        return z / n

    with warnings.catch_warnings(action="error"):
        assert verdict(RATES, noisy).status is Status.PASSED
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")
    logging.getLogger("learner").error("logging is back on")
    assert "back on" in caplog.text
