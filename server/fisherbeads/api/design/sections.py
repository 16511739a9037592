"""A design beside the standard one, as a page shows it and the command prints it."""

import pandas as pd

from fisherbeads.api.design.choosing import Design
from fisherbeads.document.records import Cell, Column, Item, Report, Section, Sentence, Table, View
from fisherbeads.tasks.contract.designing import designing

UNTRIED = (
    "These trials are untried on people. The numbers come from simulated people, who answer as "
    "the model says and are never careless. Pilot them before you rely on them."
)


def as_report(found: Design) -> Report:
    section = describe(found)
    view = View(key="design", label=section.title, sections=[section])
    return Report(title=section.title, views=[view], proposal=found.settings)


def describe(found: Design) -> Section:
    step, space = found.step, designing(found.step)
    chosen, standard = found.lengths.to_dict("records")
    name = space.standard(step)[0]
    labels = [f"Chosen ({chosen['trials']} trials)", f"{name} ({standard['trials']} trials)"]
    summary = (
        f"The {chosen['trials']} chosen trials take about {chosen['minutes']:.0f} minutes, with "
        f"instructions. {name} {standard['trials']} take about {standard['minutes']:.0f}."
    )
    listing = pd.DataFrame(space.listing(step))
    trials = Table(
        id=f"{step.task}-design-trials",
        title="The chosen trials",
        columns=[Column(label=label, style="text") for label in listing.columns],
        rows=listing.values.tolist(),
        notes=space.notes(step),
    )
    items: list[Item] = [Sentence(text=summary), Sentence(text=UNTRIED, notice=True)]
    items += [_parameters(found, labels), _models(found, labels), trials]
    return Section(title=f"{step.title}: an efficient design for {found.model.name}", items=items)


def _parameters(found: Design, labels: list[str]) -> Table:
    table = found.parameters.pivot_table("reliability", "parameter", "design", dropna=False)
    rows: list[list[Cell]] = [
        [p.title, p.name if p.link == "identity" else f"{p.link} {p.name}", *table.loc[p.name]]
        for p in found.model.free_parameters
    ]
    return Table(
        id=f"{found.step.task}-design-reliability",
        title="Reliability of each parameter",
        columns=[Column(label=label, style="text") for label in ("Parameter", "Measured as")]
        + [Column(label=label, style="percent") for label in labels],
        rows=rows,
        notes=[
            "The share of the differences between people that the estimates capture: R² between "
            f"true values and posterior means, in {found.parameters['people'].max():,} people "
            f"simulated from {found.population}. The trials were chosen for other such people. "
            "Chance moves a value near 50% by a few points."
        ],
    )


def _models(found: Design, labels: list[str]) -> Table:
    table = found.models.pivot_table("recovered", "model", "design", sort=False)
    table.loc["Mean of all models"] = table.mean()
    people = found.models["people"].max()
    return Table(
        id=f"{found.step.task}-design-models",
        title="How well the models are told apart",
        columns=[Column(label="True model", style="text")]
        + [Column(label=label, style="percent") for label in labels],
        rows=[list(row) for row in table.itertuples()],
        notes=[
            f"The share of each model's {people:,} simulated default controls for whom it had the "
            f"most evidence. Chance moves each by up to about {100 / people**0.5:.0f} points."
        ],
    )
