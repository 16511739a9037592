"""What holds for every form of the dashboard."""

import re
from concurrent.futures import ThreadPoolExecutor

from fisherbeads.db.tables import InvitationRow, StudyRow, UserRow
from tests.support.forms import form_values

HOME = "/dashboard/studies/study"


def hidden(researcher, page):
    values = form_values(researcher.get(page).text)
    return {name: values[name] for name in ("page_key", "from_page")}


def test_two_clicks_at_once_make_one_study_and_both_succeed(lab, researcher):
    form = hidden(researcher, "/dashboard/new") | {"slug": "study", "start": "fisher"}
    with ThreadPoolExecutor(2) as pool:
        replies = list(pool.map(lambda _: researcher.post("/dashboard/new", **form), range(2)))
    assert [(reply.status_code, reply.url.path) for reply in replies] == [(200, HOME)] * 2
    assert len(lab.all(StudyRow)) == 1


def test_a_reload_keeps_the_token_and_the_invitation_but_a_new_visit_makes_new_ones(
    lab, researcher
):
    def token(form):
        assert researcher.post("/dashboard/account/token", **form).is_success
        return lab.all(UserRow)[0].api_token_hash

    form = hidden(researcher, "/dashboard/account")
    assert token(form) == token(form) != token(hidden(researcher, "/dashboard/account"))

    before, form = len(lab.all(InvitationRow)), hidden(researcher, "/dashboard/lab")
    pages = [researcher.post("/dashboard/lab/invite", **form).text for _ in range(2)]
    assert len({re.search(r"/join/[\w-]+", page)[0] for page in pages}) == 1
    assert len(lab.all(InvitationRow)) == before + 1


def test_a_refusal_shows_on_the_page_of_its_form_and_can_be_tried_again(lab, researcher):
    lab.add_study(state="draft")
    form = hidden(researcher, f"{HOME}/team") | {"email": "new@lab.example"}
    refused = researcher.post(f"{HOME}/team", **form)
    assert refused.status_code == 400 and 'role="alert"' in refused.text
    assert 'aria-current="page">Team' in refused.text
    lab.add_user("new@lab.example", admin=False)
    assert researcher.post(f"{HOME}/team", **form).is_success


def test_a_form_can_name_only_a_dashboard_page(lab, researcher):
    lab.add_study()
    reply = researcher.post(f"{HOME}/state", state="ajar", from_page="/s/study")
    assert reply.json()["detail"] == "A study is open, paused or closed."
