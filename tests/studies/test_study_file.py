import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fisherbeads.errors import InputError
from fisherbeads.sessions.demo import demo_study
from fisherbeads.studies import study_file
from fisherbeads.studies.checklist import gaps
from fisherbeads.studies.presets import PRESETS, from_preset
from tests.support.lab import definition


@pytest.mark.parametrize(
    "study", [*map(from_preset, PRESETS), demo_study()], ids=[*PRESETS, "demo"]
)
def test_a_study_survives_its_file(study):
    assert study_file.load(study_file.dump(study)).model_dump() == study.model_dump()


@settings(max_examples=40)
@given(
    st.text(min_size=1).filter(str.strip)
    | st.sampled_from(["null", "~", "No", "1", "007", "a\n b"])
)
def test_any_text_survives_the_file(text):
    study = definition("beads-draws", contact=text, consent=text)
    assert study_file.load(study_file.dump(study).encode()).model_dump() == study.model_dump()


def test_values_stay_as_typed():
    study = study_file.load(
        """
        title: 2027
        language: no
        fullscreen: no
        recruiting: {codes: {completed: 00123}}
        steps:
          - task: beads
            sequences: [{beads: 0001000010}]
          - task: questionnaire
            items: [{name: a, text: Sure, kind: choice, options: [Yes, No, 1.50]}]
        """
    )
    assert (study.title, study.language, study.fullscreen) == ("2027", "no", False)
    assert study.recruiting.codes.completed == "00123"
    assert study.steps[0].sequences[0].beads == "0001000010"
    assert study.steps[1].items[0].options == ["Yes", "No", "1.50"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title: A\nsteps:\n  - task: fisher\n    blank_ms: soon", "Line 4 .*whole number"),
        ("title: A\ncolour: red\nsteps: [{task: beads}]", "Line 2 .*no such setting"),
        ("title: A\nsteps:\n  - task: juggling", "Line 3 .*fisher"),
        ("title: A\nsteps: [{task: beads}, {task: beads}]", "Line 2 .*Two steps are named beads"),
        ("title: A\ntitle: B", "Line 2: each setting"),
        ("title: [A\nsteps: x", "Line 2: this is not valid YAML"),
        ("title: &a A\ncontact: *a", "Line 2: .*alias"),
        ("title: " + "[" * 5000, "nested too deeply"),
        ("format: 2\ntitle: A\nsteps: [{task: beads}]", "Line 1 .*format"),
        ("", "Line 1"),
        ("#" * 2_000_001, "2 MB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_reported_at_its_line(text, message):
    with pytest.raises(InputError, match=message):
        study_file.load(text)


def test_the_checklist_names_what_is_missing():
    study = definition(
        consent="",
        recruiting={"codes": {}},
        steps=[{"task": "questionnaire", "instrument": "AQ-50"}],
    )
    found = gaps(study, None)
    assert [gap.section for gap in found if gap.blocks] == ["steps/0", "text/basics", "recruiting"]
    assert "public address" in found[-1].advice
    assert gaps(definition(consent="Ours", contact="The lab"), "https://lab.example") == []


def test_a_pasted_completion_address_gives_its_code():
    address = "https://app.prolific.com/submissions/complete?cc=ABC123"
    assert (
        definition(recruiting={"codes": {"completed": address}}).recruiting.codes.completed
        == "ABC123"
    )
    with pytest.raises(ValueError, match="the code itself"):
        definition(recruiting={"codes": {"completed": "https://other.example/done"}})
