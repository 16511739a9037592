"""A study's members, and its log."""

from fastapi import APIRouter, Response

from fisherbeads.accounts import members, users
from fisherbeads.db import audit
from fisherbeads.web.dashboard.access import Member
from fisherbeads.web.dashboard.paging import Page, paged

router = APIRouter()


@router.get("/team")
def team(visit: Member, page: Page = 1) -> Response:
    with visit.database.read() as db:
        current = members.members_of(db, visit.study.id)
        others = [user for user in users.all_users(db) if not (user.disabled or user in current)]
        log = paged(db, audit.entries(visit.study.id), page)
    return visit.page("team", members=current, others=others, log=log)


@router.post("/team")
def change_member(visit: Member) -> Response:
    joining = not visit.text("remove")
    with visit.database.write() as db:
        user = users.require_user(db, visit.text("email"))
        members.set_member(db, visit.study.id, user, joining)
        visit.log(db, "added a member" if joining else "removed a member", user.email)
    left = user.id == visit.user.id and not joining
    notice = "Saved." if joining else "Saved. The study's earlier preview links no longer work."
    return visit.go("/dashboard" if left else f"{visit.home}/team", notice)
