"""Who lands in which list of Review and pay."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from fisherbeads.db.tables import SessionRow, now
from tests.support.lab import SHORT_BEADS, prolific_ids, upload_table
from tests.support.prolific import STUDY_ID, TOKEN, TOP_UP_ID

HOME = "/dashboard/studies/study"
CHECK = {"task": "questionnaire", "items": [{"name": "c", "text": "Pick 2", "passing": [2]}]}
AWAITING = "AWAITING REVIEW"
SECOND = "c" * 24


@pytest.mark.both_databases
def test_everyone_lands_in_the_right_list(reviewer, prolific, lab, person):
    lab.add_study(steps=[SHORT_BEADS])
    for number in (1, 2, 3, 7, 8):
        person(number).complete()
    unfinished = person(4).begin()
    unfinished.send(unfinished.trials()[:3])
    person(6).enrol()
    statuses = {1: AWAITING, 2: "TIMED-OUT", 4: AWAITING, 5: AWAITING, 6: "RETURNED"}
    for number, status in (statuses | {7: "PROCESSING"}).items():
        prolific.submit(number, status)
    prolific.submit(8, return_requested="2027-01-01T10:00:00Z")
    page = reviewer.fetch().text
    assert reviewer.groups() == {
        "ready": [1],
        "look": [2, 4, 8],
        "no_submission": [3],
        "no_data": [5],
        "sent": [7],
        "settled": [None],
    }
    assert "Submitted without data: 1" in page and "Data without a submission: 1" in page
    assert "Asked to return it." in page and TOKEN not in page


def test_exclusion_never_changes_pay(study, reviewer, prolific, person, researcher):
    one = person(1).complete()
    prolific.submit(1)
    researcher.post(f"{HOME}/people/{one.code}/decision", decision="exclude", reason="Odd fit")
    reviewer.fetch()
    assert reviewer.groups() == {"ready": [1]}


def test_failed_attention_checks_ask_for_a_look_before_the_worker_has_run(
    reviewer, prolific, lab, person
):
    lab.add_study(steps=[CHECK])
    one = person(1).begin()
    one.send([{"step": "questions", "index": 0, "answer": {"rt_ms": 1, "values": {"c": 1}}}])
    one.finish()
    prolific.submit(1)
    assert "Attention checks failed: 1." in reviewer.fetch().text
    assert reviewer.groups() == {"look": [1]}


def test_another_outcomes_code_asks_for_a_look(study, reviewer, prolific, lab, person):
    lab.edit_study(recruiting={"codes": {"completed": "DONE", "no_consent": "NO"}})
    person(1).complete()
    prolific.submit(1, study_code="NO")
    assert "Entered the code for “Did not consent”" in reviewer.fetch().text


@pytest.mark.parametrize(
    ("days_ago", "shown"), [(3.5, "in 17 days"), (40, "within a day"), (-9, "in 20 days")]
)
def test_the_days_until_automatic_approval_are_shown(
    study, reviewer, prolific, person, days_ago, shown
):
    person(1).complete()
    prolific.submit(1, completed_at=f"{(now() - timedelta(days=days_ago)).isoformat()}Z")
    assert f"Approves itself {shown}" in reviewer.fetch().text


def test_a_clock_set_back_makes_nobody_too_quick(study, reviewer, prolific, lab, person):
    one = person(1).complete()
    with lab.database.write() as db:
        db.execute(
            update(SessionRow).values(
                ended_at=lab.session(one.code).consented_at - timedelta(hours=1)
            )
        )
    prolific.submit(1)
    reviewer.fetch()
    assert reviewer.groups() == {"ready": [1]}


def test_a_screened_out_submission_frees_its_place(reviewer, prolific, lab, person):
    lab.add_study(steps=[SHORT_BEADS], recruiting={"cap": 1})
    person(1).begin()
    prolific.submit(1, "SCREENED OUT")
    person(2).begin()


@pytest.mark.parametrize(
    ("prolific_id", "message"),
    [
        ("0" * 24, "no study with the id"),
        (STUDY_ID, "no submissions yet"),
        (TOP_UP_ID, "Nobody in"),
    ],
)
def test_a_wrong_study_id_is_no_success(study, reviewer, prolific, prolific_id, message):
    prolific.submit(9, study=TOP_UP_ID)
    reply = reviewer.fetch(prolific_id)
    assert reply.status_code == 400 and message in reply.text and "banner good" not in reply.text


def test_prolifics_error_stays_on_the_page(study, reviewer, prolific):
    prolific.troubles = [(503, {"detail": "Down for repairs"})] * 3
    page = reviewer.fetch().text
    assert "Down for repairs" in page and "Fetch from Prolific" in page


def test_a_studys_whole_address_can_be_pasted(study, reviewer, prolific, person):
    person(1).complete(), prolific.submit(1)
    address = f"https://app.prolific.com/researcher/workspaces/studies/{STUDY_ID}/submissions"
    assert "Read 1 submission." in reviewer.fetch(address).text


def test_a_wave_can_be_paid_after_waves_was_lowered(reviewer, prolific, lab, person):
    lab.add_study(steps=[SHORT_BEADS], recruiting={"waves": 2})
    person(1, wave="2").complete(), person(2, wave="2").complete()
    prolific.submit(1), prolific.submit(2)
    lab.edit_study(recruiting={"waves": 1})
    assert "Wave 2" in reviewer.page()
    reviewer.wave = 2
    assert '<option value="2" selected' in reviewer.read_file((1, AWAITING, 30))
    reviewer.fetch(), reviewer.approve(1, 2)
    assert len(prolific.times_paid()) == 2


def test_the_demographics_file_reconciles_and_keeps_ids_out_of_downloads(
    study, reviewer_without_token, lab, person, researcher
):
    person(1).complete()
    person(2).complete()
    lab.work()
    ended = f"{(now() - timedelta(days=10.5)).isoformat()}Z"
    lines = ["Submission id,Participant id,Status,Completed at,Completion code,Age,Sex"] + [
        "{SESSION_ID},{PROLIFIC_PID},".format(**prolific_ids(n)) + f"{AWAITING},{ended},X,{rest}"
        for n, rest in (
            (1, "31,Female"),
            (2, "CONSENT_REVOKED,CONSENT_REVOKED"),
            (3, "40,DATA_EXPIRED"),
        )
    ]
    preview = upload_table(researcher, "\n".join(lines))
    assert "Revoked their consent on Prolific: 1" in preview
    assert reviewer_without_token.groups() == {"ready": [1], "look": [2], "no_data": [3]}
    assert "Approves itself in 10 days" in reviewer_without_token.page()
    rows = researcher.table("participants")
    assert [(row["Age"], row["Sex"]) for row in rows] == [("31.0", "Female")]
    assert prolific_ids(1)["SESSION_ID"] not in str(rows) and "Completed at" not in rows[0]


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


@pytest.mark.parametrize("later", ["APPROVED", "RETURNED", "REJECTED", "SCREENED OUT"])
def test_an_older_file_relists_nobody(study, reviewer_without_token, person, later):
    person(1).complete()
    reviewer_without_token.read_file((1, later, 30))
    reviewer_without_token.read_file((1, AWAITING, 30))
    assert "ready" not in reviewer_without_token.groups()


def test_a_row_without_a_submission_id_is_not_taken_as_settled(
    study, reviewer_without_token, person
):
    person(1).complete()
    reviewer_without_token.read_file((1, AWAITING, 30, ""))
    assert reviewer_without_token.groups()["look"] == [1]


def test_prolific_itself_can_take_a_rejection_back(study, reviewer, prolific, person):
    person(1).complete()
    listed = prolific.submit(1, "REJECTED")
    reviewer.fetch()
    listed["status"] = AWAITING
    reviewer.fetch()
    assert reviewer.groups() == {"ready": [1]}


def test_an_id_that_stands_for_two_submissions_is_not_for_pasting(
    study, reviewer_without_token, person
):
    person(1).complete(), person(2).complete()
    rows = (1, AWAITING, 30), (1, AWAITING, 30, SECOND), (2, AWAITING, 40)
    reviewer_without_token.read_file(*rows)
    assert reviewer_without_token.groups() == {"look": [1], "ready": [1, 2]}
    assert f'readonly value="{2:024x}"' in reviewer_without_token.page()


def test_a_finisher_with_an_unusual_id_is_not_said_to_have_no_data(
    study, reviewer, prolific, person, researcher
):
    one = person(1, PROLIFIC_PID="abc123").complete()
    prolific.submit(1, participant_id="abc123")
    assert "Stored as a preview" in reviewer.fetch().text
    researcher.post(f"{HOME}/people/{one.code}/reclassify", kind="real")
    assert reviewer.groups() == {"ready": [0xABC123]}


@pytest.mark.both_databases
def test_an_erased_persons_id_is_kept_only_until_they_are_paid(
    study, reviewer, prolific, lab, person
):
    person(1).complete().leave()
    prolific.submit(1)
    assert "Finished, and then withdrew" in reviewer.fetch().text
    assert "1 approved" in reviewer.approve(1).text
    assert lab.stored_ids() == set()
    reviewer.fetch(), reviewer.read_file((1, AWAITING, 30))
    assert lab.stored_ids() == set()


@pytest.mark.parametrize("listed", [None, AWAITING, "TIMED-OUT"])
def test_a_lab_without_a_token_settles_an_erased_persons_pay_by_hand(
    study, reviewer_without_token, lab, person, listed
):
    reviewer = reviewer_without_token
    person(1).complete().leave()
    if listed:
        reviewer.read_file((1, listed, 30))
    assert f"{1:024x}" in reviewer.page() and "Mark as settled" in reviewer.page()
    lookup = reviewer.lookup(1)
    for _ in range(2):
        assert reviewer.post("settle", person=lookup).is_success
    if listed:
        reviewer.read_file((1, listed, 30))  # the same file again is no news
    assert lab.stored_ids() == set() and f"{1:024x}" not in reviewer.page()


def test_revoked_consent_excludes_unless_a_live_submission_stands_beside_it(
    study, reviewer_without_token, lab, person, researcher
):
    person(1).complete(), person(2).complete()
    lab.work()
    reviewer_without_token.read_file(
        (1, AWAITING, 41),
        (1, "RETURNED", "CONSENT_REVOKED", SECOND),
        (2, "RETURNED", "CONSENT_REVOKED"),
    )
    lab.work()
    found = [(row["Age"], row["exclusion"]) for row in researcher.table("participants")]
    assert found == [("41.0", "")]


@pytest.mark.both_databases
def test_a_wrong_file_can_be_forgotten(study, reviewer_without_token, lab, person, researcher):
    reviewer = reviewer_without_token
    person(1).complete(), person(2).complete()
    lab.work()
    reviewer.read_file(
        (1, "APPROVED", 77, SECOND), (2, AWAITING, "CONSENT_REVOKED", "d" * 24), (9, AWAITING, 20)
    )
    assert len(researcher.table("participants")) == 1
    reviewer.post("forget")
    lab.work()
    assert reviewer.groups() == {"no_submission": [1, 2]}
    assert not lab.stored_ids() & {*prolific_ids(9).values()}
    rows = researcher.table("participants")
    assert len(rows) == 2 and "Age" not in rows[0]


@pytest.mark.both_databases
def test_forgetting_a_wrong_file_keeps_what_the_right_one_said(
    study, reviewer_without_token, lab, person
):
    reviewer = reviewer_without_token
    people = [person(number).complete() for number in (1, 2, 3)]
    reviewer.read_file((1, "RETURNED", 30), (2, AWAITING, "CONSENT_REVOKED"), (3, "APPROVED", 50))
    reviewer.post("forget")
    reviewer.read_file((3, AWAITING, 50, SECOND))
    assert [lab.session(one.code).withheld for one in people] == ["returned", "revoked", None]
    assert "Already paid for this wave" in reviewer.page()
