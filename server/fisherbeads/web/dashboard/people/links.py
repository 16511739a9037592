"""Personal links, for people whom a clinic invites."""

from fastapi import APIRouter, Response
from sqlalchemy import select

from fisherbeads import catalog
from fisherbeads.db.tables import IdentityRow, PersonRow
from fisherbeads.errors import InputError
from fisherbeads.people import identities
from fisherbeads.people.identities import SAME_PERSON
from fisherbeads.web.dashboard.access import Member
from fisherbeads.web.dashboard.paging import Page, paged

router = APIRouter()
MAX_AT_ONCE = 500


@router.get("/links")
def personal_links(visit: Member, page: Page = 1) -> Response:
    query = (
        select(IdentityRow.value, PersonRow.pseudonym, PersonRow.link_key)
        .join(PersonRow, SAME_PERSON)
        .where(PersonRow.study_id == visit.study.id, PersonRow.link_key.is_not(None))
        .order_by(IdentityRow.value)
    )
    with visit.database.read() as db:
        return visit.page("links", table=paged(db, query, page))


@router.post("/links")
def add_personal_links(visit: Member) -> Response:
    labels = [line.strip() for line in visit.text("labels").splitlines() if line.strip()]
    if not 1 <= len(labels) <= MAX_AT_ONCE or max(map(len, labels)) > 200:
        raise InputError(f"Give up to {MAX_AT_ONCE} short labels, one per line.")
    with visit.database.write() as db:
        study = catalog.lock_study(db, visit.study.id)
        for label in labels:
            identities.give_personal_link(db, study, label)
        visit.log(db, "made personal links", str(len(labels)))
    return visit.go(f"{visit.home}/links", "The links are ready.")
