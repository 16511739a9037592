from datetime import datetime

import pytest
from pydantic import SecretStr

from fisherbeads.recruiters import prolific_api
from fisherbeads.recruiters.prolific_api import OutcomeUnknown, Prolific, ProlificError, bonus_lines
from tests.support.prolific import STUDY_ID, TOKEN


@pytest.fixture
def api(prolific, settings, monkeypatch):
    monkeypatch.setattr(prolific_api, "TIMEOUT_S", 1)
    with Prolific(settings) as api:
        yield api


@pytest.mark.parametrize("count", [0, 20, 100, 101])
def test_every_submission_is_read(prolific, api, count):
    ids = [prolific.submit(number)["id"] for number in range(count)]
    assert [found.submission_id for found in api.submissions(STUDY_ID)] == ids


def test_details_tell_of_returns_and_bonuses_and_skip_unknown_ids(prolific, api):
    fields = {"return_requested": "2027-01-02", "bonus_payments": [150]}
    one = prolific.submit(1, completed_at="2027-01-01T12:00:00+01:00", **fields)
    (found,) = api.details([one["id"], "unknown", "..", "../studies"])
    assert (found.return_requested, found.bonuses, found.study_id) == (True, (150,), STUDY_ID)
    assert found.completed_at == datetime.fromisoformat("2027-01-01T11:00")
    assert all(path.startswith("/api/v1/submissions/") for path in prolific.requests)


@pytest.mark.parametrize("trouble", [(429, {}), (502, "Bad gateway"), 1.5])
def test_a_read_waits_out_a_passing_trouble(prolific, api, trouble):
    prolific.submit(1)
    prolific.troubles = [trouble]
    assert len(api.submissions(STUDY_ID)) == 1


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ((500, {"error": {"title": "Down", "detail": ["for", "now"]}}), "for now.*500"),
        ((400, {"detail": {"study": [f"unknown to {TOKEN}"]}}), "study: unknown to ….*400"),
        ((200, {"surprise": 1}), "not a list"),
        (
            (200, {"results": [], "_links": {"next": {"href": "http://127.0.0.1:9/"}}}),
            "another site",
        ),
    ],
)
def test_a_lasting_trouble_is_explained(prolific, api, trouble, message):
    prolific.troubles = [trouble] * 3
    with pytest.raises(ProlificError, match=message):
        api.submissions(STUDY_ID)


def test_a_wrong_token_is_named_and_not_retried(prolific, settings):
    settings.prolific_token = SecretStr("wrong")
    with pytest.raises(ProlificError, match="refused the token"), Prolific(settings) as api:
        api.submissions(STUDY_ID)
    assert len(prolific.requests) == 1


@pytest.mark.parametrize("reply", [(504, "Gateway timeout"), None, 1.5])
def test_a_write_whose_reply_is_lost_is_never_sent_again(prolific, api, reply):
    one = prolific.submit(1)
    prolific.lose_reply("bulk-approve/", reply)
    with pytest.raises(OutcomeUnknown):
        api.approve([one["id"]])
    assert prolific.approval_requests == [one["id"]]


def test_a_write_that_was_turned_away_as_too_soon_is_sent_again(prolific, api):
    one = prolific.submit(1)
    prolific.refuse("bulk-approve/", (429, {}))
    api.approve([one["id"]])
    assert prolific.approval_requests == [one["id"]]


def test_a_write_that_never_left_is_known_to_have_failed(prolific, api):
    prolific.close()
    with pytest.raises(ProlificError, match="could not be reached"):
        api.pay_bonuses("batch")


def test_bonuses_are_written_in_pounds_without_a_header():
    assert bonus_lines({"a": 150, "b": 5, "c": 12_000}) == "a,1.50\nb,0.05\nc,120.00"
