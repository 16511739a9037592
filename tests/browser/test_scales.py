"""What each way of answering stores."""

import pytest

from tests.browser.agents import activate
from tests.browser.expectations import assert_stored
from tests.browser.hosted import beads, draws, fisher


def press_keys(person, *keys):
    person.settle()
    for key in keys:
        person.page.keyboard.press(key)


def test_an_untouched_ring_and_clicks_off_it_are_no_answer(host, visit):
    study = host(fisher(1))
    person = visit(study.link).proceed_to("lakes")
    press_keys(person, "Enter", " ")
    for radius in (0, 0.7, 1.1):
        person.page.mouse.click(*person.ring_point(0.3, radius))
    press_keys(person, "Enter")

    assert person.screen == "lakes"
    person.finish()
    assert_stored(study.rows("fisher"), person.fisher)


def test_a_click_before_the_lakes_is_no_answer(host, visit):
    study = host(fisher(1, baskets_ms=60_000))
    person = visit(study.link).proceed_to("main")
    person.act()
    person.wait_for("baskets")
    person.page.mouse.click(*person.ring_point(0.3))

    assert person.page.locator(".slider.marked").count() == 0
    assert (person.screen, study.rows("fisher")) == ("baskets", [])


def test_the_ring_by_mouse_keyboard_and_touch(host, visit):
    study = host(fisher(6))
    person = visit(study.link, has_touch=True).proceed_to("lakes")
    person.answer_lakes(0.5)
    press_keys(person, "ArrowLeft", "ArrowRight", "Enter")
    person.settle()
    person.page.touchscreen.tap(*person.ring_point(0.5))
    press_keys(person, "Home", "Enter")
    press_keys(person, "End", "Shift+ArrowLeft", "ArrowLeft", "Enter")
    person.settle()
    person.answer_lakes(0)
    person.finish()

    stored = study.column("fisher", "confidence")
    assert stored == pytest.approx([0.5, 0.5, 0.5, 1, 0.11, 0], abs=0.003)
    inputs = ["mouse", "keyboard", "touch", "keyboard", "keyboard", "mouse"]
    assert study.column("fisher", "input") == inputs


def test_likert_by_mouse_keyboard_and_touch(host, visit):
    study = host(beads("10110"))
    person = visit(study.link, has_touch=True).proceed_to("bead")
    person.page.get_by_role("button", name="No idea").click()
    press_keys(person, "Enter", "8", "0", "4")
    person.settle()
    person.page.get_by_role("button", name="No idea").tap()
    person.settle()
    person.page.get_by_role("button", name="Sure blue").click()
    press_keys(person, "Tab", "Enter")
    person.finish()

    assert study.column("beads", "rating") == [0.5, 0.5, 0.5, 1, 0]
    assert study.column("beads", "input") == ["mouse", "keyboard", "touch", "mouse", "keyboard"]


def test_the_analogue_scale_is_for_the_red_jar_and_has_no_memory_aid(host, visit):
    study = host(beads("0101", scale="analogue", memory_aid=False))
    person = visit(study.link).proceed_to("bead")
    red, blue = (person.box(f".line-labels .{colour}")["x"] for colour in ("red", "blue"))
    assert red < blue
    press_keys(person, "Enter", "Home", "Enter")
    for across in (1, 0.25):
        person.settle()
        person.click(".track", across)
    person.settle()
    assert person.beads_in_view() == [1]
    press_keys(person, "Shift+ArrowRight", "Enter")
    person.finish()

    assert study.column("beads", "response") == [100, 1, 75, 41]
    assert study.column("beads", "rating") == pytest.approx([0, 1, 0.25, 0.6], abs=0.005)


@pytest.mark.parametrize("gap_ms", [0, 400])
def test_a_double_click_answers_one_bead(host, visit, gap_ms):
    study = host(beads("101"))
    person = visit(study.link).proceed_to("bead")
    # The page times the second click, because a busy machine would delay one sent from outside.
    person.page.evaluate(
        """([[x, y], gap]) => addEventListener("click", () => setTimeout(() => {
            document.elementFromPoint(x, y).dispatchEvent(new MouseEvent("click", {bubbles: true}));
            window.clickedAgain = true;
        }, gap), {once: true, capture: true})""",
        [person.point_in(".answers button"), gap_ms],
    )
    person.click(".answers button")
    person.page.wait_for_timeout(1500)

    assert person.page.evaluate("() => clickedAgain")
    assert (person.settle(), person.beads_in_view()) == ("bead", [1, 0])
    assert study.column("beads", "response", count=1) == [1]


