"""Which model describes people best, overall and in each group."""

from collections.abc import Sequence

from fisherbeads.document.cohort import Group, TaskData
from fisherbeads.document.records import Axis, Column, Item, Panel, Plot, Sentence, Series, Table
from fisherbeads.modeling.records import Model
from fisherbeads.stats.selection import Selection, select_model

FEWEST_PEOPLE = 2
MOST_NAMED = 20
CONVINCING = 0.95
SHOWN = Column(label="", style="probability").show


def compare_models(data: TaskData, models: Sequence[Model]) -> list[Item]:
    cohort, names = data.cohort, [model.name for model in models]
    evidence = data.fits.pivot(index="person", columns="model", values="log_evidence")
    evidence = evidence.reindex(index=range(len(cohort.sessions)), columns=names).astype(float)
    complete = evidence.notna().all(axis="columns").to_numpy()
    left_out = [name for name, has in zip(cohort.participants, complete, strict=True) if not has]

    found: list[tuple[Group, int, Selection]] = []
    notices = [_left_out(left_out)] if left_out else []
    for group in [cohort.everyone, *cohort.groups]:
        theirs = evidence.to_numpy()[group.members & complete]
        if len(theirs) >= FEWEST_PEOPLE:
            found.append((group, len(theirs), select_model(theirs)))
        else:
            notices.append(f"{group.label}: too few people have every model’s evidence to compare.")
    items: list[Item] = [Sentence(text=" ".join(notices), notice=True)] if notices else []
    if not found:
        return items
    verdicts = [Sentence(text=_verdict(group, selection, names)) for group, _, selection in found]
    return [*verdicts, *items, _figure(found, names), _table(found, models)]


def _left_out(participants: list[str]) -> str:
    more = len(participants) - MOST_NAMED
    return (
        "Left out of the model comparison, because a model’s evidence is missing: "
        f"{', '.join(participants[:MOST_NAMED])}{f' and {more:,} more' if more > 0 else ''}."
    )


def _verdict(group: Group, selection: Selection, names: list[str]) -> str:
    best = int(selection.protected_exceedance.argmax())
    chance = selection.protected_exceedance[best]
    claim = (
        f"{names[best]} wins" if chance >= CONVINCING else f"no clear winner; {names[best]} leads"
    )
    return f"{group.label}: {claim} (protected exceedance probability {SHOWN(chance)})."


def _figure(found: list[tuple[Group, int, Selection]], names: list[str]) -> Plot:
    panels = [
        Panel(
            x=Axis(categories=names),
            y=Axis(label=label, limits=(0, 1)),
            series=[
                Series(
                    kind="bars",
                    label=group.label if len(found) > 1 else "",
                    x=list(range(len(names))),
                    y=getattr(selection, quantity).tolist(),
                    colour=group.colour,
                )
                for group, _, selection in found
            ],
        )
        for quantity, label in (
            ("expected_frequency", "Expected frequency"),
            ("protected_exceedance", "Protected exceedance probability"),
        )
    ]
    caption = (
        "A: the estimated share of people whom each model describes. B: the probability that it "
        "is the commonest model, allowing for the chance that all are equally common."
    )
    return Plot(id="selection-figure", title="Model comparison", caption=caption, panels=panels)


def _table(found: list[tuple[Group, int, Selection]], models: Sequence[Model]) -> Table:
    chances = ("Expected frequency", "Exceedance", "Protected exceedance", "Omnibus risk")
    return Table(
        id="selection",
        title="Random-effects Bayesian model selection",
        columns=[
            Column(label="Group", style="text"),
            Column(label="Model", style="text"),
            Column(label="n", style="count"),
            *(Column(label=label, style="probability") for label in chances),
        ],
        rows=[
            [
                *(group.label, model.name, people, selection.expected_frequency[k]),
                *(selection.exceedance[k], selection.protected_exceedance[k]),
                selection.omnibus_risk,
            ]
            for group, people, selection in found
            for k, model in enumerate(models)
        ],
        notes=[
            "The omnibus risk is the probability that all models are equally common.",
            "; ".join(f"{model.name}: {model.title}" for model in models) + ".",
        ],
    )
