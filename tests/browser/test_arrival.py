"""Links, previews, devices, consent and the comprehension check."""

import pytest

from fisherbeads.db.tables import StudyRow
from fisherbeads.export.dataset import Dataset, Selection
from fisherbeads.studies.wording import TEXTS
from fisherbeads.tasks.beads.wording import QUESTIONS
from tests.browser.hosted import CODES, beads, checked, fisher

PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
WRONG = {QUESTIONS[0].text: QUESTIONS[0].options[0]}


def test_closing_before_consent_does_not_lock_anyone_out(host, visit):
    study = host(beads("1"), recruiting={"cap": 1})
    visit(study.link).page.context.close()

    assert visit(study.link).finish().code == CODES["completed"]
    assert study.session.status == "completed"


def test_previews_repeat_and_are_not_results(host, visit):
    study = host(beads("1"))
    person = visit(f"{study.address}?preview=1")
    for _ in range(2):
        person.finish()
        with person.page.expect_navigation():
            person.press("again")
    person.finish()

    assert person.page.inner_text(".badge") == TEXTS["preview_badge"]
    assert TEXTS["redirect_notice"] not in person.text
    seen = [(session.kind, session.status) for session in study.sessions()]
    assert seen == [("preview", "completed")] * 3
    with study.lab.database.read() as db:
        stored = db.get_one(StudyRow, study.sessions()[0].study_id)
        assert Dataset(db, stored, Selection()).sessions == []


def test_a_link_with_unfilled_placeholders_explains_itself(host, visit):
    study = host(beads("1"))
    person = visit(study.link_for("{{%PROLIFIC_PID%}}"))

    assert person.screen == "refused"
    assert TEXTS["broken_link"] in person.text
    assert "lab@example.org" in person.text
    assert study.sessions() == []


def test_a_busy_server_is_tried_again(host, visit):
    study = host(beads("1"))
    person = visit()
    person.page.route("**/enrol", lambda route: route.fulfill(status=429, json={"code": "busy"}))
    person.page.goto(study.link)
    person.wait_for("busy")
    person.page.unroute("**/enrol")

    assert person.settle() == "consent"


def test_declining_gives_its_own_code_after_a_confirmation(host, visit):
    study = host(beads("1"))
    person = visit(study.link)
    person.press("decline")
    person.press("cancel")
    person.page.wait_for_selector("dialog", state="detached")
    assert study.session.status == "arrived"

    person.confirm("decline")
    assert (person.code, study.session.status) == (CODES["no_consent"], "no_consent")


def test_a_phone_can_give_up_and_a_computer_can_then_take_part(host, visit):
    study = host(beads("1"))
    on_phone = visit(study.link, **PHONE)
    assert on_phone.screen == "device"
    on_phone.press("decline")
    warning = on_phone.page.inner_text("dialog")
    assert "You can open the same link" in warning and TEXTS["decline_text"] not in warning
    on_phone.press("confirm")
    on_phone.wait_for("end")
    assert on_phone.code == CODES["unsuitable_device"]

    assert visit(study.link).finish().code == CODES["completed"]


def test_a_small_window_goes_on_once_enlarged(host, visit):
    person = visit(host(beads("1")).link, viewport={"width": 500, "height": 300})
    assert person.screen == "small_window"
    person.page.set_viewport_size({"width": 1000, "height": 700})
    person.wait_for("consent")


def test_a_second_try_passes_the_check(host, visit):
    study = host(checked(beads("1")))
    person = visit(study.link, answers=WRONG).proceed_to("check_failed")
    person.answers[QUESTIONS[0].text] = QUESTIONS[0].options[QUESTIONS[0].correct - 1]

    assert person.finish().code == CODES["completed"]
    assert len(study.rows("beads.check")) == 2


def test_failing_a_later_check_says_so_and_gives_the_right_answers(host, visit):
    study = host(checked(fisher(1)), checked(beads("1")))
    person = visit(study.link, answers=WRONG).proceed_to("check_corrected")

    assert QUESTIONS[0].options[QUESTIONS[0].correct - 1] in person.text
    assert person.finish().code == CODES["completed"]


def test_reloading_gives_no_third_try(host, visit):
    study = host(checked(beads("1")))
    person = visit(study.link, answers=WRONG).proceed_to("check_failed")
    assert person.reload() == "check_failed"
    person.proceed_to("check")
    person.page.route("**/api/finish", lambda route: route.abort())
    person.act()
    study.rows("beads.check", count=2)
    person.page.goto("about:blank")
    person.page.unroute("**/api/finish")

    assert person.open(study.link).code == CODES["failed_comprehension"]
    assert study.rows("beads") == []


def test_an_open_link_lets_the_next_volunteer_start(host, visit):
    study = host(beads("1"), recruiting={"recruiter": "open", "redirect": ""})
    person = visit(study.address).finish()
    assert person.reload() == "end"
    with person.page.expect_navigation():
        person.press("again")
    person.finish()

    assert len({session.person_id for session in study.sessions()}) == 2


@pytest.mark.parametrize("refused", [True, False])
def test_full_screen_refused_or_left_traps_nobody(host, visit, refused):
    person = visit(host(beads("10"), fullscreen=True).link).proceed_to("fullscreen")
    if refused:
        person.page.evaluate(
            "() => { Element.prototype.requestFullscreen = () => Promise.reject(new TypeError()) }"
        )
    person.press("fullscreen")
    if not refused:
        person.page.wait_for_selector(":fullscreen")
        person.proceed_to("bead")
        person.page.evaluate("() => document.exitFullscreen()")

    assert person.finish().code == CODES["completed"]


def test_a_study_that_fills_while_someone_reads_the_consent_form_says_so(host, visit):
    study = host(beads("1"), recruiting={"cap": 1})
    slow = visit(study.link)
    visit(study.link_for("b" * 24)).proceed_to("instructions")
    slow.act()

    assert slow.settle() == "refused"
    assert TEXTS["full"] in slow.text
