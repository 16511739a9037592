from hypothesis import given, settings
from hypothesis import strategies as st

from fisherbeads.studies.definition import Study
from fisherbeads.studies.identity import identified
from fisherbeads.studies.merging import changes, merged

MOOD = {"task": "questionnaire", "wording": ["One", "Two"], "subscales": {"a": [1], "b": [2]}}
BASE = identified(Study(title="T", steps=[MOOD, {"task": "draws"}, {"task": "beads"}]))


def step(values, id):
    return next(step for step in values["steps"] if step["id"] == id)


# No two of these touch the same setting.
EDITS = [
    lambda values: values.update(title="Other"),
    lambda values: values["recruiting"].update(cap=5),
    lambda values: values["texts"].update(full="Voll"),
    lambda values: values["steps"].remove(step(values, "draws")),
    lambda values: step(values, "beads").update(name="jars"),
    lambda values: step(values, "beads").update(majority=60),
    lambda values: step(values, "questions")["subscales"].pop("a"),
    lambda values: step(values, "questions")["subscales"].update(c=[1, 2]),
]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["mine", "theirs", "both", "none"]), min_size=8, max_size=8))
def test_edits_of_different_settings_are_all_kept(makers):
    def edited(*who):
        values = BASE.model_dump()
        for edit, maker in zip(EDITS, makers, strict=True):
            if maker in (*who, "both"):
                edit(values)
        return Study.model_validate(values)

    values, clashes = merged(BASE, edited("mine"), edited("theirs"))
    assert clashes == [] and changes(Study.model_validate(values), edited("mine", "theirs")) == []
    assert bool(changes(BASE, edited("mine", "theirs"))) == (set(makers) != {"none"})
