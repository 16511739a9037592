"""How often a fit reaches the best-known optimum, on fresh simulated people.

OPENBLAS_NUM_THREADS=1 python benchmarks/exactness.py [PEOPLE_PER_KIND] [CHECKED_WITH_SCIPY]

The best known is the lowest of the engine's own result, the engine with 100 searches, and for some
people the independent SciPy fit with 60 starts and a Nelder-Mead polish.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import responders
import scipy_fits

from fisherbeads.tasks.contract.modelled import modelled
from fisherbeads.tasks.contract.observations import Observations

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


def gaps(name: str, people: int, checked: int) -> pd.DataFrame:
    """By how much each fit misses the thorough search, and SciPy's."""
    (step, task), random, rows = modelled(name), np.random.default_rng(), []
    for kind, respond in (DRAWS_KINDS if name == "draws" else KINDS).items():
        for person in range(people):
            trials = respond(step, random)
            table = Observations(task, trials)
            for model in (model for model in task.models if model.parameters):
                ours, thorough = (task.fit(m, table) for m in (model, replace(model, searches=100)))
                row = {"kind": kind, "model": model.name}
                row["thorough"] = ours.objective - thorough.objective
                if person < checked:
                    problem = scipy_fits.TASKS[name][1](model.name, trials)
                    row["scipy"] = ours.objective - scipy_fits.lowest(problem, 60, polish=True)
                    row["baseline"] = scipy_fits.lowest(problem, 8) - ours.objective
                    again = problem.objective(problem.point(ours.parameters))
                    row["disagreement"] = abs(again - ours.objective)
                rows.append(row)
    return pd.DataFrame(rows)


if __name__ == "__main__":
    sizes = [*map(int, sys.argv[1:]), *[300, 10][len(sys.argv) - 1 :]]
    for name, tolerance in TOLERANCE.items():
        found = gaps(name, *sizes)
        found["reached"] = found[["thorough", "scipy"]].max(axis=1) <= tolerance
        both = found.dropna()
        print(
            f"\n{name}: {found['reached'].mean():.2%} of {len(found):,} fits reach the best known"
        )
        print(found.pivot_table("reached", "kind", "model", sort=False, margins=True).round(4))
        print(
            f"Of {len(both):,} checked with SciPy: it did better in "
            f"{(both['scipy'] > tolerance).sum()} and worse in {(both['scipy'] < -tolerance).sum()}"
            f"; with 8 starts, worse in {(both['baseline'] > tolerance).sum()}. At our estimates "
            f"its objective differs by at most {both['disagreement'].max():.1e}."
        )
