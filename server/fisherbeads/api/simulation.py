"""Simulated cohorts, for any model and any step's design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd

from fisherbeads.api.given_parameters import GivenParameters, chosen_values, read_parameters
from fisherbeads.api.planning_options import MOST_SIMULATED
from fisherbeads.api.trial_files.reader import MOST_ROWS
from fisherbeads.errors import InputError, OptionName
from fisherbeads.modeling.parallel import Progress, for_each, silent
from fisherbeads.modeling.records import Model
from fisherbeads.tasks import registry
from fisherbeads.tasks.contract.modelled import ModelledTask, draw_person, modelled
from fisherbeads.tasks.contract.step import Step
from fisherbeads.tasks.contract.trials import Trials, optional, trial_count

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
    present = dict.fromkeys(name for own in people for name in own)
    table, order = {}, [*step.codebook(), *present]
    for column in sorted(
        (column for column in step.file_columns if column.name in present),
        key=lambda column: order.index(column.name),
    ):
        values = np.concatenate([optional(own, column.name) for own in people])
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
    people: int | None = None,
    seed: int = 1,
    progress: Progress | None = None,
    *,
    model: str | Model | None = None,
    group: str = GROUPS[0],
    parameters: GivenParameters | None = None,
    models: registry.ModelSources = (),
) -> Cohort:
    """People who answer as the model does: 100 from a default population, unless stated.

    model: a `Model` or its name, if not the task's default.
    parameters: values that everyone has, while the other parameters vary; or a table with a row
        for each person to simulate, such as `Results.fits`.
    models: more models, as for `fit`.
    """
    if group not in GROUPS:
        raise InputError(f"The group must be {' or '.join(GROUPS)}.")
    number = GROUPS.index(group)
    with registry.using(models), registry.choosing(model) as name:
        step, scorer = modelled(task)
        if parameters is None or isinstance(parameters, Mapping):
            chosen, count = step.model(name), _within_limit(step, 100 if people is None else people)
            given = [chosen_values(chosen, parameters or {})] * count
            who = pd.DataFrame({"participant": [f"{group[0]}{at + 1:05}" for at in range(count)]})
            labels = {"group": group, "model": chosen.name}
        elif people is not None:
            raise InputError(
                "A table of parameters has its own people. Omit ", OptionName("people"), "."
            )
        else:
            table = read_parameters(step, parameters, name, with_response=True)
            chosen, count, given = table.model, _within_limit(step, len(table.values)), table.values
            who, labels = table.identities.reset_index(drop=True), {"model": chosen.name}
            table.lookup(who.to_dict("records"))
        scorer.prepare(chosen)

        def person(at: int) -> tuple[dict[str, float], Trials]:
            random = person_random(seed, number, at)
            values = draw_person(chosen, random, number) | given[at]
            return values, simulated_trials(scorer, step, chosen, values, random)

        found = for_each(person, range(count), progress or silent, "Simulating")
    whose = who.loc[who.index.repeat([trial_count(own) for _, own in found])]
    trials = whose.reset_index(drop=True).join(trials_frame(step, [own for _, own in found]))
    return Cohort(trials, who.assign(**labels).join(pd.DataFrame([own for own, _ in found])))


def _within_limit(step: Step, people: int) -> int:
    most = min(MOST_SIMULATED, MOST_ROWS // step.length())
    if not 1 <= people <= most:
        raise InputError(f"With this design, simulate from 1 to {most:,} people.")
    return people
