import pytest
from sqlalchemy import func, select

from fisherbeads.db.tables import (
    Base,
    FitRow,
    IdentityRow,
    PersonRow,
    ReportRow,
    TrialRow,
    VariablesRow,
)
from fisherbeads.people import variables
from fisherbeads.recruiters import submissions
from fisherbeads.recruiters.prolific_api import Submission
from tests.support.lab import SHORT_BEADS, Person, prolific_ids, upload_table

pytestmark = pytest.mark.both_databases
HOME = "/dashboard/studies/study"
SCREENER = {
    "task": "questionnaire",
    "items": [{"name": "age", "text": "Age?", "kind": "number", "screen_out_below": 18}],
}


def rows_of(lab, code):
    """How many rows each table holds for a session."""
    session_id = lab.session(code).id
    with lab.database.read() as db:
        counts = {
            table.name: db.scalar(select(func.count()).where(table.c.session_id == session_id))
            for table in Base.metadata.sorted_tables
            if "session_id" in table.c
        }
    return {name: count for name, count in counts.items() if count}


def test_no_code_until_the_last_trial_is_stored(lab, person):
    lab.add_study(steps=[SHORT_BEADS])
    one = person().begin()
    trials = one.trials()
    one.send(trials[:5] + trials[6:])
    assert one.post("finish").json() == {
        "ending": None,
        "pending": {"beads.check": [], "beads": [4]},
    }
    one.send(trials[5:6])
    assert one.finish()["code"] == lab.course(one.code).study.recruiting.codes.completed


def test_closing_the_tab_after_the_last_trial_still_finishes(lab, person):
    lab.add_study(steps=[SHORT_BEADS])
    one = person().begin()
    one.send(one.trials())
    lab.work()
    assert (lab.session(one.code).status, len(lab.all(FitRow))) == ("completed", 9)


def test_a_bad_trial_is_named_and_its_neighbours_are_stored(lab, person):
    lab.add_study(steps=[SHORT_BEADS])
    one = person().begin()
    sent = [
        {"step": "beads", "index": i, "answer": {"rt_ms": 900, "response": 6 + i}} for i in range(3)
    ]
    [rejected] = one.post("trials", trials=sent).json()["rejected"]
    assert (rejected["index"], rejected["reason"]) == (2, "The scale ends at 7")
    assert [row["rating"] for row in lab.rows(one.code, "beads")] == [5 / 6, 1]


@pytest.mark.parametrize(
    ("second_try", "outcome"), [([3, 1], None), ([1, 1], "failed_comprehension")]
)
def test_the_comprehension_check_has_two_tries(lab, person, second_try, outcome):
    lab.add_study(steps=[SHORT_BEADS])
    one = person().begin()
    for index, choices in enumerate([[1, 2], second_try]):
        assert one.finish() is None
        one.send(
            [{"step": "beads.check", "index": index, "answer": {"rt_ms": 1, "choices": choices}}]
        )
    assert (one.finish() or {}).get("outcome") == outcome


@pytest.mark.parametrize(("age", "outcome"), [(17, "screened_out"), (18, None)])
def test_screening_is_decided_on_the_server(lab, person, age, outcome):
    lab.add_study(steps=[SCREENER, SHORT_BEADS])
    one = person().begin()
    assert "screen_out" not in str(one.state["steps"]) and one.state["steps"][0]["plan"][0]["gate"]
    one.send([{"step": "questions", "index": 0, "answer": {"rt_ms": 1, "values": {"age": age}}}])
    assert (one.finish() or {}).get("outcome") == outcome


def test_half_a_session_is_kept_and_its_finished_task_is_fitted(lab, person, researcher):
    lab.add_study(steps=[SHORT_BEADS, {"task": "fisher"}])
    one = person().begin()
    one.send(one.trials()[:40])
    lab.work()
    assert {row["task"] for row in researcher.table("fits")} == {"beads"}
    assert [row["task_finished"] for row in researcher.table("fisher_trials")] == ["0"] * 28
    assert researcher.table("participants")[0]["included"] == "0"


