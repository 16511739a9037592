"""Consent belongs to the person, whatever happens in which order."""

import io
from zipfile import ZipFile

import pytest

from fisherbeads.db.tables import (
    PersonRow,
    PlanRow,
    ReportRow,
    SessionRow,
    TabRow,
    TrialRow,
    VariablesRow,
)
from fisherbeads.sessions import places
from tests.support.lab import ONE_QUESTION, Person, prolific_ids, upload_table
from tests.support.prolific import STUDY_ID

pytestmark = pytest.mark.both_databases
HOME = "/dashboard/studies/study"


@pytest.fixture
def study(prolific, lab):
    return lab.add_study(steps=[ONE_QUESTION], recruiting={"waves": 2})


def follow_up(first, same_browser=True):
    link = first.parameters | {"wave": "2", "SESSION_ID": "c" + first.parameters["SESSION_ID"][1:]}
    later = Person(first.lab, first.client, link)
    if same_browser:
        later.browser = first.browser
    return later


def demographics(*rows):
    lines = [f"{p.parameters['SESSION_ID']},{p.parameters['PROLIFIC_PID']},{r}" for p, r in rows]
    return "\n".join(["Submission id,Participant id,Status,Age", *lines])


def fetch(researcher, wave=1):
    researcher.post(f"{HOME}/review/sync", wave=wave, prolific_ids=STUDY_ID)


def exported(researcher):
    """The sessions that any file of the download names."""
    names = ("participants", "questionnaire_trials", "quality", "ids")
    return {row["session"] for name in names for row in researcher.table(name, all=1)}


def to_erase(researcher):
    return researcher.get(f"{HOME}/people", show="to_erase", kind="all").text


@pytest.mark.parametrize("same_browser", [True, False])
def test_a_withdrawal_at_a_follow_up_reaches_the_first_wave(
    study, lab, person, researcher, same_browser
):
    first, other = person(1).complete(), person(2).complete()
    later = follow_up(first, same_browser).begin()
    assert later.state["earlier"]
    ending = later.leave()
    assert exported(researcher) == {other.code}
    assert ending["erased"] is same_browser and not ending["kept_earlier"]
    assert lab.session(later.code).erased and lab.session(first.code).erased is same_browser
    assert (first.code in to_erase(researcher)) is not same_browser

    researcher.post(f"{HOME}/erasures", codes=f"{first.code} {other.code}")
    assert {trial.session_id for trial in lab.all(TrialRow)} == {lab.session(other.code).id}


def test_a_withdrawal_in_a_second_attempt_reaches_the_first(study, person, researcher):
    one = person().complete()
    researcher.post(f"{HOME}/people/{one.code}/retake")
    assert one.begin().leave()["erased"] and exported(researcher) == set()


def test_one_can_stop_at_a_follow_up_and_keep_the_first_wave(study, person, researcher):
    first = person().complete()
    later = follow_up(first).complete()
    ending = later.leave(keep_earlier=True)
    assert ending["erased"] and ending["kept_earlier"]
    assert exported(researcher) == {first.code}
    assert researcher.table("participants")[0]["included"] == "1"


def test_a_withdrawal_that_is_sent_again_spares_a_later_consent(study, person, researcher):
    first = person().begin()
    first.leave()
    later = follow_up(first).complete()
    first.leave()
    assert exported(researcher) == {later.code}


def test_a_strangers_withdrawal_is_undone_in_every_wave(study, lab, person, researcher):
    first = person().complete()
    later = follow_up(first).begin()
    first.in_another_browser().enrol().leave()
    researcher.post(f"{HOME}/people/{first.code}/withdrawal", cancel=1)
    refused = researcher.post(f"{HOME}/people/{first.code}/withdrawal")
    assert refused.status_code == 400 and lab.all(TrialRow)
    later.complete()
    assert [row["included"] for row in researcher.table("participants")] == ["1", "1"]


