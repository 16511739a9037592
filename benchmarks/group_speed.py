"""The group model beside NumPyro, on other designs, and on many people.

python -m benchmarks.group_speed numpyro beads|fisher FILE.json     from `group_numpyro`
python -m benchmarks.group_speed designs
python -m benchmarks.group_speed many beads|fisher PEOPLE
"""

import json
import resource
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import fisherbeads
from benchmarks.group_calibration import occasions_of
from benchmarks.group_simulator import REFERENCE_CASES, REFERENCE_SEED, study
from fisherbeads.modeling.group.records import Predictors
from fisherbeads.tasks.contract.group_model import fit_group
from fisherbeads.tasks.contract.modelled import modelled


def timed(name, case):
    """The effects and their CPU time, once the compiled code is loaded."""
    task = modelled(name)[1]
    few = occasions_of(study(name, replace(case, people=(2, 2), design="usual"), 0)[0])
    fit_group(task, task.model(), few, effective_draws=10)
    trials, people = study(name, case, REFERENCE_SEED)
    occasions, groups = occasions_of(trials), Predictors(people, {"group": ["control", "patient"]})
    start = time.process_time()
    effects = fit_group(task, task.model(), occasions, groups).effects
    return effects, time.process_time() - start


def beside_numpyro(name, path):
    reference = json.loads(Path(path).read_text(encoding="utf-8"))
    effects, seconds = timed(name, REFERENCE_CASES[name])
    rows = {}
    for effect in effects:
        drawn, size = np.array(reference["draws"][effect.parameter.name]), effect.size
        rows[effect.parameter.name] = {
            "ours": size.estimate,
            "NumPyro": drawn.mean(),
            "difference in SDs": (size.estimate - drawn.mean()) / drawn.std(),
            "width ratio": (size.high - size.low) / np.ptp(np.quantile(drawn, [0.025, 0.975])),
            "our effective draws": effect.effective_draws,
            "its effective draws": reference["effective"][effect.parameter.name],
        }
    print(pd.DataFrame(rows).T.round(2).to_string())
    sampling = reference["seconds"] * 400 / min(reference["effective"].values())
    theirs = reference["warm_up_seconds"] + sampling
    print(
        f"For 400 effective draws: {seconds:.1f} s against {theirs:.0f} s, {theirs / seconds:.0f}x"
    )


def designs():
    for design in ("usual", "analogue", "personal"):
        print(
            f"{design}: {timed('beads', replace(REFERENCE_CASES['beads'], design=design))[1]:.1f} s"
        )


def many(name, count):
    """All of `fisherbeads.effects`, with its checks and each person's estimates."""
    sizes = int(count) - int(count) // 3, int(count) // 3
    timed(name, replace(REFERENCE_CASES[name], people=(5, 5)))
    trials, people = study(name, replace(REFERENCE_CASES[name], people=sizes), REFERENCE_SEED)
    start = time.process_time()
    found = fisherbeads.effects(name, trials, people[["participant", "group"]])
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(found.effects.round(2).to_string(), found.method, *found.notes[:5], sep="\n")
    print(f"{seconds:.1f} s, {1_000 * seconds / int(count):.1f} ms a person, {peak / 1024:.0f} MB")


if __name__ == "__main__":
    {"numpyro": beside_numpyro, "designs": designs, "many": many}[sys.argv[1]](*sys.argv[2:])
