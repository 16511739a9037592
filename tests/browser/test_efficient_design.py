from fisherbeads.db import jobs
from fisherbeads.db.tables import JobRow
from fisherbeads.worker import heavy
from tests.browser.researcher import Researcher
from tests.design.conftest import few_people as few_people
from tests.support.processes import Server


def work_here(lab):
    """As the worker would, but in this process, where fewer people are simulated."""
    (job,) = lab.all(JobRow, JobRow.kind == "design")
    output = heavy._compute(lambda _: None, lab.settings, job.kind, job.study_id, job.request)
    with lab.database.write() as db:
        job = jobs.claim(db, job.key)
        assert jobs.finish(db, job)
        heavy.store(db, job, output)


def test_trials_are_chosen_and_put_into_the_study(lab, running, new_page, violations, few_people):
    lab.add_study()
    server, page = running(Server(lab.settings, "--no-worker")), new_page()
    lead = Researcher(page, server).join()
    page.goto(f"{server.url}/dashboard/studies/study/planning")
    lead.follow("Which trials measure best?").fill({"Trials": "40"}).press("Choose trials")
    work_here(lab)
    lead.sees("Chosen (40 trials)").sees("The paper's (130 trials)")
    assert violations(page) == []
    lead.press("Use these trials").sees("The study has these trials.")
    page.goto(f"{server.url}/dashboard/studies/study/setup/steps/0")
    assert len(page.get_by_label("Trials", exact=True).input_value().splitlines()) == 40
