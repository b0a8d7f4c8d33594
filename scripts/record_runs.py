"""Record the sampler runs that the lessons discuss: `uv run python scripts/record_runs.py`.

Each is four chains at PyMC's defaults. A seed does not fix the draws on every machine, so after recording
again, run tests/lessons/test_prose.py and bring the lessons' numbers into line.
"""

import pymc as pm

from hierlab.data.runs import save_run
from hierlab.exercises.binomial import touch_model
from hierlab.exercises.gibbs import exam_model
from hierlab.exercises.schools import SE, schools_model

MODELS = {
    "touch": touch_model(),
    "three_schools": exam_model(),
    "schools_centred": schools_model(),
    "schools_non_centred": schools_model(centred=False),
    "precise_centred": schools_model(se=SE / 20),
    "precise_non_centred": schools_model(se=SE / 20, centred=False),
}

if __name__ == "__main__":
    for name, model in MODELS.items():
        idata = pm.sample(model=model, chains=4, random_seed=1, quiet=True)
        posterior = idata.posterior
        kept = {
            key: posterior[key].values for key in ("mu", "kappa", "tau", "alpha", "beta") if key in posterior
        }
        if name == "schools_centred":
            kept["theta_A"] = posterior["theta"].sel(school="A").values
        save_run(name, idata, kept)
