"""Power, by simulating and fitting people once and then drawing many studies from them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from fisherbeads.api.options import checked
from fisherbeads.api.planning_options import PowerOptions
from fisherbeads.api.simulation import person_random, simulated_person
from fisherbeads.document.records import Axis, Column, Panel, Plot, Section, Sentence, Series, Table
from fisherbeads.errors import InputError
from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.parallel import Progress, for_each, part_of, silent
from fisherbeads.modeling.records import Model, Parameter
from fisherbeads.tasks.contract.modelled import ModelledTask, modelled
from fisherbeads.tasks.contract.observations import Observations
from fisherbeads.tasks.contract.step import Step

SIMULATED_PEOPLE = 3_000
BATCHES, STUDIES_PER_BATCH = 10, 200
# The parameter's standard normal scores, evenly spread so that they add no error of their own.
SCORES = stats.norm.ppf((np.arange(SIMULATED_PEOPLE) + 0.5) / SIMULATED_PEOPLE)
USUAL_POWER = 0.8


def power(task: str | Step, progress: Progress | None = None, **options: Any) -> pd.DataFrame:
    """A row per sample size: `people`, `power`, and `power_if_exact` for error-free parameters.

    `options` are the fields of `PowerOptions`.
    """
    asked, report = checked(PowerOptions, options), progress or silent
    step, scorer = modelled(task)
    model, parameter = _subject(scorer, asked)
    shifts = [-asked.size / 2, asked.size / 2] if asked.effect == "difference" else [0]
    groups = []
    for at, shift in enumerate(shifts):
        # Both groups get the same random numbers, so they differ by the effect alone.
        work = partial(_fitted, scorer, step, model, parameter, asked.seed, shift)
        stage = part_of(report, 0.8 * at / len(shifts), 0.8 * (at + 1) / len(shifts))
        found = for_each(work, range(SIMULATED_PEOPLE), stage, "Simulating and fitting")
        groups.append(np.array(found).T)
    test: Callable[[int, np.random.Generator], Floats] = (
        partial(_compare, groups[0], groups[1])
        if len(groups) == 2
        else partial(_correlate, groups[0], asked.size)
    )
    sizes, rows = sorted(set(asked.sample_sizes)), []
    for at, people in enumerate(sizes):
        report(0.8 + 0.2 * at / len(sizes), f"Testing studies of {people}")
        random = np.random.default_rng([asked.seed, people])
        p_values = np.hstack([test(people, random) for _ in range(BATCHES)])
        rows.append((people, *(p_values < asked.alpha).mean(axis=1)))
    return pd.DataFrame(rows, columns=["people", "power", "power_if_exact"])


def _subject(task: ModelledTask, options: PowerOptions) -> tuple[Model, Parameter]:
    model = task.model(options.model)
    for parameter in model.parameters:
        if options.parameter.lower() in ("", parameter.name.lower()):
            return model, parameter
    names = ", ".join(parameter.name for parameter in model.parameters) or "none"
    raise InputError(f"Choose one of {model.name}'s parameters: it has {names}.")


def _fitted(
    task: ModelledTask,
    step: Step,
    model: Model,
    parameter: Parameter,
    seed: int,
    shift: float,
    person: int,
) -> tuple[float, float]:
    """One person's estimate and true value."""
    scores = {parameter.name: SCORES[person] + shift}
    truth, trials = simulated_person(task, step, model, person_random(seed, person), scores=scores)
    fit = task.fit(model, Observations(task, trials))
    if not fit.parameters:
        raise InputError(f"{model.name} cannot be fitted to this design ({fit.status}).")
    return fit.parameters[parameter.name], truth[parameter.name]


def _studies(people: int, random: np.random.Generator) -> Any:
    return random.integers(SIMULATED_PEOPLE, size=(STUDIES_PER_BATCH, people))


def _compare(first: Floats, second: Floats, people: int, random: np.random.Generator) -> Floats:
    """Mann-Whitney p values of a batch of studies: a row for the estimates, one for the truths."""
    half = people // 2
    samples = first[:, _studies(half, random)], second[:, _studies(people - half, random)]
    return np.asarray(stats.mannwhitneyu(*samples, axis=-1, method="asymptotic").pvalue)


def _correlate(values: Floats, r: float, people: int, random: np.random.Generator) -> Floats:
    """Likewise for Spearman's correlation with a normal trait."""
    chosen = _studies(people, random)
    trait = r * SCORES[chosen] + np.sqrt(1 - r**2) * random.normal(size=chosen.shape)
    ranks = (stats.rankdata(sample, axis=-1) for sample in (values[:, chosen], trait[None]))
    return np.asarray(stats.pearsonr(*ranks, axis=-1).pvalue)


def power_sections(
    task: str | Step, options: PowerOptions, progress: Progress | None = None
) -> list[Section]:
    step, _ = modelled(task)
    return describe(step, options, power(step, progress, **options.model_dump()))


def describe(step: Step, options: PowerOptions, found: pd.DataFrame) -> list[Section]:
    model, parameter = _subject(modelled(step)[1], options)
    effect = (
        f"a difference of d = {options.size:g} between two equal groups (Mann-Whitney test)"
        if options.effect == "difference"
        else f"a correlation of r = {options.size:g} with a trait (Spearman's test)"
    )
    caption = (
        f"{parameter.title} ({parameter.name}, {model.name}): the share of "
        f"{BATCHES * STUDIES_PER_BATCH:,} simulated studies that found {effect} at a two-sided "
        f"p < {options.alpha:g}. Allow for exclusions on top of these numbers."
    )
    labels = "With fitted parameters", "If parameters were known exactly"
    table = Table(
        id=f"{step.task}-power",
        title="Power by sample size",
        columns=[Column(label="People", style="count")]
        + [Column(label=label, style="percent") for label in labels],
        rows=[list(row) for row in found.itertuples(index=False)],
        notes=[caption],
    )
    people = list(found["people"])
    panel = Panel(
        x=Axis(label="People in the study"),
        y=Axis(label="Power", limits=(0, 1), reference=USUAL_POWER),
        series=[
            Series(kind="joined", label=labels[0], x=people, y=list(found["power"])),
            Series(
                kind="dashed",
                label=labels[1],
                x=people,
                y=list(found["power_if_exact"]),
                colour=None,
            ),
        ],
    )
    plot = Plot(
        id=f"{step.task}-power-curve", title="Power", caption=caption, panels=[panel], columns=1
    )
    enough = found["people"][found["power"] >= USUAL_POWER]
    answer = (
        f"The smallest of these samples with {USUAL_POWER:.0%} power has {enough.min():,} people."
        if len(enough)
        else f"None of these samples reaches {USUAL_POWER:.0%} power."
    )
    return [Section(title=f"{step.title}: power", items=[Sentence(text=answer), plot, table])]
