"""What a task concludes from one person's trials."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from fisherbeads.document.records import Panel
from fisherbeads.modeling.records import Model

# Raise this when a measure, flag, chart or way of fitting changes: stored results are then
# computed again. A change to one model shows in its own fingerprint.
MODEL_VERSION = 2

# The one flag that depends on other people's answers, and so comes with the pooled estimates.
LAPSE_FLAG = "many_lapses"

Level = Literal["exclude", "review"]


@dataclass(frozen=True)
class Fit:
    model: str
    parameters: dict[str, float]
    objective: float | None
    bic: float | None
    log_evidence: float | None
    # "ok", or the reason why something is missing. After "failed:", trying again may help.
    status: str
    # These three are the model's, at the time of the fit.
    version: str = ""
    fingerprint: str = ""
    description: dict[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(
        cls,
        model: Model,
        parameters: dict[str, float],
        objective: float | None,
        bic: float | None,
        log_evidence: float | None,
        status: str,
    ) -> Self:
        found = parameters, objective, bic, log_evidence, status
        return cls(model.name, *found, model.version, model.fingerprint, model.description)


def unfitted(model: Model, reason: str) -> Fit:
    return Fit.of(model, {}, None, None, None, reason)


@dataclass(frozen=True)
class Flag:
    flag: str
    level: Level
    value: float | None
    threshold: float | None
    detail: str


@dataclass(frozen=True)
class Assessment:
    fits: list[Fit] = field(default_factory=list)
    measures: dict[str, float | str | None] = field(default_factory=dict)
    flags: list[Flag] = field(default_factory=list)
    charts: list[Panel] = field(default_factory=list)

    @property
    def best_model(self) -> str | None:
        evidence = {
            fit.model: fit.log_evidence for fit in self.fits if fit.log_evidence is not None
        }
        return max(evidence, key=evidence.__getitem__, default=None)
