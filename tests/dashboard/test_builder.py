import pytest

from fisherbeads import catalog
from fisherbeads.db.tables import StudyRow
from fisherbeads.sessions.demo import demo_study
from fisherbeads.studies import study_file
from tests.support.forms import form_values

HOME = "/dashboard/studies/study"


def current(lab, slug="study"):
    with lab.database.read() as db:
        return catalog.current(db, catalog.find_study(db, slug))


def submit(researcher, path, page=None, **changes):
    """Send a form as a browser would, with some fields changed."""
    values = form_values(page or researcher.get(f"{HOME}/setup/{path}").text)
    return researcher.post(f"{HOME}/setup/{path}", **values | changes)


@pytest.mark.parametrize(
    "path", ["text/basics", "text/wording", "recruiting", "file", *(f"steps/{n}" for n in range(4))]
)
def test_saving_an_untouched_form_changes_nothing(lab, researcher, person, path):
    content = demo_study()
    lab.add_study(steps=[*content.steps, {"task": "draws"}])
    person().enrol()
    assert "Saved." in submit(researcher, path).text
    assert lab.all(StudyRow)[0].version == 1


def test_a_mistake_shows_at_its_field_and_the_typed_text_is_kept(lab, researcher):
    lab.add_study()
    typed = {"blank_ms": "soon", "trials": "0.2, 0.8\n0.3\n0.5, 7", "texts.title": "Der <Angler>"}
    reply = submit(researcher, "steps/0", **typed)
    assert reply.status_code == 400
    assert 'id="blank_ms:problem">Give a whole number' in reply.text
    assert "Line 2: Some of its values are missing" in reply.text and "Line 3: " in reply.text
    assert typed.items() <= form_values(reply.text).items()
    assert lab.all(StudyRow)[0].version == 1


def test_items_are_added_moved_and_removed_before_saving(lab, researcher):
    lab.add_study(state="draft", steps=[{"task": "questionnaire"}])
    page = None
    for place, name in enumerate("abc"):
        page = submit(researcher, "steps/0", page, action="add items").text
        typed = {f"items.{place}.name": name, f"items.{place}.text": "Well?"}
        page = submit(researcher, "steps/0", page, action="raise items.0", **typed).text
    page = submit(researcher, "steps/0", page, action="raise items.2").text
    page = submit(researcher, "steps/0", page, action="remove items.0").text
    assert current(lab).steps[0].items == []
    submit(researcher, "steps/0", page, wording="One\nTwo", subscales="pair: 1, 2")
    step = current(lab).steps[0]
    assert ([item.name for item in step.items], step.subscales) == (["c", "b"], {"pair": [1, 2]})


def test_a_wrong_file_keeps_its_text(lab, researcher):
    lab.add_study()
    reply = submit(researcher, "file", text="title: Mine\nsteps: 3")
    assert "Line 2" in reply.text and form_values(reply.text)["text"] == "title: Mine\nsteps: 3"


def test_a_colleagues_edit_is_not_overwritten_unnoticed(lab, researcher):
    lab.add_study()
    stale = researcher.get(f"{HOME}/setup/text/basics").text
    submit(researcher, "text/basics", title="Theirs")
    assert "another window" in submit(researcher, "text/basics", stale, title="Mine").text
    assert current(lab).title == "Theirs"


def test_an_incomplete_study_neither_opens_nor_stays_open(lab, researcher):
    lab.add_study()
    assert "must stay complete" in submit(researcher, "text/basics", consent="").text
    researcher.post(f"{HOME}/state", state="paused")
    submit(researcher, "text/basics", consent="")
    assert "Write the consent text" in researcher.post(f"{HOME}/state", state="open").text
    assert lab.all(StudyRow)[0].state == "paused"


def test_replaced_words_reach_the_participant(lab, researcher, person):
    lab.add_study()
    submit(researcher, "text/wording", language="de", **{"texts.continue_button": "Weiter"})
    study = person().enrol().state["study"]
    assert (study["language"], study["texts"]["continue_button"]) == ("de", "Weiter")


def test_a_renamed_step_stays_counterbalanced(lab, researcher):
    lab.add_study(counterbalance=["fisher", "beads"])
    submit(researcher, "steps/0", name="lakes")
    assert current(lab).orders() == [["lakes", "beads"], ["beads", "lakes"]]


def test_a_copy_has_its_own_codes_and_a_file_its_given_ones(lab, researcher):
    lab.add_study()
    original = current(lab)
    researcher.post("/dashboard/new", slug="Copy", start="copy", copy="study")
    researcher.post(
        "/dashboard/new",
        files={"file": ("s.yaml", study_file.dump(original))},
        slug="file",
        start="file",
    )
    assert current(lab, "copy").steps == original.steps
    assert current(lab, "copy").recruiting.codes != original.recruiting.codes
    assert current(lab, "file").model_dump() == original.model_dump()
    assert "is taken" in researcher.post("/dashboard/new", slug="copy", start="fisher").text


def test_only_a_study_without_participants_can_be_deleted(lab, researcher, person):
    lab.add_study(), lab.add_study("empty")
    person().begin()
    assert researcher.post(f"{HOME}/delete").status_code == 400
    researcher.post("/dashboard/studies/empty/delete")
    assert [study.slug for study in lab.all(StudyRow)] == ["study"]
