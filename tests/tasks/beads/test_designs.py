"""Ratios, drawn sequences and bonuses, for ratings and draws to decision alike."""

from collections import Counter
from random import Random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from fisherbeads.studies import study_file
from fisherbeads.studies.presets import from_preset
from fisherbeads.tasks.beads.step import BeadsStep
from fisherbeads.tasks.draws.step import DrawsStep

COSTLY = from_preset("beads-costly").steps[0]
PRICES = {"endowment": 20, "price": 2, "penalty": 15}


def firsts(plan, name):
    return [shown[name] for shown in plan if shown["trial"] == 1]


def decided(step, plan, decisions):
    """Stored answers, from each sequence's last bead and choice."""
    return {
        index: step.accept(
            index, {"rt_ms": 900.0, "choice": choice if shown["trial"] == last else "draw"}
        )
        for index, shown in enumerate(plan)
        for last, choice in [decisions[shown["sequence"] - 1]]
        if shown["trial"] <= last
    }


def test_a_sequence_has_its_own_ratio_or_the_steps():
    draws = DrawsStep(sequences=["0 0 1", {"beads": "11", "majority": "40:60"}])
    plan = draws.plan(Random(1))
    assert (firsts(plan, "majority"), firsts(plan, "max_draws")) == ([85, 60], [3, 2])
    assert draws.model_dump()["sequences"] == ["001", {"beads": "11", "majority": 60}]
    assert "jars of 85:15 and 60:40" in draws.describe()

    beads = BeadsStep(sequences=[{"beads": "1", "majority": 60}, {"beads": "0"}], shuffle=False)
    assert firsts(beads.plan(Random(1)), "majority") == [60, 80]


def test_a_plan_from_the_first_release_gets_its_ratio_and_length_and_an_import_gets_none():
    step = DrawsStep(majority=70, sequences=["001"])
    plan = [
        {"sequence": 1, "trial": trial, "bead": bead} for trial, bead in enumerate([0, 0, 1], 1)
    ]
    [row] = step.rows(plan, {0: {"choice": "red"}})
    assert (row["majority"], row["max_draws"]) == (70, 3)
    assert step.plan_for_browser(plan)[0]["majority"] == 70

    imported = plan[0] | {"choice": "red"}
    assert list(step.rows([{}], {0: imported})) == [imported]


def test_drawn_sequences_follow_their_jar_with_colours_balanced_at_each_ratio():
    plans = [COSTLY.plan(Random(seed)) for seed in range(100)]
    for plan in plans:
        kinds = Counter(zip(firsts(plan, "majority"), firsts(plan, "true_jar"), strict=True))
        assert kinds == {(ratio, jar): 3 for ratio in (85, 60) for jar in ("red", "blue")}
    for ratio in (85, 60):
        beads = [shown for plan in plans for shown in plan if shown["majority"] == ratio]
        share = fmean(shown["bead"] == (shown["true_jar"] == "blue") for shown in beads)
        assert share == pytest.approx(ratio / 100, abs=0.015)
    assert len({tuple(firsts(plan, "majority")) for plan in plans}) > 50


def test_an_odd_sequence_is_red_as_often_as_blue():
    step = BeadsStep(drawn=[{"count": 1, "length": 1}])
    jars = [shown["true_jar"] for seed in range(400) for shown in step.plan(Random(seed))]
    assert len(jars) == 400
    assert 170 < jars.count("blue") < 230


