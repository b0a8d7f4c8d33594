"""Record the sampler runs that lessons 09 and 11 discuss: `uv run python scripts/record_checking_runs.py`.

Each is four chains of 500 draws. A seed does not fix the draws on every machine, so after recording again,
run tests/lessons/test_prose_09.py and test_prose_11.py, and bring the lessons' numbers into line.
"""

from itertools import count
from typing import Any

import numpy as np
import pymc as pm

from hierlab.data.runs import save_run
from hierlab.exercises.checking_mixture import mixture_model
from hierlab.exercises.project import urban_model


def sample(model: pm.Model, seed: int) -> Any:
    return pm.sample(500, model=model, chains=4, random_seed=seed, quiet=True)


if __name__ == "__main__":
    # Each chain picks its labels by chance, and the lesson shows a run in which two go each way.
    for seed in count(1):
        idata = sample(mixture_model(), seed)
        w, mu = idata.posterior["w"].values, idata.posterior["mu"].values
        if np.sum(mu[:, 0, 0] < mu[:, 0, 1]) == 2:
            break
    kept = {"w0": w[..., 0], "mu0": mu[..., 0], "mu1": mu[..., 1], "kappa": idata.posterior["kappa"]}
    save_run("batting_mixture", idata, kept)

    idata = sample(urban_model(), 1)
    save_run("districts_urban", idata, idata.posterior.data_vars)
