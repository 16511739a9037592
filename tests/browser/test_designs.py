"""Ratios, drawn sequences, ratings between draws, and bonuses, through the screens."""

from fisherbeads.db.tables import ResultRow
from fisherbeads.tasks.beads.wording import TEXTS as BEADS_TEXTS
from fisherbeads.tasks.draws.wording import TEXTS as DRAWS_TEXTS
from tests.browser.expectations import assert_stored
from tests.browser.hosted import beads, draws
from tests.support.processes import wait_for

PRICES = {"endowment": 70, "price": 1, "penalty": 50}
BLUE_IN_JARS = """() => [...document.querySelectorAll(".jars svg")]
    .map((jar) => jar.querySelectorAll("circle[fill='#1658c7']").length)"""


def bonus_page(person):
    while person.proceed_to("instructions").page.inner_text("h1") != "Your bonus":
        person.act()
    return person.text


def test_costly_draws_at_two_ratios(host, visit, violations):
    sets = [{"count": 1, "length": 4, "majority": majority} for majority in (85, 60)]
    study = host(draws(drawn=sets, incentive=PRICES), currency="USD")
    person, replies, jars = visit(), [], []
    person.page.on("response", lambda reply: "/api/" in reply.url and replies.append(reply))
    explained = bonus_page(person.open(study.link))
    assert "starts with $0.70" in explained and "wrong jar costs $0.50" in explained
    assert violations(person.page) == []
    assert DRAWS_TEXTS["bonus_question"] in person.proceed_to("check").text
    for ratio in ("85 to 15", "60 to 40"):
        jars.append(person.proceed_to("jars").page.evaluate(BLUE_IN_JARS))
        person.proceed_to("bead").act()
        person.settle()
        assert ratio in person.text and "$0.69 if you are right and $0.19" in person.text
    assert violations(person.page) == []
    person.finish()

    assert jars == [[15, 85], [40, 60]]
    rows = study.rows("draws")
    assert_stored(rows, person.beads)
    assert [row["majority"] for row in rows] == [85] * 3 + [60] * 3
    earned = sum(68 - 50 * (row["choice"] != row["true_jar"]) for row in (rows[2], rows[5]))
    assert f"a bonus of ${earned / 100:.2f}" in person.text
    assert '"plan"' in replies[0].text()
    assert not any("true_jar" in reply.text() for reply in replies)


def test_paid_ratings_earn_what_the_table_said(host, visit):
    study = host(beads("1", incentive={"prize": 36}))
    person = visit(study.link)
    assert "Likely blue\t£0.11\t£0.35" in bonus_page(person)
    assert BEADS_TEXTS["bonus_question"] in person.proceed_to("check").text
    person.proceed_to("bead").page.keyboard.press("6")

    assert "a bonus of £0.35" in person.finish().text


def test_a_rating_comes_before_each_choice(host, visit):
    study = host(draws("101", scale="likert"))
    person = visit(study.link).proceed_to("bead")
    asked = []
    for key in "5273":
        person.settle()
        asked.append(person.page.inner_text(".answering:not([inert]) h1"))
        person.page.keyboard.press(key)
    person.finish()

    assert asked == [DRAWS_TEXTS["rating_question"], DRAWS_TEXTS["question"]] * 2
    rows = study.rows("draws")
    assert [(row["rating"], row["choice"]) for row in rows] == [(4 / 6, "draw"), (1, "blue")]
    assert all(row["rating_rt_ms"] > 0 for row in rows)


def test_an_early_choice_of_jar_has_results_computed_without_waiting_for_the_end(host, visit):
    study = host(draws("00000"), beads("1"))
    visit(study.link).proceed_to("bead").page.keyboard.press("1")

    [result] = wait_for(lambda: study.stored(ResultRow), what="the results of the draws")
    assert result.measures["draws_to_decision"] == 1


def test_all_of_a_paid_choice_is_in_view_in_the_smallest_window(host, visit):
    study = host(draws("001", {"beads": "0", "majority": 60}, incentive=PRICES))
    person = visit(study.link, viewport={"width": 600, "height": 340}).proceed_to("bead")
    person.act()
    person.settle()

    assert person.page.evaluate("() => document.documentElement.scrollHeight") <= 340
