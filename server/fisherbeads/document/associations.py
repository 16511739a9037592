"""Tables and figures that relate one variable to another."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from fisherbeads.document.cohort import Cohort, Correlation, Group, Variable
from fisherbeads.document.family import Family
from fisherbeads.document.records import Axis, Item, Panel, Plot, Series
from fisherbeads.stats.correlations import Kendall, Spearman
from fisherbeads.stats.testable import FEWEST_TO_CORRELATE, varies

WITHIN_GROUPS = (
    " People are compared only with others of their own group, so a difference between the groups "
    "makes no correlation."
)


def among(
    id: str,
    what: str,
    variables: Sequence[Variable],
    cohort: Cohort,
    method: Correlation,
    drawn: bool = True,
) -> list[Item]:
    """Every pair of `variables`, as a table and as a matrix."""
    title = f"Correlations between {what}"
    family = _family(id, title, ["Variable", "With"], method, bool(cohort.groups))
    for first, second in combinations(variables, 2):
        names = [first.label, second.label]
        family.add(names, method.test, first.values, second.values, cohort.strata)
    if not drawn or len(family.rows) < 2:
        return family.items()
    labels = [variable.label for variable in variables]
    cells = Series(
        kind="heatmap",
        x=[labels.index(first) for (first, _), _ in family.rows],
        y=[labels.index(second) - 1 for (_, second), _ in family.rows],
        value=[r.coefficient.value for _, r in family.rows if isinstance(r, Kendall | Spearman)],
    )
    panel = Panel(x=Axis(categories=labels[:-1]), y=Axis(categories=labels[1:]), series=[cells])
    scope = "within groups" if cohort.groups else "across everyone"
    caption = f"{method.name} {scope}. Orange is positive and blue negative."
    matrix = Plot(id=f"{id}-matrix", title=title, caption=caption, panels=[panel], columns=1)
    return [*family.items(), matrix]


def against(
    id: str, title: str, outcomes: Sequence[Variable], cohort: Cohort, method: Correlation
) -> Family:
    """Each outcome against each of the cohort's traits."""
    family = _family(id, title, ["Trait", "Variable"], method, bool(cohort.groups))
    for trait, outcome in product(cohort.traits, outcomes):
        names = [trait.label, outcome.label]
        family.add(names, method.test, trait.values, outcome.values, cohort.strata)
    return family


def within_groups(
    id: str, what: str, outcomes: Sequence[Variable], cohort: Cohort, method: Correlation
) -> list[Item]:
    title = f"{what} against covariates{', within each group' if cohort.groups else ''}"
    family = _family(id, title, ["Covariate", "Variable", "Group"], method, adjusted=False)
    for x, y, group in product(cohort.covariates, outcomes, cohort.groups_or_everyone):
        names = [x.label, y.label, group.label]
        family.add(names, method.test, x.values[group.members], y.values[group.members], None)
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


def _family(
    id: str, title: str, headings: Sequence[str], method: Correlation, adjusted: bool
) -> Family:
    title = f"{title}{', adjusted for group' * adjusted}: {method.name}"
    note = f"{method.note} Low and high bound the 95% interval.{WITHIN_GROUPS * adjusted}"
    return Family(id, title, headings, note)
