"""What was concluded from the trials.

`step` is the step's name in the session's own version, as for trials. That version has its id.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from fisherbeads.db.tables.base import Base, now, part_of


class ResultRow(Base):
    """What was concluded from one finished step, and with which settings."""

    __tablename__ = "results"

    session_id: Mapped[int] = part_of("sessions", primary_key=True)
    step: Mapped[str] = mapped_column(primary_key=True)
    model_version: Mapped[int]
    thresholds: Mapped[dict[str, Any]]
    error: Mapped[str | None]
    measures: Mapped[dict[str, Any]]
    charts: Mapped[list[Any]]


class ModelRow(Base):
    """A model as it was when it was fitted. Its fits stay readable when its package is gone."""

    __tablename__ = "models"
    __table_args__ = (UniqueConstraint("task", "name", "fingerprint"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    task: Mapped[str]
    name: Mapped[str]
    fingerprint: Mapped[str]  # of its code, priors and version
    version: Mapped[str]
    description: Mapped[dict[str, Any]]


class FitRow(Base):
    __tablename__ = "fits"

    session_id: Mapped[int] = part_of("sessions", primary_key=True)
    step: Mapped[str] = mapped_column(primary_key=True)
    model: Mapped[str] = mapped_column(primary_key=True)
    task: Mapped[str]
    model_id: Mapped[int | None] = mapped_column(ForeignKey("models.id"))
    parameters: Mapped[dict[str, Any]]
    objective: Mapped[float | None]
    bic: Mapped[float | None]
    log_evidence: Mapped[float | None]
    status: Mapped[str]


class FlagRow(Base):
    __tablename__ = "flags"

    id: Mapped[int] = mapped_column(primary_key=True)
    session_id: Mapped[int] = part_of("sessions", index=True)
    step: Mapped[str | None]
    flag: Mapped[str]
    level: Mapped[str]
    value: Mapped[float | None]
    threshold: Mapped[float | None]
    detail: Mapped[str]


class PooledRow(Base):
    __tablename__ = "pooled"

    session_id: Mapped[int] = part_of("sessions", primary_key=True)
    step: Mapped[str] = mapped_column(primary_key=True)
    task: Mapped[str]
    cohort: Mapped[int]
    estimates: Mapped[list[Any]]  # each with model, parameter, estimate, low and high


class DecisionRow(Base):
    """A researcher's word on a session. The latest stands; None leaves it to the flags."""

    __tablename__ = "decisions"

    id: Mapped[int] = mapped_column(primary_key=True)
    session_id: Mapped[int] = part_of("sessions", index=True)
    include: Mapped[bool | None]
    reason: Mapped[str]
    who: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)
