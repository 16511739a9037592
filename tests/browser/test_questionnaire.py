"""Questionnaire pages."""

import pytest

from fisherbeads.studies.wording import TEXTS
from tests.browser.hosted import CODES, beads, questionnaire
from tests.support.processes import wait_for

TEA = {"name": "tea", "text": "Do you drink tea?", "kind": "yes_no"}
CUPS = {"name": "cups", "text": "How many cups?", "kind": "number", "follows": "tea", "maximum": 30}
NOTE = {"name": "note", "text": "Anything <b>else</b>?", "kind": "text", "required": False}
AGE = {"name": "age", "text": "Your age?", "kind": "number", "screen_out_below": 18}


def responses(study):
    return {row["item"]: row["text"] or row["response"] for row in study.rows("questions")}


def test_every_kind_of_item_is_stored_as_given_and_text_stays_text(host, visit):
    typed = '=1+1 "é" <img src=x>\n0012'
    study = host(questionnaire(TEA, CUPS, NOTE, wording=["I like maps."]))
    answers = {"I like maps.": "Agree", CUPS["text"]: "2.5", NOTE["text"]: typed}
    person = visit(study.link, answers=answers).proceed_to("questionnaire")
    assert NOTE["text"] in person.text
    person.finish()

    assert responses(study) == {"item1": 4, "tea": 1, "cups": 2.5, "note": typed}


def test_a_page_is_sent_only_when_in_order(host, visit):
    study = host(questionnaire(TEA, CUPS, TEA | {"name": "milk", "required": False}))
    person = visit(study.link).proceed_to("questionnaire")
    page = person.page
    assert not page.get_by_label(CUPS["text"]).is_visible()
    person.press("send")
    assert person.text.count(TEXTS["answer_required"]) == 1

    page.get_by_label("Yes").first.check()
    page.get_by_label(CUPS["text"]).fill("31")
    person.press("send")
    assert "Please enter 30 or less." in person.text
    assert study.rows("questions") == []

    page.get_by_label("No", exact=True).first.check()
    page.get_by_label("Yes").last.check()
    person.press("clear")
    person.press("send")
    person.finish()
    assert responses(study) == {"tea": 2, "milk": None}


def test_a_reload_keeps_the_answers_of_an_unsent_page_and_of_no_other(host, visit):
    milk = TEA | {"name": "milk", "text": "With milk?", "required": False}
    study = host(questionnaire(TEA, CUPS, NOTE), questionnaire(milk, name="more"))
    person = visit(study.link).proceed_to("questionnaire")
    page = person.page
    page.get_by_label("Yes").check()
    page.get_by_label(CUPS["text"]).fill("2.5")
    page.get_by_label(NOTE["text"]).fill("Green")
    person.reload()
    person.proceed_to("questionnaire").press("send")
    page.get_by_text(milk["text"]).wait_for()

    assert not page.get_by_label("Yes").is_checked()
    assert page.evaluate("sessionStorage.length") == 0
    person.finish()
    assert responses(study) == {"tea": 1, "cups": 2.5, "note": "Green"}


def test_a_withdrawal_leaves_no_unsent_answers_in_the_browser(host, visit):
    person = visit(host(questionnaire(NOTE)).link).proceed_to("questionnaire")
    person.page.get_by_label(NOTE["text"]).fill("Private")
    person.confirm("withdraw")
    person.wait_for("end")
    assert "Private" not in person.page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_a_screening_answer_ends_the_session_before_the_task(host, visit):
    study = host(questionnaire(AGE), beads("1"), debrief="Why we asked.")
    too_young = visit(study.link, answers={AGE["text"]: "17"}).proceed_to("questionnaire")
    too_young.act()
    assert (too_young.settle(), too_young.code) == ("end", CODES["screened_out"])

    adult = visit(study.link_for("a" * 24), answers={AGE["text"]: "18"})
    assert adult.finish().code == CODES["completed"]


def test_a_number_is_stored_as_it_was_meant(host, visit):
    meant = {
        "17,5": 17.5,
        " 1.25 ": 1.25,
        "−3": -3,
        "۱۹": 19,
        "١٧٫٥": 17.5,  # noqa: RUF001
        "１２": 12,  # noqa: RUF001
        "0,125": 0.125,
    }
    items = [
        {"name": f"n{at}", "text": typed.strip(), "kind": "number"}
        for at, typed in enumerate(meant)
    ]
    study = host(questionnaire(*items))
    person = visit(study.link).proceed_to("questionnaire")
    fields = person.page.locator("input").all()
    for unclear, advice in [
        ("1,200", "either 1200 or 1,20"),
        ("1 2", "a number"),
        ("1e3", "a number"),
    ]:
        fields[0].fill(unclear)
        person.page.click("[data-action=send]")
        assert advice in person.page.inner_text(".problem")
    for field, typed in zip(fields, meant, strict=True):
        field.fill(typed)
    person.press("send")

    assert study.column("questions", "response", count=len(meant)) == list(meant.values())


def test_the_wheel_and_the_arrows_do_not_change_an_age(host, visit):
    study = host(questionnaire(AGE))
    person = visit(study.link, answers={AGE["text"]: "19"}).proceed_to("questionnaire")
    person.fill_in()
    person.page.mouse.wheel(0, 240)
    person.page.keyboard.press("ArrowDown")
    person.press("send")

    assert person.finish().code == CODES["completed"]
    assert responses(study) == {"age": 19}


def test_a_slow_double_click_does_not_send_the_next_page_empty(host, visit):
    optional = [TEA | {"name": name, "required": False} for name in ("tea", "more")]
    study = host(questionnaire(*optional, page_size=1))
    person = visit(study.link).proceed_to("questionnaire")
    # The page times the second click, because a busy machine would delay one sent from outside.
    person.page.evaluate(
        """() => addEventListener("click", ({clientX, clientY}) => setTimeout(() => {
            const again = {bubbles: true, cancelable: true, detail: 1, clientX, clientY};
            const send = document.querySelector("[data-action=send]");
            send.dispatchEvent(new MouseEvent("click", again));
            window.clickedAgain = true;
        }, 300), {once: true, capture: true})"""
    )
    person.press("send")
    wait_for(lambda: person.page.evaluate("() => window.clickedAgain"))

    assert "Page 2 of 2" in person.text
    person.finish()
    assert responses(study) == {"tea": None, "more": 1}


@pytest.mark.parametrize("ends", [("0", "10"), ("Completely dissatisfied", "Completely satisfied")])
def test_a_scale_is_one_row_or_one_column_and_withdraw_stays_in_view(host, visit, ends):
    options = [ends[0], *map(str, range(1, 10)), ends[1]]
    items = [
        {"name": f"q{at}", "text": "How much?", "kind": "likert", "options": options}
        for at in range(8)
    ]
    person = visit(host(questionnaire(*items)).link).proceed_to("questionnaire")
    rows = """() => new Set([...document.querySelector(".options").children]
        .map((label) => label.getBoundingClientRect().top)).size"""
    for width, count in [(1280, 1), (620, 11), (1280, 1)]:
        person.page.set_viewport_size({"width": width, "height": 720})
        wait_for(lambda count=count: person.page.evaluate(rows) == count, what=f"{count} rows")
        assert person.page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")

    person.page.evaluate("() => scrollTo(0, 10_000)")
    assert person.page.evaluate("() => scrollY") > 100
    assert person.page.locator("[data-action=withdraw]").bounding_box()["y"] >= 0
