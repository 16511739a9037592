"""`design`: choose a step's trials, and judge them beside the standard ones on fresh people."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import pandas as pd

from fisherbeads.api.design import information, search
from fisherbeads.api.design.options import DesignOptions
from fisherbeads.api.design.people import (
    Population,
    default_population,
    pilot_population,
    unbounded,
)
from fisherbeads.api.design.reliability import reliabilities
from fisherbeads.api.options import checked
from fisherbeads.api.planned_study import fit_pilot
from fisherbeads.api.power import Pilot, read_pilot
from fisherbeads.api.recovery import recover
from fisherbeads.api.simulation import person_random
from fisherbeads.api.trial_files.reader import Source
from fisherbeads.errors import InputError
from fisherbeads.modeling.parallel import Progress, part_of, silent
from fisherbeads.modeling.records import Model
from fisherbeads.tasks import registry
from fisherbeads.tasks.contract.designing import Pool, designing, with_settings
from fisherbeads.tasks.contract.modelled import ModelledTask, modelled
from fisherbeads.tasks.contract.step import Row, Step
from fisherbeads.tasks.contract.trials import Trials, trial_count

# Simulated people: to choose for, by their parameters and by their models; then to judge on.
CHOSEN_FOR, CHOSEN_FOR_MODELS = 500, 400
JUDGED_ON, JUDGED_ON_MODELS = 800, 900
# So that a long design takes no longer to judge than one of this many trials.
LONG = 130


@dataclass(frozen=True)
class Design:
    """In each table, `design` is "chosen" or "standard".

    step: the step with the chosen trials, which `simulate`, `recover` and `power` take.
    settings: what to set in a study's step to get them.
    model, population: what they were chosen for.
    lengths: `design`, `trials` and `minutes`.
    parameters: `design`, `parameter`, `scale`, `people`, and `reliability`: R² between true values
        and posterior means on that scale.
    models: `design`, `model`, `people`, and the share of them for whom it was `recovered`.
    """

    step: Step
    settings: Row
    model: Model
    population: str
    lengths: pd.DataFrame
    parameters: pd.DataFrame
    models: pd.DataFrame


def design(
    task: str | Step,
    trials: int,
    *,
    model: str | Model | None = None,
    population: str = "both",
    pilot: Source | None = None,
    seed: int = 1,
    models: registry.ModelSources = (),
    progress: Progress | None = None,
    **pilot_options: Any,
) -> Design:
    """At most this many trials, chosen to measure a model's parameters and tell it from others.

    model: a `Model` or its name, if not the task's default.
    population: the default "controls" or "patients", or "both" in equal numbers.
    pilot: trials whose population replaces that one, read with `pilot_options` as by `fit`.
    models: more models, as for `fit`.
    """
    with registry.using(models), registry.choosing(model) as name:
        given = {"trials": trials, "model": name or "", "population": population, "seed": seed}
        step, options = modelled(task)[0], checked(DesignOptions, given)
        return make_design(
            step, options, read_pilot(step, pilot, pilot_options), progress or silent
        )


def make_design(
    step: Step, options: DesignOptions, pilot: Pilot | None, progress: Progress
) -> Design:
    task, model = modelled(step)[1], step.model(options.model)
    pools = designing(step).pools(step, options.trials)
    if not model.belief_parameters:
        raise InputError(f"{model.name} has no belief parameter to choose trials for.")
    population = default_population(model, options.population)
    if pilot:
        fit = fit_pilot(pilot.task, model, pilot.people, part_of(progress, 0, 0.3))
        population, progress = pilot_population(model, fit), part_of(progress, 0.3, 1)
    settings = _choose(step, pools, model, population, options, part_of(progress, 0, 0.4))
    steps = {
        "chosen": with_settings(step, settings),
        "standard": with_settings(step, designing(step).standard(step)[1]),
    }
    counts = {name: trial_count(shown(task, own)) for name, own in steps.items()}
    fewer = min(1, LONG / options.trials)
    random, each = (
        person_random(options.seed, 1),
        round(fewer * JUDGED_ON_MODELS / len(task.models)),
    )
    # Both designs measure the same people, which steadies their difference.
    people = [population.draw(random, at) for at in range(round(fewer * JUDGED_ON))]
    parameters: list[Row] = []
    models: list[Row] = []
    for at, (name, own) in enumerate(steps.items()):
        stage = part_of(progress, 0.4 + 0.3 * at, 0.7 + 0.3 * at)
        found = reliabilities(task, own, model, people, random, part_of(stage, 0, 0.5))
        parameters += [
            {"design": name, "parameter": p.name, "scale": p.link}
            | {"people": len(people), "reliability": reliability}
            for p, reliability in zip(model.free_parameters, found, strict=True)
        ]
        best = recover(own, each, options.seed, part_of(stage, 0.5, 1)).models
        models += [
            {"design": name, "model": row.best, "people": each, "recovered": row.share}
            for row in best[best["generating"] == best["best"]].itertuples()
        ]
    lengths = [
        {"design": name, "trials": counts[name], "minutes": own.minutes()}
        for name, own in steps.items()
    ]
    tables = map(pd.DataFrame, (lengths, parameters, models))
    return Design(steps["chosen"], settings, model, population.description, *tables)


def _choose(
    step: Step,
    pools: Sequence[Pool],
    model: Model,
    population: Population,
    options: DesignOptions,
    progress: Progress,
) -> Row:
    """The settings that hold the best trials."""
    task, space = modelled(step)[1], designing(step)
    blocks: list[Any] = [block for pool in pools for block in pool.blocks]
    trials = [shown(task, with_settings(step, space.settings(step, [own]))) for own in blocks]
    progress(0, "Weighing the possible trials")
    candidates = {own: information.Candidates(task, own, trials) for own in task.models}
    random = person_random(options.seed, 0)
    points = unbounded(model, [population.draw(random, at) for at in range(CHOSEN_FOR)])
    about_parameters = information.about_parameters(candidates[model], points)
    standard = with_settings(step, space.standard(step)[1])
    usual = information.Candidates(task, model, [shown(task, standard)])
    error = search.estimation_error(points.var(axis=0), information.about_parameters(usual, points))
    goals = [search.Goal(about_parameters, error)]

    rivals = [other for other in task.models if other is not model]
    pairs = [(model, rival) for rival in rivals] + [(rival, model) for rival in rivals]
    cases = []
    for at in range(CHOSEN_FOR_MODELS if pairs else 0):
        progress(0.2 + 0.4 * at / CHOSEN_FOR_MODELS, "Weighing the possible trials")
        number, pair = divmod(at, len(pairs))
        true, rival = pairs[pair]
        source = population if true is model else default_population(true, options.population)
        both, person = (candidates[true], candidates[rival]), source.draw(random, number)
        cases.append(information.about_rival(task, standard, *both, person, random))
    if cases:
        goals.append(search.Goal(information.gathered(cases), search.confusion))
    best = search.best_blocks(pools, goals, part_of(progress, 0.6, 1))
    return space.settings(step, [blocks[at] for at in best])


def shown(task: ModelledTask, step: Step) -> Trials:
    return task.shown(step, step.plan(Random(0)))
