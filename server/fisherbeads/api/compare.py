"""Random-effects model selection from a table of log evidences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from fisherbeads.errors import InputError
from fisherbeads.files.cells import numbers
from fisherbeads.files.csv_text import unguarded
from fisherbeads.files.tables import column_key, read_table
from fisherbeads.stats.selection import select_model

NEEDED = ("participant", "model", "log_evidence")


@dataclass(frozen=True)
class Comparison:
    """`table` has a row per model. `left_out` names people, and models, by the reason."""

    table: pd.DataFrame
    left_out: Mapping[str, Sequence[str]]


def compare(
    fits: pd.DataFrame | str | PathLike[str],
    *,
    task: str | None = None,
    step: str | None = None,
    wave: int | str | None = None,
    among: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str = "utf-8",
) -> Comparison:
    """Compare models across people, by random-effects Bayesian model selection.

    `fits` is a data frame or a file with the columns participant, model and log_evidence, as `fit`
    gives. If it holds several tasks, steps or waves, pick one. `among` names the models to compare,
    and is all of them by default. People whose `included` is 0 are left out.
    """
    if isinstance(fits, pd.DataFrame):
        table = fits.astype(str).where(fits.notna(), "").rename(columns=str)
        table = table.set_axis(range(1, len(table) + 1))
    else:
        table = read_table(Path(fits), NEEDED, sheet, encoding)
    only = {"task": task, "step": step, "wave": None if wave is None else str(wave)}
    table = _named(table, [*NEEDED, *only, "included"])
    if absent := [name for name in NEEDED if name not in table]:
        raise InputError(f"The file has no column {absent[0]!r}. It needs {', '.join(NEEDED)}.")
    for name, wanted in only.items():
        table = _single(table, name, wanted)
    evidence, left_out = _evidence(table, among)
    found = select_model(evidence.to_numpy())
    columns = {
        "model": list(evidence.columns),
        "expected_frequency": found.expected_frequency,
        "exceedance": found.exceedance,
        "protected_exceedance": found.protected_exceedance,
        "omnibus_risk": found.omnibus_risk,
        "n": len(evidence),
    }
    return Comparison(pd.DataFrame(columns), left_out)


def _evidence(
    table: pd.DataFrame, among: Sequence[str]
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Included people by models, with no gap; and who or what was left out, by reason."""
    for name in NEEDED[:2]:
        if (blank := table[name] == "").any():
            raise InputError(f"Row {blank.idxmax()} has no {name}.")
        table[name] = table[name].map(unguarded)
    everyone, models = table["participant"].unique(), list(table["model"].unique())
    if unknown := [name for name in among if name not in models]:
        raise InputError(f"The file has no model {unknown[0]!r}. It has {', '.join(models[:20])}.")
    if "included" in table:
        table = table[numbers(table["included"], {"true": 1, "false": 0}) != 0].copy()
        if table.empty:
            raise InputError("The column 'included' excludes everyone.")
    if (again := table.duplicated(list(NEEDED[:2]))).any():
        row = table.loc[again.idxmax()]
        raise InputError(
            f"Row {row.name}: {row['participant']!r} has a second evidence for {row['model']!r}. "
            "Keep one attempt per person."
        )
    table["log_evidence"] = numbers(table["log_evidence"])
    evidence = table.pivot(index="participant", columns="model", values="log_evidence")
    asked = [name for name in models if name in among or not among]
    evidence = evidence.reindex(columns=asked).dropna(axis="columns", how="all")
    if len(evidence.columns) < 2:
        raise InputError("A comparison needs the evidence of at least two models.")
    complete = evidence.notna().all(axis="columns")
    if not complete.any():
        raise InputError(f"Nobody has the evidence of all of {', '.join(evidence.columns[:20])}.")
    left_out = {
        "being excluded": sorted({*everyone} - {*table["participant"]}),
        "a missing log evidence": list(evidence.index[~complete]),
        "being fitted to nobody": [name for name in asked if name not in evidence],
    }
    return evidence[complete], {reason: names for reason, names in left_out.items() if names}


def _named(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The known columns, whatever their case and punctuation."""
    known = {column_key(name): name for name in names}
    table = table[[column for column in table if column_key(column) in known]]
    table = table.rename(columns=lambda column: known[column_key(column)])
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise InputError(f"Two columns could be {twice!r}. Rename one.")
    return table


def _single(table: pd.DataFrame, name: str, wanted: str | None) -> pd.DataFrame:
    values = list(table[name].unique()) if name in table else []
    if wanted is None:
        if len(values) > 1:
            raise InputError(
                f"The file has the {name}s {', '.join(values)}. Pick one with --{name}."
            )
        return table
    if wanted not in values:
        raise InputError(f"The file has no {name} {wanted!r}.")
    return table[table[name] == wanted]
