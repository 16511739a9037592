"""One person's trials as columns of numbers, which is how models, measures and flags take them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from fisherbeads.files.columns import Column
from fisherbeads.tasks.contract.step import Row

Values = NDArray[np.float64]
# Without practice. NaN is a missing value, and an optional column may be absent.
Trials = Mapping[str, Values]


def from_rows(rows: Sequence[Row], columns: Iterable[Column]) -> Trials:
    main = [row for row in rows if row.get("phase") != "practice"]
    trials = {}
    for column in columns:
        if not main or column.name in main[0]:
            stored = [row.get(column.name) for row in main]
            codes = list(map(column.code, stored)) if column.levels else stored
            trials[column.name] = np.array(codes, dtype=float)
    return trials


def trial_count(trials: Trials) -> int:
    return len(next(iter(trials.values())))


def optional(trials: Trials, name: str) -> Values:
    """A column, which is NaN throughout if the trials lack it."""
    return trials[name] if name in trials else np.full(trial_count(trials), np.nan)


def marked(trials: Trials, *marks: str) -> NDArray[np.bool_]:
    """Which trials have any of these marks."""
    found = np.zeros(trial_count(trials), dtype=bool)
    for mark in marks:
        if mark in trials:
            found |= trials[mark] == 1
    return found


def sequence_starts(trials: Trials, columns: Iterable[Column]) -> NDArray[np.intp]:
    """The first trial of each sequence. A task without sequences is one."""
    name = next((column.name for column in columns if column.kind == "sequence"), None)
    return np.flatnonzero(_firsts(trials[name] if name else np.zeros(trial_count(trials))))


def running_total(values: Values, sequence: Values) -> Values:
    """The sum of each sequence's values so far, this trial's included."""
    totals, firsts = values.cumsum(), _firsts(sequence)
    running: Values = totals - (totals - values)[firsts][firsts.cumsum() - 1]
    return running


def _firsts(sequence: Values) -> NDArray[np.bool_]:
    firsts = np.ones(len(sequence), dtype=bool)
    firsts[1:] = sequence[1:] != sequence[:-1]
    return firsts
