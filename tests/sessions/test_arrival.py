from urllib.parse import parse_qsl, urlsplit

import pytest

from fisherbeads.db.tables import PersonRow, SessionRow
from fisherbeads.sessions.links import recruiting_link
from tests.support.lab import SHORT_BEADS, Person, definition, prolific_ids

pytestmark = pytest.mark.both_databases
HOME = "/dashboard/studies/study"


def test_opening_the_page_stores_nothing(lab, client):
    lab.add_study()
    assert client.get("/s/study", params=prolific_ids(1)).status_code == 200
    assert lab.all(SessionRow) == []


def test_reopening_before_consent_is_admitted(lab, person):
    lab.add_study(recruiting={"cap": 1})
    first = person().enrol()
    again = first.in_another_browser().begin()
    assert again.code == first.code
    assert first.state["steps"] == [] and len(again.state["steps"]) == 2


def test_another_browser_resumes_without_seeing_or_changing_answers(lab, person):
    lab.add_study(steps=[SHORT_BEADS])
    first = person().begin()
    first.send(first.trials()[:4])
    stored = lab.rows(first.code, "beads")
    second = first.in_another_browser().enrol()
    assert second.state["steps"][0]["pending"] == list(range(3, 10))
    assert second.state["seen_elsewhere"] and "response" not in str(
        second.state["steps"][0]["plan"]
    )
    second.send(second.trials())
    assert lab.rows(first.code, "beads")[:3] == stored
    assert first.post("trials", trials=[]).json()["active"] is False
    assert len(lab.all(PersonRow)) == 1


def test_an_id_in_capitals_is_the_same_person(lab, person):
    lab.add_study()
    assert person(0xABC).enrol().code == person(0xABC, PROLIFIC_PID=f"{0xABC:024X}").enrol().code


@pytest.mark.parametrize("pid", ["{{%PROLIFIC_PID%}}", "", "{{ PROLIFIC_PID }}"])
def test_an_unfilled_link_gets_advice_and_no_session(lab, person, pid):
    lab.add_study()
    reply = person(PROLIFIC_PID=pid).try_enrol().json()
    assert reply["code"] == "broken_link" and "go back" in reply["detail"]
    assert lab.all(SessionRow) == []


def test_previews_repeat_and_stay_out_of_results(lab, person, researcher):
    lab.add_study(steps=[SHORT_BEADS])
    visitor = person(PROLIFIC_PID="abc123def456")
    codes = {visitor.complete().code for _ in range(3)}
    lab.work()
    assert len(codes) == 3
    assert researcher.table("participants") == []
    assert [row["kind"] for row in researcher.table("participants", all=1)] == ["preview"] * 3


def test_a_preview_can_be_counted_as_real(lab, person, researcher):
    lab.add_study(steps=[SHORT_BEADS])
    visitor = person(PROLIFIC_PID="abc123def456").complete()
    researcher.post(f"{HOME}/people/{visitor.code}/reclassify", kind="real")
    lab.work()
    assert [row["included"] for row in researcher.table("participants")] == ["1"]
    assert researcher.table("ids")[0]["recruiter_id"] == "abc123def456"


def test_a_draft_admits_only_its_researchers_preview(lab, client, person):
    study = lab.add_study(state="draft", consent="Words that are not public yet")
    assert person().try_enrol().json()["code"] == "closed"
    assert person(preview="1").try_enrol().json()["code"] == "closed"
    assert "not public yet" not in client.get("/s/study").text
    assert person(preview=study.preview_key).enrol().state["kind"] == "preview"


