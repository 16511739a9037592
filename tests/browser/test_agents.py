"""Scripted browsers are flagged for review, and people's ways of answering are not."""

import pytest

from fisherbeads.db.tables import FlagRow, ResultRow, TrialRow
from tests.browser import agents
from tests.browser.hosted import fisher, questionnaire
from tests.support.processes import wait_for

SIGNS = {"no_pointer_movement", "exact_centre", "pasted_text", "too_exact"}
ITEMS = [f"Item {number}" for number in range(10)]


def signs(study):
    wait_for(lambda: study.stored(ResultRow), what="results")
    found = [flag for flag in study.stored(FlagRow) if flag.flag in SIGNS]
    assert {flag.level for flag in found} <= {"review"}
    return {flag.flag for flag in found}


@pytest.mark.parametrize(
    ("press", "expected"),
    [
        (agents.by_driver, {"no_pointer_movement", "exact_centre"}),
        (agents.by_script, {"no_pointer_movement"}),
        (agents.by_hand, set()),
        (agents.by_keyboard, set()),
        (agents.by_touch, set()),
        (agents.activate, set()),
    ],
)
def test_how_the_answers_are_pressed(host, visit, press, expected):
    study = host(questionnaire(wording=ITEMS))
    person = visit(study.link, has_touch=True)
    press(person, "[data-action=agree]")
    person.wait_for("questionnaire")
    for place in range(1, len(ITEMS) + 1):
        press(person, f"fieldset:nth-child({place}) label:nth-child({place % 4 + 2}) input")
    press(person, "[data-action=send]")
    person.wait_for("end")

    assert signs(study) == expected
    [stored] = study.stored(TrialRow)
    assert all(type(count) is int for count in stored.answer.get("counts", {}).values())


@pytest.mark.parametrize("pasted", [True, False])
def test_pasted_text(host, visit, pasted):
    study = host(questionnaire({"name": "note", "text": "Why?", "kind": "text"}))
    person = visit(study.link).proceed_to("questionnaire")
    person.page.type("textarea", "Because")
    if pasted:
        for key in "acv":
            person.page.keyboard.press(f"ControlOrMeta+{key}")
    person.press("send")

    assert signs(study) == ({"pasted_text"} if pasted else set())


def test_a_browser_that_computes_the_fisher_answers_is_too_exact(host, visit):
    trials = [
        {"prior": prior, "likelihood": likelihood}
        for prior in (0.25, 0.35, 0.5, 0.65, 0.75)
        for likelihood in (0.15, 0.2, 0.44, 0.56, 0.8, 0.85)
    ]
    study = host(fisher() | {"trials": trials, "break_every": 0})
    person = visit(study.link).proceed_to("lakes")
    while person.settle() == "lakes":
        prior, likelihood = person.scene().values()
        left = prior * likelihood
        person.answer_lakes(left / (left + (1 - prior) * (1 - likelihood)))

    assert "too_exact" in signs(study)
