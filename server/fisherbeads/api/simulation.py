"""Simulated cohorts, for any model and any step's design."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd

from fisherbeads.api.planning_options import MOST_SIMULATED
from fisherbeads.api.trial_files.reader import MOST_ROWS
from fisherbeads.errors import InputError
from fisherbeads.modeling.parallel import Progress, for_each, silent
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.modelled import ModelledTask, modelled
from fisherbeads.tasks.contract.step import Step
from fisherbeads.tasks.contract.trials import Trials, from_rows

GROUPS = ("controls", "patients")


@dataclass(frozen=True)
class Cohort:
    """`trials` is valid input to `fit`. `parameters` has each person's true values."""

    trials: pd.DataFrame
    parameters: pd.DataFrame


def simulated_person(
    task: ModelledTask,
    step: Step,
    model: Model,
    random: np.random.Generator,
    group: int = 0,
    scores: Mapping[str, float] | None = None,
) -> tuple[dict[str, float], Trials]:
    """One person's true parameters and main trials. `scores` fixes some of their normal scores."""
    parameters = task.draw(model, task.draw_scores(random) | dict(scores or {}), group)
    shown = from_rows(step.plan(Random(int(random.integers(2**62)))), task.columns)
    answers = task.answers(step, shown, model, parameters, random)
    return parameters, {**shown, task.answer_column: answers}


def person_random(seed: int, *place: int) -> np.random.Generator:
    """A stream for each person, so that a larger cohort starts with the smaller one."""
    if seed < 0:
        raise InputError("The seed must not be negative.")
    return np.random.default_rng([seed, *place])


def simulate(
    task: str | Step,
    people: int = 100,
    seed: int = 1,
    progress: Progress | None = None,
    *,
    model: str | None = None,
    group: str = GROUPS[0],
) -> Cohort:
    """People from one of the task's default populations, who answer as the model does."""
    step, science = modelled(task)
    chosen, most = science.model(model), min(MOST_SIMULATED, MOST_ROWS // step.length())
    if not 1 <= people <= most:
        raise InputError(f"With this design, simulate from 1 to {most:,} people.")
    if group not in GROUPS:
        raise InputError(f"The group must be {' or '.join(GROUPS)}.")
    number = GROUPS.index(group)
    found = for_each(
        lambda at: simulated_person(science, step, chosen, person_random(seed, number, at), number),
        range(people),
        progress or silent,
        "Simulating",
    )
    ids = pd.Series([f"{group[0]}{at + 1:05}" for at in range(people)])
    first = found[0][1]
    trials = pd.DataFrame({"participant": ids.repeat(len(first[science.answer_column]))})
    whole = {column.name for column in science.columns if column.is_whole}
    for name in sorted(first, key=list(step.codebook()).index):
        values = np.concatenate([own[name] for _, own in found])
        trials[name] = values.astype(int) if name in whole else values
    truths = pd.DataFrame({"participant": ids, "group": group, "model": chosen.name})
    truths = truths.join(pd.DataFrame([parameters for parameters, _ in found]))
    return Cohort(trials.reset_index(drop=True), truths)
