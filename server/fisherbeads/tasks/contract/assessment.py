"""What a task concludes from one person's trials."""

from dataclasses import dataclass, field
from typing import Literal

# Raise this when a model, measure or flag changes: stored results are then computed again.
MODEL_VERSION = 1

Level = Literal["exclude", "review"]


@dataclass(frozen=True)
class Fit:
    model: str
    parameters: dict[str, float]
    objective: float | None
    bic: float | None
    log_evidence: float | None
    status: str  # "ok", or the reason why something is missing


@dataclass(frozen=True)
class Flag:
    flag: str
    level: Level
    value: float | None
    threshold: float | None
    detail: str


@dataclass(frozen=True)
class Series:
    """Answers (`points`), a fitted curve (`line`), or both, in one colour."""

    label: str
    points: list[tuple[float, float]] = field(default_factory=list)
    line: list[tuple[float, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Chart:
    """One panel on a person's page. The y axis is a probability."""

    title: str
    x_label: str
    y_label: str
    x_ticks: list[tuple[float, str]]
    series: list[Series]


@dataclass(frozen=True)
class Assessment:
    fits: list[Fit] = field(default_factory=list)
    measures: dict[str, float | str | None] = field(default_factory=dict)
    flags: list[Flag] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)

    @property
    def best_model(self) -> str | None:
        evidence = {
            fit.model: fit.log_evidence for fit in self.fits if fit.log_evidence is not None
        }
        return max(evidence, key=evidence.__getitem__, default=None)
