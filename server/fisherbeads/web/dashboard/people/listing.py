"""The live table of a study's sessions."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy import Select, or_, select

from fisherbeads import catalog
from fisherbeads.db.tables import FlagRow, PersonRow, SessionRow, StudyRow
from fisherbeads.people.identities import imported_ids, lookup_of
from fisherbeads.web.dashboard.access import Member
from fisherbeads.web.dashboard.paging import paged

router = APIRouter()

_SORTS: dict[str, Any] = {
    "arrived": SessionRow.id,
    "participant": PersonRow.pseudonym,
    "wave": SessionRow.wave,
    "status": SessionRow.status,
    "progress": SessionRow.answered * 1.0 / (SessionRow.planned + 1),
    "flags": SessionRow.flag_level,
    "model": SessionRow.best_models,
    "included": SessionRow.included,
}
_SHOWN = {
    "included": SessionRow.included,
    "excluded": ~SessionRow.included,
    "flagged": SessionRow.flag_level.is_not(None),
}


class Filters(BaseModel):
    search: str = Field("", max_length=200)
    status: str = ""
    kind: Literal["", "real", "preview", "simulated", "all"] = ""
    show: Literal["", "included", "excluded", "flagged"] = ""
    wave: int = Field(0, ge=0, le=9_999)
    sort: str = "arrived"
    rising: bool = False
    page: int = Field(1, ge=1, le=1_000_000)


@router.get("/people")
def list_people(visit: Member, filters: Annotated[Filters, Query()]) -> Response:
    with visit.database.read() as db:
        table = paged(db, _query(visit.study, filters), filters.page)
        shown = FlagRow.session_id.in_([session.id for session, _ in table.rows])
        flags: dict[int, dict[str, str]] = {}
        for flag in db.scalars(select(FlagRow).where(shown).order_by(FlagRow.level.desc())):
            flags.setdefault(flag.session_id, {})[flag.flag] = flag.level
        own_ids = imported_ids(db, [session for session, _ in table.rows])
    return visit.page("people", own_ids=own_ids, table=table, flags=flags, filters=filters)


def _query(study: StudyRow, filters: Filters) -> Select[SessionRow, str]:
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
        names = (
            name.icontains(text, autoescape=True) for name in (PersonRow.pseudonym, SessionRow.code)
        )
        query = query.where(or_(PersonRow.lookup == lookup_of(study, text), *names))
    key = _SORTS.get(filters.sort, SessionRow.id)
    return query.order_by(
        (key.asc() if filters.rising else key.desc()).nulls_last(), SessionRow.id.desc()
    )
