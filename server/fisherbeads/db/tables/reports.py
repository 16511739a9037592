"""Stored reports and their figures."""

from sqlalchemy.orm import Mapped, mapped_column

from fisherbeads.db.tables.base import Base, part_of


class ReportRow(Base):
    __tablename__ = "reports"

    job_id: Mapped[int] = part_of("jobs", primary_key=True)
    report: Mapped[str]


class FigureRow(Base):
    __tablename__ = "figures"

    job_id: Mapped[int] = part_of("jobs", primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    svg: Mapped[str]
