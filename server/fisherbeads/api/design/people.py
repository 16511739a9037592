"""The people for whom a design is chosen, and their parameters as the group model takes them."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fisherbeads.modeling.compiled import Floats
from fisherbeads.modeling.group.answers import Answers
from fisherbeads.modeling.group.fit import GroupFit
from fisherbeads.modeling.group.study import Study
from fisherbeads.modeling.links import from_link, to_link
from fisherbeads.modeling.records import Model
from fisherbeads.tasks.contract.modelled import ModelledTask, draw_person

Person = dict[str, float]

GROUPS = {"both": (0, 1), "controls": (0,), "patients": (1,)}
# On the unbounded scale: a rate that is as good as 0, and a value at the end of its range.
NEVER, FARTHEST = -30.0, 30.0


class Population(NamedTuple):
    """`draw` takes a person's number, which decides their group if there are several."""

    description: str
    draw: Callable[[np.random.Generator, int], Person]


def default_population(model: Model, name: str) -> Population:
    groups = GROUPS[name]
    differ = any(len(parameter.simulated) > 1 for parameter in model.free_parameters)
    who = "controls and patients" if len(groups) > 1 else name
    return Population(
        f"the default {who if differ else 'population'}",
        lambda random, number: draw_person(model, random, groups[number % len(groups)]),
    )


def pilot_population(model: Model, fit: GroupFit) -> Population:
    """As the group model estimated it, and so without the pilot's errors of measurement."""
    mean = fit.draws.effects[:, :, 0].mean(axis=(0, 1))
    covariance = fit.draws.covariances.sum(axis=2).mean(axis=(0, 1))

    def draw(random: np.random.Generator, number: int) -> Person:
        # The side bias, lapses and repeats come last, and are left out.
        own = zip(model.free_parameters, random.multivariate_normal(mean, covariance), strict=False)
        return {p.name: float(np.clip(from_link(x, p.link), *p.limits)) for p, x in own}

    return Population(f"a pilot of {len(fit.study.occasions):,}", draw)


def unbounded(model: Model, people: Sequence[Mapping[str, float]]) -> Floats:
    """People by the model's free parameters."""
    columns = [
        to_link(np.array([person[p.name] for person in people]), p.link)
        for p in model.free_parameters
    ]
    points: Floats = np.nan_to_num(np.array(columns).T, posinf=FARTHEST, neginf=-FARTHEST)
    return points


class CarefulPeople:
    """The group model's likelihood, for people with no side bias, lapses or repeats."""

    def __init__(self, task: ModelledTask, model: Model, answers: Sequence[Answers]) -> None:
        likelihood, count = task.answering(task).likelihood(model), len(answers)
        self.study = Study(likelihood, answers, range(count), np.ones((count, 1)))
        self._added = np.array([0 if role == "bias" else NEVER for role in likelihood.added])

    def theta(self, points: Floats) -> Floats:
        return np.hstack([points, np.tile(self._added, (len(points), 1))])
