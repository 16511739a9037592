"""Simulated cohorts, for any model and any step's design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd

from fisherbeads.api.planning_options import MOST_SIMULATED
from fisherbeads.api.trial_files.reader import MOST_ROWS
from fisherbeads.errors import InputError
from fisherbeads.modeling.parallel import Progress, for_each, silent
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.modelled import ModelledTask, draw_person, modelled
from fisherbeads.tasks.contract.step import Step
from fisherbeads.tasks.contract.trials import Trials, trial_count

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
    parameters = draw_person(model, random, group, scores)
    return parameters, simulated_trials(task, step, model, parameters, random)


def simulated_trials(
    task: ModelledTask,
    step: Step,
    model: Model,
    parameters: Mapping[str, float],
    random: np.random.Generator,
) -> Trials:
    shown = task.shown(step, step.plan(Random(int(random.integers(2**62)))))
    answers = task.answers(step, shown, model, parameters, random)
    return task.reached({**shown, task.answer_column: answers})


def trials_frame(step: Step, people: Sequence[Trials]) -> pd.DataFrame:
    """The people's trials one after another, as a file of the task would hold them."""
    table, order = {}, [*step.codebook(), *people[0]]
    for column in sorted(
        (column for column in step.file_columns if column.name in people[0]),
        key=lambda column: order.index(column.name),
    ):
        values = np.concatenate([own[column.name] for own in people])
        if column.levels and column.name not in step.columns:
            # An answer is stored by its name.
            table[column.name] = pd.Series(values).map({o.code: o.name for o in column.levels})
        else:
            exact = column.kind not in ("stimulus", "answer") and np.all(values == values.round())
            table[column.name] = values.astype(int) if exact else values
    return pd.DataFrame(table)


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
    step, scorer = modelled(task)
    chosen, most = scorer.model(model), min(MOST_SIMULATED, MOST_ROWS // step.length())
    if not 1 <= people <= most:
        raise InputError(f"With this design, simulate from 1 to {most:,} people.")
    if group not in GROUPS:
        raise InputError(f"The group must be {' or '.join(GROUPS)}.")
    number = GROUPS.index(group)
    found = for_each(
        lambda at: simulated_person(scorer, step, chosen, person_random(seed, number, at), number),
        range(people),
        progress or silent,
        "Simulating",
    )
    ids = pd.Series([f"{group[0]}{at + 1:05}" for at in range(people)])
    trials = trials_frame(step, [own for _, own in found])
    trials.insert(0, "participant", ids.repeat([trial_count(own) for _, own in found]).to_numpy())
    truths = pd.DataFrame({"participant": ids, "group": group, "model": chosen.name})
    truths = truths.join(pd.DataFrame([parameters for parameters, _ in found]))
    return Cohort(trials.reset_index(drop=True), truths)
