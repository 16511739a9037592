"""The group model's answer to a question, or why it gives none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from fisherbeads.analysis.data import StudyData
from fisherbeads.analysis.questions import GROUP, PERSON, SESSION, STEP_KEY, WAVE, Question
from fisherbeads.analysis.steps import trials_by_session
from fisherbeads.errors import InputError
from fisherbeads.modeling.group.records import Band, Effect, HeldOut, Population, Retest
from fisherbeads.modeling.parallel import Progress, part_of
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.group_model import (
    Occasion,
    can_fit,
    compare_held_out,
    fit_group,
    predictive_bands,
    retest,
)
from fisherbeads.tasks.contract.modelled import ModelledTask, modelled

# Held-out answers need a fit for each model, and this many people tell models apart.
MOST_HELD_OUT = 300


@dataclass(frozen=True)
class Refusal:
    reason: str


@dataclass(frozen=True)
class Answer:
    """`explained` has each occasion's share of explained variance, NaN if it is unknown."""

    people: int
    effects: Sequence[Effect]
    population: Sequence[Population]
    method: str
    explained: Sequence[float] = ()
    bands: Sequence[Band] = ()
    retests: Sequence[Retest] | Refusal = ()


@dataclass(frozen=True)
class Prediction:
    people: int
    scores: Sequence[HeldOut]
    unscored: Sequence[str]


class GroupModel:
    """Fits the group model to one study's answers."""

    def __init__(self, data: StudyData) -> None:
        self.data = data
        steps = {step.key: step for step in data.steps}
        self._trials = cache(lambda key: trials_by_session(steps[key], data.trials[key]))

    def narrowed(self, question: Question) -> Question:
        """Without the occasions that have nothing for the model to fit."""
        task = self._task(question)
        usable = [can_fit(task, question.model, one.trials) for one in self._occasions(question)]
        return question.on(question.predictors.table[np.array(usable, bool)])

    def answer(self, question: Question, progress: Progress) -> Answer | Refusal:
        task = self._task(question)
        occasions, predictors = self._occasions(question), question.predictors
        share = 0.5 if question.kind == "waves" else 1
        try:
            fit = fit_group(
                task, question.model, occasions, predictors, progress=part_of(progress, 0, share)
            )
        except InputError as error:
            return Refusal(str(error))
        answer = Answer(fit.people, fit.effects, fit.population, fit.method)
        if question.kind == "groups":
            explained = np.array([one.explained_variance for one in fit.estimates], dtype=float)
            bands = predictive_bands(task, fit, occasions, list(predictors.table[GROUP]))
            return replace(answer, explained=explained.tolist(), bands=bands)
        if question.kind == "waves":
            try:
                rest = part_of(progress, share, 1)
                found = retest(task, question.model, occasions, predictors, WAVE, progress=rest)
            except InputError as error:
                return replace(answer, retests=Refusal(str(error)))
            return replace(answer, retests=found)
        return answer

    def predict(
        self, question: Question, models: Sequence[Model], progress: Progress
    ) -> Prediction | Refusal:
        """How well each model predicts answers that it has not seen."""
        table = question.predictors.table
        if len(table) > MOST_HELD_OUT:
            question = question.on(table.sample(MOST_HELD_OUT, random_state=0).sort_index())
        task = self._task(question)
        occasions, predictors = self._occasions(question), question.predictors
        try:
            scores = compare_held_out(task, models, occasions, predictors, progress=progress)
        except InputError as error:
            return Refusal(str(error))
        scored = {score.model for score in scores}
        return Prediction(len(occasions), scores, [m.name for m in models if m.name not in scored])

    def _task(self, question: Question) -> ModelledTask:
        return modelled(question.steps[0])[1].configured(self.data.fit_options)

    def _occasions(self, question: Question) -> list[Occasion]:
        rows = question.predictors.table[[PERSON, SESSION, STEP_KEY]].to_numpy()
        return [Occasion(person, self._trials(key)[session]) for person, session, key in rows]
