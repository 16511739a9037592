"""What a task with cognitive models adds to the contract, so that it can be fitted from any file,
pooled, simulated and planned for. Its `scoring` module holds an instance as `MODELLED`.
"""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from fisherbeads.document.records import Axis, Panel, Series
from fisherbeads.errors import InputError
from fisherbeads.files.columns import Column
from fisherbeads.modeling import engine, kernels
from fisherbeads.modeling.compiled import Floats, Loss
from fisherbeads.modeling.predictor import Predictor, values_of
from fisherbeads.modeling.records import Interface, Model
from fisherbeads.modeling.stimuli import Stimuli
from fisherbeads.tasks.contract.answering import Answering
from fisherbeads.tasks.contract.assessment import Assessment, Fit, Flag, unfitted
from fisherbeads.tasks.contract.observations import Observations
from fisherbeads.tasks.contract.step import Row, Step
from fisherbeads.tasks.contract.trials import Trials, from_rows, trial_count
from fisherbeads.tasks.registry import TASKS

log = logging.getLogger(__name__)

Parameters = Mapping[str, float]
NO_LIKELIHOOD = "no parameters gave a finite likelihood"
# Edges of cells on the logit scale, finest around 0, over which to sum a continuous density.
LOGIT_EDGES = 30 * np.sinh(np.linspace(-4, 4, 1601)) / np.sinh(4)


class Shortcut(NamedTuple):
    """A loss from `modeling.losses`, the sums that it reads, and its noise parameter's name."""

    loss: Loss
    sum_up: Callable[[Stimuli, Floats], Floats]
    noise: str | None


