"""Tables and figures that relate one variable to another."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from fisherbeads.document.cohort import Cohort, Group, Variable
from fisherbeads.document.family import Family
from fisherbeads.document.records import Axis, Item, Panel, Plot, Series
from fisherbeads.stats.correlations import Correlation
from fisherbeads.stats.testable import FEWEST_TO_CORRELATE, varies


def among(
    id: str, what: str, variables: Sequence[Variable], method: Correlation, drawn: bool = True
) -> list[Item]:
    """Every pair of `variables`, as a table and as a matrix."""
    title = f"Correlations between {what}"
    family = _family(id, title, ["Variable", "With"], method)
    for first, second in combinations(variables, 2):
        family.add([first.label, second.label], method.test, first.values, second.values)
    if not drawn or len(family.rows) < 2:
        return family.items()
    labels = [variable.label for variable in variables]
    cells = Series.model_validate(
        {
            "kind": "heatmap",
            "x": [labels.index(str(row["Variable"])) for row in family.rows],
            "y": [labels.index(str(row["With"])) - 1 for row in family.rows],
            "value": [row[method.symbol] for row in family.rows],
        }
    )
    panel = Panel(x=Axis(categories=labels[:-1]), y=Axis(categories=labels[1:]), series=[cells])
    caption = f"{method.name} across everyone. Orange is positive and blue negative."
    matrix = Plot(id=f"{id}-matrix", title=title, caption=caption, panels=[panel], columns=1)
    return [*family.items(), matrix]


def against(
    id: str,
    title: str,
    outcomes: Sequence[Variable],
    traits: Sequence[Variable],
    method: Correlation,
) -> list[Item]:
    family = _family(id, title, ["Trait", "Variable"], method)
    for trait, outcome in product(traits, outcomes):
        family.add([trait.label, outcome.label], method.test, trait.values, outcome.values)
    return family.items()


def within_groups(
    id: str, what: str, outcomes: Sequence[Variable], cohort: Cohort, method: Correlation
) -> list[Item]:
    title = f"{what} against covariates{', within each group' if cohort.groups else ''}"
    family = _family(id, title, ["Covariate", "Variable", "Group"], method)
    for x, y, group in product(cohort.covariates, outcomes, cohort.groups_or_everyone):
        names = [x.label, y.label, group.label]
        family.add(names, method.test, x.values[group.members], y.values[group.members])
    return family.items()


def scatter(
    id: str, title: str, pairs: Sequence[tuple[Variable, Variable]], cohort: Cohort
) -> list[Item]:
    """A panel for each (x, y) that anyone has."""
    groups = list(cohort.groups_or_everyone)
    if (others := ~np.any([group.members for group in groups], axis=0)).any():
        groups.append(Group("In no group", others, None))
    panels = []
    for x, y in pairs:
        series = [s for group in groups for s in _cloud(x, y, group, bool(cohort.groups))]
        if series:
            panels.append(Panel(x=Axis(label=x.label), y=Axis(label=y.label), series=series))
    if not panels:
        return []
    caption = (
        f"Each dot is a person. Lines are least-squares fits{' per group' * bool(cohort.groups)}, "
        "as a guide to the eye."
    )
    return [Plot(id=id, title=title, caption=caption, panels=panels, columns=min(len(panels), 4))]


def _cloud(across: Variable, up: Variable, group: Group, labelled: bool) -> list[Series]:
    shown = group.members & ~np.isnan(across.values) & ~np.isnan(up.values)
    x, y = across.values[shown], up.values[shown]
    if not len(x):
        return []
    label = group.label if labelled else ""
    dots = Series(kind="scatter", label=label, x=x.tolist(), y=y.tolist(), colour=group.colour)
    if len(x) < FEWEST_TO_CORRELATE or not varies(x):
        return [dots]
    ends, fitted = np.polynomial.Polynomial.fit(x, y, 1).linspace(2)
    line = Series(kind="line", label=label, x=ends.tolist(), y=fitted.tolist(), colour=group.colour)
    return [dots, line]


def _family(id: str, title: str, headings: Sequence[str], method: Correlation) -> Family:
    return Family(id, f"{title}: {method.name}", headings, method.note)
