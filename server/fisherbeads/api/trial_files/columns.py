"""Finds a task's columns in a file, and turns their cells into checked numbers."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fisherbeads.api.trial_files.options import ReadOptions, scale_ends
from fisherbeads.errors import InputError
from fisherbeads.files.cells import numbers, tidy
from fisherbeads.files.csv_text import unguarded
from fisherbeads.files.tables import column_key
from fisherbeads.tasks.contract.trials import Column

Cells = dict[str, NDArray[Any]]

IDENTITY = ("participant", "session", "wave", "attempt")
# The columns of every task, with the options that rename them.
COMMON = dict.fromkeys((*IDENTITY, "phase", "task_finished"), "") | {
    "participant": "participant_column",
    "session": "session_column",
}
FINISHED = Column("task_finished", "mark")
PRACTICE = {"practice": True, "training": True, "main": False, "test": False}
TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
WORDS = {"mark": TRUTHS, "colour": TRUTHS | {"blue": 1, "b": 1, "red": 0, "r": 0}}
OPTIONAL_KINDS = ("mark", "count", "number")
SCALE_OPTIONS = {"answer": "scale", "stimulus": "stimulus_scale"}
KIND_OPTIONS = SCALE_OPTIONS | {"sequence": "sequence_length"}


def refuse(row: object, problem: str) -> NoReturn:
    raise InputError(f"Row {row}: {problem}.")


def _spelled(option: str) -> str:
    return "--" + option.replace("_", "-")


class Reader:
    """Takes a table chunk by chunk, and keeps only numbers."""

    def __init__(self, columns: Sequence[Column], options: ReadOptions) -> None:
        self.columns, self.options = columns, options
        self.renamers = COMMON | {column.name: column.option for column in columns}
        own = {*self.renamers.values(), *(KIND_OPTIONS.get(column.kind) for column in columns)}
        for option in options.model_dump(exclude_defaults=True).keys() - own:
            if option.endswith("_column") or option in KIND_OPTIONS.values():
                raise InputError(f"{_spelled(option)} does not apply to this task.")
        self.rows = 0
        self.visits: dict[tuple[Hashable, ...], int] = {}
        self.unfinished: set[int] = set()
        self._identity: list[str] = []
        self._sequences: dict[Hashable, int] = {}
        self._parts: dict[str, list[NDArray[Any]]] = defaultdict(list)

    def names(self) -> list[str]:
        """The columns to look for, as the file should call them."""
        return [self._given(name) or name for name in self.renamers]

    def identities(self) -> Iterator[dict[str, Hashable]]:
        return (dict(zip(self._identity, key, strict=True)) for key in self.visits)

    def add(self, chunk: pd.DataFrame) -> None:
        chunk = self._select(chunk)
        if not pd.api.types.is_integer_dtype(chunk.index):
            chunk = chunk.set_axis(range(1, len(chunk) + 1))
        self.rows += len(chunk)
        visit = self._number_visits(chunk)
        if FINISHED.name in chunk:
            self.unfinished.update(
                visit[self._values(FINISHED, chunk[FINISHED.name]) == 0].tolist()
            )
        if "phase" in chunk:
            main = ~self._practice(chunk["phase"])
            chunk, visit = chunk[main], visit[main]
        self._parts["visit"].append(visit)
        self._parts["row"].append(chunk.index.to_numpy())
        for column in self.columns:
            if column.name in chunk:
                cells = chunk[column.name].rename(self._given(column.name) or column.name)
                self._parts[column.name].append(self._values(column, cells))

    def finish(self) -> Cells:
        """All main trials, with each one's `visit` (its place in `visits`) and `row`."""
        if not self.rows:
            raise InputError("The table has no rows below its header.")
        cells = {name: np.concatenate(self._parts.pop(name)) for name in list(self._parts)}
        for column in self.columns:
            if column.kind == "sequence" and column.name in cells:
                cells[column.name] = self._sequence_numbers()[cells[column.name]]
        return cells

    def _given(self, name: str) -> str:
        return getattr(self.options, self.renamers[name], "")

    def _select(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """The columns that are read, under our names."""
        keys = [column_key(name) for name in chunk.columns]
        required = {"participant"} | {
            column.name for column in self.columns if column.kind not in OPTIONAL_KINDS
        }
        sequences = {column.name for column in self.columns if column.kind == "sequence"}
        # A column that an option names is not also read for what its own name would mean.
        taken = {column_key(self._given(name)) for name in self.renamers}
        places = {}
        for name, wanted in zip(self.renamers, self.names(), strict=True):
            key, cut = column_key(wanted), name in sequences and self.options.sequence_length
            if keys.count(key) > 1:
                raise InputError(f"Two columns are called {wanted!r}. Rename one.")
            if key in keys and (self._given(name) or key not in taken):
                if cut:
                    raise InputError(f"The file has a column {wanted!r}: omit --sequence-length.")
                places[name] = keys.index(key)
            elif self._given(name) or (name in required and not cut):
                found = ", ".join(str(column)[:40] for column in chunk.columns[:30])
                other = ", or give --sequence-length" if name in sequences else ""
                raise InputError(
                    f"There is no column {wanted!r}. Name it with {_spelled(self.renamers[name])}"
                    f"{other}. The header has: {found}."
                )
        return chunk.iloc[:, list(places.values())].set_axis(list(places), axis="columns")

    def _number_visits(self, chunk: pd.DataFrame) -> NDArray[np.intp]:
        self._identity = [name for name in IDENTITY if name in chunk]
        labelled = [_labels(chunk[name], required=name == "participant") for name in self._identity]
        combined = np.zeros(len(chunk), dtype=np.int64)
        for codes, labels in labelled:
            combined = pd.factorize(combined * len(labels) + codes)[0]
        firsts = np.unique(combined, return_index=True)[1]
        keys = (tuple(labels[codes[first]] for codes, labels in labelled) for first in firsts)
        visits = [self.visits.setdefault(key, len(self.visits)) for key in keys]
        return np.array(visits, dtype=np.intp)[combined]

    def _practice(self, phases: pd.Series) -> NDArray[np.bool_]:
        codes, labels = _labels(phases, required=True)
        for code, label in enumerate(labels):
            if str(label).casefold() not in PRACTICE:
                row = phases.index[np.argmax(codes == code)]
                refuse(
                    row, f"the phase {label!r} is neither practice nor main. Recode or rename it"
                )
        return np.array([PRACTICE[str(label).casefold()] for label in labels], dtype=bool)[codes]

    def _sequence_numbers(self) -> NDArray[np.float64]:
        """Whole numbers stay as they are, and other labels are numbered in their sorted order."""
        labels = [str(label).removesuffix(".0") for label in self._sequences]
        if all(label.isdecimal() and len(label) < 10 for label in labels):
            return np.array(labels, dtype=float)
        return np.array(np.unique(labels, return_inverse=True)[1] + 1, dtype=float)

    def _values(self, column: Column, cells: pd.Series) -> NDArray[Any]:
        if column.kind == "sequence":
            codes, labels = _labels(cells, required=True)
            known = [self._sequences.setdefault(label, len(self._sequences)) for label in labels]
            return np.array(known, dtype=np.intp)[codes]
        option = SCALE_OPTIONS.get(column.kind)
        zero, one = scale_ends(getattr(self.options, option)) if option else (0, 1)
        optional = column.kind in ("answer", "mark", "number")
        words = WORDS.get(column.kind, {})
        code = self.options.missing.casefold() if optional else ""
        values: NDArray[np.float64] = numbers(
            cells, words if _is_number(code) else words | {code: math.nan}, max(zero, one)
        ).to_numpy(copy=True)
        if _is_number(code):
            values[values == float(code)] = math.nan

        def refuse_any(wrong: NDArray[np.bool_], problem: str) -> None:
            if wrong.any():
                at = wrong.argmax()
                value = "a missing value" if math.isnan(values[at]) else f"{values[at]:.10g}"
                refuse(cells.index[at], f"{value} under {cells.name!r} {problem}")

        given = ~np.isnan(values)
        refuse_any(~(given | optional), "is not allowed: only answers can be missing")
        if column.kind in WORDS:
            meaning = "1 (blue) nor 0 (red)" if column.kind == "colour" else "0 nor 1"
            refuse_any(given & (values != 0) & (values != 1), f"is neither {meaning}")
        elif column.kind == "count":
            refuse_any((values != values.round()) | (abs(values) > 1e15), "is no whole number")
        elif option:
            shares = (values - zero) / (one - zero)
            codes_too = ", and a code for no answer with --missing" if optional else ""
            refuse_any(
                (shares < 0) | (shares > 1),
                f"is outside the scale {getattr(self.options, option)}. Give the scale with "
                f"{_spelled(option)}, such as 0-100 or 1-7{codes_too}",
            )
            return shares
        else:
            refuse_any(np.isinf(values), "is no number")
        return values


def _is_number(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdecimal()


def _labels(cells: pd.Series, required: bool) -> tuple[NDArray[np.intp], list[Hashable]]:
    """Each cell's code, and the codes' labels: text as typed, and a frame's values as they are."""
    codes, found = pd.factorize(cells, use_na_sentinel=False)
    labels: list[Hashable] = [
        unguarded(tidy(label)) if isinstance(label, str) else "" if pd.isna(label) else label
        for label in found.tolist()
    ]
    if required and "" in labels:
        refuse(cells.index[np.argmax(codes == labels.index(""))], f"the {cells.name} is missing")
    return codes, labels
