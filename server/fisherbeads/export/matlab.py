"""Tables as a MATLAB file, with each modelled task's inputs and responses as TAPAS takes them."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import savemat

from fisherbeads.export.about import about, definitions
from fisherbeads.export.columns import IDENTITY
from fisherbeads.export.dataset import Dataset
from fisherbeads.export.frames import frame
from fisherbeads.export.table import codebook
from fisherbeads.tasks.contract.modelled import modelled

_NAME_LENGTH = 60
_NOTE = """
Each table is a struct of columns: struct2table(participants).
Each modelled task is a struct array, with an element for each run of trials from fresh beliefs:
u holds the inputs and y the responses, a row for each trial, with NaN for a missing response.
For the beads task: tapas_fitModel(beads(1).y, beads(1).u, ...). y is not shrunk.
"""


def write(data: Dataset, folder: Path) -> None:
    tables = data.tables()
    content: dict[str, Any] = {"about": about(data) + _NOTE}
    content["definitions"] = _struct(definitions(data).items())
    modelled_tasks = {f"{task}_trials": task for task, step in data.tasks.items() if step.models()}
    for table in (*tables, codebook(tables)):
        rows = frame(table)
        content[table.name] = _struct((name, _column(rows[name])) for name in rows)
        if task := modelled_tasks.get(table.name):
            content[task] = _runs(task, rows)
    path = folder / f"{data.study.slug}.mat"
    savemat(path, content, long_field_names=True, do_compression=True, oned_as="column")


def _column(values: pd.Series) -> Any:
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(float)
    # A char matrix is far smaller and quicker than a cell for each trial. MATLAB: cellstr(x).
    return values.fillna("").to_numpy(str if len(values) > 20_000 else object)


def _struct(fields: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    struct: dict[str, Any] = {}
    for name, value in fields:
        legal = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"\W", "_", name, flags=re.ASCII))[
            :_NAME_LENGTH
        ]
        struct[f"{legal}{len(struct)}" if legal in struct else legal] = value
    return struct


def _runs(task: str, trials: pd.DataFrame) -> Any:
    _, science = modelled(task)
    inputs = [column.name for column in science.columns if column.kind in ("stimulus", "colour")]
    keys = [*IDENTITY, *(column.name for column in science.columns if column.kind == "sequence")]
    if "phase" in trials:
        trials = trials[trials["phase"] != "practice"]
    trials = trials[trials["task_finished"] == 1]
    u, y = trials[inputs].to_numpy(float), trials[[science.answer_column]].to_numpy(float)
    runs = sorted(trials.groupby(keys).indices.items(), key=lambda run: run[1][0])
    fields = [(name, object) for name in (*keys, "u", "y")]
    return np.array([(*key, u[rows], y[rows]) for key, rows in runs], fields)
