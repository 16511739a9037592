"""Turns the cells of a task's column into checked numbers."""

import math
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fisherbeads.api.trial_files.options import scale_ends
from fisherbeads.errors import InputError, OptionName
from fisherbeads.files.cells import is_missing, label_key, numbers, tidy
from fisherbeads.files.columns import Column
from fisherbeads.files.csv_text import unguarded

Floats = NDArray[np.float64]

TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
MS_PER_UNIT = {None: 1, "ms": 1, "s": 1000}
# Nobody's usual answer is this quick or this slow, so the unit is another.
LEAST_MEDIAN_MS, MOST_MEDIAN_MS = 30, 200_000
# Values that all lie in this share of a scale are on a shorter one, as 0-10 is within 0-100.
NARROW_SHARE, FEWEST_TO_JUDGE = 0.11, 8


def labels_of(cells: pd.Series, required: bool = False) -> tuple[NDArray[np.intp], list[Hashable]]:
    """Each cell's code, and the codes' labels: text as typed, and a frame's values as they are."""
    codes, found = pd.factorize(cells, use_na_sentinel=False)
    labels: list[Hashable] = [
        unguarded(tidy(label)) if isinstance(label, str) else "" if pd.isna(label) else label
        for label in found.tolist()
    ]
    if required and "" in labels:
        row = cells.index[np.argmax(codes == labels.index(""))]
        raise InputError(f"Row {row}: the {cells.name} is missing.")
    return codes, labels


class ColumnReader:
    """`read` takes the column chunk by chunk. `finish` does what needs all of it."""

    def __init__(self, column: Column, options: Mapping[str, Any]) -> None:
        self.column, self.options = column, options
        self.heading = column.name
        self.notes: list[str] = []

    def read(self, cells: pd.Series) -> Floats:
        column, self.heading = self.column, str(cells.name)
        zero, one = scale_ends(self.options[column.scale.name]) if column.scale else (0, 1)
        code = "" if column.kind in ("stimulus", "count") else self.options["missing"].casefold()
        words: dict[str, float] = dict(TRUTHS) if column.kind == "mark" else {}
        is_number = code.removeprefix("-").replace(".", "", 1).isdecimal()
        try:
            read = numbers(cells, words if is_number else words | {code: math.nan}, max(zero, one))
        except InputError as error:
            raise InputError(*error.args, *self._remedy()) from None
        values: Floats = read.to_numpy(copy=True)
        if is_number:
            values[values == float(code)] = math.nan

        def refuse_any(wrong: NDArray[np.bool_], *problem: str) -> None:
            if wrong.any():
                at = wrong.argmax()
                value = "a missing value" if math.isnan(values[at]) else f"{values[at]:.10g}"
                raise InputError(f"Row {cells.index[at]}: {value} under {cells.name!r} ", *problem)

        given = ~np.isnan(values)
        refuse_any(np.isinf(values), "is no number.")
        if column.kind == "stimulus":
            refuse_any(~given, "is not allowed: only answers can be missing.")
        elif column.kind == "mark":
            refuse_any(given & (values != 0) & (values != 1), "is neither 0 nor 1.")
        elif column.kind == "count":
            whole = (values == values.round()) & (abs(values) <= 1e15)
            refuse_any(given & ~whole, "is no whole number.")
        elif column.kind == "time":
            return values * MS_PER_UNIT[self.options["rt_unit"]]
        if column.limits:
            low, high = column.limits
            outside = (values < low) | (values > high)
            refuse_any(outside, f"is not from {low:g} to {high:g}.", *self._remedy())
        if not column.scale:
            return values
        shares = (values - zero) / (one - zero)
        missing_too = (", and a code for no answer with ", OptionName("missing"))
        refuse_any(
            (shares < 0) | (shares > 1),
            f"is outside the scale {self.options[column.scale.name]}. Give the scale with ",
            OptionName(column.scale.name),
            ", such as 0-100 or 1-7",
            *(missing_too if column.kind == "answer" else ()),
            ".",
        )
        return shares

    def _remedy(self) -> tuple[str, ...]:
        if self.column.constant:
            return " To read none of that column, give ", OptionName(self.column.constant.name), "."
        if self.column.kind == "answer":
            return (
                *(" If it means no answer, give it with ", OptionName("missing"), "."),
                *(" If the row is no trial, pick the trials with ", OptionName("where"), "."),
            )
        return ()

    def finish(self, values: Floats, place: Callable[[int], str]) -> Floats:
        """Refuses a reading that is possible, but not believable. `place` names a value's row."""
        given = values[~np.isnan(values)]
        if self.column.kind == "answer" and not len(given):
            option = OptionName(self.column.option)
            raise InputError(f"No trial has an answer under {self.heading!r}. Check ", option, ".")
        if self.column.kind == "answer" and len(given) < 0.6 * len(values):
            self.notes.append(
                f"{1 - len(given) / len(values):.0%} of the trials have no answer. "
                "Check that these rows are trials."
            )
        if self.column.scale and len(given) >= FEWEST_TO_JUDGE:
            self._check_scale(given, self.column.scale.name)
        if self.column.kind == "time" and len(given):
            self._check_unit(float(np.median(given)))
        return values

    def _check_scale(self, shares: Floats, option: str) -> None:
        zero, one = scale_ends(self.options[option])
        low, high = sorted(zero + (one - zero) * share for share in (shares.min(), shares.max()))
        span = abs(one - zero)
        if span > 1 and low < high <= min(zero, one) + NARROW_SHARE * span:
            raise InputError(
                f"All values under {self.heading!r} lie from {low:.4g} to {high:.4g}, so their "
                f"scale is hardly {self.options[option]}. Give the right one with ",
                OptionName(option),
                ".",
            )

    def _check_unit(self, median_ms: float) -> None:
        unit, option = self.options["rt_unit"], OptionName("rt_unit")
        lead = f"The usual time under {self.heading!r} is {median_ms / MS_PER_UNIT[unit]:.4g}"
        if unit is None and 0 < median_ms < LEAST_MEDIAN_MS:
            raise InputError(f"{lead}, which looks like seconds. If so, set ", option, " to s.")
        if unit == "s" and median_ms > MOST_MEDIAN_MS:
            raise InputError(f"{lead}, which looks like milliseconds. Set ", option, " to ms.")


