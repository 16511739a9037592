"""Every promise holds after each step of a random sequence of actions.

For a long run: RANDOM_STEPS=100000 RANDOM_SEED=7 pytest tests/promises
"""

import os
import re
from collections import Counter
from itertools import count

import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import invariant, rule, run_state_machine_as_test
from sqlalchemy import select

from fisherbeads.db.migrate import open_database
from fisherbeads.db.tables import (
    Base,
    IdentityRow,
    JobRow,
    PersonRow,
    SessionRow,
    StudyRow,
    TrialRow,
    VariablesRow,
)
from fisherbeads.export.dataset import Dataset, Selection
from fisherbeads.export.ids import id_table
from fisherbeads.results.current import current_results
from fisherbeads.web.app import create_app
from tests.promises.actions import HOME, Actions, prolific_studies, someone_came
from tests.support.lab import Researcher

STEPS, STEPS_IN_A_ROW = int(os.environ.get("RANDOM_STEPS", 300)), 50
POSSIBLE_BONUSES = {50 - 3 * beads - penalty for beads in range(3) for penalty in (0, 20)}
_OF_A_SESSION = [t for t in Base.metadata.sorted_tables if "session_id" in t.c and t.name != "tabs"]


def records(table):
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows()]


class Promises(Actions):
    def __init__(self, site):
        super().__init__(site)
        self.last_seen = None

    @invariant()
    def nobody_is_paid_twice_for_a_wave(self):
        next(self.site.steps)
        for wave in (1, 2):
            assert set(self.prolific.times_paid(*prolific_studies(wave)).values()) <= {1}
            for paid in self.prolific.bonuses_paid(*prolific_studies(wave)).values():
                assert len(paid) == 1 and paid[0] in POSSIBLE_BONUSES

    @invariant()
    def the_data_are_as_promised(self):
        with self.lab.database.read() as db:
            stored = [
                db.execute(select(table.__table__).order_by(*table.__table__.primary_key)).all()
                for table in (SessionRow, TrialRow, VariablesRow, IdentityRow, PersonRow, StudyRow)
            ]
            # Many actions are refused, or change nothing.
            if (seen := (stored, repr(self.ledger))) == self.last_seen:
                return
            self.last_seen = seen
            sessions, trials, variables, ids, people, _ = stored
            self.no_acknowledged_answer_is_lost(sessions, trials)
            self.nothing_is_stored_without_consent(db, sessions, variables, ids, people)
            owed = db.scalars(select(JobRow.request).where(JobRow.state.in_(("owed", "running"))))
            owed_ids = {request.get("session") for request in owed}
            self.check_download(db, {s.code for s in sessions if s.id in owed_ids})

    @someone_came
    @rule()
    def download(self):
        with current_results(self.lab.database, self.study.id) as db:
            self.check_download(db, being_computed=set())

    def no_acknowledged_answer_is_lost(self, sessions, trials):
        codes = {session.id: session.code for session in sessions}
        stored = {(codes[t.session_id], t.step, t.index): t.answer for t in trials}
        promised = {
            (attempt.code, *key): answer
            for attempt in self.ledger.attempts.values()
            if not attempt.erased
            for key, answer in attempt.acknowledged.items()
        }
        assert stored.keys() == promised.keys()
        for key, sent in promised.items():
            for field in ("rt_ms", "values", "choice"):
                assert stored[key].get(field) == sent.get(field)

    def nothing_is_stored_without_consent(self, db, sessions, variables, ids, people):
        attempts = self.ledger.attempts
        assert {session.code for session in sessions} == attempts.keys()
        kept = {code for code, a in attempts.items() if a.consent_browser and not a.erased}
        first, *others = (select(table.c.session_id) for table in _OF_A_SESSION)
        holding = set(db.scalars(first.union(*others)))
        assert {session.code for session in sessions if session.id in holding} == kept
        with_data = {session.person_id for session in sessions if session.code in kept}
        assert {row.person_id for row in variables} <= with_data

        stored_ids = {row.value for row in ids}
        for person in {attempt.person for attempt in attempts.values()}:
            theirs = self.ledger.of(person)
            if any(attempt.code in kept for attempt in theirs):
                assert f"{person:024x}" in stored_ids
            elif not any(attempt.acknowledged for attempt in theirs):
                # Without work to pay for, only a submission that awaits a decision keeps an id.
                listed = [s for (n, _), own in self.submissions.items() if n == person for s in own]
                if all(submission["status"] == "ACTIVE" for submission in listed):
                    assert f"{person:024x}" not in stored_ids

    def check_download(self, db, being_computed):
        data = Dataset(db, db.get_one(StudyRow, self.study.id), Selection())
        rows = {row["session"]: row for row in records(data.participants())}
        attempts, returned = self.ledger.attempts, self.returned()
        for code, attempt in attempts.items():
            # Between a return and the researcher's reading of it, either is right.
            if self.ledger.is_out(attempt, self.ledger.read_as_returned):
                assert code not in rows
            elif not self.ledger.is_out(attempt, returned):
                assert code in rows
                assert rows[code]["condition"] == attempt.condition
                assert attempt.consent_browser or not rows[code].get("Age")
        consented = {code for code in rows if attempts[code].consent_browser}
        assert {row["session"] for row in records(id_table(data))} == consented
        answered = {row["session"] for row in records(data.trials("questionnaire"))}
        assert answered == {code for code in rows if attempts[code].acknowledged}

        self.equal_answers_give_equal_scores(rows[code] for code in answered - being_computed)
        included = {code for code, row in rows.items() if row["included"]}
        for fit in records(data.fits()):
            assert fit["included"] == rows[fit["session"]]["included"]
        self.pages_agree_on_who_counts(included)
        counted = Counter((attempts[code].person, attempts[code].wave) for code in included)
        assert set(counted.values()) <= {1}
        assert {rows[code]["status"] for code in included} <= {"completed"}

    def equal_answers_give_equal_scores(self, rows):
        for row in rows:
            given = next(iter(self.ledger.attempts[row["session"]].acknowledged.values()))["values"]
            points = [6 - v if n in self.reversed else v for n, v in enumerate(given.values(), 1)]
            assert [row[name] for name in row if name.endswith("_total")] == [sum(points)]

    def pages_agree_on_who_counts(self, included):
        listed = self.researcher.get(f"{HOME}/people", show="included").text
        assert set(re.findall(r'/people/(S-\w+)"', listed)) == included
        assert f"<strong>{len(included)}</strong> Included" in self.researcher.get(HOME).text


class Site:
    """The real app, which can be replaced by a new one behind the same client."""

    def __init__(self, lab, prolific):
        self.lab, self.prolific, self.steps = lab, prolific, count()
        self.app = create_app(lab.settings, lab.database)

    async def __call__(self, *request):
        await self.app(*request)

    def restart(self):
        self.app.state.services.queues.close()
        self.lab.database.close()
        self.lab.database = open_database(self.lab.settings)
        self.app = create_app(self.lab.settings, self.lab.database)


@pytest.mark.both_databases
def test_promises_hold_whatever_happens_in_which_order(prolific, lab, backend):
    site = Site(lab, prolific)
    lab.add_user()
    with TestClient(site) as site.client:
        site.researcher = Researcher(site.client)
        machine = seed(f"{backend} {os.environ.get('RANDOM_SEED', 0)}")(lambda: Promises(site))
        limits = settings(
            max_examples=STEPS // STEPS_IN_A_ROW,
            stateful_step_count=STEPS_IN_A_ROW,
            # Real requests are too slow to shrink a failure. Its steps are printed as they ran.
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(machine, settings=limits)
        site.app.state.services.queues.close()
    print(f"{next(site.steps):,} steps were checked")
