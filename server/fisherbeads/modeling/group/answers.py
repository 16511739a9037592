"""Occasions' answers and a model, packed for the compiled likelihood."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fisherbeads.modeling.compiled import Floats, Predict
from fisherbeads.modeling.group import likelihood
from fisherbeads.modeling.group.likelihood import Chances, Data, Integers, Lookup
from fisherbeads.modeling.group.records import Role, Variable
from fisherbeads.modeling.predictor import values_of
from fisherbeads.modeling.records import Model, Normal, Parameter
from fisherbeads.modeling.stimuli import Stimuli

# One way to sort an occasion's trials into cells: columns with a value for each trial.
Cells = Mapping[str, NDArray[Any]]

BIAS = Parameter(
    "bias", "Side bias", "A leaning to one side, in logits.", guess=Normal("identity", 0, 0.1)
)
LAPSE = Parameter(
    "lapse", "Lapse rate", "The share of answers given at random.", guess=Normal("logit", -4, 2)
)
REPEAT = Parameter(
    "repeat",
    "Repeat rate",
    "The share of answers that merely repeat the one before.",
    guess=Normal("logit", -3, 3),
)
LINKS = {"identity": likelihood.IDENTITY, "log": likelihood.LOG, "logit": likelihood.LOGIT}


@dataclass(frozen=True, eq=False)
class Scale:
    """The answers that one person could give, with an entry for each step.

    readings: what a step says, as plots show it.
    values: the step as the response model takes it.
    widths: on that same scale, and 1 for a choice. `edges` has the borders between the steps.
    shares: how much of the scale a step takes up, which is how often a lapse picks it.
    """

    readings: Floats
    values: Floats
    widths: Floats
    edges: Floats
    shares: Floats


@dataclass(frozen=True)
class Answers:
    """One occasion, with an entry for each trial in the order shown.

    steps: the step that was picked, or -1 if there is no usable answer.
    sequences: trials that belong together share a number.
    available: steps by trials, if not every step was on offer throughout.
    used: which answers count, if some are held out.
    """

    stimuli: Stimuli
    scale: Scale
    steps: Integers
    sequences: Floats
    available: NDArray[np.bool_] | None = None
    used: NDArray[np.bool_] | None = None

    @cached_property
    def trials(self) -> Integers:
        """Those whose answers count."""
        return np.flatnonzero((self.steps >= 0) & (True if self.used is None else self.used))

    @cached_property
    def previous(self) -> Integers:
        """Each trial's latest earlier answer in its sequence, as a trial's index, or -1."""
        answered = np.where(self.steps >= 0, np.arange(len(self.steps)), -1)
        latest = np.maximum.accumulate(np.r_[-1, answered])[:-1]
        return np.where(self.sequences[latest] == self.sequences, latest, -1)

    def by_chance(self, steps: Integers, trials: Integers) -> Floats:
        if self.available is None:
            return self.scale.shares[steps]
        offered = self.scale.shares[:, None] * self.available
        shares: Floats = (offered / offered.sum(axis=0))[steps, trials]
        return shares

    def only(self, used: NDArray[np.bool_]) -> "Answers":
        return replace(self, used=used)


@dataclass(frozen=True)
class Observation:
    """A response model as the group model sees it: the chance of each step of a person's scale.

    `chances` is compiled, and reads two numbers for each answer and a table to look things up in.
    `prepare` gives those for a scale: two rows with a column for each step, and the table. If there
    is a table, the first row holds positions in it. If `biased`, a person's bias is put at
    the end of `values`.
    """

    chances: Chances
    prepare: Callable[[Scale], tuple[Floats, Lookup]]
    biased: bool = False


@dataclass(frozen=True)
class Likelihood:
    """Everything about a model that the group model needs. `rows` is how many `predict` fills."""

    model: Model
    predict: Predict
    rows: int
    observation: Observation
    repeats: bool

    @cached_property
    def added(self) -> dict[Role, Parameter]:
        """What the group model adds. A name that the model itself uses gets a prefix."""
        taken = {parameter.name for parameter in self.model.all_parameters}
        wanted: dict[Role, Parameter] = {"bias": BIAS} if self.observation.biased else {}
        wanted["lapse"] = LAPSE
        if self.repeats:
            wanted["repeat"] = REPEAT
        return {
            role: replace(p, name=f"answer_{p.name}") if p.name in taken else p
            for role, p in wanted.items()
        }

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """In the order of theta."""
        return (*self.model.free_parameters, *self.added.values())

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        roles: dict[Parameter, Role] = dict.fromkeys(self.model.response_parameters, "noise")
        roles |= {parameter: role for role, parameter in self.added.items()}
        return tuple(
            Variable(p.name, p.title, roles.get(p, "belief"), p.link) for p in self.parameters
        )

    def pack(self, occasions: Sequence[Answers]) -> Data:
        return self._packed(occasions, [(one.steps[one.trials], one.trials) for one in occasions])

    def pack_every_step(self, occasion: Answers) -> Data:
        """As if each step had been picked on each trial, and none could be a repeat."""
        steps, trials = np.indices((len(occasion.scale.values), len(occasion.steps)))
        alone = replace(occasion, sequences=np.arange(float(len(occasion.steps))))
        return self._packed([alone], [(steps.ravel(), trials.ravel())])

    def _packed(
        self, occasions: Sequence[Answers], picks: Sequence[tuple[Integers, Integers]]
    ) -> Data:
        numbers: dict[Scale, Floats] = {}
        lookups: list[Lookup] = []
        for scale in dict.fromkeys(one.scale for one in occasions):
            own, lookup = self.observation.prepare(scale)
            numbers[scale] = own + np.array([[sum(table.size for table in lookups)], [0]])
            lookups.append(lookup)
        tables = [
            _table(one, numbers[one.scale], *own) for one, own in zip(occasions, picks, strict=True)
        ]
        stimuli = [one.stimuli.table for one in occasions]
        bias = [self.added["bias"]] if self.observation.biased else []
        own_parameters = (*self.model.free_parameters, *bias)
        everything = (*self.model.all_parameters, *bias)
        return Data(
            stimuli=np.concatenate([table.ravel() for table in stimuli]),
            stimulus_bounds=_bounds(stimuli),
            stimulus_rows=len(stimuli[0]),
            answers=np.concatenate([table.ravel() for table in tables]),
            answer_bounds=_bounds(tables),
            lookup=lookups[0] if len(lookups) == 1 else np.concatenate(lookups),
            places=np.array([everything.index(p) for p in own_parameters], dtype=np.int64),
            links=np.array([LINKS[p.link] for p in own_parameters], dtype=np.int64),
            limits=np.array([p.limits for p in own_parameters], dtype=float).reshape(-1, 2),
            values=np.r_[values_of(self.model, {}), np.zeros(len(bias))],
            predictions=np.zeros(self.rows * max(table.shape[1] for table in stimuli)),
            prediction_rows=self.rows,
        )


def _bounds(tables: Sequence[Floats]) -> Integers:
    return np.cumsum([0, *(table.shape[1] for table in tables)], dtype=np.int64)


def _table(occasion: Answers, numbers: Floats, steps: Integers, trials: Integers) -> Floats:
    previous = occasion.previous[trials]
    table = np.empty((likelihood.ANSWER_ROWS, len(trials)))
    table[likelihood.COLUMN] = occasion.stimuli.column[trials]
    table[likelihood.SIDE] = occasion.stimuli.side[trials]
    table[likelihood.BY_CHANCE] = occasion.by_chance(steps, trials)
    table[likelihood.CAN_REPEAT] = previous >= 0
    table[likelihood.REPEATS] = (previous >= 0) & (occasion.steps[previous] == steps)
    table[[likelihood.FIRST, likelihood.SECOND]] = numbers[:, steps]
    return table