def test_a_single_step_can_be_previewed_and_earns_no_code(lab, person):
    study = lab.add_study()
    visitor = person(preview=study.preview_key, step="beads").enrol()
    assert [step["name"] for step in visitor.state["steps"]] == ["beads"]
    visitor.send(visitor.trials())
    ending = visitor.finish()
    assert (ending["outcome"], ending["code"], ending["redirect"]) == ("completed", None, None)


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_people_under_way_finish_after_a_stop_and_an_edit(lab, person, researcher, state):
    lab.add_study(steps=[SHORT_BEADS])
    under_way = person(1).begin()
    edited = researcher.post(
        f"{HOME}/setup/file",
        text="title: New\nconsent: Yes\n"
        "recruiting: {codes: {completed: NEW}}\nsteps: [{task: fisher}]",
        version=1,
    )
    assert "Saved" in edited.text
    researcher.post(f"{HOME}/state", state=state)
    assert person(2).try_enrol().json()["code"] == "closed"
    assert under_way.complete().finish()["code"] == "NEW"
    assert [step["task"] for step in under_way.state["steps"]] == ["beads"]


def test_a_person_keeps_their_pseudonym_across_waves(lab, person, researcher):
    lab.add_study(steps=[SHORT_BEADS], recruiting={"waves": 2})
    person(1).complete()
    person(1, wave="2").complete()
    assert person(1, wave="3").try_enrol().json()["code"] == "closed"
    baseline, follow_up = researcher.table("participants")
    assert baseline["participant"] == follow_up["participant"]
    assert (baseline["wave"], follow_up["wave"]) == ("1", "2")


def test_an_unsuitable_device_gets_its_code_and_a_better_one_gets_in(lab, person):
    codes = definition().recruiting.codes
    lab.add_study(recruiting={"codes": codes.model_dump()})
    phone = person().enrol()
    ending = phone.post("leave", outcome="unsuitable_device").json()["ending"]
    assert (
        ending["redirect"]
        == f"https://app.prolific.com/submissions/complete?cc={codes.unsuitable_device}"
    )
    assert phone.enrol().state["ending"]["code"] == codes.unsuitable_device
    assert phone.in_another_browser().enrol().state["ending"] is None


def test_sona_gets_its_survey_code_back(lab, client):
    credit = "https://sona.example/credit?token=t&survey_code={participant}"
    content = definition(
        steps=[SHORT_BEADS], recruiting={"recruiter": "sona", "redirects": {"completed": credit}}
    )
    lab.add_study(content=content)
    link = recruiting_link("", "study", content.recruiting).replace("%SURVEY_CODE%", "00731")
    student = Person(lab, client, dict(parse_qsl(urlsplit(link).query))).complete()
    assert student.finish()["redirect"] == credit.format(participant="00731")


def test_connect_ids_are_kept(lab, client, researcher):
    lab.add_study(recruiting={"recruiter": "connect", "codes": {"completed": "5F0A1B"}})
    link = {"participantId": "A1", "assignmentId": "B2", "projectId": "C3"}
    Person(lab, client, link).begin()
    [found] = researcher.table("ids")
    ids = found["recruiter_id"], found["submission_id"], found["recruiter_study_id"]
    assert ids == ("A1", "B2", "C3")


def test_volunteers_are_told_apart_by_browser(lab, client):
    lab.add_study(recruiting={"recruiter": "open"})
    volunteer = Person(lab, client, {}).enrol()
    first = volunteer.code
    assert volunteer.enrol().code == first
    assert volunteer.in_another_browser().enrol().code != first


def test_personal_links_admit_only_their_holders(lab, client, researcher):
    lab.add_study(steps=[SHORT_BEADS], recruiting={"recruiter": "personal"})
    researcher.post(f"{HOME}/links", labels="007\n008\n007")
    keys = [row.link_key for row in lab.all(PersonRow)]
    assert len(keys) == 2
    for parameters in ({}, {"key": "guess"}, {"preview": "1"}, prolific_ids(1)):
        assert not Person(lab, client, parameters).try_enrol().is_success
    assert Person(lab, client, {"key": keys[0]}).complete().finish()["code"] is None
    assert researcher.table("ids")[0]["recruiter_id"] == "007"