def test_a_withdrawal_erases_everything_and_stops_late_retries(lab, person, researcher):
    lab.add_study(steps=[SHORT_BEADS])
    one, other = person(1).complete(), person(2).complete()
    trials = one.trials()
    one.post("errors", message="oops", screen="bead")
    lab.work()
    researcher.post(f"{HOME}/people/{one.code}/decision", decision="exclude", reason="A note")
    kept = rows_of(lab, other.code)

    ending = one.post("leave", outcome="withdrawn").json()["ending"]
    assert (
        ending["erased"] and ending["code"] == lab.course(one.code).study.recruiting.codes.withdrawn
    )
    assert one.post("trials", trials=trials).status_code == 410
    lab.work()
    assert rows_of(lab, one.code).keys() == {"tabs"}
    assert rows_of(lab, other.code) == kept
    assert [row["session"] for row in researcher.table("ids")] == [other.code]
    assert one.enrol().state["ending"]["outcome"] == "withdrawn"
    assert [row["session"] for row in researcher.table("participants", all=1)] == [other.code]


@pytest.mark.parametrize("confirmed", [True, False])
def test_a_withdrawal_from_elsewhere_hides_at_once_and_erases_when_confirmed(
    lab, person, researcher, confirmed
):
    lab.add_study(steps=[SHORT_BEADS])
    one = person().complete()
    lab.work()
    ending = one.in_another_browser().enrol().post("leave", outcome="withdrawn").json()["ending"]
    assert not ending["erased"] and lab.all(TrialRow)
    assert researcher.table("beads_trials", all=1) == researcher.table("fits", all=1) == []
    assert "confirm the erasure" in researcher.get(HOME).text

    researcher.post(f"{HOME}/people/{one.code}/withdrawal", **({} if confirmed else {"cancel": 1}))
    lab.work()
    assert len(researcher.table("fits", included_only=1)) == (0 if confirmed else 9)
    assert bool(lab.all(TrialRow)) is not confirmed


def test_erasing_a_person_reaches_every_wave_and_stored_report(lab, person, researcher):
    study = lab.add_study(steps=[SHORT_BEADS], recruiting={"waves": 2})
    visits = [person(1).complete(), person(1, wave="2").complete()]
    with lab.database.write() as db:
        approved = Submission(*map(prolific_ids(1).get, ("PROLIFIC_PID", "SESSION_ID")), "APPROVED")
        submissions.store(db, study.id, 1, [approved])
    lab.work()
    with lab.database.write() as db:
        theirs = {lab.session(visits[0].code).person_id: {"iq": 100}}
        variables.save(db, study.id, 0, {"iq": "number"}, theirs)
    researcher.get(f"{HOME}/results")
    lab.work()
    assert lab.all(ReportRow) and lab.all(VariablesRow)

    researcher.post(f"{HOME}/people/{visits[1].code}/erase")
    assert [rows_of(lab, visit.code).keys() for visit in visits] == [{"tabs"}] * 2
    assert lab.all(ReportRow) == lab.all(VariablesRow) == lab.all(IdentityRow) == []
    assert "erased a person" in researcher.get(f"{HOME}/team").text


def test_a_script_error_shows_as_text_on_the_persons_page(lab, person, researcher):
    lab.add_study()
    one = person().enrol()
    one.post("errors", message="TypeError: <b>x</b> is undefined\0", screen="lakes")
    assert (
        "TypeError: &lt;b&gt;x&lt;/b&gt; is undefined"
        in researcher.get(f"{HOME}/people/{one.code}").text
    )


def test_failing_a_check_after_a_whole_task_excludes_but_still_pays(lab, person, researcher):
    lab.add_study(steps=[{"task": "draws"}, SHORT_BEADS])
    one = person().begin()
    wrong = {"step": "beads.check", "answer": {"rt_ms": 1, "choices": [1, 2]}}
    one.send([wrong | {"index": 0}, wrong | {"index": 1}, *one.trials()])
    assert one.finish()["outcome"] == "completed"
    lab.work()
    assert researcher.table("participants")[0]["exclusion"] == "Flag: failed comprehension"


def test_an_upload_does_not_bring_back_what_was_erased(lab, client, person, researcher):
    lab.add_study(steps=[{"task": "draws"}], recruiting={"waves": 2})
    researcher.post(f"{HOME}/links", labels="A1")
    patient = Person(lab, client, {"key": lab.all(PersonRow)[0].link_key}).complete()
    person(1).complete()
    follow_up = person(1, wave="2").complete()
    table = f"id,panss\nA1,70\n{prolific_ids(1)['PROLIFIC_PID']},88\n"
    upload_table(researcher, table, wave=2)
    assert len(lab.all(VariablesRow)) == 2
    for one in (patient, follow_up):
        one.leave(keep_earlier=True)
    upload_table(researcher, table, wave=2)
    assert lab.all(VariablesRow) == []
    assert [row["wave"] for row in researcher.table("ids")] == ["1"]