class LabelReader(ColumnReader):
    """Labels are counted off as they come, and get their meaning once all are known."""

    def __init__(self, column: Column, options: Mapping[str, Any]) -> None:
        super().__init__(column, options)
        self.labels: dict[str, int] = {}

    def read(self, cells: pd.Series) -> Floats:
        self.heading = str(cells.name)
        codes, labels = labels_of(cells, required=True)
        known = [self.labels.setdefault(str(label), len(self.labels)) for label in labels]
        return np.array(known, dtype=float)[codes]


class SequenceReader(LabelReader):
    def finish(self, values: Floats, place: Callable[[int], str]) -> Floats:
        """Whole numbers stay as they are, and other labels are numbered in their sorted order."""
        labels = list(map(label_key, self.labels))
        whole = all(label.isdecimal() and len(label) < 10 for label in labels)
        numbered = labels if whole else np.unique(list(self.labels), return_inverse=True)[1] + 1
        return np.array(numbered, dtype=float)[values.astype(np.intp)]


class CategoryReader(LabelReader):
    def finish(self, values: Floats, place: Callable[[int], str]) -> Floats:
        typed = {label_key(label): label for label in self.labels}
        code_of = self._meanings(typed)
        levels = self.column.levels
        if unknown := [label for key, label in typed.items() if key not in code_of]:
            row = place(int(np.argmax(values == self.labels[unknown[0]])))
            options = [part for level in levels for part in (", ", OptionName(level.option.name))]
            raise InputError(
                f"{row}: {unknown[0][:40]!r} under {self.heading!r} is neither "
                f"{' nor '.join(level.name for level in levels)}. The column holds "
                f"{_some(typed)}. Say what they mean with ",
                *options[1:-2],
                " or ",
                options[-1],
                ".",
            )
        codes = [code_of[label_key(label)] for label in self.labels]
        return np.array(codes, dtype=float)[values.astype(np.intp)]

    def _meanings(self, typed: Mapping[str, str]) -> dict[str, int]:
        """Labels that options give, then the usual ones, then the one label that is left over."""
        code_of: dict[str, int] = {}
        levels, told = self.column.levels, False
        for level in levels:
            if given := self.options[level.option.name]:
                option, key, told = OptionName(level.option.name), label_key(given), True
                if key in code_of:
                    raise InputError(f"{given!r} cannot mean two things. Mend ", option, ".")
                if key not in typed:
                    found = f"Nothing under {self.heading!r} is {given!r}, only {_some(typed)}."
                    raise InputError(f"{found} Mend ", option, ".")
                code_of[key] = level.code
        for level in levels:
            borrowed = label_key(self.options[level.borrows.name]) if level.borrows else ""
            if borrowed in typed.keys() - code_of.keys() and level.code not in code_of.values():
                code_of[borrowed], told = level.code, True
        for level in [level for level in levels if level.code not in code_of.values()]:
            for key in typed.keys() & {level.name, *level.spellings}:
                code_of.setdefault(key, level.code)
        spare = [key for key in typed if key not in code_of]
        unmet = [level for level in levels if level.code not in code_of.values()]
        if told and len(spare) == len(unmet) == 1 and not is_missing(spare[0]):
            code_of[spare[0]] = unmet[0].code
            label = typed[spare[0]][:40]
            self.notes.append(f"{label!r} under {self.heading!r} is read as {unmet[0].name}.")
        return code_of


def _some(typed: Mapping[str, str]) -> str:
    shown = ", ".join(repr(label[:40]) for label in list(typed.values())[:6])
    return shown + " and more" * (len(typed) > 6)


def reader_for(column: Column, options: Mapping[str, Any]) -> ColumnReader:
    kinds = {"sequence": SequenceReader, "category": CategoryReader}
    return kinds.get(column.kind, ColumnReader)(column, options)