def test_a_held_key_answers_one_bead(host, visit):
    person = visit(host(beads("101")).link).proceed_to("bead")
    person.page.keyboard.down("2")
    person.settle()
    person.page.keyboard.down("2")

    assert (person.screen, person.beads_in_view()) == ("bead", [1, 0])


def test_a_double_click_turns_one_page_of_instructions(host, visit):
    person = visit(host(fisher()).link).proceed_to("instructions")
    person.page.mouse.dblclick(*person.point_in("[data-action=continue]"))
    assert "Page 2 of" in person.text
    person.press("back")
    assert "Page 1 of" in person.text


def test_a_choice_of_jar_ends_a_sequence_and_the_last_bead_forces_one(host, visit):
    study = host(draws("00010", "11"))
    person = visit(study.link)
    person.finish()

    assert study.column("draws", "choice") == ["draw", "draw", "red", "draw", "blue"]
    assert_stored(study.rows("draws"), person.beads)


@pytest.mark.parametrize("gap_ms", [400, 800])
def test_a_slow_double_click_on_continue_chooses_no_jar(host, visit, gap_ms):
    study = host(draws("101"))
    person = visit(study.link, viewport={"width": 1366, "height": 768}).proceed_to("jars")
    # The second click goes to wherever a jar's button is, as if Continue had been there.
    person.page.evaluate(
        """(gap) => addEventListener("click", () => setTimeout(() => {
            const {x, y} = document.querySelector(".answers .red").getBoundingClientRect();
            document.elementFromPoint(x + 20, y + 20).click();
            window.clickedAgain = true;
        }, gap), {once: true, capture: true})""",
        gap_ms,
    )
    person.press("continue")

    assert person.settle() == "bead" and person.page.evaluate("() => clickedAgain")
    person.finish()
    assert study.column("draws", "choice") == ["draw", "draw", "blue"]


def slide(person, *points):
    touch = person.page.context.new_cdp_session(person.page)
    for kind, (x, y) in zip(["touchStart", *["touchMove"] * len(points)], points, strict=False):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_sliding_finger_answers_where_it_is_lifted_and_off_the_scale_not_at_all(host, visit):
    study = host(fisher(1), beads("1", scale="analogue"))
    person = visit(study.link, has_touch=True).proceed_to("lakes")
    slide(person, person.ring_point(0.5), person.ring_point(0.5, 0.6), person.ring_point(0.5, 0.3))
    assert (person.screen, person.page.locator(".slider.marked").count()) == ("lakes", 0)
    slide(person, *(person.ring_point(confidence) for confidence in (0.4, 0.5, 0.6, 0.7)))
    assert study.column("fisher", "confidence", count=1) == [pytest.approx(0.7, abs=0.01)]

    person.proceed_to("bead")
    slide(person, *(person.point_in(".track", across) for across in (0.5, 0.4, 0.3, 0.25)))
    assert study.column("beads", "rating", count=1) == [pytest.approx(0.25, abs=0.01)]
    assert study.column("beads", "input") == ["touch"]


def test_number_keys_work_on_any_keyboard_and_wherever_the_focus_is(host, visit):
    study = host(beads("1010"), fisher(1))
    person = visit(study.link).proceed_to("bead")
    keys = person.page.context.new_cdp_session(person.page)
    for key, code in [("ArrowLeft", "Numpad4"), ("é", "Digit2"), ("۶", "Digit6")]:
        person.settle()
        keys.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})
    person.settle()
    person.page.mouse.click(5, 300)
    press_keys(person, "3")
    person.settle()
    person.press("withdraw")
    press_keys(person, "1", "Escape")
    person.page.wait_for_selector("dialog", state="detached")
    press_keys(person, "7")
    person.proceed_to("lakes").page.mouse.click(2, 300)
    press_keys(person, "Home", "Enter")
    person.finish()

    assert study.column("beads", "response") == [2, 6, 3, 7]
    assert study.column("fisher", "confidence") == [1]


def test_a_screen_readers_click_confirms_the_keys_position_and_not_the_middle(host, visit):
    study = host(beads("1", scale="analogue"))
    person = visit(study.link).proceed_to("bead")
    press_keys(person, "End")
    activate(person, ".slider")

    assert study.column("beads", "rating", count=1) == [1]
