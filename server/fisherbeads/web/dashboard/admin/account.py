"""A researcher's own account."""

from fastapi import APIRouter, Response

from fisherbeads.accounts import logins, users
from fisherbeads.db import audit
from fisherbeads.errors import InputError
from fisherbeads.web.dashboard.access import LOGIN_COOKIE, Researcher, text_of

router = APIRouter()


@router.get("/account")
def account(visit: Researcher) -> Response:
    return visit.page("account", token=None)


@router.post("/account/password")
def change_password(visit: Researcher) -> Response:
    try:
        logins.check_password(visit.database, visit.user.email, text_of(visit.form, "old"))
        password_hash = users.hash_password(text_of(visit.form, "password"))
    except InputError as error:
        return visit.page("account", 400, token=None, problem=str(error))
    with visit.database.write() as db:
        cancelled = users.set_password(db, users.require_user(db, visit.user.email), password_hash)
    return visit.go(f"/login?changed=1&cancelled={cancelled}")


@router.post("/account/token")
def renew_token(visit: Researcher) -> Response:
    with visit.database.write() as db:
        user = users.require_user(db, visit.user.email)
        if visit.text("revoke"):
            user.api_token_hash = None
            return visit.go("/dashboard/account", "Your API token no longer works.")
        token = users.renew_api_token(user)
        audit.log(db, None, user.email, "made an API token")
    return visit.page("account", token=token)


@router.post("/logout")
def log_out(visit: Researcher) -> Response:
    with visit.database.write() as db:
        if visit.text("everywhere"):
            users.log_out_everywhere(db, visit.user)
        logins.end_login(db, visit.request.cookies[LOGIN_COOKIE])
    response = visit.go("/login")
    response.delete_cookie(LOGIN_COOKIE)
    return response
