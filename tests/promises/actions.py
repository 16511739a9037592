"""All that participants, researchers and Prolific can do to one study, as a state machine."""

import re
from datetime import timedelta

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule
from sqlalchemy import delete, update

from fisherbeads import catalog
from fisherbeads.db import jobs
from fisherbeads.db.tables import JobRow, SessionRow, StudyRow, now
from fisherbeads.people.identities import submission_lookup
from fisherbeads.worker import sweep
from tests.promises.ledger import Attempt, Ledger
from tests.support.lab import Person, prolific_ids, upload_table
from tests.support.review import Reviewer

HOME = "/dashboard/studies/study"
WORDING = ["I like tea in the morning.", "I like coffee after lunch."]
STEPS = [
    {"task": "questionnaire", "wording": WORDING},
    {
        "task": "draws",
        "only_for": ["paid"],
        "sequences": ["110"],
        "incentive": {"endowment": 50, "price": 3, "penalty": 20},
    },
]
people, waves, picks = st.integers(1, 3), st.integers(1, 2), st.integers(0, 11)
ratings = st.tuples(st.integers(1, 2), st.integers(4, 5))
mishaps = st.sampled_from([None, None, "lose_reply", "refuse"])
someone_came = precondition(lambda self: self.tabs)


def prolific_studies(wave):
    """The wave's own study, and one that tops it up."""
    return [f"{wave}{top_up}" * 12 for top_up in "ab"]


