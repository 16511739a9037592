"""The pages that need no login: logging in, and accepting an invitation."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData

from fisherbeads.accounts import logins, users
from fisherbeads.db import audit
from fisherbeads.db.tables import UserRow
from fisherbeads.errors import InputError
from fisherbeads.web.dashboard.access import LOGIN_COOKIE, read_form, set_cookie, text_of
from fisherbeads.web.services import address_of, services_of
from fisherbeads.web.templating import render

router = APIRouter()


async def _throttled_form(request: Request) -> FormData:
    if request.method == "POST" and not services_of(request).logins.allows(address_of(request)):
        raise HTTPException(429, "Too many tries from this address. Please wait a minute.")
    return await read_form(request)


Form = Annotated[FormData, Depends(_throttled_form)]


def _let_in(request: Request, user: UserRow, path: str = "/dashboard") -> Response:
    with services_of(request).database.write() as db:
        token = logins.start_login(db, user)
    response = RedirectResponse(path, 303)
    set_cookie(request, response, LOGIN_COOKIE, token, int(logins.LOGIN_LIFE.total_seconds()))
    return response


@router.get("/")
def front_door() -> Response:
    return RedirectResponse("/dashboard")


@router.api_route("/login", methods=["GET", "POST"])
def log_in(
    request: Request, form: Form, next: str = "", changed: bool = False, cancelled: int = 0
) -> Response:
    database, email = services_of(request).database, text_of(form, "email")
    status, problem = 200, None
    if request.method == "POST":
        try:
            user = logins.check_password(database, email, text_of(form, "password"))
            ours = re.fullmatch(r"/dashboard[\w/.-]*", next, re.ASCII)
            return _let_in(request, user, next if ours else "/dashboard")
        except InputError as error:
            status, problem = 429 if isinstance(error, logins.Throttled) else 400, str(error)
    with database.read() as db:
        anyone = users.any_user(db)
    notice = f"Your password is changed.{users.cancellation_notice(cancelled)}" if changed else ""
    context = {"email": email, "problem": problem, "notice": notice, "anyone": anyone}
    return render("dashboard/login.html", status, **context)


@router.api_route("/join/{token}", methods=["GET", "POST"])
def join(request: Request, form: Form, token: str) -> Response:
    database, email = services_of(request).database, text_of(form, "email")
    with database.read() as db:
        invitation = users.find_invitation(db, token)
        if invitation is None:
            raise HTTPException(404, "This link has been used, or has expired. Ask for a new one.")
        if known := users.invited_user(db, invitation):
            email = known.email
        cancels_others = bool(known and known.admin and users.unused_links(db) > 1)
    problem = None
    if request.method == "POST":
        try:
            password_hash = users.hash_password(text_of(form, "password"))
            with database.write() as db:
                user = users.accept_invitation(db, token, email, password_hash)
                audit.log(db, None, user.email, "used a one-time link", invitation.purpose)
            return _let_in(request, user)
        except InputError as error:
            problem = str(error)
    context = {"email": email, "problem": problem, "purpose": invitation.purpose}
    return render(
        "dashboard/join.html", 400 if problem else 200, cancels_others=cancels_others, **context
    )
