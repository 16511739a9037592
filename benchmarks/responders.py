"""Kinds of simulated people for the benchmarks: genuine ones, hard ones and careless ones."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from fisherbeads.api.simulation import simulated_person
from fisherbeads.tasks.contract.modelled import modelled
from fisherbeads.tasks.contract.step import Step
from fisherbeads.tasks.contract.trials import Trials
from fisherbeads.tasks.draws.equations import DRAW

Random = np.random.Generator
Responder = Callable[[Step, Random], Trials]


def genuine(model: str | None = None, group: int = 0, **scores: float) -> Responder:
    """From a default population. `scores` fixes parameters at so many SDs from its centre."""

    def respond(step: Step, random: Random) -> Trials:
        task = modelled(step)[1]
        return simulated_person(task, step, task.model(model), random, group, scores)[1]

    return respond


def any_model(step: Step, random: Random) -> Trials:
    return genuine(random.choice([model.name for model in step.models()]))(step, random)


def far_out(step: Step, random: Random) -> Trials:
    """With three times the population's spread, so that many lie on plateaus and bounds."""
    model = step.model(random.choice([model.name for model in step.models()]))
    scores = {parameter.name: 3 * random.normal() for parameter in model.free_parameters}
    return genuine(model.name, **scores)(step, random)


def altered(change: Callable[[np.ndarray, Random], np.ndarray]) -> Responder:
    """A genuine person's trials, with the answers changed and put back on the step's scale."""

    def respond(step: Step, random: Random) -> Trials:
        trials, name = genuine()(step, random), modelled(step)[1].answer_column
        steps = {"likert": 6, "analogue": 99}.get(getattr(step, "scale", ""), 10_000)
        return {**trials, name: (change(trials[name], random).clip(0, 1) * steps).round() / steps}

    return respond


def guessing(step: Step, random: Random) -> Trials:
    """Draws as a genuine person does, and then picks either jar."""
    trials = genuine()(step, random)
    jars = random.integers(2, size=len(trials["choice"]))
    return {**trials, "choice": np.where(trials["choice"] == DRAW, DRAW, jars).astype(float)}


CARELESS = {
    "random": altered(lambda given, random: random.uniform(-1 / 12, 13 / 12, len(given))),
    "random, ends only": altered(lambda given, random: random.integers(2, size=len(given))),
    "reversed": altered(lambda given, random: 1 - given),
    "constant": altered(lambda given, random: np.full(len(given), random.random())),
    "constant, unsteady hand": altered(
        lambda given, random: random.normal(random.random(), 0.03, len(given))
    ),
}
overconfident = altered(lambda given, random: expit(random.uniform(8, 40) * (given - 0.5)))
gappy = altered(lambda given, random: np.where(random.random(len(given)) < 0.5, np.nan, given))
