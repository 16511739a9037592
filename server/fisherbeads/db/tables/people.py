"""People, and the ids that recruiters know them by."""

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
    erased_at: Mapped[datetime | None]  # when a researcher erased the person as a whole


class IdentityRow(Base):
    """A person's or a submission's id at the recruiter, or the label of a personal link.

    No other table holds these. The others hold `lookup`, so deleting this row forgets the id.
    """

    __tablename__ = "identities"

    study_id: Mapped[int] = part_of("studies", primary_key=True)
    lookup: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
