"""What a researcher picks for a report."""

from collections.abc import Collection
from typing import Literal

from pydantic import BaseModel, Field

from fisherbeads.errors import InputError


def level_name(value: float | str) -> str:
    """How `ReportOptions.levels` spells a value of the group variable."""
    return value if isinstance(value, str) else f"{value:.12g}"


class Criterion(BaseModel):
    """Keeps the people whose `variable` compares so with `value`."""

    variable: str
    comparison: Literal["=", "!=", "<", "<=", ">", ">="]
    value: str

    def __str__(self) -> str:
        return f"{self.variable} {self.comparison} {self.value}"


class ReportOptions(BaseModel):
    """Variables are columns of the participants table."""

    group: str | None = None
    # Levels of `group` to compare, by the label they get. Several levels can share one, and an
    # empty label leaves its people out of the report. With no entry, all are compared as they are.
    levels: dict[str, str] = {}
    traits: list[str] = Field([], max_length=12)
    covariates: list[str] = Field([], max_length=12)
    wave: int = Field(1, ge=1, le=100)
    # Keep only the people who finished every wave, so that waves describe the same people.
    all_waves_only: bool = False
    subset: list[Criterion] = Field([], max_length=10)
    # The model whose parameters are tested, by task. A task left out uses its default.
    models: dict[str, str] = {}

    def check_variables(self, known: Collection[str]) -> None:
        subset = [criterion.variable for criterion in self.subset]
        for name in (self.group, *self.traits, *self.covariates, *subset):
            if name is not None and name not in known:
                raise InputError(
                    f"This study has no variable called {name!r}. It has: {', '.join(known)}."
                )
