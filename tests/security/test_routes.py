"""Every route, tried by everyone who must not reach it. A new route is closed until listed here."""

import re

import pytest
from fastapi.testclient import TestClient

from fisherbeads.accounts import users
from fisherbeads.db.tables import UserRow
from tests.security.routes import all_routes
from tests.support.contents import everything
from tests.support.lab import SHORT_BEADS, Researcher

PUBLIC = {
    "/",
    "/healthz",
    "/join/{token}",
    "/login",
    "/openapi.json",
    "/s/{slug}",
    "/s/{slug}/enrol",
    "/static/{version}/{path:path}",
}
ANY_RESEARCHER = {
    "/dashboard",
    "/dashboard/account",
    "/dashboard/account/password",
    "/dashboard/account/token",
    "/dashboard/import",
    "/dashboard/logout",
    "/dashboard/new",
}
DOWNLOAD = "/dashboard/studies/{slug}/files/{download}"
# Valid for each of the participant's calls, so that only the credential is at fault.
BODY = {"trials": [], "outcome": "withdrawn", "message": "x"}


@pytest.fixture
def walk(lab, client, site):
    """The reply of each closed route to a browser. None of the requests may change anything."""

    def walk(browser, skip=(), headers=None, **form):
        before = everything(lab)
        replies = {}
        for method, route in all_routes(client.app):
            if route not in PUBLIC and route not in skip and (method, route) not in skip:
                body = {"json": BODY} if route.startswith("/api/") else {"data": form}
                replies[method, route] = browser.request(
                    method, route.format(**site), headers=headers, follow_redirects=False, **body
                )
        assert everything(lab) == before
        assert replies
        return replies

    return walk


@pytest.fixture
def stranger(client):
    return TestClient(client.app)


def routes(client, pattern):
    return {route for _, route in all_routes(client.app) if re.match(pattern, route)}


def statuses(replies):
    return {reply.status_code for reply in replies.values()}


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def api_token(lab, user):
    with lab.database.write() as db:
        return users.renew_api_token(db.get_one(UserRow, user.id))


def test_the_walk_names_real_things(client, researcher, site):
    """Otherwise a refusal below could come from a wrong address."""
    assert routes(client, "") >= PUBLIC | ANY_RESEARCHER | {DOWNLOAD}
    for method, route in all_routes(client.app):
        if method == "GET" and route not in PUBLIC:
            researcher.get(route.format(**site))


@pytest.mark.parametrize("cookie", [None, "guessed"])
def test_a_stranger(walk, stranger, cookie):
    if cookie:
        stranger.cookies["fisherbeads_login"] = cookie
    for (method, route), reply in walk(stranger).items():
        to_login = reply.status_code == 303 and reply.headers["location"].startswith("/login")
        assert to_login or reply.status_code == 401, (method, route)


def test_a_participant(walk, client, stranger, person):
    token, own = person(2).begin().token, routes(client, "/api/")
    assert statuses(walk(stranger, own, bearer(token))) == {401}
    stranger.cookies["fisherbeads_login"] = token
    assert statuses(walk(stranger, own)) == {303}


def test_a_researcher_who_is_no_member(lab, walk, stranger):
    lab.add_user("other@lab.example", admin=False)
    other = Researcher(stranger, "other@lab.example")
    for (method, route), reply in walk(stranger, ANY_RESEARCHER, csrf=other.csrf).items():
        expected = 401 if "/api/" in route else 404 if "{slug}" in route else 403
        assert reply.status_code == expected, (method, route)
    assert "/studies/study" not in other.get("/dashboard").text
    assert other.post("/dashboard/new", slug="mine", start="copy", copy="study").status_code == 400


def test_a_member_cannot_reach_another_study_through_their_own(lab, client, walk, stranger, site):
    lab.add_user("other@lab.example", admin=False)
    other = Researcher(stranger, "other@lab.example")
    assert other.post("/dashboard/new", slug="mine", start="fisher").is_success
    site["slug"] = "mine"
    rest = routes(client, "") - routes(client, r".*\{(code|key)\}")
    fields = {"decision": "exclude", "reason": "x", "kind": "real"}
    assert statuses(walk(stranger, rest, csrf=other.csrf, **fields)) == {404}


def test_an_api_token_only_downloads_its_owners_studies(lab, walk, stranger, site):
    token = api_token(lab, lab.all(UserRow)[0])
    assert statuses(walk(stranger, {DOWNLOAD}, bearer(token))) == {401}
    assert site["code"] in stranger.get(DOWNLOAD.format(**site), headers=bearer(token)).text
    foreign = api_token(lab, lab.add_user("other@lab.example", admin=False))
    assert stranger.get(DOWNLOAD.format(**site), headers=bearer(foreign)).status_code == 404


def test_no_form_works_from_another_site(lab, client, walk, researcher, stranger):
    skip = routes(client, "/api/") | {pair for pair in all_routes(client.app) if pair[0] == "GET"}
    lab.add_user("other@lab.example")
    for csrf in ("", "é", Researcher(stranger, "other@lab.example").csrf):
        assert statuses(walk(client, skip, csrf=csrf)) == {403}
    for site in ("cross-site", "same-site"):
        assert statuses(walk(client, skip, {"sec-fetch-site": site}, csrf=researcher.csrf)) == {403}


def test_every_reply_has_the_security_headers(client, researcher, stranger, site):
    for browser in (stranger, client):
        for method, route in all_routes(client.app):
            address = route.replace(":path", "").format(**site)
            headers = browser.request(method, address, follow_redirects=False).headers
            policy = headers["content-security-policy"]
            assert policy.startswith("default-src 'none'") and not re.search(r"http|\*", policy)
            assert route.endswith(".svg") or "unsafe" not in policy
            assert headers["referrer-policy"] == "no-referrer"
            assert headers["x-content-type-options"] == "nosniff"
            assert headers["cache-control"] == "no-store"
            assert "access-control-allow-origin" not in headers


def test_a_draft_shows_its_text_only_with_the_preview_key(lab, client):
    study = lab.add_study(state="draft", steps=[SHORT_BEADS], title="Unpublished idea")
    assert "Unpublished idea" not in client.get("/s/study?preview=guess").text
    assert "Unpublished idea" in client.get(f"/s/study?preview={study.preview_key}").text
