"""Steps and items keep their identity through edits, and one rule judges everyone."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fisherbeads import catalog
from fisherbeads.db.tables import StudyRow
from fisherbeads.studies.definition import Study
from fisherbeads.studies.identity import EDITED, NEW, REWORDED, AmbiguousEdit, identified
from fisherbeads.tasks.contract.spelling import is_correction
from fisherbeads.tasks.questionnaire.scoring import assess
from fisherbeads.tasks.questionnaire.step import QuestionnaireStep
from tests.support.lab import SHORT_BEADS, definition

WORDS = ["I enjoy parties", "I sleep well", "I worry a lot"]
OTHER_WORDS = ["Trains fascinate me", "Noise bothers me", "Plans calm me"]


def scale(wording=WORDS, **more):
    return {"task": "questionnaire", "wording": wording} | more


def edited(*versions, answer=None):
    """The steps of each version as they are stored, when people have answered all of them."""
    history = []
    for steps in versions:
        content = Study(title="T", steps=steps if isinstance(steps, list) else [steps])
        answers = {step.name: answer for step in content.steps}
        history.append(identified(content, history, history, answers))
    return [content.steps for content in history]


def scored(step, newest, values):
    judged = step.judged_as(newest)
    return assess(judged, list(judged.rows([], {0: {"rt_ms": 1, "values": values}}))).measures


ANSWERS = {"item1": 5, "item2": 5, "item3": 1}


def test_a_typo_and_a_reversal_in_one_edit_rescore_earlier_people():
    [old], new = edited(scale([*WORDS[:2], "I wory a lot"]), scale(reversed=[3]))
    assert scored(old, new, ANSWERS) == scored(new[0], new, ANSWERS) == {"total": 15}


def test_a_corrected_attention_check_judges_earlier_people_even_once_it_is_removed():
    check = {"name": "check", "text": "Choose Agree"}
    wrong, right = (scale(items=[check | {"passing": [number]}]) for number in (2, 4))
    [old], corrected, removed = edited(wrong, right, scale())
    for newest in (corrected, removed):
        failed = old.judged_as(newest).failed_attention_items
        assert failed({0: {"values": {"check": 4}}}) == []
        assert failed({0: {"values": {"check": 2}}}) == ["“Choose Agree” was answered “Disagree”"]


@pytest.mark.parametrize(
    ("after", "choices"),
    [
        (scale(OTHER_WORDS), {REWORDED, EDITED, NEW}),
        (scale(["I do not enjoy parties", *WORDS[1:]]), {REWORDED, EDITED, NEW}),
        (scale(options=list("ABCDE")), {REWORDED, EDITED, NEW}),
        (scale([*WORDS, "One more"]), {EDITED, NEW}),
        (scale(options=list("1234567")), {EDITED, NEW}),
    ],
)
def test_an_ambiguous_edit_asks(after, choices):
    with pytest.raises(AmbiguousEdit) as raised:
        edited(scale(), after)
    assert raised.value.doubts[0].answers.keys() == choices


@pytest.mark.parametrize(
    ("answer", "same_step", "scores"),
    [
        (REWORDED, True, {"total": 15, "rest": 10}),
        (EDITED, True, {"total": None, "rest": 10}),
        (NEW, False, {"total": 11}),
    ],
)
def test_each_answer_has_the_effect_that_it_promises(answer, same_step, scores):
    after = scale(["Crowds are fun", *WORDS[1:]], reversed=[3], subscales={"rest": [2, 3]})
    [old], new = edited(scale(), after, answer=answer)
    assert (old.key == new[0].key, scored(old, new, ANSWERS)) == (same_step, scores)


def test_single_items_follow_a_new_name_and_never_share_a_column_with_their_successor():
    age = {"name": "age", "text": "How old are you?", "kind": "number"}
    child = age | {"text": "And your oldest child?"}
    [old], renamed, replaced = edited(
        scale([], items=[age]),
        scale([], items=[age | {"name": "years"}, child]),
        scale([], items=[child]),
    )
    assert scored(old, renamed, {"age": 30}) == {"years": 30}
    assert scored(old, replaced, {"age": 30}) == {"age_old": 30}


def test_a_file_without_ids_is_matched_by_names_and_a_copied_step_is_new():
    first = [scale(name="mood"), SHORT_BEADS]
    renamed = [SHORT_BEADS | {"name": "jars"}, scale(name="feelings", reversed=[1])]
    copied = [scale(name="again", id="mood"), scale(name="feelings", id="mood")]
    keys = [[step.key for step in steps] for steps in edited(first, renamed, copied)]
    assert keys == [["mood", "beads"], ["beads", "mood"], ["again", "mood"]]
    with pytest.raises(AmbiguousEdit, match="Is “hard” the step that was called “beads”"):
        edited(SHORT_BEADS, SHORT_BEADS | {"name": "hard", "majority": 60})


def test_ratings_move_with_their_item():
    words = [f"Stand-in {number}" for number in range(21)]
    pdi = scale(words, instrument="PDI-21", rating_wording=["Upset?", "Often?", "True?"])
    [old], [new] = edited(pdi, pdi | {"wording": words[::-1]})
    assert old.judged_as([new]).layout.items["item1_distress"].name == "item21_distress"


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_equal_answers_give_equal_scores_however_items_and_answers_were_moved(seed):
    random = Random(seed)
    words, labels = WORDS + OTHER_WORDS, ["Never", "Rarely", "Often", "Always"]
    versions = [
        scale(
            random.sample(words, count),
            options=labels[:: random.choice((1, -1))],
            reversed=random.sample(range(1, count + 1), 2),
            subscales={"part": random.sample(range(1, count + 1), 2)},
        )
        for count in (6, 6, 6, random.randint(2, 6))
    ]
    history, chosen = edited(*versions), {text: random.choice(labels) for text in words}
    scores = []
    for [step] in history:
        items = step.layout.items.items()
        values = {name: item.options.index(chosen[item.text]) + 1 for name, item in items}
        scores.append(scored(step, history[-1], values))
    assert all(one == scores[-1] and None not in one.values() for one in scores)


@pytest.mark.parametrize(
    ("old", "new", "small"),
    [
        ("I lik teh sea", "I like the sea.", True),
        ("I go to cinema", "I go to the cinema", True),
        ("I am happy", "I am unhappy", False),
        ("I like it", "I dislike it", False),
        ("I can sleep", "I can't sleep", False),
        ("In the last 2 weeks", "In the last 4 weeks", False),
        ("I often cry", "I rarely cry", False),
    ],
)
def test_a_correction_is_told_from_a_change_of_meaning(old, new, small):
    assert is_correction(old, new) == small


@pytest.mark.parametrize(
    ("more", "position", "value"),
    [
        ({"options": [str(number) for number in range(11)]}, 6, 5),
        ({"options": ["Not at all", "1", "2 (somewhat)", "3", "Very"]}, 1, 0),
        ({"options": ["\N{MINUS SIGN}1 = worse", "0", "+1 = better"]}, 1, -1),
        ({"options": ["0%", "50%", "100%"]}, 2, 50),
        ({"options": ["0 days", "1-2 days", "3-4 days"]}, 1, 1),
        ({"options": ["No", "Some", "Much"], "option_values": [0, 0.5, 3]}, 2, 0.5),
    ],
)
def test_an_answer_counts_as_its_value(more, position, value):
    step = QuestionnaireStep(**scale(["One"], items=[{"name": "extra", "text": "Two"}], **more))
    assert scored(step, [], {"item1": position, "extra": position}) == {
        "total": value,
        "extra": value,
    }


def test_a_replaced_questionnaire_is_known_under_a_name_of_its_own(lab, person):
    study = lab.add_study(steps=[scale()])
    person().begin()
    with lab.database.write() as db:
        catalog.edit_study(db, study.id, definition(steps=[scale(reversed=[1])]))
    with lab.database.write() as db:
        catalog.edit_study(db, study.id, definition(steps=[scale(OTHER_WORDS)]), {"questions": NEW})
    with lab.database.read() as db:
        known = catalog.known_steps(db, db.get_one(StudyRow, study.id))
    found = {step.name: (step.wording, step.reversed) for step in known.values()}
    assert found == {"questions": (OTHER_WORDS, []), "questions_v2": (WORDS, [1])}


def test_a_corrected_comprehension_key_clears_those_who_were_right():
    question = {"text": "Which jar?", "options": ["Red", "Blue"], "correct": 1}
    corrected = question | {"options": ["Blue", "Red"]}
    old, new = (
        Study(title="T", steps=[SHORT_BEADS | {"questions": [one]}]).parts["beads.check"]
        for one in (question, corrected)
    )
    tries = {index: old.accept(index, {"rt_ms": 1, "choices": [2]}) for index in (0, 1)}
    assert old.early_outcome(tries) == "failed_comprehension"
    assert old.judged_as([new]).early_outcome(tries) is None
