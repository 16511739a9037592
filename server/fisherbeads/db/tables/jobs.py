"""Work that is owed."""

from datetime import datetime
from typing import Any

from sqlalchemy import (
    Index,
)
from sqlalchemy.orm import Mapped, mapped_column

from fisherbeads.db.tables.base import FRESH_IDS, Base, part_of


class JobRow(Base):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "lane"), Index(None, "study_id", "kind"), FRESH_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    lane: Mapped[str]
    study_id: Mapped[int] = part_of("studies")
    request: Mapped[dict[str, Any]]
    state: Mapped[str]  # owed, running, done or failed
    again: Mapped[bool] = mapped_column(default=False)  # asked for anew while it ran
    attempts: Mapped[int] = mapped_column(default=0)
    claim: Mapped[str | None]
    heartbeat_at: Mapped[datetime | None]
    revision: Mapped[int | None]  # of the study, when the job last began
    progress: Mapped[float] = mapped_column(default=0)
    message: Mapped[str] = mapped_column(default="")
    finished_at: Mapped[datetime | None]
