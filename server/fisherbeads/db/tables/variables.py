"""Uploaded groups and covariates."""

from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from fisherbeads.db.tables.base import Base, part_of


class VariablesRow(Base):
    """Uploaded groups and covariates. Wave 0 holds those that apply to every wave."""

    __tablename__ = "variables"

    person_id: Mapped[int] = part_of("people", primary_key=True)
    wave: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[dict[str, Any]]
