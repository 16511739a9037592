"""The group model for any task that has models. See docs/group-model.md."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from fisherbeads.errors import InputError
from fisherbeads.modeling.group import checks
from fisherbeads.modeling.group.answers import Answers, Likelihood
from fisherbeads.modeling.group.fit import EFFECTIVE_DRAWS, GroupFit
from fisherbeads.modeling.group.records import (
    Band,
    Estimates,
    HeldOut,
    Predictors,
    Retest,
    UnreliableError,
)
from fisherbeads.modeling.parallel import Progress, part_of, silent
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.assessment import LAPSE_FLAG, Flag
from fisherbeads.tasks.contract.modelled import ModelledTask
from fisherbeads.tasks.contract.observations import Observations
from fisherbeads.tasks.contract.trials import Trials

NO_PREDICTORS = Predictors()
# A lapse rate is high if its estimate is above the first, and its whole interval above the second.
HIGH_LAPSE, CLEARLY_ABOVE = 0.15, 0.05


@dataclass(frozen=True)
class Occasion:
    """One person's trials of one step in one wave."""

    person: Hashable
    trials: Trials


def can_fit(task: ModelledTask, model: Model, trials: Trials) -> bool:
    data = Observations(task, trials)
    return bool(data.count) and not data.lacking(model)


def _prepared(
    task: ModelledTask, model: Model, occasions: Sequence[Occasion]
) -> tuple[Likelihood, list[Answers], list[Hashable]]:
    answering = task.answering(task)
    answers = [answering.answers(model, occasion.trials) for occasion in occasions]
    if not all(len(one.trials) for one in answers):
        raise InputError("The group model needs a usable answer from everyone in it.")
    return answering.likelihood(model), answers, [occasion.person for occasion in occasions]


def fit_group(
    task: ModelledTask,
    model: Model,
    occasions: Sequence[Occasion],
    predictors: Predictors = NO_PREDICTORS,
    *,
    progress: Progress = silent,
    effective_draws: int = EFFECTIVE_DRAWS,
) -> GroupFit:
    """`predictors` has a row for each occasion. People who come twice get a term of their own."""
    return GroupFit(*_prepared(task, model, occasions), predictors, effective_draws, progress)


def predictive_bands(
    task: ModelledTask, fit: GroupFit, occasions: Sequence[Occasion], groups: Sequence[Hashable]
) -> list[Band]:
    """`occasions` are those of the fit, and `groups` has a label for each."""
    cells = [task.answering(task).cells(occasion.trials) for occasion in occasions]
    return checks.bands(fit, groups, cells)


def compare_held_out(
    task: ModelledTask,
    models: Sequence[Model],
    occasions: Sequence[Occasion],
    predictors: Predictors = NO_PREDICTORS,
    *,
    progress: Progress = silent,
) -> list[HeldOut]:
    """Best first. A model that cannot be fitted to everyone, or does not settle, is missing."""
    scores = {}
    for at, model in enumerate(models):
        stage = part_of(progress, at / len(models), (at + 1) / len(models))
        if all(can_fit(task, model, occasion.trials) for occasion in occasions):
            with suppress(UnreliableError):
                prepared = _prepared(task, model, occasions)
                scores[model.name] = checks.held_out_scores(*prepared, predictors, stage)
    return checks.ranked(scores)


def retest(
    task: ModelledTask,
    model: Model,
    occasions: Sequence[Occasion],
    predictors: Predictors,
    wave: str = "wave",
    *,
    progress: Progress = silent,
) -> list[Retest]:
    """For each level of the factor `wave` and the next, if enough people came to both."""
    return checks.agreement_of_waves(*_prepared(task, model, occasions), predictors, wave, progress)


def lapse_flag(fit: GroupFit, estimates: Estimates) -> Flag | None:
    """It only asks for a look, because the model already allows for lapses."""
    lapse = estimates.parameters.get(fit.study.likelihood.added["lapse"].name)
    if not lapse or lapse.estimate <= HIGH_LAPSE or lapse.low <= CLEARLY_ABOVE:
        return None
    detail = (
        f"About {lapse.estimate:.0%} of the answers look random to the group model "
        f"(95% interval {lapse.low:.0%} to {lapse.high:.0%})."
    )
    return Flag(LAPSE_FLAG, "review", lapse.estimate, HIGH_LAPSE, detail)
