"""A study's members, and its log."""

from fastapi import APIRouter, Response
from sqlalchemy import select

from fisherbeads.accounts import members, users
from fisherbeads.db.tables import AuditRow, UserRow
from fisherbeads.web.dashboard.access import Member
from fisherbeads.web.dashboard.paging import Page, paged

router = APIRouter()


@router.get("/team")
def team(visit: Member, page: Page = 1) -> Response:
    with visit.database.read() as db:
        current = members.members_of(db, visit.study.id)
        active = db.scalars(select(UserRow).where(~UserRow.disabled).order_by(UserRow.email))
        others = [user for user in active if user not in current]
        entries = select(AuditRow).where(AuditRow.study_id == visit.study.id)
        log = paged(db, entries.order_by(AuditRow.id.desc()), page)
    return visit.page("team", members=current, others=others, log=log)


@router.post("/team")
def change_member(visit: Member) -> Response:
    joining = not visit.text("remove")
    with visit.database.write() as db:
        user = users.require_user(db, visit.text("email"))
        members.set_member(db, visit.study.id, user, joining)
        visit.log(db, "added a member" if joining else "removed a member", user.email)
    left = user.id == visit.user.id and not joining
    return visit.go("/dashboard" if left else f"{visit.home}/team", "Saved.")
