from dataclasses import asdict

import pytest
from sqlalchemy import update

from fisherbeads import catalog
from fisherbeads.analysis.options import ReportOptions
from fisherbeads.analysis.report import build_report
from fisherbeads.db import jobs
from fisherbeads.db.tables import DecisionRow, FitRow, FlagRow, SessionRow
from fisherbeads.export.dataset import Dataset, Selection
from fisherbeads.export.frames import study_data
from fisherbeads.results import outdated, pooled
from fisherbeads.tasks.beads import scoring
from fisherbeads.tasks.contract.assessment import LAPSE_FLAG, Flag
from tests.support.lab import DEVICE, ONE_QUESTION, SHORT_BEADS, definition, read_csv
from tests.support.processes import run

pytestmark = pytest.mark.both_databases
HOME = "/dashboard/studies/study"


def hurried(one):
    one.begin().send([t | {"answer": t["answer"] | {"rt_ms": 200}} for t in one.trials()])
    one.finish()
    return one


def inclusion(researcher):
    return [(row["included"], row["exclusion"]) for row in researcher.table("participants")]


def test_a_finished_session_gets_a_fit_of_each_model(lab, person, researcher):
    lab.add_study()
    person().complete()
    lab.work()
    fits = researcher.table("fits")
    assert {fit["model"] for fit in fits} == {
        "SB",
        "WB",
        "CII",
        "CINI",
        *(f"HGF{n}" for n in range(1, 7)),
        *("LOGIT", "IDEAL", "WEIGHTED", "HAZARD"),
    }
    [row] = researcher.table("participants")
    fisher = [fit for fit in fits if fit["task"] == "fisher"]
    assert row["fisher_best_model"] == min(fisher, key=lambda fit: float(fit["bic"]))["model"]
    assert row["CINI_w_p"] == next(fit["w_p"] for fit in fits if fit["model"] == "CINI")


def test_a_failed_fit_keeps_its_reason_and_blocks_nothing(lab, person, researcher, monkeypatch):
    lab.add_study()
    one = person().complete()
    monkeypatch.setattr(scoring, "assess", lambda *_: 1 / 0)
    lab.work()
    statuses = {(fit.task, fit.status) for fit in lab.all(FitRow)}
    assert statuses == {("fisher", "ok"), ("beads", "failed: ZeroDivisionError: division by zero")}
    assert "division by zero" in researcher.get(f"{HOME}/people/{one.code}").text


def test_a_researcher_overrides_a_flag_and_can_take_that_back(lab, person, researcher):
    lab.add_study(steps=[SHORT_BEADS])
    address = f"{HOME}/people/{hurried(person()).code}/decision"
    lab.work()
    assert inclusion(researcher) == [("0", "Flag: very fast")]
    assert researcher.post(address, decision="include", reason=" ").status_code == 400
    researcher.post(address, decision="include", reason="Known to be quick")
    assert inclusion(researcher) == [("1", "")]
    researcher.post(address, decision="flags", reason="On second thoughts")
    assert inclusion(researcher) == [("0", "Flag: very fast")]
    assert [(row.include, row.who) for row in lab.all(DecisionRow)] == [
        (True, "lead@lab.example"),
        (None, "lead@lab.example"),
    ]


def test_new_thresholds_apply_to_everyone(lab, person, researcher):
    study = lab.add_study(steps=[SHORT_BEADS])
    hurried(person())
    lab.work()
    with lab.database.write() as db:
        catalog.edit_study(
            db, study.id, definition(steps=[SHORT_BEADS | {"flags": {"fast_ms": 100}}])
        )
    lab.work()
    assert inclusion(researcher) == [("1", "")]


def test_a_renamed_task_keeps_one_column_for_each_measure(lab, person, researcher):
    study = lab.add_study(steps=[SHORT_BEADS])
    person(1).complete()
    with lab.database.write() as db:
        catalog.edit_study(db, study.id, definition(steps=[SHORT_BEADS | {"name": "jars"}]))
    person(2).complete()
    lab.work()
    rows = researcher.table("participants")
    assert all(row["jars_initial_certainty"] for row in rows)
    assert "beads_initial_certainty" not in rows[0]


def test_the_report_tells_apart_measures_whose_columns_would_share_a_name(lab, person):
    def asking(step, item):
        number = {"name": item, "text": "How many?", "kind": "number"}
        return {"task": "questionnaire", "name": step, "items": [number]}

    lab.add_study(steps=[asking("sleep", "week_hours"), asking("sleep_week", "hours")])
    for n in range(3):
        answers = {"sleep": {"week_hours": 50 + n}, "sleep_week": {"hours": n}}
        person(n).begin().send(
            [
                {"step": s, "index": 0, "answer": {"rt_ms": 1, "values": v}}
                for s, v in answers.items()
            ]
        )
    lab.work()
    with lab.database.read() as db:
        data = study_data(Dataset(db, catalog.require_study(db, "study"), Selection()))
    report = build_report(data, ReportOptions())
    tables = [report.table(f"included-{step}-measures") for step in ("1-sleep", "2-sleep_week")]
    assert [float(read_csv(table.csv())[0]["Mean"]) for table in tables] == [51, 1]


def test_the_first_finished_attempt_counts_until_another_is_picked(lab, person, researcher):
    lab.add_study(steps=[SHORT_BEADS], recruiting={"cap": 1})
    one = person().complete()
    first = one.code
    assert one.enrol().state["ending"]["outcome"] == "completed"
    researcher.post(f"{HOME}/people/{first}/retake")
    assert one.complete().code != first
    lab.work()
    assert inclusion(researcher) == [("1", ""), ("0", "Another attempt counts")]
    researcher.post(f"{HOME}/people/{one.code}/decision", decision="include", reason="Power cut")
    assert inclusion(researcher) == [("0", "Another attempt counts"), ("1", "")]
    assert len(researcher.table("beads_trials")) == 20


