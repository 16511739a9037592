"""Sessions, and all that their browsers sent."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Index,
    UniqueConstraint,
)
from sqlalchemy.orm import Mapped, mapped_column

from fisherbeads.db.tables.base import FRESH_IDS, Base, now, part_of

NOT_FINISHED = "Not finished"


class SessionRow(Base):
    __tablename__ = "sessions"
    __table_args__ = (
        UniqueConstraint("person_id", "wave", "attempt"),
        Index(None, "study_id", "status", "wave", "kind"),
        Index(None, "study_id", "version"),
        FRESH_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    code: Mapped[str] = mapped_column(unique=True)
    study_id: Mapped[int] = part_of("studies")
    person_id: Mapped[int] = part_of("people")
    version: Mapped[int]
    wave: Mapped[int]
    attempt: Mapped[int]
    kind: Mapped[str]  # real, preview or simulated
    source: Mapped[str]  # a recruiter, or: step (a preview of one), visitor, simulation, import
    status: Mapped[str] = mapped_column(default="arrived")
    seed: Mapped[int] = mapped_column(BigInteger)
    # These three are drawn at consent.
    condition: Mapped[str | None]
    step_order: Mapped[str] = mapped_column(default="")
    planned: Mapped[int] = mapped_column(default=0)
    answered: Mapped[int] = mapped_column(default=0)
    active_tab: Mapped[int] = mapped_column(default=0)
    consent_browser: Mapped[str | None]
    # The salted hash of the submission that the session was done under.
    submission: Mapped[str | None]
    recruiter_study_id: Mapped[str | None]
    replaced: Mapped[bool] = mapped_column(default=False)  # by the recruiter, which frees the place
    bonus: Mapped[int] = mapped_column(default=0)  # pence or cents, fixed when the session ends
    # Why consent no longer covers the data: withdrawn, revoked or returned.
    withheld: Mapped[str | None]
    withdrawn_from: Mapped[str | None]  # the status that a withdrawal replaced
    # The person returned the submission, but agreed to the use of its data.
    use_agreed: Mapped[bool] = mapped_column(default=False)
    retake_granted: Mapped[bool] = mapped_column(default=False)
    erased: Mapped[bool] = mapped_column(default=False)
    started_at: Mapped[datetime] = mapped_column(default=now)
    consented_at: Mapped[datetime | None]
    seen_at: Mapped[datetime] = mapped_column(default=now)
    ended_at: Mapped[datetime | None]

    # Derived by `results`, and kept here so that tables can sort and filter by them.
    model_version: Mapped[int | None]
    failures: Mapped[int] = mapped_column(default=0)  # assessments in a row in which a fit failed
    retry_at: Mapped[datetime | None] = mapped_column(index=True)
    failed_checks: Mapped[int] = mapped_column(default=0)
    flag_level: Mapped[str | None]
    best_models: Mapped[str] = mapped_column(default="")
    chosen: Mapped[bool] = mapped_column(default=False)
    included: Mapped[bool] = mapped_column(default=False)
    exclusion: Mapped[str | None] = mapped_column(default=NOT_FINISHED)

    @property
    def finished(self) -> bool:
        """Whether every step was done. A later withdrawal does not undo the work."""
        return "completed" in (self.status, self.withdrawn_from)

    def minutes(self) -> float | None:
        """From consent to the end, for a session that someone sat through."""
        if self.source in ("import", "simulation") or not (self.consented_at and self.ended_at):
            return None
        if self.ended_at < self.consented_at:
            return None  # the server's clock was set back meanwhile
        return round((self.ended_at - self.consented_at).total_seconds() / 60, 2)


class PlanRow(Base):
    __tablename__ = "plans"

    session_id: Mapped[int] = part_of("sessions", primary_key=True)
    plan: Mapped[dict[str, Any]]


class TabRow(Base):
    """One opening of the link, with the credential that it was given."""

    __tablename__ = "tabs"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    session_id: Mapped[int] = part_of("sessions", index=True)
    number: Mapped[int]
    browser_hash: Mapped[str]
    version: Mapped[int]  # of the study, whose consent text this tab was sent
    submission: Mapped[str | None]  # the session's, when this tab opened
    # If it asked to withdraw: the person's latest session then, beyond which no repeat reaches.
    withdrew_through: Mapped[int | None]
    device: Mapped[dict[str, Any]]
    opened_at: Mapped[datetime] = mapped_column(default=now)


class TrialRow(Base):
    __tablename__ = "trials"
    __table_args__ = ({"sqlite_with_rowid": False},)

    session_id: Mapped[int] = part_of("sessions", primary_key=True)
    step: Mapped[str] = mapped_column(primary_key=True)
    index: Mapped[int] = mapped_column(primary_key=True)
    answer: Mapped[dict[str, Any]]
    received_at: Mapped[datetime] = mapped_column(default=now)


class BrowserErrorRow(Base):
    __tablename__ = "browser_errors"

    id: Mapped[int] = mapped_column(primary_key=True)
    session_id: Mapped[int] = part_of("sessions", index=True)
    screen: Mapped[str]
    message: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)
