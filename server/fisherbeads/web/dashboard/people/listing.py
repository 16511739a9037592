"""The live table of a study's sessions."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from fisherbeads import catalog
from fisherbeads.people import erasure, identities, records
from fisherbeads.web.dashboard.access import Member
from fisherbeads.web.dashboard.paging import PAGE_ROWS, paged

router = APIRouter()


@router.get("/people")
def list_people(visit: Member, filters: Annotated[records.Filters, Query()]) -> Response:
    with visit.database.read() as db:
        table = paged(db, records.matching(visit.study, filters), filters.page)
        sessions = [session for session, _ in table.rows]
        flags, own_ids = records.flag_levels(db, sessions), identities.imported_ids(db, sessions)
    return visit.page("people", own_ids=own_ids, table=table, flags=flags, filters=filters)


@router.post("/erasures")
def erase_listed(visit: Member) -> Response:
    """Only the sessions that the page showed, and only if they still wait."""
    with visit.database.write() as db:
        catalog.lock_study(db, visit.study.id)
        shown = records.find_sessions(db, visit.study.id, visit.text("codes").split()[:PAGE_ROWS])
        if erased := erasure.erase_withheld(db, shown):
            visit.log(db, "erased sessions", " ".join(session.code for session in erased))
    return visit.go(f"{visit.home}/people?show=to_erase&kind=all", "Erased.")
