import pytest

from fisherbeads.db.tables import IdentityRow
from fisherbeads.recruiters.reconcile import reconcile
from tests.support.lab import SHORT_BEADS, prolific_ids, upload_table
from tests.support.prolific import STUDY_ID, TOKEN

pytestmark = pytest.mark.both_databases
HOME = "/dashboard/studies/study"
CHECK = {"task": "questionnaire", "items": [{"name": "c", "text": "Pick 2", "passing": [2]}]}


@pytest.fixture
def study(prolific, lab):
    return lab.add_study(steps=[SHORT_BEADS])


def groups(lab, study):
    with lab.database.read() as db:
        found = reconcile(db, study, 1)
    return {
        group: [int(e.identity.participant_id, 16) for e in entries if e.identity.participant_id]
        for group, entries in found.items()
        if entries
    }


def fetch(lab, researcher):
    lab.work()
    return researcher.post(f"{HOME}/review/sync", wave=1, prolific_ids=STUDY_ID)


def approve(researcher, *numbers, **fields):
    ids = [prolific_ids(number)["SESSION_ID"] for number in numbers]
    return researcher.post(f"{HOME}/review/approve", wave=1, submission=ids, **fields)


def test_everyone_lands_in_the_right_list(prolific, study, lab, person, researcher):
    for number in (1, 2, 3):
        person(number).complete()
    unfinished = person(4).begin()
    unfinished.send(unfinished.trials()[:3])
    person(6).enrol()
    for number, status in {
        1: "AWAITING REVIEW",
        2: "TIMED-OUT",
        4: "AWAITING REVIEW",
        5: "AWAITING REVIEW",
        6: "RETURNED",
    }.items():
        prolific.submit(number, status)
    page = fetch(lab, researcher).text
    assert groups(lab, study) == {
        "ready": [1],
        "look": [2, 4],
        "no_submission": [3],
        "no_data": [5],
        "settled": [],
    }
    assert "Submitted without data: 1" in page and "Data without a submission: 1" in page
    assert TOKEN not in page


def test_exclusion_never_changes_pay(prolific, study, lab, person, researcher):
    one = person(1).complete()
    prolific.submit(1)
    researcher.post(f"{HOME}/people/{one.code}/decision", decision="exclude", reason="Odd fit")
    fetch(lab, researcher)
    assert groups(lab, study) == {"ready": [1]}


def test_failed_attention_checks_ask_for_a_look(prolific, lab, person, researcher):
    study = lab.add_study(steps=[CHECK])
    person(1).begin().send(
        [{"step": "questions", "index": 0, "answer": {"rt_ms": 1, "values": {"c": 1}}}]
    )
    prolific.submit(1)
    assert "Attention checks failed: 1." in fetch(lab, researcher).text
    assert groups(lab, study) == {"look": [1]}


def test_approval_needs_a_confirmation_and_reports_the_true_status(
    prolific, study, lab, person, researcher
):
    listed = [prolific.submit(number) for number in range(1, 6)]
    for number in range(1, 6):
        person(number).complete()
    fetch(lab, researcher)
    assert "cannot be undone" in approve(researcher, 1).text
    assert listed[0]["status"] == "AWAITING REVIEW"

    # These change on Prolific after our page was drawn.
    for found, status in zip(listed[1:4], ("ACTIVE", "TIMED-OUT", "RETURNED"), strict=True):
        found["status"] = status
    page = approve(researcher, 1, 2, 3, 4, confirmed=1).text
    statuses = ["APPROVED", "ACTIVE", "TIMED-OUT", "RETURNED", "AWAITING REVIEW"]
    assert [found["status"] for found in listed] == statuses
    assert all(f"1 {status.lower()}" in page for status in statuses[:4])
    assert groups(lab, study) == {"settled": [1], "look": [2, 3, 4], "ready": [5]}
    assert "asked Prolific to approve" in researcher.get(f"{HOME}/team").text


def test_an_approval_that_prolific_has_not_made_yet_is_not_claimed(
    prolific, study, lab, person, researcher
):
    person(1).complete()
    prolific.submit(1)
    fetch(lab, researcher)
    prolific.approves_at_once = False
    assert "fetch again" in approve(researcher, 1, confirmed=1).text
    assert groups(lab, study) == {"ready": [1]}


def test_only_this_studys_submissions_can_be_approved(prolific, study, lab, person, researcher):
    person(1).complete()
    stranger = prolific.submit(9)
    approve(researcher, 1, 9, confirmed=1)
    assert stranger["status"] == "AWAITING REVIEW"


