"""Effects of groups, traits and waves on all of a model's parameters, from files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from fisherbeads.api.effect_terms import STEP, WAVE, Terms, chosen_predictors
from fisherbeads.api.file_sessions import read_sessions
from fisherbeads.api.fitting import FLAG_COLUMNS, UNFINISHED, read_for_fitting
from fisherbeads.errors import InputError
from fisherbeads.files.sources import OneSource, Source
from fisherbeads.modeling.group.fit import GroupFit
from fisherbeads.modeling.group.records import Band, Interval
from fisherbeads.modeling.parallel import Progress, part_of, silent
from fisherbeads.tasks import registry
from fisherbeads.tasks.contract import group_model
from fisherbeads.tasks.contract.group_model import Occasion
from fisherbeads.tasks.contract.modelled import modelled
from fisherbeads.tasks.contract.observations import Observations
from fisherbeads.tasks.contract.step import Step

INTERVAL = ["estimate", "low", "high"]


@dataclass(frozen=True)
class Effects:
    """See docs/group-model.md for each table's columns.

    effects: a row per parameter and term. population: a row per parameter.
    estimates: a row per person (or visit) and parameter. quality: a row per raised flag.
    retest: a row per parameter and pair of waves. bands: a row per group and cell of the design.
    comparison: a row per model, if it was asked for.
    method: a paragraph for a paper. notes: who was left out, and what was assumed.
    """

    effects: pd.DataFrame
    population: pd.DataFrame
    estimates: pd.DataFrame
    quality: pd.DataFrame
    retest: pd.DataFrame
    bands: pd.DataFrame
    comparison: pd.DataFrame
    method: str
    notes: list[str]
    fit: GroupFit

    def save_draws(self, path: str | PathLike[str]) -> None:
        """For `arviz.from_netcdf`."""
        self.fit.save_draws(Path(path))


def effects(
    task: str | Step,
    trials: Source,
    people: OneSource | None = None,
    *,
    group: str | Sequence[str] | None = None,
    reference: str | Sequence[str] = (),
    traits: str | Sequence[str] = (),
    covariates: str | Sequence[str] = (),
    interactions: str | Sequence[str] = (),
    model: str | None = None,
    models: registry.ModelSources = (),
    compare: bool = False,
    id_column: str = "",
    progress: Progress | None = None,
    **task_options: Any,
) -> Effects:
    """Fit one hierarchical model to everyone's answers.

    task, trials, models, task_options: as for `fit`.
    people: a table with a row for each `participant` (or `id_column`), and their variables.
    group: one or more columns of groups; by default one called condition, group or diagnosis.
    reference: the level that others are compared with, as "control" or "diagnosis=control".
    traits: columns of numbers. covariates: columns of numbers or of groups, to adjust for.
    interactions: such as "group:aq". Groups are always crossed with waves and steps.
    compare: also compare all of the task's models on held-out answers.

    Raises `InputError` for input that cannot be used, and if the numbers would not be accurate.
    """
    progress = progress or silent
    terms = Terms.of(group, reference, traits, covariates, interactions)
    with registry.using(models):
        step, _ = modelled(task)
        chosen = step.model(model)
        scorer, visits, notes = read_for_fitting(
            step, trials, task_options, part_of(progress, 0, 0)
        )
        flags = [list(scorer.flags(step, v.trials)) if v.finished else [UNFINISHED] for v in visits]
        read = read_sessions(visits, flags, people, id_column, terms.kinds, [STEP])
        table = read.sessions.set_index("session").loc[read.codes].reset_index(drop=True)
        table[STEP] = [str(visit.identity.get("step", "")) for visit in visits]
        reasons = table["exclusion"].where(table["included"] == 0, "")
        reasons[(table["chosen"] == 0) & (reasons == "")] = "a later attempt"
        for at, visit in enumerate(visits):
            if not reasons[at] and not group_model.can_fit(scorer, chosen, visit.trials):
                lacking = Observations(scorer, visit.trials).lacking(chosen)
                reasons[at] = lacking or "no usable answers"
        predictors = chosen_predictors(table, reasons, terms, read.names)
        notes = [*notes, *read.notes, *_left_out(table["participant"], reasons)]
        used = predictors.table.index.tolist()
        if not used:
            raise InputError(" ".join(["Nobody is left to analyse.", *notes]))
        occasions = [Occasion(table["participant"][at], visits[at].trials) for at in used]
        share = 0.3 if compare else 0.7
        fit = group_model.fit_group(
            scorer, chosen, occasions, predictors, progress=part_of(progress, 0, share)
        )
        retests, scores, stage = [], [], part_of(progress, share, share + 0.2)
        if WAVE in predictors.factors:
            try:
                retests = group_model.retest(scorer, chosen, occasions, predictors, progress=stage)
            except InputError as error:
                notes.append(f"No test-retest reliability: {error}")
        if compare:
            scores = group_model.compare_held_out(
                scorer, step.models(), occasions, predictors, progress=part_of(progress, 0.5, 1)
            )
            if absent := {m.name for m in step.models()} - {score.model for score in scores}:
                notes.append(
                    f"Not compared, for lack of an input or a fit: {', '.join(sorted(absent))}."
                )
        cells = predictors.table[[n for n in predictors.factors if n not in terms.covariates]]
        labels = [", ".join(f"{k}={v}" for k, v in row.items()) for _, row in cells.iterrows()]
        bands = group_model.predictive_bands(scorer, fit, occasions, [x or "all" for x in labels])
    for at, own in zip(used, fit.estimates, strict=True):
        flags[at].extend(filter(None, [group_model.lapse_flag(fit, own)]))
        if not own.parameters:
            notes.append(f"No estimates for {visits[at]}: they would not be accurate.")
    identities = [visit.identity for visit in visits]
    quality = [
        who | asdict(flag) for who, own in zip(identities, flags, strict=True) for flag in own
    ]
    retest = [
        (fit.model, one.parameter.name, *one.waves, one.people, *_ends(one.correlation))
        for one in retests
    ]
    return Effects(
        effects=_effects(fit),
        population=_population(fit),
        estimates=_estimates(fit, [identities[at] for at in used]),
        quality=pd.DataFrame(quality, columns=[*identities[0], *FLAG_COLUMNS]),
        retest=pd.DataFrame(
            retest, columns=["model", "parameter", "wave", "next_wave", "people", *INTERVAL]
        ),
        bands=_bands(bands),
        comparison=pd.DataFrame(map(asdict, scores)),
        method=fit.method,
        notes=notes,
        fit=fit,
    )


def _left_out(participants: pd.Series, reasons: pd.Series) -> list[str]:
    notes = []
    for reason, who in participants[reasons != ""].groupby(reasons, sort=False):
        ids = who.unique()
        examples = f"{', '.join(ids[:5])}{' and more' * (len(ids) > 5)}"
        notes.append(f"Left out ({reason}): {len(ids):,}, namely {examples}.")
    return notes


def _ends(interval: Interval | None) -> tuple[float, float, float]:
    return (interval.estimate, interval.low, interval.high) if interval else (float("nan"),) * 3


def _with_interval(name: str) -> list[str]:
    return [name, f"{name}_low", f"{name}_high"]


def _effects(fit: GroupFit) -> pd.DataFrame:
    rows = [
        (
            *(fit.model, one.parameter.name, one.term, one.parameter.scale, *_ends(one.size)),
            *(*_ends(one.standardised), one.bf01, one.parameter.role, fit.people),
            round(one.effective_draws),
        )
        for one in fit.effects
    ]
    further = [*_with_interval("standardised"), "bf01", "role", "people", "effective_draws"]
    return pd.DataFrame(rows, columns=["model", "parameter", "term", "scale", *INTERVAL, *further])


def _population(fit: GroupFit) -> pd.DataFrame:
    rows = [
        (
            *(fit.model, one.parameter.name, one.parameter.scale, *_ends(one.mean)),
            *(*_ends(one.sd), one.reliability, *_ends(one.stability)),
        )
        for one in fit.population
    ]
    numbers = [*_with_interval("mean"), *_with_interval("sd"), "reliability"]
    columns = ["model", "parameter", "scale", *numbers, *_with_interval("stability")]
    return pd.DataFrame(rows, columns=columns)


def _estimates(fit: GroupFit, identities: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    rows = [
        (*who.values(), fit.model, name, *_ends(interval), own.explained_variance)
        for who, own in zip(identities, fit.estimates, strict=True)
        for name, interval in own.parameters.items()
    ]
    columns = [*identities[0], "model", "parameter", *INTERVAL, "explained_variance"]
    return pd.DataFrame(rows, columns=columns).astype({"explained_variance": float})


def _bands(bands: Sequence[Band]) -> pd.DataFrame:
    rows = [
        (
            *(band.group, ", ".join(f"{name}={value}" for name, value in band.cell.items())),
            *(band.answers, band.observed, *_ends(band.predicted)),
        )
        for band in bands
    ]
    columns = ["group", "cell", "answers", "observed", "predicted", "low", "high"]
    return pd.DataFrame(rows, columns=columns)
