"""Sessions that arrive whole: imported from a file, or simulated."""

from collections.abc import Mapping
from random import Random
from typing import Any

from sqlalchemy import insert

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.engine import Db
from fisherbeads.db.tables import PersonRow, StudyRow, TrialRow, now
from fisherbeads.db.tokens import new_token
from fisherbeads.people import identities
from fisherbeads.sessions import plans
from fisherbeads.sessions.enrol import add_session
from fisherbeads.studies.definition import Plan
from fisherbeads.tasks.contract.step import Answers


def add_answered(
    db: Db,
    study: StudyRow,
    person: PersonRow,
    plan: Plan,
    answers: Mapping[str, Answers],
    **fields: Any,
) -> None:
    """The worker ends the session when it has assessed it, as for any other."""
    trials = [
        {"step": step, "index": index, "answer": answer}
        for step, by_index in answers.items()
        for index, answer in by_index.items()
    ]
    under_way = {"status": "started", "consented_at": now(), "answered": len(trials)}
    session = add_session(db, study, person, **under_way, **fields)
    plans.store_plan(db, session, plan)
    if trials:
        db.connection().execute(insert(TrialRow).values(session_id=session.id), trials)
    jobs.owe_results(db, study.id, [session.id])


def add_simulated(db: Db, study: StudyRow, seed: int, group: int) -> PersonRow:
    content = catalog.current(db, study)
    random = Random(seed)
    condition = plans.least_used_condition(db, study.id, content, "simulated", random)
    order = random.choice(content.orders(condition))
    plan = content.plan(order, seed)
    answers = {}
    for name, trials in plan.items():
        step = content.parts[name]
        given = step.scoring().respond(step, trials, random.getrandbits(32), group)
        answers[name] = {index: step.accept(index, answer) for index, answer in given.items()}
    person = identities.add_person(db, study, new_token())
    origin = {"kind": "simulated", "source": "simulation", "wave": 1, "attempt": 1}
    drawn = {"seed": seed, "condition": condition, "step_order": " ".join(order)}
    add_answered(db, study, person, plan, answers, **origin, **drawn)
    return person