class ModelledTask(ABC):
    step_type: ClassVar[type[Step]]
    interface: ClassVar[Interface]
    answer_column: ClassVar[str]
    answering: ClassVar[type[Answering]] = Answering

    @property
    def columns(self) -> Sequence[Column]:
        return self.step_type.file_columns

    @property
    def models(self) -> Sequence[Model]:
        return self.step_type.models()

    def model(self, name: str | None = None) -> Model:
        return self.step_type.model(name)

    # What every task says.

    @abstractmethod
    def possible_answers(self) -> tuple[Floats, Floats]:
        """All answers as response models take them, each with the width that it stands for."""

    @abstractmethod
    def flags(self, step: Any, trials: Trials) -> Iterator[Flag]:
        """They never see a fit, so that no failure of one changes who is included."""

    # What a task may say differently.

    def default_step(self) -> Step:
        """The design that is simulated when the task is only named."""
        return self.step_type.model_validate({})

    def inputs(self, trials: Trials, side: Floats) -> Mapping[str, Floats]:
        """Each of the interface's inputs, for the trial's mirror image where `side` is -1."""
        return trials

    def sides(self, trials: Trials) -> Floats:
        """-1 for the trials that a symmetric model may take as the mirror image of another."""
        return np.ones(trial_count(trials))

    def observed(self, trials: Trials) -> Floats:
        """The answers as response models take them, and NaN where there is none to fit."""
        return trials[self.answer_column]

    def recorded(self, step: Any, drawn: Floats) -> Floats:
        """The inverse of `observed`: what this step's screens would store for these answers."""
        return drawn

    def shown(self, step: Any, plan: Sequence[Row]) -> Trials:
        """A plan's main trials, with the settings that models read."""
        return from_rows(list(map(step.shown, plan)), self.columns)

    def reached(self, trials: Trials) -> Trials:
        """Simulated trials, less those that earlier answers would have cut off."""
        return trials

    def check_trials(self, trials: Trials) -> None:
        """Raise `InputError` for a file's trials that the task could not have given."""
        return

    def configured(self, options: Mapping[str, Any]) -> Self:
        """The task with values for some of its `Step.fit_options`."""
        return self

    def shortcut(self, model: Model) -> Shortcut | None:
        return None

    def measures(self, step: Any, trials: Trials) -> dict[str, float | str | None]:
        return {}

    def charts(self, trials: Trials, fits: Sequence[Fit]) -> list[Panel]:
        return []

    def step_like(self, trials: Trials) -> Step:
        """Settings that describe an imported person's trials, as far as settings can."""
        return self.step_type.model_validate({})

    def probabilities(self, model: Model, trials: Trials, parameters: Parameters) -> Trials:
        """The predictions as probabilities, by the names of their columns."""
        return {"probability": expit(self.predictions(model, trials, parameters))}

    # Predicting.

    def predictor(self, model: Model, trials: Trials) -> Predictor:
        self.prepare(model)
        return Observations(self, trials).predictor(model)

    def predictions(self, model: Model, trials: Trials, parameters: Parameters) -> Floats:
        return Observations(self, trials).predictor(model, mirror=False).at(parameters)

    def outputs(self, model: Model, trials: Trials, parameters: Parameters) -> Trials:
        """All that the belief function returns on each trial."""
        predictor = Observations(self, trials).predictor(model, mirror=False)
        point = np.array([[parameters[p.name] for p in predictor.parameters]], dtype=float)
        rows = predictor.distinct(point)[0][:, predictor.stimuli.column]
        return dict(zip(model.belief.outputs, rows, strict=True))

    def log_likelihood(self, model: Model, trials: Trials, points: Floats) -> Floats:
        """Points (of `Model.free_parameters`) by trials. An unusable answer gives 0."""
        return Observations(self, trials).scorer(model)(points)

    def lacking(self, model: Model, trials: Trials) -> str | None:
        return Observations(self, trials).lacking(model)

    def usable(self, trials: Trials) -> NDArray[np.bool_]:
        return ~np.isnan(self.observed(trials))

    def prepare(self, model: Model) -> None:
        """Compile the model, and raise `InputError` if it breaks a rule of the task."""
        _verify(type(self), model)

    def verify(self, model: Model, trials: Trials, parameters: Parameters) -> None:
        """Check the rules on the default design, with one person's parameters."""
        data = Observations(self, trials)
        mirrored, plain = (data.predictor(model, mirror=m).at(parameters) for m in (True, False))
        if not np.allclose(mirrored, plain, atol=1e-7, equal_nan=True):
            raise InputError(
                f"Model {model.name} does not treat both sides alike. Remove symmetric=True."
            )

    # Fitting.

    def fit(self, model: Model, data: Observations) -> Fit:
        """The estimates and evidence, or the reason why there are none."""
        if reason := data.lacking(model) if data.count else "too few usable answers: 0":
            return unfitted(model, reason)
        self.prepare(model)
        return self.estimate(model, data)

    def estimate(self, model: Model, data: Observations) -> Fit:
        """The posterior's mode, with Laplace's approximation of the evidence."""
        best = engine.optimum(model, data.likelihood(model), with_hessian=True)
        if not math.isfinite(best.cost):
            return unfitted(model, NO_LIKELIHOOD)
        priors = [parameter.prior for parameter in model.parameters if parameter.prior]
        objective = best.cost + sum(math.log(math.tau * prior.variance) for prior in priors) / 2
        if math.isnan(best.log_determinant):
            reason = "no evidence: the Hessian is not positive definite"
            return Fit.of(model, best.parameters, objective, None, None, reason)
        volume = (len(model.parameters) * math.log(math.tau) - best.log_determinant) / 2
        return Fit.of(model, best.parameters, objective, None, volume - objective, "ok")

    def examine(self, step: Step, trials: Trials) -> Assessment:
        """All that `assess` gives, but for the charts."""
        data = Observations(self, trials)
        fits = [self._fit_or_failure(model, data) for model in self.models]
        return Assessment(fits, self.measures(step, trials), list(self.flags(step, trials)))

    def _fit_or_failure(self, model: Model, data: Observations) -> Fit:
        try:
            return self.fit(model, data)
        except Exception as error:
            log.warning("%s could not be fitted", model.name, exc_info=True)
            return unfitted(model, f"failed: {type(error).__name__}: {error}")

    def assess(self, step: Step, rows: Sequence[Row]) -> Assessment:
        trials = from_rows(rows, self.columns)
        found = self.examine(step, trials)
        return replace(found, charts=self.charts(trials, found.fits))

    def curves(self, fits: Sequence[Fit]) -> list[tuple[Model, Fit]]:
        """The fits worth drawing: the default model's, and the best model's if that is another."""
        names = dict.fromkeys([self.model().name, Assessment(list(fits)).best_model])
        made = {fit.model: fit for fit in fits if fit.objective is not None}
        return [(self.model(name), made[name]) for name in names if name in made]

    # Simulating.

    def answer_chances(self, model: Model, trials: Trials, parameters: Parameters) -> Floats:
        """Trials by `possible_answers`, from the response model's own log likelihood."""
        predictions = np.atleast_2d(self.predictions(model, trials, parameters))
        (answers, widths), count = self.possible_answers(), predictions.shape[1]
        table = np.vstack([np.tile(answers, count), predictions.repeat(len(answers), axis=1)])
        found = np.empty((1, table.shape[1]))
        kernels.response_kernel(model, self.interface)(values_of(model, parameters), table, found)
        return np.exp(found).reshape(count, len(answers)) * widths

    def sample(
        self, model: Model, trials: Trials, parameters: Parameters, random: np.random.Generator
    ) -> Floats:
        """An answer to each trial, as response models take it."""
        cumulative = self.answer_chances(model, trials, parameters).cumsum(axis=1)
        total = cumulative[:, -1:]
        if not np.all(np.isfinite(total) & (total > 0)):
            raise InputError(f"{model.name} gives no answer any probability at {dict(parameters)}.")
        chosen = (cumulative <= random.random(total.shape) * total).sum(axis=1)
        drawn: Floats = self.possible_answers()[0][chosen]
        return drawn

    def answers(
        self,
        step: Step,
        trials: Trials,
        model: Model,
        parameters: Parameters,
        random: np.random.Generator,
    ) -> Floats:
        """Simulated answers to all of these trials, as the step would store them."""
        return self.recorded(step, self.sample(model, trials, parameters, random))

    def typical_answers(
        self, step: Step, plan: Sequence[Row], seed: int, group: int
    ) -> list[float]:
        """The answers to a whole plan, practice included, of someone from a default population."""
        random, model = np.random.default_rng(seed), self.model()
        parameters = draw_person(model, random, group)
        shown = self.shown(step, [row | {"phase": "main"} for row in plan])
        answers: list[float] = self.answers(step, shown, model, parameters, random).tolist()
        return answers