def test_the_demographics_file_reconciles_and_keeps_ids_out_of_downloads(
    study, lab, person, researcher
):
    person(1).complete()
    person(2).complete()
    lab.work()
    lines = ["Submission id,Participant id,Status,Started at,Completion code,Age,Sex"] + [
        "{SESSION_ID},{PROLIFIC_PID},AWAITING REVIEW,2027-01-01T10:00:00Z,X,".format(
            **prolific_ids(n)
        )
        + rest
        for n, rest in (
            (1, "31,Female"),
            (2, "CONSENT_REVOKED,CONSENT_REVOKED"),
            (3, "40,DATA_EXPIRED"),
        )
    ]
    preview = upload_table(researcher, "\n".join(lines))
    assert "Revoked their consent on Prolific: 1" in preview
    assert groups(lab, study) == {"ready": [1], "look": [2], "no_data": [3]}
    rows = researcher.table("participants")
    assert [(row["Age"], row["Sex"]) for row in rows] == [("31.0", "Female")]
    assert prolific_ids(1)["SESSION_ID"] not in str(rows) and "Started at" not in rows[0]


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("Submission id,Participant id,Status\na,b,APPROVED", 200, 'review?wave=1">Cancel'),
        ("id,iq\n1,100", 400, "lists no submissions"),
        ("code,iq\n1,100", 400, "which column holds the ids"),
    ],
)
def test_a_file_given_to_the_review_page_is_answered_there(
    study, researcher, text, status, message
):
    address = "/dashboard/studies/study/groups/check"
    reply = researcher.post(address, files={"file": ("t.csv", text)}, wave=1, for_review=1)
    assert reply.status_code == status and message in reply.text
    assert 'aria-current="page">Review and pay' in reply.text


def test_a_second_submission_without_new_data_is_not_ready(
    prolific, study, lab, person, researcher
):
    person(1).complete()
    prolific.submit(1, "APPROVED")
    person(1, SESSION_ID="c" * 24).enrol()
    prolific.submit(1)["id"] = "c" * 24
    assert "under another submission" in fetch(lab, researcher).text
    assert groups(lab, study) == {"look": [1], "settled": [1]}


def test_pay_does_not_wait_for_the_worker(prolific, lab, person, researcher):
    study = lab.add_study(steps=[CHECK])
    one = person(1).begin()
    one.send([{"step": "questions", "index": 0, "answer": {"rt_ms": 1, "values": {"c": 1}}}])
    one.finish()
    prolific.submit(1)
    researcher.post(f"{HOME}/review/sync", wave=1, prolific_ids=STUDY_ID)
    assert groups(lab, study) == {"look": [1]}


def test_a_finisher_with_an_unusual_id_is_not_said_to_have_no_data(
    prolific, study, lab, person, researcher
):
    one = person(1, PROLIFIC_PID="abc123").complete()
    prolific.submit(1)["participant_id"] = "abc123"
    assert "Stored as a preview" in fetch(lab, researcher).text
    researcher.post(f"{HOME}/people/{one.code}/reclassify", kind="real")
    assert groups(lab, study) == {"ready": [0xABC123]}


def test_an_erased_persons_id_is_kept_only_until_they_are_paid(
    prolific, study, lab, person, researcher
):
    person(1).complete().post("leave", outcome="withdrawn")
    prolific.submit(1)
    assert "Here: withdrew" in fetch(lab, researcher).text
    approve(researcher, 1, confirmed=1)
    assert lab.all(IdentityRow) == []
    fetch(lab, researcher)
    assert lab.all(IdentityRow) == []


def test_revoked_consent_excludes_unless_a_live_submission_stands_beside_it(
    study, lab, person, researcher
):
    person(1).complete(), person(2).complete()
    lab.work()
    rows = [
        (1, "AWAITING REVIEW,41"),
        (1, "RETURNED,CONSENT_REVOKED"),
        (2, "RETURNED,CONSENT_REVOKED"),
    ]
    lines = ["{SESSION_ID},{PROLIFIC_PID},".format(**prolific_ids(n)) + rest for n, rest in rows]
    lines[1] = "c" + lines[1][1:]
    upload_table(researcher, "\n".join(["Submission id,Participant id,Status,Age", *lines]))
    lab.work()
    found = [(row["Age"], row["exclusion"]) for row in researcher.table("participants")]
    assert found == [("41.0", "")]


def test_a_wrong_list_can_be_forgotten(prolific, study, lab, person, researcher):
    person(1).complete(), person(2).complete().post("leave", outcome="withdrawn")
    prolific.submit(1), prolific.submit(2), prolific.submit(9)
    fetch(lab, researcher)
    researcher.post(f"{HOME}/review/forget", wave=1)
    assert groups(lab, study) == {"no_submission": [1]}
    assert not lab.stored_ids() & {*prolific_ids(9).values()}
