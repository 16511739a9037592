"""The people whom an analysis describes, and how a task adds its paper's analyses."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fisherbeads.document.records import Item
from fisherbeads.modeling.records import Model
from fisherbeads.stats.correlations import Kendall, Spearman, kendall, spearman
from fisherbeads.stats.testable import NO_GROUP, Strata, Values

SWEEP = {"10th percentile": 0.1, "Median": 0.5, "90th percentile": 0.9}
SWEEP_CAPTION = (
    "Each panel sets one parameter to the 10th, 50th and 90th percentile of these people’s "
    "estimates, and the others to their medians."
)


@dataclass(frozen=True)
class Variable:
    """A number per person of a cohort, NaN where it is missing."""

    label: str
    values: Values
    meaning: str = ""
    # The parameter that it is, if any.
    name: str = ""

    @property
    def is_yes_or_no(self) -> bool:
        return set(self.values[~np.isnan(self.values)]) == {0, 1}

    def among(self, group: "Group") -> Values:
        return self.values[group.members & ~np.isnan(self.values)]


@dataclass(frozen=True)
class Group:
    label: str
    members: NDArray[np.bool_]
    colour: int | None


@dataclass(frozen=True)
class Cohort:
    """One session per person. Every array has an entry per session, in this order."""

    sessions: pd.Index
    participants: list[str]
    # Empty if no groups are compared, else at least two.
    groups: list[Group]
    traits: list[Variable]
    covariates: list[Variable]
    # Covariates that hold text, such as sex: each person's level, or None.
    categories: Mapping[str, Sequence[str | None]] = field(default_factory=dict)

    @property
    def everyone(self) -> Group:
        return Group("Everyone", np.ones(len(self.sessions), bool), None if self.groups else 0)

    @property
    def traits_and_covariates(self) -> list[Variable]:
        return list(
            {variable.label: variable for variable in self.traits + self.covariates}.values()
        )

    @property
    def groups_or_everyone(self) -> list[Group]:
        return self.groups or [self.everyone]

    @property
    def strata(self) -> Strata:
        """Each person's place in `groups_or_everyone`."""
        strata = np.full(len(self.sessions), NO_GROUP, np.intp)
        for number, group in enumerate(self.groups_or_everyone):
            strata[group.members] = number
        return strata


@dataclass(frozen=True)
class TaskData:
    """A cohort's results on one step.

    trials, fits: as in the study's tables, with `person` for the position in the cohort.
    model: the one whose `parameters` are tested. None for a task without models.
    answered: the sessions that have trials, in the cohort or not.
    """

    cohort: Cohort
    trials: pd.DataFrame
    fits: pd.DataFrame
    measures: list[Variable]
    model: Model | None
    parameters: list[Variable]
    answered: pd.Index

    def estimates(self) -> dict[int, dict[str, float]]:
        """The tested model's parameters on their own scales, for each person who has them."""
        if self.model is None or self.fits.empty:
            return {}
        names = [parameter.name for parameter in self.model.parameters]
        fits = self.fits[self.fits["model"] == self.model.name].dropna(subset=["objective", *names])
        return {
            person: dict(zip(names, values, strict=True))
            for person, values in zip(fits["person"], fits[names].to_numpy(float), strict=True)
        }

    def sweeps(self) -> Iterator[tuple[str, list[tuple[str, dict[str, float]]]]]:
        """By each belief parameter's title: a typical person with a low, middle and high value."""
        estimates = pd.DataFrame(self.estimates().values())
        for parameter in self.model.belief_parameters if self.model and len(estimates) else ():
            values = estimates[parameter.name].quantile(list(SWEEP.values()))
            typical = estimates.median().to_dict()
            yield (
                f"{parameter.title} ({parameter.name} = {', '.join(f'{v:.2g}' for v in values)})",
                [
                    (label, typical | {parameter.name: value})
                    for label, value in zip(SWEEP, values, strict=True)
                ],
            )


@dataclass(frozen=True)
class Correlation:
    name: str
    test: Callable[[Values, Values, Strata | None], Kendall | Spearman]
    note: str


KENDALL = Correlation("Kendall’s τ", kendall, "τ is tau-b. BF₀₁ above 1 favours no correlation.")
SPEARMAN = Correlation("Spearman’s rho", spearman, "Rho is the correlation of the ranks.")

Analysis = Callable[[TaskData], list[Item]]


def _nothing(data: TaskData) -> list[Item]:
    return []


@dataclass(frozen=True)
class PaperAnalyses:
    """`ANALYSES` in a task's `group` module. Each analysis joins one of the report's sections.

    `answers` describes them without a model, and `trials` tests them. `models` compares models.
    `parameters` runs only if somebody has them, and `traits` only if a trait was picked as well.
    """

    # The paper, such as "Adams et al. (2018)", which names the section of its tests.
    source: str = ""
    correlation: Correlation = SPEARMAN
    answers: Analysis = _nothing
    trials: Analysis = _nothing
    models: Analysis = _nothing
    parameters: Analysis = _nothing
    traits: Analysis = _nothing
    # For the methods paragraph.
    methods: str = ""
