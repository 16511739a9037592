"""Work in the study builder is never lost or misplaced."""

from fisherbeads.studies import study_file
from tests.support.builder import HOME, current, opened, submit
from tests.support.forms import form_values
from tests.support.lab import SHORT_BEADS, definition

MOOD = {"task": "questionnaire", "name": "mood", "wording": ["I sleep well", "I worry"]}
HABITS = {"task": "questionnaire", "name": "habits", "wording": ["I walk daily"]}


def test_a_colleagues_other_change_stays_also_after_adding_a_block(lab, researcher):
    lab.add_study(steps=[MOOD])
    mine = opened(researcher, "steps/0")
    submit(researcher, "steps/0", heading="Theirs")
    mine = submit(researcher, "steps/0", mine, action="add items").text
    submit(researcher, "steps/0", mine, **{"items.0.name": "tired", "items.0.text": "Tired?"})
    [step] = current(lab).steps
    assert (step.heading, step.items[0].name) == ("Theirs", "tired")


def test_a_clash_is_named_and_saving_again_replaces_only_that(lab, researcher):
    lab.add_study()
    mine = opened(researcher, "text/basics")
    submit(researcher, "text/basics", title="Theirs", contact="Them")
    again = submit(researcher, "text/basics", mine, title="Mine").text
    assert "another window meanwhile: Title." in again and current(lab).title == "Theirs"
    submit(researcher, "text/basics", again)
    assert (current(lab).title, current(lab).contact) == ("Mine", "Them")


def test_a_form_follows_its_step_when_that_moves_or_is_removed(lab, researcher):
    lab.add_study(steps=[MOOD, HABITS])
    mine = opened(researcher, "steps/0")
    submit(researcher, "steps", action="lower mood")
    mine = submit(researcher, "steps/0", mine, heading="Mine")
    assert mine.url.path.endswith("steps/1")
    assert [step.heading == "Mine" for step in current(lab).steps] == [False, True]

    submit(researcher, "steps", action="remove mood")
    again = submit(researcher, "steps/1", mine.text, heading="Back").text
    assert "another window" in again and len(current(lab).steps) == 1
    submit(researcher, "steps/1", again)
    assert [step.key for step in current(lab).steps] == ["habits", "mood"]
    assert current(lab).steps[1].heading == "Back"


def test_a_version_is_restored_with_todays_recruiting(lab, researcher):
    lab.add_study(steps=[MOOD, HABITS])
    before = current(lab)
    submit(researcher, "steps", action="remove mood")
    submit(researcher, "recruiting", cap="1,200")
    page = opened(researcher, "versions")
    assert "Removed mood" in page and "Recruiting: Places in each wave" in page
    assert "Restored version 1" in submit(researcher, "versions", page, restore=1).text
    assert current(lab).steps == before.steps and current(lab).recruiting.cap == 1200
    assert opened(researcher, "study.yaml?version=1") == study_file.dump(before)


def test_save_takes_the_chosen_file_but_not_another_studys_codes(lab, researcher):
    lab.add_study(), lab.add_study("other", title="Other")
    own = current(lab).recruiting.codes
    file = {"file": ("s.yaml", study_file.dump(current(lab, "other")))}
    assert "kept its own" in submit(researcher, "file", files=file, action="save").text
    assert (current(lab).title, current(lab).recruiting.codes) == ("Other", own)


def test_a_preview_has_what_was_just_typed(lab, researcher):
    lab.add_study(steps=[SHORT_BEADS])
    reply = submit(researcher, "steps/0", name="jars", action="preview")
    assert (reply.url.path, reply.url.params["step"]) == ("/s/study", "jars")


def test_an_ambiguous_edit_asks_and_keeps_what_was_typed(lab, researcher, person):
    lab.add_study(steps=[MOOD])
    assert "Saved." in submit(researcher, "steps/0", wording="Cats\nDogs").text
    person().complete()
    asked = submit(researcher, "steps/0", wording="Trains\nPlanes\nBoats").text
    assert "People have answered “mood” already" in asked
    assert form_values(asked)["wording"] == "Trains\nPlanes\nBoats"
    assert "Saved." in submit(researcher, "steps/0", asked, **{"meant.mood": "new"}).text
    assert current(lab).steps[0].key == "mood_v3"


def test_a_copy_or_an_upload_pays_nobody_for_the_original(lab, researcher):
    credit = "https://sona.example/webstudy_credit.aspx?survey_code={participant}"
    lab.add_study(recruiting={"recruiter": "sona", "redirect": credit})
    original = current(lab)

    def upload(slug, content, **more):
        file = {"file": ("s.yaml", study_file.dump(content))}
        return researcher.post("/dashboard/new", file, slug=slug, start="file", **more)

    researcher.post("/dashboard/new", slug="Copy", start="copy", copy="study")
    upload("file", original)
    for made in (current(lab, "copy"), current(lab, "file")):
        assert made.steps == original.steps and made.recruiting.redirect == ""
        assert made.recruiting.codes.completed != original.recruiting.codes.completed
    assert "Another study has" in upload("kept", original, keep_endings="on").text
    upload("kept", own := definition(), keep_endings="on")
    assert current(lab, "kept").recruiting == own.recruiting
    assert "is taken" in researcher.post("/dashboard/new", slug="copy", start="fisher").text


def test_connect_is_given_no_invented_codes(lab, researcher):
    lab.add_study(state="draft")
    submit(researcher, "recruiting", recruiter="connect")
    assert not any(code for _, code in current(lab).recruiting.codes)
    assert "completion code or address" in researcher.get(HOME).text


def test_a_renamed_questionnaire_keeps_its_column_and_a_replaced_one_does_not(
    lab, researcher, person
):
    def answer(number, *positions):
        one, [step] = person(number).begin(), current(lab).steps
        values = dict(zip(step.layout.items, positions, strict=True))
        one.send([{"step": step.name, "index": 0, "answer": {"rt_ms": 9000, "values": values}}])

    lab.add_study(steps=[MOOD])
    answer(1, 5, 1)
    submit(researcher, "steps/0", name="calm", wording="I sleep well.\nI worry", reversed="2")
    answer(2, 5, 1)
    submit(researcher, "steps/0", wording="Trains\nPlanes\nBoats", **{"meant.calm": "new"})
    answer(3, 1, 5, 1)
    lab.work()
    totals = [
        {name: value for name, value in row.items() if name.endswith("_total") and value}
        for row in researcher.table("participants")
    ]
    assert totals == [{"calm_v2_total": "10"}, {"calm_v2_total": "10"}, {"calm_total": "3"}]