@pytest.mark.parametrize(("threshold", "included"), [(2, "0"), (3, "1")])
def test_attention_checks_count_across_questionnaires(lab, person, researcher, threshold, included):
    check = {"task": "questionnaire", "items": [{"name": "c", "text": "Pick 2", "passing": [2]}]}
    lab.add_study(steps=[check | {"name": "a"}, check | {"name": "b"}], failed_checks=threshold)
    one = person().begin()
    one.send([{"step": s, "index": 0, "answer": {"rt_ms": 1, "values": {"c": 1}}} for s in "ab"])
    lab.work()
    [row] = researcher.table("participants")
    assert (row["failed_attention_checks"], row["included"]) == ("2", included)


def test_an_automated_browser_is_flagged_for_review(lab, person, researcher):
    lab.add_study(steps=[{"task": "draws"}])
    person().enrol(device=DEVICE | {"automated": True}).complete()
    lab.work()
    assert [(row["flag"], row["level"]) for row in researcher.table("quality")] == [
        ("automated_browser", "review")
    ]


def test_results_of_an_older_model_version_are_computed_again(lab, person):
    lab.add_study(steps=[SHORT_BEADS])
    person().complete()
    lab.work()
    before = [fit.objective for fit in lab.all(FitRow)]
    with lab.database.write() as db:
        db.execute(update(SessionRow).values(model_version=0))
        db.execute(update(FitRow).values(objective=0))
        outdated.owe_all(db)
    lab.work()
    assert [fit.objective for fit in lab.all(FitRow)] == before


def test_pooled_estimates_reach_the_page_and_the_download(lab, person, researcher):
    study = lab.add_study(steps=[{"task": "fisher"}])
    people = [person(n).complete() for n in range(5)]
    with lab.database.write() as db:
        jobs.owe(db, "pool", study.id, [{}])
    lab.work()
    rows = researcher.table("pooled")
    assert {row["session"] for row in rows} == {one.code for one in people}
    assert all(float(row["low"]) < float(row["estimate"]) < float(row["high"]) for row in rows)
    assert "included people of this wave" in researcher.get(f"{HOME}/people/{people[0].code}").text


def test_a_lapse_flag_comes_and_goes_with_the_pooled_estimates(lab, person):
    study = lab.add_study(steps=[ONE_QUESTION])
    person().complete()
    lab.work()
    flag = asdict(Flag(LAPSE_FLAG, "review", 0.3, 0.15, "About 30% look random."))
    row = {"session_id": lab.all(SessionRow)[0].id, "step": "fisher", "task": "fisher"}
    for raised, levels in ((flag, ["review"]), (flag, ["review"]), (None, [])):
        with lab.database.write() as db:
            pooled.store(db, study.id, [row | {"cohort": 5, "estimates": [], "flag": raised}])
        [session] = lab.all(SessionRow)
        assert [stored.level for stored in lab.all(FlagRow)] == levels
        assert session.flag_level == (raised and "review") and session.included


def test_a_corrected_key_scores_everyone_even_if_the_items_moved(lab, person, researcher):
    scale = {"task": "questionnaire", "wording": ["First", "Second"]}
    study = lab.add_study(steps=[scale])
    answer = {"rt_ms": 1, "values": {"item1": 5, "item2": 4}}
    person().begin().send([{"step": "questions", "index": 0, "answer": answer}])
    lab.work()
    with lab.database.write() as db:
        corrected = scale | {"wording": ["Second", "First"], "reversed": [2]}
        catalog.edit_study(db, study.id, definition(steps=[corrected]))
    lab.work()
    assert researcher.table("participants")[0]["questions_total"] == "5"
    assert [row["points"] for row in researcher.table("questionnaire_trials")] == ["1", "4"]


def test_neither_a_preview_nor_an_unfinished_attempt_displaces_a_finished_one(
    lab, person, researcher
):
    lab.add_study(steps=[SHORT_BEADS])
    one = person().complete()
    for action in ("retake", "reclassify"):
        researcher.post(f"{HOME}/people/{one.code}/{action}", kind="preview")
    researcher.post(f"{HOME}/people/{one.complete().code}/retake")
    refused = researcher.post(
        f"{HOME}/people/{one.begin().code}/decision", decision="include", reason="x"
    )
    lab.work()
    assert refused.status_code == 400
    assert [included for included, _ in inclusion(researcher)] == ["1", "0"]


def test_compare_and_the_report_count_the_same_people(lab, person, researcher, settings, tmp_path):
    lab.add_study(steps=[SHORT_BEADS])
    hurried(person(1)), person(2).complete()
    returning = person(3).complete()
    returning.leave()
    researcher.post(f"{HOME}/people/{returning.code}/retake")
    returning.complete()
    researcher.get(f"{HOME}/results")
    lab.work()
    researcher.get(f"{HOME}/results")
    lab.work()
    assert "3 people arrived, 3 finished and 1 of those" in researcher.get(f"{HOME}/results").text
    (tmp_path / "fits.csv").write_bytes(researcher.get(f"{HOME}/files/fits.csv").content)
    compared = run(settings, "compare", tmp_path / "fits.csv")
    assert read_csv(compared.stdout)[0]["n"] == "2" and "being excluded" in compared.stderr
