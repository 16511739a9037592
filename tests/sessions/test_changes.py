"""People under way, while the study around them is changed."""

from collections import Counter
from datetime import timedelta
from urllib.parse import parse_qsl

import pytest
from sqlalchemy import update

from fisherbeads.db.tables import PersonRow, SessionRow, now
from tests.support.lab import ONE_QUESTION, Person, prolific_ids

pytestmark = pytest.mark.both_databases
HOME = "/dashboard/studies/study"
CREDIT = {"completed": "https://sona.example/credit?survey_code={participant}"}


def test_a_corrected_code_reaches_those_who_have_arrived(lab, person):
    lab.add_study(steps=[ONE_QUESTION])
    finished, under_way = person(1).complete(), person(2).begin()
    lab.edit_study(recruiting={"codes": {"completed": "RIGHT"}})
    assert finished.finish()["code"] == under_way.complete().finish()["code"] == "RIGHT"


@pytest.mark.parametrize(
    "change",
    [
        {"recruiter": "open"},
        {"recruiter": "personal"},
        {"recruiter": "sona", "redirects": CREDIT},
        {"parameters": {"participant": "pid"}},
        {"waves": 1},
    ],
    ids=str,
)
def test_new_recruiting_neither_locks_out_nor_doubles_anyone(lab, person, change):
    lab.add_study(steps=[ONE_QUESTION], recruiting={"waves": 2})
    one = person(wave="2").begin()
    code = lab.course(one.code).study.recruiting.codes.completed
    lab.edit_study(recruiting=change)
    ending = one.in_another_browser().complete().finish()
    assert ending["code"] == code and "prolific" in ending["redirect"]
    assert len(lab.all(SessionRow)) == 1


def test_a_volunteer_goes_on_and_does_not_take_in_who_shares_the_browser(lab, client):
    lab.add_study(steps=[ONE_QUESTION], recruiting={"recruiter": "open"})
    volunteer = Person(lab, client, {}).begin()
    first = volunteer.code
    lab.edit_study(recruiting={"recruiter": "prolific"})
    assert volunteer.enrol().code == first
    assert volunteer.in_another_browser().try_enrol().json()["code"] == "broken_link"
    other = Person(lab, client, prolific_ids(1))
    other.browser = volunteer.browser
    assert other.enrol().code != first


@pytest.mark.parametrize(
    "query",
    [
        "wave=2?PROLIFIC_PID={PROLIFIC_PID}&SESSION_ID={SESSION_ID}",
        "wave=2&amp;PROLIFIC_PID={PROLIFIC_PID}&amp;SESSION_ID={SESSION_ID}",
        "PROLIFIC_PID={PROLIFIC_PID}&amp;amp;Wave=2&?SESSION_ID={SESSION_ID}",
    ],
)
def test_a_damaged_link_is_read_as_it_was_meant(lab, client, researcher, query):
    lab.add_study(steps=[ONE_QUESTION], recruiting={"waves": 2})
    ids = prolific_ids(1)
    Person(lab, client, dict(parse_qsl(query.format(**ids)))).complete()
    [row] = researcher.table("ids")
    found = row["wave"], row["recruiter_id"], row["submission_id"]
    assert found == ("2", ids["PROLIFIC_PID"], ids["SESSION_ID"])


def test_conditions_are_balanced_at_consent_and_kept_across_waves(lab, client, person, researcher):
    extra = ONE_QUESTION | {"name": "extra", "only_for": ["b"]}
    lab.add_study(steps=[ONE_QUESTION, extra], conditions=["a", "b"], recruiting={"waves": 2})
    for number in range(1, 9):
        person(number + 100).enrol()
        Person(lab, client, {"preview": "1"}).begin()
        person(number).complete()
    for number in (5, 2, 7):
        person(number, wave="2").complete()
    rows = [row for row in researcher.table("participants") if row["status"] == "completed"]
    assert Counter(row["condition"] for row in rows if row["wave"] == "1") == {"a": 4, "b": 4}
    assert len({(row["participant"], row["condition"]) for row in rows}) == 8
    steps = {(row["condition"], row["step_order"]) for row in rows}
    assert steps == {("a", "questions"), ("b", "questions extra")}
    previews = lab.all(SessionRow, SessionRow.kind == "preview")
    assert Counter(session.condition for session in previews) == {"a": 4, "b": 4}


def test_a_granted_attempt_can_be_cancelled_until_it_begins(lab, person, researcher):
    lab.add_study(steps=[ONE_QUESTION])
    one = person().complete()
    first, address = one.code, f"{HOME}/people/{one.code}/retake"
    researcher.post(address)
    assert one.enrol().code != first
    researcher.post(address, cancel=1)
    assert one.enrol().code == first
    researcher.post(address)
    one.begin()
    assert researcher.post(address, cancel=1).status_code == 400


def test_a_second_click_does_not_undo_a_reclassification(lab, person, researcher):
    lab.add_study(steps=[ONE_QUESTION])
    one = person().complete()
    for _ in range(2):
        researcher.post(f"{HOME}/people/{one.code}/reclassify", kind="preview")
    assert lab.session(one.code).kind == "preview"


def test_search_finds_part_of_an_id_or_of_a_submissions(lab, person, researcher):
    lab.add_study(steps=[ONE_QUESTION])
    person(0xABCDE, SESSION_ID="f00d" * 6).begin(), person(2).begin()
    wanted, other = (row.pseudonym for row in lab.all(PersonRow))
    for text in ("ABCD", "0df0"):
        page = researcher.get(f"{HOME}/people", search=text).text
        assert wanted in page and other not in page


def test_a_clock_that_was_set_back_gives_no_time(lab, person, researcher):
    lab.add_study(steps=[ONE_QUESTION])
    one = person().begin()
    with lab.database.write() as db:
        db.execute(update(SessionRow).values(consented_at=now() + timedelta(hours=1)))
    one.complete()
    assert researcher.table("participants")[0]["minutes"] == ""
