"""How often a fit is as good as an independent search's, on fresh simulated people.

OPENBLAS_NUM_THREADS=1 python benchmarks/exactness.py [PEOPLE_PER_KIND]

Every fit is checked twice. SciPy searches the same compiled objective, from many starts. And the
plain NumPy equations, which share no code with the engine, are evaluated at our estimate.
"""

import sys

import compiled_fits
import numpy as np
import pandas as pd
import responders
import scipy_fits

from fisherbeads.tasks.contract.modelled import modelled
from fisherbeads.tasks.contract.observations import Observations

STARTS = 40
TOLERANCE = {"fisher": 1e-5, "beads": 0.01, "draws": 0.01}
KINDS = {
    "default model": responders.genuine(),
    "patients": responders.genuine(group=1),
    "any model": responders.any_model,
    "plateaus and bounds": responders.far_out,
    "very noisy": responders.genuine(noise=3, nu=-2.5),
    "overconfident": responders.overconfident,
    "ends only": responders.altered(lambda given, random: given.round()),
    "half missing": responders.gappy,
    "random": responders.CARELESS["random"],
}
DRAWS_KINDS = {
    **{kind: KINDS[kind] for kind in ("default model", "any model", "plateaus and bounds")},
    "very noisy": responders.genuine(temperature=3),
}


def gaps(name: str, people: int) -> pd.DataFrame:
    """For each fit, by how much its objective is above SciPy's, and off the plain equations'."""
    (step, task), random, rows = modelled(name), np.random.default_rng(), []
    for kind, respond in (DRAWS_KINDS if name == "draws" else KINDS).items():
        for trials in (respond(step, random) for _ in range(people)):
            data = Observations(task, trials)
            for model in (model for model in task.models if model.parameters):
                ours, plain = task.fit(model, data), scipy_fits.TASKS[name][1](model.name, trials)
                theirs = compiled_fits.lowest(model, data, plain, STARTS, polish=True)
                again = plain.objective(plain.point(ours.parameters))
                rows.append((kind, model.name, ours.objective - theirs, again - ours.objective))
    return pd.DataFrame(rows, columns=["kind", "model", "gap", "disagreement"])


if __name__ == "__main__":
    for name, tolerance in TOLERANCE.items():
        found = gaps(name, int(sys.argv[1]) if sys.argv[1:] else 20)
        missed = found[found["gap"] > tolerance]
        print(
            f"{name}: of {len(found):,} fits, SciPy did better in {len(missed)} and worse in "
            f"{(found['gap'] < -tolerance).sum()}. At our estimates the plain equations differ "
            f"by at most {found['disagreement'].abs().max():.1e}."
        )
        print(missed.to_string(index=False) if len(missed) else "", flush=True)
