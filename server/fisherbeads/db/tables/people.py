"""People, and what recruiters know of them."""

from datetime import datetime

from sqlalchemy import (
    UniqueConstraint,
)
from sqlalchemy.orm import Mapped, mapped_column

from fisherbeads.db.tables.base import Base, part_of


class PersonRow(Base):
    __tablename__ = "people"
    __table_args__ = (UniqueConstraint("study_id", "lookup"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    study_id: Mapped[int] = part_of("studies")
    pseudonym: Mapped[str] = mapped_column(unique=True)
    # A salted hash of the id they arrive with. It outlives an erasure, as the tombstone.
    lookup: Mapped[str]
    link_key: Mapped[str | None] = mapped_column(unique=True)


class IdentityRow(Base):
    """What a recruiter knows of a person in one wave. No other table holds recruiter ids."""

    __tablename__ = "identities"

    study_id: Mapped[int] = part_of("studies", primary_key=True)
    lookup: Mapped[str] = mapped_column(primary_key=True)
    wave: Mapped[int] = mapped_column(primary_key=True)
    participant_id: Mapped[str]
    recruiter_study_id: Mapped[str | None]
    arrived_with: Mapped[str | None]  # the submission id in the link
    # These are as the recruiter last reported them.
    submission_id: Mapped[str | None]
    status: Mapped[str | None]
    entered_code: Mapped[str | None]
    consent_revoked: Mapped[bool] = mapped_column(default=False)
    synced_at: Mapped[datetime | None]
