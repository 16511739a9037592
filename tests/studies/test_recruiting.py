"""Only people who finish get what earns pay or credit, and the checklist sees to the rest."""

import pytest

from fisherbeads.studies import study_file
from fisherbeads.studies.checklist import gaps
from fisherbeads.studies.recruiting import OUTCOMES, PROLIFIC_EXIT, Recruiting, fresh_codes
from tests.support.lab import SHORT_BEADS, definition

SONA = "https://u.sona-systems.com/webstudy_credit.aspx?credit_token=t&survey_code="
CONNECT = "https://connect.cloudresearch.com/participant/project/AB12/complete"
THANKS = "https://lab.example/thanks"
SCREENER = {
    "task": "questionnaire",
    "items": [{"name": "age", "text": "Age?", "kind": "number", "screen_out_below": 18}],
}


def blocking(content, address=None):
    return " ".join(gap.advice for gap in gaps(content, address) if gap.blocks)


@pytest.mark.parametrize(
    ("recruiter", "settings", "for_others"),
    [
        ("sona", {"redirect": SONA + "XXXX"}, ("", "")),
        ("sona", {"redirects": dict.fromkeys(OUTCOMES, SONA + "XXXX")}, ("", "")),
        ("sona", {"redirect": THANKS, "redirects": {"completed": SONA}}, ("", THANKS)),
        ("connect", {"redirect": CONNECT, "codes": fresh_codes()}, ("", "")),
        ("prolific", {"codes": dict.fromkeys(OUTCOMES, "SAME")}, ("", "")),
        ("prolific", {"redirect": PROLIFIC_EXIT.format(code="PAID")}, ("", "")),
        ("open", {"redirect": THANKS}, ("", THANKS)),
    ],
)
def test_only_finishers_get_the_credit_address_or_code(recruiter, settings, for_others):
    recruiting = Recruiting(recruiter=recruiter, **settings)
    assert {recruiting.ending(recruiter, outcome) for outcome in OUTCOMES[1:]} == {for_others}
    address = recruiting.ending(recruiter, "completed")[1]
    assert address == SONA + "{participant}" if recruiter == "sona" else address


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"recruiting": {"codes": {"completed": "A", "withdrawn": "A"}}}, "Each needs its own"),
        ({"recruiting": {"recruiter": "connect"}}, "Connect does not know this code"),
        ({"recruiting": {"recruiter": "sona", "redirect": SONA + "123"}}, "whom to credit"),
        ({"recruiting": {"redirects": {"no_consent": CONNECT}}}, "for finishers only"),
        ({"steps": [SHORT_BEADS, SCREENER]}, "must always come before “beads”"),
        ({"steps": [SCREENER, SHORT_BEADS], "counterbalance": ["questions", "beads"]}, "before"),
    ],
)
def test_a_study_that_would_pay_wrongly_cannot_open(changes, advice):
    assert advice in blocking(definition(**changes))


def test_the_sample_consent_opens_only_on_this_computer():
    content = definition(steps=[SCREENER, SHORT_BEADS])
    assert blocking(content, "http://127.0.0.1:8000") == ""
    assert "still the sample" in blocking(content, "https://lab.example")


def test_a_hash_within_a_text_is_kept_and_a_comment_is_not():
    content = study_file.load(
        "title: Study #2 # ours\r\ncontact: Approval #17 of 2026\r"
        "recruiting:\n  cap: 20 #people\n"
        "steps:\n  - task: questionnaire #first\n    wording:\n      - I am #1"
    )
    assert (content.title, content.contact) == ("Study #2", "Approval #17 of 2026")
    assert (content.recruiting.cap, content.steps[0].wording) == (20, ["I am #1"])
