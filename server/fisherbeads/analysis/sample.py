"""Who is in a report: the wave, the subset, the groups, and the picked variables."""

import operator
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fisherbeads.analysis.options import Condition, ReportOptions, level_name
from fisherbeads.document.cohort import Cohort, Group, Variable
from fisherbeads.errors import InputError
from fisherbeads.stats.testable import FEWEST_PER_GROUP

MOST_GROUPS = 8
COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def counted(people: pd.DataFrame, with_exclusions: bool) -> pd.DataFrame:
    """In all waves, the one finished attempt of each person."""
    kept = (people["chosen"] == 1) & (people["status"] == "completed")
    return people[kept & (people["included"] == 1) if with_exclusions else kept]


def in_every_wave(rows: pd.DataFrame, waves: int) -> pd.DataFrame:
    return rows[rows.groupby("participant")["wave"].transform("nunique") == waves]


def meeting(rows: pd.DataFrame, conditions: Sequence[Condition]) -> pd.DataFrame:
    """A missing value meets no condition."""
    for condition in conditions:
        column, compare = rows[condition.variable], COMPARISONS[condition.comparison]
        if column.isna().all():
            return rows[:0]
        if holds_numbers(column):
            met = compare(column.astype(float), _number(condition))
        elif condition.comparison in ("=", "!="):
            met = compare(column, condition.value)
        else:
            raise InputError(f"{condition.variable!r} holds text, so compare it with = or !=.")
        rows = rows[column.notna() & met]
    return rows


def holds_numbers(column: pd.Series) -> bool:
    return bool(
        pd.api.types.is_numeric_dtype(column.dropna().infer_objects()) or column.isna().all()
    )


def numbers(column: pd.Series) -> np.ndarray:
    values: np.ndarray = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def group_labels(rows: pd.DataFrame, options: ReportOptions) -> pd.Series:
    """Each person's group, as a category. The categories' order fixes the colours."""
    if options.group is None:
        return pd.Series(None, rows.index, dtype="category")
    column = rows[options.group].dropna()
    levels = column.map(level_name)
    if options.levels:
        labels = levels.map(lambda level: options.levels.get(level) or None)
        order = [label for label in dict.fromkeys(options.levels.values()) if label]
    else:
        labels = levels[levels != ""]
        order = sorted(set(labels), key=_naturally)
    return labels.reindex(rows.index).astype(pd.CategoricalDtype(order))


def make_cohort(
    rows: pd.DataFrame, labels: pd.Series, options: ReportOptions, meanings: dict[str, str]
) -> tuple[Cohort, list[str]]:
    """The cohort of these rows, and what the reader must know about it."""
    groups, notices = _groups(labels.loc[rows.index], options.group)

    def variables(names: Sequence[str]) -> list[Variable]:
        found = []
        for name in dict.fromkeys(names):
            if holds_numbers(rows[name]):
                found.append(Variable(name, numbers(rows[name]), meanings.get(name, "")))
            else:
                notices.append(f"{name} holds text, so it cannot be a trait or a covariate.")
        return found

    sessions, participants = pd.Index(rows["session"]), [str(name) for name in rows["participant"]]
    traits, covariates = variables(options.traits), variables(options.covariates)
    return Cohort(sessions, participants, groups, traits, covariates), notices


def _groups(labels: pd.Series, variable: str | None) -> tuple[list[Group], list[str]]:
    if variable is None:
        return [], []
    order = list(labels.cat.categories)
    if len(order) > MOST_GROUPS:
        return [], [
            f"Groups are not compared: {variable} has {len(order):,} levels, and at most "
            f"{MOST_GROUPS} can be. Pick or merge its levels, or use it as a trait."
        ]
    groups, notices = [], []
    for colour, label in enumerate(order):
        members = (labels == label).to_numpy()
        if (size := members.sum()) >= FEWEST_PER_GROUP:
            groups.append(Group(label, members, colour))
        else:
            has = {0: "nobody", 1: "only 1 person"}.get(size, f"only {size} people")
            notices.append(f"The group {label} has {has}, and is left out of group comparisons.")
    if len(groups) < 2:
        needed = f"two groups with at least {FEWEST_PER_GROUP} people each"
        return [], [*notices, f"Groups are not compared: {variable} does not give {needed}."]
    if outside := int(labels.isna().sum()):
        notices.append(
            f"In no group: {outside:,} of {len(labels):,}. They count wherever everyone does, but "
            "not in group comparisons."
        )
    return groups, notices


def _number(condition: Condition) -> float:
    try:
        number = float(condition.value)
    except ValueError:
        number = np.nan
    if not np.isfinite(number):
        raise InputError(
            f"{condition.variable!r} holds numbers, and {condition.value!r} is not one."
        )
    return number


def _naturally(label: str) -> tuple[list[str], str]:
    """Sorts "site 2" before "site 10"."""
    return [
        part.zfill(20) if part.isdecimal() else part.casefold()
        for part in re.split(r"(\d+)", label)
    ], label
