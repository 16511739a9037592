"""Which model describes people best, overall and in each group."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from fisherbeads.document.cohort import Group, TaskData
from fisherbeads.document.records import Axis, Column, Item, Panel, Plot, Sentence, Series, Table
from fisherbeads.modeling.records import Model
from fisherbeads.stats.selection import Selection, select_model

FEWEST_PEOPLE = 2
MOST_NAMED = 20
CONVINCING = 0.95
SHOWN = Column(label="", style="probability").show


@dataclass(frozen=True)
class Comparison:
    """`compared` names the models that anyone has evidence for. `winner` is a convincing one."""

    items: list[Item]
    compared: Sequence[str] = ()
    winner: str | None = None
    summary: str = ""


def compare_models(data: TaskData, models: Sequence[Model]) -> Comparison:
    """All models, with the paper's own set beside that."""
    # Stored fits count even if their model is no longer installed.
    titles = {model.name: model.title for model in models}
    titles |= dict.fromkeys(sorted({*data.fits["model"]} - {*titles}), "no longer installed")
    evidence = data.fits.pivot(index="person", columns="model", values="log_evidence")
    evidence = evidence.reindex(index=range(len(data.cohort.sessions)), columns=list(titles))
    evidence = evidence.astype(float).dropna(axis="columns", how="all")
    if len(evidence.columns) < 2:
        few = Sentence(text="Fewer than two models have been fitted.", notice=True)
        return Comparison([few] * (len(titles) > 1), list(evidence.columns))
    whole = _compare("selection", "all models", evidence, data, titles)
    items = [*whole.items, *_unfitted(data, [name for name in titles if name not in evidence])]
    published = [model.name for model in models if model.published and model.name in evidence]
    if 1 < len(published) < len(evidence.columns):
        own = _compare("selection-paper", "the paper’s models", evidence[published], data, titles)
        items += own.items
    return Comparison(items, whole.compared, whole.winner, whole.summary)


def _compare(
    id: str, among: str, evidence: pd.DataFrame, data: TaskData, titles: dict[str, str]
) -> Comparison:
    cohort, names = data.cohort, list(evidence.columns)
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
        return Comparison(items, names)
    verdicts = " ".join(_verdict(group, selection, names) for group, _, selection in found)
    opening = Sentence(lead=f"Among {among}.", text=verdicts)
    shown: list[Item] = [_figure(id, among, found, names), _table(id, among, found, names, titles)]
    chances = found[0][2].protected_exceedance
    winner = names[chances.argmax()] if chances.max() >= CONVINCING else None
    summary = f"{winner} wins" if winner else "No clear winner"
    return Comparison([opening, *items, *shown], names, winner, summary)


def _unfitted(data: TaskData, names: Sequence[str]) -> list[Item]:
    by_reason: dict[str, list[str]] = {}
    for name in names:
        reasons = data.fits.loc[data.fits["model"] == name, "status"].dropna().mode()
        by_reason.setdefault(next(iter(reasons), "not fitted"), []).append(name)
    return [
        Sentence(text=f"Not compared: {', '.join(models)} ({reason}).", notice=True)
        for reason, models in by_reason.items()
    ]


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


def _figure(
    id: str, among: str, found: list[tuple[Group, int, Selection]], names: list[str]
) -> Plot:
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
    return Plot(id=f"{id}-figure", title=f"Comparison of {among}", caption=caption, panels=panels)


def _table(
    id: str,
    among: str,
    found: list[tuple[Group, int, Selection]],
    names: list[str],
    titles: dict[str, str],
) -> Table:
    chances = ("Expected frequency", "Exceedance", "Protected exceedance", "Omnibus risk")
    return Table(
        id=id,
        title=f"Random-effects Bayesian model selection among {among}",
        columns=[
            Column(label="Group", style="text"),
            Column(label="Model", style="text"),
            Column(label="n", style="count"),
            *(Column(label=label, style="probability") for label in chances),
        ],
        rows=[
            [
                *(group.label, name, people, selection.expected_frequency[k]),
                *(selection.exceedance[k], selection.protected_exceedance[k]),
                selection.omnibus_risk,
            ]
            for group, people, selection in found
            for k, name in enumerate(names)
        ],
        notes=[
            "The omnibus risk is the probability that all models are equally common.",
            "; ".join(f"{name}: {titles[name]}" for name in names) + ".",
        ],
    )
