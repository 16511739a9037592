"""What a task with cognitive models adds to the contract, so that it can be fitted from any file,
pooled, simulated and planned for. Its `scoring` module holds an instance as `MODELLED`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from fisherbeads.errors import InputError
from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.engine import Engine
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.assessment import Assessment, Chart, Fit, Flag
from fisherbeads.tasks.contract.step import Row, Step
from fisherbeads.tasks.contract.trials import Column, Trials, from_rows
from fisherbeads.tasks.registry import TASKS


class ModelledTask(ABC):
    models: ClassVar[Sequence[Model]]
    default_model: ClassVar[str]
    engine: ClassVar[Engine]
    # The first must be one that every file has.
    columns: ClassVar[Sequence[Column]]

    @abstractmethod
    def table(self, trials: Trials, shrink: float | None = None) -> Floats:
        """The usable trials, summed up for the engine."""

    def pooling_tables(self, cohort: Sequence[Trials], shrink: float | None) -> list[Floats]:
        """Tables that both of the engine's response models can read."""
        return [self.table(trials, shrink) for trials in cohort]

    @abstractmethod
    def answer_count(self, table: Floats) -> int: ...

    @abstractmethod
    def fit(self, model: Model, table: Floats) -> Fit:
        """The published estimates and evidence, or the reason why there are none."""

    @abstractmethod
    def flags(self, step: Any, trials: Trials) -> Iterator[Flag]: ...

    @abstractmethod
    def charts(self, trials: Trials, fits: Sequence[Fit]) -> list[Chart]: ...

    def measures(self, step: Any, trials: Trials) -> dict[str, float | str | None]:
        return {}

    @abstractmethod
    def step_like(self, trials: Trials) -> Step:
        """Settings that describe an imported person's trials, as far as settings can."""

    @abstractmethod
    def person(self, scores: Mapping[str, float], group: int) -> dict[str, float]:
        """The parameters at these standard normal scores of a default population."""

    @abstractmethod
    def answers(
        self,
        step: Any,
        trials: Trials,
        model: Model,
        parameters: Mapping[str, float],
        random: np.random.Generator,
    ) -> Floats:
        """Simulated answers, as probabilities that the step's scale can express."""

    @property
    def answer_column(self) -> str:
        return next(column.name for column in self.columns if column.kind == "answer")

    def model(self, name: str | None = None) -> Model:
        by_name = {model.name: model for model in self.models}
        if (name := (name or self.default_model).upper()) not in by_name:
            raise InputError(f"This task has no model {name!r}. Choose from {', '.join(by_name)}.")
        return by_name[name]

    def draw_scores(self, random: np.random.Generator) -> dict[str, float]:
        return {parameter.name: random.normal() for parameter in self.engine.parameters}

    def draw(self, model: Model, scores: Mapping[str, float], group: int) -> dict[str, float]:
        """`person`, with only the model's own parameters and the noise."""
        person = self.person(scores, group)
        own = (*model.parameters, self.engine.parameters[-1])
        return {parameter.name: person[parameter.name] for parameter in own}

    def typical_answers(
        self, step: Step, plan: Sequence[Row], seed: int, group: int
    ) -> list[float]:
        """The answers to a whole plan, practice included, of someone from a default population."""
        random, model = np.random.default_rng(seed), self.model()
        parameters = self.draw(model, self.draw_scores(random), group)
        shown = from_rows([row | {"phase": "main"} for row in plan], self.columns)
        answers: list[float] = self.answers(step, shown, model, parameters, random).tolist()
        return answers

    def examine(self, step: Step, trials: Trials, shrink: float | None = None) -> Assessment:
        """All that `assess` gives, but for the charts."""
        table = self.table(trials, shrink)
        fits = [self.fit(model, table) for model in self.models]
        return Assessment(fits, self.measures(step, trials), list(self.flags(step, trials)))

    def assess(self, step: Step, rows: Sequence[Row]) -> Assessment:
        trials = from_rows(rows, self.columns)
        found = self.examine(step, trials)
        return replace(found, charts=self.charts(trials, found.fits))

    def curves(self, fits: Sequence[Fit]) -> list[tuple[Model, Fit]]:
        """The fits worth drawing: the default model's, and the best model's if that is another."""
        names = dict.fromkeys([self.default_model, Assessment(list(fits)).best_model])
        made = {fit.model: fit for fit in fits if fit.objective is not None}
        return [(self.model(name), made[name]) for name in names if name in made]


def coordinates(x: Floats, y: Floats) -> list[tuple[float, float]]:
    """Points for a chart, without the missing ones."""
    given = ~np.isnan(y)
    return list(zip(x[given].round(4).tolist(), y[given].round(4).tolist(), strict=True))


def unfitted(model: Model, reason: str) -> Fit:
    return Fit(model.name, {}, None, None, None, reason)


def modelled(task: str | Step) -> tuple[Step, ModelledTask]:
    """A task's settings (the defaults, if it is given by name) and its numerical side."""
    if isinstance(task, str) and task not in TASKS:
        names = [name for name, step in TASKS.items() if step.models()]
        raise InputError(f"There is no task {task!r}. Choose from {', '.join(names)}.")
    kind = TASKS[task] if isinstance(task, str) else type(task)
    if not kind.models():
        raise InputError(f"{kind.title} has no models.")
    science: Any = kind.scoring()
    return kind.model_validate({}) if isinstance(task, str) else task, science.MODELLED