def test_nothing_overrides_a_revocation(prolific, study, person, researcher):
    one = person().complete()
    later = follow_up(one).complete()
    researcher.post(f"{HOME}/people/{one.code}/decision", decision="include", reason="Fine")
    upload_table(researcher, demographics((one, "AWAITING REVIEW,CONSENT_REVOKED")), wave=1)
    assert exported(researcher) == set()

    upload_table(researcher, demographics((one, "AWAITING REVIEW,31")), wave=1)
    prolific.submit(1, "RETURNED")
    fetch(researcher)
    for action, fields in {"decision": {"decision": "include"}, "agreement": {}}.items():
        reply = researcher.post(f"{HOME}/people/{one.code}/{action}", reason="Fine", **fields)
        assert reply.status_code == 400
    assert exported(researcher) == set()
    assert one.code in to_erase(researcher) and later.code in to_erase(researcher)


def test_a_return_withdraws_that_submissions_session_alone(prolific, study, person, researcher):
    first = person().complete()
    later = follow_up(first).complete()
    prolific.submit(1, "RETURNED")
    fetch(researcher)
    assert exported(researcher) == {later.code} and first.code in to_erase(researcher)
    assert "They agreed" in researcher.get(f"{HOME}/people/{first.code}").text

    for _ in range(2):
        assert researcher.post(f"{HOME}/people/{first.code}/agreement").is_success
    fetch(researcher)
    assert [row["included"] for row in researcher.table("participants")] == ["1", "1"]
    assert first.code not in to_erase(researcher)


def test_someone_who_returned_and_comes_with_a_new_submission_starts_anew(
    prolific, study, person, researcher
):
    returned = person().begin()
    prolific.submit(1, "RETURNED")
    fetch(researcher)
    again = person(SESSION_ID="d" * 24).enrol()
    assert again.code != returned.code and not again.state["consented"]
    again.complete()
    assert [(row["session"], row["included"]) for row in researcher.table("participants")] == [
        (again.code, "1")
    ]


def test_a_rejected_person_is_flagged(prolific, study, lab, person, researcher):
    person().complete()
    lab.work()
    prolific.submit(1, "REJECTED")
    fetch(researcher)
    assert researcher.table("participants")[0]["exclusion"] == "Flag: rejected"


def test_only_a_status_and_times_are_kept_without_consent(study, lab, person, researcher):
    declined, opened, finished = person(1).enrol(), person(2).enrol(), person(3).complete()
    declined.leave("no_consent")
    rows = (declined, "RETURNED,71"), (opened, "TIMED-OUT,72"), (finished, "APPROVED,73")
    upload_table(researcher, demographics(*rows), wave=1)

    assert len(lab.all(VariablesRow)) == len(lab.all(PlanRow)) == 1
    assert [bool(tab.device) for tab in lab.all(TabRow) if tab.session_id < 3] == [False, False]
    assert lab.stored_ids() == {prolific_ids(3)[name] for name in ("PROLIFIC_PID", "SESSION_ID")}
    found = [(row["status"], row["Age"]) for row in researcher.table("participants")]
    assert found == [("no_consent", ""), ("arrived", ""), ("completed", "73.0")]
    shared = ZipFile(io.BytesIO(researcher.get(f"{HOME}/files/psychds.zip").content))
    text = b"".join(map(shared.read, shared.namelist())).decode()
    assert [one.code in text for one, _ in rows] == [False, False, True]


def test_the_version_is_the_one_whose_text_was_agreed_to(study, lab, person):
    early, back = person(1).enrol(), person(2).enrol()
    stale_tab = person(3).enrol()
    lab.edit_study(consent="Amended", devices=["phone"])
    shown = back.enrol().state["study"]
    assert "Amended" in shown["consent_html"] and shown["devices"] == ["phone"]
    stale_tab.in_another_browser().enrol()
    for one in (early, back, stale_tab):
        one.try_consent()
    assert [session.version for session in lab.all(SessionRow)] == [1, 2, 1]
    assert "Amended" not in stale_tab.enrol().state["study"]["consent_html"]


def test_a_device_that_was_refused_gets_in_once_it_is_allowed(study, lab, person):
    phone = person().enrol()
    phone.leave("unsuitable_device")
    lab.edit_study(devices=["desktop", "phone"])
    assert phone.enrol().state["ending"] is None


def test_erasure_cancels_a_granted_attempt(study, lab, person, researcher):
    one = person().complete()
    for action in ("retake", "erase"):
        researcher.post(f"{HOME}/people/{one.code}/{action}")
    assert one.enrol().state["ending"]["outcome"] == "withdrawn"
    assert len(lab.all(SessionRow)) == 1