class Actions(RuleBasedStateMachine):
    def __init__(self, site):
        super().__init__()
        self.site, self.lab, self.prolific = site, site.lab, site.prolific
        self.researcher = site.researcher
        with self.lab.database.write() as db:
            db.execute(delete(StudyRow))
        self.prolific.reset(*prolific_studies(1), *prolific_studies(2))
        self.study = self.lab.add_study(
            steps=STEPS, conditions=["paid", "unpaid"], recruiting={"waves": 2}
        )
        self.ledger, self.tabs, self.submissions = Ledger(), [], {}
        self.reversed, self.files, self.restarts = [], [], 0

    def _pick(self, among, pick):
        """Small picks are the latest, which have the most left to do."""
        return list(among)[-1 - pick % len(among)]

    def _attempt(self, pick):
        return self._pick(self.ledger.attempts.values(), pick)

    def _act(self, attempt, action, **fields):
        reply = self.researcher.act(f"{HOME}/people/{attempt.code}/{action}", **fields)
        assert reply.status_code in (303, 400), reply.text
        return reply.status_code == 303

    # Participants

    @rule(person=people, wave=waves, browser=st.integers(0, 1), top_up=st.booleans())
    def arrive(self, person, wave, browser, top_up):
        theirs = self.submissions.setdefault((person, wave), [])
        if not theirs or (top_up and len(theirs) == 1):
            own_id = f"{person}{wave}{len(theirs)}c" * 6
            study = prolific_studies(wave)[len(theirs)]
            theirs.append(self.prolific.submit(person, "ACTIVE", study, id=own_id))
        used = theirs[-1 if top_up else 0]  # an old link may be opened again
        link = {
            "wave": str(wave),
            "SESSION_ID": used["id"],
            "STUDY_ID": used["study_id"],
        }
        tab = Person(self.lab, self.site.client, prolific_ids(person) | link, seed=len(self.tabs))
        tab.browser = f"{person}{browser}" * 16
        if not (reply := tab.try_enrol()).is_success:
            assert reply.json()["code"] in ("full", "closed")
            return
        self.tabs.append(tab)
        before = [a for a in self.ledger.of(person) if a.wave == wave]
        attempt = self.ledger.attempts.setdefault(tab.code, Attempt(tab.code, person, wave))
        in_use = before[-1].submission if before else used["id"]
        if tab.state["ending"] is None:
            done_under = self._submission_of(tab.code, theirs)
            # A submission that is new takes over, unless it is known to be given up already.
            taken = used["id"] in self.ledger.submissions_used
            takes_over = {in_use} if taken else {used["id"]}
            assert done_under in takes_over | ({in_use} if used["status"] == "RETURNED" else set())
            attempt.submission = done_under
            self.ledger.submissions_used.add(done_under)

    def _submission_of(self, code, among):
        hashed = self.lab.session(code).submission
        return next(s["id"] for s in among if submission_lookup(self.study, s["id"]) == hashed)

    @someone_came
    @rule(pick=picks)
    def consent(self, pick):
        tab = self._pick(self.tabs, pick)
        attempt = self.ledger.attempts[tab.code]
        if (reply := tab.try_consent()).is_success:
            attempt.consent_browser = attempt.consent_browser or tab.browser
            steps = [step["task"] for step in tab.state["steps"]]
            condition = "paid" if "draws" in steps else "unpaid"
            assert {a.condition for a in self.ledger.of(attempt.person) if not a.erased} <= {
                None,
                condition,
            }
            attempt.condition = condition
        assert reply.status_code in (200, 403, 409, 410)

    @someone_came
    @rule(pick=picks, values=ratings, how_many=st.integers(1, 6))
    def answer(self, pick, values, how_many):
        tab = self._pick(self.tabs, pick)
        attempt = self.ledger.attempts[tab.code]
        trials = tab.trials()[:how_many] or [{"step": "questions", "index": 0}]
        trials[0]["answer"] = {"rt_ms": 900, "values": {"item1": values[0], "item2": values[1]}}
        reply = tab.post("trials", trials=trials)
        assert reply.is_success == bool(attempt.consent_browser and not attempt.withdrawn)
        if reply.is_success:
            assert reply.json()["rejected"] == []
            for trial in trials:
                attempt.acknowledged.setdefault((trial["step"], trial["index"]), trial["answer"])

    @someone_came
    @rule(pick=picks)
    def finish(self, pick):
        tab = self._pick(self.tabs, pick)
        attempt, ending = self.ledger.attempts[tab.code], tab.finish()
        if ending and ending["outcome"] == "completed":
            with self.lab.database.read() as db:
                content = catalog.current(db, db.get_one(StudyRow, self.study.id))
            assert ending["code"] == content.recruiting.codes.completed
            assert bool(ending["bonus"]) == (attempt.condition == "paid")
            told = int(re.sub(r"\D", "", ending["bonus"] or "0"))
            paid = self.prolific.bonuses_paid(*prolific_studies(attempt.wave))
            assert not told or paid.get(tab.parameters["PROLIFIC_PID"], [told]) == [told]
            self.on_prolific(
                0, "AWAITING REVIEW", [self.prolific.find(tab.parameters["SESSION_ID"])]
            )

    @rule(
        person=people, wave=waves, browser=st.integers(0, 1), top_up=st.booleans(), values=ratings
    )
    def take_part(self, values, **link):
        before = len(self.tabs)
        self.arrive(**link)
        if len(self.tabs) > before:
            self.consent(0)
            self.answer(0, values, 9)
            self.finish(0)

    @someone_came
    @rule(pick=picks)
    def decline(self, pick):
        assert self._pick(self.tabs, pick).post("leave", outcome="no_consent").status_code < 500

    @someone_came
    @rule(pick=picks, keep_earlier=st.booleans())
    def withdraw(self, pick, keep_earlier):
        tab = self._pick(self.tabs, pick)
        attempt = self.ledger.attempts[tab.code]
        ending = tab.leave(keep_earlier=keep_earlier)
        self.ledger.withdraw(tab, keep_earlier)
        waiting = [a for a in self.ledger.of(attempt.person) if a.withdrawn and not a.erased]
        assert ending["erased"] == (not waiting)

    @someone_came
    @rule(pick=picks, status=st.sampled_from(["AWAITING REVIEW", "RETURNED"]))
    def on_prolific(self, pick, status, among=None):
        submission = self._pick(among or self.prolific.submissions, pick)
        if submission["status"] in ("ACTIVE", "AWAITING REVIEW"):
            submission["status"] = status

    # Researchers

    @rule(
        change=st.sampled_from(["key", "name", "typo", "consent", "code", "cap", "waves"]),
        pick=picks,
    )
    def edit(self, change, pick):
        with self.lab.database.read() as db:
            steps = catalog.current(db, db.get_one(StudyRow, self.study.id)).model_dump()["steps"]
        if change == "key":
            self.reversed = [[], [1], [2], [1, 2]][pick % 4]
        steps[0] |= {
            "key": {"reversed": self.reversed},
            "name": {"name": ["questions", "drinks"][pick % 2]},
            "typo": {"wording": [WORDING[0].replace("morning", "mornig", pick % 2), WORDING[1]]},
        }.get(change, {})
        recruiting = {
            "code": {"codes": {"completed": f"CODE{pick}"}},
            "cap": {"cap": [None, 2][pick % 2]},
            "waves": {"waves": 2 - pick % 2},
        }.get(change)
        text = {"consent": f"Text {pick}"} if change == "consent" else {}
        self.lab.edit_study(steps=steps, recruiting=recruiting, **text)

    def _listed(self, wave):
        return [s for s in self.prolific.submissions if s["study_id"] in prolific_studies(wave)]

    @someone_came
    @rule(wave=waves)
    def fetch(self, wave):
        Reviewer(self.lab, self.researcher, wave).fetch(*prolific_studies(wave))
        returned = (s["id"] for s in self._listed(wave) if s["status"] == "RETURNED")
        self.ledger.read_as_returned |= dict.fromkeys(returned, wave)

    @someone_came
    @rule(wave=waves, revoking=st.sampled_from([None, None, 1, 2]), pick=picks)
    def upload(self, wave, revoking, pick):
        """Prolific's demographics file as it is now, or one that was saved earlier."""
        rows = [(int(s["participant_id"], 16), s["id"], s["status"]) for s in self._listed(wave)]
        self.files += [(wave, revoking, rows)] * bool(rows)
        with self.lab.database.read() as db:
            content = catalog.current(db, db.get_one(StudyRow, self.study.id))
        if not self.files or self._pick(self.files, pick)[0] > content.recruiting.waves:
            return
        wave, revoking, rows = self._pick(self.files, pick)
        lines = ["Submission id,Participant id,Status,Age"]
        for person, own_id, status in rows:
            revoked = person == revoking and status != "RETURNED"
            lines.append(f"{own_id},{person:024x},{status},{'CONSENT_REVOKED' if revoked else 30}")
            self.ledger.revocations |= {(person, wave, own_id)} if revoked else set()
            self.ledger.read_as_returned |= {own_id: wave} if status == "RETURNED" else {}
        upload_table(self.researcher, "\n".join(lines), wave=wave)

    @someone_came
    @rule(wave=waves)
    def forget(self, wave):
        Reviewer(self.lab, self.researcher, wave).post("forget")
        self.ledger.forget(wave)

    @someone_came
    @rule(pick=picks, decision=st.sampled_from(["include", "exclude", "flags"]))
    def decide(self, pick, decision):
        self._act(self._attempt(pick), "decision", decision=decision, reason="A reason")

    @someone_came
    @rule(pick=picks)
    def grant(self, pick):
        self._act(self._attempt(pick), "retake")

    @someone_came
    @rule(pick=picks, cancel=st.booleans())
    def record_agreement(self, pick, cancel):
        attempt = self._attempt(pick)
        if self._act(attempt, "agreement", cancel="1" * cancel):
            attempt.use_agreed = not cancel

    @someone_came
    @rule(pick=picks)
    def restore(self, pick):
        assert self._act(self._attempt(pick), "withdrawal", cancel=1)
        for attempt in self.ledger.of(self._attempt(pick).person):
            attempt.withdrawn = attempt.erased

    @someone_came
    @rule(pick=picks)
    def erase_person(self, pick):
        assert self._act(self._attempt(pick), "erase")
        for attempt in self.ledger.of(self._attempt(pick).person):
            attempt.withdrawn = attempt.erased = True

    @someone_came
    @rule()
    def erase_those_listed(self):
        page = self.researcher.get(f"{HOME}/people", show="to_erase").text
        listed = set(re.findall(r'/people/(S-\w+)"', page))
        self.researcher.act(f"{HOME}/erasures", codes=" ".join(listed))
        for attempt in self.ledger.attempts.values():
            if attempt.code in listed:
                assert self.ledger.is_out(attempt, self.returned())
                attempt.withdrawn = attempt.erased = True
            elif attempt.consent_browser and not attempt.erased:
                assert not self.ledger.is_out(attempt, self.ledger.read_as_returned)

    def returned(self):
        return {s["id"] for s in self.prolific.submissions if s["status"] == "RETURNED"}

    @someone_came
    @rule(wave=waves, pick=picks, mishap=mishaps, at_once=st.booleans())
    def approve(self, wave, pick, mishap, at_once):
        """The researcher ticks all that there is, or every other one."""
        self.fetch(wave)
        with self.prolific.troubled(mishap, "bulk-approve/", at_once):
            ticked = [found["id"] for found in self._listed(wave)][pick % 2 :: 1 + pick // 6]
            assert Reviewer(self.lab, self.researcher, wave).approve(*ticked).status_code < 500

    @someone_came
    @rule(wave=waves, mishap=mishaps, at_once=st.booleans())
    def pay_bonuses(self, wave, mishap, at_once):
        reviewer = Reviewer(self.lab, self.researcher, wave)
        quotes = reviewer.quote(), reviewer.quote()  # as for two researchers
        with self.prolific.troubled(mishap, "/pay/", at_once):
            for quote in quotes:
                assert quote.status_code < 500
                assert not quote.is_success or reviewer.pay(quote).status_code < 500

    @someone_came
    @rule(wave=waves, later=st.booleans())
    def check_bonuses(self, wave, later):
        reviewer = Reviewer(self.lab, self.researcher, wave)
        if later:
            self.prolific.catch_up()
            reviewer.wait(90)
        if "checked_at" in (check := reviewer.check_bonuses()).text:
            assert reviewer.confirm(check).status_code < 500

    # The server

    @someone_came
    @rule(much_later=st.booleans())
    def work(self, much_later):
        if much_later:
            self.prolific.catch_up()
            with self.lab.database.write() as db:
                db.execute(update(SessionRow).values(seen_at=now() - timedelta(hours=1)))
        sweep.find_new_work(self.lab.database)
        self.lab.work(JobRow.kind == "assess")

    @precondition(lambda self: self.tabs and self.restarts < 1)
    @rule()
    def restart(self):
        """The server dies while its worker has a job."""
        self.restarts += 1
        for job in self.lab.all(JobRow, JobRow.state == "owed", JobRow.kind == "assess")[:1]:
            with self.lab.database.write() as db:
                jobs.claim(db, job.key).heartbeat_at = now() - 2 * jobs.SILENCE
        self.site.restart()
