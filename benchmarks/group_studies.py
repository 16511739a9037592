"""What the papers' tests find in simulated studies: python -m benchmarks.group_studies"""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from fisherbeads.analysis.options import ReportOptions
from fisherbeads.analysis.report import editions
from fisherbeads.tasks.beads.step import BeadsStep
from fisherbeads.tasks.fisher.step import FisherStep
from tests.analysis.reading import frame
from tests.analysis.simulated import GROUPS, simulate_study

REPLICATIONS = 20
NULL_STUDIES, NULL_PEOPLE, POPULATION = 200, 100, 1_000
# Tables in which nothing is a true null: parameters and measures do relate, and are not normal.
NOT_NULL = ("correlations", "normality")


def tests_of(data, options):
    """The report's first edition, which has all but the group model."""
    return next(editions(data, options))


def second_dataset() -> None:
    """The beads paper's 111 controls and 56 patients."""
    places, tests = Counter(), []
    for seed in range(REPLICATIONS):
        data = simulate_study([BeadsStep()], controls=111, patients=56, seed=seed)
        report = tests_of(data, ReportOptions(group="diagnosis"))
        selection = frame(report, "included-1-beads-selection")
        for group in GROUPS:
            theirs = selection[selection["Group"] == group].nlargest(2, "Expected frequency")
            places.update((group, place, model) for place, model in enumerate(theirs["Model"], 1))
            if seed == 0:
                print(theirs.to_string(index=False))
        found = [frame(report, f"included-1-beads-{n}-groups") for n in ("parameters", "measures")]
        tests += found
        if seed == 0:
            print(*(table.to_string(index=False) for table in found), sep="\n")
    print(f"Over {REPLICATIONS} studies, (group, place, model): {dict(sorted(places.items()))}")
    significant = pd.concat(tests).set_index("Variable")["p (adjusted)"] < 0.05
    print("Studies with adjusted p < .05:", significant.groupby(level=0).sum().to_dict())


def null_studies() -> None:
    """Samples from one population, with groups, traits and a covariate drawn by lot."""
    population = simulate_study([FisherStep(), BeadsStep()], controls=POPULATION)
    options = ReportOptions(group="diagnosis", traits=["score"], covariates=["age"])
    random, raw, adjusted = np.random.default_rng(0), defaultdict(list), defaultdict(list)
    usable = population.people[population.people["included"] == 1]
    for study in range(NULL_STUDIES):
        people = usable.sample(NULL_PEOPLE, random_state=random).assign(
            diagnosis=random.choice(list("abc"[: 2 + study % 2]), NULL_PEOPLE),
            score=random.binomial(50, random.beta(4, 6, NULL_PEOPLE)),
            age=random.integers(18, 66, NULL_PEOPLE),
        )
        report = tests_of(replace(population, people=people), options)
        for table in report.views[0].results():
            if table.kind != "table" or table.id.endswith(NOT_NULL):
                continue
            rows = frame(report, table.id)
            if table.id.endswith("mixed-model"):
                rows = rows[rows["Predictor"] == "score"].drop(columns="p (adjusted)")
            if "p" in rows:
                raw[table.title] += list(rows["p"] < 0.05)
            if "p (adjusted)" in rows:
                adjusted[table.title].append((rows["p (adjusted)"] < 0.05).any())
    for title, hits in raw.items():
        print(f"{np.mean(hits):5.1%} of {len(hits):5,}  {title}")
    for what, found in (("Tests with p < .05", raw), ("Tables with an adjusted p < .05", adjusted)):
        hits = np.concatenate(list(found.values()))
        print(f"{what}: {hits.mean():.1%} of {len(hits):,}")


if __name__ == "__main__":
    second_dataset()
    null_studies()
