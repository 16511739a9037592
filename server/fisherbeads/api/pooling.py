"""Pooled estimates with 95% intervals, for any task that has models."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

import pandas as pd

from fisherbeads.modeling.parallel import Progress, for_each, part_of, silent
from fisherbeads.modeling.population import Pooler
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.modelled import ModelledTask, modelled
from fisherbeads.tasks.contract.observations import Observations
from fisherbeads.tasks.contract.step import Row, Step
from fisherbeads.tasks.contract.trials import Trials, from_rows

Key = TypeVar("Key", bound=Hashable)
COLUMNS = ["participant", "model", "parameter", "estimate", "low", "high"]


def pool(
    task: str | Step,
    people: Iterable[tuple[Key, Sequence[Row]]],
    progress: Progress | None = None,
    *,
    model: str | None = None,
    excluded: Collection[Key] = (),
) -> pd.DataFrame:
    """A row per person and parameter. The `excluded` get theirs, but shape no one else's.

    People come one at a time, because a large study's rows would not fit in memory together.
    """
    _, scorer = modelled(task)
    cohort = {key: from_rows(rows, scorer.columns) for key, rows in people}
    return pool_trials(scorer, scorer.model(model), cohort, excluded, progress or silent)


def pool_trials(
    task: ModelledTask,
    model: Model,
    cohort: Mapping[Key, Trials],
    excluded: Collection[Key],
    progress: Progress,
) -> pd.DataFrame:
    data = {key: Observations(task, trials) for key, trials in cohort.items()}
    keys = [key for key, own in data.items() if own.count and not own.lacking(model)]
    tables = {key: data[key].plain_likelihood(model) for key in keys}
    pooler = Pooler(model)
    teachers = [tables[key] for key in keys if key not in excluded]
    population = pooler.learn(teachers, part_of(progress, 0, 0.5))
    posteriors = for_each(
        lambda key: pooler.posterior(tables[key], population),
        keys,
        part_of(progress, 0.5, 1),
        "Estimating each person",
    )
    rows = [
        (key, model.name, found.parameter, found.estimate, found.low, found.high)
        for key, posterior in zip(keys, posteriors, strict=True)
        for found in posterior
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
