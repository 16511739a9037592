"""Parameter and model recovery: simulate each model, fit all of them, and compare."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from fisherbeads.api.planning_options import FEWEST_TO_RECOVER, MOST_TO_RECOVER
from fisherbeads.api.simulation import person_random, simulated_person
from fisherbeads.document.records import Axis, Column, Item, Panel, Plot, Section, Series, Table
from fisherbeads.errors import InputError
from fisherbeads.modeling.parallel import Progress, for_each, part_of, silent
from fisherbeads.modeling.records import Model, Parameter
from fisherbeads.tasks import registry
from fisherbeads.tasks.contract.assessment import Assessment
from fisherbeads.tasks.contract.flags import correlation
from fisherbeads.tasks.contract.modelled import ModelledTask, modelled
from fisherbeads.tasks.contract.observations import Observations
from fisherbeads.tasks.contract.step import Row, Step

MOST_DOTS = 1_000


@dataclass(frozen=True)
class Recovery:
    """Parameters that tests take as logs are logs here too.

    estimates: `model`, `participant`, `parameter`, `true`, `estimate`, from the generating model.
    parameters: `model`, `parameter`, and the `r` (Pearson), `rho` (Spearman), `bias` and `rmse`.
    models: for each `generating` model, the `people` and their `share` for whom each is `best`.
    """

    estimates: pd.DataFrame
    parameters: pd.DataFrame
    models: pd.DataFrame


def recover(
    task: str | Step,
    people: int = 200,
    seed: int = 1,
    progress: Progress | None = None,
    *,
    models: registry.ModelSources = (),
) -> Recovery:
    """With this many people for each model, from the default population. `models` adds more."""
    if not FEWEST_TO_RECOVER <= people <= MOST_TO_RECOVER:
        raise InputError(f"Recovery takes {FEWEST_TO_RECOVER} to {MOST_TO_RECOVER:,} people.")
    with registry.using(models):
        return _recover(task, people, seed, progress)


def _recover(task: str | Step, people: int, seed: int, progress: Progress | None) -> Recovery:
    step, scorer = modelled(task)
    estimates, winners, count = [], [], len(scorer.models)
    for at, model in enumerate(scorer.models):
        stage = part_of(progress or silent, at / count, (at + 1) / count)
        work = partial(_round_trip, scorer, step, model, seed)
        found = for_each(work, range(people), stage, f"Recovering {model.name}")
        estimates += [row for rows, _ in found for row in rows]
        best = [name for _, name in found]
        winners += [(model.name, other.name, best.count(other.name)) for other in scorer.models]
    if not estimates:
        raise InputError("This design has too few trials to fit its models.")
    table = pd.DataFrame(estimates)
    summaries = [
        {"model": model, "parameter": parameter} | _accuracy(pairs["true"], pairs["estimate"])
        for (model, parameter), pairs in table.groupby(["model", "parameter"], sort=False)
    ]
    models = pd.DataFrame(winners, columns=["generating", "best", "people"])
    return Recovery(table, pd.DataFrame(summaries), models.assign(share=models["people"] / people))


def _round_trip(
    task: ModelledTask, step: Step, model: Model, seed: int, person: int
) -> tuple[list[Row], str | None]:
    random = person_random(seed, task.models.index(model), person)
    truth, trials = simulated_person(task, step, model, random)
    data = Observations(task, trials)
    fits = {other: task.fit(other, data) for other in task.models}
    rows = [
        {"model": model.name, "participant": person + 1, "parameter": _tested_name(parameter)}
        | {"true": parameter.for_tests(truth[parameter.name])}
        | {"estimate": parameter.for_tests(fits[model].parameters[parameter.name])}
        for parameter in model.parameters
        if fits[model].objective is not None
    ]
    return rows, Assessment(list(fits.values())).best_model


def _tested_name(parameter: Parameter) -> str:
    return f"log {parameter.name}" if parameter.log_for_tests else parameter.name


def _accuracy(true: pd.Series, estimate: pd.Series) -> dict[str, float]:
    return {
        "r": correlation(true.to_numpy(), estimate.to_numpy()),
        "rho": correlation(true.rank().to_numpy(), estimate.rank().to_numpy()),
        "bias": (estimate - true).mean(),
        "rmse": np.sqrt(((estimate - true) ** 2).mean()),
    }


def recovery_sections(
    task: str | Step, people: int = 200, seed: int = 1, progress: Progress | None = None
) -> list[Section]:
    step, _ = modelled(task)
    return describe(step, recover(step, people, seed, progress))


def describe(step: Step, found: Recovery) -> list[Section]:
    slug = f"{step.task}-recovery"
    people = found.estimates["participant"].max()
    accuracy = Table(
        id=f"{slug}-parameters",
        title="Parameter recovery",
        columns=[Column(label=label, style="text") for label in ("Model", "Parameter")]
        + [Column(label=label) for label in ("Pearson r", "Spearman rho", "Bias", "RMSE")],
        rows=found.parameters.astype(object).where(found.parameters.notna(), None).values.tolist(),
        notes=[
            f"Each model answered this design as {people:,} simulated people from the default "
            "population, and was fitted back. Bias is the mean of estimate minus truth."
        ],
    )
    by_model = dict(list(found.estimates.groupby("model", sort=False)))
    order = sorted(by_model, key=lambda name: name != step.default_model())
    scatters: list[Item] = [_scatters(slug, name, by_model[name]) for name in order]
    return [
        Section(title=f"{step.title}: parameter recovery", items=[accuracy, *scatters]),
        Section(title=f"{step.title}: model recovery", items=[_confusion(slug, found.models)]),
    ]


def _scatters(slug: str, model: str, estimates: pd.DataFrame) -> Plot:
    drawn = estimates[estimates["participant"] <= MOST_DOTS]
    panels = [
        Panel(
            title=parameter,
            x=Axis(label="True"),
            y=Axis(label="Estimated"),
            series=[Series(kind="scatter", x=list(pairs["true"]), y=list(pairs["estimate"]))],
            diagonal=True,
        )
        for parameter, pairs in drawn.groupby("parameter", sort=False)
    ]
    return Plot(
        id=f"{slug}-{model.lower()}",
        title=f"Recovery of {model}'s parameters",
        caption="Each dot is a simulated person. On the line, the estimate equals the truth.",
        panels=panels,
        columns=3 if len(panels) == 3 else 2,
    )


def _confusion(slug: str, models: pd.DataFrame) -> Plot:
    names = list(models["generating"].unique())
    cells = Series(
        kind="heatmap",
        x=[names.index(name) for name in models["best"]],
        y=[names.index(name) for name in models["generating"]],
        value=list(models["share"]),
    )
    panel = Panel(
        x=Axis(label="Model with the most evidence", categories=names),
        y=Axis(label="Generating model", categories=names),
        series=[cells],
        value_range=(0, 1),
    )
    caption = "The share of each model's simulated people for whom each model had most evidence."
    return Plot(
        id=f"{slug}-models", title="Model recovery", caption=caption, panels=[panel], columns=1
    )