def test_an_erased_finishers_id_is_on_the_pay_list_alone_until_settled(
    prolific, study, lab, person, researcher
):
    one, own_id = person().complete(), prolific_ids(1)["PROLIFIC_PID"]
    person(2).begin().leave()
    researcher.post(f"{HOME}/people/{one.code}/erase")
    assert lab.stored_ids() == {own_id, prolific_ids(1)["SESSION_ID"]}
    assert researcher.table("ids", all=1) == []
    assert one.code not in researcher.get(f"{HOME}/people", search=own_id[5:]).text
    submission = prolific.submit(1)
    fetch(researcher)
    assert own_id in researcher.get(f"{HOME}/review").text
    submission["status"] = "APPROVED"
    fetch(researcher)
    assert lab.stored_ids() == set()


def test_the_way_back_keeps_its_ids_after_a_withdrawal(study, lab, person):
    lab.edit_study(recruiting={"redirect": "https://lab.example/{participant}/{submission}"})
    one = person().begin()
    address = "https://lab.example/{PROLIFIC_PID}/{SESSION_ID}".format(**one.parameters)
    endings = [one.leave(), one.leave(), one.enrol().state["ending"]]
    assert [ending["redirect"] for ending in endings] == [address] * 3
    assert lab.stored_ids() == set()


@pytest.mark.parametrize("link", [{"preview": "1"}, {"simulated": "1"}, {"PROLIFIC_PID": "short"}])
def test_strangers_can_neither_fill_the_disk_nor_remove_a_report(
    study, lab, client, person, researcher, monkeypatch, link
):
    monkeypatch.setattr(places, "MOST_STRANGERS", 2)
    person().complete()
    lab.work()
    researcher.get(f"{HOME}/results")
    lab.work()
    for _ in range(2):
        Person(lab, client, link).complete().leave()
    assert Person(lab, client, link).try_enrol().status_code == 403
    assert lab.all(ReportRow) and len(lab.all(PersonRow)) == 3
    assert person(2).try_enrol().is_success


@pytest.fixture
def came_again(prolific, study, person, researcher):
    """Someone's returned attempt, and their next one under a new submission."""
    first = person().begin()
    prolific.submit(1, "RETURNED")
    fetch(researcher)
    return first, person(SESSION_ID="d" * 24).begin()


def test_a_withdrawal_from_the_tab_of_an_erased_attempt_reaches_the_next(came_again, researcher):
    first, second = came_again
    second.complete()
    researcher.post(f"{HOME}/erasures", codes=first.code)
    assert not first.leave()["erased"] and exported(researcher) == set()


def test_an_old_link_does_not_take_a_good_attempt_away(came_again, lab, researcher):
    first, second = came_again
    assert first.complete().code == second.code == second.enrol().code
    [row] = researcher.table("ids")
    assert row["submission_id"] == "d" * 24 and lab.session(second.code).included


def test_prolific_is_asked_before_a_new_submission_gets_an_old_ending(prolific, study, person):
    first = person().complete()
    prolific.submit(1, "RETURNED")
    again = person(SESSION_ID="d" * 24).enrol()
    assert again.code != first.code and again.state["ending"] is None


def test_a_revocation_in_a_tidied_file_is_not_passed_over(study, person, researcher):
    one = person().complete()
    table = f"Participant id,Age\n{one.parameters['PROLIFIC_PID']},CONSENT_REVOKED"
    assert "not the whole of Prolific" in upload_table(researcher, table, save=False)


def test_a_correction_reaches_whoever_keeps_their_values(study, lab, client, researcher):
    researcher.post(f"{HOME}/links", labels="reading\nwithdrawn")
    reading, withdrawn = (Person(lab, client, {"key": p.link_key}) for p in lab.all(PersonRow))
    upload_table(researcher, "id,dx\nreading,control\nwithdrawn,control")
    reading.enrol()
    withdrawn.complete().in_another_browser().enrol().leave()
    upload_table(researcher, "id,dx\nreading,patient\nwithdrawn,patient")
    reading.complete()
    researcher.post(f"{HOME}/people/{withdrawn.code}/withdrawal", cancel=1)
    assert [row["dx"] for row in researcher.table("participants")] == ["patient"] * 2
