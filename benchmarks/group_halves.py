"""Real people, each split into two halves that count as unrelated people.

    python -m benchmarks.group_halves beads|fisher TRIALS.csv

Beads are split into odd and even sequences, and fisher trials into odd and even rows. Honest 95%
intervals of the two halves almost always overlap.
"""

import sys
import time

import numpy as np
import pandas as pd

from benchmarks.group_calibration import occasions_of
from fisherbeads.modeling.links import to_link
from fisherbeads.tasks.contract.group_model import fit_group
from fisherbeads.tasks.contract.modelled import modelled


def main(name, path):
    trials, task = pd.read_csv(path), modelled(name)[1]
    order = trials["sequence"] if name == "beads" else trials.groupby("participant").cumcount()
    occasions = occasions_of(trials.assign(half=order % 2), ["participant", "half"])
    start = time.process_time()
    fit = fit_group(task, task.model(), occasions)
    pairs = list(zip(fit.estimates[::2], fit.estimates[1::2], strict=True))
    pairs = [pair for pair in pairs if all(half.parameters for half in pair)]
    rows = {}
    for variable, population in zip(fit.variables, fit.population, strict=True):
        found = [[half.parameters[variable.name] for half in pair] for pair in pairs]
        ends = np.array([[(half.low, half.high) for half in pair] for pair in found])
        low, high = to_link(ends, variable.scale).T
        rows[variable.name] = {
            "miss": np.mean(low.max(axis=0) > high.min(axis=0)),
            "median width": np.median(high - low),
            "population's 95% range": 3.92 * population.sd.estimate,
        }
    print(pd.DataFrame(rows).T.round(3), fit.accuracy, sep="\n")
    print(f"{len(pairs)} of {len(occasions) // 2} people, {time.process_time() - start:.0f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
