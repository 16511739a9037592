"""Any lab's file of trials, checked and split into people."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fisherbeads.api.trial_files.columns import IDENTITY, Cells, Reader, refuse
from fisherbeads.api.trial_files.options import ReadOptions
from fisherbeads.errors import InputError
from fisherbeads.files.tables import read_chunks
from fisherbeads.tasks.contract.modelled import ModelledTask, modelled
from fisherbeads.tasks.contract.step import Row, Step
from fisherbeads.tasks.contract.trials import Column, Trials

MOST_ROWS = 20_000_000
MOST_TRIALS_EACH = 10_000
# `read_people` holds every row as a dictionary.
MOST_IMPORTED_ROWS = 500_000

Source: TypeAlias = pd.DataFrame | Path | str


@dataclass(frozen=True)
class Visit:
    """The trials of one fit. `identity` has those of the `IDENTITY` columns that the file has."""

    identity: dict[str, Hashable]
    trials: Trials
    finished: bool

    def __str__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.identity.items())


@dataclass(frozen=True)
class Person:
    participant: str
    session: str | None
    wave: int
    attempt: int
    finished: bool
    rows: list[Row]


def read_visits(
    task: ModelledTask,
    source: Source,
    options: ReadOptions,
    on_rows: Callable[[int], None] = lambda rows: None,
) -> list[Visit]:
    """The file's visits in the order of their first rows, each with its main trials in order."""
    reader = Reader(task.columns, options)
    chunks: Iterable[pd.DataFrame] = (
        [source]
        if isinstance(source, pd.DataFrame)
        else read_chunks(source, reader.names(), options.sheet, options.encoding)
    )
    for chunk in chunks:
        reader.add(chunk)
        if reader.rows > MOST_ROWS:
            raise InputError(f"The file has over {MOST_ROWS:,} rows. Split it by participant.")
        on_rows(reader.rows)
    cells = reader.finish()
    sequence = next((column.name for column in task.columns if column.kind == "sequence"), None)
    _put_in_order(cells, sequence)
    bounds = np.searchsorted(cells["visit"], np.arange(len(reader.visits) + 1)).tolist()
    visits = []
    for number, identity in enumerate(reader.identities()):
        own = {name: values[bounds[number] : bounds[number + 1]] for name, values in cells.items()}
        finished = number not in reader.unfinished
        if len(own["row"]) > MOST_TRIALS_EACH:
            refuse(own["row"][0], f"this person has over {MOST_TRIALS_EACH:,} trials")
        if sequence and sequence not in own:
            own[sequence] = _cut(own["row"], options.sequence_length or 1, finished)
        if sequence and finished:
            _check_no_gaps(own, sequence)
        trials = {column.name: own[column.name] for column in task.columns if column.name in own}
        visits.append(Visit(identity, trials, finished))
    return visits


def _put_in_order(cells: Cells, sequence: str | None) -> None:
    """Sort by visit, sequence and trial, and refuse a trial that comes twice."""
    keys = [name for name in ("visit", sequence, "trial") if name and name in cells]
    order = np.lexsort([cells[name] for name in reversed(keys)])
    if sequence in cells and "trial" not in cells:
        cells["place"] = np.argsort(np.argsort(cells["visit"], kind="stable"))
    for name in cells:
        cells[name] = cells[name][order]
    if "trial" in cells:
        repeated = np.logical_and.reduce([np.diff(cells[name]) == 0 for name in keys])
        if repeated.any():
            at = repeated.argmax()
            refuse(
                cells["row"][at + 1],
                f"this person's trial {cells['trial'][at]:g} is also in row {cells['row'][at]}. "
                "If these are two visits, tell them apart in a session column (--session-column)",
            )


def _cut(rows: NDArray[np.int64], length: int, finished: bool) -> NDArray[np.float64]:
    if finished and len(rows) % length:
        refuse(rows[-1], f"this person's {len(rows)} trials do not make sequences of {length}")
    return (np.arange(len(rows)) // length + 1).astype(float)


def _check_no_gaps(own: Cells, sequence: str) -> None:
    """Beliefs depend on every earlier bead, so a row that was deleted cannot be skipped."""
    if "trial" in own:
        problem = "the trial before this one is missing. Keep its row, with an empty answer"
    elif "place" in own:
        problem = "this sequence began further up. Number each sequence of a person differently"
    else:
        return
    order = own["trial" if "trial" in own else "place"]
    gaps = (np.diff(own[sequence]) == 0) & (np.diff(order) != 1)
    if gaps.any():
        refuse(own["row"][gaps.argmax() + 1], problem)


def read_people(task: str, path: Source, options: ReadOptions) -> tuple[Step, list[Person]]:
    """For a study made from a file: settings that resemble it, and rows that `assess` takes.

    Where the file does not say, a person's sessions are waves, or within a wave attempts.
    """

    def check_size(rows: int) -> None:
        if rows > MOST_IMPORTED_ROWS:
            raise InputError(
                f"An import takes up to {MOST_IMPORTED_ROWS:,} rows. `fisherbeads fit` takes more."
            )

    _, science = modelled(task)
    visits = read_visits(science, path, options, check_size)
    seen: Counter[tuple[str, int | None]] = Counter()
    people = []
    for visit in sorted(visits, key=_session_order) if "session" in visits[0].identity else visits:
        participant, session = (visit.identity.get(name) for name in IDENTITY[:2])
        wave, attempt = (_whole_number(visit, name) for name in IDENTITY[2:])
        seen[str(participant), wave] += 1
        count = seen[str(participant), wave]
        people.append(
            Person(
                str(participant),
                None if session is None else str(session),
                wave or (1 if attempt else count),
                attempt or (count if wave else 1),
                visit.finished,
                _rows(visit.trials, science.columns),
            )
        )
    fullest = max(visits, key=lambda visit: len(visit.trials[science.answer_column]))
    return science.step_like(fullest.trials), people


def _session_order(visit: Visit) -> float:
    """Numbered sessions go by their numbers, and others stay as the file has them."""
    session = str(visit.identity["session"])
    return float(session) if session.isdecimal() else 0


def _whole_number(visit: Visit, name: str) -> int | None:
    if name not in visit.identity:
        return None
    text = str(visit.identity[name]).removesuffix(".0")
    if not (text.isdecimal() and len(text) < 5 and int(text)):
        raise InputError(f"The {name} must be a whole number from 1 ({visit}).")
    return int(text)


def _rows(trials: Trials, columns: Sequence[Column]) -> list[Row]:
    table = pd.DataFrame(trials)
    for column in columns:
        if column.name in table and column.kind == "mark":
            table[column.name] = table[column.name] == 1
        elif column.name in table and column.is_whole:
            table[column.name] = table[column.name].astype(int)
    rows: list[Row] = table.astype(object).where(table.notna(), None).to_dict("records")
    return rows
