"""Error and coverage of the pooled estimates, beside the published method's.

python benchmarks/pooling.py [COHORTS]
"""

import itertools
import secrets
import sys
import time

import numpy as np
import pandas as pd

import fisherbeads
from fisherbeads.tasks.contract.modelled import modelled

SEEDS = itertools.count(secrets.randbits(32))
# Task, group, people, and how many times as many cohorts.
CASES = [
    ("fisher", "controls", 400, 3),
    ("beads", "controls", 400, 1),
    ("beads", "patients", 400, 1),
    ("fisher", "controls", 5, 25),
    ("beads", "patients", 5, 25),
]


def errors(task: str, group: str, people: int) -> pd.DataFrame:
    cohort = fisherbeads.simulate(task, people, next(SEEDS), group=group)
    started, cpu = time.perf_counter(), time.process_time()
    results = fisherbeads.fit(task, cohort.trials, pool=True)
    times = {"seconds": time.perf_counter() - started, "cpu": time.process_time() - cpu}
    model, parts = modelled(task)[1].model(), []
    published = results.fits[results.fits["model"] == model.name]
    for parameter in model.parameters:
        pooled = results.pooled[results.pooled["parameter"] == parameter.name]
        scale = np.log if parameter.log_for_tests else np.array
        true = cohort.parameters[parameter.name].to_numpy()
        found = {
            "published": (scale(published[parameter.name].to_numpy()) - scale(true)) ** 2,
            "pooled": (scale(pooled["estimate"].to_numpy()) - scale(true)) ** 2,
            "coverage": (pooled["low"].to_numpy() <= true) & (true <= pooled["high"].to_numpy()),
        }
        parts.append(pd.DataFrame({"parameter": parameter.name} | found | times))
    return pd.concat(parts)


if __name__ == "__main__":
    cohorts = int(sys.argv[1]) if sys.argv[1:] else 3
    for task, group, people, more in CASES:
        runs = pd.concat(errors(task, group, people) for _ in range(cohorts * more))
        means = runs.groupby("parameter", sort=False).mean()
        means[["published", "pooled"]] **= 0.5
        means.insert(2, "ratio", means["pooled"] / means["published"])
        print(f"\n{task}, {cohorts * more} cohorts of {people} {group} (RMSE, coverage, time)")
        print(means.round(3).to_string())