@lru_cache(maxsize=256)
def _verify(task_type: type[ModelledTask], model: Model) -> None:
    task = task_type()
    step = task.default_step()
    trials, random = task.shown(step, step.plan(Random(0))), np.random.default_rng(0)
    Observations(task, trials).predictor(model)
    if not task.shortcut(model):
        kernels.likelihood_kernel(model, task.interface)
    for _ in range(3):
        task.verify(model, trials, draw_person(model, random))


def draw_person(
    model: Model, random: np.random.Generator, group: int = 0, scores: Parameters | None = None
) -> dict[str, float]:
    """Parameters from a default population. `scores` fixes some at standard normal scores."""
    drawn = {p.name: random.normal() for p in model.all_parameters} | dict(scores or {})
    return {p.name: p.at(drawn[p.name], group) for p in model.free_parameters}


def probability_axis(label: str) -> Axis:
    return Axis(label=label, limits=(-0.04, 1.04), reference=0.5)


def series(kind: Any, label: str, x: Floats, y: Floats, colour: int | None) -> Series:
    """For a person's chart, without the missing values."""
    given = np.isfinite(y)
    x, y = x[given].round(4), y[given].round(4)
    return Series(kind=kind, label=label, x=x.tolist(), y=y.tolist(), colour=colour)


def modelled(task: str | Step) -> tuple[Step, ModelledTask]:
    """A task's settings (the defaults, if it is given by name) and its numerical side."""
    if isinstance(task, str) and task not in TASKS:
        names = [name for name, step in TASKS.items() if step.models()]
        raise InputError(f"There is no task {task!r}. Choose from {', '.join(names)}.")
    kind = TASKS[task] if isinstance(task, str) else type(task)
    if not kind.models():
        raise InputError(f"{kind.title} has no models.")
    scoring: Any = kind.scoring()
    return scoring.MODELLED.default_step() if isinstance(task, str) else task, scoring.MODELLED
