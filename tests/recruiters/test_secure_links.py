import time

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.lab import prolific_ids
from tests.support.prolific import TOP_UP_ID, WORKSPACE_ID

LINK = "http://testserver/s/study?PROLIFIC_PID=anything"


@pytest.fixture(autouse=True)
def secure_study(prolific, lab):
    lab.add_study(recruiting={"secure_links": True, "workspace": WORKSPACE_ID, "waves": 2})


def test_a_good_link_gets_in_and_our_credential_outlives_it(prolific, person):
    one = person(1, prolific_token=prolific.sign(prolific_ids(1), LINK)).begin()
    one.parameters["prolific_token"] = prolific.sign(prolific_ids(1), LINK, exp=time.time() - 600)
    assert one.enrol().state["consented"]
    assert one.in_another_browser().try_enrol().json()["code"] == "not_verified"


@pytest.mark.parametrize(
    "changes",
    [
        {"exp": 1},
        {"iss": "https://elsewhere.example"},
        {"aud": "http://testserver/s/other"},
        {"sub": "another submission"},
        {"prolific": prolific_ids(2) | {"workspace_id": WORKSPACE_ID}},
        {"prolific": prolific_ids(1) | {"workspace_id": "another"}},
        {"prolific": prolific_ids(1)},
        {"key": rsa.generate_private_key(65537, 2048)},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_a_wrong_token_is_refused(prolific, person, changes):
    token = prolific.sign(prolific_ids(1), LINK, **changes)
    assert person(1, prolific_token=token).try_enrol().json()["code"] == "not_verified"


@pytest.mark.parametrize(
    "parameters", [{}, {"prolific_token": "junk"}, {"PROLIFIC_PID": "short"}, {"preview": "1"}]
)
def test_there_is_no_way_round_the_check(person, parameters):
    assert person(1, **parameters).try_enrol().json()["code"] == "not_verified"


def test_unreachable_keys_ask_for_a_retry(prolific, person):
    prolific.troubles = [(503, {})]
    one = person(1, prolific_token=prolific.sign(prolific_ids(1), LINK))
    assert one.try_enrol().json()["code"] == "busy"
    assert one.try_enrol().is_success


@pytest.mark.parametrize(
    "changes",
    [{"wave": "2"}, {"STUDY_ID": TOP_UP_ID}, {"PROLIFIC_PID": prolific_ids(1)["STUDY_ID"]}],
)
def test_a_link_that_was_changed_after_signing_is_refused(prolific, person, changes):
    token = prolific.sign(prolific_ids(1), LINK)
    assert person(1, prolific_token=token, **changes).try_enrol().json()["code"] == "not_verified"


@pytest.mark.parametrize(("link", "signed"), [(f"{LINK}&wave=2", {}), (LINK, {"wave": "2"})])
def test_a_follow_ups_link_opens_that_wave_only(prolific, person, link, signed):
    token = prolific.sign(prolific_ids(1) | signed, link)
    assert person(1, prolific_token=token).try_enrol().json()["code"] == "not_verified"
    assert person(1, prolific_token=token, wave="2").try_enrol().is_success
