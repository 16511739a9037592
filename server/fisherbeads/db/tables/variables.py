"""Uploaded groups and covariates."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from fisherbeads.db.tables.base import FRESH_IDS, Base, part_of


class UploadRow(Base):
    """A table of people that was saved. Wave 0 stands for every wave."""

    __tablename__ = "uploads"
    __table_args__ = FRESH_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    study_id: Mapped[int] = part_of("studies", index=True)
    wave: Mapped[int]
    name: Mapped[str]
    demographics: Mapped[bool]  # Prolific's file
    variables: Mapped[list[Any]]
    # Its values count only once they are all stored, and this is set.
    saved_at: Mapped[datetime | None]


class VariablesRow(Base):
    """What one upload said of a person. A later upload's values cover an earlier one's."""

    __tablename__ = "variables"

    person_id: Mapped[int] = part_of("people", primary_key=True)
    upload_id: Mapped[int] = part_of("uploads", primary_key=True, index=True)
    wave: Mapped[int]
    content: Mapped[dict[str, Any]]
