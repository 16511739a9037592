"""A study's first page: its state, its link, its checklist and its counts."""

from collections import Counter

from fastapi import APIRouter, Response
from sqlalchemy import func, select

from fisherbeads import catalog
from fisherbeads.db import audit
from fisherbeads.db.tables import JobRow, SessionRow
from fisherbeads.errors import InputError
from fisherbeads.people.consent import AWAITS_ERASURE
from fisherbeads.studies.checklist import gaps
from fisherbeads.web.dashboard.access import Member

router = APIRouter()

_NOTICES = {
    "open": "The study is open.",
    "paused": "Paused. Nobody new gets in, and people under way can finish.",
    "closed": "Closed. People under way can still finish.",
}


@router.get("")
def overview(visit: Member) -> Response:
    counted = catalog.counted_kinds(visit.study)
    keys = SessionRow.kind, SessionRow.status, SessionRow.included, SessionRow.flag_level
    statuses: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    with visit.database.read() as db:
        tally = select(*keys, func.count()).where(SessionRow.study_id == visit.study.id)
        for kind, status, included, level, count in db.execute(tally.group_by(*keys)):
            counts[kind] += count
            if kind in counted:
                statuses[status] += count
                counts["included"] += count * included
                counts["flagged"] += count * (level is not None and status != "withdrawn")
        mine = SessionRow.study_id == visit.study.id
        unconfirmed = (mine, AWAITS_ERASURE)
        counts["to_erase"] = db.scalar(select(func.count()).where(*unconfirmed)) or 0
        owed = (JobRow.study_id == visit.study.id, JobRow.kind == "assess")
        waiting = select(func.count()).where(*owed, JobRow.state.in_(("owed", "running")))
        counts["waiting"] = db.scalar(waiting) or 0
        sources = set(db.scalars(select(SessionRow.source).where(mine).distinct()))
    imported = sources == {"import"} and visit.study.state == "closed"
    found = gaps(visit.content, visit.services.settings.public_url)
    return visit.page("overview", statuses=statuses, counts=counts, gaps=found, imported=imported)


@router.post("/state")
def change_state(visit: Member) -> Response:
    state = visit.text("state")
    if state not in _NOTICES:
        raise InputError("A study is open, paused or closed.")
    with visit.database.write() as db:
        catalog.set_state(db, visit.study.id, state)
        visit.log(db, "changed the state", state)
    return visit.go(visit.home, _NOTICES[state])


@router.post("/delete")
def delete_study(visit: Member) -> Response:
    with visit.database.write() as db:
        catalog.delete_study(db, visit.study.id)
        audit.log(db, None, visit.user.email, "deleted a study", visit.study.slug)
    return visit.go("/dashboard", f"Deleted “{visit.study.slug}”.")
