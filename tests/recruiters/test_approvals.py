"""Nobody is paid twice for one wave, whatever is clicked and whatever Prolific answers."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from fisherbeads.recruiters import approvals
from tests.support.prolific import STUDY_ID, TOP_UP_ID
from tests.support.review import submission_id

pytestmark = pytest.mark.usefixtures("study")
HOME = "/dashboard/studies/study"
AWAITING, APPROVE = "AWAITING REVIEW", "bulk-approve/"
SECOND = "c" * 24


@pytest.fixture
def finisher(reviewer, prolific, person):
    """Person 1, who finished and awaits review."""
    one = person(1).complete()
    prolific.submit(1)
    reviewer.fetch()
    return one


@pytest.fixture
def twice(finisher, reviewer, prolific, person):
    """They came again through a top-up study, and entered the code that they were shown."""
    person(1, SESSION_ID=SECOND, STUDY_ID=TOP_UP_ID).enrol()
    prolific.submit(1, study=TOP_UP_ID, id=SECOND)
    reviewer.fetch(STUDY_ID, TOP_UP_ID)


def at_once(*actions):
    with ThreadPoolExecutor(len(actions)) as pool:
        return [future.result() for future in [pool.submit(action) for action in actions]]


def test_approval_needs_a_confirmation_and_reports_the_true_status(
    reviewer, prolific, person, researcher
):
    listed = [prolific.submit(number) for number in range(1, 6)]
    for number in range(1, 6):
        person(number).complete()
    reviewer.fetch()
    assert "cannot be undone" in reviewer.post("approve", submission=submission_id(1)).text
    assert not prolific.approval_requests

    # These change on Prolific after our page was drawn.
    for found, status in zip(listed[1:4], ("ACTIVE", "TIMED-OUT", "RETURNED"), strict=True):
        found["status"] = status
    page = reviewer.approve(1, 2, 3, 4).text
    statuses = ["APPROVED", "ACTIVE", "TIMED-OUT", "RETURNED", AWAITING]
    assert [found["status"] for found in listed] == statuses
    assert all(f"1 {status.lower()}" in page for status in statuses[:4])
    assert "asked Prolific to approve" in researcher.get(f"{HOME}/team").text


def test_the_other_submission_is_marked_as_already_paid(twice, reviewer, prolific):
    assert reviewer.groups() == {"ready": [1], "look": [1]}
    assert "Already paid for this wave" in reviewer.approve(1).text
    assert "1 already paid" in reviewer.approve(SECOND).text
    assert prolific.approval_requests == [submission_id(1)]


def test_of_two_ticked_submissions_the_one_with_the_answers_is_paid(twice, reviewer, prolific):
    reviewer.approve(SECOND, 1)
    assert prolific.approval_requests == [submission_id(1)]


def test_a_new_attempt_in_which_they_decline_is_not_paid_as_well(
    finisher, reviewer, prolific, person, researcher
):
    researcher.post(f"{HOME}/people/{finisher.code}/retake")
    again = person(1, SESSION_ID=SECOND).enrol()
    assert again.code != finisher.code
    again.leave("no_consent")
    prolific.submit(1, id=SECOND)
    reviewer.fetch()
    assert reviewer.groups() == {"ready": [1], "look": [1]}
    reviewer.approve(1), reviewer.approve(SECOND)
    assert prolific.times_paid().total() == 1


def test_a_payment_made_on_prolific_since_the_page_was_drawn_counts(twice, reviewer, prolific):
    prolific.submissions[1]["status"] = "APPROVED"
    reviewer.approve(1)
    assert not prolific.approval_requests


@pytest.mark.parametrize("forgotten", [False, True])
def test_an_approval_in_the_background_holds_back_both_submissions(
    twice, reviewer, prolific, forgotten
):
    prolific.approves_at_once = False
    assert "1 sent, but not yet shown" in reviewer.approve(1).text
    if forgotten:
        reviewer.post("forget"), reviewer.fetch(TOP_UP_ID)
    reviewer.approve(1), reviewer.approve(SECOND)
    assert reviewer.groups() == {"sent": [1], "look": [1]}
    assert prolific.approval_requests == [submission_id(1)]
    prolific.catch_up(), reviewer.fetch()
    assert reviewer.groups() == {"settled": [1], "look": [1]}


@pytest.mark.parametrize("reply", [(504, "Gateway timeout"), None])
def test_a_lost_reply_is_read_back_and_not_resent(finisher, reviewer, prolific, reply):
    prolific.lose_reply(APPROVE, reply)
    page = reviewer.approve(1)
    assert page.is_success and "1 approved" in page.text
    assert prolific.approval_requests == [submission_id(1)]


def test_an_approval_that_never_arrived_can_be_sent_again_later(twice, reviewer, prolific):
    prolific.refuse(APPROVE, (502, "Bad gateway"))
    reviewer.approve(1), reviewer.approve(1)
    assert not prolific.approval_requests
    reviewer.wait(minutes=11)
    assert "did not arrive" in reviewer.fetch().text
    reviewer.approve(SECOND), reviewer.approve(1)
    assert prolific.approval_requests == [submission_id(1)]


def test_a_refused_approval_is_explained_and_stays_ready(finisher, reviewer, prolific):
    prolific.refuse(APPROVE)
    page = reviewer.approve(1).text
    assert "Not now" in page and "Ready to approve: 1" in page
    assert "1 approved" in reviewer.approve(1).text


def test_nothing_is_approved_while_prolific_cannot_be_read(finisher, reviewer, prolific):
    prolific.troubles = [(500, {})] * 3
    assert reviewer.approve(1).status_code == 400
    assert not prolific.approval_requests and reviewer.groups() == {"ready": [1]}


@pytest.mark.both_databases
@pytest.mark.parametrize("other", [1, SECOND], ids=["double click", "two researchers"])
def test_two_approvals_at_once_send_one(twice, reviewer, prolific, other):
    prolific.approves_at_once = False
    at_once(lambda: reviewer.approve(1), lambda: reviewer.approve(other))
    assert len(prolific.approval_requests) == 1


def test_many_approvals_go_in_parts(reviewer, prolific, monkeypatch):
    monkeypatch.setattr(approvals, "MAX_APPROVALS", 2)
    ids = [prolific.submit(number)["id"] for number in range(1, 6)]
    reviewer.fetch()
    assert "5 approved" in reviewer.approve(*ids).text
    assert sum(path.endswith(APPROVE) for path in prolific.requests) == 3


def test_only_this_waves_submissions_can_be_approved(finisher, reviewer, prolific):
    prolific.submit(9)
    assert "1 not listed" in reviewer.approve(9).text
    assert not prolific.approval_requests


def test_someone_who_never_arrived_can_be_approved_after_reading_only_a_file(reviewer, prolific):
    prolific.submit(5)
    reviewer.read_file((5, AWAITING, 30))
    assert "1 approved" in reviewer.approve(5).text


def test_a_submission_that_only_a_file_knows_is_not_approved(reviewer, prolific):
    reviewer.read_file((5, AWAITING, 30))
    assert "1 not listed" in reviewer.approve(5).text
    assert not prolific.approval_requests and reviewer.groups() == {"no_data": [5]}


def test_a_made_up_study_id_in_a_link_holds_up_nobody(finisher, reviewer, prolific, person):
    person(2, STUDY_ID="0" * 24).begin()
    prolific.troubles = [(404, {})]
    assert "1 approved" in reviewer.approve(1).text


def test_approve_all_leaves_out_someone_who_was_since_asked_to_return(finisher, reviewer, prolific):
    prolific.submissions[0]["return_requested"] = "2027-01-01T10:00:00Z"
    reviewer.approve(1, only_ready=1)
    assert not prolific.approval_requests


def test_a_return_is_asked_for_once(finisher, reviewer, prolific):
    assert "The reason" in reviewer.post("return", submission=submission_id(1)).text
    at_once(lambda: reviewer.ask_to_return(1), lambda: reviewer.ask_to_return(1))
    assert prolific.return_requests == [(submission_id(1), ["No answers"])]
    assert reviewer.groups() == {"look": [1]}


def test_a_return_request_whose_reply_is_lost_is_read_back(finisher, reviewer, prolific):
    prolific.lose_reply("request-return/")
    assert "1 asked to return" in reviewer.ask_to_return(1).text
    assert len(prolific.return_requests) == 1


@pytest.mark.parametrize(("reply", "minutes"), [((400, {}), 0), ((502, {}), 11)])
def test_a_return_request_that_failed_can_be_made_again(
    finisher, reviewer, prolific, reply, minutes
):
    prolific.refuse("request-return/", reply)
    assert reviewer.ask_to_return(1).status_code == 400
    reviewer.wait(minutes)
    reviewer.ask_to_return(1)
    assert len(prolific.return_requests) == 1


def test_a_lost_approval_of_a_returned_submission_holds_back_no_other(twice, reviewer, prolific):
    prolific.refuse(APPROVE, (502, "Bad gateway"))
    reviewer.approve(1)
    prolific.submissions[0]["status"] = "RETURNED"
    reviewer.approve(SECOND)
    assert not prolific.approval_requests
    reviewer.wait(minutes=11)
    assert "They returned the submission under which they took part" in reviewer.fetch().text
    reviewer.approve(SECOND)
    assert prolific.approval_requests == [SECOND]
