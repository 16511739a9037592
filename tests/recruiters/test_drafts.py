"""The draft on Prolific is made once, and never published."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from fisherbeads import catalog
from tests.support.forms import form_values
from tests.support.lab import SHORT_BEADS
from tests.support.prolific import PROJECT_ID
from tests.support.review import REVIEW

CREATE = "/v1/studies/"
SCREENER = {
    "task": "questionnaire",
    "items": [{"name": "adult", "text": "Adult?", "options": ["Yes", "No"], "screen_out": [2]}],
}


def make(reviewer, **changes):
    form = form_values(reviewer.researcher.get(f"{REVIEW}/draft", wave=reviewer.wave).text)
    del form["csrf"]
    return reviewer.post("draft", **form | {"places": form["places"] or 40} | changes)


def actions(draft):
    return {code["code"]: code["actions"][0] for code in draft["completion_codes"]}


def test_the_draft_has_the_link_codes_devices_time_and_reward(study, reviewer, prolific, lab):
    lab.edit_study(devices=["desktop", "phone"])
    page = make(reviewer, minutes=10, reward="1.55", description="Beads <b>\n\nand jars").text
    (draft,) = prolific.drafts()
    with lab.database.read() as db:
        codes = catalog.current(db, study).recruiting.codes
    assert draft["external_study_url"] == (
        "http://testserver/s/study?PROLIFIC_PID={{%PROLIFIC_PID%}}"
        "&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    assert {code: action["action"] for code, action in actions(draft).items()} == {
        code: "MANUALLY_REVIEW" if outcome in ("completed", "screened_out") else "REQUEST_RETURN"
        for outcome, code in codes
    }
    assert (draft["reward"], draft["estimated_completion_time"]) == (155, 10)
    assert (draft["project"], draft["total_available_places"]) == (PROJECT_ID, 40)
    assert (draft["device_compatibility"], draft["filters"]) == (["desktop", "mobile"], [])
    assert draft["description"] == "<p>Beads &lt;b&gt;</p><p>and jars</p>"
    assert draft["id"] in page and draft["id"] in reviewer.page()
    assert not any("transition" in path for path in prolific.requests)


def test_screened_out_people_are_paid_with_or_without_prolifics_feature(reviewer, prolific, lab):
    lab.add_study(steps=[SCREENER, SHORT_BEADS])
    make(reviewer, screen_out_places=20)
    paying = {"action": "FIXED_SCREEN_OUT_PAYMENT", "fixed_screen_out_reward": 30, "slots": 20}
    assert paying in actions(prolific.drafts()[0]).values()

    del prolific.studies[prolific.drafts()[0]["id"]]
    prolific.pays_screen_outs = False
    assert "Screen-outs are not enabled" in make(reviewer, screen_out_places=20).text
    make(reviewer, screen_out_reward="", screen_out_places="")
    assert [*actions(prolific.drafts()[0]).values()].count({"action": "MANUALLY_REVIEW"}) == 2


def test_a_follow_up_is_limited_to_those_who_finished_and_stayed(
    study, reviewer, prolific, lab, person
):
    lab.edit_study(recruiting={"waves": 2})
    reviewer.wave = 2
    assert "Nobody from Prolific has finished wave 1" in make(reviewer).text
    for number, status in enumerate(["APPROVED", "RETURNED", "REJECTED"], 1):
        person(number).complete(), prolific.submit(number, status)
    person(4).begin(), person(5).complete().leave()
    make(reviewer, places=1)
    (draft,) = prolific.drafts()
    assert draft["filters"] == [{"filter_id": "custom_allowlist", "selected_values": [f"{1:024x}"]}]
    assert "?wave=2&" in draft["external_study_url"]


@pytest.mark.both_databases
def test_a_double_click_and_a_later_one_make_no_second_draft(study, reviewer, prolific):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(make, [reviewer] * 2))
    assert "No second was made" in make(reviewer).text and len(prolific.drafts()) == 1


@pytest.mark.parametrize("reply", [(504, "Gateway timeout"), None, (201, "surprise")])
def test_a_draft_whose_reply_is_lost_is_found_by_its_name(study, reviewer, prolific, reply):
    prolific.lose_reply(CREATE, reply)
    assert "The draft is on Prolific" in make(reviewer).text and len(prolific.drafts()) == 1


def test_an_unknown_outcome_is_not_tried_again_at_once(study, reviewer, prolific):
    prolific.refuse(CREATE, (502, "Bad gateway"))
    assert "unknown whether the draft was made" in make(reviewer).text
    assert "asked for just now" in make(reviewer).text and not prolific.drafts()
    reviewer.wait(minutes=3)
    make(reviewer)
    assert len(prolific.drafts()) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"minutes": 10, "reward": "0.99"}, "must be 1.00 or more"),
        ({"reward": "1.505"}, "Reward for each person:"),
        ({"reward": "NaN"}, "Reward for each person:"),
        ({"places": ""}, "Places: This must be filled in"),
        ({"project": "another"}, "Choose one of your projects"),
    ],
)
def test_bad_terms_are_explained_on_the_form(study, reviewer, prolific, changes, message):
    page = make(reviewer, **changes).text
    assert message in page and "Make the draft on Prolific" in page and not prolific.drafts()


def test_bonuses_in_another_currency_stop_the_draft(reviewer, prolific, lab):
    lab.add_study(preset="beads-costly")
    prolific.currency = "USD"
    assert "promises bonuses in GBP" in make(reviewer).text and not prolific.drafts()


def test_without_a_token_the_page_says_what_to_do(study, researcher):
    assert "needs a Prolific token" in researcher.get(f"{REVIEW}/draft").text
