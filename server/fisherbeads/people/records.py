"""What the dashboard shows of sessions: the searchable list, and one session in full."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Select, and_, or_, select

from fisherbeads import catalog
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import (
    BrowserErrorRow,
    DecisionRow,
    FitRow,
    FlagRow,
    IdentityRow,
    PersonRow,
    PooledRow,
    ResultRow,
    SessionRow,
    StudyRow,
    TabRow,
)
from fisherbeads.people import consent, identities

_SORTS: dict[str, Any] = {
    "arrived": SessionRow.id,
    "participant": PersonRow.pseudonym,
    "wave": SessionRow.wave,
    "condition": SessionRow.condition,
    "status": SessionRow.status,
    "progress": SessionRow.answered * 1.0 / (SessionRow.planned + 1),
    "flags": SessionRow.flag_level,
    "model": SessionRow.best_models,
    "included": SessionRow.included,
}
_SHOWN: dict[str, Any] = {
    "included": SessionRow.included,
    "excluded": ~SessionRow.included,
    "flagged": SessionRow.flag_level.is_not(None) & SessionRow.withheld.is_(None),
    "to_erase": consent.AWAITS_ERASURE,
}


class Filters(BaseModel):
    search: str = Field("", max_length=200)
    status: str = ""
    kind: Literal["", "real", "preview", "simulated", "all"] = ""
    show: Literal["", "included", "excluded", "flagged", "to_erase"] = ""
    wave: int = Field(0, ge=0, le=9_999)
    sort: str = "arrived"
    rising: bool = False
    page: int = Field(1, ge=1, le=1_000_000)


def matching(study: StudyRow, filters: Filters) -> Select[SessionRow, str]:
    """Sessions with their pseudonyms."""
    query = select(SessionRow, PersonRow.pseudonym).join(PersonRow)
    kinds = catalog.counted_kinds(study, everything=filters.kind == "all")
    query = query.where(
        SessionRow.study_id == study.id,
        SessionRow.kind.in_(kinds if filters.kind in ("", "all") else [filters.kind]),
    )
    if filters.status:
        query = query.where(SessionRow.status == filters.status)
    if filters.wave:
        query = query.where(SessionRow.wave == filters.wave)
    if filters.show:
        query = query.where(_SHOWN[filters.show])
    if text := filters.search.strip():
        query = query.where(_named(study, text))
    key = _SORTS.get(filters.sort, SessionRow.id)
    return query.order_by(
        (key.asc() if filters.rising else key.desc()).nulls_last(), SessionRow.id.desc()
    )


def _named(study: StudyRow, text: str) -> ColumnElement[bool]:
    """By any part of a pseudonym, code or stored id. An id that is not stored must be whole."""
    stored = select(IdentityRow.lookup).where(
        IdentityRow.study_id == study.id, IdentityRow.value.icontains(text, autoescape=True)
    )
    return or_(
        PersonRow.pseudonym.icontains(text, autoescape=True),
        SessionRow.code.icontains(text, autoescape=True),
        PersonRow.lookup == identities.lookup_of(study, text),
        SessionRow.submission == identities.submission_lookup(study, text),
        and_(~SessionRow.erased, PersonRow.lookup.in_(stored) | SessionRow.submission.in_(stored)),
    )


def flag_levels(db: Db, sessions: Sequence[SessionRow]) -> dict[int, dict[str, str]]:
    """By session, the level of each flag. A flag that two steps raised has the graver one."""
    theirs = FlagRow.session_id.in_([session.id for session in sessions if not session.withheld])
    levels: dict[int, dict[str, str]] = {}
    for flag in db.scalars(select(FlagRow).where(theirs).order_by(FlagRow.level.desc())):
        levels.setdefault(flag.session_id, {})[flag.flag] = flag.level
    return levels


def find_sessions(db: Db, study_id: int, codes: Sequence[str]) -> Sequence[SessionRow]:
    named = (SessionRow.study_id == study_id, SessionRow.code.in_(codes))
    return db.scalars(select(SessionRow).where(*named)).all()


@dataclass(frozen=True)
class Stored:
    """All that is stored about one session, apart from its trials."""

    results: Sequence[ResultRow]
    fits: Sequence[FitRow]
    pooled: Sequence[PooledRow]
    flags: Sequence[FlagRow]
    decisions: Sequence[DecisionRow]
    errors: Sequence[BrowserErrorRow]
    tabs: Sequence[TabRow]


def stored_about(db: Db, session: SessionRow) -> Stored:
    """Nothing, if the session is withheld."""

    def rows(table: Any, *order: Any) -> Sequence[Any]:
        theirs = select(table).where(table.session_id == session.id).order_by(*order)
        return () if session.withheld else db.scalars(theirs).all()

    return Stored(
        rows(ResultRow),
        rows(FitRow),
        rows(PooledRow),
        rows(FlagRow, FlagRow.level, FlagRow.id),
        rows(DecisionRow, DecisionRow.id.desc()),
        rows(BrowserErrorRow, BrowserErrorRow.id),
        rows(TabRow, TabRow.number),
    )