@pytest.mark.parametrize(
    ("decisions", "total"),
    [
        ([(1, "red"), (1, "blue")], 20 + 20),
        ([(3, "red"), (2, "red")], 16 + 3),
        ([(5, "blue"), (3, "blue")], 0 + 16),
    ],
)
def test_a_sequence_earns_its_endowment_less_beads_and_penalty_and_never_under_zero(
    decisions, total
):
    step = DrawsStep(sequences=["00010", "110"], incentive=PRICES)
    plan = step.plan(Random(1))
    assert step.bonus(plan, decided(step, plan, decisions), seed=1) == total
    assert step.max_bonus() == 40
    assert "under 23" in step.notes()[0]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.integers(0, 2**31),
    st.lists(
        st.tuples(st.integers(1, 20), st.sampled_from(["red", "blue"])), min_size=12, max_size=12
    ),
)
def test_the_costly_preset_pays_within_its_limit_and_knows_its_last_answer(seed, decisions):
    plan = COSTLY.plan(Random(seed))
    answers = decided(COSTLY, plan, decisions)
    assert not COSTLY.pending(plan, answers)
    assert 3 <= COSTLY.bonus(plan, answers, seed) <= COSTLY.max_bonus() == 210
    assert [i for i, values in answers.items() if COSTLY.may_end(i, values)] == [max(answers)]


def test_saying_what_one_believes_earns_most():
    step = BeadsStep(sequences=[{"beads": "1"}], incentive={"prize": 360})

    def earned(response, jar):
        answer = step.accept(0, {"rt_ms": 900.0, "response": response})
        return step.bonus([{"true_jar": jar}], {0: answer}, seed=1)

    assert [earned(response, "blue") for response in (1, 4, 6, 7)] == [0, 270, 350, 360]
    for honest in range(1, 8):
        belief = (honest - 1) / 6
        expected = {
            said: belief * earned(said, "blue") + (1 - belief) * earned(said, "red")
            for said in range(1, 8)
        }
        assert max(expected, key=expected.get) == honest


def test_the_seed_picks_the_paid_ratings():
    step = BeadsStep(sequences=[{"beads": "1111"}], incentive={"prize": 10, "paid_ratings": 1})
    plan = step.plan(Random(1))
    answers = {index: {"rating": float(index == 0)} for index in range(4)}
    totals = [step.bonus(plan, answers, seed) for seed in range(400)]
    assert totals == [step.bonus(plan, answers, seed) for seed in range(400)]
    assert set(totals) == {0, 10}
    assert 75 < totals.count(10) < 125


@pytest.mark.parametrize(
    ("prices", "right"),
    [({"penalty": 0}, "Only drawing"), ({"price": 0}, "Only choosing"), ({}, "Both")],
)
def test_the_bonus_question_has_the_answer_that_the_prices_give(prices, right):
    step = DrawsStep(sequences=["0"], questions=[], incentive=PRICES | prices)
    [question] = step.comprehension_questions()
    assert question.options[question.correct - 1].startswith(right)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sequences": ["RRB"]}, "Write 1 for each blue bead"),
        ({"sequences": []}, "Give a fixed sequence"),
        ({"majority": "60:30"}, "add up to 100"),
        ({"sequences": ["0", "11"], "shuffle": True}, "same number of beads"),
        ({"incentive": PRICES | {"endowment": "2.00"}}, "in pence or cents"),
        ({"incentive": {"price": 1}}, "needs an endowment"),
        ({"sequences": ["01"], "incentive": PRICES}, "needs a true jar"),
    ],
)
def test_settings_that_cannot_work_say_why(given, message):
    with pytest.raises(ValidationError, match=message):
        DrawsStep(**given)


def test_a_rating_is_stored_only_and_always_where_it_is_asked():
    answer = {"rt_ms": 900.0, "choice": "draw"}
    rated = answer | {"response": 7}
    assert DrawsStep(scale="likert").accept(0, rated)["rating"] == 1
    for step, sent in ((DrawsStep(scale="likert"), answer), (DrawsStep(), rated)):
        with pytest.raises(ValueError, match="A rating is needed"):
            step.accept(0, sent)


def test_the_presets_outlast_a_study_file():
    study = from_preset("beads-costly")
    assert study_file.load(study_file.dump(study)) == study
    assert study.money(123_405) == "£1,234.05"
