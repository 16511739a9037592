"""An administrator's page: accounts, invitations and the lab's log."""

from fastapi import APIRouter, Response

from fisherbeads.accounts import users
from fisherbeads.db import audit
from fisherbeads.web.dashboard.access import Researcher, Visit
from fisherbeads.web.dashboard.paging import Page, paged

router = APIRouter()
_HERE = "/dashboard/lab"


def _page(visit: Visit, link: str | None = None, page: int = 1) -> Response:
    with visit.database.read() as db:
        accounts, unused = users.all_users(db), users.unused_links(db)
        log = paged(db, audit.entries(None), page)
    return visit.page("lab", accounts=accounts, link=link, unused=unused, log=log)


@router.get("")
def accounts(visit: Researcher, page: Page = 1) -> Response:
    return _page(visit, page=page)


@router.post("/invite")
def invite(visit: Researcher) -> Response:
    purpose = "admin" if visit.text("admin") else "member"
    with visit.database.write() as db:
        link = users.invite(db, purpose)
        audit.log(db, None, visit.user.email, "made an invitation", purpose)
    return _page(visit, link)


@router.post("/cancel-links")
def cancel_links(visit: Researcher) -> Response:
    with visit.database.write() as db:
        users.cancel_links(db, visit.user.email)
    return visit.go(_HERE, "The unused links no longer work.")


@router.post("/password-link")
def password_link(visit: Researcher) -> Response:
    with visit.database.write() as db:
        user = users.require_user(db, visit.text("email"))
        link = users.invite(db, "password", user.id)
        audit.log(db, None, visit.user.email, "made a password link", user.email)
    return _page(visit, link)


@router.post("/disable")
def disable(visit: Researcher) -> Response:
    change = "enabled" if visit.text("enable") else "disabled"
    with visit.database.write() as db:
        user = users.require_user(db, visit.text("email"))
        cancelled = users.set_disabled(db, user, change == "disabled")
        audit.log(db, None, visit.user.email, f"{change} an account", user.email)
    return visit.go(_HERE, f"{user.email} is {change}.{users.cancellation_notice(cancelled)}")
