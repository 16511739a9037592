"""Fit a whole file or data frame of trials."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import Field

from fisherbeads.api.options import checked
from fisherbeads.api.trial_files.reader import Source, Visit, read_trials
from fisherbeads.errors import InputError
from fisherbeads.modeling.parallel import Progress, for_each, part_of, silent
from fisherbeads.tasks.contract.assessment import Assessment, Flag
from fisherbeads.tasks.contract.modelled import modelled
from fisherbeads.tasks.contract.step import Settings, Step


class FitOptions(Settings):
    shrink: float | None = Field(
        None,
        gt=0,
        le=1,
        title="Shrink (beads)",
        description="Draws ratings towards 0.5 before the fit: 0.95 by default, 1 for not at all.",
    )
    pool: bool = Field(False, title="Add pooled estimates with 95% intervals")
    pool_model: str = Field("", title="Model to pool", description="If not the task's default.")


UNFINISHED = Flag("unfinished", "exclude", None, None, "The task was not finished, so not fitted.")
FIT_COLUMNS = ["objective", "bic", "log_evidence", "status"]
FLAG_COLUMNS = ["flag", "level", "value", "threshold", "detail"]


@dataclass(frozen=True)
class Results:
    """Each frame starts with `participant`, and the input's `session`, `wave` and `attempt`.

    fits: a row per person and model. quality: a row per raised flag. measures: a row per person.
    pooled: a row per person and parameter, and no rows unless `pool` was asked for.
    """

    fits: pd.DataFrame
    quality: pd.DataFrame
    measures: pd.DataFrame
    pooled: pd.DataFrame
    notes: list[str]


def fit(
    task: str | Step, trials: Source, *, progress: Progress | None = None, **options: Any
) -> Results:
    """Fit all of a task's models to each person, and compute the measures and quality flags.

    `task` is a task's name, or a study's step with its own flag thresholds. `trials` is a data
    frame, or the path of a CSV, TSV or xlsx file. `options` are the fields of `FitOptions`, such as
    `scale="0-100"` or `pool=True`. Raises `InputError` for input that cannot be used.
    """
    own = {name: options.pop(name) for name in FitOptions.model_fields.keys() & options}
    chosen, report = checked(FitOptions, own), progress or silent
    step, science = modelled(task)
    pooled_model = science.model(chosen.pool_model)
    pooling = chosen.pool or bool(chosen.pool_model)
    read = read_trials(step, trials, options, lambda rows: report(0, f"Read {rows:,} rows"))
    visits = read.visits

    def examine(visit: Visit) -> Assessment:
        if not visit.finished:
            return Assessment(flags=[UNFINISHED])
        try:
            return science.examine(step, visit.trials, chosen.shrink)
        except InputError as error:
            raise InputError(f"{error} (Stopped at {visit}.)") from None

    fitted_share = 0.2 if pooling else 1
    found = for_each(examine, visits, part_of(report, 0, fitted_share), "Fitting")
    identities = pd.DataFrame([visit.identity for visit in visits])

    def frame(rows: Iterable[Sequence[Any]], columns: Sequence[str]) -> pd.DataFrame:
        """From rows that start with a visit's number."""
        table = pd.DataFrame(rows, columns=["visit", *columns])
        whose = identities.iloc[table.pop("visit").astype(int)].reset_index(drop=True)
        return pd.concat([whose, table], axis="columns")

    names = [
        p.name for p in science.engine.parameters if any(p in m.parameters for m in science.models)
    ]
    fits = (
        (at, step.task, one.model, *map(one.parameters.get, names), *_fields(one, FIT_COLUMNS))
        for at, person in enumerate(found)
        for one in person.fits
    )
    flags = (
        (at, *_fields(flag, FLAG_COLUMNS))
        for at, person in enumerate(found)
        for flag in person.flags
    )
    measured = list(step.measures())
    measures = ((at, *map(person.measures.get, measured)) for at, person in enumerate(found))
    pooled = []
    if pooling:
        # Imported here, so that a plain fit does not load the sampler.
        from fisherbeads.api.pooling import pool_trials

        cohort = {at: visit.trials for at, visit in enumerate(visits) if visit.finished}
        excluded = {at for at in cohort if any(f.level == "exclude" for f in found[at].flags)}
        stage = part_of(report, fitted_share, 1)
        table = pool_trials(science, pooled_model, cohort, excluded, stage, chosen.shrink)
        pooled = table.to_numpy().tolist()
    return Results(
        _floats(frame(fits, ["task", "model", *names, *FIT_COLUMNS]), [*names, *FIT_COLUMNS[:-1]]),
        _floats(frame(flags, FLAG_COLUMNS), ["value", "threshold"]),
        _floats(frame(measures, measured), measured),
        frame(pooled, ["model", "parameter", "estimate", "low", "high"]),
        read.notes,
    )


def _fields(record: object, names: Sequence[str]) -> list[Any]:
    return [getattr(record, name) for name in names]


def _floats(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """A column of nothing but None is still one of numbers."""
    return table.astype(dict.fromkeys(columns, float))
