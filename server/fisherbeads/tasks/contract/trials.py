"""One person's trials as columns of numbers, which is how models, measures and flags take them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from fisherbeads.tasks.contract.step import Row

# Without practice. NaN is a missing value, and an optional column may be absent.
Trials = Mapping[str, NDArray[np.float64]]


@dataclass(frozen=True)
class Column:
    """A column that a task's analysis reads.

    stimulus, answer: probabilities. Only an answer may be missing.
    colour: 1 for blue and 0 for red.
    sequence: beliefs start anew with each of its values, and no trial in it can be left out.
    mark: 1 if so. count: a whole number. number: anything else. Files need not have these three.
    """

    name: str
    kind: Literal["stimulus", "answer", "colour", "sequence", "mark", "count", "number"]
    # The field of `ReadOptions` that can give it another name.
    option: str = ""

    @property
    def is_whole(self) -> bool:
        return self.kind in ("colour", "sequence", "mark", "count")


WATCHED_COLUMNS = (
    Column("trial", "count", "trial_column"),
    Column("rt_ms", "number", "rt_column"),
    Column("hidden", "mark"),
    Column("focus_lost", "mark"),
)


def from_rows(rows: Sequence[Row], columns: Iterable[Column]) -> Trials:
    main = [row for row in rows if row.get("phase") != "practice"]
    return {
        column.name: np.array([row.get(column.name) for row in main], dtype=float)
        for column in columns
        if not main or column.name in main[0]
    }


def marked(trials: Trials, *marks: str) -> NDArray[np.bool_]:
    """Which trials have any of these marks."""
    found = np.zeros(len(next(iter(trials.values()))), dtype=bool)
    for mark in marks:
        if mark in trials:
            found |= trials[mark] == 1
    return found
